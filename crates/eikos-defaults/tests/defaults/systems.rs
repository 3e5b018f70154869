//! The solver's verdicts and explanations on seeded random bases.

use eikos_defaults::{Base, Conditional, Error, Explanation, Reasoner, Rule, System};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::naive::Naive;
use crate::random;

fn select_conditionals(base: &Base, indices: impl Iterator<Item = usize>) -> Vec<Conditional> {
    indices.map(|i| base.conditionals()[i].clone()).collect()
}

fn assert_agrees_with_enumeration(system: System) {
    let (rng, mut tally) = (&mut Xoshiro256PlusPlus::seed_from_u64(6), [0; 2]);
    for _ in 0..400 {
        let (atoms, size) = (rng.random_range(2..6), rng.random_range(0..9));
        let base = random::generate_base(rng, atoms, size, 3);
        let naive = Naive::new(atoms, base.conditionals());
        let Ok(mut reasoner) = Reasoner::new(&base) else { continue };
        assert_eq!(reasoner.layers(), naive.layers);
        for _ in 0..8 {
            let query = random::generate_conditional(rng, atoms, 3);
            let answer = reasoner.explain(system, &query).unwrap();
            let context = format!(
                "{} from {:?}",
                base.format_conditional(&query),
                Vec::from_iter(base.conditionals().iter().map(|c| base.format_conditional(c)))
            );
            assert_eq!(reasoner.entails(system, &query), Ok(answer.verdict), "{context}");
            let entailed = answer.verdict.is_true();
            // Penalties past the enumeration's bound can refute too, and are checked as the explanation.
            if entailed || system != System::C || size <= 4 {
                assert_eq!(entailed, naive.entails(system, &query), "{context}");
            }
            assert!(is_valid_explanation(&answer.explanation.unwrap(), entailed, system, &base, &query), "{context}");
            tally[usize::from(entailed)] += 1;
        }
    }
    assert!(tally.iter().all(|&count| count > 500), "{tally:?}");
}

fn is_valid_explanation(
    explanation: &Explanation,
    entailed: bool,
    system: System,
    base: &Base,
    query: &Conditional,
) -> bool {
    let naive = Naive::new(base.atoms().len(), base.conditionals());
    match explanation {
        Explanation::Derivation(derivation) => {
            let used = derivation
                .steps
                .iter()
                .filter_map(|step| if let Rule::Premise(i) = step.rule { Some(i) } else { None });
            let without = |spared| select_conditionals(base, used.clone().filter(|&i| i != spared));
            let minimal = used.clone().all(|i| !Naive::new(base.atoms().len(), &without(i)).entails(System::P, query));
            entailed && minimal && derivation.check(base, query).is_ok()
        }
        Explanation::CounterRanking(ranking) => {
            !entailed && !ranking.accepts(query) && base.conditionals().iter().all(|c| ranking.accepts(c))
        }
        Explanation::Penalties { penalties, falsifying } => {
            let penalties: Vec<_> = penalties.iter().map(|penalty| penalty.to_u64().unwrap()).collect();
            !entailed && query.is_falsified_by(&falsifying.world) && naive.build_refutation_test(query)(&penalties)
        }
        Explanation::Worlds { verifying: Some(v), falsifying: Some(f) } => {
            let order = if system == System::C { System::W } else { system };
            query.is_verified_by(&v.world)
                && query.is_falsified_by(&f.world)
                && base.falsified_by(&f.world) == f.falsified
                && naive.is_preferred(order, &v.world, &f.world) == entailed
        }
        Explanation::Worlds { falsifying, .. } => falsifying.is_none() == entailed,
    }
}

#[test]
fn system_p() {
    assert_agrees_with_enumeration(System::P);
}

#[test]
fn system_z() {
    assert_agrees_with_enumeration(System::Z);
}

#[test]
fn lexicographic_inference() {
    assert_agrees_with_enumeration(System::Lex);
}

#[test]
fn system_w() {
    assert_agrees_with_enumeration(System::W);
}

#[test]
fn c_inference() {
    assert_agrees_with_enumeration(System::C);
}

#[test]
fn c_inference_where_neither_p_nor_w_decides() {
    let (rng, mut tally) = (&mut Xoshiro256PlusPlus::seed_from_u64(9), [0; 2]);
    while tally[0] < 30 {
        let base = random::generate_base(rng, 5, 6, 2);
        let Ok(mut reasoner) = Reasoner::new(&base) else { continue };
        for query in std::iter::repeat_with(|| random::generate_conditional(rng, 5, 3)).take(20) {
            if reasoner.entails(System::W, &query) != reasoner.entails(System::P, &query) {
                let answer = reasoner.explain(System::C, &query).unwrap();
                let entailed = answer.verdict.is_true();
                assert!(!entailed || Naive::new(5, base.conditionals()).entails(System::C, &query));
                assert!(is_valid_explanation(&answer.explanation.unwrap(), entailed, System::C, &base, &query));
                tally[usize::from(entailed)] += 1;
            }
        }
    }
    assert!(tally[1] > 150, "{tally:?}");
}

#[test]
fn ranks_and_conflicts() {
    let (rng, mut conflicts) = (&mut Xoshiro256PlusPlus::seed_from_u64(2), 0);
    let consistent = |conditionals: &[Conditional]| !Naive::new(3, conditionals).possible.is_empty();
    for _ in 0..300 {
        let base = random::generate_base(rng, 3, 7, 3);
        match Reasoner::new(&base) {
            Ok(reasoner) => {
                let naive = Naive::new(3, base.conditionals());
                assert!(consistent(base.conditionals()));
                for world in &Naive::new(3, &[]).possible {
                    assert_eq!(reasoner.rank(world), naive.possible.contains(world).then(|| naive.rank(world)));
                }
            }
            Err(Error::Inconsistent { conflict, .. }) => {
                conflicts += 1;
                assert!(!consistent(&select_conditionals(&base, conflict.iter().copied())));
                assert!(conflict.iter().all(|&spared| consistent(&select_conditionals(
                    &base,
                    conflict.iter().copied().filter(|&i| i != spared)
                ))));
            }
            Err(error) => panic!("{error}"),
        }
    }
    assert!((30..270).contains(&conflicts));
}
