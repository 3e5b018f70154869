//! A request, validated and indexed.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::Path;

use eikos_text::{Error, Layout, Name};
use encoding_rs::{Encoding, UTF_8};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cell;
use crate::error::RowError;
use crate::request::{Request, Suggestion};
use crate::spelling::{canonicalize, normalize};

pub struct Options<'a> {
    pub request: &'a Request<'a>,
    pub layout: &'a Layout,
    pub delimiter: Option<u8>,
    /// `None` for UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Whether a row number alone would apply to several files.
    pub has_several_files: bool,
    /// The canonical forms of `missing`.
    missing: FxHashSet<String>,
    /// The values of `keep`.
    kept: FxHashSet<String>,
    /// The values of `keep`, `outcomes` and `order`, which the user has declared to be data.
    declared: FxHashSet<String>,
    /// The declared spelling of each canonical form.
    declared_spellings: FxHashMap<String, String>,
    skipped_rows: Vec<(Option<&'a str>, RangeInclusive<u64>)>,
}

/// The rows of one file that the user has excluded.
#[derive(Default)]
pub struct SkippedRows(Vec<RangeInclusive<u64>>);

impl SkippedRows {
    #[cfg(feature = "xlsx")]
    pub fn extend(&mut self, rows: &[u64]) {
        self.0.extend(rows.iter().map(|&row| row..=row));
    }

    pub fn contains(&self, row: u64) -> bool {
        self.intersects(row, row)
    }

    pub fn intersects(&self, first_row: u64, last_row: u64) -> bool {
        self.0.iter().any(|range| *range.start() <= last_row && first_row <= *range.end())
    }
}

fn parse_delimiter(name: &Name) -> Result<u8, Error> {
    match name.as_str().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r' | 0) => Ok(byte),
        _ => Err(Error::new(name.span, format_args!("`{}` is not a valid delimiter", name.as_str()))
            .hint("give `tab`, `space`, or one ASCII character other than a quote or a line break")),
    }
}

fn parse_encoding(name: &Name) -> Result<&'static Encoding, Error> {
    Encoding::for_label_no_replacement(name.as_str().as_bytes()).ok_or_else(|| {
        Error::new(name.span, format_args!("`{}` is not a known encoding", name.as_str()))
            .hint("give a WHATWG label, such as windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le")
    })
}

/// Parses `7`, `2-3` or `FILE:7`.
fn parse_row_range(name: &Name) -> Result<(Option<&str>, RangeInclusive<u64>), Error> {
    let (file, rows) = name.as_str().rsplit_once(':').map_or((None, name.as_str()), |(file, rows)| (Some(file), rows));
    let (first, last) = rows.split_once('-').unwrap_or((rows, rows));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok((file, first..=last)),
        _ => Err(Error::new(name.span, format_args!("`{}` is not a row number or a range of rows", name.as_str()))
            .hint("rows count from 1; write `2`, `2-3`, or `march.csv:40` for one of several files")),
    }
}

impl<'a> Options<'a> {
    pub fn new(request: &'a Request<'a>) -> Result<Self, Error> {
        let layout = request.layout;
        let to_value = |name: &Name| normalize(name.as_str()).into_owned();
        let ordered = layout.orders.iter().flat_map(|order| &order.1);
        let declared = Vec::from_iter(layout.keep.iter().chain(&layout.outcomes).chain(ordered).map(to_value));
        Ok(Self {
            request,
            layout,
            delimiter: layout.delimiter.as_ref().map(parse_delimiter).transpose()?,
            encoding: layout.encoding.as_ref().map(parse_encoding).transpose()?.filter(|&encoding| encoding != UTF_8),
            has_several_files: false,
            missing: layout.missing.iter().map(|name| canonicalize(&to_value(name)).into_owned()).collect(),
            kept: layout.keep.iter().map(to_value).collect(),
            declared_spellings: declared
                .iter()
                .map(|value| (canonicalize(value).into_owned(), value.clone()))
                .collect(),
            declared: declared.into_iter().collect(),
            skipped_rows: layout.skip_rows.iter().map(parse_row_range).collect::<Result<_, _>>()?,
        })
    }

