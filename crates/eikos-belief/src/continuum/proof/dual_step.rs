//! Closes a disjunct without solving it, by adding one multiplier to the dual solution of its parent.
//!
//! At the parent, let zᵢ be nᵢ/xᵢ, or the reduced cost of an outcome without a count. Giving the row a·x + c ≤ 0 the
//! multiplier λ, and each urn the shift Δ, turns those into z′ᵢ = zᵢ + λaᵢ + Δ ≥ 0. With tangents at nᵢ/z′ᵢ, the dual
//! bound changes by ΣΔ + Σ nᵢ ln(zᵢ/z′ᵢ) − λc. The checker evaluates the result, so this needs no error bound.

use super::Failure;
use super::leaf::{Branch, LeafBuilder};
use crate::continuum::cell_optimum::CellOptimum;
use crate::{Rational, Space};
use eikos_check::{Curvature, Cut, Literal, Step, Table, Tangent};
use eikos_num::F64_BITS;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The maximum number of multipliers that are tried for one row.
const MAX_TRIALS: usize = 40;
const MAX_NEWTON_ITERATIONS: usize = 30;
/// A screen is planned for a greater decrease than is required, since the checker rounds differently.
const SCREEN_MARGIN: f64 = 1.05;
const MIN_SCREENED_DECREASE: f64 = 0.01;
/// The rounding error of the bound is taken to be at most this fraction of the magnitude of its terms.
pub(super) const RELATIVE_SLACK: f64 = 1e-12;

/// The dual solution of a cell that is split.
pub(super) struct ParentDual {
    optimum: Arc<CellOptimum>,
    cuts: Vec<Cut>,
    tangents: Vec<Tangent>,
    /// Each nᵢ and zᵢ.
    outcomes: Vec<(f64, f64)>,
    /// The decrease of the bound that closes a branch.
    required_decrease: f64,
}

/// Converts `value` with a short mantissa, which keeps most results in machine words.
fn to_short_rational(value: f64) -> Option<Rational> {
    Rational::from_f64(f64::from_bits(value.to_bits() & !0x7f))
}

/// A row on the urns that it mentions: those urns, and the index, nᵢ, zᵢ and aᵢ of each of their outcomes.
struct DenseRow {
    urns: Vec<(usize, std::ops::Range<usize>)>,
    entries: Vec<(f64, f64, f64)>,
    constant: f64,
}

impl DenseRow {
    /// Returns the Δ that minimises the bound on the urn with these `entries`, which makes Σ nᵢ/z′ᵢ at most 1.
    fn find_shift(entries: &[(f64, f64, f64)], multiplier: f64) -> f64 {
        let mut shift = entries.iter().map(|(n, z, a)| n - z - multiplier * a).fold(f64::NEG_INFINITY, f64::max);
        // The reciprocal of that sum is concave in Δ, so Newton's method converges from below.
        for _ in 0..MAX_NEWTON_ITERATIONS {
            let (mut sum, mut slope) = (0.0, 0.0);
            for (n, z, a) in entries.iter().filter(|(n, ..)| *n > 0.0) {
                let inverse = (z + multiplier * a + shift).recip();
                (sum, slope) = (sum + n * inverse, slope + n * inverse * inverse);
            }
            if sum < 1.0 + 1e-9 {
                break;
            }
            shift += (sum - 1.0) * sum / slope;
        }
        shift
    }

    /// Returns the change of the bound for `multiplier`, allowing for rounding, and its derivative.
    fn evaluate_change(&self, multiplier: f64) -> (f64, f64) {
        let (mut change, mut slope) = (-multiplier * self.constant, -self.constant);
        let mut magnitude = change.abs();
        for (_, range) in &self.urns {
            let entries = &self.entries[range.clone()];
            let (shift, mut remainder, mut min_unobserved) = (Self::find_shift(entries, multiplier), 1.0, None);
            for &(n, z, a) in entries {
                let shifted = z + multiplier * a + shift;
                magnitude += shifted.abs();
                if n > 0.0 {
                    (change, slope) = (change + n * (z / shifted).ln(), slope - a * n / shifted);
                    remainder -= n / shifted;
                } else if min_unobserved.is_none_or(|(least, _)| shifted < least) {
                    min_unobserved = Some((shifted, a));
                }
            }
            (change, slope) = (change + shift, slope - min_unobserved.map_or(0.0, |(_, a)| a * remainder));
        }
        (change + RELATIVE_SLACK * magnitude, slope)
    }

    /// Searches for a multiplier that lowers the bound by `required_decrease`. The change is convex in it.
    fn find_multiplier(&self, required_decrease: f64) -> Option<f64> {
        let violation = -self.evaluate_change(0.0).1;
        // Convexity rules out any multiplier below this one.
        let (mut lower, mut lower_change, mut lower_slope) = (0.0, 0.0, -violation);
        let (mut upper, mut multiplier) = (f64::INFINITY, 2.0 * required_decrease / violation);
        for _ in 0..MAX_TRIALS {
            let is_hopeless = lower_change + lower_slope * (upper - lower) > -required_decrease;
            (multiplier > 0.0 && multiplier.is_finite() && !is_hopeless).then_some(())?;
            let (change, slope) = self.evaluate_change(multiplier);
            if change < -required_decrease {
                return Some(multiplier);
            } else if slope < 0.0 {
                (lower, lower_change, lower_slope) = (multiplier, change, slope);
            } else {
                upper = multiplier;
            }
            multiplier = if upper.is_finite() { lower.midpoint(upper) } else { 4.0 * multiplier };
        }
        None
    }
}

