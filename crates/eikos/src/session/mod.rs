//! Runs statements, and returns typed answers.

mod answer;
mod attitude;
mod decisions;
mod learning;
mod measures;
mod note;

use std::path::PathBuf;

use eikos_belief::check::Unchecked;
use eikos_belief::{Model, Progress, Rational, Region, Space, Term, record_proofs};
use eikos_plausibility::States;
use eikos_plausibility::finite::AnyMeasure;
use eikos_syntax::{Error, Formula, Span, Statement, StatementKind as S, parse_script};

pub use self::answer::{Answer, Belief, DEFAULT_WITHIN, Query, Reply, Show, Transcript};
use self::decisions::Acts;
use self::learning::Learning;
use self::measures::Measures;
pub use self::measures::{
    AxiomViolation, MAX_DEFAULTS, MAX_EVENT_BYTES, MAX_RANKED, MeasureSummary, MeasureValue, StateSet,
};
pub use self::note::{Explanation, Note, Residual, WorldSet};

/// A model, and the names declared so far. Cloning is cheap, and a statement that fails changes nothing.
#[derive(Clone, Default)]
pub struct Session {
    /// The options that no statement sets.
    pub settings: Settings,
    learning: Learning,
    /// The acts that pay on the next draw.
    acts: Acts<Term>,
    /// The model, if it has states in place of urns.
    measures: Option<Measures>,
}

/// The options of a [`Session`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The directory that relative paths are resolved against.
    pub base_directory: PathBuf,
    /// A table to read in place of the one that `urns from` or `observe from` names.
    pub data: Option<PathBuf>,
    /// Whether replies carry explanations, which may cost more work than the answers.
    pub explain: bool,
    /// Whether replies carry the proofs that the checker verified.
    pub keeps_proofs: bool,
    /// Whether `test` and `estimate` rest on anytime strengths, so that they may be asked after every draw.
    pub anytime: bool,
    /// The number of tests that the caller will adjust for, which sets how small a resampled p-value can be.
    pub family_size: Option<usize>,
    /// Whether each test is one of many, so that resampling stops as soon as its finding is clear.
    pub is_batch: bool,
    /// Called with the number of resamples that a test has drawn, and their maximum number.
    pub resampling_progress: Option<Progress>,
    /// Called with the number of worlds that a scan of a grid has evaluated, and their total number.
    pub scan_progress: Option<Progress>,
}

impl Settings {
    /// Reads the table of a `constraints`, `mixture` or `near` formula.
    #[cfg(feature = "files")]
    fn read_region(&self, formula: &Formula, space: &Space) -> Result<Region, Error> {
        crate::table::read_region(formula, space, &self.base_directory)
    }

    #[cfg(not(feature = "files"))]
    fn read_region(&self, formula: &Formula, _: &Space) -> Result<Region, Error> {
        Err(create_files_disabled_error(formula.span))
    }
}

/// Returns the reply of `work` with what it rests on. A near or exact tie depends on the data, so it gets a note too.
fn attach_proofs(keeps_proofs: bool, work: impl FnOnce() -> Result<Reply, Error>) -> Result<Reply, Error> {
    let (reply, proofs) = record_proofs(keeps_proofs, work);
    let mut reply = Reply { proofs, ..reply? };
    let ties = reply.proofs.unchecked.iter().filter(|step| matches!(step, Unchecked::Tie | Unchecked::TinyDifference));
    reply.notes.extend(ties.copied().map(Note::Unchecked));
    Ok(reply)
}

impl Session {
    /// Creates a session in which nothing is declared.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `statement`.
    ///
    /// # Errors
    ///
    /// If it uses an undeclared name, does not apply to the model, cannot read its file or exceeds a limit. The session
    /// is then unchanged. A question that cannot be decided is no error; see [`Answer::undecided_reason`].
    pub fn execute(&mut self, statement: &Statement) -> Result<Reply, Error> {
        attach_proofs(self.settings.keeps_proofs, || self.dispatch_statement(statement))
    }

