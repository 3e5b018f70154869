//! c-inference, by a search for a c-representation in which the query fails.
//!
//! Penalties η give the ranking κ(ω) = Σ ηᵢ over the conditionals that ω falsifies. A counterexample satisfies one
//! *acceptance constraint* for each conditional, that some verifying world costs less than every falsifying one, and
//! one for the query, that some falsifying world costs no more than every verifying one. The search branches on a
//! *witness* for the existential quantifier. The remaining problem is linear in η, and the *competitors* that
//! instantiate the universal quantifier are generated lazily.
//!
//! Only the conditionals that some witness falsifies are *active*. The others get penalties that are large, and grow
//! steeply with their layer, so their own constraints hold and no world that falsifies them competes. The linear
//! programs therefore have few variables, however large the base is.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use eikos_solve::sat::Timeout;

use super::penalties::{self, AcceptanceConstraint, Penalties, WitnessAssignment};
use crate::encoding::Encoding;
use crate::{Conditional, Rational, Reasoner, Witness};

/// A repair is only an optimisation, so one whose proof needs more branches than this is skipped.
const MAX_REPAIR_BRANCHES: usize = 8;

/// The penalties of the active conditionals, or a conflict: subsets of the witnesses that no counterexample has
/// together.
type SearchResult = Result<Penalties, WitnessAssignment>;

/// The competitors and conflicts that have been generated so far.
#[derive(Default)]
struct LearntFacts {
    /// For each constraint, the conditionals that each of its competitors falsifies.
    competitors: BTreeMap<AcceptanceConstraint, Vec<Vec<usize>>>,
    conflicts: Vec<WitnessAssignment>,
    /// For each conditional, the minimal witnesses that SAT has found.
    witnesses: BTreeMap<usize, Vec<BTreeSet<usize>>>,
    /// The encoding on which witnesses and competitors are found. Each query leaves gates that slow down all later ones.
    scratch_encoding: Option<Encoding>,
}

impl LearntFacts {
    /// Returns the scratch encoding, which is rebuilt before its old gates dominate.
    fn get_scratch_encoding(&mut self, reasoner: &Reasoner) -> &mut Encoding {
        self.scratch_encoding.take_if(|encoding| reasoner.is_overgrown(encoding));
        let encoding = self.scratch_encoding.get_or_insert_with(|| Encoding::new(reasoner.base));
        encoding.solver.set_deadline(reasoner.deadline);
        encoding
    }
}

struct Search<'r, 'a> {
    reasoner: &'r mut Reasoner<'a>,
    /// The query, or `None` if it has only the competitors already listed.
    query: Option<&'r Conditional>,
    witnesses: WitnessAssignment,
    /// The number of further branches after which the search stops and reports success.
    remaining_branches: usize,
    learnt: &'r mut LearntFacts,
}

