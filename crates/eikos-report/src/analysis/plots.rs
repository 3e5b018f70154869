//! Which plots show a report.

use eikos::Answer;
use eikos::analysis::{DataSet, DataSetResult, Source, TermResult};
use eikos::belief::Number;
use eikos::logic::format_outcome;
use eikos::syntax::{Operator, Term, TermKind};

use super::AnalysisRenderer;
use crate::plot::intervals::{self, Axis, Interval};
use crate::plot::{PlotError, Scene, curve, simplex};

/// A row of a chart: its label, its term, and the term's most plausible value if that is known.
type ChartRow<'a> = (String, &'a TermResult, Option<&'a Number>);

/// A chart: its title, its rows and its axis.
type Chart<'a> = (String, Vec<ChartRow<'a>>, Axis);

/// Returns the axis for `term`, whose results are in `rows`. A difference is compared with 0, and a ratio with 1.
fn choose_axis(term: &Term, rows: &[ChartRow]) -> Axis {
    let is_negative = |summand: &Term| summand.to_string().starts_with('-');
    let is_divisor = |(operator, factor): &(Operator, Term)| {
        *operator == Operator::Divide && !matches!(factor.kind, TermKind::Number(_))
    };
    let is_positive = rows.iter().filter_map(|row| row.1.get_estimate()).all(|estimate| estimate.low.approx() >= 0.0);
    match &term.kind {
        TermKind::Sum(summands) if summands.iter().any(is_negative) && !summands.iter().all(is_negative) => {
            Axis::Difference
        }
        TermKind::Odds(..) | TermKind::OddsRatio(..) => Axis::Ratio,
        TermKind::Product(_, factors) if is_positive && factors.iter().any(is_divisor) => Axis::Ratio,
        _ => Axis::Linear,
    }
}

/// Returns one forest plot of `charts`, which have one row each. Terms that differ only in their condition share a title.
fn merge_charts<'a>(mut charts: Vec<Chart<'a>>) -> Option<Chart<'a>> {
    if charts.len() < 2 {
        return charts.pop();
    }
    let axis = charts.iter().map(|chart| chart.2).find(|&axis| axis != Axis::Linear).unwrap_or(Axis::Linear);
    let split = |text: &str| {
        text.strip_suffix(')')?
            .split_once(" | ")
            .filter(|parts| !parts.1.contains('|'))
            .map(|(head, condition)| (format!("{head})"), condition.to_owned()))
    };
    let shared = split(&charts[0].0)
        .map(|parts| parts.0)
        .filter(|head| charts.iter().all(|chart| split(&chart.0).is_some_and(|parts| parts.0 == *head)));
    let to_row = |(text, rows, _): Chart<'a>| {
        let label = split(&text).filter(|_| shared.is_some()).map_or(text, |parts| parts.1);
        rows.into_iter().next().map(|(_, term, best)| (label, term, best))
    };
    let rows = charts.into_iter().filter_map(to_row).collect();
    Some((
        shared.unwrap_or_else(|| if axis == Axis::Ratio { "The ratios" } else { "The estimates" }.into()),
        rows,
        axis,
    ))
}

