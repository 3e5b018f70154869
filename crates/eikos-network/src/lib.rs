//! Bayesian networks whose tables hold values of any algebraic domain.
//!
//! Inference needs only ⊕ and ⊗, so one junction tree serves probabilities, rankings, possibilities, sets of
//! probabilities and any [`Algebra`] of your own.
//!
//! ```
//! use eikos_network::{algebra::Probability, bif};
//!
//! let text = "
//!     variable Rain { type discrete [2] { yes, no }; }
//!     variable Grass { type discrete [2] { wet, dry }; }
//!     probability (Rain) { table 0.2, 0.8; }
//!     probability (Grass | Rain) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }";
//! let network = bif::read(text, &Probability)?;
//! let (rain, wet) = (network.find("Rain")?, network.evidence([("Grass", "wet")])?);
//!
//! let tree = network.compile();
//! assert_eq!(tree.marginal(rain, &wet)?[0].to_string(), "9/13");
//! assert_eq!(tree.plausibility(&wet)?.to_string(), "13/50");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bif;
mod error;
mod factor;
mod graph;
mod joint;
mod junction;
mod network;

pub use eikos_num::Rational;
pub use eikos_plausibility::algebra::{self, Algebra};

pub use error::Error;
pub use joint::Joint;
pub use junction::{DEFAULT_MEMORY_LIMIT, Explanation, JunctionTree, Marginals};
pub use network::{Evidence, Network, Node, Variable};
