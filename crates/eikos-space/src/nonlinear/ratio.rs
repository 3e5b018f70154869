//! Ratios of polynomials, and their comparison with the denominators cleared.

use super::{FactoredPolynomial, Monomial, NonlinearAtom};
use crate::{Proposition, Rational, Region, Relation, Sense, Space, SpaceError, Term};
use std::sync::Arc;

/// A ratio of polynomials in the weights. Common factors are not cancelled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: FactoredPolynomial,
    /// It is 1 if it is constant.
    denominator: FactoredPolynomial,
}

impl Ratio {
    /// Returns `numerator` / `denominator`.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::ZeroDenominator`] if `denominator` is 0 at every world of `space`.
    pub fn new(
        space: &Space,
        numerator: FactoredPolynomial,
        denominator: FactoredPolynomial,
    ) -> Result<Self, SpaceError> {
        let denominator = denominator.simplify(space)?;
        match denominator.as_linear().map(|term| space.bound_term(term)).filter(|(min, max)| min == max) {
            Some((value, _)) if value.is_zero() => Err(SpaceError::ZeroDenominator),
            Some((value, _)) => Ok(numerator.scale(&value.recip())?.into()),
            None => Ok(Self { numerator, denominator }),
        }
    }

    /// The numerator.
    pub fn numerator(&self) -> &FactoredPolynomial {
        &self.numerator
    }

    /// The denominator, which is 1 for a polynomial.
    pub fn denominator(&self) -> &FactoredPolynomial {
        &self.denominator
    }

    /// Returns the ratio as a linear term, if it is one.
    pub fn as_linear(&self) -> Option<&Term> {
        self.denominator.as_constant().and(self.numerator.as_linear())
    }

    /// Returns the outcomes that the ratio mentions, with repeats.
    pub fn outcomes(&self) -> impl Iterator<Item = usize> {
        self.numerator.linear_terms().chain(self.denominator.linear_terms()).flat_map(Term::variables)
    }

    /// Returns the value at `weights` in floats, which is infinite or NaN where the denominator is 0.
    ///
    /// # Panics
    ///
    /// Panics if an outcome is out of bounds for `weights`.
    pub fn evaluate(&self, weights: &[f64]) -> f64 {
        self.numerator.evaluate(weights) / self.denominator.evaluate(weights)
    }

    /// Returns 1 or −1 if the ratio visibly has that sign, or is 0, throughout `space`. Otherwise returns 0.
    pub fn find_sign(&self, space: &Space) -> i32 {
        let has_sign = |numerator: FactoredPolynomial| {
            i32::from(numerator.simplify(space).is_ok_and(|numerator| numerator.is_non_negative(space)))
        };
        if self.denominator.is_non_negative(space) {
            has_sign(self.numerator.clone()) - has_sign(-self.numerator.clone())
        } else {
            0
        }
    }

    /// Moves `weights` off the boundary, by half a draw of each outcome that the ratio mentions. Returns the standard
    /// error of the ratio there by the delta method, for the sample sizes of `counts`.
    ///
    /// # Panics
    ///
    /// Panics if `counts` or `weights` lacks an outcome of `space`.
    pub fn smooth_and_estimate_error(&self, space: &Space, counts: &[f64], weights: &mut [f64]) -> f64 {
        let mut urns: Vec<_> = self.outcomes().map(|outcome| space.urn_of(outcome)).collect();
        urns.sort_unstable();
        urns.dedup();
        let count_draws = |urn: usize| {
            counts[space.ranges()[urn].clone()].iter().sum::<f64>() + 0.5 * space.ranges()[urn].len() as f64
        };
        for &urn in &urns {
            let (draw_count, weights) = (count_draws(urn), &mut weights[space.ranges()[urn].clone()]);
            let kept = draw_count - 0.5 * weights.len() as f64;
            weights.iter_mut().for_each(|weight| *weight = (*weight * kept + 0.5) / draw_count);
        }
        let (value, denominator, mut gradient) =
            (self.evaluate(weights), self.denominator.evaluate(weights), vec![0.0; weights.len()]);
        for (polynomial, scale) in [(&self.numerator, 1.0), (&self.denominator, -value)] {
            polynomial
                .compute_gradient(weights)
                .into_iter()
                .for_each(|(outcome, a)| gradient[outcome] += scale * a / denominator);
        }
        let compute_variance = |&urn: &usize| {
            let outcomes = || space.ranges()[urn].clone();
            let mean: f64 = outcomes().map(|outcome| weights[outcome] * gradient[outcome]).sum();
            outcomes().map(|outcome| weights[outcome] * (gradient[outcome] - mean).powi(2)).sum::<f64>()
                / count_draws(urn)
        };
        urns.iter().map(compute_variance).sum::<f64>().sqrt()
    }

