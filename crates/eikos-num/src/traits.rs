//! The arithmetic traits over which an algorithm is written once, and run at any precision.

use crate::interval::two_sum;
use crate::{BigInterval, Interval, Rational};
use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// The relative width up to which both endpoints of an interval round to the same ten digits, or nearly.
const TEN_DIGIT_RELATIVE_WIDTH: f64 = 5e-11;

/// Addition, subtraction, multiplication and division, exact or rounded.
pub trait Field:
    Clone
    + Debug
    + Neg<Output = Self>
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Sub<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
    + for<'a> AddAssign<&'a Self>
    + for<'a> SubAssign<&'a Self>
{
    /// Converts `value`, at a precision of `bits` if the type has a variable precision.
    fn from_rational(value: &Rational, bits: u32) -> Self;

    /// Zero.
    fn zero() -> Self {
        Self::from_rational(&Rational::ZERO, 0)
    }

    /// Returns `self` · `factor`, with `factor` converted at a precision of `bits`.
    fn mul_rational(&self, factor: &Rational, bits: u32) -> Self {
        match factor.to_i64() {
            Some(1) => self.clone(),
            Some(-1) => -self.clone(),
            _ => Self::from_rational(factor, bits) * self,
        }
    }

    /// Returns the sum of `terms`.
    fn sum(terms: impl Iterator<Item = Self>) -> Self {
        terms.fold(Self::zero(), |sum, term| sum + &term)
    }
}

/// Floating-point numbers. They have no error bounds, so only the untrusted search uses them.
pub trait Real: Field + PartialOrd + From<f64> {
    /// The natural logarithm of a positive number.
    fn ln(&self) -> Self;
    /// The exponential.
    fn exp(&self) -> Self;
    /// Returns the nearest `f64`.
    fn to_f64(&self) -> f64;
    /// Converts `value`, at a precision of at least `bits` if the type has a variable precision.
    fn from_float(value: &crate::Float, bits: u32) -> Self;
    /// Converts exactly. Infinities and NaN become zero.
    fn to_float(&self) -> crate::Float;

    /// The absolute value.
    fn abs(&self) -> Self {
        if *self < Self::zero() { -self.clone() } else { self.clone() }
    }
}

/// Intervals: each result contains the true value for every choice of points in the operands.
///
/// Outside an operation's domain the result is unbounded.
pub trait Enclosure: Field {
    /// The floating-point type of the endpoints.
    type Point: Real;

    /// Returns the degenerate interval \[`point`, `point`\].
    fn from_point(point: &Self::Point) -> Self;
    /// Returns the lower and upper endpoint, or `None` if the interval is unbounded.
    fn endpoints(&self) -> Option<(Self::Point, Self::Point)>;
    /// Returns the smallest interval that contains `self` and `other`.
    fn hull(&self, other: &Self) -> Self;
    /// Returns the intersection of `self` and `other`, which must enclose the same value.
    fn intersection(&self, other: &Self) -> Self;
    /// The natural logarithm.
    fn ln(&self) -> Self;
    /// The square root of the non-negative part.
    fn sqrt(&self) -> Self;
    /// Converts exactly to arbitrary precision.
    fn to_big_interval(&self) -> BigInterval;
    /// Returns an enclosure of `interval`.
    fn from_big_interval(interval: &BigInterval) -> Self;
    /// Returns an enclosing `f64` interval.
    fn to_interval(&self) -> Interval;

    /// Returns the ordering of every point relative to zero, or `None` if the points differ in sign.
    fn sign(&self) -> Option<Ordering> {
        let (lower, upper) = self.endpoints()?;
        let zero = Self::Point::zero();
        lower.partial_cmp(&zero).filter(|&sign| Some(sign) == upper.partial_cmp(&zero))
    }

    /// Returns true if the width is at most `ratio` times the magnitude of the lower endpoint.
    fn has_relative_width(&self, ratio: f64) -> bool {
        self.endpoints().is_some_and(|(lower, upper)| upper - &lower <= lower.abs() * &Self::Point::from(ratio))
    }

    /// Returns true if the interval determines ten significant digits.
    fn has_ten_digits(&self) -> bool {
        self.has_relative_width(TEN_DIGIT_RELATIVE_WIDTH)
    }
}

impl Field for Rational {
    fn from_rational(value: &Rational, _: u32) -> Self {
        value.clone()
    }
}

impl Field for f64 {
    #[inline]
    fn from_rational(value: &Rational, _: u32) -> Self {
        value.to_f64()
    }

    #[inline]
    fn zero() -> Self {
        0.0
    }

    /// Compensated summation, because one weight is often 1 minus the sum of thousands of others.
    fn sum(terms: impl Iterator<Item = Self>) -> Self {
        let add = |(sum, compensation): (f64, f64), term: f64| {
            let (next, error) = two_sum(sum, term);
            (next, compensation + error)
        };
        let (sum, compensation) = terms.fold((0.0, 0.0), add);
        sum + compensation
    }
}

impl Real for f64 {
    #[inline]
    fn ln(&self) -> Self {
        f64::ln(*self)
    }

    fn exp(&self) -> Self {
        f64::exp(*self)
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn from_float(value: &crate::Float, _: u32) -> Self {
        value.to_f64()
    }

    fn to_float(&self) -> crate::Float {
        (*self).into()
    }

    #[inline]
    fn abs(&self) -> Self {
        f64::abs(*self)
    }
}
