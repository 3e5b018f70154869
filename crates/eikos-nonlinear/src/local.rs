//! A local maximum of a component in floats, with its multipliers.

use crate::interior::{Derivatives, Domain, InteriorPoint, Iterate, Settings};
use eikos_check::nonlinear::{Bounds, Gate, Program};
use eikos_num::Interval;
use std::collections::BTreeMap;
use std::ops::Range;

const MAX_ITERATIONS: usize = 120;
/// The maximum of weights plus rows for which dependent equations are sought, and the relative pivot that shows one.
const MAX_DENSE_SIZE: usize = 300;
const DEPENDENCE_TOLERANCE: f64 = 1e-10;
/// The count added to each weight at the default start.
const START_PSEUDO_COUNT: f64 = 0.5;
/// The least weight at a given start.
const MIN_START_WEIGHT: f64 = 1e-6;
/// A weight without a count is taken as 0 if it expects fewer draws than this.
const ZERO_EXPECTED_COUNT: f64 = 1e-8;
/// A row is active if its value is below this fraction of the size of its summands.
const ACTIVE_TOLERANCE: f64 = 1e-9;

/// One constraint: `sign` times a variable is at most 0, or is 0.
#[derive(Clone, Debug)]
pub(crate) struct LocalRow {
    pub variable: usize,
    pub sign: f64,
    pub is_equality: bool,
    pub is_strict: bool,
    /// If it is imposed in logarithms, their exponents and the constant.
    pub log_form: Option<(Vec<(usize, f64)>, f64)>,
}

/// A gate's variable, the gate, its coefficients and its constant.
type FloatGate = (usize, Gate, Vec<(usize, f64)>, f64);

/// The circuit's values and derivatives in floats.
struct Evaluator {
    weight_count: usize,
    /// The gates that the objective or a row reads.
    gates: Vec<FloatGate>,
    rows: Vec<LocalRow>,
    /// The weights that are not fixed at 0.
    free_weights: Vec<usize>,
    counts: Vec<f64>,
    totals: Vec<f64>,
    /// Whether the objective or a row takes the logarithm of each variable.
    has_logarithm: Vec<bool>,
    values: Vec<f64>,
    /// The gradient of each variable by free weight, as a range of `entries`. A weight may repeat.
    gradients: Vec<Range<usize>>,
    entries: Vec<(usize, f64)>,
    /// The derivative of the Lagrangian by each variable.
    adjoints: Vec<f64>,
    second_derivatives: Vec<f64>,
}

/// A solver for one program, which keeps its factorisation's ordering from one set of counts to the next.
pub(crate) struct LocalSolver {
    urns: Vec<Range<usize>>,
    evaluator: Evaluator,
    method: InteriorPoint,
    /// Whether a difference of monomials that may both be 0 was left out.
    pub(crate) has_omitted_rows: bool,
}

/// The last iterate of a [`LocalSolver`].
#[derive(Clone, Debug)]
pub(crate) struct LocalSolution {
    /// The weights.
    pub weights: Vec<f64>,
    /// The height there.
    pub height: f64,
    /// Whether the conditions for a local maximum hold, up to the tolerance.
    pub is_converged: bool,
    /// The rows that hold with equality, each with its multiplier.
    pub(crate) active_rows: Vec<(LocalRow, f64)>,
    /// The derivative by each variable of minus the Lagrangian.
    pub(crate) adjoints: Vec<f64>,
}

/// Returns the constraints of `program` that the signs of the weights do not imply, and then the sums of the urns.
fn list_rows(program: &Program, bounds: &Bounds) -> Vec<LocalRow> {
    let to_range = |range: &Interval| if range.upper() == 0.0 { Interval::ZERO } else { Interval::new(0.0, 1.0) };
    let ranges = program.evaluate(bounds.ranges[..program.weight_count].iter().map(to_range).collect());
    let mut sides = BTreeMap::<usize, [bool; 2]>::new();
    program
        .constraints
        .iter()
        .for_each(|&(variable, is_at_most, _)| sides.entry(variable).or_default()[usize::from(is_at_most)] = true);
    let to_row = |(variable, [is_at_least, is_at_most]): (usize, [bool; 2])| {
        let is_needed = is_at_most && ranges[variable].upper() > 0.0 || is_at_least && ranges[variable].lower() < 0.0;
        let (sign, is_strict) = (if is_at_most { 1.0 } else { -1.0 }, bounds.is_nonzero[variable]);
        is_needed.then_some(LocalRow {
            variable,
            sign,
            is_equality: is_at_least && is_at_most,
            is_strict,
            log_form: None,
        })
    };
    sides.into_iter().chain(program.urn_sums().map(|variable| (variable, [true; 2]))).filter_map(to_row).collect()
}

