//! Halpern's plausibility measures on a finite space of states.
//!
//! | measure | Pl(U) | given V |
//! |---|---|---|
//! | [`Weighted`]: probability, ranking, possibility, ε | ⊕ over the states of U | the domain's rule |
//! | [`Mass`] | belief and plausibility | Dempster's, or Fagin and Halpern's |
//! | [`Lexicographic`] | one probability a level | drop the levels that rule out V |
//! | [`Credal`] | μ ↦ μ(U) | drop each μ that rules out V |
//! | [`Preference`] | the maximal states of U | restrict |
//! | [`Custom`] | a table or a closure | as given, or by [`Lifted`] |
//!
//! [`AnyMeasure`] is any of the first five, chosen at run time.
//!
//! ```
//! use eikos_plausibility::algebra::Probability;
//! use eikos_plausibility::finite::{Plausibility, Weighted};
//! use eikos_plausibility::{Event, Rational};
//!
//! let die = Weighted::new(Probability, 6, [(Event::all(6), Rational::new(1, 6))])?;
//! let even = die.given(&Event::from_states(6, [1, 3, 5]))?.expect("an even face is possible");
//! assert_eq!(even.value(&Event::from_states(6, [5])), Rational::new(1, 3));
//! # Ok::<(), eikos_plausibility::Error>(())
//! ```

mod any;
mod bounds;
pub mod classic;
mod credal;
mod custom;
mod lexicographic;
mod mass;
mod polytope;
mod preference;
mod system_z;
mod weighted;

use std::fmt::Debug;

pub use eikos_keywords::IntervalOrder;

pub use self::any::{AnyMeasure, AnyValue};
pub use self::bounds::Bounds;
pub use self::credal::{Credal, CredalValue, Members};
pub use self::custom::{Custom, Lifted, LiftedValue};
pub use self::lexicographic::Lexicographic;
pub use self::mass::{MAX_COMBINATION_BYTES, MAX_COMBINATION_WORK, MAX_INVERTED_STATES, Mass, MassRule};
pub use self::polytope::{MAX_POLYTOPE_CONSTRAINTS, MAX_POLYTOPE_STATES, Polytope};
pub use self::preference::{MAX_PREFERENCES, Preference};
pub use self::system_z::{Normally, system_z};
pub use self::weighted::{Distribution, Scale, Weighted};
use crate::{Error, Event, Measure, Proposition, Verdict};

/// A conditional plausibility measure on a finite space: Pl(· | W), where W is the set of remaining states.
///
/// Every implementation is a [`Measure`], so the belief rule and the evaluator apply to it.
pub trait Plausibility: Clone {
    /// A plausibility value.
    type Value: Clone + Debug;

    /// W: the states that no conditioning has removed.
    fn remaining_states(&self) -> &Event;

    /// Pl(U).
    fn value(&self, event: &Event) -> Self::Value;

    /// Returns true if `a` ≤ `b`. The order may be partial.
    fn at_most(&self, a: &Self::Value, b: &Self::Value) -> bool;

    /// Returns Pl(· | `event`), or `None` if that is not a valid condition.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `event` is not measurable, or the result exceeds a limit.
    fn given(&self, event: &Event) -> Result<Option<Self>, Error>;

    /// ⊥.
    fn bottom(&self) -> Self::Value;

    /// ⊤.
    fn top(&self) -> Self::Value;

    /// The minimal non-empty events of the algebra, if that is coarser than the power set. Only their unions have a
    /// value.
    fn blocks(&self) -> Option<&[Event]> {
        None
    }

    /// The estimated nanoseconds to compute and compare two values, from which axiom checks estimate their duration.
    fn comparison_cost(&self) -> u64 {
        100
    }

    /// Returns true if the values are functions on an infinite set with pointwise + and ×, which satisfy Alg1–4. Such
    /// values need not be comparable across conditions.
    fn is_pointwise(&self) -> bool {
        false
    }

    /// Returns true if `a` and `b` are the same plausibility.
    fn is_equivalent(&self, a: &Self::Value, b: &Self::Value) -> bool {
        self.at_most(a, b) && self.at_most(b, a)
    }

    /// Returns true if Pl(`event`) = ⊥.
    fn rules_out(&self, event: &Event) -> bool {
        self.at_most(&self.value(event), &self.bottom())
    }
}

fn check_measurable<'a>(measure: &impl Plausibility, event: &'a Event) -> Result<&'a Event, Error> {
    if event.space_size() != measure.remaining_states().space_size() {
        return Err(Error::Invalid("the event and the measure must be on the same states".into()));
    }
    match measure.blocks().into_iter().flatten().find(|block| block.intersects(event) && !block.is_subset(event)) {
        Some(block) => {
            Err(Error::Invalid(format!("{event:?} has no plausibility, since it splits the block {block:?}")))
        }
        None => Ok(event),
    }
}

impl<P: Plausibility> Measure for P {
    type Set = Event;

    fn everything(&self) -> Event {
        Event::all(self.remaining_states().space_size())
    }

    fn is_empty(&self, set: &Event) -> Result<Verdict, Error> {
        Ok(set.and(self.remaining_states()).is_empty().into())
    }

    fn is_bottom(&self, set: &Event) -> Result<Verdict, Error> {
        Ok(self.rules_out(check_measurable(self, set)?).into())
    }

    fn at_least(&self, u: &Event, v: &Event) -> Result<Verdict, Error> {
        Ok(self.at_most(&self.value(check_measurable(self, v)?), &self.value(check_measurable(self, u)?)).into())
    }

    fn exceeds(&self, u: &Event, v: &Event) -> Result<Verdict, Error> {
        let (u, v) = (self.value(check_measurable(self, u)?), self.value(check_measurable(self, v)?));
        Ok((self.at_most(&v, &u) && !self.at_most(&u, &v)).into())
    }
}
