//! Knowledge and belief about unknown probabilities. No answer depends on floating-point rounding.
//!
//! ```
//! use eikos_belief::{Evidence, Map, Model, Region, Relation, Space, Term, Worlds};
//!
//! let coin = Space::single(["H", "T"])?;
//! let model = Model::new(coin.clone(), Worlds::Simplex, Map::Uniform)?;
//! let model = model.observe(&Evidence::from_counts(&coin, [70, 30])?)?;
//! let favours_heads = Region::compare(Term::variable(0), Relation::Greater, Term::variable(1));
//! assert!(model.believes(&favours_heads)?.is_true());
//! assert_eq!(format!("{:.3}", model.strength(&favours_heads)?), "3.57");
//! # Ok::<(), eikos_belief::Error>(())
//! ```

mod answer;
mod backend;
mod cache;
mod continuum;
mod factors;
mod finite;
mod model;
mod nonlinear;
mod record;
mod reduction;
mod rule;

// Only the `backends` example uses it, but a dev-dependency cannot be optional.
#[cfg(feature = "mpfr")]
use rug as _;

pub use answer::{Best, MAX_LISTED, Maximiser, Range, TiedSet};
pub use eikos_check as check;
pub use eikos_num::{Number, Product, Rational, UndecidedReason, Verdict};
pub use eikos_plausibility::{Error, Map, Measure, SizeLimit};
pub use eikos_space::{Constraint, Cylinder, Proposition, Region, Relation, Space, Term, Urn, World, Worlds};
pub use eikos_space::{FactoredPolynomial, NonlinearAtom, Ratio, SpaceError, WeightTable};
pub use eikos_update::{Condition, Evidence};
pub use finite::{MAX_BLOCKS, MAX_SCAN};
pub use model::{Model, Progress, validate_likelihood_ratio};
pub use record::record_proofs;
pub use rule::{believes, knows};
