//! Convex programs that are sparse, degenerate or badly scaled all have a verified result.
//!
//! `EIKOS_ROUNDS` multiplies the number of cases, and `EIKOS_SEED` runs one.

use eikos_solve::concave::{Objective, Program};
use eikos_solve::{Constraint, Rational, Sense, Term};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// Several urns with a few draws each.
    Sparse,
    /// Counts up to 10¹⁸ and coefficients up to 10¹⁶.
    BadlyScaled,
    /// One urn with many unobserved outcomes.
    Wide,
}

struct ProgramGenerator {
    rng: Xoshiro256PlusPlus,
    family: Family,
    urns: Vec<Range<usize>>,
}

impl ProgramGenerator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.rng).unwrap().clone()
    }

    fn generate_count(&mut self) -> Rational {
        let digit_count = self.rng.random_range(1..=18);
        let large = self.rng.random_range(1..10_u64.pow(digit_count));
        Rational::from(match self.family {
            Family::Sparse => self.pick(&[0, 0, 0, 1, 1, 2]),
            Family::BadlyScaled => self.pick(&[0, 1, 2, 7, large]),
            Family::Wide => self.pick(&[0, 0, 1, 20, 500]),
        })
    }

    fn generate_monomial(&mut self) -> Term {
        let large = self.rng.random_range(1..100) * 10_i64.pow(self.rng.random_range(0..15));
        let coefficient = if self.family == Family::BadlyScaled {
            self.pick(&[1, 1, 29, large])
        } else {
            self.pick(&[1, 1, 1, 2, 3])
        };
        Term::variable(self.rng.random_range(0..self.urns.last().unwrap().end)) * &coefficient.into()
    }

    fn generate_rows(&mut self) -> Vec<Constraint> {
        let (first, second) = (self.pick(&self.urns.clone()), self.pick(&self.urns.clone()));
        let mean = |urn: Range<usize>| Term::new(urn.zip((1..).map(Rational::from)), Rational::ZERO);
        let constant = Term::from(Rational::new(self.pick(&[0, 0, 0, 10, 15, 20, 30]), 60));
        let prefix = |urn: &Range<usize>, length| Term::sum_of(urn.clone().take(length));
        let terms = match self.rng.random_range(0..12) {
            0 | 1 => vec![self.generate_monomial() - constant],
            2 | 3 => vec![self.generate_monomial() - self.generate_monomial()],
            4 | 5 => vec![mean(first) - Term::from(Rational::new(self.pick(&[4, 5, 6]), 2))],
            6 | 7 => vec![mean(first) - mean(second)],
            8 => (1..first.len()).map(|length| prefix(&first, length) - prefix(&second, length)).collect(),
            9 => first.skip(1).map(|i| Term::variable(i) - Term::variable(i - 1)).collect(),
            _ => vec![(0..4).fold(-constant, |sum, _| sum + self.generate_monomial() * &self.pick(&[-1, 0, 1]).into())],
        };
        let (sign, is_equality) =
            (Rational::from(self.pick(&[-1, 1])), terms.len() == 1 && self.rng.random_ratio(1, 4));
        let sense = if is_equality { Sense::Equal } else { Sense::LessOrEqual };
        let terms = terms.into_iter().filter(|term| !term.is_constant());
        terms.map(|term| Constraint { term: term * &sign, sense }).collect()
    }
}

fn generate_program(seed: u64) -> Program {
    let family = [Family::Sparse, Family::BadlyScaled, Family::Sparse, Family::Wide][seed as usize % 4];
    let mut generator = ProgramGenerator { rng: SeedableRng::seed_from_u64(seed), family, urns: Vec::new() };
    let (urn_count, size) = match family {
        Family::Sparse => (generator.rng.random_range(2..=4), generator.rng.random_range(3..=6)),
        Family::BadlyScaled => (1, generator.rng.random_range(3..=8)),
        Family::Wide => (1, generator.pick(&[8, 12, 20, 50])),
    };
    generator.urns = (0..urn_count).map(|urn| urn * size..(urn + 1) * size).collect();
    let counts = (0..urn_count * size).map(|_| generator.generate_count()).collect();
    let mut rows: Vec<_> = (0..generator.rng.random_range(1..=4)).flat_map(|_| generator.generate_rows()).collect();
    rows.extend(generator.urns.into_iter().map(|urn| Constraint::equal(Term::sum_of(urn), Rational::ONE.into())));
    Program { objective: Objective { counts, ..Objective::default() }, rows }
}

#[test]
fn hard_convex_programs_are_decided() {
    let get_variable = |name| std::env::var(name).ok().and_then(|text| text.parse::<u64>().ok());
    let seeds = get_variable("EIKOS_SEED").map_or(0..1000 * get_variable("EIKOS_ROUNDS").unwrap_or(1), |x| x..x + 1);
    let undecided: Vec<_> = seeds.filter(|&seed| generate_program(seed).maximise().is_err()).collect();
    assert_eq!(undecided, [0; 0]);
}

#[test]
fn constraints_that_are_tight_by_coincidence_at_an_irrational_maximiser_are_decided() {
    for seed in [3164, 4896, 12752, 19136, 22936] {
        assert!(generate_program(seed).maximise().is_ok(), "seed {seed}");
    }
}
