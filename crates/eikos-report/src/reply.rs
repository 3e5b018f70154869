//! The reply to one statement.

use std::io::{self, Write};
use std::sync::LazyLock;

use eikos::belief::Space;
use eikos::{Reply, Session};

use crate::Render;
use crate::format::abbreviate_statement;
use crate::json::write_json_line;
use crate::record::Record;
use crate::text::answers::format_reply;

/// Answers about states name no outcome, so any space serves for them.
static PLACEHOLDER_SPACE: LazyLock<Space> =
    LazyLock::new(|| Space::single(["state"]).expect("one outcome is a valid space"));

/// A [`Reply`], with the names of its session.
#[non_exhaustive]
pub struct ReplyRenderer<'a> {
    space: &'a Space,
    reply: &'a Reply,
    /// The line number of the statement, which JSON includes.
    pub line: Option<usize>,
    /// The source text of the statement, under which the text is indented.
    pub source: Option<&'a str>,
}

impl<'a> ReplyRenderer<'a> {
    /// Creates a renderer of `reply`, which `session` has returned.
    pub fn new(session: &'a Session, reply: &'a Reply) -> Self {
        Self { space: session.space().unwrap_or_else(|| &PLACEHOLDER_SPACE), reply, line: None, source: None }
    }

    /// Formats the answer, its explanations and its notes.
    pub fn format_lines(&self) -> Vec<String> {
        format_reply(self.space, self.reply)
    }

    /// Returns the reply as serialisable data, or `None` if it has no answer.
    pub fn to_record(&self) -> Option<Record> {
        Record::from_reply(self.space, self.reply).map(|record| Record { line: self.line, ..record })
    }
}

impl Render for ReplyRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let indent = if self.source.is_some() { "  " } else { "" };
        self.source.iter().try_for_each(|source| writeln!(out, "{}", abbreviate_statement(source)))?;
        self.format_lines().iter().try_for_each(|line| writeln!(out, "{indent}{line}"))
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        self.to_record().iter().try_for_each(|record| write_json_line(out, record))
    }
}
