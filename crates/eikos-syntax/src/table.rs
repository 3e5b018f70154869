//! A table that a statement reads.

use crate::{Layout, Name};

/// A table of draws or counts, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The file.
    pub path: Name,
    /// The clauses after it.
    pub layout: Layout,
}
