//! Proofs about the supremum of a plausibility function on sets of distributions, and their checker.
//!
//! A lower bound is a rational world of the set. An upper bound is a tree of splits that covers the set, each leaf
//! closed by Farkas multipliers or a dual bound. Checking takes rationals and an interval logarithm, and no solver.
//!
//! ```
//! use eikos_check::*;
//!
//! // After 7 heads and 3 tails, w(H) > 1/2 is higher than w(H) ≤ 1/2.
//! let factors = [(0, 7), (1, 3)].map(|(outcome, n)| Factor { outcomes: vec![outcome], exponent: n.into() });
//! let coin = Urn { outcomes: vec!["H".into(), "T".into()], factors: factors.into(), has_entropy: false };
//! let half = Rational::new(1, 2);
//! let at_most_half = Term { coefficients: vec![(0, 1.into())], constant: -&half };
//! let problem = Problem { urns: [coin].into(), nodes: vec![Node::AtMostZero(at_most_half)] };
//!
//! let world = Witness::World { weights: vec![Rational::new(7, 10), Rational::new(3, 10)], hulls: Vec::new() };
//! let tangent = Tangent { urn: 0, factors: vec![half.clone(), half], entropy: Vec::new() };
//! let cuts = vec![Cut::Constraint(Literal::new(0), 8.into())];
//! let cover = Cover { tangents: Vec::new(), steps: vec![Step::Bound { cuts, tangents: vec![tangent] }] };
//! let (higher, lower) = (!Literal::new(0), Literal::new(0));
//! let claim = Claim::Higher { higher, lower, factor: 1.into(), witness: world, cover };
//! Proof { problem, claim, precision_bits: 53 }.verify()?;
//! # Ok::<(), CheckError>(())
//! ```

mod bound;
mod claim;
mod cover;
mod cuts;
mod describe;
mod error;
mod file;
pub mod nonlinear;
mod problem;
mod screen;
mod witness;

pub use bound::Tangent;
pub use claim::{Claim, Height, MAX_PRECISION_BITS, Proof};
pub use cover::{Cover, Step, ZeroCause};
pub use cuts::Cut;
pub use eikos_num::Rational;
pub use error::CheckError;
pub use file::{Entry, FORMAT_VERSION, FileError, MAX_FILE_BYTES, ProofFile, Unchecked};
pub use problem::{Factor, Hull, Literal, Node, Problem, Table, Term, Urn};
pub use screen::Curvature;
pub use witness::{HullMembership, Witness};
