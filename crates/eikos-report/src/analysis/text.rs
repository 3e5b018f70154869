//! A report as text: the parts that the terminal and the page share.

use eikos::analysis::{DataSet, DataSetResult, HypothesisResult, Input, ModelFit, TermResult, Warning};
use eikos::logic::format_outcome;
use eikos::stats::{Adjustment, Level};
use eikos::syntax::{Name, format_list};
use eikos::{Answer, Reply};

use super::bayes::format_bayes_lines;
use super::{AnalysisRenderer, count_draws};
use crate::format::{
    abbreviate_statement, align_columns, escape_controls, format_count, format_decimal, format_fit,
    format_power_of_ten, format_rounded, indent_lines, pluralize,
};
use crate::text::answers::{format_answer, format_explanations};
use crate::text::estimates::{self, count_digits};
use crate::text::findings;

/// A title, and the lines under it.
pub struct Paragraph {
    pub title: String,
    pub lines: Vec<String>,
}

fn format_interval(term: &TermResult) -> String {
    term.get_estimate().map_or("undecided".into(), estimates::format_interval)
}

fn format_range(term: &TermResult) -> String {
    term.get_range().map_or(if term.range.is_some() { "undecided" } else { "-" }.into(), |range| {
        let digits = count_digits(range.lower.approx(), range.upper.approx());
        format!("{} to {}", format_rounded(&range.lower, digits), format_rounded(&range.upper, digits))
    })
}

fn format_best_weight(result: &DataSetResult, outcome: usize, digits: usize) -> String {
    let otherwise = if matches!(result.best.answer, Some(Answer::Best(..))) { "several" } else { "undecided" };
    result.get_best_weight(outcome).map_or(otherwise.into(), |weight| format_rounded(weight, digits))
}

fn list_model_cells(model: &ModelFit) -> [(String, String); 4] {
    let format = |value: Option<f64>| value.map_or("undecided".into(), |value| format!("{value:.2}"));
    let cells = [format(model.g_squared), model.degrees_of_freedom.to_string(), format(model.aic), format(model.bic)];
    std::array::from_fn(|index| (["G²", "df", "AIC", "BIC"][index].into(), cells[index].clone()))
}

