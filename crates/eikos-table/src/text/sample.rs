//! The decoded rows at the start or the end of a text.

use std::collections::VecDeque;

use super::scan::{Row, Rows};
use crate::cell;
use crate::header::{SAMPLE_ROW_COUNT, SampleRow};
use crate::options::SkippedRows;

/// A sampled row, and where it lies.
pub struct Line<'t> {
    pub sample: SampleRow,
    /// The raw text of its cells.
    pub text: &'t [u8],
    /// The offset of the next row.
    pub end: usize,
}

fn decode_row(row: &Row, number: u64, follows_blank_row: bool) -> SampleRow {
    let cells = (0..row.get_width()).map(|column| cell::decode_lossy(row.get_raw(column))).collect();
    SampleRow { cells, row: number, follows_blank_row }
}

/// Calls `visit` on each row that is neither blank nor skipped, until it returns false. Its arguments are the row, its
/// number, whether it follows a blank row, and the offset of the next row.
fn visit_rows(
    (text, row_offset): (&[u8], u64),
    delimiter: u8,
    skipped_rows: &SkippedRows,
    mut visit: impl FnMut(&Row, u64, bool, usize) -> bool,
) {
    let (mut cell_ends, mut number, mut follows_blank_row) = (Vec::new(), row_offset, false);
    let mut rows = Rows::new(text, delimiter, &mut cell_ends);
    while let Some(row) = rows.next() {
        number += 1;
        if (0..row.get_width()).all(|column| cell::is_blank(row.get_raw(column))) {
            follows_blank_row = true;
        } else if !skipped_rows.contains(number)
            && !visit(&row, number, std::mem::take(&mut follows_blank_row), text.len() - rows.get_remainder().len())
        {
            break;
        }
    }
}

pub fn sample_head<'t>(text: &'t [u8], delimiter: u8, skipped_rows: &SkippedRows) -> Vec<Line<'t>> {
    let mut lines = Vec::new();
    visit_rows((text, 0), delimiter, skipped_rows, |row, number, follows_blank_row, end| {
        let text = &text[row.get_range(0).start..][..row.get_text().len()];
        lines.push(Line { sample: decode_row(row, number, follows_blank_row), text, end });
        lines.len() < SAMPLE_ROW_COUNT
    });
    lines
}

/// The last rows of `text`, which follows `row_offset` rows.
pub fn sample_tail(text: &[u8], row_offset: u64, delimiter: u8, skipped_rows: &SkippedRows) -> Vec<SampleRow> {
    // Spreadsheets may end a file with many blank rows, so the window is found before any row is decoded.
    let mut window = VecDeque::with_capacity(SAMPLE_ROW_COUNT);
    visit_rows((text, row_offset), delimiter, skipped_rows, |row, number, follows_blank_row, _| {
        if window.len() == SAMPLE_ROW_COUNT {
            window.pop_front();
        }
        window.push_back((row.get_range(0).start, number, follows_blank_row));
        true
    });
    let Some(&(start, number, _)) = window.front() else { return Vec::new() };
    let mut sample = Vec::new();
    visit_rows((&text[start..], number - 1), delimiter, skipped_rows, |row, number, _, _| {
        sample.extend(window.pop_front().map(|(_, _, follows_blank_row)| decode_row(row, number, follows_blank_row)));
        true
    });
    sample
}
