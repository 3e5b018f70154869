//! Standard output, output files, and the exit status.

mod destination;

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;

use eikos::{Reply, Session};
use eikos_report::{Render, ReplyRenderer};

pub use self::destination::{PLOT, PROOF, REPORT, check_destinations, write_file};
use crate::failure::Failure;

/// How a command ended. Of several, the greatest is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Answered,
    Undecided,
    AssertionFailed,
    BadInput,
}

impl Status {
    pub const HELP: &str =
        "Exit status: 0 answered, 1 an `assert` or a proof failed, 2 bad input, 3 an answer was undecided.";
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Answered => 0,
            Status::AssertionFailed => 1,
            Status::BadInput => 2,
            Status::Undecided => 3,
        })
    }
}

/// Buffered standard output, and the exit status so far.
pub struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    json: bool,
    is_terminal: bool,
    status: Status,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let (stdout, is_terminal) = (io::stdout().lock(), io::stdout().is_terminal());
        Self { stdout: BufWriter::with_capacity(1 << 16, stdout), json, is_terminal, status: Status::Answered }
    }

    /// Whether `--json` was given.
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Whether standard output is a terminal, where each answer is flushed at once.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Writes `result` as text, or as JSON if `--json` was given.
    pub fn print(&mut self, result: &impl Render) -> io::Result<()> {
        if self.json { result.write_json(&mut self.stdout) } else { result.write_text(&mut self.stdout) }
    }

    /// Writes the reply to the statement on `line`. `source` is its text, unless the user has just typed it.
    pub fn print_reply(
        &mut self,
        session: &Session,
        reply: &Reply,
        line: usize,
        source: Option<&str>,
    ) -> io::Result<()> {
        self.record_reply(reply);
        let mut renderer = ReplyRenderer::new(session, reply);
        (renderer.line, renderer.source) = (Some(line), source);
        match reply.answer {
            None if reply.is_empty() => Ok(()),
            None if self.json => {
                renderer.format_lines().iter().try_for_each(|text| writeln!(io::stderr(), "line {line}: {text}"))
            }
            _ => self.print(&renderer),
        }
    }

    /// Raises the exit status to at least `status`.
    pub fn record_status(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Raises the exit status if `reply` is a failed `assert` or is undecided.
    pub fn record_reply(&mut self, reply: &Reply) {
        match &reply.answer {
            Some(answer) if answer.is_failed_assertion() => self.record_status(Status::AssertionFailed),
            Some(answer) if answer.undecided_reason().is_some() => self.record_status(Status::Undecided),
            _ => (),
        }
    }

    /// Flushes the answers, then reports the failure if there was one.
    pub fn finish(mut self, result: Result<(), Failure>) -> Status {
        let flushed = self.flush().map_err(Failure::from);
        match result.and(flushed) {
            Err(failure) if !failure.is_closed_pipe() => {
                failure.print_to_stderr();
                Status::BadInput
            }
            _ => self.status,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}
