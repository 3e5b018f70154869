//! Dempster–Shafer belief functions.

use std::sync::Arc;

use eikos_num::Integer;
use eikos_num::execution::checkpoint;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Bounds, IntervalOrder, Plausibility, Scale};
use crate::algebra::Probability;
use crate::{Error, Event, Proposition, Rational, SizeLimit};

/// The maximum number of pairs of focal sets that a combination intersects, each counted once for every 64 states.
pub const MAX_COMBINATION_WORK: usize = 400_000_000;

/// The maximum memory for the focal sets of a combination.
pub const MAX_COMBINATION_BYTES: usize = 1 << 30;

/// The maximum number of states on which the focal sets of a Fagin–Halpern conditional are computed.
pub const MAX_INVERTED_STATES: usize = 14;

/// How a belief function is conditioned on V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MassRule {
    /// Each focal set is intersected with V. It requires Plaus(V) > 0.
    #[default]
    Dempster,
    /// Bel(U | V) = Bel(U ∩ V) / (Bel(U ∩ V) + Plaus(V \ U)): the least of the conditionals of the probabilities
    /// above Bel. It needs Bel(V) > 0.
    FaginHalpern,
}

/// Focal sets with positive integer weights, which are normalised only when a value is requested.
#[derive(Debug)]
struct FocalSets {
    sets: Vec<(Event, Integer)>,
    total: Integer,
}

impl FocalSets {
    fn new(size: usize, expected: usize, sets: impl Iterator<Item = (Event, Integer)>) -> Result<Option<Self>, Error> {
        let limit = MAX_COMBINATION_BYTES / (size / 8 + 96);
        let mut merged = IndexMap::with_capacity_and_hasher(expected.min(limit), FxBuildHasher);
        for (set, weight) in sets.filter(|(set, weight)| !set.is_empty() && !weight.is_zero()) {
            merged.entry(set).and_modify(|sum| *sum += &weight).or_insert(weight);
            if merged.len() > limit {
                return Err(Error::TooLarge(SizeLimit::FocalSets { limit }));
            }
        }
        let sets: Vec<(Event, Integer)> = merged.into_iter().collect();
        Ok((!sets.is_empty()).then(|| Self { total: sum(sets.iter().map(|(_, weight)| weight)), sets }))
    }

    fn from_masses(size: usize, masses: &[(Event, Rational)]) -> Result<Option<Self>, Error> {
        let unit = masses.iter().fold(Rational::ZERO, |unit, (_, mass)| unit.gcd(mass));
        Self::new(size, masses.len(), masses.iter().map(|(set, mass)| (set.clone(), (mass / &unit).numerator())))
    }

    fn sum_weights_where(&self, test: impl Fn(&Event) -> bool) -> Integer {
        checkpoint();
        sum(self.sets.iter().filter(|(set, _)| test(set)).map(|(_, weight)| weight))
    }
}

fn sum<'a>(weights: impl Iterator<Item = &'a Integer>) -> Integer {
    // Most weights fit in a machine word, and adding those does not allocate.
    let (mut word_sum, mut big_sum) = (0_i128, Integer::ZERO);
    for weight in weights {
        match weight.to_i64() {
            Some(weight) => word_sum += i128::from(weight),
            None => big_sum += weight,
        }
    }
    big_sum + Integer::from(word_sum)
}

/// A belief function: Bel(U) is the mass of the focal sets within U, and Plaus(U) that of those that intersect U.
#[derive(Clone, Debug)]
pub struct Mass {
    focal: Arc<FocalSets>,
    remaining_states: Event,
    /// Whether some focal set is not within the remaining states, which happens after Fagin and Halpern's rule.
    has_outside_focal_sets: bool,
    /// The rule of conditioning.
    pub rule: MassRule,
    /// The order on values.
    pub order: IntervalOrder,
}

impl Mass {
    /// Creates the belief function on `size` states with these focal sets and `masses`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless the masses are non-negative, sum to 1, and are zero on the empty set.
    pub fn new(size: usize, masses: impl IntoIterator<Item = (Event, Rational)>) -> Result<Self, Error> {
        let masses: Vec<_> = masses.into_iter().collect();
        masses.iter().try_for_each(|(_, mass)| Probability.check_value(mass))?;
        Probability.check_total(&masses.iter().map(|(_, mass)| mass).sum())?;
        let has_no_empty_focal_set = masses.iter().all(|(set, mass)| mass.is_zero() || !set.is_empty());
        let focal = FocalSets::from_masses(size, &masses)?.filter(|_| has_no_empty_focal_set).map(Arc::new);
        let focal =
            focal.ok_or_else(|| Error::Invalid("a focal set is empty, and only other sets can have mass".into()))?;
        Ok(Self {
            focal,
            remaining_states: Event::all(size),
            has_outside_focal_sets: false,
            rule: MassRule::default(),
            order: IntervalOrder::Bounds,
        })
    }

