//! A primal-dual interior-point method for max Σ nᵢ ln xᵢ + Σ ln H(urn) subject to linear rows and x ≥ 0.
//!
//! The optimality condition xᵢ zᵢ = nᵢ is a linear program's complementarity condition, shifted by the count nᵢ. Steps
//! follow Mehrotra's predictor-corrector method.

use super::newton::NewtonSystem;
use crate::{Constraint, Sense};
use eikos_num::execution::checkpoint;
use eikos_num::{F64_BITS, Field, Float, Real};

/// The iteration limit is this plus the number of bits requested.
const BASE_ITERATION_LIMIT: u32 = 100;
/// A step of at most `STALL_LENGTH` is a stall, and the method stops after `MAX_STALLS` in a row.
const STALL_LENGTH: f64 = 1e-3;
const MAX_STALLS: u32 = 4;
/// A step fails unless it reduces the best error by this factor. After `MAX_FAILURES`, only centring steps are taken.
const REQUIRED_ERROR_RATIO: f64 = 0.95;
const MAX_FAILURES: u32 = 3;
/// The fraction of the distance to the boundary for a centring step, a Mehrotra step, and one with a long predictor.
const CENTRING_BOUNDARY_FRACTION: f64 = 0.85;
const BOUNDARY_FRACTION: f64 = 0.97;
const AGGRESSIVE_BOUNDARY_FRACTION: f64 = 0.999;
/// The regularisation of the variables and of the rows, relative to the scale of the counts.
const PRIMAL_REGULARISATION: f64 = 1e-4;
const DUAL_REGULARISATION: f64 = 1e-10;
/// In a regularised search, the boundary fraction of a variable with a count is divided by this.
const COUNTED_STEP_DAMPING: f64 = 1.25;
/// The factor by which the barrier parameter decreases after a full centring step.
const BARRIER_REDUCTION: f64 = 0.2;
/// The active set is read from the last iterate and an earlier one whose gap was at least this many times greater.
const SNAPSHOT_GAP_RATIO: f64 = 100.0;

/// A row Σ a x ≤ `bound`, or = `bound`.
#[derive(Clone, Debug)]
pub struct Row<T> {
    /// Variables with their coefficients.
    pub entries: Vec<(usize, T)>,
    /// The right-hand side.
    pub bound: T,
    /// Whether the row is an equality.
    pub is_equality: bool,
}

impl<T: Field> Row<T> {
    /// Converts the closure of `constraint` at a precision of `bits`.
    pub fn from_constraint(constraint: &Constraint, bits: u32) -> Self {
        let entries = constraint.term.coefficients().iter().map(|(v, a)| (*v, T::from_rational(a, bits))).collect();
        Self {
            entries,
            bound: -T::from_rational(constraint.term.constant(), bits),
            is_equality: constraint.sense == Sense::Equal,
        }
    }

    fn evaluate(&self, x: &[T]) -> T {
        self.entries.iter().fold(T::zero(), |sum, (variable, a)| sum + &(a.clone() * &x[*variable]))
    }

    /// A bound on one variable adds to the diagonal, and needs no row in the normal equations.
    fn is_bound(&self) -> bool {
        !self.is_equality && self.entries.len() == 1
    }
}

/// A concave program in floats. Its variables are at most about 1.
#[derive(Clone, Debug)]
pub struct Problem<'a, T> {
    /// Each nᵢ.
    pub counts: Vec<T>,
    /// The variables of each entropy. A row must fix their sum at 1.
    pub entropies: &'a [Vec<usize>],
    /// The constraints.
    pub rows: Vec<Row<T>>,
}

/// The final iterate. It has no error bound.
#[derive(Clone, Debug)]
pub struct Estimate<T> {
    /// The last point.
    pub point: Vec<T>,
    /// The multiplier of each row. If the rows are infeasible, these diverge towards a Farkas certificate.
    pub multipliers: Vec<T>,
    /// Whether each bound x ≥ 0, and then each row, appears to be active.
    pub is_active: Vec<bool>,
    /// Whether the method reached its tolerance.
    pub converged: bool,
}

