//! Anytime findings and confidence sequences.

use eikos_stats::belief::Proposition;
use eikos_stats::{Finding, Procedure, anytime_strength, anytime_test};
use statrs::distribution::{Binomial, Discrete};

use crate::*;

#[test]
fn the_average_likelihood_is_a_distribution_over_the_data() {
    // Then its ratio to the likelihood of any world has mean 1, which is what Ville's inequality needs.
    for null in [
        at_most(w(0), w(2)),
        at_most(w(0), w(2) + from_percent(20)),
        equal(w(0), from_percent(30)).and(&equal(w(2), w(3))),
    ] {
        let mut total = 0.0;
        for (x, y) in (0..=3).flat_map(|x| (0..=7).map(move |y| (x, y))) {
            let model = create_model(&[[x, 3 - x], [y, 7 - y]]);
            let [first, second] = [(x, 3), (y, 7)].map(|(y, n)| Binomial::new(y as f64 / n as f64, n).unwrap().pmf(y));
            let log10 = anytime_strength(&model, &null.not()).unwrap() + model.fit(&null).unwrap().approx();
            total += first * second * 10_f64.powf(log10);
        }
        assert_close(total, 1.0, 1e-6);
    }
}

#[test]
fn only_the_urns_involved_take_part() {
    let hypothesis = at_most(w(0), w(2)).not();
    let [alone, beside_others] = [&[[250, 350], [180, 420]][..], &[[250, 350], [180, 420], [7, 90], [300, 300]]]
        .map(|counts| anytime_test(&create_model(counts), &hypothesis, Level::default()).unwrap());
    assert_eq!((alone.finding, alone.p), (Finding::Supported, beside_others.p));
}

#[test]
fn the_strength_falls_as_the_root_of_the_draws_where_the_null_holds() {
    let [smaller, larger] = [16, 18]
        .map(|digits| anytime_strength(&create_model(&[[10_u64.pow(digits); 2]]), &at_most(w(0), w(1)).not()).unwrap());
    assert_close(smaller - larger, 1.0, 1e-6);
}

#[test]
fn a_confidence_sequence_is_wider_and_agrees_with_the_test() {
    let (model, term) = (create_model(&[[250, 350], [180, 420]]), w(0) - w(2));
    let procedure = Procedure { is_anytime: true, ..Procedure::default() };
    let (sequence, interval) =
        (procedure.estimate(&model, &term).unwrap(), Procedure::default().estimate(&model, &term).unwrap());
    assert!(sequence.low.approx() < interval.low.approx() && interval.high.approx() < sequence.high.approx());
    let null = equal(term, Rational::from_f64(sequence.low.approx()).unwrap().into());
    assert_close(procedure.test(&model, &null).unwrap().p, 0.05, 1e-4);
    let weights = procedure.estimate_weights(&model).unwrap();
    assert_close(weights[0].low.approx(), procedure.estimate(&model, &w(0)).unwrap().low.approx(), 1e-5);
}
