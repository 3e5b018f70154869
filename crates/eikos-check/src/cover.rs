//! Upper bounds: a tree of splits that covers a set, and the leaves that close its branches.

use crate::bound::Bounder;
use crate::cuts::Inequality;
use crate::error::require;
use crate::problem::ValidProblem;
use crate::{CheckError, Cut, Literal, Node, Rational, Tangent, Term};
use eikos_num::Interval;
use eikos_num::execution::checkpoint;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A case analysis of a set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cover {
    /// The tangents of the urns that a [`Step::Bound`] does not list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tangents: Vec<Tangent>,
    /// The tree in preorder. The root assumes the set, and assuming an intersection assumes each of its parts.
    pub steps: Vec<Step>,
}

/// A node of the tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Step {
    /// The complement of the intersection or table with this node index is assumed. One subtree follows for each of its
    /// parts or rows, in order, and assumes the complement of that.
    Split(usize),
    /// Like a split of a table, but subtrees follow only for `rows`. One dual solution closes the others.
    Screen {
        /// The node index of the table.
        node: usize,
        /// The constraints with their Lagrange multipliers.
        cuts: Vec<Cut>,
        /// The tangents of at least the urns that `cuts` and the table mention, in order of urn.
        tangents: Vec<Tangent>,
        /// The indices of the remaining rows, in order.
        rows: Vec<usize>,
    },
    /// No world satisfies the sum of these cuts.
    Infeasible(Vec<Cut>),
    /// The plausibility is 0 throughout the branch.
    Zero {
        /// The factor that is 0.
        cause: ZeroCause,
        /// No world satisfies the sum of these cuts and the negation of `cause`.
        cuts: Vec<Cut>,
    },
    /// The dual bound is below the level.
    Bound {
        /// The constraints with their Lagrange multipliers.
        cuts: Vec<Cut>,
        /// The tangents of at least the urns that `cuts` mention, in order of urn.
        tangents: Vec<Tangent>,
    },
}

/// A condition under which the plausibility is 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ZeroCause {
    /// In the urn with the first index, the total weight of the factor with the second index is at most 0.
    Factor(usize, usize),
    /// The weight of this outcome is at least 1, and its urn has an entropy.
    Vertex(usize),
}

/// Decides whether a dual bound is below the level.
pub(crate) type BoundTest<'a> = &'a mut dyn FnMut(&Inequality, &[Tangent]) -> Result<bool, CheckError>;

/// What a cover must prove about its set.
pub(crate) enum Goal<'a> {
    Empty,
    Zero,
    /// The bounder in `f64`, and the test that also uses a higher precision.
    Below(&'a Bounder<'a, Interval>, BoundTest<'a>),
}

/// The literals that hold on the current branch, and the order in which they were assumed.
#[derive(Default)]
struct Assumptions {
    literals: BTreeSet<Literal>,
    trail: Vec<Literal>,
}

impl Assumptions {
    fn assume(&mut self, problem: &ValidProblem, literal: Literal) {
        let mut pending = vec![literal];
        while let Some(literal) = pending.pop() {
            if self.literals.insert(literal) {
                self.trail.push(literal);
                if let (Node::All(parts), false) = (&problem.nodes[literal.node], literal.negated) {
                    pending.extend(parts);
                }
            }
        }
    }

    /// A row holds if its table does.
    fn contains(&self, literal: Literal) -> bool {
        self.literals.contains(&literal) || (!literal.negated && self.literals.contains(&Literal::new(literal.node)))
    }

    fn backtrack(&mut self, trail_length: usize) {
        for literal in self.trail.drain(trail_length..) {
            self.literals.remove(&literal);
        }
    }
}

