//! What an analysis returns.

use eikos_bayes::{BayesFactor, Quantity, compute_posterior_probabilities};
use eikos_belief::check::{Entry, ProofFile};
use eikos_belief::{Number, Range, Space};
use eikos_stats::{Estimate, Test};

use super::{Analysis, Warning};
use crate::{Answer, Reply, Session};

/// The results of an analysis.
#[non_exhaustive]
pub struct Report {
    /// What was analysed and asked.
    pub analysis: Analysis,
    /// The urns.
    pub space: Space,
    /// The urns with the parameters, to which the worlds in the answers refer.
    pub full_space: Space,
    /// The results of each data set, in the order of [`Analysis::data_sets`].
    pub data_sets: Vec<DataSetResult>,
    /// What would otherwise mislead, each thing once.
    pub warnings: Vec<Warning>,
}

/// The results of one data set. Each list is in the order of the analysis's [`Questions`](super::Questions).
#[non_exhaustive]
pub struct DataSetResult {
    /// The session after the draws and assumptions. A named data set keeps none.
    pub session: Option<Session>,
    /// The test of the model, if there is one.
    pub model: Option<ModelFit>,
    /// The fit of each assumption, before any is assumed.
    pub fits: Vec<Reply>,
    /// The best worlds, or an empty reply where they were not asked for.
    pub best: Reply,
    /// The weight of each outcome. A named data set has none.
    pub weights: Vec<TermResult>,
    /// Each term.
    pub terms: Vec<TermResult>,
    /// Each hypothesis.
    pub hypotheses: Vec<HypothesisResult>,
}

/// How well a model with parameters fits.
#[non_exhaustive]
pub struct ModelFit {
    /// The finding of its goodness of fit.
    pub test: Reply,
    /// The free weights, less the rank of the model's Jacobian.
    pub degrees_of_freedom: usize,
    /// G² against the saturated model, unless the fit is undecided.
    pub g_squared: Option<f64>,
    /// G² + 2 × rank.
    pub aic: Option<f64>,
    /// G² + rank × ln(draws).
    pub bic: Option<f64>,
}

/// The answers about one term.
#[non_exhaustive]
pub struct TermResult {
    /// Its estimate and confidence interval.
    pub estimate: Reply,
    /// Its range, if one was asked for.
    pub range: Option<Reply>,
}

/// The answers about one hypothesis.
#[non_exhaustive]
pub struct HypothesisResult {
    /// The finding, unless the hypothesis is about knowledge or belief.
    pub test: Option<Reply>,
    /// The anytime strength behind that finding.
    pub anytime_strength: Option<Reply>,
    /// Whether it is believed, and how strongly.
    pub verdict: Reply,
    /// The Bayes factor, if one was asked for and the hypothesis is about the weights.
    pub bayes_factor: Option<Reply>,
    /// Its posterior probability among the hypotheses with a Bayes factor, at equal prior odds. There is none unless
    /// there are several, and all their factors are decided.
    pub posterior_probability: Option<f64>,
}

/// The evidence of all the data sets together for one hypothesis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BayesFactorProduct {
    /// The index of the hypothesis.
    pub hypothesis: usize,
    /// The product of its Bayes factors, unless one is undecided.
    pub factor: Option<Quantity>,
    /// As [`HypothesisResult::posterior_probability`], for its holding in every data set.
    pub posterior_probability: Option<f64>,
}

/// Returns the posterior probability of each of `factors`, or none unless there are several and all are decided.
fn compare_hypotheses<'a>(factors: impl Iterator<Item = Option<&'a Quantity>>) -> Vec<f64> {
    let factors = factors.collect::<Option<Vec<_>>>().filter(|factors| factors.len() > 1);
    factors.and_then(compute_posterior_probabilities).unwrap_or_default()
}

pub(super) fn assign_posterior_probabilities(results: &mut [HypothesisResult]) {
    let compared = results.iter().filter(|result| result.bayes_factor.is_some());
    let probabilities = compare_hypotheses(compared.map(|result| Some(&result.get_bayes_factor()?.factor)));
    for (result, probability) in results.iter_mut().filter(|result| result.bayes_factor.is_some()).zip(probabilities) {
        result.posterior_probability = Some(probability);
    }
}

