//! Rewriting of a polynomial by the equations that each urn sums to 1. It keeps the value at every world.

use super::FactoredPolynomial;
use crate::{Rational, Space, SpaceError, Term};
use std::collections::BTreeMap;

/// The maximum number of products of variables to which a polynomial is expanded, to see whether it is linear.
const MAX_EXPANSION_SIZE: usize = 20_000;
/// The error, relative to the values, within which floats suggest that a polynomial is linear.
const LINEARITY_TOLERANCE: f64 = 1e-9;

/// Returns the form of `term` without a constant, if it is about one urn and that differs from `term`.
fn homogenise(space: &Space, term: &Term) -> Option<Term> {
    let (first, last) = (term.coefficients().first()?, term.coefficients().last()?);
    let outcomes = space.ranges()[space.urn_of(first.0)].clone();
    if term.coefficients().len() == outcomes.len()
        && outcomes.contains(&last.0)
        && term.coefficients().iter().all(|entry| entry.1 == first.1)
    {
        return Some((&first.1 + term.constant()).into());
    }
    (outcomes.contains(&last.0) && !term.constant().is_zero())
        .then(|| term.add_multiple(term.constant(), &(Term::sum_of(outcomes) - Term::from(Rational::ONE))))
}

/// Replaces the last weight of each urn by 1 minus the others.
fn eliminate_last_weights(space: &Space, term: &Term) -> Term {
    let last_weights = term.coefficients().iter().filter(|(i, _)| space.ranges()[space.urn_of(*i)].end == i + 1);
    last_weights.fold(term.clone(), |term, (i, a)| {
        term.add_multiple(a, &(Term::from(Rational::ONE) - Term::sum_of(space.ranges()[space.urn_of(*i)].clone())))
    })
}

impl FactoredPolynomial {
    /// Returns an equal polynomial on `space`, which is linear if it can be, and whose factors have one spelling.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::Coefficient`] if a coefficient is too long.
    pub fn simplify(&self, space: &Space) -> Result<Self, SpaceError> {
        if self.as_linear().is_some() {
            return Ok(self.clone());
        }
        let polynomial = self.rewrite_factors(|factor| homogenise(space, factor))?;
        let linear = polynomial.appears_linear(space).then(|| polynomial.expand_to_linear(space)).flatten();
        Ok(linear.map_or(polynomial, Self::from))
    }

    /// Returns true if the second difference along one generic line of worlds is 0, up to rounding.
    fn appears_linear(&self, space: &Space) -> bool {
        let evaluate = |step: f64| {
            // An offset that sums to 0 over each urn, from a point that sums to 1.
            let get_weight = |i: usize| {
                let outcomes = &space.ranges()[space.urn_of(i)];
                let next = if i + 1 == outcomes.end { outcomes.start } else { i + 1 };
                let noise = |i: usize, frequency: f64| ((i + 1) as f64 * frequency).sin();
                (1.0 + (noise(i, 1.7) - noise(next, 1.7)) / 3.0 + step * (noise(i, 2.9) - noise(next, 2.9)))
                    / outcomes.len() as f64
            };
            let evaluate_factor = |term: &Term| {
                term.coefficients().iter().map(|(i, a)| a.to_f64() * get_weight(*i)).sum::<f64>()
                    + term.constant().to_f64()
            };
            let values = self.to_monomials().into_iter().map(|monomial| {
                monomial.factors.iter().map(|factor| evaluate_factor(factor)).product::<f64>()
                    * monomial.coefficient.to_f64()
            });
            values.fold((0.0, 0.0), |(sum, magnitude), value| (sum + value, magnitude + value.abs()))
        };
        let [left, centre, right] = [-1.0, 0.0, 1.0].map(evaluate);
        (left.0 + right.0 - 2.0 * centre.0).abs() <= LINEARITY_TOLERANCE * (left.1 + right.1)
    }

    /// Multiplies the factors out in independent variables, and returns the result if it is linear.
    fn expand_to_linear(&self, space: &Space) -> Option<Term> {
        let (mut sum, mut size) = (BTreeMap::<Vec<usize>, Rational>::new(), 0);
        for monomial in self.to_monomials() {
            let mut products = vec![(Vec::new(), monomial.coefficient)];
            for factor in &monomial.factors {
                let factor = eliminate_last_weights(space, factor);
                size += products.len() * (factor.coefficients().len() + 1);
                if size > MAX_EXPANSION_SIZE {
                    return None;
                }
                let multiply = |(variables, coefficient): &(Vec<usize>, Rational)| {
                    let linear =
                        factor.coefficients().iter().map(|(i, a)| ([&variables[..], &[*i]].concat(), a * coefficient));
                    Vec::from_iter(linear.chain([(variables.clone(), factor.constant() * coefficient)]))
                };
                products = products.iter().flat_map(multiply).filter(|product| !product.1.is_zero()).collect();
            }
            for (mut variables, coefficient) in products {
                variables.sort_unstable();
                *sum.entry(variables).or_default() += coefficient;
            }
        }
        let constant = sum.remove(&Vec::new()).unwrap_or_default();
        sum.retain(|_, coefficient| !coefficient.is_zero());
        let is_linear = sum.keys().all(|variables| variables.len() == 1);
        is_linear.then(|| Term::new(sum.into_iter().map(|(variables, a)| (variables[0], a)), constant))
    }
}
