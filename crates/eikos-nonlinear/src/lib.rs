//! The global maximum of a plausibility function under polynomial constraints, with a proof that `eikos-check` confirms.
//!
//! Everything here only proposes. A local solver finds a world and its multipliers. They close the search at once if
//! the constraints are linear in the logarithms, or if the Lagrangian is concave on the likelihood's level set.
//! Otherwise spatial branch and bound goes on from there.
//!
//! ```
//! use eikos_nonlinear::{Goal, Translation};
//! use eikos_plausibility::Map;
//! use eikos_space::{Ratio, Rational, Relation, Space, Term};
//! use eikos_update::Evidence;
//!
//! // Hardy–Weinberg equilibrium: w(MN)² = 4 w(MM) w(NN).
//! let space = Space::single(["MM", "MN", "NN"])?;
//! let [mm, mn, nn] = [0, 1, 2].map(|outcome| Ratio::from(Term::variable(outcome)));
//! let right = mm.multiply(&nn)?.multiply(&Rational::from(4).into())?;
//! let equilibrium = mn.multiply(&mn)?.compare(&space, Relation::Equal, &right)?;
//!
//! let evidence = Evidence::from_counts(&space, [298, 489, 213])?;
//! let optimum = Translation::new(&space, &Map::Uniform, &evidence, &[&equilibrium])?.maximise(0, Goal::default());
//! assert_eq!(format!("{:.6} {:.6}", optimum.lower, optimum.upper), "-0.110733 -0.110733");
//! optimum.proof.verify()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod boxes;
mod cells;
mod interior;
mod ldl;
mod local;
mod maximisers;
mod refit;
mod relaxation;
mod translate;
mod witness;

pub use boxes::MAX_BOXES;
pub use cells::{Goal, Optimum};
#[doc(hidden)]
pub use ldl::Elimination;
pub use maximisers::Maximisers;
#[doc(hidden)]
pub use refit::{Refitter, Tangent};
pub use translate::Translation;
