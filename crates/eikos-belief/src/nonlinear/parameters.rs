//! The values of terms at the best worlds of a model with parameters, which the data may not identify.

use super::Nonlinear;
use super::best::MAX_WEIGHT_WIDTH;
use crate::backend::Backend;
use crate::{
    Best, Condition, Error, Map, Model, NonlinearAtom, Number, Proposition, Ratio, Rational, Region, Relation,
};
use crate::{Term, TiedSet, UndecidedReason, Worlds};
use eikos_nonlinear::Goal;
use eikos_num::{Enclosure, Interval};
use eikos_solve::Sense;

/// The radii, relative to a value or to 0.1, outside which all worlds are tried for being lower than the best.
const EXCLUSION_RADII: [f64; 2] = [2e-6, 1e-4];
/// The maximum number of boxes for one side of one radius.
const MAX_BOXES: usize = 1500;

fn is_closed(region: &Region) -> bool {
    let get_sense = |conjunct: &Region| match conjunct.as_nonlinear().as_deref() {
        Some(NonlinearAtom::Comparison { sense, .. }) => Some(*sense),
        _ => conjunct.as_constraint().map(|constraint| constraint.sense),
    };
    region.conjuncts().iter().all(|conjunct| get_sense(conjunct).is_some_and(|sense| sense != Sense::Less))
}

