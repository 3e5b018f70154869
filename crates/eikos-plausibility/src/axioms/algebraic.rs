//! Alg1–4: whether ⊕ and ⊗ exist on the values that occur, and their laws there.

use std::collections::BTreeMap;

use eikos_num::execution::checkpoint;

use super::Counterexample;
use super::conditional::Conditionals;
use super::event_table::subsets;
use crate::finite::Plausibility;

const BOTTOM: usize = 0;
const TOP: usize = 1;

/// The equivalence classes of the values Pl(U | V). ⊥ and ⊤ are shared by all conditions.
pub(super) struct ValueClasses<P: Plausibility> {
    space: Conditionals<P>,
    /// The class of each value, indexed by V and then U. The row is empty if V is not a valid condition.
    class_ids: Vec<Vec<usize>>,
    /// A representative of each class other than ⊥ and ⊤.
    values: Vec<P::Value>,
}

/// The result of an operation on each pair of classes that occurs, with three events at which it occurs.
type Operation = BTreeMap<(usize, usize), (usize, [usize; 3])>;

impl<P: Plausibility> Conditionals<P> {
    pub(super) fn classify_values(self) -> ValueClasses<P> {
        let (mut class_ids, mut values) = (vec![Vec::new(); self.given.len()], Vec::<P::Value>::new());
        for (v, conditional) in self.valid_conditions() {
            let (measure, extremes) = (&conditional.measure, [conditional.measure.bottom(), conditional.measure.top()]);
            for u in subsets(conditional.full_mask) {
                checkpoint();
                let is_equivalent = |other: &P::Value| measure.is_equivalent(conditional.value(u), other);
                let class_id = match class_ids[v].get(u & v) {
                    Some(&class_id) if is_equivalent(conditional.value(u & v)) => class_id,
                    _ => extremes.iter().chain(&values).position(is_equivalent).unwrap_or_else(|| {
                        values.push(conditional.value(u).clone());
                        values.len() + 1
                    }),
                };
                class_ids[v].push(class_id);
            }
        }
        ValueClasses { space: self, class_ids, values }
    }
}

impl<P: Plausibility> ValueClasses<P> {
    fn at_most(&self, a: usize, b: usize) -> bool {
        let is_between = a > TOP && b > TOP;
        a == b
            || a == BOTTOM
            || b == TOP
            || is_between && self.space.root.measure.at_most(&self.values[a - 2], &self.values[b - 2])
    }

    fn build_conflict(
        &self,
        reason: &'static str,
        letters: [&'static str; 6],
        first: [usize; 3],
        second: [usize; 3],
    ) -> Counterexample {
        let masks = [first, second].concat();
        self.space.root.build_counterexample::<6>(reason, std::array::from_fn(|index| (letters[index], masks[index])))
    }

    /// Tabulates `cases`, or returns a counterexample if two of them map one pair to different results.
    fn tabulate_operation(
        &self,
        cases: impl Iterator<Item = ((usize, usize), usize, [usize; 3])>,
        reason: &'static str,
        letters: [&'static str; 6],
    ) -> Result<Operation, Counterexample> {
        let mut table = Operation::new();
        for (pair, result, events) in cases {
            let &mut (earlier, first) = table.entry(pair).or_insert((result, events));
            if earlier != result {
                return Err(self.build_conflict(reason, letters, first, events));
            }
        }
        Ok(table)
    }

    pub fn tabulate_sums(&self) -> Result<Operation, Counterexample> {
        let all = self.space.root.full_mask;
        let cases = self.space.valid_conditions().flat_map(|(v, _)| {
            let (ids, pairs) =
                (&self.class_ids[v], subsets(all).flat_map(move |a| subsets(all & !a).map(move |b| (a, b))));
            pairs.map(move |(a, b)| ((ids[a], ids[b]), ids[a | b], [a, b, v]))
        });
        let reason = "Pl(A | V) = Pl(A' | V') and Pl(B | V) = Pl(B' | V'), and Pl(A ∪ B | V) ≠ Pl(A' ∪ B' | V')";
        self.tabulate_operation(cases, reason, ["A", "B", "V", "A'", "B'", "V'"])
    }

    pub fn tabulate_products(&self) -> Result<Operation, Counterexample> {
        let all = self.space.root.full_mask;
        let conditions = self.space.valid_conditions().flat_map(|(v, _)| subsets(all).map(move |b| (b, v)));
        let cases = conditions.flat_map(|(b, v)| {
            let (outer_ids, inner_ids) = (&self.class_ids[v], &self.class_ids[b & v]);
            inner_ids
                .iter()
                .enumerate()
                .map(move |(a, &class_id)| ((class_id, outer_ids[b]), outer_ids[a & b], [a, b, v]))
        });
        let reason =
            "Pl(A | B ∩ V) = Pl(A' | B' ∩ V') and Pl(B | V) = Pl(B' | V'), and Pl(A ∩ B | V) ≠ Pl(A' ∩ B' | V')";
        self.tabulate_operation(cases, reason, ["A", "B", "V", "A'", "B'", "V'"])
    }

    pub fn check_distributivity(&self) -> Result<(), Counterexample> {
        let (sums, products) = (self.tabulate_sums()?, self.tabulate_products()?);
        let mut multipliers = vec![Vec::new(); self.values.len() + 2];
        products.keys().for_each(|&(a, b)| multipliers[b].push(a));
        for (&(b, c), &(sum, first)) in &sums {
            checkpoint();
            for &a in &multipliers[sum] {
                let (whole, second) = products[&(a, sum)];
                let parts = products.get(&(a, b)).zip(products.get(&(a, c)));
                if parts.and_then(|(b, c)| sums.get(&(b.0, c.0))).is_some_and(|&(split, _)| split != whole) {
                    let reason =
                        "a ⊗ (b ⊕ c) ≠ (a ⊗ b) ⊕ (a ⊗ c) for a = Pl(A | U ∩ V'), b = Pl(B | V) and c = Pl(C | V)";
                    return Err(self.build_conflict(reason, ["B", "C", "V", "A", "U", "V'"], first, second));
                }
            }
        }
        Ok(())
    }

    pub fn check_cancellation(&self) -> Result<(), Counterexample> {
        let mut multiples = vec![Vec::new(); self.values.len() + 2];
        self.tabulate_products()?
            .into_iter()
            .for_each(|((a, c), (product, events))| multiples[c].push((a, product, events)));
        for cases in &multiples[TOP..] {
            for &(a, small, first) in cases {
                checkpoint();
                if let Some(&(.., second)) =
                    cases.iter().find(|&&(b, large, _)| self.at_most(small, large) && !self.at_most(a, b))
                {
                    let reason = "Pl(B | V) = Pl(B' | V') ≠ ⊥ and Pl(A ∩ B | V) ≤ Pl(A' ∩ B' | V'), and not Pl(A | B ∩ V) ≤ Pl(A' | B' ∩ V')";
                    return Err(self.build_conflict(reason, ["A", "B", "V", "A'", "B'", "V'"], first, second));
                }
            }
        }
        Ok(())
    }
}
