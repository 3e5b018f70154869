//! Decides whether a formula is true at every world of every model.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::queries::validity::ValidityQuery;
//!
//! let report = ValidityQuery::new("B(w(H) > 0) -> K(w(H) > 0)", ["H, T"]).run(&ExecutionOptions::default())?;
//! assert!(report.verdict.is_false());
//! assert!(report.refutation.is_some_and(|refutation| refutation.script.starts_with("outcomes H, T")));
//! # Ok::<(), eikos::queries::validity::ValidityError>(())
//! ```

use std::time::Duration;

use eikos_belief::{Space, Verdict};
use eikos_logic::{Countermodel, Names, Urns, Validity, Vocabulary, decide_validity, reduce};
use eikos_syntax::{Error, Formula, parse_script};

use crate::{Answer, ExecutionOptions, Interrupted, Session};

/// The default of [`ValidityQuery::timeout`].
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A formula, and the urns that it is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValidityQuery {
    /// The formula, in the syntax of scripts.
    pub formula: String,
    /// The arguments of one `outcomes` statement for each urn, such as `a, b, c` or `drug: cured, ill`.
    pub outcomes: Vec<String>,
    /// Whether to compute [`ValidityReport::reduced`].
    pub reduce: bool,
    /// The duration of the search after which the verdict is undecided.
    pub timeout: Duration,
}

/// The result of a [`ValidityQuery`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValidityReport {
    /// Whether the formula is valid.
    pub verdict: Verdict,
    /// The equivalent formula without dynamic operators, if it was requested.
    pub reduced: Option<Formula>,
    /// A model in which the formula fails. It is present exactly if the verdict is false.
    pub refutation: Option<Refutation>,
}

/// A countermodel, as data and as a script.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refutation {
    /// The worlds and their plausibilities.
    pub countermodel: Countermodel,
    /// A script that declares the model and checks the formula. It has been run, and its answer is false.
    pub script: String,
}

/// Why a [`ValidityQuery`] failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ValidityError {
    /// An entry of [`ValidityQuery::outcomes`] is invalid.
    #[error("{error}")]
    Outcomes {
        /// The `outcomes` statement that the span of `error` refers to.
        statement: String,
        /// The cause.
        error: Error,
    },
    /// [`ValidityQuery::outcomes`] is empty.
    #[error("`outcomes` must declare at least one outcome")]
    NoOutcomes,
    /// [`ValidityQuery::formula`] is invalid. The span refers to its text.
    #[error(transparent)]
    Formula(Error),
    /// The formula exceeds a limit of the decision procedure.
    #[error(transparent)]
    Model(#[from] eikos_belief::Error),
    /// The script of a countermodel did not refute the formula, which is a bug in Eikos.
    #[error("the countermodel that was found does not refute the formula when it is run")]
    UnconfirmedCountermodel,
    /// The execution options stopped the query.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl ValidityQuery {
    /// Creates a query for `formula` over one urn for each entry of `outcomes`.
    pub fn new(formula: impl Into<String>, outcomes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let outcomes = outcomes.into_iter().map(Into::into).collect();
        Self { formula: formula.into(), outcomes, reduce: false, timeout: DEFAULT_TIMEOUT }
    }

    /// Proves the formula valid, or finds a countermodel.
    ///
    /// # Errors
    ///
    /// Returns a [`ValidityError`] if an input is invalid or too large, or if `options` interrupt the search.
    pub fn run(&self, options: &ExecutionOptions) -> Result<ValidityReport, ValidityError> {
        options.run(|| self.decide_validity())?
    }

    fn decide_validity(&self) -> Result<ValidityReport, ValidityError> {
        let (space, declarations) = self.declare_outcomes()?;
        let formula: Formula = self.formula.parse().map_err(ValidityError::Formula)?;
        let names = Names::default();
        let mut urns = Urns::new(&space, &names);
        let sentence = urns.resolve(&formula).map_err(ValidityError::Formula)?;
        let reduced = self.reduce.then(|| reduce(&mut urns, &formula)).transpose().map_err(ValidityError::Formula)?;
        let (verdict, refutation) = match decide_validity(&space, &sentence, self.timeout)? {
            Validity::Valid => (Verdict::True, None),
            Validity::Undecided(reason) => (Verdict::Undecided(reason), None),
            Validity::Refuted(countermodel) => {
                let script = format!("{declarations}{}check {formula}\n", format_countermodel(&space, &countermodel));
                confirm_refutation(&script)?;
                (Verdict::False, Some(Refutation { countermodel, script }))
            }
        };
        Ok(ValidityReport { verdict, reduced, refutation })
    }

    /// Returns the space, and the statements that declare it.
    fn declare_outcomes(&self) -> Result<(Space, String), ValidityError> {
        let (mut session, mut declarations) = (Session::new(), String::new());
        for list in &self.outcomes {
            let line = format!("outcomes {}", list.replace('\n', " "));
            let locate_error = |error| ValidityError::Outcomes { statement: line.clone(), error };
            for statement in parse_script(&line).map_err(locate_error)? {
                session.execute(&statement).map_err(locate_error)?;
                declarations += &format!("{statement}\n");
            }
        }
        Ok((session.space().ok_or(ValidityError::NoOutcomes)?.clone(), declarations))
    }
}

/// Formats the `world` and `plausibility` statements, with world names that no outcome has.
fn format_countermodel(space: &Space, countermodel: &Countermodel) -> String {
    let mut prefix = String::from("m");
    while (0..space.outcome_count()).any(|outcome| space.outcome_name(outcome).starts_with(&prefix)) {
        prefix.push('_');
    }
    let (mut script, mut table) = (String::new(), Vec::new());
    for ((world, value), number) in countermodel.worlds.iter().zip(1..) {
        let weights: Vec<_> = world.iter().map(ToString::to_string).collect();
        script += &format!("world {prefix}{number} = ({})\n", weights.join(", "));
        table.push(format!("{prefix}{number}: {value}"));
    }
    script + &format!("plausibility table ({})\n", table.join(", "))
}

fn confirm_refutation(script: &str) -> Result<(), ValidityError> {
    match Session::new().run(script).as_ref().map(|transcript| &transcript.answers[..]) {
        Ok([.., Answer::Check { verdict: Verdict::False, .. }]) => Ok(()),
        _ => Err(ValidityError::UnconfirmedCountermodel),
    }
}
