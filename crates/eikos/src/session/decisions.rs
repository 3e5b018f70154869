//! Acts, and decisions on a learning model. There an act's utility depends on the next draw, so its expectation is a
//! linear term in the weights.

use std::sync::Arc;

use eikos_belief::{self as belief, Map, Model, Number, Rational, Region, Relation, Space, Term, Worlds};
use eikos_decision::{ActResult, ActStatus, Decision, Prospects, Rule, Score, choose};
use eikos_logic::{find_outcome, format_outcome};
use eikos_num::Interval;
use eikos_syntax::{Entries, Error, Formula, FormulaKind as F, Name, Span};

use super::{Answer, DEFAULT_WITHIN, Query};

type ModelResult<T> = Result<T, belief::Error>;

/// The acts, in the order declared, with their names.
#[derive(Clone)]
pub(super) struct Acts<A>(Arc<(Vec<String>, Vec<A>)>);

impl<A> Default for Acts<A> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<A: Clone> Acts<A> {
    /// Adds `act`, or replaces the act called `name`.
    pub fn declare(&mut self, name: &Name, act: A) {
        let (names, acts) = Arc::make_mut(&mut self.0);
        match names.iter().position(|known| known == name.as_str()) {
            Some(index) => acts[index] = act,
            None => {
                names.push(name.as_str().into());
                acts.push(act);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.0.is_empty()
    }

    pub fn require_acts(&self, span: Span) -> Result<(&[String], &[A]), Error> {
        if self.is_empty() {
            return Err(
                Error::new(span, "there is no act to choose").hint("declare some, as in `act bet = (a: 1, true: -1)`")
            );
        }
        Ok((&self.0.0, &self.0.1))
    }
}

/// Evaluates `formula` on `draw`, where `None` is any outcome that it does not mention. Appends those that it does to `named`.
fn evaluate_on_draw(
    formula: &Formula,
    draw: Option<usize>,
    space: &Space,
    named: &mut Vec<usize>,
) -> Result<bool, Error> {
    let mut part = |part: &Formula| evaluate_on_draw(part, draw, space, named);
    let outcome = match &formula.kind {
        F::Constant(truth) => return Ok(*truth),
        F::Not(body) => return Ok(!part(body)?),
        F::And(parts) => return parts.iter().try_fold(true, |all, next| Ok(part(next)? && all)),
        F::Or(parts) => return parts.iter().try_fold(false, |any, next| Ok(part(next)? || any)),
        F::Implies(premise, conclusion) => return Ok(!part(premise)? | part(conclusion)?),
        F::Iff(left, right) => return Ok(part(left)? == part(right)?),
        F::Name(name) => find_outcome(space, &name.clone().into())?,
        F::Outcome(outcome) => find_outcome(space, outcome)?,
        _ => {
            return Err(
                Error::new(formula.span, "an act pays on the next draw").hint("name outcomes, as in (H: 1, T: -1)")
            );
        }
    };
    named.push(outcome);
    Ok(draw == Some(outcome))
}

/// Returns the expectation of the act with these `entries`, as a term.
pub(super) fn resolve_act(name: &Name, entries: &Entries<Rational>, space: &Space, span: Span) -> Result<Term, Error> {
    // An entry is evaluated once for each outcome that it mentions, and once for all the others.
    let (mut utilities, mut urn) = (vec![None; space.outcome_count()], None);
    let mut otherwise = None;
    for (formula, utility) in entries {
        let mut named = Vec::new();
        let of_others = evaluate_on_draw(formula, None, space, &mut named)?;
        if named.iter().any(|&outcome| *urn.get_or_insert(space.urn_of(outcome)) != space.urn_of(outcome)) {
            return Err(Error::new(formula.span, "an act pays on the next draw from one urn, and this is of another"));
        }
        for outcome in if of_others { (0..space.outcome_count()).collect() } else { named } {
            if utilities[outcome].is_none() && evaluate_on_draw(formula, Some(outcome), space, &mut Vec::new())? {
                utilities[outcome] = Some(utility.clone());
            }
        }
        otherwise = otherwise.or(of_others.then_some(utility));
    }
    if let (None, Some(constant)) = (urn, otherwise) {
        return Ok(constant.clone().into());
    }
    let coefficients = space.ranges()[urn.unwrap_or(0)].clone().map(|outcome| {
        utilities[outcome].take().map(|utility| (outcome, utility)).ok_or_else(|| {
            Error::new(span, format_args!("act `{name}` has no utility for `{}`", format_outcome(space, outcome)))
                .hint("end its list with `true: 0`, or whatever it pays for the other outcomes")
        })
    });
    Ok(Term::new(coefficients.collect::<Result<Vec<_>, _>>()?, Rational::ZERO))
}

/// Acts under the worlds that are at least 1/`within` as plausible as the best.
struct LikelihoodProspects<'a> {
    model: &'a Model,
    acts: &'a [Term],
    within: &'a Rational,
}

fn create_optimality_region(acts: &[Term], act: usize, others: impl Iterator<Item = usize>) -> Region {
    Region::all(others.map(|other| Region::compare(acts[act].clone(), Relation::GreaterOrEqual, acts[other].clone())))
}

impl Prospects for LikelihoodProspects<'_> {
    fn compute_ranges(&mut self) -> ModelResult<Vec<(Number, Number)>> {
        let range = |act| match self.model.space().bound_term(act) {
            (lower, upper) if lower == upper && *self.within >= Rational::ONE => Ok((lower.into(), upper.into())),
            _ => self.model.range(act, self.within).map(|range| (range.lower, range.upper)),
        };
        self.acts.iter().map(range).collect()
    }

