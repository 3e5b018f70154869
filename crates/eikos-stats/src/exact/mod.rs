//! Exact p-values for one inequality on one or two rates.

mod curve;
mod one_rate;
mod two_rates;

use self::curve::Curve;
pub(crate) use self::one_rate::{compute_binomial_deviance, compute_binomial_tail};
use crate::Method;
use crate::design::{Design, Row, RowKind};
use crate::finding::PValue;

/// The counts of an urn with two cells, ordered so that the first cell's weight has a positive coefficient in the null.
#[derive(Clone, Copy, Debug)]
struct Arm {
    counts: [f64; 2],
    coefficient: f64,
}

/// For each urn, the coefficient of its first cell less that of its second.
fn compute_slopes(design: &Design, row: &Row) -> Vec<f64> {
    let mut slopes = vec![0.0; design.urns.len()];
    row.entries.iter().for_each(|&(cell, a)| slopes[cell / 2] += if cell % 2 == 0 { a } else { -a });
    slopes
}

/// The exact p-value, if the null is one inequality on one or two rates, and the assumptions bound only the same term.
pub(crate) fn compute_p_value(design: &Design) -> Option<PValue> {
    let tested = design.get_tested_inequality()?;
    let is_binary = design.urns.len() <= 2 && design.counts.len() == 2 * design.urns.len();
    if !is_binary || design.rows.iter().any(|row| row.kind != RowKind::Inequality) {
        return None;
    }
    let slopes = compute_slopes(design, tested);
    let min: f64 = design.split_by_urn(tested).map(|(urn, row)| design.compute_coefficient_range(urn, row).0).sum();
    let bound = (tested.bound - min).max(0.0);
    let get_arm = |urn: usize| {
        let [first, second] = [design.counts[2 * urn], design.counts[2 * urn + 1]];
        Arm {
            counts: if slopes[urn] > 0.0 { [first, second] } else { [second, first] },
            coefficient: slopes[urn].abs(),
        }
    };
    if let [_] = slopes[..] {
        let Arm { counts, coefficient } = get_arm(0);
        // Each weight comes from its own side of the row, so that a small one keeps its digits.
        let max: f64 = design.split_by_urn(tested).map(|(urn, row)| design.compute_coefficient_range(urn, row).1).sum();
        let weights = [bound / coefficient, (max - tested.bound) / coefficient];
        return Some(PValue::new(compute_binomial_tail(counts, weights), Method::ExactBinomial));
    }
    let is_parallel = |row: &Row| {
        let other = compute_slopes(design, row);
        (other[0] * slopes[1] - other[1] * slopes[0]).abs() < 1e-12
    };
    if slopes.contains(&0.0) || !design.has_integer_counts() || !design.rows.iter().all(is_parallel) {
        return None;
    }
    let arms = [get_arm(0), get_arm(1)];
    two_rates::compute_p_value(arms.map(|arm| arm.counts), Curve::from_line(arms.map(|arm| arm.coefficient), bound))
}

/// The exact p-value of the null that the product of the odds of the first cells of `arms` is at most exp `ln_bound`.
pub(crate) fn compute_odds_ratio_p_value(arms: [[f64; 2]; 2], ln_bound: f64) -> Option<PValue> {
    two_rates::compute_p_value(arms, Curve::from_ln_odds(ln_bound)?)
}
