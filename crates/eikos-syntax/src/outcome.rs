//! References to outcomes.

use crate::{Name, Span};

/// `H`, or `drug.cured`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The urn, where one is written.
    pub urn: Option<Name>,
    /// The outcome within it.
    pub name: Name,
}

impl Outcome {
    /// The source location of the whole reference.
    pub fn span(&self) -> Span {
        self.urn.as_ref().unwrap_or(&self.name).span.to(self.name.span)
    }
}

impl From<Name> for Outcome {
    fn from(name: Name) -> Self {
        Self { urn: None, name }
    }
}
