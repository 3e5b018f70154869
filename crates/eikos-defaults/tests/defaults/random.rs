//! Seeded random bases.

use eikos_defaults::{Base, Conditional, Formula};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

fn generate_formula(rng: &mut Xoshiro256PlusPlus, atoms: usize, leaves: usize) -> Formula {
    let positive = if leaves == 1 {
        Formula::Atom(rng.random_range(0..atoms))
    } else {
        let split = rng.random_range(1..leaves);
        let (left, right) = (generate_formula(rng, atoms, split), generate_formula(rng, atoms, leaves - split));
        if rng.random_bool(0.5) { left & right } else { left | right }
    };
    if rng.random_bool(0.3) { !positive } else { positive }
}

/// Each side has at most this many `leaves`.
pub fn generate_conditional(rng: &mut Xoshiro256PlusPlus, atoms: usize, leaves: usize) -> Conditional {
    let [consequent, antecedent] = [(); 2].map(|()| {
        let leaves = rng.random_range(1..=leaves);
        generate_formula(rng, atoms, leaves)
    });
    Conditional::new(consequent, antecedent)
}

pub fn generate_base(rng: &mut Xoshiro256PlusPlus, atoms: usize, size: usize, leaves: usize) -> Base {
    let mut base = Base::new();
    (0..atoms).for_each(|i| drop(base.atom(&format!("a{i}")).unwrap()));
    (0..size).for_each(|_| base.push(generate_conditional(rng, atoms, leaves)).unwrap());
    base
}
