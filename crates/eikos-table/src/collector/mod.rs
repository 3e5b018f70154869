//! From the tallies of files to counts of outcomes.

mod crossing;
mod finish;
mod notes;

use std::borrow::Cow;
use std::sync::Arc;

use eikos_text::Error;
use rustc_hash::FxHashMap;

use self::crossing::Crossing;
pub use self::finish::MAX_WEIGHTS;
use self::notes::NoteCounts;
use crate::aggregates;
use crate::boundary::check_boundary_rows;
use crate::cell;
use crate::clusters::ClusterAccumulator;
use crate::error::create_row_error;
use crate::header::SampleRow;
use crate::key::decode_key;
use crate::labels::Labels;
use crate::options::Options;
use crate::plan::{Plan, Shape};
use crate::spelling::{is_same_name, normalize};
use crate::tally::{Tally, add_count};

/// An urn before it is named.
struct UrnKey {
    /// The index of its value in each column that names urns; or its number, if none does.
    parts: Vec<usize>,
    file: Arc<str>,
    row: u64,
}

/// Data sets, clusters, urns and outcomes are indexed in order of appearance until [`Collector::finish`].
pub struct Collector<'a> {
    options: &'a Options<'a>,
    groups: Crossing,
    cluster_labels: Labels,
    /// The values of each column that names urns.
    parts: Vec<Labels>,
    urns: Vec<UrnKey>,
    urn_indices: FxHashMap<Vec<usize>, usize>,
    outcomes: Labels,
    /// The columns of the outcomes if there are several, in place of `outcomes`.
    crossed_outcomes: Crossing,
    /// By data set, urn and outcome.
    counts: FxHashMap<[usize; 3], u64>,
    clusters: ClusterAccumulator,
    /// The number of numbered urns so far, by data set.
    numbered_urn_counts: FxHashMap<usize, usize>,
    last_file: Option<Arc<str>>,
    pub notes: NoteCounts,
}

