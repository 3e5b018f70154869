//! Three equivalences on values, from the finest to the coarsest: [`normalize`], [`canonicalize`] and [`fold`].

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The text without surrounding whitespace, in Unicode normalization form C.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// Whether two names of columns or sheets are equal, apart from letter case and normalization.
pub fn is_same_name(left: &str, right: &str) -> bool {
    normalize(left).chars().flat_map(char::to_lowercase).eq(normalize(right).chars().flat_map(char::to_lowercase))
}

/// One spelling for all those that programs write for the same integer, Boolean or time.
pub fn canonicalize(text: &str) -> Cow<'_, str> {
    match text {
        "TRUE" | "True" => "true".into(),
        "FALSE" | "False" => "false".into(),
        _ => canonicalize_integer(text).map(Cow::from).or_else(|| canonicalize_time(text)).unwrap_or(text.into()),
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `1` for `1.0`, `1,0` and `+1`, and `0` for `-0`. A leading zero may be part of a code, and `1.000` may be a thousand.
fn canonicalize_integer(text: &str) -> Option<&str> {
    let (integer, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let magnitude = integer.strip_prefix(['-', '+']).unwrap_or(integer);
    let is_zero = magnitude == "0";
    let may_be_thousands = fraction.len() == 3 && magnitude.len() <= 3 && !is_zero;
    let is_integer = is_digits(magnitude) && !fraction.is_empty() && fraction.bytes().all(|byte| byte == b'0');
    (is_integer && !may_be_thousands && (is_zero || !magnitude.starts_with('0')))
        .then_some(if is_zero || integer.starts_with('+') { magnitude } else { integer })
}

/// Whether `text` equals `pattern`, in which `0` stands for any digit.
fn matches_pattern(text: &str, pattern: &str) -> bool {
    let matches = |(byte, expected): (u8, u8)| if expected == b'0' { byte.is_ascii_digit() } else { byte == expected };
    text.len() == pattern.len() && text.bytes().zip(pattern.bytes()).all(matches)
}

/// `HH:MM`, `HH:MM:SS` or `HH:MM:SS.fff`, without the parts at its end that are zero.
fn trim_clock(clock: &str) -> Option<&str> {
    let (whole, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    if !is_digits(fraction) || !matches_pattern(whole, "00:00:00") {
        return matches_pattern(clock, "00:00").then_some(clock);
    }
    let has_fraction = fraction.bytes().any(|byte| byte != b'0');
    Some(if has_fraction { clock.trim_end_matches('0') } else { whole.strip_suffix(":00").unwrap_or(whole) })
}

/// A time of day, or a date with one, without a midnight, zero seconds or the offset of UTC.
fn canonicalize_time(text: &str) -> Option<Cow<'_, str>> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let Some((date, time)) = text.split_once([' ', 'T']) else { return trim_clock(text).map(Cow::from) };
    let is_date = date.split(['-', '/', '.']).map(is_digits).eq([true; 3]);
    let time = ["Z", "+00:00", "+0000", "+00", " UTC"].iter().find_map(|utc| time.strip_suffix(utc)).unwrap_or(time);
    let is_midnight = |clock| matches!(clock, "00:00" | "0:00" | "0:00:00" | "12:00:00 AM" | "12:00 AM");
    match trim_clock(time) {
        _ if !is_date => None,
        clock if is_midnight(clock.unwrap_or(time)) => Some(date.into()),
        clock => Some(format!("{date}T{}", clock?).into()),
    }
}

/// A decimal without leading or trailing zeros. An exponent must have a sign, since `1E3` is also a common code.
fn fold_decimal(text: &str) -> Option<String> {
    if text.contains("e-") || text.contains("e+") {
        return text.parse::<f64>().ok().filter(|number| number.is_normal()).and_then(|n| fold_decimal(&n.to_string()));
    }
    let magnitude = text.strip_prefix(['-', '+']).unwrap_or(text);
    // `1,500` may be 1500, and is not close to `1.5`.
    let is_decimal_comma = |(_, fraction): &(&str, &str)| fraction.len() != 3;
    let parts = magnitude.split_once('.').or_else(|| magnitude.split_once(',').filter(is_decimal_comma));
    let (integer, fraction) = parts.unwrap_or((magnitude, "0"));
    let sign = if text.starts_with('-') { "-" } else { "" };
    (is_digits(fraction) && (is_digits(integer) || integer.is_empty() && parts.is_some()))
        .then(|| format!("{sign}0{}.{}0", integer.trim_start_matches('0'), fraction.trim_end_matches('0')))
}

/// Equal for values that may or may not be the same: those that differ in letter case or width, whitespace, invisible
/// characters, a final full stop, or the leading and trailing zeros of a number.
pub fn fold(text: &str) -> String {
    let is_visible =
        |c: &char| !(c.is_whitespace() || c.is_control() || matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}'));
    let mut folded: String = canonicalize(text).nfkc().filter(is_visible).flat_map(char::to_lowercase).collect();
    folded.truncate(folded.trim_end_matches(['.', '。']).len());
    fold_decimal(&folded).unwrap_or(folded)
}

/// How two values with the same [`fold`] differ, to follow "differs from".
pub fn describe_difference(left: &str, right: &str) -> &'static str {
    match fold_decimal(left).zip(fold_decimal(right)) {
        Some(_) => "as a code, but not as a number",
        None => "only in letter case, spacing or punctuation",
    }
}
