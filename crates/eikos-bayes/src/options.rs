//! The prior, and the options of sampling.

use eikos_num::Rational;
use eikos_space::Space;

use crate::BayesError;

pub const MIN_PRECISION: f64 = 0.001;
pub const MAX_PRECISION: f64 = 0.5;
/// The maximum sum of an urn's Dirichlet parameters. Beyond it, a log-density in `f64` has no correct decimal.
pub const MAX_SHAPE: f64 = 1e12;

/// The parameters of independent Dirichlet distributions on the urns. The default is 1 for every outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prior(Vec<Vec<Rational>>);

impl Prior {
    /// Creates a prior from `lists`: one list for each urn, or one for all. A list of one parameter applies to every
    /// outcome.
    ///
    /// # Errors
    ///
    /// [`BayesError::NonPositivePrior`] unless every parameter is above 0.
    pub fn new(lists: Vec<Vec<Rational>>) -> Result<Self, BayesError> {
        match lists.iter().flatten().find(|parameter| !parameter.is_positive()) {
            Some(parameter) => Err(BayesError::NonPositivePrior(parameter.clone())),
            None => Ok(Self(lists)),
        }
    }

    /// The lists of parameters, as they were given.
    pub fn lists(&self) -> &[Vec<Rational>] {
        &self.0
    }

    /// Returns the parameter of each outcome of `space`.
    ///
    /// # Errors
    ///
    /// [`BayesError::PriorLength`] or [`BayesError::PriorListCount`] if the lists do not fit the urns.
    pub fn expand_parameters(&self, space: &Space) -> Result<Vec<Rational>, BayesError> {
        let (mut parameters, urn_count) = (Vec::new(), space.urns().len());
        if self.0.len() != 1 && self.0.len() != urn_count {
            return Err(BayesError::PriorListCount { expected: urn_count, actual: self.0.len() });
        }
        for (urn, list) in space.ranges().iter().zip(self.0.iter().cycle()) {
            if list.len() != 1 && list.len() != urn.len() {
                return Err(BayesError::PriorLength { expected: urn.len(), actual: list.len() });
            }
            parameters.extend(list.iter().cycle().take(urn.len()).cloned());
        }
        Ok(parameters)
    }
}

impl Default for Prior {
    fn default() -> Self {
        Self(vec![vec![Rational::ONE]])
    }
}

/// The relative standard error at which the sampling of a factor stops. The default is 2%.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Precision(Rational);

impl Precision {
    /// Validates `relative_error`.
    ///
    /// # Errors
    ///
    /// [`BayesError::Precision`] unless it is from 0.001 to 0.5.
    pub fn new(relative_error: Rational) -> Result<Self, BayesError> {
        if (MIN_PRECISION..=MAX_PRECISION).contains(&relative_error.to_f64()) {
            Ok(Self(relative_error))
        } else {
            Err(BayesError::Precision(relative_error))
        }
    }

    /// The relative standard error.
    pub fn get(&self) -> &Rational {
        &self.0
    }
}

impl Default for Precision {
    fn default() -> Self {
        Self(Rational::new(1, 50))
    }
}

/// The options of a [`Hypothesis`](crate::Hypothesis).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The encompassing prior.
    pub prior: Prior,
    /// The relative standard error at which sampling stops.
    pub precision: Precision,
    /// The seed of the samples. The same seed gives the same result, on any number of threads.
    pub seed: u64,
    /// Whether orders are sampled too, so that the two methods can be compared.
    pub always_samples: bool,
}
