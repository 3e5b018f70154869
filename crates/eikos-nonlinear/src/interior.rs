//! A primal-dual interior-point method for min φ(x) subject to c(x) = 0 or ≤ 0, which need not be convex.

use crate::Elimination;
use eikos_num::execution::checkpoint;
use rustc_hash::FxHashMap;

/// The fraction of the distance to a bound that one step may cover.
const MAX_BOUNDARY_FRACTION: f64 = 0.995;
/// The same for a variable whose objective is its barrier. It recovers from an overshoot only by doubling.
const MAX_DOMAIN_FRACTION: f64 = 0.9;
/// The maximum change of the logarithm of a multiplicative variable in one step.
const MAX_LOG_STEP: f64 = 2.5;
/// The least factor by which one step reduces the barrier parameter.
const MIN_CENTRING: f64 = 0.01;
/// The regularisation of a pivot, relative to its nominal size.
const REGULARISATION: f64 = 1e-10;
/// The first shift of the Hessian's diagonal, relative to it, that is tried if the inertia is wrong.
const MIN_SHIFT: f64 = 1e-4;
const MAX_SHIFT: f64 = 1e12;
/// A multiplier beyond this shows that the problem is infeasible.
const MAX_MULTIPLIER: f64 = 1e40;

/// The values that a variable may take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Domain {
    /// An interval, whose upper end may be infinite.
    Bounded(f64, f64),
    /// Positive numbers, which the objective keeps away from 0.
    Positive,
    /// Positive numbers, with steps taken in the logarithm.
    Multiplicative,
}

/// The derivatives at one point. The entries of a matrix may repeat, and have the same indices at every point.
#[derive(Default)]
pub(crate) struct Derivatives {
    /// The gradient of the Lagrangian φ + Σ y c.
    pub gradient: Vec<f64>,
    /// The value of each row.
    pub residuals: Vec<f64>,
    /// Entries by row and variable.
    pub jacobian: Vec<(usize, usize, f64)>,
    /// Entries of the Lagrangian's Hessian. One off the diagonal stands for its mirror image too.
    pub hessian: Vec<(usize, usize, f64)>,
}

/// When to stop, and the scale of the objective.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub initial_barrier: f64,
    /// The error of the objective at which to stop.
    pub tolerance: f64,
    pub max_iterations: usize,
    /// The nominal curvature of a variable that has none.
    pub min_curvature: f64,
}

/// The last iterate.
pub(crate) struct Iterate {
    pub point: Vec<f64>,
    pub multipliers: Vec<f64>,
    pub is_converged: bool,
}

/// The structure of a problem, and the storage that its solves share.
pub(crate) struct InteriorPoint {
    pub domains: Vec<Domain>,
    pub is_equality: Vec<bool>,
    /// The ordering, and the slot of each entry of the Jacobian and then of the Hessian.
    pattern: Option<(Elimination, Vec<usize>)>,
    derivatives: Derivatives,
    /// The multiply-adds so far.
    pub operation_count: usize,
}

/// A pair of a slack and a multiplier whose product is driven to 0.
struct Complementarity {
    /// A variable, or a row offset by the number of variables.
    node: usize,
    /// For a variable, 1 at its lower bound and −1 at its upper one.
    direction: f64,
    slack: f64,
    multiplier: f64,
}

/// Returns the greatest step up to `step` that covers at most `fraction` of the positive `value`.
fn limit_step(step: f64, value: f64, change: f64, fraction: f64) -> f64 {
    if change < 0.0 { step.min(-fraction * value / change) } else { step }
}

impl InteriorPoint {
    pub fn new(domains: Vec<Domain>, is_equality: Vec<bool>) -> Self {
        Self { domains, is_equality, pattern: None, derivatives: Derivatives::default(), operation_count: 0 }
    }

    fn build_pattern(&self) -> Option<(Elimination, Vec<usize>)> {
        let (size, mut indices, mut pairs) = (self.domains.len(), FxHashMap::default(), Vec::new());
        let jacobian = self.derivatives.jacobian.iter().map(|&(row, variable, _)| (size + row, variable));
        let get_slot = |(i, j): (usize, usize)| match (i.max(j) as u32, i.min(j) as u32) {
            _ if i == j => i,
            pair => *indices.entry(pair).or_insert_with(|| {
                pairs.push(pair);
                size + self.is_equality.len() + pairs.len() - 1
            }),
        };
        let slots = jacobian.chain(self.derivatives.hessian.iter().map(|&(i, j, _)| (i, j))).map(get_slot).collect();
        Some((Elimination::new(size, self.is_equality.len(), pairs.into_iter())?, slots))
    }

