//! Plots, as SVG. They are drawn in floats, and no answer rests on them.

pub mod convergence;
pub mod curve;
pub mod intervals;
mod scene;
pub mod simplex;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use self::scene::Scene;
use crate::format::{format_decimal, truncate_text};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult = Result<(), PlotError>;

/// Why a plot could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlotError {
    /// The session has no model.
    #[error(transparent)]
    Session(#[from] eikos::Error),
    /// The range of an axis could not be computed.
    #[error(transparent)]
    Model(#[from] eikos::belief::Error),
    /// The SVG backend failed.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
}

impl From<DrawingAreaErrorKind<std::io::Error>> for PlotError {
    fn from(error: DrawingAreaErrorKind<std::io::Error>) -> Self {
        Self::Backend(error.into())
    }
}

const WIDTH: u32 = 760;
const TITLE_HEIGHT: u32 = 40;
const LEGEND_LINE_HEIGHT: u32 = 22;

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const PRIMARY: RGBColor = RGBColor(0, 114, 178);
const ACCENTS: [RGBColor; 4] =
    [RGBColor(230, 159, 0), RGBColor(204, 121, 167), RGBColor(0, 158, 115), RGBColor(213, 94, 0)];
const PLAUSIBLE_FILL: RGBColor = RGBColor(178, 213, 232);
const FOREGROUND: RGBColor = RGBColor(34, 34, 34);
const GREY: RGBColor = RGBColor(130, 130, 130);
const LIGHT_GREY: RGBColor = RGBColor(226, 226, 226);

fn create_font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&FOREGROUND)
}

fn create_anchored_font(size: u32, anchor: HPos) -> TextStyle<'static> {
    create_font(size).pos(Pos::new(anchor, VPos::Center))
}

/// Returns the SVG of `title`, then `height` pixels that `draw` fills, then `legend`.
fn draw_figure(
    title: &str,
    height: u32,
    legend: &[(RGBColor, String)],
    draw: impl FnOnce(&Area) -> DrawResult,
) -> Result<String, PlotError> {
    let mut svg = String::new();
    let root = SVGBackend::with_string(
        &mut svg,
        (WIDTH, TITLE_HEIGHT + height + LEGEND_LINE_HEIGHT * legend.len() as u32 + 8),
    )
    .into_drawing_area();
    root.fill(&WHITE)?;
    root.draw_text(&truncate_text(title, 85), &create_anchored_font(20, HPos::Left), (12, 20))?;
    let (picture, legend_area) = root.split_vertically(TITLE_HEIGHT).1.split_vertically(height);
    draw(&picture)?;
    for ((colour, text), y) in legend.iter().zip((11..).step_by(LEGEND_LINE_HEIGHT as usize)) {
        legend_area.draw(&Rectangle::new([(14, y - 5), (32, y + 5)], colour.filled()))?;
        legend_area.draw_text(&truncate_text(text, 100), &create_anchored_font(16, HPos::Left), (40, y))?;
    }
    root.present()?;
    drop((root, picture, legend_area));
    Ok(svg)
}

/// Formats a tick's label without rounding error.
fn format_tick(value: &f64) -> String {
    if value.abs() < 1e-15 { "0".into() } else { format_decimal(*value, 11) }
}

/// Widens a range by `share` of its length on either side.
fn pad_range(low: f64, high: f64, share: f64) -> (f64, f64) {
    let margin = if high > low { (share * (high - low)).max(1e-10 * high.abs()).max(1e-13) } else { 0.05 };
    (low - margin, high + margin)
}
