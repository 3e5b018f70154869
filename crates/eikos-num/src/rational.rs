//! Exact fractions.

use crate::integer::Big;
use crate::{Integer, operator};
use malachite_base::num::arithmetic::traits::{Floor, Gcd, Pow, Sign};
use malachite_base::num::conversion::traits::RoundingFrom;
use malachite_base::rounding_modes::RoundingMode;
use malachite_q::Rational as Fraction;
use malachite_q::rational::arithmetic::traits::SimplestRationalInInterval;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::iter::{Product, Sum};
use std::num::NonZeroI64;
use std::ops::{Add, Neg};
use std::sync::Arc;

/// An arbitrary-precision rational in lowest terms. Cloning is cheap.
///
/// Like integer division, division by zero panics.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rational(Repr);

/// A value that fits is always `Small`, so equality and hashing can be derived.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// The denominator is positive, and the numerator is not `i64::MIN`.
    Small(i64, NonZeroI64),
    Big(Arc<Fraction>),
}

const NON_ZERO_ONE: NonZeroI64 = NonZeroI64::new(1).unwrap();

impl Rational {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0, NON_ZERO_ONE));
    /// One.
    pub const ONE: Self = Self(Repr::Small(1, NON_ZERO_ONE));

    /// Returns `numerator` / `denominator`.
    ///
    /// # Panics
    ///
    /// Panics if `denominator` is zero.
    pub fn new(numerator: i64, denominator: i64) -> Self {
        assert!(denominator != 0, "division by zero");
        Self::from_unreduced(i128::from(numerator) * i128::from(denominator.signum()), i128::from(denominator).abs())
    }

    /// Returns `numerator` / `denominator`.
    ///
    /// # Panics
    ///
    /// Panics if `denominator` is zero.
    pub fn from_integers(numerator: Integer, denominator: Integer) -> Self {
        Self::from_fraction(Fraction::from_integers(numerator.0, denominator.0))
    }

    /// Returns the exact `value`, or `None` if it is infinite or NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        // A value below 2 in magnitude that is a multiple of 2⁻⁶² needs no allocation.
        const DENOMINATOR: i64 = 1 << 62;
        let scaled = value * DENOMINATOR as f64;
        if value.abs() < 2.0 && scaled as i64 as f64 == scaled {
            let shift = (scaled as i64).trailing_zeros().min(62);
            return Some(Self::from_coprime((scaled as i64 >> shift).into(), (DENOMINATOR >> shift).into()));
        }
        Fraction::try_from(value).ok().map(Self::from_fraction)
    }

    /// Returns the rational with the least denominator in \[`lower`, `upper`\].
    ///
    /// # Panics
    ///
    /// Panics if `lower` > `upper`.
    pub fn simplest_between(lower: &Self, upper: &Self) -> Self {
        Self::from_fraction(Fraction::simplest_rational_in_closed_interval(&lower.to_fraction(), &upper.to_fraction()))
    }

    #[inline]
    fn from_coprime(numerator: i128, denominator: i128) -> Self {
        match (i64::try_from(numerator), i64::try_from(denominator).ok().and_then(NonZeroI64::new)) {
            (Ok(n), Some(d)) if n != i64::MIN => Self(Repr::Small(n, d)),
            _ => Self::from_wide_integers(numerator, denominator),
        }
    }

    #[cold]
    fn from_wide_integers(numerator: i128, denominator: i128) -> Self {
        Self::from_fraction(Fraction::from_integers(numerator.into(), denominator.into()))
    }

    fn from_unreduced(numerator: i128, denominator: i128) -> Self {
        if let (Ok(n), Ok(d)) = (u64::try_from(numerator.unsigned_abs()), u64::try_from(denominator)) {
            let common = gcd(n, d);
            return Self::from_coprime(i128::from(n / common) * numerator.signum(), i128::from(d / common));
        }
        Self::from_wide_integers(numerator, denominator)
    }

    pub(crate) fn from_fraction(value: Fraction) -> Self {
        match (i64::try_from(value.numerator_ref()), i64::try_from(value.denominator_ref()).map(NonZeroI64::new)) {
            (Ok(n), Ok(Some(d))) => Self(Repr::Small(if value.sign().is_lt() { -n } else { n }, d)),
            _ => Self(Repr::Big(Arc::new(value))),
        }
    }

    fn to_fraction(&self) -> Cow<'_, Fraction> {
        match &self.0 {
            Repr::Small(n, d) => Cow::Owned(Fraction::from_signeds(*n, d.get())),
            Repr::Big(value) => Cow::Borrowed(value),
        }
    }

    /// Returns the numerator and the positive denominator, or `None` if either overflows `i64`.
    #[inline]
    pub fn to_i64_pair(&self) -> Option<(i64, i64)> {
        match self.0 {
            Repr::Small(n, d) => Some((n, d.get())),
            Repr::Big(_) => None,
        }
    }

    /// Returns the value, or `None` unless it is an integer in the range of `i64`.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.to_i64_pair().filter(|&(_, d)| d == 1).map(|(n, _)| n)
    }

    /// Returns the value, or `None` unless it is an integer in the range of `u64`.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&*self.to_fraction()).ok()
    }

    /// Returns an `f64` within two units in the last place. It overflows to infinity and underflows to zero.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(n, d) => *n as f64 / d.get() as f64,
            Repr::Big(value) => match f64::rounding_from(&**value, RoundingMode::Nearest).0 {
                nearest if nearest.abs() == f64::MAX => nearest * 2.0,
                nearest => nearest,
            },
        }
    }

    /// The numerator, which carries the sign.
    pub fn numerator(&self) -> Integer {
        match &self.0 {
            Repr::Small(n, _) => (*n).into(),
            Repr::Big(value) => Integer(Big::from_sign_and_abs_ref(value.sign().is_ge(), value.numerator_ref())),
        }
    }

    /// The denominator, which is positive.
    pub fn denominator(&self) -> Integer {
        match &self.0 {
            Repr::Small(_, d) => d.get().into(),
            Repr::Big(value) => Integer(value.denominator_ref().into()),
        }
    }

    /// Returns the ordering of `self` relative to zero.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Repr::Small(n, _) => n.cmp(&0),
            Repr::Big(value) => value.sign(),
        }
    }

    /// Returns true if `self` is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    /// Returns true if `self` is one.
    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(self.0, Repr::Small(1, NON_ZERO_ONE))
    }

    /// Returns true if `self` > 0.
    pub fn is_positive(&self) -> bool {
        self.sign().is_gt()
    }

    /// Returns true if `self` < 0.
    pub fn is_negative(&self) -> bool {
        self.sign().is_lt()
    }

    /// Returns true if the denominator is one.
    pub fn is_integer(&self) -> bool {
        self.denominator() == Integer::ONE
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Returns 1 / `self`.
    ///
    /// # Panics
    ///
    /// Panics if `self` is zero.
    pub fn recip(&self) -> Self {
        Self::ONE / self
    }

    /// Returns the greatest integer ≤ `self`.
    pub fn floor(&self) -> Self {
        match &self.0 {
            Repr::Small(n, d) => n.div_euclid(d.get()).into(),
            Repr::Big(value) => Integer((&**value).floor()).into(),
        }
    }

    /// Returns the least integer ≥ `self`.
    pub fn ceil(&self) -> Self {
        -(-self).floor()
    }

    /// Returns `self` raised to `exponent`.
    ///
    /// # Panics
    ///
    /// Panics if `self` is zero and `exponent` is negative.
    pub fn pow(&self, exponent: i64) -> Self {
        Self::from_fraction((&*self.to_fraction()).pow(exponent))
    }

    /// Returns the greatest rational of which `self` and `other` are both integer multiples.
    pub fn gcd(&self, other: &Self) -> Self {
        if let (Some(a), Some(b)) = (self.to_i64(), other.to_i64()) {
            return gcd(a.unsigned_abs(), b.unsigned_abs()).into();
        }
        Self::from_integers(self.numerator().gcd(&other.numerator()), self.denominator().lcm(&other.denominator()))
    }
}

