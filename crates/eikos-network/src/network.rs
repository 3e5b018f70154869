//! Variables, their tables, and evidence.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Algebra, Error};

/// A named variable with finitely many named states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    name: String,
    states: Vec<String>,
}

impl Variable {
    /// Creates the variable called `name` with these `states`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `states` is empty or has a duplicate.
    pub fn new<S: Into<String>>(name: impl Into<String>, states: impl IntoIterator<Item = S>) -> Result<Self, Error> {
        let (name, states) = (name.into(), states.into_iter().map(Into::into).collect::<Vec<String>>());
        if states.is_empty() {
            return Err(Error::NoStates(name));
        }
        check_distinct(states.iter().map(String::as_str))?;
        Ok(Self { name, states })
    }

    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of its states, in order.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// Returns the index of the state called `name`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownState`] if there is none.
    pub fn find_state(&self, name: &str) -> Result<usize, Error> {
        self.states.iter().position(|state| state == name).ok_or_else(|| Error::UnknownState {
            variable: self.name.clone(),
            name: name.into(),
            known: self.states.clone(),
        })
    }
}

pub(crate) fn check_distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
    let mut seen = FxHashSet::default();
    names.into_iter().find(|&name| !seen.insert(name)).map_or(Ok(()), |name| Err(Error::DuplicateName(name.into())))
}

/// Returns the number of joint states of `variables`, saturating at `usize::MAX`.
pub(crate) fn count_combinations<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> usize {
    variables.into_iter().fold(1, |count, variable| variable.states.len().saturating_mul(count))
}

/// A variable with its conditional plausibility table.
#[derive(Clone, Debug, PartialEq)]
pub struct Node<V> {
    /// The variable X.
    pub variable: Variable,
    /// The indices of its parents among the network's nodes.
    pub parents: Vec<usize>,
    /// Pl(X | parents), row after row. The state of X changes fastest, then that of the last parent.
    pub table: Vec<V>,
}

/// Observed states: a map from the index of a variable to the index of its state.
pub type Evidence = BTreeMap<usize, usize>;

/// A quantitative Bayesian network. It represents the measure Pl(x₁, …, xₙ) = ⊗ᵢ Pl(xᵢ | parents of Xᵢ).
///
/// The graph is acyclic, and the ⊕ of each row is ⊤. Variables are identified by index.
#[derive(Clone, Debug)]
pub struct Network<A: Algebra> {
    domain: A,
    nodes: Vec<Node<A::Value>>,
    indices: FxHashMap<String, usize>,
}

impl<A: Algebra> Network<A> {
    /// Creates the network of `nodes`, which may be in any order.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] for a duplicate name, an invalid parent, a cycle, or a table of the wrong size or sum.
    pub fn new(domain: A, nodes: Vec<Node<A::Value>>) -> Result<Self, Error> {
        check_distinct(nodes.iter().map(|node| node.variable.name()))?;
        let indices = nodes.iter().enumerate().map(|(i, node)| (node.variable.name.clone(), i)).collect();
        let network = Self { domain, nodes, indices };
        network.nodes.iter().try_for_each(|node| network.check_table(node))?;
        network.check_acyclic()?;
        Ok(network)
    }

    fn check_table(&self, node: &Node<A::Value>) -> Result<(), Error> {
        self.check_variables(&node.parents)?;
        let parents = node.parents.iter().map(|&parent| &self.nodes[parent].variable);
        check_distinct(parents.clone().map(Variable::name))?;
        let (actual, expected) = (node.table.len(), count_combinations(parents.chain([&node.variable])));
        if actual != expected {
            return Err(Error::TableSize { variable: node.variable.name.clone(), actual, expected });
        }
        let (top, mut rows) = (self.domain.top(), node.table.chunks(node.variable.states.len()));
        match rows.position(|row| !self.domain.is_equivalent(&self.domain.sum(row), &top)) {
            Some(row) => Err(Error::NotNormalised { variable: node.variable.name.clone(), row: row + 1 }),
            None => Ok(()),
        }
    }

    pub(crate) fn check_variables<'a>(&self, variables: impl IntoIterator<Item = &'a usize>) -> Result<(), Error> {
        variables.into_iter().find(|&&v| v >= self.nodes.len()).map_or(Ok(()), |&v| Err(Error::OutOfRange(v)))
    }

    pub(crate) fn check_evidence(&self, evidence: &Evidence) -> Result<(), Error> {
        self.check_variables(evidence.keys())?;
        let invalid = evidence.iter().find(|&(&variable, &state)| state >= self.state_count(variable));
        invalid.map_or(Ok(()), |(_, &state)| Err(Error::OutOfRange(state)))
    }

    /// The domain of the tables' values.
    pub fn domain(&self) -> &A {
        &self.domain
    }

    /// The nodes, by index.
    pub fn nodes(&self) -> &[Node<A::Value>] {
        &self.nodes
    }

    /// Returns the index of the variable called `name`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownVariable`] if there is none.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        self.indices.get(name).copied().ok_or_else(|| Error::UnknownVariable {
            name: name.into(),
            known: self.nodes.iter().map(|node| node.variable.name.clone()).collect(),
        })
    }

    /// Builds evidence from `observed` pairs of a variable name and a state name.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if a name is unknown, or a variable is given two states.
    pub fn evidence<'a>(&self, observed: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Evidence, Error> {
        let mut evidence = Evidence::new();
        for (name, state) in observed {
            let variable = self.find(name)?;
            let state = self.nodes[variable].variable.find_state(state)?;
            if evidence.insert(variable, state).is_some_and(|earlier| earlier != state) {
                return Err(Error::ConflictingEvidence(name.into()));
            }
        }
        Ok(evidence)
    }

    /// The number of states of a variable.
    pub(crate) fn state_count(&self, variable: usize) -> usize {
        self.nodes[variable].variable.states.len()
    }

    /// The variables that index a node's table, slowest first.
    pub(crate) fn family(&self, variable: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.nodes[variable].parents.iter().copied().chain([variable])
    }
}
