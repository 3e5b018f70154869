//! The continuum under constraints that are not linear. A query whose regions are all linear is passed on.

mod best;
mod parameters;
mod range;
mod ties;

pub(crate) use self::range::{create_undefined_error, divide_exactly};
use crate::backend::Backend;
use crate::cache::Cache;
use crate::continuum::Continuum;
use crate::record::record_nonlinear_proof;
use crate::{
    Best, Error, Evidence, Map, Maximiser, Model, Number, Proposition, Rational, Region, Term, UndecidedReason, World,
};
use eikos_nonlinear::{Goal, Optimum, Translation};
use eikos_num::{Enclosure, Interval};
use std::sync::Arc;

/// The widest enclosure, relative to 1 or its own size, that is given as a figure.
const MAX_RELATIVE_GAP: f64 = 1e-6;

/// A region as a problem, with the bounds on its supremum.
pub(crate) type Solution = Arc<(Translation, Optimum)>;

/// The solution of each region, keyed by its conjuncts and by whether it locates all maximisers.
pub(crate) type SolutionCache = Cache<(Vec<Region>, bool), Solution>;

pub(crate) struct Nonlinear<'a> {
    pub linear: Continuum<'a>,
    pub cache: &'a SolutionCache,
}

/// Returns the enclosure of the height of `first` less that of `second`, or `None` if an end is infinite.
fn subtract_heights(first: &Optimum, second: &Optimum) -> Option<Interval> {
    let difference = Interval::new(first.lower, first.upper) - Interval::new(second.lower, second.upper);
    difference.endpoints().map(|_| difference)
}

impl Nonlinear<'_> {
    fn model(&self) -> &Model {
        self.linear.model
    }

    fn translate(&self, regions: &[&Region]) -> Result<Translation, UndecidedReason> {
        Translation::new(self.model().space(), self.model().map(), self.model().evidence(), regions)
    }

    fn solve(&self, region: &Region, goal: Goal) -> Result<Solution, UndecidedReason> {
        let compute = |_: &_| {
            let translation = self.translate(&[region])?;
            let optimum = translation.maximise(0, goal);
            Ok(Arc::new((translation, optimum)))
        };
        let key = (region.conjuncts().to_vec(), goal.finds_all_maximisers);
        match goal.cutoff {
            f64::NEG_INFINITY => self.cache.get_or_compute(key, 8 * self.model().space().outcome_count(), compute),
            _ => compute(&key),
        }
    }

    /// Bounds the supremum on `region`, down to `cutoff`, and records the proof.
    fn maximise(&self, region: &Region, cutoff: f64) -> Result<Optimum, UndecidedReason> {
        let optimum = self.solve(region, Goal { cutoff, ..Goal::default() })?.1.clone();
        if self.model().is_checked() {
            record_nonlinear_proof(&optimum.proof);
        }
        Ok(optimum)
    }

    /// Searches `region` for any world, whatever its plausibility.
    fn search_worlds(&self, region: &Region) -> Result<(Translation, Optimum), UndecidedReason> {
        let translation = Translation::new(self.model().space(), &Map::Uniform, &Evidence::default(), &[region])?;
        let optimum = translation.maximise(0, Goal::default());
        let is_decided = optimum.lower.is_finite() || optimum.upper == f64::NEG_INFINITY;
        if is_decided { Ok((translation, optimum)) } else { Err(UndecidedReason::NonlinearGap) }
    }

    /// Returns log₁₀(sup `u` / sup `v`), where at least one has no world with a positive plausibility.
    fn compare_zero_suprema(
        &self,
        (u, first): (&Region, &Optimum),
        (v, second): (&Region, &Optimum),
    ) -> Result<Number, Error> {
        Ok(match [first, second].map(|optimum| (optimum.lower.is_finite(), optimum.upper == f64::NEG_INFINITY)) {
            [(true, _), (_, true)] => Number::Infinity,
            [(_, true), (true, _)] => Number::NegativeInfinity,
            [(_, true), (_, true)] if self.is_empty(u)? => Number::NegativeInfinity,
            [(_, true), (_, true)] if self.is_empty(v)? => Number::Infinity,
            [(_, true), (_, true)] => Rational::ZERO.into(),
            _ => return Err(UndecidedReason::NonlinearGap.into()),
        })
    }
}

