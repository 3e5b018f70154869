//! The three scale targets of the measures.

use criterion::Criterion;
use eikos_plausibility::algebra::{Rank, Ranking};
use eikos_plausibility::finite::{Credal, Mass, Plausibility, Weighted};
use eikos_plausibility::{Constraint, Event, Proposition, Rational, States, Term};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn main() {
    let (mut criterion, rng) =
        (Criterion::default().sample_size(10).configure_from_args(), &mut Xoshiro256PlusPlus::seed_from_u64(1));

    let [first, second] = [(); 2].map(|()| {
        let focal = |_| (Event::from_states(64, (0..64).filter(|_| rng.random_bool(0.5))), Rational::new(1, 1000));
        Mass::new(64, (0..1000).map(focal)).unwrap()
    });
    criterion.bench_function("combine 1,000 focal sets on 64 states", |b| b.iter(|| first.combine(&second).unwrap()));

    let row = |_| {
        let term = Term::new((0..200).map(|state| (state, rng.random_range(0..10_i64).into())), Rational::ZERO);
        Constraint::at_most(term, Rational::from(5).into())
    };
    let (constraints, event): (Vec<_>, _) = ((0..200).map(row).collect(), Event::from_states(200, 0..70));
    criterion.bench_function("bounds under 200 constraints on 200 states", |b| {
        b.iter(|| Credal::constrained(200, &constraints).unwrap().bounds(&event));
    });

    let states = States::atoms((0..24).map(|atom| format!("p{atom}"))).unwrap();
    let atom = |atom: u32| states.find_event(&format!("p{atom}")).unwrap();
    criterion.bench_function("condition a ranking on 24 atoms", |b| {
        b.iter(|| {
            let entries = (0..23).rev().map(|rank| (atom(rank).and(&atom(rank + 1).not()), Rank::new(rank)));
            Weighted::new(Ranking, states.state_count(), entries).unwrap().given(&atom(7)).unwrap()
        });
    });
    criterion.final_summary();
}
