//! Positive numbers of any magnitude that are exact, enclosed or sampled.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul};
use std::sync::LazyLock;

use eikos_num::{BigInterval, Enclosure, Field, Interval, Rational};

/// The precision of enclosures. A logarithm of 10¹⁴ still has 24 correct decimals.
pub const BITS: u32 = 128;
/// The maximum integer whose factorial or power is expanded.
const MAX_EXACT_ARGUMENT: u64 = 2000;
/// Stirling's series is used from this argument on.
const MIN_STIRLING_ARGUMENT: i64 = 32;
/// B₂ₖ/(2k(2k − 1)). The last bounds the remainder of the series before it.
const STIRLING_COEFFICIENTS: [(i64, i64); 7] =
    [(1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360_360), (1, 156)];

pub static LN_TWO: LazyLock<BigInterval> = LazyLock::new(|| enclose(&2.into()).ln());
static LN_TEN: LazyLock<BigInterval> = LazyLock::new(|| enclose(&10.into()).ln());
static HALF_LN_TAU: LazyLock<BigInterval> = LazyLock::new(|| {
    // A convergent of π, whose error is below 10⁻³⁰.
    let pi = enclose(&Rational::new(6_134_899_525_417_045, 1_952_799_169_684_491));
    let tau = (pi + Interval::new(-1e-30, 1e-30).to_big_interval()) * enclose(&2.into());
    tau.ln() / enclose(&2.into())
});

pub fn enclose(value: &Rational) -> BigInterval {
    BigInterval::from_rational(value, BITS)
}

/// Converts `value` to the working precision.
pub fn widen(value: Interval) -> BigInterval {
    value.to_big_interval() * enclose(&Rational::ONE)
}

/// A positive number.
#[derive(Clone, Debug)]
pub struct Value {
    /// It contains the value, or if that is sampled, its estimate.
    enclosure: BigInterval,
    pub fraction: Option<Rational>,
    /// The variance of the estimate relative to its square, if it is sampled.
    pub variance: Option<f64>,
}

impl Value {
    pub fn one() -> Self {
        Rational::ONE.into()
    }

    pub fn from_estimate(ln: f64, variance: f64) -> Self {
        Self { variance: Some(variance), ..widen(ln.into()).exp().into() }
    }

    /// Returns Γ(`x`), for `x` > 0.
    pub fn compute_gamma(x: &Rational) -> Self {
        if let Some(integer) = x.to_u64().filter(|&integer| integer <= MAX_EXACT_ARGUMENT) {
            return (1..integer).map(Rational::from).product::<Rational>().into();
        }
        let (mut shifted, mut divisor) = (x.clone(), enclose(&Rational::ONE));
        while shifted < MIN_STIRLING_ARGUMENT.into() {
            divisor *= enclose(&shifted);
            shifted += Rational::ONE;
        }
        let (z, half) = (enclose(&shifted), enclose(&Rational::new(1, 2)));
        let (mut ln, mut power, square) = ((&z - half) * z.ln() - &z + &*HALF_LN_TAU, z.clone(), &z * &z);
        for (index, (numerator, denominator)) in STIRLING_COEFFICIENTS.into_iter().enumerate() {
            let term = enclose(&Rational::new(numerator, denominator)) / &power;
            ln += if index + 1 < STIRLING_COEFFICIENTS.len() { term } else { term.hull(&BigInterval::zero()) };
            power *= &square;
        }
        (ln.exp() / divisor).into()
    }

