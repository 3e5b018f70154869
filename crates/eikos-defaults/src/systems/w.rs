//! System W: for each falsifying world, some verifying world must be preferred to it.

use eikos_solve::sat::{Literal, Timeout};

use crate::reasoner::Comparison;
use crate::{Conditional, Reasoner, Witness};

impl Reasoner<'_> {
    /// Counterexample-guided search: finds a falsifying world that no known verifying world dominates, then one that
    /// does.
    pub(crate) fn decide_system_w(&mut self, conditional: &Conditional) -> Result<Comparison, Timeout> {
        let query = self.encoding.encode_conditional(conditional);
        let mut undominated = self.possible_world_assumptions(query.falsified);
        let mut first = None;
        while let Some(falsifying) = self.encoding.find_minimal_world(&undominated, &self.layers)? {
            let mut competitors = self.possible_world_assumptions(query.verified);
            competitors.push(self.encode_preference(&falsifying, true));
            let Some(verifying) = self.encoding.find_minimal_world(&competitors, &self.layers)? else {
                let verifying =
                    self.encoding.find_minimal_world(&self.possible_world_assumptions(query.verified), &self.layers)?;
                return Ok(Comparison { entailed: false, verifying, falsifying: Some(falsifying) });
            };
            undominated.push(!self.encode_preference(&verifying, false));
            if first.is_some()
                && let Some(repair) = self.find_repair(&falsifying, query.verified)?
            {
                undominated.push(!self.encode_repair_applies(&repair, conditional));
            }
            first.get_or_insert((verifying, falsifying));
        }
        let (mut verifying, falsifying) = first.unzip();
        if verifying.is_none() {
            verifying =
                self.encoding.find_minimal_world(&self.possible_world_assumptions(query.verified), &self.layers)?;
        }
        Ok(Comparison { entailed: true, verifying, falsifying })
    }

    /// Returns the literal for "the world is preferred to `other`" if `is_preferred`, and otherwise for the converse.
    pub(super) fn encode_preference(&mut self, other: &Witness, is_preferred: bool) -> Literal {
        let mut outcome = self.encoding.solver.constant(false);
        for layer in &self.layers {
            let (falsified_by_other, unfalsified_by_other): (Vec<_>, Vec<_>) =
                layer.iter().partition(|i| other.falsified.binary_search(i).is_ok());
            let (falsified_by_other, unfalsified_by_other) = (
                self.encoding.unfalsified_literals(falsified_by_other),
                self.encoding.unfalsified_literals(unfalsified_by_other),
            );
            let solver = &mut self.encoding.solver;
            let (superset, subset) = (!solver.or(falsified_by_other), solver.and(unfalsified_by_other));
            let (included, reversed) = if is_preferred { (subset, superset) } else { (superset, subset) };
            let strictly_or_below = solver.or([!reversed, outcome]);
            outcome = solver.and([included, strictly_or_below]);
        }
        outcome
    }
}
