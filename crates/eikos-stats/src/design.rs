//! A test problem in floats, reduced to the urns and the distinctions between outcomes that its hypothesis involves.

use std::hash::BuildHasher;
use std::ops::Range;

use eikos_belief::{Constraint, Evidence, Model, Rational, Region, Space};
use eikos_solve::{Sense, find_connected_components};
use eikos_space::{Hull, Table};
use rustc_hash::FxHashMap;

/// The count added to each cell wherever a variance or a starting point must not be 0.
const VARIANCE_PSEUDO_COUNT: f64 = 1.0;

/// The maximum number of rows kept from one packed table.
const MAX_TABLE_ROWS: usize = 256;

/// A row whose slack is below this many standard errors can affect the statistic of a resample.
pub(crate) const RELEVANT_SLACK: f64 = 3.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Inequality,
    Equality,
    /// Stands for a region that is no linear row. It only links urns, and keeps outcomes with unequal entries distinct.
    Region,
    /// The same for an observed event.
    Event,
}

/// Σ a x ≤ `bound`, or = `bound`.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// Variables with their coefficients, in order.
    pub entries: Vec<(usize, f64)>,
    pub bound: f64,
    pub kind: RowKind,
    /// Whether it holds under the alternative too.
    pub is_assumed: bool,
}

/// The variables are the cells of each urn, then the total weight of each observed set, then the shares of hulls'
/// vertices. A cell is a class of outcomes that no row distinguishes.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    /// The cells of each urn.
    pub urns: Vec<Range<usize>>,
    /// The draws of each urn, those known only to be in a set included.
    pub draw_counts: Vec<f64>,
    /// The count of each variable. It is fractional after [`Self::scale`].
    pub counts: Vec<f64>,
    /// The urn of each cell, and then of each set.
    pub urn_indices: Vec<usize>,
    pub rows: Vec<Row>,
    /// The model's outcomes, in order, each with its cell.
    pub outcome_cells: Vec<(usize, usize)>,
    /// Whether the rows of a table were replaced by a cone inside it.
    pub is_truncated: bool,
}

impl Row {
    /// The closure of `constraint`, scaled so that no coefficient overflows.
    pub fn from_constraint(constraint: &Constraint, is_assumed: bool) -> Self {
        let coefficients = constraint.term.coefficients();
        let norm = coefficients.iter().map(|(_, a)| a.abs()).max().unwrap_or(Rational::ONE);
        Self {
            entries: coefficients.iter().map(|(outcome, a)| (*outcome, (a / &norm).to_f64())).collect(),
            bound: -(constraint.term.constant() / &norm).to_f64(),
            kind: if constraint.sense == Sense::Equal { RowKind::Equality } else { RowKind::Inequality },
            is_assumed,
        }
    }

    /// The closure of row `index` of `table`.
    pub fn from_table(table: &Table, index: usize, is_assumed: bool) -> Self {
        let mut values = table.entries(index).map(f64::from);
        let mut entries: Vec<_> =
            table.outcomes().iter().copied().zip(&mut values).filter(|(_, a)| *a != 0.0).collect();
        entries.sort_unstable_by_key(|&(outcome, _)| outcome);
        let kind = if table.sense() == Sense::Equal { RowKind::Equality } else { RowKind::Inequality };
        Self { entries, bound: -values.next().unwrap_or(0.0), kind, is_assumed }
    }

    /// The closure of the complement of an inequality.
    pub fn negate(mut self) -> Self {
        self.entries.iter_mut().for_each(|(_, a)| *a = -*a);
        Self { bound: -self.bound, ..self }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.kind, RowKind::Inequality | RowKind::Equality)
    }

    pub fn evaluate(&self, point: &[f64]) -> f64 {
        self.entries.iter().map(|&(variable, a)| a * point[variable]).sum()
    }

    fn from_classes(entries: impl Iterator<Item = (usize, usize)>, kind: RowKind, is_assumed: bool) -> Self {
        let mut entries: Vec<_> = entries.map(|(outcome, class)| (outcome, class as f64 + 1.0)).collect();
        entries.sort_unstable_by_key(|&(outcome, _)| outcome);
        Self { entries, bound: 0.0, kind, is_assumed }
    }
}

