//! Simulates the convergence of belief: seeded draws from a true world, observed by the paper's agent and by a
//! Bayesian.
//!
//! The agent believes what holds at its most plausible worlds. The Bayesian believes what has a posterior probability
//! of at least a threshold. Both are updated in `f64` after every draw.

mod continuum;
mod finite;
mod weights;

use eikos_belief::{Error, Map, Rational, Space, World, Worlds};
use eikos_num::execution::{checkpoint, parallel};
use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;

use self::continuum::Continuum;
use self::finite::Finite;
pub use self::finite::MAX_WORLDS;

/// The maximum number of runs.
pub const MAX_RUNS: u64 = 1_000_000;
/// The maximum number of draws in a run.
pub const MAX_DRAWS: u64 = 1_000_000_000;

/// The radius of the ball on the continuum, where none is given.
const DEFAULT_RADIUS: f64 = 0.05;
/// The number of draws that are generated at a time.
const DRAWS_PER_BLOCK: usize = 4096;

/// Many runs of draws from one urn.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The urn.
    pub space: Space,
    /// The world that the draws come from. It need not be among `worlds`.
    pub truth: World,
    /// The worlds that both learners think possible.
    pub worlds: Worlds,
    /// The agent's plausibility map.
    pub map: Map,
    /// The parameters of the Bayesian's Dirichlet prior. On finitely many worlds, the prior follows its density.
    pub prior: Vec<f64>,
    /// The posterior probability from which the Bayesian believes; above 1/2.
    pub threshold: f64,
    /// ε. Without it, finitely many worlds are learnt exactly, and the continuum within 0.05.
    pub radius: Option<f64>,
    /// The number of draws in a run.
    pub draws: u64,
    /// The number of runs.
    pub runs: u64,
    /// The same seed gives the same results, on any number of threads.
    pub seed: u64,
}

/// The proposition whose belief is recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The open ball of this radius around the truth, as in Theorem 2.
    Ball(f64),
    /// The true world, as in Corollary 1.
    Truth,
    /// The truth is not a plausible world. These are the worlds nearest to it in Kullback–Leibler divergence.
    Nearest(Vec<World>),
}

/// The statistics of one learner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// At each checkpoint, the number of runs in which it believed the target.
    pub believing: Vec<u64>,
    /// At each checkpoint, the number of runs in which it believed the target's negation.
    pub denying: Vec<u64>,
    /// For each run that ended in belief, the draw from which that belief stayed, in increasing order.
    pub settled: Vec<u64>,
    /// Over all runs, the number of draws after which it believed the target's negation.
    pub denials: u64,
    /// Over all runs, the number of draws after which it believed a wrong estimate: another world, or on the continuum
    /// that the truth is within ε of a point from which it is not.
    pub errors: u64,
    /// The number of runs with such a draw.
    pub runs_with_errors: u64,
}

/// The results of an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// The proposition whose belief was recorded.
    pub target: Target,
    /// Whether the truth is a world that the agent's map does not put at 0, as the theorems assume.
    pub is_learnable: bool,
    /// Numbers of draws: ten in each power of ten, and the last.
    pub checkpoints: Vec<u64>,
    /// The paper's agent, and then the Bayesian.
    pub records: [Record; 2],
}

/// A learner's attitude after a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Attitude {
    believes: bool,
    denies: bool,
    errs: bool,
}

trait Learners: Sync {
    /// Adds `draws` to `counts`, and reports the attitudes of both learners after each.
    fn observe_draws(&self, counts: &mut [f64], draws: &[usize], report: &mut dyn FnMut([Attitude; 2]));
}

fn to_floats(world: &[Rational]) -> Vec<f64> {
    world.iter().map(Rational::to_f64).collect()
}

/// Whether two points are less than a radius apart. Those exactly that far apart are not, whatever the rounding.
fn is_within(a: &[f64], b: &[f64], radius: f64) -> bool {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() < radius * radius * (1.0 - 1e-12)
}

impl Record {
    fn merge(mut self, other: Self) -> Self {
        for (sums, added) in [(&mut self.believing, other.believing), (&mut self.denying, other.denying)] {
            sums.resize(sums.len().max(added.len()), 0);
            sums.iter_mut().zip(added).for_each(|(sum, added)| *sum += added);
        }
        self.settled.extend(other.settled);
        self.denials += other.denials;
        self.errors += other.errors;
        self.runs_with_errors += other.runs_with_errors;
        self
    }

    /// Returns the draw from which belief was permanent in the fraction `share` of `runs` runs, if it was by the end.
    pub fn settled_by(&self, share: f64, runs: u64) -> Option<u64> {
        self.settled.get(((share * runs as f64).ceil() as usize).saturating_sub(1)).copied()
    }
}