impl Reasoner<'_> {
    /// Returns integer penalties that satisfy the base, and a falsifying world that costs no more than any verifying
    /// world under them. `query` must follow in System W.
    pub(crate) fn find_counter_representation(
        &mut self,
        query: &Conditional,
    ) -> Result<Option<(Vec<Rational>, Witness)>, Timeout> {
        let sides = self.encoding.encode_conditional(query);
        // If a verifying world falsifies nothing it costs 0, and by System W every falsifying world then costs more.
        let zero_cost_assumptions = [
            self.encoding.unfalsified_literals(self.layers.iter().flatten()),
            self.possible_world_assumptions(sides.verified),
        ]
        .concat();
        if self.encoding.solver.solve(&zero_cost_assumptions)? {
            return Ok(None);
        }
        let (mut candidates, mut learnt) = (self.possible_world_assumptions(sides.falsified), LearntFacts::default());
        while let Some(world) = self.encoding.find_minimal_world(&candidates, &self.layers)? {
            if let Some(repair) = self.find_repair(&world, sides.verified)? {
                // Does the repair lower the cost in every c-representation?
                let saved =
                    learnt.competitors.insert(AcceptanceConstraint::Query, vec![repair.newly_falsified.clone()]);
                let is_always_cheaper = self.search_penalties(&repair.fixed, None, &mut learnt)?.is_err();
                learnt.competitors.insert(AcceptanceConstraint::Query, saved.unwrap_or_default());
                if is_always_cheaper {
                    candidates.push(!self.encode_repair_applies(&repair, query));
                    continue;
                }
            }
            match self.search_penalties(&world.falsified, Some(query), &mut learnt)? {
                Ok(active_conditionals) => {
                    return Ok(Some((
                        self.complete_penalties(
                            penalties::scale_to_integers(&active_conditionals),
                            self.layers.clone(),
                        ),
                        world,
                    )));
                }
                Err(conflict) => candidates.push(self.encoding.encode_not_all_falsified(conflict.values().flatten())),
            }
        }
        Ok(None)
    }

    fn search_penalties(
        &mut self,
        witness: &[usize],
        query: Option<&Conditional>,
        learnt: &mut LearntFacts,
    ) -> Result<SearchResult, Timeout> {
        let witnesses = WitnessAssignment::from([(AcceptanceConstraint::Query, witness.iter().copied().collect())]);
        learnt.conflicts.retain(|conflict| !conflict.contains_key(&AcceptanceConstraint::Query));
        let remaining_branches = if query.is_some() { usize::MAX } else { MAX_REPAIR_BRANCHES };
        Search { reasoner: self, query, remaining_branches, witnesses, learnt }.extend_assignment()
    }

    /// Returns penalties that satisfy the base, under which only worlds preferred to `world` in System W cost less than
    /// it.
    pub(crate) fn penalties_favouring(&self, world: &Witness) -> Vec<Rational> {
        let split_layer = |layer: &Vec<usize>| <[_; 2]>::from(layer.iter().partition(|i| world.falsified.contains(i)));
        self.complete_penalties(Penalties::new(), self.layers.iter().flat_map(split_layer))
    }

    /// Assigns each conditional without a penalty one that exceeds the sum of those given and of all earlier `tiers`.
    fn complete_penalties(
        &self,
        mut penalties: Penalties,
        tiers: impl IntoIterator<Item = Vec<usize>>,
    ) -> Vec<Rational> {
        for tier in tiers {
            let penalty = penalties.values().sum::<Rational>() + Rational::ONE;
            tier.into_iter().for_each(|i| _ = penalties.entry(i).or_insert_with(|| penalty.clone()));
        }
        (0..self.layer_of.len()).map(|i| penalties.remove(&i).unwrap_or_default()).collect()
    }
}

impl Search<'_, '_> {
    fn active_conditionals(&self) -> BTreeSet<usize> {
        let listed = self.learnt.competitors.get(&AcceptanceConstraint::Query).filter(|_| self.query.is_none());
        self.witnesses.values().flatten().chain(listed.into_iter().flatten().flatten()).copied().collect()
    }

    /// Tries each minimal witness for `conditional`, skipping those that contain a known conflict.
    fn branch_on_witness(&mut self, conditional: usize) -> Result<SearchResult, Timeout> {
        let constraint = AcceptanceConstraint::Conditional(conditional);
        let mut excluded = Vec::new();
        let mut merged_conflict = WitnessAssignment::new();
        let applies = |conflict: &&WitnessAssignment| {
            let is_subsumed = |(other, part): (_, &BTreeSet<_>)| {
                self.witnesses.get(other).is_some_and(|witness| part.is_subset(witness))
            };
            conflict.contains_key(&constraint)
                && conflict.iter().filter(|(other, _)| **other != constraint).all(is_subsumed)
        };
        let mut conflicts: Vec<_> = self.learnt.conflicts.iter().filter(applies).cloned().collect();
        loop {
            for (other, part) in conflicts.drain(..).flatten() {
                if other == constraint {
                    excluded.push(part);
                } else {
                    merged_conflict.entry(other).or_default().extend(part);
                }
            }
            let Some(witness) = self.find_witness(conditional, &excluded)? else { return Ok(Err(merged_conflict)) };
            self.witnesses.insert(constraint, witness);
            let outcome = self.extend_assignment()?;
            self.witnesses.remove(&constraint);
            match outcome {
                Err(conflict) if conflict.contains_key(&constraint) => conflicts.push(conflict),
                _ => return Ok(outcome),
            }
            self.learnt.conflicts.extend_from_slice(&conflicts);
        }
    }

    /// Returns what a minimal verifying world of `conditional` falsifies, if some such set contains none of `excluded`.
    fn find_witness(
        &mut self,
        conditional: usize,
        excluded: &[BTreeSet<usize>],
    ) -> Result<Option<BTreeSet<usize>>, Timeout> {
        let mut known = self.learnt.witnesses.get(&conditional).into_iter().flatten();
        if let Some(witness) = known.find(|witness| !excluded.iter().any(|part| part.is_subset(witness))) {
            return Ok(Some(witness.clone()));
        }
        let encoding = self.learnt.get_scratch_encoding(self.reasoner);
        let mut assumptions = encoding.unfalsified_literals(self.reasoner.hard_rules());
        assumptions.push(encoding.conditionals[conditional].verified);
        assumptions.extend(excluded.iter().map(|part| encoding.encode_not_all_falsified(part)));
        let world = encoding.find_minimal_world(&assumptions, &self.reasoner.layers)?;
        let witness = world.map(|world| BTreeSet::from_iter(world.falsified));
        self.learnt.witnesses.entry(conditional).or_default().extend(witness.clone());
        Ok(witness)
    }

