//! A Bayes factor, and what follows from several.

use std::f64::consts::LOG10_E;

use eikos_num::{Interval, Number, Rational};

use crate::hypothesis::ConditionalMass;
use crate::value::Value;

/// The maximum length in bits of a fraction's numerator and denominator together, beyond which bounds replace it.
const MAX_FRACTION_BITS: u64 = 512;

/// How a quantity was computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Method {
    /// By iterated integration in rationals.
    Exact,
    /// By iterated integration with proved bounds.
    Enclosed,
    /// By sampling.
    Sampled,
}

impl Method {
    /// Returns its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Enclosed => "enclosed",
            Self::Sampled => "sampled",
        }
    }
}

/// A mass, or a ratio of masses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantity {
    /// Its common logarithm. If it is sampled, the bounds are those of the estimate, and prove nothing.
    pub log10: Number,
    /// The quantity itself, if it is known exactly and is of moderate length.
    pub fraction: Option<Rational>,
    /// The standard error of `log10`, if it is sampled.
    pub standard_error: Option<f64>,
}

impl Quantity {
    fn new(value: &Value) -> Self {
        let is_short = |x: &Rational| x.numerator().bit_length() + x.denominator().bit_length() <= MAX_FRACTION_BITS;
        let (fraction, log10) = (value.fraction.clone().filter(is_short), value.log10());
        let exponent = log10.midpoint().round() as i64;
        let is_power_of_ten = fraction.as_ref().is_some_and(|x| *x == Rational::from(10).pow(exponent));
        Self {
            log10: if is_power_of_ten { Rational::from(exponent).into() } else { log10.into() },
            fraction,
            standard_error: value.variance.map(|variance| LOG10_E * variance.sqrt()),
        }
    }

    fn zero() -> Self {
        Self { log10: Number::NegativeInfinity, fraction: Some(Rational::ZERO), standard_error: None }
    }

    /// Returns how it was computed.
    pub fn method(&self) -> Method {
        match (&self.fraction, self.standard_error) {
            (Some(_), _) => Method::Exact,
            (_, None) => Method::Enclosed,
            _ => Method::Sampled,
        }
    }
}

/// The evidence of one data set for a hypothesis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BayesFactor {
    /// The factor against the encompassing model.
    pub factor: Quantity,
    /// The factor against the negation, unless that has no prior mass or its posterior mass is past the budget.
    pub against_complement: Option<Quantity>,
    /// The prior probability. An equality has none.
    pub prior_mass: Option<Quantity>,
    /// The posterior probability. An equality has none.
    pub posterior_mass: Option<Quantity>,
    /// The part of the squared standard error of `factor` that comes from the prior, and that data sets share.
    prior_variance: f64,
}

impl BayesFactor {
    pub(crate) fn new(prior: &ConditionalMass, posterior: &ConditionalMass) -> Self {
        let factor =
            (posterior.mass.order <= prior.mass.order).then(|| posterior.mass.value.clone() / prior.mass.value.clone());
        let compute_odds = |ConditionalMass { mass, complement }: &ConditionalMass| {
            let complement = complement.clone()?;
            let mut odds = mass.value.clone() / complement.clone();
            if let Some((first, second)) = mass.value.variance.zip(complement.variance) {
                // The errors of a probability and of its complement are perfectly anticorrelated.
                odds.variance = Some((first.sqrt() + second.sqrt()).powi(2));
            }
            Some(odds)
        };
        let odds_ratio = compute_odds(posterior).zip(compute_odds(prior)).map(|(after, before)| after / before);
        let convert_ratio = |ratio: &Value| if factor.is_some() { Quantity::new(ratio) } else { Quantity::zero() };
        let convert_mass = |ConditionalMass { mass, .. }: &ConditionalMass| {
            prior
                .mass
                .order
                .is_zero()
                .then(|| if mass.order.is_zero() { Quantity::new(&mass.value) } else { Quantity::zero() })
        };
        Self {
            factor: factor.as_ref().map_or_else(Quantity::zero, Quantity::new),
            against_complement: odds_ratio.as_ref().map(convert_ratio),
            prior_mass: convert_mass(prior),
            posterior_mass: convert_mass(posterior),
            prior_variance: prior.mass.value.variance.unwrap_or(0.0) * LOG10_E * LOG10_E,
        }
    }

    /// Without draws the posterior is the prior, so any error of its mass cancels.
    pub(crate) fn without_data(prior: &ConditionalMass) -> Self {
        let factor = Quantity::new(&Value::one());
        let against_complement = prior.complement.as_ref().map(|_| factor.clone());
        Self { factor, against_complement, prior_variance: 0.0, ..Self::new(prior, prior) }
    }

    /// Returns the product of the `factors` of one [`Hypothesis`](crate::Hypothesis) on independent data sets: the
    /// factor for its holding in all of them. The standard error allows for the prior mass that they share.
    pub fn multiply_factors<'a>(factors: impl IntoIterator<Item = &'a Self>) -> Quantity {
        let (mut log10, mut fraction) = (Interval::ZERO, Some(Rational::ONE));
        let (mut posterior_variance, mut prior_error) = (None, 0.0);
        for Self { factor, prior_variance, .. } in factors {
            if factor.log10 == Number::NegativeInfinity {
                return Quantity::zero();
            }
            log10 += factor.log10.to_interval();
            let product = fraction.zip(factor.fraction.as_ref()).map(|(a, b)| a * b);
            fraction = product.and_then(|product| Quantity::new(&product.into()).fraction);
            if let Some(error) = factor.standard_error {
                *posterior_variance.get_or_insert(0.0) += (error * error - prior_variance).max(0.0);
                prior_error += prior_variance.sqrt();
            }
        }
        let standard_error = posterior_variance.map(|variance: f64| variance.sqrt().hypot(prior_error));
        fraction.map_or(Quantity { log10: log10.into(), fraction: None, standard_error }, |x| Quantity::new(&x.into()))
    }
}

/// Returns the posterior probability of each of some hypotheses at equal prior odds, from their `factors` against one
/// encompassing model. Returns `None` if every factor is 0.
pub fn compute_posterior_probabilities<'a>(factors: impl IntoIterator<Item = &'a Quantity>) -> Option<Vec<f64>> {
    let logarithms: Vec<_> = factors.into_iter().map(|factor| factor.log10.approx()).collect();
    let max = logarithms.iter().copied().reduce(f64::max).filter(|max| max.is_finite())?;
    let weights = logarithms.iter().map(|log10| 10_f64.powf(log10 - max));
    let total: f64 = weights.clone().sum();
    Some(weights.map(|weight| weight / total).collect())
}