impl Experiment {
    fn validate(&self) -> Result<(), Error> {
        self.map.validate(&self.space, &self.worlds)?;
        let size = self.space.outcome_count();
        Err(Error::Invalid(if self.space.urns().len() != 1 || size < 2 || self.truth.len() != size {
            "a simulation needs one urn of two or more outcomes, and a true weight for each".into()
        } else if self.prior.len() != size || self.prior.iter().any(|a| !(1e-6..=1e12).contains(a)) {
            format!("the prior needs {size} parameters from 1e-6 to 1e12, one for each outcome")
        } else if !(self.threshold > 0.5 && self.threshold < 1.0) {
            "the threshold is a probability above 1/2, and below 1 by at least 1e-16".into()
        } else if self.radius.is_some_and(|radius| !(1e-9..=2.0).contains(&radius)) {
            "epsilon is a distance between distributions: from 1e-9 to 2".into()
        } else if !(1..=MAX_RUNS).contains(&self.runs) || !(1..=MAX_DRAWS).contains(&self.draws) {
            format!("a simulation has 1 to {MAX_RUNS} runs of 1 to {MAX_DRAWS} draws")
        } else {
            return Ok(());
        }))
    }

    /// Executes the runs in parallel, and calls `progress` after each.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if a parameter is out of range, or there are more than [`MAX_WORLDS`] worlds.
    pub fn run(&self, progress: impl Fn() + Sync) -> Result<Results, Error> {
        self.validate()?;
        let (learners, target, is_learnable): (Box<dyn Learners>, _, _) = if self.worlds == Worlds::Simplex {
            let radius = self.radius.unwrap_or(DEFAULT_RADIUS);
            let is_learnable = !self.map.value(&self.space, &self.truth)?.is_zero();
            (Box::new(Continuum::new(self, radius)), Target::Ball(radius), is_learnable)
        } else {
            let (finite, target, is_learnable) = Finite::new(self)?;
            (Box::new(finite), target, is_learnable)
        };
        let steps =
            (0..10).flat_map(|power| [10, 12, 15, 20, 25, 30, 40, 50, 60, 80].map(|m| m * 10_u64.pow(power) / 10));
        let mut checkpoints: Vec<_> = steps.filter(|&draws| draws < self.draws).chain([self.draws]).collect();
        checkpoints.dedup();
        let urn = WeightedIndex::new(to_floats(&self.truth)).map_err(|error| Error::Invalid(error.to_string()))?;
        let mut records = parallel(|scope| {
            let run_once = |run| scope.enter(|| self.simulate_run(run, &urn, &*learners, &checkpoints));
            let runs = (0..self.runs).into_par_iter().map(run_once).inspect(|_| progress());
            runs.reduce(Default::default, |[a, b], [c, d]| [a.merge(c), b.merge(d)])
        });
        records.iter_mut().for_each(|record| record.settled.sort_unstable());
        Ok(Results { target, is_learnable, checkpoints, records })
    }

    fn simulate_run(
        &self,
        run: u64,
        urn: &WeightedIndex<f64>,
        learners: &dyn Learners,
        checkpoints: &[u64],
    ) -> [Record; 2] {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed.wrapping_mul(MAX_RUNS).wrapping_add(run));
        let (mut records, mut last_disbelief, mut draw) = (<[Record; 2]>::default(), [0; 2], 0);
        let mut report = |attitudes: [Attitude; 2]| {
            draw += 1;
            for ((record, last_disbelief), attitude) in records.iter_mut().zip(&mut last_disbelief).zip(attitudes) {
                *last_disbelief = if attitude.believes { *last_disbelief } else { draw };
                record.denials += u64::from(attitude.denies);
                record.errors += u64::from(attitude.errs);
                if checkpoints.get(record.believing.len()) == Some(&draw) {
                    record.believing.push(attitude.believes.into());
                    record.denying.push(attitude.denies.into());
                }
            }
        };
        let (mut counts, mut block) = (vec![0.0; self.truth.len()], Vec::new());
        for done in (0..self.draws).step_by(DRAWS_PER_BLOCK) {
            checkpoint();
            block.clear();
            block.extend(urn.sample_iter(&mut rng).take(DRAWS_PER_BLOCK.min((self.draws - done) as usize)));
            learners.observe_draws(&mut counts, &block, &mut report);
        }
        for (record, last_disbelief) in records.iter_mut().zip(last_disbelief) {
            record.settled.extend((last_disbelief < self.draws).then_some(last_disbelief + 1));
            record.runs_with_errors = u64::from(record.errors > 0);
        }
        records
    }
}

#[cfg(test)]
mod tests;
