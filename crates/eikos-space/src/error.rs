//! The errors of spaces, worlds and events.

use crate::{MAX_EVENT_DRAWS, MAX_EVENT_WORK, MAX_MONOMIALS, MAX_POLYNOMIAL_DEGREE, Rational};

/// Why a space, a world or an event is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpaceError {
    /// A space has no urn, or an urn has no outcome.
    #[error("an urn needs at least one outcome")]
    NoOutcomes,
    /// Two urns, or two outcomes of one urn, have this name.
    #[error("`{0}` is declared twice")]
    DuplicateName(String),
    /// A space with several urns has an unnamed one.
    #[error("with several urns, each needs a name")]
    Unnamed,
    /// A world has the wrong number of weights.
    #[error("a world needs {expected} weights, one for each outcome, and this has {actual}")]
    Length {
        /// The number of outcomes.
        expected: usize,
        /// The number of weights.
        actual: usize,
    },
    /// The outcome with this label has a negative weight.
    #[error("the weight of `{0}` is negative")]
    Negative(String),
    /// An urn whose weights do not sum to 1.
    #[error("the weights{} sum to {sum}, not 1", urn.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default())]
    Sum {
        /// The urn's name.
        urn: Option<String>,
        /// The sum of the weights.
        sum: Rational,
    },
    /// This outcome index is out of range.
    #[error("there is no outcome number {0}")]
    NoSuchOutcome(usize),
    /// An event links this many draws, which exceeds [`MAX_EVENT_DRAWS`].
    #[error("the event links {0} draws; the maximum is {MAX_EVENT_DRAWS}")]
    TooManyDraws(usize),
    /// The expansion of an event exceeds [`MAX_EVENT_WORK`].
    #[error("expanding the event to a polynomial takes more than {MAX_EVENT_WORK} steps, which is the maximum")]
    ExpansionLimit,
    /// A polynomial has this degree, which exceeds [`MAX_POLYNOMIAL_DEGREE`].
    #[error("the term has degree {0}; the limit is {MAX_POLYNOMIAL_DEGREE}")]
    DegreeLimit(usize),
    /// A polynomial exceeds [`MAX_MONOMIALS`].
    #[error("the term expands to more than {MAX_MONOMIALS} products, which is the limit")]
    MonomialLimit,
    /// A product of coefficients is too long.
    #[error(transparent)]
    Coefficient(#[from] eikos_num::ParseRationalError),
    /// A denominator is 0 at every world.
    #[error("division by a term that is 0 at every world")]
    ZeroDenominator,
}
