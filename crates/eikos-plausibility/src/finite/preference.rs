//! Partial orders on states.

use std::sync::Arc;

use eikos_num::execution::checkpoint;
use eikos_space::MAX_STATES;

use super::Plausibility;
use crate::{Error, Event, Proposition, SizeLimit};

/// The maximum number of pairs that generate a preference.
pub const MAX_PREFERENCES: usize = 20_000;

/// A strict partial order on states. U ≥ V iff each state of V \ U is dominated by one of U, and Pl(U) is the set of
/// maximal states of U.
#[derive(Clone, Debug)]
pub struct Preference {
    /// In topological order, so one pass computes the transitive closure.
    pairs: Arc<[(Event, Event)]>,
    /// The same pairs as state indices, if every event is a singleton. They need no bit-set operations.
    edges: Option<Arc<[(usize, usize)]>>,
    remaining_states: Event,
}

impl Preference {
    /// Creates the least order on `size` states in which each state of the first event of a pair dominates each of the
    /// second.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `pairs` exceed [`MAX_PREFERENCES`], or have a cycle, which `format_state` formats.
    pub fn new(
        size: usize,
        mut pairs: Vec<(Event, Event)>,
        format_state: impl Fn(usize) -> String,
    ) -> Result<Self, Error> {
        if pairs.len() > MAX_PREFERENCES {
            return Err(Error::TooLarge(SizeLimit::Preferences { pair_count: pairs.len(), limit: MAX_PREFERENCES }));
        }
        pairs.retain(|(better, worse)| !better.is_empty() && !worse.is_empty());
        // Most events are singletons, whose edges are found by index instead of by intersecting bit sets.
        let as_singleton = |event: &Event| event.states().next().filter(|_| size <= MAX_STATES && event.count() == 1);
        let source_states: Vec<_> = pairs.iter().map(|(better, _)| as_singleton(better)).collect();
        let all = 0..pairs.len();
        let (mut starting_at, mut non_singleton_pairs) = (vec![Vec::new(); size.min(MAX_STATES)], Vec::new());
        all.clone().for_each(|to| {
            source_states[to].map_or(&mut non_singleton_pairs, |state| &mut starting_at[state]).push(to)
        });
        let has_edge = |from: usize, to: usize| pairs[from].1.intersects(&pairs[to].0);
        let successors = |from: usize| {
            checkpoint();
            let named = pairs[from].1.states().map_while(|state| starting_at.get(state)).flatten();
            Vec::from_iter(named.chain(non_singleton_pairs.iter().filter(|&&to| has_edge(from, to))).copied())
        };
        let mut in_degrees = vec![0; pairs.len()];
        all.clone().flat_map(successors).for_each(|to| in_degrees[to] += 1);
        let mut order: Vec<_> = all.clone().filter(|&pair| in_degrees[pair] == 0).collect();
        let mut processed_count = 0;
        while let Some(&from) = order.get(processed_count) {
            for to in successors(from) {
                in_degrees[to] -= 1;
                order.extend((in_degrees[to] == 0).then_some(to));
            }
            processed_count += 1;
        }
        let Some(blocked_pair) = all.clone().find(|&pair| in_degrees[pair] > 0) else {
            return Ok(Self {
                edges: order.iter().map(|&pair| source_states[pair].zip(as_singleton(&pairs[pair].1))).collect(),
                pairs: order.into_iter().map(|pair| pairs[pair].clone()).collect(),
                remaining_states: Event::all(size),
            });
        };
        // Each pair with a positive in-degree has such a predecessor, so following predecessors reaches a cycle.
        let mut predecessors = vec![blocked_pair; pairs.len()];
        for from in all.clone().rev().filter(|&from| in_degrees[from] > 0) {
            successors(from).into_iter().for_each(|to| predecessors[to] = from);
        }
        let predecessor_of = |to: usize| predecessors[to];
        let start = all.fold(blocked_pair, |pair, _| predecessor_of(pair));
        let mut cycle = vec![start, predecessor_of(start)];
        while cycle[cycle.len() - 1] != start {
            cycle.push(predecessor_of(cycle[cycle.len() - 1]));
        }
        let states = cycle.iter().rev().filter_map(|&to| pairs[predecessor_of(to)].1.and(&pairs[to].0).states().next());
        Err(Error::Invalid(format!(
            "the preference is cyclic: {}",
            states.map(format_state).collect::<Vec<_>>().join(" > ")
        )))
    }

    /// Returns the states that some state of `event` dominates. Chains may pass through states that conditioning
    /// removed.
    pub fn find_dominated_states(&self, event: &Event) -> Event {
        checkpoint();
        if let Some(edges) = &self.edges {
            let mut is_dominated = vec![false; event.space_size()];
            edges
                .iter()
                .for_each(|&(better, worse)| is_dominated[worse] |= is_dominated[better] || event.contains(better));
            return Event::from_states(
                event.space_size(),
                (0..event.space_size()).filter(|&state| is_dominated[state]),
            );
        }
        self.pairs.iter().fold(Event::none(event.space_size()), |dominated, (better, worse)| {
            if better.intersects(event) || better.intersects(&dominated) { dominated.or(worse) } else { dominated }
        })
    }
}

impl Plausibility for Preference {
    type Value = Event;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> Event {
        let event = event.and(&self.remaining_states);
        event.difference(&self.find_dominated_states(&event))
    }

    fn at_most(&self, a: &Event, b: &Event) -> bool {
        a.difference(b).is_subset(&self.find_dominated_states(b))
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        Ok(self
            .remaining_states
            .intersects(event)
            .then(|| Self { remaining_states: self.remaining_states.and(event), ..self.clone() }))
    }

    fn bottom(&self) -> Event {
        Event::none(self.remaining_states.space_size())
    }

    fn top(&self) -> Event {
        self.value(&self.remaining_states)
    }
}
