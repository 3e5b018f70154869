//! Newton's method on one face, to the full precision of the floats.

use super::newton::NewtonSystem;
use crate::concave::{Face, IntervalHessian, Objective};
use eikos_num::execution::checkpoint;
use eikos_num::{Enclosure, F64_BITS, Float, Real};

/// Up to this many variables, the checker is as accurate without multipliers.
const MAX_VARIABLES_WITHOUT_MULTIPLIERS: usize = 16;
const MAX_ITERATIONS: usize = 80;
/// The maximum number of step halvings in the backtracking line search.
const MAX_HALVINGS: u32 = 12;
/// Below this relative norm, a step that does not shrink is rounding noise.
const STAGNATION_NORM: f64 = 1e-6;

/// Moves `x` to the maximiser of `objective` on the affine hull of `face`. On convergence, returns approximate
/// multipliers of the face's equations, which may be an empty list.
pub(crate) fn polish<E: Enclosure>(
    objective: &Objective,
    face: &Face,
    x: &mut [E::Point],
    bits: u32,
) -> Option<Vec<E::Point>> {
    if objective.events.is_empty() {
        polish_concave(objective, face, x, bits)
    } else {
        polish_nonconcave::<E>(objective, face, x, bits).map(|()| Vec::new())
    }
}

/// With polynomial factors the Hessian is dense and is computed in `f64`, so each step gains about 16 digits.
fn polish_nonconcave<E: Enclosure>(objective: &Objective, face: &Face, x: &mut [E::Point], bits: u32) -> Option<()> {
    let is_log_variable = objective.log_variable_mask();
    for _ in 0..10 + bits / 24 {
        checkpoint();
        face.back_substitute(x, bits);
        let enclosure: Vec<_> = x.iter().map(E::from_point).collect();
        let mut gradient = objective.gradient(&enclosure, bits);
        face.reduce_gradient(&mut gradient, bits);
        let mut step: Vec<_> =
            face.free_variables().iter().map(|&j| Some(gradient[j].endpoints()?.0)).collect::<Option<_>>()?;
        IntervalHessian::new(objective, face, &Vec::from_iter(enclosure.iter().map(E::to_interval)))
            .solve(&mut step)?;
        let tolerance = E::Point::from_float(&Float::from(1.0).mul_pow2(24 - i128::from(bits)), bits);
        let has_converged =
            face.free_variables().iter().zip(&step).all(|(&j, step)| step.abs() <= x[j].abs() * &tolerance);
        for (&j, step) in face.free_variables().iter().zip(step) {
            let is_long = is_log_variable[j] && step < x[j].clone() * &E::Point::from(-0.1);
            x[j] = if is_long { (step / &x[j]).exp() * &x[j] } else { step + &x[j] };
        }
        if has_converged {
            break;
        }
    }
    Some(())
}

fn polish_concave<T: Real>(objective: &Objective, face: &Face, x: &mut [T], bits: u32) -> Option<Vec<T>> {
    let inverse_power_of_two = |exponent: u32| super::interior::inverse_power_of_two::<T>(exponent, bits);
    let (variable_count, zero) = (x.len(), T::zero());
    let is_positive =
        |x: &[T]| face.nonlinear_variables().all(|i| x[i] > T::from(if bits > F64_BITS { 0.0 } else { 1e-140 }));
    let entries =
        |row: &crate::Term| Vec::from_iter(row.coefficients().iter().map(|(v, a)| (*v, T::from_rational(a, bits))));
    face.back_substitute(x, bits);
    if face.free_variables().is_empty() || !is_positive(x) {
        return face.free_variables().is_empty().then(Vec::new);
    }
    let rows: Vec<_> = face.equations().map(entries).collect();
    let mut newton = NewtonSystem::new(
        variable_count,
        &Vec::from_iter(rows.iter().map(|row| &row[..])),
        &objective.entropies,
        inverse_power_of_two(bits),
    );
    let counts: Vec<T> = objective.counts.iter().map(|count| T::from_rational(count, bits)).collect();
    let mut previous_norm = T::from(f64::MAX);
    for _ in 0..MAX_ITERATIONS {
        checkpoint();
        let (mut step, mut curvature) = (vec![zero.clone(); variable_count], vec![zero.clone(); variable_count]);
        for i in face.nonlinear_variables() {
            step[i] = counts[i].clone() / &x[i];
            curvature[i] = step[i].clone() / &x[i];
        }
        newton.add_entropies(x, &mut step, &mut curvature);
        let gradient = step.clone();
        face.reduce_gradient(&mut step, bits);
        newton.factorise(&curvature, rows.iter().map(|_| zero.clone()));
        newton.solve(&mut step, &mut vec![zero.clone(); rows.len()]);
        face.free_variables().iter().for_each(|&i| step[i] = step[i].clone() / &x[i]);
        let step_norm =
            face.free_variables().iter().map(|&i| step[i].abs()).fold(zero.clone(), |a, b| if a > b { a } else { b });
        let previous_x = x.to_vec();
        let is_step_accepted = (0..MAX_HALVINGS).any(|halvings| {
            for &i in face.free_variables() {
                let change = step[i].clone() * &inverse_power_of_two(halvings);
                // The entropy's gradient is linear in ln x, so an unobserved outcome may take any downward step in ln
                // x.
                let min_log_step = T::from(if objective.counts[i].is_zero() { -1e29 } else { -1.0 });
                let max_log_step = || {
                    if objective.counts[i].is_zero() {
                        T::from(1.0) - &(previous_x[i].ln() * &inverse_power_of_two(1))
                    } else {
                        inverse_power_of_two(0)
                    }
                };
                x[i] = match change {
                    change if change.abs() < T::from(0.1) => change * &previous_x[i] + &previous_x[i],
                    change if change < min_log_step => (min_log_step * &inverse_power_of_two(0)).exp() * &previous_x[i],
                    change if change > zero && change > max_log_step() => max_log_step().exp() * &previous_x[i],
                    change => change.exp() * &previous_x[i],
                };
            }
            face.back_substitute(x, bits);
            is_positive(x)
        });
        let has_stagnated = step_norm >= previous_norm && step_norm < T::from(STAGNATION_NORM);
        if !is_step_accepted || has_stagnated || step_norm < inverse_power_of_two(bits / 2 + 3) {
            return is_step_accepted.then(|| {
                if variable_count > MAX_VARIABLES_WITHOUT_MULTIPLIERS {
                    estimate_multipliers(&mut newton, &rows, &gradient)
                } else {
                    Vec::new()
                }
            });
        }
        previous_norm = step_norm;
    }
    None
}

/// Returns the least-squares multipliers of `rows` for `gradient`, with one step of iterative refinement.
fn estimate_multipliers<T: Real>(newton: &mut NewtonSystem<T>, rows: &[Vec<(usize, T)>], gradient: &[T]) -> Vec<T> {
    let mut multipliers = vec![T::zero(); rows.len()];
    for _ in 0..2 {
        let (mut residual, mut correction) = (gradient.to_vec(), vec![T::zero(); rows.len()]);
        rows.iter()
            .zip(&multipliers)
            .for_each(|(row, multiplier)| row.iter().for_each(|(i, a)| residual[*i] -= &(a.clone() * multiplier)));
        newton.solve(&mut residual, &mut correction);
        multipliers.iter_mut().zip(correction).for_each(|(multiplier, correction)| *multiplier += &correction);
    }
    multipliers
}
