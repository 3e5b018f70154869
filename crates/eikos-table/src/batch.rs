//! The keys and counts of the rows of one block.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cell;
use crate::error::RowError;
use crate::key::{KEY_SEPARATOR, SHORT_KEY_BYTES};
use crate::plan::{Plan, Shape};
use crate::text::{Row, Rows, check_row_width, check_stray_quote, is_repeated_header};

/// The maximum number of cell values for which a filter's result is cached.
const MAX_CACHED_VALUES: usize = 1 << 12;

#[derive(Default)]
pub struct Batch {
    /// One for each row that counts.
    pub entries: Vec<Entry>,
    /// The counts of each entry in turn. Rows that are single draws have none.
    pub counts: Vec<u64>,
    /// The text of the keys, unless they are one cell, and so are in the block itself.
    pub joined_keys: Vec<u8>,
    /// The number of rows read, blank and filtered ones included.
    pub row_count: u64,
    pub empty_count_cells: u64,
    pub repeated_header_count: u64,
    /// For each filter, its result by raw cell.
    filter_results: Vec<FxHashMap<Box<[u8]>, bool>>,
}

pub struct Entry {
    /// The offset of its key in the text; after the look-up, the key's index.
    pub key: u32,
    pub length: u32,
    /// From 1, within the block.
    pub row: u32,
}

/// The checks that are too slow for every block, and run only where a first pass shows the need.
#[derive(Clone, Copy, Default)]
pub struct Screening {
    pub finds_headers: bool,
    /// The number of rows before the block, if the plan's skipped rows are to be excluded.
    pub row_offset: Option<u64>,
}

impl Entry {
    fn new(key: Range<usize>, row: u64) -> Self {
        Self { key: key.start as u32, length: (key.end - key.start) as u32, row: row as u32 }
    }
}

impl Batch {
    /// Replaces its contents with these rows, stopping before the first that has an error.
    pub fn read(&mut self, rows: &mut Rows, plan: &Plan, screening: Screening) -> Result<(), RowError> {
        self.entries.clear();
        self.counts.clear();
        (self.row_count, self.empty_count_cells, self.repeated_header_count) = (0, 0, 0);
        let has_quoted_line_break = rows.has_quoted_line_break && plan.header.is_raw_text;
        let is_screened = screening.finds_headers || screening.row_offset.is_some() || has_quoted_line_break;
        let (has_counts, mut key_end) = (!matches!(plan.shape, Shape::Draws), 0);
        if let (&[column], [], false) = (&plan.key_columns[..], &plan.filters[..], has_counts || is_screened) {
            self.read_uniform_rows(rows, column, plan.header.names.len());
        }
        for row in rows {
            if (!is_screened || self.screen_row(&row, plan, screening, has_quoted_line_break)?)
                && check_row_width(&row, &plan.header)?
                && (plan.filters.is_empty() || self.apply_filters(&row, plan)?)
            {
                if has_counts {
                    self.read_counts(&row, plan)?;
                }
                let key = match &plan.key_columns[..] {
                    &[column] => row.get_range(column),
                    columns => self.join_key(&row, columns, key_end),
                };
                key_end = key.end;
                self.entries.push(Entry::new(key, self.row_count + 1));
            }
            self.row_count += 1;
        }
        Ok(())
    }

    /// The fast path: consumes all the rows if each has `width` cells, and otherwise none.
    fn read_uniform_rows(&mut self, rows: &mut Rows, column: usize, width: usize) {
        let Some(rows) = rows.take_uniform(width) else { return };
        let mut has_empty_rows = false;
        self.entries.extend(rows.enumerate().map(|(index, row)| {
            has_empty_rows |= row.is_empty();
            Entry::new(row.get_range(column), if row.is_empty() { 0 } else { index as u64 + 1 })
        }));
        self.row_count = self.entries.len() as u64;
        if has_empty_rows {
            self.entries.retain(|entry| entry.row > 0);
        }
    }

