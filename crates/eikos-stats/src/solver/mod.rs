//! A primal-dual interior-point method for max Σ yᵢ ln xᵢ − ρ·x subject to A x = b and x ≥ 0, on several count vectors
//! y at once. The variables are those of a [`Design`], then a slack for each inequality.
//!
//! It proves nothing. Unlike the certified search it starts from a feasible point that all resamples share, and each
//! iterate bounds the optimum from both sides, so a resample stops as soon as it is classified.

mod lanes;

use eikos_nonlinear::Elimination;
use eikos_num::execution::checkpoint;
use eikos_space::run_vectorised;

pub(crate) use self::lanes::{LANE_COUNT, Lanes};
use crate::design::{Design, Row, RowKind};

/// The iteration limit from an infeasible start.
const MAX_COLD_ITERATIONS: usize = 120;
/// The fraction of the initial infeasibility that counts as feasible, for an urn of one draw.
const FEASIBILITY_TOLERANCE: f64 = 1e-6;
/// δ as a fraction of a row's variance.
const REGULARIZATION: f64 = 1e-12;
/// The greatest fraction of the distance to the boundary that one step covers.
const STEP_FRACTION: f64 = 0.95;
/// The centring parameter after a full step, and its increase after a step of length 0.
const CENTRING: (f64, f64) = (0.1, 0.7);
/// The approximate multiply-adds for each variable in one iteration, outside the linear system.
const OPERATIONS_PER_VARIABLE: usize = 50;

/// The constraints of some rows of a design, in standard form.
pub(crate) struct Program {
    /// The non-zeros of A: row, variable and coefficient.
    entries: Vec<(u32, u32, f64)>,
    bounds: Vec<f64>,
    regularization: Vec<f64>,
    elimination: Elimination,
    /// A positive point, which need not be feasible.
    start: Vec<f64>,
    feasibility_tolerance: f64,
    /// For each row of the design, its slack variable if it is an inequality of this program.
    pub slacks: Vec<Option<usize>>,
}

/// A primal point, its reduced costs z = Aᵀλ + ρ, and the workspace of a step. λ itself is never needed.
#[derive(Clone)]
pub(crate) struct Iterate {
    pub primal: Vec<Lanes>,
    pub dual: Vec<Lanes>,
    /// Aᵀλ + ρ − z.
    dual_residual: Vec<Lanes>,
    /// The shorter of the last primal and dual step lengths.
    step_length: Lanes,
    values: Vec<Lanes>,
    step: Vec<Lanes>,
    dual_step: Vec<Lanes>,
}

impl Program {
    /// The program of the urns' sums and the rows that `includes` accepts. Returns `None` if it is too large to factor.
    pub fn new(design: &Design, includes: impl Fn(&Row) -> bool) -> Option<Self> {
        let mut start = design.compute_smoothed_shares();
        let (mut entries, mut bounds, mut variances) = (Vec::new(), Vec::new(), Vec::new());
        for (index, urn) in design.urns.iter().enumerate() {
            entries.extend(urn.clone().map(|cell| (index as u32, cell as u32, 1.0)));
            bounds.push(1.0);
            variances.push(design.draw_counts[index].max(1.0).recip());
        }
        let mut slacks = vec![None; design.rows.len()];
        let mut is_constrained = vec![false; start.len()];
        for (row, slack) in design.rows.iter().zip(&mut slacks).filter(|(row, _)| row.is_linear() && includes(row)) {
            let index = bounds.len() as u32;
            entries.extend(row.entries.iter().map(|&(variable, a)| (index, variable as u32, a)));
            row.entries.iter().for_each(|&(variable, _)| is_constrained[variable] = true);
            let variance = design.compute_variance(row, &start);
            if row.kind == RowKind::Inequality {
                *slack = Some(start.len());
                entries.push((index, start.len() as u32, 1.0));
                start.push((row.bound - row.evaluate(&start)).abs() + variance.sqrt().max(0.1));
            }
            bounds.push(row.bound);
            variances.push(variance);
        }
        // The shares of an excluded hull would be unbounded.
        for variable in (design.cell_count()..is_constrained.len()).filter(|&variable| !is_constrained[variable]) {
            entries.push((bounds.len() as u32, variable as u32, 1.0));
            bounds.push(start[variable]);
            variances.push(1.0);
        }
        let pattern = entries.iter().map(|&(row, variable, _)| (row + start.len() as u32, variable));
        let elimination = Elimination::new(start.len(), bounds.len(), pattern)?;
        let regularization = variances.iter().map(|variance| REGULARIZATION * variance).collect();
        let feasibility_tolerance = FEASIBILITY_TOLERANCE / design.get_max_draw_count().max(1.0);
        Some(Self { entries, bounds, regularization, elimination, start, feasibility_tolerance, slacks })
    }