    /// Returns Π Γ(aᵢ) / Γ(Σ aᵢ) for the `shapes` aᵢ: the normalising constant of a Dirichlet distribution.
    pub fn compute_beta<'a>(shapes: impl Iterator<Item = &'a Rational> + Clone) -> Self {
        shapes.clone().map(Self::compute_gamma).product::<Self>() / Self::compute_gamma(&shapes.sum())
    }

    /// Returns `base` to the power `exponent`, for `base` > 0.
    pub fn compute_power(base: &Rational, exponent: &Rational) -> Self {
        match exponent.to_i64().filter(|exponent| exponent.unsigned_abs() <= MAX_EXACT_ARGUMENT) {
            Some(exponent) if base.to_i64_pair().is_some() => base.pow(exponent).into(),
            _ => (enclose(base).ln() * enclose(exponent)).exp().into(),
        }
    }

    /// Returns 1 − `self`, unless that may be 0 or less.
    pub fn complement(&self) -> Option<Self> {
        if let Some(fraction) = &self.fraction {
            return (*fraction < Rational::ONE).then(|| (Rational::ONE - fraction).into());
        }
        let enclosure =
            Some(enclose(&Rational::ONE) - &self.enclosure).filter(|rest| rest.sign().is_some_and(Ordering::is_gt))?;
        let odds = (&self.enclosure / &enclosure).to_interval().midpoint();
        Some(Self { enclosure, fraction: None, variance: self.variance.map(|variance| variance * odds * odds) })
    }

    /// Returns `self`/(`self` + `other`) and its complement, for independent operands.
    pub fn normalise_with(self, other: Self) -> (Self, Self) {
        let (variance, total) = (add_variances(self.variance, other.variance), self.clone() + other.clone());
        let (first, second) = (self / total.clone(), other / total);
        let scale_variance = |opposite: &Self| variance.map(|variance| variance * opposite.to_f64().powi(2));
        (
            Self { variance: scale_variance(&second), ..first.clone() },
            Self { variance: scale_variance(&first), ..second },
        )
    }

    /// The variance relative to the square of `total`.
    fn rescale_variance(&self, total: &BigInterval) -> Option<f64> {
        self.variance.map(|variance| variance * (&self.enclosure / total).to_interval().midpoint().powi(2))
    }

    /// Replaces an estimate of a probability by 1 if it exceeds 1.
    pub fn clamp_to_one(self) -> Self {
        if self.variance.is_some() && self.to_f64() > 1.0 {
            Self { enclosure: enclose(&Rational::ONE), ..self }
        } else {
            self
        }
    }

    pub fn ln(&self) -> Interval {
        self.enclosure.ln().to_interval()
    }

    pub fn log10(&self) -> Interval {
        (self.enclosure.ln() / &*LN_TEN).to_interval()
    }

    pub fn to_f64(&self) -> f64 {
        self.ln().midpoint().exp()
    }

    /// Returns the width of the enclosure of the logarithm, relative to its magnitude if that exceeds 10.
    pub fn measure_width(&self) -> f64 {
        let ln = self.ln();
        if ln == Interval::ENTIRE {
            f64::INFINITY
        } else {
            (ln.upper() - ln.lower()) / (0.1 * ln.midpoint().abs()).max(1.0)
        }
    }
}

fn add_variances(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    first.into_iter().chain(second).reduce(f64::add)
}

impl From<Rational> for Value {
    fn from(fraction: Rational) -> Self {
        Self { enclosure: enclose(&fraction), fraction: Some(fraction), variance: None }
    }
}

impl From<BigInterval> for Value {
    fn from(enclosure: BigInterval) -> Self {
        Self { enclosure, fraction: None, variance: None }
    }
}

impl Mul for Value {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            enclosure: self.enclosure * other.enclosure,
            fraction: self.fraction.zip(other.fraction).map(|(a, b)| a * b),
            variance: add_variances(self.variance, other.variance),
        }
    }
}

impl Div for Value {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self {
            enclosure: self.enclosure / other.enclosure,
            fraction: self.fraction.zip(other.fraction).map(|(a, b)| a / b),
            variance: add_variances(self.variance, other.variance),
        }
    }
}

impl Add for Value {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let enclosure = &self.enclosure + &other.enclosure;
        let variance = add_variances(self.rescale_variance(&enclosure), other.rescale_variance(&enclosure));
        Self { enclosure, fraction: self.fraction.zip(other.fraction).map(|(a, b)| a + b), variance }
    }
}

impl std::iter::Product for Value {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::one(), Self::mul)
    }
}

#[test]
fn gamma_encloses_known_values() {
    let sqrt_pi = Value::compute_gamma(&Rational::new(1, 2));
    let pi = (sqrt_pi.clone() * sqrt_pi).enclosure;
    let expected = enclose(&"3.14159265358979323846264338327950288".parse().unwrap());
    let error = (pi - expected).to_interval();
    assert!(error.lower() <= 0.0 && 0.0 <= error.upper() && error.upper() - error.lower() < 1e-19, "{error:?}");
    let [exact, enclosed] = [0, 1].map(|step| Value::compute_gamma(&(MAX_EXACT_ARGUMENT + step).into()));
    let ratio = (enclosed / exact / Rational::from(MAX_EXACT_ARGUMENT).into()).ln();
    assert!(ratio.lower() <= 0.0 && 0.0 <= ratio.upper() && ratio.upper() < 1e-28, "{ratio:?}");
}
