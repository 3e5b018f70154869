//! The fields of Bayes factors.

use eikos::bayes::{BayesFactor, Quantity};
use serde::Serialize;

use super::NumberRecord;

/// A [`BayesFactor`], or a product of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BayesFactorRecord {
    pub log10: NumberRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log10_complement: Option<NumberRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log10_prior_mass: Option<NumberRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log10_posterior_mass: Option<NumberRecord>,
    pub method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fraction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_error_complement: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posterior_probability: Option<f64>,
}

/// The bounds of a sampled quantity prove nothing, and are left out.
fn convert_log10(quantity: &Quantity) -> NumberRecord {
    if quantity.standard_error.is_some() {
        NumberRecord::from_float(quantity.log10.approx())
    } else {
        (&quantity.log10).into()
    }
}

impl From<&Quantity> for BayesFactorRecord {
    fn from(factor: &Quantity) -> Self {
        Self {
            log10: convert_log10(factor),
            log10_complement: None,
            log10_prior_mass: None,
            log10_posterior_mass: None,
            method: factor.method().name(),
            fraction: factor.fraction.as_ref().map(ToString::to_string),
            standard_error: factor.standard_error,
            standard_error_complement: None,
            posterior_probability: None,
        }
    }
}

impl From<&BayesFactor> for BayesFactorRecord {
    fn from(result: &BayesFactor) -> Self {
        Self {
            log10_complement: result.against_complement.as_ref().map(convert_log10),
            log10_prior_mass: result.prior_mass.as_ref().map(convert_log10),
            log10_posterior_mass: result.posterior_mass.as_ref().map(convert_log10),
            standard_error_complement: result.against_complement.as_ref().and_then(|factor| factor.standard_error),
            ..Self::from(&result.factor)
        }
    }
}
