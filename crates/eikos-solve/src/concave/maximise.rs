//! The search for a certificate, at increasing precisions.

use super::presolve::Presolved;
use super::{Certificate, CertificateError, Face, MAX_PRECISION_BITS, Optimum, Program, gram};
use crate::search::{Estimate, Problem, Row, polish, refine};
use crate::{Constraint, Sense};
use eikos_num::{
    BigInterval, Enclosure, F64_BITS, Field, Float, INITIAL_BIG_FLOAT_BITS, Interval, Rational, Real, UndecidedReason,
    precision_schedule,
};
use std::collections::VecDeque;
use std::sync::Arc;

/// The precision of the schedule that the search skips. A search that fails at half of it seldom succeeds there.
const SKIPPED_PRECISION_BITS: u32 = 2048;
/// The least ratio of a variable to its share of the counts that does not suggest an empty interior.
const MIN_RELATIVE_WEIGHT: f64 = 1e-5;
/// The maximum number of active sets that are tried from one approximate solution.
const MAX_ACTIVE_SET_TRIALS: usize = 24;
/// Up to this many rejected constraints are also updated one at a time.
const MAX_SINGLE_UPDATES: usize = 4;
/// After an inaccurate solve of at most `MAX_ROWS_FOR_RELEASE` rows, each active inequality is released in turn, and so
/// are the first `MAX_RELEASED_BOUNDS` active bounds.
const MAX_ROWS_FOR_RELEASE: usize = 64;
const MAX_RELEASED_BOUNDS: usize = 8;

/// The relative duality gap of the regularised search in `f64` is 2 to minus this.
const REGULARISED_GAP_BITS: u32 = 42;

/// A variant of the interior-point method.
#[derive(Clone, Copy)]
enum Method<'a> {
    PredictorCorrector,
    Regularised,
    /// It starts from this interior point, and stays feasible.
    Feasible(&'a [Rational]),
}

/// The result of [`Program::maximise`].
#[derive(Debug)]
pub enum SolveStatus {
    /// No point satisfies the constraints.
    Infeasible,
    /// e^F is 0 at every feasible point.
    ZeroObjective,
    /// The maximum is attained at this verified maximiser.
    Optimal(Box<Optimum>),
    /// Polynomial factors give two local maxima of nearly equal value. The caller must branch at this value of this
    /// variable.
    Branch(usize, Rational),
}

impl Program {
    /// Maximises the objective, and verifies the result.
    ///
    /// # Errors
    ///
    /// Returns an [`UndecidedReason`] if no certificate is verified within the limits on precision and on boxes.
    ///
    /// # Panics
    ///
    /// Panics if a row, an entropy or an event has a variable that is out of bounds for the counts.
    pub fn maximise(self) -> Result<SolveStatus, UndecidedReason> {
        if !self.objective.events.is_empty() {
            return self.maximise_globally();
        }
        let original = Arc::new(self);
        if let Some(optimum) = original.search_from_f64(false) {
            return Ok(SolveStatus::Optimal(optimum));
        }
        let mut program = Self::clone(&original);
        let Presolved { has_changed, interior_point } = match program.detect_implicit_equalities() {
            Ok(presolved) => presolved,
            Err(status) => return Ok(status),
        };
        let program = Arc::new(program);
        let optimum = has_changed.then(|| program.search_from_f64(true)).flatten();
        let mut optimum =
            optimum.or_else(|| program.search_from_interior(&interior_point)).ok_or(UndecidedReason::NoCertificate)?;
        optimum.original_program = has_changed.then_some(original);
        Ok(SolveStatus::Optimal(optimum))
    }

    /// Verifies `candidate` in big floats at a precision of `bits`, as in [`Self::update_active_set`].
    fn verify_in_big_floats<T: Real>(
        self: &Arc<Self>,
        candidate: &Certificate<T>,
        bits: u32,
        releases_rows: bool,
    ) -> Option<Box<Optimum>> {
        let candidate = candidate.map_values(|x| Float::from_float(&x.to_float(), bits));
        self.update_active_set::<BigInterval>(candidate, bits, releases_rows).map(|(optimum, _)| optimum)
    }

    /// The fast search, which suffices unless the program is badly scaled or has no interior.
    fn search_from_f64(self: &Arc<Self>, is_presolved: bool) -> Option<Box<Optimum>> {
        let mut last_candidate = None;
        for method in [Method::PredictorCorrector, Method::Regularised] {
            let (candidate, converged) = self.solve_interior_point::<f64>(method, F64_BITS);
            if converged
                && let Some((optimum, _)) = self.update_active_set::<Interval>(candidate.clone(), F64_BITS, false)
            {
                return Some(optimum);
            }
            last_candidate = converged.then_some(candidate).or(last_candidate);
        }
        // A variable far below its share of the counts is probably zero throughout, which presolve finds sooner.
        let (mut candidate, counts) =
            (last_candidate?, Vec::from_iter(self.objective.counts.iter().map(Rational::to_f64)));
        let min_share = MIN_RELATIVE_WEIGHT / counts.iter().sum::<f64>();
        (is_presolved || counts.iter().zip(&candidate.point).all(|(n, x)| *n == 0.0 || *x > min_share * n))
            .then_some(())?;
        candidate.point.iter_mut().for_each(|x| *x = x.max(1e-300));
        self.verify_in_big_floats(&candidate, INITIAL_BIG_FLOAT_BITS, false)
    }

