//! The share of runs in which each learner believes the target, as the draws come in.

use eikos::stats::simulate::Results;
use plotters::prelude::*;

use super::PlotError;
use super::{ACCENTS, GREY, LIGHT_GREY, PRIMARY, create_font, draw_figure};
use crate::format::format_count;

pub fn draw(title: &str, results: &Results, runs: u64) -> Result<String, PlotError> {
    let learners = [(PRIMARY, "the agent"), (ACCENTS[0], "the Bayesian")];
    let legend =
        learners.map(|(colour, name)| (colour, format!("{name} believes it (solid), or its negation (dashed)")));
    draw_figure(title, 340, &legend, |area| {
        let last = results.checkpoints.last().map_or(2, |&draws| draws.max(2)) as f64;
        let mut builder = ChartBuilder::on(area);
        builder.margin_left(8).margin_right(36).x_label_area_size(48).y_label_area_size(62);
        let mut chart = builder.build_cartesian_2d((1.0..last).log_scale(), 0.0..102.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(LIGHT_GREY).axis_style(GREY).label_style(create_font(15)).y_labels(6);
        let (draws, percent) = (|x: &f64| format_count(x.round() as u128), |y: &f64| format!("{y:.0}%"));
        mesh.x_label_formatter(&draws).y_label_formatter(&percent).x_desc("draws").y_desc("share of runs").draw()?;
        for ((colour, _), record) in learners.into_iter().zip(&results.records) {
            let curve = |counts: &[u64]| {
                let points = results.checkpoints.iter().zip(counts);
                Vec::from_iter(points.map(|(&draws, &count)| (draws as f64, 100.0 * count as f64 / runs as f64)))
            };
            chart.draw_series(LineSeries::new(curve(&record.believing), colour.stroke_width(3)))?;
            chart.draw_series(DashedLineSeries::new(curve(&record.denying), 6, 4, colour.stroke_width(1)))?;
        }
        Ok(())
    })
}
