//! The statements about a plausibility measure on states.

mod answer;
mod ask;
mod build;
mod change;
mod declare;

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use eikos_decision::Gamble;
use eikos_logic::{Evaluator, Names, OnStates, Vocabulary};
use eikos_plausibility::finite::{AnyMeasure, Normally, system_z};
use eikos_plausibility::{Event, States};
use eikos_syntax::{Entries, Error, Formula, Name, Span, Statement, StatementKind as S};

pub use self::answer::{AxiomViolation, MeasureSummary, MeasureValue, StateSet};
pub use self::ask::MAX_RANKED;
pub use self::declare::MAX_DEFAULTS;
use super::decisions::Acts;
use super::{Reply, Settings};

/// The maximum memory for the events of one measure, or of all the defaults, names or acts.
pub const MAX_EVENT_BYTES: usize = 1 << 30;

/// States or atoms, a measure on them, and how it has changed. Cloning is cheap.
#[derive(Clone, Default)]
pub(super) struct Measures {
    domain: Arc<Vec<Name>>,
    states: Option<Arc<States>>,
    names: Arc<Names<Event, Infallible>>,
    defaults: Arc<Vec<Normally>>,
    /// The statement that each default is an instance of.
    sources: Arc<Vec<Arc<str>>>,
    acts: Acts<Gamble>,
    /// The declared measure. By default it is the uniform ranking, built lazily.
    prior: OnceLock<AnyMeasure>,
    /// The statements that declared it.
    declarations: Vec<Arc<Statement>>,
    /// The measure, once anything has changed it.
    changed: Option<AnyMeasure>,
    /// The statements that changed it.
    changes: Arc<Vec<Arc<Statement>>>,
}

/// Returns a function that attaches `span` to an error of the model.
fn error_at<E: std::fmt::Display>(span: Span) -> impl Fn(E) -> Error {
    move |error| Error::new(span, error)
}

impl Measures {
    /// Each statement completes all fallible work before it changes a field.
    pub fn execute(&mut self, statement: &Statement, settings: &Settings) -> Result<Reply, Error> {
        let (span, mut reply) = (statement.span, Reply::default());
        match &statement.kind {
            S::States(names) => self.declare_states(names, span)?,
            S::Atoms(atoms) => self.declare_atoms(atoms, span)?,
            S::Domain(individuals) => self.declare_domain(individuals, span)?,
            S::Let(name, definition) => self.define_name(name, definition)?,
            S::Default(conclusion, given) => {
                reply.notes.extend(self.add_default(conclusion, given.as_ref(), statement)?)
            }
            S::Act(name, entries) => self.declare_act(name, entries, span)?,
            S::Plausibility(measure) => {
                self.prior = self.build_measure(measure, span, settings)?.into();
                self.declarations = vec![Arc::new(statement.clone())];
                self.reset();
            }
            S::Conditioning(_) | S::Compare(_) => self.configure(statement)?,
            S::Announce(_)
            | S::Combine(_)
            | S::Revise(_)
            | S::Update(_)
            | S::Spohn(..)
            | S::Jeffrey(_)
            | S::Report(_)
            | S::Step(_) => {
                self.changed = Some(self.apply_change(statement)?);
                Arc::make_mut(&mut self.changes).push(Arc::new(statement.clone()));
            }
            S::Reset => self.reset(),
            S::Check(formula) => return self.answer_check(formula, false),
            S::Assert(formula) => return self.answer_check(formula, true),
            S::Value(formula, given) => reply.answer = Some(self.answer_value(formula, given.as_ref())?),
            S::Axiom(axiom) => reply.answer = Some(self.answer_axiom(*axiom, span)?),
            S::Show => reply.answer = Some(self.answer_show(span)?),
            S::Decide(rule, None) => reply.answer = Some(self.answer_decide(*rule, span)?),
            S::Decide(..) => {
                return Err(Error::new(span, "`within` is for a model that learns from draws").hint("leave it out"));
            }
            _ => {
                return Err(Error::new(span, "this statement is about urns and draws, and this model has states")
                    .hint("change it with `announce` or `report`, and ask with `check`, `value` or `show`"));
            }
        }
        Ok(reply)
    }

    pub fn list_names(&self) -> Vec<String> {
        let defined = self.names.sorted_names().into_iter().map(|name| Name::from(name).to_string());
        self.states.iter().flat_map(|states| states.names().iter().cloned()).chain(defined).collect()
    }

    pub fn states(&self, span: Span) -> Result<&States, Error> {
        self.shared_states(span).map(Arc::as_ref)
    }

    fn shared_states(&self, span: Span) -> Result<&Arc<States>, Error> {
        let create_error =
            || Error::new(span, "no states are declared").hint("begin with `states a, b` or `atoms bird, flies`");
        self.states.as_ref().ok_or_else(create_error)
    }

    pub fn measure(&self, span: Span) -> Result<&AnyMeasure, Error> {
        if let Some(measure) = self.changed.as_ref().or(self.prior.get()) {
            return Ok(measure);
        }
        let uniform = self.rank_by_defaults(&[], span)?;
        Ok(self.prior.get_or_init(|| uniform))
    }

    fn rank_by_defaults(&self, defaults: &[Normally], span: Span) -> Result<AnyMeasure, Error> {
        system_z(self.states(span)?.state_count(), defaults).map(AnyMeasure::from).map_err(|conflict| {
            let mut sources: Vec<_> = conflict.iter().filter_map(|&index| self.sources.get(index)).collect();
            sources.dedup();
            let sources = eikos_syntax::format_list(sources);
            Error::new(span, format_args!("the defaults are inconsistent: no state is possible under {sources}"))
                .hint("drop one of them, or narrow its condition")
        })
    }

    fn vocabulary(&self, span: Span) -> Result<OnStates<'_>, Error> {
        Ok(OnStates::new(self.states(span)?, &self.names))
    }

    /// Returns the states at which `formula` holds in the current model.
    fn evaluate_event(&self, formula: &Formula) -> Result<Event, Error> {
        let sentence = self.vocabulary(formula.span)?.resolve(formula)?;
        if let Some(event) = sentence.as_set() {
            return Ok(event);
        }
        let extension =
            Evaluator::default().extension(self.measure(formula.span)?, &sentence).map_err(error_at(formula.span))?;
        extension.as_exact().cloned().map_err(error_at(formula.span))
    }

    fn evaluate_entries<V, W>(
        &self,
        entries: &Entries<V>,
        read: impl Fn(&V, Span) -> Result<W, Error>,
    ) -> Result<Vec<(Event, W)>, Error> {
        entries.last().map_or(Ok(()), |(last, _)| self.check_memory_limit(entries.len(), last.span))?;
        entries.iter().map(|(formula, value)| Ok((self.evaluate_event(formula)?, read(value, formula.span)?))).collect()
    }

    fn check_memory_limit(&self, events: usize, span: Span) -> Result<(), Error> {
        let size = self.states(span)?.state_count();
        let limit = MAX_EVENT_BYTES / size.div_ceil(8);
        let to_error =
            || Error::new(span, format_args!("this takes {events} sets of {size} states, and the limit is {limit}"));
        (events <= limit).then_some(()).ok_or_else(to_error)
    }

    fn reset(&mut self) {
        (self.changed, self.changes) = (None, Arc::default());
    }
}
