//! Every kind of query, in every domain, against enumeration.

use std::cmp::Ordering;

use eikos_network::algebra::{FloatProbability, Possibility, Probability};
use eikos_network::bif::AsRanking;
use eikos_network::{Algebra, Error, Evidence, Network};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::random;

fn assert_agrees_with_enumeration<A: Algebra + Clone>(generate: impl Fn(&mut SmallRng) -> Network<A>) {
    let rng = &mut SmallRng::seed_from_u64(7);
    for _ in 0..80 {
        let network = generate(rng);
        let (whole, count) = (network.compile(), network.nodes().len());
        for _ in 0..3 {
            let mut evidence = Evidence::new();
            for (variable, node) in network.nodes().iter().enumerate() {
                let state = rng.random_range(0..node.variable.states().len());
                evidence.extend(rng.random_bool(0.3).then_some((variable, state)));
            }
            let targets: Vec<_> = (0..count).rev().filter(|_| rng.random_bool(0.5)).collect();
            for tree in [&whole, &network.compile_for(&targets, &evidence).unwrap()] {
                check_queries(&network, tree, &targets, &evidence);
            }
        }
    }
}

fn check_queries<A: Algebra + Clone>(
    network: &Network<A>,
    tree: &eikos_network::JunctionTree<A>,
    targets: &[usize],
    evidence: &Evidence,
) {
    let (domain, measure) = (network.domain(), random::apply_chain_rule(network));
    let observed = |world: &[usize]| evidence.iter().all(|(&variable, &state)| world[variable] == state);
    let total = measure.plausibility(observed);
    assert!(domain.is_equivalent(&tree.plausibility(evidence).unwrap(), &total));
    if domain.is_bottom(&total) {
        assert_eq!(tree.marginals(targets, evidence).err(), Some(Error::ImpossibleEvidence));
        assert_eq!(tree.joint(targets, evidence).err(), Some(Error::ImpossibleEvidence));
        assert!(tree.explanation(evidence).is_err());
        return;
    }
    let is_right = |value, event: &dyn Fn(&[usize]) -> bool| {
        domain.is_equivalent(value, &measure.conditional(event, observed).unwrap())
    };
    let marginals = tree.marginals(targets, evidence).unwrap();
    for (&target, values) in targets.iter().zip(&marginals.values) {
        assert!(values.iter().enumerate().all(|(state, value)| is_right(value, &|world| world[target] == state)));
        assert!(tree.marginal(target, evidence).unwrap().iter().zip(values).all(|(a, b)| domain.is_equivalent(a, b)));
    }
    let joint = tree.joint(targets, evidence).unwrap();
    for (states, value) in joint.worlds().take(20) {
        assert!(is_right(value, &|world| targets.iter().zip(&states).all(|(&target, &state)| world[target] == state)));
    }
    if !domain.is_total() {
        return assert_eq!(tree.explanation(evidence).err(), Some(Error::PartialOrder));
    }
    let best = tree.explanation(evidence).unwrap();
    assert!(observed(&best.states) && is_right(&best.plausibility, &|world| world == best.states));
    let top = measure.plausibility(|world| world == best.states);
    for (_, value) in measure.worlds().filter(|(world, _)| observed(world)) {
        assert!(domain.is_equivalent(value, &top) || domain.compare(value, &top) == Some(Ordering::Less));
    }
}

#[test]
fn probabilities() {
    assert_agrees_with_enumeration(|rng| random::generate_with_reading(&Probability, rng));
    assert_agrees_with_enumeration(|rng| random::generate_with_reading(&FloatProbability, rng));
}

#[test]
fn rankings() {
    assert_agrees_with_enumeration(|rng| {
        random::generate_with_reading(&AsRanking::new("1/3".parse().unwrap()).unwrap(), rng)
    });
}

#[test]
fn possibilities() {
    assert_agrees_with_enumeration(|rng| random::generate_with_reading(&Possibility::Minimum, rng));
    assert_agrees_with_enumeration(|rng| random::generate_with_reading(&Possibility::Product, rng));
}

#[test]
fn sets_of_probabilities() {
    assert_agrees_with_enumeration(random::generate_two_measure_network);
}

/// The set of experts, one bit each, who think an event possible.
#[derive(Clone)]
struct Experts;

impl Algebra for Experts {
    type Value = u8;

    fn bottom(&self) -> u8 {
        0
    }

    fn top(&self) -> u8 {
        0b111
    }

    fn plus(&self, a: &u8, b: &u8) -> u8 {
        a | b
    }

    fn times(&self, a: &u8, b: &u8) -> u8 {
        a & b
    }

    fn condition(&self, joint: &u8, given: &u8) -> Option<u8> {
        (*given != 0).then_some(if *joint == 0 { 0 } else { joint | (self.top() & !given) })
    }

    fn compare(&self, a: &u8, b: &u8) -> Option<Ordering> {
        (a & b == *a.min(b)).then(|| a.cmp(b))
    }

    fn is_total(&self) -> bool {
        false
    }
}

#[test]
fn user_defined_domain() {
    eikos_network::algebra::check_laws(&Experts, &[1, 2, 3, 4, 5, 6]).unwrap();
    assert_agrees_with_enumeration(|rng| {
        random::generate_network(Experts, rng, |rng, width| {
            let mut row: Vec<u8> = (0..width).map(|_| rng.random_range(0..8)).collect();
            row[0] |= Experts.top() & !Experts.sum(&row);
            row
        })
    });
}
