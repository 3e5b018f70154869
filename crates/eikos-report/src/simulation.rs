//! The report of a simulation, in each format.

use std::io::{self, Write};

use eikos::belief::{Rational, Worlds};
use eikos::queries::simulation::SimulationReport;
use eikos::stats::simulate::{Experiment, Record, Results, Target};
use serde_json::json;

use crate::format::{align_columns, escape_controls, format_count, format_decimal, pluralize};
use crate::json::write_json_line;
use crate::{PlotError, Render};

/// A [`SimulationReport`] in each format.
pub struct SimulationRenderer<'a> {
    experiment: &'a Experiment,
    results: &'a Results,
    plausibility: &'a str,
}

const SHARE_TITLES: [&str; 4] = ["agent believes", "agent denies", "Bayesian believes", "Bayesian denies"];

fn format_point(weights: &[Rational]) -> String {
    format!("({})", Vec::from_iter(weights.iter().map(ToString::to_string)).join(", "))
}

fn format_percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

impl<'a> SimulationRenderer<'a> {
    /// Creates a renderer of `report`.
    pub fn new(report: &'a SimulationReport) -> Self {
        Self { experiment: &report.experiment, results: &report.results, plausibility: &report.plausibility }
    }

    /// Formats the shares of runs after each number of draws as CSV.
    pub fn format_csv(&self) -> String {
        let header =
            ["draws"].iter().chain(&SHARE_TITLES).map(|title| title.to_lowercase().replace(' ', "_")).collect();
        let create_row =
            |(draws, shares): (u64, [f64; 4])| [draws as f64].iter().chain(&shares).map(f64::to_string).collect();
        crate::csv::format_csv([header].into_iter().chain(self.list_shares().map(create_row)))
    }

    /// Draws those shares as SVG.
    ///
    /// # Errors
    ///
    /// If the SVG backend fails.
    pub fn draw_plot(&self) -> Result<String, PlotError> {
        let title = format!("Belief that {}", self.describe_target());
        crate::plot::convergence::draw(&title, self.results, self.experiment.runs)
    }

    fn describe_target(&self) -> String {
        match &self.results.target {
            Target::Ball(radius) => format!("the world is within {radius} of the truth"),
            Target::Truth => "the world is the true one".into(),
            Target::Nearest(worlds) => {
                format!("the world is {}", Vec::from_iter(worlds.iter().map(|x| format_point(x))).join(" or "))
            }
        }
    }

    fn to_share(&self, count: u64) -> f64 {
        count as f64 / self.experiment.runs as f64
    }

    /// Each checkpoint, with the shares of runs that [`SHARE_TITLES`] names.
    fn list_shares(&self) -> impl Iterator<Item = (u64, [f64; 4])> {
        let [agent, bayesian] = &self.results.records;
        let series = [&agent.believing, &agent.denying, &bayesian.believing, &bayesian.denying];
        self.results
            .checkpoints
            .iter()
            .enumerate()
            .map(move |(index, &draws)| (draws, series.map(|counts| self.to_share(counts[index]))))
    }

    /// Formats the caveat of a simulation whose truth cannot be learnt, for a format such as CSV that has no room for it.
    pub fn format_note(&self) -> Option<String> {
        let consequence = match self.results.target {
            Target::Nearest(_) => " Belief goes to what is nearest in Kullback-Leibler divergence, and is false.",
            _ => "",
        };
        (!self.results.is_learnable).then(|| {
            format!("note: The truth is not among the worlds with any plausibility, so the theorems do not apply.{consequence}")
        })
    }

    fn format_heading(&self) -> Vec<String> {
        let Experiment { runs, draws, seed, truth, worlds, prior, threshold, .. } = self.experiment;
        let (runs, draws) = (pluralize((*runs).into(), "run"), pluralize((*draws).into(), "draw"));
        let worlds = match worlds {
            Worlds::Simplex => "every distribution".into(),
            Worlds::Grid(steps) => format!("the multiples of 1/{steps}"),
            Worlds::List(list) => pluralize(list.len() as u128, "listed world"),
        };
        let prior = Vec::from_iter(prior.iter().map(|&a| format_decimal(a, 6))).join(", ");
        vec![
            format!("{runs} of {draws} from {}, with seed {seed}. Thought possible: {worlds}.", format_point(truth)),
            format!(
                "The agent believes what holds at its best worlds, under the map {}.",
                escape_controls(self.plausibility)
            ),
            format!(
                "The Bayesian starts from Dirichlet({prior}), and believes what has probability {threshold} or more."
            ),
            format!("The question is whether {}.", self.describe_target()),
        ]
    }

    fn list_summary_rows(&self) -> Vec<Vec<String>> {
        let row = |title: &str, cell: &dyn Fn(&Record) -> String| {
            Vec::from_iter([title.to_owned()].into_iter().chain(self.results.records.iter().map(cell)))
        };
        let format_quantile = |record: &Record, share| {
            record.settled_by(share, self.experiment.runs).map_or("not yet".into(), |draw| format_count(draw.into()))
        };
        let mean = |total| format!("{:.1}", self.to_share(total));
        vec![
            ["", "agent", "Bayesian"].map(String::from).to_vec(),
            row("runs that end in belief", &|record| format_percent(self.to_share(record.settled.len() as u64))),
            row("draw from which it stays, median", &|record| format_quantile(record, 0.5)),
            row("draw from which it stays, 90% of runs", &|record| format_quantile(record, 0.9)),
            row("draws spent denying it, mean", &|record| mean(record.denials)),
            row("draws spent believing another estimate, mean", &|record| mean(record.errors)),
            row("runs that ever believe another estimate", &|record| {
                format_percent(self.to_share(record.runs_with_errors))
            }),
        ]
    }
}

impl Render for SimulationRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let is_round =
            |draws: u64| draws == self.experiment.draws || matches!(draws.to_string().trim_end_matches('0'), "1" | "3");
        let rows = self.list_shares().filter(|(draws, _)| is_round(*draws));
        let rows = rows.map(|(draws, shares)| {
            [format_count(draws.into())].into_iter().chain(shares.map(format_percent)).collect()
        });
        let header = ["draws"].into_iter().chain(SHARE_TITLES).map(String::from).collect();
        let mut paragraphs = vec![
            self.format_heading(),
            align_columns(&Vec::from_iter([header].into_iter().chain(rows)), &[0, 1, 2, 3, 4]),
            align_columns(&self.list_summary_rows(), &[1, 2]),
        ];
        paragraphs.extend(self.format_note().map(|note| vec![note]));
        writeln!(out, "{}", Vec::from_iter(paragraphs.iter().map(|lines| lines.join("\n"))).join("\n\n"))
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let shares = |counts: &[u64]| Vec::from_iter(counts.iter().map(|&count| self.to_share(count)));
        let learner = |record: &Record| {
            json!({
                "believes": shares(&record.believing),
                "denies": shares(&record.denying),
                "settled": self.to_share(record.settled.len() as u64),
                "median": record.settled_by(0.5, self.experiment.runs),
                "ninetieth": record.settled_by(0.9, self.experiment.runs),
                "denials": self.to_share(record.denials),
                "errors": self.to_share(record.errors),
                "ever_errs": self.to_share(record.runs_with_errors),
            })
        };
        write_json_line(
            out,
            &json!({
                "query": "simulate",
                "target": self.describe_target(),
                "learnable": self.results.is_learnable,
                "runs": self.experiment.runs,
                "seed": self.experiment.seed,
                "draws": self.results.checkpoints,
                "agent": learner(&self.results.records[0]),
                "bayesian": learner(&self.results.records[1]),
            }),
        )
    }
}
