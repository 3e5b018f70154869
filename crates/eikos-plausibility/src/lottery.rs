//! The infinite lottery: each ticket is believed to lose, and some ticket is believed to win.

use std::collections::BTreeSet;

use crate::{Error, Measure, Proposition, Rational, Verdict};

/// A finite or cofinite set of the tickets 0, 1, 2, ….
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tickets {
    /// The members of a finite set, or the complement of a cofinite one.
    listed: BTreeSet<u64>,
    is_cofinite: bool,
}

impl Tickets {
    /// Returns the event that one of `tickets` wins.
    pub fn from_tickets(tickets: impl IntoIterator<Item = u64>) -> Self {
        Self { listed: tickets.into_iter().collect(), is_cofinite: false }
    }

    /// Returns true if the set contains `ticket`.
    pub fn contains(&self, ticket: u64) -> bool {
        self.listed.contains(&ticket) != self.is_cofinite
    }
}

impl Proposition for Tickets {
    fn and(&self, other: &Self) -> Self {
        let is_cofinite = self.is_cofinite && other.is_cofinite;
        let is_listed = |ticket: &u64| (self.contains(*ticket) && other.contains(*ticket)) != is_cofinite;
        Self { listed: self.listed.union(&other.listed).copied().filter(is_listed).collect(), is_cofinite }
    }

    fn not(&self) -> Self {
        Self { listed: self.listed.clone(), is_cofinite: !self.is_cofinite }
    }
}

/// Pl(∅) = 0, Pl(U) = 1/2 for any other finite U, and Pl(U) = 1 for an infinite U. It has Pl4 and not Pl4*.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lottery;

impl Lottery {
    /// Pl(U).
    pub fn value(&self, set: &Tickets) -> Rational {
        if set.is_cofinite { Rational::ONE } else { Rational::new(i64::from(!set.listed.is_empty()), 2) }
    }

    /// Tests Pl4* on the partition of `whole` into `first` and single tickets. Returns true if the complement of each
    /// of those tickets is more plausible than it, and yet `first` is not more plausible than their union.
    pub fn breaks_pl4_star(&self, whole: &Tickets, first: &Tickets) -> bool {
        let others = whole.and(&first.not());
        // Single tickets are interchangeable, so one represents all.
        let representative =
            if others.is_cofinite { (0..).find(|&t| others.contains(t)) } else { others.listed.first().copied() };
        representative.map(|ticket| Tickets::from_tickets([ticket])).is_some_and(|one| {
            self.value(&whole.and(&one.not())) > self.value(&one)
                && self.value(&whole.and(first)) <= self.value(&others)
        })
    }
}

impl Measure for Lottery {
    type Set = Tickets;

    fn everything(&self) -> Tickets {
        Tickets::from_tickets([]).not()
    }

    fn is_empty(&self, set: &Tickets) -> Result<Verdict, Error> {
        Ok(self.value(set).is_zero().into())
    }

    fn is_bottom(&self, set: &Tickets) -> Result<Verdict, Error> {
        self.is_empty(set)
    }

    fn at_least(&self, u: &Tickets, v: &Tickets) -> Result<Verdict, Error> {
        Ok((self.value(u) >= self.value(v)).into())
    }
}
