//! The reduced Hessian of an objective with polynomial factors, which need not be concave.

use super::{Face, Objective};
use eikos_num::{Enclosure, Field, Interval, Rational, Real};

/// The fractions of the diagonal that are tried, in order, as a lower bound on the matrix.
const DIAGONAL_FRACTIONS: [f64; 4] = [1e-1, 1e-3, 1e-6, 1e-10];

/// A symmetric interval matrix that encloses the negated reduced Hessian.
pub(crate) struct IntervalHessian(Vec<Vec<Interval>>);

impl IntervalHessian {
    /// Encloses −∇²F in the coordinates of `face`, over the box `x`.
    pub fn new(objective: &Objective, face: &Face, x: &[Interval]) -> Self {
        let variable_count = x.len();
        let mut hessian = vec![vec![Interval::ZERO; variable_count]; variable_count];
        objective.positive_counts().for_each(|(i, count)| hessian[i][i] = Interval::from(count) / (x[i] * x[i]));
        for urn in &objective.entropies {
            let entropy = -Interval::sum(urn.iter().map(|&i| x[i] * x[i].ln()));
            for &i in urn {
                hessian[i][i] += Interval::from(1.0) / (entropy * x[i]);
                urn.iter().for_each(|&j| hessian[i][j] += x[i].ln() * x[j].ln() / (entropy * entropy));
            }
        }
        for (event, count) in &objective.events {
            let (value, count) = (event.evaluate(x, 0), Interval::from(count));
            let derivatives: Vec<_> =
                event.partial_derivatives().map(|(i, derivative)| (i, derivative.evaluate(x, 0), derivative)).collect();
            for (i, first, derivative) in &derivatives {
                let second_derivatives: Vec<_> = derivative.partial_derivatives().filter(|(j, _)| j <= i).collect();
                for (j, other, _) in derivatives.iter().filter(|(j, ..)| j <= i) {
                    let second = second_derivatives
                        .iter()
                        .find(|(k, _)| k == j)
                        .map_or(Interval::ZERO, |(_, p)| p.evaluate(x, 0));
                    hessian[*i][*j] += (first * other / value - second) / value * count;
                    hessian[*j][*i] = hessian[*i][*j];
                }
            }
        }
        let project = |mut row: Vec<Interval>| {
            face.reduce_gradient(&mut row, 0);
            Vec::from_iter(face.free_variables().iter().map(|&j| row[j]))
        };
        let projected_rows: Vec<_> = hessian.into_iter().map(project).collect();
        Self(
            (0..face.free_variables().len())
                .map(|j| project(projected_rows.iter().map(|row| row[j]).collect()))
                .collect(),
        )
    }

    /// Returns the LU factors of the matrix minus the diagonal `shift`, or `None` unless every pivot is positive.
    fn factorise_shifted(&self, shift: &[f64]) -> Option<Vec<Vec<Interval>>> {
        let mut rows = self.0.clone();
        for i in 0..rows.len() {
            rows[i][i] -= Interval::from(shift[i]);
            let (pivot, remaining_rows) = rows[i..].split_first_mut().filter(|(pivot, _)| pivot[i].lower() > 0.0)?;
            for row in remaining_rows {
                let factor = row[i] / pivot[i];
                row.iter_mut().zip(&*pivot).skip(i + 1).for_each(|(entry, pivot_entry)| *entry -= factor * pivot_entry);
                row[i] = factor;
            }
        }
        Some(rows)
    }

    /// Returns positive cⱼ such that dᵀ M d ≥ Σ cⱼ dⱼ² for every enclosed matrix M, or `None` if none are found.
    pub fn certify_curvature_lower_bounds(&self) -> Option<Vec<f64>> {
        let diagonal =
            |fraction: f64| Vec::from_iter(self.0.iter().enumerate().map(|(j, row)| fraction * row[j].lower()));
        let is_proved = |shift: &Vec<f64>| shift.iter().all(|&c| c > 0.0) && self.factorise_shifted(shift).is_some();
        DIAGONAL_FRACTIONS.into_iter().map(diagonal).find(is_proved)
    }

    /// Overwrites the reduced gradient `vector` with the Newton step.
    pub fn solve<T: Real>(&self, vector: &mut [T]) -> Option<()> {
        let rows = self.factorise_shifted(&vec![0.0; vector.len()])?;
        let subtract_known = |vector: &[T], i: usize, others: std::ops::Range<usize>| {
            vector[i].clone() - &T::sum(others.map(|j| T::from(rows[i][j].midpoint()) * &vector[j]))
        };
        (0..vector.len()).for_each(|i| vector[i] = subtract_known(vector, i, 0..i));
        (0..vector.len())
            .rev()
            .for_each(|i| vector[i] = subtract_known(vector, i, i + 1..vector.len()) / &T::from(rows[i][i].midpoint()));
        Some(())
    }
}

/// Returns the box of `radius` around `x`, and its hull with its projection onto `face` along the pivots. For a
/// variable under a logarithm, `radius` is relative.
pub(super) fn build_isolation_boxes(
    objective: &Objective,
    face: &Face,
    x: &[Interval],
    radius: f64,
) -> [Vec<Interval>; 2] {
    let is_log_variable = objective.log_variable_mask();
    let offset = |i: usize| {
        Interval::new(-radius, radius) * if is_log_variable[i] { x[i] } else { Interval::from(&Rational::ONE) }
    };
    let inner: Vec<_> = (0..x.len()).map(|i| x[i] + offset(i)).collect();
    let mut outer = inner.clone();
    face.back_substitute(&mut outer, 0);
    let outer = outer.iter().zip(&inner).map(|(a, b)| a.hull(b)).collect();
    [inner, outer]
}
