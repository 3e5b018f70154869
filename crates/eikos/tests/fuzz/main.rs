//! Each parser, and what runs behind it, on damaged copies of valid input. Any answer or error will do, but no panic,
//! and an error must point into its text. `EIKOS_FUZZ_ROUNDS=100000` goes deeper.

mod mutate;
mod tables;

use std::ops::Range;

use eikos::Session;
use eikos::defaults::{Reasoner, System, cl};
use eikos::network::algebra::{FloatProbability, Possibility, Probability};
use eikos::network::bif::{self, Reading};
use eikos::syntax::{Error, Formula, parse_script};

use crate::mutate::fuzz;

const SCRIPTS: &[&str] = &[
    include_str!("seeds/bets.eik"),
    include_str!("seeds/orders.eik"),
    include_str!("seeds/urns.eik"),
    include_str!("../../../../tests/belief-change.eik"),
    include_str!("../../../../tests/coins.eik"),
    include_str!("../../../../tests/dilation.eik"),
    include_str!("../../../../tests/ellsberg.eik"),
    include_str!("../../../../tests/penguins.eik"),
    include_str!("../../../../tests/prisoners.eik"),
    include_str!("../../../../tests/zadeh.eik"),
];
const BASE: &str = include_str!("seeds/birds.cl");

/// Always false: the text was refused.
fn assert_error_in_bounds(text: &str, span: Range<usize>) -> bool {
    assert!(text.get(span.clone()).is_some(), "an error points at {span:?}");
    false
}

fn assert_script_error_in_bounds(text: &str, error: Error) -> bool {
    assert_error_in_bounds(text, error.span.start as usize..error.span.end as usize)
}

#[test]
fn mutated_scripts_do_not_panic() {
    fuzz(SCRIPTS, |text| match parse_script(text) {
        Err(error) => assert_script_error_in_bounds(text, error),
        Ok(statements) => {
            // As at the prompt, the session goes on after a statement that fails.
            let mut session = Session::new();
            session.settings.explain = text.len() % 2 == 0;
            for statement in &statements {
                let printed = statement.to_string();
                assert_eq!(parse_script(&printed).unwrap()[0].to_string(), printed);
                if let Err(error) = session.execute(statement) {
                    assert_script_error_in_bounds(text, error);
                }
            }
            true
        }
    });
}

#[test]
fn mutated_formulas_do_not_panic() {
    let seeds = [
        "[H:3, {H, T}:2] B(1/4 < 2 w(H) - w(T)/3 <= 0.5 | not K(w(H) = 1), T)",
        "[event H@1 or T@2] Pl(w(H) > 1e-3) ≥ Pl(true) → [equal(w(*))] ¬B(w(\"T\") ≠ 1/2)",
    ];
    let mut session = Session::new();
    session.run("outcomes H, T \n worlds grid 12").unwrap();
    fuzz(&seeds, |text| match text.parse::<Formula>().and_then(|formula| session.ask(&formula)) {
        Ok(_) => true,
        Err(error) => assert_script_error_in_bounds(text, error),
    });
}

#[test]
fn mutated_processing_trees_and_their_data_do_not_panic() {
    use eikos::table::ProcessingTree;
    let equations = include_str!("../../../../tests/data/pair-clustering.eqn");
    fuzz(&[equations, "3\n1 1 .5*D.a\n1 2 0.5*D.a # half\n1 2 (1-D.a)"], |text| {
        ProcessingTree::parse("m", text).is_ok()
    });
    let tree = ProcessingTree::parse("m", equations).unwrap();
    fuzz(&[include_str!("../../../../tests/data/pair-clustering.mdt")], |text| tree.parse_data_sets("d", text).is_ok());
}

#[test]
fn mutated_knowledge_bases_do_not_panic() {
    fuzz(&[BASE], |text| match cl::read_base(text) {
        Err(error) => assert_error_in_bounds(text, error.span),
        Ok(base) => {
            if let Ok(mut reasoner) = Reasoner::new(&base) {
                for (query, &system) in base.conditionals().iter().take(5).zip(SYSTEMS) {
                    assert!(reasoner.entails(system, query).unwrap().is_true(), "a base entails its own conditionals");
                }
            }
            true
        }
    });
}

const SYSTEMS: &[System] = &[System::P, System::C, System::W, System::Lex, System::Z];

#[test]
fn mutated_queries_do_not_panic() {
    let base = cl::read_base(BASE).unwrap();
    fuzz(&[include_str!("seeds/birds.clq"), "(w; !b | p, f)"], |text| {
        if let Err(error) = cl::read_conditional(text, &base) {
            assert_error_in_bounds(text, error.span);
        }
        let mut reasoner = Reasoner::new(&base).unwrap();
        cl::read_queries(text, &base).map_or_else(
            |error| assert_error_in_bounds(text, error.span),
            |queries| {
                queries.iter().take(3).all(|(query, _)| SYSTEMS.iter().all(|&s| reasoner.explain(s, query).is_ok()))
            },
        )
    });
}

#[test]
fn mutated_networks_do_not_panic() {
    fn reads(text: &str, reading: &impl Reading) -> bool {
        match bif::read(text, reading) {
            Err(error) => assert_error_in_bounds(text, error.span),
            Ok(network) => network.compile().plausibility(&Default::default()).map(|_| true).unwrap(),
        }
    }
    fuzz(&[include_str!("seeds/lawn.bif")], |text| {
        reads(text, &Probability) & reads(text, &FloatProbability) & reads(text, &Possibility::Minimum)
    });
}
