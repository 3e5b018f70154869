//! Maximises a linear term t on a level set F ≥ T, by the interior-point method for F + θ·t with θ as one more unknown.
//!
//! Along the path of maximisers, dF = −θ dt and dt = σ² dθ, where σ² is the sensitivity that one more solve of the
//! Newton system gives. So each iteration aims at the θ′ with θ′² = θ² + 2(F − T)/σ².

use super::interior::{InteriorPointState, PrimalDual, Problem};
use eikos_num::F64_BITS;

const MAX_AGGRESSIVE_ITERATIONS: usize = 50;
const MAX_ITERATIONS: usize = 150;
/// θ changes by at most these factors in one iteration.
const MIN_WEIGHT_RATIO: f64 = 0.25;
const MAX_WEIGHT_RATIO: f64 = 30.0;
/// Once θ·t outweighs the counts by this factor, F ≥ T is taken to be inactive, so that the maximum is at a vertex.
const MAX_RELATIVE_WEIGHT: f64 = 1e5;
/// An iterate is proposed once the error of t is estimated below this fraction of its value.
const RELATIVE_TOLERANCE: f64 = 1.5e-11;
/// The duality gap stops at this fraction of that tolerance.
const FINAL_GAP_FRACTION: f64 = 0.03;
/// Each inequality is tightened by this fraction of its magnitude, so that rounding leaves a solution feasible.
const ROW_MARGIN: f64 = 6.0 * f64::EPSILON;
/// The maximum number of iterates that are proposed.
const MAX_PROPOSALS: usize = 5;

/// The barrier terms at the centre use up about this fraction of the depth of the level set, which counts as at most 2.
const CENTRE_DEPTH_FRACTION: f64 = 0.7;

/// A problem with a central point inside its level set, from which each search starts.
#[derive(Debug)]
pub(crate) struct LevelSearch {
    counts: Vec<f64>,
    entropies: Vec<Vec<usize>>,
    /// The rows after division by `norms`.
    rows: Vec<super::Row<f64>>,
    norms: Vec<f64>,
    centre: PrimalDual<f64>,
}

/// An approximate solution.
pub(crate) struct Proposal<'a> {
    pub point: &'a [f64],
    /// θ, and the multiplier of each row. They are `None` if the maximum appears to be at a vertex.
    pub dual: Option<(f64, Vec<f64>)>,
}

impl LevelSearch {
    /// Finds, from the positive point `start`, a central point of `problem` at which F is well within `depth` of its
    /// maximum. Returns `None` if the method does not converge.
    pub fn new(mut problem: Problem<f64>, start: Vec<f64>, depth: f64) -> Option<Self> {
        let norms = problem.normalise_rows(F64_BITS);
        let is_barrier_term =
            problem.counts.iter().map(|&n| n < 1.0).chain(problem.rows.iter().map(|row| !row.is_equality));
        let barrier =
            CENTRE_DEPTH_FRACTION * depth.min(2.0) / (is_barrier_term.filter(|&is_term| is_term).count() + 2) as f64;
        let centre = problem.find_central_point(start, barrier)?;
        for row in problem.rows.iter_mut().filter(|row| !row.is_equality) {
            row.bound -= ROW_MARGIN * row.entries.iter().map(|(i, a)| a.abs() * centre.primal[*i]).sum::<f64>();
        }
        Some(Self { entropies: problem.entropies.to_vec(), counts: problem.counts, rows: problem.rows, norms, centre })
    }

    /// The variables of the central point.
    pub fn centre(&self) -> &[f64] {
        &self.centre.primal[..self.counts.len()]
    }

    /// Returns F(`x`) minus the terms Σ nᵢ ln xᵢ of the centre, and its change to second order along `step`.
    fn evaluate(&self, x: &[f64], step: &[f64]) -> (f64, f64) {
        let (mut value, mut change) = (0.0, 0.0);
        for (i, count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let relative_step = (step[i] / x[i]).clamp(-1.0, 1.0);
            value += count * (x[i] / self.centre.primal[i]).ln();
            change += count * (step[i] / x[i] - 0.5 * relative_step * relative_step);
        }
        for urn in &self.entropies {
            let sum_terms = |(entropy, slope), &i: &usize| {
                let ln = x[i].ln();
                (entropy - x[i] * ln, slope - step[i] * (ln + 1.0))
            };
            let (entropy, slope): (f64, f64) = urn.iter().fold((0.0, 0.0), sum_terms);
            (value, change) = (value + entropy.ln(), change + slope / entropy);
        }
        (value, change)
    }

