//! Bayes factors for constrained hypotheses on counts, under an encompassing Dirichlet prior.
//!
//! The factor of a hypothesis against the unconstrained model is its posterior mass over its prior mass. For orders
//! both are fractions, or have proved bounds. Other hypotheses are sampled, and have a standard error.
//!
//! ```
//! use eikos_bayes::{Hypothesis, Options};
//! use eikos_space::{Rational, Region, Relation, Space, Term, Urn};
//!
//! let space = Space::new(vec![Urn::named("drug", ["cured", "ill"]), Urn::named("placebo", ["cured", "ill"])])?;
//! let drug_is_better = Region::compare(Term::variable(0), Relation::Greater, Term::variable(2));
//! let hypothesis = Hypothesis::new(&space, &drug_is_better, &Region::everything(), Options::default())?;
//!
//! let result = hypothesis.compute_bayes_factor(&[3, 0, 1, 2])?;
//! assert_eq!(result.factor.fraction, Some(Rational::new(13, 7)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A mass is a sum over slices, on each of which a fixed set of linear equalities holds. On a slice, the hypothesis
//! splits into components that share no urn. Each is integrated as an order if it is one, and is otherwise sampled.

mod affine;
mod dirichlet;
mod divergence;
mod error;
mod factor;
mod hypothesis;
mod logarithm;
mod mass;
mod options;
mod order;
mod region;
mod sampling;
mod slice;
mod value;

pub use self::error::BayesError;
pub use self::factor::{BayesFactor, Method, Quantity, compute_posterior_probabilities};
pub use self::hypothesis::Hypothesis;
pub use self::options::{Options, Precision, Prior};
