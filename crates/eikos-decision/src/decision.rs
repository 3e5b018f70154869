//! The result of a decision rule.

use std::fmt;

use eikos_num::execution::checkpoint;

use crate::{Error, Number, Rational};

/// The value by which a rule compares acts.
#[derive(Clone, Debug, PartialEq)]
pub enum Score {
    /// An expectation, a utility or a regret.
    Single(Number),
    /// One expectation for each level of a lexicographic system.
    Levels(Vec<Rational>),
    /// The lower and the upper expectation.
    Interval(Number, Number),
}

impl fmt::Display for Score {
    /// A precision limits the digits of enclosed numbers.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(10);
        match self {
            Self::Single(number) => write!(f, "{number:.digits$}"),
            Self::Levels(levels) => {
                write!(f, "({})", levels.iter().map(Rational::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Interval(lower, upper) => write!(f, "[{lower:.digits$}, {upper:.digits$}]"),
        }
    }
}

/// Whether an act is optimal, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActStatus {
    /// It is optimal.
    Best,
    /// The act with this index dominates it.
    DominatedBy(usize),
    /// Under each μ some act is better, though no one act is better under all.
    NeverBest,
}

/// The result for one act.
#[derive(Clone, Debug, PartialEq)]
pub struct ActResult {
    /// The score.
    pub score: Score,
    /// Whether the act is optimal.
    pub status: ActStatus,
}

/// The result for each act, in input order.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision(pub Vec<ActResult>);

impl Decision {
    /// Returns the indices of the optimal acts.
    pub fn best(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&act| self.0[act].status == ActStatus::Best).collect()
    }

    /// Builds the decision in which an act is optimal unless another `dominates` it, which must be a strict partial
    /// order. Each rejected act cites an optimal one. One proved dominator decides an act, whatever else is undecided.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `scores` is empty, if `dominates` fails, or if the status of an act is undecided.
    pub fn from_dominance(
        scores: Vec<Score>,
        mut dominates: impl FnMut(usize, usize) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        if scores.is_empty() {
            return Err(Error::Invalid("there is no act to choose".into()));
        }
        // By transitivity, a dominated act is dominated by an undominated one, so only those are compared.
        let (mut undominated, mut dominators) = (Vec::<usize>::new(), vec![None; scores.len()]);
        let mut undecided = Vec::new();
        for act in 0..scores.len() {
            checkpoint();
            let mut is_proved_dominant = |a, b| match dominates(a, b) {
                Err(Error::Undecided(reason)) => {
                    undecided.push((b, reason));
                    Ok(false)
                }
                verdict => verdict,
            };
            for &other in &undominated {
                if is_proved_dominant(other, act)? {
                    dominators[act] = Some(other);
                    break;
                }
            }
            if dominators[act].is_none() {
                for &other in &undominated {
                    dominators[other] = is_proved_dominant(act, other)?.then_some(act);
                }
                undominated.retain(|&other| dominators[other].is_none());
                undominated.push(act);
            }
        }
        if let Some(&(_, reason)) = undecided.iter().find(|(act, _)| dominators[*act].is_none()) {
            return Err(reason.into());
        }
        let status = |act: usize| {
            let last = std::iter::successors(dominators[act], |&dominator| dominators[dominator]).last();
            last.map_or(ActStatus::Best, ActStatus::DominatedBy)
        };
        Ok(Self(scores.into_iter().enumerate().map(|(act, score)| ActResult { score, status: status(act) }).collect()))
    }
}
