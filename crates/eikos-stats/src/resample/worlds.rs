//! The least favourable null worlds that the data leave plausible.
//!
//! Moment selection is one concave program: the log-likelihood, less cutoff × slack / (slack at the best world) for
//! each inequality. An inequality binds there if that costs at most the cutoff in G², and is tightened in part
//! otherwise. The solution is always a null world, so where the inequalities cannot all bind, many do.

use super::smoothing::{Variant, list_variants};
use crate::design::{Design, RELEVANT_SLACK, RowKind};
use crate::solver::{Lanes, Program};

/// The G² below which one inequality is made to bind. ln(number of inequalities) is added to it.
pub(crate) const SELECTION_CUTOFF: f64 = 5.0;

/// The barrier parameter at which a fit stops.
pub(super) const FIT_BARRIER: f64 = 5e-5;

/// The inequalities for each dimension beyond which the cutoff is shared among them.
const MAX_UNDILUTED_RATIO: f64 = 2.0;

/// An inequality whose slack is below this many standard errors binds.
const BINDING_SLACK: f64 = 0.02;

/// An assumption that cannot bind is moved to the world if its slack is below this many standard errors.
const TIGHTENED_SLACK: f64 = 2.65;

/// Two worlds whose expected counts all differ by less than this many standard deviations are one.
const SAME_WORLD_TOLERANCE: f64 = 0.1;

/// A null world to resample from, with the part of the design that matters there.
pub(super) struct Candidate {
    pub design: Design,
    /// The value of each variable.
    pub weights: Vec<f64>,
}

impl Candidate {
    /// The world `point` of `design`, with the rows that `keeps` accepts by index.
    fn new(design: &Design, point: &[f64], keeps: impl Fn(usize) -> bool) -> Self {
        let (design, new_indices) = design.reduce(keeps);
        let mut weights = vec![0.0; design.counts.len()];
        new_indices.iter().zip(point).for_each(|(index, weight)| index.iter().for_each(|&i| weights[i] += weight));
        Self { design, weights }
    }

    /// The same world with the rows that `keeps` accepts by index.
    pub fn restrict(&self, keeps: impl Fn(usize) -> bool) -> Self {
        Self::new(&self.design, &self.weights, keeps)
    }

    /// The slack of each row, in standard errors.
    fn compute_slacks(&self) -> Vec<f64> {
        let shares = self.design.compute_smoothed_shares();
        let rows = self.design.rows.iter();
        rows.map(|row| (row.bound - row.evaluate(&self.weights)) / self.design.compute_variance(row, &shares).sqrt())
            .collect()
    }

    /// The indices of the rows that hold with equality.
    pub fn find_binding_rows(&self) -> Vec<usize> {
        let slacks = self.compute_slacks();
        (0..slacks.len()).filter(|&index| slacks[index] < BINDING_SLACK).collect()
    }

    /// The same world with each nearly binding assumption moved to pass through it, if there is any.
    ///
    /// Given a chain, "last − first ≤ c" leaves one step that cannot bind, and the data put it where it suits them.
    pub fn tighten_assumptions(&self) -> Option<Self> {
        let is_near = |(row, slack): (&crate::design::Row, f64)| {
            row.is_assumed && row.kind == RowKind::Inequality && (BINDING_SLACK..TIGHTENED_SLACK).contains(&slack)
        };
        let is_near: Vec<_> = self.design.rows.iter().zip(self.compute_slacks()).map(is_near).collect();
        is_near.contains(&true).then(|| {
            let mut design = self.design.clone();
            let rows = design.rows.iter_mut().zip(is_near).filter(|(_, is_near)| *is_near);
            rows.for_each(|(row, _)| row.bound = row.evaluate(&self.weights));
            Self { design, weights: self.weights.clone() }
        })
    }
}

/// The selected world of each variant of the counts. That of the observed counts comes last, since it is seldom the
/// least favourable.
///
/// Returns `None` if the design is too large or a fit fails.
pub(super) fn select_candidates(design: &Design, seed: u64) -> Option<Vec<Candidate>> {
    let program = Program::new(design, |_| true)?;
    let shares = design.compute_smoothed_shares();
    let standard_errors: Vec<_> = design.rows.iter().map(|row| design.compute_variance(row, &shares).sqrt()).collect();
    let variants = list_variants(design, seed);
    let gather = |get: &dyn Fn(usize, &Variant) -> f64| {
        Lanes(std::array::from_fn(|lane| lane % variants.len()).map(|lane| get(lane, &variants[lane])))
    };
    let counts: Vec<_> =
        (0..design.observed_count()).map(|variable| gather(&|_, variant| variant.counts[variable])).collect();
    let mut fit = program.solve(&counts, &[], FIT_BARRIER)?;

    let share_error = design.draw_counts.iter().copied().fold(f64::INFINITY, f64::min).max(1.0).sqrt().recip();
    let hull_shares = (design.observed_count()..design.counts.len()).map(|variable| (variable, share_error));
    let slacks = program.slacks.iter().zip(&standard_errors).filter_map(|(slack, &error)| Some(((*slack)?, error)));
    let selectable: Vec<_> = hull_shares.chain(slacks).collect();
    if !selectable.is_empty() {
        // Far more inequalities than dimensions would add up to a pull that no single one justifies.
        let dilution = (MAX_UNDILUTED_RATIO * design.dimension() as f64 / selectable.len() as f64).min(1.0);
        let cutoff = (SELECTION_CUTOFF + (selectable.len() as f64).ln()) * dilution;
        let mut penalties = vec![Lanes::ZERO; program.variable_count()];
        for (variable, standard_error) in selectable {
            penalties[variable] = gather(&|lane, variant| {
                let slack = fit.primal[variable].0[if variant.selects_independently { lane } else { 0 }];
                cutoff / (slack + variant.slack_offset * standard_error)
            });
        }
        fit = program.solve(&counts, &penalties, FIT_BARRIER)?;
    }

    let is_same_world = |first: usize, second: usize| {
        fit.primal.iter().zip(&design.urn_indices).all(|(weights, &urn)| {
            let [a, b] = [first, second].map(|lane| (weights.0[lane] * design.draw_counts[urn]).sqrt());
            2.0 * (a - b).abs() < SAME_WORLD_TOLERANCE
        })
    };
    let create_candidate = |lane: usize| {
        let point = fit.get_point(lane, program.variable_count());
        let is_relevant = |index: usize| {
            let standard_error =
                standard_errors[index].max(design.compute_variance(&design.rows[index], &point).sqrt());
            program.slacks[index].is_none_or(|slack| point[slack] < RELEVANT_SLACK * standard_error)
        };
        Candidate::new(design, &point, is_relevant)
    };
    let mut lanes: Vec<_> =
        (0..variants.len()).filter(|&lane| !(0..lane).any(|earlier| is_same_world(lane, earlier))).collect();
    lanes.rotate_left(1);
    Some(lanes.into_iter().map(create_candidate).collect())
}
