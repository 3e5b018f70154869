//! Conversions for users of `num-bigint` and `num-rational`.

use crate::integer::Big;
use crate::{Integer, Rational};
use malachite_base::num::conversion::traits::PowerOf2Digits;
use malachite_nz::natural::Natural;
use num_bigint::{BigInt, Sign};
use num_rational::BigRational;

impl From<&BigInt> for Integer {
    fn from(value: &BigInt) -> Self {
        let magnitude = Natural::from_power_of_2_digits_asc(32, value.iter_u32_digits()).unwrap_or_default();
        Self(Big::from_sign_and_abs(value.sign() != Sign::Minus, magnitude))
    }
}

impl From<&Integer> for BigInt {
    fn from(value: &Integer) -> Self {
        let sign = if value.sign().is_lt() { Sign::Minus } else { Sign::Plus };
        Self::new(sign, value.0.unsigned_abs_ref().to_power_of_2_digits_asc(32))
    }
}

impl From<&BigRational> for Rational {
    fn from(value: &BigRational) -> Self {
        Self::from_integers(value.numer().into(), value.denom().into())
    }
}

impl From<&Rational> for BigRational {
    fn from(value: &Rational) -> Self {
        Self::new_raw((&value.numerator()).into(), (&value.denominator()).into())
    }
}
