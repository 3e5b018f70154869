//! `prior`, `precision` and `bayes_factor`.

use std::sync::{Arc, Mutex, PoisonError};

use eikos_bayes::{BayesError, Hypothesis, Options, Precision, Prior};
use eikos_belief::{Model, Rational, Region};
use eikos_syntax::{Error, Formula, Span};

use super::{ExecutionContext, Learning};
use crate::session::{Answer, Note, Query};

/// The maximum number of hypotheses whose prior masses are kept.
const MAX_CACHED_HYPOTHESES: usize = 256;

/// What a prior mass depends on.
struct CacheKey {
    hypothesis: Region,
    announced: Region,
    options: Options,
    outcome_count: usize,
}

impl PartialEq for CacheKey {
    fn eq(&self, other: &Self) -> bool {
        self.outcome_count == other.outcome_count
            && self.options == other.options
            && have_same_conjuncts(&self.hypothesis, &other.hypothesis)
            && have_same_conjuncts(&self.announced, &other.announced)
    }
}

/// Each statement that names a file reads it again, so tables are compared by their rows and not by identity.
fn have_same_conjuncts(first: &Region, second: &Region) -> bool {
    let is_same = |(a, b): (&Region, &Region)| a == b || a.as_table().is_some() && a.as_table() == b.as_table();
    first == second
        || first.conjuncts().len() == second.conjuncts().len()
            && first.conjuncts().iter().zip(second.conjuncts()).all(is_same)
}

/// A failure is kept too, since reaching the budget takes longest of all.
type PreparedHypothesis = Result<Arc<Hypothesis>, BayesError>;

#[derive(Clone, Default)]
pub(super) struct BayesState {
    options: Options,
    /// Clones of a session share it, so that the data sets of an analysis share each prior mass.
    cache: Arc<Mutex<Vec<(CacheKey, PreparedHypothesis)>>>,
}

impl BayesState {
    fn prepare_hypothesis(&self, model: &Model, region: &Region) -> PreparedHypothesis {
        let (space, announced, options) = (model.space(), model.announced(), &self.options);
        let key = CacheKey {
            hypothesis: region.clone(),
            announced: announced.clone(),
            options: options.clone(),
            outcome_count: space.outcome_count(),
        };
        let lock_cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, hypothesis)) = lock_cache().iter().find(|entry| entry.0 == key) {
            return hypothesis.clone();
        }
        // The lock is not held meanwhile, since a sampling thread may pick up another data set.
        let hypothesis = Hypothesis::new(space, region, announced, options.clone()).map(Arc::new);
        let mut cache = lock_cache();
        if cache.len() < MAX_CACHED_HYPOTHESES {
            cache.push((key, hypothesis.clone()));
        }
        hypothesis
    }
}

fn locate_error(error: BayesError, span: Span) -> Error {
    let hint = match error {
        BayesError::NoPriorMass => {
            "it may contradict itself or the assumptions; of the sets without volume, only linear equalities have a factor"
        }
        BayesError::InfiniteDensity => "use a prior whose parameters are at least 1",
        BayesError::PriorLength { .. } | BayesError::PriorListCount { .. } => {
            "give one number, one list such as (2, 3) for every urn, or a list for each urn"
        }
        _ => return Error::new(span, error),
    };
    Error::new(span, error).hint(hint)
}

impl Learning {
    /// A prior may come before the urns. It is then checked against them at its first use.
    pub(super) fn set_prior(&mut self, lists: &[Vec<Rational>], context: &ExecutionContext) -> Result<(), Error> {
        let prior = Prior::new(lists.to_vec()).map_err(|error| locate_error(error, context.span))?;
        if let Ok(space) = self.space(context.span) {
            prior.expand_parameters(space).map_err(|error| locate_error(error, context.span))?;
        }
        self.bayes.options.prior = prior;
        Ok(())
    }

    pub(super) fn set_precision(&mut self, precision: &Rational, context: &ExecutionContext) -> Result<(), Error> {
        self.bayes.options.precision =
            Precision::new(precision.clone()).map_err(|error| locate_error(error, context.span))?;
        Ok(())
    }

    pub(super) fn answer_bayes_factor(&self, formula: &Formula, context: &mut ExecutionContext) -> Result<(), Error> {
        let region = self.resolve_formula(formula, context)?.as_set().ok_or_else(|| {
            Error::new(formula.span, "only a hypothesis about the weights has a Bayes factor")
                .hint("leave out K, B, Pl and the updates; `check` answers for those")
        })?;
        self.check_supported(true, "a Bayes factor", context.span)?;
        let model = self.model(context.span, context.settings)?;
        if !model.evidence().is_fully_observed() {
            return Err(Error::new(
                context.span,
                "a Bayes factor needs the outcome of every draw, and some are known only as sets or events",
            )
            .hint("make each set an outcome of its own, or use `strength` or `test`"));
        }
        let counts: Vec<_> =
            (0..model.space().outcome_count()).map(|outcome| model.evidence().count(outcome)).collect();
        let result = self
            .bayes
            .prepare_hypothesis(model, &region)
            .and_then(|hypothesis| hypothesis.compute_bayes_factor(&counts));
        context.reply.answer = Some(match result {
            Ok(factor) => Answer::BayesFactor(factor.into()),
            Err(BayesError::Undecided(reason)) => Answer::Undecided { query: Query::BayesFactor, reason },
            Err(error) => return Err(locate_error(error, formula.span)),
        });
        context.reply.notes.extend(self.clusters.is_some().then_some(Note::PooledBayesFactor));
        Ok(())
    }
}
