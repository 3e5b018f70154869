//! Both learners on a list or a grid.

use eikos_belief::{Error, Map, Rational, SizeLimit, World, Worlds};

use super::weights::{Selection, Weights, WorldTable};
use super::{Attitude, Experiment, Learners, Target, is_within, to_floats};
use crate::sample::next_composition;

/// The maximum number of worlds of a list or a grid in a simulation.
pub const MAX_WORLDS: usize = 100_000;

/// The agent, and then the Bayesian, leave out the worlds this many nats below the best. For the Bayesian, their total
/// mass is less than 10⁻⁴.
const CUTOFFS: [f64; 2] = [0.01, 21.0];
/// The draws between two selections of candidates are at most half of those before them, or this many.
const MIN_SEGMENT_LENGTH: usize = 16;
/// Weights shrink with each draw, so a longer segment would seldom be completed.
const MAX_SEGMENT_LENGTH: usize = 512;
/// The relative difference up to which a log-plausibility ties with the best.
const TIE_TOLERANCE: f64 = 1e-12;

struct Candidate {
    /// ln of each weight.
    logs: Vec<f64>,
    /// ln of its plausibility, and of its prior probability up to a constant.
    log_priors: [f64; 2],
    is_target: bool,
}

pub(super) struct Finite {
    /// The worlds as the agent and the Bayesian weigh them.
    tables: [WorldTable; 2],
    threshold: f64,
}

/// Σ n x, in which 0 · ∞ is 0.
fn weighted_sum(counts: &[f64], logs: impl IntoIterator<Item = f64>) -> f64 {
    counts.iter().zip(logs).filter(|(count, _)| **count != 0.0).map(|(count, log)| count * log).sum()
}

fn enumerate_worlds(experiment: &Experiment) -> Result<Vec<World>, Error> {
    let space = &experiment.space;
    if experiment.worlds.count(space).is_none_or(|count| count > (MAX_WORLDS as u64).into()) {
        return Err(Error::TooLarge(SizeLimit::SimulatedWorlds { limit: MAX_WORLDS }));
    }
    let steps = match &experiment.worlds {
        Worlds::Grid(steps @ 1..) => *steps,
        Worlds::List(worlds) => return worlds.iter().map(|world| Ok(World::new(space, world.to_vec())?)).collect(),
        _ => return Err(Error::Invalid("a grid must have at least 1 step".into())),
    };
    let (cells, mut parts, mut worlds) =
        (Vec::from_iter(0..space.outcome_count()), vec![0; space.outcome_count()], Vec::new());
    parts[0] = steps;
    loop {
        worlds
            .push(World::new(space, parts.iter().map(|&part| Rational::from(part) / Rational::from(steps)).collect())?);
        if !next_composition(&mut parts, &cells) {
            return Ok(worlds);
        }
    }
}

impl Finite {
    /// Returns the learners, their target, and whether the truth has positive plausibility.
    pub fn new(experiment: &Experiment) -> Result<(Self, Target, bool), Error> {
        let (listed, truth) = (enumerate_worlds(experiment)?, to_floats(&experiment.truth));
        let powers: Vec<_> = experiment.prior.iter().map(|a| a - 1.0).collect();
        let mut worlds = Vec::new();
        for (index, world) in listed.iter().enumerate() {
            let logs: Vec<_> = to_floats(world).into_iter().map(f64::ln).collect();
            let plausibility = match &experiment.map {
                Map::Table(values) => values[index].to_f64().ln(),
                map => crate::approximate_ln(&map.value(&experiment.space, world)?),
            };
            let prior = weighted_sum(&powers, logs.iter().copied());
            if prior.is_nan() || prior == f64::INFINITY {
                return Err(Error::Invalid(
                    "a prior parameter below 1 is infinite at a world with a weight of 0".into(),
                ));
            }
            worlds.push(Candidate { logs, log_priors: [plausibility, prior], is_target: false });
        }
        let expected_log_likelihood = |world: &Candidate| match world.log_priors[0] {
            f64::NEG_INFINITY => f64::NEG_INFINITY,
            _ => weighted_sum(&truth, world.logs.iter().copied()),
        };
        let maximum = worlds.iter().map(expected_log_likelihood).fold(f64::NEG_INFINITY, f64::max);
        if maximum == f64::NEG_INFINITY {
            return Err(Error::Invalid("no plausible world can give all the outcomes that the truth does".into()));
        }
        let is_learnable =
            listed.iter().zip(&worlds).any(|(x, world)| *x == experiment.truth && world.log_priors[0].is_finite());
        for (weights, world) in listed.iter().zip(&mut worlds) {
            world.is_target = match experiment.radius {
                Some(radius) => is_within(&to_floats(weights), &truth, radius),
                None if is_learnable => *weights == experiment.truth,
                None => expected_log_likelihood(world) >= maximum * (1.0 + TIE_TOLERANCE),
            };
        }
        let target = match experiment.radius {
            Some(radius) => Target::Ball(radius),
            None if is_learnable => Target::Truth,
            None => Target::Nearest(
                listed.into_iter().zip(&worlds).filter(|pair| pair.1.is_target).map(|pair| pair.0).collect(),
            ),
        };
        let create_table = |learner: usize| {
            WorldTable::new(worlds.iter().map(|world| (world.log_priors[learner], &world.logs[..], world.is_target)))
        };
        Ok((Self { tables: [0, 1].map(create_table), threshold: experiment.threshold }, target, is_learnable))
    }

