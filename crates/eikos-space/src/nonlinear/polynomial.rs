//! Polynomials in the weights, kept as sums of products of linear factors.

use crate::{Rational, Space, SpaceError, Term};
use eikos_num::Field;
use eikos_num::execution::checkpoint;
use std::sync::Arc;

/// The maximum degree of a polynomial.
pub const MAX_POLYNOMIAL_DEGREE: usize = 64;
/// The maximum number of products in a polynomial.
pub const MAX_MONOMIALS: usize = 50_000;

/// A coefficient times a product of linear factors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Monomial {
    /// Sorted, and repeated for a power. Each is primitive, with a positive first coefficient.
    pub factors: Vec<Arc<Term>>,
    /// It is not zero.
    pub coefficient: Rational,
}

/// A linear term plus products of at least two linear factors.
///
/// Linear factors are not multiplied out, because the solver branches on them and takes their logarithms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactoredPolynomial {
    /// Sorted, with distinct factors.
    products: Vec<Monomial>,
    linear: Term,
}

impl Monomial {
    /// Returns `term` as a monomial of degree 0 or 1, or `None` if it is zero.
    fn from_term(term: &Term) -> Option<Self> {
        let Some((_, first)) = term.coefficients().first() else {
            return (!term.constant().is_zero())
                .then(|| Self { factors: Vec::new(), coefficient: term.constant().clone() });
        };
        let coefficient = if first.is_negative() { -term.content() } else { term.content() };
        Some(Self { factors: vec![Arc::new(term.clone() * &coefficient.recip())], coefficient })
    }

    fn multiply(&self, other: &Self) -> Result<Self, SpaceError> {
        let mut factors = [&self.factors[..], &other.factors].concat();
        if factors.len() > MAX_POLYNOMIAL_DEGREE {
            return Err(SpaceError::DegreeLimit(factors.len()));
        }
        factors.sort_unstable();
        Ok(Self { factors, coefficient: self.coefficient.bounded_product(&other.coefficient)? })
    }
}

impl FactoredPolynomial {
    /// Returns the sum of `monomials`, whose factors must be as [`Monomial`] requires.
    pub(super) fn from_monomials(monomials: impl IntoIterator<Item = Monomial>) -> Self {
        let (mut products, mut coefficients, mut constant) = (Vec::new(), Vec::new(), Rational::ZERO);
        for monomial in monomials {
            match &monomial.factors[..] {
                [] => constant += monomial.coefficient,
                [factor] => {
                    coefficients.extend(factor.coefficients().iter().map(|(i, a)| (*i, a * &monomial.coefficient)));
                    constant += factor.constant() * &monomial.coefficient;
                }
                _ => products.push(monomial),
            }
        }
        products.sort_unstable();
        products.dedup_by(|duplicate, first| {
            let is_duplicate = duplicate.factors == first.factors;
            if is_duplicate {
                first.coefficient += &duplicate.coefficient;
            }
            is_duplicate
        });
        products.retain(|product| !product.coefficient.is_zero());
        Self { products, linear: Term::new(coefficients, constant) }
    }

    /// Returns the sum of `summands`.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::MonomialLimit`] past [`MAX_MONOMIALS`].
    pub fn sum(summands: impl IntoIterator<Item = Self>) -> Result<Self, SpaceError> {
        let (mut products, mut coefficients, mut constant) = (Vec::new(), Vec::new(), Rational::ZERO);
        for summand in summands {
            products.extend(summand.products);
            coefficients.extend_from_slice(summand.linear.coefficients());
            constant += summand.linear.constant();
            if products.len() > MAX_MONOMIALS {
                return Err(SpaceError::MonomialLimit);
            }
        }
        Ok(Self { linear: Term::new(coefficients, constant), ..Self::from_monomials(products) })
    }

