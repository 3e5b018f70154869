//! One and two rates, and the χ² limit.

use eikos_stats::belief::{Map, Model, Proposition, Worlds};
use eikos_stats::{Finding, Method, Null, Sides};
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, Discrete, DiscreteCDF};

use crate::*;

#[test]
fn one_rate_has_the_binomial_tail_and_an_equality_doubles_it() {
    let (model, expected) = (create_model(&[[13, 4]]), Binomial::new(0.5, 17).unwrap().sf(12));
    for (hypothesis, finding, null, sides, factor) in [
        (at_most(w(0), w(1)), Finding::Contradicted, Null::Hypothesis, Sides::One, 1.0),
        (at_most(w(0), w(1)).not(), Finding::Supported, Null::Negation, Sides::One, 1.0),
        (equal(w(1), from_percent(50)), Finding::Contradicted, Null::Hypothesis, Sides::Two, 2.0),
    ] {
        let test = run_test(&model, &hypothesis);
        assert_eq!((test.finding, test.null, test.sides, test.method), (finding, null, sides, Method::ExactBinomial));
        assert_close(test.p, factor * expected, 1e-10);
    }
}

#[test]
fn unrelated_urns_and_outcomes_change_nothing() {
    let mut evidence = eikos_stats::belief::Evidence::default();
    let model = create_model(&[&[9, 4, 0, 4][..], &[1, 1, 1]]);
    evidence.add_set_draws(model.space(), &[4, 5], 3).unwrap();
    let test = run_test(&model.observe(&evidence).unwrap(), &at_most(w(0) + w(1), from_percent(50)));
    assert_close(test.p, Binomial::new(0.5, 17).unwrap().sf(12), 1e-10);
}

#[test]
fn two_rates_have_the_supremum_over_the_nuisance() {
    for counts @ [[a, b], [c, d]] in
        [[[4, 1], [0, 6]], [[3, 0], [1, 2]], [[9, 21], [3, 37]], [[2, 3], [4, 96]], [[20, 0], [15, 5]]]
    {
        let tables = (0..=a + b).flat_map(|x| (0..=c + d).map(move |y| [[x, a + b - x], [y, c + d - y]]));
        let is_rejected = |table: &[[u64; 2]; 2]| {
            table[0][0] * (c + d) > table[1][0] * (a + b)
                && compute_pooled_statistic(table) >= compute_pooled_statistic(&counts) - 1e-9
        };
        let rejected: Vec<_> = tables.filter(is_rejected).collect();
        let compute_size = |step: u32| {
            let [first, second] = [a + b, c + d].map(|n| Binomial::new(f64::from(step) / 1000.0, n).unwrap());
            rejected.iter().map(|table| first.pmf(table[0][0]) * second.pmf(table[1][0])).sum::<f64>()
        };
        let is_plausible = |step: &u32| {
            let rates = [f64::from(*step) / 1000.0, 1.0 - f64::from(*step) / 1000.0];
            let compute_deviance = |[y, z]: [u64; 2]| {
                let seen = [y, z].into_iter().zip(rates).filter(|(count, _)| *count > 0);
                2.0 * seen
                    .map(|(count, rate)| count as f64 * (count as f64 / ((y + z) as f64 * rate)).ln())
                    .sum::<f64>()
            };
            counts.into_iter().all(|arm| compute_deviance(arm) <= 2.0 * 4e10_f64.ln())
        };
        let expected = (1..1000).filter(is_plausible).map(compute_size).fold(0.0, f64::max);
        let test = run_test(&create_model(&counts), &at_most(w(0), w(2)));
        assert_eq!(test.method, Method::ExactUnconditional);
        assert!(expected <= test.p && test.p <= 1.01 * expected, "{counts:?}: {} is not {expected}", test.p);
    }
}

#[test]
fn a_margin_with_no_failures_has_the_probability_of_its_data() {
    let test = run_test(&create_model(&[[40, 0], [40, 0]]), &at_most(w(0) + from_percent(10), w(2)));
    assert!((0.9_f64.powi(40)..1.01 * 0.9_f64.powi(40)).contains(&test.p), "{test:?}");
}

#[test]
fn large_counts_take_the_limit() {
    let counts = [[4500, 17900], [4300, 18400], [4400, 18000]];
    let get_tail = |urn_count: usize| {
        ChiSquared::new(urn_count as f64 - 1.0).unwrap().sf(compute_pooled_statistic(&counts[..urn_count]))
    };
    for (null, rank, expected) in [
        (at_most(w(0), w(2)), 1, get_tail(2) / 2.0),
        (create_chain(2, equal), 1, get_tail(2)),
        (create_chain(3, equal).and(&equal(w(1), w(5))), 2, get_tail(3)),
    ] {
        let test = run_test(&create_model(&counts), &null);
        assert_eq!(test.method, Method::ChiSquare(rank));
        assert_close(test.p, expected, 1e-7);
    }
}

#[test]
fn a_hypothesis_that_the_data_cannot_bear_on_gets_no_finding() {
    let (model, impossible) = (create_model(&[[30, 10]]), at_most(from_percent(200), w(0)));
    for (hypothesis, method) in [(impossible.clone(), Method::Unsatisfiable), (impossible.not(), Method::Tautology)] {
        let test = run_test(&model, &hypothesis);
        assert_eq!((test.finding, test.method), (Finding::Unsettled, method));
    }
    let test = run_test(&assume(&model, &at_most(w(1), w(0))), &at_most(w(0), from_percent(40)));
    assert_eq!((test.finding, test.method), (Finding::Contradicted, Method::Assumed));
}

#[test]
fn the_map_and_the_worlds_play_no_part() {
    let (free, hypothesis) = (create_model(&[[70, 30]]), at_most(w(0), w(1)));
    let coarse =
        Model::new(free.space().clone(), Worlds::Grid(3), Map::Entropy).unwrap().observe(free.evidence()).unwrap();
    assert_eq!(run_test(&coarse, &hypothesis), run_test(&free, &hypothesis));
}
