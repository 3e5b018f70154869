//! Why a command stopped, and how that is shown.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// An error with, where they are known, its location in a source text and a hint at the fix.
///
/// `?` turns any error into one.
#[derive(Debug)]
pub struct Failure(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    message: String,
    location: Option<SourceLocation>,
    hint: Option<String>,
    is_broken_pipe: bool,
}

/// The lines that a span touches, and the span within them.
#[derive(Debug)]
struct SourceLocation {
    name: String,
    first_line: usize,
    lines: String,
    span: Range<usize>,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    /// Points at the bytes `span` of `text`, which came from the file or option called `name`.
    pub fn with_location(mut self, name: impl Display, text: &str, span: Range<usize>) -> Self {
        let floor_boundary =
            |offset: usize| (0..=offset.min(text.len())).rfind(|&i| text.is_char_boundary(i)).unwrap_or(0);
        let (start, end) = (floor_boundary(span.start), floor_boundary(span.end.max(span.start)));
        let from = text[..start].rfind('\n').map_or(0, |i| i + 1);
        let to = text[end..].find('\n').map_or(text.len(), |i| end + i);
        self.0.location = Some(SourceLocation {
            name: name.to_string(),
            first_line: 1 + text[..from].matches('\n').count(),
            lines: text[from..to].to_owned(),
            span: start - from..end - from,
        });
        self
    }

    /// An error in `text`, which came from the file or option called `name`.
    pub fn from_source_error(error: eikos::Error, name: impl Display, text: &str) -> Self {
        let span = error.span.range();
        Self::from_error_with_hint(error).with_location(name, text, span)
    }

    /// An error with its hint, where there is no text to point at.
    pub fn from_error_with_hint(error: eikos::Error) -> Self {
        Self(Box::new(Details { message: error.message, hint: error.hint, ..Details::default() }))
    }

    /// Prefixes the message with `context`, which names the part of the work that failed.
    pub fn with_context(mut self, context: impl Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Suggests the fix.
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    /// Whether the reader of standard output has closed it, as `head` does. That is no error.
    pub fn is_closed_pipe(&self) -> bool {
        self.0.is_broken_pipe
    }

    /// Writes the failure to standard error, in colour on a terminal.
    pub fn print_to_stderr(&self) {
        let Details { message, location, hint, .. } = &*self.0;
        let mut group = Group::with_title(Level::ERROR.primary_title(message));
        if let Some(location) = location {
            let snippet = Snippet::source(&location.lines).path(&location.name).line_start(location.first_line);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(location.span.clone())));
        }
        if let Some(hint) = hint {
            group = group.element(Level::HELP.message(hint));
        }
        let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // If standard error is closed too, only the exit status reports the failure.
        let _ = writeln!(std::io::stderr(), "{}", renderer.render(&[group]));
    }
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let mut failure = Self::new(&error);
        let io = (&error as &dyn std::error::Error).downcast_ref::<std::io::Error>();
        failure.0.is_broken_pipe = io.is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe);
        failure
    }
}
