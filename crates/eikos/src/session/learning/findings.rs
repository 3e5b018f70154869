//! `level`, `test`, `estimate` and `strength … anytime`.

use std::sync::Arc;

use eikos_belief::{self as belief, Rational, Region};
use eikos_logic::{Crosstab, Urns, Vocabulary};
use eikos_stats::{Finding, Level, Procedure};
use eikos_syntax::{Error, Formula, Span, Term};

use super::variables::list_departures;
use super::{ExecutionContext, Learning};
use crate::session::{Answer, Explanation, Query, Reply, Settings};
use eikos_logic::create_weight_term;

/// The worlds of a formula, and its tables if it says only that they are independent.
type Hypothesis = (Region, Option<Arc<[Crosstab]>>);

impl Learning {
    pub(super) fn set_level(&mut self, level: &Rational, context: &ExecutionContext) -> Result<(), Error> {
        self.level = Level::new(level).map_err(|error| context.locate_error(error))?;
        Ok(())
    }

    /// The worlds where a formula holds, unless they depend on the model.
    pub fn resolve_region(&self, formula: &Formula, settings: &Settings) -> Result<Option<Region>, Error> {
        Ok(self.resolve_formula(formula, &mut ExecutionContext::new(settings, Span::default()))?.as_set())
    }

    fn resolve_hypothesis(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<Hypothesis, Error> {
        let resolve = |urns: &mut Urns| Ok((urns.resolve(formula)?, std::mem::take(&mut urns.independent_crosstabs)));
        let (sentence, crosstabs) = self.with_vocabulary(context, resolve)?;
        let hypothesis = sentence.as_set().ok_or_else(|| {
            Error::new(formula.span, "only a hypothesis about the weights has an error rate")
                .hint("leave out K, B, Pl and the updates; `check` answers for those")
        })?;
        context.reply.notes.extend(self.list_mean_extremes(self.find_averaged_urns(formula)));
        Ok((hypothesis, self.select_crosstabs(formula, crosstabs)))
    }

    fn create_procedure<'a>(
        &'a self,
        is_anytime: bool,
        settings: &'a Settings,
        span: Span,
    ) -> Result<Procedure<'a>, Error> {
        self.check_supported(is_anytime, "a finding or an interval that is valid at any time", span)?;
        self.check_supported(self.clusters.is_some(), "allowing for clusters", span)
            .map_err(|error| error.hint("analyse each cluster with `--each`, or pool the rows with `--independent`"))?;
        let (clusters, progress) = (self.clusters.as_deref(), settings.resampling_progress.as_ref());
        Ok(Procedure {
            level: self.level,
            is_anytime,
            clusters,
            family_size: settings.family_size,
            is_batch: settings.is_batch,
            progress,
        })
    }

    pub(super) fn answer_test(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<(), Error> {
        let (hypothesis, crosstabs) = self.resolve_hypothesis(formula, context)?;
        let procedure = self.create_procedure(context.settings.anytime, context.settings, context.span)?;
        self.answer_query(Query::Test, context, |model, context| {
            let test = procedure.test(model, &hypothesis)?;
            let departures = crosstabs
                .filter(|_| test.finding == Finding::Contradicted)
                .map(|crosstabs| list_departures(&crosstabs, model.evidence()));
            context.reply.explanations.extend(departures.filter(|cells| !cells.is_empty()).map(Explanation::Residuals));
            Ok(Answer::Test(test))
        })
    }

    pub(super) fn answer_anytime_strength(
        &self,
        formula: &Formula,
        context: &mut ExecutionContext,
    ) -> Result<(), Error> {
        let (hypothesis, procedure) = (
            self.resolve_hypothesis(formula, context)?.0,
            self.create_procedure(true, context.settings, context.span)?,
        );
        self.answer_query(Query::Strength, context, |model, _| {
            let log10 = procedure.compute_anytime_strength(model, &hypothesis)?;
            Ok(Answer::AnytimeStrength { log10, test: procedure.test(model, &hypothesis)? })
        })
    }

    pub(super) fn answer_estimate(
        &self,
        source: &Term,
        is_anytime: bool,
        context: &mut ExecutionContext,
    ) -> Result<(), Error> {
        let (term, procedure) = (
            self.with_vocabulary(context, |urns| urns.resolve_term(source))?,
            self.create_procedure(is_anytime, context.settings, context.span)?,
        );
        context.reply.notes.extend(self.list_mean_extremes(self.find_averaged_urns_in_term(source)));
        self.answer_query(Query::Estimate, context, |model, _| {
            Ok(Answer::Estimate { term: source.clone(), estimate: procedure.estimate_ratio(model, &term)? })
        })
    }

    pub fn estimate_weights(&self, settings: &Settings) -> Result<Vec<Reply>, Error> {
        let model = self.model(Span::default(), settings)?;
        let create_answer =
            |(outcome, estimate)| Answer::Estimate { term: create_weight_term(model.space(), outcome), estimate };
        let answers = match self.create_procedure(settings.anytime, settings, Span::default())?.estimate_weights(model)
        {
            Ok(estimates) => estimates.into_iter().enumerate().map(create_answer).collect(),
            Err(belief::Error::Undecided(reason)) => {
                vec![Answer::Undecided { query: Query::Estimate, reason }; model.space().outcome_count()]
            }
            Err(error) => return Err(Error::new(Span::default(), error)),
        };
        Ok(answers.into_iter().map(Reply::from).collect())
    }
}
