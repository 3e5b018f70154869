//! The distribution of a resample, as a sequence of binomial and hypergeometric counts. It can be drawn or enumerated.

use rand::{Rng, RngExt};
use rand_distr::Distribution as _;

use crate::design::Design;
use crate::pmf::{Distribution, Pmf};
use crate::solver::{LANE_COUNT, Lanes};

/// A value this much less probable than the mode is never drawn or enumerated.
pub(super) const PMF_CUTOFF: f64 = 1e-10;
/// Past these variances, a rejection sampler is faster than a table that is kept, or than one that is used once.
const MAX_CACHED_VARIANCE: f64 = 1e5;
const MAX_UNCACHED_VARIANCE: f64 = 30.0;
/// The maximum number of probabilities in all cached tables.
const MAX_CACHE_SIZE: usize = 1 << 20;
/// The maximum number of tables for one step, which has one for each number of draws that earlier steps took.
const MAX_STEP_TABLES: u64 = 512;
/// The maximum number of counts in an enumerated resample.
const MAX_ENUMERATED_STEPS: usize = 64;
/// How many leading bits of a random number index the start of the search in a table.
const GUIDE_BITS: u32 = 5;

/// A cumulative distribution function in units of 2⁻³², with a guide table.
#[derive(Clone)]
struct InversionTable {
    first_value: u64,
    thresholds: Vec<u32>,
    guide: [u32; 1 << GUIDE_BITS],
}

impl InversionTable {
    fn new(pmf: &Pmf) -> Self {
        let mut sum = 0.0;
        let accumulate = |probability: &f64| {
            sum += probability * 2_f64.powi(32);
            sum as u32
        };
        let mut thresholds: Vec<_> = pmf.probabilities.iter().map(accumulate).collect();
        thresholds.last_mut().into_iter().for_each(|last| *last = u32::MAX);
        let mut guide = [0; _];
        thresholds.iter().for_each(|threshold| guide[(threshold >> (32 - GUIDE_BITS)) as usize] += 1);
        guide.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        Self { first_value: pmf.first_value, thresholds, guide }
    }

    #[inline]
    fn invert(&self, uniform: u32) -> u64 {
        let mut index = self.guide[(uniform >> (32 - GUIDE_BITS)) as usize] as usize;
        // The first step has no branch, since it cannot be predicted.
        index += usize::from(self.thresholds[index] < uniform);
        while self.thresholds[index] < uniform {
            index += 1;
        }
        self.first_value + index as u64
    }
}

enum StepKind {
    /// A binomial share of the urn's remaining draws, by the weight of the variable and that of the later ones.
    Binomial { weights: [f64; 2], tables: Vec<Option<Box<InversionTable>>> },
    /// A hypergeometric share, from the pool's remaining counts. These are the reservoirs from the first to the end.
    Hypergeometric { reservoirs: std::ops::Range<usize> },
    /// All of the urn's remaining draws, which also leave the reservoir if there is one.
    Remainder { reservoir: Option<usize> },
}

/// Sets one variable's count.
struct Step {
    variable: usize,
    urn: usize,
    kind: StepKind,
}

pub(super) struct Sampler {
    steps: Vec<Step>,
    draw_counts: Vec<u64>,
    /// The total of each cell of each pool.
    reservoirs: Vec<u64>,
    /// What the steps so far have left of each reservoir, in each lane.
    remaining: Vec<[u64; LANE_COUNT]>,
    pmf: Pmf,
    cache_size: usize,
}

impl Step {
    /// The distribution of its count, given the urn's remaining draws and what `get_remaining` says is in a reservoir.
    #[inline]
    fn get_distribution(&self, draw_count: u64, get_remaining: impl Fn(usize) -> u64) -> Distribution {
        match &self.kind {
            StepKind::Binomial { weights, .. } => Distribution::Binomial { trial_count: draw_count, weights: *weights },
            StepKind::Hypergeometric { reservoirs } => Distribution::Hypergeometric {
                sample_size: draw_count,
                marked_count: get_remaining(reservoirs.start),
                unmarked_count: reservoirs.clone().skip(1).map(get_remaining).sum(),
            },
            StepKind::Remainder { .. } => Distribution::Binomial { trial_count: draw_count, weights: [1.0, 0.0] },
        }
    }

    fn get_reservoir(&self) -> Option<usize> {
        match &self.kind {
            StepKind::Binomial { .. } => None,
            StepKind::Hypergeometric { reservoirs } => Some(reservoirs.start),
            StepKind::Remainder { reservoir } => *reservoir,
        }
    }
}

