//! Counts to fit beside small observed ones. The best world of many small urns has weights that are too extreme, and
//! resamples from it vary too little.

use std::hash::BuildHasher;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Gamma};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::design::Design;
use crate::solver::LANE_COUNT;

/// Keeps every fitted weight positive, and so the fit unique.
pub(super) const MIN_COUNT: f64 = 0.02;

/// The expected count at which a cell's mean contribution to G² peaks.
const LEAST_FAVOURABLE_COUNT: f64 = 1.3;

/// Counts up to this leave [`LEAST_FAVOURABLE_COUNT`] plausible.
const MAX_SMALL_COUNT: f64 = 2.5;

/// With fewer similar urns than this, their biases are too few to add up.
const MIN_SIMILAR_URNS: usize = 5;

/// With at most this many draws for each cell, the data say so little that worlds far from the best are tried too.
const MAX_SPARSE_RATIO: f64 = 1.25;

/// The maximum number of cells for which that is done.
const MAX_SPARSE_CELLS: usize = 300;

/// Jeffreys's prior count.
const PRIOR_COUNT: f64 = 0.5;

/// The standard errors added to a slack before it divides the cutoff of selection. The second is for raised counts: a
/// weaker pull keeps their world away from the corners, where resamples do not vary.
const SLACK_OFFSETS: (f64, f64) = (0.1, 1.0);

/// Counts to fit, and how their inequalities are selected.
pub(super) struct Variant {
    pub counts: Vec<f64>,
    pub slack_offset: f64,
    /// Whether the slacks are those of its own best world, and not of the observed counts'.
    pub selects_independently: bool,
}

/// At most [`LANE_COUNT`] variants: the observed counts; if some are small, raised and pooled ones; and in a sparse
/// design, seeded draws from the posterior.
pub(super) fn list_variants(design: &Design, seed: u64) -> Vec<Variant> {
    let create = |counts, slack_offset, selects_independently| Variant { counts, slack_offset, selects_independently };
    let observed: Vec<_> = design.counts[..design.observed_count()].iter().map(|count| count.max(MIN_COUNT)).collect();
    let mut variants = vec![create(observed.clone(), SLACK_OFFSETS.0, false)];
    let Some(raised) = raise_small_counts(&observed) else { return variants };
    variants.push(create(raised, SLACK_OFFSETS.1, false));
    variants.extend(pool_similar_urns(design, |total| total).map(|counts| create(counts, SLACK_OFFSETS.0, false)));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut perturb =
        |count: f64| Gamma::new(count, 1.0).map_or(count, |gamma| gamma.sample(&mut random)).max(MIN_COUNT);
    // The random worlds of a large design are all alike.
    let is_sparse = design.cell_count() <= MAX_SPARSE_CELLS
        && design.draw_counts.iter().sum::<f64>() <= MAX_SPARSE_RATIO * design.cell_count() as f64;
    while is_sparse && variants.len() < LANE_COUNT {
        variants.push(match pool_similar_urns(design, &mut perturb) {
            Some(counts) => create(counts, SLACK_OFFSETS.0, false),
            None => create(observed.iter().map(|count| perturb(count + PRIOR_COUNT)).collect(), SLACK_OFFSETS.0, true),
        });
    }
    variants
}

/// `counts` with each small one at the value that makes G² greatest, unless none is small.
fn raise_small_counts(counts: &[f64]) -> Option<Vec<f64>> {
    let raise = |&count: &f64| if count <= MAX_SMALL_COUNT { LEAST_FAVOURABLE_COUNT } else { count };
    counts.iter().any(|&count| count <= MAX_SMALL_COUNT).then(|| counts.iter().map(raise).collect())
}

/// The counts if each urn had the pooled shares of the urns that the rows treat as they treat it, unless no such class
/// is large. Where many small urns are alike, their biases have one sign, and only together do they show their weights.
///
/// `perturb` is applied to each pooled count.
fn pool_similar_urns(design: &Design, mut perturb: impl FnMut(f64) -> f64) -> Option<Vec<f64>> {
    // A sum of hashes does not depend on the order of the rows.
    let mut signatures = vec![0_u64; design.urns.len()];
    for row in &design.rows {
        let is_short = design.split_by_urn(row).count() < MIN_SIMILAR_URNS;
        for (position, (urn, entries)) in design.split_by_urn(row).enumerate() {
            // The urns of a short row, such as the two of a pair, have different roles.
            let role = 1 + u64::from(row.is_assumed) + if is_short { 2 * position as u64 } else { 0 };
            let (min, max) = design.compute_coefficient_range(urn, entries);
            let hash_entry = |hash: u64, &(cell, a): &(usize, f64)| {
                FxBuildHasher.hash_one((hash, cell - design.urns[urn].start, ((a / (max - min)) as f32).to_bits()))
            };
            signatures[urn] = signatures[urn].wrapping_add(entries.iter().fold(role, hash_entry));
        }
    }
    let mut classes = FxHashMap::<_, Vec<_>>::default();
    for (cells, signature) in design.urns.iter().zip(signatures) {
        classes.entry((signature, cells.len())).or_default().push(cells.clone());
    }
    classes.retain(|_, urns| urns.len() >= MIN_SIMILAR_URNS);
    let mut counts = design.counts[..design.observed_count()].to_vec();
    for (&(_, cell_count), urns) in &classes {
        let compute_total =
            |offset: usize| urns.iter().map(|cells| design.counts[cells.start + offset]).sum::<f64>() + PRIOR_COUNT;
        let totals: Vec<_> = (0..cell_count).map(compute_total).map(&mut perturb).collect();
        let total: f64 = totals.iter().sum();
        for cells in urns {
            let draw_count: f64 = design.counts[cells.clone()].iter().sum();
            cells
                .clone()
                .zip(&totals)
                .for_each(|(cell, cell_total)| counts[cell] = draw_count.max(1.0) * cell_total / total);
        }
    }
    (!classes.is_empty()).then(|| counts.iter().map(|count| count.max(MIN_COUNT / 10.0)).collect())
}
