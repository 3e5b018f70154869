//! The simplex method in floats. Its results are not trusted.

use eikos_num::execution::checkpoint;

use super::row::Row;

const FEASIBILITY_TOLERANCE: f64 = 1e-13;
const MIN_PIVOT: f64 = 1e-9;
const MIN_REDUCED_COST: f64 = 1e-11;

/// Each basic variable as a combination of the non-basic ones, with the constant in the last column.
///
/// Variable `size + k` is the slack of row k.
#[derive(Clone, Debug)]
pub(super) struct Tableau {
    pub size: usize,
    pub nonbasic: Vec<usize>,
    basic: Vec<usize>,
    rows: Vec<Vec<f64>>,
    /// Marks the slacks of equalities, which never re-enter the basis.
    is_fixed: Vec<bool>,
}

/// Returns a deterministic pseudo-random number in [1, 2).
fn perturbation_factor(index: usize) -> f64 {
    1.0 + ((index * index + 1) as f64 * 0.618_033_988_749_895).fract()
}

fn add_multiple(entries: &mut [f64], factor: f64, other: &[f64]) {
    entries.iter_mut().zip(other).for_each(|(a, b)| *a += factor * b);
}

fn argmax(scores: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

impl Tableau {
    pub fn new(size: usize) -> Self {
        Self { size, nonbasic: (0..size).collect(), basic: Vec::new(), rows: Vec::new(), is_fixed: vec![false; size] }
    }

    /// Rewrites `row` over the non-basic variables.
    fn eliminate_basic(&self, row: &Row) -> Vec<f64> {
        let (coefficients, constant) = row.to_dense_floats(self.size);
        let coefficient_of = |variable: &usize| coefficients.get(*variable).copied().unwrap_or(0.0);
        let mut entries: Vec<_> = self.nonbasic.iter().map(coefficient_of).chain([constant]).collect();
        for (factor, other) in
            self.basic.iter().map(coefficient_of).zip(&self.rows).filter(|(factor, _)| *factor != 0.0)
        {
            add_multiple(&mut entries, factor, other);
        }
        entries
    }

    pub fn add(&mut self, row: &Row, perturbation: f64) {
        checkpoint();
        let mut entries: Vec<_> = self.eliminate_basic(row).into_iter().map(|a| -a).collect();
        if !row.is_equality {
            entries[self.size] += perturbation * perturbation_factor(self.is_fixed.len());
        }
        let sizes = self
            .pivotable_columns()
            .map(|column| (column, entries[column].abs()))
            .filter(|(_, size)| *size > MIN_PIVOT);
        let entering = argmax(sizes).filter(|_| row.is_equality);
        self.basic.push(self.is_fixed.len());
        self.is_fixed.push(row.is_equality);
        self.rows.push(entries);
        if let Some(column) = entering {
            self.pivot(self.rows.len() - 1, column, &mut []);
        }
    }

    fn pivotable_columns(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.size).filter(|&column| !self.is_fixed[self.nonbasic[column]])
    }

    fn pivot(&mut self, leaving: usize, column: usize, costs: &mut [f64]) {
        let mut pivot_row = std::mem::take(&mut self.rows[leaving]);
        let pivot = std::mem::replace(&mut pivot_row[column], -1.0);
        pivot_row.iter_mut().for_each(|a| *a /= -pivot);
        for entries in self.rows.iter_mut().map(Vec::as_mut_slice).chain([costs]) {
            if let Some(factor) = entries.get_mut(column).map(std::mem::take).filter(|factor| *factor != 0.0) {
                add_multiple(entries, factor, &pivot_row);
            }
        }
        self.rows[leaving] = pivot_row;
        std::mem::swap(&mut self.basic[leaving], &mut self.nonbasic[column]);
    }

    fn max_iterations(&self) -> usize {
        100 + 30 * (self.size + self.rows.len())
    }

    /// Seeks a feasible basis. Returns `Some(None)` on success, a basic variable that cannot reach zero if the system
    /// appears infeasible, and `None` at the iteration limit.
    pub fn run_dual_simplex(&mut self) -> Option<Option<usize>> {
        let mut costs: Vec<_> = (0..=self.size).map(perturbation_factor).collect();
        for _ in 0..self.max_iterations() {
            checkpoint();
            let infeasible_rows = self.rows.iter().enumerate();
            let infeasible_rows = infeasible_rows.filter(|(index, entries)| {
                entries[self.size] < -FEASIBILITY_TOLERANCE && !self.is_fixed[self.basic[*index]]
            });
            let steepness =
                |entries: &[f64]| entries[self.size].powi(2) / (1.0 + entries.iter().map(|a| a * a).sum::<f64>());
            let Some(leaving) = argmax(infeasible_rows.map(|(index, entries)| (index, steepness(entries)))) else {
                return Some(None);
            };
            let entries = &self.rows[leaving];
            let candidates = self.pivotable_columns().filter(|&column| entries[column] > MIN_PIVOT);
            match argmax(
                candidates.map(|column| (column, -(costs[column].max(0.0) + MIN_REDUCED_COST) / entries[column])),
            ) {
                Some(column) => self.pivot(leaving, column, &mut costs),
                None => return Some(Some(self.basic[leaving])),
            }
        }
        None
    }

    /// From a feasible basis, seeks an optimal one by steepest-edge pricing. `None` if unbounded or at the iteration
    /// limit.
    pub fn run_primal_simplex(&mut self, objective: &Row) -> Option<()> {
        let mut reduced_costs = self.eliminate_basic(objective);
        for _ in 0..self.max_iterations() {
            checkpoint();
            let mut edge_norms = vec![1.0; self.size];
            for entries in &self.rows {
                edge_norms.iter_mut().zip(entries).for_each(|(norm, a)| *norm += a * a);
            }
            let improving = self.pivotable_columns().filter(|&column| reduced_costs[column] > MIN_REDUCED_COST);
            let Some(column) =
                argmax(improving.map(|column| (column, reduced_costs[column].powi(2) / edge_norms[column])))
            else {
                return Some(());
            };
            let blocking = self.rows.iter().enumerate().filter(|(_, entries)| entries[column] < -MIN_PIVOT);
            let ratios = blocking.map(|(index, entries)| {
                (index, (entries[self.size].max(0.0) + FEASIBILITY_TOLERANCE / 100.0) / entries[column])
            });
            self.pivot(argmax(ratios)?, column, &mut reduced_costs);
        }
        None
    }
}
