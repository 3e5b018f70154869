//! Pl3–5 and the KLM rules.

use std::cell::OnceCell;

use super::Counterexample;
use super::event_table::{EventTable, subsets};
use crate::finite::Plausibility;

type MaybeCounterexample = Option<Counterexample>;

impl<P: Plausibility> EventTable<P> {
    /// Returns the test Pl(U) > Pl(V) for disjoint U and V. Each of the 3ⁿ pairs is compared at most once.
    fn memoise_exceeds(&self) -> impl Fn(usize, usize) -> bool {
        let ternary =
            |mask: usize| (0..usize::BITS - mask.leading_zeros()).rev().fold(0, |n, bit| 3 * n + (mask >> bit & 1));
        let ternary_indices: Vec<usize> = subsets(self.full_mask).map(ternary).collect();
        let cache = vec![OnceCell::new(); 2 * ternary_indices[self.full_mask] + 1];
        move |u, v| {
            *cache[ternary_indices[u] + 2 * ternary_indices[v]]
                .get_or_init(|| self.at_most(v, u) && !self.at_most(u, v))
        }
    }

    /// Returns the test B(U | V).
    fn memoise_beliefs(&self) -> impl Fn(usize, usize) -> bool {
        let (exceeds, bottoms) = (self.memoise_exceeds(), self.bottom_mask());
        move |u, v| bottoms[v] || exceeds(u & v, v & !u)
    }

    fn bottom_mask(&self) -> Vec<bool> {
        subsets(self.full_mask).map(|u| self.is_bottom(u)).collect()
    }

    pub(super) fn check_pl3(&self) -> MaybeCounterexample {
        let (u, v) = self.covering_pairs().find(|&(u, v)| !self.at_most(u, v))?;
        Some(self.build_counterexample("U ⊆ V, and not Pl(U) ≤ Pl(V)", [("U", u), ("V", v)]))
    }

    pub(super) fn check_pl4(&self) -> MaybeCounterexample {
        let exceeds = self.memoise_exceeds();
        let pairs = subsets(self.full_mask).flat_map(|b| subsets(self.full_mask & !b).map(move |c| (b, c)));
        let mut triples = pairs.flat_map(|(b, c)| subsets(self.full_mask & !b & !c).map(move |a| (a, b, c)));
        let (a, b, c) = triples.find(|&(a, b, c)| exceeds(a | b, c) && exceeds(a | c, b) && !exceeds(a, b | c))?;
        let reason = "Pl(A ∪ B) > Pl(C) and Pl(A ∪ C) > Pl(B), and not Pl(A) > Pl(B ∪ C)";
        Some(self.build_counterexample(reason, [("A", a), ("B", b), ("C", c)]))
    }

    pub(super) fn check_pl5(&self) -> MaybeCounterexample {
        let bottoms = self.bottom_mask();
        let null = subsets(self.full_mask).filter(|&u| bottoms[u]);
        let (u, v) = null.clone().find_map(|u| Some((u, null.clone().find(|v| !bottoms[u | v])?)))?;
        Some(self.build_counterexample("Pl(U) = Pl(V) = ⊥, and Pl(U ∪ V) ≠ ⊥", [("U", u), ("V", v)]))
    }

    pub(super) fn check_reflexivity(&self) -> MaybeCounterexample {
        let v = subsets(self.full_mask).find(|&v| !self.is_bottom(v) && (!self.at_most(0, v) || self.at_most(v, 0)))?;
        Some(self.build_counterexample("not B(V | V)", [("V", v)]))
    }

    /// Finds V, U and U' such that U is believed given V, U' is among its `candidates`, and `violates` is true. A
    /// belief given V depends only on U ∩ V.
    fn find_counterexample<I: Iterator<Item = usize>>(
        &self,
        reason: &'static str,
        candidates: impl Fn(usize, usize) -> I,
        violates: impl Fn(&dyn Fn(usize, usize) -> bool, [usize; 3]) -> bool,
    ) -> MaybeCounterexample {
        let believes = self.memoise_beliefs();
        let mut believed =
            subsets(self.full_mask).flat_map(|v| subsets(v).map(move |u| (u, v))).filter(|&(u, v)| believes(u, v));
        believed.find_map(|(u, v)| {
            let other = candidates(u, v).find(|&other| violates(&believes, [u, other, v]))?;
            Some(self.build_counterexample(reason, [("U", u), ("U'", other), ("V", v)]))
        })
    }

    pub(super) fn check_right_weakening(&self) -> MaybeCounterexample {
        let supersets = |u: usize, v: usize| subsets(v & !u).map(move |extra| u | extra);
        self.find_counterexample("B(U | V) and U ⊆ U', and not B(U' | V)", supersets, |b, [_, other, v]| !b(other, v))
    }

    pub(super) fn check_conjunction(&self) -> MaybeCounterexample {
        let reason = "B(U | V) and B(U' | V), and not B(U ∩ U' | V)";
        self.find_counterexample(reason, |_, v| subsets(v), |b, [u, other, v]| b(other, v) && !b(u & other, v))
    }

    pub(super) fn check_cautious_monotony(&self) -> MaybeCounterexample {
        let reason = "B(U | V) and B(U' | V), and not B(U | V ∩ U')";
        self.find_counterexample(reason, |_, v| subsets(v), |b, [u, other, v]| b(other, v) && !b(u, v & other))
    }

    pub(super) fn check_disjunction(&self) -> MaybeCounterexample {
        let believes = self.memoise_beliefs();
        subsets(self.full_mask).flat_map(|v| (0..v).map(move |other| (v, other))).find_map(|(v, other)| {
            let u = subsets(v | other).find(|&u| believes(u, v) && believes(u, other) && !believes(u, v | other))?;
            Some(self.build_counterexample(
                "B(U | V) and B(U | V'), and not B(U | V ∪ V')",
                [("U", u), ("V", v), ("V'", other)],
            ))
        })
    }
}
