//! Finds the delimiter and the header in the first rows of a text.

use std::cmp::Reverse;

use eikos_text::{Error, Name};
use rustc_hash::FxHashSet;

use super::sample::{Line, sample_head};
use super::scan::create_quote_error;
use crate::error::{create_error, create_row_error};
use crate::header::Header;
use crate::options::{Options, SkippedRows};
use crate::spelling::{is_digits, is_same_name};

/// In order of preference, where they fit equally well.
const DELIMITERS: [u8; 4] = *b"\t;,|";

/// The first rows, as one delimiter splits them.
struct Candidate<'t> {
    delimiter: u8,
    lines: Vec<Line<'t>>,
    /// The most frequent number of cells.
    width: usize,
}

impl<'t> Candidate<'t> {
    fn new(text: &'t [u8], delimiter: u8, skipped_rows: &SkippedRows) -> Self {
        let mut candidate = Self { delimiter, lines: sample_head(text, delimiter, skipped_rows), width: 1 };
        candidate.lines.retain(|line| line.sample.row > 1 || parse_separator_line(line.text).is_none());
        let widths = candidate.lines.iter().map(|line| line.sample.cells.len());
        candidate.width = widths.max_by_key(|&width| (candidate.count_lines(width), width)).unwrap_or(1);
        candidate
    }

    fn count_lines(&self, width: usize) -> usize {
        self.lines.iter().filter(|line| line.sample.cells.len() == width).count()
    }

    /// Greater for the delimiter that splits more rows alike; then for one that splits none over one that splits some.
    fn get_score(&self) -> (usize, usize) {
        (if self.width > 1 { self.count_lines(self.width) } else { 0 }, self.count_lines(self.width))
    }

    fn precedes_blank_row(&self, index: usize) -> bool {
        self.lines.get(index + 1).is_some_and(|next| next.sample.follows_blank_row)
    }

    fn is_title(&self, index: usize) -> bool {
        let row = &self.lines[index].sample;
        let (first, filled_count) = (&row.cells[0], row.count_filled_cells());
        let is_lone = filled_count == 1 && self.width > 1 && !first.is_empty() && !self.omits_row_names(index);
        let is_comment = first.starts_with('#') && (filled_count < self.width || self.width == 1);
        let is_padded = filled_count < self.width && !first.is_empty();
        is_lone || is_comment || is_padded && self.precedes_blank_row(index)
    }

    /// Whether the line at `index` is a header without a cell for the row names below it, as R's `write.table` writes.
    fn omits_row_names(&self, index: usize) -> bool {
        let (header, lines) = (&self.lines[index], &self.lines[index + 1..]);
        let width = header.sample.cells.len() + 1;
        let get_column = |column: usize| lines.iter().map(move |line| line.sample.get_cell(column));
        let is_aligned = lines.iter().all(|line| line.sample.cells.len() == width)
            && get_column(width - 1).any(|cell| !cell.is_empty())
            && FxHashSet::from_iter(get_column(0)).len() == lines.len();
        let is_quoted = self.lines[index..].iter().all(|line| line.text.starts_with(b"\""));
        let is_numbered = || get_column(0).zip(1..).all(|(name, number)| name.parse() == Ok(number));
        // An unquoted decimal comma, or a comma in a name, also adds a cell to every row.
        let may_be_split = || {
            let is_integer = |column| get_column(column).all(is_digits);
            self.delimiter == b',' && ((2..width).any(|c| is_integer(c - 1) && is_integer(c)) || !is_numbered())
        };
        if width == 2 {
            // A single cell may also be a title, or the header of values that hold the delimiter.
            let is_r_dialect = is_quoted || self.delimiter.is_ascii_whitespace();
            return is_aligned && is_r_dialect && lines.len() > 1 && is_numbered();
        }
        is_aligned && (is_quoted || !may_be_split())
    }

    /// The first line that has all the `names`, unless the lines above it are as full as it is, and so are data.
    fn find_named_line(&self, names: &[&Name]) -> Option<usize> {
        let has_name =
            |line: &Line, name: &Name| line.sample.cells.iter().any(|cell| is_same_name(cell, name.as_str()));
        let index = self.lines.iter().position(|line| names.iter().all(|name| has_name(line, name)))?;
        let filled_count = self.lines[index].sample.count_filled_cells();
        let is_fullest = self.lines[..index].iter().all(|above| above.sample.count_filled_cells() < filled_count);
        (!names.is_empty() && (is_fullest || self.width == 1 || self.precedes_blank_row(index - 1))).then_some(index)
    }
}