/// The variables and then the rows' slacks, each paired with its multiplier. An equality's slack stays 0.
#[derive(Clone, Debug)]
pub(super) struct PrimalDual<T> {
    pub primal: Vec<T>,
    pub dual: Vec<T>,
}

fn max_or_zero<T: Real>(values: impl Iterator<Item = T>) -> T {
    values.fold(T::zero(), |maximum, value| if value > maximum { value } else { maximum })
}

pub(super) struct InteriorPointState<'a, T> {
    problem: &'a Problem<'a, T>,
    newton: NewtonSystem<'a, T>,
    /// The index of each complementary pair, with the product that it has at the optimum.
    targets: Vec<(usize, T)>,
    pub iterate: PrimalDual<T>,
    /// The amounts that are added to the curvature of each variable, and to the diagonal of each row. With them, a step
    /// also keeps each variable that has a count far from zero.
    regularisation: Option<(T, T)>,
    step: PrimalDual<T>,
    /// Two earlier iterates with their gaps, the older first.
    snapshots: [(PrimalDual<T>, T); 2],
    /// ∇Σ ln H − Aᵀy, and then b − Ax.
    residual: Vec<T>,
    /// The target product of each pair in the current step.
    complementarity_targets: Vec<T>,
    constraint_rhs: Vec<T>,
}

