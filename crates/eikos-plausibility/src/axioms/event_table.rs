//! The value of every event of a small space, indexed by a bit mask over its blocks.

use std::cell::OnceCell;
use std::rc::Rc;

use eikos_num::execution::checkpoint;

use super::{Axiom, Counterexample, MAX_AXIOM_WORK};
use crate::finite::Plausibility;
use crate::{Error, Event, Proposition, SizeLimit};

/// The estimated nanoseconds for one case whose comparisons are cached.
const CASE_COST: f64 = 5.0;

/// A loop over the subsets of a mask polls for cancellation if the mask has these bits, which one in 32 does.
const POLLED_BITS: usize = 0b11111;

/// Returns a and b such that checking `axiom` on n states takes about aⁿ cases and bⁿ comparisons of values.
fn estimate_growth(axiom: Axiom) -> [f64; 2] {
    match axiom {
        Axiom::Pl1 | Axiom::Pl2 | Axiom::Acc1 | Axiom::Lle => [1.0, 1.0],
        Axiom::Pl3 => [2.0, 2.5],
        Axiom::Pl4 | Axiom::Pl4Star | Axiom::Rw => [4.0, 3.0],
        Axiom::Pl4Prime | Axiom::And | Axiom::Cm => [5.0, 3.0],
        Axiom::Pl5 => [4.0, 2.0],
        Axiom::Acc2 | Axiom::Ref => [2.0, 2.0],
        Axiom::Acc3 | Axiom::CPl1 | Axiom::CPl2 => [2.0, 2.7],
        Axiom::Acc4 | Axiom::CPl4 => [4.0, 4.5],
        Axiom::CPl3 => [4.0, 5.0],
        Axiom::CPl5 => [6.0, 6.0],
        Axiom::Alg1 | Axiom::Alg2 => [9.0, 8.0],
        Axiom::Alg3 | Axiom::Alg4 => [11.0, 8.0],
        Axiom::Or => [7.0, 3.0],
    }
}

/// Returns the base of the exponential number of cases of `axiom`, for error messages.
pub(crate) fn estimate_case_base(axiom: Axiom) -> f64 {
    estimate_growth(axiom)[0].min(8.0)
}

/// Returns the subsets of `mask`, in increasing order.
pub(super) fn subsets(mask: usize) -> impl Iterator<Item = usize> + Clone {
    if mask & POLLED_BITS == POLLED_BITS {
        checkpoint();
    }
    std::iter::successors(Some(0), move |&subset: &usize| (subset != mask).then(|| subset.wrapping_sub(mask) & mask))
}

/// A measure, with the value of each event computed lazily.
pub(super) struct EventTable<P: Plausibility> {
    pub measure: P,
    /// The mask of the whole space.
    pub full_mask: usize,
    blocks: Rc<[Event]>,
    values: OnceCell<Vec<OnceCell<P::Value>>>,
}

impl<P: Plausibility> EventTable<P> {
    pub fn new(measure: &P, axiom: Axiom) -> Result<Self, Error> {
        let remaining = measure.remaining_states();
        let coarse = measure.blocks().map(|blocks| blocks.iter().filter(|block| block.intersects(remaining)).cloned());
        let count = coarse.clone().map_or_else(|| remaining.count(), Iterator::count);
        let [cases, comparisons] = estimate_growth(axiom);
        // Large bit sets slow down every comparison.
        let cost = measure.comparison_cost() as f64 * (1.0 + remaining.space_size() as f64 / 4096.0);
        let work = |n: i32| cases.powi(n) * CASE_COST + comparisons.powi(n) * cost;
        let max_count = (0..=20).rfind(|&n| work(n) <= MAX_AXIOM_WORK).unwrap_or(0) as usize;
        if count > max_count {
            return Err(Error::TooLarge(SizeLimit::AxiomStates { axiom, state_count: count, limit: max_count }));
        }
        let blocks = match coarse {
            Some(blocks) => blocks.collect(),
            None => remaining.states().map(|state| Event::from_states(remaining.space_size(), [state])).collect(),
        };
        Ok(Self { measure: measure.clone(), full_mask: (1 << count) - 1, blocks, values: OnceCell::new() })
    }

    /// Returns the table of Pl(· | V) for the mask `v`, or `None` if that is not a valid condition.
    pub fn condition_on(&self, v: usize) -> Result<Option<Self>, Error> {
        let build_table =
            |measure| Self { measure, full_mask: self.full_mask, blocks: self.blocks.clone(), values: OnceCell::new() };
        Ok(self.measure.given(&self.to_event(v))?.map(build_table))
    }

    pub fn to_event(&self, mask: usize) -> Event {
        checkpoint();
        let chosen = self.blocks.iter().enumerate().filter(|(index, _)| mask >> index & 1 == 1);
        chosen.fold(Event::none(self.measure.remaining_states().space_size()), |event, (_, block)| event.or(block))
    }

    pub fn value(&self, mask: usize) -> &P::Value {
        let values = self.values.get_or_init(|| vec![OnceCell::new(); self.full_mask + 1]);
        values[mask].get_or_init(|| self.measure.value(&self.to_event(mask)))
    }

    pub fn at_most(&self, u: usize, v: usize) -> bool {
        self.measure.at_most(self.value(u), self.value(v))
    }

    pub fn is_bottom(&self, u: usize) -> bool {
        self.measure.at_most(self.value(u), &self.measure.bottom())
    }

    /// Returns each event with each superset that has one more block. By transitivity, these suffice for all U ⊆ V.
    pub fn covering_pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<P> {
        let count = self.blocks.len();
        subsets(self.full_mask)
            .flat_map(move |u| (0..count).map(move |index| (u, u | 1 << index)).filter(|(u, v)| u != v))
    }

    pub fn build_counterexample<const N: usize>(
        &self,
        reason: &'static str,
        masks: [(&'static str, usize); N],
    ) -> Counterexample {
        Counterexample { reason, events: masks.map(|(label, mask)| (label, self.to_event(mask))).into() }
    }
}
