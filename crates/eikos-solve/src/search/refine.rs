//! Mixed-precision Newton refinement of the KKT conditions: residuals at full precision, and steps in `f64`.

use super::newton::NewtonSystem;
use crate::concave::{Certificate, Program};
use eikos_num::execution::checkpoint;
use eikos_num::{Enclosure, Field, Real};

/// Below this relative step norm, the factorisation is reused, and a step that does not halve is rounding noise.
const SMALL_STEP_NORM: f64 = 1e-6;

/// Refines the point and the multipliers of `certificate`, whose active rows must be independent.
pub(crate) fn refine<E: Enclosure>(program: &Program, certificate: &mut Certificate<E::Point>, bits: u32) {
    let (objective, Certificate { active_rows, is_fixed_at_zero, point }) = (&program.objective, certificate);
    let terms: Vec<_> = active_rows.iter().map(|(row, _)| &program.rows[*row].term).collect();
    let rows: Vec<Vec<_>> =
        terms.iter().map(|term| term.coefficients().iter().map(|(i, a)| (*i, a.to_f64())).collect()).collect();
    let mut newton =
        NewtonSystem::new(point.len(), &Vec::from_iter(rows.iter().map(|row| &row[..])), &objective.entropies, 1e-15);
    point
        .iter_mut()
        .zip(&*is_fixed_at_zero)
        .filter(|(_, is_fixed_at_zero)| **is_fixed_at_zero)
        .for_each(|(x, _)| *x = E::Point::zero());
    let mut previous_norm = f64::MAX;
    for iteration in 0..12 + bits / 16 {
        checkpoint();
        let rounded: Vec<_> = point.iter().map(Real::to_f64).collect();
        if iteration == 0 || previous_norm > SMALL_STEP_NORM {
            let count_curvature =
                |(count, &x): (&eikos_num::Rational, &f64)| if x > 0.0 { count.to_f64() / (x * x) } else { 0.0 };
            let mut curvature: Vec<_> = objective.counts.iter().zip(&rounded).map(count_curvature).collect();
            newton.add_entropies(&rounded, &mut vec![0.0; rounded.len()], &mut curvature);
            newton.factorise(&curvature, rows.iter().map(|_| 0.0));
        }
        let mut gradient = objective.gradient(&Vec::from_iter(point.iter().map(E::from_point)), bits);
        for (term, (_, multiplier)) in terms.iter().zip(&*active_rows) {
            term.coefficients()
                .iter()
                .for_each(|(i, a)| gradient[*i] -= &E::from_point(multiplier).mul_rational(a, bits));
        }
        let mut step: Vec<_> = gradient.iter().map(|gradient| gradient.to_interval().midpoint()).collect();
        let mut multiplier_steps: Vec<_> = terms.iter().map(|term| -term.evaluate(point, bits).to_f64()).collect();
        newton.solve(&mut step, &mut multiplier_steps);
        let step_norm = step
            .iter()
            .zip(&rounded)
            .filter(|(_, x)| **x > 0.0)
            .fold(0.0, |maximum: f64, (step, x)| maximum.max((step / x).abs()));
        for ((x, rounded), step) in point.iter_mut().zip(rounded).zip(step) {
            *x = if step < -0.1 * rounded {
                E::Point::from((step / rounded).exp()) * x
            } else {
                E::Point::from(step) + x
            };
        }
        active_rows
            .iter_mut()
            .zip(multiplier_steps)
            .for_each(|((_, multiplier), multiplier_step)| *multiplier += &multiplier_step.into());
        if step_norm < 0.5_f64.powi(bits as i32 - 24)
            || (step_norm < SMALL_STEP_NORM && step_norm > 0.5 * previous_norm)
        {
            return;
        }
        previous_norm = step_norm;
    }
}