    /// The robust search of a presolved program. Following the central path from `interior_point` is invariant under
    /// scaling, so it succeeds once the precision is high enough.
    fn search_from_interior(self: &Arc<Self>, interior_point: &[Rational]) -> Option<Box<Optimum>> {
        let search = |method: Method, bits| {
            let (candidate, converged) = self.solve_interior_point::<Float>(method, bits);
            let max_bits = if converged { (2 * bits).min(MAX_PRECISION_BITS) } else { bits };
            precision_schedule(max_bits).filter(|&x| x >= bits).find_map(|x| {
                self.verify_in_big_floats(&candidate, x, converged && matches!(method, Method::Feasible(_)))
            })
        };
        search(Method::PredictorCorrector, INITIAL_BIG_FLOAT_BITS).or_else(|| {
            let mut schedule = precision_schedule(MAX_PRECISION_BITS).filter(|&bits| bits != SKIPPED_PRECISION_BITS);
            schedule.find_map(|bits| search(Method::Feasible(interior_point), bits))
        })
    }

    /// Returns a point that splits each row Σ x = 1 in proportion to the smoothed counts, and whether it is the
    /// maximiser.
    pub(super) fn initial_point<T: Real>(&self, bits: u32) -> (Vec<T>, bool) {
        let counts = &self.objective.counts;
        let is_simplex = |row: &&Constraint| {
            let term = &row.term;
            row.sense == Sense::Equal
                && (-term.constant()).is_one()
                && term.coefficients().iter().all(|(_, a)| a.is_one())
        };
        let is_closed_form = self.objective.entropies.is_empty()
            && matches!(&self.rows[..], [row] if is_simplex(&row) && row.term.coefficients().len() == counts.len());
        let mut point = vec![T::from_rational(&Rational::new(1, 2), bits); counts.len()];
        for urn in self.rows.iter().filter(is_simplex).rev().map(|row| &row.term) {
            let total = T::sum(urn.variables().map(|i| T::from_rational(&counts[i], bits)));
            let size = T::from_rational(&urn.coefficients().len().into(), bits);
            let prior = if is_closed_form && total > T::zero() {
                T::zero()
            } else {
                total.clone() * &T::from(0.25) + &T::from(1.0)
            };
            let (pseudo_count, denominator) = (prior.clone() / &size, total + &prior);
            urn.variables()
                .for_each(|i| point[i] = (T::from_rational(&counts[i], bits) + &pseudo_count) / &denominator);
        }
        (point, is_closed_form)
    }

    /// Returns the program in floats of a precision of `bits`.
    ///
    /// A zero-cost variable that is fixed at zero would leave no interior. It is removed from the other rows and fixed
    /// at 1 instead, and the second result marks it.
    pub(super) fn to_float_problem<T: Real>(&self, bits: u32) -> (Problem<'_, T>, Vec<bool>) {
        let mut is_removed = self.zero_variable_mask();
        is_removed.iter_mut().zip(self.objective.nonlinear_variable_mask()).for_each(|(x, nonlinear)| *x &= !nonlinear);
        let convert = |exact: &Constraint| {
            let mut row = Row::<T>::from_constraint(exact, bits);
            match exact.as_zero_variable() {
                Some(variable) if is_removed[variable] => row.bound = row.entries[0].1.clone(),
                _ => row.entries.retain(|(variable, _)| !is_removed[*variable]),
            }
            row
        };
        let problem = Problem {
            counts: self.objective.counts.iter().map(|count| T::from_rational(count, bits)).collect(),
            entropies: &self.objective.entropies,
            rows: self.rows.iter().map(convert).collect(),
        };
        (problem, is_removed)
    }

    /// Returns the certificate that the interior-point method suggests, and whether the method converged.
    fn solve_interior_point<T: Real>(&self, method: Method, bits: u32) -> (Certificate<T>, bool) {
        let (point, is_closed_form) = self.initial_point::<T>(bits);
        if is_closed_form {
            let is_fixed_at_zero = point.iter().map(|x| *x == T::zero()).collect();
            return (Certificate { active_rows: vec![(0, T::zero())], is_fixed_at_zero, point }, true);
        }
        let ((problem, is_removed), gap_bits) = (self.to_float_problem::<T>(bits), bits * 5 / 8);
        let mut estimate = match method {
            Method::PredictorCorrector => problem.solve(point, bits, gap_bits),
            Method::Regularised => problem.follow_central_path(point, bits, REGULARISED_GAP_BITS, true),
            Method::Feasible(exact) => {
                let start =
                    exact.iter().zip(&is_removed).map(|(x, &is_removed)| x + Rational::from(u32::from(is_removed)));
                let slacks = self.rows.iter().map(|row| -row.term.evaluate_exact(exact));
                problem.solve_from_interior(
                    start.chain(slacks).map(|x| T::from_rational(&x, bits)).collect(),
                    bits,
                    gap_bits,
                )
            }
        };
        for i in (0..is_removed.len()).filter(|&i| is_removed[i]) {
            (estimate.point[i], estimate.is_active[i]) = (T::zero(), false);
        }
        let converged = estimate.converged;
        (self.extract_certificate(estimate), converged)
    }

