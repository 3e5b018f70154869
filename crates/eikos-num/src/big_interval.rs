//! Arbitrary-precision intervals: the higher levels of the precision schedule.

use crate::logarithm::ln;
use crate::{Enclosure, Field, Float, Interval, Rational, Real, operator};
use malachite_base::rounding_modes::RoundingMode::{self, Ceiling, Floor};
use std::ops::{Add, Neg};

/// A closed interval with [`Float`] endpoints. Each operation encloses its exact result.
#[derive(Clone, Debug, PartialEq)]
pub struct BigInterval(Option<(Float, Float)>);

impl BigInterval {
    /// The interval (−∞, ∞).
    pub const ENTIRE: Self = Self(None);

    /// Returns \[`lower`, `upper`\], or [`Self::ENTIRE`] if `lower` > `upper`.
    pub fn new(lower: Float, upper: Float) -> Self {
        Self((lower <= upper).then_some((lower, upper)))
    }

    /// The exponential.
    pub fn exp(&self) -> Self {
        self.map_monotone(|endpoint, mode| {
            // e^x = 2^k · e^(x − k ln 2) keeps the argument within malachite's range.
            let (endpoint, ln_two) = (Self::from_point(endpoint), Self::ln_two(endpoint.precision()));
            let power = (&endpoint / &ln_two).0?.0.floor()?;
            let reduced = (endpoint - ln_two * Self::from_rational(&power.into(), 128)).endpoint(mode)?;
            // Below this magnitude, e^x is within one rounding error of 1.
            let min_magnitude =
                Float::from_float(&1.0.into(), reduced.precision()).mul_pow2(-i128::from(reduced.precision()) - 8);
            let reduced = if reduced.abs() >= min_magnitude {
                reduced
            } else if mode == Floor {
                -min_magnitude
            } else {
                min_magnitude
            };
            (reduced.magnitude() < 20)
                .then(|| reduced.apply_malachite(|x, bits| x.exp_prec_round(bits, mode).0).mul_pow2(power))
        })
    }

    pub(crate) fn ln_two(bits: u32) -> Self {
        Self::from_rational(&2.into(), bits).ln()
    }

    fn endpoint(self, mode: RoundingMode) -> Option<Float> {
        self.0.map(|(lower, upper)| if mode == Floor { lower } else { upper })
    }

    fn map_monotone(&self, function: impl Fn(&Float, RoundingMode) -> Option<Float>) -> Self {
        Self(self.0.as_ref().and_then(|(lower, upper)| function(lower, Floor).zip(function(upper, Ceiling))))
    }

    fn combine_endpoints(&self, other: &Self, function: impl Fn([&Float; 4]) -> Option<(Float, Float)>) -> Self {
        Self(self.0.as_ref().zip(other.0.as_ref()).and_then(|((a, b), (c, d))| function([a, b, c, d])))
    }
}

/// Returns the endpoints of \[a, b\] · \[c, d\], computing only the products that the signs require.
fn multiply([a, b, c, d]: [&Float; 4]) -> (Float, Float) {
    if c.sign().is_ge() {
        let (lower, upper) = (if a.sign().is_ge() { c } else { d }, if b.sign().is_ge() { d } else { c });
        return (a.mul_rounded(lower, Floor), b.mul_rounded(upper, Ceiling));
    }
    if d.sign().is_le() {
        let (lower, upper) = (if b.sign().is_ge() { c } else { d }, if a.sign().is_ge() { d } else { c });
        return (b.mul_rounded(lower, Floor), a.mul_rounded(upper, Ceiling));
    }
    (a.mul_rounded(d, Floor).min(b.mul_rounded(c, Floor)), a.mul_rounded(c, Ceiling).max(b.mul_rounded(d, Ceiling)))
}

