//! The p-value of a null without a disjunction: exact, by its limit, or by resampling, whichever is the first to apply.

use eikos_belief::{Error, Model, Number, Region};

use crate::clusters::Scaling;
use crate::design::Design;
use crate::finding::PValue;
use crate::resample::{self, Programs, Resolution};
use crate::{Clusters, Dispersion, Method, curved, exact, tail};

/// A p-value with the allowance for clusters that went into it.
pub(crate) type Calibrated = (PValue, Option<Dispersion>);

/// The best world of `region` in floats, unless the region is empty.
pub(crate) fn locate_world(model: &Model, region: &Region) -> Result<Option<Vec<f64>>, Error> {
    Ok(model.approximate_maximiser(region)?.map(|maximizer| maximizer.world.iter().map(Number::approx).collect()))
}

/// The p-value of the conjunction `null`, whose G² against the conjunctive announcements of `model` is `statistic`.
pub(crate) fn calibrate(
    model: &Model,
    null: &Region,
    statistic: f64,
    clusters: Option<&Clusters>,
    resolution: Resolution,
) -> Result<Calibrated, Error> {
    let has_tables =
        [null, model.announced()].iter().flat_map(|region| region.conjuncts()).any(|c| c.as_table().is_some());
    let world = if has_tables { locate_world(model, null)? } else { None };
    let mut design = Design::from_null(model, null, world.as_deref());
    let has_parameters = model.space().has_parameters();
    if has_parameters || !null.is_linear() || !model.announced().is_linear() {
        let assumed =
            Region::all(model.announced().conjuncts().iter().filter(|region| design.involves(region)).cloned());
        let reads_parameter =
            |region: &Region| region.max_outcome() >= Some(model.space().observable().outcome_count());
        if !design.rows.is_empty()
            && [null, &assumed].into_iter().any(|region| !region.is_linear() || reads_parameter(region))
        {
            return curved::calibrate(model, [null, &assumed], &design, statistic, clusters, resolution);
        }
    }
    if design.rows.is_empty() {
        // The null fails only by less than doubles can show.
        return Ok((PValue::new(1.0, Method::Tie), None));
    }
    let scaling =
        clusters.map(|clusters| clusters.aggregate(model.space(), &design).compute_scaling(&design, statistic));
    let statistic = scaling.as_ref().map_or(statistic, |scaling| apply_scaling(&mut design, scaling, statistic));
    let p_value = if design.has_events() {
        PValue::from_bound(tail::bound_with_events(&design, model.evidence(), statistic))
    } else if let Some(p_value) = exact::compute_p_value(&design) {
        p_value.tighten(tail::bound_tail(&design, statistic, None))
    } else {
        tail::compute_limit(&design, statistic)
            .unwrap_or_else(|| resample::compute_p_value(&design, statistic, resolution))
    };
    Ok((p_value, scaling.and_then(|scaling| scaling.dispersion)))
}

/// Scales the counts of `design`, and returns their statistic given that of the pooled counts.
fn apply_scaling(design: &mut Design, scaling: &Scaling, statistic: f64) -> f64 {
    let is_uniform = scaling.design_effects.array_windows().all(|[first, second]| first == second);
    if !is_uniform && !design.is_truncated && design.rows.iter().all(|row| row.is_linear()) {
        let mut scaled = design.clone();
        scaled.scale(&scaling.design_effects);
        if let Some(statistic) = Programs::new(&scaled).and_then(|programs| programs.compute_statistic(&scaled)) {
            *design = scaled;
            return statistic;
        }
    }
    scaling.apply_uniformly(design, statistic)
}
