//! Confidence intervals.

use eikos_stats::belief::Proposition;
use eikos_stats::{End, Estimate, Finding, Method, Procedure};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::*;

fn estimate(model: &Model, term: &Term) -> Estimate {
    Procedure::default().estimate(model, term).unwrap()
}

#[test]
fn one_rate_has_the_clopper_pearson_interval() {
    for [y, z] in [[1, 9], [7, 13], [48, 17_066], [0, 20], [5, 0]] {
        let model = create_model(&[[y, z]]);
        for Estimate { low, high, value, .. } in
            [estimate(&model, &w(0)), Procedure::default().estimate_weights(&model).unwrap().remove(0)]
        {
            assert_eq!(value, Some(Rational::new(y as i64, (y + z) as i64).into()));
            match low {
                End::Extreme(end) => assert!(y == 0 && end.approx() == 0.0),
                End::Approximate(end) => assert_close(Binomial::new(end, y + z).unwrap().sf(y - 1), 0.025, 1e-5),
            }
            match high {
                End::Extreme(end) => assert!(z == 0 && end.approx() == 1.0),
                End::Approximate(end) => assert_close(Binomial::new(end, y + z).unwrap().cdf(y), 0.025, 1e-5),
            }
        }
    }
}

#[test]
fn a_rare_weight_keeps_its_digits() {
    let weights = Procedure::default().estimate_weights(&create_model(&[[0, 10_u64.pow(18)]])).unwrap();
    assert_close(weights[0].high.approx(), 40_f64.ln() * 1e-18, 1e-5);
}

#[test]
fn an_interval_holds_the_values_that_the_test_does_not_contradict() {
    let mean = Term::new([(1, 1.into()), (2, 5.into())], Rational::ZERO);
    let ordered = assume(&create_model(&[[3, 27], [8, 22], [7, 23], [16, 14]]), &create_chain(4, at_most));
    for (model, term) in [
        (create_model(&[[12, 18], [4, 36]]), w(0) - w(2)),
        (create_model(&[[40, 30, 9]]), mean),
        (ordered, w(6) - w(0)),
    ] {
        let Estimate { low, high, value, .. } = estimate(&model, &term);
        let centre = value.unwrap().approx();
        for (end, factor) in [low.approx(), high.approx()].into_iter().flat_map(|end| [(end, 0.85), (end, 1.15)]) {
            let null = equal(term.clone(), Rational::from_f64(centre + factor * (end - centre)).unwrap().into());
            assert_eq!(
                run_test(&model, &null).finding == Finding::Contradicted,
                factor > 1.0,
                "{factor} of the way to {end}"
            );
        }
    }
}

#[test]
fn assumptions_bound_an_interval() {
    let model = assume(
        &create_model(&[[5, 15], [4, 16], [7, 13]]),
        &create_chain(3, at_most).and(&at_most(w(4), from_percent(40))),
    );
    assert_eq!(estimate(&model, &(w(4) - w(0))).low, End::Extreme(Rational::ZERO.into()));
    let weights = Procedure::default().estimate_weights(&model).unwrap();
    assert_eq!((weights[0].value.clone(), weights[0].high.approx()), (Some(Rational::new(9, 40).into()), 0.4));
    let fixed = estimate(&assume(&model, &equal(w(0), from_percent(20))), &w(0));
    assert_eq!((fixed.low.approx(), fixed.high.approx(), fixed.method), (0.2, 0.2, Method::Tie));
}

#[test]
fn an_urn_without_draws_has_no_estimate() {
    let Estimate { value, low, high, .. } = estimate(&create_model(&[[0, 0], [50, 50]]), &(w(0) - w(2)));
    assert!(
        value.is_none() && (-0.62..-0.58).contains(&low.approx()) && (0.58..0.62).contains(&high.approx()),
        "{low:?} {high:?}"
    );
}
