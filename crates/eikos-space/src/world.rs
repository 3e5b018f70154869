//! Worlds, and the initial sets of worlds of a model.

use crate::{Rational, Space, SpaceError};
use eikos_num::Integer;
use std::ops::Deref;
use std::sync::Arc;

/// The maximum number of steps of a grid.
pub const MAX_GRID: u64 = 1_000_000_000_000;

/// An exact distribution for each urn: the weights of all outcomes, which sum to 1 in each urn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct World(Arc<[Rational]>);

impl World {
    /// Creates the world with these `weights`, in the order of the outcomes of `space`.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] unless `weights` is a distribution on each urn.
    pub fn new(space: &Space, weights: Vec<Rational>) -> Result<Self, SpaceError> {
        space.check_world(&weights)?;
        if let Some(outcome) = weights.iter().position(Rational::is_negative) {
            return Err(SpaceError::Negative(space.label(outcome)));
        }
        for (urn, range) in space.urns().iter().zip(space.ranges()) {
            let sum: Rational = weights[range.clone()].iter().sum();
            if !sum.is_one() {
                return Err(SpaceError::Sum { urn: urn.name.clone(), sum });
            }
        }
        Ok(Self(weights.into()))
    }

    /// The world in which each urn's outcomes are equally likely.
    pub fn centre(space: &Space) -> Self {
        Self(space.ranges().iter().flat_map(|range| vec![Rational::from(range.len()).recip(); range.len()]).collect())
    }

    /// The square of the Euclidean distance d(μ, ν), which is rational where the distance need not be.
    pub fn squared_distance(&self, other: &Self) -> Rational {
        self.iter().zip(other.iter()).map(|(x, y)| (x - y) * (x - y)).sum()
    }
}

impl Deref for World {
    type Target = [Rational];
    fn deref(&self) -> &[Rational] {
        &self.0
    }
}

/// The set M of possible worlds, before any announcement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Worlds {
    /// An explicit list.
    List(Vec<World>),
    /// The worlds whose weights are all multiples of 1 / this number of steps.
    Grid(u64),
    /// All distributions.
    #[default]
    Simplex,
}

impl Worlds {
    /// Returns the number of worlds, or `None` for the continuum.
    pub fn count(&self, space: &Space) -> Option<Integer> {
        let compositions = |steps: u64, parts: usize| {
            let (smaller, larger) = (steps.min(parts as u64 - 1), u128::from(steps.max(parts as u64 - 1)));
            (1..=smaller).fold(Integer::ONE, |n, k| (n * Integer::from(larger + u128::from(k))).div_exact(&k.into()))
        };
        match self {
            Self::List(worlds) => Some(worlds.len().into()),
            Self::Grid(steps) => {
                Some(space.ranges().iter().fold(Integer::ONE, |n, r| n * compositions(*steps, r.len())))
            }
            Self::Simplex => None,
        }
    }
}
