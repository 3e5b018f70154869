//! Source locations, and errors that refer to them.

use std::fmt::Display;
use std::ops::Range;

/// A range of bytes in the source. Spans all compare equal, so that `==` on syntax trees ignores locations.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The span as an index into the source. It is empty in a tree that was built and not parsed.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The class of an [`Error`], for callers that handle some errors differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text does not parse.
    Syntax,
    /// A name refers to no outcome, variable, column, function or definition.
    UnknownName,
    /// The input exceeds a documented limit of size or nesting.
    Limit,
    /// A file cannot be read, or its contents are invalid.
    File,
    /// The input parses, but is invalid for the model.
    Invalid,
}

/// An error in a source text, with its location and a suggested fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The class.
    pub kind: ErrorKind,
    /// The cause.
    pub message: String,
    /// The source location.
    pub span: Span,
    /// The suggested fix.
    pub hint: Option<String>,
}

/// A message is truncated after this many characters, because it may quote a name or a cell of any length.
const MAX_MESSAGE_LENGTH: usize = 4000;

impl Error {
    /// Creates an error of the kind [`ErrorKind::Invalid`] at `span`, without a hint.
    #[cold]
    pub fn new(span: Span, message: impl Display) -> Self {
        let mut message = message.to_string();
        if let Some((offset, _)) = message.char_indices().nth(MAX_MESSAGE_LENGTH) {
            message.replace_range(offset.., "…");
        }
        Self { kind: ErrorKind::Invalid, message, span, hint: None }
    }

    /// Returns the error with `kind` as its class.
    #[must_use]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Returns the error with `hint` as its suggested fix.
    #[must_use]
    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// Returns the error as an [`ErrorKind::UnknownName`]. Its hint is the one of `choices` of which `word` is a
    /// misspelling, or else their list.
    #[must_use]
    pub fn choices<S: AsRef<str>>(self, word: &str, choices: impl IntoIterator<Item = S>) -> Self {
        let (error, choices) = (self.with_kind(ErrorKind::UnknownName), Vec::from_iter(choices));
        match find_closest_match(word, choices.iter().map(S::as_ref)) {
            Some(suggestion) => error.hint(format_args!("did you mean `{suggestion}`?")),
            None if choices.is_empty() => error,
            None => error.hint(format_args!("choose from {}", format_list(choices.iter().map(S::as_ref)))),
        }
    }
}

/// The choice that differs from `word` only by letter case or a few edits, if there is one.
pub fn find_closest_match<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_WORD_LENGTH: usize = 100;
    let word = word.to_lowercase();
    let distance = |choice: &str| strsim::osa_distance(&word, &choice.to_lowercase());
    let comparable = choices.into_iter().filter(|choice| choice.len().max(word.len()) <= MAX_WORD_LENGTH);
    let (edit_count, choice) = comparable.map(|choice| (distance(choice), choice)).min_by_key(|pair| pair.0)?;
    (edit_count <= word.chars().count() / 3).then_some(choice)
}

/// The first few items in backquotes, and how many more there are.
pub fn format_list(items: impl IntoIterator<Item = impl Display>) -> String {
    const MAX_LISTED_ITEMS: usize = 12;
    let mut items = items.into_iter();
    let listed = items.by_ref().take(MAX_LISTED_ITEMS).map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => listed,
        omitted => format!("{listed} and {omitted} more"),
    }
}
