//! The paper's expectation domains.

use crate::{ExpectationDomain, Rational};

/// Expected utility: probabilities, with + and ×.
#[derive(Clone, Copy, Debug)]
pub struct Expected;

impl ExpectationDomain for Expected {
    type Plausibility = Rational;
    type Utility = Rational;
    type Value = Rational;

    fn plus(&self, a: Rational, b: Rational) -> Rational {
        a + b
    }

    fn times(&self, probability: Rational, utility: &Rational) -> Rational {
        probability * utility
    }

    fn at_most(&self, a: &Rational, b: &Rational) -> bool {
        a <= b
    }
}

/// The worst or the best case. Every event that is not empty has the one plausibility ⊤, and ⊤ ⊗ x = x.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Extreme {
    /// Maximin: ⊕ is min.
    Worst,
    /// Maximax: ⊕ is max.
    Best,
}

impl ExpectationDomain for Extreme {
    type Plausibility = ();
    type Utility = Rational;
    type Value = Rational;

    fn plus(&self, a: Rational, b: Rational) -> Rational {
        match self {
            Self::Worst => a.min(b),
            Self::Best => a.max(b),
        }
    }

    fn times(&self, (): (), utility: &Rational) -> Rational {
        utility.clone()
    }

    fn at_most(&self, a: &Rational, b: &Rational) -> bool {
        a <= b
    }
}

/// Regret. Pl(U) is the maximum utility of any act in U, p ⊗ x = p − x, ⊕ is max, and less is better.
#[derive(Clone, Copy, Debug)]
pub struct Regret;

impl ExpectationDomain for Regret {
    type Plausibility = Rational;
    type Utility = Rational;
    type Value = Rational;

    fn plus(&self, a: Rational, b: Rational) -> Rational {
        a.max(b)
    }

    fn times(&self, max_utility: Rational, utility: &Rational) -> Rational {
        max_utility - utility
    }

    fn at_most(&self, a: &Rational, b: &Rational) -> bool {
        a >= b
    }
}

/// One expected utility for each of several probability measures, with pointwise + and ×, under one of three orders.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pointwise {
    /// The paper's first order: f ≤ g iff max f ≤ min g, or f = g.
    Intervals,
    /// The paper's second order: f ≤ g iff f(μ) ≤ g(μ) for each μ.
    Everywhere,
    /// The first measure on which they differ decides.
    Lexicographic,
}

impl ExpectationDomain for Pointwise {
    type Plausibility = Vec<Rational>;
    type Utility = Rational;
    type Value = Vec<Rational>;

    fn plus(&self, a: Vec<Rational>, b: Vec<Rational>) -> Vec<Rational> {
        a.into_iter().zip(b).map(|(a, b)| a + b).collect()
    }

    fn times(&self, probabilities: Vec<Rational>, utility: &Rational) -> Vec<Rational> {
        probabilities.into_iter().map(|probability| probability * utility).collect()
    }

    fn at_most(&self, a: &Vec<Rational>, b: &Vec<Rational>) -> bool {
        match self {
            Self::Intervals => a.iter().max() <= b.iter().min() || a == b,
            Self::Everywhere => a.iter().zip(b).all(|(a, b)| a <= b),
            Self::Lexicographic => a <= b,
        }
    }
}
