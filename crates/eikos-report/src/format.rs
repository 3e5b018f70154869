//! Formatting of numbers, names and columns.

use eikos::num::Number;
use unicode_width::UnicodeWidthStr;

const MAX_STATEMENT_CHARS: usize = 110;

/// Formats `value` with `digits` significant digits, and no trailing zeros.
pub fn format_decimal(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Formats `number` as a decimal with `digits` significant digits.
pub fn format_rounded(number: &Number, digits: usize) -> String {
    match number {
        Number::Exact(value) if value.is_zero() || value.to_f64().is_normal() => format_decimal(value.to_f64(), digits),
        _ => format!("{number:.digits$}"),
    }
}

/// Formats `number` without loss: as a short exact decimal, as a fraction, or with its ten proved digits.
pub fn format_number(number: &Number) -> String {
    let Some(exact) = number.as_exact() else { return number.to_string() };
    let (short, fraction) = (format_rounded(number, 6), exact.to_string());
    match short.parse() == Ok(exact.clone()) {
        true => short,
        false if fraction.len() <= 3 => fraction,
        false => format!("{fraction} ({short})"),
    }
}

/// 10^`log10`, in three digits.
pub fn format_power_of_ten(log10: f64) -> String {
    match log10.abs() {
        ..6.0 => format_decimal(10_f64.powf(log10), 3),
        ..1e6 => {
            let exponent = (log10 + 2.2e-3).floor();
            format!("{}e{exponent}", format_decimal(10_f64.powf(log10 - exponent).max(1.0), 2))
        }
        f64::INFINITY => (if log10 > 0.0 { "inf" } else { "0" }).into(),
        _ => format!("10^{}", format_decimal(log10, 7)),
    }
}

/// How the best world of one set compares with the best of another.
fn format_comparison(log10: &Number, one: &str, other: &str) -> String {
    let size = log10.approx().abs();
    let is_negative = log10.compare(&Number::Exact(0.into())).is_some_and(|order| order.is_lt());
    let (higher, lower) = if is_negative { (other, one) } else { (one, other) };
    match format_power_of_ten(size).as_str() {
        "inf" => format!("no world {lower} has any plausibility"),
        "1" if log10.as_exact().is_some() => {
            format!("the best world {one} is exactly as plausible as the best {other}")
        }
        "1" => format!("the best world {higher} is barely more plausible than the best {lower}"),
        times => format!("the best world {higher} is {times} times as plausible as the best {lower}"),
    }
}

pub fn format_strength(log10: &Number) -> String {
    format_comparison(log10, "where it holds", "where it fails")
}

pub fn format_fit(log10: &Number) -> String {
    format_comparison(log10, "where it holds", "of all")
}

/// Escapes the control characters of `text`, which a terminal would interpret.
pub fn escape_controls(text: &str) -> String {
    text.chars()
        .map(|c| if eikos::syntax::needs_escape(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Truncates `text` to the width of a line, and escapes its control characters.
pub fn abbreviate_statement(text: &str) -> String {
    truncate_text(text, MAX_STATEMENT_CHARS)
}

/// Truncates `text` to `max_chars` characters, and escapes its control characters.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    escape_controls(&text.char_indices().nth(max_chars).map_or(text.into(), |(cut, _)| format!("{} …", &text[..cut])))
}

/// Formats `count` with `noun`, as in `1 draw` or `1,234 draws`.
pub fn pluralize(count: u128, noun: &str) -> String {
    format!("{} {noun}{}", format_count(count), if count == 1 { "" } else { "s" })
}

pub fn format_count(count: u128) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", format_count(count / 1000), count % 1000) }
}

/// Pads the cells of `rows` to equal widths. The columns with indices in `right` are right-aligned.
pub fn align_columns(rows: &[Vec<String>], right: &[usize]) -> Vec<String> {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| escape_controls(cell)).collect()).collect();
    let width =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let pad_cell = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if right.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(pad_cell)).join("  ").trim_end().into()).collect()
}

pub fn indent_lines(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}
