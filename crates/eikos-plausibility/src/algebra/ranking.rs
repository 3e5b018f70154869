//! Spohn's ranks: degrees of surprise.

use std::cmp::Ordering;
use std::fmt;

use super::Algebra;

/// A natural number or ∞. `Ord` is the numbers' order, so the *least* rank is the most plausible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank(u64);

impl Rank {
    /// The rank of the most plausible events.
    pub const ZERO: Self = Self(0);
    /// The rank of an impossible event.
    pub const INFINITE: Self = Self(u64::MAX);

    /// Creates a finite rank. Ranks are stored in 64 bits, so sums of up to 2³² of these cannot overflow.
    pub fn new(rank: u32) -> Self {
        Self(rank.into())
    }

    /// Returns the number, or `None` for ∞.
    pub fn to_finite(self) -> Option<u64> {
        (self != Self::INFINITE).then_some(self.0)
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_finite() {
            Some(rank) => rank.fmt(f),
            None => f.pad("inf"),
        }
    }
}

/// Ranking functions: (ℕ ∪ {∞}, min, +), with κ(U | V) = κ(U ∩ V) − κ(V).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ranking;

impl Algebra for Ranking {
    type Value = Rank;

    fn bottom(&self) -> Rank {
        Rank::INFINITE
    }

    fn top(&self) -> Rank {
        Rank::ZERO
    }

    #[inline]
    fn plus(&self, a: &Rank, b: &Rank) -> Rank {
        *a.min(b)
    }

    #[inline]
    fn times(&self, a: &Rank, b: &Rank) -> Rank {
        Rank(a.0.saturating_add(b.0))
    }

    fn condition(&self, joint: &Rank, given: &Rank) -> Option<Rank> {
        let given = given.to_finite()?;
        Some(joint.to_finite().map_or(Rank::INFINITE, |joint| Rank(joint.saturating_sub(given))))
    }

    #[inline]
    fn compare(&self, a: &Rank, b: &Rank) -> Option<Ordering> {
        Some(b.cmp(a))
    }
}
