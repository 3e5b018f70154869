//! Observations, as counts.

use crate::{Cylinder, Error, Polynomial, Product, Space, World};
use eikos_plausibility::SizeLimit;
use std::collections::BTreeMap;

/// The maximum count of one outcome.
pub const MAX_COUNT: u64 = u64::MAX;

/// Observations of fresh draws. Their likelihood is Π w(o)ⁿ · Π w(set)ⁿ · Π μ̂(event)ⁿ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    counts: BTreeMap<usize, u64>,
    sets: BTreeMap<Vec<usize>, u64>,
    events: BTreeMap<Polynomial, u64>,
}

fn add_count<K: Ord>(counts: &mut BTreeMap<K, u64>, key: K, added: u64) -> Result<(), Error> {
    if added > 0 {
        let count = counts.entry(key).or_default();
        *count = count.checked_add(added).ok_or(Error::TooLarge(SizeLimit::Count { limit: MAX_COUNT }))?;
    }
    Ok(())
}

impl Evidence {
    /// Creates the evidence with one entry of `counts` for each outcome of `space`, in order.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless there are exactly as many counts as outcomes.
    pub fn from_counts(space: &Space, counts: impl IntoIterator<Item = u64>) -> Result<Self, Error> {
        let counts: Vec<_> = counts.into_iter().enumerate().collect();
        let (expected, actual) = (space.outcome_count(), counts.len());
        if actual != expected {
            return Err(Error::Invalid(format!(
                "`counts` must have {expected} entries, one for each outcome, got {actual}"
            )));
        }
        Ok(Self { counts: counts.into_iter().filter(|&(_, count)| count > 0).collect(), ..Self::default() })
    }

    /// Adds `count` draws of `outcome`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`] if the total would exceed [`MAX_COUNT`].
    pub fn add_draws(&mut self, outcome: usize, count: u64) -> Result<(), Error> {
        add_count(&mut self.counts, outcome, count)
    }

    /// Adds `count` draws from one urn, each known only to be among `outcomes`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `outcomes` are not all in one urn of `space`, or if the total would exceed
    /// [`MAX_COUNT`].
    pub fn add_set_draws(&mut self, space: &Space, outcomes: &[usize], count: u64) -> Result<(), Error> {
        space.check_outcomes(outcomes.iter().copied())?;
        let mut set = outcomes.to_vec();
        set.sort_unstable();
        set.dedup();
        match set[..] {
            [outcome] => self.add_draws(outcome, count),
            [first, .., last] if space.urn_of(first) != space.urn_of(last) => Err(Error::Invalid(format!(
                "one draw comes from one urn, but `{}` and `{}` are in two",
                space.label(first),
                space.label(last)
            ))),
            [first, ..] if set.len() == space.ranges()[space.urn_of(first)].len() => Ok(()),
            _ => add_count(&mut self.sets, set, count),
        }
    }

    /// Adds `event`, which is about fresh draws. Its monomial and linear factors are stored as counts.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `event` is invalid for `space` or too large, or if a total would exceed [`MAX_COUNT`].
    pub fn add_event(&mut self, space: &Space, event: &Cylinder) -> Result<(), Error> {
        let mut added = Self::default();
        for mut factor in event.likelihood(space)? {
            for (index, set) in factor.sets.iter().enumerate() {
                let common = factor.terms.iter().map(|(powers, _)| powers[index]).min().unwrap_or(0);
                factor.terms.iter_mut().for_each(|(powers, _)| powers[index] -= common);
                added.add_set_draws(space, set, common.into())?;
            }
            let is_linear = factor.terms.iter().all(|(powers, a)| a.is_one() && powers.iter().sum::<u32>() == 1);
            let set_indices = factor.terms.iter().filter_map(|(powers, _)| powers.iter().position(|&power| power > 0));
            let union: Vec<_> = set_indices.flat_map(|index| factor.sets[index].iter().copied()).collect();
            if is_linear && union.iter().all(|&outcome| space.urn_of(outcome) == space.urn_of(union[0])) {
                added.add_set_draws(space, &union, 1)?;
            } else if !(union.is_empty() && factor.terms[0].1.is_one()) {
                add_count(&mut added.events, factor, 1)?;
            }
        }
        self.merge(&added)
    }

    /// Adds `other`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`], and leaves `self` unchanged, if a total would exceed [`MAX_COUNT`].
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let mut sum = other.clone();
        self.counts().try_for_each(|(outcome, count)| sum.add_draws(outcome, count))?;
        self.sets().try_for_each(|(set, count)| add_count(&mut sum.sets, set.to_vec(), count))?;
        self.events().try_for_each(|(event, count)| add_count(&mut sum.events, event.clone(), count))?;
        *self = sum;
        Ok(())
    }

    /// Returns true if nothing has been observed.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns the number of fully observed draws of `outcome`.
    pub fn count(&self, outcome: usize) -> u64 {
        self.counts.get(&outcome).copied().unwrap_or(0)
    }

    /// The outcomes drawn, with their counts.
    pub fn counts(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        self.counts.iter().map(|(&outcome, &count)| (outcome, count))
    }

    /// The draws known only to be in a set, with their counts. The empty set records an impossible event.
    pub fn sets(&self) -> impl Iterator<Item = (&[usize], u64)> {
        self.sets.iter().map(|(set, &count)| (&set[..], count))
    }

    /// The likelihood factors that are not products of draws, with their exponents.
    pub fn events(&self) -> impl Iterator<Item = (&Polynomial, u64)> {
        self.events.iter().map(|(event, &count)| (event, count))
    }

    /// Returns true if the outcome of every draw is known, so that the counts are multinomial.
    pub fn is_fully_observed(&self) -> bool {
        self.sets().next().is_none() && self.events().next().is_none()
    }

    /// Returns every outcome that the evidence mentions, possibly with repetitions.
    pub fn outcomes(&self) -> impl Iterator<Item = usize> + '_ {
        let in_events = self.events.keys().flat_map(|event| &event.sets);
        self.counts.keys().chain(self.sets.keys().chain(in_events).flatten()).copied()
    }

    /// Returns μ̂(e): the probability of the evidence in `world`.
    ///
    /// # Panics
    ///
    /// Panics if the evidence mentions an outcome that `world` lacks.
    pub fn likelihood(&self, world: &World) -> Product {
        let outcome_factors = self.counts().map(|(outcome, count)| (world[outcome].clone(), count));
        let sets = self.sets().map(|(set, count)| (set.iter().map(|&outcome| &world[outcome]).sum(), count));
        let events = self.events().map(|(event, count)| (event.evaluate(world, 0), count));
        let mut product = Product::default();
        outcome_factors.chain(sets).chain(events).for_each(|(base, count)| product.mul_power(base, count.into()));
        product
    }
}
