//! The evaluator against the paper's theorems, a reference implementation, and a model that cannot decide.

mod kleene;
mod naive;
mod random;
mod theorems;
#[cfg(feature = "validity")]
mod validity;

use eikos_logic::belief::{Evidence, Model, Region, Verdict};
use eikos_logic::{Evaluator, Names, Sentence, Urns, Vocabulary};

fn resolve_sentence(model: &Model, formula: &str) -> Sentence<Region, Evidence> {
    Urns::new(model.space(), &Names::default()).resolve(&formula.parse().unwrap()).unwrap()
}

fn evaluate_formula(model: &Model, formula: &str) -> Verdict {
    Evaluator::default().holds(model, &resolve_sentence(model, formula)).unwrap()
}
