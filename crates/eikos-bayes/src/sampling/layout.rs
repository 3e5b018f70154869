//! A component in floats, with its categories numbered from 0.

use std::ops::Range;

use eikos_space::Term;
use rustc_hash::FxHashMap;

use super::chart::{Chart, LinearChart};
use crate::mass::Component;

/// The number of points that a fit needs for each dimension, and in all.
const POINTS_PER_DIMENSION: usize = 15;
const MIN_POINT_COUNT: usize = 100;

/// An affine function of the weights.
#[derive(Clone, Default)]
pub struct Row {
    pub coefficients: Vec<(usize, f64)>,
    pub constant: f64,
}

impl Row {
    #[inline]
    pub fn evaluate(&self, weights: &[f64]) -> f64 {
        self.coefficients.iter().fold(self.constant, |sum, &(index, coefficient)| sum + coefficient * weights[index])
    }

    /// Scales it so that its value is the distance from its zero set.
    pub fn normalise(mut self) -> Self {
        let norm = self.coefficients.iter().fold(f64::MIN_POSITIVE, |norm, (_, coefficient)| norm.hypot(*coefficient));
        self.coefficients.iter_mut().for_each(|(_, coefficient)| *coefficient /= norm);
        Self { constant: self.constant / norm, ..self }
    }
}

pub struct Layout {
    /// The indices of each urn.
    pub urns: Vec<Range<usize>>,
    pub shapes: Vec<f64>,
    pub dimension: usize,
    pub has_equations: bool,
    pub linear_chart: LinearChart,
    /// The logarithm of the divisor that turns Π wᵢ^(aᵢ − 1) into the density over the linear chart.
    pub ln_normaliser: f64,
    indices: FxHashMap<usize, usize>,
    /// The categories that are alone in their urns, and so have weight 1.
    certain_categories: Vec<usize>,
}

impl Layout {
    pub fn new(component: &Component) -> Self {
        let (dirichlet, categories, echelon) =
            (component.dirichlet, component.list_categories(), component.eliminate_equations());
        let mut end = 0;
        let create_range = |&urn: &usize| {
            end += dirichlet.categories[urn].len();
            end - dirichlet.categories[urn].len()..end
        };
        let mut certain_categories = component.region.outcomes();
        certain_categories.retain(|&outcome| dirichlet.categories[dirichlet.space.urn_of(outcome)] == [outcome]);
        let mut layout = Self {
            urns: component.urns.iter().map(create_range).collect(),
            shapes: categories.iter().map(|&category| dirichlet.shapes[category].to_f64()).collect(),
            dimension: component.dimension(),
            has_equations: !component.equations.is_empty(),
            linear_chart: LinearChart::default(),
            ln_normaliser: component.compute_normaliser(&echelon).ln().midpoint(),
            indices: categories.iter().copied().zip(0..).collect(),
            certain_categories,
        };
        for (index, &category) in categories.iter().enumerate() {
            if echelon.is_pivot(category) {
                let row = layout.convert_term(&echelon.reduce(&Term::variable(category)).0);
                layout.linear_chart.pivots.push((index, row));
            } else {
                layout.linear_chart.free.push(index);
            }
        }
        layout
    }

    /// Converts Σ coefficient · w(outcome) + `constant`, for the pairs in `coefficients`.
    pub fn convert_row(&self, coefficients: impl Iterator<Item = (usize, f64)>, constant: f64) -> Row {
        let mut row = Row { coefficients: Vec::new(), constant };
        for (outcome, coefficient) in coefficients.filter(|pair| pair.1 != 0.0) {
            match self.indices.get(&outcome) {
                Some(&index) => row.coefficients.push((index, coefficient)),
                None if self.certain_categories.binary_search(&outcome).is_ok() => row.constant += coefficient,
                None => (),
            }
        }
        row
    }

    pub fn convert_term(&self, term: &Term) -> Row {
        self.convert_row(
            term.coefficients().iter().map(|(outcome, a)| (*outcome, a.to_f64())),
            term.constant().to_f64(),
        )
    }

    /// The weight of `outcome`, as a function of the weights of the categories.
    pub fn convert_outcome(&self, outcome: usize) -> Row {
        self.convert_row([(outcome, 1.0)].into_iter(), 0.0)
    }

    /// The sum of the shapes of each category's urn.
    pub fn compute_urn_totals(&self) -> Vec<f64> {
        self.urns.iter().flat_map(|urn| std::iter::repeat_n(self.shapes[urn.clone()].iter().sum(), urn.len())).collect()
    }

    pub fn compute_mean(&self) -> Vec<f64> {
        self.shapes.iter().zip(self.compute_urn_totals()).map(|(shape, total)| shape / total).collect()
    }

    pub fn count_points_to_fit(&self) -> f64 {
        (MIN_POINT_COUNT + POINTS_PER_DIMENSION * self.dimension) as f64
    }

    pub fn has_poles(&self) -> bool {
        self.shapes.iter().any(|&shape| shape < 1.0)
    }

    /// The charts that cover the component. The first suits a random walk.
    pub fn list_charts(&self) -> Vec<Chart> {
        match (self.has_equations, self.has_poles()) {
            (true, _) => vec![Chart::Linear],
            (false, true) => vec![Chart::LogRatio, Chart::Linear],
            (false, false) => vec![Chart::Linear, Chart::LogRatio],
        }
    }
}

pub fn average_points(points: &[Vec<f64>]) -> Vec<f64> {
    (0..points[0].len())
        .map(|index| points.iter().map(|point| point[index]).sum::<f64>() / points.len() as f64)
        .collect()
}
