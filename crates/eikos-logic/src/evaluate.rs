//! The evaluator, shared by all kinds of model.

use std::sync::Arc;

use eikos_belief::{Condition, Error, Evidence, Model, UndecidedReason, Verdict, believes, knows};
use eikos_num::execution::checkpoint;
use eikos_syntax::Relation;
use rustc_hash::FxHashMap;

use crate::sentence::Form;
use crate::{Extension, Sentence};

/// The maximum number of belief traces, each of which keeps a model alive.
const MAX_BELIEF_TRACES: usize = 64;

/// The maximum number of updated models. With names, each line of a script can double their number.
const MAX_UPDATES: usize = 100_000;

/// A model in which formulas can be evaluated.
pub trait Semantics: Condition + Clone {
    /// The type of observations. A model without sampling uses [`std::convert::Infallible`].
    type Evidence;

    /// Returns the model after all of `evidence`, with the same worlds.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if the evidence is invalid for the model.
    fn observe_all(&self, evidence: &[Self::Evidence]) -> Result<Self, Error>;
}

impl Semantics for Model {
    type Evidence = Evidence;

    fn observe_all(&self, evidence: &[Evidence]) -> Result<Self, Error> {
        evidence.iter().try_fold(self.clone(), |model, next| model.observe(next))
    }
}

/// A belief B(P | Q) that was evaluated as a subformula.
pub struct BeliefTrace<M: Semantics> {
    /// The model in which it was evaluated.
    pub model: M,
    /// P.
    pub claim: M::Set,
    /// Q, if the formula has a condition.
    pub given: Option<M::Set>,
    /// The result.
    pub verdict: Verdict,
}

/// Computes the extensions of sentences.
pub struct Evaluator<M: Semantics> {
    /// The first beliefs that were evaluated, innermost first.
    pub belief_traces: Vec<BeliefTrace<M>>,
    update_count: usize,
}

impl<M: Semantics> Default for Evaluator<M> {
    fn default() -> Self {
        Self { belief_traces: Vec::new(), update_count: 0 }
    }
}

type SentenceOf<M> = Sentence<<M as eikos_belief::Measure>::Set, <M as Semantics>::Evidence>;
type ExtensionResult<M> = Result<Extension<<M as eikos_belief::Measure>::Set>, Error>;

impl<M: Semantics> Evaluator<M> {
    /// M ⊨ φ: decides whether `sentence` holds at every world of `model`.
    ///
    /// # Errors
    ///
    /// The same as [`Self::extension`].
    pub fn holds(&mut self, model: &M, sentence: &SentenceOf<M>) -> Result<Verdict, Error> {
        self.extension(model, sentence)?.test_monotone(|set| knows(model, set))
    }

    /// ‖φ‖: returns the worlds of `model` at which `sentence` holds.
    ///
    /// # Errors
    ///
    /// Propagates an error of the model. An undecided subformula is not an error: it widens the bounds of the result.
    pub fn extension(&mut self, model: &M, sentence: &SentenceOf<M>) -> ExtensionResult<M> {
        ModelEvaluation { evaluator: self, model, cache: FxHashMap::default() }.evaluate_sentence(sentence)
    }
}

/// An evaluation in one model.
struct ModelEvaluation<'a, M: Semantics> {
    evaluator: &'a mut Evaluator<M>,
    model: &'a M,
    /// Names and `<->` share subformulas, so without a cache the work could double with each level.
    cache: FxHashMap<*const (), Extension<M::Set>>,
}