    /// Maximises `term` subject to the value of [`Self::evaluate`] being at least `level`. It passes accurate iterates
    /// to `accept`, until that returns true.
    pub fn maximise(&self, term: &[(usize, f64)], level: f64, mut accept: impl FnMut(Proposal) -> bool) {
        if !self.follow_path(term, level, true, &mut accept) {
            self.follow_path(term, level, false, &mut accept);
        }
    }

    /// Takes predictor-corrector steps if `is_aggressive`, and otherwise centring steps. Returns true if it converged.
    fn follow_path(
        &self,
        term: &[(usize, f64)],
        level: f64,
        is_aggressive: bool,
        accept: &mut impl FnMut(Proposal) -> bool,
    ) -> bool {
        let (variable_count, total) = (self.counts.len(), self.counts.iter().sum::<f64>() + 1.0);
        let problem = Problem { counts: self.counts.clone(), entropies: &self.entropies, rows: self.rows.clone() };
        let mut path = InteriorPointState::new(&problem, self.centre.primal.clone(), &1.0, F64_BITS);
        path.iterate.dual.clone_from(&self.centre.dual);
        path.regularise();
        let evaluate_term = |x: &[f64]| term.iter().map(|(i, a)| a * x[*i]).sum::<f64>();
        let max_weight = MAX_RELATIVE_WEIGHT * total / term.iter().fold(0.0, |norm: f64, (_, a)| norm.max(a.abs()));
        let (mut weight, mut length, mut proposal_count, pair_count) = (0.0, 0.0, 0, path.pair_count() as f64);
        for iteration in 0..if is_aggressive { MAX_AGGRESSIVE_ITERATIONS } else { MAX_ITERATIONS } {
            let gap = path.begin_iteration();
            path.add_linear_term(term, weight);
            let tolerance = RELATIVE_TOLERANCE * weight * evaluate_term(&path.iterate.primal).abs();
            // A degenerate pair moves F by the square root of the barrier, so the last steps keep that constant.
            let final_barrier = FINAL_GAP_FRACTION * tolerance / pair_count;
            let fixed_barrier = (!is_aggressive || gap < 4.0 * final_barrier)
                .then(|| final_barrier.max(gap * if length > 0.9 { 0.2 } else { 0.9 }));
            let (value, change) = path.predict(&fixed_barrier.unwrap_or(0.0), |x, step| self.evaluate(x, step));
            let (point, dual) = (&path.iterate.primal[..variable_count], &path.iterate.dual[variable_count..]);
            let is_at_vertex = weight > 0.5 * max_weight && value > level && gap < 1e-9 * total;
            if is_at_vertex || gap * pair_count + (value - level).abs() < tolerance.max(2.0 * f64::EPSILON * total) {
                let multipliers = || dual.iter().zip(&self.norms).map(|(y, norm)| y / norm).collect();
                proposal_count += 1;
                if accept(Proposal { point, dual: (!is_at_vertex).then(|| (weight, multipliers())) })
                    || proposal_count == MAX_PROPOSALS
                {
                    break;
                }
            }
            let sensitivity = evaluate_term(&path.solve_for_linear_term(term)).max(f64::MIN_POSITIVE);
            let surplus = value + change - level - FINAL_GAP_FRACTION * tolerance;
            let mut target = (weight * weight + 2.0 * surplus / sensitivity).max(0.0).sqrt().min(max_weight);
            if iteration > 0 {
                target = target.max(MIN_WEIGHT_RATIO * weight).min(MAX_WEIGHT_RATIO * weight);
            }
            path.add_linear_term(term, target - weight);
            // The gap must not close before θ is right, or the iterates stall at the boundary.
            let min_barrier =
                if target < 0.5 * max_weight { (0.01 * surplus.abs() / pair_count).min(gap) } else { 0.0 };
            length = match fixed_barrier {
                Some(barrier) if is_aggressive => path.take_centring_step(&barrier),
                Some(barrier) => path.take_centring_step(&barrier.max(min_barrier)),
                None => path.take_mehrotra_step(&gap, &min_barrier.max(final_barrier)),
            };
            weight += length * (target - weight);
            if weight.is_nan() || length < 1e-9 {
                break;
            }
        }
        proposal_count > 0
    }
}
