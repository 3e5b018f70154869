//! Parsing scripts and counting tables.

use std::fmt::Write;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use eikos::syntax::{Layout, parse_script};
use eikos::table::Request;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

fn bench_parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    for terms in [10_000, 100_000] {
        let parts: Vec<_> = (0..terms).map(|i| format!("{} w(o{i})", i % 9 + 1)).collect();
        let script = format!("announce {} <= 0.12345", parts.join(" - "));
        group.throughput(Throughput::Elements(terms));
        group.bench_function(format!("{terms} terms"), |bencher| bencher.iter(|| parse_script(black_box(&script))));
    }
}

fn bench_counting(criterion: &mut Criterion) {
    const ROWS: u64 = 2_000_000;
    let results = ["recovered", "improved", "unchanged", "\"worse, at home\"", "worse in hospital", "died"];
    let (mut rng, mut text) = (Xoshiro256PlusPlus::seed_from_u64(1), String::from("id,site,result\n"));
    for id in 0..ROWS {
        writeln!(text, "{id},{},{}", rng.random_range(1..400), results[rng.random_range(0..6)]).unwrap();
    }
    let mut group = criterion.benchmark_group("table");
    group.throughput(Throughput::Elements(ROWS)).sample_size(20);
    for (name, by) in [("one urn", vec![]), ("399 urns", vec!["site".into()])] {
        let layout = Layout { column: vec!["result".into()], by, ..Layout::default() };
        group.bench_function(name, |bencher| {
            bencher.iter(|| Request::new(&layout).read_from("", text.as_bytes()).unwrap())
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    bench_parsing(&mut criterion);
    bench_counting(&mut criterion);
    criterion.final_summary();
}
