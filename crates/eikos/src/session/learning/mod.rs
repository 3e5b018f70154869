//! The statements of the learning logic.

mod ask;
mod bayes;
mod clusters;
mod declare;
#[cfg(feature = "files")]
mod equations;
#[cfg(feature = "files")]
mod files;
mod findings;
mod means;
mod parameters;
mod show;
mod variables;

use std::sync::{Arc, OnceLock};

use eikos_belief::{self as belief, Condition, Evidence, Model, Region, Space, Urn, World};
use eikos_logic::{Evaluator, Meaning, Names, Urns, Vocabulary, format_outcome};
use eikos_syntax::{Definition, Error, Formula, Name, Plausibility, Span, Statement};
use eikos_syntax::{StatementKind as S, Term, TermKind, Worlds};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Explanation, Reply, Settings};

type Sentence = eikos_logic::Sentence<Region, Evidence>;

/// Urns, their possible distributions, and what has been learnt of them.
///
/// Each statement does all that can fail before it changes a field.
#[derive(Clone, Default)]
pub(super) struct Learning {
    urns: Arc<Vec<Urn>>,
    urn_names: Arc<FxHashSet<String>>,
    parameters: Arc<Vec<String>>,
    worlds: Option<Worlds>,
    listed: Arc<ListedWorlds>,
    map: Option<Arc<Plausibility>>,
    names: Arc<Names<Region, Evidence>>,
    /// For each name whose definition takes a mean, the urns of those means.
    averaged_urns: Arc<FxHashMap<String, Vec<usize>>>,
    level: eikos_stats::Level,
    bayes: bayes::BayesState,
    /// The clusters of the plain draws, unless all are independent.
    clusters: Option<Arc<eikos_stats::Clusters>>,
    /// Built at first use, so that a long run of declarations takes linear time.
    space: OnceLock<Space>,
    prior: OnceLock<Model>,
    /// The model, once anything has been observed or announced.
    posterior: Option<Model>,
    /// The announcements and events that produced it.
    history: Arc<Vec<S>>,
    /// Whether the worlds that start at 0 have been reported.
    has_reported_zeros: bool,
    /// The urns that tables have declared.
    schemas: Arc<Vec<eikos_logic::TableSchema>>,
    /// The tables of each name that stands for `independent`.
    crosstabs: Arc<FxHashMap<String, Arc<[eikos_logic::Crosstab]>>>,
    /// What `urns from` read, kept for the `observe from` that follows.
    #[cfg(feature = "files")]
    last_table: Option<Arc<(eikos_syntax::Table, crate::table::Counts)>>,
}

/// The worlds that `world` has declared.
#[derive(Clone, Default)]
struct ListedWorlds {
    worlds: Vec<(String, World)>,
    by_name: FxHashMap<String, usize>,
    by_weights: FxHashMap<World, usize>,
}

/// The settings, the span and the partial reply of the statement that is being executed.
struct ExecutionContext<'a> {
    settings: &'a Settings,
    span: Span,
    reply: Reply,
}

impl<'a> ExecutionContext<'a> {
    fn new(settings: &'a Settings, span: Span) -> Self {
        Self { settings, span, reply: Reply::default() }
    }

    fn locate_error(&self, error: belief::Error) -> Error {
        Error::new(self.span, error)
    }
}

impl Learning {
    pub fn execute(&mut self, statement: &Statement, settings: &Settings) -> Result<Reply, Error> {
        #[cfg(feature = "files")]
        if let Some(mut next) = self.declare_equation_parameters(statement, settings)? {
            let reply = next.execute(statement, settings)?;
            *self = next;
            return Ok(reply);
        }
        let context = &mut ExecutionContext::new(settings, statement.span);
        match &statement.kind {
            S::Outcomes(urn, outcomes) => self.declare_urn(urn.as_ref(), outcomes, context)?,
            S::Parameters(names) => self.declare_parameters(names, context)?,
            S::Variable(declaration) => self.declare_variable(declaration, context)?,
            S::Worlds(worlds) => self.declare_worlds(*worlds, context)?,
            S::World(name, weights) => self.declare_world(name, weights, context)?,
            S::Plausibility(map) => self.declare_map(map, context)?,
            S::Let(name, definition) => self.define_name(name, definition, context)?,
            #[cfg(feature = "files")]
            S::UrnsFrom(table) => self.declare_urns_from(table, context)?,
            #[cfg(feature = "files")]
            S::ObserveFrom(table) => self.observe_from(table, context)?,
            S::Observe(draws) => {
                self.observe(&self.with_vocabulary(context, |urns| urns.resolve_draws(draws))?, context)?
            }
            S::ObserveEvent(event) => {
                self.observe(&self.with_vocabulary(context, |urns| urns.resolve_event(event))?, context)?;
                Arc::make_mut(&mut self.history).push(statement.kind.clone());
            }
            S::Announce(formula) => {
                self.announce(formula, context)?;
                Arc::make_mut(&mut self.history).push(statement.kind.clone());
            }
            S::Reset => self.reset(),
            S::Check(formula) => self.answer_check(formula, false, context)?,
            S::Assert(formula) => self.answer_check(formula, true, context)?,
            S::Best => self.answer_best(context)?,
            S::Strength(formula) => self.answer_strength(formula, context)?,
            S::Fit(formula) => self.answer_fit(formula, context)?,
            S::Range(term, within) => self.answer_range(term, within.as_ref(), context)?,
            S::Level(level) => self.set_level(level, context)?,
            S::Prior(lists) => self.set_prior(lists, context)?,
            S::Precision(precision) => self.set_precision(precision, context)?,
            S::BayesFactor(formula) => self.answer_bayes_factor(formula, context)?,
            S::Test(formula) => self.answer_test(formula, context)?,
            S::AnytimeStrength(formula) => self.answer_anytime_strength(formula, context)?,
            S::Estimate(term) => self.answer_estimate(term, settings.anytime, context)?,
            S::AnytimeEstimate(term) => self.answer_estimate(term, true, context)?,
            S::Clusters(cluster_counts, products) => self.declare_clusters(cluster_counts, products, context)?,
            S::Show => self.answer_show(context)?,
            _ => {
                return Err(Error::new(
                    statement.span,
                    "this statement is about a measure on states, and none are declared",
                )
                .hint("begin with `states a, b` or `atoms bird, flies`, in place of `outcomes`"));
            }
        }
        if !self.has_reported_zeros && self.prior.get().is_some() {
            self.has_reported_zeros = true;
            context.reply.notes.extend(self.find_zero_plausibility_worlds());
        }
        Ok(std::mem::take(&mut context.reply))
    }