impl LocalSolver {
    /// Creates the solver for `program` within its root `bounds`.
    ///
    /// With `uses_logarithms`, a difference of positive monomials is imposed in logarithms, and one of monomials that
    /// may be 0 is left out, since it is 0 − 0 at the maximum unless another constraint needs its weights.
    pub fn new(program: &Program, bounds: &Bounds, uses_logarithms: bool) -> Self {
        let (weight_count, variable_count) = (program.weight_count, program.counts.len());
        let (mut rows, mut has_omitted_rows) = (Vec::new(), false);
        let log_rows = list_rows(program, bounds)
            .into_iter()
            .map(|row| (program.to_log_row(row.variable).filter(|_| uses_logarithms), row));
        let log_rows: Vec<_> = log_rows.collect();
        let has_monomials =
            log_rows.iter().any(|(log_row, _)| log_row.as_ref().is_some_and(|row| row.exponents.len() > 2));
        let find_urn = |weight: usize| program.urns.iter().position(|urn| urn.contains(&weight));
        for (log_row, mut row) in log_rows {
            let is_product = |input: usize| {
                input >= weight_count && matches!(program.gates[input - weight_count], Gate::Product(..))
            };
            let is_linear =
                row.variable < weight_count || !program.gates[row.variable - weight_count].inputs().any(is_product);
            let is_positive = log_row
                .as_ref()
                .is_some_and(|log_row| log_row.exponents.iter().all(|entry| bounds.is_positive(entry.0)));
            // A ratio of two weights of one urn is convex either way, and logarithms keep it so among monomials.
            let is_invariant =
                |exponents: &[(usize, f64)]| matches!(exponents, [a, b] if find_urn(a.0) == find_urn(b.0));
            match log_row {
                Some(log_row) if is_positive && (!is_linear || has_monomials && is_invariant(&log_row.exponents)) => {
                    row.log_form = Some((log_row.exponents, log_row.coefficient.to_f64().ln()));
                }
                Some(log_row)
                    if !is_linear && log_row.exponents.iter().all(|entry| bounds.ranges[entry.0].lower() >= 0.0) =>
                {
                    has_omitted_rows = true;
                    continue;
                }
                _ => {}
            }
            rows.push(row);
        }
        let counts: Vec<_> = program.counts.iter().map(|count| count.midpoint()).collect();
        let (mut is_log_factor, mut is_read) =
            (vec![false; variable_count], Vec::from_iter(counts.iter().map(|&count| count > 0.0)));
        for row in &rows {
            match &row.log_form {
                Some((exponents, _)) => {
                    exponents.iter().for_each(|entry| (is_log_factor[entry.0], is_read[entry.0]) = (true, true))
                }
                None => is_read[row.variable] = true,
            }
        }
        let mut gates = Vec::new();
        for (index, (gate, (coefficients, constant))) in program.gates.iter().zip(&program.sums).enumerate().rev() {
            if is_read[weight_count + index] {
                gate.inputs().for_each(|input| is_read[input] = true);
                let coefficients = coefficients.iter().map(|(input, a)| (*input, a.midpoint())).collect();
                let gate = if let Gate::Sum(_) = gate { Gate::Sum(Default::default()) } else { gate.clone() };
                gates.push((weight_count + index, gate, coefficients, constant.midpoint()));
            }
        }
        gates.reverse();
        let free_weights: Vec<_> = (0..weight_count).filter(|&weight| bounds.ranges[weight].upper() > 0.0).collect();
        let get_domain = |&weight: &usize| match (is_log_factor[weight], counts[weight] > 0.0) {
            (true, _) => Domain::Multiplicative,
            (false, true) => Domain::Positive,
            (false, false) => Domain::Bounded(0.0, f64::INFINITY),
        };
        let method = InteriorPoint::new(
            free_weights.iter().map(get_domain).collect(),
            rows.iter().map(|row| row.is_equality).collect(),
        );
        let evaluator = Evaluator {
            has_logarithm: counts
                .iter()
                .zip(is_log_factor)
                .map(|(&count, is_factor)| count > 0.0 || is_factor)
                .collect(),
            totals: program.totals.iter().map(|total| total.midpoint()).collect(),
            values: vec![0.0; variable_count],
            gradients: vec![0..0; variable_count],
            entries: Vec::new(),
            adjoints: Vec::new(),
            second_derivatives: Vec::new(),
            weight_count,
            gates,
            rows,
            free_weights,
            counts,
        };
        Self { urns: program.urns.clone(), evaluator, method, has_omitted_rows }
    }

