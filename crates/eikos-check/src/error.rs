//! Why a proof is rejected.

/// The first defect that the checker found in a proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// An index, a length or a sign is invalid.
    #[error("malformed proof: {0}")]
    Malformed(&'static str),
    /// The weights of the urn with this index are negative or do not sum to 1.
    #[error("the witness is not a distribution on urn {0}")]
    NotDistribution(usize),
    /// The witness is not proved to be in its set.
    #[error("the witness is not in its set")]
    WitnessOutsideSet,
    /// The witness has plausibility 0, or one too small for the precision.
    #[error("the plausibility of the witness is not proved positive")]
    ZeroWitness,
    /// A step uses a literal of this node that does not hold on its branch.
    #[error("node {0} does not hold on this branch")]
    NotAssumed(usize),
    /// The cuts of a leaf have a common solution.
    #[error("the multipliers do not prove a contradiction")]
    NoContradiction,
    /// The dual bound of a leaf is not below the claimed level.
    #[error("the dual bound is not below the claimed level")]
    BoundTooHigh,
    /// A screen neither lists nor closes the row with this index.
    #[error("row {0} of the table is not closed")]
    OpenRow(usize),
    /// The steps end before every branch is closed.
    #[error("a branch is not closed")]
    OpenBranch,
    /// The defect `cause` is in the step of a cover with this `index`.
    #[error("step {index}: {cause}")]
    InStep {
        /// The index, from 0.
        index: usize,
        /// The defect.
        cause: Box<Self>,
    },
}

/// Returns [`CheckError::Malformed`] with `message` unless `condition` holds.
pub(crate) fn require(condition: bool, message: &'static str) -> Result<(), CheckError> {
    if condition { Ok(()) } else { Err(CheckError::Malformed(message)) }
}
