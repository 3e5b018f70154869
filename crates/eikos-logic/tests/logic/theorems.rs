//! Propositions 8 to 11 of Baltag, Rafiee Rad and Smets. In a scheme, φ, ψ and θ are any formulas, χ is a comparison,
//! and ε and δ are draws.

use eikos_logic::belief::{Map, Model, Verdict, Worlds};

use crate::evaluate_formula;
use crate::random::{Generator, create_space};

/// Every theorem is tested on each of these kinds of model.
const KINDS: &[fn(&mut Generator) -> Worlds] =
    &[Generator::generate_list, Generator::generate_grid, |_| Worlds::Simplex];

fn assert_valid(schemes: &[&str]) {
    for (kind, seed) in KINDS.iter().flat_map(|kind| (0..60).map(move |seed| (kind, seed))) {
        let mut random = Generator::new(seed);
        let worlds = kind(&mut random);
        let model = random.generate_model(worlds, &[Map::Uniform, Map::Entropy, Map::CentreOfMass, Map::Simplicity]);
        let parts = [
            random.generate_formula(2),
            random.generate_formula(1),
            random.generate_formula(1),
            random.generate_comparison(),
            random.generate_draws(),
            random.generate_draws(),
        ];
        let history = format!(
            "[{}, {} or {}]",
            random.generate_draws(),
            random.generate_comparison(),
            random.generate_comparison()
        );
        for scheme in schemes {
            let formula = "φψθχεδ"
                .chars()
                .zip(&parts)
                .fold(scheme.to_string(), |text, (letter, part)| text.replace(letter, part));
            for formula in [format!("{history} ({formula})"), formula] {
                assert_eq!(
                    evaluate_formula(&model, &formula),
                    Verdict::True,
                    "{scheme}, seed {seed}: {formula} in {model:?}"
                );
            }
        }
    }
}

#[test]
fn weights_are_a_distribution_and_belief_is_consistent() {
    assert_valid(&["w(a) >= 0", "w(a) + w(b) + w(c) = 1", "not B(false)", "not B(false | ε)", "not (B φ and B not φ)"]);
}

#[test]
fn knowledge_is_s5() {
    assert_valid(&["K(φ -> ψ) -> K φ -> K ψ", "K φ -> φ", "K φ -> K K φ", "not K φ -> K not K φ"]);
}

#[test]
fn belief_is_kd45_and_follows_knowledge() {
    assert_valid(&[
        "B(φ -> ψ) -> B φ -> B ψ",
        "B φ and B ψ -> B(φ and ψ)",
        "B φ -> B B φ",
        "not B φ -> B not B φ",
        "K φ -> B φ",
        "B φ -> K B φ",
        "not B φ -> K not B φ",
    ]);
}

#[test]
fn conditional_belief_obeys_agm() {
    assert_valid(&[
        "B(φ | φ)",
        "B(φ -> θ | ψ) -> B(φ | ψ) -> B(θ | ψ)",
        "not K not ψ -> not B(false | ψ)",
        "B(φ | ψ) -> B(ψ -> φ)",
        "not B not ψ -> (B(φ | ψ) <-> B(ψ -> φ))",
        "K(φ <-> ψ) -> (B(θ | φ) <-> B(θ | ψ))",
        "B(θ | φ and ψ) -> B(ψ -> θ | φ)",
        "not B(not ψ | φ) -> (B(θ | φ and ψ) <-> B(ψ -> θ | φ))",
        "B(ψ | φ) -> (B(θ | φ and ψ) <-> B(θ | φ))",
    ]);
}

#[test]
fn updates_reduce() {
    assert_valid(&[
        "[ψ] χ <-> (ψ -> χ)",
        "[ψ] not φ <-> (ψ -> not [ψ] φ)",
        "[ψ] (φ and θ) <-> [ψ] φ and [ψ] θ",
        "[ψ] K φ <-> (ψ -> K [ψ] φ)",
        "[ψ] B(φ | θ, ε) <-> (ψ -> B([ψ] φ | ψ and [ψ] θ, ε))",
        "[ε] χ <-> χ",
        "[ε] not φ <-> not [ε] φ",
        "[ε] (φ and θ) <-> [ε] φ and [ε] θ",
        "[ε] K φ <-> K [ε] φ",
        "[ε] B(φ | θ, δ) <-> B([ε] φ | [ε] θ, ε, δ)",
        "[ε] [δ] φ <-> [δ] [ε] φ",
    ]);
}

/// AGM keeps a belief on learning something consistent with it. One draw contradicts no belief, and yet displaces one.
#[test]
fn sampling_violates_agm() {
    let model = Model::new(create_space(), Worlds::Grid(12), Map::Entropy).unwrap();
    assert_eq!(evaluate_formula(&model, "B(w(a) = 1/3) and B(w(a) > 0)"), Verdict::True);
    assert_eq!(evaluate_formula(&model, "B(w(a) = 1/3 | w(a) > 0)"), Verdict::True);
    assert_eq!(evaluate_formula(&model, "B(w(a) != 1/3 | a)"), Verdict::True);
}