    /// Gives a barrier to each weight that only its count keeps positive.
    pub fn allow_zero_counts(&mut self) {
        self.method
            .domains
            .iter_mut()
            .filter(|domain| **domain == Domain::Positive)
            .for_each(|domain| *domain = Domain::Bounded(0.0, f64::INFINITY));
    }

    /// Replaces the count of each weight. One that was 0 must stay 0.
    pub fn set_counts(&mut self, counts: &[f64]) {
        self.evaluator.counts[..counts.len()].copy_from_slice(counts);
        self.urns.iter().for_each(|urn| self.evaluator.totals[urn.clone()].fill(counts[urn.clone()].iter().sum()));
    }

    /// The multiply-adds of all solves so far.
    pub fn count_operations(&self) -> usize {
        self.method.operation_count
    }

    /// Iterates from the weights `start`, or else from the smoothed shares, until the height is within `tolerance`.
    fn iterate(&mut self, start: Option<&[f64]>, tolerance: f64) -> Option<Iterate> {
        let evaluator = &mut self.evaluator;
        let mut weights: Vec<_> = match start {
            Some(start) => start.iter().map(|weight| weight.max(MIN_START_WEIGHT)).collect(),
            None => evaluator.counts[..evaluator.weight_count].iter().map(|count| count + START_PSEUDO_COUNT).collect(),
        };
        for urn in &self.urns {
            let sum: f64 = weights[urn.clone()].iter().sum();
            weights[urn.clone()].iter_mut().for_each(|weight| *weight /= sum);
        }
        let draw_counts = || self.urns.iter().map(|urn| evaluator.totals[urn.start].max(1.0));
        let (min_curvature, max_count) =
            (draw_counts().fold(f64::INFINITY, f64::min), draw_counts().fold(1.0, f64::max));
        // Rounding leaves each gradient an error of about 1e-16 times the count.
        let tolerance = tolerance.max(1e-29 * max_count * weights.len() as f64);
        let settings = Settings { initial_barrier: 1.0, tolerance, max_iterations: MAX_ITERATIONS, min_curvature };
        let point = evaluator.free_weights.iter().map(|&weight| weights[weight]).collect();
        self.method.solve(point, settings, |point, multipliers, derivatives| {
            evaluator.differentiate(point, multipliers, derivatives)
        })
    }

    /// Returns only the weights and the height, if the iteration converges from `start` or the smoothed shares.
    pub fn solve_quickly(&mut self, start: Option<&[f64]>, tolerance: f64) -> Option<(Vec<f64>, f64)> {
        let iterate = self.iterate(start, tolerance).filter(|iterate| iterate.is_converged)?;
        self.evaluator.evaluate(&iterate.point);
        let height = self.evaluator.compute_height();
        height.is_finite().then(|| (self.evaluator.values[..self.evaluator.weight_count].to_vec(), height))
    }