impl ParentDual {
    /// Prepares to close the disjuncts of `branch`, whose cell has `optimum`, by a `required_decrease` from that.
    pub fn new(
        leaves: &mut LeafBuilder,
        branch: &Branch,
        optimum: Arc<CellOptimum>,
        required_decrease: f64,
    ) -> Result<Self, Failure> {
        let (cuts, tangents) = leaves.build_dual_bound(branch, &optimum, F64_BITS)?;
        let to_outcome = |&(subproblem, variable): &(usize, usize)| {
            let optimum = &optimum.subproblems[subproblem].optimum;
            match optimum.program().objective.counts[variable].to_f64() {
                0.0 => (0.0, optimum.reduced_cost_lower_bound(variable)),
                count => (count, count / optimum.bounds()[variable].midpoint()),
            }
        };
        let outcomes = optimum.locations.iter().map(to_outcome).collect();
        Ok(Self { optimum, cuts, tangents, outcomes, required_decrease })
    }

    fn to_dense_row(&self, space: &Space, coefficients: &[(usize, f64)], constant: f64) -> DenseRow {
        let mut row = DenseRow { urns: Vec::new(), entries: Vec::new(), constant };
        for part in coefficients.chunk_by(|a, b| space.urn_of(a.0) == space.urn_of(b.0)) {
            let (urn, start) = (space.urn_of(part[0].0), row.entries.len());
            let range = space.ranges()[urn].clone();
            row.entries.extend(self.outcomes[range.clone()].iter().map(|&(n, z)| (n, z, 0.0)));
            part.iter().for_each(|(outcome, a)| row.entries[start + outcome - range.start].2 += a);
            row.urns.push((urn, start..row.entries.len()));
        }
        row
    }

    /// Returns the index of `urn` in `tangents`, where it is inserted if the parent leaves it unconstrained.
    fn include_urn(&self, leaves: &mut LeafBuilder, tangents: &mut Vec<Tangent>, urn: usize) -> Option<usize> {
        let index = tangents.partition_point(|tangent| tangent.urn < urn);
        if tangents.get(index).is_none_or(|tangent| tangent.urn != urn) {
            let subproblem = self.optimum.locations[leaves.model.space().ranges()[urn].start].0;
            let dual = leaves.compute_dual(&self.optimum.subproblems[subproblem], F64_BITS).ok()?;
            tangents.insert(index, dual.tangents.first()?.clone());
        }
        Some(index)
    }

    /// Returns the screen of the negated `table` with index `node`, and the rows that it leaves open.
    pub fn screen_table(&self, leaves: &mut LeafBuilder, node: usize, table: &Table) -> Option<(Step, Vec<usize>)> {
        let (space, mut tangents) = (leaves.model.space(), self.tangents.clone());
        let urns: BTreeSet<_> = table.outcomes.iter().map(|&outcome| space.urn_of(outcome)).collect();
        urns.iter().try_for_each(|&urn| self.include_urn(leaves, &mut tangents, urn).map(drop))?;
        let to_curvature = |outcome: usize| match self.outcomes[outcome] {
            (0.0, cost) => Curvature::ReducedCost((cost / SCREEN_MARGIN).into()),
            (count, z) => Curvature::Factor { tangent: (count / z).into(), exponent: count.into() },
        };
        let ranges: Vec<_> = urns.into_iter().map(|urn| space.ranges()[urn].clone()).collect();
        let rows = table.list_unscreened_rows(
            &ranges,
            to_curvature,
            (SCREEN_MARGIN * self.required_decrease + MIN_SCREENED_DECREASE).into(),
        );
        Some((Step::Screen { node, cuts: self.cuts.clone(), tangents, rows: rows.clone() }, rows))
    }

    /// Returns a leaf for the branch that assumes `literal`, which is the row with these sorted `coefficients` and
    /// `constant`, or `None` if one more multiplier does not close it.
    pub fn close_disjunct(
        &self,
        leaves: &mut LeafBuilder,
        literal: Literal,
        coefficients: &[(usize, f64)],
        constant: f64,
    ) -> Option<Step> {
        let row = self.to_dense_row(leaves.model.space(), coefficients, constant);
        let multiplier = to_short_rational(row.find_multiplier(self.required_decrease)?)?;
        let (mut tangents, rounded_multiplier) = (self.tangents.clone(), multiplier.to_f64());
        for (urn, range) in &row.urns {
            let index = self.include_urn(leaves, &mut tangents, *urn)?;
            let entries = &row.entries[range.clone()];
            let shift = DenseRow::find_shift(entries, rounded_multiplier);
            for (y, (n, z, a)) in tangents[index].factors.iter_mut().zip(entries.iter().filter(|(n, ..)| *n > 0.0)) {
                *y = to_short_rational(n / (z + rounded_multiplier * a + shift)).filter(Rational::is_positive)?;
            }
        }
        let cuts = self.cuts.iter().cloned().chain([Cut::Constraint(literal, multiplier)]).collect();
        Some(Step::Bound { cuts, tangents })
    }
}
