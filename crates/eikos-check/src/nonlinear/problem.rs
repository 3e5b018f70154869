//! A problem as an arithmetic circuit, and the claim about it.

use super::{Cover, Program, Witness};
use crate::error::require;
use crate::{CheckError, Literal, Rational, Term};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The maximum degree of a gate, which bounds the size of exact values.
pub const MAX_DEGREE: usize = 256;

/// The variables are the weights of all urns in order, and then the gates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    /// The labels of the weights of each urn.
    pub urns: Vec<Vec<String>>,
    /// Each gate refers only to earlier variables.
    pub gates: Vec<Gate>,
    /// The plausibility is the product of these variables, each to its positive power. It is 0 unless all are positive.
    pub factors: Vec<(usize, Rational)>,
    /// Sets of worlds. A node refers only to earlier nodes.
    pub nodes: Vec<Node>,
}

/// A variable that is a function of earlier ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    /// A linear term.
    Sum(Term),
    /// A product.
    Product(usize, usize),
    /// −x ln x, for the weight x with this index.
    Entropy(usize),
}

/// A set of worlds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// This variable is at most 0.
    AtMostZero(usize),
    /// This variable is at least 0.
    AtLeastZero(usize),
    /// The intersection.
    All(Vec<Literal>),
}

/// Bounds on the supremum of the height on a set, with their evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// The plausibility function and the sets.
    pub problem: Arc<Problem>,
    /// The set.
    pub set: Literal,
    /// A lower bound, and a world of the set that is at least that high.
    pub lower: Option<(f64, Witness)>,
    /// An upper bound, and a cover of the set. Without a bound, no world of the set has a positive plausibility.
    pub upper: Option<(Option<f64>, Cover)>,
}

impl Gate {
    /// Returns the variables that the gate reads.
    pub fn inputs(&self) -> impl Iterator<Item = usize> + '_ {
        let (summands, operands) = match *self {
            Self::Sum(ref term) => (&term.coefficients[..], [None, None]),
            Self::Product(left, right) => (&[][..], [Some(left), Some(right)]),
            Self::Entropy(weight) => (&[][..], [Some(weight), None]),
        };
        summands.iter().map(|summand| summand.0).chain(operands.into_iter().flatten())
    }
}

impl Node {
    /// Returns Kleene's conjunction of `parts`, given the `truths` of the nodes.
    pub fn evaluate_intersection(parts: &[Literal], truths: &[Option<bool>]) -> Option<bool> {
        let mut values = parts.iter().map(|part| truths[part.node].map(|truth| truth != part.negated));
        if values.clone().any(|value| value == Some(false)) {
            Some(false)
        } else {
            values.all(|value| value.is_some()).then_some(true)
        }
    }
}

impl Problem {
    /// Returns the variables of each urn.
    pub fn list_urn_ranges(&self) -> Vec<Range<usize>> {
        let to_range = |end: &mut usize, urn: &Vec<String>| Some(std::mem::replace(end, *end + urn.len())..*end);
        self.urns.iter().scan(0, to_range).collect()
    }

    /// Checks the indices and signs of the problem, and that `set` is one of its nodes.
    ///
    /// # Errors
    ///
    /// Returns [`CheckError::Malformed`] for the first that is invalid.
    pub fn validate(&self, set: Literal) -> Result<(), CheckError> {
        let weight_count = self.urns.iter().map(Vec::len).sum();
        let mut degrees = vec![1; weight_count];
        for gate in &self.gates {
            let end = if matches!(gate, Gate::Entropy(_)) { weight_count } else { degrees.len() };
            require(gate.inputs().all(|input| input < end), "a gate reads a variable that is out of range")?;
            let inputs = gate.inputs().map(|input| degrees[input]);
            let degree = if matches!(gate, Gate::Product(..)) { inputs.sum() } else { inputs.max().unwrap_or(1) };
            require(degree <= MAX_DEGREE, "the degree of a gate must be at most 256")?;
            degrees.push(degree);
        }
        let is_valid_node = |(index, node): (usize, &Node)| match node {
            Node::AtMostZero(variable) | Node::AtLeastZero(variable) => *variable < degrees.len(),
            Node::All(parts) => parts.iter().all(|part| part.node < index),
        };
        let is_valid_factor = |(variable, power): &(usize, Rational)| *variable < degrees.len() && power.is_positive();
        require(self.urns.iter().all(|urn| !urn.is_empty()), "an urn has no outcome")?;
        require(self.factors.iter().all(is_valid_factor), "a factor is out of range, or its power is not positive")?;
        require(
            self.nodes.iter().enumerate().all(is_valid_node) && set.node < self.nodes.len(),
            "a node is out of range",
        )
    }
}

impl Proof {
    /// Checks the bounds.
    ///
    /// # Errors
    ///
    /// Returns the first defect of the proof.
    pub fn verify(&self) -> Result<(), CheckError> {
        self.problem.validate(self.set)?;
        if let Some((lower, witness)) = &self.lower {
            let point = witness.verify(&Program::from_problem(&self.problem))?;
            if point.evaluate_nodes(&self.problem.nodes)[self.set.node] != Some(!self.set.negated) {
                return Err(CheckError::WitnessOutsideSet);
            }
            require(point.height >= *lower, "the witness is below the lower bound")?;
        }
        match &self.upper {
            Some((upper, cover)) if cover.verify(&self.problem, self.set)? > upper.unwrap_or(f64::NEG_INFINITY) => {
                Err(CheckError::BoundTooHigh)
            }
            _ => Ok(()),
        }
    }
}
