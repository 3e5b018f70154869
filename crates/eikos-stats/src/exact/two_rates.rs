//! The exact unconditional test of a line or an odds ratio on two rates, ordered by G², with Berger and Boos's restriction of the nuisance.
//!
//! The rejection region is an upper set in both counts, so its probability is greatest on the null's boundary. That is
//! a curve, on which each outcome's log-probability is concave. The tangents at a midpoint therefore bound the sum by
//! a convex function, whose maximum is at an end. Branch and bound on that gives the supremum from above.

use std::collections::BinaryHeap;

use super::compute_binomial_deviance;
use super::curve::{Curve, Point};
use crate::Method;
use crate::finding::PValue;
use crate::pmf::{Distribution, Pmf};

/// γ: the probability that the confidence set misses the nuisance rate.
const NUISANCE_ERROR: f64 = 1e-10;
/// The greatest ln(bound / attained value) at which the search stops.
const TOLERANCE: f64 = 0.004;
/// Omitted probabilities sum to far less than γ.
const PMF_CUTOFF: f64 = 1e-16;
/// An arm is enumerated if it has at most this many draws, or at most this variance.
const MAX_SIZE: f64 = 1000.0;
/// Beyond this many draws, rounding would break ties of G².
const MAX_DRAW_COUNT: f64 = 1e9;
const MAX_NEWTON_ITERATIONS: usize = 100;

/// The boundary of the null, with the sizes of the arms.
struct Boundary {
    curve: Curve,
    draw_counts: [f64; 2],
}

impl Boundary {
    /// G² of these successes against the null. `theta` is the starting point of Newton's method, and gets its result.
    fn compute_statistic(&self, successes: [f64; 2], theta: &mut f64) -> f64 {
        let counts = [0, 1].map(|arm| [successes[arm], self.draw_counts[arm] - successes[arm]]);
        if self.curve.contains_shares(counts) {
            return 0.0;
        }
        let differentiate = |theta: f64| self.curve.compute_score(counts, theta);
        if differentiate(0.0).0 <= 0.0 {
            *theta = 0.0;
        } else if differentiate(1.0).0 >= 0.0 {
            *theta = 1.0;
        } else {
            let (mut lower, mut upper) = (0.0, 1.0);
            for _ in 0..MAX_NEWTON_ITERATIONS {
                if !(lower < *theta && *theta < upper) {
                    *theta = (lower + upper) / 2.0;
                }
                let (score, information) = differentiate(*theta);
                if score * score < 1e-10 * information {
                    break;
                }
                *(if score > 0.0 { &mut lower } else { &mut upper }) = *theta;
                *theta += score / information;
            }
        }
        let point = self.curve.interpolate(theta.clamp(0.0, 1.0));
        compute_binomial_deviance(counts[0], point[0]) + compute_binomial_deviance(counts[1], point[1])
    }

    /// The interval of θ in which each rate is in its confidence interval of Chernoff's bound, γ/4 a side.
    fn find_plausible_range(&self, arms: Point) -> (f64, f64) {
        let max_deviance = 2.0 * (4.0 / NUISANCE_ERROR).ln();
        // The end of the interval of θ, from `outer`, in which an arm's rate is too far from its share in that direction.
        let find_limit = |arm: usize, mut outer: f64| {
            let (mut inner, [y, z]) = (1.0 - outer, arms[arm]);
            let direction = self.curve.compute_slopes(self.curve.interpolate(0.5))[arm][0] * (outer - inner);
            let is_excluded = |theta: f64| {
                let [p, q] = self.curve.interpolate(theta)[arm];
                (p * z - q * y) * direction > 0.0 && compute_binomial_deviance([y, z], [p, q]) > max_deviance
            };
            for _ in 0..if is_excluded(outer) { 40 } else { 0 } {
                let middle = (inner + outer) / 2.0;
                *(if is_excluded(middle) { &mut outer } else { &mut inner }) = middle;
            }
            outer
        };
        (find_limit(0, 0.0).max(find_limit(1, 0.0)), find_limit(0, 1.0).min(find_limit(1, 1.0)))
    }
}

/// The tables whose G² is at least the observed one.
struct RejectionRegion<'a> {
    boundary: &'a Boundary,
    /// The first arm's count for the first of `thresholds`.
    first_count: u64,
    /// For each count of the first arm, the least count of the second that is rejected.
    thresholds: Vec<u64>,
    pmfs: [Pmf; 2],
}

impl<'a> RejectionRegion<'a> {
    fn new(boundary: &'a Boundary, statistic: f64, (lower, upper): (f64, f64)) -> Self {
        let mut region = Self { boundary, first_count: 0, thresholds: Vec::new(), pmfs: Default::default() };
        region.fill_pmf(0, boundary.curve.interpolate(lower)[0]);
        region.first_count = region.pmfs[0].first_value;
        region.fill_pmf(0, boundary.curve.interpolate(upper)[0]);
        let end_count = region.pmfs[0].first_value + region.pmfs[0].probabilities.len() as u64;
        let (critical_value, mut theta) = (statistic - 1e-6 * statistic.min(1.0), 0.5);
        let mut threshold = boundary.draw_counts[1] as u64 + 1;
        for count in region.first_count..end_count {
            let mut is_rejected =
                |other: u64| boundary.compute_statistic([count as f64, other as f64], &mut theta) >= critical_value;
            // A galloping search, since the threshold usually falls by about 1.
            let (mut step, mut is_growing) = (1, true);
            while step > 0 {
                let is_lower = step <= threshold && is_rejected(threshold - step);
                threshold -= if is_lower { step } else { 0 };
                is_growing &= is_lower;
                step = if is_growing { step * 2 } else { step / 2 };
            }
            region.thresholds.push(threshold);
        }
        region
    }

