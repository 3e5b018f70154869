//! Non-negative combinations of the inequalities that hold on a branch.

use crate::error::require;
use crate::problem::ValidProblem;
use crate::{CheckError, Literal, Node, Rational, Term};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// An inequality that follows from one literal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cut {
    /// A half-space or a row of a table, times a non-negative multiplier.
    Constraint(Literal, Rational),
    /// The supporting half-space of the hull with this node index, in this direction.
    Hull(usize, Vec<Rational>),
}

/// A term that is at most 0 on a branch, or below 0 if `is_strict`.
#[derive(Default)]
pub(crate) struct Inequality {
    pub coefficients: BTreeMap<usize, Rational>,
    pub constant: Rational,
    is_strict: bool,
}

impl Inequality {
    /// Returns the sum of `cuts`, each of whose literals must satisfy `is_assumed`.
    pub fn combine(
        problem: &ValidProblem,
        cuts: &[Cut],
        is_assumed: impl Fn(Literal) -> bool,
    ) -> Result<Self, CheckError> {
        let mut sum = Self::default();
        for cut in cuts {
            let literal = match cut {
                Cut::Constraint(literal, _) => *literal,
                Cut::Hull(node, _) => Literal::new(*node),
            };
            if !is_assumed(literal) {
                return Err(CheckError::NotAssumed(literal.node));
            }
            match (cut, problem.get_node(literal.node)?, literal.row) {
                (Cut::Constraint(_, multiplier), Node::AtMostZero(term), None) => {
                    sum.add(term, false, literal.negated, multiplier)?;
                }
                (Cut::Constraint(_, multiplier), Node::Table(table), Some(row)) => {
                    let row = table.rows().nth(row).ok_or(CheckError::Malformed("a row index is out of range"))?;
                    sum.add(&table.to_term(row), table.is_strict, literal.negated, multiplier)?;
                }
                (Cut::Hull(_, direction), Node::Hull(hull), None) => {
                    sum.add(&hull.to_supporting_term(direction)?, false, false, &Rational::ONE)?;
                }
                _ => return Err(CheckError::Malformed("a cut does not match the kind of its node")),
            }
        }
        Ok(sum)
    }

    /// Adds `multiplier` times `term` ≤ 0 (`<` if `is_strict`), or times the negation of that if `is_negated`.
    pub fn add(
        &mut self,
        term: &Term,
        is_strict: bool,
        is_negated: bool,
        multiplier: &Rational,
    ) -> Result<(), CheckError> {
        require(!multiplier.is_negative(), "a multiplier is negative")?;
        self.is_strict |= multiplier.is_positive() && is_strict != is_negated;
        let factor = if is_negated { -multiplier } else { multiplier.clone() };
        term.coefficients
            .iter()
            .for_each(|(outcome, a)| *self.coefficients.entry(*outcome).or_default() += a * &factor);
        self.constant += &term.constant * factor;
        Ok(())
    }

    /// Checks that no world satisfies the inequality. A linear term is least at a vertex of each urn.
    pub fn verify_contradiction(&self, problem: &ValidProblem) -> Result<(), CheckError> {
        let (mut minimum, mut next_outcome) = (self.constant.clone(), 0);
        while let Some((&outcome, _)) = self.coefficients.range(next_outcome..).next() {
            let urn = problem.ranges[problem.find_urn(outcome)].clone();
            let coefficients = self.coefficients.range(urn.clone()).map(|(_, a)| a.clone());
            let unmentioned = (coefficients.clone().count() < urn.len()).then_some(Rational::ZERO);
            minimum += coefficients.chain(unmentioned).min().unwrap_or_default();
            next_outcome = urn.end;
        }
        let is_contradiction = minimum.is_positive() || (minimum.is_zero() && self.is_strict);
        if is_contradiction { Ok(()) } else { Err(CheckError::NoContradiction) }
    }
}
