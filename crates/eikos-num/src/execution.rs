//! Deadlines and cooperative cancellation.
//!
//! [`ExecutionOptions::run`] applies a deadline and a cancellation token to every Eikos call in a closure.
//!
//! ```
//! use eikos_num::execution::{CancellationToken, ExecutionOptions, Interrupted, checkpoint};
//!
//! let token = CancellationToken::new();
//! let options = ExecutionOptions::default().with_cancellation(token.clone());
//! assert_eq!(options.run(|| 6 * 7), Ok(42));
//!
//! // Normally another thread, or a signal handler, cancels.
//! let result = options.run(|| {
//!     token.cancel();
//!     checkpoint();
//! });
//! assert_eq!(result, Err(Interrupted::Cancelled));
//! ```
//!
//! Long loops call [`checkpoint`], which unwinds the stack to `run` without invoking the panic hook. An interruption
//! is therefore never a return value below `run`: no cache can store it, and no fallback can discard it. In a program
//! built with `panic = "abort"`, the options are checked only when `run` starts.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Why [`ExecutionOptions::run`] returned before its closure finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Interrupted {
    /// The [`CancellationToken`] was cancelled.
    #[error("the computation was cancelled")]
    Cancelled,
    /// The deadline passed.
    #[error("the time limit was reached")]
    TimedOut,
}

/// A flag that requests cancellation from any thread. Clones share the flag, which cannot be reset.
#[derive(Clone, Debug)]
pub struct CancellationToken {
    /// The number of polls until cancellation: 0 once cancelled, and [`UNLIMITED_POLLS`] if none is scheduled.
    remaining_polls: Arc<AtomicU64>,
}

const UNLIMITED_POLLS: u64 = u64::MAX;

impl CancellationToken {
    /// Creates a token that is not cancelled.
    pub fn new() -> Self {
        Self::with_poll_limit(UNLIMITED_POLLS)
    }

    /// Creates a token that cancels itself after `poll_count` polls, so that a test can interrupt at a chosen point.
    pub fn with_poll_limit(poll_count: u64) -> Self {
        Self { remaining_polls: Arc::new(poll_count.into()) }
    }

    /// Requests cancellation. The computation stops at its next [`checkpoint`].
    pub fn cancel(&self) {
        self.remaining_polls.store(0, Relaxed);
    }

    /// Returns true if cancellation has been requested.
    pub fn is_cancelled(&self) -> bool {
        self.remaining_polls.load(Relaxed) == 0
    }

    /// Counts one poll, and returns true if the token was already cancelled.
    fn poll(&self) -> bool {
        let decrement = |count: u64| count.checked_sub(1).filter(|_| count != UNLIMITED_POLLS);
        self.remaining_polls.try_update(Relaxed, Relaxed, decrement) == Err(0)
    }
}

impl Default for CancellationToken {
    fn default() -> Self {
        Self::new()
    }
}

/// A deadline and a cancellation token. The default has neither.
#[derive(Clone, Debug, Default)]
pub struct ExecutionOptions {
    deadline: Option<Instant>,
    token: Option<CancellationToken>,
}

impl ExecutionOptions {
    /// Returns the options with `deadline` as the instant from which computations are interrupted.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Returns the options with a deadline `timeout` from now, or with none if that instant is not representable.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(timeout), ..self }
    }

    /// Returns the options with `token` as their cancellation token.
    #[must_use]
    pub fn with_cancellation(self, token: CancellationToken) -> Self {
        Self { token: Some(token), ..self }
    }

    /// Calls `task` on this thread under these options, and under those of any enclosing call.
    ///
    /// Models and sessions remain valid after an interruption, and keep the results that were completed.
    ///
    /// # Errors
    ///
    /// Returns [`Interrupted`] if the token is cancelled or the deadline passes before the last [`checkpoint`] of
    /// `task`.
    pub fn run<T>(&self, task: impl FnOnce() -> T) -> Result<T, Interrupted> {
        if self.deadline.is_none() && self.token.is_none() {
            return Ok(task());
        }
        if let Some(cause) = self.poll() {
            return Err(cause);
        }
        let parent = CURRENT_FRAME.with_borrow(Clone::clone);
        let depth = parent.as_ref().map_or(0, |parent| parent.depth + 1);
        let _guard = FrameGuard::install(Some(Arc::new(Frame { options: self.clone(), depth, parent })));
        catch_unwind(AssertUnwindSafe(task)).map_err(|payload| match payload.downcast_ref::<Interruption>() {
            Some(interruption) if interruption.depth == depth => interruption.cause,
            _ => resume_unwind(payload),
        })
    }

    fn poll(&self) -> Option<Interrupted> {
        if self.token.as_ref().is_some_and(CancellationToken::poll) {
            return Some(Interrupted::Cancelled);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Interrupted::TimedOut)
    }
}

