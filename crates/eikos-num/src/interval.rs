//! Outward-rounded `f64` intervals: the first level of the precision schedule.

use crate::{BigInterval, Enclosure, Field, Rational, operator};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::Neg;

/// A bound on the relative error of [`ln`].
pub const LN_ERROR: f64 = 6.0 * f64::EPSILON;

/// Returns the natural logarithm of `x`, a positive normal `f64`, with a relative error of at most [`LN_ERROR`].
///
/// The function is branch-free, so loops over it vectorise.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // x = m·2^e with √½ ≤ m < √2, and ln m = 2s(1 + s²/3 + s⁴/5 + …) for s = (m − 1)/(m + 1), |s| < 0.172.
    // With u = 2⁻⁵³: m − 1 is exact, so s is off by 2u. The series is 1 plus under 0.0101, so it is off by 1.2u,
    // truncation included, and ln m by 4.3u. e·ln 2 is off by 2u, and is at most 2|ln x|, while |ln m| ≤ |ln x|.
    // With the last addition that makes 9.3u; LN_ERROR is 12u.
    let exponent = (x.to_bits() as i64).wrapping_sub(FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    let mut series = 0.0;
    for odd in [23.0, 21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * square + 1.0 / odd;
    }
    f64::from(exponent as i32) * LN_2 + 2.0 * s * series
}

/// A closed interval with `f64` endpoints. Each operation encloses its exact result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    lower: f64,
    upper: f64,
}

/// Returns at least one unit in the last place of `x`, which bounds the error of a correctly rounded operation.
#[inline]
fn ulp(x: f64) -> f64 {
    // The minimum is a normal number, because arithmetic on subnormals is slow.
    x.abs() * f64::EPSILON + f64::MIN_POSITIVE
}

impl Interval {
    /// The interval (−∞, ∞).
    pub const ENTIRE: Self = Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY };
    /// Exactly zero.
    pub const ZERO: Self = Self { lower: 0.0, upper: 0.0 };

    /// Returns \[`lower`, `upper`\], or [`Self::ENTIRE`] unless both are finite and `lower` ≤ `upper`.
    #[inline]
    pub fn new(lower: f64, upper: f64) -> Self {
        if lower <= upper && upper - lower < f64::INFINITY { Self { lower, upper } } else { Self::ENTIRE }
    }

    #[inline]
    fn round_outward(lower: f64, upper: f64) -> Self {
        Self::new(lower - ulp(lower), upper + ulp(upper))
    }

    /// The lower endpoint.
    #[inline]
    pub fn lower(self) -> f64 {
        self.lower
    }

    /// The upper endpoint.
    #[inline]
    pub fn upper(self) -> f64 {
        self.upper
    }

    /// The midpoint, rounded to nearest.
    #[inline]
    pub fn midpoint(self) -> f64 {
        0.5 * (self.lower + self.upper)
    }

    #[inline]
    fn combine_endpoints(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        if self.lower == f64::NEG_INFINITY || other.lower == f64::NEG_INFINITY {
            return Self::ENTIRE;
        }
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        let order = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
        let (a, b) = order(operation(self.lower, other.lower), operation(self.lower, other.upper));
        let (c, d) = order(operation(self.upper, other.lower), operation(self.upper, other.upper));
        Self::round_outward(order(a, c).0, order(b, d).1)
    }
}

/// Knuth's TwoSum: returns the rounded sum of `a` and `b`, and its exact rounding error.
#[inline]
pub(crate) fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_virtual = sum - a;
    (sum, (a - (sum - b_virtual)) + (b - b_virtual))
}

/// Needs no underflow term: a sum is a multiple of the minimum subnormal, so one that rounds to zero is exact.
#[inline]
fn bound_sum_error(x: f64) -> f64 {
    x.abs() * f64::EPSILON
}

