//! Polynomial constraints and ratios: grids against enumeration, and the continuum against grids and closed forms.

use crate::random::*;
use Relation::*;
use eikos_belief::*;
use rand::RngExt;

fn create_model(space: &Space, worlds: Worlds, counts: &[u64]) -> Model {
    let evidence = Evidence::from_counts(space, counts.iter().copied()).unwrap();
    Model::new(space.clone(), worlds, Map::Uniform).unwrap().observe(&evidence).unwrap()
}

fn generate_counts(generator: &mut ModelGenerator, min_count: u64) -> Vec<u64> {
    let counts = Vec::from_iter((0..generator.space.outcome_count()).map(|_| generator.rng.random_range(min_count..9)));
    generator.log += &format!("\n{counts:?}");
    counts
}

/// The reference: log10 of the likelihood of `weights` over the greatest that any distribution has.
fn compute_log10_fit(space: &Space, counts: &[u64], weights: &[f64]) -> f64 {
    let get_total = |outcome| counts[space.ranges()[space.urn_of(outcome)].clone()].iter().sum::<u64>() as f64;
    let seen = counts.iter().enumerate().filter(|entry| *entry.1 > 0);
    seen.map(|(outcome, &count)| count as f64 * (weights[outcome] * get_total(outcome) / count as f64).log10()).sum()
}

fn to_floats(world: &World) -> Vec<f64> {
    world.iter().map(Rational::to_f64).collect()
}

#[test]
fn grid_agrees_with_list_under_polynomial_constraints() {
    for mut generator in create_generators(150, 4) {
        let (steps, counts) = (generator.pick(&[1, 4, 6, 10]), generate_counts(&mut generator, 0));
        let relations = [Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater];
        let [announcement, query] = [(); 2].map(|()| generator.generate_nonlinear_region(&relations));
        let (ratio, within) = (generator.generate_ratio(), parse_rational(generator.pick(&["1", "8"])));
        let list_answers = |worlds| {
            let model = create_model(&generator.space, worlds, &counts).announce(&announcement).unwrap()?;
            let verdicts = [model.believes(&query).unwrap(), model.knows(&query).unwrap()];
            Some((verdicts, format!("{:.8}", model.strength(&query).unwrap()), model.find_ratio_range(&ratio, &within)))
        };
        let expected = list_answers(Worlds::List(enumerate_grid(&generator.space, steps)));
        assert_eq!(list_answers(Worlds::Grid(steps as u64)), expected, "{steps} steps, {}", generator.log);
    }
}

#[test]
fn fit_is_at_least_that_of_each_grid_world_and_close_to_the_best() {
    let (mut decided_count, mut close_count, mut case_count) = (0, 0, 0);
    for mut generator in create_generators(80, 4) {
        let counts = generate_counts(&mut generator, 1);
        let (region, space) = (generator.generate_nonlinear_region(&[Less, Greater]), &generator.space);
        let worlds = enumerate_grid(space, if space.outcome_count() == 2 { 500 } else { 30 });
        let members = worlds.iter().filter(|world| region.contains(world));
        let expected = members.map(|world| compute_log10_fit(space, &counts, &to_floats(world))).reduce(f64::max);
        let Some(expected) = expected.filter(|fit| fit.is_finite()) else { continue };
        case_count += 1;
        let Ok(actual) = create_model(space, Worlds::Simplex, &counts).fit(&region) else { continue };
        assert!(actual.approx() >= expected - 1e-9, "{actual} < {expected}, {}", generator.log);
        decided_count += 1;
        close_count += usize::from(actual.approx() <= 0.7 * expected + 0.1);
    }
    assert!(
        decided_count * 100 >= case_count * 97 && close_count * 100 >= case_count * 85,
        "{close_count} {decided_count} {case_count}"
    );
}

#[test]
fn range_contains_the_ratio_at_each_plausible_grid_world() {
    for mut generator in create_generators(40, 4) {
        let (counts, ratio) = (generate_counts(&mut generator, 1), generator.generate_ratio());
        let space = &generator.space;
        let range = create_model(space, Worlds::Simplex, &counts).find_ratio_range(&ratio, &8.into());
        let range = range.unwrap_or_else(|error| panic!("{error}: {}", generator.log));
        let worlds = enumerate_grid(space, 24).iter().map(to_floats).collect::<Vec<_>>();
        for weights in worlds.iter().filter(|weights| compute_log10_fit(space, &counts, weights) > -8f64.log10()) {
            let bounds = range.lower.approx() * (1.0 - 1e-6)..=range.upper.approx() * (1.0 + 1e-6);
            assert!(bounds.contains(&ratio.evaluate(weights)), "{range:?} {weights:?}, {}", generator.log);
        }
    }
}

#[test]
fn odds_ratio_of_1_fits_as_equal_rates_do() {
    let space = create_space(&[2, 2]);
    let [a, b, c, d] = [0, 1, 2, 3].map(|outcome| Ratio::from(weight_of(outcome)));
    let curved = a.multiply(&d).unwrap().compare(&space, Equal, &b.multiply(&c).unwrap()).unwrap();
    let linear = Region::compare(weight_of(0), Equal, weight_of(2));
    for counts in [[3, 7, 9, 2], [0, 7, 9, 2], [0, 5, 4, 0], [1, 999_999, 30, 1_000_000], [10u64.pow(12), 3, 5, 5]] {
        let model = create_model(&space, Worlds::Simplex, &counts);
        let [actual, expected] = [&curved, &linear].map(|region| model.fit(region).unwrap().approx());
        assert!((actual / expected - 1.0).abs() < 1e-7, "{counts:?}: {actual} {expected}");
    }
}

#[test]
fn fit_is_the_greater_of_two_local_maxima() {
    // w(H) w(T) ≤ 0.09 leaves w(H) ≤ 0.1 and w(H) ≥ 0.9.
    let space = create_space(&[2]);
    let product = Ratio::from(weight_of(0)).multiply(&weight_of(1).into()).unwrap();
    let region = product.compare(&space, LessOrEqual, &parse_rational("0.09").into()).unwrap();
    for (counts, weights) in [([51, 49], [0.9, 0.1]), ([49, 51], [0.1, 0.9])] {
        let actual = create_model(&space, Worlds::Simplex, &counts).fit(&region).unwrap().approx();
        assert!((actual - compute_log10_fit(&space, &counts, &weights)).abs() < 1e-8, "{counts:?}: {actual}");
    }
}
