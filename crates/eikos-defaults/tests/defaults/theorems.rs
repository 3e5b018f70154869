//! Theorems 4.2 and 4.4, against the measures themselves.

use eikos_belief::believes;
use eikos_defaults::{Conditional, Formula, Reasoner, System};
use eikos_plausibility::algebra::{Epsilon, Infinitesimal, Possibility, Probability, Rank, Ranking};
use eikos_plausibility::axioms::{Axiom, QUALITATIVE, check, poverty};
use eikos_plausibility::finite::{AnyMeasure, Normally, Plausibility, Preference, Scale, Weighted, classic, system_z};
use eikos_plausibility::{Event, Piecewise, Rational};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::random;

/// The truth assignments to two atoms.
const SIZE: usize = 4;

fn to_event(size: usize, formula: &Formula) -> Event {
    Event::from_states(size, (0..size).filter(|state| formula.evaluate(&|atom| state >> atom & 1 == 1)))
}

fn accepts(measure: &AnyMeasure, default: &Conditional) -> bool {
    believes(measure, &to_event(SIZE, &default.consequent), &to_event(SIZE, &default.antecedent)).unwrap().is_true()
}

/// Every way to give each state one of four grades, or ⊥.
fn enumerate_graded_measures<A: Scale>(domain: A, value: impl Fn(u32) -> A::Value) -> Vec<AnyMeasure>
where
    AnyMeasure: From<Weighted<A>>,
{
    let measure = |code: u32| {
        let values =
            (0..4).map(|state| code / 5_u32.pow(state) % 5).map(|k| if k < 4 { value(k) } else { domain.bottom() });
        Weighted::normalise(domain.clone(), &Piecewise::from_values(values.collect()), Event::all(SIZE))
    };
    (0..625).filter_map(measure).map(AnyMeasure::from).collect()
}

/// Every partial order on every set of states.
fn enumerate_preferences() -> Vec<AnyMeasure> {
    let pairs: Vec<_> = (0..16).map(|pair| (pair / 4, pair % 4)).filter(|(a, b)| a != b).collect();
    let order = |chosen: u32| {
        let chosen = pairs.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
        let chosen = chosen.map(|(_, &(a, b))| (Event::from_states(SIZE, [a]), Event::from_states(SIZE, [b])));
        Preference::new(SIZE, chosen.collect(), |_| String::new()).ok()
    };
    // Three pairs generate any chain, and four any order, on four states.
    let orders = (0..1 << 12).filter(|chosen: &u32| chosen.count_ones() <= 4).filter_map(order);
    let subsets = || (1..16).map(|mask| Event::from_states(SIZE, (0..SIZE).filter(|state| mask >> state & 1 == 1)));
    orders
        .flat_map(|order| subsets().filter_map(move |left| order.given(&left).unwrap()))
        .map(AnyMeasure::from)
        .collect()
}

fn enumerate_classes() -> [Vec<AnyMeasure>; 4] {
    let power = |k| Infinitesimal::polynomial((0..=k).map(|at| Rational::from(i64::from(at == k))).collect());
    let fraction = |k| Rational::new(1, i64::from(k) + 1);
    [
        enumerate_graded_measures(Ranking, Rank::new),
        enumerate_graded_measures(Possibility::Minimum, fraction),
        enumerate_graded_measures(Epsilon, power),
        enumerate_preferences(),
    ]
}

#[test]
fn system_p_is_entailment_in_each_qualitative_class() {
    let (rng, classes, mut tally) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), enumerate_classes(), [0, 0]);
    for measure in classes.iter().flat_map(|class| class.iter().step_by(13)) {
        assert!(QUALITATIVE.iter().all(|&axiom| check(measure, axiom).unwrap().is_none()));
    }
    for _ in 0..40 {
        let base = random::generate_base(rng, 2, 3, 2);
        let Ok(mut reasoner) = Reasoner::new(&base) else { continue };
        let is_model = |measure: &&AnyMeasure| base.conditionals().iter().all(|default| accepts(measure, default));
        let models = classes.each_ref().map(|class| class.iter().filter(is_model).collect::<Vec<_>>());
        for _ in 0..8 {
            let query = random::generate_conditional(rng, 2, 2);
            let follows = reasoner.entails(System::P, &query).unwrap().is_true();
            assert_eq!(models.each_ref().map(|class| class.iter().all(|model| accepts(model, &query))), [follows; 4]);
            tally[usize::from(follows)] += 1;
        }
    }
    assert!(tally.iter().all(|&count| count > 30), "{tally:?}");
}

#[test]
fn more_probable_than_not_violates_only_and_or_and_cm() {
    let class = enumerate_graded_measures(Probability, |k| Rational::new(i64::from(k) + 1, 4));
    let rules = [Axiom::Lle, Axiom::Rw, Axiom::Ref, Axiom::And, Axiom::Or, Axiom::Cm];
    let is_broken = |rule| class.iter().any(|measure| check(measure, rule).unwrap().is_some());
    assert_eq!(rules.map(is_broken), [false, false, false, true, true, true]);
}

#[test]
fn the_four_classes_are_rich_and_kripke_structures_are_not() {
    let singletons = |n| (0..n).map(|state| Event::from_states(SIZE, [state])).collect::<Vec<_>>();
    for class in enumerate_classes() {
        assert_eq!(poverty(SIZE, |n| class.iter().map(move |measure| (measure.clone(), singletons(n)))), Ok(None));
    }
    let possible = |mask: usize| Event::from_states(SIZE, (0..SIZE).filter(|state| mask >> state & 1 == 1));
    let kripke = |n| (1..16).map(move |mask| (classic::kripke(possible(mask)).unwrap(), singletons(n)));
    assert_eq!(poverty(SIZE, kripke), Ok(Some(3)));
}

#[test]
fn system_z_on_events_gives_the_reasoners_ranks() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..200 {
        let base = random::generate_base(rng, 4, 6, 2);
        let on_events = |default: &Conditional| {
            Normally::new(&to_event(16, &default.consequent), &to_event(16, &default.antecedent))
        };
        let ranking = system_z(16, &base.conditionals().iter().map(on_events).collect::<Vec<_>>());
        assert_eq!(ranking.is_ok(), Reasoner::new(&base).is_ok());
        let (Ok(ranking), Ok(reasoner)) = (ranking, Reasoner::new(&base)) else { continue };
        for state in 0..16 {
            let rank = reasoner.rank(&[0, 1, 2, 3].map(|atom| state >> atom & 1 == 1));
            assert_eq!(ranking.value(&Event::from_states(16, [state])).to_finite(), rank.map(|rank| rank as u64));
        }
    }
}
