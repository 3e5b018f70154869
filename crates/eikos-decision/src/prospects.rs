//! The rules for a set of probability measures, in any representation.

use eikos_num::UndecidedReason;

use crate::finite::Bounds;
use crate::{ActStatus, Decision, Error, Number, Rational, Rule, Score};

/// Some acts, identified by index, under a set of probability measures μ.
///
/// # Errors
///
/// A method returns an [`Error`] if its result is undecided, or exceeds a size limit.
pub trait Prospects {
    /// The infimum and supremum of each act's expectation.
    fn compute_ranges(&mut self) -> Result<Vec<(Number, Number)>, Error>;

    /// Returns true if `act` is strictly better than `other` under some μ.
    fn can_exceed(&mut self, act: usize, other: usize) -> Result<bool, Error>;

    /// Returns true if `act` is at least as good as all `others` under a single μ.
    fn can_match_all(&mut self, act: usize, others: &[usize]) -> Result<bool, Error>;

    /// Returns true if two acts are known to have the same range, even if that is only enclosed.
    fn have_equal_ranges(&self, _: usize, _: usize) -> bool {
        false
    }
}

/// Applies `rule`, one of the six for sets of probability measures, to `prospects`.
///
/// # Errors
///
/// Returns an [`Error`] if `rule` is not one of those, there is no act, or a comparison is undecided.
pub fn choose(prospects: &mut impl Prospects, rule: Rule) -> Result<Decision, Error> {
    let ranges = prospects.compute_ranges()?;
    let scores = ranges.iter().map(|(lower, upper)| Score::Interval(lower.clone(), upper.clone())).collect();
    let mut decision = Decision::from_dominance(scores, |act, other| {
        let is_greater = |a: &Number, b| match a.compare(b) {
            Some(order) => Ok(order.is_gt()),
            None if prospects.have_equal_ranges(act, other) => Ok(false),
            None => Err(Error::from(UndecidedReason::OverlappingExpectations)),
        };
        let (own, competing) = (&ranges[act], &ranges[other]);
        match rule {
            Rule::GammaMaximin => is_greater(&own.0, &competing.0),
            Rule::GammaMaximax => is_greater(&own.1, &competing.1),
            Rule::IntervalDominance => is_greater(&own.0, &competing.1),
            Rule::Expected | Rule::Maximin | Rule::Maximax | Rule::Regret => {
                Err(Error::Invalid(format!("`{}` is not defined for a set of probability measures", rule.name())))
            }
            // An act that is never worse has neither end of its range below the other's.
            _ if is_greater(&competing.0, &own.0) == Ok(true) || is_greater(&competing.1, &own.1) == Ok(true) => {
                Ok(false)
            }
            _ if is_greater(&own.0, &competing.1) == Ok(true) => Ok(true),
            Rule::Dominance => Ok(!prospects.can_exceed(other, act)? && prospects.can_exceed(act, other)?),
            Rule::Maximality | Rule::EAdmissible => Ok(!prospects.can_match_all(other, &[act])?),
        }
    })?;
    if rule == Rule::EAdmissible {
        // Under any μ an optimal act is maximal, so only maximal acts need to be compared.
        let maximal = decision.best();
        for &act in maximal.iter().filter(|_| maximal.len() > 2) {
            let others: Vec<_> = maximal.iter().copied().filter(|&other| other != act).collect();
            if !prospects.can_match_all(act, &others)? {
                decision.0[act].status = ActStatus::NeverBest;
            }
        }
    }
    Ok(decision)
}

/// For each act, its expectation under each of a few measures.
pub(crate) struct Listed(pub Vec<Vec<Rational>>);

impl Prospects for Listed {
    fn compute_ranges(&mut self) -> Result<Vec<(Number, Number)>, Error> {
        let bounds =
            self.0.iter().map(|expectations| Bounds::from_values(expectations.iter()).unwrap_or(Rational::ZERO.into()));
        Ok(bounds.map(|Bounds { lower, upper }| (lower.into(), upper.into())).collect())
    }

    fn can_exceed(&mut self, act: usize, other: usize) -> Result<bool, Error> {
        Ok(self.0[act].iter().zip(&self.0[other]).any(|(own, competing)| own > competing))
    }

    fn can_match_all(&mut self, act: usize, others: &[usize]) -> Result<bool, Error> {
        Ok(self.0[act].iter().enumerate().any(|(index, own)| others.iter().all(|&other| *own >= self.0[other][index])))
    }
}