impl AnalysisRenderer<'_> {
    /// Draws the plots as SVG. The main one comes first.
    ///
    /// # Errors
    ///
    /// If the range of an axis is undecided.
    pub fn draw_plots(&self) -> Result<Vec<String>, PlotError> {
        let mut charts = Vec::new();
        let mut plots = Vec::new();
        if let Some((data_set, result)) = self.get_only_data_set() {
            plots.extend(self.draw_plausibility(result)?);
            let has_chart = self.report.space.outcome_count() > 2;
            charts.extend(
                has_chart
                    .then(|| ("The weights".to_owned(), self.list_weight_chart_rows(data_set, result), Axis::Linear)),
            );
        }
        let create_chart = |(index, Source { text, value, .. }): (usize, &Source<Term>)| {
            let rows = self
                .data_sets()
                .map(|(data_set, result)| (data_set.name.clone().unwrap_or_default(), &result.terms[index], None));
            let rows: Vec<_> = rows.collect();
            let axis = choose_axis(value, &rows);
            (text.clone(), rows, axis)
        };
        let term_charts = self.report.analysis.questions.terms.iter().enumerate().map(create_chart);
        if self.get_only_data_set().is_some() {
            let (ratios, others) = term_charts.partition(|chart| chart.2 == Axis::Ratio);
            charts.extend([others, ratios].into_iter().filter_map(merge_charts));
        } else {
            charts.extend(term_charts);
        }
        let estimates = charts.iter().map(|chart| (chart, false));
        let ranges = charts.iter().filter(|_| self.shows_ranges).map(|chart| (chart, true));
        for ((title, rows, axis), is_range) in estimates.chain(ranges) {
            let create_interval = |(label, term, best): &ChartRow| {
                let (low, high, best) = match is_range {
                    true => term.get_range().map(|range| (range.lower.approx(), range.upper.approx(), *best))?,
                    false => term.get_estimate().map(|e| (e.low.approx(), e.high.approx(), e.value.as_ref()))?,
                };
                Some(Interval { label: label.clone(), low, high, best: best.map(Number::approx) })
            };
            let legend_texts = match is_range {
                true => [
                    format!("range over the worlds at least 1/{} as plausible as the best", self.within),
                    "most plausible value".into(),
                ],
                false => [self.name_interval(), "estimate".into()],
            };
            let rows: Vec<_> = rows.iter().filter_map(create_interval).collect();
            if !rows.is_empty() {
                plots.push(intervals::draw(title, &rows, &legend_texts, *axis)?);
            }
        }
        Ok(plots)
    }

    /// The plausibility of every world, if there is one urn of two or three outcomes.
    fn draw_plausibility(&self, result: &DataSetResult) -> Result<Option<String>, PlotError> {
        let space = &self.report.full_space;
        let (Some(session), Some(Answer::Best(best, _)), 1, 2..=3) =
            (&result.session, &result.best.answer, space.urns().len(), space.outcome_count())
        else {
            return Ok(None);
        };
        let Some(world) = best.worlds.first().or(best.tied_sets.first().map(|set| &set.example)) else {
            return Ok(None);
        };
        let hypotheses = self.report.analysis.questions.hypotheses.iter();
        let regions = hypotheses
            .filter_map(|source| Some((source.text.as_str(), session.resolve_region(&source.to_reference()).ok()??)));
        let scene =
            Scene::new(session.model()?, &self.within, regions.collect(), world.iter().map(Number::approx).collect());
        let estimate = result.weights[0].get_estimate().filter(|_| !self.shows_ranges);
        let interval = estimate.map(|estimate| (estimate.low.approx()..=estimate.high.approx(), self.name_interval()));
        if world.len() == 2 { curve::draw(&scene, interval) } else { simplex::draw(&scene) }.map(Some)
    }

    /// Each outcome's rows are together, so that urns can be compared. Of two outcomes, only the rarer is drawn.
    fn list_weight_chart_rows<'a>(&self, data_set: &DataSet, result: &'a DataSetResult) -> Vec<ChartRow<'a>> {
        let (space, counts) = (&self.report.space, self.list_counts(data_set));
        let width = space.ranges()[0].len();
        let compute_total =
            |offset: &usize| counts.iter().skip(*offset).step_by(width).map(|&count| u128::from(count)).sum::<u128>();
        let offsets = match (width, space.outcome_name(0), space.outcome_name(1)) {
            _ if space.ranges().iter().any(|urn| urn.len() != width) => (0..width).collect(),
            (2, "yes", _) => vec![0],
            (2, _, "yes") => vec![1],
            (2, ..) => Vec::from_iter((0..2).min_by_key(compute_total)),
            _ => (0..width).collect(),
        };
        let outcomes = offsets.into_iter().flat_map(|offset| (offset..space.outcome_count()).step_by(width));
        let create_row = |outcome| {
            (
                format!("w({})", format_outcome(space, outcome)),
                &result.weights[outcome],
                result.get_best_weight(outcome),
            )
        };
        outcomes.map(create_row).collect()
    }
}
