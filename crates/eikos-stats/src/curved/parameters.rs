//! The p-value of a null about parameters: by the χ² limit where the best null world is a regular point of the model, and
//! otherwise by resampling from it and from the nearby boundary.

use eikos_nonlinear::Tangent;

use super::CurvedNull;
use super::refit::TOLERANCE;
use crate::Method;
use crate::design::Design;
use crate::finding::PValue;
use crate::resample::{self, Resolution, SELECTION_CUTOFF};
use crate::tail::{bound_uniformly, compute_chi_square_tail, compute_normal_tail};

/// The standard error of a parameter that no constraint links to a draw.
const UNIDENTIFIED_ERROR: f64 = 1e3;
/// A row whose remainder is below this fraction of its norm is dependent.
const RANK_TOLERANCE: f64 = 1e-10;
/// A slack or a standard error below this is 0.
const ZERO_TOLERANCE: f64 = 1e-7;
/// At a regular point, each inequality and each bound of a parameter is this many standard errors away.
const MIN_REGULAR_SLACK: f64 = 2.5;
/// A boundary does not matter to one inequality if their correlation is at most this, and its standard error is below this.
const MAX_CORRELATION: f64 = 0.2;
const MAX_IDENTIFIED_ERROR: f64 = 0.3;
/// The least expected count at a regular point, with at most two free weights and with more. Few weights make a coarse lattice.
const MIN_REGULAR_COUNTS: (f64, f64) = (40.0, 8.0);
/// Below this count, the world of the counts plus 1 is tried too.
const MIN_PLAIN_COUNT: f64 = 3.0;
/// The maximum number of boundaries that are tried for binding, and of weights for which the covariance is computed.
const MAX_BOUNDARIES: usize = 24;
const MAX_WEIGHTS: usize = 1500;

/// The asymptotic covariance of the fit under some equations, as a projection in units of standard errors.
struct Covariance<'a> {
    /// The standard error of each weight without any equation.
    scales: &'a [f64],
    /// An orthonormal basis of the equations.
    basis: Vec<Vec<f64>>,
}

fn compute_norm(vector: &[f64]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

impl<'a> Covariance<'a> {
    fn new<'b>(design: &Design, scales: &'a [f64], equations: impl Iterator<Item = &'b Tangent>) -> Self {
        let mut covariance = Self { scales, basis: Vec::new() };
        design
            .urns
            .iter()
            .for_each(|urn| covariance.add_equation(&Vec::from_iter(urn.clone().map(|cell| (cell, 1.0)))));
        equations.for_each(|tangent| covariance.add_equation(&tangent.gradient));
        covariance
    }

    /// Returns the part of `gradient` that the equations leave free, and the norm of the whole.
    fn project(&self, gradient: &[(usize, f64)]) -> (Vec<f64>, f64) {
        let mut vector = vec![0.0; self.scales.len()];
        gradient.iter().for_each(|&(cell, a)| vector[cell] += a * self.scales[cell]);
        let norm = compute_norm(&vector);
        // A second pass restores the orthogonality that the scale of the parameters costs.
        for row in self.basis.iter().chain(&self.basis) {
            let product: f64 = row.iter().zip(&vector).map(|(a, b)| a * b).sum();
            vector.iter_mut().zip(row).for_each(|(x, a)| *x -= product * a);
        }
        (vector, norm)
    }

    fn add_equation(&mut self, gradient: &[(usize, f64)]) {
        let (remainder, norm) = self.project(gradient);
        let length = compute_norm(&remainder);
        self.basis.extend((length > RANK_TOLERANCE * norm).then(|| remainder.iter().map(|x| x / length).collect()));
    }

    fn compute_standard_error(&self, gradient: &[(usize, f64)]) -> f64 {
        compute_norm(&self.project(gradient).0)
    }

    /// The rank of the Jacobian of the observed `cells`. It is no integer where the model is nearly singular.
    fn compute_dimension(&self, cells: &[usize]) -> f64 {
        cells.iter().map(|&cell| 1.0 - self.basis.iter().map(|row| row[cell].powi(2)).sum::<f64>()).sum()
    }
}

impl CurvedNull {
    fn get_draw_count(&self, cell: usize) -> f64 {
        self.design.draw_counts[self.design.urn_indices[cell]]
    }

