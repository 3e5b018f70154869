//! The floating-point half of concave maximisation. It is not trusted: it only proposes what the checker verifies.

mod cholesky;
mod interior;
mod level;
mod newton;
mod polish;
mod refine;
mod woodbury;

pub use interior::{Estimate, Problem, Row};
pub(crate) use level::{LevelSearch, Proposal};
pub(crate) use polish::polish;
pub(crate) use refine::refine;
