//! The printer. What it writes parses to the tree that it was given.

mod formula;
mod statement;
mod table;
mod term;

use std::fmt::{self, Display, Formatter};

use eikos_text::{RESERVED, format_quoted, is_word};

use crate::{Name, Outcome};

fn join<I: Iterator<Item: Display> + Clone>(items: impl IntoIterator<IntoIter = I>, separator: &str) -> impl Display {
    let items = items.into_iter();
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(i, item)| write!(f, "{}{item}", if i == 0 { "" } else { separator }))
    })
}

fn join_with_commas<I: Iterator<Item: Display> + Clone>(items: impl IntoIterator<IntoIter = I>) -> impl Display {
    join(items, ", ")
}

/// Formats `item` after `prefix`, or nothing if it is `None`.
fn format_optional(prefix: &str, item: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| item.as_ref().map_or(Ok(()), |item| write!(f, "{prefix}{item}")))
}

/// Formats `name` for a position where a bare number, `B` or a capitalised keyword would parse as something else.
fn format_identifier(name: &Name) -> impl Display {
    let text = name.as_str();
    let is_plain = is_word(text) && !matches!(text, "B" | "K" | "event") && !RESERVED.contains(&&*text.to_lowercase());
    fmt::from_fn(move |f| if is_plain { f.write_str(text) } else { format_quoted(name).fmt(f) })
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.urn {
            // `1.2` would be one name.
            Some(urn) if !is_word(urn.as_str()) && !is_word(self.name.as_str()) => {
                write!(f, "{}.{}", format_quoted(urn), self.name)
            }
            Some(urn) => write!(f, "{urn}.{}", self.name),
            None => self.name.fmt(f),
        }
    }
}
