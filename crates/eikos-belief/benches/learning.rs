//! The best world through the crate, at a usual size and at ten times that.

use criterion::Criterion;
use eikos_belief::*;

fn generate_counts(size: usize) -> impl Iterator<Item = u64> {
    (0..size as u64).map(|i| 1 + (i * i * 7919 + 13) % 97)
}

fn find_best_worlds(size: usize, worlds: Worlds, map: Map, announcement: &Region) -> Result<Best, Error> {
    let space = Space::single((0..size).map(|i| i.to_string()))?;
    let model =
        Model::new(space.clone(), worlds, map)?.observe(&Evidence::from_counts(&space, generate_counts(size))?)?;
    model.announce(announcement)?.map_or(Ok(Best::default()), |model| model.best())
}

fn main() {
    let mut bench = Criterion::default().sample_size(10).configure_from_args();
    let below = |i: usize, j: usize| Region::compare(Term::variable(i), Relation::LessOrEqual, Term::variable(j));
    let mut run = |name: String, size: usize, worlds: Worlds, map: Map, announcement: Region| {
        bench.bench_function(&name, |b| {
            b.iter(|| find_best_worlds(size, worlds.clone(), map.clone(), &announcement).unwrap())
        });
    };
    for size in [1000, 10_000] {
        let chain = Region::all((1..size).map(|i| below(i - 1, i)));
        run(format!("chain of {size} outcomes"), size, Worlds::Simplex, Map::Uniform, chain);
    }
    for size in [20, 200] {
        let large = |i| Region::compare(Term::variable(i), Relation::Greater, Rational::new(1, 2).into());
        run(format!("disjunction of {size}"), size, Worlds::Simplex, Map::Entropy, Region::any((0..size).map(large)));
    }
    for steps in [1000, 10_000] {
        run(format!("grid of {steps} on 7 outcomes"), 7, Worlds::Grid(steps), Map::Entropy, below(1, 0));
    }
    for steps in [150, 330] {
        run(
            format!("scan of a grid of {steps} on 4 outcomes"),
            4,
            Worlds::Grid(steps),
            Map::float(|x| x[0] + 1.0),
            below(1, 0),
        );
    }
    bench.final_summary();
}