operator!(BigInterval, Add add, AddAssign add_assign, |x, y| {
    x.combine_endpoints(y, |[a, b, c, d]| Some((a.add_rounded(c, Floor), b.add_rounded(d, Ceiling))))
});
operator!(BigInterval, Sub sub, SubAssign sub_assign, |x, y| y.clone().neg().add(x));
operator!(BigInterval, Mul mul, MulAssign mul_assign, |x, y| x.combine_endpoints(y, |endpoints| Some(multiply(endpoints))));
operator!(BigInterval, Div div, DivAssign div_assign, |x, y| {
    if y.sign() == Some(std::cmp::Ordering::Less) {
        return x.clone().neg().div(y.clone().neg());
    }
    x.combine_endpoints(y, |[a, b, c, d]| {
        let (lower, upper) = (if a.sign().is_ge() { d } else { c }, if b.sign().is_ge() { c } else { d });
        c.sign().is_gt().then(|| (a.div_rounded(lower, Floor), b.div_rounded(upper, Ceiling)))
    })
});

impl Neg for BigInterval {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.map(|(lower, upper)| (-upper, -lower)))
    }
}

impl Field for BigInterval {
    fn from_rational(value: &Rational, bits: u32) -> Self {
        Self(Some((
            Float::from_rational_rounded(value, bits, Floor),
            Float::from_rational_rounded(value, bits, Ceiling),
        )))
    }
}

impl Enclosure for BigInterval {
    type Point = Float;

    fn from_point(point: &Float) -> Self {
        Self(Some((point.clone(), point.clone())))
    }

    fn endpoints(&self) -> Option<(Float, Float)> {
        self.0.clone()
    }

    fn hull(&self, other: &Self) -> Self {
        self.combine_endpoints(other, |[a, b, c, d]| Some((a.min(c).clone(), b.max(d).clone())))
    }

    fn intersection(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some((a, b)), Some((c, d))) => Self::new(a.max(c).clone(), b.min(d).clone()),
            (Some(_), None) => self.clone(),
            (None, _) => other.clone(),
        }
    }

    fn ln(&self) -> Self {
        let Some((lower, upper)) = self.0.as_ref().filter(|(lower, _)| lower.sign().is_gt()) else {
            return Self::ENTIRE;
        };
        // ln upper ≤ ln lower + (upper − lower)/lower saves a logarithm, and is tight on a narrow interval.
        let relative_width = upper.add_rounded(&-lower.clone(), Ceiling).div_rounded(lower, Ceiling);
        if relative_width.sign().is_eq() || relative_width.magnitude() < -20 {
            return ln(lower) + Self(Some((Float::default(), relative_width)));
        }
        ln(lower).hull(&ln(upper))
    }

    fn sqrt(&self) -> Self {
        self.map_monotone(|endpoint, mode| {
            let half = endpoint.magnitude() / 2;
            let root = || {
                endpoint.mul_pow2(-2 * half).apply_malachite(|x, bits| x.sqrt_prec_round(bits, mode).0).mul_pow2(half)
            };
            Some(if endpoint.sign().is_gt() { root() } else { Float::default() })
        })
    }

    fn to_interval(&self) -> Interval {
        let Some((lower, upper)) = &self.0 else { return Interval::ENTIRE };
        let underflow = Interval::new(-f64::MIN_POSITIVE, f64::MIN_POSITIVE);
        let enclose = |endpoint: &Float| match endpoint.to_f64() {
            rounded if Float::from(rounded) == *endpoint => rounded.into(),
            rounded => Interval::from(rounded) * Interval::new(1.0 - f64::EPSILON, 1.0 + f64::EPSILON) + underflow,
        };
        enclose(lower).hull(&enclose(upper))
    }

    fn from_big_interval(interval: &Self) -> Self {
        interval.clone()
    }

    fn to_big_interval(&self) -> BigInterval {
        self.clone()
    }

    fn sign(&self) -> Option<std::cmp::Ordering> {
        self.0.as_ref().and_then(|(lower, upper)| (lower.sign() == upper.sign()).then(|| lower.sign()))
    }
}
