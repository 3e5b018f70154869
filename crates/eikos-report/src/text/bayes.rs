//! Bayes factors as text.

use std::f64::consts::LN_10;

use eikos::bayes::{BayesFactor, Method, Quantity};

use crate::format::{format_decimal, format_power_of_ten};

/// A longer fraction is shown only as a decimal.
const MAX_FRACTION_LENGTH: usize = 15;

/// Six digits if they are proved, and otherwise three.
pub fn format_magnitude(quantity: &Quantity) -> String {
    let log10 = quantity.log10.approx();
    match quantity.method() {
        Method::Exact | Method::Enclosed if log10.abs() < 300.0 => format_decimal(10_f64.powf(log10), 6),
        _ => format_power_of_ten(log10),
    }
}

/// The magnitude, with its fraction if that is short, or with its standard error.
pub fn format_quantity(quantity: &Quantity) -> String {
    let magnitude = format_magnitude(quantity);
    let fraction = quantity.fraction.as_ref().map(ToString::to_string).filter(|text| text.len() <= MAX_FRACTION_LENGTH);
    match (fraction, quantity.standard_error) {
        (Some(fraction), _) if fraction.contains('/') => format!("{fraction} ({magnitude})"),
        (Some(integer), _) => integer,
        (_, Some(error)) if error * LN_10 < 1.0 => {
            format!("{magnitude} ± {}%", format_decimal(100.0 * LN_10 * error, 2))
        }
        (_, Some(error)) => format!("{magnitude} (log10 ± {})", format_decimal(error, 2)),
        _ => magnitude,
    }
}

pub fn format_probability(probability: f64) -> String {
    format_decimal(probability, 3)
}

pub fn format_bayes_factor(result: &BayesFactor) -> Vec<String> {
    let method = match result.factor.method() {
        Method::Sampled => "sampled, with standard errors",
        Method::Enclosed => "by integration with proved bounds",
        _ => "exact",
    };
    let complement = result.against_complement.as_ref().filter(|_| result.prior_mass.is_some());
    let complement = complement.map(|factor| format!(", and {} against its negation", format_quantity(factor)));
    let basis = match result.prior_mass.as_ref().zip(result.posterior_mass.as_ref()) {
        Some((prior, posterior)) => {
            format!("its mass goes from {} to {}", format_quantity(prior), format_quantity(posterior))
        }
        None => "an equality has no mass, so this is the ratio of its densities".into(),
    };
    vec![
        format!(
            "Bayes factor {} against the encompassing model{}",
            format_quantity(&result.factor),
            complement.unwrap_or_default()
        ),
        format!("{basis}; {method}"),
    ]
}
