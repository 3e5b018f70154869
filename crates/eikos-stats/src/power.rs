//! The power of a finding, by simulating it.

use eikos_belief::{Error, Evidence, Model, Proposition, Rational, Region, World};
use eikos_num::execution::parallel;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::parts::compute_statistic;
use crate::sample::to_likelihood_model;
use crate::tail::compute_normal_quantile;
use crate::{Finding, Procedure, Progress, multinomial};

/// The maximum number of draws in each urn that [`PowerStudy::find_trials`] tries.
pub const MAX_TRIALS: u64 = 1_000_000_000_000;

/// The most that one step of the search multiplies the number of draws by.
const MAX_GROWTH: f64 = 4.0;
/// The search stops once it has bracketed the number of draws to within this fraction.
const TRIAL_TOLERANCE: f64 = 0.01;
/// The draws in each urn of the noiseless data set whose G² gives the first guess.
const PROBE_TRIALS: f64 = 1e12;

/// A planned study.
#[derive(Clone, Copy)]
pub struct PowerStudy<'a> {
    /// The urns and the assumptions, before any draw.
    pub model: &'a Model,
    /// The question.
    pub hypothesis: &'a Region,
    /// The world that the draws come from.
    pub truth: &'a World,
    /// How the finding is made.
    pub procedure: Procedure<'a>,
    /// The number of equally spaced looks at the data. A run stops at its first finding.
    pub look_count: u64,
    /// The number of simulated studies for each number of draws.
    pub run_count: u64,
    /// The seed of the simulation.
    pub seed: u64,
    /// Told how many of the looks of a simulation are done.
    pub progress: Option<&'a Progress>,
}

/// How simulated studies of one size ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Power {
    /// The draws in each urn.
    pub trials: u64,
    /// Whether the hypothesis holds at the truth.
    pub is_true: bool,
    /// The share of runs that supported the hypothesis.
    pub supported: f64,
    /// The share that contradicted it.
    pub contradicted: f64,
    /// The number of runs.
    pub run_count: u64,
}

impl Power {
    /// The share of runs with the true finding.
    pub fn get_power(&self) -> f64 {
        if self.is_true { self.supported } else { self.contradicted }
    }

    /// The share of runs with the false finding.
    pub fn get_error_rate(&self) -> f64 {
        if self.is_true { self.contradicted } else { self.supported }
    }

    /// The standard error of a `share` of the runs.
    pub fn compute_standard_error(&self, share: f64) -> f64 {
        (share * (1.0 - share) / self.run_count as f64).sqrt()
    }
}

