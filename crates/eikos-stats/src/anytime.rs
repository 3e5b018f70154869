//! Evidence that may be looked at after every draw.
//!
//! The likelihood averaged over a fixed prior, divided by the likelihood at the true world, is a martingale that starts
//! at 1, however the draws alternate between urns. Dividing by the supremum over a set that holds the true world gives
//! less. So by Ville's inequality the ratio ever reaches k with a chance of at most 1/k.
//!
//! The prior is a finite mixture of products of Dirichlet distributions, so the average has a closed form. It depends on
//! the null, never on the counts: most components sit near null worlds in which the urns are alike.

use std::f64::consts::{LN_10, TAU};

use eikos_belief::{Error, Model, Proposition, Region};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use statrs::function::gamma::ln_gamma;

use crate::curved::condition_on_rows;
use crate::design::{Design, RowKind};
use crate::parts::compute_statistic;
use crate::sample::to_likelihood_model;
use crate::solver::{LANE_COUNT, Lanes, Program};
use crate::{Clusters, Dispersion, Procedure};

/// The prior weight of Dirichlet(½, …) on each urn, which covers large effects.
const DIFFUSE_WEIGHT: f64 = 0.1;
/// The mean and standard deviation of the log odds ratio by which one inequality fails. They approximate a half-normal
/// distribution of scale 0.7.
const ONE_SIDED_EFFECT: (f64, f64) = (0.4, 0.42);
/// The standard deviation of each urn's log odds around a null world of several comparisons.
const JOINT_EFFECT: f64 = 0.5;
/// Both parameters of the beta prior on a common rate: between Jeffreys's, for rare events, and the uniform one.
const COMMON_RATE_SHAPE: f64 = 0.75;
/// Common rates are spaced evenly between ± this log odds, closely enough for their components to overlap.
const MAX_LOG_ODDS: f64 = 12.0;
/// The number of components where every urn has two cells, and otherwise.
const COMPONENT_COUNTS: (usize, usize) = (64, 256);
/// The draws in each urn by which a common distribution is fitted to the null.
const PSEUDO_DRAW_COUNT: f64 = 1e5;
/// The least weight at the centre of a component.
const MIN_WEIGHT: f64 = 1e-12;

/// ln Γ(n + a) − ln Γ(a) − n ln n + n. For large n the terms that cancel are left out, by Stirling's series.
fn compute_reduced_gamma(n: f64, a: f64) -> f64 {
    match n {
        0.0 => 0.0,
        ..1e3 => ln_gamma(n + a) - ln_gamma(a) - n * n.ln() + n,
        _ => {
            let stirling = TAU.ln() / 2.0 + 1.0 / (12.0 * (n + a));
            (n + a - 0.5) * (a / n).ln_1p() + (a - 0.5) * n.ln() - a + stirling - ln_gamma(a)
        }
    }
}

/// ln of the likelihood averaged over the Dirichlet distributions with `parameters`, over its greatest value.
fn compute_ln_average(design: &Design, parameters: &[f64]) -> f64 {
    let compute_urn = |(cells, &draw_count): (&std::ops::Range<usize>, &f64)| {
        let cells_sum: f64 =
            cells.clone().map(|cell| compute_reduced_gamma(design.counts[cell], parameters[cell])).sum();
        cells_sum - compute_reduced_gamma(draw_count, parameters[cells.clone()].iter().sum())
    };
    design.urns.iter().zip(&design.draw_counts).map(compute_urn).sum()
}

/// Worlds in which all urns with as many cells are equal, each with its prior weight. Together they approximate
/// a diffuse prior on the common distribution.
fn list_common_worlds(design: &Design) -> Vec<(f64, Vec<f64>)> {
    if design.urns.iter().all(|urn| urn.len() == 2) {
        let create_world = |index: usize| {
            let log_odds = MAX_LOG_ODDS * (2.0 * index as f64 / (COMPONENT_COUNTS.0 - 1) as f64 - 1.0);
            let weights = [(1.0 + (-log_odds).exp()).recip(), (1.0 + log_odds.exp()).recip()];
            ((weights[0] * weights[1]).powf(COMMON_RATE_SHAPE), weights.repeat(design.urns.len()))
        };
        return (0..COMPONENT_COUNTS.0).map(create_world).collect();
    }
    let max_cell_count = design.urns.iter().map(|urn| urn.len()).max().unwrap_or(0);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let create_world = |_| {
        let mut draw_gamma = || random.sample::<f64, _>(rand_distr::StandardNormal).powi(2) + 0.05;
        let gammas: Vec<_> = (0..max_cell_count).map(|_| draw_gamma()).collect();
        let normalise = |urn: &std::ops::Range<usize>| {
            let total: f64 = gammas[..urn.len()].iter().sum();
            gammas[..urn.len()].iter().map(move |gamma| gamma / total)
        };
        (1.0, design.urns.iter().flat_map(normalise).collect())
    };
    (0..COMPONENT_COUNTS.1).map(create_world).collect()
}

