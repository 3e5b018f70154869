//! Integers of any size.

use crate::operator;
use malachite_base::num::arithmetic::traits::{Abs, DivExact, DivMod, Gcd, Lcm, Pow, Sign};
use malachite_base::num::logic::traits::SignificantBits;
use std::cmp::Ordering;
use std::fmt;

pub(crate) type Big = malachite_nz::integer::Integer;

/// An arbitrary-precision integer, for algorithms that would otherwise spend their time reducing fractions.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Integer(pub(crate) Big);

impl Integer {
    /// Zero.
    pub const ZERO: Self = Self(Big::const_from_signed(0));
    /// One.
    pub const ONE: Self = Self(Big::const_from_signed(1));

    /// Returns the ordering of `self` relative to zero.
    pub fn sign(&self) -> Ordering {
        self.0.sign()
    }

    /// Returns true if `self` is zero.
    pub fn is_zero(&self) -> bool {
        self.sign().is_eq()
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        Self((&self.0).abs())
    }

    /// The number of bits in the absolute value.
    pub fn bit_length(&self) -> u64 {
        self.0.significant_bits()
    }

    /// The greatest common divisor, never negative.
    pub fn gcd(&self, other: &Self) -> Self {
        Self(self.0.unsigned_abs_ref().gcd(other.0.unsigned_abs_ref()).into())
    }

    /// The least common multiple, never negative.
    pub fn lcm(&self, other: &Self) -> Self {
        Self(self.0.unsigned_abs_ref().lcm(other.0.unsigned_abs_ref()).into())
    }

    /// Returns `self` / `divisor`. The result is unspecified unless `divisor` divides `self`.
    ///
    /// # Panics
    ///
    /// Panics if `divisor` is zero.
    pub fn div_exact(&self, divisor: &Self) -> Self {
        Self((&self.0).div_exact(&divisor.0))
    }

    /// Returns the floor of `self` / `divisor`, and the remainder, which has the sign of `divisor`.
    ///
    /// # Panics
    ///
    /// Panics if `divisor` is zero.
    pub fn div_mod(&self, divisor: &Self) -> (Self, Self) {
        let (quotient, remainder) = (&self.0).div_mod(&divisor.0);
        (Self(quotient), Self(remainder))
    }

    /// Returns `self` raised to `exponent`.
    pub fn pow(&self, exponent: u64) -> Self {
        Self((&self.0).pow(exponent))
    }

    /// Returns the value, or `None` if it overflows `i64`.
    pub fn to_i64(&self) -> Option<i64> {
        i64::try_from(&self.0).ok()
    }

    /// Returns the value, or `None` if it overflows `i128`.
    pub fn to_i128(&self) -> Option<i128> {
        i128::try_from(&self.0).ok()
    }
}

operator!(Integer, Add add, AddAssign add_assign, |a, b| Integer(&a.0 + &b.0));
operator!(Integer, Sub sub, SubAssign sub_assign, |a, b| Integer(&a.0 - &b.0));
operator!(Integer, Mul mul, MulAssign mul_assign, |a, b| Integer(&a.0 * &b.0));

impl std::ops::Neg for Integer {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! from_primitive {
    ($($type:ty),*) => {$(
        impl From<$type> for Integer {
            fn from(value: $type) -> Self {
                Self(value.into())
            }
        }
    )*};
}
from_primitive!(i32, i64, i128, u32, u64, u128, usize);

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
