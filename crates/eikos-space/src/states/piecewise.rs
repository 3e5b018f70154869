//! Piecewise constant functions on states.

use std::hash::Hash;

use eikos_num::execution::checkpoint;
use rustc_hash::FxHashMap;

use super::Event;
use crate::Proposition;

/// A partial function on states, stored as one non-empty event (a cell) for each distinct value.
#[derive(Clone, Debug)]
pub struct Piecewise<V> {
    size: usize,
    cells: Vec<(Event, V)>,
}

impl<V: Clone + Eq + Hash> Piecewise<V> {
    /// Assigns each of `size` states the value of the first of `entries` that contains it, if there is one.
    pub fn first_match(size: usize, entries: impl IntoIterator<Item = (Event, V)>) -> Self {
        let mut unassigned = Event::all(size);
        let cells = entries.into_iter().map(|(event, value)| {
            let cell = event.and(&unassigned);
            unassigned = unassigned.difference(&cell);
            (cell, value)
        });
        Self::from_disjoint(size, cells)
    }

    /// The function with these values at states 0, 1, ….
    pub fn from_values(values: Vec<V>) -> Self {
        let mut states = FxHashMap::<&V, Vec<usize>>::default();
        values.iter().enumerate().for_each(|(state, value)| states.entry(value).or_default().push(state));
        let cell = |value| Some((Event::from_states(values.len(), states.remove(value)?), V::clone(value)));
        Self { size: values.len(), cells: values.iter().filter_map(cell).collect() }
    }

    fn from_disjoint(size: usize, pieces: impl IntoIterator<Item = (Event, V)>) -> Self {
        let (mut cells, mut indices) = (Vec::<(Event, V)>::new(), FxHashMap::default());
        for (event, value) in pieces.into_iter().filter(|(event, _)| !event.is_empty()) {
            checkpoint();
            let index = *indices.entry(value.clone()).or_insert(cells.len());
            match cells.get_mut(index) {
                Some(cell) => cell.0 = cell.0.or(&event),
                None => cells.push((event, value)),
            }
        }
        Self { size, cells }
    }

    /// Returns the restriction to `event`.
    #[must_use]
    pub fn restrict(&self, event: &Event) -> Self {
        let cells = self.intersecting_cells(event).map(|(cell, value)| (cell.and(event), value.clone()));
        Self { size: self.size, cells: cells.collect() }
    }

    /// Applies `transform` to each value, and drops the states for which it returns `None`.
    pub fn map<W: Clone + Eq + Hash>(&self, mut transform: impl FnMut(&V) -> Option<W>) -> Piecewise<W> {
        let cells = self.cells.iter().filter_map(|(cell, value)| Some((cell.clone(), transform(value)?)));
        Piecewise::from_disjoint(self.size, cells)
    }

    /// Applies `combine` pointwise on the intersection of the two domains.
    pub fn zip<U, W: Clone + Eq + Hash>(&self, other: &Piecewise<U>, combine: impl Fn(&V, &U) -> W) -> Piecewise<W> {
        let combine = &combine;
        let pieces = self
            .cells
            .iter()
            .flat_map(|(cell, a)| other.intersecting_cells(cell).map(move |(part, b)| (cell.and(part), combine(a, b))));
        Piecewise::from_disjoint(self.size, pieces)
    }

    /// Applies `combine` pointwise on the intersection of the two domains, and keeps the single value elsewhere.
    #[must_use]
    pub fn merge(&self, other: &Self, combine: impl Fn(&V, &V) -> V) -> Self {
        let exclusive_parts = [self.restrict(&other.domain().not()), other.restrict(&self.domain().not())];
        Self::from_disjoint(
            self.size,
            exclusive_parts.into_iter().chain([self.zip(other, combine)]).flat_map(|part| part.cells),
        )
    }
}

impl<V> Piecewise<V> {
    /// The number of states in the whole space.
    pub fn space_size(&self) -> usize {
        self.size
    }

    /// Each value, with the states that take it.
    pub fn cells(&self) -> &[(Event, V)] {
        &self.cells
    }

    /// Returns the cells that intersect `event`.
    pub fn intersecting_cells<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a (Event, V)> {
        self.cells.iter().filter(|(cell, _)| cell.intersects(event))
    }

    /// The states that have a value.
    pub fn domain(&self) -> Event {
        self.cells.iter().fold(Event::none(self.size), |all, (cell, _)| all.or(cell))
    }

    /// Returns the value at `state`, or `None` outside the domain.
    pub fn value_at(&self, state: usize) -> Option<&V> {
        self.cells.iter().find(|(cell, _)| cell.contains(state)).map(|(_, value)| value)
    }
}
