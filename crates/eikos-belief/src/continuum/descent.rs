//! Lower bounds on the decrease of ln pla from a cell optimum to each disjunct. They prune, so they are trusted.
//!
//! At an optimum x* with step d, F decreases by at least Σ nᵢ ψ(dᵢ/xᵢ) + Σ μⱼ dⱼ, where ψ(t) = t − ln(1 + t) and μⱼ is
//! the reduced cost of an outcome fixed at zero. Since ψ's conjugate is at most s²/2(1 − s), raising a·x by `gap` costs
//! at least gap² / 2(V + K·gap), as in Bernstein's inequality, where V = Σ aᵢ² xᵢ²/nᵢ and K is the greatest of aᵢ xᵢ/nᵢ
//! and aⱼ/μⱼ.
//! Each urn sums to 1, so its coefficients may first be shifted by any constant.

use super::cell_optimum::CellOptimum;
use crate::Region;
use eikos_num::Interval;
use eikos_space::{Disjunction, Sense};

/// Urns up to this size are shifted by their mean coefficient, which costs their length.
const MAX_SHIFTED_URN_SIZE: usize = 64;

/// Two factors between this and its reciprocal have a product that neither overflows nor underflows.
const MAX_FACTOR: f64 = 1e150;

/// Makes a rounded bound a lower bound.
const ROUNDING_FACTOR: f64 = 1.0 - 1e-9;

/// The curvature of the objective in the weight of one outcome.
#[derive(Clone, Copy)]
struct CurvatureBound {
    /// The weight, and a bound on its error.
    weight: (f64, f64),
    /// xᵢ²/nᵢ, or 0 for an outcome fixed at zero.
    variance: f64,
    /// xᵢ/nᵢ or 1/μⱼ.
    scale: f64,
}

struct DecreaseBounder<'a> {
    space: &'a crate::Space,
    outcomes: Vec<CurvatureBound>,
    dense: Vec<f64>,
    urns: Vec<usize>,
}

impl DecreaseBounder<'_> {
    /// Bounds from below the decrease of ln pla needed to reach a·x + c ≥ 0. `entries` is sorted, and accurate to two
    /// units in the last place.
    fn bound_decrease(&mut self, entries: impl Iterator<Item = (usize, f64)>, constant: f64) -> f64 {
        let (mut value, mut error, mut count) = (constant, 0.0, 4.0);
        let (mut size, mut variance, mut scale) = (constant.abs(), 0.0, 0.0_f64);
        let mut add = |a: f64, rounding_error: f64, outcome: &CurvatureBound| {
            if a != 0.0 || rounding_error != 0.0 {
                variance += (a.abs() + rounding_error) * (a.abs() + rounding_error) * outcome.variance;
                scale = scale.max((a + rounding_error) * outcome.scale);
            }
        };
        for (outcome, a) in entries.filter(|&(_, a)| a != 0.0) {
            let (curvature, urn) = (&self.outcomes[outcome], self.space.urn_of(outcome));
            (value, error) = (value + a * curvature.weight.0, error + a.abs() * curvature.weight.1);
            (size, count) = (size + a.abs(), count + 1.0);
            if self.space.ranges()[urn].len() > MAX_SHIFTED_URN_SIZE {
                add(a, 0.0, curvature);
            } else {
                self.dense[outcome] += a;
                self.urns.extend((self.urns.last() != Some(&urn)).then_some(urn));
            }
        }
        let rounding_error = size * count * f64::EPSILON;
        for urn in self.urns.drain(..).map(|urn| self.space.ranges()[urn].clone()) {
            let (dense, outcomes) = (&mut self.dense[urn.clone()], &self.outcomes[urn]);
            let mean: f64 = dense.iter().zip(outcomes).map(|(a, outcome)| a * outcome.weight.0).sum();
            dense
                .iter_mut()
                .zip(outcomes)
                .for_each(|(a, outcome)| add(std::mem::take(a) - mean, rounding_error, outcome));
        }
        // The other sums have positive terms, so `ROUNDING_FACTOR` covers their relative error, and `MIN_POSITIVE`
        // their underflow. Overflow makes the denominator infinite or a value NaN, and either gives the trivial bound
        // 0.
        let gap = -value - error - 2.0 * rounding_error;
        let slope = gap / (2.0 * (variance + scale * gap + f64::MIN_POSITIVE));
        if !(gap >= MAX_FACTOR.recip() && slope >= MAX_FACTOR.recip()) {
            return 0.0;
        }
        gap.min(MAX_FACTOR) * slope.min(MAX_FACTOR) * ROUNDING_FACTOR
    }

    fn bound_region(&mut self, region: &Region) -> f64 {
        let mut decrease = 0.0_f64;
        for row in region.linear_conjuncts() {
            for sign in [-1.0, 1.0].into_iter().take(if row.sense == Sense::Equal { 2 } else { 1 }) {
                let entries = row.term.coefficients().iter().map(|(outcome, a)| (*outcome, sign * a.to_f64()));
                decrease = decrease.max(self.bound_decrease(entries, sign * row.term.constant().to_f64()));
            }
        }
        decrease
    }
}

/// Returns, for each disjunct, a lower bound on the decrease of ln pla from `cell_optimum` to it, within the same cell.
pub(super) fn bound_objective_decrease(
    space: &crate::Space,
    cell_optimum: &CellOptimum,
    disjunction: &Disjunction,
) -> Vec<f64> {
    if !cell_optimum.is_concave() {
        return vec![0.0; disjunction.disjunct_count()];
    }
    let curvature = |&(subproblem, variable): &(usize, usize)| {
        let optimum = &cell_optimum.subproblems[subproblem].optimum;
        let (x, count) = (optimum.bounds()[variable], Interval::from(&optimum.program().objective.counts[variable]));
        let weight = (x.midpoint(), x.upper() - x.lower());
        match optimum.reduced_cost_lower_bound(variable) {
            _ if count.lower() > 0.0 => {
                CurvatureBound { weight, variance: (x * x / count).upper(), scale: (x / count).upper() }
            }
            reduced_cost if reduced_cost > 0.0 => CurvatureBound { weight, variance: 0.0, scale: reduced_cost.recip() },
            _ => CurvatureBound { weight, variance: f64::INFINITY, scale: 0.0 },
        }
    };
    let outcomes = cell_optimum.locations.iter().map(curvature).collect();
    let mut descent = DecreaseBounder { space, outcomes, dense: vec![0.0; space.outcome_count()], urns: Vec::new() };
    match disjunction {
        Disjunction::Regions(regions) => regions.iter().map(|region| descent.bound_region(region)).collect(),
        Disjunction::NegatedRows(table) if table.sense() == Sense::Equal => vec![0.0; table.row_count()],
        Disjunction::NegatedRows(table) => {
            let mut columns: Vec<_> = table.outcomes().iter().copied().enumerate().collect();
            columns.sort_by_key(|&(_, outcome)| outcome);
            let mut row = Vec::new();
            let decrease = |at: usize| {
                row.clear();
                row.extend(table.entries(at).map(f64::from));
                descent
                    .bound_decrease(columns.iter().map(|&(column, outcome)| (outcome, row[column])), row[columns.len()])
            };
            (0..table.row_count()).map(decrease).collect()
        }
    }
}