impl Report {
    /// Returns the product over the named data sets for each hypothesis that has Bayes factors.
    pub fn multiply_bayes_factors(&self) -> Vec<BayesFactorProduct> {
        let Some(first) = self.data_sets.first().filter(|_| self.analysis.has_named_data_sets()) else {
            return Vec::new();
        };
        let create_product = |hypothesis: usize| {
            let factors = self.data_sets.iter().map(|result| result.hypotheses[hypothesis].get_bayes_factor());
            let factor = factors.collect::<Option<Vec<_>>>().map(BayesFactor::multiply_factors);
            BayesFactorProduct { hypothesis, factor, posterior_probability: None }
        };
        let indices = (0..first.hypotheses.len()).filter(|&index| first.hypotheses[index].bayes_factor.is_some());
        let mut products: Vec<_> = indices.map(create_product).collect();
        let probabilities = compare_hypotheses(products.iter().map(|product| product.factor.as_ref()));
        products
            .iter_mut()
            .zip(probabilities)
            .for_each(|(product, probability)| product.posterior_probability = Some(probability));
        products
    }
}

impl Report {
    /// Returns the proofs of each fit and verdict. There are none unless [`Options::keeps_proofs`](super::Options) was set.
    pub fn to_proof_file(&self) -> ProofFile {
        let (questions, mut entries) = (&self.analysis.questions, Vec::new());
        for (data_set, result) in self.analysis.data_sets.iter().zip(&self.data_sets) {
            let prefix = data_set.name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
            let fits = questions.assumptions.iter().zip(&result.fits).map(|pair| ("fit", pair));
            let verdicts = questions.hypotheses.iter().zip(result.hypotheses.iter().map(|result| &result.verdict));
            entries.extend(fits.chain(verdicts.map(|pair| ("ask", pair))).map(|(keyword, (source, reply))| Entry {
                label: format!("{prefix}{keyword} {}", source.text),
                ..reply.proofs.clone()
            }));
        }
        ProofFile::new(entries)
    }
}

impl DataSetResult {
    /// The weight of `outcome` in the best worlds, if they are decided and share it.
    pub fn get_best_weight(&self, outcome: usize) -> Option<&Number> {
        if let Some(Answer::Best(best, _)) = &self.best.answer { best.common_weight(outcome) } else { None }
    }

    /// Every reply.
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        let terms = self.weights.iter().chain(&self.terms).flat_map(|term| term.range.iter().chain([&term.estimate]));
        let hypotheses = self.hypotheses.iter().flat_map(HypothesisResult::replies);
        self.fits
            .iter()
            .chain(self.model.iter().map(|model| &model.test))
            .chain([&self.best])
            .chain(terms)
            .chain(hypotheses)
    }
}

impl TermResult {
    /// The estimate, unless it is undecided.
    pub fn get_estimate(&self) -> Option<&Estimate> {
        if let Some(Answer::Estimate { estimate, .. }) = &self.estimate.answer { Some(estimate) } else { None }
    }

    /// The range, if it was asked for and is decided.
    pub fn get_range(&self) -> Option<&Range> {
        if let Some(Answer::Range { range, .. }) = &self.range.as_ref()?.answer { Some(range) } else { None }
    }
}

impl HypothesisResult {
    /// The finding, if there is one and it is decided.
    pub fn get_test(&self) -> Option<&Test> {
        if let Some(Answer::Test(test)) = &self.test.as_ref()?.answer { Some(test) } else { None }
    }

    /// The Bayes factor, if there is one and it is decided.
    pub fn get_bayes_factor(&self) -> Option<&BayesFactor> {
        if let Some(Answer::BayesFactor(factor)) = &self.bayes_factor.as_ref()?.answer { Some(factor) } else { None }
    }

    /// Its replies, the finding first.
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.test.iter().chain(&self.anytime_strength).chain([&self.verdict]).chain(&self.bayes_factor)
    }
}
