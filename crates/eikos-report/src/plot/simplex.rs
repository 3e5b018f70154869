//! The triangle of all worlds of three outcomes, and a closer view of the plausible ones.

use eikos::belief::{FactoredPolynomial, NonlinearAtom, Proposition, Rational, Region, Term};
use eikos::space::Sense;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::PlotError;
use super::{
    ACCENTS, Area, DrawResult, FOREGROUND, GREY, LIGHT_GREY, PLAUSIBLE_FILL, PRIMARY, Scene, WIDTH,
    create_anchored_font, draw_figure,
};
use crate::format::{format_decimal, truncate_text};

type Point = [f64; 3];
type Pixel = (i32, i32);

/// The size of a triangle in pixels, and where its left corner is.
const SIDE: i32 = 320;
const HEIGHT: i32 = 277;
const CORNER: Pixel = (30, 30 + HEIGHT);
/// The maximum number of constraints of a region that are drawn as lines.
const MAX_EDGES: usize = 60;

/// The first parts of `region`, and their negations.
fn list_parts(region: &Region) -> Vec<Region> {
    let (mut pending, mut parts) = (vec![region.clone()], Vec::new());
    for _ in 0..4 * MAX_EDGES {
        let Some(next) = pending.pop() else { break };
        for side in [next.not(), next] {
            pending.extend(side.conjuncts().iter().filter(|part| **part != side).cloned());
            parts.push(side);
        }
    }
    parts
}

/// The terms whose zeros bound a region.
pub(super) fn list_boundary_terms(region: &Region) -> Vec<Term> {
    let mut terms = Vec::new();
    for constraint in list_parts(region).iter().filter_map(Region::as_constraint) {
        terms.extend(Some(constraint.term).filter(|term| !terms.contains(&-term.clone())));
    }
    terms.truncate(MAX_EDGES);
    terms
}

/// The polynomials whose zeros bound a region.
pub(super) fn list_boundary_polynomials(region: &Region) -> Vec<FactoredPolynomial> {
    let mut polynomials = Vec::new();
    for atom in list_parts(region).iter().filter_map(Region::as_nonlinear) {
        if let NonlinearAtom::Comparison { polynomial, .. } = &*atom
            && !polynomials.contains(&-polynomial.clone())
        {
            polynomials.push(polynomial.clone());
        }
    }
    polynomials.truncate(MAX_EDGES);
    polynomials
}

/// The worlds whose weights are at least `lower_bounds`, which form a triangle too.
#[derive(Clone, Copy)]
struct View {
    lower_bounds: Point,
}

impl View {
    fn size(&self) -> f64 {
        1.0 - self.lower_bounds.iter().sum::<f64>()
    }

    fn corners(&self) -> [Point; 3] {
        [0, 1, 2].map(|corner| {
            [0, 1, 2].map(|index| self.lower_bounds[index] + if index == corner { self.size() } else { 0.0 })
        })
    }

    fn to_pixel(self, point: &[f64]) -> Pixel {
        let [right, up] = [1, 2].map(|index| (point[index] - self.lower_bounds[index]) / self.size());
        (
            CORNER.0 + (f64::from(SIDE) * (right + up / 2.0)).round() as i32,
            CORNER.1 - (f64::from(HEIGHT) * up).round() as i32,
        )
    }

    fn to_point(self, (x, y): Pixel) -> Option<Point> {
        let up = (f64::from(CORNER.1 - y) - 0.5) / f64::from(HEIGHT);
        let right = (f64::from(x - CORNER.0) + 0.5) / f64::from(SIDE) - up / 2.0;
        let shares = [1.0 - right - up, right, up];
        shares
            .iter()
            .all(|&share| share >= 0.0)
            .then(|| [0, 1, 2].map(|index| self.lower_bounds[index] + self.size() * shares[index]))
    }

