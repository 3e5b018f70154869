//! Detects rows at either end of a table that are not data: further headers, units, totals and footnotes.
//!
//! A rare value is no evidence by itself. The row must also break the structure that the rows between share.

use std::ops::Range;

use eikos_text::Error;
use rustc_hash::FxHashSet;

use crate::cell::{self, split_words};
use crate::error::create_row_error;
use crate::header::SampleRow;
use crate::key::split_key;
use crate::plan::{Plan, Shape};
use crate::spelling::fold;
use crate::tally::Tally;

const MAX_HEAD_ROWS: usize = 4;
const MAX_TAIL_ROWS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CellType {
    /// Empty, or a marker of a missing value.
    Missing,
    /// Digits without letters: a number, a date or a time.
    Number,
    /// One word with a digit, such as `R_17`.
    Code,
    /// The label of a total or another summary.
    Summary,
    Text,
}

impl CellType {
    fn classify(text: &str) -> Self {
        if text.is_empty() || cell::is_missing_marker(text) {
            Self::Missing
        } else if is_summary_label(text) {
            Self::Summary
        } else if !text.contains(char::is_numeric) {
            Self::Text
        } else if !text.contains(char::is_alphabetic) || text.parse::<f64>().is_ok() {
            Self::Number
        } else if text.contains([' ', '{', '(', '[', '=']) {
            Self::Text
        } else {
            Self::Code
        }
    }
}

/// A column in which the numbers or codes are contiguous, and fill at least half of the rows.
struct TypedColumn {
    column: usize,
    is_numeric: bool,
    /// Whether it is the first column, and its values are present and distinct.
    is_identifier: bool,
    /// Whether no value is missing between its first and its last.
    is_required: bool,
}

impl TypedColumn {
    fn infer(rows: &[SampleRow], column: usize) -> Option<Self> {
        let types = Vec::from_iter(rows.iter().map(|row| CellType::classify(row.get_cell(column))));
        let count_cells = |expected| types.iter().filter(|&&actual| actual == expected).count();
        let (number_count, code_count) = (count_cells(CellType::Number), count_cells(CellType::Code));
        let is_typed = |cell_type: &CellType| matches!(cell_type, CellType::Number | CellType::Code);
        let span = types.iter().position(is_typed)?..types.iter().rposition(is_typed)? + 1;
        let is_required = !types[span.clone()].contains(&CellType::Missing);
        let is_identifier = column == 0 && is_required && count_distinct(&rows[span.clone()], column) == span.len();
        (2 * (number_count + code_count) >= rows.len().max(4) && !types[span].contains(&CellType::Text))
            .then_some(Self { column, is_numeric: number_count > 4 * code_count, is_identifier, is_required })
    }

    fn accepts(&self, row: &SampleRow) -> bool {
        let cell_type = CellType::classify(row.get_cell(self.column));
        cell_type == CellType::Number || cell_type == CellType::Code && (!self.is_numeric || self.is_identifier)
    }
}

fn count_distinct(rows: &[SampleRow], column: usize) -> usize {
    FxHashSet::from_iter(rows.iter().map(|row| row.get_cell(column))).len()
}

/// Whether the text labels a row that summarizes the others.
fn is_summary_label(text: &str) -> bool {
    let is_statistic = |name: &&str| name.eq_ignore_ascii_case(text.trim_end_matches(':'));
    cell::is_total_label(text)
        || ["mean", "average", "median", "count"].iter().any(is_statistic)
        || text.get(..6).is_some_and(|prefix| prefix.eq_ignore_ascii_case("total "))
}

/// Whether the text has the form of a question, a unit, a JSON object, a rule or a footnote.
fn is_annotation(text: &str) -> bool {
    let words = Vec::from_iter(split_words(text));
    let is_enclosed = [('(', ')'), ('[', ']'), ('{', '}')]
        .iter()
        .any(|&(open, close)| text.starts_with(open) && text.ends_with(close) && text.contains(char::is_alphabetic));
    let is_question =
        words.len() > 1 && text.ends_with('?') || words.len() > 2 && words.iter().any(|w| w == "you" || w == "your");
    let is_footnote =
        words.len() > 1 && text.starts_with(['*', '†', '‡', '#', '©']) || words.len() > 3 && text.ends_with('.');
    let is_rule = text.len() > 2 && text.bytes().all(|byte| b"-=_".contains(&byte));
    let prefix = text.split_once([':', '=']).map(|(prefix, _)| prefix.trim().trim_end_matches('s').to_lowercase());
    let has_prefix = matches!(prefix.as_deref(), Some("note" | "source" | "data source" | "total" | "n"));
    is_enclosed || is_question || is_footnote || is_rule || has_prefix
}

