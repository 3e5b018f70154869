//! Binary floats of any precision.

use crate::integer::Big;
use crate::{BigInterval, Enclosure, Field, Integer, Rational, Real, operator};
use malachite_base::num::arithmetic::traits::{DivRound, ShrRound, Sign};
use malachite_base::num::conversion::traits::{IntegerMantissaAndExponent, RoundingFrom};
use malachite_base::num::logic::traits::SignificantBits;
use malachite_base::rounding_modes::RoundingMode;
use std::cmp::Ordering;
use std::ops::Neg;

/// The minimum precision of any result.
const MIN_PRECISION_BITS: u32 = 64;

/// An arbitrary-precision binary float. An operation has the greater precision of its two operands.
///
/// The exponent has 128 bits: under the entropy map, an outcome unobserved in 10¹⁸ draws has a weight near
/// 2^(−10¹⁸), far below the range of malachite's floats.
#[derive(Clone, Debug, Default)]
pub struct Float {
    mantissa: Big,
    exponent: i128,
    bits: u32,
}

impl Float {
    fn round_to_precision(mantissa: Big, exponent: i128, bits: u32, mode: RoundingMode) -> Self {
        let excess = mantissa.significant_bits().saturating_sub(bits.max(MIN_PRECISION_BITS).into());
        let exponent = if mantissa == 0u32 { 0 } else { exponent + i128::from(excess) };
        Self { mantissa: mantissa.shr_round(excess, mode).0, exponent, bits }
    }

    pub(crate) fn from_rational_rounded(value: &Rational, bits: u32, mode: RoundingMode) -> Self {
        let exact = |integer: Integer| Self { mantissa: integer.0, exponent: 0, bits };
        match value.to_i64() {
            Some(integer) => exact(integer.into()),
            None => exact(value.numerator()).div_rounded(&exact(value.denominator()), mode),
        }
    }

    pub(crate) fn precision(&self) -> u32 {
        self.bits.max(MIN_PRECISION_BITS)
    }

    pub(crate) fn sign(&self) -> Ordering {
        self.mantissa.sign()
    }

    /// Returns the `m` with 2^(m−1) ≤ |`self`| < 2^m.
    pub(crate) fn magnitude(&self) -> i128 {
        self.exponent + i128::from(self.mantissa.significant_bits())
    }

    /// Returns `self` · 2^`power`, exactly.
    pub fn mul_pow2(&self, power: i128) -> Self {
        Self { exponent: if self.sign().is_eq() { 0 } else { self.exponent + power }, ..self.clone() }
    }

    /// Returns the exact value, or `None` if the binary exponent is 2²⁰ or more in magnitude.
    pub fn to_rational(&self) -> Option<Rational> {
        let exponent = i64::try_from(self.exponent).ok().filter(|exponent| exponent.abs() < 1 << 20)?;
        Some(Rational::from_fraction(malachite_q::Rational::from(&self.mantissa) << exponent))
    }

    pub(crate) fn add_rounded(&self, other: &Self, mode: RoundingMode) -> Self {
        let bits = self.bits.max(other.bits);
        if self.sign().is_eq() || other.sign().is_eq() {
            return Self { bits, ..(if self.sign().is_eq() { other } else { self }).clone() };
        }
        let (large, small) = if self.magnitude() >= other.magnitude() { (self, other) } else { (other, self) };
        // An operand below the last bit affects only the rounding direction, so a sticky bit of its sign replaces it.
        let sticky_exponent = large.exponent.min(large.magnitude() - i128::from(bits.max(MIN_PRECISION_BITS))) - 2;
        let sticky = Self { mantissa: Big::from(small.sign() as i8), exponent: sticky_exponent, bits };
        let small = if small.magnitude() <= sticky_exponent { &sticky } else { small };
        let exponent = large.exponent.min(small.exponent);
        let align_mantissa = |x: &Self| &x.mantissa << (x.exponent - exponent) as u64;
        Self::round_to_precision(align_mantissa(large) + align_mantissa(small), exponent, bits, mode)
    }

    pub(crate) fn mul_rounded(&self, other: &Self, mode: RoundingMode) -> Self {
        Self::round_to_precision(
            &self.mantissa * &other.mantissa,
            self.exponent + other.exponent,
            self.bits.max(other.bits),
            mode,
        )
    }

    /// Division by zero returns zero. Only the untrusted search divides by zero, and its results are verified.
    pub(crate) fn div_rounded(&self, other: &Self, mode: RoundingMode) -> Self {
        if other.sign().is_eq() {
            return Self::default();
        }
        let bits = self.bits.max(other.bits);
        let quotient_bits = u64::from(bits.max(MIN_PRECISION_BITS)) + other.mantissa.significant_bits() + 1;
        let shift = quotient_bits.saturating_sub(self.mantissa.significant_bits());
        let mantissa = (&self.mantissa << shift).div_round(&other.mantissa, mode).0;
        Self::round_to_precision(mantissa, self.exponent - other.exponent - i128::from(shift), bits, mode)
    }

