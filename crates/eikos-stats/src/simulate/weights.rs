//! The weights of finitely many worlds over a segment of draws. Only the worlds that can come near the best are kept,
//! and a draw multiplies their weights in vector registers, with no logarithm or exponential.

const LANES: usize = 8;
/// Stands for ln 0, so that a count of 0 times it is 0.
const LOG_ZERO: f64 = -1e200;
/// Once the total weight has shrunk by this factor, a world whose weight underflowed at the start might matter.
const MIN_SHRINKAGE: f64 = 1e-250;

/// A value for each of several worlds.
type Block = [f64; LANES];

/// The worlds of one learner, in blocks. The targets come last, and both parts are padded with impossible worlds.
pub(super) struct WorldTable {
    log_priors: Vec<Block>,
    /// For each block and then each outcome, ln of its weight, and that weight.
    logs: Vec<Block>,
    probabilities: Vec<Block>,
    other_block_count: usize,
}

/// The indices of some blocks, each with the logarithms of its weights, and the greatest of those.
pub(super) struct Selection {
    blocks: Vec<(usize, Block)>,
    best: f64,
}

/// The weights of the selected worlds, up to a common factor. Each pair is for the other worlds, and then the targets.
pub(super) struct Weights {
    blocks: Vec<Block>,
    other_block_count: usize,
    /// For each outcome in turn, its probability in each world of `blocks`.
    probabilities: Vec<Block>,
    pub sums: [f64; 2],
    pub maxima: [f64; 2],
    /// The magnitude of the logarithm of the best weight, without the common factor.
    pub log_magnitude: f64,
}

#[inline(always)]
fn map_lanes(a: Block, b: Block, operation: impl Fn(f64, f64) -> f64) -> Block {
    let mut result = a;
    for lane in 0..LANES {
        result[lane] = operation(a[lane], b[lane]);
    }
    result
}

/// Unlike [`f64::max`], this is one vector instruction.
#[inline(always)]
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn reduce_lanes(block: Block, operation: impl Fn(f64, f64) -> f64) -> f64 {
    let fold_halves = |lane: usize| operation(block[lane], block[lane + LANES / 2]);
    operation(operation(fold_halves(0), fold_halves(2)), operation(fold_halves(1), fold_halves(3)))
}

/// Returns each outcome's count in `draws`, and its greatest deviation from the straight line to that count.
fn summarise_draws(draws: &[usize], outcome_count: usize) -> Vec<(f64, f64)> {
    let (mut summary, mut seen) = (vec![(0.0, 0.0); outcome_count], vec![0.0; outcome_count]);
    draws.iter().for_each(|&outcome| summary[outcome].0 += 1.0);
    let inverse_length = 1.0 / draws.len() as f64;
    for (index, &outcome) in draws.iter().enumerate() {
        let (total, deviation) = &mut summary[outcome];
        let lead = seen[outcome] - *total * inverse_length * index as f64;
        *deviation = max(*deviation, max(-lead, lead + 1.0));
        seen[outcome] += 1.0;
    }
    summary
}