impl PowerStudy<'_> {
    fn observe(&self, counts: impl IntoIterator<Item = u64>) -> Result<Model, Error> {
        self.model.observe(&Evidence::from_counts(self.model.space(), counts)?)
    }

    /// Simulates studies with `trials` draws in each urn.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `trials`, `run_count` or `look_count` is 0, and those of [`Procedure::test`].
    pub fn simulate(&self, trials: u64) -> Result<Power, Error> {
        if trials == 0 || self.run_count == 0 || self.look_count == 0 {
            return Err(Error::Invalid("`trials`, `run_count` and `look_count` must each be at least 1".into()));
        }
        let weights: Vec<_> = self.truth.iter().map(Rational::to_f64).collect();
        let create_run = |run: u64| {
            let random =
                Xoshiro256PlusPlus::seed_from_u64(self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(run));
            (random, vec![0; weights.len()])
        };
        let mut open_runs: Vec<_> = (0..self.run_count).map(create_run).collect();
        let (mut supported, mut contradicted, mut increment) = (0.0, 0.0, vec![0; weights.len()]);
        let look_count = self.look_count.min(trials);
        let count_draws = |look: u64| (u128::from(trials) * u128::from(look) / u128::from(look_count)) as u64;
        for look in 0..look_count {
            for (random, counts) in &mut open_runs {
                for urn in self.model.space().ranges() {
                    multinomial(
                        random,
                        count_draws(look + 1) - count_draws(look),
                        &weights[urn.clone()],
                        &mut increment[urn.clone()],
                    );
                }
                counts.iter_mut().zip(&increment).for_each(|(count, increment)| *count += increment);
            }
            // Small designs repeat their data sets.
            let mut distinct: Vec<_> = open_runs.iter().map(|(_, counts)| counts.clone()).collect();
            distinct.sort_unstable();
            distinct.dedup();
            let (done_count, total) = (std::sync::atomic::AtomicU64::new(0), distinct.len() as u64);
            let test = |counts: Vec<u64>| {
                let procedure = Procedure { is_batch: true, ..self.procedure };
                let finding = procedure.test(&self.observe(counts.iter().copied())?, self.hypothesis)?.finding;
                let done_count = done_count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
                self.progress.iter().for_each(|progress| progress(look * total + done_count, look_count * total));
                Ok((counts, finding))
            };
            let findings: FxHashMap<_, _> = parallel(|scope| {
                distinct.into_par_iter().map(|counts| scope.enter(|| test(counts))).collect::<Result<_, Error>>()
            })?;
            open_runs.retain(|(_, counts)| {
                supported += f64::from(findings[counts] == Finding::Supported);
                contradicted += f64::from(findings[counts] == Finding::Contradicted);
                findings[counts] == Finding::Unsettled
            });
        }
        let (is_true, run_count) = (self.hypothesis.contains(self.truth), self.run_count);
        Ok(Power {
            trials,
            is_true,
            supported: supported / run_count as f64,
            contradicted: contradicted / run_count as f64,
            run_count,
        })
    }

    /// The G² that each draw from every urn adds against the false side of the hypothesis.
    fn compute_statistic_per_trial(&self) -> Result<f64, Error> {
        let null = if self.hypothesis.contains(self.truth) { self.hypothesis.not() } else { self.hypothesis.clone() };
        let model = self.observe(self.truth.iter().map(|weight| (weight.to_f64() * PROBE_TRIALS).round() as u64))?;
        Ok(compute_statistic(&to_likelihood_model(&model, model.announced())?, &null)? / PROBE_TRIALS)
    }

    /// The simulation at the least number of draws in each urn whose power is at least `target`, to within 1% and the
    /// sampling error.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `target` is not between the level and 1, or if no number of draws up to [`MAX_TRIALS`] has
    /// that power, as where the truth is on the edge of the hypothesis. Also those of [`Self::simulate`].
    pub fn find_trials(&self, target: f64) -> Result<Power, Error> {
        let level = self.procedure.level.get();
        if !(level < target && target < 1.0) {
            return Err(Error::Invalid(format!("the power must be above the level {level} and below 1, got {target}")));
        }
        // The normal quantile of the power is nearly linear in the square root of the number of draws.
        let compute_shift =
            |power: f64| compute_normal_quantile(level) - compute_normal_quantile(power.clamp(1.2 * level, 0.9995));
        let mut guess = compute_shift(target).powi(2) / self.compute_statistic_per_trial()?;
        let (mut too_few, mut enough) = (0, None::<Power>);
        loop {
            if guess > MAX_TRIALS as f64 || too_few >= MAX_TRIALS {
                let cause = "the truth is on or very near the edge of the hypothesis";
                return Err(Error::Invalid(format!(
                    "no number of draws up to {MAX_TRIALS} has power {target}: {cause}"
                )));
            }
            let power = self.simulate((guess.ceil() as u64).max(too_few + 1))?;
            if power.get_power() >= target {
                enough = Some(power)
            } else {
                too_few = power.trials
            }
            let growth = (compute_shift(target) / compute_shift(power.get_power())).powi(2).min(MAX_GROWTH);
            // Each step overshoots a little, so that the bracket closes from both sides.
            let overshoot = 1.0 + if growth > 1.0 { TRIAL_TOLERANCE } else { -TRIAL_TOLERANCE } * 0.7;
            guess = power.trials as f64 * growth * overshoot;
            if let Some(enough) = enough {
                let width = (enough.trials - too_few) as f64;
                if width <= (TRIAL_TOLERANCE * enough.trials as f64).max(1.0) {
                    return Ok(enough);
                }
                guess = guess.min(enough.trials as f64 - 1.0);
                if guess <= too_few as f64 {
                    guess = too_few as f64 + (width / 2.0).floor();
                }
            }
        }
    }
}
