//! Rows that differ by more than chance.

use eikos_stats::{Clusters, Finding, Procedure};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::*;

const ROW_SIZE: u64 = 1000;

/// Two urns with these successes in rows of [`ROW_SIZE`]. If `is_paired`, the rows with one index are one cluster.
fn create_rows(successes: [&[u64]; 2], is_paired: bool) -> (Model, Clusters) {
    let mut clusters = Clusters::default();
    let get_count = |outcome: usize, row: usize| {
        if outcome.is_multiple_of(2) { successes[outcome / 2][row] } else { ROW_SIZE - successes[outcome / 2][row] }
    };
    (0..2).for_each(|urn| clusters.add_clusters(urn, successes[urn].len() as u64));
    for (i, j) in (0..4).flat_map(|j| (0..=j).map(move |i| (i, j))).filter(|(i, j)| is_paired || i / 2 == j / 2) {
        clusters.add_cross_product(
            i,
            j,
            (0..successes[i / 2].len()).map(|row| u128::from(get_count(i, row) * get_count(j, row))).sum(),
        );
    }
    let model = create_model(&successes.map(|rows| [rows.iter().sum(), rows.iter().map(|y| ROW_SIZE - y).sum()]));
    clusters.validate(model.space(), model.evidence()).unwrap();
    (model, clusters)
}

fn test_rows(successes: [&[u64]; 2], is_paired: bool) -> Test {
    let (model, clusters) = create_rows(successes, is_paired);
    Procedure { clusters: Some(&clusters), ..Procedure::default() }.test(&model, &create_chain(2, equal)).unwrap()
}

/// The mean, and the variance of that.
fn compute_moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
}

const FIRST: [u64; 8] = [410, 300, 520, 380, 450, 290, 500, 350];
const SECOND: [u64; 8] = [480, 310, 610, 400, 560, 330, 520, 430];

#[test]
fn overdispersed_rows_have_welchs_p_value() {
    let [(first, first_variance), (second, second_variance)] =
        [FIRST, SECOND].map(|rows| compute_moments(rows.into_iter().map(|y| y as f64)));
    let variance = first_variance + second_variance;
    let degrees = 7.0 * variance * variance / (first_variance.powi(2) + second_variance.powi(2));
    let test = test_rows([&FIRST, &SECOND], false);
    assert_close(test.p, 2.0 * StudentsT::new(0.0, 1.0, degrees).unwrap().sf((second - first) / variance.sqrt()), 0.1);
    assert!(test.dispersion.unwrap().design_effect.unwrap() > 30.0 && test.g_squared > 40.0);
}

#[test]
fn clusters_that_span_urns_have_the_paired_p_value() {
    let (mean, variance) =
        compute_moments(FIRST.iter().zip(SECOND).map(|(first, second)| second as f64 - *first as f64));
    assert_close(
        test_rows([&FIRST, &SECOND], true).p,
        2.0 * StudentsT::new(0.0, 1.0, 7.0).unwrap().sf(mean / variance.sqrt()),
        0.25,
    );
}

#[test]
fn few_rows_are_pooled_unless_they_differ_beyond_chance() {
    let alike = test_rows([&[395, 405], &[460, 450]], false);
    assert_eq!((alike.finding, alike.dispersion.unwrap().design_effect), (Finding::Contradicted, None));
    assert_eq!(alike.p, run_test(&create_model(&[[800, 1200], [910, 1090]]), &create_chain(2, equal)).p);
    let unlike = test_rows([&[300, 500], &[560, 350]], false);
    assert!(unlike.finding == Finding::Unsettled && unlike.dispersion.unwrap().design_effect.is_some());
}

#[test]
fn a_weight_has_students_interval() {
    let ((model, clusters), (mean, variance)) =
        (create_rows([&FIRST, &SECOND], false), compute_moments(FIRST.into_iter().map(|y| y as f64)));
    let weight =
        Procedure { clusters: Some(&clusters), ..Procedure::default() }.estimate_weights(&model).unwrap().remove(0);
    let expected = 2.0 * StudentsT::new(0.0, 1.0, 7.0).unwrap().inverse_cdf(0.975) * variance.sqrt();
    assert_eq!(weight.value.unwrap().approx(), mean / 1000.0);
    assert_close(1000.0 * (weight.high.approx() - weight.low.approx()), expected, 0.06);
}
