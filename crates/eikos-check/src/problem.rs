//! What a proof is about: urns, a plausibility function on their distributions, and sets of those.

use crate::error::require;
use crate::{CheckError, Rational};
use serde::{Deserialize, Serialize};
use std::ops::{Not, Range};
use std::sync::Arc;

/// A world is a distribution on each urn. Outcomes are numbered from 0 across all urns, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    /// The plausibility of a world is the product of the factors of all urns.
    pub urns: Arc<[Urn]>,
    /// Sets of worlds. A node refers only to earlier nodes.
    pub nodes: Vec<Node>,
}

/// An urn, and its factors of the plausibility.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Urn {
    /// The label of each outcome.
    pub outcomes: Vec<String>,
    /// The powers.
    pub factors: Vec<Factor>,
    /// Whether the entropy −Σ x ln x is a factor too.
    pub has_entropy: bool,
}

/// The total weight of some outcomes of one urn, raised to a power.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Factor {
    /// The outcomes.
    pub outcomes: Vec<usize>,
    /// The power, which is positive.
    pub exponent: Rational,
}

/// A set of worlds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Node {
    /// The half-space term ≤ 0. Its negation is term > 0.
    AtMostZero(Term),
    /// The intersection.
    All(Vec<Literal>),
    /// The intersection of many half-spaces.
    Table(Arc<Table>),
    /// A convex hull.
    Hull(Arc<Hull>),
}

/// A node, or one row of a table, or the complement of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Literal {
    /// The index of the node.
    pub node: usize,
    /// The index of a row. Only a cut may name one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    /// Whether it is the complement.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub negated: bool,
}

/// A linear term c + Σ aᵢ xᵢ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// Outcomes with their coefficients.
    pub coefficients: Vec<(usize, Rational)>,
    /// The constant c.
    pub constant: Rational,
}

/// Rows Σ aᵢ xᵢ + c ≤ 0 with small integer entries.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The outcome of each column.
    pub outcomes: Vec<usize>,
    /// For each row in turn, a coefficient for each column and then the constant.
    pub entries: Vec<i32>,
    /// Whether the rows compare by `<`.
    pub is_strict: bool,
}

/// The worlds whose weights on `outcomes` are a convex combination of `vertices`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hull {
    /// The outcome of each coordinate.
    pub outcomes: Vec<usize>,
    /// The coordinates of each vertex.
    pub vertices: Vec<Vec<Rational>>,
}

impl Literal {
    /// Returns the literal of the whole `node`.
    pub fn new(node: usize) -> Self {
        Self { node, row: None, negated: false }
    }
}

impl Not for Literal {
    type Output = Self;
    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

impl Term {
    pub(crate) fn evaluate(&self, weights: &[Rational]) -> Rational {
        self.coefficients.iter().map(|(outcome, a)| a * &weights[*outcome]).sum::<Rational>() + &self.constant
    }
}

impl Table {
    /// Returns the entries of each row.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, i32> {
        self.entries.chunks_exact(self.outcomes.len() + 1)
    }

    pub(crate) fn to_term(&self, row: &[i32]) -> Term {
        let entries = self.outcomes.iter().zip(row).filter(|(_, a)| **a != 0);
        let coefficients = entries.map(|(&outcome, &a)| (outcome, a.into())).collect();
        Term { coefficients, constant: row[self.outcomes.len()].into() }
    }
}

impl Hull {
    /// Returns `direction` · x minus its maximum over the vertices, which is at most 0 throughout the hull.
    pub(crate) fn to_supporting_term(&self, direction: &[Rational]) -> Result<Term, CheckError> {
        require(direction.len() == self.outcomes.len(), "a direction needs one entry for each outcome of its hull")?;
        let project = |vertex: &Vec<Rational>| vertex.iter().zip(direction).map(|(x, a)| x * a).sum::<Rational>();
        let coefficients = self.outcomes.iter().copied().zip(direction.iter().cloned()).collect();
        Ok(Term { coefficients, constant: -self.vertices.iter().map(project).max().unwrap_or_default() })
    }
}

/// A problem whose indices and signs are valid.
pub(crate) struct ValidProblem<'a> {
    pub urns: &'a [Urn],
    pub nodes: &'a [Node],
    /// The outcomes of each urn.
    pub ranges: Vec<Range<usize>>,
    pub outcome_count: usize,
}

impl<'a> ValidProblem<'a> {
    pub fn new(Problem { urns, nodes }: &'a Problem) -> Result<Self, CheckError> {
        let (mut ranges, mut outcome_count) = (Vec::new(), 0);
        for urn in urns.iter() {
            let range = outcome_count..outcome_count + urn.outcomes.len();
            require(!range.is_empty(), "an urn has no outcome")?;
            for Factor { outcomes, exponent } in &urn.factors {
                require(exponent.is_positive(), "an exponent is not positive")?;
                require(outcomes.iter().all(|o| range.contains(o)), "a factor has an outcome of another urn")?;
            }
            outcome_count = range.end;
            ranges.push(range);
        }
        let are_outcomes = |outcomes: &[usize]| outcomes.iter().all(|&outcome| outcome < outcome_count);
        for (index, node) in nodes.iter().enumerate() {
            let is_valid = match node {
                Node::AtMostZero(term) => term.coefficients.iter().all(|&(outcome, _)| outcome < outcome_count),
                Node::All(parts) => parts.iter().all(|part| part.node < index && part.row.is_none()),
                Node::Table(table) => are_outcomes(&table.outcomes) && table.rows().remainder().is_empty(),
                Node::Hull(hull) => {
                    are_outcomes(&hull.outcomes) && hull.vertices.iter().all(|v| v.len() == hull.outcomes.len())
                }
            };
            require(is_valid, "a node has an index out of range, or a row of the wrong length")?;
        }
        Ok(Self { urns, nodes, ranges, outcome_count })
    }

    pub fn get_node(&self, index: usize) -> Result<&'a Node, CheckError> {
        self.nodes.get(index).ok_or(CheckError::Malformed("a node index is out of range"))
    }

    /// Checks that `set` is a whole node or its complement.
    pub fn validate_set(&self, set: Literal) -> Result<(), CheckError> {
        require(set.node < self.nodes.len() && set.row.is_none(), "a set is not a node of the problem")
    }

    /// Returns the index of the urn of `outcome`.
    pub fn find_urn(&self, outcome: usize) -> usize {
        self.ranges.partition_point(|range| range.end <= outcome)
    }
}
