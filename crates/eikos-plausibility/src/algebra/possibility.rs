//! Possibility, under either rule of conditioning.

use std::cmp::Ordering;

use eikos_num::Rational;

use super::{Algebra, Probability};

/// Possibility: [0, 1] with max for ⊕. The rule of conditioning fixes ⊗.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Possibility {
    /// ⊗ is min. Poss(U | V) is 1 if Poss(U ∩ V) = Poss(V), and Poss(U ∩ V) otherwise.
    #[default]
    Minimum,
    /// ⊗ is ×. Poss(U | V) = Poss(U ∩ V) / Poss(V).
    Product,
}

impl Algebra for Possibility {
    type Value = Rational;

    fn bottom(&self) -> Rational {
        Rational::ZERO
    }

    fn top(&self) -> Rational {
        Rational::ONE
    }

    fn plus(&self, a: &Rational, b: &Rational) -> Rational {
        a.max(b).clone()
    }

    fn times(&self, a: &Rational, b: &Rational) -> Rational {
        match self {
            Self::Minimum => a.min(b).clone(),
            Self::Product => a * b,
        }
    }

    fn condition(&self, joint: &Rational, given: &Rational) -> Option<Rational> {
        match self {
            Self::Minimum => (!given.is_zero()).then(|| if joint == given { self.top() } else { joint.clone() }),
            Self::Product => Probability.condition(joint, given),
        }
    }

    fn compare(&self, a: &Rational, b: &Rational) -> Option<Ordering> {
        Some(a.cmp(b))
    }

    fn value_bytes(&self) -> usize {
        match self {
            Self::Minimum => size_of::<Rational>(),
            Self::Product => Probability.value_bytes(),
        }
    }
}
