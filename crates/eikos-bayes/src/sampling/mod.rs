//! The mass of any component, by seeded sampling.
//!
//! A large mass is the share of direct samples that hit. For a small one, a [pilot] moves particles into the
//! region, a [mixture](proposal) is fitted to them, and importance sampling from that gives the estimate. Either way
//! the final samples are independent, so their variance gives the standard error.
//!
//! Samples come in batches with their own seeds, and budgets count work and not time, so no result depends on the
//! threads.

mod chart;
mod estimator;
mod hull;
mod layout;
mod pilot;
mod predicate;
mod proposal;
mod slack;
mod student;
mod table;

use std::hash::{Hash, Hasher};

use eikos_num::execution::parallel;
use eikos_num::{Rational, UndecidedReason};
use eikos_space::Region;
use rand::SeedableRng;
use rayon::prelude::*;

use self::estimator::Estimator;
use self::layout::Layout;
use self::predicate::Predicate;
use self::proposal::{Population, Proposal};
use crate::mass::{Component, MassResult};
use crate::region::{View, classify_region};
use crate::value::Value;
use crate::{BayesError, Options};

type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A unit of work is about a nanosecond of one core.
type Work = f64;

/// The budget of one mass at a precision of 2%. It grows with the inverse square of a finer one.
const DEFAULT_BUDGET: Work = 3e10;
const DEFAULT_PRECISION: f64 = 0.02;
/// The work after which direct sampling is judged.
const PROBE_WORK: Work = 2e7;
/// Direct sampling goes on if it would finish, or would find a population to fit, within this work.
const DIRECT_WORK: Work = 3e8;
/// The typical work of a pilot that has to find the cuts of a table or a hull.
const ORACLE_PILOT_WORK: Work = 1e9;
/// The variance of a complement's estimate, and its budget, relative to those of the mass.
const COMPLEMENT_VARIANCE_FACTOR: f64 = 25.0;
const COMPLEMENT_BUDGET_SHARE: f64 = 0.05;
/// The maximum number of conjunctions that a formula is split into, each with a pilot of its own.
const MAX_TERM_COUNT: usize = 64;
const MAX_ADAPTATION_COUNT: usize = 6;
/// Adaptation goes on while a round cuts the projected work to this share.
const ADAPTATION_GAIN: f64 = 0.8;
/// The effective number of hits below which a standard error is not trusted.
const MIN_EFFECTIVE_HITS: f64 = 100.0;

/// The settings of one estimate.
#[derive(Clone, Copy)]
pub struct Sampler {
    seed: u64,
    /// The relative variance at which sampling stops.
    pub target_variance: f64,
    budget: Work,
    pub always_samples: bool,
}

impl Sampler {
    pub fn new(options: &Options) -> Self {
        let precision = options.precision.get().to_f64();
        let budget = DEFAULT_BUDGET * (DEFAULT_PRECISION / precision).powi(2).max(1.0);
        Self {
            seed: options.seed,
            target_variance: precision * precision,
            budget,
            always_samples: options.always_samples,
        }
    }

    /// Returns a sampler whose samples are independent of those of any other `key`.
    pub fn fork(self, key: impl Hash) -> Self {
        let mut hasher = rustc_hash::FxHasher::default();
        (self.seed, key).hash(&mut hasher);
        Self { seed: rand::Rng::next_u64(&mut Rng::seed_from_u64(hasher.finish())), ..self }
    }

    pub fn divide_variance(self, part_count: usize) -> Self {
        Self { target_variance: self.target_variance / part_count as f64, ..self }
    }

    /// Leaves what remains of the target after another estimate with `variance`, and at least half.
    pub fn subtract_variance(self, variance: Option<f64>) -> Self {
        Self { target_variance: self.target_variance - variance.unwrap_or(0.0).min(0.5 * self.target_variance), ..self }
    }

    /// The mass of a negation matters only for the factor against it, and is not worth as much work.
    pub fn relax_for_complement(self) -> Self {
        Self {
            target_variance: (self.target_variance * COMPLEMENT_VARIANCE_FACTOR).min(MIN_EFFECTIVE_HITS.recip()),
            budget: self.budget * COMPLEMENT_BUDGET_SHARE,
            ..self
        }
    }

    /// Calls `task` in parallel with each of `indices` and a generator of its own.
    fn map_seeded<T: Send>(
        self,
        indices: std::ops::Range<usize>,
        task: impl Fn(usize, &mut Rng) -> T + Sync,
    ) -> Vec<T> {
        let run = |index: usize| task(index, &mut Rng::seed_from_u64(self.fork(index).seed));
        parallel(|scope| indices.into_par_iter().map(|index| scope.enter(|| run(index))).collect())
    }

