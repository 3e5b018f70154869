//! The checker for many dense active rows, on which exact elimination would be slow.
//!
//! Let A x + c = 0 be the active rows, 1/sᵢ and κ/sᵢ bounds on the curvature near a point x̃, and G = A·diag(s)·Aᵀ.
//! With any multipliers λ̃, let r = ∇F(x̃) − Aᵀλ̃ and e = A x̃ + c. In the norm Σ dᵢ²/sᵢ and its dual:
//!
//! - the face has a point within ε = ‖e‖ of x̃, where ‖e‖² = eᵀG⁻¹e;
//! - the gradient there is at most ‖r‖ + κε, so x* is within δ = ‖r‖ + κε + ε of x̃;
//! - ∇F(x*) − Aᵀλ̃ is at most ‖r‖ + κδ, whose square bounds (λ* − λ̃)ᵀG(λ* − λ̃).
//!
//! So all that is needed of G is a lower bound by a multiple of its diagonal, which also proves the rows independent.

use super::kkt::{MaximiserEnclosure, bound_entropies};
use super::{Certificate, CertificateError, Program};
use crate::vector::dot;
use crate::{Sense, Term};
use eikos_num::execution::checkpoint;
use eikos_num::{Enclosure, Interval, Real};

/// The maximum precision at which this checker is used.
pub(super) const MAX_BITS: u32 = 512;
/// The curvature bounds hold within this relative distance of each variable.
const CURVATURE_RADIUS: f64 = 1.0 / 32.0;
/// This checker is used with at least `MIN_DENSE_ROWS` dense active rows, and fewer than `MAX_ROWS` active rows.
const MIN_DENSE_ROWS: usize = 8;
const MAX_ROWS: usize = 2000;
/// The lower bounds that are tried, in order, for the least eigenvalue of the normalised Gram matrix.
const EIGENVALUE_BOUNDS: [f64; 4] = [2e-2, 1e-3, 1e-5, 1e-8];

impl Program {
    /// Returns true if `certificate` has enough dense rows for this checker to be faster than exact elimination.
    pub(super) fn is_dense<T>(&self, certificate: &Certificate<T>) -> bool {
        // A plain sum does not count as dense, nor does a row that defines a variable as a sum.
        let is_dense = |term: &Term| {
            let coefficients = term.coefficients();
            coefficients.len() > 3
                && coefficients[..coefficients.len() - 1].array_windows().any(|[(_, a), (_, b)]| a != b)
        };
        let (row_count, unfixed_count) =
            (certificate.active_rows.len(), certificate.is_fixed_at_zero.iter().filter(|&&zero| !zero).count());
        (MIN_DENSE_ROWS..unfixed_count.min(MAX_ROWS)).contains(&row_count)
            && self.objective.events.is_empty()
            && certificate.active_rows.iter().filter(|(row, _)| is_dense(&self.rows[*row].term)).count()
                >= MIN_DENSE_ROWS.max(row_count / 8)
            && self
                .objective
                .nonlinear_variable_mask()
                .iter()
                .zip(&certificate.is_fixed_at_zero)
                .all(|(is_nonlinear, zero)| is_nonlinear != zero)
    }
}

/// Returns true if Cholesky factorisation of `lower_triangle` − `shift` · I completes with positive pivots.
fn is_positive_definite(lower_triangle: &[Vec<f64>], shift: f64) -> bool {
    let mut factor: Vec<Vec<f64>> = Vec::new();
    lower_triangle.iter().all(|matrix_row| {
        checkpoint();
        let mut row: Vec<f64> = Vec::with_capacity(matrix_row.len());
        factor.iter().zip(matrix_row).for_each(|(factor_row, entry)| {
            row.push((entry - dot(&row, &factor_row[..row.len()])) / factor_row[row.len()])
        });
        let pivot = matrix_row[row.len()] - shift - dot(&row, &row);
        row.push(pivot.sqrt());
        factor.push(row);
        pivot > 0.0
    })
}

