//! Algebraic domains: plausibility values with a sum ⊕ and a product ⊗.
//!
//! A conditional plausibility measure is *algebraic* when
//!
//! - Pl(U ∪ U′ | V) = Pl(U | V) ⊕ Pl(U′ | V) for disjoint U and U′ (Alg1), and
//! - Pl(U ∩ V | V′) = Pl(U | V ∩ V′) ⊗ Pl(V | V′) (Alg2).
//!
//! | domain | ⊥ | ⊤ | ⊕ | ⊗ |
//! |---|---|---|---|---|
//! | [`Probability`], [`FloatProbability`] | 0 | 1 | + | × |
//! | [`Ranking`] | ∞ | 0 | min | + |
//! | [`Possibility`] | 0 | 1 | max | min or × |
//! | [`ProbabilitySet`] | all 0 | all 1 | pointwise + | pointwise × |
//! | [`Epsilon`] | 0 | 1 | + | × |
//!
//! A custom domain implements [`Algebra`], and [`check_laws`] tests it:
//!
//! ```
//! use std::cmp::Ordering;
//! use eikos_plausibility::algebra::{Algebra, check_laws};
//!
//! /// An event is possible or it is not.
//! struct Possible;
//!
//! impl Algebra for Possible {
//!     type Value = bool;
//!     fn bottom(&self) -> bool { false }
//!     fn top(&self) -> bool { true }
//!     fn plus(&self, a: &bool, b: &bool) -> bool { a | b }
//!     fn times(&self, a: &bool, b: &bool) -> bool { a & b }
//!     fn condition(&self, joint: &bool, given: &bool) -> Option<bool> { given.then_some(*joint) }
//!     fn compare(&self, a: &bool, b: &bool) -> Option<Ordering> { Some(a.cmp(b)) }
//! }
//!
//! assert!(check_laws(&Possible, &[false, true]).is_ok());
//! ```

mod epsilon;
mod float;
mod laws;
mod possibility;
mod probability;
mod ranking;

use std::cmp::Ordering;
use std::fmt::Debug;

pub use epsilon::{Epsilon, Infinitesimal};
pub use float::{FloatProbability, WideFloat};
pub use laws::{LawViolation, check_laws};
pub use possibility::Possibility;
pub use probability::{Probability, ProbabilitySet};
pub use ranking::{Rank, Ranking};

/// A partially ordered commutative semiring (D, ⊕, ⊗, ⊥, ⊤) with conditioning. [`check_laws`] states the laws.
pub trait Algebra {
    /// A plausibility value.
    type Value: Clone + Debug + 'static;

    /// ⊥, the plausibility of the empty event.
    fn bottom(&self) -> Self::Value;

    /// ⊤, the plausibility of the whole space.
    fn top(&self) -> Self::Value;

    /// a ⊕ b, the plausibility of a disjoint union.
    fn plus(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;

    /// a ⊗ b, which gives Pl(U ∩ V) from Pl(U | V) and Pl(V).
    fn times(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;

    /// Pl(U | V) from `joint` = Pl(U ∩ V) and `given` = Pl(V), or `None` where `given` is ⊥.
    fn condition(&self, joint: &Self::Value, given: &Self::Value) -> Option<Self::Value>;

    /// `Greater` if `a` is more plausible than `b`, and `None` if they are incomparable.
    fn compare(&self, a: &Self::Value, b: &Self::Value) -> Option<Ordering>;

    /// Returns true if any two values are comparable. A partially ordered domain must override this.
    fn is_total(&self) -> bool {
        true
    }

    /// Returns true if `a` and `b` are the same plausibility. Only a domain that rounds needs to override this.
    fn is_equivalent(&self, a: &Self::Value, b: &Self::Value) -> bool {
        self.compare(a, b) == Some(Ordering::Equal)
    }

    /// Returns true if `a` is ⊥.
    fn is_bottom(&self, a: &Self::Value) -> bool {
        self.is_equivalent(a, &self.bottom())
    }

    /// The ⊕ of all the values.
    fn sum<'a>(&self, values: impl IntoIterator<Item = &'a Self::Value>) -> Self::Value {
        values.into_iter().fold(self.bottom(), |sum, value| self.plus(&sum, value))
    }

    /// Adds a ⊗ b to `sum` for each of `pairs`. This is the inner loop of elimination, which a domain may specialise.
    fn add_products<'a>(
        &self,
        sum: &mut Self::Value,
        pairs: impl Iterator<Item = (&'a Self::Value, &'a Self::Value)> + Clone,
    ) {
        pairs.for_each(|(a, b)| *sum = self.plus(sum, &self.times(a, b)));
    }

    /// The size in bytes of a typical value, including its heap allocations.
    fn value_bytes(&self) -> usize {
        size_of::<Self::Value>()
    }
}
