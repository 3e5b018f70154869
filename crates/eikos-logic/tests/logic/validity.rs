//! The rewriter and the decision procedure against the evaluator.

use std::time::Duration;

use eikos_logic::belief::{Map, Proposition};
use eikos_logic::{Evaluator, Names, Urns, Validity, Vocabulary, decide_validity, reduce};

use crate::random::{Generator, create_space};
use crate::{evaluate_formula, resolve_sentence};

fn decide_formula(formula: &str) -> Validity {
    let sentence = Urns::new(&create_space(), &Names::default()).resolve(&formula.parse().unwrap()).unwrap();
    decide_validity(&create_space(), &sentence, Duration::MAX).unwrap()
}

fn reduce_formula(formula: &str) -> String {
    reduce(&mut Urns::new(&create_space(), &Names::default()), &formula.parse().unwrap()).unwrap().to_string()
}

#[test]
fn reduction_removes_every_update_and_keeps_the_extension() {
    let mut random = Generator::new(1);
    for _ in 0..300 {
        let (formula, worlds) = (random.generate_formula(3), random.generate_list());
        let (model, plain) = (random.generate_model(worlds, &[Map::Uniform, Map::Entropy]), reduce_formula(&formula));
        assert!(!plain.contains('['), "{plain}");
        let holds = |text| {
            Evaluator::default().extension(&model, &resolve_sentence(&model, text)).unwrap().lower_bound().clone()
        };
        let (before, after) = (holds(&formula), holds(&plain));
        assert!(model.knows(&before.and(&after).or(&before.not().and(&after.not()))).unwrap().is_true(), "{formula}");
    }
}

#[test]
fn the_reduction_axioms_are_proved() {
    let mut random = Generator::new(2);
    for formula in (0..60).map(|_| random.generate_formula(2)) {
        assert!(
            matches!(decide_formula(&format!("({formula}) <-> ({})", reduce_formula(&formula))), Validity::Valid),
            "{formula}"
        );
    }
}

#[test]
fn valid_formulas_hold_in_random_models_and_others_have_countermodels() {
    let (mut random, mut undecided) = (Generator::new(3), 0);
    for _ in 0..200 {
        let formula = format!("({}) -> ({})", random.generate_formula(2), random.generate_formula(2));
        match decide_formula(&formula) {
            Validity::Refuted(found) => {
                assert!(evaluate_formula(&found.to_model(&create_space()).unwrap(), &formula).is_false())
            }
            Validity::Undecided(_) => {
                assert!(formula.contains(':'), "{formula} has no sampling");
                undecided += 1;
            }
            Validity::Valid => {
                for _ in 0..20 {
                    let worlds = random.generate_list();
                    assert!(
                        evaluate_formula(&random.generate_model(worlds, &[Map::Uniform, Map::Entropy]), &formula)
                            .is_true(),
                        "{formula}"
                    );
                }
            }
        }
    }
    assert!(undecided < 10, "{undecided}");
}

#[test]
fn likelihood_validity_beyond_axioms_is_undecided() {
    assert!(matches!(decide_formula("B(w(a) > 1/2) -> [a] B(w(a) > 1/2)"), Validity::Undecided(_)));
}

#[test]
fn countermodels_that_need_a_world_off_the_boundaries_are_found() {
    for formula in [
        "2 w(a) >= 1/2 -> ([a] B(2 w(a) >= 1/2)) or B(B(2 w(a) >= 1/2))",
        "not B(2 w(b) <= 1/2 -> 3 w(c) = w(b)) -> [a] K(B(2 w(b) <= 1/2))",
    ] {
        assert!(matches!(decide_formula(formula), Validity::Refuted(_)), "{formula}");
    }
}
