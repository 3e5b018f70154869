//! The questions that a learning model answers.

use eikos_belief::{
    self as belief, Measure, Model, Number, Proposition, Range, Rational, Region, Relation, UndecidedReason, Verdict,
};
use eikos_logic::{Evaluator, Extension, create_weight_term};
use eikos_syntax::{Error, Formula, Span, Term};

use super::{ExecutionContext, Learning, Sentence};
use crate::session::attitude::decide_attitude;
use crate::session::{Answer, Belief, DEFAULT_WITHIN, Explanation, Note, Query, Reply, Settings, WorldSet};

type ModelResult<T> = Result<T, belief::Error>;

impl Learning {
    /// Sets the reply's answer to the result of `ask`, or to [`Answer::Undecided`] if that has no proof.
    pub(super) fn answer_query(
        &self,
        query: Query,
        context: &mut ExecutionContext,
        ask: impl FnOnce(&Model, &mut ExecutionContext) -> ModelResult<Answer>,
    ) -> Result<(), Error> {
        let result = ask(self.model(context.span, context.settings)?, context);
        let answer = recover_undecided(result, |reason| Answer::Undecided { query, reason });
        context.reply.answer = Some(answer.map_err(|error| context.locate_error(error))?);
        Ok(())
    }

    pub(super) fn answer_check(
        &self,
        formula: &Formula,
        asserted: bool,
        context: &mut ExecutionContext,
    ) -> Result<(), Error> {
        let sentence = self.resolve_formula(formula, context)?;
        let check = |model: &Model, context: &mut ExecutionContext| {
            let extension = context.evaluate(model, &sentence)?;
            let verdict = extension.test_monotone(|set| model.knows(set))?;
            let has_witness = verdict.is_false() && !sentence.is_global();
            let witness = if has_witness {
                discard_undecided(model.find_witness(&extension.upper_bound().not()))?.flatten()
            } else {
                None
            };
            Ok((verdict, witness))
        };
        self.answer_query(Query::Check, context, |model, context| {
            let (verdict, witness) =
                recover_undecided(check(model, context), |reason| (Verdict::Undecided(reason), None))?;
            Ok(Answer::Check { verdict, witness, asserted })
        })
    }

    pub(super) fn answer_best(&self, context: &mut ExecutionContext) -> Result<(), Error> {
        self.answer_query(Query::Best, context, |model, context| {
            let best = model.best()?;
            if (best.worlds.len() > 1 || !best.tied_sets.is_empty())
                && discard_undecided(model.has_zero_plausibility())? == Some(true)
            {
                context.reply.notes.push(Note::AllAtZero);
            }
            context.explain(model, WorldSet::All, &Region::everything())?;
            let find_name = |weights: &Vec<Number>| {
                let weights = weights.iter().map(|weight| weight.as_exact().cloned()).collect::<Option<_>>()?;
                let index = self.listed.by_weights.get(&belief::World::new(model.space(), weights).ok()?)?;
                Some(self.listed.worlds[*index].0.clone())
            };
            let names = best.worlds.iter().take(self.listed.worlds.len()).filter_map(find_name).collect();
            Ok(Answer::Best(best, names))
        })
    }

