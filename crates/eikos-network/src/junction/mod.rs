//! Exact inference on a junction tree.

mod order;
mod plan;
mod propagate;

use self::plan::Plan;
use self::propagate::{CollectedMessages, MaxSemiring};
use crate::factor::{Axis, Factor};
use crate::network::check_distinct;
use crate::{Algebra, Error, Evidence, Joint, Network};

/// The default memory limit of one query, in bytes; see [`JunctionTree::with_memory_limit`].
pub const DEFAULT_MEMORY_LIMIT: u64 = 4_000_000_000;

/// A triangulated network, for any number of queries under any evidence.
///
/// It stores no tables. Each query prunes the tree: observed variables are sliced, and barren nodes, which are not
/// ancestors of a target or an observation, are removed.
///
/// # Errors
///
/// A query returns [`Error::OutOfRange`] for an invalid index, and [`Error::TooLarge`] if it exceeds the memory limit.
/// One that conditions on evidence of plausibility ⊥ returns [`Error::ImpossibleEvidence`].
#[derive(Debug)]
pub struct JunctionTree<'a, A: Algebra> {
    network: &'a Network<A>,
    order: Vec<usize>,
    memory_limit: u64,
}

/// The answers of one pass over the tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginals<V> {
    /// Pl(evidence).
    pub evidence: V,
    /// For each target, Pl(state | evidence) for each of its states.
    pub values: Vec<Vec<V>>,
}

/// A most plausible assignment of states to all variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation<V> {
    /// The state of each variable.
    pub states: Vec<usize>,
    /// Pl(states | evidence).
    pub plausibility: V,
}

impl<A: Algebra> Network<A> {
    /// Triangulates the whole network.
    pub fn compile(&self) -> JunctionTree<'_, A> {
        self.triangulate(0..self.nodes().len(), &Evidence::new())
    }

    /// Triangulates only the part that is relevant to `targets` given the variables of `evidence`, which can be far
    /// smaller.
    ///
    /// The tree is equally efficient for other states of those variables. It answers any other query too, more slowly.
    ///
    /// # Errors
    ///
    /// Returns [`Error::OutOfRange`] for an invalid index.
    pub fn compile_for(&self, targets: &[usize], evidence: &Evidence) -> Result<JunctionTree<'_, A>, Error> {
        self.check_variables(targets)?;
        self.check_evidence(evidence)?;
        Ok(self.triangulate(targets.iter().copied(), evidence))
    }

    fn triangulate(&self, targets: impl Iterator<Item = usize>, evidence: &Evidence) -> JunctionTree<'_, A> {
        let widths: Vec<_> = (0..self.nodes().len()).map(|variable| self.state_count(variable)).collect();
        let scopes = self.build_scopes(&self.find_relevant_nodes(targets, evidence), evidence);
        JunctionTree {
            network: self,
            order: order::find_elimination_order(&widths, &scopes),
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }

    /// Returns the nodes that are not barren. The tables of barren nodes marginalise to ⊤, from the leaves upwards.
    fn find_relevant_nodes(&self, targets: impl Iterator<Item = usize>, evidence: &Evidence) -> Vec<usize> {
        let marked = self.mark_ancestors(targets.chain(evidence.keys().copied()));
        (0..marked.len()).filter(|&variable| marked[variable]).collect()
    }

    fn axis(&self, variable: usize) -> Axis {
        Axis { variable, width: self.state_count(variable) }
    }

    fn build_scopes(&self, nodes: &[usize], evidence: &Evidence) -> Vec<Vec<Axis>> {
        let free = |node| self.family(node).filter(|v| !evidence.contains_key(v)).map(|v| self.axis(v)).collect();
        nodes.iter().copied().map(free).collect()
    }

    fn build_factors(&self, nodes: &[usize], evidence: &Evidence) -> Vec<Factor<'_, A::Value>> {
        let table = |node| {
            let axes: Vec<_> = self.family(node).map(|variable| self.axis(variable)).collect();
            Factor::new(&axes, &self.nodes()[node].table[..]).into_slice(|variable| evidence.get(&variable).copied())
        };
        nodes.iter().copied().map(table).collect()
    }

    /// ⊤ for the state that was observed, and ⊥ for the others.
    fn build_indicator(&self, variable: usize, observed: usize) -> Vec<A::Value> {
        let value = |state| if state == observed { self.domain().top() } else { self.domain().bottom() };
        (0..self.state_count(variable)).map(value).collect()
    }
}

