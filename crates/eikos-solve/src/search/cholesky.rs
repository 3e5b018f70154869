//! LDLᵀ factorisation in envelope storage. Linear-algebra crates work in `f64`, and this must run at every precision.

use crate::vector::dot;
use eikos_num::Real;
use eikos_num::execution::checkpoint;

/// Factorisation polls for cancellation only at rows with more entries than this.
const MIN_POLLED_ROW_LENGTH: usize = 32;

/// A symmetric matrix. Row `i` is stored from column `first_columns[i]` to the diagonal, which contains all fill-in.
pub(super) struct EnvelopeMatrix<T> {
    first_columns: Vec<usize>,
    /// Entry (i, j) is at `row_offsets[i] + j`.
    row_offsets: Vec<usize>,
    entries: Vec<T>,
}

impl<T: Real> EnvelopeMatrix<T> {
    pub fn new(first_columns: Vec<usize>) -> Self {
        let (mut row_offsets, mut length) = (Vec::with_capacity(first_columns.len()), 0);
        for (row, &start) in first_columns.iter().enumerate() {
            row_offsets.push(length - start);
            length += row + 1 - start;
        }
        Self { first_columns, row_offsets, entries: vec![T::zero(); length] }
    }

    pub fn clear(&mut self) {
        self.entries.fill(T::zero());
    }

    /// Returns `row`, indexed by column. Only the columns within the envelope belong to it.
    #[inline]
    pub fn row(&mut self, row: usize) -> &mut [T] {
        &mut self.entries[self.row_offsets[row]..=self.row_offsets[row] + row]
    }

    /// Stores L below the diagonal and 1/D on it. A pivot below `epsilon` times its entry marks a dependent row, with
    /// 1/D = 0.
    pub fn factorise(&mut self, epsilon: &T) {
        for i in 0..self.first_columns.len() {
            let (offset_i, start) = (self.row_offsets[i], self.first_columns[i]);
            if i - start > MIN_POLLED_ROW_LENGTH {
                checkpoint();
            }
            for j in start..i {
                let (offset_j, overlap_start) = (self.row_offsets[j], start.max(self.first_columns[j]));
                let partial_sum = dot(
                    &self.entries[offset_i + overlap_start..offset_i + j],
                    &self.entries[offset_j + overlap_start..offset_j + j],
                );
                self.entries[offset_i + j] -= &partial_sum;
            }
            let mut pivot = self.entries[offset_i + i].clone();
            let min_pivot = pivot.clone() * epsilon;
            for j in start..i {
                let scaled = self.entries[offset_i + j].clone() * &self.entries[self.row_offsets[j] + j];
                pivot -= &(scaled.clone() * &self.entries[offset_i + j]);
                self.entries[offset_i + j] = scaled;
            }
            self.entries[offset_i + i] = if pivot > min_pivot { T::from(1.0) / &pivot } else { T::zero() };
        }
    }

    pub fn solve(&self, x: &mut [T]) {
        let subdiagonal =
            |i: usize| &self.entries[self.row_offsets[i] + self.first_columns[i]..self.row_offsets[i] + i];
        for i in 0..x.len() {
            let partial_sum = dot(subdiagonal(i), &x[self.first_columns[i]..i]);
            x[i] -= &partial_sum;
        }
        x.iter_mut().enumerate().for_each(|(i, x)| *x = x.clone() * &self.entries[self.row_offsets[i] + i]);
        for i in (0..x.len()).rev() {
            let solved = x[i].clone();
            x[self.first_columns[i]..i].iter_mut().zip(subdiagonal(i)).for_each(|(x, l)| *x -= &(solved.clone() * l));
        }
    }
}
