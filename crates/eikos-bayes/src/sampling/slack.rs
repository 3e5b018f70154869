//! Coordinates that are the cube roots of the slacks of the tightest constraints.
//!
//! A slack against which the target presses is roughly exponential, and its cube root is then nearly normal. So a t
//! distribution fits a narrow cone in this chart in any dimension, and a pole of the density at a weight of 0 vanishes.

use super::chart::Chart;
use super::layout::{Layout, Row};
use super::student::compute_dot_product;

/// A slack joins a chart if this share of its standard deviation is independent of those before it. The second is for
/// when the first leaves too few.
const MIN_INDEPENDENT_SHARES: [f64; 2] = [0.1, 1e-6];
/// What each use in an earlier chart adds to the score of a slack, so that the charts differ.
const REUSE_PENALTY: f64 = 0.4;
/// The maximum number of points that the slacks are measured on.
const MAX_POINT_COUNT: usize = 2000;

pub struct SlackChart {
    /// Each is the negated slack.
    rows: Vec<Row>,
    /// The value of each row at the origin of the linear chart.
    offsets: Vec<f64>,
    /// The matrix from the rows' values, less their offsets, to the linear chart.
    inverse: Vec<Vec<f64>>,
    ln_determinant: f64,
}

/// Returns the inverse of a square `matrix` and the logarithm of its absolute determinant, by Gauss–Jordan elimination.
fn invert_matrix(mut matrix: Vec<Vec<f64>>) -> Option<(Vec<Vec<f64>>, f64)> {
    let (size, mut ln_determinant) = (matrix.len(), 0.0);
    matrix.iter_mut().enumerate().for_each(|(i, row)| row.extend((0..size).map(|j| f64::from(i == j))));
    for column in 0..size {
        let pivot_index =
            (column..size).max_by(|&i, &j| matrix[i][column].abs().total_cmp(&matrix[j][column].abs()))?;
        matrix.swap(column, pivot_index);
        let pivot = Some(matrix[column][column]).filter(|pivot| pivot.is_normal())?;
        let pivot_row: Vec<_> = matrix[column].iter().map(|entry| entry / pivot).collect();
        ln_determinant += pivot.abs().ln();
        for row in &mut matrix {
            let factor = row[column];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, other)| *entry -= factor * other);
        }
        matrix[column] = pivot_row;
    }
    Some((matrix.into_iter().map(|row| row[size..].to_vec()).collect(), ln_determinant))
}

/// Returns the values of `row` at `points`, centred and scaled to length 1, and the mean slack in standard deviations.
fn standardise_slack(row: &Row, points: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let mut values: Vec<_> =
        points.iter().step_by(points.len().div_ceil(MAX_POINT_COUNT)).map(|point| row.evaluate(point)).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let length = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value = (*value - mean) / length);
    let score = -mean * (values.len() as f64).sqrt() / length;
    (values, score)
}

impl SlackChart {
    /// Creates up to `count` charts for `points`, from `constraints` and the signs of the weights.
    pub fn create_charts(layout: &Layout, constraints: &[Row], points: &[Vec<f64>], count: usize) -> Vec<Self> {
        let signs = (0..layout.shapes.len()).map(|index| Row { coefficients: vec![(index, -1.0)], constant: 0.0 });
        let mut candidates: Vec<_> =
            signs.chain(constraints.iter().cloned()).map(|row| (standardise_slack(&row, points).1, row)).collect();
        let create_chart = |_| {
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut basis, mut rows) = (Vec::<Vec<f64>>::new(), Vec::new());
            for min_share in MIN_INDEPENDENT_SHARES {
                for (score, row) in &mut candidates {
                    if rows.len() == layout.dimension {
                        break;
                    }
                    eikos_num::execution::checkpoint();
                    let (mut residual, _) = standardise_slack(row, points);
                    for direction in &basis {
                        let projection = compute_dot_product(direction, &residual);
                        residual.iter_mut().zip(direction).for_each(|(x, y)| *x -= projection * y);
                    }
                    let share = compute_dot_product(&residual, &residual).sqrt();
                    if share >= min_share {
                        basis.push(residual.iter().map(|x| x / share).collect());
                        rows.push(row.clone());
                        *score += REUSE_PENALTY;
                    }
                }
            }
            Self::new(layout, rows)
        };
        (0..count).filter_map(create_chart).collect()
    }

    fn new(layout: &Layout, rows: Vec<Row>) -> Option<Self> {
        let evaluate_rows = |unit: Option<usize>| {
            let (coordinates, mut weights) =
                (Vec::from_iter((0..layout.dimension).map(|i| f64::from(Some(i) == unit))), layout.shapes.clone());
            Chart::Linear.write_weights(layout, &coordinates, &mut weights);
            Vec::from_iter(rows.iter().map(|row| row.evaluate(&weights)))
        };
        let (offsets, columns) =
            (evaluate_rows(None), Vec::from_iter((0..layout.dimension).map(Some).map(evaluate_rows)));
        let matrix =
            offsets.iter().enumerate().map(|(i, offset)| columns.iter().map(|column| column[i] - offset).collect());
        let (inverse, ln_determinant) = invert_matrix((rows.len() == layout.dimension).then(|| matrix.collect())?)?;
        Some(Self { rows, offsets, inverse, ln_determinant })
    }

    pub fn to_linear_coordinates(&self, coordinates: &[f64]) -> Vec<f64> {
        let values: Vec<_> =
            coordinates.iter().zip(&self.offsets).map(|(root, offset)| -root.powi(3) - offset).collect();
        self.inverse.iter().map(|row| compute_dot_product(row, &values)).collect()
    }

    pub fn compute_coordinates(&self, weights: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|row| -row.evaluate(weights).cbrt()).collect()
    }

    pub fn compute_ln_jacobian(&self, coordinates: &[f64]) -> f64 {
        coordinates.iter().map(|root| eikos_num::ln(3.0 * root * root + f64::MIN_POSITIVE)).sum::<f64>()
            - self.ln_determinant
    }
}