    /// Every column that the user has named, with those of the filters last. `groups` and `outcomes` are those of the
    /// data sets and of the outcomes.
    pub fn list_named_columns<'n>(&'n self, groups: &'n [Name], outcomes: &'n [Name]) -> Vec<&'n Name> {
        let layout = self.layout;
        let binomial = layout.binomial.iter().flat_map(|(successes, trials)| [successes, trials]);
        let keys = groups.iter().chain(&layout.cluster).chain(&layout.by).chain(outcomes);
        keys.chain(&layout.count).chain(binomial).chain(layout.filters.iter().map(|filter| &filter.0)).collect()
    }

    pub fn get_skipped_rows(&self, file: &str) -> SkippedRows {
        let applies = |name: Option<&str>| name.is_none_or(|name| Path::new(file).ends_with(name));
        SkippedRows(self.skipped_rows.iter().filter(|entry| applies(entry.0)).map(|entry| entry.1.clone()).collect())
    }

    pub fn is_missing(&self, text: &str) -> bool {
        text.is_empty() || !self.missing.is_empty() && self.missing.contains(&*canonicalize(text))
    }

    pub fn is_kept(&self, text: &str) -> bool {
        self.kept.contains(text)
    }

    /// Whether the user has declared this value to be data.
    pub fn is_declared(&self, text: &str) -> bool {
        self.declared.contains(&*self.identify(text))
    }

    /// The spelling that all spellings of this value share: the declared one, or else the canonical one.
    /// Two spellings that are both declared stay distinct.
    pub fn identify<'t>(&'t self, text: &'t str) -> Cow<'t, str> {
        if self.declared.contains(text) {
            return text.into();
        }
        let canonical = canonicalize(text);
        self.declared_spellings.get(&*canonical).map_or(canonical, |spelling| spelling.into())
    }

    /// The text of a cell, which must be valid in the file's encoding.
    pub fn decode_cell<'t>(&self, raw: &'t [u8]) -> Result<Cow<'t, str>, RowError> {
        // A decoder replaces what it cannot decode, which would merge distinct values.
        let is_intact = |text: &Cow<str>| self.encoding.is_none() || !text.contains(char::REPLACEMENT_CHARACTER);
        cell::decode(raw).filter(is_intact).ok_or_else(|| self.create_encoding_error())
    }

    pub fn create_encoding_error(&self) -> RowError {
        RowError::new(
            format_args!("this is not {} text", self.encoding.unwrap_or(UTF_8).name()),
            format_args!("name the file's encoding, as in {}", self.suggest("encoding", "windows-1252")),
        )
    }

    /// An option with its value, in backquotes, as this user would type it.
    pub fn suggest(&self, option: &str, value: &str) -> String {
        format!("`{}`", (self.request.format_suggestion)(&Suggestion { option, column: None, value }))
    }

    pub fn suggest_order(&self, column: &str) -> String {
        format!(
            "`{}`",
            (self.request.format_suggestion)(&Suggestion { option: "order", column: Some(column), value: "" })
        )
    }

    pub fn suggest_skip_rows(&self, file: &str, first_row: u64, last_row: u64) -> String {
        let prefix = if self.has_several_files { format!("{file}:") } else { String::new() };
        let suffix = if first_row < last_row { format!("-{last_row}") } else { String::new() };
        self.suggest("skip_rows", &format!("{prefix}{first_row}{suffix}"))
    }

    pub fn suggest_missing_or_keep(&self, text: &str) -> String {
        format!("{} leaves it out, and {} takes it as it is", self.suggest("missing", text), self.suggest("keep", text))
    }

    pub fn suggest_merge_or_keep(&self, text: &str) -> String {
        format!(
            "{} makes them one, and {} keeps them apart",
            self.suggest("ignore_case", ""),
            self.suggest("keep", text)
        )
    }
}
