//! Names, and how they are spelt in a script.

use std::fmt::{self, Display, Formatter};

use compact_str::CompactString;
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::Span;

/// Words that are not names in a formula, unless quoted.
pub const RESERVED: [&str; 9] = ["and", "or", "not", "true", "false", "within", "by", "anytime", "normalised"];

/// An identifier, a number or quoted text, without its quotes. It prints with quotes where it needs them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    text: CompactString,
    /// Its source location.
    pub span: Span,
}

impl Name {
    /// A name written at `span`.
    pub fn new(text: &str, span: Span) -> Self {
        Self { text: text.into(), span }
    }

    /// The name itself.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text, Span::default())
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let text = self.as_str();
        let is_integer = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if is_integer || is_word(text) && !RESERVED.contains(&text) {
            f.write_str(text)
        } else {
            format_quoted(self).fmt(f)
        }
    }
}

/// Formats `name` in quotes, with escapes if it needs any.
pub fn format_quoted(name: &Name) -> impl Display {
    fmt::from_fn(move |f| crate::escape::write_quoted(f, name.as_str()))
}

/// Whether `text` is an identifier.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|c| c == '_' || is_xid_start(c)) && measure_word(text) == text.len()
}

/// The length of the identifier that `text` starts with.
pub fn measure_word(text: &str) -> usize {
    text.find(|c| !is_xid_continue(c)).unwrap_or(text.len())
}