struct Inspector<'a> {
    plan: &'a Plan<'a>,
    tally: &'a Tally,
    rows: &'a [SampleRow],
    typed_columns: Vec<TypedColumn>,
    /// The indices in `rows` that are not separated from the bulk of the table by its only blank rows.
    body: Range<usize>,
}

impl Inspector<'_> {
    fn count_matching_rows(&self, matches: impl Fn(&SampleRow) -> bool) -> usize {
        self.rows.iter().filter(|row| matches(row)).count()
    }

    fn is_unique_in_sample(&self, row: &SampleRow, column: usize) -> bool {
        self.count_matching_rows(|other| other.get_cell(column) == row.get_cell(column)) == 1
    }

    /// Whether no other counted row of the file has this row's value in the key column at `position`.
    fn is_unique_in_file(&self, row: &SampleRow, position: usize) -> bool {
        let text = row.get_cell(self.plan.key_columns[position]);
        let matches = |key: &[u8]| {
            split_key(key, self.plan).nth(position).and_then(cell::decode).is_some_and(|cell| cell == text)
        };
        self.tally.keys.iter().filter(|key| matches(&key.cells)).map(|key| key.row_count).sum::<u64>() == 1
    }

    /// The column in which a row of draws is labelled as a summary of the others.
    fn find_summary_label(&self, row: &SampleRow, is_at_edge: bool) -> Option<usize> {
        let is_label = |&column: &usize| {
            let text = row.get_cell(column);
            // Outside a column of numbers, `all`, `sum` and `average` are ordinary answers.
            let is_unmistakable = || cell::is_total_label(text) && text.len() > 3 && self.rows.len() > 3;
            // In a key column, such as scores and `all`, a label that recurs is a value.
            let is_value =
                || self.plan.key_columns.contains(&column) && !(is_at_edge && self.is_unique_in_sample(row, column));
            is_summary_label(text) && self.typed_columns.iter().any(|typed| typed.column == column) && !is_value()
                || is_at_edge && is_unmistakable() && self.is_unique_in_sample(row, column)
        };
        let has_identifier = self.typed_columns.iter().any(|typed| typed.is_identifier && typed.accepts(row));
        (0..row.cells.len()).filter(|_| !has_identifier && matches!(self.plan.shape, Shape::Draws)).find(is_label)
    }

    /// The typed columns whose type or presence this row alone violates; `None` if it conforms to as many.
    fn find_violations(&self, row: &SampleRow) -> Option<Vec<&TypedColumn>> {
        let (accepting, others): (Vec<_>, Vec<_>) = self.typed_columns.iter().partition(|typed| typed.accepts(row));
        let is_violated = |typed: &&TypedColumn| match row.get_cell(typed.column) {
            "" => typed.is_required,
            text => !cell::is_missing_marker(text) && self.is_unique_in_sample(row, typed.column),
        };
        let violations = Vec::from_iter(others.into_iter().filter(is_violated));
        let conforms = accepting.iter().any(|typed| typed.is_identifier) || accepting.len() >= violations.len().max(1);
        (!conforms).then_some(violations)
    }

    /// Whether the row at `index`, whose value in `column` may be unique, also breaks the table's structure.
    fn breaks_structure(&self, index: usize, column: usize, violations: &[&TypedColumn]) -> bool {
        let (row, header) = (&self.rows[index], &self.plan.header);
        let text = row.get_cell(column);
        let is_separated = !self.body.contains(&index) && (header.names.len() > 1 || text.contains(' '));
        let is_annotated =
            is_annotation(text) && self.count_matching_rows(|row| is_annotation(row.get_cell(column))) <= 2;
        if !matches!(self.plan.shape, Shape::Draws) {
            // An empty count may be a zero.
            return is_separated || is_annotated || split_words(text).count() > 4;
        }
        let is_violated_elsewhere = violations
            .iter()
            .any(|typed| typed.column != column && (typed.is_identifier || !row.get_cell(typed.column).is_empty()));
        let lone_count = self.count_matching_rows(|row| row.count_filled_cells() == 1);
        let is_lone = row.count_filled_cells() == 1 && 4 * lone_count <= self.rows.len();
        let echoes_header =
            |other: usize| !row.get_cell(other).is_empty() && fold(row.get_cell(other)) == fold(&header.names[other]);
        let is_new_in_every_category = || {
            let is_categorical = |&other: &usize| count_distinct(self.rows, other) <= 1 + self.rows.len() / 4;
            let filled = || (0..row.cells.len()).filter(|&other| !row.get_cell(other).is_empty());
            filled().all(|other| self.is_unique_in_sample(row, other)) && filled().filter(is_categorical).count() > 1
        };
        let is_head = index < MAX_HEAD_ROWS.min(self.rows.len() / 2);
        let is_unit =
            is_head && violations.iter().any(|typed| typed.column == column) && text.split('/').all(cell::is_unit);
        is_separated
            || is_unit
            || is_annotated
            || is_violated_elsewhere
            || is_lone
            || is_head && (header.list_named_columns().any(echoes_header) || is_new_in_every_category())
    }

    /// The value that shows that the row at `index` may not be data.
    fn find_suspect_value(&self, index: usize) -> Option<&str> {
        let (plan, row) = (self.plan, &self.rows[index]);
        if plan.get_count_columns().iter().any(|&column| !plan.options.is_missing(row.get_cell(column))) {
            return None;
        } else if let Some(column) = self.find_summary_label(row, true) {
            return Some(row.get_cell(column));
        }
        let violations = self.find_violations(row)?;
        let is_suspect = |&(position, &column): &(usize, &usize)| {
            self.is_unique_in_sample(row, column)
                && self.breaks_structure(index, column, &violations)
                && self.is_unique_in_file(row, position)
        };
        // A second header may repeat a value of its column, as the options of a multiple-choice question do.
        let is_header =
            index == 0 && violations.len() > 1 && violations[0].is_identifier && plan.get_count_columns().is_empty();
        let mut keys = plan.key_columns.iter().enumerate().rev();
        keys.clone()
            .find(is_suspect)
            .or_else(|| keys.next().filter(|_| is_header))
            .map(|(_, &column)| row.get_cell(column))
    }

    /// The suspect rows, with their values, from the start of `indices` up to the first row of data.
    fn scan(&self, indices: impl Iterator<Item = usize>) -> Vec<(u64, &str)> {
        let inspect = |index: usize| {
            let value = self.find_suspect_value(index).filter(|value| !self.plan.options.is_declared(value))?;
            Some((self.rows[index].row, value))
        };
        indices.filter(|&index| self.plan.is_counted(&self.rows[index])).map_while(inspect).collect()
    }

    /// A sampled row of subtotals between the draws.
    fn find_subtotal(&self) -> Option<(u64, &str)> {
        self.rows.iter().find_map(|row| {
            let label = row.get_cell(self.find_summary_label(row, false)?);
            (self.plan.is_counted(row) && !self.plan.options.is_declared(label)).then_some((row.row, label))
        })
    }
}

