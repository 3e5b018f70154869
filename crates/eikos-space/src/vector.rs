//! Runtime dispatch to SIMD instructions.

/// Runs `work`, which must be marked `#[inline(always)]`, compiled for the SIMD features of this processor.
///
/// The bound must be `FnOnce`: any other closure is called through a shim, which is compiled without those features.
#[doc(hidden)]
#[inline(always)]
pub fn run_vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
