//! Seeded random measures.

use eikos_plausibility::algebra::{Epsilon, Infinitesimal, Possibility, Probability, Rank, Ranking};
use eikos_plausibility::finite::*;
use eikos_plausibility::{Event, Rational};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

pub fn event_from_mask(size: usize, mask: usize) -> Event {
    Event::from_states(size, (0..size).filter(|state| mask >> state & 1 == 1))
}

pub fn enumerate_events(size: usize) -> impl Iterator<Item = Event> + Clone {
    (0..1 << size).map(move |mask| event_from_mask(size, mask))
}

/// Small numbers, of which one is 0.
fn generate_grades(rng: &mut Xoshiro256PlusPlus, count: usize) -> Vec<i64> {
    let least = rng.random_range(0..count);
    (0..count).map(|at| if at == least { 0 } else { rng.random_range(0..4) }).collect()
}

pub fn generate_weights(rng: &mut Xoshiro256PlusPlus, count: usize) -> Vec<Rational> {
    let parts: Vec<_> = generate_grades(rng, count).iter().map(|grade| 3 - grade).collect();
    parts.iter().map(|&part| Rational::new(part, parts.iter().sum())).collect()
}

pub fn create_weighted<A: Scale>(domain: A, values: impl IntoIterator<Item = A::Value>, size: usize) -> Weighted<A> {
    Weighted::new(domain, size, (0..size).map(|state| Event::from_states(size, [state])).zip(values)).unwrap()
}

pub fn generate_distribution(rng: &mut Xoshiro256PlusPlus, size: usize) -> Distribution {
    create_weighted(Probability, generate_weights(rng, size), size)
}

pub fn generate_mass(rng: &mut Xoshiro256PlusPlus, size: usize, rule: MassRule) -> Mass {
    let masses =
        generate_weights(rng, 5).into_iter().map(|mass| (event_from_mask(size, rng.random_range(1..1 << size)), mass));
    let mut mass = Mass::new(size, masses).unwrap();
    mass.rule = rule;
    mass
}

pub const KINDS: [&str; 10] = [
    "probability",
    "ranking",
    "minimum",
    "product",
    "epsilon",
    "preference",
    "lexicographic",
    "credal",
    "dempster",
    "fagin",
];

pub fn generate_measure(rng: &mut Xoshiro256PlusPlus, kind: &str, size: usize) -> AnyMeasure {
    let grades = generate_grades(rng, size).into_iter();
    let possibilities = grades.clone().map(|grade| Rational::new(3 - grade, 3));
    match kind {
        "probability" => generate_distribution(rng, size).into(),
        "ranking" => {
            create_weighted(Ranking, grades.map(|k| if k == 3 { Rank::INFINITE } else { Rank::new(k as u32) }), size)
                .into()
        }
        "minimum" => create_weighted(Possibility::Minimum, possibilities, size).into(),
        "product" => create_weighted(Possibility::Product, possibilities, size).into(),
        "epsilon" => {
            let power = |k| Infinitesimal::polynomial((0..=k).map(|at| Rational::from(i64::from(at == k))).collect());
            let values = eikos_plausibility::Piecewise::from_values(grades.map(power).collect());
            Weighted::normalise(Epsilon, &values, Event::all(size)).unwrap().into()
        }
        "preference" => {
            let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|_| rng.random_bool(0.4));
            let pairs = pairs.map(|(a, b)| (event_from_mask(size, 1 << a), event_from_mask(size, 1 << b))).collect();
            Preference::new(size, pairs, |state| state.to_string()).unwrap().into()
        }
        "lexicographic" => {
            Lexicographic::new((0..3).map(|_| generate_distribution(rng, size)).collect()).unwrap().into()
        }
        "credal" => Credal::listed((0..2).map(|_| generate_distribution(rng, size)).collect()).unwrap().into(),
        "dempster" => generate_mass(rng, size, MassRule::Dempster).into(),
        _ => generate_mass(rng, size, MassRule::FaginHalpern).into(),
    }
}

/// Any measure with Pl1–3, whose values are sets of marks ordered by inclusion.
pub fn generate_monotone_measure(rng: &mut Xoshiro256PlusPlus, size: usize) -> Custom<Marks> {
    let seeds: Vec<_> =
        (0..5).map(|at| (event_from_mask(size, rng.random_range(1..1 << size)), 1 << (at % 3))).collect();
    let value =
        move |u: &Event| Marks(seeds.iter().filter(|(seed, _)| seed.is_subset(u)).fold(0, |all, (_, mark)| all | mark));
    Custom::new(size, [Marks(0), Marks(7)], value)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marks(u8);

impl PartialOrd for Marks {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        [self.0, other.0].contains(&(self.0 & other.0)).then(|| self.0.cmp(&other.0))
    }
}
