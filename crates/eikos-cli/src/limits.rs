//! The resource limits of a command: its timeout, and the stack size of its threads.

use std::io::{self, Write};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use eikos::{ExecutionOptions, Interrupted};
use eikos_report::Render;

use crate::failure::Failure;
use crate::output::{Output, Status};

/// The stack size that the limits on nesting assume. The platform's default may be as low as 1 MiB.
const STACK_BYTES: usize = 8 << 20;

/// Runs `task` on a new thread with a stack of [`STACK_BYTES`].
pub fn spawn_thread<T: Send + 'static>(task: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().stack_size(STACK_BYTES).spawn(task)
}

/// Gives rayon's worker threads, which also evaluate nested formulas, a stack of [`STACK_BYTES`].
pub fn configure_thread_pool() -> Result<(), Failure> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()?)
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a non-negative number of seconds, such as 60 or 0.5")
}

/// Returns options whose deadline is `timeout` from now.
pub fn start_timer(timeout: Option<Duration>) -> ExecutionOptions {
    timeout.into_iter().fold(ExecutionOptions::default(), ExecutionOptions::with_timeout)
}

/// Runs `command` for at most `timeout`. Past it, the answers so far are kept, and the rest are reported as undecided.
pub fn run_with_timeout(
    timeout: Option<Duration>,
    out: &mut Output,
    command: impl FnOnce(&mut Output) -> Result<(), Failure>,
) -> Result<(), Failure> {
    start_timer(timeout).run(|| command(out)).unwrap_or_else(|cause| Ok(report_interruption(cause, out)?))
}

pub fn report_interruption(cause: Interrupted, out: &mut Output) -> io::Result<()> {
    out.record_status(Status::Undecided);
    if out.is_json() {
        return out.print(&cause);
    }
    out.flush()?;
    cause.write_text(&mut io::stderr())
}