impl<T: Real> InteriorPointState<'_, T> {
    fn duality_gap(&self, length: &T) -> T {
        let advance = |iterate: &T, step: &T| step.clone() * length + iterate;
        let products = self.targets.iter().map(|(k, count)| {
            let primal = advance(&self.iterate.primal[*k], &self.step.primal[*k]);
            (primal * &advance(&self.iterate.dual[*k], &self.step.dual[*k]) - count).abs()
        });
        T::sum(products) / &T::from(self.targets.len() as f64)
    }

    /// Returns the longest step, up to 1, that covers at most `boundary_fraction` of each variable's distance from
    /// zero.
    fn max_step_length(&self, boundary_fraction: f64) -> T {
        let mut max_rate = T::from(boundary_fraction);
        for (iterate, step) in [(&self.iterate.primal, &self.step.primal), (&self.iterate.dual, &self.step.dual)] {
            for (k, count) in &self.targets {
                let is_damped = self.regularisation.is_some() && count.to_f64() >= 0.5;
                let decrease =
                    if is_damped { step[*k].clone() * &T::from(-COUNTED_STEP_DAMPING) } else { -step[*k].clone() };
                if decrease > max_rate.clone() * &iterate[*k] {
                    max_rate = decrease / &iterate[*k];
                }
            }
        }
        T::from(boundary_fraction) / &max_rate
    }

    fn linearise(&mut self) {
        let (PrimalDual { primal, dual }, variable_count) = (&self.iterate, self.problem.counts.len());
        let mut curvature: Vec<_> = (0..variable_count).map(|i| dual[i].clone() / &primal[i]).collect();
        self.residual.fill(T::zero());
        self.newton.add_entropies(primal, &mut self.residual, &mut curvature);
        for (row, k) in self.problem.rows.iter().zip(variable_count..) {
            row.entries.iter().for_each(|(variable, a)| self.residual[*variable] -= &(dual[k].clone() * a));
            self.residual[k] = row.bound.clone() - &row.evaluate(primal);
            if let (true, [(variable, a)]) = (row.is_bound(), &row.entries[..]) {
                curvature[*variable] += &(dual[k].clone() / &primal[k] * a * a);
            }
        }
        let constraint_rhs = self.problem.rows.iter().zip(variable_count..).filter(|(row, _)| !row.is_bound());
        let dual_regularisation =
            constraint_rhs.map(|(row, k)| if row.is_equality { T::zero() } else { primal[k].clone() / &dual[k] });
        let Some((primal_term, dual_term)) = &self.regularisation else {
            return self.newton.factorise(&curvature, dual_regularisation);
        };
        curvature.iter_mut().for_each(|curvature| *curvature += primal_term);
        self.newton.factorise(&curvature, dual_regularisation.map(|diagonal| diagonal + dual_term));
    }

    fn compute_direction(&mut self) {
        let (PrimalDual { primal, dual }, step, variable_count) =
            (&self.iterate, &mut self.step, self.problem.counts.len());
        let rows = || self.problem.rows.iter().zip(variable_count..);
        (0..variable_count)
            .for_each(|i| step.primal[i] = self.complementarity_targets[i].clone() / &primal[i] + &self.residual[i]);
        self.constraint_rhs.clear();
        for (row, k) in rows() {
            let slack = if row.is_equality { T::zero() } else { self.complementarity_targets[k].clone() / &dual[k] };
            let row_rhs = self.residual[k].clone() - &slack;
            match &row.entries[..] {
                [(variable, a)] if row.is_bound() => step.primal[*variable] += &(row_rhs * a * &dual[k] / &primal[k]),
                _ => self.constraint_rhs.push(row_rhs),
            }
        }
        self.newton.solve(&mut step.primal[..variable_count], &mut self.constraint_rhs);
        // The linearised complementarity equation gives each variable's step from that of its partner.
        let complementary_step = |k: usize, variable_value: &T, step: &T, partner_value: &T| {
            (self.complementarity_targets[k].clone() - &(step.clone() * partner_value)) / variable_value - partner_value
        };
        (0..variable_count).for_each(|i| step.dual[i] = complementary_step(i, &primal[i], &step.primal[i], &dual[i]));
        let mut solved = self.constraint_rhs.iter();
        for (row, k) in rows() {
            if row.is_bound() {
                step.primal[k] = self.residual[k].clone() - &primal[k] - &row.evaluate(&step.primal);
                step.dual[k] = complementary_step(k, &primal[k], &step.primal[k], &dual[k]);
            } else if let Some(change) = solved.next() {
                step.dual[k] = change.clone();
                step.primal[k] =
                    if row.is_equality { T::zero() } else { complementary_step(k, &dual[k], change, &primal[k]) };
            }
        }
    }

    /// Returns the maximum norms of the primal residual and of the scaled dual residual.
    pub fn residual_norms(&self) -> (T, T) {
        let (PrimalDual { primal, dual }, variable_count) = (&self.iterate, self.problem.counts.len());
        let rows = (variable_count..primal.len()).map(|k| (self.residual[k].clone() - &primal[k]).abs());
        (
            max_or_zero(rows),
            max_or_zero((0..variable_count).map(|i| ((self.residual[i].clone() + &dual[i]) * &primal[i]).abs())),
        )
    }

    /// Computes the Newton step for `barrier`, and returns the result of `evaluate` on the primal iterate and that step.
    pub fn predict<U>(&mut self, barrier: &T, evaluate: impl FnOnce(&[T], &[T]) -> U) -> U {
        self.targets.iter().for_each(|(k, count)| self.complementarity_targets[*k] = count.clone() + barrier);
        self.compute_direction();
        evaluate(&self.iterate.primal, &self.step.primal)
    }

    /// The number of complementary pairs.
    pub fn pair_count(&self) -> usize {
        self.targets.len()
    }

    /// Adds `weight` · `term` to the objective, until the next linearisation.
    pub fn add_linear_term(&mut self, term: &[(usize, T)], weight: T) {
        term.iter().for_each(|(i, a)| self.residual[*i] += &(weight.clone() * a));
    }

    /// Returns the change of the primal step for a unit weight of `term`.
    pub fn solve_for_linear_term(&mut self, term: &[(usize, T)]) -> Vec<T> {
        let mut step = vec![T::zero(); self.problem.counts.len()];
        term.iter().for_each(|(i, a)| step[*i] = a.clone());
        self.constraint_rhs.fill(T::zero());
        self.newton.solve(&mut step, &mut self.constraint_rhs);
        step
    }

    /// Takes a predictor-corrector step, which converges fast where the logarithms are nearly linear. Returns its
    /// length.
    pub fn take_mehrotra_step(&mut self, gap: &T, min_barrier: &T) -> f64 {
        self.predict(&T::zero(), |_, _| ());
        let affine_step = self.max_step_length(1.0);
        let centring = (self.duality_gap(&affine_step) / gap).to_f64().powi(3).clamp(1e-4, 0.9);
        let barrier = max_or_zero([T::from(centring) * gap, min_barrier.clone()].into_iter());
        // The second-order term is unreliable if the predictor step is short.
        let corrector_weight =
            if affine_step.to_f64() > 0.3 { T::from(1.0) } else { affine_step.clone() * &affine_step };
        for &(k, _) in &self.targets {
            self.complementarity_targets[k] +=
                &(barrier.clone() - &(self.step.primal[k].clone() * &self.step.dual[k] * &corrector_weight));
        }
        self.take_step(if affine_step.to_f64() > 0.9 { AGGRESSIVE_BOUNDARY_FRACTION } else { BOUNDARY_FRACTION })
    }

    /// Takes a damped Newton step towards the central point for `barrier`. Returns its length.
    pub fn take_centring_step(&mut self, barrier: &T) -> f64 {
        self.targets.iter().for_each(|(k, count)| self.complementarity_targets[*k] = count.clone() + barrier);
        self.take_step(CENTRING_BOUNDARY_FRACTION)
    }

    fn take_step(&mut self, boundary_fraction: f64) -> f64 {
        self.compute_direction();
        let length = self.max_step_length(boundary_fraction);
        for (iterate, step) in
            [(&mut self.iterate.primal, &self.step.primal), (&mut self.iterate.dual, &self.step.dual)]
        {
            iterate.iter_mut().zip(step).for_each(|(iterate, step)| *iterate += &(step.clone() * &length));
        }
        length.to_f64()
    }
}

