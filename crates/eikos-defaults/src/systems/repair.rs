//! Excludes a whole family of falsifying worlds with one local change.
//!
//! If parts of a base are independent, the number of minimal falsifying worlds is exponential, yet changing the same
//! few atoms turns each of them into a preferred verifying one.

use eikos_solve::sat::{Literal, Timeout};

use crate::{Conditional, Reasoner, Witness};

/// New values for some atoms, which make a falsifying world verify the query.
pub(super) struct Repair {
    changes: Vec<(usize, bool)>,
    /// The conditionals that the world falsified before the change, and not after.
    pub fixed: Vec<usize>,
    /// The converse. Each is in a lower layer than some fixed one.
    pub newly_falsified: Vec<usize>,
}

impl Reasoner<'_> {
    /// Returns a minimal change after which `world` satisfies `verified`, and is preferred to the original in System W.
    pub(super) fn find_repair(&mut self, world: &Witness, verified: Literal) -> Result<Option<Repair>, Timeout> {
        let mut improving = self.possible_world_assumptions(verified);
        improving.push(self.encode_preference(world, true));
        let unchanged =
            self.encoding.atoms.iter().zip(&world.world).map(|(&atom, &value)| if value { atom } else { !atom });
        let unchanged: Vec<_> = unchanged.collect();
        // A repair that falsifies nothing new is the cheapest to justify.
        let intact: Vec<_> = (0..self.layer_of.len()).filter(|i| !world.falsified.contains(i)).collect();
        let without_new_violations = [improving.clone(), self.encoding.unfalsified_literals(&intact)].concat();
        let solver = &mut self.encoding.solver;
        if solver.find_maximal_satisfiable_subset(&without_new_violations, &unchanged)?.is_none()
            && solver.find_maximal_satisfiable_subset(&improving, &unchanged)?.is_none()
        {
            return Ok(None);
        }
        let repaired = self.encoding.read_witness();
        let only_in =
            |a: &Witness, b: &Witness| a.falsified.iter().copied().filter(|i| !b.falsified.contains(i)).collect();
        Ok(Some(Repair {
            changes: repaired
                .world
                .iter()
                .copied()
                .enumerate()
                .filter(|&(atom, value)| world.world[atom] != value)
                .collect(),
            fixed: only_in(world, &repaired),
            newly_falsified: only_in(&repaired, world),
        }))
    }

    /// Returns the literal for the worlds in which `repair` also verifies `query`, fixes as much and falsifies no more.
    pub(super) fn encode_repair_applies(&mut self, repair: &Repair, query: &Conditional) -> Literal {
        let encoding = &mut self.encoding;
        let variables = encoding.atoms.clone();
        repair.changes.iter().for_each(|&(atom, value)| encoding.atoms[atom] = encoding.solver.constant(value));
        let mut conditions = vec![encoding.encode_conditional(query).verified];
        for (i, conditional) in self.base.conditionals().iter().enumerate() {
            let is_affected = conditional.atoms().into_iter().any(|&atom| encoding.atoms[atom] != variables[atom]);
            if is_affected && !repair.newly_falsified.contains(&i) {
                let (before, after) =
                    (encoding.conditionals[i].falsified, encoding.encode_conditional(conditional).falsified);
                let fixed = repair.fixed.contains(&i);
                conditions.push(if fixed {
                    encoding.solver.and([before, !after])
                } else {
                    encoding.solver.or([before, !after])
                });
            }
        }
        encoding.atoms = variables;
        encoding.solver.and(conditions)
    }
}
