//! Many constraints on few outcomes, packed so that one SIMD pass finds those that a point may violate.

use crate::region::Node;
use crate::{Constraint, Rational, Region, Sense, Term};
use eikos_num::Interval;
use std::sync::Arc;

/// Rows are stored in blocks of this many, column by column, so that a block fills vector registers.
const LANES: usize = 32;
/// Tables with fewer rows are not packed.
const MIN_PACKED_ROWS: usize = 256;

/// Below this weight no sum of a row overflows `f32`.
const MAX_SCREENED_WEIGHT: f64 = 1e20;

/// The conjunction of many rows `Σ aᵢ w(oᵢ) + c ≤ 0` (or `<`, `=`) whose entries are small integers.
#[derive(Debug, PartialEq)]
pub struct Table {
    outcomes: Vec<usize>,
    sense: Sense,
    /// For each block, a column for each outcome and one for the constants.
    columns: Vec<[i16; LANES]>,
    row_count: usize,
    /// The maximum 1-norm of a row.
    max_row_norm: f64,
}

/// Builds the conjunction of a table's rows, without allocating a term for each.
#[derive(Debug)]
pub struct TableBuilder {
    table: Table,
    unpacked_rows: Vec<Region>,
    scratch: Vec<i16>,
}

impl TableBuilder {
    /// Creates an empty table with a column for each of `outcomes`, whose rows compare with their bounds by `sense`.
    pub fn new(outcomes: Vec<usize>, sense: Sense) -> Self {
        let table = Table { outcomes, sense, columns: Vec::new(), row_count: 0, max_row_norm: 0.0 };
        Self { table, unpacked_rows: Vec::new(), scratch: Vec::new() }
    }

    /// Adds the row Σ `coefficients` · w compared with `bound`.
    pub fn push(&mut self, coefficients: &[Rational], bound: &Rational) {
        let constant = -bound;
        let entries = || coefficients.iter().chain([&constant]);
        let to_i16 = |entry: &Rational| i16::try_from(entry.to_i64()?).ok();
        let (table, width) = (&mut self.table, coefficients.len() + 1);
        self.scratch.clear();
        self.scratch.extend(entries().map_while(to_i16));
        if self.scratch.len() < width {
            let unit = entries().fold(Rational::ZERO, |unit, entry| unit.gcd(entry));
            self.scratch.clear();
            self.scratch.extend(entries().map_while(|entry| to_i16(&(entry / &unit))));
        }
        if self.scratch.len() != table.outcomes.len() + 1 || self.scratch.len() < width {
            let term = Term::new(table.outcomes.iter().copied().zip(coefficients.iter().cloned()), constant);
            return self.unpacked_rows.push(Constraint { term, sense: table.sense }.into());
        }
        let first = table.row_count / LANES * width;
        table.columns.resize(first + width, [0; LANES]);
        table.columns[first..]
            .iter_mut()
            .zip(&self.scratch)
            .for_each(|(column, &a)| column[table.row_count % LANES] = a);
        table.max_row_norm =
            table.max_row_norm.max(self.scratch.iter().map(|&a| i64::from(a).abs()).sum::<i64>() as f64);
        table.row_count += 1;
    }

    /// The worlds that satisfy every row.
    pub fn finish(mut self) -> Region {
        if self.table.row_count < MIN_PACKED_ROWS {
            return Region::all(
                (0..self.table.row_count).map(|row| self.table.row(row).into()).chain(self.unpacked_rows),
            );
        }
        self.unpacked_rows.push(Node::Table(Arc::new(self.table)).into());
        Region::all(self.unpacked_rows)
    }
}

impl Table {
    /// The outcome of each column.
    pub fn outcomes(&self) -> &[usize] {
        &self.outcomes
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The comparison of each row with zero.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// Returns the coefficients of `row`, and then its constant. `row` must be below [`Self::row_count`].
    #[inline]
    pub fn entries(&self, row: usize) -> impl Iterator<Item = i16> + '_ {
        let width = self.outcomes.len() + 1;
        self.columns[row / LANES * width..][..width].iter().map(move |column| column[row % LANES])
    }

