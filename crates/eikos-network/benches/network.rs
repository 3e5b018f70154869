//! Reading, triangulating and propagating, on generated networks.

#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use eikos_network::algebra::FloatProbability;
use eikos_network::{Evidence, bif};

/// Each binary variable depends on the one to its left and the one above it.
fn format_grid(rows: usize, columns: usize) -> String {
    let mut text = String::new();
    for i in 0..rows * columns {
        text += &format!("variable x{i} {{ type discrete [2] {{ a, b }}; }}\n");
        text += &match (i % columns > 0, i >= columns) {
            (true, true) => {
                format!("probability (x{i} | x{}, x{}) {{ (a, a) 0.9, 0.1; default 0.3, 0.7; }}", i - 1, i - columns)
            }
            _ => format!("probability (x{i}) {{ table 0.4, 0.6; }}"),
        };
    }
    text
}

fn networks(criterion: &mut Criterion) {
    for (rows, columns) in [(13, 13), (200, 5), (2000, 5)] {
        let mut group = criterion.benchmark_group(format!("grid {rows}x{columns}"));
        let text = format_grid(rows, columns);
        let network = bif::read(&text, &FloatProbability).unwrap();
        let (tree, all) = (network.compile(), Vec::from_iter(0..rows * columns));
        let evidence = Evidence::from([(rows * columns - 1, 0)]);
        group.bench_function("read", |b| b.iter(|| bif::read(&text, &FloatProbability)));
        group.bench_function("compile", |b| b.iter(|| network.compile()));
        group.bench_function("marginals", |b| b.iter(|| tree.marginals(&all, &evidence)));
        group.bench_function("explanation", |b| b.iter(|| tree.explanation(&evidence)));
    }
}

criterion_group!(benches, networks);
criterion_main!(benches);
