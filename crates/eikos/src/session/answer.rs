//! What statements answer.

use std::fmt;

use eikos_bayes::BayesFactor;
use eikos_belief::{Best, Number, Range, Rational, UndecidedReason, Verdict, World};
use eikos_decision::{Decision, Rule};
use eikos_plausibility::axioms::Axiom;
use eikos_stats::{Estimate, Test};
use eikos_syntax::{Draw, Formula, StatementKind, Term};

use super::{AxiomViolation, Explanation, MeasureSummary, MeasureValue, Note};

/// The k of `range` where none is given.
pub const DEFAULT_WITHIN: i64 = 8;

/// The result of one statement. It is empty for most declarations and updates.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The answer, if the statement was a question.
    pub answer: Option<Answer>,
    /// The caveats.
    pub notes: Vec<Note>,
    /// The reasons for the answer, if [`Settings::explain`](crate::Settings::explain) is set.
    pub explanations: Vec<Explanation>,
    /// The steps that the checker does not cover, and its proofs if [`Settings::keeps_proofs`](crate::Settings) is set.
    pub proofs: eikos_belief::check::Entry,
}

impl Reply {
    /// Returns true if it has no answer, note or explanation.
    pub fn is_empty(&self) -> bool {
        self.answer.is_none() && self.notes.is_empty() && self.explanations.is_empty()
    }
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        Self { answer: Some(answer), ..Self::default() }
    }
}

/// The results of a script. It dereferences to its answers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Transcript {
    /// The answer to each question, in order.
    pub answers: Vec<Answer>,
    /// Each note, with the line number of its statement.
    pub notes: Vec<(usize, Note)>,
    /// Each explanation, with the line number of its statement.
    pub explanations: Vec<(usize, Explanation)>,
}

impl Transcript {
    pub(super) fn push_reply(&mut self, line: usize, reply: Reply) {
        self.answers.extend(reply.answer);
        self.notes.extend(reply.notes.into_iter().map(|note| (line, note)));
        self.explanations.extend(reply.explanations.into_iter().map(|explanation| (line, explanation)));
    }
}

impl std::ops::Deref for Transcript {
    type Target = Vec<Answer>;

    fn deref(&self) -> &Vec<Answer> {
        &self.answers
    }
}

impl std::ops::DerefMut for Transcript {
    fn deref_mut(&mut self) -> &mut Vec<Answer> {
        &mut self.answers
    }
}

impl IntoIterator for Transcript {
    type Item = Answer;
    type IntoIter = std::vec::IntoIter<Answer>;

    fn into_iter(self) -> Self::IntoIter {
        self.answers.into_iter()
    }
}

/// A kind of question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Query {
    /// `check` or `assert`.
    Check,
    /// `best`.
    Best,
    /// `strength`, anytime or not.
    Strength,
    /// `fit`.
    Fit,
    /// `range`.
    Range,
    /// `test`.
    Test,
    /// `estimate`.
    Estimate,
    /// `bayes_factor`.
    BayesFactor,
    /// `show`.
    Show,
    /// `value`.
    Value,
    /// `axiom`.
    Axiom,
    /// `decide`.
    Decide,
    /// [`Session::ask`](crate::Session::ask).
    Ask,
}

impl Query {
    /// Returns the keyword of its statement, which is also its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Best => "best",
            Self::Strength => "strength",
            Self::Fit => "fit",
            Self::Range => "range",
            Self::Test => "test",
            Self::Estimate => "estimate",
            Self::BayesFactor => "bayes_factor",
            Self::Show => "show",
            Self::Value => "value",
            Self::Axiom => "axiom",
            Self::Decide => "decide",
            Self::Ask => "ask",
        }
    }
}