    /// Returns `row` as a constraint. It must be below [`Self::row_count`].
    pub fn row(&self, row: usize) -> Constraint {
        let mut entries = self.entries(row).map(|a| Rational::from(i32::from(a)));
        let coefficients: Vec<_> = self.outcomes.iter().copied().zip(&mut entries).collect();
        Constraint { term: Term::new(coefficients, entries.next().unwrap_or_default()), sense: self.sense }
    }

    /// Returns the table of `rows`, in that order. Each must be below [`Self::row_count`].
    #[must_use]
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let width = self.outcomes.len() + 1;
        let mut columns = vec![[0; LANES]; rows.len().div_ceil(LANES) * width];
        for (index, &row) in rows.iter().enumerate() {
            let block = &mut columns[index / LANES * width..][..width];
            block.iter_mut().zip(self.entries(row)).for_each(|(column, entry)| column[index % LANES] = entry);
        }
        Self { outcomes: self.outcomes.clone(), columns, row_count: rows.len(), ..*self }
    }

    /// Returns the first row below `row_limit` whose left side is positive in `f64`.
    ///
    /// `point` must hold the weight of each of [`Self::outcomes`] and then 1, and `rounded` the same in `f32`.
    #[inline]
    pub fn find_violated_row(&self, point: &[f64], rounded: &[f32], row_limit: usize) -> Option<usize> {
        let is_violated = |row| self.entries(row).zip(point).map(|(a, x)| f64::from(a) * x).sum::<f64>() > 0.0;
        self.scan_rows(rounded, self.bound_screen_error(0.0), row_limit, |_, row| is_violated(row))
    }

    /// Returns the rows that may be violated in the box `weights`, each with its approximate residual, and an error
    /// bound.
    pub(crate) fn screen_rows(&self, weights: &[Interval]) -> (Vec<(f32, usize)>, f32) {
        let enclosures = || self.outcomes.iter().map(|&outcome| weights[outcome]);
        let point: Vec<f32> = enclosures().map(|enclosure| enclosure.midpoint() as f32).chain([1.0]).collect();
        // The bound scales with the weights, which exceed 1 only outside the simplex. With an infinite error, every row
        // is a candidate and none is certain.
        let magnitude = enclosures().map(|x| x.upper().max(-x.lower())).fold(1.0, f64::max);
        let width = enclosures().map(|enclosure| enclosure.upper() - enclosure.lower()).fold(0.0, f64::max);
        let error = if magnitude < MAX_SCREENED_WEIGHT {
            self.bound_screen_error(width) * magnitude as f32
        } else {
            f32::INFINITY
        };
        let mut candidates = Vec::new();
        self.scan_rows(&point, error, self.row_count, |residual, row| {
            candidates.push((residual, row));
            false
        });
        (candidates, error)
    }

    /// Bounds the error of a residual in `f32`, at weights that are known to within `width`.
    fn bound_screen_error(&self, width: f64) -> f32 {
        // Weights are at most 1, so each conversion, product and sum has an error of at most 2⁻²⁴ · `max_row_norm`.
        (self.max_row_norm * ((self.outcomes.len() + 5) as f64 * f64::from(f32::EPSILON) + width)) as f32
    }

    /// Calls `stops` with the residual and the index of each row below `row_limit` that `point` may violate, until it
    /// returns true. Returns that row.
    #[inline]
    fn scan_rows(
        &self,
        point: &[f32],
        error: f32,
        row_limit: usize,
        mut stops: impl FnMut(f32, usize) -> bool,
    ) -> Option<usize> {
        let row_limit = row_limit.min(self.row_count);
        crate::run_vectorised(
            #[inline(always)]
            || {
                for (block, columns) in
                    self.columns.chunks_exact(point.len()).take(row_limit.div_ceil(LANES)).enumerate()
                {
                    let mut sums = [0.0_f32; LANES];
                    for (column, x) in columns.iter().zip(point) {
                        sums.iter_mut().zip(column).for_each(|(sum, &a)| *sum += f32::from(a) * x);
                    }
                    let is_satisfied = |sum: f32| (sum < -error) & (self.sense != Sense::Equal);
                    if !sums.iter().fold(true, |all, &sum| all & is_satisfied(sum)) {
                        let mut rows = sums.into_iter().zip(block * LANES..row_limit);
                        if let Some((_, row)) = rows.find(|&(sum, row)| !is_satisfied(sum) && stops(sum, row)) {
                            return Some(row);
                        }
                    }
                }
                None
            },
        )
    }
}
