//! Constructors of errors about files and rows.

use std::fmt::Display;

use eikos_text::{Error, ErrorKind, Span};

/// An error about a file, which has no source span.
pub fn create_error(message: impl Display) -> Error {
    Error::new(Span::default(), message).with_kind(ErrorKind::File)
}

/// An error about a row, counted from 1 as in a spreadsheet. Row 0 is a header that has no row, as in Parquet.
pub fn create_row_error(file: &str, row: u64, message: impl Display) -> Error {
    match row {
        0 => create_error(format_args!("{file}: {message}")),
        _ => create_error(format_args!("{file}, row {row}: {message}")),
    }
}

pub fn create_read_error(file: &str, cause: impl Display) -> Error {
    create_error(format_args!("cannot read {file}: {cause}"))
}

/// An error in a row whose number is not yet known.
#[derive(Debug)]
pub struct RowError {
    pub message: String,
    pub hint: String,
    /// Whether the row may not be data, so that the hint should suggest `skip_rows`.
    pub is_skippable: bool,
}

impl RowError {
    #[cold]
    pub fn new(message: impl Display, hint: impl Display) -> Self {
        Self { message: message.to_string(), hint: hint.to_string(), is_skippable: false }
    }

    pub fn allow_skipping(self) -> Self {
        Self { is_skippable: true, ..self }
    }

    pub fn locate(self, file: &str, row: u64) -> Error {
        create_row_error(file, row, self.message).hint(self.hint)
    }
}