fn find_body(rows: &[SampleRow]) -> Range<usize> {
    let (length, gaps) = (rows.len(), Vec::from_iter((1..rows.len()).filter(|&index| rows[index].follows_blank_row)));
    let bounds = Vec::from_iter([0].into_iter().chain(gaps).chain([length]));
    let longest = bounds.array_windows().map(|&[start, end]| start..end).max_by_key(Range::len).unwrap_or(0..length);
    let is_body =
        longest.start <= MAX_HEAD_ROWS && length - longest.end <= MAX_TAIL_ROWS && 3 * longest.len() >= 2 * length;
    if is_body { longest } else { 0..length }
}

/// Rejects a counted row that may not be data. `rows` are the first rows of the file, and if `has_tail` its last too.
pub fn check_boundary_rows(plan: &Plan, tally: &Tally, rows: &[SampleRow], has_tail: bool) -> Result<(), Error> {
    if rows.len() < 3 {
        return Ok(());
    }
    let typed_columns = (0..plan.header.names.len()).filter_map(|column| TypedColumn::infer(rows, column)).collect();
    let inspector = Inspector { plan, tally, rows, typed_columns, body: find_body(rows) };
    let mut suspects = inspector.scan((0..rows.len()).take(MAX_HEAD_ROWS));
    if suspects.is_empty() && has_tail {
        suspects = inspector.scan((0..rows.len()).rev().take(MAX_TAIL_ROWS));
        suspects.reverse();
    }
    let Some((first_row, value)) = suspects.first().copied().or_else(|| inspector.find_subtotal()) else {
        return Ok(());
    };
    let last_row = suspects.last().map_or(first_row, |suspect| suspect.0);
    let kind = match is_summary_label(value) {
        true => "a total",
        false if first_row <= rows[rows.len() / 2].row => "a second header or a row of units",
        false => "a footnote",
    };
    let (skip, keep) =
        (plan.options.suggest_skip_rows(&plan.file, first_row, last_row), plan.options.suggest("keep", value));
    let message = format_args!("the row with `{value}` is unlike the others, and may be {kind}");
    Err(create_row_error(&plan.file, first_row, message).hint(format_args!("{skip} skips it, and {keep} counts it")))
}