/// Returns positive gₖ with G ⪰ diag(g), or `None` if none are found.
fn bound_gram_matrix_below(rows: &[&Term], inverse_curvature: &[f64]) -> Option<Vec<Interval>> {
    let scale_row = |row: &Term| {
        Vec::from_iter(row.coefficients().iter().map(|(i, a)| (*i, a.to_f64() * inverse_curvature[*i].sqrt())))
    };
    let (mut unit_rows, mut norms) = (Vec::from_iter(rows.iter().map(|row| scale_row(row))), Vec::new());
    for unit_row in &mut unit_rows {
        let norm = Some(unit_row.iter().map(|(_, a)| a * a).sum::<f64>().sqrt())
            .filter(|norm| (1e-100..1e100).contains(norm))?;
        unit_row.iter_mut().for_each(|(_, a)| *a /= norm);
        norms.push(Interval::from(norm));
    }
    let (mut dense, mut lower_triangle) = (vec![0.0; inverse_curvature.len()], Vec::new());
    for (k, unit_row) in unit_rows.iter().enumerate() {
        checkpoint();
        unit_row.iter().for_each(|&(i, a)| dense[i] = a);
        lower_triangle.push(Vec::from_iter(
            unit_rows[..=k].iter().map(|other| other.iter().map(|&(i, a)| a * dense[i]).sum::<f64>()),
        ));
        unit_row.iter().for_each(|&(i, _)| dense[i] = 0.0);
    }
    // The rows have norm 1, so each entry has an error of at most (n + 16)u. A completed Cholesky factorisation is
    // exact for a matrix within (m + 2)u in each entry, which is therefore positive definite. m times their sum bounds
    // the norm.
    let error = (rows.len() * (rows.len() + inverse_curvature.len() + 18)) as f64 * f64::EPSILON;
    let lower_bound = EIGENVALUE_BOUNDS
        .into_iter()
        .find(|lower_bound| is_positive_definite(&lower_triangle, lower_bound + 2.0 * error))?;
    Some(norms.into_iter().map(|norm| Interval::from(lower_bound) * norm * norm).collect())
}

