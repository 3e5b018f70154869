//! Escaped text, `e"two\nlines"`, for names that plain quotes cannot hold. In plain quotes a backslash is itself.

use std::fmt::{self, Write};

/// Whether a character would end a line, be obeyed by a terminal, reorder the text around it, or be invalid in XML.
pub fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Writes `text` in quotes, with escapes if it needs any.
pub(crate) fn write_quoted(out: &mut impl Write, text: &str) -> fmt::Result {
    let is_escaped = text.contains(needs_escape);
    out.write_str(if is_escaped { "e\"" } else { "\"" })?;
    for c in text.chars() {
        match c {
            '"' => out.write_str("\"\"")?,
            c if is_escaped && (c == '\\' || needs_escape(c)) => write!(out, "{}", c.escape_default())?,
            c => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

/// Resolves `\n`, `\r`, `\t`, `\\` and `\u{…}`. Any other escape gives `None`.
pub fn unescape(mut text: &str) -> Option<String> {
    let mut unescaped = String::new();
    while let Some((before, escape)) = text.split_once('\\') {
        let (c, rest) = match escape.split_at_checked(1)? {
            ("n", rest) => ('\n', rest),
            ("r", rest) => ('\r', rest),
            ("t", rest) => ('\t', rest),
            ("\\", rest) => ('\\', rest),
            _ => {
                let (digits, rest) = escape.strip_prefix("u{")?.split_once('}')?;
                (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest)
            }
        };
        unescaped.push_str(before);
        unescaped.push(c);
        text = rest;
    }
    Some(unescaped + text)
}
