//! The result of reading tables.

use std::fmt;
use std::sync::Arc;

use eikos_text::{Error, format_list};

use crate::clusters::ClusterSums;
use crate::error::create_row_error;

/// What tables of draws hold. Every urn has all the outcomes seen in any.
#[derive(Clone, Debug)]
pub struct Counts {
    /// The urns, in their stated order or else in natural order; none if there is one and it has no name.
    pub urns: Vec<Label>,
    /// The outcomes, in their stated order or else in natural order.
    pub outcomes: Vec<Label>,
    /// `None` if the order of `urns` is stated by the user, the file or numbers in the names; else how to state it.
    pub urn_order_hint: Option<String>,
    /// The same for the order of `outcomes`.
    pub outcome_order_hint: Option<String>,
    /// One data set, or with [`Request::each`](crate::Request::each) one for each value, ordered like the urns.
    pub groups: Vec<Group>,
    /// The columns that name the urns.
    pub urn_variables: Vec<Variable>,
    /// The columns that name the outcomes.
    pub outcome_variables: Vec<Variable>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

impl Counts {
    /// Every count of a data set, urn by urn.
    pub fn dense(&self, group: &Group) -> Vec<u64> {
        let mut dense = vec![0; self.urns.len().max(1) * self.outcomes.len()];
        group.counts.iter().for_each(|&(index, count)| dense[index] = count);
        dense
    }
}

/// A column that names the urns or the outcomes, alone or with others.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name of the column.
    pub name: String,
    /// Its values, in their stated order or else in natural order.
    pub values: Vec<String>,
    /// The index of its value for each urn, or for each outcome.
    pub value_indices: Vec<usize>,
    /// `None` if the order of `values` is stated; else how to state it.
    pub order_hint: Option<String>,
}

/// One data set.
#[derive(Clone, Debug, Default)]
pub struct Group {
    /// Its value in the column [`Request::each`](crate::Request::each).
    pub name: Option<String>,
    /// Its counts, each at the index urn × outcomes + outcome, in order. Those not listed are 0.
    pub counts: Vec<(usize, u64)>,
    /// The sums over its clusters; `None` if the draws are independent, or no urn has two clusters.
    pub clusters: Option<ClusterSums>,
}

/// An urn, an outcome or a data set, and where it first appears.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Its name.
    pub name: String,
    /// The file.
    pub file: Arc<str>,
    /// The row, from 1; or 0 if the user or the file's schema declares it.
    pub row: u64,
}

impl Label {
    /// An error about its first row.
    pub fn create_error(&self, message: impl fmt::Display) -> Error {
        create_row_error(&self.file, self.row, message)
    }
}

/// Something about how a table was read that could otherwise mislead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The number of rows or counts left out because a cell was empty or marked as missing.
    Skipped(u64),
    /// The number of rows above the header that were skipped as titles.
    Titles(usize),
    /// The number of rows skipped because they repeat the header.
    RepeatedHeaders(u64),
    /// The number of rows skipped because a workbook declares them to be totals.
    TotalsRows(usize),
    /// Each row counted once, although these unused columns hold whole numbers.
    UnusedIntegers(Vec<String>),
    /// These columns of a wide table hold words, and were left out.
    Remarks(Vec<String>),
    /// These columns of a wide table are not among the listed outcomes, and were left out.
    UnlistedColumns(Vec<String>),
    /// An answer depends on this order of a table's urns or outcomes.
    Order(Vec<String>),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Skipped(1) => f.write_str("1 empty or missing cell was skipped."),
            Self::Skipped(count) => write!(f, "{count} empty or missing cells were skipped."),
            Self::Titles(1) => f.write_str("1 row above the header was skipped."),
            Self::Titles(count) => write!(f, "{count} rows above the header were skipped."),
            Self::RepeatedHeaders(1) => f.write_str("1 row that repeats the header was skipped."),
            Self::RepeatedHeaders(count) => write!(f, "{count} rows that repeat the header were skipped."),
            Self::TotalsRows(1) => f.write_str("1 totals row was skipped."),
            Self::TotalsRows(count) => write!(f, "{count} totals rows were skipped."),
            Self::Remarks(columns) => write!(f, "The words in {} were skipped.", format_list(columns)),
            Self::UnlistedColumns(columns) => {
                write!(f, "Skipped, as not among the outcomes: {}.", format_list(columns))
            }
            Self::UnusedIntegers(columns) => {
                let columns = format_list(columns);
                write!(f, "Each row counted as one draw. If counts are in {columns}, name that column as the `count`.")
            }
            Self::Order(names) => write!(f, "The order used is {}.", format_list(names)),
        }
    }
}
