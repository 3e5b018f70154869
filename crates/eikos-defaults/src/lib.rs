//! Default reasoning from knowledge bases of conditionals (B|A), "if A then normally B".
//!
//! A [`Reasoner`] compiles a [`Base`] once, and decides entailment in five [`System`]s with a SAT solver.
//!
//! ```
//! use eikos_defaults::{Reasoner, System, Verdict, cl};
//!
//! let base = cl::read_base(
//!     "signature bird, penguin, flies, wings
//!      conditionals birds { (flies|bird), (wings|bird), (bird|penguin), (!flies|penguin) }",
//! )?;
//! let query = cl::read_conditional("(wings|penguin)", &base)?;
//!
//! // System Z denies an exceptional bird every property of birds. System W does not.
//! let mut reasoner = Reasoner::new(&base)?;
//! assert_eq!(reasoner.entails(System::Z, &query)?, Verdict::False);
//! assert_eq!(reasoner.entails(System::W, &query)?, Verdict::True);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod base;
pub mod cl;
mod encoding;
mod explanation;
mod formula;
mod ground;
mod klm;
mod reasoner;
mod systems;
mod tolerance;

pub use eikos_num::{Rational, Verdict};

pub use base::{Base, Error, MAX_ATOMS, MAX_CONDITIONALS};
pub use explanation::{Answer, CounterRanking, Explanation, Witness};
pub use formula::{Conditional, Formula, World};
pub use ground::{Predication, Term};
pub use klm::{Derivation, InvalidStep, Rule, Step};
pub use reasoner::{Reasoner, System, TIMED_OUT};