    fn list_complementarities(&self, point: &[f64], settings: Settings) -> Vec<Complementarity> {
        let create = |node, direction, slack: f64| Complementarity {
            node,
            direction,
            slack,
            multiplier: settings.initial_barrier / slack,
        };
        let mut pairs = Vec::new();
        for (variable, domain) in self.domains.iter().enumerate() {
            if let Domain::Bounded(lower, upper) = *domain {
                pairs.push(create(variable, 1.0, point[variable] - lower));
                pairs.extend(upper.is_finite().then(|| create(variable, -1.0, upper - point[variable])));
            }
        }
        // A row starts with at least the slack by which a move of unit cost would change it.
        let mut curvatures = vec![0.0; point.len()];
        self.derivatives
            .hessian
            .iter()
            .filter(|entry| entry.0 == entry.1)
            .for_each(|&(i, _, value)| curvatures[i] += value.abs());
        pairs.iter().for_each(|pair| curvatures[pair.node] += pair.multiplier / pair.slack);
        let mut variances = vec![0.0; self.is_equality.len()];
        for &(row, i, a) in &self.derivatives.jacobian {
            variances[row] += a * a * settings.initial_barrier / curvatures[i].max(settings.min_curvature);
        }
        let inequalities = (0..variances.len()).filter(|&row| !self.is_equality[row]);
        let get_slack = |row: usize| (-self.derivatives.residuals[row]).max(variances[row].sqrt()).max(1e-100);
        pairs.extend(inequalities.map(|row| create(point.len() + row, 0.0, get_slack(row))));
        pairs
    }

    /// Solves from `point`, which must be inside the domains. `differentiate` fills the derivatives at a point, for
    /// some multipliers. Returns `None` if the problem is too large.
    pub fn solve(
        &mut self,
        point: Vec<f64>,
        settings: Settings,
        mut differentiate: impl FnMut(&[f64], &[f64], &mut Derivatives),
    ) -> Option<Iterate> {
        let size = point.len();
        let mut iterate = Iterate { point, multipliers: vec![0.0; self.is_equality.len()], is_converged: false };
        differentiate(&iterate.point, &iterate.multipliers, &mut self.derivatives);
        if self.pattern.is_none() {
            self.pattern = Some(self.build_pattern()?);
        }
        let mut pairs = self.list_complementarities(&iterate.point, settings);
        let (mut centring, mut shift) = (0.2, 0.0);
        for iteration in 0..settings.max_iterations {
            checkpoint();
            pairs
                .iter()
                .filter(|pair| pair.node >= size)
                .for_each(|pair| iterate.multipliers[pair.node - size] = pair.multiplier);
            if iteration > 0 || pairs.last().is_some_and(|pair| pair.node >= size) {
                differentiate(&iterate.point, &iterate.multipliers, &mut self.derivatives);
            }
            let gap: f64 = pairs.iter().map(|pair| pair.slack * pair.multiplier).sum();
            let barrier = (centring * gap).max(settings.tolerance / 4.0) / pairs.len().max(1) as f64;
            let Some((step, decrement)) = self.compute_step(&iterate.point, &pairs, barrier, settings, &mut shift)
            else {
                break;
            };
            let length = self.take_step(&mut iterate, &mut pairs, &step, barrier);
            centring = (1.0 - length).powi(2).clamp(MIN_CENTRING, 0.6);
            iterate.is_converged = length > 0.9 && gap + decrement <= settings.tolerance;
            if iterate.is_converged || iterate.multipliers.iter().any(|multiplier| multiplier.abs() > MAX_MULTIPLIER) {
                break;
            }
        }
        pairs
            .iter()
            .filter(|pair| pair.node >= size)
            .for_each(|pair| iterate.multipliers[pair.node - size] = pair.multiplier);
        Some(iterate)
    }

