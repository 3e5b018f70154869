//! Estimates and confidence intervals as text.

use eikos::stats::{End, Estimate, Level, Method};

use super::findings::{format_dispersion, format_percent, get_method_name};
use crate::format::{format_decimal, format_rounded};

/// `95% confidence interval`, or `95% confidence sequence`.
pub fn name_interval(level: Level, is_anytime: bool) -> String {
    format!("{} confidence {}", format_percent(1.0 - level.get()), if is_anytime { "sequence" } else { "interval" })
}

/// Enough significant digits to tell two ends apart, and never fewer than four.
pub fn count_digits(low: f64, high: f64) -> usize {
    let narrowness = if low < high { (high.abs().max(low.abs()) / (high - low)).log10() } else { 0.0 };
    (narrowness.ceil() as usize + 2).clamp(4, 15)
}

/// `low to high`. An end that was not computed in closed form stops at the digits of the interval's half-width that its
/// search has resolved: two if it was resampled, and otherwise three.
pub fn format_interval(Estimate { low, high, method, .. }: &Estimate) -> String {
    let (width, max_digits) = ((high.approx() - low.approx()) / 2.0, count_digits(low.approx(), high.approx()));
    let format_end = |end: &End| match end {
        End::Extreme(value) => format_rounded(value, max_digits),
        End::Approximate(value) if *method == Method::ExactBinomial || *value == 0.0 => {
            format_decimal(*value, max_digits)
        }
        End::Approximate(value) => {
            // The interval of a ratio is wide on one side only.
            let width = if width.is_infinite() || high.approx() > 1.0_f64.max(10.0 * low.approx()) && low.approx() > 0.0
            {
                width.min(value.abs())
            } else {
                width
            };
            let width_digits = if method.get_sample_count().is_some() { 2.0 } else { 3.0 };
            format_decimal(
                *value,
                ((value.abs().log10().floor() - width.log10().floor() + width_digits) as usize).clamp(1, 15),
            )
        }
    };
    format!("{} to {}", format_end(low), format_end(high))
}

pub fn format_value(estimate: &Estimate) -> Option<String> {
    Some(format_rounded(estimate.value.as_ref()?, count_digits(estimate.low.approx(), estimate.high.approx())))
}

/// The estimate with its interval, then how clusters were allowed for.
pub fn format_estimate(estimate: &Estimate) -> Vec<String> {
    let value = format_value(estimate).unwrap_or_else(|| "not determined by the data".into());
    let method = match estimate.method {
        Method::Tie | Method::Assumed | Method::Impossible => "every value that the assumptions allow",
        Method::ExactBinomial => "Clopper-Pearson",
        Method::ChiSquare(_) => "profile likelihood",
        Method::Anytime => "valid however often you look",
        method => get_method_name(method),
    };
    let name = name_interval(estimate.level, estimate.method == Method::Anytime);
    let first = format!("estimate {value}, {name} {} ({method})", format_interval(estimate));
    [first]
        .into_iter()
        .chain(estimate.dispersion.map(|dispersion| format!("the interval {}", format_dispersion(dispersion))))
        .collect()
}
