//! The tail of the statistic under the least favourable plausible null world, by enumeration or seeded resampling.

mod pools;
mod sampler;
mod smoothing;
mod statistic;
mod worlds;

use std::hash::BuildHasher;

use eikos_num::execution::checkpoint;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::pools::find_pools;
use self::sampler::Sampler;
pub(crate) use self::statistic::Programs;
use self::statistic::{ExceedanceCounter, compute_expected_counts, find_opposing_assumptions};
pub(crate) use self::worlds::SELECTION_CUTOFF;
use self::worlds::{Candidate, select_candidates};
use crate::design::Design;
use crate::finding::PValue;
use crate::solver::{LANE_COUNT, Lanes};
use crate::tail::bound_tail;
use crate::{Method, Progress};

/// The most multiply-adds, summed over resamples, spent on one null world.
pub const MAX_RESAMPLING_WORK: u64 = 10_000_000_000;

/// Beyond this many draws in an urn, doubles cannot resolve G².
const MAX_DRAW_COUNT: f64 = 1e11;
/// The least and the greatest limit on the resamples that are enumerated. Between them it is 50 / level.
const ENUMERATION_LIMITS: (f64, f64) = (1000.0, 100_000.0);
/// A precise p-value goes on until it has this many exceedances, this many resamples, or this much work.
const PRECISE_LIMITS: (f64, u64, u64) = (1000.0, 50_000, 200_000_000);
/// A p-value above the level rests on at least this many exceedances, and one among the levels on at least the second.
const MIN_EXCEEDANCES: (f64, f64) = (20.0, 100.0);
/// The greatest p-value that is below the level rests on at least this many resamples.
const MIN_SAMPLES: f64 = 1000.0;
/// Sampling stops once p is this many standard errors above the level, or the second below it. An early stop above can
/// only withhold a finding.
const STOPPING_MARGINS: (f64, f64) = (2.0, 3.0);
/// With fewer exceedances than this, a sampled p-value is only an upper bound.
const MIN_ESTIMATE_EXCEEDANCES: f64 = 5.0;
/// Above this and above the level, a p-value is not raised further by other worlds or parts.
const MAX_REFINED_P: f64 = 0.15;
/// A bound below this is not worth selecting moments for.
const NEGLIGIBLE_P: f64 = 1e-12;
/// Progress is reported from this much work on.
const MIN_REPORTED_WORK: u64 = 50_000_000;
/// The approximate multiply-adds that drawing and screening one count costs.
const OPERATIONS_PER_COUNT: u64 = 200;

/// What a p-value will be compared with, which decides when sampling may stop.
#[derive(Clone, Copy)]
pub(crate) struct Resolution<'a> {
    /// The least and greatest level. They differ under an adjustment for many questions.
    pub levels: (f64, f64),
    /// Sampling stops, at the latest, where this many exceedances are expected at the least level.
    pub max_exceedances: f64,
    /// Whether to spend some milliseconds more on the digits of p, once its side of the level is clear.
    pub is_precise: bool,
    /// The greatest p-value so far, if only a greater one matters.
    pub incumbent: f64,
    pub progress: Option<&'a Progress>,
}

impl Resolution<'_> {
    /// Whether the incumbent is so large that raising it would change nothing.
    pub fn is_settled(&self) -> bool {
        self.incumbent > MAX_REFINED_P.max(self.levels.1 * 1.5)
    }

    /// Whether a tail with these exceedances can no longer replace the incumbent.
    fn is_dominated(&self, exceedances: f64, sample_count: f64) -> bool {
        let expected = self.incumbent * sample_count;
        self.incumbent > 0.0
            && exceedances <= expected
            && is_below(exceedances, expected.max(self.levels.0 * sample_count))
    }

    fn should_stop(&self, exceedances: f64, sample_count: f64) -> bool {
        let (min_expected, max_expected) = (self.levels.0 * sample_count, self.levels.1 * sample_count);
        let is_above = |expected: f64| exceedances > expected + STOPPING_MARGINS.0 * expected.sqrt();
        // Only a narrow finding is worth resamples beyond those that `MIN_EXCEEDANCES` needs.
        let max_exceedances =
            if exceedances > min_expected { MIN_EXCEEDANCES.1.min(self.max_exceedances) } else { self.max_exceedances };
        exceedances >= MIN_EXCEEDANCES.0 && is_above(max_expected)
            || exceedances >= MIN_EXCEEDANCES.1 && is_above(min_expected)
            || is_below(exceedances, min_expected) && sample_count >= MIN_SAMPLES
            || min_expected >= max_exceedances
    }
}

