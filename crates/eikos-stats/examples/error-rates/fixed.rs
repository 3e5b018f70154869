//! The named scenarios. Each true hypothesis has its truth on or near its edge, where false findings are most likely.
//!
//! A power's reference is that of the score test for two rates or for equal rates, and otherwise that of an independent
//! implementation of moment selection for that one design.

use eikos_stats::belief::{Proposition, Rational, Region, Term};

use crate::scenario::Question::{Coverage, Power, Size};
use crate::scenario::{Scenario, at_most, create_chain, create_rates, equal, from_thousandths, get_rate};

fn repeat_rates(rates: &[f64], count: usize) -> Vec<Vec<f64>> {
    create_rates(rates.repeat(count))
}

fn create_ramp(first: f64, last: f64, count: usize) -> Vec<Vec<f64>> {
    create_rates((0..count).map(|urn| first + (last - first) * urn as f64 / (count - 1) as f64))
}

fn create_bounds(urn_count: usize, thousandths: i64) -> Region {
    Region::all((0..urn_count).map(|urn| at_most(get_rate(urn), from_thousandths(thousandths))))
}

fn create_pairs(pair_count: usize, factor: i64) -> Region {
    Region::all(
        (0..pair_count)
            .map(|pair| at_most(get_rate(2 * pair), Term::new([(4 * pair + 2, factor.into())], Rational::ZERO))),
    )
}

/// Σ value × weight over outcomes from `first`.
fn create_mean(first: usize, values: &[i64]) -> Term {
    Term::new((first..).zip(values.iter().map(|&value| value.into())), Rational::ZERO)
}

fn create_dominance(grade_count: usize) -> Region {
    Region::all((1..grade_count).map(|end| at_most(Term::sum_of(0..end), Term::sum_of(grade_count..grade_count + end))))
}

/// The triangle inequalities on the pairs of five options.
fn create_triangles() -> Region {
    let get_pair = |i: usize, j: usize| get_rate(j * (j - 1) / 2 + i);
    let triples = (0..5).flat_map(|k| (0..k).flat_map(move |j| (0..j).map(move |i| (i, j, k))));
    let sums = triples.map(|(i, j, k)| get_pair(i, j) + get_pair(j, k) - get_pair(i, k));
    Region::all(sums.flat_map(|sum| [at_most(Term::default(), sum.clone()), at_most(sum, from_thousandths(1000))]))
}

