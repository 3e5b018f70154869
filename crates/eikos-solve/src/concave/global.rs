//! Spatial branch and bound, for an objective with polynomial factors.
//!
//! On a box, each polynomial is replaced by an affine overestimator, which gives a concave relaxation. Each local
//! maximum that is found gets an isolation box, in which it is proved to be the unique maximiser. The search ends when
//! every box is bounded below the incumbent, or lies inside an isolation box.

use super::hessian::{IntervalHessian, build_isolation_boxes};
use super::{Certificate, Objective, Optimum, Program, SolveStatus};
use crate::search::{Problem, Row};
use crate::{Constraint, Polynomial, Term, find_bounded_feasible_point};
use eikos_num::{Enclosure, F64_BITS, Field, Float, Interval, Rational, UndecidedReason};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The maximum number of boxes that one search visits.
pub const MAX_BOXES: usize = 20_000;
/// A box is not split below this width.
const MIN_BOX_WIDTH: f64 = 1e-12;
/// A local search starts from each of the first `EAGER_NODES` boxes, and then from one in `LOCAL_SEARCH_PERIOD`.
const EAGER_NODES: usize = 64;
const LOCAL_SEARCH_PERIOD: usize = 16;
/// The radii 4⁻¹, 4⁻², … are tried for an isolation box, up to this exponent.
const MAX_ISOLATION_STEPS: i32 = 11;
/// A relaxation is solved to a relative duality gap of 2^−`GAP_BITS`.
const GAP_BITS: u32 = 40;

fn to_rational(x: f64) -> Rational {
    Rational::from_f64(x).unwrap_or_default()
}

/// Returns an upper bound u of `event` on `domain`, and the row u · `auxiliary_variable` ≤ an affine overestimator of
/// `event`, which follows from the mean value theorem.
fn build_affine_overestimator(
    event: &Polynomial,
    domain: &[Interval],
    auxiliary_variable: usize,
) -> (Row<Interval>, Interval) {
    let centre: Vec<_> = domain.iter().map(|interval| Interval::from(interval.midpoint())).collect();
    let upper_bound = Interval::from(event.evaluate(domain, 0).upper());
    let (mut entries, mut bound) = (vec![(auxiliary_variable, upper_bound)], event.evaluate(&centre, 0));
    for (i, gradient) in event.partial_derivatives() {
        let midpoint_slope = Interval::from(gradient.evaluate(&centre, 0).midpoint());
        bound += (gradient.evaluate(domain, 0) - midpoint_slope) * (domain[i] - centre[i]) - midpoint_slope * centre[i];
        entries.push((i, -midpoint_slope));
    }
    (Row { entries, bound: bound.upper().into(), is_equality: false }, upper_bound)
}

/// An upper bound on F in a box. Each feasible y of the box has F(y) ≤ `bound` − ½ Σ Dᵢ(yᵢ), where Dᵢ is the Bregman
/// divergence of the logarithmic terms in yᵢ from `point`.
struct Relaxation {
    bound: f64,
    point: Vec<Interval>,
    certificate: Certificate<f64>,
}

impl Relaxation {
    /// Encloses variable `i` over the points at which F is within `optimality_gap` of the bound.
    fn bound_variable(&self, objective: &Objective, i: usize, optimality_gap: f64) -> Interval {
        // With step d, n ln x has D ≥ n d²/2x·max(x, x + d), and an entropy, at most ln k, has D ≥ d²/2 ln k·max(x, x +
        // d).
        let (x, count) = (self.point[i], Interval::from(&objective.counts[i]));
        let inverse_curvature =
            if count.lower() > 0.0 { x / count } else { Interval::from((objective.counts.len() as f64).ln() + 1.0) };
        let radius = Interval::from(4.0 * optimality_gap) * inverse_curvature;
        x + ((radius * x).sqrt() + radius) * Interval::new(-1.0, 1.0)
    }
}

/// A local maximum, and a box in which no other feasible point is as good.
struct Candidate {
    optimum: Box<Optimum>,
    isolation_box: Vec<Interval>,
}

