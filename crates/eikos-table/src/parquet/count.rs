//! Tallies the row groups of a file. Equal rows are found first, so that each is formatted once.

use eikos_num::execution::{checkpoint, parallel};
use eikos_text::Error;
use rayon::prelude::*;

use super::file::{ParquetFile, run_decoder};
use super::pages::count_dictionary_pages;
use crate::arrow::{BATCH_ROWS, BatchCounter, CellFormatter, VirtualColumn};
use crate::plan::Plan;
use crate::tally::Tally;

pub fn count_file(file: &ParquetFile, plan: &Plan) -> Result<Tally, Error> {
    let counter = BatchCounter::new(plan);
    let (mut groups, mut row_count) = (Vec::new(), 0_u64);
    for (index, group) in file.metadata.metadata().row_groups().iter().enumerate() {
        let group_rows = group.num_rows().unsigned_abs();
        groups.push(RowGroup { file, counter: &counter, index, first_row: row_count, row_count: group_rows });
        row_count = row_count.saturating_add(group_rows).min(1 << 62);
    }
    let mut total = Tally::new(plan, 0);
    for window in groups.chunks(super::get_window_length()) {
        let tallies: Vec<_> =
            parallel(|scope| window.par_iter().map(|group| scope.enter(|| group.count_rows())).collect());
        for tally in tallies {
            // A group's rows are already numbered from the start of the file.
            total.row_count = 0;
            total.merge(&tally?, plan)?;
        }
    }
    Ok(total)
}

struct RowGroup<'a> {
    file: &'a ParquetFile<'a>,
    counter: &'a BatchCounter<'a>,
    index: usize,
    /// The number of rows in the groups before it.
    first_row: u64,
    row_count: u64,
}

impl RowGroup<'_> {
    fn count_rows(&self) -> Result<Tally, Error> {
        let is_range =
            |&column: &usize| matches!(self.file.get_virtual_column(column), Some(VirtualColumn::Range { .. }));
        let merges_rows =
            self.counter.can_merge_rows(self.first_row, self.row_count) && !self.counter.columns.iter().any(is_range);
        let from_pages = if merges_rows { self.count_pages()? } else { None };
        let tally = from_pages.map_or_else(|| self.count_batches(merges_rows), Ok)?;
        let group = self.file.metadata.metadata().row_group(self.index);
        (self.counter.plan.options.request.progress)(group.compressed_size().unsigned_abs());
        Ok(tally)
    }

    /// The fast path, for one stored column of text with a small dictionary.
    fn count_pages(&self) -> Result<Option<Tally>, Error> {
        let virtual_columns = self.counter.columns.iter().filter_map(|&column| self.file.get_virtual_column(column));
        if self.counter.columns.len() != virtual_columns.clone().count() + 1 {
            return Ok(None);
        }
        let counted =
            run_decoder(&self.file.name, || match self.file.read_text_pages(self.index, self.counter.columns[0])? {
                Some((pages, is_nullable)) => count_dictionary_pages(pages, is_nullable, self.row_count),
                None => Ok(None),
            })?;
        let Some(counted) = counted else { return Ok(None) };
        let (strings, rows): (Vec<_>, Vec<_>) = counted.iter().map(|(text, row)| (text.as_str(), *row)).unzip();
        let constants = virtual_columns.map(|column| CellFormatter::Virtual(column, 0));
        let formatters = Vec::from_iter([CellFormatter::Strings(&strings)].into_iter().chain(constants));
        let text = run_decoder(&self.file.name, || Ok(self.counter.write_csv(&formatters, 0..rows.len())?))?;
        let mut total = Tally::new(self.counter.plan, self.first_row);
        self.counter.add_rows(&mut total, &text, &rows, self.row_count)?;
        Ok(Some(total))
    }

    fn count_batches(&self, merges_rows: bool) -> Result<Tally, Error> {
        let (file, mut total) = (self.file, Tally::new(self.counter.plan, self.first_row));
        let mut batches = run_decoder(&file.name, || file.read_batches(self.index, &self.counter.columns, BATCH_ROWS))?;
        while let Some(batch) = run_decoder(&file.name, || Ok(batches.next().transpose()?))? {
            checkpoint();
            let rows = self.counter.select_rows(&batch, total.row_count, merges_rows);
            let text = run_decoder(&file.name, || {
                let formatters = file.create_formatters(&batch, &self.counter.columns, total.row_count)?;
                Ok(self.counter.write_csv(&formatters, rows.iter().map(|row| row.index))?)
            })?;
            self.counter.add_rows(&mut total, &text, &rows, batch.num_rows() as u64)?;
        }
        Ok(total)
    }
}
