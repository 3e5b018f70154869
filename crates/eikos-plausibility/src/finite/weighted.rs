//! Measures that are determined by the value of each state.

use std::cmp::Ordering;
use std::fmt::Display;
use std::hash::Hash;

use super::Plausibility;
use crate::algebra::{Algebra, Epsilon, Infinitesimal, Possibility, Probability, Ranking};
use crate::{Error, Event, Piecewise, Proposition};

/// An exact algebraic domain whose values can be given to states.
pub trait Scale: Algebra<Value: Eq + Hash + Display> + Clone {
    /// The start of an error message about the ⊕ of all states, such as "the weights sum to".
    const TOTAL: &str = "the total is";

    /// Returns true if `value` is between ⊥ and ⊤.
    fn contains_value(&self, value: &Self::Value) -> bool {
        let at_most = |a: &Self::Value, b: &Self::Value| self.compare(a, b).is_some_and(Ordering::is_le);
        at_most(&self.bottom(), value) && at_most(value, &self.top())
    }

    /// Checks that `value` is between ⊥ and ⊤.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] otherwise.
    fn check_value(&self, value: &Self::Value) -> Result<(), Error> {
        let out_of_range =
            || Error::Invalid(format!("{value} does not lie between {} and {}", self.bottom(), self.top()));
        self.contains_value(value).then_some(()).ok_or_else(out_of_range)
    }

    /// Checks that `total` is ⊤.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] otherwise.
    fn check_total(&self, total: &Self::Value) -> Result<(), Error> {
        let unnormalised = || Error::Invalid(format!("{} {total}, not {}", Self::TOTAL, self.top()));
        (*total == self.top()).then_some(()).ok_or_else(unnormalised)
    }
}

impl Scale for Probability {
    const TOTAL: &str = "the weights sum to";
}

impl Scale for Ranking {
    const TOTAL: &str = "the least rank is";
}

impl Scale for Possibility {
    const TOTAL: &str = "the greatest possibility is";
}

impl Scale for Epsilon {
    const TOTAL: &str = Probability::TOTAL;

    fn contains_value(&self, value: &Infinitesimal) -> bool {
        value.is_probability()
    }
}

/// Pl(U) = ⊕ of the values of the states of U: a probability, a ranking, a possibility or an ε-distribution.
#[derive(Clone, Debug)]
pub struct Weighted<A: Algebra> {
    domain: A,
    /// Defined only on the remaining states that are above ⊥.
    values: Piecewise<A::Value>,
    remaining_states: Event,
}

/// A probability measure.
pub type Distribution = Weighted<Probability>;

impl<A: Scale> Weighted<A> {
    /// Assigns each of `size` states the value of the first of `entries` that contains it, and ⊥ if there is none.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] if a value is outside `domain`, or the ⊕ of all states is not ⊤.
    pub fn new(domain: A, size: usize, entries: impl IntoIterator<Item = (Event, A::Value)>) -> Result<Self, Error> {
        let mut status = Ok(());
        let entries = entries.into_iter().inspect(|(_, value)| status = status.clone().and(domain.check_value(value)));
        let values = Piecewise::first_match(size, entries);
        status?;
        let measure = Self::new_unchecked(domain, &values, Event::all(size));
        measure.domain.check_total(&measure.value(&measure.remaining_states))?;
        Ok(measure)
    }

    /// Returns `values` on `remaining_states`, conditioned on their ⊕, or `None` if that is ⊥.
    pub fn normalise(domain: A, values: &Piecewise<A::Value>, remaining_states: Event) -> Option<Self> {
        let mut measure = Self::new_unchecked(domain, &values.restrict(&remaining_states), remaining_states);
        let total = Some(measure.value(&measure.remaining_states)).filter(|total| !measure.domain.is_bottom(total))?;
        measure.values = measure.values.map(|value| measure.domain.condition(value, &total));
        Some(measure)
    }

    fn new_unchecked(domain: A, values: &Piecewise<A::Value>, remaining_states: Event) -> Self {
        Self { values: values.map(|value| (!domain.is_bottom(value)).then(|| value.clone())), domain, remaining_states }
    }

    /// The domain of the values.
    pub fn domain(&self) -> &A {
        &self.domain
    }

    /// The value of each remaining state that is above ⊥.
    pub fn values(&self) -> &Piecewise<A::Value> {
        &self.values
    }

    /// Returns the distinct values with their states, the most plausible first.
    pub fn levels(&self) -> Vec<&(Event, A::Value)> {
        let mut levels: Vec<_> = self.values.cells().iter().collect();
        if self.domain.is_total() {
            levels.sort_by(|a, b| self.domain.compare(&b.1, &a.1).unwrap_or(Ordering::Equal));
        }
        levels
    }

    /// Returns the ⊕ of `count` copies of `value`, by doubling.
    fn repeat_sum(&self, value: &A::Value, count: usize) -> A::Value {
        if count == 1 {
            return value.clone();
        }
        let half = self.repeat_sum(value, count / 2);
        let even = self.domain.plus(&half, &half);
        if count % 2 == 1 { self.domain.plus(&even, value) } else { even }
    }
}

impl Weighted<Possibility> {
    /// Returns the measure with `domain` as its rule of conditioning.
    #[must_use]
    pub fn with_rule(self, domain: Possibility) -> Self {
        Self { domain, ..self }
    }
}

impl<A: Scale> Plausibility for Weighted<A> {
    type Value = A::Value;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> A::Value {
        let parts = self
            .values
            .intersecting_cells(event)
            .map(|(cell, value)| self.repeat_sum(value, cell.intersection_count(event)));
        parts.fold(self.bottom(), |sum, part| self.domain.plus(&sum, &part))
    }

    fn at_most(&self, a: &A::Value, b: &A::Value) -> bool {
        self.domain.compare(a, b).is_some_and(Ordering::is_le)
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        Ok(Self::normalise(self.domain.clone(), &self.values, self.remaining_states.and(event)))
    }

    fn bottom(&self) -> A::Value {
        self.domain.bottom()
    }

    fn top(&self) -> A::Value {
        self.domain.top()
    }
}