    /// Returns Newton's step for the variables and then the multipliers, and the change of the objective that it
    /// predicts. `shift` holds the last correction of the inertia.
    fn compute_step(
        &mut self,
        point: &[f64],
        pairs: &[Complementarity],
        barrier: f64,
        settings: Settings,
        shift: &mut f64,
    ) -> Option<(Vec<f64>, f64)> {
        let (Derivatives { gradient, residuals, jacobian, hessian }, (elimination, slots)) =
            (&self.derivatives, self.pattern.as_ref()?);
        let (size, mut matrix) = (point.len(), vec![0.0; elimination.slot_count]);
        jacobian.iter().chain(hessian).zip(slots).for_each(|(entry, &slot)| matrix[slot] += entry.2);
        let mut right_side: Vec<f64> = gradient.iter().chain(residuals).map(|value| -value).collect();
        for pair in pairs {
            if pair.node < size {
                matrix[pair.node] += pair.multiplier / pair.slack;
                right_side[pair.node] += pair.direction * barrier / pair.slack;
            } else {
                matrix[pair.node] -= pair.slack / pair.multiplier;
                right_side[pair.node] -= barrier / pair.multiplier;
            }
        }
        for variable in 0..size {
            if self.domains[variable] == Domain::Multiplicative {
                matrix[variable] += gradient[variable] / point[variable];
            }
            matrix[variable] += REGULARISATION * settings.min_curvature;
        }
        let scales: Vec<_> = matrix[..size].iter().map(|value| value.abs().max(settings.min_curvature)).collect();
        jacobian
            .iter()
            .for_each(|&(row, i, a)| matrix[size + row] -= REGULARISATION * a * a / scales[i] + f64::MIN_POSITIVE);
        *shift = if *shift > MIN_SHIFT { *shift / 30.0 } else { 0.0 };
        while *shift < MAX_SHIFT {
            let (mut values, mut step, mut positive_count) = (matrix.clone(), right_side.clone(), 0);
            values.iter_mut().zip(&scales).for_each(|(value, scale)| *value += *shift * scale);
            elimination.solve(&mut values, &mut step, |_, pivot| {
                positive_count += usize::from(pivot > 0.0);
                pivot.recip()
            });
            self.operation_count += elimination.count_operations() + 10 * slots.len();
            if positive_count == size {
                let decrement: f64 =
                    step.iter().zip(&right_side).map(|(change, residual)| (change * residual).abs()).sum();
                return decrement.is_finite().then_some((step, decrement));
            }
            *shift = (*shift * 10.0).max(MIN_SHIFT);
        }
        None
    }

    /// Moves along `step` as far as the domains allow, and returns the lesser of the primal and the dual step length.
    fn take_step(&self, iterate: &mut Iterate, pairs: &mut [Complementarity], step: &[f64], barrier: f64) -> f64 {
        let size = iterate.point.len();
        let compute_changes = |pair: &Complementarity| match pair.node < size {
            true => {
                let slack_change = pair.direction * step[pair.node];
                (slack_change, (barrier - pair.multiplier * slack_change) / pair.slack - pair.multiplier)
            }
            false => ((barrier - pair.slack * step[pair.node]) / pair.multiplier - pair.slack, step[pair.node]),
        };
        let (mut primal, mut dual) = (1.0, 1.0);
        for pair in pairs.iter() {
            let (slack_change, multiplier_change) = compute_changes(pair);
            primal = limit_step(primal, pair.slack, slack_change, MAX_BOUNDARY_FRACTION);
            dual = limit_step(dual, pair.multiplier, multiplier_change, MAX_BOUNDARY_FRACTION);
        }
        for ((domain, &x), &change) in self.domains.iter().zip(&iterate.point).zip(step) {
            primal = match domain {
                Domain::Bounded(..) => primal,
                Domain::Positive => limit_step(primal, x, change, MAX_DOMAIN_FRACTION),
                Domain::Multiplicative => limit_step(primal, x, -change.abs(), MAX_LOG_STEP),
            };
        }
        for pair in pairs.iter_mut() {
            let (slack_change, multiplier_change) = compute_changes(pair);
            pair.slack += primal * slack_change;
            pair.multiplier += dual * multiplier_change;
        }
        for ((domain, x), change) in self.domains.iter().zip(&mut iterate.point).zip(step) {
            *x = if *domain == Domain::Multiplicative {
                *x * (primal * change / *x).exp()
            } else {
                *x + primal * change
            };
        }
        iterate
            .multipliers
            .iter_mut()
            .zip(&step[size..])
            .for_each(|(multiplier, change)| *multiplier += primal.max(dual.min(0.5)) * change);
        primal.min(dual)
    }
}
