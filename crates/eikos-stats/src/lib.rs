//! Likelihood-ratio tests and confidence intervals with a known error rate. These are the only answers of Eikos that are approximate.
//!
//! ```
//! use eikos_stats::belief::{Evidence, Map, Model, Region, Relation, Space, Term, Worlds};
//! use eikos_stats::{Finding, Level, test};
//!
//! let coin = Space::single(["H", "T"])?;
//! let model = Model::new(coin.clone(), Worlds::Simplex, Map::Uniform)?;
//! let model = model.observe(&Evidence::from_counts(&coin, [3, 0])?)?;
//! let favours_heads = Region::compare(Term::variable(0), Relation::Greater, Term::variable(1));
//!
//! // It is believed, but a fair coin does this one time in eight.
//! let result = test(&model, &favours_heads, Level::default())?;
//! assert_eq!(result.finding, Finding::Unsettled);
//! assert!((result.p - 0.125).abs() < 1e-12);
//! # Ok::<(), eikos_stats::belief::Error>(())
//! ```

mod adjust;
mod anytime;
mod calibrate;
mod clusters;
mod curved;
mod design;
mod estimate;
mod exact;
mod extent;
mod finding;
mod invert;
mod parts;
mod pmf;
mod power;
mod procedure;
mod rank;
mod resample;
mod sample;
pub mod simulate;
mod solver;
mod tail;
mod weights;

pub use adjust::Adjustment;
pub use anytime::anytime_strength;
pub use clusters::{Clusters, Dispersion, MIN_CLUSTER_COUNT};
pub use eikos_belief as belief;
use eikos_belief::Progress;
pub use estimate::{End, Estimate};
pub use finding::{Finding, Level, MIN_LEVEL, Method, Null, Sides, Test};
pub use parts::MAX_PARTS;
pub use power::{MAX_TRIALS, Power, PowerStudy};
pub use procedure::{Procedure, anytime_test, test};
pub use resample::MAX_RESAMPLING_WORK;
pub use sample::{approximate_ln, multinomial};