impl WorldTable {
    /// Creates the table of `worlds`: each is ln of its prior weight, ln of its weights, and whether it is a target.
    pub fn new<'a>(worlds: impl Iterator<Item = (f64, &'a [f64], bool)>) -> Self {
        let (targets, others): (Vec<_>, Vec<_>) = worlds.partition(|world| world.2);
        let (mut log_priors, mut logs) = (Vec::new(), Vec::<Block>::new());
        for chunk in others.chunks(LANES).chain(targets.chunks(LANES)) {
            log_priors
                .push(std::array::from_fn(|lane| chunk.get(lane).map_or(LOG_ZERO, |world| world.0.max(LOG_ZERO))));
            let gather =
                |outcome: usize| std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)].1[outcome].max(LOG_ZERO));
            logs.extend((0..chunk[0].1.len()).map(gather));
        }
        let probabilities = logs.iter().map(|block| block.map(f64::exp)).collect();
        Self { log_priors, logs, probabilities, other_block_count: others.len().div_ceil(LANES) }
    }

    /// Returns every block. The scores are those before any draw.
    pub fn select_all(&self) -> Selection {
        Selection { blocks: self.log_priors.iter().copied().enumerate().collect(), best: 0.0 }
    }

    /// Returns the blocks of `candidates` that can come within `cutoff` nats of the best during `draws`, with their
    /// scores after `counts`.
    pub fn select(&self, candidates: &Selection, counts: &[f64], draws: &[usize], cutoff: f64) -> Selection {
        let (summary, mut blocks) = (summarise_draws(draws, counts.len()), candidates.blocks.clone());
        let get_logs = |block: usize| &self.logs[block * counts.len()..][..counts.len()];
        eikos_space::run_vectorised(
            #[inline(always)]
            || {
                let (mut best, mut leader) = (f64::NEG_INFINITY, (0, [0.0; LANES]));
                for (block, scores) in &mut blocks {
                    let mut sums = self.log_priors[*block];
                    for (ln, count) in get_logs(*block).iter().zip(counts) {
                        sums = map_lanes(sums, *ln, |sum, ln| sum + count * ln);
                    }
                    *scores = sums;
                    if reduce_lanes(sums, max) > best {
                        (best, leader) = (reduce_lanes(sums, max), (*block, sums));
                    }
                }
                let lane = leader.1.iter().position(|&score| score == best).unwrap_or(0);
                let (references, mut kept_count) = (Vec::from_iter(get_logs(leader.0).iter().map(|ln| ln[lane])), 0);
                for index in 0..blocks.len() {
                    let (mut drift, (block, mut reach)) = ([0.0; LANES], blocks[index]);
                    for ((ln, reference), (total, deviation)) in get_logs(block).iter().zip(&references).zip(&summary) {
                        // Capping a difference from below only raises the bound.
                        drift = map_lanes(drift, *ln, |drift, ln| drift + total * max(ln - reference, -1e3));
                        reach = map_lanes(reach, *ln, |reach, ln| reach + deviation * max(ln - reference, -1e3).abs());
                    }
                    if reduce_lanes(map_lanes(reach, drift, |reach, drift| reach + max(drift, 0.0)), max)
                        >= best - cutoff
                    {
                        (blocks[kept_count], kept_count) = (blocks[index], kept_count + 1);
                    }
                }
                blocks.truncate(kept_count);
                Selection { blocks, best }
            },
        )
    }

    /// Returns the weights of `selection`.
    pub fn to_weights(&self, Selection { blocks, best }: &Selection) -> Weights {
        let outcome_count = self.logs.len() / self.log_priors.len();
        let mut probabilities = Vec::with_capacity(blocks.len() * outcome_count);
        for outcome in 0..outcome_count {
            probabilities.extend(blocks.iter().map(|(block, _)| self.probabilities[block * outcome_count + outcome]));
        }
        let to_weight =
            |score: f64| if score > LOG_ZERO / 2.0 && score > best - 700.0 { (score - best).exp() } else { 0.0 };
        let mut weights = Weights {
            blocks: blocks.iter().map(|(_, scores)| scores.map(to_weight)).collect(),
            other_block_count: blocks.partition_point(|&(block, _)| block < self.other_block_count),
            probabilities,
            sums: [0.0; 2],
            maxima: [0.0; 2],
            log_magnitude: best.abs().min(1e11),
        };
        for (index, &block) in weights.blocks.iter().enumerate() {
            let part = usize::from(index >= weights.other_block_count);
            weights.sums[part] += reduce_lanes(block, |a, b| a + b);
            weights.maxima[part] = max(weights.maxima[part], reduce_lanes(block, max));
        }
        weights
    }
}

impl Weights {
    /// Multiplies each weight by its probability of `outcome`. Returns false if the weights are no longer accurate.
    #[inline(always)]
    pub fn add_draw(&mut self, outcome: usize) -> bool {
        let factors = &self.probabilities[outcome * self.blocks.len()..][..self.blocks.len()];
        for (part, range) in [(0, 0..self.other_block_count), (1, self.other_block_count..factors.len())] {
            let (mut sums, mut maxima) = ([0.0; LANES], [0.0; LANES]);
            for (block, factors) in self.blocks[range.clone()].iter_mut().zip(&factors[range]) {
                // Flushing to zero avoids subnormal numbers, which are slow.
                *block =
                    map_lanes(*block, *factors, |weight, factor| if weight > 1e-290 { weight * factor } else { 0.0 });
                (sums, maxima) = (map_lanes(sums, *block, |a, b| a + b), map_lanes(maxima, *block, max));
            }
            (self.sums[part], self.maxima[part]) = (reduce_lanes(sums, |a, b| a + b), reduce_lanes(maxima, max));
        }
        self.sums[0] + self.sums[1] > MIN_SHRINKAGE
    }

    /// Returns the number of worlds other than the targets whose weight is at least `minimum`.
    #[inline(always)]
    pub fn count_others_from(&self, minimum: f64) -> usize {
        self.blocks[..self.other_block_count].as_flattened().iter().filter(|&&weight| weight >= minimum).count()
    }
}
