//! A model of one urn, evaluated in floats for a plot.

use eikos::belief::{Model, Rational, Region, Term, World, Worlds};
use eikos::logic::format_outcome;
use eikos::stats::approximate_ln;

use super::PlotError;

/// The grid that points of the continuum are rounded to.
const CONTINUUM_STEPS: u64 = 1 << 46;

pub struct Scene<'a> {
    pub model: &'a Model,
    pub within: &'a Rational,
    /// The hypotheses to draw, with their texts.
    pub hypotheses: Vec<(&'a str, Region)>,
    /// A best world.
    pub best: Vec<f64>,
    /// ln of its plausibility.
    ln_best_plausibility: f64,
}

impl<'a> Scene<'a> {
    pub fn new(model: &'a Model, within: &'a Rational, mut hypotheses: Vec<(&'a str, Region)>, best: Vec<f64>) -> Self {
        hypotheses.truncate(super::ACCENTS.len());
        let scene = Self { model, within, hypotheses, best, ln_best_plausibility: 0.0 };
        Self { ln_best_plausibility: scene.compute_ln_plausibility(&scene.best), ..scene }
    }

    pub fn step_count(&self) -> u64 {
        if let Worlds::Grid(steps) = self.model.worlds() { *steps } else { CONTINUUM_STEPS }
    }

    /// The world nearest to a point of the simplex.
    pub fn round_to_world(&self, point: &[f64]) -> Option<World> {
        let steps = self.step_count();
        let (mut sum, mut used) = (0.0, 0);
        let round_weight = |(index, x): (usize, &f64)| {
            sum += x;
            let cumulative =
                if index + 1 == point.len() { steps } else { ((sum * steps as f64).round() as u64).clamp(used, steps) };
            Rational::from(cumulative - std::mem::replace(&mut used, cumulative)) / Rational::from(steps)
        };
        World::new(self.model.space(), point.iter().enumerate().map(round_weight).collect()).ok()
    }

    fn compute_ln_plausibility(&self, point: &[f64]) -> f64 {
        let plausibility = self.round_to_world(point).and_then(|world| self.model.plausibility(&world).ok());
        plausibility.map_or(f64::NEG_INFINITY, |plausibility| approximate_ln(&plausibility))
    }

    /// The plausibility at a point, as a share of the best's.
    pub fn compute_relative_plausibility(&self, point: &[f64]) -> f64 {
        (self.compute_ln_plausibility(point) - self.ln_best_plausibility).exp()
    }

    pub fn is_in_region(&self, region: &Region, point: &[f64]) -> bool {
        self.round_to_world(point).is_some_and(|world| region.contains(&world))
    }

    pub fn is_plausible(&self, point: &[f64]) -> bool {
        self.compute_relative_plausibility(point) * self.within.to_f64() >= 1.0
    }

    /// The least and greatest weight of an outcome among the worlds within a factor of the best.
    pub fn compute_range(&self, outcome: usize, within: &Rational) -> Result<(f64, f64), PlotError> {
        let range = self.model.range(&Term::variable(outcome), within)?;
        Ok((range.lower.approx(), range.upper.approx()))
    }

    pub fn format_weight(&self, outcome: usize) -> String {
        format!("w({})", format_outcome(self.model.space(), outcome))
    }

    pub fn format_plausible_legend(&self) -> String {
        format!("worlds at least 1/{} as plausible as the best", self.within)
    }
}