    /// Reads the active set from `estimate`, which may have extra variables and rows after those of this program.
    pub(super) fn extract_certificate<T: Real>(&self, estimate: Estimate<T>) -> Certificate<T> {
        let Estimate { mut point, multipliers, is_active, .. } = estimate;
        let is_fixed_at_zero = self
            .objective
            .nonlinear_variable_mask()
            .into_iter()
            .zip(&is_active)
            .map(|(is_nonlinear, &is_active)| is_active && !is_nonlinear)
            .collect();
        let is_row_active =
            |&(row, _): &(usize, T)| self.rows[row].sense == Sense::Equal || is_active[point.len() + row];
        let active_rows = multipliers.into_iter().enumerate().take(self.rows.len()).filter(is_row_active).collect();
        point.truncate(self.objective.counts.len());
        Certificate { active_rows, is_fixed_at_zero, point }
    }

    /// Verifies `candidate`, and on failure adds or drops the constraints that the checker rejected. If
    /// `releases_rows`, a point that is too inaccurate to check is tried again without each active constraint, which is slow.
    pub(super) fn update_active_set<E: Enclosure>(
        self: &Arc<Self>,
        candidate: Certificate<E::Point>,
        bits: u32,
        releases_rows: bool,
    ) -> Option<(Box<Optimum>, Certificate<E::Point>)> {
        let (mut queue, mut tried_active_sets) = (VecDeque::from([candidate]), Vec::new());
        while tried_active_sets.len() < MAX_ACTIVE_SET_TRIALS
            && let Some(mut certificate) = queue.pop_front()
        {
            certificate.active_rows.sort_by_key(|&(row, _)| row);
            let key = (
                Vec::from_iter(certificate.active_rows.iter().map(|&(row, _)| row)),
                certificate.is_fixed_at_zero.clone(),
            );
            if tried_active_sets.contains(&key) {
                continue;
            }
            tried_active_sets.push(key);
            let start = certificate.point.clone();
            let dense = (self.is_dense(&certificate) && bits <= gram::MAX_BITS).then(|| {
                let mut refined = certificate.clone();
                refine::<E>(self, &mut refined, bits);
                Optimum::verify_dense::<E>(self, &refined, bits)
            });
            let result = dense
                .filter(|result| !matches!(result, Err(CertificateError::InsufficientAccuracy)))
                .unwrap_or_else(|| {
                    let face = Face::new(self, &certificate)?;
                    let multipliers = polish::<E>(&self.objective, &face, &mut certificate.point, bits)
                        .ok_or(CertificateError::InsufficientAccuracy)?;
                    Optimum::verify::<E>(self, face, &certificate, &multipliers, bits)
                });
            certificate.point = start;
            let mut enqueue_update = |rows: &[usize], variables: &[usize], activate: bool| {
                let mut next = certificate.clone();
                next.active_rows.retain(|(row, _)| rows.binary_search(row).is_err());
                next.active_rows.extend(rows.iter().filter(|_| activate).map(|&row| (row, E::Point::zero())));
                variables.iter().for_each(|&i| next.is_fixed_at_zero[i] = activate);
                queue.push_back(next);
            };
            let (mut rows, variables, activate) = match result {
                Ok(optimum) => return Some((Box::new(optimum), certificate)),
                // Many unproved multipliers at once indicate that `f64` has too little precision.
                Err(CertificateError::DualInfeasible { rows, .. })
                    if bits == F64_BITS && rows.len() > 4 + certificate.active_rows.len() / 16 =>
                {
                    return None;
                }
                Err(CertificateError::DualInfeasible { rows, variables }) => (rows, variables, false),
                Err(CertificateError::PrimalInfeasible { rows, variables }) => (rows, variables, true),
                Err(_) if !releases_rows || self.rows.len() > MAX_ROWS_FOR_RELEASE => continue,
                Err(_) => {
                    let rows = certificate
                        .active_rows
                        .iter()
                        .map(|&(row, _)| row)
                        .filter(|&row| self.rows[row].sense != Sense::Equal);
                    rows.for_each(|row| enqueue_update(&[row], &[], false));
                    (0..certificate.is_fixed_at_zero.len())
                        .filter(|&i| certificate.is_fixed_at_zero[i])
                        .take(MAX_RELEASED_BOUNDS)
                        .for_each(|i| enqueue_update(&[], &[i], false));
                    continue;
                }
            };
            rows.sort_unstable();
            enqueue_update(&rows, &variables, activate);
            if rows.len() + variables.len() <= MAX_SINGLE_UPDATES {
                rows.iter().for_each(|&row| enqueue_update(&[row], &[], activate));
                variables.iter().for_each(|&i| enqueue_update(&[], &[i], activate));
            }
        }
        None
    }
}
