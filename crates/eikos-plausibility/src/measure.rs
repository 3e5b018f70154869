//! The trait that every model implements.

use crate::{Error, Proposition, Verdict};

/// A plausibility measure Pl, given by the order that it induces on sets.
///
/// Each set is implicitly intersected with the model's remaining worlds. The order may be partial, so that neither of
/// two sets is at least as plausible as the other.
///
/// # Errors
///
/// Each method returns an [`Error`] if a set is invalid for the model, or exceeds a documented limit.
pub trait Measure {
    /// The type of the measured sets.
    type Set: Proposition;

    /// The set of all worlds.
    fn everything(&self) -> Self::Set;

    /// Decides whether `set` has no remaining world.
    fn is_empty(&self, set: &Self::Set) -> Result<Verdict, Error>;

    /// Decides whether Pl(`set`) = ⊥.
    fn is_bottom(&self, set: &Self::Set) -> Result<Verdict, Error>;

    /// Decides whether Pl(`u`) ≥ Pl(`v`).
    fn at_least(&self, u: &Self::Set, v: &Self::Set) -> Result<Verdict, Error>;

    /// Decides whether Pl(`u`) > Pl(`v`).
    fn exceeds(&self, u: &Self::Set, v: &Self::Set) -> Result<Verdict, Error> {
        match self.at_least(u, v)? {
            Verdict::False => Ok(Verdict::False),
            weakly => Ok(weakly.and(!self.at_least(v, u)?)),
        }
    }
}