impl<'a, T: Real> InteriorPointState<'a, T> {
    /// Creates the state at `primal`, the variables and then the slacks, where each product exceeds its target by
    /// `barrier`.
    pub fn new(problem: &'a Problem<'a, T>, primal: Vec<T>, barrier: &T, bits: u32) -> Self {
        let variable_count = problem.counts.len();
        let inequalities = problem.rows.iter().zip(variable_count..).filter(|(row, _)| !row.is_equality);
        let targets: Vec<_> =
            problem.counts.iter().cloned().enumerate().chain(inequalities.map(|(_, k)| (k, T::zero()))).collect();
        let zeros = vec![T::zero(); primal.len()];
        let mut dual = zeros.clone();
        targets.iter().for_each(|(k, count)| dual[*k] = (barrier.clone() + count) / &primal[*k]);
        let rows: Vec<_> = problem.rows.iter().filter(|row| !row.is_bound()).map(|row| &row.entries[..]).collect();
        let iterate = PrimalDual { primal, dual };
        Self {
            problem,
            newton: NewtonSystem::new(variable_count, &rows, problem.entropies, inverse_power_of_two(bits - 4, bits)),
            targets,
            snapshots: [(iterate.clone(), barrier.clone()), (iterate.clone(), barrier.clone())],
            iterate,
            regularisation: None,
            step: PrimalDual { primal: zeros.clone(), dual: zeros.clone() },
            residual: zeros.clone(),
            complementarity_targets: zeros,
            constraint_rhs: Vec::new(),
        }
    }

    /// Adds proximal terms to each later step. They keep the normal equations accurate on a degenerate problem, and
    /// vanish with the step.
    pub fn regularise(&mut self) {
        let total = T::sum(self.problem.counts.iter().cloned()) + &T::from(1.0);
        let dual_term = T::from(DUAL_REGULARISATION / self.problem.counts.len() as f64) / &total;
        self.regularisation = Some((total * &T::from(PRIMAL_REGULARISATION), dual_term));
    }

    /// Linearises at the iterate, and returns its duality gap.
    pub fn begin_iteration(&mut self) -> T {
        checkpoint();
        self.linearise();
        let gap = self.duality_gap(&T::zero());
        if gap.clone() * &T::from(SNAPSHOT_GAP_RATIO) < self.snapshots[1].1 {
            self.snapshots.swap(0, 1);
            self.snapshots[1] = (self.iterate.clone(), gap.clone());
        }
        gap
    }

