//! Name resolution, from a formula to a sentence. Connectives and modalities are the same for every kind of model.

use eikos_belief::Proposition;
use eikos_num::execution::checkpoint;
use eikos_syntax::{Condition, Error, Formula, FormulaKind as F, Relation};

use crate::sentence::Form;
use crate::{MAX_DEPTH, Sentence};

type Resolved<V> = Result<Sentence<<V as Vocabulary>::Set, <V as Vocabulary>::Evidence>, Error>;

/// What the atomic formulas and the draws mean for one kind of model.
pub trait Vocabulary: Sized {
    /// A set of worlds or states.
    type Set: Proposition;
    /// The type of observations. A model without sampling uses [`std::convert::Infallible`].
    type Evidence;

    /// The set of all worlds.
    fn everything(&self) -> Self::Set;

    /// The maximum number of operands of `and` or `or` that are held in memory before they are combined.
    fn max_pending_operands(&self) -> usize {
        usize::MAX
    }

    /// Resolves `formula`, which is not a constant, a connective or a modality.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if it has an unknown name, or does not apply to this kind of model.
    fn atom(&mut self, formula: &Formula) -> Resolved<Self>;

    /// Returns the evidence that `condition` observes, or `None` for a [`Condition::Formula`] that is an announcement.
    ///
    /// # Errors
    ///
    /// The same as [`Self::atom`].
    fn evidence(&mut self, condition: &Condition) -> Result<Option<Self::Evidence>, Error>;

    /// Resolves any `formula`.
    ///
    /// # Errors
    ///
    /// The same as [`Self::atom`], and an error if the sentence exceeds [`MAX_DEPTH`].
    fn resolve(&mut self, formula: &Formula) -> Resolved<Self> {
        checkpoint();
        let sentence = match &formula.kind {
            F::Constant(truth) => make_constant(self, *truth),
            F::Not(body) => !self.resolve(body)?,
            F::And(parts) => resolve_junction(self, parts, true)?,
            F::Or(parts) => resolve_junction(self, parts, false)?,
            F::Implies(premise, conclusion) => make_implication(self.resolve(premise)?, self.resolve(conclusion)?),
            F::Iff(left, right) => {
                let (left, right) = (self.resolve(left)?, self.resolve(right)?);
                Sentence::all(vec![make_implication(left.clone(), right.clone()), make_implication(right, left)])
            }
            F::Knows(body) => Sentence::new(Form::Knows(self.resolve(body)?)),
            F::Believes(body, conditions) => resolve_belief(self, body, conditions)?,
            F::Plausibility(first, rest) => resolve_comparisons(self, first, rest)?,
            F::After(conditions, body) => resolve_updates(self, conditions, body)?,
            _ => self.atom(formula)?,
        };
        check_depth(sentence, formula)
    }
}

fn check_depth<S: Proposition, E>(sentence: Sentence<S, E>, formula: &Formula) -> Result<Sentence<S, E>, Error> {
    if sentence.is_too_deep() {
        let message =
            format_args!("with its names written out, this nests more than {MAX_DEPTH} deep, which is the limit");
        return Err(Error::new(formula.span, message).hint("one long chain of `and` or `or` counts as one level"));
    }
    Ok(sentence)
}

fn make_constant<V: Vocabulary>(vocabulary: &V, truth: bool) -> Sentence<V::Set, V::Evidence> {
    with_sign(vocabulary.everything().into(), truth)
}

fn with_sign<S, E>(sentence: Sentence<S, E>, positive: bool) -> Sentence<S, E> {
    if positive { sentence } else { !sentence }
}

fn make_implication<S: Proposition, E>(premise: Sentence<S, E>, conclusion: Sentence<S, E>) -> Sentence<S, E> {
    !Sentence::all(vec![premise, !conclusion])
}

/// A conjunction, or by De Morgan's law a disjunction.
fn resolve_junction<V: Vocabulary>(vocabulary: &mut V, parts: &[Formula], is_and: bool) -> Resolved<V> {
    let mut resolved = Vec::with_capacity(parts.len());
    for part in parts {
        if resolved.len() >= vocabulary.max_pending_operands() {
            resolved = vec![Sentence::all(resolved)];
        }
        resolved.push(with_sign(vocabulary.resolve(part)?, is_and));
    }
    Ok(if parts.is_empty() { make_constant(vocabulary, is_and) } else { with_sign(Sentence::all(resolved), is_and) })
}

/// One step of a list of conditions.
enum Step<V: Vocabulary> {
    Observe(Vec<V::Evidence>),
    Announce(Sentence<V::Set, V::Evidence>),
}

fn resolve_conditions<V: Vocabulary>(vocabulary: &mut V, conditions: &[Condition]) -> Result<Vec<Step<V>>, Error> {
    let mut steps = Vec::new();
    for condition in conditions {
        match (vocabulary.evidence(condition)?, steps.last_mut(), condition) {
            (Some(evidence), Some(Step::Observe(earlier)), _) => earlier.push(evidence),
            (Some(evidence), ..) => steps.push(Step::Observe(vec![evidence])),
            (None, _, Condition::Formula(formula)) => steps.push(Step::Announce(vocabulary.resolve(formula)?)),
            (None, _, Condition::Draw(eikos_syntax::Draw { span, .. }) | Condition::Event(Formula { span, .. })) => {
                return Err(Error::new(*span, "this model has no draws"));
            }
        }
    }
    Ok(steps)
}

fn resolve_belief<V: Vocabulary>(vocabulary: &mut V, body: &Formula, conditions: &[Condition]) -> Resolved<V> {
    let body = vocabulary.resolve(body)?;
    let (mut given, mut evidence) = (Vec::new(), Vec::new());
    for step in resolve_conditions(vocabulary, conditions)? {
        match step {
            Step::Observe(added) => evidence.extend(added),
            Step::Announce(sentence) => given.push(sentence),
        }
    }
    let given = (!given.is_empty()).then(|| Sentence::all(given));
    Ok(Sentence::new(Form::Believes { body, given, evidence }))
}

fn resolve_comparisons<V: Vocabulary>(
    vocabulary: &mut V,
    first: &Formula,
    rest: &[(Relation, Formula)],
) -> Resolved<V> {
    let (mut left, mut links) = (vocabulary.resolve(first)?, Vec::new());
    for (relation, formula) in rest {
        let right = vocabulary.resolve(formula)?;
        links.push(Sentence::new(Form::Compare(std::mem::replace(&mut left, right.clone()), *relation, right)));
    }
    Ok(Sentence::all(links))
}

fn resolve_updates<V: Vocabulary>(vocabulary: &mut V, conditions: &[Condition], body: &Formula) -> Resolved<V> {
    let steps = resolve_conditions(vocabulary, conditions)?;
    steps.into_iter().try_rfold(vocabulary.resolve(body)?, |inner, step| {
        let form = match step {
            Step::Observe(evidence) => Form::Observed(evidence, inner),
            Step::Announce(announced) => Form::Announced(announced, inner),
        };
        check_depth(Sentence::new(form), body)
    })
}