    pub fn variable_count(&self) -> usize {
        self.start.len()
    }

    /// The approximate multiply-adds in one iteration on one lane.
    pub fn count_operations(&self) -> usize {
        self.elimination.count_operations() + 2 * self.entries.len() + OPERATIONS_PER_VARIABLE * self.start.len()
    }

    /// Solves from an infeasible start to the point of the central path with parameter `barrier`. `counts` and
    /// `penalties` (ρ) may be shorter than the variables, and are then 0 on the rest. Returns `None` if a lane does not
    /// converge.
    pub fn solve(&self, counts: &[Lanes], penalties: &[Lanes], barrier: f64) -> Option<Iterate> {
        let variable_count = self.variable_count();
        let pad = |values: &[Lanes]| {
            Vec::from_iter(values.iter().copied().chain([Lanes::ZERO].into_iter().cycle()).take(variable_count))
        };
        let (counts, penalties) = (pad(counts), pad(penalties));
        let primal: Vec<_> = self.start.iter().map(|&x| Lanes::splat(x)).collect();
        let scale = (0..variable_count).fold(Lanes::ZERO, |sum, i| sum + counts[i] + penalties[i] * primal[i]);
        let initial_barrier = scale / variable_count as f64 + 1.0;
        let dual: Vec<_> = counts.iter().zip(&primal).map(|(&y, &x)| (y + initial_barrier) / x).collect();
        let mut iterate = Iterate {
            dual_residual: penalties.iter().zip(&dual).map(|(&penalty, &z)| penalty - z).collect(),
            primal,
            dual,
            step_length: Lanes::splat(0.5),
            values: vec![Lanes::ZERO; self.elimination.slot_count],
            step: vec![Lanes::ZERO; variable_count + self.bounds.len()],
            dual_step: vec![Lanes::ZERO; variable_count],
        };
        let (mut infeasibility, target_gap) = (Lanes::ONE, 2.0 * barrier * variable_count as f64);
        for _ in 0..MAX_COLD_ITERATIONS {
            let gap = run_vectorised(
                #[inline(always)]
                || iterate.compute_gap(&counts),
            );
            if gap.0.iter().any(|gap| !gap.is_finite()) {
                return None;
            }
            if (0..LANE_COUNT)
                .all(|lane| gap.0[lane] <= target_gap && infeasibility.0[lane] <= self.feasibility_tolerance)
            {
                iterate.dual_residual.fill(Lanes::ZERO);
                return Some(iterate);
            }
            // The barrier must not fall faster than the infeasibility, or the iterate stalls at the boundary.
            let min_barrier = (infeasibility * initial_barrier * CENTRING.0).max(Lanes::splat(barrier));
            self.advance(&mut iterate, &counts, gap, min_barrier);
            infeasibility *= Lanes::ONE - iterate.step_length;
        }
        None
    }

