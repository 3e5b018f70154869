//! Membership in a packed table of inequalities, with most rows skipped.
//!
//! By the Cauchy–Schwarz inequality, a point at distance d from a centre, in the metric of the Dirichlet distribution,
//! can violate only the rows whose slack at the centre is below d standard deviations. With the rows sorted by that
//! score, a hit scans a prefix, and a miss meets a violated row early.

use std::cell::RefCell;

use eikos_space::Table;

use super::Work;
use super::layout::{Layout, Row};

/// The work of one entry in the vector kernel.
const ENTRY_WORK: Work = 0.08;

thread_local! {
    /// The point in the order of a table's columns, in both precisions.
    static COLUMN_VALUES: RefCell<(Vec<f64>, Vec<f32>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

pub struct TableOracle {
    table: Table,
    /// The slack of each row at the centre, in standard deviations. It increases.
    scores: Vec<f32>,
    columns: Vec<Row>,
    centre: Vec<f64>,
    /// The weight of each squared deviation in the distance.
    metric: Vec<f64>,
}

impl TableOracle {
    pub fn new(table: &Table, layout: &Layout, centre: &[f64]) -> Self {
        let columns: Vec<_> = table.outcomes().iter().map(|&outcome| layout.convert_outcome(outcome)).collect();
        let (totals, mut coefficients) = (layout.compute_urn_totals(), vec![0.0; centre.len()]);
        let column_values: Vec<_> = columns.iter().map(|column| column.evaluate(centre)).chain([1.0]).collect();
        let compute_score = |row: usize| {
            coefficients.fill(0.0);
            for (entry, column) in table.entries(row).zip(&columns) {
                column.coefficients.iter().for_each(|&(index, _)| coefficients[index] += f64::from(entry));
            }
            let compute_variance = |urn: &std::ops::Range<usize>| {
                let mean: f64 = urn.clone().map(|i| coefficients[i] * centre[i]).sum();
                urn.clone().map(|i| (coefficients[i] - mean).powi(2) * centre[i]).sum::<f64>() / totals[urn.start]
            };
            let slack = -table.entries(row).zip(&column_values).map(|(entry, x)| f64::from(entry) * x).sum::<f64>();
            let deviation = layout.urns.iter().map(compute_variance).sum::<f64>().sqrt();
            ((slack / deviation.max(f64::MIN_POSITIVE)) as f32, row)
        };
        let mut rows: Vec<_> = (0..table.row_count()).map(compute_score).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (scores, rows): (_, Vec<_>) = rows.into_iter().unzip();
        let metric = totals.iter().zip(centre).map(|(total, mean)| total / mean).collect();
        Self { table: table.select_rows(&rows), scores, columns, centre: centre.to_vec(), metric }
    }

    pub fn find_violated_row(&self, weights: &[f64], work: &mut Work) -> Option<usize> {
        let deviations = weights.iter().zip(&self.centre).zip(&self.metric);
        let distance = deviations.map(|((weight, mean), scale)| (weight - mean).powi(2) * scale).sum::<f64>().sqrt();
        self.scan_prefix(weights, self.scores.partition_point(|&score| score <= (distance as f32).next_up()), work)
    }

    /// Returns the first violated row below `row_limit`.
    pub fn scan_prefix(&self, weights: &[f64], row_limit: usize, work: &mut Work) -> Option<usize> {
        let row = COLUMN_VALUES.with_borrow_mut(|(point, rounded)| {
            point.clear();
            point.extend(self.columns.iter().map(|column| column.evaluate(weights)).chain([1.0]));
            rounded.clear();
            rounded.extend(point.iter().map(|&x| x as f32));
            self.table.find_violated_row(point, rounded, row_limit)
        });
        *work += (self.columns.len() + 1) as Work * (8.0 + ENTRY_WORK * row.unwrap_or(row_limit) as Work);
        row
    }

    pub fn convert_row(&self, layout: &Layout, row: usize) -> Row {
        let mut entries = self.table.entries(row).map(f64::from);
        let coefficients: Vec<_> = self.table.outcomes().iter().copied().zip(&mut entries).collect();
        layout.convert_row(coefficients.into_iter(), entries.next().unwrap_or(0.0)).normalise()
    }
}
