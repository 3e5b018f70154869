//! Polynomials with positive coefficients, such as the probability of an event as a function of the world.

use crate::Rational;
use eikos_num::Field;

/// A polynomial with positive coefficients, whose variables are the total weights of disjoint sets of outcomes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial {
    /// For each variable, the outcomes whose weights it sums. They belong to one urn.
    pub sets: Vec<Vec<usize>>,
    /// The monomials, each as an exponent for every variable and a coefficient.
    pub terms: Vec<(Vec<u32>, Rational)>,
}

impl Polynomial {
    /// Returns the value at the world `weights`, with the coefficients converted at a precision of `bits`.
    ///
    /// # Panics
    ///
    /// Panics if an outcome is out of bounds for `weights`.
    pub fn evaluate<T: Field>(&self, weights: &[T], bits: u32) -> T {
        let totals: Vec<_> = self.sets.iter().map(|set| T::sum(set.iter().map(|&o| weights[o].clone()))).collect();
        self.evaluate_on_totals(&totals, bits)
    }

    /// Returns the value where the variables equal `totals`.
    pub fn evaluate_on_totals<T: Field>(&self, totals: &[T], bits: u32) -> T {
        let power_table = |(set, x): (usize, &T)| {
            let degree = self.terms.iter().map(|(powers, _)| powers[set] as usize).max().unwrap_or(0);
            Vec::from_iter(std::iter::successors(Some(x.clone()), |power| Some(power.clone() * x)).take(degree))
        };
        let power_tables: Vec<_> = totals.iter().enumerate().map(power_table).collect();
        T::sum(self.terms.iter().map(|(powers, coefficient)| {
            let factors = powers
                .iter()
                .zip(&power_tables)
                .filter_map(|(&power, power_table)| power_table.get((power as usize).checked_sub(1)?));
            factors.fold(T::from_rational(coefficient, bits), |product, x| product * x)
        }))
    }

    /// Returns the non-zero partial derivatives, each with the first outcome of its variable's set.
    pub fn partial_derivatives(&self) -> impl Iterator<Item = (usize, Self)> + '_ {
        let differentiate = |set: usize| {
            let terms = self.terms.iter().filter(|(powers, _)| powers[set] > 0).map(|(powers, coefficient)| {
                let mut exponents = powers.clone();
                exponents[set] -= 1;
                (exponents, coefficient * Rational::from(powers[set]))
            });
            let terms: Vec<_> = terms.collect();
            (!terms.is_empty()).then(|| (self.sets[set][0], Self { sets: self.sets.clone(), terms }))
        };
        (0..self.sets.len()).filter_map(differentiate)
    }
}
