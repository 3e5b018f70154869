use eikos_bayes::{BayesFactor, Hypothesis, Method, Options, Precision, Quantity};
use eikos_num::execution::{CancellationToken, ExecutionOptions, Interrupted};
use eikos_space::{Proposition, Rational, Region, Sense, Space, TableBuilder};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{compute_factor, create_options, create_rates, create_urn, format_chain, parse_region};

/// The error of `sampled` in its own standard errors.
fn compute_z_score(sampled: &Quantity, exact: &Quantity) -> f64 {
    assert_ne!(exact.method(), Method::Sampled);
    (sampled.log10.approx() - exact.log10.approx()) / sampled.standard_error.unwrap()
}

fn create_sampling_options(options: &Options, seed: u64) -> Options {
    let mut options = options.clone();
    (options.always_samples, options.seed, options.precision) =
        (true, seed, Precision::new(Rational::new(1, 20)).unwrap());
    options
}

/// A random order with counts that range from agreeing with it to contradicting it by hundreds of powers of ten.
fn generate_case(rng: &mut impl Rng) -> (Space, String, Options, Vec<u64>) {
    let (size, is_rates) = (rng.random_range(4..8), rng.random_bool(0.6));
    let space = if is_rates { create_rates(size) } else { create_urn(size) };
    let mut indices = Vec::from_iter(0..size);
    indices.shuffle(rng);
    let [a, b, c, d, ..] = indices[..] else { unreachable!() };
    let kind = rng.random_range(0..7);
    let question = match kind {
        0 => format!("#{a} = #{b} < #{c}"),
        1 => format!("#{a} < #{b} < #{c} or #{c} < #{d} < #{a}"),
        2 => format!("#{a} < #{b} < #{d} and #{a} < #{c} < #{d}"),
        3 => format!("#{b} < #{c} < #{d} given #{a} < #{b}"),
        4 if is_rates => format!("1/5 < #{a} < #{b} < 1/3"),
        _ => format_chain(indices),
    };
    let (prior, scale) = (
        *["1", "2", if kind == 0 { "3/4" } else { "1/2" }].choose(rng).unwrap(),
        *[3, 15, 60, 400].choose(rng).unwrap(),
    );
    let counts =
        (0..space.outcome_count()).map(|_| if rng.random_bool(0.15) { 0 } else { rng.random_range(1..=scale) });
    (space.clone(), question, create_options(prior), counts.collect())
}

#[test]
fn two_standard_errors_cover_the_exact_factor() {
    let case_count = 200 * std::env::var("EIKOS_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (mut scores, mut min_mass) = (Vec::new(), 0.0_f64);
    for seed in 0..case_count {
        let (space, question, options, counts) = generate_case(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let exact = compute_factor(&space, &question, &options, &counts).unwrap();
        let sampled = compute_factor(&space, &question, &create_sampling_options(&options, seed), &counts);
        let score =
            compute_z_score(&sampled.unwrap_or_else(|error| panic!("seed {seed}: {error}")).factor, &exact.factor);
        assert!(score.abs() < 5.0, "seed {seed}: {question} on {counts:?} is off by {score} standard errors");
        min_mass = min_mass.min(exact.posterior_mass.map_or(0.0, |mass| mass.log10.approx()));
        scores.push(score);
    }
    let coverage = scores.iter().filter(|score| score.abs() <= 2.0).count() as f64 / scores.len() as f64;
    let mean_square = scores.iter().map(|score| score * score).sum::<f64>() / scores.len() as f64;
    println!("coverage {coverage}, mean square {mean_square}, least mass 1e{min_mass:.0}");
    assert!(coverage >= 0.9 && mean_square > 0.6 && min_mass < -100.0);
}

#[test]
fn polynomials_hulls_and_tables_match_the_orders_that_they_equal() {
    let space = create_rates(3);
    let to_vertices = |rows: &[[i64; 3]]| {
        Region::hull(vec![0, 2, 4], rows.iter().map(|row| row.map(Rational::from).to_vec()).collect())
    };
    let mut table = TableBuilder::new(vec![0, 2, 4], Sense::LessOrEqual);
    for (i, j) in (0..20).flat_map(|i| (0..20).map(move |j| (i, j))) {
        table.push(&[i, j - i, -j].map(Rational::from), &Rational::ZERO);
    }
    let (chain, table) = (to_vertices(&[[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]), table.finish());
    for (region, order) in [
        (parse_region(&space, "#0 * #0 * #2 < #1 * #1 * #2 and #1 * #1 * #1 < #2 * #2 * #2"), "#0 < #1 < #2"),
        (chain.not(), "not #0 < #1 < #2"),
        (chain, "#0 < #1 < #2"),
        (to_vertices(&[[0, 0, 0], [0, 0, 1], [1, 1, 1]]), "#0 = #1 < #2"),
        (table.not(), "not #0 < #1 < #2"),
        (table, "#0 < #1 < #2"),
    ] {
        let hypothesis =
            Hypothesis::new(&space, &region, &Region::everything(), create_sampling_options(&Options::default(), 1))
                .unwrap();
        for counts in [[3, 9, 5, 5, 8, 1], [90, 10, 50, 50, 10, 90], [10, 90, 50, 50, 90, 10]] {
            let exact = compute_factor(&space, order, &Options::default(), &counts).unwrap();
            let score = compute_z_score(&hypothesis.compute_bayes_factor(&counts).unwrap().factor, &exact.factor);
            assert!(score.abs() < 4.0, "{order} on {counts:?} is off by {score} standard errors");
        }
    }
}

#[test]
fn a_long_chain_and_huge_counts_are_reached() {
    let chain_counts: Vec<_> = (0..14).flat_map(|index| [index + 2, 18 - index]).collect();
    for (space, question, counts) in [
        (create_rates(14), format_chain(0..14), chain_counts),
        (create_rates(3), format_chain(0..3), vec![600_000, 400_000, 500_000, 500_000, 3, 1_000_000]),
        (create_rates(2), "0.3 < #0 < #1 < 0.3000001".into(), vec![3, 4, 5, 6]),
    ] {
        let exact = compute_factor(&space, &question, &Options::default(), &counts).unwrap();
        let sampled =
            compute_factor(&space, &question, &create_sampling_options(&Options::default(), 2), &counts).unwrap();
        assert!(compute_z_score(&sampled.factor, &exact.factor).abs() < 4.0, "{question}: {sampled:?}");
    }
}

#[test]
fn results_do_not_depend_on_threads_and_sampling_can_be_cancelled() {
    let compute = || {
        compute_factor(&create_rates(3), "#0 + #1 < #2 or #0 * #1 > 3 #2", &Options::default(), &[40, 9, 9, 40, 12, 60])
            .unwrap()
    };
    let run_on =
        |thread_count| rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(compute);
    assert_eq!(run_on(1), run_on(3));
    let options = ExecutionOptions::default().with_cancellation(CancellationToken::with_poll_limit(50));
    assert_eq!(options.run(compute), Err(Interrupted::Cancelled));
}

#[test]
fn a_product_counts_the_shared_prior_error_once_for_each_factor() {
    let result = compute_factor(&create_rates(3), "#0 + #1 < #2", &Options::default(), &[1, 2, 1, 3, 4, 1]).unwrap();
    let [prior_error, posterior_error] =
        [&result.prior_mass, &result.posterior_mass].map(|mass| mass.as_ref().unwrap().standard_error.unwrap());
    let actual = BayesFactor::multiply_factors([&result; 9]).standard_error.unwrap();
    assert!((actual - (9.0 * prior_error).hypot(3.0 * posterior_error)).abs() < 1e-12);
}