impl Cover {
    /// Checks that the steps prove `goal` for every world of `set`.
    pub(crate) fn verify(&self, problem: &ValidProblem, set: Literal, mut goal: Goal) -> Result<(), CheckError> {
        problem.validate_set(set)?;
        // Each open branch, as its literal and the length of the trail at its parent. The next one is last.
        let (mut open, mut assumptions) = (vec![(set, 0)], Assumptions::default());
        for (index, step) in self.steps.iter().enumerate() {
            checkpoint();
            let (literal, trail_length) = open.pop().ok_or(CheckError::Malformed("a step follows the last leaf"))?;
            assumptions.backtrack(trail_length);
            assumptions.assume(problem, literal);
            let branches = step
                .verify(problem, &assumptions, &mut goal)
                .map_err(|cause| CheckError::InStep { index, cause: Box::new(cause) })?;
            open.extend(branches.into_iter().rev().map(|literal| (literal, assumptions.trail.len())));
            if open.len() >= self.steps.len() - index {
                break;
            }
        }
        if open.is_empty() { Ok(()) } else { Err(CheckError::OpenBranch) }
    }
}

impl Step {
    /// Returns the literal that each subtree assumes. A valid leaf has none.
    fn verify(
        &self,
        problem: &ValidProblem,
        assumptions: &Assumptions,
        goal: &mut Goal,
    ) -> Result<Vec<Literal>, CheckError> {
        let combine = |cuts| Inequality::combine(problem, cuts, |literal| assumptions.contains(literal));
        let get_negated_node = |node: usize| {
            if assumptions.contains(!Literal::new(node)) {
                problem.get_node(node)
            } else {
                Err(CheckError::NotAssumed(node))
            }
        };
        let negate_row = |node: usize, row: usize| Literal { node, row: Some(row), negated: true };
        match (self, goal) {
            (&Self::Split(node), _) => {
                return match get_negated_node(node)? {
                    Node::All(parts) => Ok(parts.iter().map(|&part| !part).collect()),
                    Node::Table(table) => Ok((0..table.rows().len()).map(|row| negate_row(node, row)).collect()),
                    _ => Err(CheckError::Malformed("a split needs a disjunction")),
                };
            }
            (Self::Screen { node, cuts, tangents, rows }, Goal::Below(bounder, _)) => {
                let Node::Table(table) = get_negated_node(*node)? else {
                    return Err(CheckError::Malformed("a screen needs a table"));
                };
                let unscreened = bounder.screen_table(table, &combine(cuts)?, tangents)?;
                return match unscreened.into_iter().find(|row| rows.binary_search(row).is_err()) {
                    Some(row) => Err(CheckError::OpenRow(row)),
                    None => Ok(rows.iter().map(|&row| negate_row(*node, row)).collect()),
                };
            }
            (Self::Infeasible(cuts), _) => combine(cuts)?.verify_contradiction(problem)?,
            (Self::Zero { cause, cuts }, Goal::Zero | Goal::Below(..)) => {
                let mut inequality = combine(cuts)?;
                inequality.add(&cause.to_term(problem)?, false, true, &Rational::ONE)?;
                inequality.verify_contradiction(problem)?;
            }
            (Self::Bound { cuts, tangents }, Goal::Below(_, is_below_level)) => {
                if !is_below_level(&combine(cuts)?, tangents)? {
                    return Err(CheckError::BoundTooHigh);
                }
            }
            _ => return Err(CheckError::Malformed("this kind of leaf is too weak for the claim")),
        }
        Ok(Vec::new())
    }
}

impl ZeroCause {
    /// Returns the term that is at most 0 exactly where the condition holds.
    fn to_term(self, problem: &ValidProblem) -> Result<Term, CheckError> {
        match self {
            Self::Factor(urn, index) => {
                let factor = problem.urns.get(urn).and_then(|urn| urn.factors.get(index));
                let outcomes = &factor.ok_or(CheckError::Malformed("a factor index is out of range"))?.outcomes;
                Ok(Term { coefficients: outcomes.iter().map(|&o| (o, Rational::ONE)).collect(), ..Term::default() })
            }
            Self::Vertex(outcome) => {
                let has_entropy = problem.urns.get(problem.find_urn(outcome)).is_some_and(|urn| urn.has_entropy);
                require(has_entropy, "a vertex is not an outcome of an urn with an entropy")?;
                Ok(Term { coefficients: vec![(outcome, -Rational::ONE)], constant: Rational::ONE })
            }
        }
    }
}