    /// Solves from the weights `start`, or else from the smoothed shares, until the height is within `tolerance`.
    /// Returns `None` if the problem is too large, or an iterate leaves the domain.
    pub fn solve(&mut self, start: Option<&[f64]>, tolerance: f64) -> Option<LocalSolution> {
        let (mut iterate, evaluator) = (self.iterate(start, tolerance)?, &mut self.evaluator);
        let mut derivatives = Derivatives::default();
        evaluator.differentiate(&iterate.point, &iterate.multipliers, &mut derivatives);
        if clear_dependent_multipliers(&evaluator.rows, &derivatives.jacobian, &mut iterate) {
            evaluator.differentiate(&iterate.point, &iterate.multipliers, &mut derivatives);
        }
        let mut magnitudes = vec![0.0; evaluator.rows.len()];
        derivatives.jacobian.iter().for_each(|&(row, column, a)| magnitudes[row] += (a * iterate.point[column]).abs());
        let is_active = |&row: &usize| {
            evaluator.rows[row].is_equality || derivatives.residuals[row] >= -ACTIVE_TOLERANCE * magnitudes[row]
        };
        let to_active_row = |row: usize| (evaluator.rows[row].clone(), iterate.multipliers[row]);
        let snap = |weight: usize| match evaluator.values[weight] {
            x if !evaluator.has_logarithm[weight] && x * (evaluator.totals[weight] + 1.0) < ZERO_EXPECTED_COUNT => 0.0,
            x => x,
        };
        let height = evaluator.compute_height();
        height.is_finite().then(|| LocalSolution {
            weights: (0..evaluator.weight_count).map(snap).collect(),
            active_rows: (0..evaluator.rows.len()).filter(is_active).map(to_active_row).collect(),
            adjoints: evaluator.adjoints.clone(),
            is_converged: iterate.is_converged,
            height,
        })
    }
}

/// Moves the multiplier of each dependent equation to those that imply it. The iteration lets such multipliers drift
/// without bound, which costs a proof its precision. Returns true if there was one.
fn clear_dependent_multipliers(rows: &[LocalRow], jacobian: &[(usize, usize, f64)], iterate: &mut Iterate) -> bool {
    let size = iterate.point.len();
    if size + rows.len() > MAX_DENSE_SIZE {
        return false;
    }
    // Each reduced row has a gradient, and then its coefficient on each original row.
    let mut matrix = vec![vec![0.0; size + rows.len()]; rows.len()];
    jacobian.iter().for_each(|&(row, column, a)| matrix[row][column] += a);
    let (mut basis, mut has_dependent_row) = (Vec::<(usize, Vec<f64>)>::new(), false);
    // The sums of the urns are last, and are kept.
    for (index, mut row) in matrix.into_iter().enumerate().rev().filter(|entry| rows[entry.0].is_equality) {
        let norm = row.iter().fold(0.0, |norm: f64, a| norm.max(a.abs()));
        row[size + index] = 1.0;
        for (pivot, earlier) in &basis {
            let factor = row[*pivot] / earlier[*pivot];
            row.iter_mut().zip(earlier).take_while(|_| factor != 0.0).for_each(|(a, b)| *a -= factor * b);
        }
        match (0..size).max_by(|&i, &j| row[i].abs().total_cmp(&row[j].abs())) {
            Some(pivot) if row[pivot].abs() > DEPENDENCE_TOLERANCE * norm => basis.push((pivot, row)),
            _ => {
                let multiplier = iterate.multipliers[index];
                iterate.multipliers.iter_mut().zip(&row[size..]).for_each(|(other, a)| *other -= multiplier * a);
                has_dependent_row = true;
            }
        }
    }
    has_dependent_row
}

impl Evaluator {
    fn compute_height(&self) -> f64 {
        let compute_summand = |(variable, &x): (usize, &f64)| match (self.counts[variable], self.totals[variable]) {
            (0.0, total) => -total * x,
            (count, _) if variable >= self.weight_count => count * x.ln(),
            (count, total) => count * ((x * total / count).ln() - (x * total / count - 1.0)),
        };
        self.values.iter().enumerate().map(compute_summand).sum()
    }

