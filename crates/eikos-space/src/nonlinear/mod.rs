//! Hypotheses that are not linear in the weights.

mod polynomial;
mod ratio;
mod simplify;

pub use polynomial::{FactoredPolynomial, MAX_MONOMIALS, MAX_POLYNOMIAL_DEGREE, Monomial};
pub use ratio::Ratio;

use crate::{Rational, Sense, Term};
use eikos_num::{Enclosure, Field, Interval};

/// A table whose entries are the total weights of disjoint sets of outcomes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WeightTable {
    /// The number of columns.
    pub column_count: usize,
    /// The outcomes of each entry, row by row.
    pub entries: Vec<Vec<usize>>,
}

/// A constraint that is not linear.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NonlinearAtom {
    /// The polynomial is in this relation to 0.
    Comparison {
        /// The left-hand side.
        polynomial: FactoredPolynomial,
        /// The relation.
        sense: Sense,
    },
    /// The table is the product of its margins over its total: its rank is at most 1.
    Independence(WeightTable),
}

impl WeightTable {
    /// Returns, for each entry, entry × total − row sum × column sum, where the outcomes have these `weights`.
    ///
    /// # Panics
    ///
    /// Panics if an outcome is out of bounds for `weights`.
    pub fn compute_residuals<T: Field>(&self, weights: &[T]) -> Vec<T> {
        let entries: Vec<_> = self.entries.iter().map(|set| T::sum(set.iter().map(|&i| weights[i].clone()))).collect();
        let row_sums: Vec<_> = entries.chunks(self.column_count).map(|row| T::sum(row.iter().cloned())).collect();
        let sum_column = |column: usize| T::sum(entries[column..].iter().step_by(self.column_count).cloned());
        let column_sums: Vec<_> = (0..self.column_count).map(sum_column).collect();
        let total = T::sum(row_sums.iter().cloned());
        let compute_residual = |(index, entry): (usize, T)| {
            entry * &total - &(row_sums[index / self.column_count].clone() * &column_sums[index % self.column_count])
        };
        entries.into_iter().enumerate().map(compute_residual).collect()
    }
}

impl NonlinearAtom {
    /// Returns the outcomes that the atom mentions, with repeats.
    pub fn outcomes(&self) -> Vec<usize> {
        match self {
            Self::Comparison { polynomial, .. } => polynomial.linear_terms().flat_map(Term::variables).collect(),
            Self::Independence(table) => table.entries.concat(),
        }
    }

    /// Returns true if the world `weights` satisfies the atom.
    pub(crate) fn is_satisfied_by(&self, weights: &[Rational]) -> bool {
        match self {
            Self::Comparison { polynomial, sense } => sense.accepts_sign(polynomial.evaluate(weights).sign()),
            Self::Independence(table) => table.compute_residuals(weights).iter().all(Rational::is_zero),
        }
    }

    /// Returns the truth value that all points of the box `bounds` share, if interval arithmetic proves one.
    pub(crate) fn evaluate_on_box(&self, bounds: &[Interval]) -> Option<bool> {
        let find_strict_sign = |value: &Interval| value.sign().filter(|sign| sign.is_ne());
        match self {
            Self::Comparison { polynomial, sense } => {
                find_strict_sign(&polynomial.evaluate(bounds)).map(|sign| sense.accepts_sign(sign))
            }
            Self::Independence(table) => {
                table.compute_residuals(bounds).iter().find_map(find_strict_sign).map(|_| false)
            }
        }
    }
}