    pub(super) fn answer_strength(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<(), Error> {
        let sentence = self.resolve_formula(formula, context)?;
        self.answer_query(Query::Strength, context, |model, context| {
            let extension = context.evaluate(model, &sentence)?;
            context.compute_strength(model, &sentence, extension.as_exact()?).map(Answer::Strength)
        })
    }

    pub(super) fn answer_fit(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<(), Error> {
        let sentence = self.resolve_formula(formula, context)?;
        self.answer_query(Query::Fit, context, |model, context| {
            let extension = context.evaluate(model, &sentence)?;
            context.explain(model, WorldSet::Formula(true), extension.as_exact()?)?;
            context.explain(model, WorldSet::All, &Region::everything())?;
            model.fit(extension.as_exact()?).map(Answer::Fit)
        })
    }

    pub(super) fn answer_range(
        &self,
        source: &Term,
        within: Option<&Rational>,
        context: &mut ExecutionContext,
    ) -> Result<(), Error> {
        let term = self.with_vocabulary(context, |urns| urns.resolve_term(source))?;
        let within = within.cloned().unwrap_or_else(|| DEFAULT_WITHIN.into());
        self.answer_query(Query::Range, context, |model, context| {
            let range = model.find_ratio_range(&term, &within)?;
            context.note_coarse_grid(model, &term, &range)?;
            Ok(Answer::Range { term: source.clone(), within, range })
        })
    }

    pub fn compute_weight_ranges(&self, within: &Rational, settings: &Settings) -> Result<Vec<Reply>, Error> {
        let create_reply = |(outcome, range): (usize, ModelResult<Range>)| {
            let mut context = ExecutionContext::new(settings, Span::default());
            self.answer_query(Query::Range, &mut context, |model, context| {
                let (term, range) = (create_weight_term(model.space(), outcome), range?);
                context.note_coarse_grid(model, &belief::Term::variable(outcome).into(), &range)?;
                Ok(Answer::Range { term, within: within.clone(), range })
            })?;
            Ok(context.reply)
        };
        self.model(Span::default(), settings)?.ranges(within).into_iter().enumerate().map(create_reply).collect()
    }

    pub fn ask(&self, formula: &Formula, settings: &Settings) -> Result<Reply, Error> {
        let mut context = ExecutionContext::new(settings, formula.span);
        let sentence = self.resolve_formula(formula, &mut context)?;
        let ask = |model: &Model, context: &mut ExecutionContext| {
            let extension = context.evaluate(model, &sentence)?;
            let set = extension.as_exact().map_err(Into::into);
            let strength = set.and_then(|set| context.compute_strength(model, &sentence, set));
            let strength = recover_undecided(strength.map(Ok), Err)?;
            Ok((decide_attitude(&extension, |set| model.knows(set), |set| model.believes(set))?, strength))
        };
        self.answer_query(Query::Ask, &mut context, |model, context| {
            let (belief, strength) =
                recover_undecided(ask(model, context), |reason| (Belief::Undecided(reason), Err(reason)))?;
            Ok(Answer::Ask { belief, strength })
        })?;
        Ok(context.reply)
    }
}

/// Maps an undecided `result` to `None`, for the optional parts of a reply.
pub(super) fn discard_undecided<T>(result: ModelResult<T>) -> ModelResult<Option<T>> {
    if matches!(result, Err(belief::Error::Undecided(_))) { Ok(None) } else { result.map(Some) }
}

/// Moves the reason of an undecided `result` into a value, by `convert`.
fn recover_undecided<T>(result: ModelResult<T>, convert: impl FnOnce(UndecidedReason) -> T) -> ModelResult<T> {
    match result {
        Err(belief::Error::Undecided(reason)) => Ok(convert(reason)),
        result => result,
    }
}

impl ExecutionContext<'_> {
    /// Returns ‖φ‖, and records the notes and explanations of the beliefs within φ.
    fn evaluate(&mut self, model: &Model, sentence: &Sentence) -> ModelResult<Extension<Region>> {
        let mut evaluator = Evaluator::default();
        let extension = evaluator.extension(model, sentence)?;
        let (has_several_beliefs, mut is_vacuous) = (evaluator.belief_traces.len() > 1, false);
        for (index, trace) in evaluator.belief_traces.iter().enumerate() {
            if let (Some(given), Verdict::True, false) = (&trace.given, trace.verdict, is_vacuous) {
                is_vacuous = trace.model.is_empty(given)?.is_true();
            }
            if self.settings.explain {
                let given = trace.given.clone().unwrap_or_else(Region::everything);
                for (holds, claim) in [(true, trace.claim.clone()), (false, trace.claim.not())] {
                    let among = WorldSet::Belief { index: has_several_beliefs.then_some(index), holds };
                    self.explain(&trace.model, among, &given.and(&claim))?;
                }
            }
        }
        self.reply.notes.extend(is_vacuous.then_some(Note::Vacuous));
        Ok(extension)
    }

    fn compute_strength(&mut self, model: &Model, sentence: &Sentence, set: &Region) -> ModelResult<Number> {
        if sentence.is_global() {
            self.reply.notes.push(Note::GlobalFormula(model.knows(set)?.into_result()?));
        } else {
            self.explain(model, WorldSet::Formula(true), set)?;
            self.explain(model, WorldSet::Formula(false), &set.not())?;
        }
        model.strength(set)
    }

    fn explain(&mut self, model: &Model, among: WorldSet, set: &Region) -> ModelResult<()> {
        if self.settings.explain
            && let Some(maximiser) = discard_undecided(model.find_maximiser(set))?
        {
            self.reply.explanations.push(Explanation::Maximiser(among, maximiser));
        }
        Ok(())
    }

    /// A range of one value is an artefact of the grid, unless the term is known to have that value.
    fn note_coarse_grid(&mut self, model: &Model, term: &belief::Ratio, range: &Range) -> ModelResult<()> {
        if let (belief::Worlds::Grid(steps), Some(value)) = (model.worlds(), range.lower.as_exact())
            && range.lower == range.upper
            && model.knows(&term.compare(model.space(), Relation::Equal, &value.clone().into())?)?.is_false()
        {
            self.reply.notes.push(Note::CoarseGrid(*steps));
        }
        Ok(())
    }
}