    /// Fills the pixels that satisfy `predicate`, row by row, so that any shape can be drawn.
    fn fill_where(&self, area: &Area, colour: RGBColor, predicate: impl Fn(&[f64]) -> bool) -> DrawResult {
        for y in CORNER.1 - HEIGHT..CORNER.1 {
            let row: Vec<_> = (CORNER.0..CORNER.0 + SIDE).collect();
            for run in row.split(|&x| !self.to_point((x, y)).is_some_and(|point| predicate(&point))) {
                if let (Some(&first), Some(&last)) = (run.first(), run.last()) {
                    // Rows overlap, so that no seam shows when the picture is scaled.
                    area.draw(&Rectangle::new([(first, y), (last + 1, y + 2)], colour.filled()))?;
                }
            }
        }
        Ok(())
    }

    /// The ends of the line on which a term is 0.
    fn clip_zero_line(&self, term: &Term) -> Option<[Point; 2]> {
        let evaluate =
            |point: &Point| term.evaluate_exact(&point.map(|x| Rational::from_f64(x).unwrap_or_default())).to_f64();
        let [a, b, c] = self.corners();
        let crossing = |(from, to): (Point, Point)| {
            let share = evaluate(&from) / (evaluate(&from) - evaluate(&to));
            (0.0..=1.0).contains(&share).then(|| interpolate(&[from, to], share))
        };
        let ends: Vec<_> = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing).collect();
        Some([ends[..].first().copied()?, *ends.iter().find(|end| self.to_pixel(*end) != self.to_pixel(&ends[0]))?])
    }

    /// Returns true if one of `polynomials` changes sign within `radius` pixels of `point`.
    fn is_near_zero(&self, polynomials: &[FactoredPolynomial], point: &[f64], radius: f64) -> bool {
        let step = radius * self.size() / f64::from(SIDE);
        let changes_sign = |polynomial: &FactoredPolynomial| {
            let evaluate = |direction: Point, sign: f64| {
                polynomial.evaluate(&[0, 1, 2].map(|index| point[index] + sign * step * direction[index]))
            };
            [[1.0, -1.0, 0.0], [1.0, 0.0, -1.0], [0.0, 1.0, -1.0]]
                .into_iter()
                .any(|direction| evaluate(direction, 1.0) * evaluate(direction, -1.0) <= 0.0)
        };
        polynomials.iter().any(changes_sign)
    }

    fn draw_outline(&self, area: &Area, view: &Self, colour: RGBColor) -> DrawResult {
        Ok(area.draw(&PathElement::new([0, 1, 2, 0].map(|corner| self.to_pixel(&view.corners()[corner])), colour))?)
    }

    fn draw(&self, area: &Area, scene: &Scene) -> DrawResult {
        let given = scene.model.announced();
        // An equality leaves a line, which no pixel's centre is on.
        let is_equality = |part: &Region| {
            part.as_constraint().is_some_and(|constraint| constraint.sense == Sense::Equal)
                || part
                    .as_nonlinear()
                    .is_some_and(|atom| matches!(*atom, NonlinearAtom::Comparison { sense: Sense::Equal, .. }))
        };
        let (equalities, rest): (Vec<_>, Vec<_>) = given.conjuncts().iter().cloned().partition(is_equality);
        let rest = Region::all(rest);
        if given.as_constant().is_none() {
            self.fill_where(area, LIGHT_GREY, |point| !scene.is_in_region(given, point))?;
        }
        self.fill_where(area, PLAUSIBLE_FILL, |point| scene.is_in_region(given, point) && scene.is_plausible(point))?;
        let hypotheses = ACCENTS
            .into_iter()
            .zip(&scene.hypotheses)
            .map(|(colour, hypothesis)| (colour.stroke_width(2), &hypothesis.1));
        for (style, region) in [(GREY.stroke_width(1), given)].into_iter().chain(hypotheses) {
            for ends in list_boundary_terms(region).iter().filter_map(|term| self.clip_zero_line(term)) {
                area.draw(&PathElement::new(ends.map(|end| self.to_pixel(&end)), style))?;
            }
            let (polynomials, (red, green, blue)) = (list_boundary_polynomials(region), style.color.rgb());
            if !polynomials.is_empty() {
                self.fill_where(area, RGBColor(red, green, blue), |point| self.is_near_zero(&polynomials, point, 0.8))?;
            }
        }
        if let [equality] = &equalities[..] {
            let polynomials = list_boundary_polynomials(equality);
            self.fill_where(area, PLAUSIBLE_FILL, |point| {
                self.is_near_zero(&polynomials, point, 3.0)
                    && scene.is_in_region(&rest, point)
                    && scene.is_plausible(point)
            })?;
            for ends in list_boundary_terms(equality).iter().filter_map(|term| self.clip_zero_line(term)) {
                let points = (0..=SIDE).map(|step| interpolate(&ends, f64::from(step) / f64::from(SIDE)));
                for point in points.filter(|point| scene.is_in_region(&rest, point) && scene.is_plausible(point)) {
                    area.draw(&Circle::new(self.to_pixel(&point), 3, PLAUSIBLE_FILL.filled()))?;
                }
            }
        }
        self.draw_outline(area, self, FOREGROUND)?;
        area.draw(&Circle::new(self.to_pixel(&scene.best), 3, FOREGROUND.filled()))?;
        let digits = 3 - self.size().log10() as i32;
        for (index, (shift, anchor)) in
            [((-20, 16), HPos::Left), ((20, 16), HPos::Right), ((0, -14), HPos::Center)].into_iter().enumerate()
        {
            let corner = self.corners()[index];
            let label = format!(
                "{} = {}",
                truncate_text(&scene.format_weight(index), 16),
                format_decimal(corner[index], digits as usize)
            );
            let (x, y) = self.to_pixel(&corner);
            area.draw_text(&label, &create_anchored_font(15, anchor), (x + shift.0, y + shift.1))?;
        }
        Ok(())
    }
}

