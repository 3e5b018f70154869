//! Caveats and explanations that accompany an answer.

use std::fmt;

use eikos_belief::check::Unchecked;
use eikos_belief::{Constraint, Maximiser};
use eikos_syntax::Formula;

/// A caveat without which an answer could mislead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// About how a table was read.
    #[cfg(feature = "files")]
    Table(crate::table::Note),
    /// These listed worlds start at plausibility 0.
    StartAtZero(Vec<String>),
    /// Every world is at plausibility 0.
    AllAtZero,
    /// The question is about knowledge and belief alone, and has this truth value.
    GlobalFormula(bool),
    /// A conditional belief holds only because its condition is impossible.
    Vacuous,
    /// The formula fails in this state.
    FailsIn(String),
    /// A default was stated under a measure that does not use it.
    UnusedDefault,
    /// A range has one value only, since the grid with this number of steps has no other in it.
    CoarseGrid(u64),
    /// A finding or an interval about a mean rests on these being the least and the greatest possible outcome.
    MeanExtremes(String, String),
    /// The answer rests on this step, which the independent checker does not cover.
    Unchecked(Unchecked),
    /// A Bayes factor treats draws that came in clusters as independent.
    PooledBayesFactor,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            #[cfg(feature = "files")]
            Self::Table(note) => note.fmt(f),
            Self::StartAtZero(worlds) => {
                write!(
                    f,
                    "Plausibility starts at 0 for {}, and no draw can raise it.",
                    eikos_syntax::format_list(worlds)
                )
            }
            Self::FailsIn(state) => write!(f, "It fails in the state `{state}`."),
            Self::UnusedDefault => f.write_str("Defaults take effect with `plausibility system_z`."),
            Self::AllAtZero => f.write_str("Every world has plausibility 0, so they all tie."),
            Self::GlobalFormula(truth) => {
                write!(
                    f,
                    "A question about K or B is simply true or false, and this one is {truth}. Its strength says nothing about the data."
                )
            }
            Self::MeanExtremes(min, max) => {
                write!(f, "This assumes that no value below {min} or above {max} could occur.")
            }
            Self::Unchecked(step) => write!(f, "This rests on {step}, which the independent checker does not cover."),
            Self::PooledBayesFactor => f.write_str(
                "Bayes factors are those of the pooled counts, and overstate the evidence if clusters differ.",
            ),
            Self::Vacuous => f.write_str("A conditional belief here holds only because its condition is impossible."),
            Self::CoarseGrid(steps) => {
                write!(
                    f,
                    "The grid's step of 1/{steps} is wider than the plausible range, so answers may reflect the grid more than the data. Use a finer grid, or none."
                )
            }
        }
    }
}

/// Part of the reason for an answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explanation {
    /// A shorthand, and the linear constraints that it expands to.
    Expansion(Formula, Vec<Constraint>),
    /// A most plausible world of a set, or `None` if the set is empty.
    Maximiser(WorldSet, Option<Maximiser>),
    /// The cells that depart most from a contradicted independence, the furthest first.
    Residuals(Vec<Residual>),
}

/// How far one cell of a table is from independence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// The value of each variable, such as `hair = blond`.
    pub cell: Vec<String>,
    /// Its count.
    pub observed: f64,
    /// The count that the margins imply.
    pub expected: f64,
    /// Their difference in standard errors: Haberman's adjusted residual.
    pub adjusted: f64,
}

/// The set of worlds that an [`Explanation::Maximiser`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldSet {
    /// Every possible world.
    All,
    /// The worlds where the question's formula has this truth value.
    Formula(bool),
    /// The worlds that satisfy the condition of a belief within the question.
    Belief {
        /// The index of the belief in order of evaluation, if there are several.
        index: Option<usize>,
        /// The truth value of its claim at those worlds.
        holds: bool,
    },
}