    /// Applies `function`, a correctly rounded malachite operation. `self` must be within malachite's exponent range.
    pub(crate) fn apply_malachite(
        &self,
        function: impl FnOnce(malachite_float::Float, u64) -> malachite_float::Float,
    ) -> Self {
        let digits = self.mantissa.significant_bits().max(1);
        let argument = malachite_float::Float::from_integer_prec_ref(&self.mantissa, digits).0 << self.exponent as i64;
        let result = function(argument, self.precision().into());
        if !result.is_normal() {
            return Self::default();
        }
        let positive = result.is_sign_positive();
        let (mantissa, exponent) = result.integer_mantissa_and_exponent();
        Self { mantissa: Big::from_sign_and_abs(positive, mantissa), exponent: exponent.into(), bits: self.bits }
    }

    /// Returns the nearest `m` · 2^`e` whose mantissa `m` has `bits` bits. `bits` must be at most 62.
    pub(crate) fn round_mantissa(&self, bits: u64) -> (i64, i128) {
        let excess = self.mantissa.significant_bits() as i64 - bits as i64;
        let mantissa = (&self.mantissa).shr_round(excess, RoundingMode::Nearest).0;
        (i64::try_from(&mantissa).unwrap_or(0), self.exponent + i128::from(excess))
    }

    /// Bounds Σ uᵏ/(2k + 1) = atanh(√u)/√u for every u at most 2^−(bits + 8) above `self`, which must be in [0, 1/16].
    pub(crate) fn bound_atanh_ratio(&self) -> (Self, Self) {
        let fraction_bits = u64::from(self.precision()) + 8;
        let u = &self.mantissa << (self.exponent + i128::from(fraction_bits)).max(-(1 << 40)) as i64;
        let (mut sum, mut power, mut terms) = (Big::from(1) << fraction_bits, u.clone(), 1u32);
        while power > 0 {
            sum += &power / Big::from(2 * terms + 1);
            (power, terms) = ((power * &u) >> fraction_bits, terms + 1);
        }
        // Each term is truncated by less than four units in the last place, and so is the tail of the series.
        let fixed = |mantissa| Self { mantissa, exponent: -i128::from(fraction_bits), bits: self.bits };
        (fixed(sum.clone()), fixed(sum + Big::from(4 * terms)))
    }

    /// Returns the floor, or `None` if it has more than 100 bits.
    pub(crate) fn floor(&self) -> Option<i128> {
        match self.magnitude() {
            ..=0 => Some(-i128::from(self.sign().is_lt())),
            1..=100 => i128::try_from(&(&self.mantissa << self.exponent as i64)).ok(),
            _ => None,
        }
    }
}

operator!(Float, Add add, AddAssign add_assign, |a, b| a.add_rounded(b, RoundingMode::Down));
operator!(Float, Sub sub, SubAssign sub_assign, |a, b| a.add_rounded(&b.clone().neg(), RoundingMode::Down));
operator!(Float, Mul mul, MulAssign mul_assign, |a, b| a.mul_rounded(b, RoundingMode::Down));
operator!(Float, Div div, DivAssign div_assign, |a, b| a.div_rounded(b, RoundingMode::Down));

impl Neg for Float {
    type Output = Self;
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sign().cmp(&other.sign()).then_with(|| self.add_rounded(&other.clone().neg(), RoundingMode::Down).sign())
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Float {}

impl From<f64> for Float {
    /// Exact. Infinities and NaN become zero.
    fn from(value: f64) -> Self {
        if value == 0.0 || !value.is_finite() {
            return Self::default();
        }
        let (mantissa, exponent): (u64, i64) = value.abs().integer_mantissa_and_exponent();
        Self { mantissa: Big::from_sign_and_abs(value > 0.0, mantissa.into()), exponent: exponent.into(), bits: 0 }
    }
}

impl Field for Float {
    fn from_rational(value: &Rational, bits: u32) -> Self {
        Self::from_rational_rounded(value, bits, RoundingMode::Nearest)
    }
}

impl Real for Float {
    fn ln(&self) -> Self {
        BigInterval::from_point(self).ln().endpoints().unwrap_or_default().0
    }

    fn exp(&self) -> Self {
        BigInterval::from_point(self).exp().endpoints().unwrap_or_default().0
    }

    /// The error is at most one unit in the last place, or the minimum normal `f64`.
    fn to_f64(&self) -> f64 {
        let excess = self.mantissa.significant_bits().saturating_sub(64);
        let leading = f64::rounding_from(&(&self.mantissa >> excess), RoundingMode::Nearest).0;
        let exponent = (self.exponent + i128::from(excess)).clamp(-2000, 2000) as i64;
        let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
        leading * power(exponent / 2) * power(exponent - exponent / 2)
    }

    fn from_float(value: &Float, bits: u32) -> Self {
        Self { bits, ..value.clone() }
    }

    fn to_float(&self) -> Float {
        self.clone()
    }
}