impl Design {
    /// Every outcome as a cell of its own, with no hypothesis yet.
    pub fn from_evidence(space: &Space, evidence: &Evidence) -> Self {
        let mut design = Self {
            urns: space.ranges().to_vec(),
            draw_counts: vec![0.0; space.urns().len()],
            counts: vec![0.0; space.outcome_count()],
            urn_indices: (0..space.outcome_count()).map(|outcome| space.urn_of(outcome)).collect(),
            rows: Vec::new(),
            outcome_cells: (0..space.outcome_count()).map(|outcome| (outcome, outcome)).collect(),
            is_truncated: false,
        };
        evidence.counts().for_each(|(outcome, count)| design.counts[outcome] = count as f64);
        for (set, count) in evidence.sets().filter(|(set, _)| !set.is_empty()) {
            let entries = set.iter().map(|&outcome| (outcome, 1.0)).chain([(design.counts.len(), -1.0)]).collect();
            design.rows.push(Row { entries, bound: 0.0, kind: RowKind::Equality, is_assumed: true });
            design.counts.push(count as f64);
            design.urn_indices.push(space.urn_of(set[0]));
        }
        design.urn_indices.iter().zip(&design.counts).for_each(|(&urn, count)| design.draw_counts[urn] += count);
        for (event, _) in evidence.events() {
            let classes = event.sets.iter().enumerate().flat_map(|(class, set)| set.iter().map(move |&o| (o, class)));
            design.rows.push(Row::from_classes(classes, RowKind::Event, true));
        }
        design
    }

    /// The reduced design of `null` against the announcements of `model`. `world` is as for [`Self::add_region`].
    pub fn from_null(model: &Model, null: &Region, world: Option<&[f64]>) -> Self {
        let mut design = Self::from_evidence(model.space(), model.evidence());
        design.add_region(null, false, world);
        design.add_region(model.announced(), true, world);
        design.reduce(|_| true).0
    }

    /// One urn with two `counts`, and the null that the first cell's weight is at most `rate`.
    pub fn from_rate(counts: [f64; 2], rate: f64) -> Self {
        Self {
            urns: std::iter::once(0..2).collect(),
            draw_counts: vec![counts[0] + counts[1]],
            counts: counts.to_vec(),
            urn_indices: vec![0, 0],
            rows: vec![Row { entries: vec![(0, 1.0)], bound: rate, kind: RowKind::Inequality, is_assumed: false }],
            outcome_cells: Vec::new(),
            is_truncated: false,
        }
    }

    /// Adds the conjuncts of `region` to an unreduced design. A packed table becomes linear rows only if `world` is
    /// given, which is the best world of the null.
    pub fn add_region(&mut self, region: &Region, is_assumed: bool, world: Option<&[f64]>) {
        for conjunct in region.conjuncts() {
            if let Some(constraint) = conjunct.as_constraint() {
                self.rows.push(Row::from_constraint(&constraint, is_assumed));
            } else if let Some(hull) = conjunct.as_hull() {
                self.add_hull(hull, is_assumed);
            } else if let Some((table, world)) = conjunct.as_table().zip(world) {
                self.add_table(table, is_assumed, world);
            } else {
                let classes = conjunct.find_symmetry_classes(self.cell_count());
                let entries = conjunct.outcomes().into_iter().map(|outcome| (outcome, classes[outcome]));
                self.rows.push(Row::from_classes(entries, RowKind::Region, is_assumed));
            }
        }
    }

    fn add_hull(&mut self, hull: &Hull, is_assumed: bool) {
        self.rows.extend(hull.equations(self.counts.len()).map(|equation| Row::from_constraint(&equation, is_assumed)));
        self.counts.resize(self.counts.len() + hull.vertex_count(), 0.0);
    }

    /// Keeps the rows nearest to `world`. If that drops a relevant row, the rest are moved to pass through `world`, and
    /// the narrow cone that they then form stands for the table.
    fn add_table(&mut self, table: &Table, is_assumed: bool, world: &[f64]) {
        let shares = self.compute_smoothed_shares();
        let compute_distance = |index: usize| {
            let row = Row::from_table(table, index, is_assumed);
            ((row.bound - row.evaluate(world)) / self.compute_variance(&row, &shares).sqrt(), index)
        };
        let mut distances: Vec<_> = (0..table.row_count()).map(compute_distance).collect();
        let mut is_truncated = false;
        if table.sense() != Sense::Equal && distances.len() > MAX_TABLE_ROWS {
            let (_, nearest_dropped, _) = distances.select_nth_unstable_by(MAX_TABLE_ROWS, |a, b| a.0.total_cmp(&b.0));
            is_truncated = nearest_dropped.0 < RELEVANT_SLACK;
            distances.truncate(MAX_TABLE_ROWS);
        }
        for (_, index) in distances {
            let row = Row::from_table(table, index, is_assumed);
            self.rows.push(Row { bound: if is_truncated { row.evaluate(world) } else { row.bound }, ..row });
        }
        self.is_truncated |= is_truncated;
    }

    pub fn cell_count(&self) -> usize {
        self.urns.last().map_or(0, |urn| urn.end)
    }

    /// The number of cells and sets.
    pub fn observed_count(&self) -> usize {
        self.urn_indices.len()
    }