/// The delimiter that Excel's first line `sep=;` declares.
fn parse_separator_line(line: &[u8]) -> Option<u8> {
    match line {
        [b's', b'e', b'p', b'=', delimiter] | [b'"', b's', b'e', b'p', b'=', delimiter, b'"'] => Some(*delimiter),
        _ => None,
    }
    .filter(|&delimiter| delimiter.is_ascii() && !matches!(delimiter, b'"' | 0))
}

fn list_delimiters(text: &[u8], known: Option<u8>) -> Vec<u8> {
    let mut lines = text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
    if let Some(delimiter) = known.or_else(|| lines.clone().next().and_then(parse_separator_line)) {
        return vec![delimiter];
    }
    // A space is a delimiter only after a quoted first cell, as in R's default.
    let has_spaces = lines.by_ref().take(2).any(|line| {
        line.starts_with(b"\"") && line.split(|&byte| byte == b'"').nth(2).is_some_and(|rest| rest.starts_with(b" "))
    });
    DELIMITERS.into_iter().chain(has_spaces.then_some(b' ')).collect()
}

fn check_is_text(file: &str, first_line: &[u8], options: &Options) -> Result<(), Error> {
    if first_line.contains(&0) || first_line.starts_with(b"PK\x03\x04") || first_line.starts_with(b"PAR1\x15") {
        let hint = format_args!(
            "save it as CSV, or as a workbook or Parquet file whose name ends in .xlsx or .parquet; for UTF-16, use {}",
            options.suggest("encoding", "utf-16le")
        );
        return Err(create_error(format_args!("{file} is not a text file")).hint(hint));
    }
    Ok(())
}

/// The header of a table that starts with `text`, and the offset of the data. The columns that the user has named
/// settle which row is the header, where titles make that unclear.
pub fn find_header(
    file: &str,
    text: &[u8],
    delimiter: Option<u8>,
    options: &Options,
) -> Result<(Header, usize), Error> {
    let first_line_length = text.iter().position(|&byte| byte == b'\n' || byte == b'\r').unwrap_or(0);
    check_is_text(file, &text[..first_line_length], options)?;
    let (has_header, skipped_rows) = (!options.layout.no_header, options.get_skipped_rows(file));
    let names =
        if has_header { options.list_named_columns(options.request.each, &options.layout.column) } else { Vec::new() };
    let start = &text[..text.len().min(8 * first_line_length + (1 << 15))];
    let delimiters = list_delimiters(start, delimiter);
    let candidates = delimiters.iter().map(|&delimiter| Candidate::new(start, delimiter, &skipped_rows));
    let best = candidates
        .min_by_key(|candidate| Reverse((candidate.find_named_line(&names).is_some(), candidate.get_score())));
    let Some((candidate, index)) = best.and_then(|candidate| {
        let find_untitled = || (0..candidate.lines.len()).find(|&index| !candidate.is_title(index));
        candidate.find_named_line(&names).or_else(find_untitled).map(|index| (candidate, index))
    }) else {
        let is_unclosed = text.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        return Err(if is_unclosed {
            create_quote_error().locate(file, 1)
        } else {
            create_error(format_args!("{file} holds no table"))
        });
    };
    let line = &candidate.lines[index];
    if candidate.width == 1 && names.is_empty() && has_header && candidate.precedes_blank_row(index) {
        let message =
            format_args!("`{}` may be a title or the header, since a blank row follows", line.sample.cells[0]);
        let hint = format_args!("name the column of outcomes with {}", options.suggest("column", ""));
        return Err(create_row_error(file, line.sample.row, message).hint(hint));
    }
    let (before, data) = candidate.lines.split_at(index + usize::from(has_header));
    let mut names = match has_header {
        true => line.sample.cells.clone(),
        false => (1..=line.sample.cells.len()).map(|number| number.to_string()).collect(),
    };
    if has_header && candidate.omits_row_names(index) {
        names.insert(0, String::new());
    }
    let may_be_one_column = delimiters.len() > 1 && candidate.width > 1 && candidate.lines[0].sample.cells.len() == 1;
    let (row_count, data_offset) = match before.last() {
        Some(last) => (last.sample.row, last.end),
        None if parse_separator_line(&text[..first_line_length]).is_some() => {
            (1, first_line_length + if text[first_line_length..].starts_with(b"\r\n") { 2 } else { 1 })
        }
        None => (0, 0),
    };
    let header = Header {
        delimiter: candidate.delimiter,
        row_count,
        title_count: index,
        sample: data.iter().map(|line| &line.sample).filter(|row| row.cells != names).cloned().collect(),
        is_raw_text: true,
        has_invalid_name: has_header && options.decode_cell(line.text).is_err(),
        single_column_delimiter: b",;\t|".iter().copied().find(|byte| may_be_one_column && !start.contains(byte)),
        names,
        ..Header::default()
    };
    Ok((header, data_offset))
}
