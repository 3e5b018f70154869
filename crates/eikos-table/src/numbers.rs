//! Tables of exact numbers, which are read whole.

use std::fmt::Display;
use std::path::Path;

use eikos_num::Rational;
use eikos_num::execution::checkpoint;
use eikos_text::{Error, Layout};

use crate::error::{RowError, create_error, create_row_error};
use crate::header::Header;
use crate::options::Options;
use crate::request::Request;
use crate::text::{Row, Rows, check_row_width, create_quote_error, find_header};
use crate::{cell, files};

/// The number of rows between polls for cancellation.
const CHECKPOINT_INTERVAL: u64 = 256;

/// A table of decimals, fractions and percentages.
pub struct NumberTable {
    file: String,
    text: Vec<u8>,
    header: Header,
    data_offset: usize,
}

/// One row of a [`NumberTable`].
pub struct NumberRow<'t> {
    table: &'t NumberTable,
    row: Row<'t>,
    row_number: u64,
}

impl NumberTable {
    /// Reads a text file or a workbook of one sheet, and finds its header.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or holds no table.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (file, layout) = (files::get_display_name(path), Layout::default());
        let request = Request::new(&layout);
        let options = Options::new(&request)?;
        #[cfg(feature = "xlsx")]
        if files::has_extension(path, files::WORKBOOK_EXTENSIONS) {
            let sheet = crate::workbook::Sheet::read(path, &options, "keep this table in a workbook of its own")?;
            return Ok(Self { file, text: sheet.text, header: sheet.header, data_offset: sheet.data_offset });
        }
        let mut text = files::read_text(path).map_err(create_error)?.into_bytes();
        text.push(b'\n');
        let (header, data_offset) = find_header(&file, &text, None, &options)?;
        Ok(Self { file, text, header, data_offset })
    }

    /// The index and name of each column that has a name.
    pub fn list_columns(&self) -> Vec<(usize, &str)> {
        self.header.list_named_columns().map(|column| (column, self.header.names[column].as_str())).collect()
    }

    /// Whether a column holds remarks or labels.
    pub fn holds_words(&self, column: usize) -> bool {
        self.header.holds_words(column)
    }

    /// Whether a column's header is a number, which suggests that the table has no header.
    pub fn has_numeric_header(&self, column: usize) -> bool {
        self.header.names.get(column).is_some_and(|name| cell::parse_number(name, b';').is_ok())
    }

    /// An error about the header.
    pub fn create_error(&self, message: impl Display) -> Error {
        create_row_error(&self.file, self.header.row_count, message)
    }

    /// Applies `read` to each row that is not blank.
    ///
    /// # Errors
    ///
    /// If there is no row, a row is malformed, or `read` fails.
    pub fn map_rows<T>(&self, mut read: impl FnMut(&NumberRow) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let (mut cell_ends, mut items, mut row_number) = (Vec::new(), Vec::new(), self.header.row_count + 1);
        let mut rows = Rows::new(&self.text[self.data_offset..], self.header.delimiter, &mut cell_ends);
        for row in rows.by_ref() {
            if row_number.is_multiple_of(CHECKPOINT_INTERVAL) {
                checkpoint();
            }
            let is_blank =
                |column| cell::parse_digits(row.get_raw(column)).is_none() && cell::is_blank(row.get_raw(column));
            let has_data = check_row_width(&row, &self.header).map_err(|error| error.locate(&self.file, row_number))?;
            if has_data && !(0..row.get_width()).all(is_blank) {
                items.push(read(&NumberRow { table: self, row, row_number })?);
            }
            row_number += 1;
        }
        match (rows.get_remainder().is_empty(), items.is_empty()) {
            (false, _) => Err(create_quote_error().locate(&self.file, row_number)),
            (true, true) => Err(self.create_error("no rows follow the header")),
            (true, false) => Ok(items),
        }
    }
}

/// Each method panics unless its columns are among [`NumberTable::list_columns`].
impl NumberRow<'_> {
    /// The text of a cell.
    pub fn get_text(&self, column: usize) -> String {
        cell::decode_lossy(self.row.get_raw(column))
    }

    /// Parses the cell of each of `columns` into the corresponding element of `numbers`.
    ///
    /// # Errors
    ///
    /// If a cell is empty or is not a number.
    pub fn parse_numbers(&self, columns: &[usize], numbers: &mut [Rational]) -> Result<(), Error> {
        for (&column, number) in columns.iter().zip(numbers) {
            // Large tables hold mostly one signed digit, which is read without a branch on the sign.
            let raw = self.row.get_raw(column);
            let sign = usize::from(raw.first() == Some(&b'-'));
            match raw[sign..] {
                [digit @ b'0'..=b'9'] => *number = Rational::from((1 - 2 * sign as i64) * i64::from(digit - b'0')),
                _ => *number = self.parse_number(column)?,
            }
        }
        Ok(())
    }

    /// The number in a cell.
    ///
    /// # Errors
    ///
    /// If the cell is empty or is not a number.
    pub fn parse_number(&self, column: usize) -> Result<Rational, Error> {
        let (text, header) = (self.get_text(column), &self.table.header);
        let number = match text.is_empty() {
            true => Err(RowError::new("a cell is empty", "write 0 if that is meant")),
            false => cell::parse_number(&text, header.delimiter),
        };
        number.map_err(|error| {
            self.create_error(format_args!("{}, in the column `{}`", error.message, header.names[column]))
                .hint(error.hint)
        })
    }

    /// An error about this row.
    pub fn create_error(&self, message: impl Display) -> Error {
        create_row_error(&self.table.file, self.row_number, message)
    }
}
