//! The density of a variable in its natural coordinate t: the logit of a rate, or the logarithm of a Gamma variable.
//!
//! There it is exp(at − rS(t)), where S(t) is ln(1 + eᵗ) or eᵗ. For all positive parameters that is analytic and
//! log-concave, even where the density of the variable itself has a pole.

use std::f64::consts::{LN_2, LOG2_E};

use eikos_num::{BigInterval, Enclosure, Interval, Rational};

use super::piece::{Piece, compute_power_of_two};
use super::{Family, Variable};
use crate::value::{LN_TWO, enclose, widen};

/// The radius, in half-widths of a cell, of the circle on which Cauchy's estimate bounds a series.
const CAUCHY_RADIUS: f64 = 4.0;
/// The bits that each term of a series gains, which is log₂ [`CAUCHY_RADIUS`].
const BITS_PER_TERM: i64 = 2;
/// A series stops when its remainder is this many bits below its constant term.
const SERIES_BITS: i64 = 51;
/// The maximum [growth](Density::bound_growth) of a density that is expanded as a series.
pub const MAX_GROWTH: f64 = 16.0;
/// The degree of the Taylor polynomial of eˣ on |x| ≤ 1/2, whose remainder is below 10⁻¹⁹.
const EXP_DEGREE: u32 = 16;
/// A bound on a mass is raised to this logarithm, which keeps the exponent of a product within 64 bits.
const MIN_LN_MASS: f64 = -1e14;

fn to_interval(x: f64) -> Interval {
    x.into()
}

fn bound_magnitude(x: Interval) -> f64 {
    x.upper().max(-x.lower())
}

/// Encloses eˣ for |`x`| ≤ 1/2.
fn exp_reduced(x: Interval) -> Interval {
    let series =
        (1..=EXP_DEGREE).rev().fold(to_interval(1.0), |sum, k| to_interval(1.0) + sum * x / to_interval(k.into()));
    if bound_magnitude(x) <= 0.5 { series + Interval::new(-1e-19, 1e-19) } else { Interval::ENTIRE }
}

/// Encloses eˣ as a mantissa and a power of two, for a narrow `x`.
fn exp_scaled(x: Interval) -> (Interval, i64) {
    let exponent = (x.midpoint() * LOG2_E).round();
    (exp_reduced(x - Interval::new(LN_2.next_down(), LN_2.next_up()) * to_interval(exponent)), exponent as i64)
}

fn exp(x: Interval) -> Interval {
    if x.upper() < -600.0 {
        return Interval::new(0.0, 1e-250);
    }
    let (mantissa, exponent) = exp_scaled(x);
    if x.upper() < 600.0 { mantissa * to_interval(compute_power_of_two(exponent)) } else { Interval::ENTIRE }
}

/// A finite point of a mesh, with S and its derivative there.
#[derive(Clone, Copy)]
pub struct Knot {
    pub t: f64,
    s: Interval,
    s_derivative: Interval,
}

impl Knot {
    pub fn new(family: Family, t: f64) -> Self {
        if family == Family::Gamma {
            let s = exp(t.into());
            return Self { t, s, s_derivative: s };
        }
        let decay = exp(to_interval(-t.abs()));
        let total = decay + to_interval(1.0);
        Self {
            t,
            s: total.ln() + to_interval(t.max(0.0)),
            s_derivative: if t < 0.0 { decay } else { to_interval(1.0) } / total,
        }
    }
}

/// Bounds |S(c + z) − S(c) − S′(c)z| for complex z within [`CAUCHY_RADIUS`] half-widths of the centre c of a cell.
///
/// For rates, with x = S′(−|c|), the difference is majorised by −ln(1 − y) − x|z| for y = x(e^|z| − 1).
pub fn bound_curvature(family: Family, left: f64, right: f64) -> f64 {
    let (half, one) = (to_interval(0.5), to_interval(1.0));
    let centre = (to_interval(left) + to_interval(right)) * half;
    let radius = (to_interval(right) - to_interval(left)) * half * to_interval(CAUCHY_RADIUS);
    let scaled_slope = match family {
        Family::Gamma => exp(centre + radius),
        Family::Beta => {
            let centre = if centre.midpoint() > 0.0 { -centre } else { centre };
            exp(centre + radius) / (one + exp(centre))
        }
    };
    let quadratic = scaled_slope * to_interval((radius * radius * half).upper().min(1.0));
    let y = scaled_slope * to_interval(radius.upper().min(1.0));
    match family {
        Family::Gamma => quadratic.upper(),
        Family::Beta if y.upper() < 1.0 => (quadratic + y * y * half / (one - y)).upper(),
        Family::Beta => f64::INFINITY,
    }
}

/// The expansion of S about the centre c of a cell of half-width h, in s = (t − c)/h.
pub struct Expansion {
    centre: BigInterval,
    half_width: Interval,
    s: BigInterval,
    s_derivative: BigInterval,
    /// The coefficients of s, s², … in h · S′(c + hs).
    derivative_series: Vec<Interval>,
}

impl Expansion {
    pub fn new(family: Family, left: f64, right: f64) -> Self {
        let (one, half) = (enclose(&Rational::ONE), enclose(&Rational::new(1, 2)));
        let centre = (widen(left.into()) + widen(right.into())) * half;
        let half_width = (to_interval(right) - to_interval(left)) * to_interval(0.5);
        let growth = centre.exp();
        let (s, s_derivative) = match family {
            Family::Gamma => (growth.clone(), growth.clone()),
            Family::Beta => ((&one + &growth).ln(), &growth / (&one + &growth)),
        };
        // x = S′ solves x′ = x, or x′ = x(1 − x). Above 0 the series of 1 − x avoids cancellation.
        let is_reflected = family == Family::Beta && left + right > 0.0;
        let step = if is_reflected { -half_width } else { half_width };
        let mut series = vec![if is_reflected { &one / (&one + &growth) } else { s_derivative.clone() }.to_interval()];
        for k in 0..count_terms(MAX_GROWTH) {
            let square = if family == Family::Beta { convolve(&series, &series) } else { Interval::ZERO };
            series.push((series[k] - square) * step / to_interval((k + 1) as f64));
        }
        Self { centre, half_width, s, s_derivative, derivative_series: series[1..].iter().map(|&x| x * step).collect() }
    }
}

