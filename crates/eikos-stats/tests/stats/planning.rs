//! Adjustment and power.

use eikos_stats::belief::{Proposition, World};
use eikos_stats::{Adjustment, Finding, PowerStudy, Procedure};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::*;

#[test]
fn adjustments_match_their_definitions() {
    // Their p-values are 1/16, 1/128, 1/64 and 1/2.
    let tests = [4, 7, 6, 1].map(|count| run_test(&create_model(&[[count, 0]]), &at_most(w(0), w(1))));
    for (adjustment, expected) in
        [(Adjustment::Holm, [8.0, 2.0, 3.0, 32.0]), (Adjustment::BenjaminiHochberg, [16.0 / 3.0, 2.0, 2.0, 32.0])]
    {
        let mut tests = tests;
        adjustment.apply(&mut tests, 0);
        for (test, sixty_fourths) in tests.iter().zip(expected) {
            assert_close(test.adjusted_p.unwrap(), sixty_fourths / 64.0, 1e-10);
            assert_eq!(test.finding == Finding::Contradicted, sixty_fourths / 64.0 <= 0.05);
        }
    }
}

#[test]
fn the_power_of_one_rate_is_a_binomial_sum() {
    let (model, hypothesis) = (create_model(&[[0, 0]]), at_most(w(0), w(1)).not());
    let create_truth = |percent| {
        World::new(model.space(), vec![Rational::new(percent, 100), Rational::new(100 - percent, 100)]).unwrap()
    };
    let (truth, edge) = (create_truth(60), create_truth(50));
    let procedure = Procedure::default();
    let study = PowerStudy {
        model: &model,
        hypothesis: &hypothesis,
        truth: &truth,
        procedure,
        look_count: 1,
        run_count: 4000,
        seed: 3,
        progress: None,
    };
    // 59 is the least count of 100 that supports it.
    assert_close(study.simulate(100).unwrap().get_power(), Binomial::new(0.6, 100).unwrap().sf(58), 0.04);
    assert!((150..180).contains(&study.find_trials(0.8).unwrap().trials));
    let at_edge = PowerStudy { truth: &edge, ..study };
    assert_close(at_edge.simulate(100).unwrap().get_error_rate(), Binomial::new(0.5, 100).unwrap().sf(58), 0.25);
    assert!(at_edge.find_trials(0.8).unwrap_err().to_string().contains("edge"));
}