impl Program {
    /// Bounds F on `domain` by Lagrangian duality at the approximate solution of the relaxation. `None` if it is
    /// infeasible.
    fn solve_relaxation(&self, branch_variables: &[usize], domain: &[Interval]) -> Option<Relaxation> {
        let Objective { counts, entropies, events } = &self.objective;
        let box_rows = branch_variables.iter().flat_map(|&i| {
            let (x, lower, upper) = (Term::variable(i), to_rational(domain[i].lower()), to_rational(domain[i].upper()));
            [Constraint::at_most(lower.into(), x.clone()), Constraint::at_most(x, upper.into())]
        });
        let exact: Vec<_> = self.rows.iter().cloned().chain(box_rows).collect();
        let is_log_variable = self.objective.log_variable_mask();
        let positive = (0..counts.len())
            .filter(|&i| is_log_variable[i])
            .map(|i| Constraint::less_than(Term::default(), Term::variable(i)));
        find_bounded_feasible_point(counts.len(), &Vec::from_iter(exact.iter().cloned().chain(positive)))?;
        let mut rows: Vec<Row<Interval>> = exact.iter().map(|row| Row::from_constraint(row, F64_BITS)).collect();
        let mut concave = Objective { counts: counts.clone(), entropies: entropies.clone(), events: Vec::new() };
        let mut terms = Vec::new();
        for (event, count) in events {
            let (row, upper_bound) = build_affine_overestimator(event, domain, concave.counts.len());
            rows.push(row);
            concave.counts.push(count.clone());
            terms.push(upper_bound.ln() * Interval::from(count));
        }
        let rounded = |row: &Row<Interval>| Row {
            entries: row.entries.iter().map(|(i, a)| (*i, a.midpoint())).collect(),
            bound: row.bound.midpoint(),
            is_equality: row.is_equality,
        };
        let problem = Problem {
            counts: concave.counts.iter().map(Rational::to_f64).collect(),
            entropies,
            rows: rows.iter().map(rounded).collect(),
        };
        let mut start = self.initial_point::<f64>(F64_BITS).0;
        start.resize(concave.counts.len(), 0.5);
        let estimate = problem.solve(start, F64_BITS, GAP_BITS);
        let mut point: Vec<_> = estimate.point.iter().map(|&x| Interval::from(x)).collect();
        for urn in entropies {
            let sum = Interval::sum(urn.iter().map(|&i| point[i]));
            urn.iter().for_each(|&i| point[i] /= sum);
        }
        let mut gradient = concave.gradient(&point, F64_BITS);
        for (row, &y) in rows.iter().zip(&estimate.multipliers) {
            let y = Interval::from(if row.is_equality { y } else { y.max(0.0) });
            terms.push(y * (row.bound - Interval::sum(row.entries.iter().map(|(i, a)| a * point[*i]))));
            row.entries.iter().for_each(|(i, a)| gradient[*i] -= y * a);
        }
        let range = |i: usize| domain.get(i).copied().unwrap_or(Interval::new(0.0, 1.0));
        terms.extend(gradient.iter().enumerate().map(|(i, gradient)| {
            // Half of a count's Dᵢ absorbs the residual gradient g: if u = 2gx/n is below ½, at a cost of n u²/2.
            let (linear, count) = (gradient * (range(i) - point[i]), Interval::from(&concave.counts[i]));
            let u = Interval::from(2.0) * gradient * point[i] / count;
            let absorbed = count * u * u / Interval::from(2.0);
            if u.upper() < 0.5 && absorbed.upper() < linear.upper() { absorbed } else { linear }
        }));
        let bound = (Interval::sum(terms.into_iter()) + concave.evaluate(&point, F64_BITS)).upper();
        Some(Relaxation { bound, point, certificate: self.extract_certificate(estimate) })
    }

    /// Refines `certificate` to a strict local maximum with an isolation box, if that succeeds.
    fn isolate_local_maximum(self: &Arc<Self>, certificate: Certificate<f64>) -> Option<Candidate> {
        let (optimum, certificate) = self.update_active_set::<Interval>(certificate, F64_BITS, false)?;
        // From any feasible point of the inner box, projecting the pivots onto the face increases F, because the
        // multipliers are positive throughout the outer box. On the face, F is strictly concave there.
        let isolation_box = (1..=MAX_ISOLATION_STEPS).find_map(|step| {
            let [inner, outer] =
                build_isolation_boxes(&self.objective, optimum.face(), optimum.bounds(), 0.25_f64.powi(step));
            IntervalHessian::new(&self.objective, optimum.face(), &outer).certify_curvature_lower_bounds()?;
            super::kkt::compute_reduced_costs(self, optimum.face(), &certificate, &outer, F64_BITS).ok().map(|_| inner)
        })?;
        Some(Candidate { optimum, isolation_box })
    }

