//! Exact Gaussian elimination on sparse rows.

use crate::Term;
use eikos_num::execution::checkpoint;
use eikos_num::{Field, Rational};

/// Independent equations `term = 0` in row echelon form: no later row contains the pivot of an earlier one.
#[derive(Clone, Debug)]
pub struct Echelon {
    rows: Vec<(usize, Term)>,
    /// For each variable, the row whose pivot it is.
    pivot_rows: Vec<Option<usize>>,
}

/// A linear combination of the rows of an [`Echelon`], as row indices with coefficients.
pub type Combination = Vec<(usize, Rational)>;

impl Echelon {
    /// Creates an empty system on `variable_count` variables.
    pub fn new(variable_count: usize) -> Self {
        Self { rows: Vec::new(), pivot_rows: vec![None; variable_count] }
    }

    /// The equations, each with its pivot.
    pub fn rows(&self) -> &[(usize, Term)] {
        &self.rows
    }

    /// Returns true if `variable` is the pivot of a row.
    pub fn is_pivot(&self, variable: usize) -> bool {
        self.pivot_rows[variable].is_some()
    }

    /// Splits `term` into a remainder without pivots, and a combination of the rows.
    pub fn reduce(&self, term: &Term) -> (Term, Combination) {
        checkpoint();
        let mut combination = Vec::new();
        let mut factor = |index: usize, coefficient: &Rational| {
            let (pivot, row) = &self.rows[index];
            let factor = row.coefficient(*pivot).map_or(Rational::ZERO, |a| coefficient / a);
            combination.push((index, factor.clone()));
            -factor
        };
        // A sparse merge costs the length of the term at each step, and a dense copy costs the full width once.
        let remainder = if self.pivot_rows.len() > 16 * term.coefficients().len() + 64 {
            let mut remainder = term.clone();
            while let Some((index, coefficient)) =
                remainder.coefficients().iter().filter_map(|(v, a)| Some((self.pivot_rows[*v]?, a))).min()
            {
                remainder = remainder.add_multiple(&factor(index, coefficient), &self.rows[index].1);
            }
            remainder
        } else {
            let (mut dense, mut constant) = (vec![Rational::ZERO; self.pivot_rows.len()], term.constant().clone());
            term.coefficients().iter().for_each(|(variable, a)| dense[*variable] = a.clone());
            for (index, (pivot, row)) in self.rows.iter().enumerate() {
                if !dense[*pivot].is_zero() {
                    let factor = factor(index, &dense[*pivot]);
                    row.coefficients().iter().for_each(|(variable, a)| dense[*variable] += &factor * a);
                    constant += factor * row.constant();
                }
            }
            Term::new(dense.into_iter().enumerate().filter(|(_, a)| !a.is_zero()), constant)
        };
        (remainder, combination)
    }

    /// Appends `remainder`, a result of [`Self::reduce`], with `pivot` as its pivot.
    pub fn push(&mut self, pivot: usize, remainder: Term) {
        self.pivot_rows[pivot] = Some(self.rows.len());
        self.rows.push((pivot, remainder));
    }

    /// Adds `term` = 0 unless it is linearly dependent. The pivot is the variable with the highest `pivot_score`.
    pub fn insert<K: Ord>(&mut self, term: &Term, pivot_score: impl Fn(usize) -> K) {
        let (remainder, _) = self.reduce(term);
        if let Some(pivot) = remainder.variables().max_by_key(|&variable| pivot_score(variable)) {
            self.push(pivot, remainder.clone());
        }
    }

    /// Solves for the pivots in `x` that `is_selected` accepts.
    pub fn back_substitute<T: Field>(&self, x: &mut [T], bits: u32, is_selected: impl Fn(usize) -> bool) {
        for (pivot, row) in self.rows.iter().rev().filter(|(pivot, _)| is_selected(*pivot)) {
            x[*pivot] = T::zero();
            if let Some(a) = row.coefficient(*pivot) {
                x[*pivot] = row.evaluate(x, bits).mul_rational(&-a.recip(), bits);
            }
        }
    }

    /// Subtracts multiples of the rows from `vector` until it is zero at their pivots, and returns the multiples.
    /// It must already be zero at the pivots that `is_selected` rejects.
    pub fn eliminate<T: Field>(&self, vector: &mut [T], bits: u32, is_selected: impl Fn(usize) -> bool) -> Vec<T> {
        let multiple = |(pivot, row): &(usize, Term)| {
            let Some(a) = row.coefficient(*pivot).filter(|_| is_selected(*pivot)) else { return T::zero() };
            let multiple = vector[*pivot].mul_rational(&a.recip(), bits);
            row.coefficients().iter().for_each(|(variable, a)| vector[*variable] -= &multiple.mul_rational(a, bits));
            vector[*pivot] = T::zero();
            multiple
        };
        self.rows.iter().map(multiple).collect()
    }
}
