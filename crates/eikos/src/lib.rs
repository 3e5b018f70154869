//! Learning and reasoning when the probabilities are unknown.
//!
//! A [`Session`] runs the statements of the script language, and returns typed answers:
//!
//! ```
//! use eikos::{Answer, Belief, Session};
//!
//! let mut session = Session::new();
//! session.run("outcomes H, T \n world fair = (1/2, 1/2) \n world bent = (3/4, 1/4) \n observe H:9, T:1")?;
//! let Some(Answer::Ask { belief, strength }) = session.ask(&"w(H) > 1/2".parse()?)?.answer else { panic!() };
//! assert_eq!(belief, Belief::Believed);
//! assert_eq!(10_f64.powf(strength?.approx()).round(), 19.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crates beneath it are re-exported as modules. [`belief`] has the same models without the language.
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | `files` and `table`, and with them the statements and formulas that read a file |
//! | `xlsx`, `parquet` | `files`, and tables in those formats |
//! | `defaults` | `defaults`: conditional knowledge bases, with a SAT solver |
//! | `network` | `network`: Bayesian networks |
//! | `validity` | `logic::validity`, with a SAT solver |

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct ReadmeExample;

pub mod analysis;
pub mod queries;
mod session;
#[cfg(feature = "files")]
pub mod table;

pub use eikos_bayes as bayes;
pub use eikos_belief::check;
#[cfg(feature = "defaults")]
pub use eikos_defaults as defaults;
#[cfg(feature = "network")]
pub use eikos_network as network;
pub use eikos_num::execution::{CancellationToken, ExecutionOptions, Interrupted};
pub use eikos_syntax::{self as syntax, Error};
#[cfg(feature = "files")]
pub use eikos_table::files;
pub use session::{
    Answer, Belief, DEFAULT_WITHIN, Explanation, Note, Query, Reply, Residual, Session, Settings, Show, Transcript,
    WorldSet,
};
pub use session::{AxiomViolation, MAX_DEFAULTS, MAX_EVENT_BYTES, MAX_RANKED, MeasureSummary, MeasureValue, StateSet};
pub use {eikos_belief as belief, eikos_logic as logic, eikos_num as num, eikos_space as space, eikos_stats as stats};
pub use {eikos_decision as decision, eikos_plausibility as plausibility, eikos_update as update};

/// The maximum number of parameters of a model.
pub const MAX_PARAMETERS: usize = 200;