impl AnalysisRenderer<'_> {
    pub(super) fn format_text(&self) -> String {
        let mut paragraphs = vec![vec![self.format_heading()]];
        if let Some((data_set, result)) = self.get_only_data_set() {
            paragraphs.push(
                [align_columns(&self.list_weight_rows(data_set, result), &[1]), self.list_remarks(result)].concat(),
            );
            paragraphs.push(self.format_notes());
            let format = |Paragraph { title, lines }| {
                [abbreviate_statement(&title)].into_iter().chain(indent_lines(lines)).collect()
            };
            paragraphs.extend(self.list_answers(result).into_iter().flatten().map(format));
        } else {
            let (key, rows) = self.list_data_set_rows();
            paragraphs.extend(
                [key, align_columns(&rows, &[1]), self.format_bayes_products(), self.format_notes()]
                    .into_iter()
                    .filter(|lines| !lines.is_empty()),
            );
        }
        Vec::from_iter(paragraphs.iter().map(|lines| lines.join("\n"))).join("\n\n")
    }

    fn get_level(&self) -> Level {
        Level::new(&self.report.analysis.options.level).unwrap_or_default()
    }

    pub(super) fn name_interval(&self) -> String {
        estimates::name_interval(self.get_level(), self.report.analysis.options.is_anytime)
    }

    pub(super) fn format_heading(&self) -> String {
        let (analysis, urn_count) = (&self.report.analysis, self.report.space.urns().len() as u128);
        let mut heading = pluralize(analysis.data_sets().iter().map(count_draws).sum(), "observation");
        heading.extend((urn_count > 1).then(|| format!(" in {}", pluralize(urn_count, "group"))));
        let data_set_count = analysis.data_sets().len() as u128;
        heading.extend(
            analysis.has_named_data_sets().then(|| format!(", from {}", pluralize(data_set_count, "data set"))),
        );
        heading.push('.');
        heading.extend(analysis.options.grid.map(|steps| format!(" Verdicts allow only multiples of 1/{steps}.")));
        let map = analysis.questions.map.as_ref().map(|map| escape_controls(&map.value.to_string()));
        heading.extend(map.map(|map| format!(" Verdicts use the plausibility map {map}.")));
        heading
    }

    /// What the table of weights does not show about the best worlds.
    pub(super) fn list_remarks(&self, result: &DataSetResult) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(Answer::Best(best, _)) = &result.best.answer {
            let remarks = [
                (!best.attained).then_some("No world is best: they grow more plausible towards the values shown."),
                (best.worlds.len() > 1 || !best.tied_sets.is_empty())
                    .then_some("Several worlds tie as the most plausible."),
            ];
            lines.extend(remarks.into_iter().flatten().map(String::from));
        }
        lines.extend(
            format_explanations(&self.report.full_space, &result.best).into_iter().filter(|_| !result.fits.is_empty()),
        );
        lines
    }

    fn format_answer(&self, reply: &Reply) -> Vec<String> {
        reply.answer.iter().flat_map(|answer| format_answer(&self.report.full_space, answer)).collect()
    }

    fn format_model_test(&self, reply: &Reply) -> Vec<String> {
        if let Some(Answer::Test(test)) = &reply.answer {
            findings::format_test(test)
        } else {
            self.format_answer(reply)
        }
    }

    fn format_hypothesis(&self, result: &HypothesisResult) -> Vec<String> {
        let undecided = || result.test.iter().flat_map(|reply| self.format_answer(reply)).collect();
        let mut lines = result.get_test().map_or_else(undecided, findings::format_test);
        // An adjustment may have withdrawn the finding that the residuals explain.
        let is_contradicted = result.get_test().is_some_and(|test| test.finding == eikos::stats::Finding::Contradicted);
        lines.extend(
            result
                .test
                .iter()
                .filter(|_| is_contradicted)
                .flat_map(|reply| format_explanations(&self.report.full_space, reply)),
        );
        lines.extend(result.anytime_strength.iter().flat_map(|reply| self.format_answer(reply).into_iter().take(1)));
        let preface = if result.test.is_some() { "best fit, which is no finding: " } else { "" };
        lines.extend(
            self.format_answer(&result.verdict)
                .iter()
                .map(|line| format!("{preface}{}", line.replacen(": ", "; ", preface.len().min(1)))),
        );
        lines.extend(format_bayes_lines(result));
        lines
    }

    /// The answers to the assumptions, to the hypotheses and to the terms.
    pub(super) fn list_answers(&self, result: &DataSetResult) -> [Vec<Paragraph>; 3] {
        let questions = &self.report.analysis.questions;
        let create_paragraph = |title: String, lines: Vec<String>, reply: &Reply| Paragraph {
            title,
            lines: [lines, format_explanations(&self.report.full_space, reply)].concat(),
        };
        let fits = questions.assumptions.iter().zip(&result.fits).map(|(source, reply)| {
            let fit = match &reply.answer {
                Some(Answer::Fit(log10)) if log10.approx() == 0.0 => "it fits the data as well as anything can".into(),
                Some(Answer::Fit(log10)) => format!("its fit to the data: {}", format_fit(log10)),
                _ => "its fit to the data is undecided".into(),
            };
            create_paragraph(format!("Given {}", source.text), vec![fit], reply)
        });
        let hypotheses = questions.hypotheses.iter().zip(&result.hypotheses);
        let hypotheses = hypotheses.map(|(source, result)| {
            create_paragraph(source.text.clone(), self.format_hypothesis(result), &result.verdict)
        });
        let terms = questions.terms.iter().zip(&result.terms).map(|(source, term)| {
            let range =
                term.range.iter().filter(|_| self.shows_ranges).map(|_| format!("range {}", format_range(term)));
            create_paragraph(
                source.text.clone(),
                self.format_answer(&term.estimate).into_iter().chain(range).collect(),
                &term.estimate,
            )
        });
        let mut fits: Vec<_> = fits.collect();
        if let Some(model) = &result.model {
            let summary = list_model_cells(model).map(|(title, value)| format!("{title} = {value}")).join(", ");
            fits[0].lines.splice(..1, [summary].into_iter().chain(self.format_model_test(&model.test)));
        }
        [fits, hypotheses.collect(), terms.collect()]
    }

    /// The header, then for each weight its count, its observed share and its confidence interval. Its most plausible
    /// value appears where that can differ from the share.
    pub(super) fn list_weight_rows(&self, data_set: &DataSet, result: &DataSetResult) -> Vec<Vec<String>> {
        let (space, analysis, counts) = (&self.report.space, &self.report.analysis, self.list_counts(data_set));
        let questions = &analysis.questions;
        let shows_best =
            !questions.assumptions.is_empty() || questions.map.is_some() || analysis.options.grid.is_some();
        let shown = [true, true, true, shows_best, true, !data_set.cluster_counts.is_empty(), self.shows_ranges];
        let select =
            |cells: [String; 7]| cells.into_iter().zip(shown).filter(|cell| cell.1).map(|cell| cell.0).collect();
        let header = ["outcome", "count", "share", "most plausible", &self.name_interval(), "design effect", "range"];
        let mut rows = vec![select(header.map(String::from))];
        for urn in space.ranges() {
            let total: f64 = counts[urn.clone()].iter().map(|&count| count as f64).sum();
            for (outcome, weight) in urn.clone().zip(&result.weights[urn.clone()]) {
                let estimate = weight.get_estimate();
                let digits = estimate.map_or(4, |estimate| count_digits(estimate.low.approx(), estimate.high.approx()));
                let dispersion = estimate.and_then(|estimate| estimate.dispersion);
                rows.push(select([
                    format_outcome(space, outcome).to_string(),
                    format_count(counts[outcome].into()),
                    if total > 0.0 { format_decimal(counts[outcome] as f64 / total, digits) } else { "-".into() },
                    format_best_weight(result, outcome, digits),
                    format_interval(weight),
                    dispersion.map_or("-".into(), |d| {
                        d.design_effect.map_or("pooled".into(), |effect| format_decimal(effect, 3))
                    }),
                    format_range(weight),
                ]));
            }
        }
        rows
    }

    /// The titles and the cells of one hypothesis in a row for a data set.
    fn list_hypothesis_cells_by_title(&self, title: String, result: &HypothesisResult) -> Vec<(String, String)> {
        let test = result.get_test();
        let format_p = |p: Option<f64>| {
            let formatted = test.zip(p).map(|(test, p)| findings::format_p_value(test, p));
            formatted
                .map_or("-".into(), |(relation, digits)| if relation == "<" { format!("<{digits}") } else { digits })
        };
        let missing = if result.test.is_some() { "undecided" } else { "-" };
        let mut cells = vec![
            (title, test.map_or(missing.into(), |test| test.finding.to_string())),
            ("G²".into(), test.map_or("-".into(), |test| format_decimal(test.g_squared, 3))),
            ("p".into(), format_p(test.map(|test| test.p))),
        ];
        cells.extend(
            self.report
                .analysis
                .options
                .adjustment
                .map(|_| ("adjusted p".into(), format_p(test.and_then(|test| test.adjusted_p)))),
        );
        if self.report.warnings.contains(&Warning::IndependentClusters) {
            let effect = test.and_then(|test| test.dispersion?.design_effect);
            cells.push(("design effect".into(), effect.map_or("pooled".into(), |effect| format_decimal(effect, 3))));
        }
        let (belief, strength) = match &result.verdict.answer {
            Some(Answer::Ask { belief, strength }) => (belief.to_string(), strength.as_ref().ok()),
            _ => ("undecided".into(), None),
        };
        let strength = strength.map_or("undecided".into(), |log10| format_power_of_ten(log10.approx()));
        cells.extend([("best fit".into(), belief), ("strength".into(), strength)]);
        cells.extend(self.list_bayes_cells_by_title(result));
        cells
    }

    /// Each cell of a data set's row, with its title.
    fn list_data_set_cells(&self, data_set: &DataSet, result: &DataSetResult) -> Vec<(String, String)> {
        let (space, analysis) = (&self.report.space, &self.report.analysis);
        let mut cells = vec![
            (self.data_set_column.into(), data_set.name.clone().unwrap_or_default()),
            ("observations".into(), format_count(count_draws(data_set))),
        ];
        if let Some(model) = &result.model {
            let finding = if let Some(Answer::Test(test)) = &model.test.answer {
                test.finding.to_string()
            } else {
                "undecided".into()
            };
            cells.extend([("model".into(), finding)].into_iter().chain(list_model_cells(model)));
        }
        for (reply, number) in result.fits.iter().zip(1..) {
            let fit = if let Some(Answer::Fit(log10)) = &reply.answer {
                format_power_of_ten(log10.approx())
            } else {
                "undecided".into()
            };
            cells.push((format!("fit {number}"), fit));
        }
        for ((source, term), number) in analysis.questions.terms.iter().zip(&result.terms).zip(1..) {
            cells.push((
                format!("term {number}"),
                term.get_estimate().and_then(estimates::format_value).unwrap_or("-".into()),
            ));
            cells.push((self.name_interval(), format_interval(term)));
            cells.extend(
                (self.shows_ranges && source.input == Input::Range).then(|| ("range".into(), format_range(term))),
            );
        }
        for (result, number) in result.hypotheses.iter().zip(1..) {
            cells.extend(self.list_hypothesis_cells_by_title(format!("ask {number}"), result));
        }
        let outcomes = (0..space.outcome_count()).filter(|_| analysis.reports_weights());
        cells.extend(
            outcomes.map(|outcome| {
                (format!("w({})", format_outcome(space, outcome)), format_best_weight(result, outcome, 4))
            }),
        );
        cells
    }

    /// A key to the columns; and the header, then one row for each data set.
    pub(super) fn list_data_set_rows(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let questions = &self.report.analysis.questions;
        let texts: [(_, Vec<_>); 3] = [
            ("fit", questions.assumptions.iter().map(|source| &source.text).collect()),
            ("term", questions.terms.iter().map(|source| &source.text).collect()),
            ("ask", questions.hypotheses.iter().map(|source| &source.text).collect()),
        ];
        let key = texts.iter().flat_map(|(kind, texts)| {
            texts.iter().zip(1..).map(move |(text, number)| format!("{kind} {number}: {}", abbreviate_statement(text)))
        });
        let mut rows = Vec::new();
        for (data_set, result) in self.data_sets() {
            let (titles, cells) = self.list_data_set_cells(data_set, result).into_iter().unzip();
            rows.extend(rows.is_empty().then_some(titles));
            rows.push(cells);
        }
        (key.collect(), rows)
    }

    #[warn(clippy::wildcard_enum_match_arm)]
    pub(super) fn format_warning(&self, warning: &Warning) -> String {
        match warning {
            Warning::IndependentDraws => "Observations are assumed independent.".into(),
            Warning::IndependentClusters => {
                "Rows or clusters are assumed independent, and findings and intervals allow for the \
                variation between them. G², verdicts and ranges are those of the pooled counts."
                    .into()
            }
            Warning::InferredOutcomes(outcomes) => {
                let outcomes = format_list(outcomes.iter().map(|outcome| Name::from(outcome.as_str())));
                format!("Outcomes inferred from the data: {outcomes}. `--outcomes` adds any that were not seen.")
            }
            Warning::SingleLook => {
                "Error rates assume one look at the data. If you look as they come in, use `--anytime`.".into()
            }
            Warning::UnadjustedTests(count) => {
                let (tests, level) = (pluralize(*count as u128, "test"), findings::format_level(self.get_level()));
                format!(
                    "Each of the {tests} has its own {level} chance of error. `--adjust holm` or `bh` allows for that."
                )
            }
            Warning::ConservativeWeights => {
                "The intervals in the table are conservative. `--estimate` uses what is given in full.".into()
            }
            Warning::Note(note) => note.to_string(),
            _ => warning.name().into(),
        }
    }

    /// The warnings, and how to read what is shown.
    pub(super) fn list_notes(&self) -> Vec<String> {
        let analysis = &self.report.analysis;
        let (is_table, questions) = (analysis.has_named_data_sets(), &analysis.questions);
        let legends = [
            analysis.options.adjustment.map(|adjustment| match adjustment {
                Adjustment::Holm => "p-values are adjusted by Holm's method, which bounds the chance of any false finding. Intervals are not adjusted.".into(),
                Adjustment::BenjaminiHochberg => "p-values are adjusted by Benjamini and Hochberg's method, which bounds the false discovery rate. Intervals are not adjusted.".into(),
            }),
            self.shows_ranges.then(|| {
                format!("A range covers the worlds at least 1/{} as plausible as the best. It is no confidence interval.", self.within)
            }),
            (is_table && !questions.hypotheses.is_empty()).then(|| {
                "Each p is of a likelihood-ratio test of the side that fits worse, and is one-sided for one inequality. The best fit and its strength are no finding.".into()
            }),
            (is_table && !questions.assumptions.is_empty())
                .then(|| "A fit is the plausibility of the best world where it holds, as a share of the best of all.".into()),
            self.format_bayes_legend(),
        ];
        self.report
            .warnings
            .iter()
            .map(|warning| self.format_warning(warning))
            .chain(legends.into_iter().flatten())
            .collect()
    }

    /// Formats the warnings and the legend as lines of text, for a format such as CSV that has no room for them.
    pub fn format_notes(&self) -> Vec<String> {
        self.list_notes().iter().map(|note| format!("note: {}", escape_controls(note))).collect()
    }
}
