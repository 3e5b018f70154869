//! Builds a rational world of a region, near its supremum.

use super::Failure;
use super::translate::Translation;
use crate::continuum::Continuum;
use crate::continuum::branch_and_bound::Supremum;
use crate::{Constraint, Proposition, Rational, Region, Term, UndecidedReason, World};
use eikos_check::{HullMembership, Witness};
use eikos_num::Interval;
use eikos_space::{Hull, Point, SignOracle};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

/// Hulls, each with the side of it that some world is on.
type HullEvidence = Vec<(Arc<Hull>, HullMembership)>;

/// A rational point that keeps the evidence for each hull that it is tested against.
struct RecordingPoint<'a> {
    point: Point<'a>,
    weights: &'a [Rational],
    hulls: RefCell<HullEvidence>,
}

fn to_membership(coefficients: impl IntoIterator<Item = Rational>) -> HullMembership {
    HullMembership::Inside(coefficients.into_iter().enumerate().filter(|(_, share)| !share.is_zero()).collect())
}

impl SignOracle for RecordingPoint<'_> {
    fn bounds(&self) -> &[Interval] {
        self.point.bounds()
    }

    fn exact_sign(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        self.point.exact_sign(term)
    }

    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        let mut hulls = self.hulls.borrow_mut();
        let index = hulls.iter().position(|(other, _)| Arc::ptr_eq(hull, other)).unwrap_or_else(|| {
            let outside = || HullMembership::Outside(hull.find_separating_direction(self.weights).unwrap_or_default());
            hulls.push((hull.clone(), hull.find_coefficients(self.weights).map_or_else(outside, to_membership)));
            hulls.len() - 1
        });
        Ok(matches!(hulls[index].1, HullMembership::Inside(_)))
    }
}

impl Translation<'_> {
    /// Returns the world `weights` as a witness of `region`, which must be translated, or `None` if it is outside.
    /// `hulls` is the evidence that is already known.
    pub fn to_witness(&self, region: &Region, weights: &[Rational], hulls: HullEvidence) -> Option<Witness> {
        let point = RecordingPoint { point: Point::new(weights), weights, hulls: hulls.into() };
        (!weights.iter().any(Rational::is_negative) && region.contains_point(&point) == Ok(true)).then_some(())?;
        let hulls = point.hulls.into_inner().into_iter();
        let hulls = hulls.filter_map(|(hull, side)| Some((self.find_hull(&hull).ok()?, side))).collect();
        Some(Witness::World { weights: weights.to_vec(), hulls })
    }
}

/// Returns the maximiser of `supremum`, rounded at a precision of `bits`, with its coefficients in the imposed hulls.
fn round_supremum(supremum: &Supremum, bits: u32) -> Result<(Vec<Rational>, HullEvidence), UndecidedReason> {
    let (mut weights, mut hulls) = (vec![Rational::ZERO; supremum.cell_optimum.locations.len()], Vec::new());
    for subproblem in &supremum.cell_optimum.subproblems {
        let mut point = subproblem.optimum.round_maximiser(bits)?;
        // The coefficients of the hulls are the last variables.
        for hull in subproblem.cell.hulls.iter().rev() {
            let coefficients = point.split_off(point.len() - hull.vertex_count());
            if !coefficients.iter().any(Rational::is_negative) {
                hulls.push((hull.clone(), to_membership(coefficients)));
            }
        }
        subproblem.outcomes.iter().zip(point).for_each(|(&outcome, x)| weights[outcome] = x);
    }
    Ok((weights, hulls))
}

impl Continuum<'_> {
    /// Returns a world of `region` whose plausibility agrees with `supremum` to at least three quarters of `bits`.
    pub(super) fn build_witness(
        &self,
        translation: &Translation,
        region: &Region,
        supremum: &Supremum,
        bits: u32,
    ) -> Result<Witness, Failure> {
        let (rounded, hulls) = round_supremum(supremum, bits)?;
        if let Some(witness) = translation.to_witness(region, &rounded, hulls) {
            return Ok(witness);
        }
        // A step of δ towards a world of the cell repairs its strict constraints, and costs each weight at most 1 − δ.
        let inside = self.find_cell_witness(&supremum.cell).ok_or(Failure::Rejected)?;
        let [short_step, long_step] = [bits, bits * 3 / 4].map(|bits| Rational::from(2).pow(-i64::from(bits)));
        let take_step = |step: &Rational| {
            let weights: Vec<_> = rounded.iter().zip(&inside).map(|(x, target)| x + (target - x) * step).collect();
            translation.to_witness(region, &weights, Vec::new())
        };
        if let Some(witness) = take_step(&short_step).or_else(|| take_step(&long_step)) {
            return Ok(witness);
        }
        let world = self.find_world_nearby(region, supremum, &rounded, &long_step)?.ok_or(Failure::Rejected)?;
        translation.to_witness(region, &world, Vec::new()).ok_or(Failure::Rejected)
    }

    /// Searches `region` for a world whose observed weights are within a relative `radius` of those of `centre`. The
    /// maximiser is in the closure of the region, so there is one if `centre` is accurate.
    fn find_world_nearby(
        &self,
        region: &Region,
        supremum: &Supremum,
        centre: &[Rational],
        radius: &Rational,
    ) -> Result<Option<World>, UndecidedReason> {
        let mut sides = Vec::new();
        for subproblem in &supremum.cell_optimum.subproblems {
            for feature in &subproblem.features {
                let term = Term::sum_of(feature.outcomes.iter().copied());
                let has_count = subproblem.optimum.program().objective.counts[feature.variable].is_positive();
                let value = term.evaluate_exact(centre);
                let distance = if has_count { &value * radius } else { radius.clone() };
                sides.push(Constraint::at_most((&value - &distance).into(), term.clone()).into());
                sides.push(Constraint::at_most(term, (value + distance).into()).into());
            }
        }
        region.and_all(sides.into_iter().chain(supremum.cell.regions.iter().cloned())).find_witness(self.model.space())
    }
}
