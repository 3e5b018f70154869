//! The tolerance partition of a set of conditionals.

use eikos_solve::sat::{Literal, Timeout};

use crate::Witness;
use crate::encoding::Encoding;

/// A world that proves some conditionals tolerated.
#[derive(Clone)]
pub(crate) struct Verifier {
    pub witness: Witness,
    verified: Vec<usize>,
}

/// The conditionals that a set tolerates, and the worlds that prove it.
pub(crate) struct Layer {
    pub conditionals: Vec<usize>,
    pub verifiers: Vec<Verifier>,
}

impl Encoding {
    /// Removes from the sorted `remaining` those that some world verifies while it satisfies `condition` and falsifies
    /// none of `remaining`. The `cached_verifiers` satisfy `condition`, and are tried before the solver.
    pub fn extract_tolerated_layer(
        &mut self,
        remaining: &mut Vec<usize>,
        condition: Literal,
        cached_verifiers: &[&Verifier],
    ) -> Result<Layer, Timeout> {
        let mut is_pending = vec![false; self.conditionals.len()];
        remaining.iter().for_each(|&i| is_pending[i] = true);
        let mut verifiers = Vec::new();
        let mut record = |verifier: &Verifier, is_pending: &mut [bool]| {
            if verifier.verified.iter().filter(|&&i| std::mem::take(&mut is_pending[i])).count() > 0 {
                verifiers.push(verifier.clone());
            }
        };
        for verifier in cached_verifiers {
            if verifier.witness.falsified.iter().all(|i| remaining.binary_search(i).is_err()) {
                record(verifier, &mut is_pending);
            }
        }
        let mut assumptions = self.unfalsified_literals(&*remaining);
        assumptions.push(condition);
        // Independent conditionals are verified together, in batches that double while they are satisfiable.
        let (mut pending, mut batch_size) = (remaining.clone(), 1);
        loop {
            pending.retain(|&i| is_pending[i]);
            let batch = &pending[pending.len().saturating_sub(batch_size)..];
            if batch.is_empty() {
                break;
            }
            let goals: Vec<_> = batch.iter().map(|&i| self.conditionals[i].verified).collect();
            if let Some(witness) = self.find_world(&[&assumptions[..], &goals].concat())? {
                record(
                    &Verifier { witness, verified: self.filter_conditionals(|sides| sides.verified) },
                    &mut is_pending,
                );
                batch_size *= 2;
            } else if batch.len() == 1 {
                pending.pop();
            } else {
                batch_size = batch.len() / 2;
            }
        }
        let conditionals = remaining.extract_if(.., |i| !is_pending[*i]).collect();
        Ok(Layer { conditionals, verifiers })
    }
}
