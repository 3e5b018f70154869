//! The rules for knowledge and belief, shared by both papers.

use crate::{Error, Measure, Proposition, Verdict};

/// K(P): every remaining world of `model` is in `p`.
///
/// # Errors
///
/// Propagates an error of [`Measure::is_empty`].
pub fn knows<M: Measure>(model: &M, p: &M::Set) -> Result<Verdict, Error> {
    model.is_empty(&p.not())
}

/// B(P | Q): Pl(Q) = ⊥, or Pl(Q ∩ P) > Pl(Q \ P), where Q is `given`. It is also the default "if Q then normally P".
///
/// # Errors
///
/// Propagates an error of [`Measure::exceeds`] or [`Measure::is_bottom`].
pub fn believes<M: Measure>(model: &M, p: &M::Set, given: &M::Set) -> Result<Verdict, Error> {
    match model.exceeds(&given.and(p), &given.and(&p.not()))? {
        Verdict::True => Ok(Verdict::True),
        exceeds => Ok(exceeds.or(model.is_bottom(given)?)),
    }
}