    #[inline(always)]
    fn get_agent_attitude(weights: &Weights) -> Attitude {
        let [others, targets] = weights.maxima;
        let min_tied = others.max(targets) * (1.0 - TIE_TOLERANCE * (1.0 + weights.log_magnitude));
        let denies = targets < min_tied;
        Attitude { believes: others < min_tied, denies, errs: denies && weights.count_others_from(min_tied) == 1 }
    }

    #[inline(always)]
    fn get_bayesian_attitude(&self, weights: &Weights) -> Attitude {
        let ([others, targets], [best_other, best_target]) = (weights.sums, weights.maxima);
        // A mass below the cutoff does not count against a threshold of 1.
        let total = (others + targets) * (1.0 - 1e-9);
        let is_enough = |mass: f64| mass > 0.0 && mass >= self.threshold * total;
        Attitude {
            believes: is_enough(targets),
            denies: is_enough(others),
            errs: best_other >= best_target && is_enough(best_other),
        }
    }
}

impl Learners for Finite {
    fn observe_draws(&self, counts: &mut [f64], mut draws: &[usize], report: &mut dyn FnMut([Attitude; 2])) {
        // A shortlist serves for several segments, so most selections scan few worlds.
        while !draws.is_empty() {
            let length = (3 * MIN_SEGMENT_LENGTH).max(3 * counts.iter().sum::<f64>() as usize).min(draws.len());
            let shortlist = |learner: usize| {
                let table = &self.tables[learner];
                table.select(&table.select_all(), counts, &draws[..length], CUTOFFS[learner])
            };
            let shortlists = [0, 1].map(shortlist);
            self.observe_segments(&shortlists, counts, &draws[..length], report);
            draws = &draws[length..];
        }
    }
}

impl Finite {
    /// Like [`Learners::observe_draws`], given each learner's shortlist for `draws`.
    fn observe_segments(
        &self,
        shortlists: &[Selection; 2],
        counts: &mut [f64],
        mut draws: &[usize],
        report: &mut dyn FnMut([Attitude; 2]),
    ) {
        while let Some(&first) = draws.first() {
            let length = (counts.iter().sum::<f64>() as usize / 2)
                .clamp(MIN_SEGMENT_LENGTH, MAX_SEGMENT_LENGTH)
                .min(draws.len());
            // The weights start after the first draw, which may rule out the leader.
            counts[first] += 1.0;
            let segment = &draws[1..length];
            let [mut agent, mut bayesian] = [0, 1].map(|learner| {
                let table = &self.tables[learner];
                table.to_weights(&table.select(&shortlists[learner], counts, segment, CUTOFFS[learner]))
            });
            let mut done_count = 1;
            eikos_space::run_vectorised(
                #[inline(always)]
                || {
                    report([Self::get_agent_attitude(&agent), self.get_bayesian_attitude(&bayesian)]);
                    for &outcome in segment {
                        if !(agent.add_draw(outcome) && bayesian.add_draw(outcome)) {
                            break;
                        }
                        (counts[outcome], done_count) = (counts[outcome] + 1.0, done_count + 1);
                        report([Self::get_agent_attitude(&agent), self.get_bayesian_attitude(&bayesian)]);
                    }
                },
            );
            draws = &draws[done_count..];
        }
    }
}
