//! The text of one cell, and the number or marker in it.

use std::borrow::Cow;

use eikos_num::Rational;
use eikos_text::numeral::to_ascii;

use crate::error::RowError;
use crate::spelling::normalize;

/// The text that stands for a workbook's formula without a saved value.
pub const UNSAVED_FORMULA: &str = "#UNSAVED!";

/// The cell unquoted and normalized, or `None` if it is not UTF-8.
pub fn decode(raw: &[u8]) -> Option<Cow<'_, str>> {
    let cell = str::from_utf8(raw).ok()?.trim();
    Some(match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => normalize(inner).replace("\"\"", "\"").into(),
        inner => normalize(inner.unwrap_or(cell)),
    })
}

/// [`decode`], with U+FFFD for each invalid byte.
pub fn decode_lossy(raw: &[u8]) -> String {
    decode(String::from_utf8_lossy(raw).as_bytes()).unwrap_or_default().into_owned()
}

/// Appends the cell that [`decode`] reads back as `text`.
#[cfg(any(feature = "arrow", feature = "xlsx"))]
pub fn encode(text: &str, line: &mut Vec<u8>) {
    if parse_digits(text.as_bytes()).is_some() {
        return line.extend(text.as_bytes());
    }
    line.push(b'"');
    text.bytes().for_each(|byte| if byte == b'"' { line.extend(b"\"\"") } else { line.push(byte) });
    line.push(b'"');
}

pub fn is_blank(raw: &[u8]) -> bool {
    decode(raw).is_some_and(|text| text.is_empty())
}

/// The cell's value if it is 1 to 18 digits, as nearly all counts are.
#[inline]
pub fn parse_digits(raw: &[u8]) -> Option<u64> {
    let append_digit = |value: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * value + u64::from(byte - b'0'));
    if (1..19).contains(&raw.len()) { raw.iter().try_fold(0, append_digit) } else { None }
}

/// The digits of `12,345,678`, if `separator` groups them in threes.
fn remove_grouping(text: &str, separator: char) -> Option<String> {
    let (first, rest) = text.split_once(separator)?;
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.split(separator).all(|g| g.len() == 3);
    Some(text.replace(separator, "")).filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// An exact number, as a table with this delimiter writes it.
pub fn parse_number(text: &str, delimiter: u8) -> Result<Rational, RowError> {
    let text = to_ascii(text);
    let (body, scale) = text.strip_suffix('%').map_or((&*text, 1), |body| (body.trim_end(), 100));
    let has_one_comma = body.matches(',').count() == 1;
    if has_one_comma && delimiter == b'\t' && remove_grouping(body, ',').is_some() {
        let message = format_args!("the comma of `{text}` may mark decimals or thousands");
        return Err(RowError::new(message, "write it without"));
    }
    let has_decimal_comma = has_one_comma && delimiter == b';';
    let mut separators =
        [',', ' ', '\'', '’', '_', '\u{a0}', '\u{202f}'].into_iter().skip(usize::from(has_decimal_comma));
    let plain =
        separators.find_map(|separator| remove_grouping(body, separator)).unwrap_or_else(|| body.replace(',', "."));
    match plain.strip_prefix('+').unwrap_or(&plain).parse::<Rational>() {
        Ok(number) => Ok(number / Rational::from(scale)),
        Err(_) if text == UNSAVED_FORMULA => Err(create_unsaved_formula_error()),
        Err(_) => Err(RowError::new(format_args!("`{text}` is not a number"), "write it like 12, 0.25, 1e-3 or 1/3")),
    }
}

/// A number of draws.
pub fn parse_count(text: &str, delimiter: u8) -> Result<u64, RowError> {
    if text == UNSAVED_FORMULA {
        return Err(create_unsaved_formula_error());
    }
    let decimal_marks = ['.', ','].into_iter().take(if delimiter == b',' { 1 } else { 2 });
    if decimal_marks.filter_map(|mark| remove_grouping(text, mark)).any(|digits| digits.len() + 1 == text.len()) {
        let message = format_args!("the mark in the count `{text}` may be for decimals or for thousands");
        return Err(RowError::new(message, "write counts as plain whole numbers"));
    }
    let number = parse_number(text, delimiter).ok().filter(|_| !text.ends_with(['%', '％']));
    number.and_then(|number| number.to_u64()).ok_or_else(|| {
        let hint = format_args!("a count is a whole number from 0 to {}", u64::MAX);
        RowError::new(format_args!("`{text}` is not a count"), hint)
    })
}

pub fn create_unsaved_formula_error() -> RowError {
    RowError::new("a formula has no saved value", "recalculate the workbook in a spreadsheet program, and save it")
}

/// Whether statistical software or a spreadsheet writes this for a missing value.
pub fn is_missing_marker(text: &str) -> bool {
    const MARKERS: [&str; 19] = [
        "NA",
        "N/A",
        "N.A.",
        "<NA>",
        "NaN",
        "-NaN",
        "NULL",
        "\\N",
        "#NA",
        "#N/A",
        "#NV",
        "#GETTING_DATA",
        ".",
        "..",
        "...",
        "-",
        "--",
        "?",
        "…",
    ];
    // Spreadsheet errors, in any language: `#SPILL!`, `#DIV/0!`, `#NAME?`, `#WERT!`.
    let error_name = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    error_name.is_some_and(|name| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase))
        || matches!(text, "NaT" | "–" | "—")
        || MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

pub fn is_remarks_header(text: &str) -> bool {
    ["remark", "note", "comment"].iter().any(|word| word.eq_ignore_ascii_case(text.trim_end_matches(['s', 'S'])))
}

/// The alphanumeric runs of a label, in lower case.
pub fn split_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether the label is one that tables give to a row or column of totals.
pub fn is_total_label(text: &str) -> bool {
    const LABELS: [&str; 25] = [
        "total",
        "totals",
        "sum",
        "all",
        "grand total",
        "subtotal",
        "row total",
        "column total",
        "overall",
        "gesamt",
        "insgesamt",
        "summe",
        "gesamtergebnis",
        "totale",
        "totaal",
        "totalt",
        "total général",
        "total general",
        "итого",
        "всего",
        "合計",
        "合计",
        "总计",
        "總計",
        "합계",
    ];
    text.len() <= 16 && LABELS.contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

/// Whether the word is a common unit of time, mass, length or volume.
pub fn is_unit(word: &str) -> bool {
    const UNITS: &str = "s ms sec second min minute h hr hour d day wk week mo month yr year am pm \
        g mg µg ug mcg kg lb mm cm m km l ml % percent";
    UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(word) || word.strip_suffix('s') == Some(unit))
}
