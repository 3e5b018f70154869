//! Independence, d-separation and Theorem 6.3.

use eikos_network::algebra::{Possibility, Probability};
use eikos_network::bif::{self, AsRanking};
use eikos_network::{Algebra, Evidence, Joint, Network, Variable};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::random;

/// A measure becomes a network whose d-separations are independences, and which gives the measure back.
fn assert_round_trips<A: Algebra + Clone>(generate: impl Fn(&mut SmallRng) -> Network<A>) {
    let rng = &mut SmallRng::seed_from_u64(63);
    for _ in 0..60 {
        let source = generate(rng);
        let all = Vec::from_iter(0..source.nodes().len());
        let backwards = Vec::from_iter(all.iter().rev().copied());
        let measure = source.compile().joint(&backwards, &Evidence::new()).unwrap();
        let network = measure.to_network().unwrap();
        let again = network.compile().joint(&all, &Evidence::new()).unwrap();
        assert!(again.worlds().zip(measure.worlds()).all(|((_, a), (_, b))| source.domain().is_equivalent(a, b)));
        for _ in 0..10 {
            let mut sets: [Vec<usize>; 4] = Default::default();
            all.iter().for_each(|&variable| sets[rng.random_range(0..4)].push(variable));
            let [xs, ys, zs, _] = &sets;
            assert!(!network.d_separated(xs, ys, zs).unwrap() || measure.independent(xs, ys, zs).unwrap());
        }
    }
}

#[test]
fn every_algebraic_measure_has_a_network() {
    assert_round_trips(|rng| random::generate_with_reading(&Probability, rng));
    assert_round_trips(|rng| random::generate_with_reading(&AsRanking::new("1/2".parse().unwrap()).unwrap(), rng));
    assert_round_trips(|rng| random::generate_with_reading(&Possibility::Product, rng));
    assert_round_trips(|rng| random::generate_with_reading(&Possibility::Minimum, rng));
    assert_round_trips(random::generate_two_measure_network);
}

#[test]
fn observing_an_effect_links_its_causes() {
    let network = bif::read(crate::bif::LAWN, &Probability).unwrap();
    let [rain, hose, grass, shoes] = [0, 1, 2, 3];
    let measure = random::apply_chain_rule(&network);
    for (x, y, given, separated) in [
        (rain, hose, vec![], true),
        (rain, hose, vec![grass], false),
        (rain, hose, vec![shoes], false),
        (rain, shoes, vec![], false),
        (shoes, rain, vec![grass], true),
    ] {
        assert_eq!(network.d_separated(&[x], &[y], &given), Ok(separated));
        assert_eq!(measure.independent(&[x], &[y], &given), Ok(separated));
    }
    assert_eq!(measure.to_network().unwrap().nodes(), network.nodes());
}

#[test]
fn independence_is_more_than_a_product() {
    let variables = ["x", "y"].map(|name| Variable::new(name, ["0", "1"]).unwrap()).to_vec();
    let values = ["1", "1/3", "1/2", "1/3"].map(|p| p.parse().unwrap()).to_vec();
    let measure = Joint::new(Possibility::Minimum, variables, values).unwrap();
    let (u, v) = (|world: &[usize]| world[0] == 1, |world: &[usize]| world[1] == 1);
    let product = Possibility::Minimum.times(&measure.plausibility(u), &measure.plausibility(v));
    assert_eq!(measure.plausibility(|world| u(world) && v(world)), product);
    assert!(!measure.independent_events(u, v, |_| true));
    assert!(measure.independent_events(u, |_| true, |_| true));
}