impl<A: Algebra> JunctionTree<'_, A> {
    /// Sets the memory limit. A query whose tables need more than `bytes` is rejected before any is allocated.
    pub fn with_memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    fn build_plan(&self, scopes: Vec<Vec<Axis>>, kept: &[Axis]) -> Result<Plan, Error> {
        let (bytes, limit) = (self.network.domain().value_bytes().max(1) as f64, self.memory_limit as f64);
        match Plan::new(scopes, &self.order, kept).map(|plan| (plan.peak_entries(), plan)) {
            Ok((entries, plan)) if entries * bytes <= limit => Ok(plan),
            Ok((entries, _)) | Err(entries) => Err(Error::TooLarge { needed: entries * bytes, limit }),
        }
    }

    fn validate_and_prune(&self, targets: &[usize], evidence: &Evidence) -> Result<Vec<usize>, Error> {
        self.network.check_variables(targets)?;
        self.network.check_evidence(evidence)?;
        Ok(self.network.find_relevant_nodes(targets.iter().copied(), evidence))
    }

    /// Conditions a table of Pl(states, evidence) on its own sum, which is Pl(evidence).
    fn normalise(&self, joint: &[A::Value]) -> Result<Vec<A::Value>, Error> {
        let domain = self.network.domain();
        let given = domain.sum(joint);
        joint.iter().map(|value| domain.condition(value, &given).ok_or(Error::ImpossibleEvidence)).collect()
    }

    /// Pl(states of `variables`, evidence), with the last variable changing fastest.
    fn compute_joint_with_evidence(&self, variables: &[usize], evidence: &Evidence) -> Result<Vec<A::Value>, Error> {
        let (network, nodes) = (self.network, self.validate_and_prune(variables, evidence)?);
        check_distinct(variables.iter().map(|&variable| network.nodes()[variable].variable.name()))?;
        let (mut scopes, mut tables) =
            (network.build_scopes(&nodes, evidence), network.build_factors(&nodes, evidence));
        let kept: Vec<_> = variables.iter().map(|&variable| network.axis(variable)).collect();
        for &axis in &kept {
            if let Some(&state) = evidence.get(&axis.variable) {
                scopes.push(vec![axis]);
                tables.push(Factor::new(&[axis], network.build_indicator(axis.variable, state)));
            }
        }
        Ok(CollectedMessages::new(network.domain(), &self.build_plan(scopes, &kept)?, tables).total)
    }

    /// Pl(evidence), which is ⊥ for impossible evidence.
    pub fn plausibility(&self, evidence: &Evidence) -> Result<A::Value, Error> {
        Ok(self.network.domain().sum(&self.compute_joint_with_evidence(&[], evidence)?))
    }

    /// The measure Pl(· | evidence) on the joint states of `variables`.
    ///
    /// For all the variables and no evidence, this is the one measure that the network represents.
    pub fn joint(&self, variables: &[usize], evidence: &Evidence) -> Result<Joint<A>, Error>
    where
        A: Clone,
    {
        let values = self.normalise(&self.compute_joint_with_evidence(variables, evidence)?)?;
        let variables = variables.iter().map(|&variable| self.network.nodes()[variable].variable.clone());
        Joint::new(self.network.domain().clone(), variables.collect(), values)
    }

    /// Pl(state | evidence) for each state of one variable.
    pub fn marginal(&self, variable: usize, evidence: &Evidence) -> Result<Vec<A::Value>, Error> {
        self.normalise(&self.compute_joint_with_evidence(&[variable], evidence)?)
    }

    /// The marginals of all the `targets`, at about three times the cost of one.
    pub fn marginals(&self, targets: &[usize], evidence: &Evidence) -> Result<Marginals<A::Value>, Error> {
        let (network, domain, nodes) =
            (self.network, self.network.domain(), self.validate_and_prune(targets, evidence)?);
        let plan = self.build_plan(network.build_scopes(&nodes, evidence), &[])?;
        let collected = CollectedMessages::new(domain, &plan, network.build_factors(&nodes, evidence));
        let total = domain.sum(&collected.total);
        let unit = domain.condition(&total, &total).ok_or(Error::ImpossibleEvidence)?;

        let table_of = |target| nodes.partition_point(|&node| node < target);
        let mut target_axes = vec![None; nodes.len()];
        for &target in targets.iter().filter(|target| !evidence.contains_key(target)) {
            target_axes[table_of(target)] = Some(network.axis(target));
        }
        let joints = collected.distribute(&target_axes);
        let values = targets.iter().map(|&target| match &joints[table_of(target)] {
            Some(joint) => self.normalise(joint),
            None => {
                let indicator = network.build_indicator(target, evidence[&target]);
                self.normalise(&indicator.iter().map(|value| domain.times(value, &unit)).collect::<Vec<_>>())
            }
        });
        Ok(Marginals { values: values.collect::<Result<_, _>>()?, evidence: total })
    }

    /// Returns a most plausible explanation of `evidence`.
    ///
    /// # Errors
    ///
    /// In addition to the errors of every query, returns [`Error::PartialOrder`] unless the domain is totally ordered.
    pub fn explanation(&self, evidence: &Evidence) -> Result<Explanation<A::Value>, Error> {
        let (network, domain) = (self.network, self.network.domain());
        if !domain.is_total() {
            return Err(Error::PartialOrder);
        }
        let given = self.plausibility(evidence)?;
        let (nodes, max_semiring): (Vec<_>, _) = ((0..network.nodes().len()).collect(), MaxSemiring(domain));
        let plan = self.build_plan(network.build_scopes(&nodes, evidence), &[])?;
        let collected = CollectedMessages::new(&max_semiring, &plan, network.build_factors(&nodes, evidence));
        let plausibility = domain.condition(&domain.sum(&collected.total), &given).ok_or(Error::ImpossibleEvidence)?;
        let mut states: Vec<_> = nodes.iter().map(|node| evidence.get(node).copied()).collect();
        collected.decode_maximiser(&mut states);
        Ok(Explanation { states: states.into_iter().flatten().collect(), plausibility })
    }
}
