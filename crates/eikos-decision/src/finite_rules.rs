//! Dispatch from a rule and a measure on states to the matching expectation.

use crate::domains::{Expected, Extreme, Pointwise, Regret};
use crate::finite::{AnyMeasure, Distribution, Members, Plausibility};
use crate::linear::PolytopeProspects;
use crate::masses::MassProspects;
use crate::prospects::Listed;
use crate::{
    Decision, Error, Event, ExpectationDomain, Gamble, Rational, Rule, Score, Term, choose, choquet, expectation,
};

/// Scores `acts` by `rule` under `measure`, and finds the optimal ones.
///
/// # Errors
///
/// Returns an [`Error`] if there is no act, an act has no utility in a remaining state, `rule` does not apply to this
/// kind of measure, or a size limit is exceeded.
pub fn decide(measure: &AnyMeasure, acts: &[Gamble], rule: Rule) -> Result<Decision, Error> {
    let remaining = measure.remaining_states();
    if let Some(act) =
        acts.iter().position(|act| act.space_size() != remaining.space_size() || !remaining.is_subset(&act.domain()))
    {
        return Err(Error::Invalid(format!("act {act} must have a utility in every state")));
    }
    let acts = &acts.iter().map(|act| act.restrict(remaining)).collect::<Vec<_>>();
    let single = |value: &Rational| Score::Single(value.clone().into());
    match (rule, measure) {
        (Rule::Maximin, _) => decide_by_expectation(&Extreme::Worst, |_| (), acts, single),
        (Rule::Maximax, _) => decide_by_expectation(&Extreme::Best, |_| (), acts, single),
        (Rule::Regret, _) => {
            let max_utilities =
                acts.iter().cloned().reduce(|max_utilities, act| max_utilities.zip(&act, |a, b| a.max(b).clone()));
            let max_utility_in = |event: &Event| {
                max_utilities
                    .iter()
                    .flat_map(|max_utilities| max_utilities.intersecting_cells(event))
                    .map(|(_, x)| x)
                    .max()
                    .cloned()
            };
            decide_by_expectation(&Regret, |event| max_utility_in(event).unwrap_or_default(), acts, single)
        }
        (Rule::Expected, AnyMeasure::Probability(measure)) => {
            decide_by_expectation(&Expected, |event| measure.value(event), acts, single)
        }
        (Rule::Expected, AnyMeasure::Lexicographic(measure)) => decide_by_expectation(
            &Pointwise::Lexicographic,
            |event| measure.value(event),
            acts,
            |levels| Score::Levels(levels.clone()),
        ),
        (Rule::Expected, AnyMeasure::Mass(mass)) => {
            let values: Vec<_> = acts.iter().map(|act| choquet(mass, act)).collect();
            Decision::from_dominance(values.iter().map(single).collect(), |a, b| Ok(values[a] > values[b]))
        }
        (_, AnyMeasure::Mass(mass)) => choose(&mut MassProspects::new(mass, acts), rule),
        (_, AnyMeasure::Probability(measure)) => choose(&mut list_expectations(&[measure], acts), rule),
        (_, AnyMeasure::Credal(credal)) if rule != Rule::Expected => match credal.members() {
            Members::Listed(members) => {
                choose(&mut list_expectations(&members.iter().flatten().collect::<Vec<_>>(), acts), rule)
            }
            Members::Constrained(polytope) => choose(
                &mut PolytopeProspects::new(polytope.program().clone(), acts.iter().map(to_term).collect()),
                rule,
            ),
        },
        _ => Err(unsupported_rule_error(measure, rule)),
    }
}

fn unsupported_rule_error(measure: &AnyMeasure, rule: Rule) -> Error {
    let alternatives = match measure {
        AnyMeasure::Credal(_) => "every other rule does, such as `gamma_maximin` or `maximality`",
        AnyMeasure::Lexicographic(_) => "`expected`, `maximin`, `maximax` and `regret` do",
        _ => "`maximin`, `maximax` and `regret` do",
    };
    Error::Invalid(format!("`{}` does not fit `plausibility {}`; {alternatives}", rule.name(), measure.kind()))
}

fn decide_by_expectation<D: ExpectationDomain<Utility = Rational>>(
    domain: &D,
    plausibility: impl Fn(&Event) -> D::Plausibility,
    acts: &[Gamble],
    score: impl Fn(&D::Value) -> Score,
) -> Result<Decision, Error> {
    let values: Vec<_> = acts.iter().filter_map(|act| expectation(domain, &plausibility, act)).collect();
    Decision::from_dominance(values.iter().map(score).collect(), |a, b| Ok(domain.is_preferred(&values[a], &values[b])))
}

fn list_expectations(members: &[&Distribution], acts: &[Gamble]) -> Listed {
    let pointwise = |event: &Event| members.iter().map(|member| member.value(event)).collect();
    Listed(acts.iter().filter_map(|act| expectation(&Pointwise::Everywhere, pointwise, act)).collect())
}

fn to_term(act: &Gamble) -> Term {
    let utilities = act.cells().iter().flat_map(|(cell, utility)| cell.states().map(|state| (state, utility.clone())));
    Term::new(utilities, Rational::ZERO)
}
