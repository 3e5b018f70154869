//! Products of powers and entropies, compared exactly and never expanded.

use crate::{
    BigInterval, Enclosure, Field, Interval, LogBasis, LogForm, Number, Rational, UndecidedReason, precision_schedule,
};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// The maximum precision at which two products are compared.
pub const MAX_BITS: u32 = 1 << 17;

/// An `f64` enclosure of the natural logarithm of a non-negative number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogProb {
    /// The number is exactly zero.
    Zero,
    /// The number is positive, and this interval contains its logarithm.
    Ln(Interval),
}

impl LogProb {
    /// Returns the ordering of the two numbers, or `None` if their enclosures overlap.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Ln(a), Self::Ln(b)) => (a - b).sign(),
            _ => Some((self != Self::Zero).cmp(&(other != Self::Zero))),
        }
    }
}

/// A number ≥ 0 of the form Π baseᵉ · Π H(distribution), where H is Shannon's entropy. The default is 1.
#[derive(Clone, Debug, Default)]
pub struct Product {
    is_zero: bool,
    powers: Vec<(Rational, Rational)>,
    entropies: Vec<(Vec<Rational>, i64)>,
}

impl Product {
    /// `base`^`exponent`, where 0⁰ = 1. The base must not be negative.
    pub fn power(base: Rational, exponent: Rational) -> Self {
        let mut product = Self::default();
        product.mul_power(base, exponent);
        product
    }

    /// Multiplies by `base`^`exponent`, where 0⁰ = 1. The base must not be negative.
    pub fn mul_power(&mut self, base: Rational, exponent: Rational) {
        if !exponent.is_zero() && !base.is_one() {
            self.is_zero |= base.is_zero();
            self.powers.push((base, exponent));
        }
    }

    /// Multiplies by the Shannon entropy of the distribution `weights`.
    pub fn mul_entropy(&mut self, weights: &[Rational]) {
        let mut weights: Vec<_> = weights.iter().filter(|x| !x.is_zero()).cloned().collect();
        weights.sort();
        self.is_zero |= weights.len() < 2;
        self.entropies.push((weights, 1));
    }

    /// Multiplies by `other`.
    pub fn mul_product(&mut self, other: &Self) {
        self.is_zero |= other.is_zero;
        self.powers.extend_from_slice(&other.powers);
        self.entropies.extend_from_slice(&other.entropies);
    }

    /// Returns true if the product is zero.
    pub fn is_zero(&self) -> bool {
        self.is_zero
    }

    /// Encloses the logarithm at a precision of `bits`. The result is unbounded if the product is zero.
    pub fn ln<E: Enclosure>(&self, bits: u32) -> E {
        let entropy = |weights: &[Rational]| {
            -E::sum(weights.iter().map(|x| E::from_rational(x, bits).ln().mul_rational(x, bits)))
        };
        let powers =
            self.powers.iter().map(|(base, exponent)| E::from_rational(base, bits).ln().mul_rational(exponent, bits));
        let entropies =
            self.entropies.iter().map(|(x, multiplicity)| entropy(x).ln().mul_rational(&(*multiplicity).into(), bits));
        E::sum(powers.chain(entropies))
    }

    /// Encloses the logarithm in `f64`.
    pub fn log_prob(&self) -> LogProb {
        if self.is_zero { LogProb::Zero } else { LogProb::Ln(self.ln(0)) }
    }

    /// Returns `self` / `other`, both positive. Common factors cancel, so they add no rounding error.
    #[must_use]
    pub fn div_product(&self, other: &Self) -> Self {
        let mut powers = BTreeMap::<_, Rational>::new();
        let mut entropies = BTreeMap::<_, i64>::new();
        for (side, sign) in [(self, 1), (other, -1)] {
            for (base, exponent) in &side.powers {
                *powers.entry(base).or_default() += exponent * Rational::from(sign);
            }
            side.entropies
                .iter()
                .for_each(|(weights, multiplicity)| *entropies.entry(weights).or_default() += multiplicity * sign);
        }
        Self {
            is_zero: false,
            powers: powers.into_iter().filter(|(_, e)| !e.is_zero()).map(|(base, e)| (base.clone(), e)).collect(),
            entropies: entropies.into_iter().filter(|(_, n)| *n != 0).map(|(x, n)| (x.clone(), n)).collect(),
        }
    }

