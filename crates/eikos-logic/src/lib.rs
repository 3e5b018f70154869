//! The truth of formulas. A [`Vocabulary`] turns a formula into a [`Sentence`] about sets of worlds, and one
//! [`Evaluator`] finds where that holds in any model with [`Semantics`].
//!
//! ```
//! use eikos_logic::belief::{Map, Model, Space, Worlds};
//! use eikos_logic::{Evaluator, Names, Urns, Vocabulary};
//!
//! let coin = Space::single(["H", "T"])?;
//! let model = Model::new(coin.clone(), Worlds::Grid(10), Map::Entropy)?;
//! let formula = "B(w(H) = 1/2) and [H:3] B(w(H) > 1/2)".parse()?;
//! let sentence = Urns::new(&coin, &Names::default()).resolve(&formula)?;
//! assert!(Evaluator::default().holds(&model, &sentence)?.is_true());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evaluate;
mod extension;
mod names;
mod outcomes;
mod reduce;
mod resolve;
mod sentence;
mod states;
mod urns;
#[cfg(feature = "validity")]
mod validity;

pub use evaluate::{BeliefTrace, Evaluator, Semantics};
pub use extension::Extension;
pub use names::{Meaning, Names};
pub use outcomes::{create_weight_term, find_label, find_outcome, format_constraint, format_outcome};
pub use reduce::{MAX_REDUCED, reduce};
pub use resolve::Vocabulary;
pub use sentence::{MAX_DEPTH, Sentence};
pub use states::{OnStates, format_atom, format_event, format_state};
pub use urns::{Crosstab, MAX_INSTANCES, TableSchema, Tables, Urns, Variable};
#[cfg(feature = "validity")]
pub use validity::{Countermodel, MAX_OPERATORS, Validity, decide_validity};
pub use {eikos_belief as belief, eikos_plausibility as plausibility, eikos_syntax as syntax};
