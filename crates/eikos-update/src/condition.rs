//! Higher-order information.

use eikos_plausibility::finite::Plausibility;

use crate::{Error, Event, Measure};

/// A model that can be conditioned on the true world being in a set.
pub trait Condition: Measure + Sized {
    /// Returns the model Mᴾ that keeps only the worlds of `set`, or `None` if conditioning on it is undefined, as it
    /// is on a set with no remaining world.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `set` is invalid for the model, or if its emptiness is undecided.
    fn announce(&self, set: &Self::Set) -> Result<Option<Self>, Error>;
}

impl<P: Plausibility> Condition for P {
    fn announce(&self, set: &Event) -> Result<Option<Self>, Error> {
        self.given(set)
    }
}
