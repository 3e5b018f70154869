//! The distribution that samples are drawn from: a mixture of Dirichlet and t distributions.
//!
//! No one kind suits every target. Refitting by expectation–maximisation, as in population Monte Carlo, moves the
//! weight to those that suit this one.

use rand::RngExt;
use rand_distr::Gamma;
use statrs::function::gamma::ln_gamma;

use super::chart::{Chart, compute_ln_kernel, compute_logarithms, normalise_weights};
use super::estimator::Hit;
use super::layout::{Layout, Row, average_points};
use super::slack::SlackChart;
use super::student::{Student, compute_weighted_mean};
use super::{Rng, Work};
use crate::logarithm::sum_logarithms;

/// The share that is spread evenly over the kernels, so that none is lost for lack of hits.
const DEFENSIVE_SHARE: f64 = 0.1;
/// A kernel is fitted only to this many effective points for each dimension, plus one.
const MIN_POINTS_PER_DIMENSION: f64 = 6.0;
/// A fitted Dirichlet distribution is widened by this factor of its parameters.
const DIRICHLET_SHRINKAGE: f64 = 0.9;
/// The maximum sum of fitted Dirichlet parameters. Rounding in the normaliser of larger ones would bias the estimate.
const MAX_FITTED_SHAPE: f64 = 1e9;
/// Under equations no chart removes every pole, so this many are mixed, each of which removes some.
const SLACK_CHARTS_FOR_POLES: usize = 12;
/// The number of clusters that a population in a region with several modes is split into.
const CLUSTER_COUNT: usize = 6;
const CLUSTERING_ITERATIONS: usize = 8;

/// Weights that are roughly distributed as the target within some part of the region.
pub struct Population {
    pub points: Vec<Vec<f64>>,
    /// The linear constraints of that part.
    pub constraints: Vec<Row>,
    pub is_convex: bool,
}

#[derive(Clone)]
enum Kernel {
    Dirichlet { shapes: Vec<f64>, gammas: Vec<Gamma<f64>>, ln_normaliser: f64, is_target: bool },
    Student(Chart, Student),
}

#[derive(Clone)]
pub struct Proposal<'a> {
    pub layout: &'a Layout,
    /// Each with its probability.
    kernels: Vec<(f64, Kernel)>,
}

impl Kernel {
    fn create_dirichlet(layout: &Layout, shapes: Vec<f64>, is_target: bool) -> Option<Self> {
        let gammas = shapes
            .iter()
            .map(|&shape| Gamma::new(shape, 1.0).ok().filter(|_| shape.is_finite()))
            .collect::<Option<_>>()?;
        let urns = layout.urns.iter().map(|urn| &shapes[urn.clone()]);
        let ln_normaliser =
            urns.map(|urn| urn.iter().copied().map(ln_gamma).sum::<f64>() - ln_gamma(urn.iter().sum())).sum();
        let ln_normaliser = if is_target { layout.ln_normaliser } else { ln_normaliser };
        Some(Self::Dirichlet { shapes, gammas, ln_normaliser, is_target })
    }

    /// Fits a t distribution in `chart`, or else a Dirichlet distribution by its moments. `shares` sum to 1.
    fn fit(layout: &Layout, chart: Option<Chart>, points: &[&Vec<f64>], shares: &[f64]) -> Option<Self> {
        let effective_count = shares.iter().map(|share| share * share).sum::<f64>().recip();
        (effective_count >= MIN_POINTS_PER_DIMENSION * (layout.dimension + 1) as f64 && !points.is_empty())
            .then_some(())?;
        if let Some(chart) = chart {
            let convert = |point: &&Vec<f64>| chart.compute_coordinates(layout, point, &compute_logarithms(point));
            let student = Student::fit(&Vec::from_iter(points.iter().map(convert)), shares)?;
            return Some(Self::Student(chart, student));
        }
        let mut shapes = compute_weighted_mean(points.iter().copied(), shares);
        for urn in &layout.urns {
            let compute_variance = |i: usize| {
                points.iter().zip(shares).map(|(point, share)| share * (point[i] - shapes[i]).powi(2)).sum::<f64>()
            };
            let (spread, variance): (f64, f64) =
                (urn.clone().map(|i| shapes[i] * (1.0 - shapes[i])).sum(), urn.clone().map(compute_variance).sum());
            shapes[urn.clone()].iter_mut().for_each(|shape| *shape *= DIRICHLET_SHRINKAGE * (spread / variance - 1.0));
        }
        (shapes.iter().sum::<f64>() <= MAX_FITTED_SHAPE).then(|| Self::create_dirichlet(layout, shapes, false))?
    }

