//! The float learners against the exact model, and against a plain posterior.

use eikos_belief::{Evidence, Model, Number};
use rand::RngExt;
use rand_distr::Gamma;
use statrs::distribution::{ContinuousCDF, Normal};

use super::*;

fn create_experiment(worlds: Worlds, map: Map, radius: Option<f64>) -> Experiment {
    let space = Space::single(["a", "b", "c"]).unwrap();
    let truth = World::new(&space, [5, 3, 2].map(|tenths| Rational::new(tenths, 10)).into()).unwrap();
    Experiment { space, truth, worlds, map, prior: vec![1.0; 3], threshold: 0.9, radius, draws: 200, runs: 20, seed: 0 }
}

/// The counts and attitudes after each of some seeded draws.
fn trace_attitudes(experiment: &Experiment, learners: &dyn Learners) -> Vec<([u64; 3], [Attitude; 2])> {
    let urn = WeightedIndex::new(to_floats(&experiment.truth)).unwrap();
    let draws: Vec<_> = urn.sample_iter(Xoshiro256PlusPlus::seed_from_u64(3)).take(400).collect();
    let (mut counts, mut attitudes) = ([0.0; 3], Vec::new());
    draws
        .chunks(DRAWS_PER_BLOCK)
        .for_each(|block| learners.observe_draws(&mut counts, block, &mut |pair| attitudes.push(pair)));
    let counts = draws.iter().scan([0; 3], |counts, &outcome| {
        counts[outcome] += 1;
        Some(*counts)
    });
    counts.zip(attitudes).collect()
}

#[test]
fn the_agent_believes_what_the_exact_model_does() {
    let on_both = [Map::Uniform, Map::Entropy, Map::CentreOfMass]
        .map(|map| [(Worlds::Simplex, map.clone()), (Worlds::Grid(10), map)]);
    for (worlds, map) in on_both.into_iter().flatten().chain([(Worlds::Grid(20), Map::Simplicity)]) {
        let experiment = create_experiment(worlds.clone(), map.clone(), Some(0.08));
        let trace = match worlds {
            Worlds::Simplex => trace_attitudes(&experiment, &Continuum::new(&experiment, 0.08)),
            _ => trace_attitudes(&experiment, &Finite::new(&experiment).unwrap().0),
        };
        assert!(trace.iter().any(|step| step.1[0].believes) && trace.iter().any(|step| step.1[0].denies));
        let model = Model::new(experiment.space.clone(), worlds, map).unwrap();
        for (counts, [agent, _]) in trace {
            let best = model.observe(&Evidence::from_counts(model.space(), counts).unwrap()).unwrap().best().unwrap();
            let is_near = |world: &Vec<Number>| {
                is_within(&Vec::from_iter(world.iter().map(Number::approx)), &[0.5, 0.3, 0.2], 0.08)
            };
            let exact = (best.worlds.iter().all(is_near), !best.worlds.iter().any(is_near));
            assert_eq!((agent.believes, agent.denies), exact, "{model:?} after {counts:?}");
        }
    }
}

#[test]
fn the_bayesian_on_a_grid_has_the_plain_posterior() {
    let experiment = create_experiment(Worlds::Grid(10), Map::Uniform, None);
    let trace = trace_attitudes(&experiment, &Finite::new(&experiment).unwrap().0);
    assert!(trace.iter().any(|step| step.1[1].believes));
    for (counts, [_, bayesian]) in trace {
        let likelihood = |a: i32, b: i32| -> f64 {
            [a, b, 10 - a - b].iter().zip(counts).map(|(&x, n)| (f64::from(x) / 10.0).powi(n as i32)).product()
        };
        let posterior =
            likelihood(5, 3) / (0..=10).flat_map(|a| (0..=10 - a).map(move |b| likelihood(a, b))).sum::<f64>();
        assert_eq!((bayesian.believes, bayesian.denies), (posterior >= 0.9, posterior <= 0.1), "{counts:?}");
    }
}

#[test]
fn the_mass_of_a_ball_nears_that_of_a_sample_as_the_draws_grow() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let cases = [
        ([50.0, 30.0, 20.0], 0.12),
        ([560.0, 260.0, 180.0], 0.05),
        ([520.0, 290.0, 190.0], 0.05),
        ([9.0, 3.0, 2.0], 0.08),
    ];
    for (parameters, radius) in cases {
        let total: f64 = parameters.iter().sum();
        let is_inside = |_: &u32| {
            let gammas = parameters.map(|a| random.sample(Gamma::new(a, 1.0).unwrap()));
            is_within(&gammas.map(|x| x / gammas.iter().sum::<f64>()), &[0.5, 0.3, 0.2], radius)
        };
        let sampled = (0..40_000).filter(is_inside).count() as f64 / 40_000.0;
        let mass = Normal::standard().cdf(continuum::ball_score(
            &parameters.map(|a| a / total),
            total,
            &[0.5, 0.3, 0.2],
            radius,
        ));
        // The Dirichlet's skew, which a normal vector lacks, falls with the root of the total.
        assert!((mass - sampled).abs() < 0.3 / total.sqrt(), "{parameters:?}: {mass} against {sampled}");
    }
}

#[test]
fn without_the_truth_belief_settles_on_the_nearest_world() {
    let results =
        Experiment { draws: 3000, ..create_experiment(Worlds::Grid(4), Map::Uniform, None) }.run(|| ()).unwrap();
    let Target::Nearest(nearest) = &results.target else { panic!("{results:?}") };
    assert_eq!(Vec::from_iter(nearest.iter().map(|world| to_floats(world))), [[0.5, 0.25, 0.25]]);
    assert!(!results.is_learnable && results.records.iter().all(|record| record.settled.len() == 20));
}

#[test]
fn belief_settles_in_the_ball_and_on_a_grid_on_the_truth() {
    for (worlds, target) in [(Worlds::Simplex, Target::Ball(DEFAULT_RADIUS)), (Worlds::Grid(10), Target::Truth)] {
        let results = Experiment { draws: 5000, ..create_experiment(worlds, Map::Entropy, None) }.run(|| ()).unwrap();
        assert_eq!((results.target, results.records[0].settled.len()), (target, 20));
    }
}
