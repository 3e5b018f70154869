//! The linear system of one Newton step.

use super::cholesky::EnvelopeMatrix;
use super::woodbury::Woodbury;
use crate::vector::dot;
use eikos_num::Real;

/// Systems with more rows than this are reordered, and may use the Woodbury identity.
const MAX_UNORDERED_ROWS: usize = 48;
/// Rows with more entries than this are ordered last.
const MAX_SHORT_ROW_LENGTH: usize = 32;
/// Dense columns are stored as a block only in systems with at least this many rows.
const MIN_DENSE_BLOCK_ROWS: usize = 12;

/// Solves (diag(curvature) + Σ h hᵀ) dx + Aᵀ dy = f and A dx − diag(regularisation) dy = r by the normal equations.
///
/// Each h is the rank-one part of the Hessian of one ln H, and is treated as an extra row with regularisation 1.
pub(super) struct NewtonSystem<'a, T> {
    entropies: &'a [Vec<usize>],
    /// For each variable, its coefficients by row position in the matrix, including the row of its entropy.
    columns: Vec<Vec<(usize, T)>>,
    /// The variables that occur in most rows, and their coefficients by row. Their products need no scatter.
    dense_variables: Vec<usize>,
    dense_block: Vec<Vec<T>>,
    /// The position in the matrix of each row, and then of each entropy.
    positions: Vec<usize>,
    matrix: EnvelopeMatrix<T>,
    /// Replaces `matrix` where it is cheaper.
    woodbury: Option<Woodbury<T>>,
    inverse_curvature: Vec<T>,
    epsilon: T,
    scratch: Vec<T>,
}

/// Returns a breadth-first row order with the long rows last, which keeps chains and blocks near the diagonal.
fn order_rows(variable_count: usize, rows: &[Vec<usize>]) -> Vec<usize> {
    let (mut long_rows, short_rows): (Vec<_>, Vec<_>) =
        (0..rows.len()).partition(|&row| rows[row].len() > MAX_SHORT_ROW_LENGTH);
    let mut rows_by_variable = vec![Vec::new(); variable_count];
    short_rows.iter().for_each(|&row| rows[row].iter().for_each(|&variable| rows_by_variable[variable].push(row)));
    let (mut order, mut seen, mut next) = (Vec::new(), vec![false; rows.len()], 0);
    for &start in &short_rows {
        order.extend([start].into_iter().filter(|&row| !std::mem::replace(&mut seen[row], true)));
        while let Some(&row) = order.get(next) {
            next += 1;
            let neighbours = rows[row].iter().flat_map(|&variable| std::mem::take(&mut rows_by_variable[variable]));
            order.extend(neighbours.filter(|&row| !std::mem::replace(&mut seen[row], true)));
        }
    }
    order.append(&mut long_rows);
    order
}

impl<'a, T: Real> NewtonSystem<'a, T> {
    pub fn new(variable_count: usize, rows: &[&[(usize, T)]], entropies: &'a [Vec<usize>], epsilon: T) -> Self {
        let row_count = rows.len() + entropies.len();
        let mut order: Vec<_> = (0..row_count).collect();
        if row_count > MAX_UNORDERED_ROWS {
            let patterns = rows.iter().map(|row| row.iter().map(|&(variable, _)| variable).collect());
            order = order_rows(variable_count, &Vec::from_iter(patterns.chain(entropies.iter().cloned())));
        }
        let (mut columns, mut positions) = (vec![Vec::new(); variable_count], vec![0; row_count]);
        let mut first_columns: Vec<_> = (0..row_count).collect();
        for (position, &row) in order.iter().enumerate() {
            positions[row] = position;
            let mut insert_entry = |variable: usize, a: T| {
                columns[variable].push((position, a));
                first_columns[position] = first_columns[position].min(columns[variable][0].0);
            };
            match rows.get(row) {
                Some(entries) => entries.iter().for_each(|(variable, a)| insert_entry(*variable, a.clone())),
                None => entropies[row - rows.len()].iter().for_each(|&variable| insert_entry(variable, T::zero())),
            }
        }
        let woodbury = (row_count > MAX_UNORDERED_ROWS).then(|| Woodbury::new(&columns, row_count)).flatten();
        if woodbury.is_some() {
            first_columns.clear();
        }
        let is_dense = |i: &usize| {
            entropies.is_empty()
                && first_columns.len() >= MIN_DENSE_BLOCK_ROWS
                && 4 * columns[*i].len() >= 3 * row_count
        };
        let dense_variables: Vec<_> = (0..variable_count).filter(is_dense).collect();
        let mut dense_block = vec![vec![T::zero(); dense_variables.len()]; row_count];
        for (k, &i) in dense_variables.iter().enumerate() {
            columns[i].iter().for_each(|(position, a)| dense_block[*position][k] = a.clone());
        }
        if !dense_variables.is_empty() {
            first_columns.fill(0);
        }
        let (inverse_curvature, scratch) = (vec![T::zero(); variable_count], vec![T::zero(); row_count]);
        Self {
            entropies,
            columns,
            dense_variables,
            dense_block,
            positions,
            matrix: EnvelopeMatrix::new(first_columns),
            woodbury,
            inverse_curvature,
            epsilon,
            scratch,
        }
    }