    /// Returns the product of `self` and `other`.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] past [`MAX_POLYNOMIAL_DEGREE`] or [`MAX_MONOMIALS`], or if a coefficient is too long.
    pub fn multiply(&self, other: &Self) -> Result<Self, SpaceError> {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => return self.scale(factor),
            (Some(factor), _) => return other.scale(factor),
            _ => checkpoint(),
        }
        let (left, right) = (self.to_monomials(), other.to_monomials());
        if left.len() * right.len() > MAX_MONOMIALS {
            return Err(SpaceError::MonomialLimit);
        }
        let products = left.iter().flat_map(|first| right.iter().map(|second| first.multiply(second)));
        Ok(Self::from_monomials(products.collect::<Result<Vec<_>, _>>()?))
    }

    /// Returns the polynomial times `factor`.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::Coefficient`] if a coefficient is too long.
    pub fn scale(&self, factor: &Rational) -> Result<Self, SpaceError> {
        if factor.is_zero() || factor.is_one() {
            return Ok(if factor.is_one() { self.clone() } else { Self::default() });
        }
        let mut products = self.products.clone();
        for product in &mut products {
            product.coefficient = product.coefficient.bounded_product(factor)?;
        }
        let coefficients = self.linear.coefficients().iter().map(|(i, a)| a.bounded_product(factor).map(|a| (*i, a)));
        let constant = self.linear.constant().bounded_product(factor)?;
        Ok(Self { products, linear: Term::new(coefficients.collect::<Result<Vec<_>, _>>()?, constant) })
    }

    /// Returns the summands, with the linear part as one.
    pub fn to_monomials(&self) -> Vec<Monomial> {
        self.products.iter().cloned().chain(Monomial::from_term(&self.linear)).collect()
    }

    /// Returns the polynomial as a linear term, if it has no product.
    pub fn as_linear(&self) -> Option<&Term> {
        self.products.is_empty().then_some(&self.linear)
    }

    /// Returns the value of a polynomial without variables.
    pub fn as_constant(&self) -> Option<&Rational> {
        self.as_linear().filter(|term| term.is_constant()).map(Term::constant)
    }

    /// Returns the linear part and each factor, with repeats.
    pub fn linear_terms(&self) -> impl Iterator<Item = &Term> {
        self.products.iter().flat_map(|product| &product.factors).map(Arc::as_ref).chain([&self.linear])
    }

    /// Returns the value at `weights` in the arithmetic `T`, such as `f64`, `Interval` or `Rational`.
    ///
    /// # Panics
    ///
    /// Panics if a variable is out of bounds for `weights`.
    pub fn evaluate<T: Field>(&self, weights: &[T]) -> T {
        let evaluate_product = |product: &Monomial| {
            let values = product.factors.iter().map(|factor| factor.evaluate(weights, 0));
            values.fold(T::from_rational(&product.coefficient, 0), |value, factor| value * &factor)
        };
        T::sum(self.products.iter().map(evaluate_product).chain([self.linear.evaluate(weights, 0)]))
    }

    /// Returns the partial derivatives at `weights`, sorted by variable.
    ///
    /// # Panics
    ///
    /// Panics if a variable is out of bounds for `weights`.
    pub fn compute_gradient(&self, weights: &[f64]) -> Vec<(usize, f64)> {
        let mut gradient = std::collections::BTreeMap::new();
        for Monomial { factors, coefficient } in self.to_monomials() {
            let values: Vec<f64> = factors.iter().map(|factor| factor.evaluate(weights, 0)).collect();
            for (index, factor) in factors.iter().enumerate() {
                let cofactor =
                    values[..index].iter().chain(&values[index + 1..]).product::<f64>() * coefficient.to_f64();
                for (variable, a) in factor.coefficients() {
                    *gradient.entry(*variable).or_insert(0.0) += cofactor * a.to_f64();
                }
            }
        }
        gradient.into_iter().collect()
    }

    /// Returns the polynomial with each linear term mapped through `rewrite`.
    pub(super) fn rewrite_factors(&self, rewrite: impl Fn(&Term) -> Option<Term>) -> Result<Self, SpaceError> {
        let mut monomials = Vec::new();
        'products: for Monomial { factors, coefficient } in self.to_monomials() {
            let mut product = Monomial { factors: Vec::with_capacity(factors.len()), coefficient };
            for factor in factors {
                match rewrite(&factor).as_ref().map(Monomial::from_term) {
                    None => product.factors.push(factor),
                    Some(None) => continue 'products,
                    Some(Some(rewritten)) => product = product.multiply(&rewritten)?,
                }
            }
            product.factors.sort_unstable();
            monomials.push(product);
        }
        Ok(Self::from_monomials(monomials))
    }

    /// Returns true if each summand is non-negative on `space`, factor by factor.
    pub fn is_non_negative(&self, space: &Space) -> bool {
        let is_non_negative = |term: &Term| !space.bound_term(term).0.is_negative();
        let has_sign = |product: &Monomial| {
            let mut powers = product.factors.chunk_by(|a, b| a == b);
            product.coefficient.is_positive() && powers.all(|power| power.len() % 2 == 0 || is_non_negative(&power[0]))
        };
        self.products.iter().all(has_sign) && is_non_negative(&self.linear)
    }
}

impl From<Term> for FactoredPolynomial {
    fn from(linear: Term) -> Self {
        Self { products: Vec::new(), linear }
    }
}

impl From<Rational> for FactoredPolynomial {
    fn from(constant: Rational) -> Self {
        Term::from(constant).into()
    }
}

impl std::ops::Neg for FactoredPolynomial {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.products.iter_mut().for_each(|product| product.coefficient = -&product.coefficient);
        Self { products: self.products, linear: -self.linear }
    }
}
