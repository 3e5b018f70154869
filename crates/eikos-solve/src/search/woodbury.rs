//! The Woodbury identity, for normal equations in which most rows have a private variable, as observed sets do.
//!
//! The matrix is D + B C Bᵀ, where D and C are diagonal and B has a column for each of the few shared variables. With
//! t = C Bᵀ y, the rows whose D is positive are eliminated into H = C⁻¹ + Bᵀ D⁻¹ B, which leaves a small Schur
//! complement.

use super::cholesky::EnvelopeMatrix;
use crate::vector::dot;
use eikos_num::Real;

/// For each variable, its row indices and coefficients.
pub(super) type Columns<T> = [Vec<(usize, T)>];

pub(super) struct Woodbury<T> {
    shared: Vec<usize>,
    /// The rows that have a private variable, and the other rows.
    eliminated_rows: Vec<usize>,
    retained_rows: Vec<usize>,
    /// The rows of B, indexed by position among the shared variables.
    rows: Vec<Vec<(usize, T)>>,
    diagonal: Vec<T>,
    primal: EnvelopeMatrix<T>,
    /// H⁻¹ times each retained row.
    solved: Vec<Vec<T>>,
    schur_complement: EnvelopeMatrix<T>,
}

fn sparse_dot<T: Real>(row: &[(usize, T)], x: &[T]) -> T {
    let mut sum = T::zero();
    row.iter().for_each(|(position, a)| sum += &(x[*position].clone() * a));
    sum
}

impl<T: Real> Woodbury<T> {
    /// Analyses `columns` of a matrix with `count` rows. Returns `None` if envelope storage is cheaper.
    pub fn new(columns: &Columns<T>, count: usize) -> Option<Self> {
        let shared: Vec<_> = (0..columns.len()).filter(|&i| columns[i].len() > 1).collect();
        let mut is_eliminated = vec![false; count];
        columns.iter().filter(|column| column.len() == 1).for_each(|column| is_eliminated[column[0].0] = true);
        let (eliminated_rows, retained_rows): (Vec<_>, Vec<_>) = (0..count).partition(|&row| is_eliminated[row]);
        // Rows that share few variables, as those of separate urns do, are cheaper in envelope storage.
        let entries: usize = shared.iter().map(|&i| columns[i].len()).sum();
        let (size, is_cheaper) = (
            shared.len(),
            eliminated_rows.len() > 2 * (shared.len() + retained_rows.len()) && entries >= eliminated_rows.len(),
        );
        is_cheaper.then(|| Self {
            primal: EnvelopeMatrix::new(vec![0; size]),
            schur_complement: EnvelopeMatrix::new(vec![0; retained_rows.len()]),
            rows: vec![Vec::new(); count],
            diagonal: Vec::new(),
            solved: Vec::new(),
            shared,
            eliminated_rows,
            retained_rows,
        })
    }

    /// `regularisation` is added to the diagonal, and `inverse_curvature` is C.
    pub fn factorise(&mut self, columns: &Columns<T>, inverse_curvature: &[T], regularisation: Vec<T>, epsilon: &T) {
        let inverse = |x: &T| if *x > T::zero() { T::from(1.0) / x } else { T::zero() };
        self.diagonal = regularisation;
        for (column, inverse_curvature) in columns.iter().zip(inverse_curvature) {
            if let [(row, a)] = &column[..] {
                self.diagonal[*row] += &(a.clone() * a * inverse_curvature);
            }
        }
        self.rows.iter_mut().for_each(Vec::clear);
        self.primal.clear();
        for (position, &i) in self.shared.iter().enumerate().filter(|(_, i)| inverse_curvature[**i] > T::zero()) {
            columns[i].iter().for_each(|(row, a)| self.rows[*row].push((position, a.clone())));
            self.primal.row(position)[position] = inverse(&inverse_curvature[i]);
        }
        for &row in &self.eliminated_rows {
            self.diagonal[row] = inverse(&self.diagonal[row]);
            for (end, (position, a)) in self.rows[row].iter().enumerate() {
                let (scaled, sums) = (a.clone() * &self.diagonal[row], self.primal.row(*position));
                self.rows[row][..=end].iter().for_each(|(other, b)| sums[*other] += &(scaled.clone() * b));
            }
        }
        self.primal.factorise(epsilon);
        self.solved.clear();
        for (end, &row) in self.retained_rows.iter().enumerate() {
            let mut solved = vec![T::zero(); self.shared.len()];
            self.rows[row].iter().for_each(|(position, a)| solved[*position] = a.clone());
            self.primal.solve(&mut solved);
            let entries = self.schur_complement.row(end);
            entries
                .iter_mut()
                .zip(&self.retained_rows)
                .for_each(|(entry, &other)| *entry = sparse_dot(&self.rows[other], &solved));
            entries[end] += &self.diagonal[row];
            self.solved.push(solved);
        }
        self.schur_complement.factorise(epsilon);
    }

    pub fn solve(&self, y: &mut [T]) {
        let mut t = vec![T::zero(); self.shared.len()];
        for &row in &self.eliminated_rows {
            let scaled = y[row].clone() * &self.diagonal[row];
            self.rows[row].iter().for_each(|(position, a)| t[*position] += &(scaled.clone() * a));
        }
        let mut schur_complement: Vec<_> = self.retained_rows.iter().map(|&row| y[row].clone()).collect();
        schur_complement.iter_mut().zip(&self.solved).for_each(|(y, solved)| *y -= &dot(solved, &t));
        self.schur_complement.solve(&mut schur_complement);
        self.primal.solve(&mut t);
        for ((&row, solved), value) in self.retained_rows.iter().zip(&self.solved).zip(schur_complement) {
            t.iter_mut().zip(solved).for_each(|(t, a)| *t += &(value.clone() * a));
            y[row] = value;
        }
        for &row in &self.eliminated_rows {
            y[row] -= &sparse_dot(&self.rows[row], &t);
            y[row] = y[row].clone() * &self.diagonal[row];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn solves_normal_equations() {
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        for retained_rows in (0..4).cycle().take(40) {
            let count = 30 + retained_rows;
            let mut draw = |count: usize| Vec::from_iter((0..count).map(|_| rng.random_range(0.1..2.0_f64)));
            let mut columns = Vec::from_iter(draw(30).into_iter().zip(retained_rows..).map(|(a, row)| vec![(row, a)]));
            columns.extend((0..6).map(|_| draw(count).into_iter().map(|a| a - 1.0).enumerate().collect()));
            let (mut inverse_curvature, mut regularisation, expected) = (draw(36), draw(count), draw(count));
            (inverse_curvature[35], regularisation[0], regularisation[9]) = (0.0, 0.0, 0.0);
            let mut y: Vec<_> =
                regularisation.iter().zip(&expected).map(|(regularisation, y)| regularisation * y).collect();
            for (column, inverse_curvature) in columns.iter().zip(&inverse_curvature) {
                let t = inverse_curvature * sparse_dot(column, &expected);
                column.iter().for_each(|&(row, a)| y[row] += a * t);
            }
            let mut system = Woodbury::new(&columns, count).unwrap();
            system.factorise(&columns, &inverse_curvature, regularisation, &1e-14);
            system.solve(&mut y);
            assert!(y.iter().zip(&expected).all(|(y, expected)| (y - expected).abs() < 1e-8), "{y:?} {expected:?}");
        }
    }
}
