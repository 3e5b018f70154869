//! Why there is no Bayes factor.

use eikos_num::{Rational, UndecidedReason};
use eikos_space::SpaceError;

use crate::options::{MAX_PRECISION, MAX_SHAPE, MIN_PRECISION};

/// Why there is no Bayes factor.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BayesError {
    /// A parameter of the prior is zero or negative.
    #[error("each parameter of the prior must be above 0, got {0}")]
    NonPositivePrior(Rational),
    /// The prior has parameters for urns of other sizes.
    #[error("the prior has {actual} parameters for an urn of {expected} outcomes")]
    PriorLength {
        /// The number of outcomes.
        expected: usize,
        /// The number of parameters.
        actual: usize,
    },
    /// The prior has several lists of parameters, but not one for each urn.
    #[error("the prior has {actual} lists of parameters, and the number of urns is {expected}")]
    PriorListCount {
        /// The number of urns.
        expected: usize,
        /// The number of lists.
        actual: usize,
    },
    /// The requested precision is out of range.
    #[error("the precision must be in {MIN_PRECISION}..={MAX_PRECISION}, got {0}")]
    Precision(Rational),
    /// There is not one count for each outcome.
    #[error("expected a count for each of {expected} outcomes, got {actual}")]
    CountLength {
        /// The number of outcomes.
        expected: usize,
        /// The number of counts.
        actual: usize,
    },
    /// The counts and prior parameters of an urn exceed the limit.
    #[error("for a Bayes factor, the counts and prior parameters of an urn may sum to at most {MAX_SHAPE:e}")]
    TooManyDraws,
    /// The hypothesis has prior probability 0, and is no linear equality.
    #[error("this hypothesis has no prior mass, so it has no Bayes factor")]
    NoPriorMass,
    /// The assumptions have prior probability 0, and are no linear equality.
    #[error("the assumptions have no prior mass, so there is no encompassing model")]
    NoEncompassingMass,
    /// The prior density of an equality is infinite.
    #[error("the prior density at this equality is infinite, so there is no Bayes factor")]
    InfiniteDensity,
    /// A region mentions an outcome that the space lacks.
    #[error(transparent)]
    Space(#[from] SpaceError),
    /// A mass could not be computed within the budget.
    #[error("undecided: {0}")]
    Undecided(#[from] UndecidedReason),
}
