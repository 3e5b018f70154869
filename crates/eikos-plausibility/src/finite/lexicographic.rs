//! Lexicographic probability systems.

use super::{Distribution, Plausibility};
use crate::{Error, Event, Rational};

/// A sequence of probability measures, each infinitely more important than the next (Blume, Brandenburger and Dekel).
#[derive(Clone, Debug)]
pub struct Lexicographic {
    /// Never empty.
    levels: Vec<Distribution>,
}

/// Checks that `members` is not empty, and that all are on the same states.
pub(super) fn check_members(members: &[Distribution]) -> Result<(), Error> {
    match members.first() {
        Some(first) if members.iter().all(|member| member.remaining_states() == first.remaining_states()) => Ok(()),
        _ => Err(Error::Invalid("expected one or more distributions, all on the same states".into())),
    }
}

impl Lexicographic {
    /// Creates the system with these `levels`, the most important first.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] if `levels` is empty or they are on different states.
    pub fn new(levels: Vec<Distribution>) -> Result<Self, Error> {
        check_members(&levels).map(|()| Self { levels })
    }

    /// The levels.
    pub fn levels(&self) -> &[Distribution] {
        &self.levels
    }
}

impl Plausibility for Lexicographic {
    type Value = Vec<Rational>;

    fn remaining_states(&self) -> &Event {
        self.levels[0].remaining_states()
    }

    fn value(&self, event: &Event) -> Vec<Rational> {
        self.levels.iter().map(|level| level.value(event)).collect()
    }

    /// Vectors of different lengths are incomparable, unless one is all 0 or all 1.
    fn at_most(&self, a: &Vec<Rational>, b: &Vec<Rational>) -> bool {
        if a.len() == b.len() { a <= b } else { a.iter().all(Rational::is_zero) || b.iter().all(Rational::is_one) }
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        let levels = self.levels.iter().filter_map(|level| level.given(event).transpose());
        Ok(Self::new(levels.collect::<Result<_, _>>()?).ok())
    }

    fn bottom(&self) -> Vec<Rational> {
        vec![Rational::ZERO; self.levels.len()]
    }

    fn top(&self) -> Vec<Rational> {
        vec![Rational::ONE; self.levels.len()]
    }
}
