//! The rate at which a scenario's event occurs.

use std::collections::HashMap;

use eikos_stats::belief::{Condition, Evidence, Map, Model, Space, Urn, Worlds};
use eikos_stats::{Clusters, Finding, Level, Procedure, multinomial};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Gamma};
use rayon::prelude::*;

use crate::Outcome;
use crate::scenario::{Question, Scenario};

/// A random design is screened in batches of this many runs, and left once its rate is not above the level.
const SCREENING_RUN_COUNT: u64 = 200;
/// A data set less probable than this is not enumerated, and counts as an error.
const MIN_PROBABILITY: f64 = 1e-7;

pub struct Measurement {
    rate: f64,
    /// `None` if every data set was enumerated.
    pub run_count: Option<u64>,
}

impl Measurement {
    pub fn meets_target(&self, scenario: &Scenario) -> bool {
        let compute_margin = |p: f64| self.run_count.map_or(0.0, |count| 3.0 * (p * (1.0 - p) / count as f64).sqrt());
        match (&scenario.question, scenario.level.to_f64()) {
            (Question::Power(_, reference), _) => self.rate >= reference - 0.05 - compute_margin(*reference),
            (_, level) => self.rate <= 1.1 * level + compute_margin(level),
        }
    }

    pub fn describe(&self, scenario: &Scenario) -> String {
        let (percent, level) = (100.0 * self.rate, 100.0 * scenario.level.to_f64());
        match scenario.question {
            Question::Power(_, reference) => format!("power {percent:.0}%, reference {:.0}%", 100.0 * reference),
            Question::Size(_) => format!("{percent:.2}% false findings at {level}%"),
            Question::Coverage(_) => format!("{percent:.2}% misses at {level}%"),
        }
    }
}

struct Simulation<'a> {
    scenario: &'a Scenario,
    prior: Model,
    weights: Vec<f64>,
}

impl Simulation<'_> {
    fn is_counted(&self, evidence: &Evidence, clusters: Option<&Clusters>) -> Outcome<bool> {
        let (model, level) = (self.prior.observe(evidence)?, Level::new(&self.scenario.level)?);
        let procedure = Procedure {
            level,
            is_anytime: self.scenario.look_count > 1,
            clusters,
            is_batch: true,
            ..Procedure::default()
        };
        let add_context = |error| format!("{error}, for {evidence:?}");
        Ok(match &self.scenario.question {
            Question::Size(hypothesis) | Question::Power(hypothesis, _) => {
                procedure.test(&model, hypothesis).map_err(add_context)?.finding == Finding::Contradicted
            }
            Question::Coverage(term) => {
                let (estimate, truth) =
                    (procedure.estimate(&model, term).map_err(add_context)?, term.evaluate(&self.weights, 53));
                !(estimate.low.approx() - 1e-9..=estimate.high.approx() + 1e-9).contains(&truth)
            }
        })
    }

    fn run(&self, seed: u64) -> Outcome<bool> {
        let (scenario, space) = (self.scenario, self.prior.space());
        let (mut random, mut evidence, mut clusters) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Evidence::default(), Clusters::default());
        let (row_count, variation) = scenario.rows.unwrap_or((1, 0.0));
        let factors = (variation > 0.0).then(|| Gamma::new(variation.powi(-2), variation.powi(2)).ok()).flatten();
        for _ in 0..scenario.look_count {
            for (urn, outcomes) in
                space.ranges().iter().enumerate().flat_map(|urn| std::iter::repeat_n(urn, row_count as usize))
            {
                let (mut weights, mut counts) = (scenario.truth[urn].clone(), vec![0; outcomes.len()]);
                let first = (weights[0] * factors.map_or(1.0, |gamma| gamma.sample(&mut random))).min(1.0);
                let rest = (1.0 - first) / (1.0 - weights[0]).max(f64::MIN_POSITIVE);
                weights
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, weight)| *weight = if index == 0 { first } else { *weight * rest });
                multinomial(&mut random, scenario.draw_counts[urn], &weights, &mut counts);
                for count in counts.iter_mut().take(if scenario.coarsening > 0.0 { 2 } else { 0 }) {
                    let mut split = [0; 2];
                    multinomial(&mut random, *count, &[scenario.coarsening, 1.0 - scenario.coarsening], &mut split);
                    evidence.add_set_draws(space, &[outcomes.start, outcomes.start + 1], split[0])?;
                    *count = split[1];
                }
                clusters.add_clusters(urn, 1);
                for (outcome, &count) in outcomes.clone().zip(&counts) {
                    evidence.add_draws(outcome, count)?;
                    let later =
                        outcomes.clone().zip(&counts).filter(|&(other, _)| other >= outcome && scenario.rows.is_some());
                    later.for_each(|(other, &y)| clusters.add_cross_product(outcome, other, u128::from(count * y)));
                }
            }
            if self.is_counted(&evidence, scenario.rows.map(|_| &clusters))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each probable data set with its probability, unless there are more than `max_count`.
    fn enumerate(&self, max_count: usize) -> Option<HashMap<Vec<u64>, f64>> {
        let mut data_sets = HashMap::from([(vec![0; self.weights.len()], 1.0)]);
        for (outcomes, &draw_count) in self.prior.space().ranges().iter().zip(&self.scenario.draw_counts) {
            for _ in 0..draw_count {
                let mut next = HashMap::new();
                for ((counts, probability), outcome) in
                    data_sets.iter().flat_map(|set| outcomes.clone().map(move |o| (set, o)))
                {
                    let mut counts = counts.clone();
                    counts[outcome] += 1;
                    *next.entry(counts).or_insert(0.0) += probability * self.weights[outcome];
                }
                next.retain(|_, probability| *probability > MIN_PROBABILITY / draw_count as f64);
                data_sets = Some(next).filter(|next| next.len() <= max_count)?;
            }
        }
        Some(data_sets)
    }
}