    pub fn list_names(&self) -> Vec<String> {
        let space = self.space(Span::default()).ok();
        let outcomes =
            space.iter().flat_map(|space| (0..space.outcome_count()).map(|o| format_outcome(space, o).to_string()));
        outcomes.chain(self.names.sorted_names().into_iter().map(|name| Name::from(name).to_string())).collect()
    }

    /// Calls `resolve` with the current vocabulary, and records the expansion of each shorthand that it meets.
    fn with_vocabulary<T>(
        &self,
        context: &mut ExecutionContext,
        resolve: impl FnOnce(&mut Urns) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (space, settings) = (self.get_full_space(context.span)?, context.settings);
        let tables = |formula: &Formula, space: &Space| settings.read_region(formula, space);
        let mut urns = Urns::new(space, &self.names).with_tables(&tables).with_schemas(&self.schemas);
        let result = resolve(&mut urns)?;
        #[cfg(feature = "files")]
        context
            .reply
            .notes
            .extend(urns.used_orders.drain(..).map(|names| super::Note::Table(crate::table::Note::Order(names))));
        for (formula, region) in urns.expansions.iter().filter(|_| settings.explain) {
            if let Some(constraints) = region.conjuncts().iter().map(Region::as_constraint).collect() {
                context.reply.explanations.push(Explanation::Expansion(formula.clone(), constraints));
            }
        }
        Ok(result)
    }

    fn resolve_formula(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<Sentence, Error> {
        self.with_vocabulary(context, |urns| urns.resolve(formula))
    }

    fn define_name(
        &mut self,
        name: &Name,
        definition: &Definition,
        context: &mut ExecutionContext,
    ) -> Result<(), Error> {
        if self.listed.by_name.contains_key(name.as_str()) {
            return Err(Error::new(name.span, format_args!("`{name}` is the name of a world")).hint("choose another"));
        }
        if self.parameters.iter().any(|parameter| parameter == name.as_str()) {
            return Err(Error::new(name.span, format_args!("`{name}` is a parameter")).hint("choose another name"));
        }
        let is_term = |term: &Term| match &term.kind {
            TermKind::Name(other) => self
                .names
                .get(other.as_str())
                .map_or(other.as_str() == "mean", |meaning| matches!(meaning, Meaning::Term(_))),
            _ => true,
        };
        let mut crosstabs = None;
        let meaning = self.with_vocabulary(context, |urns| match definition {
            Definition::Term(term) => urns.resolve_term(term).map(Meaning::Term),
            Definition::Formula(formula) if let Some(term) = formula.reinterpret_as_term().filter(is_term) => {
                urns.resolve_term(&term).map(Meaning::Term)
            }
            Definition::Formula(formula) => {
                let sentence = urns.resolve(formula)?;
                crosstabs = self.select_crosstabs(formula, std::mem::take(&mut urns.independent_crosstabs));
                Ok(Meaning::Formula(sentence))
            }
        })?;
        self.record_averaged_urns(name, definition);
        if crosstabs.is_some() || self.crosstabs.contains_key(name.as_str()) {
            Arc::make_mut(&mut self.crosstabs).insert(name.as_str().into(), crosstabs.unwrap_or_default());
        }
        Arc::make_mut(&mut self.names).define(name.as_str(), meaning);
        Ok(())
    }

    fn observe(&mut self, evidence: &Evidence, context: &ExecutionContext) -> Result<(), Error> {
        let model = self
            .model(context.span, context.settings)?
            .observe(evidence)
            .map_err(|error| context.locate_error(error))?;
        self.clusters
            .iter_mut()
            .for_each(|clusters| Arc::make_mut(clusters).add_independent_draws(model.space().observable(), evidence));
        self.posterior = Some(model);
        Ok(())
    }

    fn announce(&mut self, formula: &Formula, context: &mut ExecutionContext) -> Result<(), Error> {
        let (sentence, model) = (self.resolve_formula(formula, context)?, self.model(context.span, context.settings)?);
        let announced = Evaluator::default()
            .extension(model, &sentence)
            .and_then(|extension| model.announce(extension.as_exact()?));
        self.posterior = Some(announced.map_err(|error| context.locate_error(error))?.ok_or_else(|| {
            let hint = match self.worlds {
                Some(Worlds::Grid(_)) => {
                    "it may contradict itself or an earlier announcement, or miss every point of the grid"
                }
                _ => "it may contradict itself, the possible worlds or an earlier announcement",
            };
            Error::new(formula.span, "no world is left in which this holds").hint(hint)
        })?);
        Ok(())
    }

    fn reset(&mut self) {
        (self.posterior, self.history, self.clusters) = (None, Arc::default(), None);
    }
}
