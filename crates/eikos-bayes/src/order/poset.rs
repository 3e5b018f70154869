//! Splits a formula about an order into disjoint partial orders, by Shannon expansion.

use eikos_solve::find_connected_components;
use eikos_space::Region;

use super::recognition::OrderFormula;
use super::{NotApplicable, Variable};
use crate::region::{list_leaves, replace_leaves};

const MAX_NODE_COUNT: usize = 4096;
/// The maximum number of branches of the expansion, times their number of nodes.
const MAX_EXPANSION_SIZE: usize = 20_000;

/// A strict partial order: for each node, the bit set of all the nodes below it.
#[derive(Clone)]
pub struct Poset(Vec<Vec<u64>>);

/// The variables of a connected order, and the edges of its Hasse diagram, each from the lesser to the greater.
pub type HasseDiagram = (Vec<Variable>, Vec<(usize, usize)>);

fn contains(set: &[u64], node: usize) -> bool {
    set[node / 64] >> (node % 64) & 1 == 1
}

fn insert_all(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

impl Poset {
    fn is_less(&self, lesser: usize, greater: usize) -> bool {
        contains(&self.0[greater], lesser)
    }

    /// Adds `lesser` < `greater` and its consequences. Returns false if that would make a cycle.
    fn add_relation(&mut self, (lesser, greater): (usize, usize)) -> bool {
        if lesser == greater || self.is_less(greater, lesser) {
            return false;
        }
        let mut below = self.0[lesser].clone();
        below[lesser / 64] |= 1 << (lesser % 64);
        for (node, set) in self.0.iter_mut().enumerate() {
            if node == greater || contains(set, greater) {
                insert_all(set, &below);
            }
        }
        true
    }

    /// The variables directly below `node`, with neither a variable nor a constant in between.
    fn list_covered(&self, node: usize, variable_count: usize) -> impl Iterator<Item = usize> {
        let mut indirect = vec![0; self.0[node].len()];
        (0..self.0.len())
            .filter(|&other| self.is_less(other, node))
            .for_each(|other| insert_all(&mut indirect, &self.0[other]));
        (0..variable_count).filter(move |&other| self.is_less(other, node) && !contains(&indirect, other))
    }

    /// Splits the variables of `formula` into independent groups, with the constants as their bounds.
    pub fn split_components(&self, formula: &OrderFormula) -> Vec<HasseDiagram> {
        let count = formula.parameters.len();
        let edges =
            (0..count).flat_map(|greater| self.list_covered(greater, count).map(move |lesser| (lesser, greater)));
        let (edges, mut incident_edges) = (Vec::from_iter(edges), vec![Vec::new(); count]);
        for (index, &(lesser, greater)) in edges.iter().enumerate() {
            incident_edges[lesser].push(index);
            incident_edges[greater].push(index);
        }
        let create_variable = |&node: &usize| {
            let constants = || formula.constants.iter().zip(count..self.0.len());
            Variable {
                a: formula.parameters[node].0.clone(),
                b: formula.parameters[node].1.clone(),
                lower_bound: constants()
                    .rfind(|&(_, constant)| self.is_less(constant, node))
                    .map(|(value, _)| value.clone()),
                upper_bound: constants()
                    .find(|&(_, constant)| self.is_less(node, constant))
                    .map(|(value, _)| value.clone()),
            }
        };
        let create_diagram = |members: Vec<usize>| {
            let renumber = |(lesser, greater): &(usize, usize)| {
                members.binary_search(lesser).ok().zip(members.binary_search(greater).ok())
            };
            (members.iter().map(create_variable).collect(), edges.iter().filter_map(renumber).collect())
        };
        find_connected_components(incident_edges).into_iter().map(create_diagram).collect()
    }
}

/// Returns disjoint partial orders whose union is `formula`, apart from ties.
pub fn split_into_posets(formula: &OrderFormula) -> Result<Vec<Poset>, NotApplicable> {
    let node_count = formula.parameters.len() + formula.constants.len();
    if node_count > MAX_NODE_COUNT {
        return Err(NotApplicable);
    }
    let mut root = Poset(vec![vec![0; node_count.div_ceil(64)]; node_count]);
    for constant in formula.parameters.len() + 1..node_count {
        root.add_relation((constant - 1, constant));
    }
    let (mut pending, mut posets, mut size) = (vec![(root, formula.region.clone())], Vec::new(), node_count);
    while let Some((mut poset, region)) = pending.pop() {
        let region = replace_leaves(&region, |leaf, _| {
            let (lesser, greater) = formula.comparisons[leaf];
            let holds = poset.is_less(lesser, greater);
            (holds || poset.is_less(greater, lesser)).then(|| Region::constant(holds))
        });
        let required: Vec<_> = region.conjuncts().iter().filter_map(|part| formula.comparisons.get(part)).collect();
        if let Some(holds) = region.as_constant() {
            posets.extend(holds.then_some(poset));
        } else if !required.is_empty() {
            pending.extend(required.into_iter().all(|&pair| poset.add_relation(pair)).then_some((poset, region)));
        } else {
            let (first, second) = formula.comparisons[&list_leaves(&region)[0].0];
            size += node_count;
            if size > MAX_EXPANSION_SIZE {
                return Err(NotApplicable);
            }
            for pair in [(first, second), (second, first)] {
                let mut branch = poset.clone();
                pending.extend(branch.add_relation(pair).then(|| (branch, region.clone())));
            }
        }
    }
    Ok(posets)
}
