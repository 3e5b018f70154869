//! Findings as text.

use eikos::stats::{Dispersion, Finding, Level, MIN_CLUSTER_COUNT, Method, Null, Sides, Test};

use crate::format::{format_count, format_decimal, format_power_of_ten, pluralize};

/// Below this, doubles lose a p-value's digits.
const MIN_PRINTED_P: f64 = 1e-300;

/// The standard error of a resampled p-value.
pub fn compute_standard_error(test: &Test) -> Option<f64> {
    let tail_count = if test.sides == Sides::Two { 2.0 } else { 1.0 };
    let share = (test.p / tail_count).min(0.5);
    Some(tail_count * (share * (1.0 - share) / test.method.get_sample_count()? as f64).sqrt())
}

/// The relation and the digits of `p`, which is the p-value of `test` or its adjustment. A bound is rounded up, and a
/// resampled value ends at the leading digit of its standard error.
pub fn format_p_value(test: &Test, p: f64) -> (&'static str, String) {
    let get_unit = |value: f64| 10_f64.powf(value.log10().floor());
    // More digits appear only where fewer would hide which side of the level it is on.
    let format_clearly = |min_digits: usize, round: &dyn Fn(usize) -> String| {
        let is_clear =
            |text: &String| text.parse().is_ok_and(|x: f64| (x - test.level.get()) * (p - test.level.get()) > 0.0);
        (min_digits..8).map(round).find(is_clear).unwrap_or_else(|| round(min_digits))
    };
    let round_to_nearest = |digits: usize| format_decimal(p, digits);
    match (test.method, compute_standard_error(test)) {
        (Method::Assumed | Method::Impossible, _) => ("=", p.to_string()),
        _ if p == 1.0 => ("=", "1".into()),
        _ if p < MIN_PRINTED_P => ("<", format!("{MIN_PRINTED_P:e}")),
        _ if test.is_upper_bound => {
            let round_up = |digits: usize| {
                let unit = get_unit(p) / 10_f64.powi(digits as i32 - 1);
                format_decimal((p / unit).ceil() * unit, digits)
            };
            ("<", format_clearly(1, &round_up))
        }
        (_, Some(error)) => {
            let digits = (get_unit(p) / get_unit(error * p / test.p)).log10().round() as usize + 1;
            ("≈", format_clearly(digits, &round_to_nearest))
        }
        (Method::ChiSquare(_) | Method::Enumeration(_), _) => ("≈", format_clearly(2, &round_to_nearest)),
        _ => ("=", format_clearly(2, &round_to_nearest)),
    }
}

pub fn format_percent(share: f64) -> String {
    format!("{}%", format_decimal(100.0 * share, 10))
}

pub fn format_level(level: Level) -> String {
    format_percent(level.get())
}

/// The calibration of a test, in a few words.
fn describe_method(method: Method) -> String {
    match method {
        Method::ChiSquare(1) => "chi-square limit, 1 degree of freedom".into(),
        Method::ChiSquare(degrees) => format!("chi-square limit, {degrees} degrees of freedom"),
        Method::Enumeration(count) => format!("enumeration of {}", pluralize(count.into(), "data set")),
        Method::Bootstrap(count) => format!("bootstrap, {} resamples", format_count(count.into())),
        Method::Permutation(count) => format!("permutation, {} resamples", format_count(count.into())),
        Method::Anytime => "valid however often you look".into(),
        _ => get_method_name(method).into(),
    }
}

pub fn format_dispersion(Dispersion { cluster_count, design_effect, .. }: Dispersion) -> String {
    let clusters = pluralize(cluster_count.into(), "cluster");
    match design_effect {
        Some(effect) => {
            format!("allows for the variation between {clusters} (design effect {})", format_decimal(effect, 3))
        }
        None => {
            format!("pools {clusters}: fewer than {MIN_CLUSTER_COUNT} a group, and they do not differ beyond chance")
        }
    }
}

/// The finding, then which test and p-value it rests on.
pub fn format_test(test: &Test) -> Vec<String> {
    let (finding, level) = (test.finding, format_level(test.level));
    let reason = match test.method {
        Method::Tie => Some("both sides fit the data equally well"),
        Method::Assumed => Some("it follows from the assumptions, and not from the data"),
        Method::Impossible => Some("the draws are impossible on the other side"),
        Method::Unsatisfiable => Some("no distribution satisfies it, so there is nothing to test"),
        Method::Tautology => Some("every distribution satisfies it, so there is nothing to test"),
        Method::InsideMixture => Some("the data fit the mixture, which can be contradicted but never supported"),
        _ => None,
    };
    if let Some(reason) = reason {
        return vec![format!("{finding}: {reason}")];
    }
    let conclusion = match finding {
        Finding::Supported => "the data support it",
        Finding::Contradicted => "the data contradict it",
        Finding::Unsettled => "no finding either way",
    };
    let null = if test.null == Null::Hypothesis { "holds" } else { "fails" };
    let sides = match test.sides {
        Sides::One => "one-sided ",
        Sides::Two => "two-sided ",
        Sides::Joint => "",
    };
    let (relation, p) = format_p_value(test, test.p);
    let error = compute_standard_error(test)
        .filter(|_| relation == "≈")
        .map(|error| format!(" ± {}", format_decimal(error, 1)));
    let (statistic, method) = (format_decimal(test.g_squared, 3), describe_method(test.method));
    let mut lines = vec![
        format!("{finding}: {conclusion} at the {level} level"),
        format!(
            "likelihood-ratio test of the null that it {null}: G² = {statistic}, {sides}p {relation} {p}{} ({method})",
            error.unwrap_or_default()
        ),
    ];
    let adjusted = test.adjusted_p.map(|p| format_p_value(test, p));
    lines.extend(adjusted.map(|(relation, p)| format!("the finding rests on the adjusted p {relation} {p}")));
    lines.extend(test.dispersion.map(|dispersion| format!("the test {}", format_dispersion(dispersion))));
    lines
}

/// What the error rate rests on, if it rests on anything.
pub fn format_caveat(test: &Test) -> Option<String> {
    let is_exempt = matches!(
        test.method,
        Method::Anytime | Method::Assumed | Method::Impossible | Method::Unsatisfiable | Method::Tautology
    );
    (!is_exempt).then(|| "note: The p-value assumes one look at the data.".into())
}

pub fn format_anytime_strength(log10: f64, test: &Test) -> String {
    let (strength, threshold) = (format_power_of_ten(log10), format_decimal(test.level.get().recip(), 4));
    format!("its anytime strength is {strength} (log10 ≈ {}), and support takes {threshold}", format_decimal(log10, 6))
}

/// The method's name in JSON and CSV.
pub fn get_method_name(method: Method) -> &'static str {
    match method {
        Method::Tie => "tie",
        Method::Assumed => "assumed",
        Method::Impossible => "impossible",
        Method::Unsatisfiable => "unsatisfiable",
        Method::Tautology => "tautology",
        Method::InsideMixture => "inside mixture",
        Method::ExactBinomial => "exact binomial",
        Method::ExactUnconditional => "exact unconditional",
        Method::ChiSquare(_) => "chi-square",
        Method::Enumeration(_) => "enumeration",
        Method::Bootstrap(_) => "bootstrap",
        Method::Permutation(_) => "permutation",
        Method::TailBound => "tail bound",
        Method::Anytime => "anytime",
    }
}
