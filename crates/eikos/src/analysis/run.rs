//! Runs an analysis: declares once, then answers each data set in parallel, then adjusts.

use std::sync::atomic::{AtomicU64, Ordering};

use eikos_belief::Space;
use eikos_num::execution::{ExecutionOptions, parallel};
use eikos_stats::{Adjustment, Finding, Test};
use eikos_syntax::{Definition, Error, Formula, FormulaKind, StatementKind as S, Term, TermKind};
use rayon::prelude::*;

use super::report::assign_posterior_probabilities;
use super::warning::collect_warnings;
use super::{
    Analysis, AnalysisError, DataSet, DataSetResult, HypothesisResult, Input, ModelFit, Report, Source, TermResult,
};
use crate::{Answer, Note, Reply, Session};

/// From this many data sets on, resampled p-values get only the digits that their findings need.
const MIN_BATCH_SIZE: usize = 50;

/// A resampled p-value with fewer exceedances than this is too coarse to multiply by the size of a family.
const MIN_EXCEEDANCES: f64 = 20.0;

/// A formula is named by its own text, so that it is resolved, and its files are read, once for all data sets.
impl Source<Formula> {
    /// The formula by that name, as a session of the analysis knows it.
    pub fn to_reference(&self) -> Formula {
        Formula { kind: FormulaKind::Name(self.text.as_str().into()), span: self.value.span }
    }
}

/// Applies `task` to each of `items`. One item starts no threads, which would take longer than a small job.
fn map_in_parallel<T: Sync, U: Send>(items: &[T], task: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    match items {
        [] | [_] => items.iter().map(task).collect(),
        _ => parallel(|scope| items.par_iter().map(|item| scope.enter(|| task(item))).collect()),
    }
}

/// An analysis whose declarations and definitions have been run.
struct Runner<'a> {
    analysis: &'a Analysis,
    prior: Session,
    space: Space,
    /// The replies to the definitions of the assumptions, and then of the hypotheses.
    definitions: Vec<Reply>,
}

impl Analysis {
    /// Runs it under the deadline and the cancellation token of `options`.
    ///
    /// # Errors
    /// Any [`AnalysisError`]. A question that cannot be decided is no error, and has [`Answer::Undecided`].
    pub fn run(mut self, options: &ExecutionOptions) -> Result<Report, AnalysisError> {
        self.assume_model();
        options.run(|| self.expand_terms()).map_err(AnalysisError::Interrupted)??;
        let task = || {
            let mut runner = Runner::new(&self)?;
            let done_count = AtomicU64::new(0);
            let analyse = |data_set: &DataSet| {
                let result = runner.analyse_data_set(data_set);
                let progress = (done_count.fetch_add(1, Ordering::Relaxed) + 1, self.data_sets.len() as u64);
                self.options.data_set_progress.iter().for_each(|report| report(progress.0, progress.1));
                result
            };
            // The first data set computes the prior masses of Bayes factors, which the others then share.
            let (first, rest) =
                self.data_sets.split_at(usize::from(self.options.bayes_precision.is_some()).min(self.data_sets.len()));
            let mut results = first.iter().map(analyse).collect::<Result<Vec<_>, _>>()?;
            for result in map_in_parallel(rest, analyse) {
                results.push(result?);
            }
            if let Some(adjustment) = self.options.adjustment {
                runner.adjust_findings(adjustment, &mut results)?;
            }
            Ok::<_, AnalysisError>((runner.space, results))
        };
        let (space, data_sets) = options.run(task).map_err(AnalysisError::Interrupted)??;
        Ok(Report {
            warnings: collect_warnings(&self, &data_sets),
            analysis: self,
            space: space.observable().clone(),
            full_space: space,
            data_sets,
        })
    }

    /// Makes the model the first assumption, and its parameters the first terms.
    fn assume_model(&mut self) {
        let (Some(model), questions) = (&self.model, &mut self.questions) else { return };
        let create_term = |name: &String| {
            let value = Term::from(TermKind::Name(name.as_str().into()));
            Source { input: Input::Estimate, text: value.to_string(), value }
        };
        let is_new = |source: &Source<Term>| questions.terms.iter().all(|term| term.value != source.value);
        let terms: Vec<_> = model.parameters.iter().map(create_term).filter(is_new).collect();
        questions.terms.splice(..0, terms);
        questions.assumptions.insert(0, model.formula.clone());
        questions.parameters.retain(|name| !model.parameters.contains(name));
        questions.parameters.splice(..0, model.parameters.iter().cloned());
    }