    /// Returns the result, in terms of the rows before they were divided by `norms`.
    fn into_estimate(self, norms: &[T], converged: bool) -> Estimate<T> {
        // Tapia's indicator: an active constraint's slack shrinks with the gap, and its multiplier does not.
        let (gap, variable_count) = (self.duality_gap(&T::zero()), self.problem.counts.len());
        let (PrimalDual { mut primal, dual }, (earlier, earlier_gap)) = (self.iterate, &self.snapshots[0]);
        let margin = T::from((earlier_gap.clone() / &gap).to_f64().clamp(1.0, 1e30).powf(0.3));
        let is_pair_active =
            |k: usize| dual[k].clone() * &earlier.primal[k] >= primal[k].clone() * &earlier.dual[k] * &margin;
        let is_active = (0..dual.len()).map(is_pair_active).collect();
        primal.truncate(variable_count);
        let multipliers = dual[variable_count..].iter().zip(norms).map(|(y, norm)| y.clone() / norm).collect();
        Estimate { point: primal, multipliers, is_active, converged }
    }
}

/// Returns 2^−`exponent` at a precision of `bits`.
pub(super) fn inverse_power_of_two<T: Real>(exponent: u32, bits: u32) -> T {
    T::from_float(&Float::from(1.0).mul_pow2(-i128::from(exponent)), bits)
}

impl<T: Real> Problem<'_, T> {
    /// Divides each row by its largest coefficient in magnitude, and returns those.
    pub(super) fn normalise_rows(&mut self, bits: u32) -> Vec<T> {
        let one = inverse_power_of_two(0, bits);
        self.rows.iter_mut().map(|row| row.normalise(&one)).collect()
    }

    /// The mean count, which is the scale of the duality gap.
    fn compute_scale(&self, bits: u32) -> T {
        (T::sum(self.counts.iter().cloned()) + &inverse_power_of_two(0, bits)) / &T::from(self.counts.len() as f64)
    }

    /// Appends to `start` a positive slack for each inequality, which need not be its true slack.
    fn append_initial_slacks(&self, start: Vec<T>) -> Vec<T> {
        let min_slack = T::from((1.0 / start.len() as f64).sqrt() * 0.2);
        let initial_slack = |row: &Row<T>| {
            let slack = (row.bound.clone() - &row.evaluate(&start)).abs();
            if row.is_equality { T::zero() } else { max_or_zero([slack, min_slack.clone()].into_iter()) }
        };
        start.iter().cloned().chain(self.rows.iter().map(initial_slack)).collect()
    }

    /// Follows the central path from the positive point `start`, at a precision of `bits`, until the duality gap is
    /// 2^−`gap_bits` of the scale of the objective.
    pub fn solve(self, start: Vec<T>, bits: u32, gap_bits: u32) -> Estimate<T> {
        self.follow_central_path(start, bits, gap_bits, false)
    }

    /// The same, and if `is_regularised`, with the shorter steps that reach a smaller gap on a degenerate problem.
    pub(crate) fn follow_central_path(
        mut self,
        start: Vec<T>,
        bits: u32,
        gap_bits: u32,
        is_regularised: bool,
    ) -> Estimate<T> {
        let (norms, mean) = (self.normalise_rows(bits), self.compute_scale(bits));
        let mut path = InteriorPointState::new(&self, self.append_initial_slacks(start), &mean, bits);
        if is_regularised {
            path.regularise();
        }
        let target_gap = mean.clone() * &inverse_power_of_two(gap_bits, bits);
        let residual_tolerance: T = inverse_power_of_two(gap_bits * 3 / 4, bits);
        let (min_barrier, mut converged, mut stall_count) = (target_gap.clone() * &T::from(0.25), false, 0);
        // Once Mehrotra steps stop making progress, the barrier decreases only after a full centring step.
        let (mut failure_count, mut best_error, mut barrier, mut length) = (0, T::from(f64::MAX), None::<T>, 0.0);
        for _ in 0..BASE_ITERATION_LIMIT + gap_bits {
            let gap = path.begin_iteration();
            let (rows, stationarity) = path.residual_norms();
            converged =
                gap <= target_gap && rows <= residual_tolerance && stationarity <= residual_tolerance.clone() * &mean;
            let diverged = (gap.clone() * &residual_tolerance).partial_cmp(&mean).is_none_or(std::cmp::Ordering::is_gt);
            if converged || diverged || stall_count == MAX_STALLS {
                break;
            }
            // The barrier must not decrease faster than the dual residual.
            let barrier_bound = max_or_zero([min_barrier.clone(), stationarity * &T::from(1e-3)].into_iter());
            let error = gap.clone() + &(rows * &mean);
            if error < best_error.clone() * &T::from(REQUIRED_ERROR_RATIO) {
                best_error = error
            } else {
                failure_count += 1
            }
            length = if failure_count < MAX_FAILURES {
                path.take_mehrotra_step(&gap, if barrier_bound < gap { &barrier_bound } else { &gap })
            } else {
                let reduced_barrier = barrier.map_or(gap.clone(), |barrier| {
                    barrier * &T::from(if length == 1.0 { BARRIER_REDUCTION } else { 1.0 })
                });
                barrier = Some(max_or_zero([reduced_barrier, min_barrier.clone()].into_iter()));
                barrier.as_ref().map_or(0.0, |barrier| path.take_centring_step(barrier))
            };
            stall_count = if length > STALL_LENGTH { 0 } else { stall_count + 1 };
        }
        path.into_estimate(&norms, converged)
    }

    /// Like [`Self::solve`], but with centring steps only, from a strictly feasible `start`: the variables and then the
    /// slack of each row. It is slower, but its progress does not depend on the scaling of rows, variables or counts.
    pub(crate) fn solve_from_interior(mut self, mut start: Vec<T>, bits: u32, gap_bits: u32) -> Estimate<T> {
        let (norms, mean) = (self.normalise_rows(bits), self.compute_scale(bits));
        start[self.counts.len()..].iter_mut().zip(&norms).for_each(|(slack, norm)| *slack = slack.clone() / norm);
        // This barrier exceeds every count, so the path starts near the analytic centre.
        let mut barrier = mean.clone() * &T::from(self.counts.len() as f64);
        let mut path = InteriorPointState::new(&self, start, &barrier, bits);
        let (target_gap, mut damped_step_count) = (mean * &inverse_power_of_two(gap_bits, bits), 0);
        while barrier > target_gap && damped_step_count < BASE_ITERATION_LIMIT + bits {
            path.begin_iteration();
            let is_centred = path.residual_norms().1 < barrier;
            damped_step_count += 1;
            if path.take_centring_step(&barrier) == 1.0 && is_centred {
                (barrier, damped_step_count) = (barrier * &T::from(BARRIER_REDUCTION), 0);
            }
        }
        path.into_estimate(&norms, barrier <= target_gap)
    }
}

