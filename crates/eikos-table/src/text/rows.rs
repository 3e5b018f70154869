//! Checks of a single row against the header.

use super::scan::Row;
use crate::cell;
use crate::error::RowError;
use crate::header::Header;
use crate::plan::Plan;
use crate::spelling::is_digits;

/// Whether a row holds data: false if it is blank, and an error if it does not align with the header.
#[inline]
pub fn check_row_width(row: &Row, header: &Header) -> Result<bool, RowError> {
    if row.get_width() == header.names.len() { Ok(!row.is_empty()) } else { check_ragged_row(row, header) }
}

fn check_ragged_row(row: &Row, header: &Header) -> Result<bool, RowError> {
    let width = row.get_width();
    let filled_width = (0..width).rfind(|&column| !cell::is_blank(row.get_raw(column))).map_or(0, |last| last + 1);
    let min_width = header.list_named_columns().last().map_or(0, |last| last + 1);
    if filled_width == 0 || width >= min_width && filled_width <= header.names.len() {
        return Ok(filled_width > 0);
    }
    let (noun, delimiter) = (if width == 1 { "cell" } else { "cells" }, char::from(header.delimiter));
    let error = RowError::new(
        format_args!("this row has {width} {noun}, and the header has {}", header.names.len()),
        format_args!("every row needs a cell for each column, and a value that holds {delimiter:?} needs quotes"),
    );
    Err(error.allow_skipping())
}

/// Whether the row is the header of a concatenated file. One whose columns are in another order is an error.
pub fn is_repeated_header(row: &Row, plan: &Plan) -> Result<bool, RowError> {
    let names = &plan.header.names;
    // The byte-order mark of a concatenated file is in its first cell.
    let decode =
        |column| cell::decode(row.get_raw(column).strip_prefix("\u{feff}".as_bytes()).unwrap_or(row.get_raw(column)));
    let is_name = |column| decode(column).is_some_and(|text| names.iter().any(|name| *name == text));
    if row.get_width() != names.len() || !(0..names.len()).all(is_name) {
        return Ok(false);
    }
    let cells = Vec::from_iter((0..names.len()).filter_map(decode));
    if cells.iter().eq(names) {
        return Ok(true);
    } else if names.iter().all(|name| cells.iter().any(|cell| cell == name)) {
        let keep = plan.options.suggest("keep", plan.get_column_names(&plan.key_columns).last().unwrap_or_default());
        let hint = format_args!("give the files separately, without joining them; if this row is data, use {keep}");
        return Err(RowError::new("this row repeats the header, with the columns in another order", hint));
    }
    Ok(false)
}

/// Rejects a quoted cell whose lines are rows of the table, as when two stray quotes happen to pair up.
pub fn check_stray_quote(row: &Row, plan: &Plan) -> Result<(), RowError> {
    let (header, has_line_break) = (&plan.header, |raw: &[u8]| raw.contains(&b'\n') || raw.contains(&b'\r'));
    let Some(column) = (0..row.get_width()).find(|&column| has_line_break(row.get_raw(column))) else { return Ok(()) };
    // A writer that doubles the quotes within a cell has quoted that cell on purpose.
    if row.get_raw(column).iter().filter(|&&byte| byte == b'"').count() != 2 {
        return Ok(());
    }
    // Most cells of several lines fail this test, which allocates nothing.
    let raw_lines = || row.get_raw(column).split(|byte| matches!(byte, b'\n' | b'\r'));
    let count_delimiters = |line: &[u8]| line.iter().filter(|&&byte| byte == header.delimiter).count();
    let ends = [raw_lines().next(), raw_lines().next_back()].map(|line| line.map_or(0, count_delimiters));
    if ends != [row.get_width() - 1 - column, column] {
        return Ok(());
    }
    let text = String::from_utf8_lossy(row.get_raw(column)).replace('"', "");
    let lines = text.split(['\n', '\r']).enumerate().filter(|&(index, line)| index == 0 || !line.is_empty());
    let split_line = |(_, line)| Vec::from_iter(str::split(line, char::from(header.delimiter)).map(str::trim));
    let mut lines = Vec::from_iter(lines.map(split_line));
    // The cells before and after this one complete its first and last lines.
    let others = Vec::from_iter((0..row.get_width()).map(|other| cell::decode_lossy(row.get_raw(other))));
    lines[0].splice(..0, others[..column].iter().map(String::as_str));
    lines.last_mut().into_iter().for_each(|last| last.extend(others[column + 1..].iter().map(String::as_str)));
    let resembles_row = |cells: &Vec<&str>| {
        let is_known = |&column: &usize| header.sample_column(column).any(|value| value == cells[column]);
        plan.key_columns.iter().any(is_known) || is_digits(cells[0]) && header.sample_column(0).all(is_digits)
    };
    if lines.len() > 1
        && lines.iter().all(|cells| cells.len() == header.names.len())
        && lines[1..].iter().any(resembles_row)
    {
        return Err(RowError::new(
            format_args!("a quote opens here, and encloses {} lines that each look like a row", lines.len()),
            "put a cell that holds a quote within quotes, and write that quote twice",
        ));
    }
    Ok(())
}