    /// Replaces each term that has a `*` by its instances.
    fn expand_terms(&mut self) -> Result<(), AnalysisError> {
        if self.questions.terms.iter().all(|term| !term.text.contains('*')) {
            return Ok(());
        }
        let (session, mut expanded) = (self.create_session()?, Vec::new());
        for source in &self.questions.terms {
            match &session.expand_term(&source.value).map_err(|error| source.locate(error))?[..] {
                [term] if *term == source.value => expanded.push(Ok(source.clone())),
                terms => expanded.extend(terms.iter().map(|term| Source::parse(source.input, &term.to_string()))),
            }
        }
        self.questions.terms = expanded.into_iter().collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The session with the urns and their variables declared.
    fn create_session(&self) -> Result<Session, AnalysisError> {
        let mut session = Session::new();
        self.list_declarations().try_for_each(|declaration| session.execute(&declaration.into()).map(drop))?;
        #[cfg(feature = "files")]
        self.table.iter().filter(|_| self.model.is_none()).for_each(|table| session.record_schema(table));
        self.declare_parameters().map(|declaration| session.execute(&declaration.into())).transpose()?;
        Ok(session)
    }

    /// The session before any draw, and the replies to the definitions of the assumptions and then of the hypotheses.
    pub(crate) fn create_prior(&self) -> Result<(Session, Vec<Reply>), AnalysisError> {
        let (Analysis { options, questions, .. }, mut prior) = (self, self.create_session()?);
        (prior.settings.explain, prior.settings.anytime) = (options.explain, options.is_anytime);
        prior.settings.keeps_proofs = options.keeps_proofs;
        prior.settings.is_batch = self.data_sets.len() >= MIN_BATCH_SIZE;
        prior.settings.scan_progress.clone_from(&options.scan_progress);
        prior.settings.resampling_progress.clone_from(&options.resampling_progress);
        if let Some(map) = &questions.map {
            prior.execute(&S::Plausibility(map.value.clone()).into()).map_err(|error| map.locate(error))?;
        }
        if let Some(source) = &questions.prior {
            prior.execute(&S::Prior(source.value.clone()).into()).map_err(|error| source.locate(error))?;
        }
        let define = |formula: &Source<Formula>| {
            let definition = S::Let(formula.text.as_str().into(), Definition::Formula(formula.value.clone()));
            prior.execute(&definition.into()).map_err(|error| formula.locate(error))
        };
        let definitions =
            questions.assumptions.iter().chain(&questions.hypotheses).map(define).collect::<Result<_, _>>()?;
        prior.model()?;
        for Source { text, value, .. } in &questions.hypotheses {
            self.check_extremes(&prior, text, &Definition::Formula(value.clone()))?;
        }
        for Source { text, value, .. } in &questions.terms {
            self.check_extremes(&prior, text, &Definition::Term(value.clone()))?;
        }
        Ok((prior, definitions))
    }

    fn check_extremes(&self, session: &Session, text: &str, definition: &Definition) -> Result<(), AnalysisError> {
        for note in session.list_mean_extremes(definition) {
            if let Note::MeanExtremes(min, max) = note
                && self.inferred_outcomes.iter().any(|outcome| *outcome == min || *outcome == max)
            {
                return Err(AnalysisError::UndeclaredExtremes { text: text.into(), extremes: [min, max] });
            }
        }
        Ok(())
    }
}

impl<'a> Runner<'a> {
    fn new(analysis: &'a Analysis) -> Result<Self, AnalysisError> {
        let (prior, definitions) = analysis.create_prior()?;
        let space = prior.model()?.space().clone();
        let outcomes = analysis.data_sets.iter().flat_map(|data_set| {
            let in_products = data_set.cross_products.iter().map(|&(first, second, _)| first.max(second));
            data_set.counts.iter().map(|&(outcome, _)| outcome).chain(in_products)
        });
        space.observable().check_outcomes(outcomes).map_err(|error| Error::new(Default::default(), error))?;
        Ok(Self { analysis, prior, space, definitions })
    }

