//! Events about one draw, which are the arguments of `w`, `odds` and `odds_ratio`.

use crate::{Name, Outcome, Span};

/// A set of outcomes, with its source location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The root of its syntax tree.
    pub kind: EventKind,
    /// Its source location.
    pub span: Span,
}

/// The forms of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// `H`, or `drug.cured`.
    Outcome(Outcome),
    /// `*.yes`: that outcome of each urn in turn.
    EachUrn(Name),
    /// `*` or `urn.*`: each outcome of one urn in turn.
    EachOutcome(Option<Name>),
    /// `variable = value`. `variable = *`, which is each value in turn, has no value.
    Value(Name, Option<Name>),
    /// `not E`.
    Not(Box<Event>),
    /// `E and F and …`.
    And(Vec<Event>),
    /// `E or F or …`.
    Or(Vec<Event>),
}

/// `a, b | c, d = 1`: the two variables of a table, and the conditions that select its strata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariablePair {
    /// The variable of the rows, and that of the columns.
    pub variables: [Name; 2],
    /// Each is an event, or the bare name of a variable that has one stratum for each value.
    pub conditions: Vec<Event>,
}

impl VariablePair {
    pub(crate) fn new(first: &Name, second: &Name) -> Self {
        Self { variables: [first.clone(), second.clone()], conditions: Vec::new() }
    }
}