    /// Adds the gradient and the diagonal curvature of Σ ln H at `x`, and stores the rank-one parts.
    pub fn add_entropies(&mut self, x: &[T], gradient: &mut [T], curvature: &mut [T]) {
        let one = T::from(1.0);
        for (urn, &position) in
            self.entropies.iter().zip(&self.positions[self.positions.len() - self.entropies.len()..])
        {
            let surprisals: Vec<_> = urn.iter().map(|&i| -x[i].ln()).collect();
            let inverse = one.clone() / &T::sum(urn.iter().zip(&surprisals).map(|(&i, s)| s.clone() * &x[i]));
            for (&i, surprisal) in urn.iter().zip(surprisals) {
                // Steps preserve the sum of an urn, so its gradient may be shifted by a constant.
                let derivative = surprisal * &inverse - &one;
                gradient[i] += &derivative;
                curvature[i] += &(inverse.clone() / &x[i]);
                if let Some(entry) = self.columns[i].iter_mut().find(|(row, _)| *row == position) {
                    entry.1 = derivative;
                }
            }
        }
    }

    /// Factorises the normal equations. A variable with zero `curvature` is held fixed.
    pub fn factorise(&mut self, curvature: &[T], regularisation: impl Iterator<Item = T>) {
        for (curvature, inverse_curvature) in curvature.iter().zip(&mut self.inverse_curvature) {
            *inverse_curvature = if *curvature > T::zero() { T::from(1.0) / curvature } else { T::zero() };
        }
        let regularisations = regularisation.chain(std::iter::repeat(T::from(1.0))).zip(&self.positions);
        if let Some(woodbury) = &mut self.woodbury {
            regularisations.for_each(|(regularisation, &position)| self.scratch[position] = regularisation);
            return woodbury.factorise(&self.columns, &self.inverse_curvature, self.scratch.clone(), &self.epsilon);
        }
        self.matrix.clear();
        regularisations.for_each(|(regularisation, &position)| self.matrix.row(position)[position] = regularisation);
        for (position, row) in self.dense_block.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
            let scaled: Vec<_> =
                row.iter().zip(&self.dense_variables).map(|(a, &i)| a.clone() * &self.inverse_curvature[i]).collect();
            self.matrix
                .row(position)
                .iter_mut()
                .zip(&self.dense_block)
                .for_each(|(entry, other)| *entry += &dot(&scaled, other));
        }
        let mut dense_variables = self.dense_variables.iter().peekable();
        for (i, (column, inverse_curvature)) in self.columns.iter().zip(&self.inverse_curvature).enumerate() {
            if dense_variables.next_if_eq(&&i).is_some() {
                continue;
            }
            for (end, (position, a)) in column.iter().enumerate() {
                let (scaled, row) = (a.clone() * inverse_curvature, self.matrix.row(*position));
                column[..=end].iter().for_each(|(other, b)| row[*other] += &(scaled.clone() * b));
            }
        }
        self.matrix.factorise(&self.epsilon);
    }

    /// Overwrites `f` with dx, and `r` with dy.
    pub fn solve(&mut self, f: &mut [T], r: &mut [T]) {
        let dy = &mut self.scratch;
        dy.fill(T::zero());
        r.iter().zip(&self.positions).for_each(|(r, &position)| dy[position] -= r);
        for ((column, f), inverse_curvature) in self.columns.iter().zip(&*f).zip(&self.inverse_curvature) {
            let scaled = f.clone() * inverse_curvature;
            column.iter().for_each(|(position, a)| dy[*position] += &(scaled.clone() * a));
        }
        match &self.woodbury {
            Some(woodbury) => woodbury.solve(dy),
            None => self.matrix.solve(dy),
        }
        for ((column, f), inverse_curvature) in self.columns.iter().zip(f).zip(&self.inverse_curvature) {
            column.iter().for_each(|(position, a)| *f -= &(dy[*position].clone() * a));
            *f = f.clone() * inverse_curvature;
        }
        r.iter_mut().zip(&self.positions).for_each(|(r, &position)| *r = dy[position].clone());
    }
}
