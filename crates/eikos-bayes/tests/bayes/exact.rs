use eikos_bayes::{BayesError, BayesFactor, Method, Quantity, compute_posterior_probabilities};
use eikos_num::{Number, Rational};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{compute_factor, create_options, create_rates, create_urn, format_chain};

/// Asserts that `quantity` is proved to ten digits, and that its logarithm is `expected`.
#[track_caller]
fn assert_log10(quantity: &Quantity, expected: f64) {
    let (bounds, tolerance) = (quantity.log10.to_interval(), 1e-10 * expected.abs().max(1.0));
    assert_ne!(quantity.method(), Method::Sampled);
    assert!(
        expected - tolerance <= bounds.lower() && bounds.upper() <= expected + tolerance,
        "{bounds:?}, expected {expected}"
    );
}

#[test]
fn small_cases_are_fractions() {
    let (rates, urn) = (create_rates(2), create_urn(3));
    for (space, question, counts, expected) in [
        (&rates, "#0 > 1/2", &[2, 0, 0, 0][..], "7/4"),
        (&rates, "#0 > #1", &[1, 0, 0, 1], "5/3"),
        (&rates, "#0 + #1 > 1", &[1, 0, 1, 0], "5/3"),
        (&rates, "#0 = #1", &[1, 0, 0, 1], "2/3"),
        (&rates, "#0 = #1 and #0 <= #1", &[1, 0, 0, 1], "2/3"),
        (&rates, "#0 = 1/4 or #0 = 1/2", &[1, 0, 0, 0], "3/4"),
        (&rates, "#0 = 1/4 or #0 > 1/2", &[2, 0, 0, 0], "7/4"),
        (&rates, "#0 = 0", &[0, 4, 1, 1], "5"),
        (&rates, "#0 = 0", &[1, 4, 1, 1], "0"),
        (&rates, "#0 > 1/2 given #0 = #1", &[1, 0, 1, 0], "7/4"),
        (&rates, "#0 > 1/2 given #0 > 3/4", &[1, 7, 1, 0], "1"),
        (&rates, "#0 = 0 given #0 = 0 or #0 = 1", &[1, 0, 0, 0], "0"),
        (&rates, "#0 = 1 given #0 = 0 or #0 = 1", &[1, 0, 0, 0], "2"),
        (&rates, "#0 != #1", &[1, 7, 1, 0], "1"),
        (&urn, "#0 > #1", &[2, 0, 5], "7/4"),
        (&urn, "#0 + #1 > 1/2", &[1, 0, 0], "7/6"),
        (&urn, "#0 = 1/2 and #1 = 1/4", &[1, 0, 0], "3/2"),
        (&urn, "#0 = 0 and #1 > #2", &[0, 1, 0], "9/4"),
    ] {
        let actual = compute_factor(space, question, &create_options("1"), counts).unwrap().factor.fraction;
        assert_eq!(actual, expected.parse().ok(), "{question}");
    }
}

#[test]
fn undefined_factors_are_errors() {
    let space = create_rates(3);
    for (question, prior, expected) in [
        ("#0 < #1 < #0", "1", BayesError::NoPriorMass),
        ("#0 <= #1 <= #0", "1", BayesError::NoPriorMass),
        ("#0 + #1 + #2 <= 1 <= #0 + #1 + #2", "1", BayesError::NoPriorMass),
        ("#0 * #1 = #2", "1", BayesError::NoPriorMass),
        ("#0 = 2", "1", BayesError::NoPriorMass),
        ("#0 > 1/2 given #0 < 1/3", "1", BayesError::NoPriorMass),
        ("#0 > 1/2 given #0 <= #1 <= #0", "1", BayesError::NoEncompassingMass),
        ("#0 = 0", "1/2", BayesError::InfiniteDensity),
        ("#0 = #1", "1/2", BayesError::InfiniteDensity),
        ("#0 = 2 #1", "1/2", BayesError::InfiniteDensity),
        ("#0 = #1 = #2", "2/3", BayesError::InfiniteDensity),
    ] {
        assert_eq!(compute_factor(&space, question, &create_options(prior), &[1; 6]), Err(expected), "{question}");
    }
}

