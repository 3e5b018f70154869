//! The second-order bound on a box: an augmented Lagrangian that is proved concave there.

use super::dual::{bound_curvature, maximise_parabola};
use super::{Bounds, Gate, Program, SparseVector};
use eikos_num::{Enclosure, Field, Interval};
use serde::{Deserialize, Serialize};

/// The maximum number of weights for which a Hessian is factorised.
pub const MAX_QUADRATIC_SIZE: usize = 1500;

/// The claim that Φ(`centre` + d) ≤ Φ(`centre`) + ∇Φ · d − Σ `curvatures` d² / 2 on a box.
///
/// Φ is the height plus q(y) − min q for some variables y, where q(y) = −λ y − ρ y² / 2 and the minimum is over the box.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quadratic {
    /// The value of each weight.
    pub centre: Vec<f64>,
    /// Variables, each with its λ and its ρ ≥ 0.
    pub multipliers: Vec<(usize, f64, f64)>,
    /// One number of any sign for each weight.
    pub curvatures: Vec<f64>,
}

/// Adds `scale` · `left` `right`ᵀ to the lower triangle of `matrix`.
fn add_outer_product(matrix: &mut [Vec<Interval>], scale: Interval, left: &SparseVector, right: &SparseVector) {
    for &(row, a) in left.iter().filter(|_| scale != Interval::ZERO) {
        right.iter().take_while(|entry| entry.0 <= row).for_each(|&(column, b)| matrix[row][column] += scale * a * b);
    }
}

/// Returns true if every symmetric matrix within the lower triangle `matrix` is positive definite.
fn is_positive_definite(mut matrix: Vec<Vec<Interval>>) -> bool {
    // 2 |d e| ≤ t d² + e² / t moves the radius of each entry to the diagonal.
    let scales: Vec<_> = matrix.iter().enumerate().map(|(i, row)| Interval::from(row[i].lower().sqrt())).collect();
    for (i, j) in (0..matrix.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        if matrix[i][j] != Interval::ZERO {
            let centre = Interval::from(matrix[i][j].midpoint());
            let deviation = std::mem::replace(&mut matrix[i][j], centre) - centre;
            let radius = Interval::from(deviation.upper().max(-deviation.lower()));
            matrix[i][i] -= radius * scales[i] / scales[j];
            matrix[j][j] -= radius * scales[j] / scales[i];
        }
    }
    matrix.iter_mut().enumerate().for_each(|(i, row)| row[i] = row[i].lower().into());
    while let Some(mut row) = matrix.pop() {
        let Some(pivot) = row.pop().filter(|pivot| pivot.lower() > 0.0) else { return false };
        let entries: SparseVector = row.into_iter().enumerate().filter(|entry| entry.1 != Interval::ZERO).collect();
        add_outer_product(&mut matrix, Interval::from(-1.0) / pivot, &entries, &entries);
    }
    true
}

