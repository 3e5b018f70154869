//! The order that the numbers in labels state, and the natural order in which other labels are displayed.

use std::cmp::Ordering;

use eikos_text::numeral;

use crate::cell::{is_unit, split_words};

/// Never NaN, so the order is total.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Token {
    Number(f64),
    Character(char),
}

/// Splits a name so that `2` comes before `10`, `-1` before `0`, and `0.25mg` before `0.5mg`.
fn tokenize(name: &str) -> Vec<Token> {
    if let Some(number) = name.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return vec![Token::Number(number)];
    }
    let name = name.to_lowercase();
    let (mut tokens, mut rest) = (Vec::new(), name.as_str());
    while let Some(first) = rest.chars().next() {
        let skip_digits = |start: usize| start + rest[start..].bytes().take_while(u8::is_ascii_digit).count();
        let mut end = skip_digits(usize::from(first == '-' && allows_sign(&tokens)));
        if rest[end..].starts_with('.') && skip_digits(end + 1) > end + 1 && (end > 0 || allows_sign(&tokens)) {
            end = skip_digits(end + 1);
        }
        let (token, length) =
            rest[..end].parse().map_or((Token::Character(first), first.len_utf8()), |n| (Token::Number(n), end));
        tokens.push(token);
        rest = &rest[length..];
    }
    tokens
}

/// Whether a hyphen after these tokens is a minus sign, as in `day -1`, and not as in `day-1` or `0 -9`.
fn allows_sign(tokens: &[Token]) -> bool {
    match tokens {
        [.., Token::Number(_)] | [.., Token::Number(_), Token::Character(' ')] => false,
        [.., Token::Character(last)] => !last.is_alphabetic() && *last != '-',
        [] => true,
    }
}

/// The indices of `keys` in ascending order of key.
fn sort_indices<K: PartialOrd>(keys: &[K]) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..keys.len());
    indices.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap_or(Ordering::Equal));
    indices
}

/// A label as its numbers and the words around them.
struct NumberedLabel {
    numbers: Vec<f64>,
    /// Its words, without a plural `s` or the words of a range.
    unit: String,
    /// -1 for `<18`, 1 for `>65` and `65+`, and otherwise 0.
    bound: i8,
}

impl NumberedLabel {
    fn parse(name: &str) -> Option<Self> {
        let (mut numbers, mut text, mut bound) = (Vec::new(), String::new(), 0);
        let tokens = tokenize(name);
        // The numbers of `1.2.3` and `01.02.2024` are not decimals.
        let is_dotted =
            |window: &[Token]| matches!(window, [Token::Number(_), Token::Character('.'), Token::Number(_)]);
        if tokens.windows(3).any(is_dotted) {
            return None;
        }
        for token in tokens {
            match token {
                Token::Number(number) => {
                    numbers.push(number);
                    text.push(' ');
                }
                Token::Character('<' | '≤') => bound = -1,
                Token::Character('>' | '≥' | '+') => bound = 1,
                Token::Character(c) => text.push(c),
            }
        }
        let mut unit = String::new();
        for word in split_words(&text) {
            match word.as_str() {
                "under" | "below" | "less" => bound = -1,
                "over" | "above" | "more" | "older" | "plus" => bound = 1,
                "to" | "and" | "or" | "than" | "st" | "nd" | "rd" | "th" => (),
                word => unit.push_str(word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)),
            }
        }
        (!numbers.is_empty()).then_some(Self { numbers, unit, bound })
    }
}

/// Whether the most significant number comes first, as in `2020-01-31`, `2020Q1` and `09:30`.
fn is_big_endian(name: &str) -> bool {
    let digit_count = name.bytes().take_while(u8::is_ascii_digit).count();
    digit_count == 4 || (1..=2).contains(&digit_count) && name[digit_count..].starts_with(':')
}

/// Sorts numbers in one unit, such as `5mg`, `week 2`, `18-25` or `2020-01`.
fn sort_quantities(names: &[String]) -> Option<Vec<usize>> {
    let labels = names.iter().map(|name| NumberedLabel::parse(name)).collect::<Option<Vec<_>>>()?;
    // Zero needs no unit.
    let mut units = labels.iter().filter(|label| label.numbers != [0.0] || !label.unit.is_empty()).map(|l| &l.unit);
    let unit = units.next();
    let keys = Vec::from_iter(labels.iter().map(|label| (label.numbers[0], label.bound, &label.numbers[1..])));
    let indices = sort_indices(&keys);
    // On a 12-hour clock, 12 precedes 1.
    let is_twelve_hour = unit.is_some_and(|unit| unit.ends_with("am") && unit.len() <= 3 || unit == "pm");
    let is_lexicographic = names.iter().all(|name| is_big_endian(name));
    // Otherwise no number may decrease, so that it does not matter which is the most significant.
    let is_ascending = |&[a, b]: &[usize; 2]| {
        keys[a] < keys[b] && (is_lexicographic || labels[a].numbers.iter().zip(&labels[b].numbers).all(|(x, y)| x <= y))
    };
    (units.all(|other| Some(other) == unit) && !is_twelve_hour && indices.array_windows().all(is_ascending))
        .then_some(indices)
}

/// Sorts an enumeration, such as `1. low`, `2_high` or `3 severe`, as opposed to `1 month` and `2 weeks`.
fn sort_enumeration(names: &[String]) -> Option<Vec<usize>> {
    let parse_item = |name: &String| {
        let (digits, rest) = name.split_at(name.bytes().take_while(u8::is_ascii_digit).count());
        let is_quantity = |word: String| is_unit(&word) || word.starts_with(char::is_numeric);
        let is_item = !rest.starts_with(char::is_alphanumeric) && !split_words(rest).next().is_some_and(is_quantity);
        let is_punctuated = rest.trim_start().starts_with(['.', ')', ':', '-', '_', '=', '(', '–']);
        Some((digits.parse::<u64>().ok().filter(|_| is_item)?, is_punctuated))
    };
    let items = names.iter().map(parse_item).collect::<Option<Vec<_>>>()?;
    let (indices, is_punctuated) = (sort_indices(&items), items.iter().all(|item| item.1));
    let is_ascending =
        |&[a, b]: &[usize; 2]| items[a].0 < items[b].0 && (is_punctuated || items[b].0 - items[a].0 == 1);
    indices.array_windows().all(is_ascending).then_some(indices)
}

/// The indices of `names` in sorted order, and whether numbers in the names state that order.
pub fn sort_names(names: &[&str]) -> (Vec<usize>, bool) {
    let (plain, are_commas_certain) = numeral::normalize_numbers(names.iter().copied());
    let sort_numbered = |names: &[String]| sort_quantities(names).or_else(|| sort_enumeration(names));
    if let Some(indices) = sort_numbered(&plain) {
        let sort_as_decimals = || sort_numbered(&Vec::from_iter(names.iter().map(|name| name.replace(',', "."))));
        let is_stated = are_commas_certain || sort_as_decimals().is_none_or(|other| other == indices);
        return (indices, is_stated);
    }
    let keys = Vec::from_iter(plain.iter().zip(names).map(|(plain, name)| (tokenize(plain), name)));
    (sort_indices(&keys), names.len() < 2)
}
