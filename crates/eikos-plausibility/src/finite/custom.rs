//! User-defined measures, and the lifting of any measure to a conditional one.

use std::fmt::Debug;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Plausibility;
use crate::axioms::find_algebra_atoms;
use crate::{Error, Event, Proposition};

type Function<V> = Arc<dyn Fn(&Event, &Event) -> Option<V> + Send + Sync>;

/// A measure given by a closure or a table, with values in any partial order. No axiom is assumed;
/// [`axioms`](crate::axioms) checks them.
#[derive(Clone)]
pub struct Custom<V> {
    function: Function<V>,
    extremes: [V; 2],
    remaining_states: Event,
    blocks: Option<Arc<[Event]>>,
}

impl<V: Clone + Debug + PartialOrd + Send + Sync + 'static> Custom<V> {
    /// Creates Pl(U | V) = `function(U, V)` on `size` states, where `None` marks an invalid condition. `extremes` is ⊥
    /// and ⊤.
    pub fn conditional(
        size: usize,
        extremes: [V; 2],
        function: impl Fn(&Event, &Event) -> Option<V> + Send + Sync + 'static,
    ) -> Self {
        Self { function: Arc::new(function), extremes, remaining_states: Event::all(size), blocks: None }
    }

    /// Pl(U) = `function(U)`. It can be conditioned only on the whole space, until it is [`Lifted`].
    pub fn new(size: usize, extremes: [V; 2], function: impl Fn(&Event) -> V + Send + Sync + 'static) -> Self {
        Self::conditional(size, extremes, move |event, given| given.not().is_empty().then(|| function(event)))
    }

    /// Creates the measure with these `values`, on an algebra of events that may be coarser than the power set.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless the events of `values` form an algebra.
    pub fn table(size: usize, extremes: [V; 2], values: impl IntoIterator<Item = (Event, V)>) -> Result<Self, Error> {
        let values: FxHashMap<Event, V> = values.into_iter().collect();
        let blocks = find_algebra_atoms(size, values.keys());
        if values.len() as u128 != 1 << blocks.len().min(127) {
            let message = format!("a table over the blocks {blocks:?} needs a value for each of their unions");
            return Err(Error::Invalid(message));
        }
        let bottom = extremes[0].clone();
        Ok(Self::new(size, extremes, move |event| values.get(event).unwrap_or(&bottom).clone()).on_algebra(&blocks))
    }

    /// Returns the measure restricted to the algebra that `events` generate.
    #[must_use]
    pub fn on_algebra(self, events: &[Event]) -> Self {
        Self { blocks: Some(find_algebra_atoms(self.remaining_states.space_size(), events).into()), ..self }
    }
}

impl<V: Clone + Debug + PartialOrd> Plausibility for Custom<V> {
    type Value = V;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> V {
        (self.function)(event, &self.remaining_states).unwrap_or_else(|| self.bottom())
    }

    fn at_most(&self, a: &V, b: &V) -> bool {
        a <= b
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        let remaining_states = self.remaining_states.and(super::check_measurable(self, event)?);
        Ok((self.function)(&remaining_states, &remaining_states).map(|_| Self { remaining_states, ..self.clone() }))
    }

    fn bottom(&self) -> V {
        self.extremes[0].clone()
    }

    fn top(&self) -> V {
        self.extremes[1].clone()
    }

    fn blocks(&self) -> Option<&[Event]> {
        self.blocks.as_deref()
    }
}

/// Halpern's extension of any measure to a conditional one: Pl(U | V) is Pl(U ∩ V), tagged with V. Every event above
/// ⊥ is a valid condition. If the measure satisfies Pl1–3, the extension satisfies CPl1–5.
#[derive(Clone, Debug)]
pub struct Lifted<P> {
    measure: P,
    remaining_states: Event,
}

/// A value of a [`Lifted`] measure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiftedValue<V> {
    /// Pl(U ∩ V) = ⊥.
    Bottom,
    /// Pl(U ∩ V) and V. It compares only with values that have the same V.
    Between(V, Event),
    /// Pl(U ∩ V) = Pl(V).
    Top,
}

impl<P: Plausibility> Lifted<P> {
    /// Lifts `measure`, ignoring its own rule of conditioning.
    pub fn new(measure: P) -> Self {
        Self { remaining_states: measure.remaining_states().clone(), measure }
    }
}

impl<P: Plausibility> Plausibility for Lifted<P> {
    type Value = LiftedValue<P::Value>;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> Self::Value {
        match self.measure.value(&event.and(&self.remaining_states)) {
            value if self.measure.at_most(&value, &self.measure.bottom()) => LiftedValue::Bottom,
            value if self.measure.is_equivalent(&value, &self.measure.value(&self.remaining_states)) => {
                LiftedValue::Top
            }
            value => LiftedValue::Between(value, self.remaining_states.clone()),
        }
    }

    fn at_most(&self, a: &Self::Value, b: &Self::Value) -> bool {
        match (a, b) {
            (LiftedValue::Bottom, _) | (_, LiftedValue::Top) => true,
            (LiftedValue::Between(a, u), LiftedValue::Between(b, v)) => u == v && self.measure.at_most(a, b),
            _ => false,
        }
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        let remaining_states = self.remaining_states.and(super::check_measurable(self, event)?);
        Ok((!self.measure.rules_out(&remaining_states))
            .then(|| Self { measure: self.measure.clone(), remaining_states }))
    }

    fn bottom(&self) -> Self::Value {
        LiftedValue::Bottom
    }

    fn top(&self) -> Self::Value {
        LiftedValue::Top
    }

    fn blocks(&self) -> Option<&[Event]> {
        self.measure.blocks()
    }

    fn comparison_cost(&self) -> u64 {
        3 * self.measure.comparison_cost()
    }
}
