//! Exact arithmetic against the log domain, and our rationals against num-rational's and GMP's.

use criterion::Criterion;
use eikos_num::{Product, Rational};
use std::hint::black_box;

/// Σ 1/k, whose terms outgrow a machine word after 46 steps.
fn harmonic_sum<T: std::ops::Add<Output = T>>(terms: i64, unit: impl Fn(i64) -> T) -> Option<T> {
    (1..=black_box(terms)).map(unit).reduce(|sum, term| sum + term)
}

fn main() {
    let mut bench = Criterion::default().configure_from_args();
    for terms in [20, 2000] {
        let mut group = bench.benchmark_group(format!("harmonic sum of {terms}"));
        group.bench_function("eikos (malachite)", |b| b.iter(|| harmonic_sum(terms, |k| Rational::new(1, k))));
        #[cfg(feature = "num")]
        group.bench_function("num-rational", |b| {
            b.iter(|| harmonic_sum(terms, |k| num_rational::BigRational::new(1.into(), k.into())))
        });
        #[cfg(feature = "mpfr")]
        group.bench_function("rug", |b| b.iter(|| harmonic_sum(terms, |k| rug::Rational::from((1, k)))));
    }
    let likelihood = |heads: i64| {
        let mut product = Product::power(Rational::new(heads, 1000), 700.into());
        product.mul_power(Rational::new(1000 - heads, 1000), 300.into());
        product
    };
    let expanded = |heads: i64| Rational::new(heads, 1000).pow(700) * Rational::new(1000 - heads, 1000).pow(300);
    let mut group = bench.benchmark_group("compare two likelihoods of 1,000 draws");
    group.bench_function("expanded", |b| b.iter(|| expanded(black_box(701)).cmp(&expanded(699))));
    group.bench_function("exact products", |b| b.iter(|| likelihood(black_box(701)).compare(&likelihood(699))));
    group.bench_function("log domain", |b| {
        b.iter(|| likelihood(black_box(701)).log_prob().compare(likelihood(699).log_prob()))
    });
    group.finish();
    bench.final_summary();
}