/// Rejects a value that is probably not data.
fn validate_value(text: &str, column: usize, row: u64, plan: &Plan) -> Result<(), Error> {
    let options = plan.options;
    if !options.layout.no_header && is_same_name(&plan.header.names[column], text.trim_start_matches('\u{feff}')) {
        let (no_header, otherwise) = (options.suggest("no_header", ""), options.suggest_missing_or_keep(text));
        let error =
            create_row_error(&plan.file, row, format_args!("the value `{text}` is also the header of its column"));
        return Err(error.hint(format_args!("if there is no header, say {no_header}; else {otherwise}")));
    }
    if !matches!(plan.shape, Shape::Draws) && cell::is_total_label(text) {
        let message = format_args!("`{text}` looks like a total, which would count each draw twice");
        return Err(create_row_error(&plan.file, row, message).hint(options.suggest_missing_or_keep(text)));
    }
    Ok(())
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a Options<'a>) -> Self {
        Self {
            options,
            groups: Crossing::default(),
            cluster_labels: Labels::default(),
            parts: Vec::new(),
            urns: Vec::new(),
            urn_indices: FxHashMap::default(),
            outcomes: Labels::default(),
            crossed_outcomes: Crossing::default(),
            counts: FxHashMap::default(),
            clusters: ClusterAccumulator::default(),
            numbered_urn_counts: FxHashMap::default(),
            last_file: None,
            notes: NoteCounts::default(),
        }
    }

    /// The labels of each key column in turn, and then of the outcomes if they are headers.
    fn list_labels(&mut self) -> impl Iterator<Item = &mut Labels> {
        let clusters = self.options.layout.cluster.as_ref().map(|_| &mut self.cluster_labels);
        let outcomes = self.crossed_outcomes.columns.iter_mut().chain([&mut self.outcomes]);
        self.groups.columns.iter_mut().chain(clusters).chain(&mut self.parts).chain(outcomes)
    }

    /// Adds a file. `tail` has its last rows, if they were sampled.
    pub fn add_file(&mut self, plan: &Plan, tally: &Tally, tail: Option<Vec<SampleRow>>) -> Result<(), Error> {
        let header = &plan.header;
        let last_sampled_row = header.sample.last().map_or(0, |row| row.row);
        let has_tail = tail.is_some() || last_sampled_row == tally.row_count;
        let tail = tail.into_iter().flatten().filter(|row| row.row > last_sampled_row && row.cells != header.names);
        let sample = Vec::from_iter(header.sample.iter().cloned().chain(tail));
        check_boundary_rows(plan, tally, &sample, has_tail)?;
        aggregates::check_unused_counts(plan, tally)?;
        aggregates::check_pooled_rows(plan, tally)?;
        aggregates::check_subtotal_rows(plan, &sample)?;
        self.describe_columns(plan)?;
        self.notes.add_file(plan, tally);
        let header_outcomes = self.intern_declared_outcomes(plan)?;
        (0..tally.keys.len()).try_for_each(|index| self.add_key(plan, tally, index, &header_outcomes))
    }

    /// Records the name, the explicit order and the categories of each key column.
    fn describe_columns(&mut self, plan: &Plan) -> Result<(), Error> {
        let options = self.options;
        let outcome_key_count = plan.key_columns.len() - plan.get_urn_key_offset() - plan.urn_key_count;
        let crossed_counts = [plan.group_key_count, if outcome_key_count > 1 { outcome_key_count } else { 0 }];
        if self.last_file.is_some()
            && crossed_counts != [self.groups.columns.len(), self.crossed_outcomes.columns.len()]
        {
            return Err(
                plan.create_header_error("a name with a comma is one column in some files, and several in others")
            );
        } else if let Some(name) = options.layout.outcomes.first().filter(|_| outcome_key_count > 1) {
            let error = Error::new(
                name.span,
                format_args!(
                    "{} lists the values of one column, and there are several",
                    options.suggest("outcomes", "")
                ),
            );
            return Err(error.hint(format_args!("list each column's values with {}", options.suggest_order("COLUMN"))));
        }
        self.groups.columns.resize_with(crossed_counts[0], Labels::default);
        self.crossed_outcomes.columns.resize_with(crossed_counts[1], Labels::default);
        if self.last_file.replace(plan.file.clone()).is_some() && self.parts.len() != plan.urn_key_count {
            let message = "this file names its urns with a different number of columns than the files before it";
            return Err(plan
                .create_header_error(message)
                .hint(format_args!("name them with {}", options.suggest("by", ""))));
        }
        self.parts.resize_with(plan.urn_key_count, Labels::default);
        let mut orders = FxHashMap::default();
        for (name, values) in &options.layout.orders {
            let column = plan.find_column(name)?;
            if !plan.key_columns.contains(&column) {
                let message =
                    format_args!("the column `{}` names no urns or outcomes, so it needs no order", name.as_str());
                return Err(Error::new(name.span, message));
            }
            let values = Vec::from_iter(values.iter().map(|value| normalize(value.as_str()).into_owned()));
            let is_repeated = rustc_hash::FxHashSet::from_iter(&values).len() < values.len();
            if orders.insert(column, values).is_some() || is_repeated {
                let message = format_args!("the order of `{}` is given twice, or lists a value twice", name.as_str());
                return Err(Error::new(name.span, message));
            }
        }
        for (labels, column) in self.list_labels().zip(&plan.key_columns) {
            labels.column_name = Some(plan.header.names[*column].clone());
            labels.explicit_order = orders.remove(column);
            let declared = plan.header.categories.iter().find(|entry| entry.0 == *column).map(|entry| &entry.1);
            labels.categories.extend(declared.filter(|&declared| !labels.categories.contains(declared)).cloned());
        }
        Ok(())
    }

    /// Interns the outcomes that the user lists, and those that the header names. Returns the indices of the latter.
    fn intern_declared_outcomes(&mut self, plan: &Plan) -> Result<Vec<usize>, Error> {
        let options = self.options;
        for labels in &mut self.crossed_outcomes.columns {
            for name in labels.explicit_order.clone().into_iter().flatten() {
                labels.intern(options, (&name, &plan.file, 0), || Ok(()))?;
            }
        }
        let ordered = self.outcomes.explicit_order.clone().into_iter().flatten().map(Cow::from);
        for name in ordered.chain(options.layout.outcomes.iter().map(|name| normalize(name.as_str()))) {
            self.outcomes.intern(options, (&name, &plan.file, 0), || Ok(()))?;
        }
        let names = match &plan.shape {
            Shape::Wide(columns) => plan.get_column_names(columns).collect(),
            Shape::Binomial(_) => vec!["yes", "no"],
            Shape::Draws | Shape::Counted(_) => Vec::new(),
        };
        // A Parquet header has no row, but row 0 is for declared outcomes.
        let row = plan.header.row_count.max(1);
        names.into_iter().map(|name| self.outcomes.intern(options, (name, &plan.file, row), || Ok(()))).collect()
    }

    fn add_key(
        &mut self,
        plan: &Plan,
        tally: &Tally,
        key_index: usize,
        header_outcomes: &[usize],
    ) -> Result<(), Error> {
        let (options, key, sums) = (self.options, &tally.keys[key_index], tally.get_sums(key_index));
        let (file, row) = (&plan.file, key.first_row);
        let cells = decode_key(&key.cells, plan).map_err(|error| error.locate(file, row))?;
        if cells.iter().any(|cell| options.is_missing(cell)) {
            self.notes.skipped += key.row_count;
            return Ok(());
        }
        let indices = self.list_labels().zip(cells.iter().zip(&plan.key_columns)).map(|(labels, (text, &column))| {
            labels.intern(options, (text, file, row), || validate_value(text, column, row, plan))
        });
        let indices = indices.collect::<Result<Vec<_>, _>>()?;
        let (prefix, rest) = indices.split_at(plan.get_urn_key_offset());
        let (parts, outcome) = rest.split_at(plan.urn_key_count);
        let group = if plan.group_key_count > 0 { self.groups.intern(&prefix[..plan.group_key_count]) } else { 0 };
        let outcome = if outcome.len() > 1 { &[self.crossed_outcomes.intern(outcome)] } else { outcome };
        let urn = match plan.has_numbered_urns() {
            true => {
                let number = *self.numbered_urn_counts.entry(group).and_modify(|count| *count += 1).or_insert(1);
                self.intern_urn(&[number], file, row)
            }
            false => self.intern_urn(parts, file, row),
        };
        for (&outcome, &count) in outcome.iter().chain(header_outcomes).zip(sums) {
            add_count(self.counts.entry([group, urn, outcome]).or_default(), count)
                .map_err(|error| error.locate(file, row))?;
            if let Some(&cluster) = prefix.last().filter(|_| options.layout.cluster.is_some()) {
                self.clusters.add_count([group, urn, outcome], cluster, count);
            }
        }
        let Some(moments) = tally.moments.get(key_index) else { return Ok(()) };
        let result = self.clusters.add_rows([group, urn], header_outcomes, (moments, sums));
        result.map_err(|error| error.describe(options).locate(file, row))
    }

    fn intern_urn(&mut self, parts: &[usize], file: &Arc<str>, row: u64) -> usize {
        self.urn_indices.get(parts).copied().unwrap_or_else(|| {
            self.urn_indices.insert(parts.to_vec(), self.urns.len());
            self.urns.push(UrnKey { parts: parts.to_vec(), file: file.clone(), row });
            self.urns.len() - 1
        })
    }
}
