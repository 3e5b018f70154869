//! Answers as CSV.

use crate::render::write_to_string;

/// The user's names are in the header and in this many columns. In the others, `-inf` is a computed number.
const LABEL_COLUMN_COUNT: usize = 2;

/// A spreadsheet would evaluate a cell that starts like a formula, so an apostrophe marks it as text. A cell that starts
/// with an apostrophe gets another, so that distinct names stay distinct.
fn escape_formula(cell: &str, is_label: bool) -> String {
    let is_number = cell.parse::<f64>().is_ok_and(|number| number.is_finite() || !is_label);
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) && !is_number {
        format!("'{cell}")
    } else {
        cell.into()
    }
}

pub fn format_csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    write_to_string(|buffer| {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(buffer);
        for (row, cells) in rows.into_iter().enumerate() {
            let escape =
                |(column, cell): (usize, &String)| escape_formula(cell, row == 0 || column < LABEL_COLUMN_COUNT);
            writer.write_record(cells.iter().enumerate().map(escape))?;
        }
        writer.flush()
    })
}
