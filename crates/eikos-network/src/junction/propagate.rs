//! Shafer–Shenoy message passing, towards the root and back. It needs no division.

use std::cmp::Ordering;

use super::plan::{Clique, Plan};
use crate::Algebra;
use crate::factor::{Axis, Factor, decode_index};

/// A plan with its tables, and the messages sent towards the root.
pub(super) struct CollectedMessages<'a, A: Algebra> {
    domain: &'a A,
    plan: &'a Plan,
    factors: Vec<Factor<'a, A::Value>>,
    /// The ⊕ of the product of all tables, over the variables that the plan does not keep.
    pub total: Vec<A::Value>,
}

impl<'a, A: Algebra> CollectedMessages<'a, A> {
    pub fn new(domain: &'a A, plan: &'a Plan, tables: Vec<Factor<'a, A::Value>>) -> Self {
        let mut this = Self { domain, plan, factors: tables, total: Vec::new() };
        for (clique, separator) in plan.cliques.iter().zip(&plan.scopes[plan.table_count()..]) {
            let unit = Factor::unit(domain);
            let last = clique.inputs.last().map_or(&unit, |&factor| &this.factors[factor]);
            let message =
                this.compute_prefix_products(clique).last().unwrap_or(&unit).contract(last, separator, domain);
            this.factors.push(message);
        }
        this.total = this.factors.pop().map(Factor::into_values).unwrap_or_default();
        this
    }

    /// For each input of a clique, the product of those before it.
    fn compute_prefix_products(&self, clique: &Clique) -> Vec<Factor<'_, A::Value>> {
        let mut prefixes = vec![Factor::unit(self.domain)];
        for (i, &factor) in clique.inputs.iter().enumerate().take(clique.inputs.len().saturating_sub(1)) {
            let factor = &self.factors[factor];
            let product = if i == 0 {
                factor.slice(|_| None)
            } else {
                prefixes[i].contract(factor, &clique.products[i], self.domain)
            };
            prefixes.push(product);
        }
        prefixes
    }

    /// For each table that is given an axis, the ⊕ over every other variable of the product of all tables.
    pub fn distribute(mut self, target_axes: &[Option<Axis>]) -> Vec<Option<Vec<A::Value>>> {
        let (domain, plan) = (self.domain, self.plan);
        let mut is_needed: Vec<_> = target_axes.iter().map(Option::is_some).collect();
        for clique in &plan.cliques {
            is_needed.push(clique.inputs.iter().any(|&factor| is_needed[factor]));
        }
        // The message from the parent clique, for the separator of each upward message.
        let mut downward_messages = vec![None; plan.scopes.len() - 1];
        downward_messages.push(Some(Factor::unit(domain)));
        let mut marginals = vec![None; target_axes.len()];
        for clique in plan.cliques.iter().rev() {
            let Some(mut suffix_product) = downward_messages.pop().flatten() else { continue };
            let first = clique.inputs.iter().position(|&factor| is_needed[factor]).unwrap_or(clique.inputs.len());
            let mut prefixes = self.compute_prefix_products(clique);
            for (i, &input) in clique.inputs.iter().enumerate().skip(first).rev() {
                let (Some(prefix_product), factor) = (prefixes.pop(), &self.factors[input]) else { break };
                if is_needed[input] {
                    let downward_message = suffix_product.contract(&prefix_product, &plan.scopes[input], domain);
                    match target_axes.get(input) {
                        Some(axis) => {
                            marginals[input] =
                                Some(downward_message.contract(factor, axis.as_slice(), domain).into_values())
                        }
                        None => downward_messages[input] = Some(downward_message),
                    }
                }
                if i > first {
                    suffix_product = suffix_product.contract(factor, &clique.products[i - 1], domain);
                }
            }
            drop(prefixes);
            clique.inputs.iter().for_each(|&input| self.factors[input] = Factor::unit(domain));
        }
        marginals
    }

    /// Where ⊕ is the maximum, gives each eliminated variable its state in a combination that attains the total.
    pub fn decode_maximiser(&self, states: &mut [Option<usize>]) {
        for clique in self.plan.cliques.iter().rev() {
            let mut free = clique.products.last().cloned().unwrap_or_default();
            free.retain(|axis| states[axis.variable].is_none());
            let product = clique.inputs.iter().fold(Factor::unit(self.domain), |product, &input| {
                product.contract(&self.factors[input].slice(|variable| states[variable]), &free, self.domain)
            });
            let values = product.into_values();
            let better =
                |i: usize, best: usize| self.domain.compare(&values[i], &values[best]) == Some(Ordering::Greater);
            let best = (1..values.len()).fold(0, |best, i| if better(i, best) { i } else { best });
            for (axis, state) in free.iter().zip(decode_index(best, free.iter().map(|axis| axis.width))) {
                states[axis.variable] = Some(state);
            }
        }
    }
}

/// A totally ordered domain with its ⊕ replaced by the maximum. ⊗ distributes over that because it is monotone.
pub(super) struct MaxSemiring<'a, A>(pub &'a A);

impl<A: Algebra> Algebra for MaxSemiring<'_, A> {
    type Value = A::Value;

    fn bottom(&self) -> A::Value {
        self.0.bottom()
    }

    fn top(&self) -> A::Value {
        self.0.top()
    }

    fn plus(&self, a: &A::Value, b: &A::Value) -> A::Value {
        if self.compare(a, b) == Some(Ordering::Less) { b.clone() } else { a.clone() }
    }

    fn times(&self, a: &A::Value, b: &A::Value) -> A::Value {
        self.0.times(a, b)
    }

    fn condition(&self, joint: &A::Value, given: &A::Value) -> Option<A::Value> {
        self.0.condition(joint, given)
    }

    fn compare(&self, a: &A::Value, b: &A::Value) -> Option<Ordering> {
        self.0.compare(a, b)
    }
}
