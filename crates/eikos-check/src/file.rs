//! The stored format: JSON with a version.

use crate::Proof;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::sync::Arc;

/// The version of the format that this crate reads and writes.
pub const FORMAT_VERSION: u64 = 1;

/// The maximum size of a file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The proofs behind some answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProofFile {
    eikos_proof: u64,
    /// One entry for each answer.
    pub entries: Vec<Entry>,
}

/// The proofs behind one answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The question, as a comment. The checker does not relate it to the proofs.
    pub label: String,
    /// The claims that the answer rests on.
    pub proofs: Vec<Arc<Proof>>,
    /// The claims about sets that are not linear.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nonlinear_proofs: Vec<Arc<crate::nonlinear::Proof>>,
    /// What else the answer rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
}

impl Entry {
    /// Returns true if the answer rests on no proof and no unchecked step.
    pub fn is_empty(&self) -> bool {
        self.proofs.is_empty() && self.nonlinear_proofs.is_empty() && self.unchecked.is_empty()
    }
}

/// A step of an answer for which the checker has no kind of proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unchecked {
    /// Two suprema are exactly equal. The checker confirms only that they are close.
    #[error("an exact tie")]
    Tie,
    /// Two suprema differ by less than a proof of bounded length resolves.
    #[error("a difference below 1e-250")]
    TinyDifference,
    /// The likelihood has a factor that is not log-concave.
    #[error("the likelihood of an event on several draws")]
    Event,
    /// A set has an atom that is not linear.
    #[error("a non-linear constraint")]
    NonLinear,
    /// The worlds are a list or a grid.
    #[error("a search of a list or a grid")]
    FiniteWorlds,
}

/// Why a file cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The reader failed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file exceeds [`MAX_FILE_BYTES`].
    #[error("a proof file may have at most {MAX_FILE_BYTES} bytes")]
    TooLarge,
    /// The file is not JSON of the expected shape. The message has the line and the column.
    #[error("not a proof file: {0}")]
    Syntax(#[from] serde_json::Error),
    /// The file has this unsupported version.
    #[error("the proof format has version {0}; the supported version is {FORMAT_VERSION}")]
    Version(u64),
}

impl ProofFile {
    /// Creates a file of the current version with these `entries`.
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { eikos_proof: FORMAT_VERSION, entries }
    }

    /// Parses a file from `reader`, without verifying its proofs.
    ///
    /// # Errors
    ///
    /// Returns a [`FileError`] if the input is too large, is malformed or has another version.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Header {
            eikos_proof: u64,
        }
        let mut bytes = Vec::new();
        if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        match serde_json::from_slice::<Header>(&bytes)?.eikos_proof {
            FORMAT_VERSION => Ok(serde_json::from_slice(&bytes)?),
            version => Err(FileError::Version(version)),
        }
    }

    /// Returns the file as one line of JSON.
    pub fn to_json(&self) -> String {
        // Serialisation fails only for a map whose keys are not strings, and the format has no map.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}
