//! Values and conditioning, against independent computations.

use eikos_plausibility::algebra::{Algebra, Epsilon, Infinitesimal, check_laws};
use eikos_plausibility::finite::{Bounds, Credal, Mass, MassRule, Plausibility, Preference};
use eikos_plausibility::{Constraint, Event, Measure, Proposition, Rational, Term};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::random::{self, KINDS, enumerate_events, event_from_mask};

#[test]
fn conditioning_twice_is_conditioning_on_both() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for kind in KINDS.iter().cycle().take(50) {
        let measure = random::generate_measure(rng, kind, 3);
        for (u, v) in enumerate_events(3).flat_map(|u| enumerate_events(3).map(move |v| (u.clone(), v))) {
            let values = |conditioned: Option<eikos_plausibility::finite::AnyMeasure>| {
                conditioned.map(|conditioned| enumerate_events(3).map(|e| conditioned.value(&e)).collect::<Vec<_>>())
            };
            let twice = measure.given(&u).unwrap().and_then(|conditioned| conditioned.given(&v).unwrap());
            assert_eq!(values(twice), values(measure.given(&u.and(&v)).unwrap()), "{kind}");
        }
    }
}

#[test]
fn fagin_and_halperns_rule_conditions_the_probabilities_above_a_belief_function() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..15 {
        let mass = random::generate_mass(rng, 4, MassRule::FaginHalpern);
        let above = |event: Event| Constraint::at_most(mass.belief(&event).into(), Term::sum_of(event.states()));
        let core = Credal::constrained(4, &enumerate_events(4).map(above).collect::<Vec<_>>()).unwrap();
        for v in enumerate_events(4) {
            assert_eq!(core.given(&v).unwrap().is_some(), mass.value(&v).upper.is_positive());
            let Some(conditioned) = mass.given(&v).unwrap() else { continue };
            let (core, inverted) =
                (core.given(&v).unwrap().unwrap(), Mass::new(4, conditioned.focal_sets().unwrap()).unwrap());
            for u in enumerate_events(4) {
                assert_eq!(conditioned.value(&u), core.bounds(&u));
                assert_eq!(conditioned.value(&u), inverted.value(&u));
            }
        }
    }
}

#[test]
fn dempsters_rule_is_the_normalised_sum_over_pairs() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..200 {
        let [first, second] = [(); 2].map(|()| random::generate_mass(rng, 4, MassRule::Dempster));
        let (these, those) = (first.focal_sets().unwrap(), second.focal_sets().unwrap());
        let meeting = |u: &Event| -> Rational {
            these
                .iter()
                .flat_map(|(a, p)| those.iter().filter(|(b, _)| a.and(b).intersects(u)).map(move |(_, q)| p * q))
                .sum()
        };
        let total = meeting(&Event::all(4));
        match first.combine(&second) {
            Ok(both) => enumerate_events(4).for_each(|u| assert_eq!(both.value(&u).upper, meeting(&u) / &total)),
            Err(_) => assert!(total.is_zero()),
        }
    }
}

#[test]
fn strict_constraints_exclude_their_boundary() {
    let (heads, half) = (Term::variable(0), Term::from(Rational::new(1, 2)));
    let above = Constraint::less_than(half.clone(), heads.clone());
    let open = Credal::constrained(2, std::slice::from_ref(&above)).unwrap();
    assert_eq!(open.bounds(&event_from_mask(2, 1)), Bounds { lower: Rational::new(1, 2), upper: Rational::ONE });
    assert!(open.exceeds(&event_from_mask(2, 1), &event_from_mask(2, 2)).unwrap().is_true());
    assert!(Credal::constrained(2, &[above, Constraint::at_most(heads, half)]).is_err());
}

#[test]
fn preference_is_transitive_through_removed_states_and_acyclic() {
    let new = |pairs: &[(usize, usize)]| {
        let pairs = pairs.iter().map(|&(a, b)| (event_from_mask(4, 1 << a), event_from_mask(4, 1 << b))).collect();
        Preference::new(4, pairs, |state| state.to_string())
    };
    let conditioned = new(&[(1, 2), (0, 1)]).unwrap().given(&event_from_mask(4, 0b1101)).unwrap().unwrap();
    assert_eq!(conditioned.top(), event_from_mask(4, 0b1001));
    assert_eq!(
        new(&[(2, 3), (0, 1), (1, 2), (2, 0)]).unwrap_err().to_string(),
        "the preference is cyclic: 1 > 2 > 0 > 1"
    );
    assert!(new(&[(1, 1)]).is_err());
}

#[test]
fn ratios_in_epsilon_are_in_lowest_terms() {
    let of = |coefficients: &[i64]| Infinitesimal::polynomial(coefficients.iter().map(|&a| a.into()).collect());
    let ratio = |a: &[i64], b: &[i64]| Epsilon.condition(&of(a), &of(b)).unwrap().to_string();
    assert_eq!(ratio(&[0, 0, 1], &[0, 1, 1]), "e/(1 + e)");
    assert_eq!(ratio(&[1, 0, -1], &[2, 2]), "1/2 - 1/2 e");
    assert_eq!(ratio(&[], &[0, 3]), "0");
    check_laws(&Epsilon, &[of(&[1, -1]), of(&[0, 2]), of(&[0, 0, 1, -5])]).unwrap();
}
