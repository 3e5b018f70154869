//! Sparse LDLᵀ factorisation of the matrix [[H, Aᵀ], [A, −δ]] of an interior-point method, where δ is diagonal.
//!
//! Every iteration has the same sparsity pattern, so the minimum-degree ordering and the destination of each update are
//! computed once, and the numeric phase has no branch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Mul, SubAssign};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The maximum number of multiply-adds in one factorisation.
const MAX_UPDATE_COUNT: usize = 4_000_000;

/// Most nodes have at most this many neighbours, so that their maps never grow.
const INITIAL_DEGREE: usize = 7;

/// A node is a variable, or a row offset by the number of variables. A slot is an index into the matrix's values: first
/// the diagonal by node, then the other entries, then the fill-in.
pub struct Elimination {
    /// Each pivot's node, with the end of its column in `columns`.
    pivots: Vec<(u32, u32)>,
    /// The node and the slot of each entry below a pivot.
    columns: Vec<(u32, u32)>,
    /// The slot that each update changes, in order.
    destinations: Vec<u32>,
    /// The number of slots.
    pub slot_count: usize,
}

impl Elimination {
    /// Orders the matrix that has a non-zero at each of the distinct pairs of nodes in `entries`. Returns `None` if a
    /// factorisation would take more than four million multiply-adds.
    pub fn new(variable_count: usize, row_count: usize, entries: impl Iterator<Item = (u32, u32)>) -> Option<Self> {
        let node_count = variable_count + row_count;
        let mut neighbours =
            Vec::from_iter((0..node_count).map(|_| FxHashMap::with_capacity_and_hasher(INITIAL_DEGREE, FxBuildHasher)));
        let mut slot_count = node_count as u32;
        for (first, second) in entries {
            neighbours[first as usize].insert(second, slot_count);
            neighbours[second as usize].insert(first, slot_count);
            slot_count += 1;
        }
        // A row enters the queue once a neighbour is eliminated, since its pivot is only −δ until then.
        let mut queue: BinaryHeap<_> =
            (0..variable_count).map(|node| Reverse((neighbours[node].len(), node))).collect();
        let mut is_eliminated = vec![false; node_count];
        let (mut pivots, mut columns, mut destinations) = (Vec::with_capacity(node_count), Vec::new(), Vec::new());
        while let Some(Reverse((degree, pivot))) = queue.pop() {
            if is_eliminated[pivot] || degree != neighbours[pivot].len() {
                continue;
            }
            if destinations.len() + degree * (degree + 1) / 2 > MAX_UPDATE_COUNT {
                return None;
            }
            is_eliminated[pivot] = true;
            let start = columns.len();
            columns.extend(std::mem::take(&mut neighbours[pivot]));
            let column = &mut columns[start..];
            column.sort_unstable();
            for (position, &(node, _)) in column.iter().enumerate() {
                neighbours[node as usize].remove(&(pivot as u32));
                for &(other, _) in &column[..position] {
                    let slot = *neighbours[node as usize].entry(other).or_insert(slot_count);
                    if slot == slot_count {
                        neighbours[other as usize].insert(node, slot);
                        slot_count += 1;
                    }
                    destinations.push(slot);
                }
                destinations.push(node);
            }
            queue.extend(column.iter().map(|&(node, _)| Reverse((neighbours[node as usize].len(), node as usize))));
            pivots.push((pivot as u32, columns.len() as u32));
        }
        Some(Self { pivots, columns, destinations, slot_count: slot_count as usize })
    }

    /// The multiply-adds in one factorisation and solve.
    pub fn count_operations(&self) -> usize {
        self.destinations.len() + 3 * self.columns.len()
    }

    /// Overwrites `solution`, which holds the right-hand side, and destroys `values`. `invert` gives the inverse of
    /// the pivot of a node.
    #[inline(always)]
    pub fn solve<T: Copy + Mul<Output = T> + SubAssign>(
        &self,
        values: &mut [T],
        solution: &mut [T],
        mut invert: impl FnMut(usize, T) -> T,
    ) {
        let (mut start, mut destinations) = (0, &self.destinations[..]);
        for &(pivot, end) in &self.pivots {
            let (pivot, column) = (pivot as usize, &self.columns[start..end as usize]);
            let (inverse, right_side) = (invert(pivot, values[pivot]), solution[pivot]);
            values[pivot] = inverse;
            for (position, &(node, slot)) in column.iter().enumerate() {
                let multiplier = values[slot as usize] * inverse;
                solution[node as usize] -= multiplier * right_side;
                let (current, rest) = destinations.split_at(position + 1);
                for (&destination, &(_, other_slot)) in current.iter().zip(column) {
                    let update = multiplier * values[other_slot as usize];
                    values[destination as usize] -= update;
                }
                destinations = rest;
            }
            start = end as usize;
        }
        for (index, &(pivot, end)) in self.pivots.iter().enumerate().rev() {
            let start = index.checked_sub(1).map_or(0, |previous| self.pivots[previous].1);
            let mut sum = solution[pivot as usize];
            for &(node, slot) in &self.columns[start as usize..end as usize] {
                sum -= values[slot as usize] * solution[node as usize];
            }
            solution[pivot as usize] = sum * values[pivot as usize];
        }
    }
}