impl Problem<'_, f64> {
    /// Returns the central point for `barrier`, from the positive point `start`. The rows must be normalised.
    pub(super) fn find_central_point(&self, start: Vec<f64>, barrier: f64) -> Option<PrimalDual<f64>> {
        let mut target = self.compute_scale(F64_BITS).max(barrier);
        let mut path = InteriorPointState::new(self, self.append_initial_slacks(start), &target, F64_BITS);
        for _ in 0..2 * BASE_ITERATION_LIMIT {
            let gap = path.begin_iteration();
            if target == barrier && (gap / barrier - 1.0).abs() < 0.1 && path.residual_norms().0 < 1e-13 {
                return Some(path.iterate);
            } else if path.take_centring_step(&target) > 0.5 {
                target = (target * BARRIER_REDUCTION).max(barrier);
            }
        }
        None
    }
}

impl<T: Real> Row<T> {
    /// Divides the row by its largest coefficient in magnitude, and returns that.
    fn normalise(&mut self, one: &T) -> T {
        let norm = max_or_zero(self.entries.iter().map(|(_, a)| a.abs()));
        let norm = if norm > T::zero() { norm * one } else { one.clone() };
        self.entries.iter_mut().for_each(|(_, a)| *a = a.clone() / &norm);
        self.bound = self.bound.clone() / &norm;
        norm
    }
}