#[inline]
fn gcd(a: u64, b: u64) -> u64 {
    if a == 1 || b == 1 { 1 } else { a.gcd(b) }
}

#[inline]
fn to_i128_pair(value: &Rational) -> Option<(i128, i128)> {
    value.to_i64_pair().map(|(n, d)| (n.into(), d.into()))
}

operator!(Rational, Add add, AddAssign add_assign, |a, b| match (to_i128_pair(a), to_i128_pair(b)) {
    (Some((m, 1)), Some((n, d))) | (Some((n, d)), Some((m, 1))) => Rational::from_coprime(m * d + n, d),
    (Some((m, c)), Some((n, d))) if c == d => Rational::from_unreduced(m + n, d),
    (Some((m, c)), Some((n, d))) => Rational::from_unreduced(m * d + n * c, c * d),
    _ => Rational::from_fraction(&*a.to_fraction() + &*b.to_fraction()),
});
operator!(Rational, Sub sub, SubAssign sub_assign, |a, b| match b.0 {
    Repr::Small(n, d) => Rational(Repr::Small(-n, d)).add(a),
    Repr::Big(_) => Rational::from_fraction(&*a.to_fraction() - &*b.to_fraction()),
});
operator!(Rational, Mul mul, MulAssign mul_assign, |a, b| match (to_i128_pair(a), to_i128_pair(b)) {
    (Some((m, 1)), Some((n, 1))) => Rational::from_coprime(m * n, 1),
    (Some((m, c)), Some((n, d))) => Rational::from_unreduced(m * n, c * d),
    _ => Rational::from_fraction(&*a.to_fraction() * &*b.to_fraction()),
});
operator!(Rational, Div div, DivAssign div_assign, |a, b| match (to_i128_pair(a), to_i128_pair(b)) {
    (Some((m, c)), Some((n, d))) if n != 0 => Rational::from_unreduced(m * d * n.signum(), c * n.abs()),
    _ => Rational::from_fraction(&*a.to_fraction() / &*b.to_fraction()),
});

