//! The five entailment relations.

mod c;
mod p;
mod penalties;
mod ranked;
mod repair;
mod w;

pub(crate) use p::Preferential;