pub fn measure(scenario: &Scenario, seed: u64, run_count: u64) -> Outcome<Measurement> {
    let create_urn =
        |(index, weights): (usize, &Vec<f64>)| Urn::named(index.to_string(), (0..weights.len()).map(|o| o.to_string()));
    let space = Space::new(scenario.truth.iter().enumerate().map(create_urn).collect())?;
    let prior = Model::new(space, Worlds::Simplex, Map::Uniform)?
        .announce(&scenario.given)?
        .ok_or("the assumption is empty")?;
    let simulation = Simulation { scenario, prior, weights: scenario.truth.concat() };
    let (is_random, is_power) = (scenario.name.starts_with("random"), matches!(scenario.question, Question::Power(..)));
    let is_simple = scenario.look_count == 1 && scenario.rows.is_none() && scenario.coarsening == 0.0;
    let is_small = is_simple && scenario.draw_counts.iter().sum::<u64>() <= 2000 && simulation.weights.len() <= 24;
    let max_data_sets = if is_random { 3 * SCREENING_RUN_COUNT } else { run_count };
    if let Some(data_sets) = is_small.then(|| simulation.enumerate(max_data_sets as usize)).flatten() {
        let weigh = |(counts, probability): (&Vec<u64>, &f64)| -> Outcome<f64> {
            let is_counted = simulation
                .is_counted(&Evidence::from_counts(simulation.prior.space(), counts.iter().copied())?, None)?;
            Ok(if is_counted == is_power { *probability } else { 0.0 })
        };
        let correct: f64 = data_sets.par_iter().map(weigh).sum::<Outcome<_>>()?;
        return Ok(Measurement { rate: if is_power { correct } else { 1.0 - correct }, run_count: None });
    }
    let (level, batch_size) = (scenario.level.to_f64(), if is_random { SCREENING_RUN_COUNT } else { run_count });
    let (mut event_count, mut done_count) = (0.0, 0);
    loop {
        let seeds = (done_count..done_count + batch_size).into_par_iter().map(|run| seed << 32 | run);
        event_count += seeds.map(|seed| simulation.run(seed).map(f64::from)).sum::<Outcome<f64>>()?;
        done_count += batch_size;
        let expected = level * done_count as f64;
        if done_count >= run_count || event_count <= expected || event_count > 1.1 * expected + 4.0 * expected.sqrt() {
            return Ok(Measurement { rate: event_count / done_count as f64, run_count: Some(done_count) });
        }
    }
}