    /// The χ² p-value if `world` is regular; else the variables of the boundaries that are near it, nearest first.
    fn compute_regular_limit(&self, world: &[f64], statistic: f64) -> Result<PValue, Vec<usize>> {
        let compute_scale = |cell: usize| match self.get_draw_count(cell) {
            0.0 => UNIDENTIFIED_ERROR,
            draw_count => (world[cell].max(0.5 / draw_count) / draw_count).sqrt(),
        };
        let (scales, no_errors) = (Vec::from_iter((0..world.len()).map(compute_scale)), vec![0.0; world.len()]);
        let (observed, latent): (Vec<_>, Vec<_>) = (0..world.len()).partition(|&cell| self.get_draw_count(cell) > 0.0);
        let tangents = self.null.linearise(world, &no_errors);
        let assumed = self.alternative.as_ref().map_or_else(Vec::new, |refitter| refitter.linearise(world, &no_errors));
        let is_tested_boundary = |tangent: &&Tangent| {
            !tangent.is_equality
                && tangent.value > -ZERO_TOLERANCE
                && assumed.iter().all(|other| other.variable != tangent.variable)
        };
        let mut null = Covariance::new(&self.design, &scales, tangents.iter().filter(|tangent| tangent.is_equality));
        let alternative = Covariance::new(&self.design, &scales, assumed.iter().filter(|tangent| tangent.is_equality));
        let equation_rank = alternative.compute_dimension(&observed) - null.compute_dimension(&observed);
        tangents.iter().filter(is_tested_boundary).for_each(|tangent| null.add_equation(&tangent.gradient));
        let rank = alternative.compute_dimension(&observed) - null.compute_dimension(&observed);

        let inequalities = tangents.iter().filter(|tangent| !tangent.is_equality && !is_tested_boundary(tangent));
        let boundaries = inequalities
            .map(|tangent| (tangent.variable, -tangent.value, tangent.gradient.clone()))
            .chain(latent.iter().map(|&cell| (cell, world[cell], vec![(cell, 1.0)])));
        let measure_slack = |(variable, slack, gradient): (usize, f64, Vec<_>)| {
            let [error, untested_error] = [&null, &alternative].map(|fit| fit.compute_standard_error(&gradient));
            let is_orthogonal = equation_rank < 0.5
                && untested_error < MAX_IDENTIFIED_ERROR
                && error.powi(2) >= (1.0 - MAX_CORRELATION.powi(2)) * untested_error.powi(2);
            (error > ZERO_TOLERANCE && !is_orthogonal).then(|| (slack / error, variable))
        };
        let mut slacks: Vec<_> = boundaries.filter_map(measure_slack).collect();
        slacks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let free_count = observed.len() - self.design.draw_counts.iter().filter(|&&count| count > 0.0).count();
        let min_count = if free_count <= 2 { MIN_REGULAR_COUNTS.0 } else { MIN_REGULAR_COUNTS.1 };
        let is_regular = slacks.first().is_none_or(|nearest| nearest.0 >= MIN_REGULAR_SLACK)
            && (rank - rank.round()).abs() < 1e-3
            && observed.iter().all(|&cell| world[cell] * self.get_draw_count(cell) >= min_count);
        match (
            equation_rank.round() as usize,
            rank.round() as usize,
            tangents.iter().filter(is_tested_boundary).count(),
        ) {
            (0, 1, 1) if is_regular => Ok(PValue::new(compute_normal_tail(statistic.sqrt()), Method::ChiSquare(1))),
            (rank @ 1.., _, 0) if is_regular => {
                Ok(PValue::new(compute_chi_square_tail(statistic, rank as f64), Method::ChiSquare(rank)))
            }
            _ => Err(slacks
                .iter()
                .take_while(|slack| slack.0.powi(2) < 2.0 * SELECTION_CUTOFF)
                .map(|slack| slack.1)
                .collect()),
        }
    }

    /// The null world in which as many of the `boundaries` bind as the counts allow, unless that is `world` again.
    fn bind_boundaries(&mut self, world: &[f64], boundaries: &[usize]) -> Option<Vec<f64>> {
        let (_, height) = self.null.fit_from(Some(world), &self.design.counts, TOLERANCE)?;
        let cutoff = SELECTION_CUTOFF + (boundaries.len().max(1) as f64).ln();
        let (mut bound, mut selected) = (Vec::new(), None);
        for &variable in boundaries.iter().take(MAX_BOUNDARIES) {
            let refitter = self.null.bind_constraints(&[&bound[..], &[variable]].concat());
            let fit = refitter.and_then(|mut refitter| refitter.fit_from(Some(world), &self.design.counts, TOLERANCE));
            if let Some(fit) = fit.filter(|fit| 2.0 * (height - fit.1) < cutoff) {
                bound.push(variable);
                selected = Some(fit);
            }
        }
        selected.filter(|fit| height - fit.1 > 50.0 * TOLERANCE).map(|fit| fit.0)
    }

    /// The p-value of `statistic`, where `best` has the weight of each outcome at the global maximum of the null.
    pub(super) fn calibrate_model(
        &mut self,
        best: &[f64],
        statistic: f64,
        mut resolution: Resolution,
    ) -> Option<PValue> {
        let mut world = vec![0.0; self.design.counts.len()];
        self.design.outcome_cells.iter().for_each(|&(outcome, cell)| world[cell] += best[outcome]);
        // The shares of a mixture's vertices are weights without an outcome.
        if world.len() > MAX_WEIGHTS || self.design.urns.iter().any(|urn| world[urn.clone()].iter().sum::<f64>() < 0.5)
        {
            return None;
        }
        let boundaries = match self.compute_regular_limit(&world, statistic) {
            Ok(p_value) => return Some(p_value),
            Err(boundaries) => boundaries,
        };
        if !resample::is_resolvable(&self.design, bound_uniformly(statistic, self.design.dimension()), resolution) {
            return None;
        }
        let cells = (0..world.len()).map(|cell| (self.design.counts[cell], self.get_draw_count(cell) > 0.0));
        let is_sparse = cells.clone().any(|(count, is_observed)| is_observed && count < MIN_PLAIN_COUNT);
        let raised: Vec<_> = cells.map(|(count, is_observed)| count + f64::from(is_observed)).collect();
        let raised = is_sparse.then(|| self.null.fit_from(Some(&world), &raised, TOLERANCE)).flatten().map(|fit| fit.0);
        let (selected, mut greatest) = (self.bind_boundaries(&world, &boundaries), None);
        for world in [Some(world), selected, raised].into_iter().flatten() {
            let p_value = self.estimate_tail(&world, Some(&world), statistic, resolution);
            resolution.incumbent = resolution.incumbent.max(p_value.p);
            greatest = Some(p_value.max(greatest));
            if resolution.is_settled() {
                break;
            }
        }
        greatest
    }
}
