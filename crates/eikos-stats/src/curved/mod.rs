//! The p-value of a conjunction that involves a constraint which is not linear: exact for one odds ratio, by the χ²
//! limit where the constraints are nearly flat within the sampling error, and otherwise by resampling with refits.

mod conditioning;
mod odds_ratio;
mod parameters;
mod refit;

use eikos_belief::{Error, Map, Model, Proposition, Region};
use eikos_nonlinear::{Refitter, Tangent, Translation};

pub(crate) use self::conditioning::condition_on_rows;
use crate::calibrate::{Calibrated, locate_world};
use crate::design::{Design, Row, RowKind};
use crate::finding::PValue;
use crate::rank::compute_rank;
use crate::resample::Resolution;
use crate::{Clusters, tail};

/// The limit serves while a constraint's gradient changes by at most this fraction within one standard error.
const MAX_CURVATURE: f64 = 0.3;
/// The least count of a cell in the fit at which constraints are linearised. It keeps their gradients from being 0.
const MIN_LINEARISED_COUNT: f64 = 0.25;
/// The error of the height at which that fit stops. Its constraints must hold closely for their rank to show.
const PRECISE_TOLERANCE: f64 = 1e-12;

/// A null and its assumptions, on the classes of outcomes that they distinguish.
struct CurvedNull {
    /// Its rows are the tangents at a null world.
    design: Design,
    tangents: Vec<Tangent>,
    null: Refitter,
    /// The assumptions alone, if there are any.
    alternative: Option<Refitter>,
}

impl CurvedNull {
    fn new(model: &Model, null: &Region, assumed: &Region) -> Option<Self> {
        let (space, evidence) = (model.space(), model.evidence());
        let translation = Translation::new(space, &Map::Uniform, evidence, &[&null.and(assumed), assumed]).ok()?;
        let urns = translation.problem.list_urn_ranges();
        let urn_indices: Vec<_> = urns.iter().enumerate().flat_map(|(index, urn)| vec![index; urn.len()]).collect();
        let mut counts = Vec::from_iter(
            translation
                .classes
                .iter()
                .map(|class| class.iter().map(|&outcome| evidence.count(outcome) as f64).sum::<f64>()),
        );
        counts.resize(urn_indices.len(), 0.0);
        let mut outcome_cells: Vec<_> = translation
            .classes
            .iter()
            .enumerate()
            .flat_map(|(cell, class)| class.iter().map(move |&outcome| (outcome, cell)))
            .collect();
        outcome_cells.sort_unstable();
        let draw_counts = urns.iter().map(|urn| counts[urn.clone()].iter().sum()).collect();
        let design =
            Design { urns, draw_counts, counts, urn_indices, rows: Vec::new(), outcome_cells, is_truncated: false };
        let alternative = if assumed.as_constant().is_some() { None } else { Some(translation.create_refitter(1)?) };
        let mut curved = Self { design, tangents: Vec::new(), null: translation.create_refitter(0)?, alternative };
        if !space.has_parameters() {
            curved.linearise()?;
        }
        Some(curved)
    }

    fn compute_standard_errors(&self, weights: &[f64]) -> Vec<f64> {
        let get_draw_count = |cell: usize| self.design.draw_counts[self.design.urn_indices[cell]].max(1.0);
        weights
            .iter()
            .enumerate()
            .map(|(cell, weight)| (weight * (1.0 - weight).max(0.0) / get_draw_count(cell)).sqrt())
            .collect()
    }

    /// Sets the tangents, and the rows of the design, at the best null world of the counts.
    fn linearise(&mut self) -> Option<()> {
        let counts: Vec<_> = self.design.counts.iter().map(|count| count.max(MIN_LINEARISED_COUNT)).collect();
        let (world, _) = self.null.fit(&counts, PRECISE_TOLERANCE)?;
        let errors = self.compute_standard_errors(&world);
        let assumed =
            self.alternative.as_ref().map_or_else(Vec::new, |alternative| alternative.linearise(&world, &errors));
        self.tangents = self.null.linearise(&world, &errors);
        let to_row = |tangent: &Tangent| {
            let bound = tangent.gradient.iter().map(|&(cell, a)| a * world[cell]).sum::<f64>() - tangent.value;
            let kind = if tangent.is_equality { RowKind::Equality } else { RowKind::Inequality };
            let is_assumed = assumed
                .iter()
                .any(|other| (other.variable, other.is_equality) == (tangent.variable, tangent.is_equality));
            Row { entries: tangent.gradient.clone(), bound, kind, is_assumed }
        };
        self.design.rows = self.tangents.iter().map(to_row).collect();
        // An assumed inequality that the null makes an equation is still a boundary of the alternative.
        let is_tightened = |other: &&Tangent| {
            !other.is_equality
                && self.tangents.iter().any(|tangent| tangent.variable == other.variable && tangent.is_equality)
        };
        self.design.rows.extend(assumed.iter().filter(is_tightened).map(to_row));
        Some(())
    }