    pub(super) fn maximise_globally(mut self) -> Result<SolveStatus, UndecidedReason> {
        if let Err(status) = self.detect_implicit_equalities() {
            return Ok(status);
        }
        let (variable_count, is_log_variable) = (self.objective.counts.len(), self.objective.log_variable_mask());
        let mut branch_variables: Vec<_> =
            self.objective.events.iter().flat_map(|(event, _)| event.partial_derivatives().map(|(i, _)| i)).collect();
        branch_variables.sort_unstable();
        branch_variables.dedup();
        let non_negativity_rows = branch_variables
            .iter()
            .filter(|&&i| !is_log_variable[i])
            .map(|&i| Constraint::at_most(Term::default(), Term::variable(i)));
        self.rows.extend(non_negativity_rows);
        let program = Arc::new(self);
        let (mut open_boxes, mut candidates) = (BTreeMap::new(), Vec::<Candidate>::new());
        open_boxes.insert((Float::default(), 0), vec![Interval::new(0.0, 1.0); variable_count]);
        for node_index in 1..MAX_BOXES {
            let Some((_, domain)) = open_boxes.pop_last() else { return Ok(select_best_candidate(candidates)) };
            let Some(relaxation) = program.solve_relaxation(&branch_variables, &domain) else { continue };
            let bound = relaxation.bound;
            let incumbent_value = |candidates: &[Candidate]| {
                candidates.iter().map(|c| c.optimum.objective_value().lower()).fold(f64::NEG_INFINITY, f64::max)
            };
            let isolates = |c: &Candidate, i: usize, x: Interval| {
                c.isolation_box[i].lower() <= x.lower() && x.upper() <= c.isolation_box[i].upper()
            };
            let is_new =
                !candidates.iter().any(|c| branch_variables.iter().all(|&i| isolates(c, i, relaxation.point[i])));
            if bound >= incumbent_value(&candidates)
                && is_new
                && (node_index < EAGER_NODES || node_index % LOCAL_SEARCH_PERIOD == 0)
                && let Some(next) = program.isolate_local_maximum(relaxation.certificate.clone())
            {
                let is_duplicate = |known: &Candidate| {
                    (0..variable_count)
                        .all(|i| !next.optimum.face().is_nonlinear[i] || isolates(known, i, next.optimum.bounds()[i]))
                };
                if !candidates.iter().any(is_duplicate) {
                    candidates.push(next);
                }
            }
            let optimality_gap = (Interval::from(bound) - Interval::from(incumbent_value(&candidates))).upper();
            let remaining_range = |i: usize| {
                if is_log_variable[i] {
                    domain[i].intersection(&relaxation.bound_variable(&program.objective, i, optimality_gap))
                } else {
                    domain[i]
                }
            };
            let contains_box =
                |c: &Candidate| c.optimum.face().nonlinear_variables().all(|i| isolates(c, i, remaining_range(i)));
            if bound < incumbent_value(&candidates) || candidates.iter().any(contains_box) {
                continue;
            }
            let width = |i: usize| domain[i].upper() - domain[i].lower();
            let widest = branch_variables.iter().copied().max_by_key(|&i| width(i).to_bits());
            let i = widest.filter(|&i| width(i) > MIN_BOX_WIDTH).ok_or(UndecidedReason::NonIsolatedMaximum)?;
            let (lower, midpoint, upper) = (domain[i].lower(), domain[i].midpoint(), domain[i].upper());
            for (half_index, half) in
                [Interval::new(lower, midpoint), Interval::new(midpoint, upper)].into_iter().enumerate()
            {
                let mut child = domain.clone();
                child[i] = half;
                open_boxes.insert((bound.min(f64::MAX).into(), 2 * node_index + half_index), child);
            }
        }
        Err(UndecidedReason::BoxLimit)
    }
}

/// Returns the best local maximum or, if the `f64` enclosures of two overlap, a branching value that separates them.
fn select_best_candidate(mut candidates: Vec<Candidate>) -> SolveStatus {
    candidates.sort_by(|a, b| a.optimum.objective_value().lower().total_cmp(&b.optimum.objective_value().lower()));
    let Some(best) = candidates.pop() else { return SolveStatus::ZeroObjective };
    let Some(runner_up) = candidates
        .iter()
        .find(|other| other.optimum.objective_value().upper() >= best.optimum.objective_value().lower())
    else {
        return SolveStatus::Optimal(best.optimum);
    };
    let (best_bounds, runner_up_bounds) = (best.optimum.bounds(), runner_up.optimum.bounds());
    let separation = |&i: &usize| (best_bounds[i].midpoint() - runner_up_bounds[i].midpoint()).abs().to_bits();
    let i = best.optimum.face().nonlinear_variables().max_by_key(separation).unwrap_or(0);
    // The split is off-centre, because a symmetric problem often has a stationary point at the midpoint.
    SolveStatus::Branch(
        i,
        to_rational(f64::from((0.47 * best_bounds[i].midpoint() + 0.53 * runner_up_bounds[i].midpoint()) as f32)),
    )
}
