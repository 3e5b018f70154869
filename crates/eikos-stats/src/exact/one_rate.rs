//! The binomial tail, to full relative precision at any number of draws.

use std::f64::consts::TAU;

use statrs::function::gamma::ln_gamma;

use crate::tail::compute_normal_tail;

/// From this variance on, the saddlepoint approximation replaces the sum. It then agrees to about eight digits.
const MAX_SUMMED_VARIANCE: f64 = 1e5;

/// y ln(y / m) + m − y, without cancellation where the count y is near its mean m.
fn compute_poisson_deviance(count: f64, mean: f64) -> f64 {
    let relative = (mean - count) / count;
    match relative.abs() {
        _ if count == 0.0 => mean,
        ..1e-3 => count * relative * relative * (0.5 - relative * (1.0 / 3.0 - relative * (0.25 - relative / 5.0))),
        ..0.5 => count * (relative - relative.ln_1p()),
        _ => count * (count / mean).ln() + mean - count,
    }
}

/// G² of two counts against two weights that sum to 1.
pub(crate) fn compute_binomial_deviance([y, z]: [f64; 2], [p, q]: [f64; 2]) -> f64 {
    2.0 * (compute_poisson_deviance(y, (y + z) * p) + compute_poisson_deviance(z, (y + z) * q))
}

/// ln n! − (n ln n − n).
fn compute_stirling_remainder(n: f64) -> f64 {
    match n {
        0.0 => 0.0,
        ..100.0 => ln_gamma(n + 1.0) - n * n.ln() + n,
        _ => (TAU * n).ln() / 2.0 + (1.0 / 12.0 - 1.0 / (360.0 * n * n)) / n,
    }
}

/// The sum of the terms from `counts` upwards, which must be above the mean. Fractional counts end the series at its
/// last positive term, which overstates it.
fn sum_upper_tail([mut y, mut z]: [f64; 2], [p, q]: [f64; 2]) -> f64 {
    let remainder = compute_stirling_remainder(y + z) - compute_stirling_remainder(y) - compute_stirling_remainder(z);
    let probability = (remainder - compute_binomial_deviance([y, z], [p, q]) / 2.0).exp();
    let (mut term, mut sum) = (1.0, 1.0);
    while z > 0.0 && term > f64::EPSILON * sum {
        term *= z * p / ((y + 1.0) * q);
        sum += term;
        (y, z) = (y + 1.0, z - 1.0);
    }
    probability * sum
}

/// Barndorff-Nielsen's r* with Daniels's second continuity correction.
fn approximate_tail([y, z]: [f64; 2], [p, q]: [f64; 2]) -> f64 {
    let (y, z) = (y - 0.5, z + 0.5);
    let log_odds_ratio = (y * q / (z * p)).ln();
    let root = compute_binomial_deviance([y, z], [p, q]).sqrt().copysign(log_odds_ratio);
    if root.abs() < 1e-2 || root.is_infinite() || y + z > 1e13 {
        return compute_normal_tail(root);
    }
    let wald = 2.0 * (log_odds_ratio / 2.0).sinh() * (y * z / (y + z)).sqrt();
    compute_normal_tail(root + (wald / root).ln() / root)
}

/// P(Y ≥ y) for y + z draws with `counts` = [y, z], where the two results have `weights`.
pub(crate) fn compute_binomial_tail(counts @ [y, z]: [f64; 2], weights @ [p, q]: [f64; 2]) -> f64 {
    if y <= 0.0 || q <= 0.0 {
        1.0
    } else if p <= 0.0 {
        0.0
    } else if y * z / (y + z) > MAX_SUMMED_VARIANCE {
        approximate_tail(counts, weights)
    } else if y * q >= z * p || y < 1.0 {
        sum_upper_tail(counts, weights).min(1.0)
    } else {
        1.0 - sum_upper_tail([z + 1.0, y - 1.0], [q, p])
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, DiscreteCDF};

    use super::*;

    #[test]
    fn matches_the_incomplete_beta_function() {
        for (n, p) in [(1, 0.5), (10, 0.5), (40, 0.01), (333, 0.97), (2000, 0.3)] {
            for y in 1..=n {
                let expected = Binomial::new(p, n).unwrap().sf(y - 1);
                let actual = compute_binomial_tail([y as f64, (n - y) as f64], [p, 1.0 - p]);
                assert!((actual - expected).abs() <= 1e-9 * expected + 1e-290, "{y} of {n}: {actual}, {expected}");
            }
        }
    }

    #[test]
    fn the_saddlepoint_matches_the_sum_where_they_meet() {
        for (n, p) in [(4e5, 0.5_f64), (1e7, 0.01), (1e12, 1e-7)] {
            for deviation in [0.3, 1.7, 4.0, 20.0] {
                let y = (n * p + deviation * (n * p * (1.0 - p)).sqrt()).round();
                let ratio = approximate_tail([y, n - y], [p, 1.0 - p]) / sum_upper_tail([y, n - y], [p, 1.0 - p]);
                assert!((ratio - 1.0).abs() < 1e-6, "{y} of {n}: {ratio}");
            }
        }
    }
}
