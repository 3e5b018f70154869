//! Ranges on convex regions, against the secant method that serves all other regions.

use crate::random::*;
use eikos_belief::*;
use rand::RngExt;

/// Returns the constraints that each urn of `space` dominates the one before or, in a single urn, that weights fall.
fn create_order(space: &Space) -> Region {
    let at_most = |left, right| Region::compare(left, Relation::LessOrEqual, right);
    if let [urn] = space.ranges() {
        return Region::all(urn.clone().skip(1).map(|outcome| at_most(weight_of(outcome), weight_of(outcome - 1))));
    }
    let dominates = |[lower, higher]: &[std::ops::Range<usize>; 2]| {
        let sum_prefix = |urn: &std::ops::Range<usize>, length| Term::sum_of(urn.clone().take(length));
        Region::all((1..lower.len()).map(|length| at_most(sum_prefix(higher, length), sum_prefix(lower, length))))
    };
    Region::all(space.ranges().array_windows().map(dominates))
}

#[test]
fn convex_program_agrees_with_secant_method() {
    for mut generator in create_generators(120, 5) {
        let sizes = generator.pick(&[&[6][..], &[3, 3], &[4, 4, 4], &[2; 5]]);
        generator.space = create_space(sizes);
        let (map, evidence) = (generator.generate_map(), generator.generate_evidence(false));
        let (first, second) = (weight_of(generator.generate_outcome()), weight_of(generator.generate_outcome()));
        let relation = generator.pick(&[Relation::Less, Relation::Equal, Relation::GreaterOrEqual]);
        let bound =
            Region::compare(first.clone(), relation, parse_rational(generator.pick(&["0", "1/6", "1/4"])).into());
        let convex =
            Region::all([create_order(&generator.space), bound].into_iter().filter(|_| generator.rng.random()));
        // No world violates this disjunction, but it hides the convexity.
        let tautology =
            Region::any([0, 1].map(|x| Region::compare(weight_of(0), Relation::LessOrEqual, Rational::from(x).into())));
        let model = Model::new(generator.space.clone(), Worlds::Simplex, map).unwrap().observe(&evidence).unwrap();
        let Some(model) = model.announce(&convex).unwrap() else { continue };
        let (term, within) = (generator.pick(&[second.clone(), first - second]), generator.pick(&[2, 8, 1000]).into());
        let actual = model.range(&term, &within).expect(&generator.log);
        let expected = model.announce(&tautology).unwrap().unwrap().range(&term, &within).expect(&generator.log);
        for (actual, expected) in [(actual.lower, expected.lower), (actual.upper, expected.upper)] {
            let is_equal = actual.compare(&expected).is_none_or(std::cmp::Ordering::is_eq);
            let is_as_exact = actual.as_exact().is_some() || expected.as_exact().is_none();
            assert!(is_equal && is_as_exact, "{actual:?} {expected:?} {}", generator.log);
        }
    }
}
