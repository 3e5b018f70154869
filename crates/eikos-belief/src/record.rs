//! Collects the proofs behind the answers that a thread computes.

use eikos_check::{Entry, Proof, Unchecked};
use std::cell::RefCell;
use std::sync::Arc;

struct Recorder {
    keeps_proofs: bool,
    entry: Entry,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

/// Restores the enclosing recorder, also when an interruption unwinds the stack.
struct RecorderGuard(Option<Recorder>);

impl Drop for RecorderGuard {
    fn drop(&mut self) {
        RECORDER.set(self.0.take());
    }
}

/// Runs `work`, and returns its result with what the models' answers on this thread rest on. The entry lists the steps
/// that the checker does not cover and, if `keeps_proofs`, the proofs that it verified. Its label is empty.
pub fn record_proofs<T>(keeps_proofs: bool, work: impl FnOnce() -> T) -> (T, Entry) {
    let _guard = RecorderGuard(RECORDER.replace(Some(Recorder { keeps_proofs, entry: Entry::default() })));
    let result = work();
    (result, RECORDER.take().map(|recorder| recorder.entry).unwrap_or_default())
}

/// Records `proof`, which must have been verified.
pub(crate) fn record_proof(proof: Proof) {
    RECORDER.with_borrow_mut(|recorder| {
        if let Some(Recorder { keeps_proofs: true, entry }) = recorder {
            entry.proofs.push(Arc::new(proof));
        }
    });
}

/// Records `proof`, whose bounds the checker has computed, unless the answer has it already.
pub(crate) fn record_nonlinear_proof(proof: &Arc<eikos_check::nonlinear::Proof>) {
    RECORDER.with_borrow_mut(|recorder| {
        if let Some(Recorder { keeps_proofs: true, entry }) = recorder
            && !entry.nonlinear_proofs.iter().any(|known| Arc::ptr_eq(known, proof))
        {
            entry.nonlinear_proofs.push(proof.clone());
        }
    });
}

/// Returns true if proofs are being collected, so that a shortcut without one should not be taken.
pub(crate) fn keeps_proofs() -> bool {
    RECORDER.with_borrow(|recorder| recorder.as_ref().is_some_and(|recorder| recorder.keeps_proofs))
}

/// Records that the answer rests on `step`.
pub(crate) fn record_unchecked(step: Unchecked) {
    RECORDER.with_borrow_mut(|recorder| {
        if let Some(Recorder { entry, .. }) = recorder
            && let Err(index) = entry.unchecked.binary_search(&step)
        {
            entry.unchecked.insert(index, step);
        }
    });
}