    /// The degrees of freedom of the saturated model.
    pub fn dimension(&self) -> usize {
        self.observed_count() - self.urns.len()
    }

    pub fn has_sets(&self) -> bool {
        self.observed_count() > self.cell_count()
    }

    pub fn has_events(&self) -> bool {
        self.rows.iter().any(|row| row.kind == RowKind::Event)
    }

    pub fn has_hulls(&self) -> bool {
        self.counts.len() > self.observed_count()
    }

    pub fn has_integer_counts(&self) -> bool {
        self.counts.iter().all(|count| count.fract() == 0.0)
    }

    pub fn get_max_draw_count(&self) -> f64 {
        self.draw_counts.iter().copied().fold(0.0, f64::max)
    }

    /// The tested row, if there is just one and it is an inequality.
    pub fn get_tested_inequality(&self) -> Option<&Row> {
        let mut tested = self.rows.iter().filter(|row| !row.is_assumed);
        tested.next().filter(|row| row.kind == RowKind::Inequality && tested.next().is_none())
    }

    /// The draws of each urn in a resample: its own, rounded if they were scaled, and never to 0.
    pub fn compute_resample_sizes(&self) -> Vec<f64> {
        self.draw_counts.iter().map(|count| count.round().max(count.ceil().min(1.0))).collect()
    }

    /// 1 / N for each cell and set, where N is its urn's entry in `draw_counts`.
    pub fn invert_draw_counts(&self, draw_counts: &[f64]) -> Vec<f64> {
        self.urn_indices.iter().map(|&urn| draw_counts[urn].max(f64::MIN_POSITIVE).recip()).collect()
    }

    /// A positive value for each variable: for a cell, its share of its urn after smoothing.
    pub fn compute_smoothed_shares(&self) -> Vec<f64> {
        let share_count = self.counts.len() - self.observed_count();
        let mut shares = vec![0.5; self.observed_count()];
        shares.resize(self.counts.len(), (share_count as f64).recip());
        for urn in &self.urns {
            let total = self.counts[urn.clone()].iter().sum::<f64>() + VARIANCE_PSEUDO_COUNT * urn.len() as f64;
            urn.clone().for_each(|cell| shares[cell] = (self.counts[cell] + VARIANCE_PSEUDO_COUNT) / total);
        }
        shares
    }

    /// The entries of `row` on the cells of each urn that it mentions, with the urn's index.
    pub fn split_by_urn<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (usize, &'a [(usize, f64)])> {
        let on_cells = &row.entries[..row.entries.partition_point(|&(variable, _)| variable < self.cell_count())];
        let chunks = on_cells.chunk_by(|a, b| self.urn_indices[a.0] == self.urn_indices[b.0]);
        chunks.map(|entries| (self.urn_indices[entries[0].0], entries))
    }

    /// The least and greatest coefficient of an urn's cells, given its `entries` in a row.
    pub fn compute_coefficient_range(&self, urn: usize, entries: &[(usize, f64)]) -> (f64, f64) {
        let initial = if entries.len() < self.urns[urn].len() { 0.0 } else { entries[0].1 };
        entries.iter().fold((initial, initial), |(min, max), &(_, a)| (min.min(a), max.max(a)))
    }

    /// The sampling variance of the observed value of `row` at `weights`. It is positive.
    pub fn compute_variance(&self, row: &Row, weights: &[f64]) -> f64 {
        let compute_urn_variance = |(urn, entries): (usize, &[(usize, f64)])| {
            let mean: f64 = entries.iter().map(|&(cell, a)| a * weights[cell]).sum();
            let rest = (1.0 - entries.iter().map(|&(cell, _)| weights[cell]).sum::<f64>()).max(0.0);
            let squares: f64 = entries.iter().map(|&(cell, a)| (a - mean).powi(2) * weights[cell]).sum();
            (squares + rest * mean * mean) / self.draw_counts[urn].max(1.0)
        };
        let variance: f64 = self.split_by_urn(row).map(compute_urn_variance).sum();
        if variance > 0.0 { variance } else { self.get_max_draw_count().max(1.0).recip() }
    }

    /// Divides the counts of each urn by its entry in `design_effects`.
    pub fn scale(&mut self, design_effects: &[f64]) {
        self.draw_counts.iter_mut().zip(design_effects).for_each(|(count, effect)| *count /= effect);
        self.counts.iter_mut().zip(&self.urn_indices).for_each(|(count, &urn)| *count /= design_effects[urn]);
    }

    fn is_redundant(&self, row: &Row) -> bool {
        let compute_max = |(urn, entries)| self.compute_coefficient_range(urn, entries).1;
        row.entries.is_empty()
            || row.kind == RowKind::Inequality && self.split_by_urn(row).map(compute_max).sum::<f64>() <= row.bound
    }