impl Backend for Nonlinear<'_> {
    fn find_witness(&self, region: &Region) -> Result<Option<World>, Error> {
        if region.is_linear() {
            return self.linear.find_witness(region);
        }
        let (space, centre) = (self.model().space(), World::centre(self.model().space()));
        if region.contains(&centre) {
            return Ok(Some(centre));
        }
        let (translation, optimum) = self.search_worlds(region)?;
        let Some((_, witness)) = &optimum.proof.lower else { return Ok(None) };
        let mut weights = centre.to_vec();
        for (class, weight) in translation.classes.iter().zip(&witness.weights) {
            class.iter().for_each(|&outcome| weights[outcome] = weight / Rational::from(class.len()));
        }
        for urn in space.ranges() {
            let sum: Rational = weights[urn.clone()].iter().sum();
            weights[urn.clone()].iter_mut().for_each(|weight| *weight /= &sum);
        }
        if region.contains(&weights) {
            Ok(Some(World::new(space, weights)?))
        } else {
            Err(UndecidedReason::IrrationalWitness.into())
        }
    }

    fn is_empty(&self, region: &Region) -> Result<bool, Error> {
        if region.is_linear() {
            return self.linear.is_empty(region);
        } else if !crate::record::keeps_proofs() && region.contains(&World::centre(self.model().space())) {
            return Ok(false);
        }
        let (_, optimum) = self.search_worlds(region)?;
        if self.model().is_checked() {
            record_nonlinear_proof(&optimum.proof);
        }
        Ok(!optimum.lower.is_finite())
    }

    fn exceeds(&self, u: &Region, v: &Region) -> Result<bool, Error> {
        if u.is_linear() && v.is_linear() {
            return self.linear.exceeds(u, v);
        }
        let first = self.maximise(u, f64::NEG_INFINITY)?;
        if first.upper == f64::NEG_INFINITY {
            return Ok(!self.is_empty(u)?
                && self.maximise(v, f64::NEG_INFINITY)?.lower == f64::NEG_INFINITY
                && self.is_empty(v)?);
        }
        let second = self.maximise(v, first.lower - 1e-3 * (1.0 - first.lower.min(0.0)))?;
        if first.lower > second.upper || second.lower > first.upper {
            return Ok(first.lower > second.upper);
        }
        self.break_tie(u, v)
    }

    fn log10_ratio(&self, u: &Region, v: &Region) -> Result<Number, Error> {
        if u.is_linear() && v.is_linear() {
            return self.linear.log10_ratio(u, v);
        } else if !crate::record::keeps_proofs()
            && self.find_saturated_world(&[u, v]).is_some_and(|world| u.contains(&world) && v.contains(&world))
        {
            return Ok(Rational::ZERO.into());
        }
        let (first, second) = (self.maximise(u, f64::NEG_INFINITY)?, self.maximise(v, f64::NEG_INFINITY)?);
        let Some(difference) = subtract_heights(&first, &second) else {
            return self.compare_zero_suprema((u, &first), (v, &second));
        };
        if difference.sign().is_none() && self.have_equal_suprema((u, &first), v)? {
            return Ok(Rational::ZERO.into());
        } else if difference.upper() - difference.lower() > MAX_RELATIVE_GAP * difference.lower().abs().max(1.0) {
            return Err(UndecidedReason::NonlinearGap.into());
        }
        Ok((difference / Interval::from(10.0).ln()).into())
    }

    fn has_zero_plausibility(&self, region: &Region) -> Result<bool, Error> {
        if region.is_linear() {
            return self.linear.has_zero_plausibility(region);
        }
        match &self.solve(region, Goal::default())?.1 {
            optimum if optimum.lower.is_finite() => Ok(false),
            optimum if optimum.upper == f64::NEG_INFINITY => Ok(!self.is_empty(region)?),
            _ => Err(UndecidedReason::NonlinearGap.into()),
        }
    }

    fn find_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        if region.is_linear() {
            return self.linear.find_maximiser(region);
        }
        let Best { attained, worlds, tied_sets } = self.find_best_worlds(region)?;
        let world = worlds.into_iter().chain(tied_sets.into_iter().map(|tied_set| tied_set.example)).next();
        Ok(world.map(|world| Maximiser { world, attained, active_constraints: Vec::new() }))
    }

    fn approximate_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        if region.is_linear() {
            return self.linear.approximate_maximiser(region);
        }
        match self.expand_witness(&self.solve(region, Goal::default())?) {
            Some(world) => Ok(Some(Maximiser { world, attained: true, active_constraints: Vec::new() })),
            None => self.find_maximiser(region),
        }
    }

    fn find_best_worlds(&self, region: &Region) -> Result<Best, Error> {
        match (region.is_linear(), self.model().space().has_parameters()) {
            (true, _) => self.linear.find_best_worlds(region),
            (false, true) => self.enclose_best_parameters(region),
            (false, false) => self.enclose_best_worlds(region),
        }
    }

    fn is_plausible(&self, part: &Region, whole: &Region, k: &Rational) -> Result<bool, Error> {
        if part.is_linear() && whole.is_linear() {
            return self.linear.is_plausible(part, whole, k);
        } else if k.is_one() {
            return Ok(!self.exceeds(&whole.and(&part.not()), part)?);
        }
        let threshold = -(Interval::from(k).ln() / Interval::from(10.0).ln());
        let order = self.log10_ratio(part, whole)?.compare(&threshold.into());
        Ok(order.ok_or(UndecidedReason::NonlinearTie)?.is_gt())
    }

    fn maximise_term(&self, term: &Term, region: &Region, k: &Rational) -> Result<Number, Error> {
        if region.is_linear() {
            self.linear.maximise_term(term, region, k)
        } else {
            self.model().maximise_ratio(&term.clone().into(), k)
        }
    }

    fn maximise_ratio(&self, ratio: &crate::Ratio, region: &Region, k: &Rational) -> Result<Number, Error> {
        match (k.is_one(), self.model().space().has_parameters()) {
            (false, _) => self.find_range_end(ratio, region, k),
            (true, true) => self.maximise_identified_set(ratio, region),
            (true, false) => self.maximise_at_best_worlds(ratio, region),
        }
    }
}
