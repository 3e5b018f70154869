//! The error type of models and measures.

use eikos_num::UndecidedReason;
use eikos_space::SpaceError;

use crate::SizeLimit;

/// Why a model could not be built, updated or queried.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The space, a world or an event is invalid.
    #[error(transparent)]
    Space(#[from] SpaceError),
    /// An argument is invalid for this model.
    #[error("{0}")]
    Invalid(String),
    /// The request exceeds a documented limit.
    #[error(transparent)]
    TooLarge(SizeLimit),
    /// The request is valid, but its answer could not be proved.
    #[error("undecided: {0}")]
    Undecided(#[from] UndecidedReason),
}

impl Error {
    /// Converts `truth` to a verdict, mapping [`Self::Undecided`] to an undecided one.
    ///
    /// # Errors
    ///
    /// Propagates every other error.
    pub fn to_verdict(truth: Result<bool, Self>) -> Result<crate::Verdict, Self> {
        match truth {
            Err(Self::Undecided(reason)) => Ok(crate::Verdict::Undecided(reason)),
            truth => truth.map(Into::into),
        }
    }
}
