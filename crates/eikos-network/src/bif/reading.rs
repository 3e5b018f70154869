//! Conversion of a row of probabilities to values of a domain.

use crate::algebra::{FloatProbability, Possibility, Probability, Rank, Ranking, WideFloat};
use crate::{Algebra, Error, Rational};

/// A conversion from the probabilities of a BIF file to values of a domain.
pub trait Reading {
    /// The domain of the resulting network.
    type Domain: Algebra;

    /// Returns that domain.
    fn domain(&self) -> Self::Domain;

    /// Converts `probabilities`, which sum to exactly 1. The ⊕ of the result must be ⊤.
    fn convert_row(&self, probabilities: &[Rational]) -> Vec<Value<Self>>;

    /// A fast path without exact arithmetic: appends the values for the literals of a row, or returns false.
    fn try_convert_row_fast<'a>(
        &self,
        _numbers: impl Iterator<Item = &'a str>,
        _values: &mut Vec<Value<Self>>,
    ) -> bool {
        false
    }
}

pub(super) type Value<R> = <<R as Reading>::Domain as Algebra>::Value;

impl Reading for Probability {
    type Domain = Self;

    fn domain(&self) -> Self {
        *self
    }

    fn convert_row(&self, probabilities: &[Rational]) -> Vec<Rational> {
        probabilities.to_vec()
    }
}

impl Reading for FloatProbability {
    type Domain = Self;

    fn domain(&self) -> Self {
        *self
    }

    fn convert_row(&self, probabilities: &[Rational]) -> Vec<WideFloat> {
        probabilities.iter().filter_map(WideFloat::from_probability).collect()
    }

    fn try_convert_row_fast<'a>(&self, numbers: impl Iterator<Item = &'a str>, values: &mut Vec<WideFloat>) -> bool {
        for number in numbers {
            let is_representable = |p: &f64| p.is_normal() || number.bytes().all(|byte| matches!(byte, b'0' | b'.'));
            let Some(p) = number.parse().ok().filter(is_representable).and_then(WideFloat::new) else { return false };
            values.push(p);
        }
        let sum = self.sum(&*values);
        values.iter_mut().for_each(|p| *p = self.condition(p, &sum).unwrap_or(*p));
        // A sum near the limit of the tolerance falls back to exact arithmetic.
        (sum.to_f64() - 1.0).abs() < 0.000_999
    }
}

/// Each probability is divided by the greatest of its row.
impl Reading for Possibility {
    type Domain = Self;

    fn domain(&self) -> Self {
        *self
    }

    fn convert_row(&self, probabilities: &[Rational]) -> Vec<Rational> {
        let maximum = self.sum(probabilities);
        probabilities.iter().filter_map(|p| Probability.condition(p, &maximum)).collect()
    }
}

/// Reads p as the greatest k with p ≤ εᵏ, and shifts each row so that its least rank is 0.
#[derive(Clone, Debug)]
pub struct AsRanking {
    epsilon: Rational,
}

impl AsRanking {
    /// Creates the conversion for `epsilon`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEpsilon`] unless 0 < ε ≤ 0.999. Nearer to 1, the powers would have millions of digits.
    pub fn new(epsilon: Rational) -> Result<Self, Error> {
        let is_in_range = epsilon > Rational::ZERO && &epsilon * Rational::from(1000) <= Rational::from(999);
        if is_in_range { Ok(Self { epsilon }) } else { Err(Error::InvalidEpsilon) }
    }

    fn to_rank(&self, p: &Rational) -> Rank {
        if p.is_zero() {
            return Rank::INFINITE;
        }
        let log = |x| WideFloat::from_probability(x).map_or(0.0, WideFloat::log10);
        // The logarithms give only a starting point. Exact powers decide.
        let mut k = (log(p) / log(&self.epsilon)) as u32;
        while *p > self.epsilon.pow(k.into()) && k > 0 {
            k -= 1;
        }
        while *p <= self.epsilon.pow(i64::from(k) + 1) {
            k += 1;
        }
        Rank::new(k)
    }
}

impl Reading for AsRanking {
    type Domain = Ranking;

    fn domain(&self) -> Ranking {
        Ranking
    }

    fn convert_row(&self, probabilities: &[Rational]) -> Vec<Rank> {
        let ranks: Vec<_> = probabilities.iter().map(|p| self.to_rank(p)).collect();
        let minimum = Ranking.sum(&ranks);
        ranks.iter().filter_map(|rank| Ranking.condition(rank, &minimum)).collect()
    }
}
