//! The work of `eikos verify`: checks every proof of a file.

use crate::check::{CheckError, Entry, ProofFile};

/// The entries of a proof file, with the checker's results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// Each entry, and the result for each of its proofs, the non-linear ones last.
    pub entries: Vec<(Entry, Vec<Result<(), CheckError>>)>,
}

impl Verification {
    /// Checks the proofs of `file`.
    pub fn new(file: ProofFile) -> Self {
        let verify = |entry: Entry| {
            let nonlinear_results = entry.nonlinear_proofs.iter().map(|proof| proof.verify());
            let results = entry.proofs.iter().map(|proof| proof.verify()).chain(nonlinear_results).collect();
            (entry, results)
        };
        Self { entries: file.entries.into_iter().map(verify).collect() }
    }

    /// The number of proofs.
    pub fn count_proofs(&self) -> usize {
        self.entries.iter().map(|(_, results)| results.len()).sum()
    }

    /// The number of proofs that the checker rejected.
    pub fn count_rejected(&self) -> usize {
        self.entries.iter().flat_map(|(_, results)| results).filter(|result| result.is_err()).count()
    }
}