fn draw_once(distribution: Distribution, pmf: &mut Pmf, random: &mut impl Rng) -> u64 {
    let is_wide = distribution.compute_variance() > MAX_UNCACHED_VARIANCE;
    let by_rejection = match distribution {
        _ if !is_wide => None,
        Distribution::Binomial { trial_count, weights: [a, b] } => {
            rand_distr::Binomial::new(trial_count, a / (a + b)).ok().map(|binomial| binomial.sample(random))
        }
        Distribution::Hypergeometric { sample_size, marked_count, unmarked_count } => {
            let hypergeometric =
                rand_distr::Hypergeometric::new(marked_count + unmarked_count, marked_count, sample_size);
            hypergeometric.ok().map(|hypergeometric| hypergeometric.sample(random))
        }
    };
    by_rejection.unwrap_or_else(|| {
        pmf.fill(distribution, PMF_CUTOFF);
        let mut uniform: f64 = random.random();
        let is_passed = |&&probability: &&f64| {
            uniform -= probability;
            uniform > 0.0
        };
        pmf.first_value + pmf.probabilities.iter().take_while(is_passed).count().min(pmf.probabilities.len() - 1) as u64
    })
}

impl Sampler {
    /// Each urn is multinomial in proportion to `expected_counts`, except that `pools` permute their observed draws.
    pub fn new(design: &Design, expected_counts: &[f64], pools: &[Vec<usize>]) -> Self {
        let (mut steps, mut reservoirs, mut is_pooled) = (Vec::new(), Vec::new(), vec![false; design.urns.len()]);
        for pool in pools {
            let cell_count = design.urns[pool[0]].len();
            let (start, end) = (reservoirs.len(), reservoirs.len() + cell_count);
            let compute_total = |offset: usize| {
                pool.iter().map(|&urn| design.counts[design.urns[urn].start + offset] as u64).sum::<u64>()
            };
            reservoirs.extend((0..cell_count).map(compute_total));
            for &urn in pool {
                is_pooled[urn] = true;
                steps.extend(design.urns[urn].clone().zip(start..end).map(|(variable, reservoir)| {
                    let kind = match reservoir + 1 == end {
                        true => StepKind::Remainder { reservoir: Some(reservoir) },
                        false => StepKind::Hypergeometric { reservoirs: reservoir..end },
                    };
                    Step { variable, urn, kind }
                }));
            }
        }
        for (urn, cells) in design.urns.iter().enumerate().filter(|&(urn, _)| !is_pooled[urn]) {
            let sets = (design.cell_count()..design.observed_count()).filter(|&set| design.urn_indices[set] == urn);
            let (start, mut later_weight) = (steps.len(), 0.0);
            for variable in cells.clone().chain(sets).rev() {
                let weights = [expected_counts[variable].max(f64::MIN_POSITIVE), later_weight];
                let kind = match steps.len() == start {
                    true => StepKind::Remainder { reservoir: None },
                    false => StepKind::Binomial { weights, tables: Vec::new() },
                };
                later_weight += weights[0];
                steps.push(Step { variable, urn, kind });
            }
            steps[start..].reverse();
        }
        let draw_counts = design.compute_resample_sizes().iter().map(|&size| size as u64).collect();
        let remaining = vec![[0; LANE_COUNT]; reservoirs.len()];
        Self { steps, draw_counts, reservoirs, remaining, pmf: Pmf::default(), cache_size: 0 }
    }

    /// Fills each lane of `counts` with a resample.
    pub fn draw(&mut self, random: &mut impl Rng, counts: &mut [Lanes]) {
        self.remaining.iter_mut().zip(&self.reservoirs).for_each(|(lanes, &total)| *lanes = [total; LANE_COUNT]);
        let mut taken = [0; LANE_COUNT];
        for step in &mut self.steps {
            let draw_count = self.draw_counts[step.urn];
            let mut drawn = taken.map(|taken| draw_count - taken);
            let is_remainder = matches!(step.kind, StepKind::Remainder { .. });
            for lane in (0..LANE_COUNT).filter(|_| !is_remainder) {
                if let StepKind::Binomial { tables, .. } = &step.kind
                    && let Some(Some(table)) = tables.get(taken[lane] as usize)
                {
                    drawn[lane] = table.invert(random.random());
                    continue;
                }
                let distribution = step.get_distribution(drawn[lane], |reservoir| self.remaining[reservoir][lane]);
                let is_cached = taken[lane] < MAX_STEP_TABLES && self.cache_size < MAX_CACHE_SIZE;
                drawn[lane] = match &mut step.kind {
                    StepKind::Binomial { tables, .. }
                        if is_cached && distribution.compute_variance() <= MAX_CACHED_VARIANCE =>
                    {
                        self.pmf.fill(distribution, PMF_CUTOFF);
                        let index = taken[lane] as usize;
                        self.cache_size +=
                            self.pmf.probabilities.len() + (1 << GUIDE_BITS) + index.saturating_sub(tables.len());
                        tables.resize(tables.len().max(index + 1), None);
                        tables[index].insert(Box::new(InversionTable::new(&self.pmf))).invert(random.random())
                    }
                    _ => draw_once(distribution, &mut self.pmf, random),
                };
            }
            if let Some(reservoir) = step.get_reservoir() {
                self.remaining[reservoir].iter_mut().zip(drawn).for_each(|(remaining, drawn)| *remaining -= drawn);
            }
            counts[step.variable] = Lanes(drawn.map(|count| count as i64 as f64));
            taken = if is_remainder { [0; LANE_COUNT] } else { std::array::from_fn(|lane| taken[lane] + drawn[lane]) };
        }
    }

