//! Exact probability, alone and in finite sets.

use std::cmp::Ordering;

use eikos_num::Rational;

use super::Algebra;

/// Exact probability: ([0, 1], +, ×), conditioned by Bayes's rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probability;

impl Algebra for Probability {
    type Value = Rational;

    fn bottom(&self) -> Rational {
        Rational::ZERO
    }

    fn top(&self) -> Rational {
        Rational::ONE
    }

    fn plus(&self, a: &Rational, b: &Rational) -> Rational {
        a + b
    }

    fn times(&self, a: &Rational, b: &Rational) -> Rational {
        a * b
    }

    fn condition(&self, joint: &Rational, given: &Rational) -> Option<Rational> {
        (!given.is_zero()).then(|| joint / given)
    }

    fn compare(&self, a: &Rational, b: &Rational) -> Option<Ordering> {
        Some(a.cmp(b))
    }

    fn value_bytes(&self) -> usize {
        // An allowance for a numerator and a denominator of 150 digits each.
        size_of::<Rational>() + 128
    }
}

/// A finite set of probability measures μ₁, …, μₙ. A value is the function i ↦ μᵢ(U | V), ordered pointwise.
///
/// An entry is `None` where μᵢ rules out V. Such a measure has been dropped, and takes no part in comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbabilitySet {
    /// The number of measures.
    pub size: usize,
}

type Entries = Vec<Option<Rational>>;

impl ProbabilitySet {
    fn pointwise(
        &self,
        a: &Entries,
        b: &Entries,
        operation: impl Fn(Option<&Rational>, Option<&Rational>) -> Option<Rational>,
    ) -> Entries {
        a.iter().zip(b).map(|(a, b)| operation(a.as_ref(), b.as_ref())).collect()
    }
}

impl Algebra for ProbabilitySet {
    type Value = Entries;

    fn bottom(&self) -> Entries {
        vec![Some(Rational::ZERO); self.size]
    }

    fn top(&self) -> Entries {
        vec![Some(Rational::ONE); self.size]
    }

    fn plus(&self, a: &Entries, b: &Entries) -> Entries {
        self.pointwise(a, b, |a, b| Some(a? + b?))
    }

    fn times(&self, a: &Entries, b: &Entries) -> Entries {
        // μ(U ∩ V) is 0 where μ(V) is, although μ(U | V) is then undefined.
        self.pointwise(a, b, |a, b| a.into_iter().chain(b).find(|p| p.is_zero()).cloned().or_else(|| Some(a? * b?)))
    }

    fn condition(&self, joint: &Entries, given: &Entries) -> Option<Entries> {
        let entries = self.pointwise(joint, given, |joint, given| Probability.condition(joint?, given?));
        entries.iter().any(Option::is_some).then_some(entries)
    }

    fn compare(&self, a: &Entries, b: &Entries) -> Option<Ordering> {
        if a.len() != b.len() {
            return None;
        }
        let mut orders = a.iter().zip(b).filter_map(|(a, b)| Some(a.as_ref()?.cmp(b.as_ref()?)));
        orders.try_fold(Ordering::Equal, |accumulated, next| {
            (accumulated.is_eq() || next != accumulated.reverse()).then_some(accumulated.then(next))
        })
    }

    fn is_total(&self) -> bool {
        self.size <= 1
    }

    fn value_bytes(&self) -> usize {
        size_of::<Entries>() + self.size * Probability.value_bytes()
    }
}
