//! The postulates of belief change, on seeded random priors over three atoms.

use eikos_num::Rational;
use eikos_space::{Piecewise, Proposition};
use eikos_update::algebra::{Possibility, Probability, Rank, Ranking};
use eikos_update::change::{self, Graded};
use eikos_update::finite::{Plausibility, Scale, Weighted};
use eikos_update::{Event, States};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SIZE: usize = 8;

fn generate_event(rng: &mut Xoshiro256PlusPlus) -> Event {
    let mask = rng.random_range(1..256);
    Event::from_states(SIZE, (0..SIZE).filter(|state| mask >> state & 1 == 1))
}

fn generate_measure<A: Scale>(rng: &mut Xoshiro256PlusPlus, domain: A, value: fn(u32) -> A::Value) -> Weighted<A> {
    let values = Piecewise::from_values((0..SIZE).map(|_| value(rng.random_range(0..4))).collect());
    Weighted::normalise(domain, &values, Event::all(SIZE)).unwrap()
}

fn unit_fraction(grade: u32) -> Rational {
    Rational::new(1, i64::from(grade) + 1)
}

/// The models of what is believed.
fn belief_set<A: Graded>(measure: &Weighted<A>) -> Event {
    measure.levels()[0].0.clone()
}

fn state_values<A: Scale>(measure: &Weighted<A>) -> Vec<A::Value> {
    (0..SIZE).map(|state| measure.value(&Event::from_states(SIZE, [state]))).collect()
}

fn assert_agm_postulates<A: Graded>(domain: A, value: fn(u32) -> A::Value) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..500 {
        let (prior, u, v) = (generate_measure(rng, domain.clone(), value), generate_event(rng), generate_event(rng));
        let revised =
            |by: &[&Event]| belief_set(&by.iter().fold(prior.clone(), |now, by| change::revise(&now, by).unwrap()));
        let after = revised(&[&u]);
        assert!(after.is_subset(&u) && !after.is_empty(), "success and consistency");
        assert!(!belief_set(&prior).intersects(&u) || after == belief_set(&prior).and(&u), "inclusion and vacuity");
        assert!(!after.intersects(&v) || revised(&[&u.and(&v)]) == after.and(&v), "the supplementary postulates");
        assert_eq!(after, belief_set(&prior.given(&u).unwrap().unwrap()), "revision is conditioning");
        // Darwiche and Pearl's postulates for iteration follow from this.
        assert_eq!(revised(&[&u, &v]), revised(&[&if u.intersects(&v) { u.and(&v) } else { v }]));
    }
}

#[test]
fn revision_satisfies_agm_postulates() {
    assert_agm_postulates(Ranking, Rank::new);
    assert_agm_postulates(Possibility::Minimum, unit_fraction);
}

#[test]
fn update_satisfies_km_postulates() {
    let (rng, states) = (&mut Xoshiro256PlusPlus::seed_from_u64(2), States::atoms(["p", "q", "r"]).unwrap());
    let updated = |old: &Event, by: &Event| {
        let prior = Weighted::new(Ranking, SIZE, [(old.clone(), Rank::ZERO), (old.not(), Rank::new(1))]).unwrap();
        belief_set(&change::update(&prior, &states, by).unwrap())
    };
    for _ in 0..1000 {
        let [old, other, u, v] = [(); 4].map(|()| generate_event(rng));
        let (after, one) = (updated(&old, &u), Event::from_states(SIZE, old.states().take(1)));
        let distance = |a: usize, b: usize| (a ^ b).count_ones();
        let is_nearest =
            |to: &usize| old.states().any(|from| u.states().all(|any| distance(from, any) >= distance(from, *to)));
        assert_eq!(after, Event::from_states(SIZE, u.states().filter(is_nearest)));
        assert!(after.is_subset(&u) && !after.is_empty(), "U1 and U3");
        assert!(!old.is_subset(&u) || after == old, "U2");
        assert!(!u.intersects(&v) || after.and(&v).is_subset(&updated(&old, &u.and(&v))), "U5");
        assert!(!(after.is_subset(&v) && updated(&old, &v).is_subset(&u)) || after == updated(&old, &v), "U6");
        assert!(updated(&one, &u).and(&updated(&one, &v)).is_subset(&updated(&one, &u.or(&v))), "U7");
        assert_eq!(updated(&old.or(&other), &u), after.or(&updated(&other, &u)), "U8");
    }
}

fn assert_markov_property<A: Scale>(domain: A, value: fn(u32) -> A::Value) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..30 {
        let (prior, observation) = (generate_measure(rng, domain.clone(), value), generate_event(rng));
        let steps = [(); 2].map(|()| {
            (0..2).map(|_| (generate_event(rng), generate_measure(rng, domain.clone(), value))).collect::<Vec<_>>()
        });
        let conditioned = change::step(&prior, &steps[0]).unwrap().given(&observation).unwrap().unwrap();
        let runs =
            change::histories(&prior, &steps).unwrap().given(&change::at_time(&observation, 1, 2)).unwrap().unwrap();
        let last = (0..SIZE).map(|state| runs.value(&change::at_time(&Event::from_states(SIZE, [state]), 2, 2)));
        assert_eq!(state_values(&change::step(&conditioned, &steps[1]).unwrap()), last.collect::<Vec<_>>());
    }
}

#[test]
fn stepping_is_conditioning_a_prior_over_histories() {
    assert_markov_property(Probability, unit_fraction);
    assert_markov_property(Ranking, Rank::new);
    assert_markov_property(Possibility::Product, unit_fraction);
}

#[test]
fn shifts_set_cell_values_and_preserve_conditionals() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(4);
    for _ in 0..200 {
        let (odds, ranks) =
            (generate_measure(rng, Probability, unit_fraction), generate_measure(rng, Ranking, Rank::new));
        let u = generate_event(rng).difference(&Event::from_states(SIZE, [0])).or(&Event::from_states(SIZE, [1]));
        let shifted =
            change::jeffrey(&odds, &[(u.clone(), unit_fraction(2)), (Event::all(SIZE), Rational::new(2, 3))]).unwrap();
        let spohn_shifted = change::spohn(&ranks, &u, Rank::new(5)).unwrap();
        assert_eq!((shifted.value(&u), spohn_shifted.value(&u.not())), (unit_fraction(2), Rank::new(5)));
        for cell in [u.not(), u.clone()] {
            assert_eq!(
                state_values(&shifted.given(&cell).unwrap().unwrap()),
                state_values(&odds.given(&cell).unwrap().unwrap())
            );
            assert_eq!(
                state_values(&spohn_shifted.given(&cell).unwrap().unwrap()),
                state_values(&ranks.given(&cell).unwrap().unwrap())
            );
        }
        // A report multiplies the odds by its likelihood ratio.
        let reported = change::report(&odds, &[(u.clone(), Rational::ONE), (u.not(), unit_fraction(3))]).unwrap();
        assert_eq!(
            reported.value(&u) / reported.value(&u.not()),
            odds.value(&u) / odds.value(&u.not()) / unit_fraction(3)
        );
    }
}