impl<M: Semantics> ModelEvaluation<'_, M> {
    fn evaluate_sentence(&mut self, sentence: &SentenceOf<M>) -> ExtensionResult<M> {
        checkpoint();
        let address = Arc::as_ptr(&sentence.form).cast();
        let extension = match self.cache.get(&address) {
            Some(cached) => cached.clone(),
            None => match self.evaluate_form(&sentence.form) {
                Err(Error::Undecided(reason)) => self.constant_extension(Verdict::Undecided(reason)),
                result => result?,
            },
        };
        if Arc::strong_count(&sentence.form) > 1 {
            self.cache.insert(address, extension.clone());
        }
        Ok(if sentence.negated { extension.not() } else { extension })
    }

    fn constant_extension(&self, verdict: Verdict) -> Extension<M::Set> {
        Extension::constant(self.model.everything(), verdict)
    }

    fn evaluate_form(&mut self, form: &Form<M::Set, M::Evidence>) -> ExtensionResult<M> {
        let verdict = match form {
            Form::Set(set) => return Ok(set.clone().into()),
            Form::All(parts) => return self.evaluate_conjunction(parts),
            Form::Observed(..) | Form::Announced(..) if self.evaluator.update_count >= MAX_UPDATES => {
                Verdict::Undecided(UndecidedReason::UpdateLimit)
            }
            Form::Observed(evidence, body) => {
                self.evaluator.update_count += 1;
                return self.evaluator.extension(&self.model.observe_all(evidence)?, body);
            }
            Form::Announced(announced, body) => return self.evaluate_announcement(announced, body),
            Form::Knows(body) => self.evaluate_sentence(body)?.test_monotone(|set| knows(self.model, set))?,
            Form::Believes { body, given, evidence } => self.evaluate_belief(body, given.as_ref(), evidence)?,
            Form::Compare(left, relation, right) => self.evaluate_comparison(left, *relation, right)?,
        };
        Ok(self.constant_extension(verdict))
    }

    fn evaluate_conjunction(&mut self, parts: &[SentenceOf<M>]) -> ExtensionResult<M> {
        let mut extensions = Vec::with_capacity(parts.len());
        for part in parts {
            extensions.push(self.evaluate_sentence(part)?);
        }
        Ok(self.constant_extension(Verdict::True).and_all(&extensions))
    }

    /// ‖\[ψ\] φ‖ = ‖not ψ‖ ∪ ‖φ‖ in the model updated with ψ, or all worlds if that update is undefined.
    fn evaluate_announcement(&mut self, announced: &SentenceOf<M>, body: &SentenceOf<M>) -> ExtensionResult<M> {
        self.evaluator.update_count += 1;
        let announced = self.evaluate_sentence(announced)?;
        let body_extension = match announced.as_exact().map_err(Error::from).and_then(|set| self.model.announce(set)) {
            Ok(Some(updated)) => self.evaluator.extension(&updated, body)?,
            Ok(None) => return Ok(self.constant_extension(Verdict::True)),
            Err(Error::Undecided(reason)) => self.constant_extension(Verdict::Undecided(reason)),
            Err(error) => return Err(error),
        };
        Ok(announced.and_all(&[body_extension.not()]).not())
    }

    /// B(φ | ψ, e): φ and ψ are evaluated in this model, and e affects only the plausibility.
    fn evaluate_belief(
        &mut self,
        body: &SentenceOf<M>,
        given: Option<&SentenceOf<M>>,
        evidence: &[M::Evidence],
    ) -> Result<Verdict, Error> {
        let claim = self.evaluate_sentence(body)?;
        let given =
            given.map(|given| Ok::<_, Error>(self.evaluate_sentence(given)?.as_exact()?.clone())).transpose()?;
        let model = self.model.observe_all(evidence)?;
        let condition = given.clone().unwrap_or_else(|| model.everything());
        let verdict = claim.test_monotone(|set| believes(&model, set, &condition))?;
        if self.evaluator.belief_traces.len() < MAX_BELIEF_TRACES {
            self.evaluator.belief_traces.push(BeliefTrace {
                model,
                claim: claim.lower_bound().clone(),
                given,
                verdict,
            });
        }
        Ok(verdict)
    }

    /// The order may be partial, so `<` is not the negation of `>=`.
    fn evaluate_comparison(
        &mut self,
        left: &SentenceOf<M>,
        relation: Relation,
        right: &SentenceOf<M>,
    ) -> Result<Verdict, Error> {
        let (left, right) = (self.evaluate_sentence(left)?, self.evaluate_sentence(right)?);
        let (model, u, v) = (self.model, left.as_exact()?, right.as_exact()?);
        let equal = || Ok(model.at_least(u, v)?.and(model.at_least(v, u)?));
        match relation {
            Relation::Less => model.exceeds(v, u),
            Relation::LessOrEqual => model.at_least(v, u),
            Relation::Equal => equal(),
            Relation::NotEqual => equal().map(|verdict| !verdict),
            Relation::GreaterOrEqual => model.at_least(u, v),
            Relation::Greater => model.exceeds(u, v),
        }
    }
}
