//! The answers about a measure on states.

use std::fmt;
use std::sync::Arc;

use eikos_logic::format_event;
use eikos_plausibility::algebra::{Infinitesimal, Rank};
use eikos_plausibility::finite::Bounds;
use eikos_plausibility::{Event, Rational, States};
use eikos_syntax::Statement;

/// The maximum number of named states that a [`StateSet`] displays.
const MAX_DISPLAYED_STATES: usize = 1000;
/// The maximum number of truth assignments that a [`StateSet`] displays.
const MAX_DISPLAYED_ASSIGNMENTS: usize = 8;

/// An event, with the states that name its members.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateSet {
    /// All the states of the model.
    pub states: Arc<States>,
    /// The members.
    pub event: Event,
}

impl PartialEq for StateSet {
    fn eq(&self, other: &Self) -> bool {
        self.event == other.event && self.states.names() == other.states.names()
    }
}

impl Eq for StateSet {}

impl fmt::Display for StateSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let limit = if self.states.has_atoms() { MAX_DISPLAYED_ASSIGNMENTS } else { MAX_DISPLAYED_STATES };
        f.write_str(&format_event(&self.states, &self.event, limit))
    }
}

/// The plausibility of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeasureValue {
    /// A probability or a possibility, or the 0 or 1 of a lexicographic system.
    Number(Rational),
    /// A rank.
    Rank(Rank),
    /// A probability with an infinitesimal part.
    Infinitesimal(Infinitesimal),
    /// Belief and plausibility under a mass function, or the lower and upper probability of a credal set.
    Bounds(Bounds),
    /// The probability at each level of a lexicographic system.
    Levels(Vec<Rational>),
    /// The maximal states of the event under a preference.
    MaximalStates(StateSet),
    /// In a [`MeasureSummary`] of a preference, the length of the longest chain of states that are preferred.
    Depth(usize),
}

impl fmt::Display for MeasureValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(f),
            Self::Rank(value) => value.fmt(f),
            Self::Infinitesimal(value) => value.fmt(f),
            Self::Bounds(value) => value.fmt(f),
            Self::Levels(levels) => {
                write!(f, "({})", Vec::from_iter(levels.iter().map(Rational::to_string)).join(", "))
            }
            Self::MaximalStates(states) => states.fmt(f),
            Self::Depth(depth) => write!(f, "tier {}", depth + 1),
        }
    }
}

/// A counterexample to an axiom.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AxiomViolation {
    /// The violated condition, in terms of the labels of `events`.
    pub reason: &'static str,
    /// Each label with its event.
    pub events: Vec<(&'static str, StateSet)>,
}

/// The description of a measure on states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeasureSummary {
    /// The statements that declared the measure, and then those that changed it.
    pub statements: Vec<Arc<Statement>>,
    /// Sets of states with the value of each state in them, the most plausible first. Under a partial order, states
    /// in different rows may be incomparable.
    pub rows: Vec<(StateSet, MeasureValue)>,
    /// The number of remaining states that are in no row, because there are too many to sort or list.
    pub unlisted_count: usize,
}
