//! Popper algebras: the events that have a plausibility, and those that one may condition on.

use rustc_hash::FxHashSet;

use super::{Axiom, Counterexample};
use crate::{Event, Proposition};

/// Returns the blocks, or minimal non-empty events, of the algebra on `size` states that `events` generate.
pub fn find_algebra_atoms<'a>(size: usize, events: impl IntoIterator<Item = &'a Event>) -> Vec<Event> {
    let mut blocks = events.into_iter().fold(vec![Event::all(size)], |blocks, event| {
        blocks
            .iter()
            .flat_map(|block| [block.and(event), block.difference(event)])
            .filter(|part| !part.is_empty())
            .collect()
    });
    blocks.sort_by_key(|block| block.states().next());
    blocks
}

/// F × F′, listed explicitly. F may be coarser than the power set.
#[derive(Clone, Debug)]
pub struct PopperAlgebra {
    /// The number of states.
    pub size: usize,
    /// F: the events.
    pub events: Vec<Event>,
    /// F′: the valid conditions.
    pub conditions: Vec<Event>,
}

impl PopperAlgebra {
    /// Returns the first of Acc1–3 that fails, with a counterexample.
    pub fn check(&self) -> Option<(Axiom, Counterexample)> {
        let [events, conditions] = [&self.events, &self.conditions].map(FxHashSet::from_iter);
        let build_counterexample = |axiom, reason, witnesses: &[&Event]| {
            (
                axiom,
                Counterexample {
                    reason,
                    events: ["U", "V"].into_iter().zip(witnesses.iter().copied().cloned()).collect(),
                },
            )
        };
        let pairs = |firsts| Iterator::flat_map(<[Event]>::iter(firsts), |u| self.events.iter().map(move |v| (u, v)));
        let all = Event::all(self.size);
        if !events.contains(&all) {
            Some(build_counterexample(Axiom::Acc1, "the whole space U is no event", &[&all]))
        } else if let Some((u, v)) = pairs(&self.events).find(|(u, v)| !events.contains(&u.difference(v))) {
            Some(build_counterexample(Axiom::Acc1, "U and V are events, and U \\ V is not", &[u, v]))
        } else if conditions.is_empty() {
            Some(build_counterexample(Axiom::Acc2, "one may condition on no event", &[]))
        } else if let Some(u) = self.conditions.iter().find(|u| !events.contains(u)) {
            Some(build_counterexample(Axiom::Acc2, "one may condition on U, which is no event", &[u]))
        } else {
            let (u, v) = pairs(&self.conditions).find(|(u, v)| u.is_subset(v) && !conditions.contains(v))?;
            Some(build_counterexample(Axiom::Acc3, "U ⊆ V, and one may condition on U and not on V", &[u, v]))
        }
    }
}
