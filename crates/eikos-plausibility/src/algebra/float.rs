//! Probability in floating point, with an exponent wide enough never to underflow.

use std::cmp::Ordering;
use std::fmt;

use eikos_num::Rational;

use super::Algebra;

const RADIX_BITS: u64 = 256;
const RADIX: f64 = f64::from_bits((1023 + RADIX_BITS) << 52);

/// A non-negative number m × 2^(256 k), with the precision of an `f64`.
///
/// m is 0 or is in [2⁻²⁵⁶, 2²⁵⁶), so no product of two mantissas overflows or underflows. A shared scale for a whole
/// table would not suffice: its entries can diverge by more than the range of `f64`, and converge again later.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct WideFloat {
    mantissa: f64,
    exponent: i32,
}

impl WideFloat {
    const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };

    /// Converts `value` exactly, or returns `None` if it is negative, infinite or NaN.
    pub fn new(value: f64) -> Option<Self> {
        (0.0..f64::INFINITY).contains(&value).then(|| Self::from_parts(value.abs(), 0))
    }

    /// Rounds `p`, however small, or returns `None` unless it is in \[0, 1\].
    pub fn from_probability(p: &Rational) -> Option<Self> {
        if *p < Rational::ZERO || *p > Rational::ONE {
            return None;
        }
        let (mut p, mut exponent) = (p.clone(), 0);
        while !p.is_zero() && p.to_f64() < 1.0 / RADIX {
            p *= Rational::from(2).pow(RADIX_BITS as _);
            exponent -= 1;
        }
        Some(Self::from_parts(p.to_f64(), exponent))
    }

    /// The nearest `f64`, which is 0 below 5 × 10⁻³²⁴.
    pub fn to_f64(self) -> f64 {
        self.mantissa_at(0)
    }

    /// The logarithm to base 10, which is finite for every positive value.
    pub fn log10(self) -> f64 {
        self.mantissa.log10() + f64::from(self.exponent) * RADIX.log10()
    }

    #[inline]
    fn from_parts(mantissa: f64, exponent: i32) -> Self {
        let in_range = mantissa.to_bits().wrapping_sub((1.0 / RADIX).to_bits()) < (2 * RADIX_BITS) << 52;
        // Zeros occur unpredictably in real tables, so the test for them shares a branch with the range test.
        if in_range | (mantissa == 0.0) { Self { mantissa, exponent } } else { Self::renormalise(mantissa, exponent) }
    }

    #[cold]
    fn renormalise(mantissa: f64, exponent: i32) -> Self {
        if mantissa < 1.0 {
            Self::from_parts(mantissa * RADIX, exponent.saturating_sub(1))
        } else {
            Self::from_parts(mantissa / RADIX, exponent.saturating_add(1))
        }
    }

    #[cold]
    fn add_products_slowly<'a>(self, pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self {
        pairs.fold(self, |sum, (a, b)| FloatProbability.plus(&sum, &FloatProbability.times(a, b)))
    }

    fn mantissa_at(self, exponent: i32) -> f64 {
        let shift = self.exponent.saturating_sub(exponent).clamp(-6, 6);
        (0..shift.abs()).fold(self.mantissa, |m, _| if shift < 0 { m / RADIX } else { m * RADIX })
    }

    /// Returns both mantissas at the exponent of the larger number, and that exponent.
    #[cold]
    fn align_exponents(self, other: Self) -> (f64, f64, i32) {
        let exponent = [self, other].iter().filter(|x| x.mantissa != 0.0).map(|x| x.exponent).max().unwrap_or(0);
        (self.mantissa_at(exponent), other.mantissa_at(exponent), exponent)
    }

    #[inline]
    fn to_common_exponent(self, other: Self) -> (f64, f64, i32) {
        if self.exponent == other.exponent {
            (self.mantissa, other.mantissa, self.exponent)
        } else {
            self.align_exponents(other)
        }
    }
}

/// Formats the shortest decimal that round-trips, or as many significant digits as the precision specifies.
impl fmt::Display for WideFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let round_to_precision = |x: f64| match f.precision() {
            Some(digits) => format!("{x:.*e}", digits.saturating_sub(1)).parse().unwrap_or(x),
            None => x,
        };
        let (value, power) = (round_to_precision(self.to_f64()), self.log10().floor());
        let text = if value >= 1e-5 || !power.is_finite() {
            value.to_string()
        } else if value.is_normal() {
            format!("{value:e}")
        } else {
            format!("{}e{power}", round_to_precision(10f64.powf(self.log10() - power)))
        };
        f.write_str(&text)
    }
}

/// Probability with 53 bits of precision. A value is ⊥ only where the exact one is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatProbability;

impl FloatProbability {
    /// The relative difference up to which [`Algebra::is_equivalent`] treats two values as equal.
    pub const TOLERANCE: f64 = 1e-9;
}

impl Algebra for FloatProbability {
    type Value = WideFloat;

    fn bottom(&self) -> WideFloat {
        WideFloat::ZERO
    }

    fn top(&self) -> WideFloat {
        WideFloat { mantissa: 1.0, exponent: 0 }
    }

    #[inline]
    fn plus(&self, a: &WideFloat, b: &WideFloat) -> WideFloat {
        let (a, b, exponent) = a.to_common_exponent(*b);
        let mantissa = a + b;
        if mantissa < RADIX { WideFloat { mantissa, exponent } } else { WideFloat::renormalise(mantissa, exponent) }
    }

    #[inline]
    fn times(&self, a: &WideFloat, b: &WideFloat) -> WideFloat {
        WideFloat::from_parts(a.mantissa * b.mantissa, a.exponent.saturating_add(b.exponent))
    }

    #[inline]
    fn add_products<'a>(
        &self,
        sum: &mut WideFloat,
        pairs: impl Iterator<Item = (&'a WideFloat, &'a WideFloat)> + Clone,
    ) {
        // In the common case every exponent is zero, and this is a plain dot product.
        let (mut mantissa, mut exponent) = (sum.mantissa, sum.exponent);
        for (a, b) in pairs.clone() {
            mantissa += a.mantissa * b.mantissa;
            exponent |= a.exponent | b.exponent;
        }
        *sum = if exponent == 0 { WideFloat::from_parts(mantissa, 0) } else { sum.add_products_slowly(pairs) };
    }

    fn condition(&self, joint: &WideFloat, given: &WideFloat) -> Option<WideFloat> {
        (given.mantissa != 0.0).then(|| {
            WideFloat::from_parts(joint.mantissa / given.mantissa, joint.exponent.saturating_sub(given.exponent))
        })
    }

    #[inline]
    fn compare(&self, a: &WideFloat, b: &WideFloat) -> Option<Ordering> {
        let (a, b, _) = a.to_common_exponent(*b);
        a.partial_cmp(&b)
    }

    fn is_equivalent(&self, a: &WideFloat, b: &WideFloat) -> bool {
        let (a, b, _) = a.to_common_exponent(*b);
        (a - b).abs() <= Self::TOLERANCE * a.max(b)
    }
}