/// Encloses the maximiser on the active set and proves its multipliers positive, as [`super::kkt`] does.
pub(super) fn verify_certificate<E: Enclosure>(
    program: &Program,
    certificate: &Certificate<E::Point>,
    bits: u32,
) -> Result<(MaximiserEnclosure<E>, Vec<f64>), CertificateError> {
    certificate.validate(program)?;
    let (objective, variable_count, one) = (&program.objective, certificate.point.len(), Interval::from(1.0));
    let approximation: Vec<_> = certificate
        .point
        .iter()
        .zip(&certificate.is_fixed_at_zero)
        .map(|(x, &zero)| if zero { E::zero() } else { E::from_point(x) })
        .collect();
    let unfixed_variables: Vec<_> = (0..variable_count).filter(|&i| !certificate.is_fixed_at_zero[i]).collect();
    let domain: Vec<_> = approximation
        .iter()
        .map(|x| x.to_interval() * Interval::new(1.0 - CURVATURE_RADIUS, 1.0 + CURVATURE_RADIUS))
        .collect();

    let (mut inverse_curvature, entropy_bound) = (vec![0.0; variable_count], bound_entropies(objective));
    let mut curvature: Vec<_> =
        (0..variable_count).map(|i| Interval::from(&objective.counts[i]) / (domain[i] * domain[i])).collect();
    for &i in &unfixed_variables {
        let lower_bound = curvature[i]
            + entropy_bound[i]
                .map_or(Interval::ZERO, |entropy_bound| one / (Interval::from(entropy_bound) * domain[i]));
        inverse_curvature[i] = Some((one / lower_bound).upper())
            .filter(|s| domain[i].lower() > 0.0 && s.is_finite())
            .ok_or(CertificateError::InsufficientAccuracy)?;
    }
    let (inverse_curvature_at, mut coupling) = (|i: usize| Interval::from(inverse_curvature[i]), Interval::ZERO);
    let mut simplex_sum_error = Interval::ZERO;
    for urn in &objective.entropies {
        // The approximation need not sum to 1 in an urn, so the constant in the entropy's gradient contributes here.
        let entropy = -urn.iter().fold(Interval::ZERO, |sum, &i| sum + domain[i] * domain[i].ln());
        let sum_residual = E::sum(urn.iter().map(|&i| approximation[i].clone())) - &E::from_point(&1.0.into());
        simplex_sum_error += (sum_residual.clone() * &sum_residual).to_interval().sqrt() * (one + one / entropy);
        for &i in urn {
            let gradient = (one - domain[i].ln()) / entropy;
            curvature[i] += one / (entropy * domain[i]);
            coupling += gradient * gradient * inverse_curvature_at(i);
        }
    }
    let max_curvature = Interval::from(
        unfixed_variables.iter().map(|&i| (curvature[i] * inverse_curvature_at(i)).upper()).fold(0.0, f64::max),
    ) + coupling;

    let rows: Vec<_> = certificate.active_rows.iter().map(|(row, _)| &program.rows[*row].term).collect();
    let gram_bound =
        bound_gram_matrix_below(&rows, &inverse_curvature).ok_or(CertificateError::InsufficientAccuracy)?;
    let (mut gradient, mut complementarity_residual, mut distance) =
        (objective.gradient(&approximation, bits), E::zero(), Interval::ZERO);
    for ((row, (_, multiplier)), gram_bound) in rows.iter().zip(&certificate.active_rows).zip(&gram_bound) {
        let (row_residual, multiplier) = (row.evaluate(&approximation, bits), E::from_point(multiplier));
        row.coefficients().iter().for_each(|(i, a)| gradient[*i] -= &multiplier.mul_rational(a, bits));
        distance += (row_residual.clone() * &row_residual).to_interval() / gram_bound;
        complementarity_residual += &(multiplier * &row_residual);
    }
    let residual = unfixed_variables
        .iter()
        .fold(Interval::ZERO, |sum, &i| {
            sum + (gradient[i].clone() * &gradient[i]).to_interval() * inverse_curvature_at(i)
        })
        .sqrt();
    let delta = residual + (max_curvature + one) * distance.sqrt();
    let dual_residual_bound = residual + max_curvature * delta;
    let symmetric_interval = |bound: Interval| {
        bound
            .upper()
            .is_finite()
            .then(|| E::from_point(&bound.upper().into()).hull(&E::from_point(&(-bound.upper()).into())))
    };

    let mut x = approximation.clone();
    for &i in &unfixed_variables {
        let radius = delta * inverse_curvature_at(i).sqrt();
        x[i] += &symmetric_interval(radius)
            .filter(|_| radius.upper() < 0.5 * CURVATURE_RADIUS * domain[i].lower())
            .ok_or(CertificateError::InsufficientAccuracy)?;
    }
    // F(x*) equals the Lagrangian at x*, which is within `dual_residual_bound` · δ of the Lagrangian at x̃.
    let objective_gap = symmetric_interval(dual_residual_bound * delta + simplex_sum_error)
        .ok_or(CertificateError::InsufficientAccuracy)?
        - &complementarity_residual;
    let (mut reduced_costs, mut unproved_rows) = (vec![Interval::ZERO; variable_count], Vec::new());
    for ((row, multiplier), gram_bound) in certificate.active_rows.iter().zip(gram_bound) {
        let multiplier = E::from_point(multiplier).to_interval()
            + dual_residual_bound / gram_bound.sqrt() * Interval::new(-1.0, 1.0);
        unproved_rows.extend((program.rows[*row].sense != Sense::Equal && multiplier.lower() <= 0.0).then_some(*row));
        let fixed_entries =
            program.rows[*row].term.coefficients().iter().filter(|(i, _)| certificate.is_fixed_at_zero[*i]);
        fixed_entries.for_each(|(i, a)| reduced_costs[*i] += multiplier * Interval::from(a));
    }
    let variables: Vec<_> =
        (0..variable_count).filter(|&i| certificate.is_fixed_at_zero[i] && reduced_costs[i].lower() <= 0.0).collect();
    if !unproved_rows.is_empty() || !variables.is_empty() {
        return Err(CertificateError::DualInfeasible { rows: unproved_rows, variables });
    }
    Ok((
        MaximiserEnclosure { x, bits, approximation, objective_gap },
        reduced_costs.iter().map(|reduced_cost| reduced_cost.lower().to_f64()).collect(),
    ))
}