    /// Returns the sum of `summands`. Those with the same denominator keep it.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] if the result exceeds a size limit, as do the other operations.
    pub fn sum(mut summands: Vec<Self>) -> Result<Self, SpaceError> {
        summands.sort_by(|a, b| a.denominator.cmp(&b.denominator));
        let (mut sum, mut summands) = (Self::from(Term::default()), summands.into_iter().peekable());
        while let Some(Self { numerator, denominator }) = summands.next() {
            let others = std::iter::from_fn(|| summands.next_if(|next| next.denominator == denominator));
            let numerator = FactoredPolynomial::sum(others.map(|other| other.numerator).chain([numerator]))?;
            let numerators = [sum.numerator.multiply(&denominator)?, numerator.multiply(&sum.denominator)?];
            sum = Self {
                numerator: FactoredPolynomial::sum(numerators)?,
                denominator: sum.denominator.multiply(&denominator)?,
            };
        }
        Ok(sum)
    }

    /// Returns the product of `self` and `other`.
    ///
    /// # Errors
    ///
    /// As for [`Self::sum`].
    pub fn multiply(&self, other: &Self) -> Result<Self, SpaceError> {
        let numerator = self.numerator.multiply(&other.numerator)?;
        Ok(Self { numerator, denominator: self.denominator.multiply(&other.denominator)? })
    }

    /// Returns 1 / `self`.
    ///
    /// # Errors
    ///
    /// As for [`Self::new`].
    pub fn invert(&self, space: &Space) -> Result<Self, SpaceError> {
        Self::new(space, self.denominator.clone(), self.numerator.clone())
    }

    /// Returns the worlds at which `self` and `other` are in `relation`, with the denominators cleared.
    ///
    /// A denominator that can be negative splits into its two signs, with 0 counted as positive.
    ///
    /// # Errors
    ///
    /// As for [`Self::sum`].
    pub fn compare(&self, space: &Space, relation: Relation, other: &Self) -> Result<Region, SpaceError> {
        if let Some((left, right)) = self.as_linear().zip(other.as_linear()) {
            return Ok(Region::compare(left.clone(), relation, right.clone()));
        }
        let products = [self.numerator.multiply(&other.denominator)?, -other.numerator.multiply(&self.denominator)?];
        let difference = FactoredPolynomial::sum(products)?;
        if matches!(relation, Relation::Equal | Relation::NotEqual) {
            return difference.compare_with_zero(space, relation);
        }
        let find_negative = |ratio: &Self| ratio.denominator.compare_with_zero(space, Relation::Less);
        let is_reversed = build_xor(&find_negative(self)?, &find_negative(other)?);
        select_sign(&is_reversed, |is_negated| {
            if is_negated { -difference.clone() } else { difference.clone() }.compare_with_zero(space, relation)
        })
    }

    /// Returns the worlds at which the ratio is not 0/0.
    ///
    /// # Errors
    ///
    /// As for [`Self::sum`].
    pub fn find_domain(&self, space: &Space) -> Result<Region, SpaceError> {
        let find_nonzero = |part: &FactoredPolynomial| part.compare_with_zero(space, Relation::NotEqual);
        Ok(find_nonzero(&self.denominator)?.or(&find_nonzero(&self.numerator)?))
    }
}

fn build_xor(first: &Region, second: &Region) -> Region {
    match (first.as_constant(), second.as_constant()) {
        (Some(false), _) => second.clone(),
        (_, Some(false)) => first.clone(),
        _ => first.and(&second.not()).or(&second.and(&first.not())),
    }
}

/// Returns `build(true)` within `is_negated`, and `build(false)` outside it.
fn select_sign(is_negated: &Region, build: impl Fn(bool) -> Result<Region, SpaceError>) -> Result<Region, SpaceError> {
    match is_negated.as_constant() {
        Some(is_negated) => build(is_negated),
        None => Ok(is_negated.not().and(&build(false)?).or(&is_negated.and(&build(true)?))),
    }
}

