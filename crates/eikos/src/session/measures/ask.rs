//! The queries on a measure on states.

use std::cmp::Reverse;
use std::sync::Arc;

use eikos_belief::{Measure, Proposition, believes, knows};
use eikos_logic::{Evaluator, Vocabulary, format_state};
use eikos_plausibility::axioms::{self, Axiom, Counterexample};
use eikos_plausibility::finite::{AnyMeasure, Bounds, IntervalOrder, Plausibility, Scale, Weighted};
use eikos_plausibility::{Event, Rational};
use eikos_syntax::{Error, Formula, Rule, Span};

use super::{AxiomViolation, MeasureSummary, MeasureValue, Measures, StateSet, error_at};
use crate::session::attitude::decide_attitude;
use crate::{Answer, Note, Reply};

/// The maximum number of rows that `show` lists, and of states that it sorts individually.
pub const MAX_RANKED: usize = 256;

fn group_by_value<A: Scale>(measure: &Weighted<A>) -> Vec<Event> {
    let ruled_out = measure.remaining_states().difference(&measure.values().domain());
    measure.levels().into_iter().map(|(cell, _)| cell.clone()).chain([ruled_out]).collect()
}

fn sort_states<K: Ord>(remaining: &Event, key: impl Fn(&Event) -> K) -> Vec<Event> {
    let states = remaining.states().take(if remaining.count() <= MAX_RANKED { MAX_RANKED } else { 0 });
    let mut states: Vec<_> = states.map(|state| Event::from_states(remaining.space_size(), [state])).collect();
    states.sort_by_cached_key(|state| Reverse(key(state)));
    states
}

/// Returns sets of equivalent states, in a linear extension of the measure's order.
fn rank_states(measure: &AnyMeasure) -> Vec<Event> {
    let key = |Bounds { lower, upper }, order: Option<IntervalOrder>| -> [Rational; 2] {
        if order == Some(IntervalOrder::Upper) { [upper, lower] } else { [lower, upper] }
    };
    match measure {
        AnyMeasure::Probability(measure) => group_by_value(measure),
        AnyMeasure::Ranking(measure) => group_by_value(measure),
        AnyMeasure::Possibility(measure) => group_by_value(measure),
        AnyMeasure::Epsilon(measure) => group_by_value(measure),
        AnyMeasure::Mass(mass) => {
            sort_states(mass.remaining_states(), |state| key(mass.value(state), Some(mass.order)))
        }
        AnyMeasure::Credal(credal) => {
            sort_states(credal.remaining_states(), |state| key(credal.bounds(state), credal.order))
        }
        AnyMeasure::Lexicographic(system) => sort_states(system.remaining_states(), |state| system.value(state)),
        AnyMeasure::Preference(order) => {
            let dominated =
                |rest: &Event| Some(rest.difference(&order.value(rest))).filter(|dominated| !dominated.is_empty());
            std::iter::successors(Some(order.remaining_states().clone()), dominated)
                .take(MAX_RANKED)
                .map(|rest| order.value(&rest))
                .collect()
        }
    }
}

impl Measures {
    fn create_state_set(&self, event: Event, span: Span) -> Result<StateSet, Error> {
        Ok(StateSet { states: Arc::clone(self.shared_states(span)?), event })
    }

    fn evaluate_measure(&self, measure: &AnyMeasure, event: &Event, span: Span) -> Result<MeasureValue, Error> {
        Ok(match measure {
            AnyMeasure::Probability(measure) => MeasureValue::Number(measure.value(event)),
            AnyMeasure::Possibility(measure) => MeasureValue::Number(measure.value(event)),
            AnyMeasure::Ranking(measure) => MeasureValue::Rank(measure.value(event)),
            AnyMeasure::Epsilon(measure) => MeasureValue::Infinitesimal(measure.value(event)),
            AnyMeasure::Mass(measure) => MeasureValue::Bounds(measure.value(event)),
            AnyMeasure::Credal(measure) => MeasureValue::Bounds(measure.bounds(event)),
            AnyMeasure::Preference(order) => {
                MeasureValue::MaximalStates(self.create_state_set(order.value(event), span)?)
            }
            AnyMeasure::Lexicographic(system) => match system.value(event) {
                levels if levels == system.bottom() || levels == system.top() => {
                    MeasureValue::Number(levels[0].clone())
                }
                levels => MeasureValue::Levels(levels),
            },
        })
    }