fn is_below(exceedances: f64, expected: f64) -> bool {
    exceedances < expected - STOPPING_MARGINS.1 * expected.sqrt()
}

/// Counts the resamples whose statistic reaches the observed one.
pub(crate) trait CountExceedances {
    /// Adds the resamples in the first lanes of `counts`, one for each of `probabilities`.
    fn add(&mut self, counts: &[Lanes], probabilities: &[f64]);

    /// Returns the total probability of the exceedances so far.
    fn flush(&mut self) -> f64;

    /// The multiply-adds spent so far.
    fn count_operations(&self) -> u64;
}

/// The sum over all resamples, if they are few.
fn enumerate(
    sampler: &mut Sampler,
    counter: &mut impl CountExceedances,
    counts: &mut [Lanes],
    level: f64,
) -> Option<PValue> {
    let (samples, probabilities) =
        sampler.enumerate((50.0 / level).clamp(ENUMERATION_LIMITS.0, ENUMERATION_LIMITS.1) as usize)?;
    for (samples, probabilities) in samples.chunks(LANE_COUNT * counts.len()).zip(probabilities.chunks(LANE_COUNT)) {
        for (lane, sample) in samples.chunks_exact(counts.len()).enumerate() {
            counts.iter_mut().zip(sample).for_each(|(lanes, &count)| lanes.0[lane] = count);
        }
        counter.add(counts, probabilities);
    }
    let (p, omitted) = (counter.flush(), sampler::PMF_CUTOFF * counts.len() as f64);
    let method = Method::Enumeration(probabilities.len() as u64);
    Some(PValue { p: (p + omitted).min(1.0), method, is_upper_bound: p < 100.0 * omitted })
}

/// The tail at one candidate. Returns `None` if its programs are too large or have no starting point.
fn resample(
    candidate: &Candidate,
    pools: &[Vec<usize>],
    statistic: f64,
    seed: u64,
    resolution: Resolution,
) -> Option<PValue> {
    let Candidate { design, weights } = candidate;
    let programs = Programs::new(design)?;
    let mut counter = ExceedanceCounter::new(&programs, design, weights, statistic)?;
    Some(estimate_tail(design, weights, pools, &mut counter, seed, resolution))
}

