//! How a model changes: by sampling, which reweighs worlds, and by announcement, which removes them.
//!
//! ```
//! use eikos_update::{Evidence, Space};
//!
//! // Evidence is counts, so the shards of a data set add up.
//! let coin = Space::single(["H", "T"])?;
//! let mut all = Evidence::from_counts(&coin, [7, 3])?;
//! all.merge(&Evidence::from_counts(&coin, [1_000_000_000_000, 5])?)?;
//! assert_eq!(all.count(0), 1_000_000_000_007);
//! # Ok::<(), eikos_update::Error>(())
//! ```

pub mod change;
mod condition;
mod evidence;

pub use condition::Condition;
pub use eikos_plausibility::{Error, Measure, Product, algebra, finite};
pub use eikos_space::{Cylinder, Event, Polynomial, Space, States, World};
pub use evidence::{Evidence, MAX_COUNT};