impl Nonlinear<'_> {
    /// Returns the weights that the boxes of the search fix for all best worlds.
    fn list_located_weights(&self, region: &Region) -> Result<Vec<Option<Number>>, Error> {
        let (translation, optimum) = &*self.solve(region, Goal { finds_all_maximisers: true, ..Goal::default() })?;
        let candidates = translation.list_maximisers(optimum).unwrap_or_default();
        let locate = |weight: usize| {
            let hull =
                candidates.iter().map(|maximisers| maximisers.values[weight]).reduce(|hull, range| hull.hull(&range));
            hull.filter(|hull| hull.upper() - hull.lower() <= MAX_WEIGHT_WIDTH / 10.0)
        };
        Ok(self.expand_weights(translation, &Vec::from_iter((0..translation.classes.len()).map(locate)), false))
    }

    /// Returns the value of `ratio` at the best worlds, if every world with another value is proved to be lower.
    fn isolate_best_value(&self, ratio: &Ratio, region: &Region) -> Result<Option<Number>, Error> {
        let (solution, space) = (self.solve(region, Goal::default())?, self.model().space());
        let world = self.expand_witness(&solution).ok_or(UndecidedReason::NonlinearGap)?;
        let (value, lower) = (ratio.evaluate(&Vec::from_iter(world.iter().map(Number::approx))), solution.1.lower);
        let cutoff = lower - 1e-13 * (1.0 - lower);
        let goal = Goal { cutoff, sufficient: cutoff, max_boxes: MAX_BOXES, ..Goal::default() };
        let is_excluded = |relation: Relation, bound: f64| {
            let Some(bound) = Rational::from_f64(bound) else { return Ok(false) };
            let outside = region.and(&ratio.compare(space, relation, &bound.into())?);
            Ok::<_, Error>(self.solve(&outside, goal)?.1.upper < lower)
        };
        let extent = ratio.as_linear().map(|term| space.bound_term(term));
        let extent = extent.map(|(lower, upper)| Interval::from(&lower).hull(&(&upper).into()));
        for radius in EXCLUSION_RADII.map(|radius| radius * value.abs().max(0.1)) {
            if is_excluded(Relation::Greater, value + radius)? && is_excluded(Relation::Less, value - radius)? {
                let values = Interval::new(value - radius, value + radius);
                return Ok(Some(extent.map_or(values, |extent| values.intersection(&extent)).into()));
            }
        }
        Ok(None)
    }

    /// Returns the model in which the best worlds of `region` are all that remain, if they have the observed shares.
    fn restrict_to_shares(&self, region: &Region) -> Result<Option<Model>, Error> {
        let Some(saturated) = self.fix_shares(region) else { return Ok(None) };
        Model::new(self.model().space().clone(), Worlds::Simplex, Map::Uniform)?.announce(&saturated)
    }

    /// Returns the value of `ratio` if all the best worlds are proved to share it, given their `located` weights.
    fn find_common_value(
        &self,
        ratio: &Ratio,
        region: &Region,
        located: &[Option<Number>],
    ) -> Result<Option<Number>, Error> {
        if ratio.outcomes().all(|outcome| located[outcome].is_some()) {
            let weights = Vec::from_iter(
                located.iter().map(|weight| weight.as_ref().map_or(Interval::ZERO, Number::to_interval)),
            );
            let [numerator, denominator] =
                [ratio.numerator(), ratio.denominator()].map(|polynomial| polynomial.evaluate(&weights));
            match ratio.as_linear() {
                Some(_) if numerator == Interval::ZERO => return Ok(Some(Rational::ZERO.into())),
                _ if denominator.sign().is_some_and(|sign| sign.is_ne()) => {
                    return Ok(Some((numerator / denominator).into()));
                }
                _ => {}
            }
        }
        self.isolate_best_value(ratio, region)
    }

    /// Returns the supremum of `ratio` over the best worlds of `region`.
    pub(super) fn maximise_identified_set(&self, ratio: &Ratio, region: &Region) -> Result<Number, Error> {
        if let Some(value) = self.find_common_value(ratio, region, &self.list_located_weights(region)?)? {
            return Ok(value);
        }
        self.restrict_to_shares(region)?.ok_or(UndecidedReason::NonlinearTie)?.maximise_ratio(ratio, &2.into())
    }

    /// Returns the best world, or the tied set if some weight is proved to differ between best worlds.
    pub(super) fn enclose_best_parameters(&self, region: &Region) -> Result<Best, Error> {
        let (solution, space) = (self.solve(region, Goal::default())?, self.model().space());
        if solution.1.upper == f64::NEG_INFINITY {
            return self.enclose_best_worlds(region);
        }
        let example = self.expand_witness(&solution).ok_or(UndecidedReason::NonlinearGap)?;
        let saturated = if solution.1.upper >= 0.0 { self.restrict_to_shares(region)? } else { None };
        if saturated.is_none() && !is_closed(region) && !self.are_maximisers_in(region, region, false)? {
            return Err(UndecidedReason::NonlinearTie.into());
        }
        let mut weights = self.list_located_weights(region)?;
        for (urn, shares) in
            space.ranges().iter().zip(saturated.as_ref().and(self.compute_shares()).unwrap_or_default())
        {
            urn.clone()
                .zip(shares.into_iter().flatten())
                .for_each(|(outcome, share)| weights[outcome] = Some(share.into()));
        }
        let mut is_tied = false;
        for outcome in (0..space.observable().outcome_count()).chain(space.list_parameters()) {
            let weight = Ratio::from(Term::variable(outcome));
            if weights[outcome].is_none() {
                weights[outcome] = self.isolate_best_value(&weight, region)?;
            }
            if weights[outcome].is_none() && !is_tied {
                let tied = saturated.as_ref().ok_or(UndecidedReason::NonlinearTie)?;
                let has_side = |relation, offset: f64| {
                    let bound = Rational::from_f64(example[outcome].approx() + offset).unwrap_or_default();
                    let side = tied.announced().and(&weight.compare(space, relation, &bound.into())?);
                    Ok::<_, Error>(self.is_empty(&side) == Ok(false))
                };
                is_tied =
                    has_side(Relation::Greater, MAX_WEIGHT_WIDTH)? || has_side(Relation::Less, -MAX_WEIGHT_WIDTH)?;
            }
        }
        let complement = |weight: &Number| Number::from(Interval::from(1.0) - weight.to_interval());
        space
            .list_parameters()
            .for_each(|parameter| weights[parameter + 1] = weights[parameter].as_ref().map(complement));
        if let Some(world) = weights.iter().cloned().collect() {
            return Ok(Best { attained: true, worlds: vec![world], tied_sets: Vec::new() });
        } else if !is_tied {
            return Err(UndecidedReason::NonlinearTie.into());
        }
        let fixed =
            weights.into_iter().enumerate().filter_map(|(outcome, weight)| Some((vec![outcome], weight?))).collect();
        Ok(Best { attained: true, worlds: Vec::new(), tied_sets: vec![TiedSet { fixed, example }] })
    }
}
