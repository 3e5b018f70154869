//! The plausibility of each world of two outcomes.

use eikos::belief::{NonlinearAtom, Rational, Region};
use eikos::space::Sense;
use plotters::prelude::*;

use super::PlotError;
use super::{
    ACCENTS, FOREGROUND, GREY, LIGHT_GREY, PLAUSIBLE_FILL, PRIMARY, Scene, create_font, draw_figure, format_tick,
    pad_range,
};

const SAMPLE_COUNT: u64 = 680;
/// The resolution at which the roots of a polynomial are located.
const ROOT_STEP: f64 = 1e-5;

/// Returns the maximal runs of consecutive `points` that satisfy `predicate`.
fn split_into_runs(points: &[(f64, f64)], predicate: impl Fn(&[f64]) -> bool) -> Vec<&[(f64, f64)]> {
    points.split(|(x, _)| !predicate(&[*x, 1.0 - x])).filter(|run| !run.is_empty()).collect()
}

/// Shades `interval`, which comes with its legend, or else the plausible worlds.
pub fn draw(scene: &Scene, interval: Option<(std::ops::RangeInclusive<f64>, String)>) -> Result<String, PlotError> {
    let (low, high) = scene.compute_range(0, &(scene.within * Rational::from(1000)))?;
    let (low, high) =
        interval.iter().fold((low, high), |ends, (shaded, _)| (ends.0.min(*shaded.start()), ends.1.max(*shaded.end())));
    let (low, high) = pad_range(low, high, 0.1);
    let (low, high) = if high - low > 0.4 { (0.0, 1.0) } else { (low.max(0.0), high.min(1.0)) };
    let steps = scene.step_count() as f64;
    let mut positions: Vec<_> = (0..=SAMPLE_COUNT)
        .map(|index| low + (high - low) * index as f64 / SAMPLE_COUNT as f64)
        .chain([scene.best[0]])
        .collect();
    positions.sort_by(f64::total_cmp);
    let snapped =
        positions.into_iter().map(|x| (x * steps).round() / steps).filter(|x| (low - 1e-13..=high + 1e-13).contains(x));
    let mut points: Vec<_> =
        snapped.map(|x| (x, scene.compute_relative_plausibility(&[x, 1.0 - x]).min(1.1))).collect();
    points.dedup();
    let is_possible = |point: &[f64]| scene.is_in_region(scene.model.announced(), point);
    let ruled_out = split_into_runs(&points, |point| !is_possible(point));

    let mut legend = vec![(
        PLAUSIBLE_FILL,
        interval.as_ref().map_or_else(|| scene.format_plausible_legend(), |(_, text)| text.clone()),
    )];
    let is_shaded = |point: &[f64]| {
        interval.as_ref().map_or_else(|| scene.is_plausible(point), |(ends, _)| ends.contains(&point[0]))
    };
    legend.extend((!ruled_out.is_empty()).then(|| (LIGHT_GREY, "ruled out by what is given".into())));
    legend.extend(
        ACCENTS.into_iter().zip(&scene.hypotheses).map(|(colour, (text, _))| (colour, format!("where {text}"))),
    );
    draw_figure(&format!("Plausibility of each value of {}", scene.format_weight(0)), 340, &legend, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin_left(8).margin_right(28).x_label_area_size(48).y_label_area_size(58);
        let lower_bound = -0.05 * scene.hypotheses.len() as f64 - 0.02;
        let mut chart = builder.build_cartesian_2d(low..high, lower_bound..1.05)?;
        chart.draw_series(
            ruled_out
                .iter()
                .map(|run| Rectangle::new([(run[0].0, 0.0), (run[run.len() - 1].0, 1.05)], LIGHT_GREY.filled())),
        )?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh().axis_style(GREY).label_style(create_font(15)).x_labels(7).y_labels(6);
        let format_share = |y: &f64| if *y < -1e-9 { String::new() } else { format_tick(y) };
        mesh.x_label_formatter(&format_tick)
            .y_label_formatter(&format_share)
            .x_desc(scene.format_weight(0))
            .y_desc("share of the best")
            .draw()?;
        for run in split_into_runs(&points, |point| is_possible(point) && is_shaded(point)) {
            let baseline = [(run[run.len() - 1].0, 0.0), (run[0].0, 0.0)];
            chart.draw_series([Polygon::new([run, &baseline].concat(), PLAUSIBLE_FILL.filled())])?;
        }
        let threshold = scene.within.to_f64().recip();
        if interval.is_none() {
            chart.draw_series(DashedLineSeries::new([(low, threshold), (high, threshold)], 4, 4, GREY.into()))?;
        }
        for run in split_into_runs(&points, is_possible) {
            if points.len() > 120 {
                chart.draw_series(LineSeries::new(run.iter().copied(), PRIMARY.stroke_width(2)))?;
            } else {
                chart.draw_series(run.iter().map(|&point| Circle::new(point, 3, PRIMARY.filled())))?;
            }
        }
        chart.draw_series([Circle::new((scene.best[0], 1.0), 4, FOREGROUND.filled())])?;
        for (index, (colour, (_, region))) in ACCENTS.into_iter().zip(&scene.hypotheses).enumerate() {
            let y = -0.045 - 0.05 * index as f64;
            for run in split_into_runs(&points, |point| scene.is_in_region(region, point)) {
                chart
                    .draw_series(LineSeries::new([(run[0].0, y), (run[run.len() - 1].0, y)], colour.stroke_width(6)))?;
            }
            let marks = list_boundary_worlds(region).filter(|x| (low..=high).contains(x));
            chart.draw_series(marks.map(|x| Circle::new((x, y), 5, colour.filled())))?;
        }
        Ok(())
    })
}

/// The worlds on the boundary of a region that belong to it. Sampling would miss an equality.
fn list_boundary_worlds(region: &Region) -> impl Iterator<Item = f64> {
    let is_equation = region
        .as_nonlinear()
        .is_some_and(|atom| matches!(*atom, NonlinearAtom::Comparison { sense: Sense::Equal, .. }));
    let polynomials = if is_equation { super::simplex::list_boundary_polynomials(region) } else { Vec::new() };
    let roots = polynomials.into_iter().flat_map(|polynomial| {
        let changes_sign = move |x: &f64| {
            [x - ROOT_STEP / 2.0, x + ROOT_STEP / 2.0]
                .map(|x| polynomial.evaluate(&[x, 1.0 - x]))
                .iter()
                .product::<f64>()
                <= 0.0
        };
        (0..=ROOT_STEP.recip() as usize).map(|index| index as f64 * ROOT_STEP).filter(changes_sign)
    });
    let linear_roots = super::simplex::list_boundary_terms(region).into_iter().filter_map(|term| {
        let [at_one, at_zero] = [[1, 0], [0, 1]].map(|corner| term.evaluate_exact(&corner.map(Rational::from)));
        let x = (at_one != at_zero).then(|| &at_zero / (&at_zero - at_one))?;
        region.contains(&[x.clone(), Rational::ONE - &x]).then(|| x.to_f64())
    });
    linear_roots.chain(roots)
}