/// The common worlds, each moved to the nearest null world, or onto the boundary of a single inequality.
fn list_centres(design: &Design) -> Vec<(f64, Vec<f64>)> {
    let mut boundary = design.clone();
    if let Some(row) = design.get_tested_inequality() {
        if let ([(0, 1.0)], 2) = (&row.entries[..], design.counts.len()) {
            return vec![(1.0, vec![row.bound, 1.0 - row.bound])];
        }
        boundary.rows.iter_mut().filter(|row| !row.is_assumed).for_each(|row| row.kind = RowKind::Equality);
    }
    let mut centres = list_common_worlds(design);
    // The solver's start and tolerances must not depend on the data either.
    boundary.counts.fill(0.0);
    boundary.draw_counts.fill(PSEUDO_DRAW_COUNT);
    let Some(program) = Program::new(&boundary, |_| true) else { return centres };
    for batch in centres.chunks_mut(LANE_COUNT) {
        let gather = |cell: usize| Lanes(std::array::from_fn(|lane| batch[lane % batch.len()].1[cell]));
        let counts: Vec<_> = (0..design.cell_count()).map(|cell| gather(cell) * PSEUDO_DRAW_COUNT).collect();
        if let Some(fit) = program.solve(&counts, &[], 1e-3) {
            batch.iter_mut().enumerate().for_each(|(lane, centre)| centre.1 = fit.get_point(lane, counts.len()));
        }
    }
    centres
}

/// ln of the likelihood of `design` averaged over the prior, over its greatest value.
pub(crate) fn compute_ln_mixture(design: &Design) -> f64 {
    let mut tilts = vec![1.0; design.cell_count()];
    let mut deviation = JOINT_EFFECT;
    if let Some(row) = design.get_tested_inequality() {
        // Two urns share the effect. More would each be held too near the others.
        let urn_count = design.split_by_urn(row).count().min(2) as f64;
        deviation = ONE_SIDED_EFFECT.1 / urn_count.sqrt();
        for (urn, entries) in design.split_by_urn(row) {
            let (min, max) = design.compute_coefficient_range(urn, entries);
            let scale = if max > min { ONE_SIDED_EFFECT.0 / urn_count / (max - min) } else { 0.0 };
            entries.iter().for_each(|&(cell, a)| tilts[cell] = (scale * a).exp());
        }
    }
    let centres = list_centres(design);
    let total_weight: f64 = centres.iter().map(|(weight, _)| weight).sum();
    let compute_component = |(weight, mut parameters): (f64, Vec<f64>)| {
        for cells in &design.urns {
            let parameters = &mut parameters[cells.clone()];
            parameters.iter_mut().zip(&tilts[cells.clone()]).for_each(|(x, tilt)| *x = x.max(MIN_WEIGHT) * tilt);
            let total: f64 = parameters.iter().sum();
            // For two cells this gives the log odds the variance 1/a + 1/b = deviation².
            let impurity: f64 = parameters.iter().map(|x| x / total * (1.0 - x / total)).sum();
            parameters.iter_mut().for_each(|x| *x *= 2.0 / (total * impurity * deviation * deviation));
        }
        ((1.0 - DIFFUSE_WEIGHT) * weight / total_weight).ln() + compute_ln_average(design, &parameters)
    };
    let diffuse = DIFFUSE_WEIGHT.ln() + compute_ln_average(design, &vec![0.5; design.cell_count()]);
    let terms: Vec<_> = centres.into_iter().map(compute_component).collect();
    let max = terms.iter().copied().fold(diffuse, f64::max);
    max + terms.iter().chain([&diffuse]).map(|term| (term - max).exp()).sum::<f64>().ln()
}

/// ln of the anytime strength of the evidence against `null`, from the urns that it involves.
pub(crate) fn compute_ln_strength(
    model: &Model,
    null: &Region,
    clusters: Option<&Clusters>,
) -> Result<(f64, Option<Dispersion>), Error> {
    if clusters.is_none()
        && let Some((rows, equal)) = condition_on_rows(model, null)?
    {
        return compute_ln_strength(&rows, &equal, None);
    }
    let mut design = Design::from_null(model, null, None);
    if design.has_sets() || design.has_events() {
        return Err(Error::Invalid("anytime evidence needs plain draws, and no sets or events".into()));
    }
    let assumed = model.announced().conjuncts().iter().filter(|region| design.involves(region)).cloned();
    let mut statistic = compute_statistic(&to_likelihood_model(model, &Region::everything())?, &null.and_all(assumed))?;
    if statistic.is_infinite() {
        return Ok((f64::INFINITY, None));
    }
    let scaling =
        clusters.map(|clusters| clusters.aggregate(model.space(), &design).compute_scaling(&design, statistic));
    if let Some(scaling) = &scaling {
        statistic = scaling.apply_uniformly(&mut design, statistic);
    }
    Ok((compute_ln_mixture(&design) + statistic / 2.0, scaling.and_then(|scaling| scaling.dispersion)))
}

/// log₁₀ of the average likelihood over sup likelihood(not φ), where φ is `hypothesis`.
///
/// If φ is false, the chance that the ratio ever reaches k is at most 1/k. The map plays no part.
///
/// # Errors
/// As for [`Procedure::test`].
pub fn anytime_strength(model: &Model, hypothesis: &Region) -> Result<f64, Error> {
    Procedure::default().compute_anytime_strength(model, hypothesis)
}

impl Procedure<'_> {
    /// [`anytime_strength`], allowing for the procedure's clusters.
    ///
    /// # Errors
    /// As for [`Self::test`].
    pub fn compute_anytime_strength(&self, model: &Model, hypothesis: &Region) -> Result<f64, Error> {
        Ok(compute_ln_strength(model, &hypothesis.not(), self.clusters)?.0 / LN_10)
    }
}
