//! The cells of a sheet, as text.

use std::fmt::{Display, Write};
use std::ops::Range;

use calamine::{DataRef, Dimensions, ExcelDateTime, XlsxError, XlsxFormulaMetadata};
use eikos_num::execution::checkpoint;
use rustc_hash::FxHashSet;

use super::Workbook;
use super::archive::{create_size_error, parse_cell_reference};
use crate::cell;
use crate::files::MAX_TEXT_BYTES;

/// A row and a column, from 0.
type Position = (u32, u32);

/// The cells that are not empty.
#[derive(Default)]
pub struct Cells {
    /// The range in `text` of each, sorted by position.
    entries: Vec<(Position, Range<u32>)>,
    text: String,
    /// The cells whose formula sums the column above them.
    pub sum_positions: Vec<Position>,
}

/// Whether `formula`, at `position`, is a `SUM` or `SUBTOTAL` of a range that ends above it in its own column.
fn is_column_sum(formula: &str, (row, column): Position) -> bool {
    let parse_range = || {
        let arguments =
            formula.strip_prefix("SUM(").or_else(|| Some(formula.strip_prefix("SUBTOTAL(")?.split_once(',')?.1))?;
        let (first, last) = arguments.strip_suffix(')')?.split_once(':')?;
        parse_cell_reference(first.trim()).zip(parse_cell_reference(last))
    };
    parse_range().is_some_and(|(first, last)| first.1 == column && last.1 == column && first.0 < last.0 && last.0 < row)
}

