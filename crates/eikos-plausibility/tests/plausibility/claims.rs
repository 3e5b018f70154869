//! What the paper says of each measure.

use eikos_plausibility::axioms::Axiom::{self, *};
use eikos_plausibility::axioms::{QUALITATIVE, check};
use eikos_plausibility::finite::{Credal, Distribution, IntervalOrder, Lifted, Plausibility};
use eikos_plausibility::{Error, Event, Measure, Proposition, Rational, algebra::Probability};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::random::{self, KINDS, enumerate_events};

fn satisfies_axiom(measure: &impl Plausibility, axiom: Axiom) -> bool {
    check(measure, axiom).unwrap().is_none()
}

#[test]
fn each_kind_violates_exactly_these_axioms() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let conjunctive = [Pl4, Pl4Prime, Pl4Star, And, Or, Cm];
    for kind in KINDS {
        let measures: Vec<_> = (0..25).map(|_| random::generate_measure(rng, kind, 4)).collect();
        let fails = |axiom: &Axiom| !measures.iter().all(|measure| satisfies_axiom(measure, *axiom));
        let denied = |axiom: &Axiom| match kind {
            "probability" | "lexicographic" | "credal" => conjunctive.contains(axiom),
            "dempster" | "fagin" => {
                conjunctive.contains(axiom)
                    || [CPl5, Alg1, Alg2, Alg3, Alg4].contains(axiom)
                    || (kind, *axiom) == ("fagin", Acc4)
            }
            "preference" => [Alg1, Alg3].contains(axiom),
            _ => false,
        };
        let such = |test: &dyn Fn(&Axiom) -> bool| Axiom::ALL.iter().copied().filter(test).collect::<Vec<_>>();
        assert_eq!(such(&fails), such(&denied), "{kind}");
    }
}

#[test]
fn proposition_4_1_and_the_klm_rules_hold_of_arbitrary_measures() {
    let (rng, mut qualitative) = (&mut Xoshiro256PlusPlus::seed_from_u64(2), 0);
    for _ in 0..600 {
        let measure = random::generate_monotone_measure(rng, 4);
        assert_eq!(satisfies_axiom(&measure, Pl4), satisfies_axiom(&measure, Pl4Prime));
        let is_qualitative = QUALITATIVE.iter().all(|&axiom| satisfies_axiom(&measure, axiom));
        assert_eq!(is_qualitative, [Lle, Rw, Ref, And, Or, Cm].iter().all(|&axiom| satisfies_axiom(&measure, axiom)));
        qualitative += usize::from(is_qualitative);
    }
    assert!((10..590).contains(&qualitative), "{qualitative}");
}

#[test]
fn the_lifting_of_any_measure_is_an_acceptable_conditional_one() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..100 {
        let lifted = Lifted::new(random::generate_monotone_measure(rng, 4));
        assert!([Acc2, Acc3, Acc4, CPl1, CPl2, CPl3, CPl4, CPl5].iter().all(|&axiom| satisfies_axiom(&lifted, axiom)));
    }
}

#[test]
fn checkers_agree_with_axiom_definitions() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(4);
    for kind in KINDS.iter().cycle().take(60) {
        let m = random::generate_measure(rng, kind, 3);
        let over = |u: &Event, v: &Event| m.exceeds(u, v).unwrap().is_true();
        let b = |u: &Event, v: &Event| m.rules_out(v) || over(&u.and(v), &v.difference(u));
        let all: Vec<_> = enumerate_events(3).collect();
        let every = |law: &dyn Fn(&Event, &Event, &Event) -> bool| {
            all.iter().all(|x| all.iter().all(|y| all.iter().all(|z| law(x, y, z))))
        };
        assert_eq!(satisfies_axiom(&m, And), every(&|u, other, v| !(b(u, v) && b(other, v)) || b(&u.and(other), v)));
        assert_eq!(satisfies_axiom(&m, Or), every(&|u, v, other| !(b(u, v) && b(u, other)) || b(u, &v.or(other))));
        assert_eq!(satisfies_axiom(&m, Cm), every(&|u, other, v| !(b(u, v) && b(other, v)) || b(u, &v.and(other))));
        let coherent = all.iter().filter_map(|wider| m.given(wider).unwrap()).all(|wide| {
            every(&|u, other, v| {
                let narrow = m.given(&v.and(wide.remaining_states())).unwrap();
                narrow.is_none_or(|narrow| narrow.at_least(u, other) == wide.at_least(&u.and(v), &other.and(v)))
            })
        });
        assert_eq!(satisfies_axiom(&m, CPl5), coherent);
        if let Some(found) = check(&m, Pl4).unwrap() {
            let [a, b, c] = [0, 1, 2].map(|at| &found.events[at].1);
            assert!(over(&a.or(b), c) && over(&a.or(c), b) && !over(a, &b.or(c)));
        }
    }
}

#[test]
fn the_papers_order_on_intervals_fails_pl3() {
    let member =
        |weights: [i64; 3]| random::create_weighted(Probability, weights.map(|tenths| Rational::new(tenths, 10)), 3);
    let mut credal = Credal::listed(vec![member([2, 1, 7]), member([6, 1, 3])]).unwrap();
    for order in [IntervalOrder::Lower, IntervalOrder::Upper, IntervalOrder::Bounds, IntervalOrder::Interval] {
        credal.order = Some(order);
        assert_eq!(satisfies_axiom(&credal, Pl3), order != IntervalOrder::Interval);
    }
}

#[test]
fn rejects_check_that_exceeds_work_limit() {
    let uniform = Distribution::new(Probability, 40, [(Event::all(40), Rational::new(1, 40))]).unwrap();
    assert!(matches!(check(&uniform, Pl4), Err(Error::TooLarge(limit)) if limit.to_string().contains("4^40")));
    assert!(satisfies_axiom(&uniform, Pl2));
}
