//! The Bayesian Interchange Format, as JavaBayes, bnlearn, pgmpy and pyAgrum write it.

mod lexer;
mod portable;
mod read;
mod reading;
mod write;

use std::fmt::Display;
use std::ops::Range;

pub use read::{MAX_ENTRIES, read};
pub use reading::{AsRanking, Reading};
pub use write::{Decimal, ExportNote, UnwritableName, write, write_portable};

/// An error in a BIF text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// The cause, and how to fix it.
    pub message: String,
    /// The line number, from 1.
    pub line: usize,
    /// The byte range of the error.
    pub span: Range<usize>,
}

impl Error {
    fn new(text: &str, span: Range<usize>, message: impl Display) -> Self {
        Self { message: message.to_string(), line: 1 + text[..span.start].matches('\n').count(), span }
    }
}