/// One active call of [`ExecutionOptions::run`], linked to the call that encloses it.
#[derive(Debug)]
struct Frame {
    options: ExecutionOptions,
    depth: usize,
    parent: Option<Arc<Frame>>,
}

impl Frame {
    /// Polls the outermost frame first, so that an inner timeout cannot mask an outer cancellation.
    fn poll(&self) -> Option<Interruption> {
        let outer = self.parent.as_deref().and_then(Self::poll);
        outer.or_else(|| self.options.poll().map(|cause| Interruption { cause, depth: self.depth }))
    }
}

thread_local! {
    static CURRENT_FRAME: RefCell<Option<Arc<Frame>>> = const { RefCell::new(None) };
}

/// Restores the thread's previous frame when dropped.
struct FrameGuard(Option<Arc<Frame>>);

impl FrameGuard {
    fn install(frame: Option<Arc<Frame>>) -> Self {
        Self(CURRENT_FRAME.replace(frame))
    }
}

impl Drop for FrameGuard {
    fn drop(&mut self) {
        CURRENT_FRAME.set(self.0.take());
    }
}

/// The payload with which [`checkpoint`] unwinds.
struct Interruption {
    cause: Interrupted,
    /// The depth of the frame whose options caused it.
    depth: usize,
}

/// Returns true if [`checkpoint`] would unwind. It is for callbacks of foreign code, which must first return cleanly.
#[inline]
pub fn is_interrupted() -> bool {
    poll_current_frame().is_some()
}

#[inline]
fn poll_current_frame() -> Option<Interruption> {
    CURRENT_FRAME.with_borrow(|frame| frame.as_deref().filter(|_| cfg!(panic = "unwind"))?.poll())
}

/// Unwinds to the enclosing [`ExecutionOptions::run`] if its token is cancelled or its deadline has passed.
///
/// It costs a thread-local read, and a clock read if there is a deadline. Call it only where shared state is
/// consistent.
#[inline]
pub fn checkpoint() {
    if let Some(interruption) = poll_current_frame() {
        resume_unwind(Box::new(interruption));
    }
}

/// The options of the thread that called [`parallel`], for use on worker threads.
#[derive(Debug)]
pub struct ParallelScope(Option<Arc<Frame>>);

impl ParallelScope {
    /// Passes a [`checkpoint`], and then calls `task` under the options of this scope.
    pub fn enter<T>(&self, task: impl FnOnce() -> T) -> T {
        let _guard = FrameGuard::install(self.0.clone());
        checkpoint();
        task()
    }
}

/// Calls `section`, whose parallel tasks inherit this thread's options through [`ParallelScope::enter`].
///
/// The thread itself has no options during `section`, because a work-stealing pool may run unrelated tasks on it. The
/// pool must propagate panics with their payload, as rayon does.
pub fn parallel<T>(section: impl FnOnce(&ParallelScope) -> T) -> T {
    let guard = FrameGuard::install(None);
    section(&ParallelScope(guard.0.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_options(poll_count: u64) -> ExecutionOptions {
        ExecutionOptions::default().with_cancellation(CancellationToken::with_poll_limit(poll_count))
    }

    fn loop_forever() {
        loop {
            checkpoint();
        }
    }

    #[test]
    fn interrupts_at_the_deadline_and_restores_the_thread() {
        let options = ExecutionOptions::default().with_timeout(Duration::from_millis(1));
        assert_eq!(options.run(loop_forever), Err(Interrupted::TimedOut));
        assert!(!is_interrupted());
    }

    #[test]
    fn nested_run_catches_only_its_own_interruption() {
        let (unlimited, limited) = (|| create_options(UNLIMITED_POLLS), || create_options(5));
        assert_eq!(unlimited().run(|| limited().run(loop_forever)), Ok(Err(Interrupted::Cancelled)));
        assert_eq!(limited().run(|| unlimited().run(loop_forever)), Err(Interrupted::Cancelled));
    }

    #[test]
    fn worker_threads_inherit_the_options() {
        let section = |scope: &ParallelScope| {
            assert!(CURRENT_FRAME.with_borrow(Option::is_none));
            let result = std::thread::scope(|threads| threads.spawn(|| scope.enter(loop_forever)).join());
            result.unwrap_or_else(|payload| resume_unwind(payload));
        };
        assert_eq!(create_options(5).run(|| parallel(section)), Err(Interrupted::Cancelled));
    }

    #[test]
    #[should_panic(expected = "unrelated")]
    fn propagates_other_panics() {
        let _ = create_options(5).run(|| panic!("unrelated"));
    }
}