    fn analyse_data_set(&self, data_set: &DataSet) -> Result<DataSetResult, AnalysisError> {
        self.answer_questions(data_set).map_err(|error| error.in_data_set(&data_set.name))
    }

    fn answer_questions(&self, data_set: &DataSet) -> Result<DataSetResult, AnalysisError> {
        let (Analysis { options, questions, .. }, mut session) = (self.analysis, self.prior.clone());
        data_set
            .list_observations(&self.space)
            .try_for_each(|statement| session.execute(&statement.into()).map(drop))?;
        let model_test =
            self.analysis.model.as_ref().map(|model| session.execute(&S::Test(model.formula.to_reference()).into()));
        let model_test = model_test.transpose()?;
        let mut execute_on_assumptions = |create: fn(Formula) -> S| {
            let execute = |assumption: &Source<Formula>| {
                session.execute(&create(assumption.to_reference()).into()).map_err(|error| assumption.locate(error))
            };
            questions.assumptions.iter().map(execute).collect::<Result<Vec<_>, _>>()
        };
        let mut fits = execute_on_assumptions(S::Fit)?;
        execute_on_assumptions(S::Announce)?;
        if session.model()?.has_zero_plausibility() == Ok(true) {
            return Err(AnalysisError::ZeroPlausibility(data_set.name.clone()));
        }
        let finds_best = self.analysis.reports_weights() || options.always_finds_best;
        let best = if finds_best { session.execute(&S::Best.into())? } else { Reply::default() };
        let weights = match (&data_set.name, self.space.has_parameters()) {
            (Some(_), _) => Vec::new(),
            (None, true) => self.estimate_weights_without_parameters(data_set)?,
            (None, false) => self.answer_weights(&session)?,
        };
        let model = model_test.map(|test| self.summarise_model(data_set, test, &fits[0]));
        let answer_term =
            |term: &Source<Term>| self.answer_term(&mut session, term).map_err(|error| term.locate(error));
        let terms = questions.terms.iter().map(answer_term).collect::<Result<_, _>>()?;
        let answer_hypothesis = |hypothesis: &Source<Formula>| {
            self.answer_hypothesis(&mut session, hypothesis.to_reference()).map_err(|error| hypothesis.locate(error))
        };
        let mut hypotheses = questions.hypotheses.iter().map(answer_hypothesis).collect::<Result<Vec<_>, _>>()?;
        assign_posterior_probabilities(&mut hypotheses);
        let verdicts = hypotheses.iter_mut().map(|result| &mut result.verdict);
        for (reply, definition) in fits.iter_mut().chain(verdicts).zip(&self.definitions) {
            reply.explanations.splice(..0, definition.explanations.iter().cloned());
            reply.notes.extend(definition.notes.iter().cloned());
        }
        Ok(DataSetResult {
            session: data_set.name.is_none().then_some(session),
            model,
            fits,
            best,
            weights,
            terms,
            hypotheses,
        })
    }

    fn summarise_model(&self, data_set: &DataSet, test: Reply, fit: &Reply) -> ModelFit {
        let (space, rank) = (self.space.observable(), self.analysis.model.as_ref().map_or(0, |model| model.rank));
        let g_squared = match &fit.answer {
            Some(Answer::Fit(log10)) => Some((-2.0 * std::f64::consts::LN_10 * log10.approx()).max(0.0)),
            _ => None,
        };
        let draw_count: f64 = data_set.counts.iter().map(|entry| entry.1 as f64).sum();
        let penalise = |penalty: f64| g_squared.map(|g_squared| g_squared + penalty * rank as f64);
        let degrees_of_freedom = (space.outcome_count() - space.urns().len()).saturating_sub(rank);
        ModelFit { test, degrees_of_freedom, g_squared, aic: penalise(2.0), bic: penalise(draw_count.max(1.0).ln()) }
    }

