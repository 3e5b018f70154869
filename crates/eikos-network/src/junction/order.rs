//! Choosing the order in which variables are eliminated, which fixes the cliques of the junction tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use eikos_num::execution::checkpoint;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::factor::Axis;

/// A clique with more entries than this is never computed, so the search stops at the first.
pub(super) const MAX_CLIQUE_ENTRIES: f64 = 1e18;
/// One step of the search takes about as long as this many entries of a clique.
const STEP_COST: f64 = 3.0;
const MAX_TRIALS: u64 = 64;
/// A variable of higher degree gets the worst score, because counting its fill edges takes quadratic time.
const MAX_SCORED_DEGREE: usize = 64;

/// Tries greedy orders until the search costs more than the best tree so far. Variables that are in no scope, or that
/// remained when the search stopped, come last.
pub(super) fn find_elimination_order(widths: &[usize], scopes: &[Vec<Axis>]) -> Vec<usize> {
    let mut neighbours = vec![FxHashSet::default(); widths.len()];
    for scope in scopes {
        for a in scope {
            neighbours[a.variable].extend(scope.iter().map(|b| b.variable).filter(|&b| b != a.variable));
        }
    }
    let (mut best, mut min_cost, mut steps) = (Vec::new(), f64::INFINITY, 0);
    for trial in 0..MAX_TRIALS {
        let mut graph = Graph { widths, neighbours: neighbours.clone(), trial, steps: 0 };
        let (order, cost) = graph.eliminate_all(min_cost);
        if cost < min_cost {
            (best, min_cost) = (order, cost);
        }
        steps += graph.steps;
        if steps as f64 * STEP_COST > min_cost.min(3e8) / 2.0 {
            break;
        }
    }
    let ordered: FxHashSet<_> = best.iter().copied().collect();
    best.extend((0..widths.len()).filter(|variable| !ordered.contains(variable)));
    best
}

/// The moral graph during elimination.
struct Graph<'a> {
    widths: &'a [usize],
    neighbours: Vec<FxHashSet<usize>>,
    trial: u64,
    steps: usize,
}

impl Graph<'_> {
    /// Returns a greedy order and the total size of its cliques. It stops early once that exceeds `bound`.
    fn eliminate_all(&mut self, bound: f64) -> (Vec<usize>, f64) {
        let count = self.widths.len();
        let mut scores: Vec<_> = (0..count).map(|variable| Some(self.score_variable(variable))).collect();
        let mut queue: BinaryHeap<_> = scores.iter().copied().zip(0..count).map(Reverse).collect();
        let (mut order, mut cost) = (Vec::new(), 0.0);
        while let Some(Reverse((score, variable))) = queue.pop() {
            if scores[variable] != score {
                continue;
            }
            scores[variable] = None;
            order.push(variable);
            let size = self.clique_size(variable);
            cost += size;
            if cost > bound || size > MAX_CLIQUE_ENTRIES {
                break;
            }
            for changed in self.eliminate(variable) {
                let score = Some(self.score_variable(changed));
                if std::mem::replace(&mut scores[changed], score) != score {
                    queue.push(Reverse((score, changed)));
                }
            }
        }
        (order, cost)
    }

    fn clique_size(&self, variable: usize) -> f64 {
        self.neighbours[variable].iter().chain([&variable]).map(|&v| self.widths[v] as f64).product()
    }

    /// Lower is better. Trials cycle through min-fill, weighted min-fill and min-weight, with noise from the fourth on.
    fn score_variable(&mut self, variable: usize) -> (u64, u64) {
        let adjacent = &self.neighbours[variable];
        if adjacent.len() > MAX_SCORED_DEGREE {
            return (u64::MAX, adjacent.len() as u64);
        }
        self.steps += adjacent.len() * adjacent.len() / 2 + 20;
        let fill_edges = find_fill_edges(&self.neighbours, adjacent);
        let size = self.clique_size(variable);
        let score = match self.trial % 3 {
            0 => fill_edges.count() as f64,
            1 => fill_edges.map(|(a, b)| self.widths[a] as f64 * self.widths[b] as f64).sum(),
            _ => size * f64::from(fill_edges.count() > 0),
        };
        let noise =
            if self.trial < 3 { 0 } else { FxBuildHasher.hash_one((self.trial, variable, adjacent.len())) % 251 };
        // The bits of non-negative floats are in the floats' order.
        ((score * (1.0 + noise as f64 / 500.0)).to_bits(), size.to_bits())
    }

    /// Removes a variable and links its neighbours. Returns the variables whose scores may have changed.
    fn eliminate(&mut self, variable: usize) -> Vec<usize> {
        checkpoint();
        let adjacent = std::mem::take(&mut self.neighbours[variable]);
        let mut changed: Vec<_> = adjacent.iter().copied().collect();
        for &neighbour in &adjacent {
            self.neighbours[neighbour].remove(&variable);
        }
        for (a, b) in find_fill_edges(&self.neighbours, &adjacent).collect::<Vec<_>>() {
            changed.extend(self.neighbours[a].intersection(&self.neighbours[b]));
            self.neighbours[a].insert(b);
            self.neighbours[b].insert(a);
        }
        self.steps += changed.len() + 20;
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}

/// Returns the pairs in `adjacent` that have no edge.
fn find_fill_edges(
    neighbours: &[FxHashSet<usize>],
    adjacent: &FxHashSet<usize>,
) -> impl Iterator<Item = (usize, usize)> {
    let pairs = adjacent.iter().flat_map(|&a| adjacent.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
    pairs.filter(|(a, b)| !neighbours[*a].contains(b))
}