    /// Takes one damped Newton step towards the central path, whose parameter falls no lower than `min_barrier`.
    /// `counts` has an entry for every variable, and `gap` is [`Iterate::compute_gap`] of them.
    pub fn advance(&self, iterate: &mut Iterate, counts: &[Lanes], gap: Lanes, min_barrier: Lanes) {
        checkpoint();
        run_vectorised(
            #[inline(always)]
            || {
                let Iterate { primal, dual, dual_residual, step_length, values, step, dual_step } = iterate;
                let (variable_count, node_count) = (primal.len(), step.len());
                let shortfall = Lanes::ONE - *step_length;
                let centring = shortfall * shortfall * CENTRING.1 + CENTRING.0;
                let barrier = (centring * gap / variable_count as f64).max(min_barrier);
                for i in 0..variable_count {
                    let inverse = Lanes::ONE / primal[i];
                    values[i] = dual[i] * inverse;
                    step[i] = (counts[i] + barrier) * inverse - dual[i] - dual_residual[i];
                    dual_step[i] = inverse;
                }
                for (row, (&bound, &delta)) in self.bounds.iter().zip(&self.regularization).enumerate() {
                    values[variable_count + row] = Lanes::splat(-delta);
                    step[variable_count + row] = Lanes::splat(bound);
                }
                for (value, &(row, variable, a)) in values[node_count..].iter_mut().zip(&self.entries) {
                    *value = Lanes::splat(a);
                    step[variable_count + row as usize] -= primal[variable as usize] * a;
                }
                values[node_count + self.entries.len()..].fill(Lanes::ZERO);
                // Rounding can give the pivot of a dependent row the wrong sign.
                self.elimination.solve(
                    values,
                    step,
                    #[inline(always)]
                    |node, pivot| match node.checked_sub(variable_count) {
                        Some(row) => Lanes::ONE / pivot.min(Lanes::splat(-self.regularization[row])),
                        None => Lanes::ONE / pivot,
                    },
                );

                let (mut primal_rate, mut dual_rate) = (Lanes::splat(-STEP_FRACTION), Lanes::splat(-STEP_FRACTION));
                for i in 0..variable_count {
                    let relative_step = step[i] * dual_step[i];
                    // From the linearised complementarity condition, relative to z.
                    dual_step[i] = (counts[i] + barrier) * dual_step[i] / dual[i] - relative_step - 1.0;
                    primal_rate = relative_step.min(primal_rate);
                    dual_rate = dual_step[i].min(dual_rate);
                }
                let primal_length = Lanes::splat(-STEP_FRACTION) / primal_rate;
                let dual_length = Lanes::splat(-STEP_FRACTION) / dual_rate;
                for i in 0..variable_count {
                    primal[i] += step[i] * primal_length;
                    dual[i] *= dual_step[i] * dual_length + 1.0;
                    dual_residual[i] *= Lanes::ONE - dual_length;
                }
                *step_length = primal_length.min(dual_length);
            },
        );
    }
}

impl Iterate {
    /// Returns one lane to a feasible iterate of the same program.
    pub fn restart_lane(&mut self, lane: usize, start: &Self) {
        for (values, start) in [(&mut self.primal, &start.primal), (&mut self.dual, &start.dual)] {
            values.iter_mut().zip(start).for_each(|(value, start)| value.0[lane] = start.0[lane]);
        }
        self.step_length.0[lane] = 1.0;
    }

    /// An upper bound on the duality gap of a feasible iterate, Σ x z − y − y ln(x z / y), without a logarithm.
    #[inline(always)]
    pub fn compute_gap(&self, counts: &[Lanes]) -> Lanes {
        let mut gap = Lanes::ZERO;
        for ((&x, &z), &y) in self.primal.iter().zip(&self.dual).zip(counts) {
            let product = x * z;
            let quadratic = (product - y) * (product - y) / (product.min(y) * 2.0);
            // Where x z > y the term is also below x z − y, which covers y = 0.
            gap += quadratic.min((product - y).map(|excess| if excess > 0.0 { excess } else { f64::INFINITY }));
        }
        gap
    }

    /// The first `count` primal variables of one lane.
    pub fn get_point(&self, lane: usize, count: usize) -> Vec<f64> {
        self.primal[..count].iter().map(|x| x.0[lane]).collect()
    }
}

/// G² of `counts` against `weights`: 2 Σ y ln(y / N w). `inverse_draw_counts` holds 1 / N for each observed variable.
#[inline(always)]
pub(crate) fn compute_deviance(counts: &[Lanes], inverse_draw_counts: &[f64], weights: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for ((&y, &inverse), &weight) in counts.iter().zip(inverse_draw_counts).zip(weights) {
        sum += y * (y * inverse / weight).max(Lanes::splat(f64::MIN_POSITIVE)).ln();
    }
    sum * 2.0
}
