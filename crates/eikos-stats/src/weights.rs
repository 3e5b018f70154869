//! An estimate of every weight, quickly enough for a table of a million.

use std::convert::Infallible;

use eikos_belief::{Error, Model, Number, Rational, Term};
use rustc_hash::FxHashMap;

use crate::clusters::{CellMoments, RateSums};
use crate::design::Design;
use crate::exact::{compute_binomial_deviance, compute_binomial_tail};
use crate::extent::compute_weight_extents;
use crate::finding::PValue;
use crate::invert::find_end;
use crate::sample::to_likelihood_model;
use crate::{End, Estimate, Method, Procedure, anytime};

impl Procedure<'_> {
    /// How far the lower end for the first of two `counts` is below its share, or `None` if that end is 0.
    fn find_rate_margin(&self, counts: [u128; 2], sums: Option<RateSums>) -> Option<f64> {
        let counts = counts.map(|count| count as f64);
        let draw_count = counts[0] + counts[1];
        let shares = counts.map(|count| count / draw_count);
        let moments = sums.map(|sums| CellMoments::from_rate(counts, sums));
        let test = |distance: f64| {
            let weights = [(shares[0] - distance).max(0.0), shares[1] + distance];
            let mut design = Design::from_rate(counts, weights[0]);
            if let Some(moments) = &moments {
                design.scale(
                    &moments.compute_scaling(&design, compute_binomial_deviance(counts, weights)).design_effects,
                );
            }
            let counts = [design.counts[0], design.counts[1]];
            Ok::<_, Infallible>(if self.is_anytime {
                let ln_strength =
                    anytime::compute_ln_mixture(&design) + compute_binomial_deviance(counts, weights) / 2.0;
                PValue::new((-ln_strength).exp().min(1.0), Method::Anytime)
            } else {
                PValue::new(compute_binomial_tail(counts, weights), Method::ExactBinomial)
            })
        };
        let standard_error = (shares[0] * (counts[1] + 1.0)).sqrt() / (draw_count + 2.0);
        let Ok((margin, _)) =
            (counts[0] > 0.0).then(|| find_end(shares[0], standard_error, self.level.get() / 2.0, test))?;
        margin
    }

    /// An estimate of each outcome's weight.
    ///
    /// Each interval comes from the weight's own urn, as Clopper and Pearson's or as a confidence sequence. Under
    /// announcements it is cut to the values that they allow, and extended to the estimate. That is quick and
    /// conservative; [`Self::estimate`] uses them in full.
    ///
    /// # Errors
    /// As for [`Self::estimate`].
    pub fn estimate_weights(&self, model: &Model) -> Result<Vec<Estimate>, Error> {
        let model = &to_likelihood_model(model, &model.announced().relax_strict_constraints())?;
        let (space, evidence) = (model.space(), model.evidence());
        if !evidence.is_fully_observed() {
            return (0..space.outcome_count()).map(|outcome| self.estimate(model, &Term::variable(outcome))).collect();
        }
        let best = if model.announced().as_constant().is_some() { None } else { Some(model.best()?) };
        let extents = compute_weight_extents(model);
        let cluster_sums = self.clusters.map(|clusters| clusters.aggregate_by_outcome(space));
        let mut margins = FxHashMap::default();
        let mut find_margin = |counts: [u128; 2], sums: Option<RateSums>| match sums {
            None => *margins.entry(counts).or_insert_with(|| self.find_rate_margin(counts, None)),
            Some(_) => self.find_rate_margin(counts, sums),
        };
        let method = if self.is_anytime { Method::Anytime } else { Method::ExactBinomial };
        let mut estimates = Vec::with_capacity(space.outcome_count());
        for outcomes in space.ranges() {
            let draw_count: u128 = outcomes.clone().map(|outcome| u128::from(evidence.count(outcome))).sum();
            let denominator: Rational = outcomes.clone().map(|outcome| Rational::from(evidence.count(outcome))).sum();
            for outcome in outcomes.clone() {
                let (count, sums) = (evidence.count(outcome), cluster_sums.as_ref().map(|sums| sums[outcome]));
                let counts = [u128::from(count), draw_count - u128::from(count)];
                let share = count as f64 / draw_count as f64;
                let low = find_margin(counts, sums).map_or(0.0, |margin| share - margin);
                let high =
                    find_margin([counts[1], counts[0]], sums.map(RateSums::swap)).map_or(1.0, |margin| share + margin);
                let value = match &best {
                    Some(best) => best.common_weight(outcome).cloned(),
                    None => (draw_count > 0).then(|| (Rational::from(count) / &denominator).into()),
                };
                let (min, max) = extents.get(outcome).copied().unwrap_or((0.0, 1.0));
                let (low, high) = (low.clamp(min, max), high.clamp(min, max));
                let (low, high) = value.as_ref().map(Number::approx).map_or((low, high), |x| (low.min(x), high.max(x)));
                let create_end = |end: f64, extreme: u32| match end == f64::from(extreme) {
                    true => End::Extreme(Rational::from(extreme).into()),
                    false => End::Approximate(end),
                };
                let dispersion = sums.and_then(|sums| {
                    let counts = counts.map(|count| count as f64);
                    CellMoments::from_rate(counts, sums)
                        .compute_scaling(&Design::from_rate(counts, share), 1.0)
                        .dispersion
                });
                let (low, high) = (create_end(low, 0), create_end(high, 1));
                estimates.push(Estimate { value, low, high, level: self.level, method, dispersion });
            }
        }
        Ok(estimates)
    }
}
