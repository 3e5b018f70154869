//! Relations between answers that must hold whatever the size of the counts and the coefficients.

use crate::random::*;
use eikos_belief::*;
use rand::RngExt;
use rand::seq::SliceRandom;

/// The counts of two urns of three outcomes, and the rows of some half-spaces, each as coefficients and a bound.
#[derive(Clone, Debug)]
struct Instance {
    counts: Vec<u64>,
    rows: Vec<(Vec<Rational>, Rational)>,
}

fn generate_instance(generator: &mut ModelGenerator) -> Instance {
    let counts = (0..6).map(|_| generator.pick(&[0, 1, 7, 50, 50, 1_000_003, 400_000_000_000_000_001])).collect();
    let generate_row = |_| {
        let mut coefficients = vec![Rational::ZERO; 6];
        for _ in 0..2 {
            let coefficient = generator.pick(&["1", "1", "1", "2", "73e9", "1e-12", "1e170", "3e-170", "1e-400"]);
            coefficients[generator.rng.random_range(0..6)] += parse_rational(coefficient);
        }
        let bound = coefficients.iter().max().unwrap() * parse_rational(generator.pick(&["1/1000", "0.4", "0.9"]));
        let sign = Rational::from(generator.pick(&[-1, -1, 1]));
        (coefficients.iter().map(|a| a * &sign).collect(), bound * sign)
    };
    Instance { counts, rows: (0..3).map(generate_row).collect() }
}

impl Instance {
    /// Returns the fit of the half-spaces with these `indices`, joined by `connective`.
    fn compute_fit(&self, indices: &[usize], connective: fn(Vec<Region>) -> Region) -> Number {
        let space = create_space(&[3, 3]);
        let model = Model::new(space.clone(), Worlds::Simplex, Map::Uniform).unwrap();
        let model = model.observe(&Evidence::from_counts(&space, self.counts.clone()).unwrap()).unwrap();
        let to_region = |&index: &usize| {
            let (coefficients, bound) = self.rows[index].clone();
            Constraint::at_most(Term::new(coefficients.into_iter().enumerate(), Rational::ZERO), bound.into()).into()
        };
        model
            .fit(&connective(indices.iter().map(to_region).collect()))
            .unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

fn assert_close(actual: f64, expected: f64, instance: &Instance) {
    assert!(actual == expected || (actual / expected - 1.0).abs() < 1e-9, "{actual} {expected} {instance:?}");
}

#[test]
fn disjunction_fits_as_its_best_part() {
    for mut generator in create_generators(40, 5) {
        let instance = generate_instance(&mut generator);
        let best =
            (0..3).map(|index| instance.compute_fit(&[index], Region::any).approx()).fold(f64::NEG_INFINITY, f64::max);
        assert_close(instance.compute_fit(&[0, 1, 2], Region::any).approx(), best, &instance);
    }
}

#[test]
fn scaling_and_permuting_preserve_the_fit() {
    for mut generator in create_generators(40, 5) {
        let instance = generate_instance(&mut generator);
        let mut order = [[0, 1, 2], [3, 4, 5]];
        order.shuffle(&mut generator.rng);
        order.iter_mut().for_each(|urn| urn.shuffle(&mut generator.rng));
        let (order, scale) = (order.as_flattened(), parse_rational(generator.pick(&["1e-300", "7/3", "1e300"])));
        let transform = |(row, bound): &(Vec<Rational>, Rational)| {
            (order.iter().map(|&i| &row[i] * &scale).collect(), bound * &scale)
        };
        // Multiplying the counts multiplies the logarithm of each plausibility.
        let image = Instance {
            counts: order.iter().map(|&i| 3 * instance.counts[i]).collect(),
            rows: instance.rows.iter().rev().map(transform).collect(),
        };
        let connective = generator.pick(&[Region::all, Region::any]);
        let [expected, actual] = [&instance, &image].map(|case| case.compute_fit(&[0, 1, 2], connective).approx());
        assert_close(actual, 3.0 * expected, &instance);
    }
}