    /// Every resample with its probability, unless there are more than `max_count`. The counts are concatenated.
    pub fn enumerate(&mut self, max_count: usize) -> Option<(Vec<f64>, Vec<f64>)> {
        if !self.may_be_small(max_count) {
            return None;
        }
        // Each partial resample holds the steps' counts so far, then what remains of the reservoirs.
        let width = self.steps.len() + self.reservoirs.len();
        let mut states: Vec<_> =
            std::iter::repeat_n(0, self.steps.len()).chain(self.reservoirs.iter().copied()).collect();
        let (mut probabilities, mut urn_start) = (vec![1.0], 0);
        for (index, step) in self.steps.iter().enumerate() {
            let (mut next_states, mut next_probabilities) = (Vec::new(), Vec::new());
            for (state, probability) in states.chunks_exact(width).zip(&probabilities) {
                let draw_count = self.draw_counts[step.urn] - state[urn_start..index].iter().sum::<u64>();
                let distribution = step.get_distribution(draw_count, |reservoir| state[self.steps.len() + reservoir]);
                if distribution.compute_variance() > max_count as f64 {
                    return None;
                }
                self.pmf.fill(distribution, PMF_CUTOFF);
                if next_probabilities.len() + self.pmf.probabilities.len() > max_count {
                    return None;
                }
                for (count, conditional_probability) in self.pmf.iter() {
                    let start = next_states.len();
                    next_states.extend_from_slice(state);
                    next_states[start + index] = count;
                    step.get_reservoir().into_iter().for_each(|i| next_states[start + self.steps.len() + i] -= count);
                    next_probabilities.push(probability * conditional_probability);
                }
            }
            (states, probabilities) = (next_states, next_probabilities);
            urn_start = if matches!(step.kind, StepKind::Remainder { .. }) { index + 1 } else { urn_start };
        }
        let mut counts = vec![0.0; probabilities.len() * self.steps.len()];
        for (state, counts) in states.chunks_exact(width).zip(counts.chunks_exact_mut(self.steps.len())) {
            self.steps.iter().zip(state).for_each(|(step, &count)| counts[step.variable] = count as f64);
        }
        Some((counts, probabilities))
    }

    /// Returns false if there are clearly more than `max_count` resamples, which spares an attempt to enumerate them.
    fn may_be_small(&self, max_count: usize) -> bool {
        let estimate_values = |step: &Step| match step.kind {
            StepKind::Binomial { .. } => {
                let draw_count = self.draw_counts[step.urn];
                let is_first = self
                    .steps
                    .iter()
                    .find(|other| other.urn == step.urn)
                    .is_some_and(|first| first.variable == step.variable);
                let spread = 4.0 + 12.0 * step.get_distribution(draw_count, |_| 0).compute_variance().sqrt();
                spread.min(draw_count as f64 + 1.0) / if is_first { 1.0 } else { 3.0 }
            }
            _ => 1.0,
        };
        self.steps.len() <= MAX_ENUMERATED_STEPS
            && self.steps.iter().map(|step| estimate_values(step).max(1.0)).product::<f64>() <= max_count as f64
    }
}

#[cfg(test)]
mod tests {
    use eikos_belief::{Evidence, Space, Urn};
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn resamples_have_the_multinomial_or_hypergeometric_mean_and_variance() {
        let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let space = Space::new((0..2).map(|urn| Urn::named(urn.to_string(), ["a", "b", "c"])).collect()).unwrap();
        for (scale, is_pooled) in [1, 40, 1_000_000].into_iter().flat_map(|scale| [(scale, false), (scale, true)]) {
            let evidence = Evidence::from_counts(&space, [1, 2, 3, 2, 4, 6].map(|count| count * scale)).unwrap();
            let design = Design::from_evidence(&space, &evidence);
            let mut sampler = Sampler::new(&design, &design.counts, &Vec::from_iter(is_pooled.then(|| vec![0, 1])));
            let (mut counts, mut squares) = ([Lanes::ZERO; 6], [0.0; 6]);
            for _ in 0..2500 {
                sampler.draw(&mut random, &mut counts);
                assert_eq!((counts[0] + counts[1] + counts[2]).0, [design.draw_counts[0]; LANE_COUNT]);
                for ((square, lanes), mean) in squares.iter_mut().zip(counts).zip(&design.counts) {
                    *square += lanes.0.iter().map(|count| (count - mean).powi(2) / 20_000.0).sum::<f64>();
                }
            }
            for (cell, square) in squares.iter().enumerate() {
                let (draw_count, total) = (design.draw_counts[cell / 3], 18.0 * scale as f64);
                let correction = if is_pooled { (total - draw_count) / (total - 1.0) } else { 1.0 };
                let variance = design.counts[cell] * (1.0 - design.counts[cell] / draw_count) * correction;
                assert!((square / variance - 1.0).abs() < 0.05, "scale {scale}, cell {cell}: {square}, {variance}");
            }
        }
    }
}
