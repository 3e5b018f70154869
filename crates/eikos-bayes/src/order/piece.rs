//! A lower and an upper polynomial bound on a non-negative function of s in [−1, 1].
//!
//! Every operation of a tape is monotone, so the two bounds go through it separately, and errors never compound. Each
//! operation bounds its own rounding by a multiple of its operands' 1-norms, which bound them on [−1, 1], and moves the
//! constant terms apart by that much.

use eikos_num::{BigInterval, Float, Interval};

use super::tape::Side;

/// A value for the lower bound, and one for the upper.
type Pair = [f64; 2];

/// Twice the unit roundoff.
const EPSILON: f64 = f64::EPSILON;
/// Exceeds all underflow in an operation on normalised operands.
const UNDERFLOW_ERROR: f64 = 1e-200;
/// Covers the rounding in computing a norm or an error bound.
const ERROR_INFLATION: f64 = 1.0 + 1e-9;
/// Terms of high degree are dropped while their sum is below this share of the norm.
const TRUNCATION_TOLERANCE: f64 = EPSILON;
const MAX_TERM_COUNT: usize = 48;
/// A running integral adds pieces to a second total until that is within this many bits of the first. Each addition to
/// the first costs it a rounding error, however small the addend.
const ACCUMULATOR_GAP_BITS: i64 = 5;

/// 2^`exponent` times two polynomials. Without coefficients, the function is zero.
#[derive(Clone, Default)]
pub struct Piece {
    exponent: i64,
    coefficients: Vec<Pair>,
    /// Bounds on the 1-norms. That of the upper polynomial is from 1 to 2.
    norm: Pair,
}

fn map_pair(function: impl FnMut(usize) -> f64) -> Pair {
    std::array::from_fn(function)
}

fn compute_norm(coefficients: &[Pair]) -> Pair {
    coefficients.iter().fold([0.0; 2], |sum, coefficient| map_pair(|i| sum[i] + coefficient[i].abs()))
}

/// Returns 2^`exponent` for `exponent` ≤ 1023, or 0 if that is below the normal range.
pub fn compute_power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023).max(0) as u64) << 52)
}

impl Piece {
    /// Creates the bounds that are at most `error` from `coefficients`, which must be finite.
    fn new(exponent: i64, mut coefficients: Vec<Pair>, mut error: Pair) -> Self {
        let (norm, mut dropped) = (compute_norm(&coefficients), [0.0; 2]);
        while let [_, .., last] = coefficients[..] {
            let sum = map_pair(|i| dropped[i] + last[i].abs());
            if coefficients.len() <= MAX_TERM_COUNT && (0..2).any(|i| sum[i] > TRUNCATION_TOLERANCE * norm[i]) {
                break;
            }
            dropped = sum;
            coefficients.pop();
        }
        let [lower, upper] = coefficients[0];
        error = map_pair(|i| (error[i] + dropped[i] + UNDERFLOW_ERROR) * ERROR_INFLATION);
        coefficients[0] = [(lower - error[0]).next_down(), (upper + error[1]).next_up()];
        let mut norm = map_pair(|i| (norm[i] + error[i]) * ERROR_INFLATION);
        if coefficients[0][0] <= 0.0 {
            coefficients.iter_mut().for_each(|coefficient| coefficient[0] = 0.0);
            norm[0] = 0.0;
        }
        let shift = (norm[0].max(norm[1]).to_bits() >> 52) as i64 - 1023;
        let scale = |pair: Pair| pair.map(|x| x * compute_power_of_two(-shift));
        coefficients.iter_mut().for_each(|coefficient| *coefficient = scale(*coefficient));
        Self { exponent: exponent + shift, coefficients, norm: scale(norm) }
    }

    /// Bounds a function that is within `remainder` of the polynomial `series`, times 2^`exponent`.
    pub fn from_series(exponent: i64, series: &[Interval], remainder: f64) -> Self {
        let measure_radius = |c: &Interval| (c.upper() - c.midpoint()).max(c.midpoint() - c.lower());
        let error = series.iter().map(measure_radius).sum::<f64>() + remainder;
        Self::new(exponent, series.iter().map(|coefficient| [coefficient.midpoint(); 2]).collect(), [error; 2])
    }

    /// Bounds a function that is from 0 to `upper` · 2^`exponent`.
    pub fn from_upper_bound(exponent: i64, upper: f64) -> Self {
        Self::new(exponent, vec![[0.0, upper]], [0.0; 2])
    }

    fn is_zero(&self) -> bool {
        self.coefficients.is_empty()
    }