/// The probability of an exceedance in a resample of `design` from `weights`, given the totals of `pools`.
pub(crate) fn estimate_tail(
    design: &Design,
    weights: &[f64],
    pools: &[Vec<usize>],
    counter: &mut impl CountExceedances,
    seed: u64,
    resolution: Resolution,
) -> PValue {
    let mut sampler = Sampler::new(design, &compute_expected_counts(design, weights), pools);
    let mut counts = vec![Lanes::ZERO; design.observed_count()];
    if let Some(p_value) = enumerate(&mut sampler, counter, &mut counts, resolution.levels.0) {
        return p_value;
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut sample_count = 0;
    loop {
        // Looks grow apart, since each one solves a batch that is not full.
        let batch_count = (sample_count / 6 / LANE_COUNT as u64).clamp(6, 1024);
        for _ in 0..batch_count {
            checkpoint();
            sampler.draw(&mut random, &mut counts);
            counter.add(&counts, &[1.0; LANE_COUNT]);
        }
        sample_count += batch_count * LANE_COUNT as u64;
        let exceedances = counter.flush();
        let work = counter.count_operations() + sample_count * counts.len() as u64 * OPERATIONS_PER_COUNT;
        let is_dominated = resolution.is_dominated(exceedances, sample_count as f64);
        let is_coarse = exceedances < PRECISE_LIMITS.0 && sample_count < PRECISE_LIMITS.1 && work < PRECISE_LIMITS.2;
        let is_done = is_dominated
            || work >= MAX_RESAMPLING_WORK
            || !(resolution.is_precise && is_coarse) && resolution.should_stop(exceedances, sample_count as f64);
        if let Some(progress) = resolution.progress.filter(|_| work >= MIN_REPORTED_WORK) {
            let affordable = MAX_RESAMPLING_WORK as f64 / work as f64 * sample_count as f64;
            let max_count = affordable.min(resolution.max_exceedances / resolution.levels.0) as u64;
            progress(sample_count, if is_done { sample_count } else { max_count });
        }
        if is_done {
            let is_upper_bound = exceedances < MIN_ESTIMATE_EXCEEDANCES;
            // An upper bound is about the 95% limit of a Poisson mean.
            let numerator = exceedances + 1.0 + if is_upper_bound { 2.0 * (exceedances + 1.0).sqrt() } else { 0.0 };
            let method = if pools.is_empty() { Method::Bootstrap } else { Method::Permutation }(sample_count);
            let max_p = if is_dominated { resolution.incumbent.next_down() } else { 1.0 };
            return PValue { p: (numerator / (sample_count + 1) as f64).min(max_p), method, is_upper_bound };
        }
    }
}

/// The candidate whose assumptions are least favourable, if that is another: those that nearly bind do, except for
/// those that oppose a finding, which are dropped.
fn adjust_assumptions(candidate: &Candidate, statistic: f64) -> Option<Candidate> {
    let tightened = candidate.tighten_assumptions();
    let base = tightened.as_ref().unwrap_or(candidate);
    let is_opposing = find_opposing_assumptions(base, statistic).filter(|rows| rows.contains(&true));
    is_opposing.map(|is_opposing| base.restrict(|index| !is_opposing[index])).or(tightened)
}

/// For a candidate that only permutes, what determines its tail: its rows and the outcomes of each pool.
fn identify_permutation(Candidate { design, .. }: &Candidate, pools: &[Vec<usize>]) -> Option<u64> {
    let is_pooled = pools.iter().map(Vec::len).sum::<usize>() == design.urns.len();
    let rows = design
        .rows
        .iter()
        .map(|row| (row.entries.iter().map(|&(cell, a)| (cell, a.to_bits())).collect(), row.bound.to_bits()));
    is_pooled.then(|| FxBuildHasher.hash_one((pools, &design.outcome_cells, rows.collect::<Vec<(Vec<_>, _)>>())))
}

/// Whether resampling `design` can improve on the upper `bound` of its p-value, and that would matter.
pub(crate) fn is_resolvable(design: &Design, bound: f64, resolution: Resolution) -> bool {
    bound > resolution.incumbent.max(NEGLIGIBLE_P) && design.get_max_draw_count() <= MAX_DRAW_COUNT
}

/// The seed follows from the counts alone, so an answer repeats, and the tests behind an interval share a stream.
pub(crate) fn compute_seed(design: &Design) -> u64 {
    design.counts.iter().fold(0, |seed: u64, count| FxBuildHasher.hash_one((seed, *count as u64)))
}

/// The observed counts of `design`, and then the smoothed ones whose best null worlds may be less favourable.
pub(crate) fn list_variant_counts(design: &Design, seed: u64) -> Vec<Vec<f64>> {
    smoothing::list_variants(design, seed).into_iter().map(|variant| variant.counts).collect()
}

/// The p-value of `statistic`. Where resampling is past its limits, it is a bound.
pub(crate) fn compute_p_value(design: &Design, statistic: f64, mut resolution: Resolution) -> PValue {
    let bound = PValue::from_bound(bound_tail(design, statistic, None));
    if !is_resolvable(design, bound.p, resolution) {
        return bound;
    }
    let seed = compute_seed(design);
    let unresolvable_p = resolution.levels.0.min(MIN_SAMPLES.recip()) / 10.0;
    let candidates = select_candidates(design, seed).unwrap_or_default().into_iter();
    let candidates =
        candidates.flat_map(|candidate| [adjust_assumptions(&candidate, statistic), Some(candidate)]).flatten();
    let (mut greatest, mut permutations) = (None, FxHashSet::default());
    for candidate in candidates.filter(|candidate| !candidate.design.rows.is_empty()) {
        let pools = find_pools(&candidate);
        if identify_permutation(&candidate, &pools).is_some_and(|key| !permutations.insert(key)) {
            continue;
        }
        let mut p_value = PValue::from_bound(bound_tail(&candidate.design, statistic, Some(&candidate.weights)));
        if p_value.p > resolution.incumbent.max(unresolvable_p) {
            p_value = resample(&candidate, &pools, statistic, seed, resolution)
                .map_or(p_value, |found| found.tighten(p_value.p));
        }
        resolution.incumbent = resolution.incumbent.max(p_value.p);
        greatest = Some(p_value.max(greatest));
        if resolution.is_settled() {
            break;
        }
    }
    greatest.map_or(bound, |p_value| p_value.tighten(bound.p))
}