    fn fill_pmf(&mut self, arm: usize, weights: [f64; 2]) {
        let trial_count = self.boundary.draw_counts[arm] as u64;
        self.pmfs[arm].fill(Distribution::Binomial { trial_count, weights }, PMF_CUTOFF);
    }

    /// Its probability where the weights of each arm are in proportion to `point`.
    fn compute_probability(&mut self, point: Point) -> f64 {
        (0..2).for_each(|arm| self.fill_pmf(arm, point[arm]));
        let [first, second] = &self.pmfs;
        let (mut tail_start, mut tail, mut sum) = (second.probabilities.len(), 0.0, 0.0);
        for (count, probability) in first.iter() {
            // Outside the table, the region is taken to be larger than it is.
            let threshold = self.thresholds.get(count.saturating_sub(self.first_count) as usize).map_or(0, |&y| y);
            while tail_start as u64 > threshold.saturating_sub(second.first_value) {
                tail_start -= 1;
                tail += second.probabilities[tail_start];
            }
            sum += probability * tail;
        }
        sum
    }

    /// An upper bound on its probability for θ in `lower..=upper`, and ln of the factor by which that may overstate.
    fn bound_probability(&mut self, lower: f64, upper: f64) -> (f64, f64) {
        let (boundary, radius) = (self.boundary, (upper - lower) / 2.0);
        let centre = boundary.curve.interpolate(lower + radius);
        let slopes = boundary.curve.compute_slopes(centre);
        let tilts = [-radius, radius].map(|offset| {
            let tilt = |arm: usize, cell: usize| match centre[arm][cell] {
                0.0 => 0.0,
                weight => weight * (offset * slopes[arm][cell] / weight).exp_m1(),
            };
            let changes = [0, 1].map(|arm| [tilt(arm, 0), tilt(arm, 1)]);
            let ln_scale = (0..2).map(|arm| boundary.draw_counts[arm] * (changes[arm][0] + changes[arm][1]).ln_1p());
            ([0, 1].map(|arm| [0, 1].map(|cell| centre[arm][cell] + changes[arm][cell])), ln_scale.sum::<f64>())
        });
        let slack = tilts[0].1.max(tilts[1].1);
        if slack > 1.0 {
            return (f64::INFINITY, slack);
        }
        let bounds = tilts.map(|(point, ln_scale)| ln_scale.exp() * self.compute_probability(point));
        (bounds[0].max(bounds[1]), slack)
    }
}

/// The p-value of the rates below `curve`, at most 0.4% too high. Returns `None` if one of `arms` is too large.
pub(super) fn compute_p_value(arms: Point, curve: Curve) -> Option<PValue> {
    let is_enumerable = |[y, z]: &[f64; 2]| y + z <= MAX_DRAW_COUNT && y * z <= MAX_SIZE * (y + z);
    let p = arms
        .iter()
        .all(is_enumerable)
        .then(|| maximise_tail(arms, &Boundary { curve, draw_counts: arms.map(|[y, z]| y + z) }))??;
    Some(PValue { p, method: Method::ExactUnconditional, is_upper_bound: p < 10.0 * NUISANCE_ERROR })
}

fn maximise_tail(arms: Point, boundary: &Boundary) -> Option<f64> {
    let statistic = boundary.compute_statistic(arms.map(|arm| arm[0]), &mut 0.5);
    let (lower, upper) = boundary.find_plausible_range(arms);
    if statistic == 0.0 {
        return Some(1.0);
    } else if lower > upper {
        return Some(NUISANCE_ERROR);
    }
    let mut region = RejectionRegion::new(boundary, statistic, (lower, upper));
    // The bits of non-negative doubles are ordered as their values are.
    let mut create_node = |lower: f64, upper: f64| {
        let (probability, slack) = region.bound_probability(lower, upper);
        (probability.to_bits(), slack <= TOLERANCE, lower.to_bits(), upper.to_bits())
    };
    let mut nodes = BinaryHeap::from([create_node(lower, upper)]);
    loop {
        let (probability, is_tight, lower, upper) = nodes.pop()?;
        let [probability, lower, upper] = [probability, lower, upper].map(f64::from_bits);
        if is_tight || probability < TOLERANCE * NUISANCE_ERROR {
            return Some((probability + NUISANCE_ERROR).min(1.0));
        }
        let middle = (lower + upper) / 2.0;
        nodes.extend([create_node(lower, middle), create_node(middle, upper)]);
    }
}