    /// Whether the row is data, as opposed to a skipped row or a repeated header.
    fn screen_row(
        &mut self,
        row: &Row,
        plan: &Plan,
        screening: Screening,
        checks_quotes: bool,
    ) -> Result<bool, RowError> {
        if screening.row_offset.is_some_and(|offset| plan.skipped_rows.contains(offset + self.row_count + 1)) {
            return Ok(false);
        } else if checks_quotes {
            check_stray_quote(row, plan)?;
        }
        let is_header = screening.finds_headers && is_repeated_header(row, plan)?;
        self.repeated_header_count += u64::from(is_header);
        Ok(!is_header)
    }

    fn apply_filters(&mut self, row: &Row, plan: &Plan) -> Result<bool, RowError> {
        self.filter_results.resize_with(plan.filters.len(), Default::default);
        for (filter, results) in plan.filters.iter().zip(&mut self.filter_results) {
            let raw = row.get_raw(filter.column);
            let matches = match results.get(raw) {
                Some(&matches) => matches,
                None => {
                    let matches = filter.matches(&plan.options.decode_cell(raw)?, plan.options)?;
                    if results.len() < MAX_CACHED_VALUES && raw.len() < 256 {
                        results.insert(raw.into(), matches);
                    }
                    matches
                }
            };
            if !matches {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Writes the key of several cells at `start` in `joined_keys`, and returns its range.
    fn join_key(&mut self, row: &Row, columns: &[usize], start: usize) -> Range<usize> {
        let (keys, mut end) = (&mut self.joined_keys, start);
        for &column in columns {
            let cell = row.get_range(column);
            if keys.len() <= end + cell.len() + SHORT_KEY_BYTES {
                keys.resize(2 * (end + cell.len() + SHORT_KEY_BYTES), 0);
            }
            match row.text[cell.start..].first_chunk::<SHORT_KEY_BYTES>().filter(|_| cell.len() <= SHORT_KEY_BYTES) {
                Some(window) => keys[end..][..SHORT_KEY_BYTES].copy_from_slice(window),
                None => keys[end..][..cell.len()].copy_from_slice(&row.text[cell.clone()]),
            }
            keys[end + cell.len()] = KEY_SEPARATOR;
            end += cell.len() + 1;
        }
        start..end - usize::from(end > start)
    }

    fn read_counts(&mut self, row: &Row, plan: &Plan) -> Result<(), RowError> {
        if let Shape::Binomial([successes, trials]) = plan.shape {
            let both = read_count(row, successes, plan)?.zip(read_count(row, trials, plan)?);
            let (successes, trials) = both.unwrap_or_default();
            let failures = trials.checked_sub(successes).ok_or_else(|| {
                let message = format_args!("there are {successes} successes in {trials} trials");
                RowError::new(message, "the trials include the successes; are the two columns swapped?")
            })?;
            self.empty_count_cells += u64::from(both.is_none());
            self.counts.extend([successes, failures]);
            return Ok(());
        }
        for &column in plan.get_count_columns() {
            let count = read_count(row, column, plan)?;
            self.empty_count_cells += u64::from(count.is_none());
            self.counts.push(count.unwrap_or(0));
        }
        Ok(())
    }
}

/// The count in a cell, unless it is missing.
fn read_count(row: &Row, column: usize, plan: &Plan) -> Result<Option<u64>, RowError> {
    let (raw, options) = (row.get_raw(column), plan.options);
    if let Some(count) = cell::parse_digits(raw).filter(|_| options.layout.missing.is_empty()) {
        return Ok(Some(count));
    }
    let text = options.decode_cell(raw)?;
    if options.is_missing(&text) {
        return Ok(None);
    }
    cell::parse_count(&text, plan.header.delimiter).map(Some).map_err(|RowError { message, hint, .. }| {
        let name = &plan.header.names[column];
        let message = format_args!("{message}, in the column `{name}`");
        if cell::is_missing_marker(&text) {
            return RowError::new(message, format_args!("{hint}; or {} skips it", options.suggest("missing", &text)))
                .allow_skipping();
        }
        let [by, missing] = ["by", "missing"].map(|option| options.suggest(option, name));
        let hint = match plan.shape {
            Shape::Wide(_) => {
                format!("{hint}; if this column holds no counts, {by} names the urns with it, and {missing} drops it")
            }
            _ => hint,
        };
        RowError {
            is_skippable: cell::parse_number(&text, plan.header.delimiter).is_err(),
            ..RowError::new(message, hint)
        }
    })
}
