//! The fields of findings and estimates.

use eikos::stats::{Dispersion, End, Estimate, Method, Null, Sides, Test};
use eikos::syntax::Term;
use serde::Serialize;

use super::NumberRecord;
use crate::text::findings::{compute_standard_error, get_method_name};

/// A [`Test`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestRecord {
    pub finding: String,
    pub p: f64,
    pub level: f64,
    pub method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub df: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    pub null: &'static str,
    pub sides: &'static str,
    pub g_squared: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub p_is_upper_bound: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_adjusted: Option<f64>,
    #[serde(flatten)]
    pub dispersion: Option<DispersionRecord>,
}

/// An [`Estimate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EstimateRecord {
    pub term: String,
    pub level: f64,
    pub method: &'static str,
    pub value: Option<NumberRecord>,
    pub low: NumberRecord,
    pub high: NumberRecord,
    #[serde(flatten)]
    pub dispersion: Option<DispersionRecord>,
}

/// A [`Dispersion`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DispersionRecord {
    pub clusters: u64,
    pub design_effect: Option<f64>,
}

impl From<Dispersion> for DispersionRecord {
    fn from(dispersion: Dispersion) -> Self {
        Self { clusters: dispersion.cluster_count, design_effect: dispersion.design_effect }
    }
}

impl From<&Test> for TestRecord {
    fn from(test: &Test) -> Self {
        Self {
            finding: test.finding.to_string(),
            p: test.p,
            level: test.level.get(),
            method: get_method_name(test.method),
            df: if let Method::ChiSquare(degrees) = test.method { Some(degrees) } else { None },
            samples: match test.method {
                Method::Enumeration(count) | Method::Bootstrap(count) | Method::Permutation(count) => Some(count),
                _ => None,
            },
            null: if test.null == Null::Hypothesis { "hypothesis" } else { "negation" },
            sides: match test.sides {
                Sides::One => "one",
                Sides::Two => "two",
                Sides::Joint => "joint",
            },
            g_squared: test.g_squared,
            p_is_upper_bound: test.is_upper_bound,
            standard_error: compute_standard_error(test).filter(|_| !test.is_upper_bound),
            p_adjusted: test.adjusted_p,
            dispersion: test.dispersion.map(Into::into),
        }
    }
}

impl EstimateRecord {
    pub(super) fn new(term: &Term, estimate: &Estimate) -> Self {
        let convert_end = |end: &End| match end {
            End::Extreme(value) if !matches!(value, eikos::belief::Number::Enclosed { .. }) => {
                NumberRecord::from(value)
            }
            _ => NumberRecord::from_float(end.approx()),
        };
        Self {
            term: term.to_string(),
            level: estimate.level.get(),
            method: get_method_name(estimate.method),
            value: estimate.value.as_ref().map(Into::into),
            low: convert_end(&estimate.low),
            high: convert_end(&estimate.high),
            dispersion: estimate.dispersion.map(Into::into),
        }
    }
}