    /// Bounds how far below zero the lower polynomial goes. It is at most its distance from the upper one.
    fn bound_negative_part(&self) -> f64 {
        let gap: f64 = self.coefficients.iter().map(|[lower, upper]| (upper - lower).abs()).sum();
        gap.min(self.norm[0] - 2.0 * self.coefficients[0][0]).max(0.0)
    }

    pub fn multiply(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::default();
        }
        let mut product = vec![[0.0; 2]; self.coefficients.len() + other.coefficients.len() - 1];
        for (degree, a) in self.coefficients.iter().enumerate() {
            for (sum, b) in product[degree..].iter_mut().zip(&other.coefficients) {
                *sum = map_pair(|i| sum[i] + a[i] * b[i]);
            }
        }
        // A coefficient is a sum of at most n products, so its error is at most n unit roundoffs of their magnitudes.
        let rounding = 0.5 * EPSILON * self.coefficients.len().min(other.coefficients.len()) as f64;
        let mut error = map_pair(|i| rounding * self.norm[i] * other.norm[i]);
        // The product of two lower bounds exceeds the true product only where both are negative.
        error[0] += self.bound_negative_part() * other.bound_negative_part();
        Self::new(self.exponent + other.exponent, product, error)
    }

    pub fn add(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let (large, small) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let scale = compute_power_of_two(small.exponent - large.exponent);
        let mut sum = large.coefficients.clone();
        sum.resize(sum.len().max(small.coefficients.len()), [0.0; 2]);
        sum.iter_mut()
            .zip(&small.coefficients)
            .for_each(|(sum, addend)| *sum = map_pair(|i| sum[i] + addend[i] * scale));
        Self::new(large.exponent, sum, map_pair(|i| 0.5 * EPSILON * (large.norm[i] + small.norm[i] * scale)))
    }

    /// Returns the integral on one `side` of s, and the total as a constant.
    ///
    /// If only a constant upper bound is known, the integral is bounded by the total. That holds for any distribution
    /// of the mass within the piece, so it also serves the cells of infinite width.
    fn integrate(&self, side: Side) -> (Self, Self) {
        match self.coefficients[..] {
            [] => return Default::default(),
            [[0.0, _]] => return [0; 2].map(|_| Self { exponent: self.exponent + 1, ..self.clone() }).into(),
            _ => (),
        }
        let direction = if side == Side::Below { 1.0 } else { -1.0 };
        let (mut integral, mut parity_sums) = (vec![[0.0; 2]; self.coefficients.len() + 1], [[0.0; 2]; 2]);
        let mut error = [0.0; 2];
        for (degree, coefficient) in self.coefficients.iter().enumerate().rev() {
            let term = coefficient.map(|c| c / (degree + 1) as f64);
            integral[degree + 1] = term.map(|c| direction * c);
            let sum = &mut parity_sums[degree % 2];
            *sum = map_pair(|i| sum[i] + term[i]);
            // A running error bound: the rounding of the term and of its sum, each of which is used twice.
            error = map_pair(|i| error[i] + EPSILON * (term[i].abs() + sum[i].abs()));
        }
        let [even, odd] = parity_sums;
        integral[0] = map_pair(|i| even[i] - direction * odd[i]);
        let integral_error = map_pair(|i| error[i] + 0.5 * EPSILON * integral[0][i].abs());
        (
            Self::new(self.exponent, integral, integral_error),
            Self::new(self.exponent, vec![even.map(|c| 2.0 * c)], error),
        )
    }

    /// Encloses the value of a constant.
    pub fn to_enclosure(&self) -> BigInterval {
        let [lower, upper] = self.coefficients.first().copied().unwrap_or_default();
        let convert = |bound: f64| Float::from(bound).mul_pow2(self.exponent.into());
        BigInterval::new(convert(lower), convert(upper))
    }
}

/// Returns the integral of the function with these consecutive `pieces` on one `side` of its argument, and its total.
pub fn integrate_pieces(pieces: &[Piece], side: Side) -> (Vec<Piece>, Piece) {
    let (mut integrals, mut total, mut recent) = (Vec::with_capacity(pieces.len()), Piece::default(), Piece::default());
    for step in 0..pieces.len() {
        let (partial, whole) = pieces[if side == Side::Below { step } else { pieces.len() - 1 - step }].integrate(side);
        integrals.push(total.add(&recent).add(&partial));
        recent = recent.add(&whole);
        if total.is_zero() || recent.exponent + ACCUMULATOR_GAP_BITS >= total.exponent {
            total = total.add(&std::mem::take(&mut recent));
        }
    }
    if side == Side::Above {
        integrals.reverse();
    }
    (integrals, total.add(&recent))
}
