//! Networks that are long, wide or too large.

use eikos_network::algebra::{FloatProbability, WideFloat};
use eikos_network::{Error, Evidence, Network, Node, Variable};

fn build_binary_network(tables: impl Iterator<Item = (Vec<usize>, Vec<f64>)>) -> Network<FloatProbability> {
    let node = |(i, (parents, firsts)): (usize, (Vec<usize>, Vec<f64>))| Node {
        variable: Variable::new(format!("x{i}"), ["a", "b"]).unwrap(),
        parents,
        table: firsts.into_iter().flat_map(|p| [p, 1.0 - p]).filter_map(WideFloat::new).collect(),
    };
    Network::new(FloatProbability, tables.enumerate().map(node).collect()).unwrap()
}

#[test]
fn thousands_of_observations_that_cancel_leave_the_prior() {
    let sensor = |i| (vec![0], if i < 1000 { vec![0.9, 0.001] } else { vec![0.001, 0.9] });
    let network = build_binary_network([(vec![], vec![0.3])].into_iter().chain((0..2000).map(sensor)));
    let evidence: Evidence = (1..=2000).map(|sensor| (sensor, 0)).collect();
    let answers = network.compile().marginals(&[0], &evidence).unwrap();
    assert!((answers.values[0][0].to_f64() - 0.3).abs() < 1e-12);
    assert!((answers.evidence.log10() - 1000.0 * 0.0009f64.log10()).abs() < 1e-9);
    assert_eq!(network.compile().explanation(&evidence).unwrap().states[0], 1);
}

fn build_grid(side: usize) -> Network<FloatProbability> {
    build_binary_network((0..side * side).map(|i| {
        let parents: Vec<_> = [(i % side > 0).then(|| i - 1), i.checked_sub(side)].into_iter().flatten().collect();
        let firsts = [0.9, 0.4, 0.4, 0.2][..1 << parents.len()].to_vec();
        (parents, firsts)
    }))
}

#[test]
fn large_cliques_agree_with_single_queries() {
    let (network, all) = (build_grid(10), Vec::from_iter(0..100));
    let evidence = Evidence::from([(99, 1), (45, 0)]);
    let together = network.compile().marginals(&all, &evidence).unwrap().values;
    for variable in [0, 17, 54, 98] {
        let alone = network.compile_for(&[variable], &evidence).unwrap().marginal(variable, &evidence).unwrap();
        assert!((alone[0].to_f64() - together[variable][0].to_f64()).abs() < 1e-12);
    }
}

#[test]
fn memory_limit_rejects_only_large_queries() {
    let (network, none) = (build_grid(45), Evidence::new());
    let tree = network.compile();
    assert!(matches!(tree.marginal(45 * 45 - 1, &none), Err(Error::TooLarge { needed, .. }) if needed > 1e14));
    assert!((tree.marginal(1, &none).unwrap()[0].to_f64() - 0.85).abs() < 1e-12);
    assert!(matches!(tree.with_memory_limit(10).marginal(1, &none), Err(Error::TooLarge { .. })));
}