operator!(Interval, Add add, AddAssign add_assign, |a, b| {
    let (lower, upper) = (a.lower + b.lower, a.upper + b.upper);
    Interval::new(lower - bound_sum_error(lower), upper + bound_sum_error(upper))
});
operator!(Interval, Sub sub, SubAssign sub_assign, |a, b| std::ops::Add::add(a, b.neg()));
operator!(Interval, Mul mul, MulAssign mul_assign, |a, b| a.combine_endpoints(*b, std::ops::Mul::mul));
operator!(Interval, Div div, DivAssign div_assign, |a, b| {
    if b.lower > 0.0 || b.upper < 0.0 { a.combine_endpoints(*b, std::ops::Div::div) } else { Interval::ENTIRE }
});

impl Neg for Interval {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower }
    }
}

impl From<f64> for Interval {
    #[inline]
    fn from(point: f64) -> Self {
        Self::new(point, point)
    }
}

impl From<&Rational> for Interval {
    #[inline]
    fn from(value: &Rational) -> Self {
        const MAX_EXACT_INTEGER: u64 = 1 << 53;
        let rounded = value.to_f64();
        match value.to_i64_pair() {
            Some((n, 1)) if n.unsigned_abs() <= MAX_EXACT_INTEGER => rounded.into(),
            Some((n, d)) if n.unsigned_abs() <= MAX_EXACT_INTEGER && d.unsigned_abs() <= MAX_EXACT_INTEGER => {
                Self::round_outward(rounded, rounded)
            }
            // Two conversions and a division round once each.
            _ => Self::new(rounded - 3.0 * ulp(rounded), rounded + 3.0 * ulp(rounded)),
        }
    }
}

impl Field for Interval {
    #[inline]
    fn from_rational(value: &Rational, _: u32) -> Self {
        value.into()
    }

    #[inline]
    fn zero() -> Self {
        Self::ZERO
    }

    /// Compensated summation: each rounding error is computed exactly, and only the errors are summed as intervals.
    fn sum(terms: impl Iterator<Item = Self>) -> Self {
        let (mut lower, mut upper, mut lower_error, mut upper_error) = (0.0, 0.0, 0.0, 0.0);
        for term in terms {
            let (lower_term_error, upper_term_error);
            (lower, lower_term_error) = two_sum(lower, term.lower);
            (upper, upper_term_error) = two_sum(upper, term.upper);
            lower_error += lower_term_error;
            lower_error -= bound_sum_error(lower_error);
            upper_error += upper_term_error;
            upper_error += bound_sum_error(upper_error);
        }
        let (lower, upper) = (lower + lower_error, upper + upper_error);
        Self::new(lower - bound_sum_error(lower), upper + bound_sum_error(upper))
    }
}

impl Enclosure for Interval {
    type Point = f64;

    #[inline]
    fn from_point(point: &f64) -> Self {
        (*point).into()
    }

    #[inline]
    fn endpoints(&self) -> Option<(f64, f64)> {
        self.lower.is_finite().then_some((self.lower, self.upper))
    }

    fn hull(&self, other: &Self) -> Self {
        Self::new(self.lower.min(other.lower), self.upper.max(other.upper))
    }

    fn intersection(&self, other: &Self) -> Self {
        Self::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    #[inline]
    fn ln(&self) -> Self {
        if self.lower < f64::MIN_POSITIVE {
            return Self::ENTIRE;
        }
        let lower = ln(self.lower);
        let upper = if self.upper == self.lower { lower } else { ln(self.upper) };
        // LN_ERROR has 2.7u to spare, which covers the rounding here.
        Self::new(lower - lower.abs() * LN_ERROR, upper + upper.abs() * LN_ERROR)
    }

    fn sqrt(&self) -> Self {
        let (lower, upper) = (self.lower.max(0.0).sqrt(), self.upper.sqrt());
        Self::new(lower - bound_sum_error(lower), upper + bound_sum_error(upper))
    }

    fn to_interval(&self) -> Interval {
        *self
    }

    fn from_big_interval(interval: &BigInterval) -> Self {
        interval.to_interval()
    }

    fn to_big_interval(&self) -> BigInterval {
        self.endpoints().map_or(BigInterval::ENTIRE, |(lower, upper)| BigInterval::new(lower.into(), upper.into()))
    }
}
