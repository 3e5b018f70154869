//! Probabilities that are rational functions of an infinitesimal e, compared by order of magnitude.

use std::cmp::Ordering;
use std::fmt;

use eikos_num::Rational;
use eikos_num::execution::checkpoint;

use super::Algebra;

/// The coefficients of e⁰, e¹, …, with no trailing zero.
type Polynomial = Vec<Rational>;

fn trim_zeros(mut polynomial: Polynomial) -> Polynomial {
    while polynomial.pop_if(|last| last.is_zero()).is_some() {}
    polynomial
}

/// Adds `factor` · e^`shift` · `other`.
fn add_multiple(sum: &mut Polynomial, factor: &Rational, shift: usize, other: &[Rational]) {
    checkpoint();
    sum.resize(sum.len().max(shift + other.len()), Rational::ZERO);
    sum[shift..].iter_mut().zip(other).for_each(|(total, b)| *total += factor * b);
}

fn sum_of_products(pairs: &[(&Polynomial, &Polynomial)]) -> Polynomial {
    let mut sum = Vec::new();
    for (a, b) in pairs {
        a.iter().enumerate().filter(|(_, a)| !a.is_zero()).for_each(|(shift, a)| add_multiple(&mut sum, a, shift, b));
    }
    trim_zeros(sum)
}

/// Polynomial long division: returns the quotient and the remainder.
fn divide(mut remainder: Polynomial, divisor: &[Rational]) -> (Polynomial, Polynomial) {
    let mut quotient = vec![Rational::ZERO; remainder.len()];
    while let (Some(shift), Some(a), Some(b)) =
        (remainder.len().checked_sub(divisor.len()), remainder.last(), divisor.last())
    {
        quotient[shift] = a / b;
        add_multiple(&mut remainder, &-&quotient[shift], shift, divisor);
        remainder = trim_zeros(remainder);
    }
    (trim_zeros(quotient), remainder)
}

fn lowest_term(polynomial: &[Rational]) -> Option<(usize, &Rational)> {
    polynomial.iter().enumerate().find(|(_, a)| !a.is_zero())
}

fn divide_coefficients(polynomial: &[Rational], divisor: &Rational) -> Polynomial {
    polynomial.iter().map(|a| a / divisor).collect()
}

/// A ratio of polynomials in e, in lowest terms. The lowest coefficient of the denominator is 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Infinitesimal {
    numerator: Polynomial,
    denominator: Polynomial,
}

impl Infinitesimal {
    /// Creates the polynomial with these `coefficients` of e⁰, e¹, ….
    pub fn polynomial(coefficients: Vec<Rational>) -> Self {
        Self { numerator: trim_zeros(coefficients), denominator: vec![Rational::ONE] }
    }

    fn from_ratio(numerator: Polynomial, denominator: Polynomial) -> Self {
        let (mut common, mut remainder) = (numerator.clone(), denominator.clone());
        while let Some(leading_coefficient) = remainder.last() {
            let divisor = divide_coefficients(&remainder, leading_coefficient);
            remainder = divide(common, &divisor).1;
            common = divisor;
        }
        let (numerator, denominator) = (divide(numerator, &common).0, divide(denominator, &common).0);
        let unit = lowest_term(&denominator).map_or(Rational::ONE, |(_, a)| a.clone());
        Self {
            numerator: divide_coefficients(&numerator, &unit),
            denominator: divide_coefficients(&denominator, &unit),
        }
    }

    /// Returns the k for which the value is Θ(eᵏ), or `None` for zero.
    pub fn order(&self) -> Option<isize> {
        Some(lowest_term(&self.numerator)?.0 as isize - lowest_term(&self.denominator)?.0 as isize)
    }

    /// Returns true if the value is in \[0, 1\] for every sufficiently small e.
    pub fn is_probability(&self) -> bool {
        let mut complement = self.denominator.clone();
        add_multiple(&mut complement, &-Rational::ONE, 0, &self.numerator);
        [&self.numerator, &complement].iter().all(|part| lowest_term(part).is_none_or(|(_, a)| a.is_positive()))
    }
}

fn format_polynomial(polynomial: &[Rational], is_bracketed: bool) -> String {
    let mut text = String::new();
    for (power, a) in polynomial.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
        text += match (text.is_empty(), a.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let factor = if a.abs().is_one() { String::new() } else { format!("{} ", a.abs()) };
        text += &match power {
            0 => a.abs().to_string(),
            1 => format!("{factor}e"),
            _ => format!("{factor}e^{power}"),
        };
    }
    match text {
        text if text.is_empty() => "0".into(),
        text if is_bracketed && text.contains([' ', '/']) => format!("({text})"),
        text => text,
    }
}

impl fmt::Display for Infinitesimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.denominator.len() {
            1 => f.write_str(&format_polynomial(&self.numerator, false)),
            _ => {
                write!(f, "{}/{}", format_polynomial(&self.numerator, true), format_polynomial(&self.denominator, true))
            }
        }
    }
}

/// Pearl's ε-semantics: + and × on [`Infinitesimal`]s, of which the one of lower order is the more plausible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epsilon;

impl Algebra for Epsilon {
    type Value = Infinitesimal;

    fn bottom(&self) -> Infinitesimal {
        Infinitesimal::polynomial(Vec::new())
    }

    fn top(&self) -> Infinitesimal {
        Infinitesimal::polynomial(vec![Rational::ONE])
    }

    fn plus(&self, a: &Infinitesimal, b: &Infinitesimal) -> Infinitesimal {
        if a.denominator == b.denominator {
            let mut sum = a.numerator.clone();
            add_multiple(&mut sum, &Rational::ONE, 0, &b.numerator);
            return Infinitesimal::from_ratio(trim_zeros(sum), a.denominator.clone());
        }
        let numerator = sum_of_products(&[(&a.numerator, &b.denominator), (&b.numerator, &a.denominator)]);
        Infinitesimal::from_ratio(numerator, sum_of_products(&[(&a.denominator, &b.denominator)]))
    }

    fn times(&self, a: &Infinitesimal, b: &Infinitesimal) -> Infinitesimal {
        let numerator = sum_of_products(&[(&a.numerator, &b.numerator)]);
        Infinitesimal::from_ratio(numerator, sum_of_products(&[(&a.denominator, &b.denominator)]))
    }

    fn condition(&self, joint: &Infinitesimal, given: &Infinitesimal) -> Option<Infinitesimal> {
        let inverse = Infinitesimal { numerator: given.denominator.clone(), denominator: given.numerator.clone() };
        given.order().map(|_| self.times(joint, &inverse))
    }

    fn compare(&self, a: &Infinitesimal, b: &Infinitesimal) -> Option<Ordering> {
        Some(a.order().map(|k| -k).cmp(&b.order().map(|k| -k)))
    }
}
