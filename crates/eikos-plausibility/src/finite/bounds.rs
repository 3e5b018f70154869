//! Pairs of a lower and an upper value, and their orders.

use std::fmt;

use super::IntervalOrder;
use crate::Rational;

/// A lower and an upper probability, or expectation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The lower value.
    pub lower: Rational,
    /// The upper value.
    pub upper: Rational,
}

impl Bounds {
    /// Returns the minimum and maximum of `numbers`, or `None` if there are none.
    pub fn from_values<'a>(numbers: impl Iterator<Item = &'a Rational> + Clone) -> Option<Self> {
        Some(Self { lower: numbers.clone().min()?.clone(), upper: numbers.max()?.clone() })
    }

    /// Returns true if `self` ≤ `other` in `order`.
    pub fn is_at_most(&self, other: &Self, order: IntervalOrder) -> bool {
        match order {
            IntervalOrder::Lower => self.lower <= other.lower,
            IntervalOrder::Upper => self.upper <= other.upper,
            IntervalOrder::Bounds => self.lower <= other.lower && self.upper <= other.upper,
            IntervalOrder::Interval => self.upper <= other.lower || self == other,
        }
    }
}

impl From<Rational> for Bounds {
    fn from(value: Rational) -> Self {
        Self { lower: value.clone(), upper: value }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.lower, self.upper)
    }
}
