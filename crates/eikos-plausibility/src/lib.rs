//! Plausibility: Halpern's measures on sets, and the learning logic's maps on distributions.
//!
//! ```
//! use eikos_plausibility::{Map, Rational, Space, World};
//!
//! let coin = Space::single(["H", "T"])?;
//! let bent = World::new(&coin, vec![Rational::new(3, 4), Rational::new(1, 4)])?;
//! let entropy = |world: &World| Map::Entropy.value(&coin, world);
//! assert!(entropy(&World::centre(&coin))?.compare(&entropy(&bent)?)?.is_gt());
//! # Ok::<(), eikos_plausibility::Error>(())
//! ```

pub mod algebra;
pub mod axioms;
mod error;
pub mod finite;
mod limit;
mod lottery;
mod map;
mod measure;

pub use eikos_num::{Product, Rational, UndecidedReason, Verdict};
pub use eikos_solve::lp::Program;
pub use eikos_space::{Constraint, Event, Piecewise, Proposition, Space, States, Term, World, Worlds};
pub use error::Error;
pub use limit::SizeLimit;
pub use lottery::{Lottery, Tickets};
pub use map::{CustomMap, Map};
pub use measure::Measure;
