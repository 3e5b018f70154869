//! Compiling and querying seeded random bases.

#![allow(missing_docs)]

#[path = "../tests/defaults/random.rs"]
mod random;

use criterion::{Criterion, criterion_group, criterion_main};
use eikos_defaults::{Reasoner, System};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

fn bases(criterion: &mut Criterion) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for (atoms, size) in [(20, 20), (60, 60), (120, 200)] {
        let mut group = criterion.benchmark_group(format!("{atoms} atoms, {size} conditionals"));
        let mut bases = std::iter::repeat_with(|| random::generate_base(rng, atoms, size, 5));
        let base = bases.find(|base| Reasoner::new(base).is_ok()).unwrap();
        let queries: Vec<_> = (0..10).map(|_| random::generate_conditional(rng, atoms, 5)).collect();
        group.sample_size(10).bench_function("compile", |b| b.iter(|| Reasoner::new(&base).is_ok()));
        let mut reasoner = Reasoner::new(&base).unwrap();
        for system in [System::P, System::Z, System::Lex, System::W, System::C] {
            group.bench_function(format!("ten queries in {system:?}"), |b| {
                b.iter(|| queries.iter().map(|query| reasoner.entails(system, query)).collect::<Vec<_>>());
            });
        }
    }
}

criterion_group!(benches, bases);
criterion_main!(benches);
