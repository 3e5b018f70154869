//! Tables, coarse algebras, the classic notions of belief and the infinite lottery.

use eikos_plausibility::algebra::Probability;
use eikos_plausibility::axioms::{Axiom, PopperAlgebra, check};
use eikos_plausibility::finite::{Custom, Lexicographic, Lifted, Plausibility, classic};
use eikos_plausibility::{Event, Lottery, Measure, Proposition, Rational, Tickets};

use crate::random::{create_weighted, enumerate_events, event_from_mask};

fn is_believed<M: Measure>(measure: &M, set: &M::Set) -> bool {
    measure.exceeds(set, &set.not()).unwrap().is_true()
}

#[test]
fn a_table_may_be_coarser_than_the_power_set() {
    let table = |values: &[(usize, u8)]| {
        Custom::table(
            40,
            [0, 9],
            values.iter().map(|&(mask, value)| {
                (Event::from_states(40, (0..40).filter(|state| mask >> (state / 20) & 1 == 1)), value)
            }),
        )
    };
    let coarse = Lifted::new(table(&[(0, 0), (1, 3), (2, 5), (3, 9)]).unwrap());
    assert!(Axiom::ALL[..16].iter().all(|&axiom| check(&coarse, axiom).unwrap().is_none()));
    assert!(is_believed(&coarse, &Event::from_states(40, 20..40)));
    assert!(coarse.is_bottom(&Event::from_states(40, [3])).is_err());
    assert!(table(&[(0, 0), (1, 3), (3, 9)]).is_err());
    let crooked = table(&[(0, 1), (1, 3), (2, 5), (3, 4)]).unwrap();
    assert!([Axiom::Pl1, Axiom::Pl2, Axiom::Pl3].iter().all(|&axiom| check(&crooked, axiom).unwrap().is_some()));
}

#[test]
fn each_conditional_axiom_can_fail() {
    type Function = fn(&Event, &Event) -> Option<usize>;
    let cases: [(Axiom, Function); 7] = [
        (Axiom::Acc2, |_, _| None),
        (Axiom::Acc3, |u, v| (v.count() != 2).then(|| u.count())),
        (Axiom::Acc4, |u, v| (v.count() == 3).then(|| u.count())),
        (Axiom::CPl1, |u, v| Some(u.count() + 3 - v.count())),
        (Axiom::CPl2, |u, v| Some(u.intersection_count(v))),
        (Axiom::CPl3, |u, _| Some(u.count() % 2)),
        (Axiom::CPl4, |u, _| Some(u.count())),
    ];
    for (axiom, function) in cases {
        assert!(check(&Custom::conditional(3, [0, 3], function), axiom).unwrap().is_some(), "{axiom:?}");
    }
}

#[test]
fn a_popper_algebra_is_checked_in_order() {
    let find_violation = |events: &[usize], conditions: &[usize]| {
        let [events, conditions] =
            [events, conditions].map(|masks| masks.iter().map(|&mask| event_from_mask(3, mask)).collect());
        PopperAlgebra { size: 3, events, conditions }.check().map(|(axiom, _)| axiom)
    };
    assert_eq!(find_violation(&[0, 1, 6, 7], &[6, 7]), None);
    assert_eq!(find_violation(&[0, 1, 7], &[7]), Some(Axiom::Acc1));
    assert_eq!(find_violation(&[0, 1, 6, 7], &[]), Some(Axiom::Acc2));
    assert_eq!(find_violation(&[0, 1, 6, 7], &[3, 7]), Some(Axiom::Acc2));
    assert_eq!(find_violation(&[0, 1, 6, 7], &[6]), Some(Axiom::Acc3));
}

#[test]
fn three_classic_notions_of_belief_are_measures_with_pl4_and_the_fourth_is_none() {
    let level = |halves: [i64; 4]| create_weighted(Probability, halves.map(|half| Rational::new(half, 2)), 4);
    let (core, first) = (event_from_mask(4, 0b11), level([1, 1, 0, 0]));
    let supersets: Vec<_> = enumerate_events(4).filter(|u| core.is_subset(u)).collect();
    for measure in [classic::kripke(core.clone()), classic::filter(4, &supersets), classic::probability_one(&first)] {
        let measure = measure.unwrap();
        assert_eq!(enumerate_events(4).filter(|u| is_believed(&measure, u)).collect::<Vec<_>>(), supersets);
        assert!(check(&measure, Axiom::Pl4).unwrap().is_none() && !measure.rules_out(&core));
    }
    assert!(classic::filter(4, &supersets[..3]).is_err());

    let system = Lexicographic::new(vec![first, level([0, 0, 1, 1])]).unwrap();
    let assumed: Vec<_> = enumerate_events(4).filter(|u| classic::brandenburger_keisler(&system, u)).collect();
    assert_eq!(assumed, [core, Event::all(4)]);
}

#[test]
fn the_infinite_lottery_has_pl4_and_not_pl4_star() {
    assert!((0..50).all(|ticket| is_believed(&Lottery, &Tickets::from_tickets([ticket, 1 << 60]).not())));
    assert!(is_believed(&Lottery, &Lottery.everything()));
    // Each of four single tickets, and the rest together, goes to A, B, C or none.
    for assignment in 0..4_u64.pow(5) {
        let [a, b, c] = [0, 1, 2].map(|part| {
            let has = |ticket: &u64| assignment >> (2 * ticket) & 3 == part;
            if has(&4) {
                Tickets::from_tickets((0..4).filter(|ticket| !has(ticket))).not()
            } else {
                Tickets::from_tickets((0..4).filter(has))
            }
        });
        let over = |u: &Tickets, v: &Tickets| Lottery.exceeds(u, v).unwrap().is_true();
        assert!(!(over(&a.or(&b), &c) && over(&a.or(&c), &b)) || over(&a, &b.or(&c)));
    }
    assert!(Lottery.breaks_pl4_star(&Lottery.everything(), &Tickets::from_tickets([0])));
    assert!(!Lottery.breaks_pl4_star(&Tickets::from_tickets(0..9), &Tickets::from_tickets([0])));
}