impl FactoredPolynomial {
    /// Returns the worlds of `space` at which the polynomial is in `relation` to 0.
    ///
    /// Factors that all summands share become linear constraints on their signs.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::Coefficient`] if a coefficient is too long.
    pub fn compare_with_zero(&self, space: &Space, relation: Relation) -> Result<Region, SpaceError> {
        match relation {
            Relation::Greater => return (-self.clone()).compare_with_zero(space, Relation::Less),
            Relation::GreaterOrEqual => return Ok(self.compare_with_zero(space, Relation::Less)?.not()),
            Relation::LessOrEqual => return Ok(self.compare_with_zero(space, Relation::Greater)?.not()),
            Relation::NotEqual => return Ok(self.compare_with_zero(space, Relation::Equal)?.not()),
            Relation::Less | Relation::Equal => {}
        }
        let polynomial = self.simplify(space)?;
        if relation == Relation::Less && polynomial.is_non_negative(space) {
            return Ok(Region::nothing());
        } else if let Some(term) = polynomial.as_linear() {
            return Ok(match relation {
                Relation::Equal => find_nonzero_region(space, term).not(),
                _ => Region::compare(term.clone(), relation, Term::default()),
            });
        }
        let (common_factors, cofactor) = polynomial.extract_common_factors();
        if common_factors.is_empty() {
            let sense = if relation == Relation::Less { Sense::Less } else { Sense::Equal };
            return Ok(NonlinearAtom::Comparison { polynomial, sense }.into());
        }
        let powers: Vec<_> = common_factors.chunk_by(|a, b| a == b).collect();
        let is_nonzero = Region::all(powers.iter().map(|power| find_nonzero_region(space, &power[0])));
        if relation == Relation::Equal {
            return Ok(is_nonzero.not().or(&cofactor.compare_with_zero(space, relation)?));
        }
        let mut is_negated = Region::nothing();
        for power in powers.iter().filter(|power| power.len() % 2 == 1) {
            is_negated = build_xor(&is_negated, &Self::from((*power[0]).clone()).compare_with_zero(space, relation)?);
        }
        let compare_cofactor = |is_negated| {
            if is_negated { -cofactor.clone() } else { cofactor.clone() }.compare_with_zero(space, relation)
        };
        Ok(is_nonzero.and(&select_sign(&is_negated, compare_cofactor)?))
    }

    /// Returns the factors that all summands share, and the polynomial divided by them.
    fn extract_common_factors(&self) -> (Vec<Arc<Term>>, Self) {
        let (mut monomials, mut common_factors) = (self.to_monomials(), Vec::new());
        for factor in monomials.first().map_or_else(Vec::new, |first| first.factors.clone()) {
            let find = |monomial: &Monomial| monomial.factors.binary_search(&factor).ok();
            if let Some(indices) = monomials.iter().map(find).collect::<Option<Vec<_>>>() {
                monomials.iter_mut().zip(indices).for_each(|(monomial, index)| drop(monomial.factors.remove(index)));
                common_factors.push(factor);
            }
        }
        (common_factors, Self::from_monomials(monomials))
    }
}

/// Returns the worlds at which `term` is not 0, as a half-space if it has only one sign.
fn find_nonzero_region(space: &Space, term: &Term) -> Region {
    let (min, max) = space.bound_term(term);
    let relation = match (min.is_negative(), max.is_positive()) {
        (true, true) => Relation::NotEqual,
        (false, true) => Relation::Greater,
        (true, false) => Relation::Less,
        (false, false) => return Region::nothing(),
    };
    Region::compare(term.clone(), relation, Term::default())
}

impl From<FactoredPolynomial> for Ratio {
    fn from(numerator: FactoredPolynomial) -> Self {
        Self { numerator, denominator: Rational::ONE.into() }
    }
}

impl From<Term> for Ratio {
    fn from(term: Term) -> Self {
        FactoredPolynomial::from(term).into()
    }
}

impl From<Rational> for Ratio {
    fn from(constant: Rational) -> Self {
        Term::from(constant).into()
    }
}

impl std::ops::Neg for Ratio {
    type Output = Self;

    fn neg(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }
}
