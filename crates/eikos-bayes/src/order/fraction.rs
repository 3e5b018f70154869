//! Runs a tape in rationals, on piecewise sums of terms c · x^j · e^(−kx). The parameters must be small integers.

use std::collections::BTreeMap;

use eikos_num::Rational;

use super::tape::{Operation, Side, Tape};
use super::{Family, Variable};

/// The maximum degree that the densities add up to. The fraction would be too long to read beyond it.
const MAX_TOTAL_DEGREE: u64 = 100;
/// The maximum number of operations on coefficients, beyond which bounds are faster.
const MAX_WORK: usize = 30_000;

/// For each rate k and power j, the coefficient of x^j · e^(−kx).
type Polynomial = BTreeMap<(u64, u64), Rational>;

/// One polynomial for each segment between consecutive breakpoints.
type Piecewise = Vec<Polynomial>;

fn collect_terms(terms: impl Iterator<Item = ((u64, u64), Rational)>) -> Polynomial {
    let mut polynomial = Polynomial::new();
    terms.for_each(|(key, coefficient)| *polynomial.entry(key).or_default() += coefficient);
    polynomial.retain(|_, coefficient| !coefficient.is_zero());
    polynomial
}

fn multiply_polynomials((first, second): (&Polynomial, &Polynomial)) -> Polynomial {
    collect_terms(first.iter().flat_map(|((k, i), a)| second.iter().map(move |((l, j), b)| ((k + l, i + j), a * b))))
}

fn find_antiderivative(polynomial: &Polynomial) -> Polynomial {
    let mut terms = Vec::new();
    for (&(rate, power), coefficient) in polynomial {
        if rate == 0 {
            terms.push(((0, power + 1), coefficient / Rational::from(power + 1)));
            continue;
        }
        let mut coefficient = -coefficient / Rational::from(rate);
        for lower_power in (0..=power).rev() {
            terms.push(((rate, lower_power), coefficient.clone()));
            coefficient = coefficient * Rational::from(lower_power) / Rational::from(rate);
        }
    }
    collect_terms(terms.into_iter())
}

/// `None` is ∞. Terms with a rate are evaluated only there and at 0, and only they are evaluated at ∞.
fn evaluate_polynomial(polynomial: &Polynomial, x: &Option<Rational>) -> Rational {
    x.iter().flat_map(|x| polynomial.iter().map(|(&(_, power), coefficient)| coefficient * x.pow(power as i64))).sum()
}

/// Returns the integral of `function` on one `side` of the argument, and its total.
fn integrate_piecewise(function: &Piecewise, breakpoints: &[Option<Rational>], side: Side) -> (Piecewise, Rational) {
    let (mut pieces, mut total) = (Vec::new(), Rational::ZERO);
    for (polynomial, ends) in function.iter().zip(breakpoints.windows(2)) {
        let antiderivative = find_antiderivative(polynomial);
        let offset = total - evaluate_polynomial(&antiderivative, &ends[0]);
        total = evaluate_polynomial(&antiderivative, &ends[1]) + &offset;
        pieces.push(collect_terms(antiderivative.into_iter().chain([((0, 0), offset)])));
    }
    if side == Side::Above {
        let subtract_from_total = |piece: Polynomial| {
            collect_terms(piece.into_iter().map(|(key, c)| (key, -c)).chain([((0, 0), total.clone())]))
        };
        pieces = pieces.into_iter().map(subtract_from_total).collect();
    }
    (pieces, total)
}

fn create_density(family: Family, (a, b): (u64, u64)) -> Polynomial {
    if family == Family::Gamma {
        return Polynomial::from([((b, a - 1), Rational::ONE)]);
    }
    let mut coefficient = Rational::ONE;
    collect_terms((0..b).map(|j| {
        let next = -&coefficient * Rational::from(b - 1 - j) / Rational::from(j + 1);
        ((0, a - 1 + j), std::mem::replace(&mut coefficient, next))
    }))
}

/// Returns the total integral of `tape`, or `None` if a parameter is no integer or the fraction is too long.
pub fn integrate_exactly(family: Family, variables: &[Variable], tape: &Tape) -> Option<Rational> {
    let parameters =
        variables.iter().map(|variable| variable.a.to_u64().zip(variable.b.to_u64())).collect::<Option<Vec<_>>>()?;
    let degree: u64 = parameters.iter().map(|(a, b)| a + b - 2).sum();
    let bounds = variables.iter().flat_map(|variable| variable.lower_bound.iter().chain(&variable.upper_bound));
    if degree > MAX_TOTAL_DEGREE || bounds.clone().any(|bound| bound.to_i64_pair().is_none()) {
        return None;
    }
    let mut breakpoints: Vec<_> = bounds.cloned().chain([Rational::ZERO]).map(Some).collect();
    breakpoints.sort_unstable();
    breakpoints.dedup();
    breakpoints.push((family == Family::Beta).then_some(Rational::ONE));
    let mut work = 0;
    let function = tape.evaluate(|operation, functions: &[Piecewise]| {
        let count_terms = |index: usize| functions[index].iter().map(|polynomial| polynomial.len() + 1);
        work += match operation {
            Operation::Product(first, second) => count_terms(first).zip(count_terms(second)).map(|(m, n)| m * n).sum(),
            Operation::Integral(operand, _) if family == Family::Gamma => {
                functions[operand][0].keys().map(|&(_, power)| power as usize + 1).sum()
            }
            Operation::Sum(operand, _) | Operation::Integral(operand, _) => count_terms(operand).sum(),
            Operation::Density(_) => breakpoints.len(),
        };
        (work <= MAX_WORK).then(|| match operation {
            Operation::Density(index) => {
                let (Variable { lower_bound, upper_bound, .. }, density) =
                    (&variables[index], create_density(family, parameters[index]));
                let is_inside = |ends: &[Option<Rational>]| {
                    ends[0] >= *lower_bound && (upper_bound.is_none() || ends[1] <= *upper_bound)
                };
                breakpoints
                    .windows(2)
                    .map(|ends| if is_inside(ends) { density.clone() } else { Polynomial::new() })
                    .collect()
            }
            Operation::Product(first, second) => {
                functions[first].iter().zip(&functions[second]).map(multiply_polynomials).collect()
            }
            Operation::Sum(first, second) => {
                let pairs = functions[first].iter().zip(&functions[second]);
                pairs.map(|(p, q)| collect_terms(p.clone().into_iter().chain(q.clone()))).collect()
            }
            Operation::Integral(operand, side) => integrate_piecewise(&functions[operand], &breakpoints, side).0,
        })
    })?;
    Some(integrate_piecewise(&function, &breakpoints, Side::Below).1)
}