    fn can_exceed(&mut self, act: usize, other: usize) -> ModelResult<bool> {
        let better = Region::compare(self.acts[act].clone(), Relation::Greater, self.acts[other].clone());
        Ok(self.model.plausible(&better, self.within)?.into_result()?)
    }

    fn can_match_all(&mut self, act: usize, others: &[usize]) -> ModelResult<bool> {
        Ok(self
            .model
            .plausible(&create_optimality_region(self.acts, act, others.iter().copied()), self.within)?
            .into_result()?)
    }

    fn have_equal_ranges(&self, act: usize, other: usize) -> bool {
        let (act, other) = (&self.acts[act], &self.acts[other]);
        self.model.space().bound_term(&(act - other)) == (Rational::ZERO, Rational::ZERO)
            || compute_symmetry_profile(self.model, act)
                .is_some_and(|own| Some(own) == compute_symmetry_profile(self.model, other))
    }
}

/// Returns the sorted count and utility of each outcome of the urn of `act`. If the model distinguishes outcomes only
/// by their counts, this determines the range of the act.
fn compute_symmetry_profile(model: &Model, act: &Term) -> Option<Vec<(u64, Rational)>> {
    let (space, evidence) = (model.space(), model.evidence());
    let is_symmetric = matches!(model.map(), Map::Uniform | Map::Entropy | Map::CentreOfMass)
        && matches!(model.worlds(), Worlds::Simplex | Worlds::Grid(_))
        && model.announced().as_constant() == Some(true)
        && evidence.is_fully_observed();
    let urn = space.ranges()[space.urn_of(act.variables().next().filter(|_| is_symmetric)?)].clone();
    let entry = |outcome| (evidence.count(outcome), act.coefficient(outcome).cloned().unwrap_or_default());
    let mut profile: Vec<_> = urn.map(entry).collect();
    profile.sort();
    Some(profile)
}

/// The best acts are those believed to be at least as good as every other.
fn decide_by_expectation(model: &Model, acts: &[Term]) -> ModelResult<Decision> {
    let believed = |act| Ok(model.believes(&create_optimality_region(acts, act, 0..acts.len()))?.into_result()?);
    let is_best = (0..acts.len()).map(believed).collect::<ModelResult<Vec<_>>>()?;
    let disagreement = "the most plausible worlds disagree on the best act; `maximality` or `gamma_maximin` would fit";
    let dominator = is_best.iter().position(|best| *best).ok_or_else(|| belief::Error::Invalid(disagreement.into()))?;
    let best_worlds = model.best()?;
    let score = |act: &Term| match (&best_worlds.worlds[..], best_worlds.tied_sets.is_empty()) {
        ([world], true) => {
            Ok(Score::Single(match world.iter().map(|x| x.as_exact().cloned()).collect::<Option<Vec<_>>>() {
                Some(weights) => act.evaluate_exact(&weights).into(),
                None => act.evaluate(&world.iter().map(Number::to_interval).collect::<Vec<Interval>>(), 0).into(),
            }))
        }
        _ => model.range(act, &Rational::ONE).map(|range| Score::Interval(range.lower, range.upper)),
    };
    let evaluate_act = |(act, is_best)| {
        Ok(ActResult {
            score: score(act)?,
            status: if is_best { ActStatus::Best } else { ActStatus::DominatedBy(dominator) },
        })
    };
    acts.iter().zip(is_best).map(evaluate_act).collect::<ModelResult<_>>().map(Decision)
}

/// Applies a rule that considers every outcome of the next draw, whatever its probability.
fn decide_by_outcomes(space: &Space, acts: &[Term], rule: Rule) -> ModelResult<Decision> {
    let value = |act: &Term| match rule {
        Rule::Maximin => space.bound_term(act).0,
        Rule::Maximax => space.bound_term(act).1,
        _ => acts.iter().map(|other| space.bound_term(&(other - act)).1).max().unwrap_or_default(),
    };
    let values: Vec<_> = acts.iter().map(value).collect();
    let scores = values.iter().map(|value| Score::Single(value.clone().into())).collect();
    Decision::from_dominance(scores, |a, b| {
        Ok(if rule == Rule::Regret { values[a] < values[b] } else { values[a] > values[b] })
    })
}

pub(super) fn decide(
    model: &Model,
    acts: &Acts<Term>,
    rule: Rule,
    within: Option<&Rational>,
    span: Span,
) -> Result<Answer, Error> {
    let (names, acts) = acts.require_acts(span)?;
    let (decision, within) = match (rule, within) {
        (Rule::Expected, None) => (decide_by_expectation(model, acts), None),
        (Rule::Maximin | Rule::Maximax | Rule::Regret, None) => (decide_by_outcomes(model.space(), acts, rule), None),
        (Rule::Expected | Rule::Maximin | Rule::Maximax | Rule::Regret, Some(_)) => {
            return Err(Error::new(span, format_args!("`{}` does not range over the plausible worlds", rule.name()))
                .hint("leave `within` out, or use a rule that does, such as `gamma_maximin` or `maximality`"));
        }
        _ => {
            let within = within.cloned().unwrap_or(DEFAULT_WITHIN.into());
            if within.is_one() && model.best().is_ok_and(|best| !best.attained) {
                return Err(Error::new(span, "no world is that plausible, since the best is only approached")
                    .hint("use a factor above 1"));
            }
            (choose(&mut LikelihoodProspects { model, acts, within: &within }, rule), Some(within))
        }
    };
    match decision {
        Ok(decision) => Ok(Answer::Decide { rule, within, acts: names.to_vec(), decision }),
        Err(belief::Error::Undecided(reason)) => Ok(Answer::Undecided { query: Query::Decide, reason }),
        Err(error) => Err(Error::new(span, error)),
    }
}