    /// Computes the value and the gradient of each variable that is read.
    fn evaluate(&mut self, point: &[f64]) {
        self.entries.clear();
        for (column, (&weight, &x)) in self.free_weights.iter().zip(point).enumerate() {
            self.entries.push((column, 1.0));
            (self.values[weight], self.gradients[weight]) = (x, column..column + 1);
        }
        for (variable, gate, coefficients, constant) in &self.gates {
            let (value, partials) = match *gate {
                Gate::Sum(_) => (
                    coefficients.iter().map(|&(input, a)| a * self.values[input]).sum::<f64>() + constant,
                    &coefficients[..],
                ),
                Gate::Product(left, right) => (
                    self.values[left] * self.values[right],
                    &[(left, self.values[right]), (right, self.values[left])][..],
                ),
                Gate::Entropy(weight) => {
                    let ln = self.values[weight].max(f64::MIN_POSITIVE).ln();
                    (-self.values[weight] * ln, &[(weight, -1.0 - ln)][..])
                }
            };
            let start = self.entries.len();
            for &(input, partial) in partials {
                for index in self.gradients[input].clone() {
                    self.entries.push((self.entries[index].0, partial * self.entries[index].1));
                }
            }
            (self.values[*variable], self.gradients[*variable]) = (value, start..self.entries.len());
        }
    }

    fn differentiate(&mut self, point: &[f64], multipliers: &[f64], derivatives: &mut Derivatives) {
        self.evaluate(point);
        let Derivatives { gradient, residuals, jacobian, hessian } = derivatives;
        let (values, adjoints, second_derivatives) = (&self.values, &mut self.adjoints, &mut self.second_derivatives);
        let get_gradient = |variable: usize| &self.entries[self.gradients[variable].clone()];
        adjoints.clone_from(&self.totals);
        second_derivatives.clear();
        second_derivatives.resize(values.len(), 0.0);
        let mut add_logarithm = |adjoints: &mut [f64], variable: usize, coefficient: f64| {
            adjoints[variable] += coefficient / values[variable];
            second_derivatives[variable] -= coefficient / (values[variable] * values[variable]);
        };
        for (variable, count) in self.counts.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
            add_logarithm(adjoints, variable, -count);
        }
        residuals.clear();
        jacobian.clear();
        for (index, (row, multiplier)) in self.rows.iter().zip(multipliers).enumerate() {
            let mut add_partial = |variable, partial: f64| {
                jacobian.extend(get_gradient(variable).iter().map(|&(column, a)| (index, column, partial * a)))
            };
            let Some((exponents, constant)) = &row.log_form else {
                add_partial(row.variable, row.sign);
                adjoints[row.variable] += row.sign * multiplier;
                residuals.push(row.sign * values[row.variable]);
                continue;
            };
            for &(factor, exponent) in exponents {
                add_partial(factor, row.sign * exponent / values[factor]);
                add_logarithm(adjoints, factor, row.sign * exponent * multiplier);
            }
            residuals.push(
                row.sign
                    * (exponents.iter().map(|&(factor, exponent)| exponent * values[factor].ln()).sum::<f64>()
                        + constant),
            );
        }
        hessian.clear();
        let mut add_outer_product = |scale: f64, left: usize, right: usize| {
            for &(i, a) in get_gradient(left) {
                hessian.extend(
                    get_gradient(right).iter().filter(|entry| entry.0 <= i).map(|&(j, b)| (i, j, scale * a * b)),
                );
            }
        };
        for (variable, gate, coefficients, _) in self.gates.iter().rev() {
            let adjoint = adjoints[*variable];
            match *gate {
                Gate::Sum(_) => coefficients.iter().for_each(|&(input, a)| adjoints[input] += adjoint * a),
                Gate::Product(left, right) => {
                    for (factor, other) in [(left, right), (right, left)] {
                        adjoints[factor] += adjoint * values[other];
                        add_outer_product(adjoint, factor, other);
                    }
                }
                Gate::Entropy(weight) => {
                    let x = values[weight].max(f64::MIN_POSITIVE);
                    adjoints[weight] -= adjoint * (1.0 + x.ln());
                    add_outer_product(-adjoint / x, weight, weight);
                }
            }
        }
        for variable in (0..values.len()).filter(|&variable| self.has_logarithm[variable]) {
            add_outer_product(second_derivatives[variable], variable, variable);
        }
        gradient.clear();
        gradient.extend(self.free_weights.iter().map(|&weight| adjoints[weight]));
    }
}
