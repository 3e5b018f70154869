//! Solvers whose answers are proved: exact linear programs, and the maximum of a concave function on a polytope.
//!
//! ```
//! use eikos_solve::{Constraint, Dictionary, Rational, Term};
//!
//! // Non-negative x and y with x + 2y ≤ 1 and x ≤ y.
//! let (x, y) = (Term::variable(0), Term::variable(1));
//! let mut system = Dictionary::new(2);
//! system.add(&Constraint::at_most(&x + &y + &y, Term::from(Rational::ONE)));
//! system.add(&Constraint::at_most(x.clone(), y.clone()));
//! assert!(system.solve());
//! assert_eq!(system.maximise(&(x + y)), Some(Rational::new(2, 3)));
//! ```

mod components;
pub mod concave;
mod dictionary;
mod echelon;
mod feasible;
mod linear;
pub mod lp;
mod polynomial;
#[cfg(feature = "sat")]
pub mod sat;
#[doc(hidden)]
pub mod search;
mod vector;

#[doc(hidden)]
pub use components::find_connected_components;
pub use dictionary::Dictionary;
#[doc(hidden)]
pub use echelon::{Combination, Echelon};
pub use eikos_num::{Rational, UndecidedReason};
pub use feasible::{find_bounded_feasible_point, find_farkas_multipliers, find_feasible_point};
pub use linear::{Constraint, Sense, Term};
pub use polynomial::Polynomial;