    /// Dempster's rule: m(C) is proportional to Σ m₁(A) m₂(B) over A ∩ B = C ≠ ∅.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] on total conflict, and [`Error::TooLarge`] if a limit of this module is exceeded.
    pub fn combine(&self, other: &Self) -> Result<Self, Error> {
        let conflict = "the two masses are in total conflict: no focal set of one meets a focal set of the other";
        self.intersect_focal_sets(
            &other.effective_focal_sets()?.sets,
            self.remaining_states.and(&other.remaining_states),
        )?
        .ok_or_else(|| Error::Invalid(conflict.into()))
    }

    fn intersect_focal_sets(
        &self,
        others: &[(Event, Integer)],
        remaining_states: Event,
    ) -> Result<Option<Self>, Error> {
        let (focal, size) = (self.effective_focal_sets()?, remaining_states.space_size());
        let pairs = focal.sets.len().saturating_mul(others.len());
        let limit = MAX_COMBINATION_WORK / size.div_ceil(64).max(1);
        if pairs > limit {
            return Err(Error::TooLarge(SizeLimit::FocalSetPairs { pair_count: pairs, limit }));
        }
        let rows = focal.sets.iter().inspect(|_| checkpoint());
        let intersections = rows.flat_map(|(a, p)| others.iter().map(move |(b, q)| (a.and(b), p * q)));
        let expected = pairs.min(1 << size.min(20));
        Ok(FocalSets::new(size, expected, intersections)?.map(|focal| Self {
            focal: Arc::new(focal),
            remaining_states,
            has_outside_focal_sets: false,
            ..*self
        }))
    }

    /// Returns the focal sets and their masses.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`] for a Fagin–Halpern conditional on more than [`MAX_INVERTED_STATES`] states.
    pub fn focal_sets(&self) -> Result<Vec<(Event, Rational)>, Error> {
        let focal = self.effective_focal_sets()?;
        let mass = |weight: &Integer| Rational::from_integers(weight.clone(), focal.total.clone());
        Ok(focal.sets.iter().map(|(set, weight)| (set.clone(), mass(weight))).collect())
    }

    /// A Fagin–Halpern conditional is a belief function, whose masses are the Möbius inverse of Bel.
    fn effective_focal_sets(&self) -> Result<Arc<FocalSets>, Error> {
        if !self.has_outside_focal_sets {
            return Ok(self.focal.clone());
        }
        let (size, count) = (self.remaining_states.space_size(), self.remaining_states.count());
        if count > MAX_INVERTED_STATES {
            return Err(Error::TooLarge(SizeLimit::InvertedStates { state_count: count, limit: MAX_INVERTED_STATES }));
        }
        let states: Vec<_> = self.remaining_states.states().collect();
        let subset = |mask: usize| {
            Event::from_states(size, (0..count).filter(|index| mask >> index & 1 == 1).map(|index| states[index]))
        };
        let mut masses: Vec<_> = (0..1 << count).map(subset).map(|set| (set.clone(), self.belief(&set))).collect();
        for bit in (0..count).map(|index| 1 << index) {
            for mask in (0..masses.len()).filter(|mask| mask & bit != 0) {
                masses[mask].1 = &masses[mask].1 - &masses[mask ^ bit].1;
            }
        }
        Ok(FocalSets::from_masses(size, &masses)?.map_or_else(|| self.focal.clone(), Arc::new))
    }

    /// Bel(U).
    pub fn belief(&self, event: &Event) -> Rational {
        let (inside, outside) = (self.remaining_states.and(event), self.remaining_states.difference(event));
        let inner_weight = self.focal.sum_weights_where(|set| set.is_subset(&inside));
        let total = if self.has_outside_focal_sets {
            &inner_weight + self.focal.sum_weights_where(|set| set.intersects(&outside))
        } else {
            self.focal.total.clone()
        };
        Rational::from_integers(inner_weight, total)
    }
}

impl Plausibility for Mass {
    type Value = Bounds;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> Bounds {
        Bounds { lower: self.belief(event), upper: Rational::ONE - self.belief(&event.not()) }
    }

    fn at_most(&self, a: &Bounds, b: &Bounds) -> bool {
        a.is_at_most(b, self.order)
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        let remaining_states = self.remaining_states.and(event);
        Ok(match self.rule {
            MassRule::Dempster => {
                self.intersect_focal_sets(&[(remaining_states.clone(), Integer::ONE)], remaining_states)?
            }
            MassRule::FaginHalpern => self.belief(&remaining_states).is_positive().then(|| {
                let has_outside_focal_sets = self.focal.sets.iter().any(|(set, _)| !set.is_subset(&remaining_states));
                Self { remaining_states, has_outside_focal_sets, ..self.clone() }
            }),
        })
    }

    fn bottom(&self) -> Bounds {
        Rational::ZERO.into()
    }

    fn top(&self) -> Bounds {
        Rational::ONE.into()
    }

    fn comparison_cost(&self) -> u64 {
        100 + self.focal.sets.len() as u64 / 4
    }
}