impl Neg for &Rational {
    type Output = Rational;
    #[inline]
    fn neg(self) -> Rational {
        match &self.0 {
            Repr::Small(n, d) => Rational(Repr::Small(-n, *d)),
            Repr::Big(value) => Rational::from_fraction(-&**value),
        }
    }
}

impl Neg for Rational {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        -&self
    }
}

impl Ord for Rational {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (to_i128_pair(self), to_i128_pair(other)) {
            (Some((m, c)), Some((n, d))) => (m * d).cmp(&(n * c)),
            _ => self.to_fraction().cmp(&other.to_fraction()),
        }
    }
}

impl PartialOrd for Rational {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Default for Rational {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<T: std::borrow::Borrow<Rational>> Sum<T> for Rational {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::ZERO, |sum, term| sum + term.borrow())
    }
}

impl<T: std::borrow::Borrow<Rational>> Product<T> for Rational {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(Self::ONE, |product, factor| product * factor.borrow())
    }
}

macro_rules! from_primitive {
    ($($type:ty),*) => {$(
        impl From<$type> for Rational {
            #[inline]
            fn from(value: $type) -> Self {
                Self::from_coprime(value as i128, 1)
            }
        }
    )*};
}
from_primitive!(i32, i64, i128, u32, u64, usize);

impl From<u128> for Rational {
    fn from(value: u128) -> Self {
        Integer::from(value).into()
    }
}

impl From<Integer> for Rational {
    fn from(value: Integer) -> Self {
        Self::from_fraction(value.0.into())
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(n, NON_ZERO_ONE) => n.fmt(f),
            Repr::Small(n, d) => f.pad(&format!("{n}/{d}")),
            Repr::Big(value) => f.pad(&value.to_string()),
        }
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
