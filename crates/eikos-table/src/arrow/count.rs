//! Tallies record batches. Equal rows are found first, so that each is formatted once.

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;
use eikos_text::Error;

use super::column::CellFormatter;
use super::distinct::{DistinctRow, find_distinct_rows};
use crate::batch::{Batch, Screening};
use crate::cell;
use crate::files::MAX_TEXT_BYTES;
use crate::plan::{Plan, Shape};
use crate::tally::Tally;
use crate::text::Rows;

pub const BATCH_ROWS: usize = 1 << 15;

pub struct BatchCounter<'a> {
    pub plan: &'a Plan<'a>,
    /// The columns in use, sorted. A batch holds only these.
    pub columns: Vec<usize>,
}

impl<'a> BatchCounter<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let filtered = plan.filters.iter().map(|filter| filter.column);
        let mut columns =
            Vec::from_iter(plan.key_columns.iter().chain(plan.get_count_columns()).copied().chain(filtered));
        columns.sort_unstable();
        columns.dedup();
        Self { plan, columns }
    }

    /// Whether equal rows among the `row_count` after the first `first_row` may be counted as one.
    pub fn can_merge_rows(&self, first_row: u64, row_count: u64) -> bool {
        matches!(self.plan.shape, Shape::Draws)
            && !self.plan.skipped_rows.intersects(first_row + 1, first_row + row_count)
    }

    /// The rows of `batch` that are to be formatted. It follows `first_row` others.
    pub fn select_rows(&self, batch: &RecordBatch, first_row: u64, merges_rows: bool) -> Vec<DistinctRow> {
        merges_rows.then(|| find_distinct_rows(batch)).flatten().unwrap_or_else(|| {
            let is_read = |&index: &usize| !self.plan.skipped_rows.contains(first_row + index as u64 + 1);
            (0..batch.num_rows()).filter(is_read).map(|index| DistinctRow { index, count: 1 }).collect()
        })
    }

    /// These rows as CSV of the file's full width, with the unused columns empty.
    pub fn write_csv(
        &self,
        formatters: &[CellFormatter],
        rows: impl Iterator<Item = usize>,
    ) -> Result<Vec<u8>, ArrowError> {
        let (mut text, mut cell_text) = (Vec::new(), String::new());
        for row in rows {
            let mut last_column = 0;
            for (formatter, &column) in formatters.iter().zip(&self.columns) {
                text.resize(text.len() + column - last_column, b',');
                formatter.format_cell(row, &mut cell_text)?;
                cell::encode(&cell_text, &mut text);
                last_column = column;
            }
            text.resize(text.len() + self.plan.header.names.len() - 1 - last_column, b',');
            text.push(b'\n');
            if text.len() as u64 > MAX_TEXT_BYTES {
                return Err(ArrowError::MemoryError(format!(
                    "{BATCH_ROWS} rows hold over {} MB",
                    MAX_TEXT_BYTES >> 20
                )));
            }
        }
        Ok(text)
    }

    /// Adds the next `row_count` rows of the file, which `text` holds as one line for each of `rows`.
    pub fn add_rows(&self, total: &mut Tally, text: &[u8], rows: &[DistinctRow], row_count: u64) -> Result<(), Error> {
        let (plan, mut cell_ends, mut batch) = (self.plan, Vec::new(), Batch::default());
        let mut tally = Tally::new(plan, 0);
        let get_row_number = |line: u64| rows[line as usize - 1].index as u64 + 1;
        tally
            .count_rows(&mut Rows::new(text, b',', &mut cell_ends), plan, &mut batch, Screening::default())
            .map_err(|error| plan.locate_error(error, total.row_count + get_row_number(tally.row_count + 1)))?;
        for entry in &batch.entries {
            tally.keys[entry.key as usize].row_count += rows[entry.row as usize - 1].count - 1;
        }
        tally.keys.iter_mut().for_each(|key| key.first_row = get_row_number(key.first_row));
        tally.row_count = row_count;
        total.merge(&tally, plan)
    }
}
