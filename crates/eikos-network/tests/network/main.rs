//! Networks against their full joint measures, and BIF as people write it.

mod bif;
mod inference;
mod random;
mod representation;
mod scale;
