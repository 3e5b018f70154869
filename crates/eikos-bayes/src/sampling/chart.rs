//! Coordinates on the worlds of a component.

use std::sync::Arc;

use super::layout::{Layout, Row};
use super::slack::SlackChart;

/// A map between the weights and as many coordinates as the component has dimensions.
#[derive(Clone)]
pub enum Chart {
    /// The weights that the equations leave free. Linear constraints stay flat in it.
    Linear,
    /// The logarithm of each weight over the last of its urn. No density has a pole in it.
    LogRatio,
    Slack(Arc<SlackChart>),
}

#[derive(Default)]
pub struct LinearChart {
    pub free: Vec<usize>,
    /// Each other weight, as a function of the free ones.
    pub pivots: Vec<(usize, Row)>,
}

impl Chart {
    pub fn is_linear(&self) -> bool {
        matches!(self, Self::Linear)
    }

    /// Writes the `weights` at `coordinates`. They may be negative, except in the chart of ratios.
    pub fn write_weights(&self, layout: &Layout, coordinates: &[f64], weights: &mut [f64]) {
        if let Self::Slack(chart) = self {
            return Self::Linear.write_weights(layout, &chart.to_linear_coordinates(coordinates), weights);
        } else if self.is_linear() {
            layout.linear_chart.free.iter().zip(coordinates).for_each(|(&index, &value)| weights[index] = value);
            layout.linear_chart.pivots.iter().for_each(|(index, row)| weights[*index] = row.evaluate(weights));
            return;
        }
        for (index, urn) in layout.urns.iter().enumerate() {
            let ratios = &coordinates[urn.start - index..urn.end - index - 1];
            let max = ratios.iter().copied().fold(0.0, f64::max);
            let weights = &mut weights[urn.clone()];
            weights
                .iter_mut()
                .zip(ratios.iter().chain([&0.0]))
                .for_each(|(weight, ratio)| *weight = (ratio - max).exp());
            normalise_weights(weights);
        }
    }

    pub fn compute_coordinates(&self, layout: &Layout, weights: &[f64], ln_weights: &[f64]) -> Vec<f64> {
        match self {
            Self::Linear => layout.linear_chart.free.iter().map(|&index| weights[index]).collect(),
            Self::Slack(chart) => chart.compute_coordinates(weights),
            Self::LogRatio => layout
                .urns
                .iter()
                .flat_map(|urn| (urn.start..urn.end - 1).map(|i| ln_weights[i] - ln_weights[urn.end - 1]))
                .collect(),
        }
    }

    /// The logarithm of the volume in the linear chart of a unit volume in this one.
    pub fn compute_ln_jacobian(&self, coordinates: &[f64], ln_weights: &[f64]) -> f64 {
        match self {
            Self::Linear => 0.0,
            Self::LogRatio => ln_weights.iter().sum(),
            Self::Slack(chart) => chart.compute_ln_jacobian(coordinates),
        }
    }
}

pub fn normalise_weights(weights: &mut [f64]) {
    let scale = weights.iter().sum::<f64>().recip();
    weights.iter_mut().for_each(|weight| *weight *= scale);
}

/// Returns true if every weight has a logarithm.
pub fn is_interior(weights: &[f64]) -> bool {
    weights.iter().all(|&weight| weight >= f64::MIN_POSITIVE)
}

pub fn compute_logarithms(weights: &[f64]) -> Vec<f64> {
    weights.iter().map(|&weight| eikos_num::ln(weight)).collect()
}

/// Returns ln Π wᵢ^(aᵢ − 1).
pub fn compute_ln_kernel(shapes: &[f64], ln_weights: &[f64]) -> f64 {
    shapes.iter().zip(ln_weights).map(|(shape, ln_weight)| (shape - 1.0) * ln_weight).sum()
}
