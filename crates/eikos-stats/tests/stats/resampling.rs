//! Nulls of several comparisons.

use eikos_stats::belief::{Cylinder, Evidence, Proposition};
use eikos_stats::{Finding, Method};
use statrs::distribution::{Binomial, DiscreteCDF};
use statrs::function::factorial::binomial;

use crate::*;

#[track_caller]
fn assert_within_sampling_error(test: Test, expected: f64) {
    let margin = test.method.get_sample_count().map_or(1e-6, |count| 4.0 * (expected / count as f64).sqrt());
    assert!((test.p - expected).abs() <= margin, "{test:?} is not {expected}");
}

#[test]
fn bounds_that_nearly_bind_are_resampled_too() {
    // With single draws the statistic counts the successes.
    for (success_count, finding) in [(2, Finding::Unsettled), (5, Finding::Contradicted)] {
        let counts: Vec<_> = (0..30).map(|urn| if urn < success_count { [1, 0] } else { [0, 1] }).collect();
        let test =
            run_test(&create_model(&counts), &Region::all((0..30).map(|urn| at_most(w(2 * urn), from_percent(5)))));
        assert_eq!(test.finding, finding);
        assert_within_sampling_error(test, Binomial::new(0.05, 30).unwrap().sf(success_count - 1));
    }
}

#[test]
fn pairs_of_single_draws_have_the_sign_test() {
    let pairs = [([1, 0], [0, 1], 13), ([0, 1], [1, 0], 5), ([1, 0], [1, 0], 9), ([0, 1], [0, 1], 8)];
    let counts: Vec<_> = pairs.iter().flat_map(|&(first, second, count)| [first, second].repeat(count)).collect();
    let null = Region::all((0..35).map(|pair| at_most(w(4 * pair), w(4 * pair + 2))));
    assert_within_sampling_error(run_test(&create_model(&counts), &null), Binomial::new(0.5, 18).unwrap().sf(12));
}

#[test]
fn pooled_urns_have_the_permutation_distribution() {
    let counts = [[5, 1], [2, 5], [1, 7]];
    let tables = (0..=6).flat_map(|x| (0..=7).map(move |y| (x, y))).filter(|(x, y)| x + y <= 8);
    let weigh = |(x, y): (u64, u64)| {
        let statistic = compute_pooled_statistic(&[[x, 6 - x], [y, 7 - y], [8 - x - y, x + y]]);
        f64::from(statistic >= compute_pooled_statistic(&counts) - 1e-9)
            * binomial(6, x)
            * binomial(7, y)
            * binomial(8, 8 - x - y)
    };
    let test = run_test(&create_model(&counts), &create_chain(3, equal));
    assert!(matches!(test.method, Method::Enumeration(_)));
    assert_within_sampling_error(test, tables.map(weigh).sum::<f64>() / binomial(21, 8));
}

#[test]
fn an_assumed_order_gives_a_trend_its_power_at_every_level() {
    let counts = [3, 5, 2, 6, 4, 7, 5, 6, 9, 7, 8, 10].map(|count| [count, 20 - count]);
    let (model, null) = (create_model(&counts), create_chain(12, equal));
    let ordered = assume(&model, &create_chain(12, at_most));
    let test = run_test(&ordered, &null);
    assert_eq!((run_test(&model, &null).finding, test.finding), (Finding::Unsettled, Finding::Contradicted));
    let strict = eikos_stats::test(&ordered, &null, Level::new(&Rational::new(1, 200)).unwrap()).unwrap();
    assert_within_sampling_error(test, strict.p);
}

#[test]
fn an_assumption_that_opposes_a_finding_does_not_shrink_the_tail() {
    // Were the later rates far higher, the first would be tested alone.
    let model = assume(&create_model(&[[380, 620], [390, 610], [385, 615], [388, 612]]), &create_chain(4, at_most));
    let test = run_test(&model, &at_most(w(0), from_percent(36)));
    assert_within_sampling_error(test, Binomial::new(0.36, 1000).unwrap().sf(379));
}

#[test]
fn a_disjunction_takes_its_greatest_part_and_not_its_nearest() {
    let model = create_model(&[[5100, 4900], [5062, 4938], [5062, 4938], [5062, 4938]]);
    let (near, far) =
        (at_most(w(0), w(1)), Region::all([2, 4, 6].map(|outcome| at_most(w(outcome), from_percent(50)))));
    assert!(model.fit(&near).unwrap().approx() > model.fit(&far).unwrap().approx());
    assert_eq!(run_test(&model, &near).finding, Finding::Contradicted);
    assert_eq!(
        (run_test(&model, &near.or(&far)).p, run_test(&model, &far).finding),
        (run_test(&model, &far).p, Finding::Unsettled)
    );
}

#[test]
fn many_implications_are_decided_without_listing_their_parts() {
    let counts: Vec<_> = (0..40)
        .map(|urn| {
            if urn == 0 {
                [190, 10]
            } else if urn == 1 {
                [10, 190]
            } else {
                [100 + urn, 100]
            }
        })
        .collect();
    let is_low = |urn: usize| at_most(w(2 * urn), from_percent(50));
    let implications = Region::all((0..20).map(|pair| is_low(2 * pair).or(&is_low(2 * pair + 1).not())));
    assert_eq!(run_test(&create_model(&counts), &implications).finding, Finding::Contradicted);
}

#[test]
fn a_mixture_is_tested_like_its_facets() {
    let vertices = [[1, 1, 0], [0, 1, 1], [1, 0, 1]].map(|vertex| vertex.map(|x| Rational::new(x, 2)).to_vec());
    let hull = Region::hull(vec![0, 1, 2], vertices.into());
    assert_within_sampling_error(
        run_test(&create_model(&[[114, 46, 40]]), &hull),
        Binomial::new(0.5, 200).unwrap().sf(113),
    );
    let inside = run_test(&create_model(&[[70, 60, 70]]), &hull);
    assert_eq!((inside.finding, inside.method), (Finding::Unsettled, Method::InsideMixture));
}

#[test]
fn sets_are_resampled_and_events_get_a_bound() {
    let (model, null) = (create_model(&[[14, 3, 5]]), at_most(w(0) + w(1), from_percent(60)));
    let mut evidence = Evidence::default();
    evidence.add_set_draws(model.space(), &[0, 2], 6).unwrap();
    let test = run_test(&model.observe(&evidence).unwrap(), &null);
    assert!(test.method.get_sample_count().is_some() && (0.02..0.2).contains(&test.p), "{test:?}");

    let (mut evidence, draw) = (Evidence::default(), |outcome, draw| Cylinder::Draw { outcome, draw });
    evidence.add_event(model.space(), &Cylinder::any([draw(0, 1), draw(1, 2)])).unwrap();
    for (counts, finding) in [([14, 3, 5], Finding::Unsettled), ([140, 30, 20], Finding::Contradicted)] {
        let test = run_test(&create_model(&[counts]).observe(&evidence).unwrap(), &null);
        assert_eq!((test.method, test.finding), (Method::TailBound, finding));
    }
}

#[test]
fn extreme_counts_get_a_finding() {
    let huge = 10_u64.pow(17);
    for (excess, finding) in [(huge / 10_u64.pow(9), Finding::Unsettled), (huge / 10_u64.pow(7), Finding::Contradicted)]
    {
        let model = create_model(&[[huge + excess, huge], [huge, huge], [huge, huge]]);
        assert_eq!(run_test(&model, &create_chain(3, at_most)).finding, finding);
    }
}