fn list_size_scenarios() -> Vec<Scenario> {
    let (increasing, flat) = (|count| create_chain(count, at_most), |count| create_chain(count, equal));
    let size = |name: &str, description, truth, draw_counts: &[u64], null| {
        Scenario::new(&format!("size-{name}"), description, truth, draw_counts, Size(null))
    };
    let rate_sum = Term::sum_of((0..100).map(|urn| 2 * urn));
    let grades = vec![0.1, 0.2, 0.4, 0.2, 0.1];
    let step = create_rates([[0.3; 5], [0.38; 5]].concat());
    let vertices = [[1, 1, 0], [0, 1, 1], [1, 0, 1]].map(|vertex| vertex.map(|x| Rational::new(x, 2)).to_vec());
    vec![
        size("one-rate", "1 rate of 10%, 50 draws: at most 10%", create_rates([0.1]), &[50], create_bounds(1, 100)),
        size("two-rates", "2 rates of 30%, 20 draws: a ≤ b", repeat_rates(&[0.3], 2), &[20], increasing(2)),
        size(
            "two-rates-unbalanced",
            "2 rates of 3%, 5 and 300 draws: equal",
            repeat_rates(&[0.03], 2),
            &[5, 300],
            flat(2),
        ),
        size(
            "two-rates-large",
            "2 rates of 30%, 10,000 draws: a ≤ b",
            repeat_rates(&[0.3], 2),
            &[10_000],
            increasing(2),
        ),
        size(
            "bounds",
            "20 rates of 1%, 10 draws: each at most 1%",
            repeat_rates(&[0.01], 20),
            &[10],
            create_bounds(20, 10),
        ),
        Scenario {
            level: Rational::new(1, 200),
            ..size("bounds-strict", "the same", repeat_rates(&[0.01], 20), &[10], create_bounds(20, 10))
        },
        size("pairs", "50 pairs of rates of 50%, 1 draw: a ≤ b", repeat_rates(&[0.5], 100), &[1], create_pairs(50, 1)),
        size(
            "pairs-ratio",
            "50 pairs of 2.6% and 1.3%, 70 draws: a ≤ 2b",
            repeat_rates(&[0.026, 0.013], 50),
            &[70],
            create_pairs(50, 2),
        ),
        size(
            "sum",
            "100 rates of 50%, 2 draws: their sum is at most 50",
            repeat_rates(&[0.5], 100),
            &[2],
            at_most(rate_sum, from_thousandths(50_000)),
        ),
        size("increasing", "10 rates of 30%, 50 draws: increasing", repeat_rates(&[0.3], 10), &[50], increasing(10)),
        size(
            "increasing-sparse",
            "30 rates of 30%, 3 draws: increasing",
            repeat_rates(&[0.3], 30),
            &[3],
            increasing(30),
        ),
        size("equal", "100 rates of 50%, 12 draws: equal", repeat_rates(&[0.5], 100), &[12], flat(100)),
        size(
            "triangles",
            "10 pairs at 50%, 3 draws: triangle inequalities",
            repeat_rates(&[0.5], 10),
            &[3],
            create_triangles(),
        ),
        size(
            "triangles-edge",
            "10 pairs of rankings that move one option, 20 draws: the same",
            create_rates([0.2, 0.4, 1.0, 0.6, 1.0, 1.0, 0.8, 1.0, 1.0, 1.0]),
            &[20],
            create_triangles(),
        ),
        size(
            "dominates",
            "2 equal scales of 5 grades, 4 and 100 draws: dominance",
            vec![grades.clone(); 2],
            &[4, 100],
            create_dominance(5),
        ),
        size(
            "mean",
            "a rare large loss, 40 draws: the mean",
            vec![vec![0.9, 0.08, 0.02]],
            &[40],
            at_most(from_thousandths(2080), create_mean(0, &[0, 1, 100])),
        ),
        size(
            "means",
            "2 equal scales, 15 and 60 draws: equal means",
            vec![grades; 2],
            &[15, 60],
            equal(create_mean(0, &[1, 2, 3, 4, 5]), create_mean(5, &[1, 2, 3, 4, 5])),
        ),
        size(
            "mixture",
            "a vertex's neighbourhood, 60 draws: a mixture of three",
            vec![vec![0.5, 0.45, 0.05]],
            &[60],
            Region::hull(vec![0, 1, 2], vertices.into()),
        ),
        size(
            "disjunction",
            "6 rates of 30%, 20 draws: increasing, or each at most 10%",
            repeat_rates(&[0.3], 6),
            &[20],
            increasing(6).or(&create_bounds(6, 100)),
        ),
        size("trend", "10 rates of 10%, 20 draws: equal, given increasing", repeat_rates(&[0.1], 10), &[20], flat(10))
            .with_given(increasing(10)),
        size(
            "given-last",
            "10 rates of 5%, 5 draws: the last at most 5%, given increasing",
            repeat_rates(&[0.05], 10),
            &[5],
            at_most(get_rate(9), from_thousandths(50)),
        )
        .with_given(increasing(10)),
        size(
            "given-middle",
            "5 rates of 30% and 5 of 38%, 40 draws: the fifth at most 30%, given increasing",
            step,
            &[40],
            at_most(get_rate(4), from_thousandths(300)),
        )
        .with_given(increasing(10)),
        Scenario {
            coarsening: 0.5,
            ..size(
                "sets",
                "3 outcomes, 30 draws, half of two known only as a set: w ≤ 20%",
                vec![vec![0.2, 0.3, 0.5]],
                &[30],
                create_bounds(1, 200),
            )
        },
    ]
}

fn list_power_scenarios() -> Vec<Scenario> {
    let (increasing, flat) = (|count| create_chain(count, at_most), |count| create_chain(count, equal));
    let power = |name: &str, description, truth, draw_count, null, reference| {
        Scenario::new(&format!("power-{name}"), description, truth, &[draw_count], Power(null, reference))
    };
    let two_high = create_rates([&[0.02; 18][..], &[0.15; 2]].concat());
    let three_high = create_rates([&[0.01; 17][..], &[0.2; 3]].concat());
    vec![
        power("two-rates", "45% and 30%, 100 draws: a ≤ b", create_rates([0.45, 0.3]), 100, increasing(2), 0.71),
        power("equal", "20%, 30% and 40%, 80 draws: equal", create_ramp(0.2, 0.4, 3), 80, flat(3), 0.70),
        power(
            "bounds-slack",
            "18 rates of 2% and 2 of 15%, 200 draws: each at most 10%",
            two_high,
            200,
            create_bounds(20, 100),
            0.86,
        ),
        power(
            "bounds-sparse",
            "17 rates of 1% and 3 of 20%, 10 draws: each at most 1%",
            three_high,
            10,
            create_bounds(20, 10),
            0.91,
        ),
        power(
            "pairs",
            "30 pairs of 45% and 30%, 5 draws: a ≤ b",
            repeat_rates(&[0.45, 0.3], 30),
            5,
            create_pairs(30, 1),
            0.65,
        ),
        power(
            "decreasing",
            "10 rates from 40% to 20%, 50 draws: increasing",
            create_ramp(0.4, 0.2, 10),
            50,
            increasing(10),
            0.68,
        ),
        power(
            "trend",
            "25 rates from 20% to 40%, 20 draws: equal, given increasing",
            create_ramp(0.2, 0.4, 25),
            20,
            flat(25),
            0.85,
        )
        .with_given(increasing(25)),
    ]
}