    fn dispatch_statement(&mut self, statement: &Statement) -> Result<Reply, Error> {
        let span = statement.span;
        match (&statement.kind, &mut self.measures) {
            #[cfg(not(feature = "files"))]
            (S::UrnsFrom(_) | S::ObserveFrom(_), _) => Err(create_files_disabled_error(span)),
            (_, Some(measures)) => measures.execute(statement, &self.settings),
            (S::States(_) | S::Atoms(_) | S::Domain(_), None) if self.learning.space(span).is_ok() => {
                Err(Error::new(span, "a model has urns or states, and this one has urns").hint("use another script"))
            }
            (S::States(_) | S::Atoms(_) | S::Domain(_), None) => {
                let mut measures = Measures::default();
                let reply = measures.execute(statement, &self.settings)?;
                self.measures = Some(measures);
                Ok(reply)
            }
            (S::Act(name, entries), None) => {
                self.acts.declare(name, decisions::resolve_act(name, entries, self.learning.space(span)?, span)?);
                Ok(Reply::default())
            }
            (S::Decide(rule, within), None) => {
                let model = self.learning.model(span, &self.settings)?;
                decisions::decide(model, &self.acts, *rule, within.as_ref(), span).map(Reply::from)
            }
            (_, None) => self.learning.execute(statement, &self.settings),
        }
    }

    /// Runs `script`, and returns its answers with their notes.
    ///
    /// # Errors
    ///
    /// If `script` does not parse, or as for [`Session::execute`]. The session is then as it was before the script.
    pub fn run(&mut self, script: &str) -> Result<Transcript, Error> {
        let (mut next, mut transcript) = (self.clone(), Transcript::default());
        for statement in parse_script(script)? {
            transcript.push_reply(statement.line, next.execute(&statement)?);
        }
        *self = next;
        Ok(transcript)
    }

    /// Decides whether `formula` is known, believed or neither: an [`Answer::Ask`], or on states an [`Answer::Attitude`].
    ///
    /// # Errors
    ///
    /// If nothing is declared, or `formula` has an undeclared name or a table that cannot be read.
    pub fn ask(&self, formula: &Formula) -> Result<Reply, Error> {
        match &self.measures {
            Some(measures) => measures.answer_ask(formula),
            None => attach_proofs(self.settings.keeps_proofs, || self.learning.ask(formula, &self.settings)),
        }
    }

    /// Returns the reply to `range w(o) within k` for each outcome, where k is `within`. They are computed in parallel.
    ///
    /// # Errors
    ///
    /// If no urn is declared, or `within` is less than 1 or too large.
    pub fn compute_weight_ranges(&self, within: &Rational) -> Result<Vec<Reply>, Error> {
        self.learning.compute_weight_ranges(within, &self.settings)
    }

    /// Returns an [`Answer::Estimate`] of each outcome's weight, by [`Procedure::estimate_weights`](eikos_stats::Procedure::estimate_weights).
    ///
    /// # Errors
    ///
    /// If no urn is declared, or anytime estimates are asked of draws that are known only as sets or events.
    pub fn estimate_weights(&self) -> Result<Vec<Reply>, Error> {
        self.learning.estimate_weights(&self.settings)
    }

    /// Returns the worlds where `formula` holds, or `None` if it has knowledge, belief or updates and so depends on the model.
    ///
    /// # Errors
    ///
    /// If no urn is declared, or `formula` has an undeclared name or a table that cannot be read.
    pub fn resolve_region(&self, formula: &Formula) -> Result<Option<Region>, Error> {
        self.learning.resolve_region(formula, &self.settings)
    }

    /// The urns and the parameters, if any urn is declared.
    pub fn space(&self) -> Option<&Space> {
        self.learning.get_full_space(Span::default()).ok()
    }

    /// The current learning model.
    ///
    /// # Errors
    ///
    /// If no urn is declared, or the map does not fit the urns and worlds.
    pub fn model(&self) -> Result<&Model, Error> {
        self.learning.model(Span::default(), &self.settings)
    }

    /// Lists every name that a formula may use, in the syntax of scripts.
    pub fn list_names(&self) -> Vec<String> {
        self.measures.as_ref().map_or_else(|| self.learning.list_names(), Measures::list_names)
    }

    /// The states, and the current measure on them, if the model has states in place of urns.
    pub fn measure(&self) -> Option<(&States, &AnyMeasure)> {
        let measures = self.measures.as_ref()?;
        measures.states(Span::default()).ok().zip(measures.measure(Span::default()).ok())
    }
}

#[cfg(not(feature = "files"))]
fn create_files_disabled_error(span: Span) -> Error {
    Error::new(span, "this build of Eikos cannot read files").hint("enable the feature `files` of the crate `eikos`")
}