    /// Extends the current witness assignment. A constraint without a witness is treated as having one that falsifies
    /// nothing, which is a relaxation, and is exact in layer 0.
    fn extend_assignment(&mut self) -> Result<SearchResult, Timeout> {
        let (active_conditionals, outcome) = (self.active_conditionals(), self.generate_constraints()?);
        let unassigned = active_conditionals
            .into_iter()
            .filter(|&i| !self.witnesses.contains_key(&AcceptanceConstraint::Conditional(i)));
        match unassigned.map(|i| (self.reasoner.layer_of[i], i)).max() {
            Some((Some(1..), i)) if outcome.is_ok() && self.remaining_branches > 0 => {
                self.remaining_branches -= 1;
                self.branch_on_witness(i)
            }
            _ => Ok(outcome),
        }
    }

    /// Solves for penalties against the known competitors, and adds violated ones until there are none.
    fn generate_constraints(&mut self) -> Result<SearchResult, Timeout> {
        let active_conditionals = self.active_conditionals();
        let constraints: Vec<_> = [AcceptanceConstraint::Query]
            .into_iter()
            .chain(active_conditionals.iter().copied().map(AcceptanceConstraint::Conditional))
            .collect();
        let inactive_conditionals: Vec<_> =
            (0..self.reasoner.layer_of.len()).filter(|i| !active_conditionals.contains(i)).collect();
        loop {
            if self.reasoner.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Timeout);
            }
            let known = constraints.iter().flat_map(|constraint| {
                self.learnt
                    .competitors
                    .get(constraint)
                    .into_iter()
                    .flatten()
                    .map(|competitor| (*constraint, &competitor[..]))
            });
            let known: Vec<_> =
                known.filter(|(_, competitor)| competitor.iter().all(|i| active_conditionals.contains(i))).collect();
            let penalties = match penalties::solve_penalties(&active_conditionals, &self.witnesses, &known) {
                Ok(penalties) => penalties,
                conflict => return Ok(conflict),
            };
            let mut is_converged = true;
            for &constraint in &constraints {
                if let Some(competitor) =
                    self.find_cheaper_competitor(constraint, &penalties, &inactive_conditionals)?
                {
                    self.learnt.competitors.entry(constraint).or_default().push(competitor);
                    is_converged = false;
                }
            }
            if is_converged {
                return Ok(Ok(penalties));
            }
        }
    }

    /// Returns the conditionals falsified by a competitor that violates `constraint` under `penalties`.
    fn find_cheaper_competitor(
        &mut self,
        constraint: AcceptanceConstraint,
        penalties: &Penalties,
        inactive_conditionals: &[usize],
    ) -> Result<Option<Vec<usize>>, Timeout> {
        let witness = self.witnesses.get(&constraint).into_iter().flatten();
        let bound = witness.fold(constraint.margin(), |sum, i| sum + &penalties[i]);
        let is_searched = match constraint {
            AcceptanceConstraint::Query => self.query.is_some(),
            // Every competitor of a conditional pays that conditional's own penalty, which may already suffice.
            AcceptanceConstraint::Conditional(i) => penalties[&i] < bound,
        };
        if !is_searched {
            return Ok(None);
        }
        let encoding = self.learnt.get_scratch_encoding(self.reasoner);
        let mut assumptions = encoding.unfalsified_literals(inactive_conditionals);
        assumptions.extend(match constraint {
            AcceptanceConstraint::Query => self.query.map(|query| encoding.encode_conditional(query).verified),
            AcceptanceConstraint::Conditional(i) => Some(encoding.conditionals[i].falsified),
        });
        let unfalsified = encoding.unfalsified_literals(penalties.keys());
        let soft_literals = unfalsified.iter().copied().zip(penalties.values().cloned());
        let Some(optimum) = encoding.solver.solve_maxsat(&assumptions, soft_literals, Some(&bound))? else {
            return Ok(None);
        };
        // A penalty that is zero now may be positive later, so the competitor's falsified set is made minimal.
        encoding.solver.find_maximal_satisfiable_subset(&optimum.assumptions, &unfalsified)?;
        Ok(Some(encoding.filter_conditionals(|sides| sides.falsified)))
    }
}
