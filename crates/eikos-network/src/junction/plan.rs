//! The part of a junction tree that one query needs, with the size of every table.

use super::order::MAX_CLIQUE_ENTRIES;
use crate::factor::{Axis, count_entries};

/// A clique multiplies its inputs, one after another, and sums out the variables that occur nowhere else.
pub(super) struct Clique {
    /// Indices of factors, smallest first.
    pub inputs: Vec<usize>,
    /// The axes of the product of the first input, of the first two, and so on.
    pub products: Vec<Vec<Axis>>,
}

/// Factors are numbered: first the network's tables, then the message of each clique in turn. The last is the root's.
pub(super) struct Plan {
    pub scopes: Vec<Vec<Axis>>,
    pub cliques: Vec<Clique>,
}

impl Plan {
    /// Eliminates all variables but `kept_axes` in `order`. The error is the size of a clique above
    /// [`MAX_CLIQUE_ENTRIES`].
    pub fn new(scopes: Vec<Vec<Axis>>, order: &[usize], kept_axes: &[Axis]) -> Result<Self, f64> {
        // For each variable, the factors that hold it, and how many of those no clique has used yet.
        let mut factors_by_variable = vec![Vec::new(); order.len()];
        for (factor, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|axis| factors_by_variable[axis.variable].push(factor));
        }
        let mut unused_counts: Vec<_> = factors_by_variable.iter().map(Vec::len).collect();
        let mut is_used = vec![false; scopes.len()];
        let mut plan = Self { scopes, cliques: Vec::new() };
        let is_kept = |variable| kept_axes.iter().any(|axis| axis.variable == variable);
        for &variable in order.iter().filter(|&&variable| !is_kept(variable)) {
            let mut inputs = std::mem::take(&mut factors_by_variable[variable]);
            inputs.retain(|&factor| !std::mem::replace(&mut is_used[factor], true));
            if inputs.is_empty() {
                continue;
            }
            inputs.iter().flat_map(|&factor| &plan.scopes[factor]).for_each(|axis| unused_counts[axis.variable] -= 1);
            let mut separator = plan.add_clique(inputs)?;
            separator.retain(|axis| unused_counts[axis.variable] > 0 || is_kept(axis.variable));
            for axis in &separator {
                unused_counts[axis.variable] += 1;
                factors_by_variable[axis.variable].push(plan.scopes.len());
            }
            plan.scopes.push(separator);
            is_used.push(false);
        }
        plan.add_clique((0..is_used.len()).filter(|&factor| !is_used[factor]).collect())?;
        plan.scopes.push(kept_axes.to_vec());
        Ok(plan)
    }

    /// Returns the axes of the new clique.
    fn add_clique(&mut self, mut inputs: Vec<usize>) -> Result<Vec<Axis>, f64> {
        inputs.sort_by_cached_key(|&factor| count_entries(&self.scopes[factor]).to_bits());
        let (mut axes, mut products) = (Vec::new(), Vec::new());
        for &factor in &inputs {
            axes.extend(&self.scopes[factor]);
            axes.sort_unstable();
            axes.dedup();
            if count_entries(&axes) > MAX_CLIQUE_ENTRIES {
                return Err(count_entries(&axes));
            }
            products.push(axes.clone());
        }
        self.cliques.push(Clique { inputs, products });
        Ok(axes)
    }

    /// The number of the network's tables.
    pub fn table_count(&self) -> usize {
        self.scopes.len() - self.cliques.len()
    }

    /// Bounds the number of values in memory at once: all messages, plus the working set of the largest clique.
    pub fn peak_entries(&self) -> f64 {
        let messages: f64 = self.scopes[self.table_count()..].iter().map(|scope| count_entries(scope)).sum();
        let working = self.cliques.iter().zip(&self.scopes[self.table_count()..]).map(|(clique, separator)| {
            let products: f64 = clique.products.iter().rev().skip(1).map(|axes| count_entries(axes)).sum();
            let inputs: f64 = clique.inputs.iter().map(|&factor| count_entries(&self.scopes[factor])).sum();
            let eliminated = clique.products.last().map_or(1.0, |axes| count_entries(axes) / count_entries(separator));
            2.0 * (products + eliminated) + inputs
        });
        messages + working.fold(0.0, f64::max)
    }
}
