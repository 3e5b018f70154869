//! The numeric value in an answer.

use crate::{BigInterval, Enclosure, Field, Interval, Rational};
use std::cmp::Ordering;
use std::fmt;

/// A [`BigInterval`] whose binary exponent exceeds this in magnitude is converted with a separate power of ten.
const MAX_UNSCALED_EXPONENT: i128 = 960;
/// The precision at which that power of ten is computed.
const SCALING_BITS: u32 = 192;

/// A real number, exact or enclosed, or an infinity.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    /// Exactly this fraction.
    Exact(Rational),
    /// A value in `mantissa` · 10^`exponent`. The exponent is 0 unless the value is outside the range of `f64`.
    Enclosed {
        /// An enclosure of the significand.
        mantissa: Interval,
        /// The power of ten.
        exponent: i128,
    },
    /// +∞.
    Infinity,
    /// −∞.
    NegativeInfinity,
}

impl Number {
    /// Returns an `f64` approximation.
    pub fn approx(&self) -> f64 {
        match self {
            Self::Exact(value) => value.to_f64(),
            Self::Enclosed { mantissa, exponent } => mantissa.midpoint() * 10_f64.powf(*exponent as f64),
            Self::Infinity => f64::INFINITY,
            Self::NegativeInfinity => f64::NEG_INFINITY,
        }
    }

    /// Returns the rational of an [`Self::Exact`] number.
    pub fn as_exact(&self) -> Option<&Rational> {
        if let Self::Exact(value) = self { Some(value) } else { None }
    }

    /// Returns a decimal lower and upper bound of an [`Self::Enclosed`] number.
    pub fn decimal_bounds(&self) -> Option<(String, String)> {
        let Self::Enclosed { mantissa, exponent } = self else { return None };
        // The shortest decimal of an `f64` is within half a unit in the last place, so one step outwards encloses.
        let (lower, upper) = (mantissa.lower().next_down(), mantissa.upper().next_up());
        Some((format_decimal(lower, *exponent), format_decimal(upper, *exponent)))
    }

    /// Returns an enclosing interval, which is [`Interval::ENTIRE`] for a value that overflows `f64`.
    pub fn to_interval(&self) -> Interval {
        match self {
            Self::Exact(value) => value.into(),
            Self::Enclosed { mantissa, exponent: 0 } => *mantissa,
            Self::Enclosed { exponent: ..0, .. } => Interval::new(-1e-280, 1e-280),
            _ => Interval::ENTIRE,
        }
    }

    /// Returns 1 − `self`, or `None` if cancellation leaves fewer than ten significant digits.
    pub fn complement(&self) -> Option<Self> {
        match self {
            Self::Exact(value) => Some((Rational::ONE - value).into()),
            _ => Some(Interval::from(1.0) - self.to_interval())
                .filter(|difference| difference.has_relative_width(1e-10))
                .map(Self::from),
        }
    }

    /// Returns the ordering of `self` and `other`, or `None` if their enclosures overlap.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let infinity_sign =
            |number: &Self| i8::from(*number == Self::Infinity) - i8::from(*number == Self::NegativeInfinity);
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => Some(a.cmp(b)),
            _ if infinity_sign(self) != 0 || infinity_sign(other) != 0 => {
                Some(infinity_sign(self).cmp(&infinity_sign(other)))
            }
            _ => (self.to_interval() - other.to_interval()).sign(),
        }
    }
}

fn format_decimal(mantissa: f64, exponent: i128) -> String {
    match exponent {
        0 if mantissa == 0.0 || (1e-6..1e16).contains(&mantissa.abs()) => mantissa.to_string(),
        0 => format!("{mantissa:e}"),
        _ => format!("{mantissa}e{exponent}"),
    }
}

impl From<Rational> for Number {
    fn from(value: Rational) -> Self {
        Self::Exact(value)
    }
}

impl From<Interval> for Number {
    fn from(mantissa: Interval) -> Self {
        if mantissa == Interval::ZERO { Rational::ZERO.into() } else { Self::Enclosed { mantissa, exponent: 0 } }
    }
}

impl From<&BigInterval> for Number {
    fn from(value: &BigInterval) -> Self {
        let scientific = || {
            let (lower, _) = value.endpoints().filter(|(lower, _)| lower.magnitude().abs() > MAX_UNSCALED_EXPONENT)?;
            let sign = Rational::from(value.sign()? as i32);
            let ln_ten = BigInterval::from_rational(&10.into(), lower.precision().max(SCALING_BITS)).ln();
            let ln = (BigInterval::from_rational(&sign, SCALING_BITS) * value).ln();
            let exponent = (&ln / &ln_ten).endpoints()?.0.floor()?;
            let mantissa = (ln - ln_ten * BigInterval::from_rational(&exponent.into(), 128))
                .exp()
                .mul_rational(&sign, 0)
                .to_interval();
            Some(Self::Enclosed { mantissa, exponent })
        };
        scientific().unwrap_or_else(|| value.to_interval().into())
    }
}

impl std::ops::Neg for Number {
    type Output = Self;
    fn neg(self) -> Self {
        match self {
            Self::Exact(value) => Self::Exact(-value),
            Self::Enclosed { mantissa, exponent } => Self::Enclosed { mantissa: -mantissa, exponent },
            Self::Infinity => Self::NegativeInfinity,
            Self::NegativeInfinity => Self::Infinity,
        }
    }
}

impl fmt::Display for Number {
    /// A fraction, `inf`, `-inf`, or a decimal of ten significant digits unless a precision asks for another count.
    /// A wide enclosure gives only the digits that it determines.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(value) => write!(f, "{value}"),
            Self::Enclosed { mantissa, exponent: 0 } if mantissa.sign().is_none() => {
                write!(f, "0 ± {:.0e}", 2.0 * (mantissa.upper() - mantissa.lower()))
            }
            Self::Enclosed { mantissa, exponent } => {
                let known_digits = (mantissa.midpoint().abs() / (mantissa.upper() - mantissa.lower())).log10() + 0.5;
                let fraction_digits = f.precision().unwrap_or(10).min(known_digits as usize).saturating_sub(1);
                let rounded = format!("{:.fraction_digits$e}", mantissa.midpoint()).parse().map_err(|_| fmt::Error)?;
                f.write_str(&format_decimal(rounded, *exponent))
            }
            Self::Infinity => f.write_str("inf"),
            Self::NegativeInfinity => f.write_str("-inf"),
        }
    }
}
