//! What a caller asks for.

use std::fmt;

use eikos_text::{Layout, Name};

/// How to read tables of draws or counts.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Which columns hold what.
    pub layout: &'a Layout,
    /// Columns whose values split the rows into data sets over the same urns and outcomes.
    pub each: &'a [Name],
    /// Formats the options that hints suggest, in the syntax of the caller's user.
    pub format_suggestion: fn(&Suggestion) -> String,
    /// Called with the number of bytes counted since the last call.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Request<'a> {
    /// A request for one data set, without progress reports.
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, each: &[], format_suggestion: |suggestion| suggestion.to_string(), progress: &|_| () }
    }
}

/// An option that would settle an ambiguity.
#[derive(Clone, Copy, Debug)]
pub struct Suggestion<'a> {
    /// The option, named as [`Layout`] prints it: `by`, `skip_rows`.
    pub option: &'a str,
    /// The column that the option applies to. The user is to supply the values.
    pub column: Option<&'a str>,
    /// The option's value; empty for a flag, or where the user is to supply it.
    pub value: &'a str,
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.column, self.value) {
            (Some(column), _) => write!(f, "{} {} = FIRST, SECOND, …", self.option, Name::from(column)),
            (None, "") => f.write_str(self.option),
            (None, value) => write!(f, "{} {}", self.option, Name::from(value)),
        }
    }
}
