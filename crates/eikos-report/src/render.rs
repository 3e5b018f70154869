//! The formats that every result has.

use std::io::{self, Write};

use eikos::Interrupted;
use serde_json::json;

use crate::json::write_json_line;

/// A result that can be written as text or as JSON.
pub trait Render {
    /// Writes it to `out` as lines of text.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    fn write_text(&self, out: &mut impl Write) -> io::Result<()>;

    /// Writes it to `out` as lines of JSON, with one object for each answer.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    fn write_json(&self, out: &mut impl Write) -> io::Result<()>;

    /// Returns what [`Render::write_text`] writes.
    fn to_text(&self) -> String {
        write_to_string(|buffer| self.write_text(buffer))
    }

    /// Returns what [`Render::write_json`] writes.
    fn to_json_lines(&self) -> String {
        write_to_string(|buffer| self.write_json(buffer))
    }
}

pub(crate) fn write_to_string(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut buffer = Vec::new();
    write(&mut buffer).expect("writing to a vector cannot fail");
    String::from_utf8(buffer).expect("renderers write UTF-8")
}

impl Render for Interrupted {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "undecided: {self}")
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        write_json_line(out, &json!({"query": "timeout", "verdict": "undecided", "reason": self.to_string()}))
    }
}