/// Returns the coefficient of the product of two series whose degree is that of the last entry of `second`.
fn convolve(first: &[Interval], second: &[Interval]) -> Interval {
    // The terms of high index in `first` are the smallest, so they are added first.
    first[..second.len()].iter().rev().zip(second).fold(Interval::ZERO, |sum, (a, b)| sum + a * b)
}

/// The number of bits of e^`growth`, rounded up.
fn count_growth_bits(growth: f64) -> i64 {
    (growth * LOG2_E) as i64 + 2
}

fn count_terms(growth: f64) -> usize {
    ((count_growth_bits(growth) + SERIES_BITS) / BITS_PER_TERM) as usize + 1
}

/// The function exp(at − rS(t)) between two bounds.
pub struct Density {
    a: Interval,
    r: Interval,
    precise_a: BigInterval,
    precise_r: BigInterval,
    pub mode: f64,
    pub lower_bound: Option<Interval>,
    pub upper_bound: Option<Interval>,
}

impl Density {
    pub fn new(family: Family, Variable { a, b, lower_bound, upper_bound }: &Variable) -> Self {
        let r = if family == Family::Beta { a + b } else { b.clone() };
        let to_logit = |x: &Rational| enclose(&(x / (Rational::ONE - x))).ln().to_interval();
        Self {
            a: a.into(),
            r: (&r).into(),
            precise_a: enclose(a),
            precise_r: enclose(&r),
            mode: (a / b).to_f64().ln(),
            lower_bound: lower_bound.as_ref().map(to_logit),
            upper_bound: upper_bound.as_ref().map(to_logit),
        }
    }

    /// Encloses the logarithm and its slope at `knot`.
    pub fn evaluate_ln(&self, knot: &Knot) -> (Interval, Interval) {
        (self.a * to_interval(knot.t) - self.r * knot.s, self.a - self.r * knot.s_derivative)
    }

    /// Bounds the logarithm of the mass between two knots, where `None` is infinite. A concave function is below its
    /// tangents. On a finite cell, it also bounds the density times the width.
    pub fn bound_ln_mass(&self, left: Option<&Knot>, right: Option<&Knot>) -> f64 {
        let width = left.zip(right).map(|(left, right)| to_interval(right.t) - to_interval(left.t));
        let bound_from = |knot: Option<&Knot>, direction: f64| {
            let (ln, slope) = self.evaluate_ln(knot?);
            let slope = to_interval((slope * to_interval(direction)).upper());
            match width {
                Some(width) => Some((ln + width.ln() + width * to_interval(slope.upper().max(0.0))).upper()),
                None => Some((ln - (-slope).ln()).upper()),
            }
        };
        bound_from(left, 1.0).into_iter().chain(bound_from(right, -1.0)).fold(f64::INFINITY, f64::min)
    }

    /// Bounds how much the logarithm changes on the circle of Cauchy's estimate, from a bound on its slope at the centre.
    pub fn bound_growth(&self, slope: Interval, half_width: Interval, curvature: f64) -> f64 {
        (to_interval(bound_magnitude(slope * half_width)) * to_interval(CAUCHY_RADIUS)
            + self.r * to_interval(curvature))
        .upper()
    }

    /// Bounds the density with respect to s by its Taylor series, unless its growth exceeds [`MAX_GROWTH`].
    pub fn expand_series(&self, expansion: &Expansion, curvature: f64) -> Option<Piece> {
        let slope = (&self.precise_a - &self.precise_r * &expansion.s_derivative).to_interval();
        let growth =
            Some(self.bound_growth(slope, expansion.half_width, curvature)).filter(|&growth| growth <= MAX_GROWTH)?;
        let ln = &self.precise_a * &expansion.centre - &self.precise_r * &expansion.s;
        let exponent = (ln.to_interval().midpoint() * LOG2_E).round() as i64;
        let (scale, scale_exponent) = exp_scaled((ln - &*LN_TWO * enclose(&exponent.into())).to_interval());
        // g′ = g · (ln g)′ gives each coefficient of g from the earlier ones.
        let curvature_series = expansion.derivative_series.iter().map(|x| -(self.r * x));
        let ln_derivative: Vec<_> = [slope * expansion.half_width].into_iter().chain(curvature_series).collect();
        let mut series = vec![to_interval(1.0)];
        for k in 1..count_terms(growth) {
            series.push(convolve(&ln_derivative, &series) / to_interval(k as f64));
        }
        // The k-th coefficient is at most e^growth/4^k, and those that are omitted sum to 4/3 of the first.
        let remainder = compute_power_of_two(count_growth_bits(growth) - BITS_PER_TERM * series.len() as i64 + 1);
        let scale = Piece::from_series(exponent + scale_exponent, &[scale * expansion.half_width], 0.0);
        Some(Piece::from_series(0, &series, remainder).multiply(&scale))
    }
}

/// Bounds a density with respect to s whose mass is at most e^`ln_mass`.
pub fn create_mass_bound(ln_mass: f64) -> Piece {
    let (mantissa, exponent) = exp_scaled(ln_mass.max(MIN_LN_MASS).into());
    Piece::from_upper_bound(exponent - 1, mantissa.upper())
}
