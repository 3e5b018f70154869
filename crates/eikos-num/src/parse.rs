//! Exact parsing of fractions and decimals.

use crate::{Integer, Rational};
use std::str::FromStr;

/// The maximum number of digits in a literal.
pub const MAX_DIGITS: usize = 10_000;
/// The maximum number of digits in the numerator or denominator of a product of literals.
pub const MAX_PRODUCT_DIGITS: usize = 100_000;
/// The maximum magnitude of the exponent in scientific notation.
pub const MAX_EXPONENT: i64 = 10_000;

/// Why a string is not a valid number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseRationalError {
    /// The string is not an integer, a decimal or a fraction.
    #[error("not a number; write it like 3, 0.25, 1e-6 or 1/3")]
    Malformed,
    /// The denominator is zero.
    #[error("division by zero")]
    ZeroDenominator,
    /// The literal exceeds [`MAX_DIGITS`].
    #[error("a number may have at most {MAX_DIGITS} digits")]
    TooManyDigits,
    /// The exponent exceeds [`MAX_EXPONENT`].
    #[error("an exponent may be at most {MAX_EXPONENT}, up or down")]
    ExponentTooLarge,
    /// A product of literals exceeds [`MAX_PRODUCT_DIGITS`].
    #[error("a product may have at most {MAX_PRODUCT_DIGITS} digits")]
    ProductTooLong,
}

impl Rational {
    /// Returns `self` · `other`, for numbers that come from user input.
    ///
    /// # Errors
    ///
    /// Returns [`ParseRationalError::ProductTooLong`] if the product exceeds [`MAX_PRODUCT_DIGITS`].
    pub fn bounded_product(&self, other: &Self) -> Result<Self, ParseRationalError> {
        let product = self * other;
        let bits = || product.numerator().bit_length().max(product.denominator().bit_length());
        let is_within_limit =
            product.to_i64_pair().is_some() || bits() as f64 * std::f64::consts::LOG10_2 <= MAX_PRODUCT_DIGITS as f64;
        is_within_limit.then_some(product).ok_or(ParseRationalError::ProductTooLong)
    }
}

impl FromStr for Rational {
    type Err = ParseRationalError;

    /// Parses `3`, `-0.25`, `1e-30` or `1/3`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Ok(integer) = text.parse::<i64>() {
            return Ok(integer.into());
        }
        let Some((numerator, denominator)) = text.split_once('/') else { return parse_decimal(text) };
        let (numerator, denominator) = (parse_decimal(numerator.trim_end())?, parse_decimal(denominator.trim_start())?);
        if denominator.is_zero() { Err(ParseRationalError::ZeroDenominator) } else { Ok(numerator / denominator) }
    }
}

fn strip_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn parse_decimal(text: &str) -> Result<Rational, ParseRationalError> {
    let (mantissa, exponent) = strip_sign(text).split_once(['e', 'E']).unwrap_or((strip_sign(text), "0"));
    let (integer_part, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = || integer_part.bytes().chain(fraction.bytes());
    let length = integer_part.len() + fraction.len();
    let is_well_formed = digits().chain(strip_sign(exponent).bytes()).all(|byte| byte.is_ascii_digit());
    if length == 0 || strip_sign(exponent).is_empty() || !is_well_formed {
        return Err(ParseRationalError::Malformed);
    }
    if length > MAX_DIGITS {
        return Err(ParseRationalError::TooManyDigits);
    }
    let exponent = exponent.parse::<i64>().ok().filter(|power| (-MAX_EXPONENT..=MAX_EXPONENT).contains(power));
    let power: i64 = exponent.ok_or(ParseRationalError::ExponentTooLarge)? - fraction.len() as i64;
    let value = if length <= 18 && (-18..=0).contains(&power) {
        let mantissa = digits().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        Rational::new(mantissa, 10_i64.pow(-power as u32))
    } else {
        let mantissa = [integer_part, fraction].concat().parse().map_err(|_| ParseRationalError::Malformed)?;
        Rational::from(Integer(mantissa)) * Rational::from(10).pow(power)
    };
    Ok(if text.starts_with('-') { -value } else { value })
}
