//! The cells of a column, as text.

use std::fmt::Write;

use arrow_array::Array;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, Field};

use crate::header::SampleRow;
use crate::spelling::normalize;

/// A column that the file declares but does not store.
#[cfg_attr(not(feature = "parquet"), expect(dead_code))]
pub enum VirtualColumn {
    /// A Hive partition value.
    Constant(String),
    /// A pandas `RangeIndex`.
    Range { start: i64, step: i64 },
}

/// Formats the cells of one column of a batch.
#[cfg_attr(not(feature = "parquet"), expect(dead_code))]
pub enum CellFormatter<'b> {
    Array {
        formatter: ArrayFormatter<'b>,
        is_fractional: bool,
    },
    /// With the index in the file of the batch's first row.
    Virtual(&'b VirtualColumn, u64),
    /// The text of each row.
    Strings(&'b [&'b str]),
}

impl<'b> CellFormatter<'b> {
    pub fn from_array(array: &'b dyn Array) -> Result<Self, ArrowError> {
        let formatter = ArrayFormatter::try_new(array, &FormatOptions::new().with_display_error(false))?;
        Ok(Self::Array { formatter, is_fractional: array.data_type().is_numeric() && !array.data_type().is_integer() })
    }

    /// Replaces `text` with the cell at `row`. A null is empty.
    pub fn format_cell(&self, row: usize, text: &mut String) -> Result<(), ArrowError> {
        text.clear();
        match self {
            Self::Array { formatter, is_fractional } => {
                formatter.value(row).write(text)?;
                // The zeros at the end of a float or a decimal come from its type, not from its value.
                if *is_fractional && text.contains('.') && !text.contains('e') {
                    text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
                }
                if *is_fractional && text == "-0" {
                    text.remove(0);
                }
            }
            Self::Virtual(VirtualColumn::Constant(value), _) => text.push_str(value),
            &Self::Virtual(&VirtualColumn::Range { start, step }, first_row) => {
                let index = i128::from(first_row) + row as i128;
                // Writing to a string cannot fail.
                let _ = write!(text, "{}", index.saturating_mul(step.into()).saturating_add(start.into()));
            }
            Self::Strings(strings) => text.push_str(strings[row]),
        }
        Ok(())
    }
}

/// The first `row_count` rows of a table of `width` columns, of which `formatters` give the sorted `columns`.
pub fn format_sample(
    formatters: &[CellFormatter],
    columns: &[usize],
    width: usize,
    row_count: usize,
) -> Vec<SampleRow> {
    let format_row = |index: usize| {
        let mut cells = vec![String::new(); width];
        for (formatter, &column) in formatters.iter().zip(columns) {
            // A cell that cannot be formatted is an error only where it is used.
            let _ = formatter.format_cell(index, &mut cells[column]);
            cells[column] = normalize(&cells[column]).into_owned();
        }
        SampleRow { cells, row: index as u64 + 1, follows_blank_row: false }
    };
    (0..row_count).map(format_row).collect()
}

/// The values of a Polars `Enum`, each written as its length, `;` and its text.
pub fn parse_polars_enum(field: &Field) -> Option<Vec<String>> {
    let mut rest = ["_PL_ENUM_VALUES2", "_PL_ENUM_VALUES"].iter().find_map(|&key| field.metadata().get(key))?.as_str();
    let mut values = Vec::new();
    while let Some((length, text)) = rest.split_once(';') {
        let value;
        (value, rest) = text.split_at_checked(length.parse().ok()?)?;
        values.push(value.to_owned());
    }
    Some(values)
}
