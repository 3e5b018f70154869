//! Resampling from the least favourable null worlds that the data leave plausible. Each resample is fitted under the
//! constraints themselves, so the tail includes the bias that their curvature causes.

use eikos_nonlinear::Refitter;

use super::{CurvedNull, MIN_LINEARISED_COUNT};
use crate::design::{Design, Row};
use crate::finding::PValue;
use crate::resample::{self, CountExceedances, Resolution, SELECTION_CUTOFF};
use crate::solver::Lanes;
use crate::tail::bound_uniformly;

/// The error of the height at which a fit stops, relative to the observed statistic if that is below 1.
pub(super) const TOLERANCE: f64 = 2e-4;
/// The multiply-adds of one resample's fit count this many times against the budget, since they are not vectorised.
const SCALAR_COST: u64 = 4;

struct RefitCounter<'a> {
    null: &'a mut Refitter,
    alternative: Option<&'a mut Refitter>,
    start: Option<&'a [f64]>,
    statistic: f64,
    exceedances: f64,
    initial_work: u64,
}

impl RefitCounter<'_> {
    /// Whether the G² of `counts` reaches the observed one. A fit that fails can only raise the p-value.
    fn is_exceedance(&mut self, counts: &[f64]) -> bool {
        let tolerance = TOLERANCE * self.statistic.min(1.0);
        let reaches = |deviance: f64| deviance >= self.statistic - 10.0 * tolerance;
        let Some((null_world, null_height)) = self.null.fit_from(self.start, counts, tolerance) else { return true };
        let start = self.start.map(|_| &null_world[..]);
        let mut fit_alternative =
            || self.alternative.as_mut().and_then(|alternative| alternative.fit_from(start, counts, tolerance));
        reaches(-2.0 * null_height) && fit_alternative().is_none_or(|(_, height)| reaches(2.0 * (height - null_height)))
    }
}

impl CountExceedances for RefitCounter<'_> {
    fn add(&mut self, counts: &[Lanes], probabilities: &[f64]) {
        for (lane, probability) in probabilities.iter().enumerate() {
            if self.is_exceedance(&Vec::from_iter(counts.iter().map(|lanes| lanes.0[lane]))) {
                self.exceedances += probability;
            }
        }
    }

    fn flush(&mut self) -> f64 {
        self.exceedances
    }

    fn count_operations(&self) -> u64 {
        let operation_count = self.null.count_operations()
            + self.alternative.as_ref().map_or(0, |alternative| alternative.count_operations());
        SCALAR_COST * operation_count as u64 - self.initial_work
    }
}

impl CurvedNull {
    /// The best null world of `counts` in which every inequality that they leave near its boundary binds, and then the
    /// best null world itself unless that is surely less favourable.
    fn select_worlds(&mut self, counts: &[f64]) -> Vec<Vec<f64>> {
        let Some((world, _)) = self.null.fit(counts, TOLERANCE) else { return Vec::new() };
        let (shares, tangents) =
            (self.design.compute_smoothed_shares(), self.null.linearise(&world, &vec![0.0; world.len()]));
        let inequalities: Vec<_> =
            tangents.iter().zip(&self.design.rows).filter(|(tangent, _)| !tangent.is_equality).collect();
        let cutoff = SELECTION_CUTOFF + (inequalities.len().max(1) as f64).ln();
        let compute_deviance = |(tangent, row): &(&eikos_nonlinear::Tangent, &Row)| {
            let row = Row { entries: tangent.gradient.clone(), ..(*row).clone() };
            tangent.value.powi(2)
                / self.design.compute_variance(&row, &world).max(self.design.compute_variance(&row, &shares))
        };
        let near: Vec<_> = inequalities.iter().filter(|entry| compute_deviance(entry) < cutoff).collect();
        if near.iter().all(|entry| compute_deviance(entry) < TOLERANCE) {
            return vec![world];
        }
        let variables: Vec<_> = near.iter().map(|(tangent, _)| tangent.variable).collect();
        let selected = self.null.bind_constraints(&variables).and_then(|mut refitter| refitter.fit(counts, TOLERANCE));
        // Binding an assumption can shrink the tail.
        let keeps_best = selected.is_none() || near.iter().any(|(_, row)| row.is_assumed);
        selected.map(|fit| fit.0).into_iter().chain(keeps_best.then_some(world)).collect()
    }

    /// The tail of `statistic` among resamples from `world`, each fitted from `start`.
    pub(super) fn estimate_tail(
        &mut self,
        world: &[f64],
        start: Option<&[f64]>,
        statistic: f64,
        resolution: Resolution,
    ) -> PValue {
        let (null, alternative) = (&mut self.null, self.alternative.as_mut());
        let mut counter = RefitCounter { null, alternative, start, statistic, exceedances: 0.0, initial_work: 0 };
        counter.initial_work = counter.count_operations();
        resample::estimate_tail(
            &self.design,
            world,
            &[],
            &mut counter,
            resample::compute_seed(&self.design),
            resolution,
        )
    }

    /// The greatest tail of `statistic` among the selected worlds, or `None` if no fit converges or it is negligible.
    pub(super) fn resample(&mut self, statistic: f64, mut resolution: Resolution) -> Option<PValue> {
        if !resample::is_resolvable(&self.design, bound_uniformly(statistic, self.design.dimension()), resolution) {
            return None;
        }
        // Urns are similar if the same constraints treat them alike, whatever the gradients at this world.
        let to_signs = |row: &Row| Row {
            entries: row.entries.iter().map(|&(cell, a)| (cell, a.signum())).collect(),
            ..row.clone()
        };
        let structure = Design { rows: self.design.rows.iter().map(to_signs).collect(), ..self.design.clone() };
        let (seed, mut greatest) = (resample::compute_seed(&self.design), None);
        for counts in resample::list_variant_counts(&structure, seed).into_iter().rev() {
            let counts: Vec<_> = counts.iter().map(|count| count.max(MIN_LINEARISED_COUNT / 10.0)).collect();
            for world in self.select_worlds(&counts) {
                let p_value = self.estimate_tail(&world, None, statistic, resolution);
                resolution.incumbent = resolution.incumbent.max(p_value.p);
                greatest = Some(p_value.max(greatest));
                if resolution.is_settled() {
                    return greatest;
                }
            }
        }
        greatest
    }
}
