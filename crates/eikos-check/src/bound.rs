//! The dual bound on F = ln(plausibility).
//!
//! For any y > 0, ln s ≤ ln y − 1 + s/y and −x ln x ≤ y − x − x ln y. These tangents bound F by a linear function L.
//! Where an inequality C ≤ 0 holds, F ≤ L − C, which is greatest at a vertex of each urn.

use crate::cuts::Inequality;
use crate::error::require;
use crate::problem::ValidProblem;
use crate::{CheckError, Curvature, Rational, Table};
use eikos_num::{Enclosure, Interval};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// The points at which the factors of one urn are linearised. Any positive values give a valid bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tangent {
    /// The index of the urn.
    pub urn: usize,
    /// A total weight for each factor.
    pub factors: Vec<Rational>,
    /// A weight for each outcome if the urn has an entropy, and otherwise nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entropy: Vec<Rational>,
}

/// Compares dual bounds with one level, in the arithmetic `E`.
pub(crate) struct Bounder<'a, E> {
    problem: &'a ValidProblem<'a>,
    bits: u32,
    /// For each urn, an upper bound on its part of F without constraints, if there is a finite one.
    unconstrained: Vec<Option<E>>,
    unbounded_count: usize,
    /// The sum of `unconstrained`, minus the level.
    excess: E,
}

impl<'a, E: Enclosure> Bounder<'a, E> {
    /// Creates a bounder for `level`, in which `tangents` bound the urns that a leaf does not list.
    pub fn new(problem: &'a ValidProblem, tangents: &[Tangent], level: E, bits: u32) -> Result<Self, CheckError> {
        let mut unconstrained = vec![None; problem.urns.len()];
        for tangent in tangents {
            let bound: E = bound_urn(problem, tangent, &Inequality::default(), bits)?.0;
            unconstrained[tangent.urn] = bound.endpoints().map(|(_, upper)| E::from_point(&upper));
        }
        let excess = E::sum(unconstrained.iter().flatten().cloned()) - &level;
        let unbounded_count = unconstrained.iter().filter(|bound| bound.is_none()).count();
        Ok(Self { problem, bits, unconstrained, unbounded_count, excess })
    }

    /// Returns true if `tangents` prove F below the level wherever `inequality` holds.
    pub fn is_below_level(&self, inequality: &Inequality, tangents: &[Tangent]) -> Result<bool, CheckError> {
        Ok(self.enclose_excess(inequality, tangents)?.is_some_and(|excess| excess.sign() == Some(Ordering::Less)))
    }

    /// Encloses the dual bound minus the level, or returns `None` if some urn has no bound.
    fn enclose_excess(&self, inequality: &Inequality, tangents: &[Tangent]) -> Result<Option<E>, CheckError> {
        require(tangents.is_sorted_by(|a, b| a.urn < b.urn), "the tangents of a leaf are not in order of urn")?;
        let mut terms = vec![self.excess.clone(), -E::from_rational(&inequality.constant, self.bits)];
        let (mut unbounded_count, mut coefficient_count) = (self.unbounded_count, 0);
        for tangent in tangents {
            terms.push(bound_urn(self.problem, tangent, inequality, self.bits)?.0);
            coefficient_count += inequality.coefficients.range(self.problem.ranges[tangent.urn].clone()).count();
            match &self.unconstrained[tangent.urn] {
                Some(replaced) => terms.push(-replaced.clone()),
                None => unbounded_count -= 1,
            }
        }
        require(coefficient_count == inequality.coefficients.len(), "a cut mentions an urn that has no tangent")?;
        Ok((unbounded_count == 0).then(|| E::sum(terms.into_iter())))
    }
}

impl Bounder<'_, Interval> {
    /// Returns the rows of `table` that a world at or above the level may violate where `inequality` holds. Only the
    /// urns of `tangents` are screened.
    pub fn screen_table(
        &self,
        table: &Table,
        inequality: &Inequality,
        tangents: &[Tangent],
    ) -> Result<Vec<usize>, CheckError> {
        let excess = self.enclose_excess(inequality, tangents)?.unwrap_or(Interval::ENTIRE);
        let (mut urns, mut curvatures) = (Vec::new(), BTreeMap::new());
        for tangent in tangents {
            let (range, (_, slopes)) = (
                &self.problem.ranges[tangent.urn],
                bound_urn::<Interval>(self.problem, tangent, inequality, self.bits)?,
            );
            let greatest = Interval::from(slopes.iter().map(|slope| slope.lower()).fold(f64::NEG_INFINITY, f64::max));
            curvatures.extend(range.clone().zip(slopes.iter().map(|slope| Curvature::ReducedCost(greatest - slope))));
            for (factor, y) in self.problem.urns[tangent.urn].factors.iter().zip(&tangent.factors) {
                if let [outcome] = factor.outcomes[..] {
                    curvatures
                        .insert(outcome, Curvature::Factor { tangent: y.into(), exponent: (&factor.exponent).into() });
                }
            }
            urns.extend(table.outcomes.iter().any(|outcome| range.contains(outcome)).then(|| range.clone()));
        }
        Ok(table.list_unscreened_rows(&urns, |outcome| curvatures[&outcome], excess))
    }
}

/// Encloses the maximum of L − C on the urn of `tangent`, without the constant of C, which is `inequality`. Also
/// returns the slope of L − C in each outcome.
fn bound_urn<E: Enclosure>(
    problem: &ValidProblem,
    tangent: &Tangent,
    inequality: &Inequality,
    bits: u32,
) -> Result<(E, Vec<E>), CheckError> {
    let urn = problem.urns.get(tangent.urn).ok_or(CheckError::Malformed("an urn index is out of range"))?;
    let range = problem.ranges[tangent.urn].clone();
    let entropy_length = if urn.has_entropy { range.len() } else { 0 };
    require(tangent.factors.len() == urn.factors.len(), "a tangent needs one value for each factor")?;
    require(tangent.entropy.len() == entropy_length, "a tangent needs one value for each term of an entropy")?;
    require(tangent.factors.iter().chain(&tangent.entropy).all(Rational::is_positive), "a tangent is not positive")?;
    let convert = |value: &Rational| E::from_rational(value, bits);
    let (one, mut constants, mut slopes) = (convert(&Rational::ONE), Vec::new(), vec![E::zero(); range.len()]);
    for (factor, y) in urn.factors.iter().zip(&tangent.factors) {
        let (exponent, y) = (convert(&factor.exponent), convert(y));
        constants.push((y.ln() - &one) * &exponent);
        let slope = exponent / &y;
        factor.outcomes.iter().for_each(|outcome| slopes[outcome - range.start] += &slope);
    }
    if urn.has_entropy {
        let points: Vec<_> = tangent.entropy.iter().map(convert).map(|y| (y.ln(), y)).collect();
        // ln H is linearised at h = H(y). Unless h > 0, its logarithm and so the result are unbounded.
        let h = -E::sum(points.iter().map(|(ln, y)| ln.clone() * y));
        let surplus = E::sum(points.iter().map(|(_, y)| y.clone())) - &one;
        constants.push(h.ln() - &one + &(surplus / &h));
        slopes.iter_mut().zip(points).for_each(|(slope, (ln, _))| *slope -= &(ln / &h));
    }
    inequality.coefficients.range(range.clone()).for_each(|(outcome, a)| slopes[outcome - range.start] -= &convert(a));
    // The hull of the slopes contains the greatest.
    constants.extend(slopes.iter().cloned().reduce(|all, slope| all.hull(&slope)));
    Ok((E::sum(constants.into_iter()), slopes))
}
