//! A report as a CSV table.

use eikos::analysis::{DataSet, DataSetResult, HypothesisResult, Input, TermResult};
use eikos::{Answer, Reply};

use super::bayes::{BAYES_COLUMNS, list_bayes_csv_cells};
use super::{AnalysisRenderer, count_draws};
use crate::text::findings::get_method_name;

/// The columns after `query` and `of`.
const COLUMNS: [&str; 15] = [
    "count",
    "best",
    "low",
    "high",
    "finding",
    "p",
    "method",
    "belief",
    "log10",
    "estimate",
    "ci_low",
    "ci_high",
    "g_squared",
    "p_adjusted",
    "design_effect",
];
/// With a row for each data set, the columns of every answer up to this one come first, and then the others.
const LAST_LEADING_COLUMN: &str = "log10";

/// One answer. It has the same columns whether or not it was decided.
struct Record {
    query: &'static str,
    subject: String,
    cells: Vec<(&'static str, String)>,
}

pub(super) fn format_float(value: f64) -> String {
    format!("{:?}", value + 0.0)
}

/// Pairs `columns` with `values`, or with `undecided` and blanks.
pub(super) fn fill_cells(columns: &[&'static str], values: Option<Vec<String>>) -> Vec<(&'static str, String)> {
    let values = values.unwrap_or_else(|| vec!["undecided".into()]).into_iter().chain(std::iter::repeat(String::new()));
    columns.iter().copied().zip(values).collect()
}

fn list_fit_cells(reply: &Reply) -> Vec<(&'static str, String)> {
    let log10 = if let Some(Answer::Fit(log10)) = &reply.answer { Some(log10.approx()) } else { None };
    fill_cells(&["log10"], log10.map(|log10| vec![format_float(log10)]))
}

impl AnalysisRenderer<'_> {
    fn has_clusters(&self) -> bool {
        self.report.warnings.contains(&eikos::analysis::Warning::IndependentClusters)
    }

    fn list_term_cells(&self, term: &TermResult) -> Vec<(&'static str, String)> {
        let range =
            term.get_range().map(|range| vec![format_float(range.lower.approx()), format_float(range.upper.approx())]);
        let mut cells = if term.range.is_some() { fill_cells(&["low", "high"], range) } else { Vec::new() };
        let estimate = term.get_estimate().map(|estimate| {
            let (value, effect) = (
                estimate.value.as_ref().map(|value| value.approx()),
                estimate.dispersion.and_then(|d| d.design_effect),
            );
            let values = [value, Some(estimate.low.approx()), Some(estimate.high.approx()), effect];
            values.map(|value| value.map(format_float).unwrap_or_default()).into()
        });
        let columns = &["estimate", "ci_low", "ci_high", "design_effect"][..3 + usize::from(self.has_clusters())];
        cells.extend(fill_cells(columns, estimate));
        cells
    }

    fn list_hypothesis_cells(&self, result: &HypothesisResult) -> Vec<(&'static str, String)> {
        let test = result.get_test().map(|test| {
            let numbers = [Some(test.g_squared), test.adjusted_p, test.dispersion.and_then(|d| d.design_effect)];
            let first = [test.finding.to_string(), format_float(test.p), get_method_name(test.method).into()];
            first.into_iter().chain(numbers.map(|value| value.map(format_float).unwrap_or_default())).collect()
        });
        let mut cells = fill_cells(&["finding", "p", "method", "g_squared", "p_adjusted", "design_effect"], test);
        cells.retain(|(column, _)| match *column {
            _ if result.test.is_none() => false,
            "p_adjusted" => self.report.analysis.options.adjustment.is_some(),
            "design_effect" => self.has_clusters(),
            _ => true,
        });
        let verdict = match &result.verdict.answer {
            Some(Answer::Ask { belief, strength }) => Some(
                [belief.to_string()]
                    .into_iter()
                    .chain(strength.iter().map(|log10| format_float(log10.approx())))
                    .collect(),
            ),
            _ => None,
        };
        cells.extend(fill_cells(&["belief", "log10"], verdict));
        cells.extend(list_bayes_csv_cells(result));
        cells
    }

    fn list_records(&self, data_set: &DataSet, result: &DataSetResult) -> Vec<Record> {
        let (analysis, counts) = (&self.report.analysis, self.list_counts(data_set));
        let create_weight = |outcome: usize| {
            let best = result.get_best_weight(outcome).map(|weight| format_float(weight.approx())).unwrap_or_default();
            let mut cells = vec![("count", counts[outcome].to_string()), ("best", best)];
            cells.extend(result.weights.get(outcome).into_iter().flat_map(|weight| self.list_term_cells(weight)));
            Record { query: "weight", subject: self.report.space.label(outcome), cells }
        };
        let mut records: Vec<_> = (0..counts.len()).filter(|_| analysis.reports_weights()).map(create_weight).collect();
        if let Some(model) = &result.model {
            let test = if let Some(Answer::Test(test)) = &model.test.answer { Some(test) } else { None };
            let cells = test
                .map(|test| vec![test.finding.to_string(), format_float(test.p), get_method_name(test.method).into()]);
            records.push(Record {
                query: "model",
                subject: "model".into(),
                cells: fill_cells(&["finding", "p", "method"], cells),
            });
            let df = Some(model.degrees_of_freedom as f64);
            for (name, value) in [("g_squared", model.g_squared), ("df", df), ("aic", model.aic), ("bic", model.bic)] {
                let cells = fill_cells(&["estimate"], value.map(|value| vec![format_float(value)]));
                records.push(Record { query: "model", subject: name.into(), cells });
            }
        }
        for (source, reply) in analysis.questions.assumptions.iter().zip(&result.fits) {
            records.push(Record { query: "given", subject: source.text.clone(), cells: list_fit_cells(reply) });
        }
        for (source, term) in analysis.questions.terms.iter().zip(&result.terms) {
            let query = if source.input == Input::Range { "range" } else { "estimate" };
            records.push(Record { query, subject: source.text.clone(), cells: self.list_term_cells(term) });
        }
        for (source, result) in analysis.questions.hypotheses.iter().zip(&result.hypotheses) {
            records.push(Record {
                query: "ask",
                subject: source.text.clone(),
                cells: self.list_hypothesis_cells(result),
            });
        }
        records
    }

    /// Formats the answers as CSV: one row for each answer, or if the data sets have names, for each of those.
    pub fn format_csv(&self) -> String {
        crate::csv::format_csv(self.list_csv_rows())
    }

    fn list_csv_rows(&self) -> Vec<Vec<String>> {
        if let Some((data_set, result)) = self.get_only_data_set() {
            let columns = || COLUMNS.into_iter().chain(BAYES_COLUMNS.into_iter().filter(|_| self.has_bayes_factors()));
            let create_row = |Record { query, subject, cells }| {
                let get_cell =
                    |column| cells.iter().find(|cell| cell.0 == column).map(|cell| cell.1.clone()).unwrap_or_default();
                [query.into(), subject].into_iter().chain(columns().map(get_cell)).collect()
            };
            let header = ["query", "of"].into_iter().chain(columns()).map(String::from).collect();
            return [header]
                .into_iter()
                .chain(self.list_records(data_set, result).into_iter().map(create_row))
                .collect();
        }
        let leading = &COLUMNS[..=COLUMNS.iter().position(|&column| column == LAST_LEADING_COLUMN).unwrap_or(0)];
        let mut rows = Vec::new();
        for (data_set, result) in self.data_sets() {
            let records = self.list_records(data_set, result);
            let mut cells: Vec<_> =
                records.iter().flat_map(|record| record.cells.iter().map(|cell| (&record.subject, cell))).collect();
            cells.sort_by_key(|(_, (column, _))| !leading.contains(column));
            if rows.is_empty() {
                let titles = cells.iter().map(|(subject, (column, _))| format!("{column}: {subject}"));
                rows.push([self.data_set_column.into(), "draws".into()].into_iter().chain(titles).collect());
            }
            let labels = [data_set.name.clone().unwrap_or_default(), count_draws(data_set).to_string()];
            rows.push(labels.into_iter().chain(cells.iter().map(|(_, (_, value))| value.clone())).collect());
        }
        rows
    }
}
