//! A forest plot: intervals with their estimates, one to a line.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::PlotError;
use super::{
    FOREGROUND, GREY, LIGHT_GREY, PRIMARY, create_anchored_font, create_font, draw_figure, format_tick, pad_range,
};
use crate::format::{format_count, truncate_text};

/// The maximum number of intervals in one chart.
const MAX_LINES: usize = 120;
/// The maximum number of labels on the axis.
const MAX_TICKS: usize = 8;

#[derive(Clone)]
pub struct Interval {
    pub label: String,
    pub low: f64,
    pub high: f64,
    pub best: Option<f64>,
}

/// How values are placed along the axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Linear,
    /// A linear axis that reaches 0.
    Difference,
    /// A logarithmic axis that reaches 1.
    Ratio,
}

impl Axis {
    fn to_position(self, value: f64) -> f64 {
        if self == Self::Ratio { value.log10() } else { value }
    }
}

/// Returns round values whose logarithms are from `low` to `high`.
fn list_log_ticks(low: f64, high: f64) -> Vec<f64> {
    let list = |mantissas: &[f64], stride: i32| {
        let exponents = (low.floor() as i32..=high.ceil() as i32).filter(|exponent| exponent % stride == 0);
        let values =
            exponents.flat_map(|exponent| mantissas.iter().map(move |mantissa| mantissa * 10_f64.powi(exponent)));
        Vec::from_iter(values.filter(|value| (low..=high).contains(&value.log10())))
    };
    let mantissas: [&[f64]; 3] =
        [&[1.0, 1.1, 1.2, 1.5, 2.0, 3.0, 5.0, 7.0, 8.0, 9.0], &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0]];
    let finest = mantissas.into_iter().map(|mantissas| list(mantissas, 1)).find(|ticks| ticks.len() <= MAX_TICKS);
    finest.unwrap_or_else(|| list(&[1.0], ((high - low) / (MAX_TICKS - 1) as f64).ceil() as i32))
}

/// `legend_texts` are the legend's texts for a bar and for a point. An end beyond the axis, which is infinite or is 0 on
/// a logarithmic one, gets an arrow.
pub fn draw(title: &str, intervals: &[Interval], legend_texts: &[String; 2], axis: Axis) -> Result<String, PlotError> {
    let rows = &intervals[..intervals.len().min(MAX_LINES)];
    let truncation = (rows.len() < intervals.len())
        .then(|| format!(" (the first {MAX_LINES} of {})", format_count(intervals.len() as u128)));
    let mut legend = vec![(
        PRIMARY,
        format!("{}{}", legend_texts[0], if axis == Axis::Ratio { ", on a logarithmic axis" } else { "" }),
    )];
    legend.extend(rows.iter().any(|row| row.best.is_some()).then(|| (FOREGROUND, legend_texts[1].clone())));
    let values = rows.iter().flat_map(|row| [row.low, row.high].into_iter().chain(row.best));
    let mut positions: Vec<_> =
        values.map(|value| axis.to_position(value)).filter(|x| x.is_finite()).map(|x| x.clamp(-1e300, 1e300)).collect();
    positions.extend((axis != Axis::Linear || positions.is_empty()).then_some(0.0));
    let (low, high) = pad_range(
        positions.iter().copied().fold(1e300, f64::min),
        positions.iter().copied().fold(-1e300, f64::max),
        0.12,
    );
    let labels: Vec<_> = rows.iter().map(|row| truncate_text(&row.label, 52)).collect();
    let margin =
        24 + 7 * labels.iter().map(|label| unicode_width::UnicodeWidthStr::width(label.as_str())).max().unwrap_or(0);
    let (count, row_height) = (rows.len() as f64, if rows.len() > 12 { 18 } else { 34 });
    draw_figure(
        &format!("{title}{}", truncation.unwrap_or_default()),
        36 + row_height * rows.len() as u32,
        &legend,
        |area| {
            let mut builder = ChartBuilder::on(area);
            builder.margin_left(margin.min(400) as u32).margin_right(28).x_label_area_size(34);
            let mut chart = builder.build_cartesian_2d(low.min(high - 1e-13)..high, 0.0..count)?;
            let mut mesh = chart.configure_mesh();
            mesh.disable_y_mesh().max_light_lines(0).bold_line_style(LIGHT_GREY).axis_style(GREY);
            mesh.x_labels(if axis == Axis::Ratio { 0 } else { 7 })
                .x_label_formatter(&format_tick)
                .label_style(create_font(15))
                .draw()?;
            for tick in if axis == Axis::Ratio { list_log_ticks(low, high) } else { Vec::new() } {
                chart.draw_series(LineSeries::new([(tick.log10(), 0.0), (tick.log10(), count)], LIGHT_GREY))?;
                let text = Text::new(format_tick(&tick), (0, 16), create_anchored_font(15, HPos::Center));
                chart.plotting_area().draw(&(EmptyElement::at((tick.log10(), 0.0)) + text))?;
            }
            if low < 0.0 && 0.0 < high {
                chart.draw_series(LineSeries::new([(0.0, 0.0), (0.0, count)], FOREGROUND))?;
            }
            for (index, (row, label)) in rows.iter().zip(labels).enumerate() {
                let (y, ends) = (count - 0.5 - index as f64, [row.low, row.high].map(|end| axis.to_position(end)));
                chart.draw_series(LineSeries::new(ends.map(|x| (x.clamp(low, high), y)), PRIMARY.stroke_width(6)))?;
                for end in ends.into_iter().filter(|end| end.is_infinite()) {
                    let arrow = Polygon::new([(0, -7), (0, 7), (8 * end.signum() as i32, 0)], PRIMARY.filled());
                    chart.plotting_area().draw(&(EmptyElement::at((end.clamp(low, high), y)) + arrow))?;
                }
                let best = row.best.map(|best| axis.to_position(best)).filter(|x| x.is_finite());
                chart.draw_series(best.map(|best| Circle::new((best, y), 4, FOREGROUND.filled())))?;
                chart.plotting_area().draw(
                    &(EmptyElement::at((low, y)) + Text::new(label, (-10, 0), create_anchored_font(15, HPos::Right))),
                )?;
            }
            Ok(())
        },
    )
}
