//! Choosing among acts, under any plausibility measure. Every score is exact.
//!
//! ```
//! use eikos_decision::finite::Credal;
//! use eikos_decision::{Constraint, Gamble, Rational, Rule, Term, decide};
//!
//! // Heads has probability at least 2/5. Bet on it, bet against it, or pass?
//! let coin = Credal::constrained(2, &[Constraint::at_most(Rational::new(2, 5).into(), Term::variable(0))])?.into();
//! let acts = [[2, -1], [-2, 1], [0, 0]].map(|pays| Gamble::from_values(pays.map(Rational::from).into()));
//! assert_eq!(decide(&coin, &acts, Rule::Maximality)?.best(), [0]);
//! assert_eq!(decide(&coin, &acts, Rule::Maximin)?.best(), [2]);
//! # Ok::<(), eikos_decision::Error>(())
//! ```

mod decision;
pub mod domains;
mod expectation;
mod finite_rules;
mod linear;
mod masses;
mod prospects;
mod represent;

pub use decision::{ActResult, ActStatus, Decision, Score};
pub use eikos_keywords::Rule;
pub use eikos_num::{Number, Rational};
pub use eikos_plausibility::{Constraint, Error, Event, Piecewise, Term, finite};
pub use expectation::{ExpectationDomain, expectation};
pub use finite_rules::decide;
pub use masses::{MAX_ALLOCATION, choquet};
pub use prospects::{Prospects, choose};
pub use represent::{Represented, represent};

/// An act, known by its utility in each state.
pub type Gamble = Piecewise<Rational>;
