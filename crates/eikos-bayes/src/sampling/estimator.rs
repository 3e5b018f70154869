//! The mean importance weight of independent samples, and its variance.

use eikos_num::execution::checkpoint;
use rand::RngExt;

use super::chart::is_interior;
use super::predicate::Predicate;
use super::proposal::Proposal;
use super::{MIN_EFFECTIVE_HITS, Rng, Sampler, Work};
use crate::logarithm::add_logarithms;

const BATCH_SIZE: usize = 256;
/// The number of batches before the first look at the variance.
const MIN_BATCH_COUNT: usize = 8;
/// The work between looks is at most about this.
const MAX_ROUND_WORK: Work = 2e8;
/// The maximum number of weights in the hits that are kept for a fit.
const MAX_KEPT_WEIGHTS: usize = 4_000_000;
const MAX_KEPT_HITS: usize = 50_000;

/// The threshold of Russian roulette is this far below the logarithm of a typical weight.
const ROULETTE_DEPTH: f64 = 0.5;

/// A sample inside the region.
pub struct Hit {
    pub weights: Vec<f64>,
    pub ln_importance: f64,
}

pub struct Estimator<'a> {
    proposal: &'a Proposal<'a>,
    predicate: &'a Predicate,
    sampler: Sampler,
    batch_count: usize,
    /// The logarithms of the sums of the hits' importance weights, and of their squares.
    ln_sums: [f64; 2],
    pub work: Work,
    /// The first hits.
    pub hits: Vec<Hit>,
}

impl<'a> Estimator<'a> {
    pub fn new(proposal: &'a Proposal, predicate: &'a Predicate, sampler: Sampler) -> Self {
        Self {
            proposal,
            predicate,
            sampler,
            batch_count: 0,
            ln_sums: [f64::NEG_INFINITY; 2],
            work: 0.0,
            hits: Vec::new(),
        }
    }

    fn count_samples(&self) -> f64 {
        (self.batch_count * BATCH_SIZE) as f64
    }

    pub fn compute_ln_mass(&self) -> f64 {
        self.ln_sums[0] - self.count_samples().ln()
    }

    /// Kish's effective sample size.
    pub fn count_effective_hits(&self) -> f64 {
        if self.ln_sums[0].is_finite() { (2.0 * self.ln_sums[0] - self.ln_sums[1]).exp() } else { 0.0 }
    }

    /// The variance of the estimate relative to its square. One miss is added, so that it is never 0.
    pub fn compute_variance(&self) -> f64 {
        self.count_effective_hits().recip() - (self.count_samples() + 1.0).recip()
    }

    /// The total work at which the variance would be `target`. It is infinite without a hit.
    pub fn project_work(&self, target: f64) -> Work {
        if self.count_effective_hits() > 0.0 { self.work * self.compute_variance() / target } else { Work::INFINITY }
    }

    /// Samples until the variance is at most `target`, or the work reaches `budget`.
    pub fn run_until_variance(&mut self, target: f64, budget: Work) {
        let target = target.min(MIN_EFFECTIVE_HITS.recip());
        while self.batch_count == 0 || self.compute_variance() > target && self.work < budget {
            let remaining_work = (self.project_work(target).min(budget) - self.work).min(self.work).min(MAX_ROUND_WORK);
            let count = ((remaining_work / self.work * self.batch_count as f64) as usize).max(MIN_BATCH_COUNT);
            let ln_threshold = if self.count_effective_hits() > 0.0 {
                self.ln_sums[1] - self.ln_sums[0] - ROULETTE_DEPTH
            } else {
                f64::NEG_INFINITY
            };
            let batches = self
                .sampler
                .map_seeded(self.batch_count..self.batch_count + count, |_, rng| self.draw_batch(rng, ln_threshold));
            self.batch_count += count;
            let capacity = (MAX_KEPT_WEIGHTS / self.proposal.layout.shapes.len()).min(MAX_KEPT_HITS);
            for (hits, work) in batches {
                self.work += work;
                for hit in hits {
                    self.ln_sums = [0, 1].map(|i| add_logarithms(self.ln_sums[i], (i + 1) as f64 * hit.ln_importance));
                    self.hits.extend((self.hits.len() < capacity).then_some(hit));
                }
            }
        }
    }

    /// Where an oracle is costly, a weight below e^`ln_threshold` is raised to that, and kept with the chance that
    /// leaves its expectation unchanged.
    fn draw_batch(&self, rng: &mut Rng, ln_threshold: f64) -> (Vec<Hit>, Work) {
        let (is_direct, has_oracle) = (self.proposal.is_target(), self.predicate.has_oracle());
        let (mut weights, mut scratch) = (vec![0.0; self.proposal.layout.shapes.len()], Vec::new());
        let (mut hits, mut work) = (Vec::new(), 0.0);
        for _ in 0..BATCH_SIZE {
            work += self.proposal.draw_sample(rng, &mut weights, &mut scratch);
            if !is_interior(&weights) || !self.predicate.may_contain(&weights, &mut work) {
                continue;
            }
            let mut ln_importance =
                if is_direct { 0.0 } else { self.proposal.compute_ln_importance(&weights, &mut work) };
            if has_oracle {
                checkpoint();
                if rng.random::<f64>() >= (ln_importance - ln_threshold).exp()
                    || !self.predicate.contains(&weights, &mut work)
                {
                    continue;
                }
                ln_importance = ln_importance.max(ln_threshold);
            }
            hits.push(Hit { weights: weights.clone(), ln_importance });
        }
        (hits, work)
    }
}
