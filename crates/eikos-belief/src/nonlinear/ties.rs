//! Suprema whose enclosures overlap. They are compared through what is proved of their maximisers.

use super::Nonlinear;
use crate::backend::Backend;
use crate::record::record_unchecked;
use crate::{Constraint, Error, Map, Proposition, Rational, Region, Term, UndecidedReason, World};
use eikos_check::Unchecked;
use eikos_nonlinear::{Goal, Optimum};

impl Nonlinear<'_> {
    fn record_tie(&self) {
        if self.model().is_checked() {
            record_unchecked(Unchecked::Tie);
        }
    }

    /// Returns the weights of each urn at the unconstrained maximum, or `None` for an urn on which all worlds tie.
    /// There is no result if that maximum has no closed form.
    pub(super) fn compute_shares(&self) -> Option<Vec<Option<Vec<Rational>>>> {
        let model = self.model();
        let compute_urn = |outcomes: &std::ops::Range<usize>| {
            let counts = Vec::from_iter(
                outcomes
                    .clone()
                    .map(|outcome| model.map().exponent(outcome) + Rational::from(model.evidence().count(outcome))),
            );
            let total: Rational = counts.iter().sum();
            total.is_positive().then(|| counts.iter().map(|count| count / &total).collect())
        };
        let has_closed_form = model.evidence().is_fully_observed() && !matches!(model.map(), Map::Entropy);
        has_closed_form.then(|| model.space().ranges().iter().map(compute_urn).collect())
    }

    /// Returns the unconstrained maximiser, if it is unique on the urns that `regions` mention.
    pub(super) fn find_saturated_world(&self, regions: &[&Region]) -> Option<Vec<Rational>> {
        let (space, shares) = (self.model().space(), self.compute_shares()?);
        let is_unique =
            |region: &&Region| region.outcomes().into_iter().all(|outcome| shares[space.urn_of(outcome)].is_some());
        if !shares.iter().all(Option::is_some) && !regions.iter().all(is_unique) {
            return None;
        }
        let complete = |(urn, shares): (&std::ops::Range<usize>, Option<Vec<Rational>>)| {
            shares.unwrap_or_else(|| World::centre(space)[urn.clone()].to_vec())
        };
        Some(space.ranges().iter().zip(shares).flat_map(complete).collect())
    }

    /// Returns whether `region` has an unconstrained maximiser, or `None` if those have no closed form.
    pub(super) fn has_saturated_world(&self, region: &Region) -> Result<Option<bool>, Error> {
        if let Some(world) = self.find_saturated_world(&[region]) {
            return Ok(Some(region.contains(&world)));
        }
        self.fix_shares(region).map(|saturated| Ok(!self.is_empty(&saturated)?)).transpose()
    }

    /// Returns the unconstrained maximisers in `region`, or `None` if those have no closed form.
    pub(super) fn fix_shares(&self, region: &Region) -> Option<Region> {
        let shares = self.compute_shares()?;
        let weights = self
            .model()
            .space()
            .ranges()
            .iter()
            .zip(shares)
            .flat_map(|(urn, shares)| urn.clone().zip(shares.into_iter().flatten()));
        let equations = weights.map(|(outcome, share)| Constraint::equal(Term::variable(outcome), share.into()).into());
        Some(region.and_all(equations))
    }

    /// Returns true if the maximisers of the closure of `region` are all proved to be in `inside`, and with
    /// `are_excluded` not in `region` itself.
    pub(super) fn are_maximisers_in(
        &self,
        region: &Region,
        inside: &Region,
        are_excluded: bool,
    ) -> Result<bool, Error> {
        let translation = self.translate(&[region, inside])?;
        let optimum = translation.maximise(0, Goal { finds_all_maximisers: true, ..Goal::default() });
        let candidates = translation.list_maximisers(&optimum).unwrap_or_default();
        let are_inside = |maximisers: &eikos_nonlinear::Maximisers| {
            maximisers.are_in_region(&translation, 1) == Some(true)
                && (!are_excluded || maximisers.are_in_region(&translation, 0) == Some(false))
        };
        Ok(!candidates.is_empty() && candidates.iter().all(are_inside))
    }

    /// Returns true if `u` is strictly above `v`, whose supremum is too close to tell apart.
    pub(super) fn break_tie(&self, u: &Region, v: &Region) -> Result<bool, Error> {
        self.record_tie();
        if self.has_saturated_world(v)? == Some(true) {
            Ok(false)
        } else if self.has_saturated_world(u)? == Some(true) || self.are_maximisers_in(v, u, true)? {
            Ok(true)
        } else if self.are_maximisers_in(u, v, false)? {
            Ok(false)
        } else {
            Err(UndecidedReason::NonlinearTie.into())
        }
    }

    /// Returns true if `u`, with its `optimum`, is proved to have the supremum of `v`.
    pub(super) fn have_equal_suprema(&self, (u, optimum): (&Region, &Optimum), v: &Region) -> Result<bool, Error> {
        let own: rustc_hash::FxHashSet<_> = u.conjuncts().iter().collect();
        if v.conjuncts().iter().all(|conjunct| own.contains(conjunct)) {
            let shared: rustc_hash::FxHashSet<_> = v.conjuncts().iter().collect();
            let rest =
                v.and(&Region::all(u.conjuncts().iter().filter(|conjunct| !shared.contains(conjunct)).cloned()).not());
            if self.maximise(&rest, optimum.lower - 1e-3).is_ok_and(|rest| rest.upper < optimum.lower) {
                return Ok(true);
            } else if self.are_maximisers_in(v, u, false)? {
                self.record_tie();
                return Ok(true);
            }
        }
        let is_saturated = |region| self.has_saturated_world(region).is_ok_and(|answer| answer == Some(true));
        Ok((is_saturated(u) && is_saturated(v)).then(|| self.record_tie()).is_some())
    }
}
