//! Acc2–4 and CPl1–5.

use super::Counterexample;
use super::event_table::{EventTable, subsets};
use crate::Error;
use crate::finite::Plausibility;

type MaybeCounterexample = Option<Counterexample>;

/// A measure conditioned on each event in turn.
pub(super) struct Conditionals<P: Plausibility> {
    pub root: EventTable<P>,
    pub given: Vec<Option<EventTable<P>>>,
}

impl<P: Plausibility> EventTable<P> {
    pub(super) fn condition_on_all(self) -> Result<Conditionals<P>, Error> {
        Ok(Conditionals {
            given: subsets(self.full_mask).map(|v| self.condition_on(v)).collect::<Result<_, _>>()?,
            root: self,
        })
    }
}

impl<P: Plausibility> Conditionals<P> {
    /// Returns each valid condition V, with Pl(· | V).
    pub fn valid_conditions(&self) -> impl Iterator<Item = (usize, &EventTable<P>)> {
        self.given.iter().enumerate().filter_map(|(v, table)| Some((v, table.as_ref()?)))
    }

    /// Finds U and V for which `violates` is true of Pl(U | V).
    fn find_counterexample(
        &self,
        reason: &'static str,
        violates: impl Fn(&EventTable<P>, usize, usize) -> bool,
    ) -> MaybeCounterexample {
        self.valid_conditions().find_map(|(v, conditional)| {
            let u = subsets(self.root.full_mask).find(|&u| violates(conditional, u, v))?;
            Some(self.root.build_counterexample(reason, [("U", u), ("V", v)]))
        })
    }

    pub fn check_acc2(&self) -> MaybeCounterexample {
        self.valid_conditions()
            .next()
            .is_none()
            .then(|| self.root.build_counterexample("one may condition on no event", []))
    }

    pub fn check_acc3(&self) -> MaybeCounterexample {
        let (u, v) = self.root.covering_pairs().find(|&(u, v)| self.given[u].is_some() && self.given[v].is_none())?;
        Some(self.root.build_counterexample("U ⊆ V, and one may condition on U and not on V", [("U", u), ("V", v)]))
    }

    pub fn check_acc4(&self) -> MaybeCounterexample {
        let reason = "Pl(U | V) ≠ ⊥, and one may not condition on U ∩ V";
        self.find_counterexample(reason, |conditional, u, v| self.given[u & v].is_none() && !conditional.is_bottom(u))
    }

    fn check_extreme_value(&self, reason: &'static str, u: usize, expected: fn(&P) -> P::Value) -> MaybeCounterexample {
        let event = self.root.to_event(u);
        let (v, _) = self.valid_conditions().find(|(_, EventTable { measure, .. })| {
            !measure.is_equivalent(&measure.value(&event), &expected(measure))
        })?;
        Some(self.root.build_counterexample(reason, [("V", v)]))
    }

    pub fn check_cpl1(&self) -> MaybeCounterexample {
        self.check_extreme_value("Pl(∅ | V) ≠ ⊥", 0, P::bottom)
    }

    pub fn check_cpl2(&self) -> MaybeCounterexample {
        self.check_extreme_value("Pl(W | V) ≠ ⊤", self.root.full_mask, P::top)
    }

    pub fn check_cpl3(&self) -> MaybeCounterexample {
        self.valid_conditions().find_map(|(v, conditional)| {
            let (u, other) = conditional.covering_pairs().find(|&(u, other)| !conditional.at_most(u, other))?;
            Some(
                conditional.build_counterexample(
                    "U ⊆ U', and not Pl(U | V) ≤ Pl(U' | V)",
                    [("U", u), ("U'", other), ("V", v)],
                ),
            )
        })
    }

    pub fn check_cpl4(&self) -> MaybeCounterexample {
        self.find_counterexample("Pl(U | V) ≠ Pl(U ∩ V | V)", |conditional, u, v| {
            !conditional.measure.is_equivalent(conditional.value(u), conditional.value(u & v))
        })
    }

    /// CPl5 implies CPl4, and given CPl4 it suffices to test U, U' ⊆ V ⊆ V'.
    pub fn check_cpl5(&self) -> MaybeCounterexample {
        let reason = "Pl(U | V) ≤ Pl(U' | V) and Pl(U | V') ≤ Pl(U' | V') differ in truth, although U, U' ⊆ V ⊆ V'";
        let check_condition = |(v, inner): (usize, &EventTable<P>)| {
            let pairs = subsets(v).flat_map(|u| subsets(v).map(move |other| (u, other)));
            let order: Vec<_> = pairs.map(|(u, other)| (u, other, inner.at_most(u, other))).collect();
            self.valid_conditions().filter(|&(superset, _)| superset != v && superset & v == v).find_map(
                |(superset, outer)| {
                    let &(u, other, _) = order.iter().find(|&&(u, other, holds)| outer.at_most(u, other) != holds)?;
                    Some(outer.build_counterexample(reason, [("U", u), ("U'", other), ("V", v), ("V'", superset)]))
                },
            )
        };
        self.check_cpl4().or_else(|| self.valid_conditions().find_map(check_condition))
    }
}
