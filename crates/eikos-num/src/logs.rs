//! Exact rational combinations of logarithms.

use crate::execution::checkpoint;
use crate::{Integer, Rational};
use std::collections::BTreeMap;

/// A rational combination of the logarithms of a [`LogBasis`], by index. No coefficient is zero.
///
/// Logarithms of pairwise coprime integers are linearly independent over ℚ, so two forms have one value exactly when
/// they are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogForm(BTreeMap<usize, Rational>);

impl LogForm {
    /// Returns true if the value is zero.
    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The non-zero coefficients, each with its index in the basis.
    pub fn terms(&self) -> impl Iterator<Item = (usize, &Rational)> {
        self.0.iter().map(|(&index, coefficient)| (index, coefficient))
    }

    /// Adds `factor` · `other` to `self`.
    pub fn add_multiple(&mut self, factor: &Rational, other: &Self) {
        other.0.iter().for_each(|(&index, coefficient)| self.add_term(index, factor * coefficient));
    }

    fn add_term(&mut self, index: usize, increment: Rational) {
        let sum = self.0.remove(&index).unwrap_or_default() + increment;
        if !sum.is_zero() {
            self.0.insert(index, sum);
        }
    }

    /// Returns the leading coefficient, and the form divided by it. Proportional forms have the same monic form.
    pub fn to_monic(&self) -> (Rational, Self) {
        let leading_coefficient = self.0.values().next().cloned().unwrap_or_default();
        (
            leading_coefficient.clone(),
            Self(self.0.iter().map(|(&index, coefficient)| (index, coefficient / &leading_coefficient)).collect()),
        )
    }
}

/// A coprime base: pairwise coprime integers above 1, over which some given rationals factor.
#[derive(Clone, Debug)]
pub struct LogBasis(Vec<Integer>);

impl LogBasis {
    /// Computes a coprime base of `values` by factor refinement. Zeros are ignored.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a Rational>) -> Self {
        let mut pending: Vec<_> = values.into_iter().flat_map(|x| [x.numerator().abs(), x.denominator()]).collect();
        pending.sort_by(|a, b| b.cmp(a));
        pending.dedup();
        let mut basis: Vec<Integer> = Vec::new();
        while let Some(next) = pending.pop() {
            checkpoint();
            if next <= Integer::ONE {
                continue;
            }
            match basis.iter().map(|element| element.gcd(&next)).enumerate().find(|(_, gcd)| *gcd != Integer::ONE) {
                Some((index, divisor)) if divisor == basis[index] => pending.push(next.div_exact(&divisor)),
                Some((index, divisor)) => {
                    pending.extend([basis.swap_remove(index).div_exact(&divisor), next.div_exact(&divisor), divisor]);
                }
                None => basis.push(next),
            }
        }
        Self(basis)
    }

    /// Returns ln `value`, which must be positive and among the values that the basis was built from.
    pub fn ln(&self, value: &Rational) -> LogForm {
        let mut form = LogForm::default();
        for (mut cofactor, sign) in [(value.numerator(), 1), (value.denominator(), -1)] {
            for (index, base) in self.0.iter().enumerate() {
                while cofactor > Integer::ONE
                    && let (quotient, remainder) = cofactor.div_mod(base)
                    && remainder.is_zero()
                {
                    cofactor = quotient;
                    form.add_term(index, sign.into());
                }
            }
        }
        form
    }

    /// Returns the Shannon entropy −Σ x ln x of `weights`, which must be among the values that the basis was built
    /// from.
    pub fn entropy(&self, weights: &[Rational]) -> LogForm {
        let mut form = LogForm::default();
        weights.iter().filter(|x| !x.is_zero()).for_each(|x| form.add_multiple(&-x, &self.ln(x)));
        form
    }
}