    pub fn estimate_mass(self, component: &Component) -> MassResult<Value> {
        let min_shape = if component.equations.is_empty() { Rational::new(1, 10) } else { Rational::new(1, 2) };
        if component.list_categories().iter().any(|&category| component.dirichlet.shapes[category] < min_shape) {
            return Err(UndecidedReason::SingularDensity.into());
        }
        let layout = Layout::new(component);
        let predicate = Predicate::compile(&component.region, &layout, &layout.compute_mean(), self)?;
        let direct_proposal = Proposal::from_target(&layout);
        let mut direct = Estimator::new(&direct_proposal, &predicate, self.fork("direct"));
        let population_size = layout.count_points_to_fit();
        if component.equations.is_empty() {
            direct.run_until_variance(self.target_variance, PROBE_WORK);
            let max_work = if predicate.has_oracle() { ORACLE_PILOT_WORK } else { DIRECT_WORK };
            if direct.project_work(population_size.recip()) <= max_work {
                direct.run_until_variance(self.target_variance.max(population_size.recip()), 2.0 * max_work);
            }
            if direct.project_work(self.target_variance) <= DIRECT_WORK.max(direct.work) {
                return self.finish_estimate(direct);
            }
        }
        let has_population = direct.count_effective_hits() >= 0.5 * population_size;
        let populations = if has_population {
            let points = direct.hits.iter().map(|hit| hit.weights.clone()).collect();
            vec![Population { points, constraints: predicate.list_rows(), is_convex: component.region.is_convex() }]
        } else {
            self.run_pilots(component, &layout)?
        };
        let Some(first) = populations.first() else { return Ok(None) };
        let predicate = Predicate::compile(&component.region, &layout, &layout::average_points(&first.points), self)?;
        let mut proposal =
            Proposal::fit(&layout, &populations, has_population).ok_or(UndecidedReason::SamplingLimit)?;
        // The proposal is refitted to its own hits while that pays. The samples of the last round count in the estimate.
        let (mut round, mut previous_work) = (1, Work::INFINITY);
        loop {
            let mut estimator = Estimator::new(&proposal, &predicate, self.fork(("adaptation", round)));
            let round_budget = self.budget / (4 * MAX_ADAPTATION_COUNT) as f64;
            estimator.run_until_variance(population_size.recip() / round as f64, round_budget);
            let projected_work = estimator.project_work(self.target_variance);
            let has_converged = projected_work > ADAPTATION_GAIN * previous_work && projected_work <= self.budget;
            // Another round must be able to save more than the samples that it discards.
            let is_nearly_done = projected_work <= (DIRECT_WORK / 4.0).max(estimator.work / (1.0 - ADAPTATION_GAIN));
            if has_converged || is_nearly_done || round == MAX_ADAPTATION_COUNT {
                let direct_work = direct.project_work(self.target_variance) - direct.work;
                let prefers_direct = has_population && direct_work <= projected_work - estimator.work;
                return self.finish_estimate(if prefers_direct { direct } else { estimator });
            }
            proposal = proposal.refit(&estimator.hits);
            (round, previous_work) = (round + 1, projected_work);
        }
    }

    /// Returns particles in each conjunction of the region that has any mass.
    fn run_pilots(self, component: &Component, layout: &Layout) -> Result<Vec<Population>, BayesError> {
        let (mut populations, mut has_failed, mut budget) = (Vec::new(), false, self.budget);
        for (index, region) in split_into_terms(&component.region).into_iter().enumerate() {
            let term = Component {
                region,
                urns: component.urns.clone(),
                equations: component.equations.clone(),
                ..*component
            };
            if !term.may_have_interior() {
                continue;
            }
            match pilot::find_particles(&term.region, layout, self.fork(("pilot", index)), &mut budget)? {
                Some(population) => populations.push(population),
                // Only a conjunction of linear constraints is known to have an interior.
                None if term.region.linear_conjuncts().count() == term.region.conjuncts().len() || budget <= 0.0 => {
                    return Err(UndecidedReason::SamplingLimit.into());
                }
                None => has_failed = true,
            }
        }
        if has_failed && populations.is_empty() { Err(UndecidedReason::SamplingLimit.into()) } else { Ok(populations) }
    }

    fn finish_estimate(self, mut estimator: Estimator) -> MassResult<Value> {
        estimator.run_until_variance(self.target_variance, self.budget);
        if estimator.count_effective_hits() < 0.5 * MIN_EFFECTIVE_HITS {
            return Err(UndecidedReason::SamplingLimit.into());
        }
        Ok(Some(Value::from_estimate(estimator.compute_ln_mass(), estimator.compute_variance())))
    }
}

/// Distributes conjunctions over disjunctions, as far as [`MAX_TERM_COUNT`] allows. The terms may overlap.
fn split_into_terms(region: &Region) -> Vec<Region> {
    let (mut terms, mut pending) = (Vec::new(), std::collections::VecDeque::from([region.clone()]));
    while let Some(term) = pending.pop_front() {
        let room = MAX_TERM_COUNT - terms.len() - pending.len();
        let as_disjunction = |(index, part)| match classify_region(part) {
            View::Any(disjuncts) if disjuncts.len() <= room => Some((index, disjuncts)),
            _ => None,
        };
        let Some((index, disjuncts)) = term.conjuncts().iter().enumerate().find_map(as_disjunction) else {
            terms.push(term);
            continue;
        };
        let others = || term.conjuncts()[..index].iter().chain(&term.conjuncts()[index + 1..]).cloned();
        let branches = disjuncts.into_iter().map(|disjunct| Region::all(others().chain([disjunct])));
        pending.extend(branches.filter(|branch| branch.as_constant() != Some(false)));
    }
    terms
}