    /// The density is over the linear chart.
    fn compute_ln_density(&self, layout: &Layout, weights: &[f64], ln_weights: &[f64]) -> f64 {
        match self {
            Self::Dirichlet { shapes, ln_normaliser, .. } => compute_ln_kernel(shapes, ln_weights) - ln_normaliser,
            Self::Student(chart, student) => {
                let coordinates = chart.compute_coordinates(layout, weights, ln_weights);
                -chart.compute_ln_jacobian(&coordinates, ln_weights) + student.compute_ln_density(coordinates)
            }
        }
    }
}

impl<'a> Proposal<'a> {
    /// The Dirichlet distribution of `layout`. If that has equations, it serves only for drawing.
    pub fn from_target(layout: &'a Layout) -> Self {
        let kernel =
            Kernel::create_dirichlet(layout, layout.shapes.clone(), true).expect("shapes are positive and finite");
        Self { layout, kernels: vec![(1.0, kernel)] }
    }

    /// Fits kernels of each kind to each of `populations`. Returns `None` if one has collapsed.
    pub fn fit(layout: &'a Layout, populations: &[Population], includes_target: bool) -> Option<Self> {
        let mut kernels = if includes_target { Self::from_target(layout).kernels } else { Vec::new() };
        let fit_evenly = |chart, points: &[&Vec<f64>]| {
            Kernel::fit(layout, chart, points, &vec![1.0 / points.len() as f64; points.len()])
                .map(|kernel| (1.0, kernel))
        };
        let slack_chart_count = if layout.has_equations && layout.has_poles() { SLACK_CHARTS_FOR_POLES } else { 1 };
        for Population { points, constraints, is_convex } in populations {
            let (all, charts) = (Vec::from_iter(points), layout.list_charts());
            kernels.push(fit_evenly(Some(charts[0].clone()), &all)?);
            // With no constraint and no equation, the other charts already cover the signs of the weights.
            let count = if constraints.is_empty() && !layout.has_equations { 0 } else { slack_chart_count };
            let slack_charts = SlackChart::create_charts(layout, constraints, points, count);
            let other_charts =
                charts[1..].iter().cloned().chain(slack_charts.into_iter().map(|chart| Chart::Slack(chart.into())));
            let other_kinds = other_charts.map(Some).chain((!layout.has_equations).then_some(None));
            kernels.extend(other_kinds.filter_map(|chart| fit_evenly(chart, &all)));
            if !is_convex {
                kernels.extend(
                    split_into_clusters(points)
                        .iter()
                        .filter_map(|cluster| fit_evenly(Some(charts[0].clone()), cluster)),
                );
            }
        }
        let probability = 1.0 / kernels.len() as f64;
        kernels.iter_mut().for_each(|kernel| kernel.0 = probability);
        Some(Self { layout, kernels })
    }

    /// One step of expectation–maximisation on `hits`, which were drawn from it.
    pub fn refit(&self, hits: &[Hit]) -> Self {
        let Some(max) = hits.iter().map(|hit| hit.ln_importance).reduce(f64::max) else { return self.clone() };
        let mut shares = vec![Vec::new(); self.kernels.len()];
        for Hit { weights, ln_importance } in hits {
            let terms = Vec::from_iter(self.list_ln_terms(weights, &compute_logarithms(weights)));
            let ln_scale = ln_importance - max - sum_logarithms(terms.iter().copied());
            shares.iter_mut().zip(terms).for_each(|(shares, term)| shares.push((term + ln_scale).exp()));
        }
        let (total, points) =
            (shares.iter().flatten().sum::<f64>(), Vec::from_iter(hits.iter().map(|hit| &hit.weights)));
        let refit_kernel = |((_, kernel), mut shares): (&(f64, Kernel), Vec<f64>)| {
            eikos_num::execution::checkpoint();
            let probability = (1.0 - DEFENSIVE_SHARE) * shares.iter().sum::<f64>() / total
                + DEFENSIVE_SHARE / self.kernels.len() as f64;
            normalise_weights(&mut shares);
            let fitted = match kernel {
                Kernel::Dirichlet { is_target: true, .. } => None,
                Kernel::Dirichlet { .. } => Kernel::fit(self.layout, None, &points, &shares),
                Kernel::Student(chart, _) => Kernel::fit(self.layout, Some(chart.clone()), &points, &shares),
            };
            (probability, fitted.unwrap_or_else(|| kernel.clone()))
        };
        Self { layout: self.layout, kernels: self.kernels.iter().zip(shares).map(refit_kernel).collect() }
    }