    /// Tests symbolically whether the product is 1. By unique factorisation, its entropies must then cancel up to
    /// rational factors, and those must cancel with the powers.
    fn is_one(&self) -> bool {
        let basis = LogBasis::new(self.entropies.iter().flat_map(|(weights, _)| weights));
        let mut powers = self.powers.clone();
        let mut forms = BTreeMap::<_, i64>::new();
        for (weights, multiplicity) in &self.entropies {
            let (leading_coefficient, form) = basis.entropy(weights).to_monic();
            powers.push((leading_coefficient.abs(), (*multiplicity).into()));
            *forms.entry(form).or_default() += multiplicity;
        }
        forms.values().all(|&multiplicity| multiplicity == 0) && {
            let basis = LogBasis::new(powers.iter().map(|(base, _)| base));
            let mut sum = LogForm::default();
            powers.iter().for_each(|(base, exponent)| sum.add_multiple(exponent, &basis.ln(base)));
            sum.is_zero()
        }
    }

    /// Encloses the logarithm at each precision of the schedule until `accept` returns a value.
    fn refine_logarithm<T>(&self, accept: impl Fn(BigInterval, u32) -> Option<T>) -> Result<T, UndecidedReason> {
        precision_schedule(MAX_BITS)
            .find_map(|bits| accept(self.ln(bits), bits))
            .ok_or(UndecidedReason::ComparisonPrecisionLimit)
    }

    /// Returns the exact ordering of `self` and `other`.
    ///
    /// # Errors
    ///
    /// Returns [`UndecidedReason::ComparisonPrecisionLimit`] if they differ symbolically but agree to [`MAX_BITS`].
    pub fn compare(&self, other: &Self) -> Result<Ordering, UndecidedReason> {
        if self.is_zero || other.is_zero {
            return Ok(other.is_zero.cmp(&self.is_zero));
        }
        let ratio = self.div_product(other);
        match ratio.ln::<Interval>(0).sign() {
            Some(order) => Ok(order),
            None if ratio.is_one() => Ok(Ordering::Equal),
            None => ratio.refine_logarithm(|ln, _| ln.sign()),
        }
    }

    /// Returns log₁₀(`self` / `other`) to ten digits, or 0 if both are zero.
    ///
    /// # Errors
    ///
    /// Returns [`UndecidedReason::ComparisonPrecisionLimit`] if [`MAX_BITS`] do not give ten digits.
    pub fn log10_ratio(&self, other: &Self) -> Result<Number, UndecidedReason> {
        match (self.is_zero, other.is_zero) {
            (true, true) => return Ok(Rational::ZERO.into()),
            (true, false) => return Ok(Number::NegativeInfinity),
            (false, true) => return Ok(Number::Infinity),
            (false, false) => {}
        }
        let (ratio, ten) = (self.div_product(other), Rational::from(10));
        let estimate = ratio.ln::<Interval>(0) / Interval::from(&ten).ln();
        let nearest_integer = if estimate.sign().is_some() { estimate.midpoint().round() } else { 0.0 };
        if (estimate.lower()..=estimate.upper()).contains(&nearest_integer)
            && let Some(nearest_integer) = Rational::from_f64(nearest_integer)
            && ratio.div_product(&Self::power(ten.clone(), nearest_integer.clone())).is_one()
        {
            return Ok(nearest_integer.into());
        }
        if estimate.has_ten_digits() {
            return Ok(estimate.into());
        }
        ratio.refine_logarithm(|ln, bits| {
            Some(ln / BigInterval::from_rational(&ten, bits).ln())
                .filter(BigInterval::has_ten_digits)
                .map(|x| (&x).into())
        })
    }
}