    pub fn answer_ask(&self, formula: &Formula) -> Result<Reply, Error> {
        let span = formula.span;
        let (sentence, measure) = (self.vocabulary(span)?.resolve(formula)?, self.measure(span)?);
        let extension = Evaluator::default().extension(measure, &sentence).map_err(error_at(span))?;
        let everything = Event::all(self.states(span)?.state_count());
        let belief = decide_attitude(&extension, |set| knows(measure, set), |set| believes(measure, set, &everything));
        Ok(Answer::Attitude(belief.map_err(error_at(span))?).into())
    }

    pub(super) fn answer_check(&self, formula: &Formula, asserted: bool) -> Result<Reply, Error> {
        let span = formula.span;
        let (sentence, measure) = (self.vocabulary(span)?.resolve(formula)?, self.measure(span)?);
        let mut evaluator = Evaluator::default();
        let extension = evaluator.extension(measure, &sentence).map_err(error_at(span))?;
        let verdict = extension.test_monotone(|set| knows(measure, set)).map_err(error_at(span))?;
        let failing = extension
            .upper_bound()
            .not()
            .and(measure.remaining_states())
            .states()
            .next()
            .filter(|_| !sentence.is_global());
        let states = self.states(span)?;
        let is_vacuous = evaluator.belief_traces.iter().any(|trace| {
            trace.given.as_ref().is_some_and(|given| trace.model.is_bottom(given).is_ok_and(|bottom| bottom.is_true()))
        });
        let notes = failing
            .map(|state| Note::FailsIn(format_state(states, state)))
            .into_iter()
            .chain(is_vacuous.then_some(Note::Vacuous));
        Ok(Reply {
            answer: Some(Answer::Check { verdict, witness: None, asserted }),
            notes: notes.collect(),
            ..Reply::default()
        })
    }

    pub(super) fn answer_value(&self, formula: &Formula, given: Option<&Formula>) -> Result<Answer, Error> {
        let (event, conditioned) =
            (self.evaluate_event(formula)?, given.map(|given| self.condition_on(given)).transpose()?);
        let measure = conditioned.as_ref().unwrap_or(self.measure(formula.span)?);
        self.evaluate_measure(measure, &event, formula.span).map(Answer::Value)
    }

    pub(super) fn answer_axiom(&self, axiom: Axiom, span: Span) -> Result<Answer, Error> {
        let to_error =
            |error| Error::new(span, error).hint("try it on a smaller model, or `announce` a part of this one");
        let Some(Counterexample { reason, events }) = axioms::check(self.measure(span)?, axiom).map_err(to_error)?
        else {
            return Ok(Answer::Axiom { axiom, violation: None });
        };
        let events = events.into_iter().map(|(label, event)| Ok((label, self.create_state_set(event, span)?)));
        let events = events.collect::<Result<_, Error>>()?;
        Ok(Answer::Axiom { axiom, violation: Some(AxiomViolation { reason, events }) })
    }

    pub(super) fn answer_show(&self, span: Span) -> Result<Answer, Error> {
        let measure = self.measure(span)?;
        let tiers: Vec<_> = rank_states(measure).into_iter().filter(|tier| !tier.is_empty()).take(MAX_RANKED).collect();
        let unlisted_count = measure.remaining_states().count() - tiers.iter().map(Event::count).sum::<usize>();
        let create_row = |(depth, tier): (usize, Event)| {
            let first_state = Event::from_states(tier.space_size(), tier.states().take(1));
            let value = match self.evaluate_measure(measure, &first_state, span)? {
                MeasureValue::MaximalStates(_) => MeasureValue::Depth(depth),
                value => value,
            };
            Ok((self.create_state_set(tier, span)?, value))
        };
        Ok(Answer::MeasureSummary(MeasureSummary {
            statements: self.declarations.iter().chain(self.changes.iter()).cloned().collect(),
            rows: tiers.into_iter().enumerate().map(create_row).collect::<Result<_, Error>>()?,
            unlisted_count,
        }))
    }

    pub(super) fn answer_decide(&self, rule: Rule, span: Span) -> Result<Answer, Error> {
        let (names, acts) = self.acts.require_acts(span)?;
        names.iter().zip(acts).try_for_each(|(name, act)| self.check_covers(name, act, span))?;
        let decision = eikos_decision::decide(self.measure(span)?, acts, rule).map_err(error_at(span))?;
        Ok(Answer::Decide { rule, within: None, acts: names.to_vec(), decision })
    }
}