    /// The rows that `keeps` accepts by index, and that are tested or linked to a tested one through shared urns.
    fn find_involved_rows(&self, keeps: impl Fn(usize) -> bool) -> Vec<&Row> {
        let rows = self.rows.iter().enumerate().filter(|&(index, row)| keeps(index) && !self.is_redundant(row));
        let rows: Vec<_> = rows.map(|(_, row)| row).collect();
        if rows.iter().all(|row| !row.is_assumed) {
            return rows;
        }
        // A share's index is above that of every urn.
        let get_key = |&(variable, _): &(usize, f64)| self.urn_indices.get(variable).copied().unwrap_or(variable);
        let components = find_connected_components(rows.iter().map(|row| row.entries.iter().map(get_key)));
        let involved = components.into_iter().filter(|members| members.iter().any(|&index| !rows[index].is_assumed));
        involved.flatten().map(|index| rows[index]).collect()
    }

    /// The design of the rows that `keeps` accepts by index, without the urns that the tested ones do not involve, and
    /// with cells of equal columns merged. Also returns the new index of each variable that remains.
    pub fn reduce(&self, keeps: impl Fn(usize) -> bool) -> (Self, Vec<Option<usize>>) {
        let rows = self.find_involved_rows(keeps);
        // A collision of two 64-bit column hashes is far rarer than any level.
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
        let mut column_hashes = vec![0_u64; self.counts.len()];
        for (index, row) in rows.iter().enumerate() {
            for &(variable, a) in &row.entries {
                column_hashes[variable] = hasher.hash_one((column_hashes[variable], index, a.to_bits())) | 1;
            }
        }
        let (mut urns, mut draw_counts, mut counts, mut urn_indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut new_indices, mut cells_by_hash) = (vec![None; self.counts.len()], FxHashMap::default());
        let mut is_representative = vec![false; self.counts.len()];
        for (urn, &draw_count) in self.urns.iter().zip(&self.draw_counts) {
            if urn.clone().all(|cell| column_hashes[cell] == column_hashes[urn.start]) {
                continue;
            }
            let start = counts.len();
            cells_by_hash.clear();
            for cell in urn.clone() {
                let new_cell = *cells_by_hash.entry(column_hashes[cell]).or_insert(counts.len());
                if new_cell == counts.len() {
                    is_representative[cell] = true;
                    counts.push(0.0);
                    urn_indices.push(urns.len());
                }
                counts[new_cell] += self.counts[cell];
                new_indices[cell] = Some(new_cell);
            }
            urns.push(start..counts.len());
            draw_counts.push(draw_count);
        }
        for variable in (self.cell_count()..self.counts.len()).filter(|&variable| column_hashes[variable] != 0) {
            let first_cell = self.urn_indices.get(variable).and_then(|&urn| new_indices[self.urns[urn].start]);
            if let Some(cell) = first_cell {
                urn_indices.push(urn_indices[cell]);
            }
            (new_indices[variable], is_representative[variable]) = (Some(counts.len()), true);
            counts.push(self.counts[variable]);
        }
        let reduce_row = |row: &&Row| {
            // An urn with one cell contributes a constant.
            let constants = self.split_by_urn(row).filter(|(_, entries)| new_indices[entries[0].0].is_none());
            let bound = row.bound - constants.map(|(_, entries)| entries[0].1).sum::<f64>();
            let entries = row.entries.iter().filter(|&&(variable, _)| is_representative[variable]);
            let entries = entries.filter_map(|&(variable, a)| Some((new_indices[variable]?, a))).collect();
            Row { entries, bound, kind: row.kind, is_assumed: row.is_assumed }
        };
        let rows = rows.iter().map(reduce_row).filter(|row| !row.entries.is_empty()).collect();
        let outcome_cells =
            self.outcome_cells.iter().filter_map(|&(outcome, cell)| Some((outcome, new_indices[cell]?))).collect();
        (
            Self { urns, draw_counts, counts, urn_indices, rows, outcome_cells, is_truncated: self.is_truncated },
            new_indices,
        )
    }

    /// Whether `region` mentions an outcome of an involved urn.
    pub fn involves(&self, region: &Region) -> bool {
        region.outcomes().into_iter().any(|outcome| self.find_cell(outcome).is_some())
    }

    /// The cell of one of the model's outcomes, if it is involved.
    pub fn find_cell(&self, outcome: usize) -> Option<usize> {
        let position = self.outcome_cells.binary_search_by_key(&outcome, |&(outcome, _)| outcome).ok()?;
        Some(self.outcome_cells[position].1)
    }
}