    /// Each weight's estimate from its own urn. Under a model, each would take as long as a parameter's.
    fn estimate_weights_without_parameters(&self, data_set: &DataSet) -> Result<Vec<TermResult>, Error> {
        let mut session = Session::new();
        for statement in self.analysis.list_declarations().chain(data_set.list_observations(&self.space)) {
            session.execute(&statement.into())?;
        }
        Ok(session.estimate_weights()?.into_iter().map(|estimate| TermResult { estimate, range: None }).collect())
    }

    fn answer_weights(&self, session: &Session) -> Result<Vec<TermResult>, Error> {
        let mut ranges = self
            .analysis
            .options
            .within
            .as_ref()
            .map(|within| session.compute_weight_ranges(within))
            .transpose()?
            .into_iter()
            .flatten();
        Ok(session
            .estimate_weights()?
            .into_iter()
            .map(|estimate| TermResult { estimate, range: ranges.next() })
            .collect())
    }

    fn answer_term(&self, session: &mut Session, term: &Source<Term>) -> Result<TermResult, Error> {
        let range = self.analysis.create_range(term.value.clone(), term.input);
        let range = range.map(|statement| session.execute(&statement.into())).transpose()?;
        Ok(TermResult { range, estimate: session.execute(&self.analysis.create_estimate(term.value.clone()).into())? })
    }

    fn answer_hypothesis(&self, session: &mut Session, formula: Formula) -> Result<HypothesisResult, Error> {
        let (verdict, is_testable) = (session.ask(&formula)?, session.resolve_region(&formula)?.is_some());
        let mut execute_if = |condition: bool, create: fn(Formula) -> S| {
            condition.then(|| session.execute(&create(formula.clone()).into())).transpose()
        };
        let anytime_strength = execute_if(is_testable && self.analysis.options.is_anytime, S::AnytimeStrength)?;
        let bayes_factor = execute_if(is_testable && self.analysis.options.bayes_precision.is_some(), S::BayesFactor)?;
        let test = execute_if(is_testable, S::Test)?;
        Ok(HypothesisResult { test, anytime_strength, verdict, bayes_factor, posterior_probability: None })
    }

    /// Adjusts the findings. A data set is analysed again, with more resamples, only if too few withheld a finding.
    fn adjust_findings(&mut self, adjustment: Adjustment, results: &mut [DataSetResult]) -> Result<(), AnalysisError> {
        let family_size = apply_adjustment(adjustment, results);
        let is_unresolved = |test: &Test| {
            let is_coarse = test.is_upper_bound
                || test.method.get_sample_count().is_some_and(|count| test.p * (count as f64) < MIN_EXCEEDANCES);
            test.finding == Finding::Unsettled && test.p <= test.level.get() && is_coarse
        };
        let has_unresolved =
            |&index: &usize| results[index].hypotheses.iter().filter_map(HypothesisResult::get_test).any(is_unresolved);
        let indices: Vec<_> = (0..results.len()).filter(has_unresolved).collect();
        self.prior.settings.family_size = Some(family_size);
        for (&index, result) in indices
            .iter()
            .zip(map_in_parallel(&indices, |&index| self.analyse_data_set(&self.analysis.data_sets[index])))
        {
            results[index] = result?;
        }
        apply_adjustment(adjustment, results);
        for result in results.iter_mut().flat_map(|result| &mut result.hypotheses) {
            let adjusted = result.get_test().copied();
            if let Some(Reply { answer: Some(Answer::AnytimeStrength { test, .. }), .. }) = &mut result.anytime_strength
            {
                *test = adjusted.unwrap_or(*test);
            }
        }
        Ok(())
    }
}

/// Returns the number of questions that have a test or an undecided one.
fn apply_adjustment(adjustment: Adjustment, results: &mut [DataSetResult]) -> usize {
    let replies =
        results.iter_mut().flat_map(|result| &mut result.hypotheses).filter_map(|result| result.test.as_mut());
    let tests: Vec<_> =
        replies.map(|reply| if let Some(Answer::Test(test)) = &mut reply.answer { Some(test) } else { None }).collect();
    let (family_size, undecided_count) = (tests.len(), tests.iter().filter(|test| test.is_none()).count());
    adjustment.apply(tests.into_iter().flatten(), undecided_count);
    family_size
}