fn interpolate(ends: &[Point; 2], share: f64) -> Point {
    [0, 1, 2].map(|index| ends[0][index] + share * (ends[1][index] - ends[0][index]))
}

pub fn draw(scene: &Scene) -> Result<String, PlotError> {
    let mut zoomed = View { lower_bounds: [0.0; 3] };
    for (outcome, bound) in zoomed.lower_bounds.iter_mut().enumerate() {
        *bound = scene.compute_range(outcome, scene.within)?.0;
    }
    let margin = (0.15 * zoomed.size()).max(1e-9).max(1.0 / scene.step_count() as f64);
    let (whole, zoomed) = (
        View { lower_bounds: [0.0; 3] },
        View { lower_bounds: zoomed.lower_bounds.map(|bound| (bound - margin).max(0.0)) },
    );
    let is_zoomed = zoomed.size() < 0.75;

    let mut legend =
        vec![(FOREGROUND, "the most plausible world".into()), (PLAUSIBLE_FILL, scene.format_plausible_legend())];
    legend.extend(
        scene.model.announced().as_constant().is_none().then(|| (LIGHT_GREY, "ruled out by what is given".into())),
    );
    legend.extend(
        ACCENTS
            .into_iter()
            .zip(&scene.hypotheses)
            .map(|(colour, (text, _))| (colour, format!("the constraints of {text}"))),
    );
    legend.extend(is_zoomed.then(|| (PRIMARY, "the part that is enlarged on the right".into())));
    draw_figure("All distributions on three outcomes", (CORNER.1 + 36) as u32, &legend, |area| {
        let (left, right) = area.split_horizontally(if is_zoomed { WIDTH / 2 } else { WIDTH / 4 });
        if !is_zoomed {
            return whole.draw(&right, scene);
        }
        whole.draw(&left, scene)?;
        whole.draw_outline(&left, &zoomed, PRIMARY)?;
        zoomed.draw(&right, scene)?;
        zoomed.draw_outline(&right, &zoomed, PRIMARY)
    })
}
