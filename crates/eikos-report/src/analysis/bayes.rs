//! The Bayes factors of a report, in each format.

use eikos::analysis::{BayesFactorProduct, HypothesisResult};
use eikos::bayes::Quantity;

use super::AnalysisRenderer;
use super::csv::{fill_cells, format_float};
use crate::format::abbreviate_statement;
use crate::record::{AnswerRecord, BayesFactorRecord, Record};
use crate::text::bayes::{format_bayes_factor, format_magnitude, format_probability, format_quantity};

/// The columns that Bayes factors add to CSV.
pub const BAYES_COLUMNS: [&str; 7] = [
    "log10_bayes_factor",
    "log10_complement",
    "log10_prior_mass",
    "log10_posterior_mass",
    "bayes_method",
    "standard_error",
    "posterior_probability",
];

/// The lines under a hypothesis.
pub fn format_bayes_lines(result: &HypothesisResult) -> Vec<String> {
    let reason = result.bayes_factor.as_ref().and_then(|reply| reply.answer.as_ref()?.undecided_reason());
    let mut lines = result.get_bayes_factor().map(format_bayes_factor).unwrap_or_default();
    lines.extend(reason.map(|reason| format!("its Bayes factor is undecided: {reason}")));
    lines.extend(
        result
            .posterior_probability
            .map(|p| format!("posterior probability {} among those asked", format_probability(p))),
    );
    lines
}

pub fn list_bayes_csv_cells(result: &HypothesisResult) -> Vec<(&'static str, String)> {
    let format_optional = |value: Option<f64>| value.map(format_float).unwrap_or_default();
    let format_log10 = |quantity: Option<&Quantity>| format_optional(quantity.map(|quantity| quantity.log10.approx()));
    let values = result.get_bayes_factor().map(|bayes| {
        vec![
            format_log10(Some(&bayes.factor)),
            format_log10(bayes.against_complement.as_ref()),
            format_log10(bayes.prior_mass.as_ref()),
            format_log10(bayes.posterior_mass.as_ref()),
            bayes.factor.method().name().into(),
            format_optional(bayes.factor.standard_error),
            format_optional(result.posterior_probability),
        ]
    });
    if result.bayes_factor.is_some() { fill_cells(&BAYES_COLUMNS, values) } else { Vec::new() }
}

impl AnalysisRenderer<'_> {
    pub(super) fn has_bayes_factors(&self) -> bool {
        self.report.analysis.options.bayes_precision.is_some()
    }

    fn compares_hypotheses(&self) -> bool {
        let hypotheses = self.report.data_sets.iter().take(1).flat_map(|result| &result.hypotheses);
        hypotheses.filter(|result| result.bayes_factor.is_some()).nth(1).is_some()
    }

    /// The titles and the cells that a Bayes factor adds to the row of a data set.
    pub(super) fn list_bayes_cells_by_title(&self, result: &HypothesisResult) -> Vec<(String, String)> {
        let format_factor = |factor: &Quantity| {
            if factor.standard_error.is_some() { format_quantity(factor) } else { format_magnitude(factor) }
        };
        let factor = result.get_bayes_factor().map_or("undecided".into(), |bayes| format_factor(&bayes.factor));
        let probability = result.posterior_probability.map_or("-".into(), format_probability);
        let cells = [("Bayes factor".into(), factor), ("posterior".into(), probability)];
        let cell_count = if result.bayes_factor.is_some() { 1 + usize::from(self.compares_hypotheses()) } else { 0 };
        cells.into_iter().take(cell_count).collect()
    }

    /// Formats the product of each hypothesis's Bayes factors over the data sets, which CSV has no row for.
    pub fn format_bayes_products(&self) -> Vec<String> {
        let format_product = |product: &BayesFactorProduct| {
            let text = abbreviate_statement(&self.report.analysis.questions.hypotheses[product.hypothesis].text);
            let factor = product.factor.as_ref().map_or("undecided".into(), format_quantity);
            let probability =
                product.posterior_probability.map(|p| format!(", posterior probability {}", format_probability(p)));
            format!("Product of the Bayes factors of {text}: {factor}{}", probability.unwrap_or_default())
        };
        self.report.multiply_bayes_factors().iter().map(format_product).collect()
    }

    pub(super) fn list_product_records(&self) -> Vec<Record> {
        let convert_product = |product: &BayesFactorProduct| {
            let (formula, posterior_probability) =
                (&self.report.analysis.questions.hypotheses[product.hypothesis].text, product.posterior_probability);
            let mut replies =
                self.report.data_sets.iter().flat_map(|result| &result.hypotheses[product.hypothesis].bayes_factor);
            let reason =
                replies.find_map(|reply| reply.answer.as_ref()?.undecided_reason()).map(|reason| reason.to_string());
            let answer = match &product.factor {
                Some(factor) => {
                    AnswerRecord::BayesFactor(BayesFactorRecord { posterior_probability, ..factor.into() }.into())
                }
                None => AnswerRecord::Verdict { verdict: "undecided".into(), witness: None, parameters: None },
            };
            Record { formula: Some(formula.clone()), reason, ..Record::new("bayes_factor_product", answer) }
        };
        self.report.multiply_bayes_factors().iter().map(convert_product).collect()
    }

    /// What the factors are relative to.
    pub(super) fn format_bayes_legend(&self) -> Option<String> {
        let questions = &self.report.analysis.questions;
        let prior = questions.prior.as_ref().map_or("1", |prior| prior.text.trim_start_matches("prior "));
        let mut legend = format!("Bayes factors are against Dirichlet priors with parameters {prior}");
        legend += if questions.assumptions.is_empty() { "." } else { ", restricted to what is given." };
        legend.extend(self.compares_hypotheses().then_some(" Posterior probabilities are at equal prior odds."));
        (self.has_bayes_factors() && !questions.hypotheses.is_empty()).then_some(legend)
    }
}
