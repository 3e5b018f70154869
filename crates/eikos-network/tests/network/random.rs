//! Seeded small networks, and the reference implementation of inference.

use eikos_network::algebra::ProbabilitySet;
use eikos_network::bif::Reading;
use eikos_network::{Algebra, Joint, Network, Node, Rational, Variable};
use rand::RngExt;
use rand::rngs::SmallRng;

pub fn generate_row(rng: &mut SmallRng, width: usize) -> Vec<Rational> {
    let mut weights: Vec<i32> = (0..width).map(|_| [0, 1, 2, 5, 30, 400][rng.random_range(0..6)]).collect();
    weights[rng.random_range(0..width)] += 1;
    weights.iter().map(|&weight| Rational::from(weight) / Rational::from(weights.iter().sum::<i32>())).collect()
}

pub fn generate_with_reading<R: Reading>(reading: &R, rng: &mut SmallRng) -> Network<R::Domain> {
    generate_network(reading.domain(), rng, |rng, width| reading.convert_row(&generate_row(rng, width)))
}

pub fn generate_two_measure_network(rng: &mut SmallRng) -> Network<ProbabilitySet> {
    generate_network(ProbabilitySet { size: 2 }, rng, |rng, width| {
        let pairs = generate_row(rng, width).into_iter().zip(generate_row(rng, width));
        pairs.map(|(p, q)| vec![Some(p), Some(q)]).collect()
    })
}

/// Parents come before their children, and in any order among themselves.
pub fn generate_network<A: Algebra>(
    domain: A,
    rng: &mut SmallRng,
    row: impl Fn(&mut SmallRng, usize) -> Vec<A::Value>,
) -> Network<A> {
    let widths: Vec<usize> = (0..rng.random_range(1..7)).map(|_| [1, 2, 2, 2, 3, 3][rng.random_range(0..6)]).collect();
    let node = |i: usize| {
        let mut parents: Vec<_> = (0..i).filter(|_| rng.random_bool(0.45)).collect();
        parents.sort_by_cached_key(|_| rng.random::<u8>());
        let rows: usize = parents.iter().map(|&parent| widths[parent]).product();
        let variable = Variable::new(format!("x{i}"), (0..widths[i]).map(|state| state.to_string())).unwrap();
        Node { variable, parents, table: (0..rows).flat_map(|_| row(rng, widths[i])).collect() }
    };
    Network::new(domain, (0..widths.len()).map(node).collect()).unwrap()
}

/// The chain rule, world by world.
pub fn apply_chain_rule<A: Algebra + Clone>(network: &Network<A>) -> Joint<A> {
    let (domain, nodes) = (network.domain(), network.nodes());
    let width = |variable: usize| nodes[variable].variable.states().len();
    let mut worlds = vec![(Vec::new(), domain.top())];
    for (i, node) in nodes.iter().enumerate() {
        let extended = worlds.iter().flat_map(|(states, value): &(Vec<usize>, _)| {
            let row = node.parents.iter().fold(0, |row, &parent| row * width(parent) + states[parent]);
            (0..width(i))
                .map(move |s| ([&states[..], &[s]].concat(), domain.times(value, &node.table[row * width(i) + s])))
        });
        worlds = extended.collect();
    }
    let variables = nodes.iter().map(|node| node.variable.clone()).collect();
    Joint::new(domain.clone(), variables, worlds.into_iter().map(|(_, value)| value).collect()).unwrap()
}