impl Quadratic {
    /// Returns Φ and its gradient at the centre, if the claim is proved on `ranges`.
    fn verify(&self, program: &Program, ranges: &[Interval]) -> Option<(Interval, Vec<Interval>)> {
        let size = program.weight_count;
        if size > MAX_QUADRATIC_SIZE || self.centre.len() != size || self.curvatures.len() != size {
            return None;
        }
        // Each variable adds at most derivative · Δ − curvature · Δ² / 2 to Φ, where Δ is its change from the centre.
        let centre = program.evaluate(self.centre.iter().map(|&x| x.into()).collect());
        let mut summands: Vec<_> =
            centre.iter().enumerate().map(|(i, &value)| program.evaluate_summand(i, value)).collect();
        let (mut derivatives, mut curvatures) =
            (Vec::from_iter(program.totals.iter().map(|&total| -total)), vec![Interval::ZERO; centre.len()]);
        for (variable, &count) in program.counts.iter().enumerate().filter(|entry| *entry.1 != Interval::ZERO) {
            derivatives[variable] += count / centre[variable];
            curvatures[variable] = bound_curvature(count.lower(), centre[variable], ranges[variable].upper()).into();
        }
        for &(variable, multiplier, penalty) in &self.multipliers {
            let range = ranges.get(variable).filter(|_| penalty >= 0.0)?;
            let (multiplier, penalty) = (Interval::from(multiplier), Interval::from(penalty));
            let evaluate = |y: Interval| -(multiplier + penalty * Interval::from(0.5) * y) * y;
            let minimum = evaluate(range.lower().into()).lower().min(evaluate(range.upper().into()).lower());
            summands.push(evaluate(centre[variable]) - Interval::from(minimum));
            derivatives[variable] -= multiplier + penalty * centre[variable];
            curvatures[variable] += penalty;
        }
        // Reverse-mode differentiation, in which each gate leaves a remainder of the second order.
        let slopes = program.compute_slopes(&centre, ranges);
        let mut hessian: Vec<_> = (1..=size).map(|length| vec![Interval::ZERO; length]).collect();
        for (index, gate) in program.gates.iter().enumerate().rev() {
            let adjoint = derivatives[size + index];
            match *gate {
                _ if adjoint == Interval::ZERO => {}
                Gate::Sum(_) => program.sums[index].0.iter().for_each(|&(input, a)| derivatives[input] += adjoint * a),
                Gate::Product(left, right) => {
                    for (factor, other) in [(left, right), (right, left)] {
                        derivatives[factor] += adjoint * centre[other];
                        add_outer_product(&mut hessian, -adjoint, &slopes[factor], &slopes[other]);
                    }
                }
                Gate::Entropy(weight) if adjoint.lower() >= 0.0 => {
                    derivatives[weight] -= adjoint * (centre[weight].ln() + Interval::from(1.0));
                    curvatures[weight] += adjoint / Interval::from(ranges[weight].hull(&centre[weight]).upper());
                }
                Gate::Entropy(_) => return None,
            }
        }
        for (curvature, slope) in curvatures.into_iter().zip(&slopes) {
            // Leaving out a curvature only raises the bound.
            if slope.iter().all(|entry| entry.1.endpoints().is_some()) {
                add_outer_product(&mut hessian, curvature, slope, slope);
            }
        }
        self.curvatures.iter().enumerate().for_each(|(i, &curvature)| hessian[i][i] -= Interval::from(curvature));
        is_positive_definite(hessian).then(|| (Interval::sum(summands.into_iter()), derivatives))
    }
}

impl Bounds {
    /// Bounds the height by `quadratic`, and removes what that puts below `level`. Returns `None` if nothing remains,
    /// and otherwise whether the claim of `quadratic` was proved.
    pub fn apply_quadratic(&mut self, program: &Program, level: f64, quadratic: &Quadratic) -> Option<bool> {
        let Some((value, gradient)) = quadratic.verify(program, &self.ranges) else { return Some(false) };
        let displacements: Vec<_> =
            quadratic.centre.iter().zip(&self.ranges).map(|(&x, range)| range - Interval::from(x)).collect();
        let maxima = (0..program.weight_count)
            .map(|i| maximise_parabola(gradient[i], quadratic.curvatures[i], displacements[i]).max(0.0));
        let gap = self.update_height(Interval::sum(maxima.map(Interval::from).chain([value])).upper(), level)?;
        for (i, (&centre, &curvature)) in quadratic.centre.iter().zip(&quadratic.curvatures).enumerate() {
            let (centre, half_curvature) = (Interval::from(centre), Interval::from(curvature) * Interval::from(0.5));
            self.contract_by_slope(i, centre, gradient[i] - half_curvature * displacements[i], gap)?;
            if curvature > 0.0 {
                let radius = ((gap + Interval::from((gradient[i] * displacements[i]).upper())) / half_curvature).sqrt();
                self.restrict(i, (centre - radius).lower(), (centre + radius).upper())?;
            }
        }
        self.propagate(program).map(|()| true)
    }
}
