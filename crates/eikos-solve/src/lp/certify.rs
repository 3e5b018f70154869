//! Verifies a candidate basis in exact arithmetic. Only this check is trusted, not the solver that proposes the basis.

use std::sync::Arc;

use eikos_num::Integer;

use super::lifting::Matrix;
use super::row::{Row, Vertex};
use super::tableau::Tableau;
use crate::Term;

/// The active rows, the basic variables, and the square basis matrix that they select.
pub(super) struct Basis<'a> {
    size: usize,
    rows: &'a [Arc<Row>],
    active_rows: Vec<&'a Row>,
    basic_variables: Vec<usize>,
    matrix: Matrix,
}

impl<'a> Basis<'a> {
    pub fn new(rows: &'a [Arc<Row>], tableau: &Tableau) -> Option<Self> {
        let size = tableau.size;
        let active_rows: Vec<&Row> =
            tableau.nonbasic.iter().filter_map(|v| Some(&*rows[v.checked_sub(size)?])).collect();
        let mut is_basic = vec![true; size];
        tableau.nonbasic.iter().filter(|&&v| v < size).for_each(|&v| is_basic[v] = false);
        let basic_variables: Vec<_> = (0..size).filter(|&v| is_basic[v]).collect();
        let matrix = Matrix::new(active_rows.iter().map(|row| row.gather_coefficients(&basic_variables)).collect())?;
        Some(Self { size, rows, active_rows, basic_variables, matrix })
    }

    /// Returns the vertex of the basis if it is feasible and the dual solution proves that it maximises `objective`.
    pub fn verify_optimal(&self, objective: &Row) -> Option<Vertex> {
        let (solved, denominator) =
            self.matrix.solve(&self.active_rows.iter().map(|row| -row.constant.clone()).collect::<Vec<_>>());
        let mut vertex = Vertex { numerators: vec![Integer::ZERO; self.size], denominator };
        self.basic_variables.iter().zip(solved).for_each(|(&variable, x)| vertex.numerators[variable] = x);
        let is_satisfied = |row: &Arc<Row>| {
            if row.is_equality {
                row.evaluate_scaled(&vertex).is_zero()
            } else {
                row.evaluate_scaled(&vertex).sign().is_le()
            }
        };
        let is_feasible = vertex.numerators.iter().all(|x| x.sign().is_ge()) && self.rows.iter().all(is_satisfied);
        if !is_feasible || vertex.denominator.sign().is_le() {
            return None;
        }
        if objective.coefficients.is_empty() {
            return Some(vertex);
        }
        let (bound, scale) = self.compute_dual_bound(objective)?;
        (bound * &vertex.denominator == objective.evaluate_scaled(&vertex) * scale).then_some(vertex)
    }

    /// Returns true if the rows force `variable`, which may be the slack of a row, to be negative.
    pub fn proves_infeasible(&self, variable: usize) -> bool {
        let term = match variable.checked_sub(self.size) {
            Some(row) => -self.rows[row].to_constraint().term,
            None => Term::variable(variable),
        };
        self.compute_dual_bound(&Row::new(&term, false)).is_some_and(|(bound, _)| bound.sign().is_lt())
    }

    /// Returns an upper bound on `objective`, as a numerator and a denominator. With y ≥ 0 on the inequalities,
    /// objective ≤ objective − Σ y·row at every feasible point. If no coefficient of that is positive, its constant is
    /// a bound.
    fn compute_dual_bound(&self, objective: &Row) -> Option<(Integer, Integer)> {
        let (multipliers, scale) = self.matrix.transpose().solve(&objective.gather_coefficients(&self.basic_variables));
        let (mut reduced_costs, mut constant) = (vec![Integer::ZERO; self.size], &objective.constant * &scale);
        objective.coefficients.iter().for_each(|(variable, c)| reduced_costs[*variable] = c * &scale);
        for (row, y) in self.active_rows.iter().zip(&multipliers).filter(|(_, y)| !y.is_zero()) {
            if y.sign().is_lt() && !row.is_equality {
                return None;
            }
            row.coefficients.iter().for_each(|(variable, a)| reduced_costs[*variable] -= a * y);
            constant -= &row.constant * y;
        }
        (scale.sign().is_gt() && reduced_costs.iter().all(|c| c.sign().is_le())).then_some((constant, scale))
    }
}