    pub fn is_target(&self) -> bool {
        matches!(self.kernels[..], [(_, Kernel::Dirichlet { is_target: true, .. })])
    }

    /// Writes a sample to `weights`, which may then be outside the simplex, and returns its work.
    pub fn draw_sample(&self, rng: &mut Rng, weights: &mut [f64], scratch: &mut Vec<f64>) -> Work {
        let mut rest = if self.kernels.len() > 1 { rng.random() } else { 0.0 };
        let chosen = self.kernels.iter().find(|(probability, _)| {
            rest -= probability;
            rest < 0.0
        });
        match &chosen.unwrap_or(&self.kernels[0]).1 {
            Kernel::Dirichlet { gammas, .. } => {
                weights.iter_mut().zip(gammas).for_each(|(weight, gamma)| *weight = rng.sample(gamma));
                self.layout.urns.iter().for_each(|urn| normalise_weights(&mut weights[urn.clone()]));
                10.0 * weights.len() as Work
            }
            Kernel::Student(chart, student) => {
                student.draw_sample(rng, scratch);
                chart.write_weights(self.layout, scratch, weights);
                self.estimate_kernel_work()
            }
        }
    }

    fn estimate_kernel_work(&self) -> Work {
        (40 + self.layout.dimension * (self.layout.dimension + 60) / 4) as Work
    }

    fn list_ln_terms(&self, weights: &[f64], ln_weights: &[f64]) -> impl Iterator<Item = f64> {
        self.kernels
            .iter()
            .map(|(probability, kernel)| probability.ln() + kernel.compute_ln_density(self.layout, weights, ln_weights))
    }

    /// The logarithm of the target's density over this one's, at positive `weights`.
    pub fn compute_ln_importance(&self, weights: &[f64], work: &mut Work) -> f64 {
        *work += self.kernels.len() as Work * self.estimate_kernel_work();
        let ln_weights = compute_logarithms(weights);
        let ln_target = compute_ln_kernel(&self.layout.shapes, &ln_weights) - self.layout.ln_normaliser;
        ln_target - sum_logarithms(self.list_ln_terms(weights, &ln_weights))
    }
}

/// Partitions `points` by Lloyd's algorithm, on standardised weights.
fn split_into_clusters(points: &[Vec<f64>]) -> Vec<Vec<&Vec<f64>>> {
    let mean = average_points(points);
    let variances: Vec<f64> =
        (0..mean.len()).map(|i| points.iter().map(|point| (point[i] - mean[i]).powi(2)).sum()).collect();
    let measure_distance = |a: &[f64], b: &[f64]| {
        (0..a.len()).map(|i| (a[i] - b[i]).powi(2) / variances[i].max(f64::MIN_POSITIVE)).sum::<f64>()
    };
    let (mut centres, mut clusters) =
        (Vec::from_iter(points.iter().step_by(points.len().div_ceil(CLUSTER_COUNT)).cloned()), Vec::new());
    for _ in 0..CLUSTERING_ITERATIONS {
        clusters = vec![Vec::new(); centres.len()];
        for point in points {
            let distances = centres.iter().map(|centre| measure_distance(centre, point)).enumerate();
            clusters[distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |nearest| nearest.0)].push(point);
        }
        clusters.retain(|cluster| !cluster.is_empty());
        let compute_centre = |cluster: &Vec<&Vec<f64>>| {
            compute_weighted_mean(cluster.iter().copied(), &vec![1.0 / cluster.len() as f64; cluster.len()])
        };
        centres = clusters.iter().map(compute_centre).collect();
    }
    clusters
}