fn list_other_scenarios() -> Vec<Scenario> {
    let (difference, both) = (|| Coverage(get_rate(1) - get_rate(0)), || create_chain(2, equal));
    let with_looks = |look_count, scenario| Scenario { look_count, ..scenario };
    let with_rows = |row_count, variation, scenario| Scenario { rows: Some((row_count, variation)), ..scenario };
    let spread = Coverage(get_rate(5) - get_rate(0));
    vec![
        Scenario::new(
            "coverage-rate",
            "1 rate of 10.1%, 20 draws",
            create_rates([0.101]),
            &[20],
            Coverage(get_rate(0)),
        ),
        Scenario::new(
            "coverage-difference",
            "5% and 25%, 15 and 30 draws: b − a",
            create_rates([0.05, 0.25]),
            &[15, 30],
            difference(),
        ),
        Scenario::new(
            "coverage-mean",
            "a skewed scale, 25 draws: the mean",
            vec![vec![0.6, 0.25, 0.1, 0.05]],
            &[25],
            Coverage(create_mean(0, &[0, 1, 2, 10])),
        ),
        Scenario::new(
            "coverage-given",
            "6 rates from 20% to 40%, 20 draws: last − first, given increasing",
            create_ramp(0.2, 0.4, 6),
            &[20],
            spread,
        )
        .with_given(create_chain(6, at_most)),
        with_looks(
            20,
            Scenario::new(
                "anytime-size",
                "2 rates of 10%, 20 looks of 30 and 200 draws: a ≤ b",
                repeat_rates(&[0.1], 2),
                &[30, 200],
                Size(create_chain(2, at_most)),
            ),
        ),
        with_looks(
            100,
            Scenario::new(
                "anytime-size-rate",
                "1 rate of 50%, 100 looks of 5 draws: at most 50%",
                create_rates([0.5]),
                &[5],
                Size(create_bounds(1, 500)),
            ),
        ),
        with_looks(
            6,
            Scenario::new(
                "anytime-power",
                "40% and 30%, 6 looks of 100 draws: a ≤ b",
                create_rates([0.4, 0.3]),
                &[100],
                Power(create_chain(2, at_most), 0.44),
            ),
        ),
        with_looks(
            5,
            Scenario::new(
                "anytime-coverage",
                "2 rates of 10%, 5 looks of 400 draws: b − a",
                repeat_rates(&[0.1], 2),
                &[400],
                difference(),
            ),
        ),
        with_rows(
            28,
            0.2,
            Scenario::new(
                "cluster-size",
                "2 rates of 5%, 28 rows of 2,000 that vary by 20%: equal",
                repeat_rates(&[0.05], 2),
                &[2000],
                Size(both()),
            ),
        ),
        with_rows(
            5,
            0.5,
            Scenario::new(
                "cluster-size-litters",
                "2 rates of 20%, 5 rows of 12 that vary by 50%: equal",
                repeat_rates(&[0.2], 2),
                &[12],
                Size(both()),
            ),
        ),
        with_rows(
            6,
            0.2,
            Scenario::new(
                "cluster-size-many",
                "12 rates of 10%, 6 rows of 200 or 2,000 that vary by 20%: equal",
                repeat_rates(&[0.1], 12),
                &[200, 2000],
                Size(create_chain(12, equal)),
            ),
        ),
        with_rows(
            15,
            0.2,
            Scenario::new(
                "cluster-size-grades",
                "2 scales of 4 grades, 15 rows of 500 that vary by 20%: dominance",
                vec![vec![0.25; 4]; 2],
                &[500],
                Size(create_dominance(4)),
            ),
        ),
        with_rows(
            10,
            0.3,
            Scenario::new(
                "cluster-coverage",
                "5% and 6%, 10 rows of 1,000 that vary by 30%: b − a",
                create_rates([0.05, 0.06]),
                &[1000],
                difference(),
            ),
        ),
        with_rows(
            28,
            0.0,
            Scenario::new(
                "cluster-power",
                "5% and 5.4%, 28 rows of 2,000 alike: equal",
                create_rates([0.05, 0.054]),
                &[2000],
                Power(both(), 0.85),
            ),
        ),
        with_rows(
            1,
            0.2,
            with_looks(
                28,
                Scenario::new(
                    "cluster-anytime",
                    "2 rates of 5%, 28 daily looks of 2,000 that vary by 20%: a ≤ b",
                    repeat_rates(&[0.05], 2),
                    &[2000],
                    Size(create_chain(2, at_most)),
                ),
            ),
        ),
    ]
}

pub fn list_scenarios() -> Vec<Scenario> {
    [list_size_scenarios(), list_power_scenarios(), list_other_scenarios()].concat()
}