#[test]
fn the_masses_of_all_orders_sum_to_one() {
    let permutations = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for seed in 0..24 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let space = if seed % 2 == 0 { create_rates(3) } else { create_urn(4) };
        let (options, scale) = (
            create_options(["1/2", "1/10000", "7/3", "1"].choose(rng).unwrap()),
            [0, 30, 1000, 1_000_000][seed as usize / 6],
        );
        let counts: Vec<_> =
            (0..space.outcome_count()).map(|_| scale + rng.random_range(0..=u64::isqrt(scale) + 1)).collect();
        let compute_mass = |order: [usize; 3]| {
            let mass = compute_factor(&space, &format_chain(order), &options, &counts).unwrap().posterior_mass.unwrap();
            assert_log10(&mass, mass.log10.approx());
            10_f64.powf(mass.log10.approx())
        };
        let total: f64 = permutations.into_iter().map(compute_mass).sum();
        assert!((total - 1.0).abs() < 1e-11, "seed {seed}: {total}");
    }
}

#[test]
fn extreme_counts_match_closed_forms() {
    let (options, count) = (create_options("1"), 1_000_000);
    // With only successes in one urn and only failures in the other, the mass is 1/C(2n + 2, n + 1).
    let expected: f64 = (1..=count + 1).map(|k| (k as f64 / (count + 1 + k) as f64).log10()).sum();
    let result = compute_factor(&create_rates(2), "#0 < #1", &options, &[count, 0, 0, count]).unwrap();
    assert_log10(&result.posterior_mass.unwrap(), expected);
    let result = compute_factor(&create_rates(2), "#0 > #1", &options, &[count, 0, 0, count]).unwrap();
    assert_log10(&result.against_complement.unwrap(), -expected);
    let result = compute_factor(&create_rates(1), "#0 < 1/3", &options, &[count, 0]).unwrap();
    assert_log10(&result.factor, -(count as f64) * 3_f64.log10());
    let result = compute_factor(&create_urn(3), "#0 < #1", &options, &[count, 0, 5]).unwrap();
    assert_log10(&result.factor, -(count as f64) * 2_f64.log10());
}

#[test]
fn exchangeable_variables_have_equally_likely_orders() {
    let star = Vec::from_iter((1..40).map(|index| format!("#0 < #{index}"))).join(" and ");
    for (size, question, prior, count, expected) in [
        (40, format_chain(0..40), "1/2", 3, -(1..=40).map(|k| f64::from(k).log10()).sum::<f64>()),
        (12, format_chain(0..12), "1", 1_000_000_000, -479_001_600_f64.log10()),
        (40, star, "1", 500, -40_f64.log10()),
    ] {
        for space in [create_rates(size), create_urn(size)] {
            let result =
                compute_factor(&space, &question, &create_options(prior), &vec![count; space.outcome_count()]).unwrap();
            assert_log10(&result.posterior_mass.unwrap(), expected);
            assert_log10(&result.factor, 0.0);
        }
    }
}

#[test]
fn factors_multiply_and_give_posterior_probabilities() {
    let compute =
        |question, counts: [u64; 2]| compute_factor(&create_rates(1), question, &create_options("1"), &counts).unwrap();
    let factors = [compute("#0 > 1/2", [2, 0]), compute("#0 < 1/2", [2, 0]), compute("#0 = 0", [2, 0])];
    let probabilities = compute_posterior_probabilities(factors.iter().map(|result| &result.factor)).unwrap();
    assert!(probabilities.iter().zip([0.875, 0.125, 0.0]).all(|(actual, expected)| (actual - expected).abs() < 1e-14));
    assert_eq!(
        BayesFactor::multiply_factors([&factors[0], &compute("#0 > 1/2", [0, 1])]).fraction,
        Some(Rational::new(7, 8))
    );
    assert_eq!(BayesFactor::multiply_factors(&factors).log10, Number::NegativeInfinity);
    assert_eq!(factors[0].against_complement.as_ref().unwrap().fraction, Some(7.into()));
}
