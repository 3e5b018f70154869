//! Answers as lines of text.

pub mod answers;
pub mod bayes;
pub mod estimates;
pub mod findings;
mod measures;
