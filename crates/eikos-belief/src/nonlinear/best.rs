//! The best worlds of a region that is not linear.

use super::{Nonlinear, Solution};
use crate::backend::Backend;
use crate::{Best, Error, Number, Rational, Region, TiedSet, UndecidedReason};
use eikos_nonlinear::{Goal, Translation};
use eikos_num::{Enclosure, Interval};

/// The widest enclosure of a weight that counts as one value.
pub(super) const MAX_WEIGHT_WIDTH: f64 = 2e-5;

impl Nonlinear<'_> {
    fn get_count(&self, outcome: usize) -> Rational {
        self.model().map().exponent(outcome) + Rational::from(self.model().evidence().count(outcome))
    }

    /// Returns the weight of each outcome, given those of the classes of `translation`. Within a class, and within an
    /// urn that is in none, they are in proportion to the counts. Without counts, `split_evenly` decides if they have
    /// a value.
    pub(super) fn expand_weights(
        &self,
        translation: &Translation,
        totals: &[Option<Interval>],
        split_evenly: bool,
    ) -> Vec<Option<Number>> {
        let space = self.model().space();
        let mut weights = vec![None; space.outcome_count()];
        let urns = space.ranges().iter().map(|urn| (Vec::from_iter(urn.clone()), Some(None)));
        for (class, total) in
            urns.chain(translation.classes.iter().cloned().zip(totals.iter().map(|total| total.map(Some))))
        {
            let sum: Rational = class.iter().map(|&outcome| self.get_count(outcome)).sum();
            for &outcome in &class {
                let share = match sum.is_positive() {
                    true => Some(self.get_count(outcome) / &sum),
                    false => (split_evenly || class.len() == 1 || total == Some(Some(Interval::ZERO)))
                        .then(|| Rational::from(class.len()).recip()),
                };
                weights[outcome] = share.zip(total).map(|(share, total)| match total {
                    None => share.into(),
                    Some(total) if share.is_one() => total.into(),
                    Some(total) => (total * Interval::from(&share)).into(),
                });
            }
        }
        weights
    }

    /// Returns the weights of the highest world that was found, approximately.
    pub(super) fn expand_witness(&self, solution: &Solution) -> Option<Vec<Number>> {
        let (translation, optimum) = &**solution;
        let weights: Vec<_> = optimum.proof.lower.as_ref()?.1.weights.iter().map(Interval::from).collect();
        let normalise = |urn: std::ops::Range<usize>| {
            let sum = weights[urn.clone()].iter().fold(Interval::ZERO, |sum, weight| sum + weight);
            weights[urn].iter().map(move |weight| Some(weight / sum))
        };
        let totals: Vec<_> = translation.problem.list_urn_ranges().into_iter().flat_map(normalise).collect();
        self.expand_weights(translation, &totals, true).into_iter().collect()
    }

    pub(super) fn enclose_best_worlds(&self, region: &Region) -> Result<Best, Error> {
        let is_observed = self.compute_shares().is_some_and(|shares| shares.iter().all(Option::is_some));
        if let Some(world) = self.find_saturated_world(&[]).filter(|world| is_observed && region.contains(world)) {
            return Ok(Best {
                attained: true,
                worlds: vec![world.into_iter().map(Number::from).collect()],
                tied_sets: Vec::new(),
            });
        }
        let solution = self.solve(region, Goal { finds_all_maximisers: true, ..Goal::default() })?;
        let (translation, optimum) = &*solution;
        if optimum.upper == f64::NEG_INFINITY {
            let to_tied_set = |world: crate::World| TiedSet {
                fixed: Vec::new(),
                example: world.iter().cloned().map(Number::from).collect(),
            };
            return Ok(Best {
                attained: true,
                worlds: Vec::new(),
                tied_sets: Vec::from_iter(self.find_witness(region)?.map(to_tied_set)),
            });
        }
        let example = self.expand_witness(&solution).ok_or(UndecidedReason::NonlinearGap)?;
        let candidates = translation.list_maximisers(optimum).ok_or(UndecidedReason::NonlinearGap)?;
        let mut totals = Vec::new();
        for (weight, class) in translation.classes.iter().enumerate() {
            let hull =
                candidates.iter().map(|maximisers| maximisers.values[weight]).reduce(|hull, range| hull.hull(&range));
            totals.push(hull.filter(|hull| hull.upper() - hull.lower() <= MAX_WEIGHT_WIDTH));
            // A weight with a count is fixed at a unique maximum, so a wide enclosure means two that may tie.
            if totals[weight].is_none()
                && (!self.model().evidence().is_fully_observed()
                    || class.iter().any(|&outcome| self.get_count(outcome).is_positive()))
            {
                return Err(UndecidedReason::NonlinearTie.into());
            }
        }
        let memberships: Vec<_> =
            candidates.iter().map(|maximisers| maximisers.are_in_region(translation, 0)).collect();
        let attained = match memberships[..] {
            [Some(first), ..] if memberships.iter().all(|&other| other == Some(first)) => first,
            _ if self.has_saturated_world(region)? == Some(true) => true,
            _ => return Err(UndecidedReason::NonlinearTie.into()),
        };
        let weights = self.expand_weights(translation, &totals, false);
        Ok(match weights.iter().cloned().collect() {
            Some(world) => Best { attained, worlds: vec![world], tied_sets: Vec::new() },
            None => {
                let fixed = weights
                    .into_iter()
                    .enumerate()
                    .filter_map(|(outcome, weight)| Some((vec![outcome], weight?)))
                    .collect();
                Best { attained, worlds: Vec::new(), tied_sets: vec![TiedSet { fixed, example }] }
            }
        })
    }
}
