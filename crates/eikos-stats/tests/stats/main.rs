//! Findings and estimates against closed forms, and against plain sums over all data sets.

mod anytime;
mod clusters;
mod estimates;
mod exact;
mod planning;
mod resampling;

use eikos_stats::belief::{Condition, Constraint, Evidence, Map, Model, Rational, Region, Space, Term, Urn, Worlds};
use eikos_stats::{Level, Test};

fn create_model(urns: &[impl AsRef<[u64]>]) -> Model {
    let create_urn =
        |index: usize| Urn::named(index.to_string(), (0..urns[index].as_ref().len()).map(|o| o.to_string()));
    let space = Space::new((0..urns.len()).map(create_urn).collect()).unwrap();
    let evidence = Evidence::from_counts(&space, urns.iter().flat_map(|counts| counts.as_ref().to_vec())).unwrap();
    Model::new(space, Worlds::Simplex, Map::Uniform).unwrap().observe(&evidence).unwrap()
}

fn assume(model: &Model, region: &Region) -> Model {
    model.announce(region).unwrap().unwrap()
}

fn run_test(model: &Model, hypothesis: &Region) -> Test {
    eikos_stats::test(model, hypothesis, Level::default()).unwrap()
}

fn w(outcome: usize) -> Term {
    Term::variable(outcome)
}

fn from_percent(percent: i64) -> Term {
    Rational::new(percent, 100).into()
}

fn at_most(left: Term, right: Term) -> Region {
    Constraint::at_most(left, right).into()
}

fn equal(left: Term, right: Term) -> Region {
    Constraint::equal(left, right).into()
}

/// The first weight of each urn of two outcomes stands in `relation` to the next.
fn create_chain(urn_count: usize, relation: fn(Term, Term) -> Region) -> Region {
    Region::all((1..urn_count).map(|urn| relation(w(2 * urn - 2), w(2 * urn))))
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual / expected - 1.0).abs() < tolerance, "{actual} is not {expected}");
}

/// G² of urns of two outcomes against one common rate.
fn compute_pooled_statistic(urns: &[[u64; 2]]) -> f64 {
    let f = |n: u64| if n == 0 { 0.0 } else { n as f64 * (n as f64).ln() };
    let compute_fit = |[a, b]: [u64; 2]| f(a) + f(b) - f(a + b);
    let total = urns.iter().fold([0, 0], |sum, urn| [sum[0] + urn[0], sum[1] + urn[1]]);
    2.0 * (urns.iter().copied().map(compute_fit).sum::<f64>() - compute_fit(total))
}
