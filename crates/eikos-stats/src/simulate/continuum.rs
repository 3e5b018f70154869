//! Both learners on the whole simplex.

use eikos_belief::Map;
use statrs::distribution::{ContinuousCDF, Normal};

use super::{Attitude, Experiment, Learners, is_within, to_floats};

/// The limits of the fixed-point iteration for the best world under entropy.
const MAX_ITERATIONS: usize = 200;
const TOLERANCE: f64 = 1e-10;

pub(super) struct Continuum {
    truth: Vec<f64>,
    radius: f64,
    /// The power of each weight in the agent's map.
    exponents: Vec<f64>,
    has_entropy: bool,
    prior: Vec<f64>,
    /// The Bayesian's threshold, as a normal score.
    score: f64,
}

/// Returns the normal score of the probability that a Dirichlet with `mean` and `total` is within `radius` of `centre`.
///
/// The squared distance is taken as a quadratic form in a normal vector of covariance Σ = (diag m − m mᵀ) / (total +
/// 1).
/// Its first three cumulants are matched by a χ² (Pearson), whose cube root is nearly normal (Wilson and Hilferty).
pub(super) fn ball_score(mean: &[f64], total: f64, centre: &[f64], radius: f64) -> f64 {
    let (mut squares, mut cubes, mut fourths) = (0.0, 0.0, 0.0);
    let (mut offset, mut projection, mut weighted_squares) = (0.0, 0.0, 0.0);
    for (m, d) in mean.iter().zip(centre).map(|(m, c)| (m, m - c)) {
        (squares, cubes, fourths) = (squares + m * m, cubes + m * m * m, fourths + m * m * m * m);
        (offset, projection, weighted_squares) = (offset + d * d, projection + m * d, weighted_squares + m * d * d);
    }
    let second_form: f64 = mean.iter().zip(centre).map(|(m, c)| (m * (m - c - projection)).powi(2)).sum();
    let scale = 1.0 / (total + 1.0);
    let first = scale * (1.0 - squares) + offset;
    let second = scale
        * (scale * (squares - 2.0 * cubes + squares * squares) + 2.0 * (weighted_squares - projection * projection));
    let trace = cubes - 3.0 * fourths + 3.0 * squares * cubes - squares.powi(3);
    let third = scale * scale * (scale * trace + 3.0 * second_form);
    let degrees_of_freedom = second.powi(3) / (third * third);
    let ratio = 1.0 + (radius * radius - first) * third / (second * second);
    (ratio.cbrt() - 1.0 + 2.0 / (9.0 * degrees_of_freedom)) * (4.5 * degrees_of_freedom).sqrt()
}

impl Continuum {
    pub fn new(experiment: &Experiment, radius: f64) -> Self {
        Self {
            truth: to_floats(&experiment.truth),
            radius,
            exponents: (0..experiment.truth.len()).map(|outcome| experiment.map.exponent(outcome).to_f64()).collect(),
            has_entropy: matches!(experiment.map, Map::Entropy),
            prior: experiment.prior.clone(),
            score: Normal::standard().inverse_cdf(experiment.threshold),
        }
    }

    /// Iterates the positive `point` to the best world under entropy: the fixed point of x = (n + s) / (N + 1), where s
    /// is each outcome's fraction of the entropy.
    fn maximise_entropy_posterior(counts: &[f64], point: &mut [f64]) {
        let total = counts.iter().sum::<f64>() + 1.0;
        for _ in 0..MAX_ITERATIONS {
            let (entropy, mut change) = (point.iter().map(|x| -x * x.ln()).sum::<f64>(), 0.0_f64);
            for (x, count) in point.iter_mut().zip(counts) {
                let next = (count - *x * x.ln() / entropy) / total;
                change = change.max((next - std::mem::replace(x, next)).abs());
            }
            if change < TOLERANCE {
                break;
            }
        }
    }

    /// Returns true if the agent's unique best world is in the ball.
    fn agent_believes(&self, counts: &[f64], point: &mut [f64]) -> bool {
        let mut total = 0.0;
        for ((x, count), exponent) in point.iter_mut().zip(counts).zip(&self.exponents) {
            *x = count + if self.has_entropy { 1.0 / counts.len() as f64 } else { *exponent };
            total += *x;
        }
        point.iter_mut().for_each(|x| *x /= total);
        // The entropy terms move the point by less than 1 / total, which matters only near the boundary of the ball.
        let is_inside = |radius: f64| radius > 0.0 && is_within(point, &self.truth, radius);
        if self.has_entropy && is_inside(self.radius + 1.0 / total) && !is_inside(self.radius - 1.0 / total) {
            Self::maximise_entropy_posterior(counts, point);
        }
        is_within(point, &self.truth, self.radius)
    }

    fn bayesian_attitude(&self, counts: &[f64], mean: &mut [f64]) -> Attitude {
        let total: f64 = counts.iter().chain(&self.prior).sum();
        mean.iter_mut().zip(counts.iter().zip(&self.prior)).for_each(|(m, (count, a))| *m = (count + a) / total);
        let score = ball_score(mean, total, &self.truth, self.radius);
        let errs =
            !is_within(mean, &self.truth, self.radius) && ball_score(mean, total, mean, self.radius) >= self.score;
        Attitude { believes: score >= self.score, denies: score <= -self.score, errs }
    }
}

impl Learners for Continuum {
    fn observe_draws(&self, counts: &mut [f64], draws: &[usize], report: &mut dyn FnMut([Attitude; 2])) {
        let mut point = self.truth.clone();
        for &outcome in draws {
            counts[outcome] += 1.0;
            let believes = self.agent_believes(counts, &mut point);
            report([
                Attitude { believes, denies: !believes, errs: !believes },
                self.bayesian_attitude(counts, &mut point),
            ]);
        }
    }
}
