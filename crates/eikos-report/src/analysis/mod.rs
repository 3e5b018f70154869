//! The report of an analysis, in each format.

mod bayes;
mod csv;
mod html;
mod json;
mod plots;
mod text;

use std::io::{self, Write};

use eikos::analysis::{DataSet, DataSetResult, Report};
use eikos::num::Rational;

use crate::Render;

/// A [`Report`], with the options of its presentation.
#[non_exhaustive]
pub struct AnalysisRenderer<'a> {
    report: &'a Report,
    /// The likelihood ratio that bounds the plausible worlds in ranges and plots.
    within: Rational,
    /// The name of the column whose values are the data sets.
    pub data_set_column: &'a str,
    /// Whether the text and the page show ranges beside the confidence intervals. By default they do if there are any.
    pub shows_ranges: bool,
}

impl Render for AnalysisRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", self.format_text())
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_records(out)
    }
}

impl<'a> AnalysisRenderer<'a> {
    /// Creates a renderer of `report`.
    pub fn new(report: &'a Report) -> Self {
        let within = &report.analysis.options.within;
        Self {
            report,
            within: within.clone().unwrap_or_else(|| eikos::DEFAULT_WITHIN.into()),
            data_set_column: "data set",
            shows_ranges: within.is_some(),
        }
    }

    fn data_sets(&self) -> impl Iterator<Item = (&DataSet, &DataSetResult)> {
        self.report.analysis.data_sets().iter().zip(&self.report.data_sets)
    }

    /// The data set, unless there is one for each value of a column.
    fn get_only_data_set(&self) -> Option<(&DataSet, &DataSetResult)> {
        self.data_sets().next().filter(|_| !self.report.analysis.has_named_data_sets())
    }

    /// The count of every outcome.
    fn list_counts(&self, data_set: &DataSet) -> Vec<u64> {
        let mut counts = vec![0; self.report.space.outcome_count()];
        data_set.counts.iter().for_each(|&(outcome, count)| counts[outcome] = count);
        counts
    }
}

fn count_draws(data_set: &DataSet) -> u128 {
    data_set.counts.iter().map(|&(_, count)| u128::from(count)).sum()
}
