//! The columns of a table in any format, and a sample of its rows.

use eikos_text::{Error, Name};

use crate::cell;
use crate::spelling::{is_same_name, normalize};

/// The maximum number of rows sampled at each end of a table.
pub const SAMPLE_ROW_COUNT: usize = 100;

#[derive(Default)]
pub struct Header {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// The number of rows before the data.
    pub row_count: u64,
    /// The number of rows above the header that hold text.
    pub title_count: usize,
    /// The first rows of data.
    pub sample: Vec<SampleRow>,
    /// Whether the rows are the user's own text, in which a quote may be stray.
    pub is_raw_text: bool,
    /// Whether a name has bytes that are invalid in the file's encoding.
    pub has_invalid_name: bool,
    /// A delimiter under which the table may be one column, if its first line is one cell.
    pub single_column_delimiter: Option<u8>,
    /// The columns that the file declares to be row labels.
    pub index_columns: Vec<usize>,
    /// The columns whose values come from the file's path.
    pub partition_columns: Vec<usize>,
    /// The columns whose values the file declares.
    pub categories: Vec<(usize, Categories)>,
}

/// A row that is not blank, with its cells decoded.
#[derive(Clone)]
pub struct SampleRow {
    pub cells: Vec<String>,
    /// From 1, blank rows included.
    pub row: u64,
    pub follows_blank_row: bool,
}

/// The declared values of a column.
#[derive(Clone, PartialEq, Eq)]
pub struct Categories {
    pub values: Vec<String>,
    pub is_ordered: bool,
}

impl SampleRow {
    pub fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn count_filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

impl Header {
    /// The columns that have a name. One without is an index, or comes from a delimiter at the end of each row.
    pub fn list_named_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&column| !self.names[column].is_empty())
    }

    /// The sampled cells of a column that are not empty.
    pub fn sample_column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.get_cell(column)).filter(|cell| !cell.is_empty())
    }

    /// The sampled values of a column, if there are some and all are counts.
    pub fn sample_counts(&self, column: usize) -> Option<Vec<u64>> {
        let counts = self.sample_column(column).map(|cell| cell::parse_count(cell, self.delimiter).ok());
        counts.collect::<Option<Vec<_>>>().filter(|counts| !counts.is_empty())
    }

    /// Whether the sample of a column has words and no number, as a column of remarks does.
    pub fn holds_words(&self, column: usize) -> bool {
        let is_words = |cell: &str| {
            cell.contains(char::is_alphabetic) && !cell.contains(char::is_numeric) && !cell::is_missing_marker(cell)
        };
        self.sample_column(column).any(is_words)
            && self.sample_column(column).all(|cell| cell::parse_number(cell, self.delimiter).is_err())
    }

    /// The column with exactly this name, or else with this name in another letter case.
    pub fn find_column(&self, file: &str, name: &Name) -> Result<usize, Error> {
        let text = normalize(name.as_str());
        let find_all = |matches: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| matches(&self.names[column], &text)).collect()
        };
        let exact = find_all(|header, name| header == name);
        match if exact.is_empty() { find_all(is_same_name) } else { exact }[..] {
            [column] => Ok(column),
            [] => Err(Error::new(name.span, format_args!("{file} has no column `{text}`"))
                .choices(&text, self.list_named_columns().map(|column| &self.names[column]))),
            _ => Err(Error::new(name.span, format_args!("{file} has several columns called `{text}`"))
                .hint("give them different names")),
        }
    }
}