impl Cells {
    /// With `needs_recalculation`, formulas whose values are all 0 have placeholders for values.
    pub fn read(book: &mut Workbook, name: &str, needs_recalculation: bool) -> Result<Self, XlsxError> {
        let mut cells = Self { text: cell::UNSAVED_FORMULA.into(), ..Self::default() };
        let (unsaved, mut reader) = (0..cells.text.len() as u32, book.worksheet_cells_reader(name)?);
        let (mut placeholder_indices, mut has_placeholders) = (Vec::new(), needs_recalculation);
        while let Some(record) = reader.next_cell_with_formula_metadata()? {
            if record.pos.0.is_multiple_of(1024) {
                checkpoint();
            }
            let start = cells.text.len();
            format_value(&record.value, &mut cells.text);
            if cells.text.len() as u64 > MAX_TEXT_BYTES {
                return Err(create_size_error());
            }
            if let Some(XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. }) =
                &record.formula
            {
                cells.sum_positions.extend(Some(record.pos).filter(|&position| is_column_sum(formula, position)));
            }
            if record.formula.is_some() && record.value == DataRef::Empty {
                cells.entries.push((record.pos, unsaved.clone()));
            } else if cells.text.len() > start {
                if record.formula.is_some() && has_placeholders {
                    has_placeholders = record.value == DataRef::Float(0.0);
                    placeholder_indices.push(cells.entries.len());
                }
                cells.entries.push((record.pos, start as u32..cells.text.len() as u32));
            }
        }
        placeholder_indices
            .iter()
            .filter(|_| has_placeholders)
            .for_each(|&index| cells.entries[index].1 = unsaved.clone());
        cells.sort();
        Ok(cells)
    }

    fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.0);
        self.entries.dedup_by_key(|entry| entry.0);
    }

    pub fn remove(&mut self, ranges: &[Dimensions]) {
        let is_outside = |&(row, column): &Position| !ranges.iter().any(|range| range.contains(row, column));
        self.entries.retain(|entry| is_outside(&entry.0));
        self.sum_positions.retain(is_outside);
    }

    fn list_columns(&self) -> Vec<u32> {
        let mut columns = Vec::from_iter(FxHashSet::from_iter(self.entries.iter().map(|((_, column), _)| *column)));
        columns.sort_unstable();
        columns
    }

    fn count_rows(&self) -> u64 {
        self.entries.last().map_or(0, |((row, _), _)| u64::from(*row) + 1)
    }

    pub fn has_gaps(&self) -> bool {
        (self.entries.len() as u64) < self.count_rows() * self.list_columns().len() as u64
    }

    /// Whether no cell outside `merge` shares its rows, as for a title or a footnote.
    fn is_banner(&self, merge: &Dimensions) -> bool {
        let start = self.entries.partition_point(|entry| entry.0.0 < merge.start.0);
        let mut neighbours = self.entries[start..].iter().take_while(|entry| entry.0.0 <= merge.end.0);
        merge.start.1 < merge.end.1 && neighbours.all(|&((row, column), _)| merge.contains(row, column))
    }

    /// Copies the value of each merge into its cells in the columns that `select_columns` gives. Returns those cells.
    fn fill(
        &mut self,
        merges: &[Dimensions],
        select_columns: impl Fn(&Dimensions) -> Vec<u32>,
    ) -> Result<Vec<Position>, XlsxError> {
        let mut copies = Vec::new();
        for merge in merges.iter().filter(|merge| !self.is_banner(merge)) {
            let Ok(index) = self.entries.binary_search_by_key(&merge.start, |entry| entry.0) else { continue };
            let columns = select_columns(merge);
            let positions =
                (merge.start.0..=merge.end.0).flat_map(|row| columns.iter().map(move |&column| (row, column)));
            for position in positions.filter(|&position| position != merge.start) {
                if copies.len() as u64 > MAX_TEXT_BYTES / 16 {
                    return Err(create_size_error());
                }
                copies.push((position, self.entries[index].1.clone()));
            }
        }
        let positions = copies.iter().map(|copy| copy.0).collect();
        self.entries.append(&mut copies);
        self.sort();
        Ok(positions)
    }

    pub fn fill_down(&mut self, merges: &[Dimensions]) -> Result<Vec<Position>, XlsxError> {
        self.fill(merges, |merge| vec![merge.start.1])
    }

    /// Fills only the columns that hold other values, so that the table's width is unchanged.
    pub fn fill_across(&mut self, merges: &[Dimensions]) -> Result<Vec<Position>, XlsxError> {
        let columns = if merges.is_empty() { Vec::new() } else { self.list_columns() };
        self.fill(merges, |merge| columns.iter().copied().filter(|&c| merge.start.1 < c && c <= merge.end.1).collect())
    }

    /// The row from 1, and the column in the CSV text, of each position.
    pub fn locate_in_text(&self, positions: &[Position]) -> Vec<(u64, usize)> {
        let columns = if positions.is_empty() { Vec::new() } else { self.list_columns() };
        let locate = |&(row, column): &Position| (u64::from(row) + 1, columns.partition_point(|&left| left < column));
        positions.iter().map(locate).collect()
    }

    /// Empty columns are omitted, since a table often starts at B2. Empty rows stay, to preserve the row numbers.
    pub fn write_csv(&self) -> Result<Vec<u8>, XlsxError> {
        let (columns, mut text, mut next_row) = (self.list_columns(), Vec::new(), 0);
        let value_bytes: u64 = self.entries.iter().map(|(_, range)| range.len() as u64).sum();
        if self.count_rows().saturating_mul(columns.len() as u64).saturating_add(value_bytes) > MAX_TEXT_BYTES {
            return Err(create_size_error());
        }
        for entries in self.entries.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (row, mut entries) = (entries[0].0.0 as usize, entries.iter().peekable());
            text.resize(text.len() + row - next_row, b'\n');
            for &column in &columns {
                if let Some((_, range)) = entries.next_if(|entry| entry.0.1 == column) {
                    cell::encode(&self.text[range.start as usize..range.end as usize], &mut text);
                }
                text.push(if Some(&column) == columns.last() { b'\n' } else { b',' });
            }
            next_row = row + 1;
        }
        Ok(text)
    }
}

fn format_value(value: &DataRef, text: &mut String) {
    let value: &dyn Display = match value {
        DataRef::Empty => &"",
        DataRef::Int(number) => number,
        DataRef::Float(number) => &round_to_15_digits(*number),
        DataRef::Bool(truth) => &if *truth { "TRUE" } else { "FALSE" },
        DataRef::DateTime(time) if time.is_duration() => &round_to_15_digits(time.as_f64()),
        DataRef::DateTime(time) => &format_iso_8601(time),
        DataRef::SharedString(string) => string,
        DataRef::String(string) | DataRef::DateTimeIso(string) | DataRef::DurationIso(string) => string,
        DataRef::Error(error) => error,
    };
    // Writing to a string cannot fail.
    let _ = write!(text, "{value}");
}

/// Excel keeps 15 digits; any beyond are the rounding error of a formula, as in 0.1 + 0.2.
fn round_to_15_digits(number: f64) -> f64 {
    if number.fract() == 0.0 { number + 0.0 } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

fn format_iso_8601(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let fraction = if millisecond > 0 { format!(".{millisecond:03}") } else { String::new() };
    let (date, clock) =
        (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}{fraction}"));
    match time.as_f64() {
        days if days < 1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date}T{clock}"),
    }
}
