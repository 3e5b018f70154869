//! The multivariate t distribution. Its tails are heavier than those of any target, which bounds the weights.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use statrs::function::gamma::ln_gamma;

use super::Rng;

/// The degrees of freedom are the dimension plus this. Fewer would waste most samples in many dimensions.
const EXTRA_DEGREES: f64 = 4.0;
/// The share that is added to each variance, which keeps a covariance matrix positive definite.
const RIDGE: f64 = 1e-13;

#[derive(Clone)]
pub struct Student {
    mean: Vec<f64>,
    /// The rows of the Cholesky factor of the scale matrix, each as far as the diagonal.
    factor: Vec<Vec<f64>>,
    degrees: f64,
    chi_squared: ChiSquared<f64>,
    ln_normaliser: f64,
}

/// `second` may be longer. Four partial sums let the loop use vector instructions.
#[inline(always)]
pub fn compute_dot_product(first: &[f64], second: &[f64]) -> f64 {
    let (chunks, rest) = first.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in chunks.iter().zip(second.as_chunks::<4>().0) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    let mut total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (a, b) in rest.iter().zip(&second[4 * chunks.len()..]) {
        total += a * b;
    }
    total
}

/// Returns the mean of `points` under `shares`, which sum to 1.
pub fn compute_weighted_mean<'a>(points: impl Iterator<Item = &'a Vec<f64>>, shares: &[f64]) -> Vec<f64> {
    let mut mean = Vec::new();
    for (point, share) in points.zip(shares) {
        mean.resize(point.len(), 0.0);
        mean.iter_mut().zip(point).for_each(|(sum, x)| *sum += share * x);
    }
    mean
}

impl Student {
    /// Takes the mean and covariance of `points` under `shares` as its centre and scale, unless that is singular.
    pub fn fit(points: &[Vec<f64>], shares: &[f64]) -> Option<Self> {
        let mean = compute_weighted_mean(points.iter(), shares);
        let mut factor: Vec<_> = (1..=mean.len()).map(|length| vec![0.0; length]).collect();
        for (point, share) in points.iter().zip(shares) {
            let deviation: Vec<_> = point.iter().zip(&mean).map(|(x, mean)| x - mean).collect();
            for (row, x) in factor.iter_mut().zip(&deviation) {
                row.iter_mut().zip(&deviation).for_each(|(sum, y)| *sum += share * x * y);
            }
        }
        for i in 0..mean.len() {
            let (earlier, [row, ..]) = factor.split_at_mut(i) else { return None };
            for (j, other) in earlier.iter().enumerate() {
                row[j] = (row[j] - compute_dot_product(&row[..j], other)) / other[j];
            }
            row[i] =
                Some(row[i] * (1.0 + RIDGE) - compute_dot_product(&row[..i], &row[..i])).filter(|&x| x > 0.0)?.sqrt();
        }
        let (dimension, degrees) = (mean.len() as f64, mean.len() as f64 + EXTRA_DEGREES);
        let ln_determinant: f64 = factor.iter().enumerate().map(|(i, row)| row[i].ln()).sum();
        let ln_normaliser = ln_determinant + 0.5 * dimension * (degrees * PI).ln() + ln_gamma(0.5 * degrees)
            - ln_gamma(0.5 * (degrees + dimension));
        Some(Self { mean, factor, degrees, chi_squared: ChiSquared::new(degrees).ok()?, ln_normaliser })
    }

    pub fn draw_sample(&self, rng: &mut Rng, point: &mut Vec<f64>) {
        let scale = (self.degrees / rng.sample(self.chi_squared)).sqrt();
        point.clear();
        point.extend(self.mean.iter().map(|_| scale * rng.sample::<f64, _>(StandardNormal)));
        for (i, row) in self.factor.iter().enumerate().rev() {
            point[i] = self.mean[i] + compute_dot_product(row, point);
        }
    }

    pub fn compute_ln_density(&self, mut point: Vec<f64>) -> f64 {
        for (i, row) in self.factor.iter().enumerate() {
            point[i] = (point[i] - self.mean[i] - compute_dot_product(&row[..i], &point)) / row[i];
        }
        let squared_distance = compute_dot_product(&point, &point);
        -0.5 * (self.degrees + point.len() as f64) * (squared_distance / self.degrees).ln_1p() - self.ln_normaliser
    }
}