    /// The χ² p-value, if the tangents have that limit and stand for the constraints.
    fn compute_limit(&self, statistic: f64) -> Option<PValue> {
        let (design, shares) = (&self.design, self.design.compute_smoothed_shares());
        let compute_square =
            |(tangent, row): (&Tangent, &Row)| tangent.gradient_change.powi(2) / design.compute_variance(row, &shares);
        let squares = self.tangents.iter().zip(&design.rows).map(compute_square);
        // The biases of the assumptions add up in a signed root. Those of several tested rows enter only as squares.
        let square = if design.get_tested_inequality().is_some() { squares.sum() } else { squares.fold(0.0, f64::max) };
        let count_rank = |includes_tested: bool| {
            let sums = design.urns.iter().map(|urn| Vec::from_iter(urn.clone().map(|cell| (cell, 1.0))));
            let rows =
                design.rows.iter().filter(|row| row.is_assumed || includes_tested).map(|row| row.entries.clone());
            let to_dense = |entries: Vec<(usize, f64)>| {
                let mut dense = vec![0.0; shares.len()];
                let norm =
                    entries.iter().fold(f64::MIN_POSITIVE, |norm, &(cell, a)| norm.max((a * shares[cell]).abs()));
                entries.into_iter().for_each(|(cell, a)| dense[cell] = a * shares[cell] / norm);
                dense
            };
            compute_rank(sums.chain(rows).map(to_dense).collect(), 1e-6)
        };
        (square <= MAX_CURVATURE.powi(2))
            .then(|| tail::compute_limit_with_rank(design, statistic, || count_rank(true) - count_rank(false)))?
    }
}

/// The p-value of the conjunction `null`, whose G² against the conjunction `assumed` is `statistic`. `involved` is their
/// reduced design.
pub(crate) fn calibrate(
    model: &Model,
    [null, assumed]: [&Region; 2],
    involved: &Design,
    statistic: f64,
    clusters: Option<&Clusters>,
    resolution: Resolution,
) -> Result<Calibrated, Error> {
    if involved.has_events() {
        return Ok((PValue::from_bound(tail::bound_with_events(involved, model.evidence(), statistic)), None));
    }
    let bound = |statistic: f64| PValue::from_bound(tail::bound_uniformly(statistic, involved.dimension()));
    if clusters.is_none()
        && !model.space().has_parameters()
        && assumed.as_constant().is_some()
        && !involved.has_sets()
        && let Some(p_value) = odds_ratio::compute_p_value(model, null)
    {
        return Ok((p_value.tighten(bound(statistic).p), None));
    }
    let mut curved = if involved.has_sets() { None } else { CurvedNull::new(&keep_plain_draws(model)?, null, assumed) };
    if model.space().has_parameters() {
        let world = locate_world(model, null)?;
        let p_value =
            curved.zip(world).and_then(|(mut curved, world)| curved.calibrate_model(&world, statistic, resolution));
        return Ok((p_value.map_or(bound(statistic), |p_value| p_value.tighten(bound(statistic).p)), None));
    }
    let mut design = curved.as_ref().map_or(involved, |curved| &curved.design).clone();
    let scaling =
        clusters.map(|clusters| clusters.aggregate(model.space(), &design).compute_scaling(&design, statistic));
    let statistic = scaling.as_ref().map_or(statistic, |scaling| scaling.apply_uniformly(&mut design, statistic));
    let p_value = curved.as_mut().and_then(|curved| {
        curved.design = design;
        curved.compute_limit(statistic).or_else(|| curved.resample(statistic, resolution))
    });
    Ok((
        p_value.map_or(bound(statistic), |p_value| p_value.tighten(bound(statistic).p)),
        scaling.and_then(|scaling| scaling.dispersion),
    ))
}

/// Returns `model` without its draws that are known only as sets or events, which are about other urns.
fn keep_plain_draws(model: &Model) -> Result<Model, Error> {
    if model.evidence().is_fully_observed() {
        return Ok(model.clone());
    }
    let counts = (0..model.space().outcome_count()).map(|outcome| model.evidence().count(outcome));
    let evidence = eikos_belief::Evidence::from_counts(model.space(), counts)?;
    Model::new(model.space().clone(), eikos_belief::Worlds::Simplex, Map::Uniform)?.observe(&evidence)
}