/// The answer to a question.
///
/// A truth value that is not proved is a [`Verdict::Undecided`] or a [`Belief::Undecided`] within its answer. Any other
/// question without a proof has [`Answer::Undecided`]. [`Answer::undecided_reason`] covers them all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// `check` or `assert`.
    Check {
        /// Whether the formula holds at every world.
        verdict: Verdict,
        /// A world where it fails, unless it is about knowledge and belief alone and so fails at all.
        witness: Option<World>,
        /// Whether the statement was `assert`.
        asserted: bool,
    },
    /// `best`, with the name of each of its worlds if they are listed.
    Best(Best, Vec<String>),
    /// `strength`: log₁₀(sup Pl(φ) / sup Pl(not φ)).
    Strength(Number),
    /// `fit`: log₁₀(sup Pl(φ) / sup Pl(M)).
    Fit(Number),
    /// `range`.
    Range {
        /// The term.
        term: Term,
        /// The worlds are those at least 1/`within` as plausible as the best.
        within: Rational,
        /// The infimum and supremum of the term over them.
        range: Range,
    },
    /// `test`.
    Test(Test),
    /// `estimate`.
    Estimate {
        /// The term.
        term: Term,
        /// Its maximum-likelihood value and confidence interval.
        estimate: Estimate,
    },
    /// `strength … anytime`.
    AnytimeStrength {
        /// log₁₀ of the average likelihood over sup likelihood(not φ).
        log10: f64,
        /// The finding that this and the strength of `not φ` give.
        test: Test,
    },
    /// `bayes_factor`.
    BayesFactor(Box<BayesFactor>),
    /// `show`.
    Show(Show),
    /// `show`, on states.
    MeasureSummary(MeasureSummary),
    /// `value`.
    Value(MeasureValue),
    /// `axiom`.
    Axiom {
        /// The axiom.
        axiom: Axiom,
        /// A counterexample, if it fails.
        violation: Option<AxiomViolation>,
    },
    /// `decide`.
    Decide {
        /// The rule.
        rule: Rule,
        /// On a learning model, the rule ranged over the worlds at least 1/`within` as plausible as the best.
        within: Option<Rational>,
        /// The names of all the acts.
        acts: Vec<String>,
        /// The score and the status of each.
        decision: Decision,
    },
    /// [`Session::ask`](crate::Session::ask).
    Ask {
        /// The verdict.
        belief: Belief,
        /// log₁₀ of the strength.
        strength: Result<Number, UndecidedReason>,
    },
    /// [`Session::ask`](crate::Session::ask) on states, whose plausibilities need not have a ratio.
    Attitude(Belief),
    /// A question whose numeric answer could not be proved.
    Undecided {
        /// The kind of question.
        query: Query,
        /// The cause.
        reason: UndecidedReason,
    },
}

impl Answer {
    /// Returns the kind of question that it answers.
    pub fn query(&self) -> Query {
        match self {
            Self::Check { .. } => Query::Check,
            Self::Best(..) => Query::Best,
            Self::Strength(_) | Self::AnytimeStrength { .. } => Query::Strength,
            Self::Fit(_) => Query::Fit,
            Self::Range { .. } => Query::Range,
            Self::Test(_) => Query::Test,
            Self::Estimate { .. } => Query::Estimate,
            Self::Show(_) | Self::MeasureSummary(_) => Query::Show,
            Self::BayesFactor(_) => Query::BayesFactor,
            Self::Value(_) => Query::Value,
            Self::Axiom { .. } => Query::Axiom,
            Self::Decide { .. } => Query::Decide,
            Self::Ask { .. } | Self::Attitude(_) => Query::Ask,
            Self::Undecided { query, .. } => *query,
        }
    }

    /// Returns true if it is that of an `assert` whose formula is false.
    pub fn is_failed_assertion(&self) -> bool {
        matches!(self, Self::Check { verdict: Verdict::False, asserted: true, .. })
    }

    /// Returns the reason why any part of it is undecided.
    pub fn undecided_reason(&self) -> Option<UndecidedReason> {
        match self {
            Self::Check { verdict: Verdict::Undecided(reason), .. }
            | Self::Ask { belief: Belief::Undecided(reason), .. }
            | Self::Attitude(Belief::Undecided(reason))
            | Self::Ask { strength: Err(reason), .. }
            | Self::Undecided { reason, .. } => Some(*reason),
            _ => None,
        }
    }
}

/// The attitude of a model to a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belief {
    /// K φ: it follows from the assumptions.
    Known,
    /// B φ, and not K φ.
    Believed,
    /// B not φ, and not K not φ.
    Disbelieved,
    /// K not φ.
    KnownFalse,
    /// Neither B φ nor B not φ.
    Neither,
    /// One of those was undecided.
    Undecided(UndecidedReason),
}

impl fmt::Display for Belief {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Known => "known",
            Self::Believed => "believed",
            Self::Disbelieved => "disbelieved",
            Self::KnownFalse => "known false",
            Self::Neither => "neither",
            Self::Undecided(_) => "not proved",
        })
    }
}

/// The description of a learning model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Show {
    /// Its worlds and its map, as statements.
    pub declarations: Vec<StatementKind>,
    /// The draws, added up, including those that the events reduce to.
    pub draws: Vec<Draw>,
    /// The events observed.
    pub events: Vec<Formula>,
    /// What was announced.
    pub announcements: Vec<Formula>,
    /// The remaining listed worlds, the most plausible first, each with its name and log₁₀ of its fit.
    pub ranked: Vec<(String, World, Number)>,
    /// The best worlds, where there is no list and they are decided.
    pub best: Option<Best>,
}
