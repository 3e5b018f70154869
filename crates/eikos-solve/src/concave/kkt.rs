//! Verifies the KKT conditions: encloses the maximiser on the active set, and proves each inequality multiplier
//! positive.

use super::hessian::{IntervalHessian, build_isolation_boxes};
use super::{Certificate, CertificateError, Face, Objective, Program};
use crate::Sense;
use eikos_num::{BigInterval, Enclosure, F64_BITS, Interval, Rational};
use std::cmp::Ordering;
use std::sync::Arc;

/// The curvature bound of each variable holds up to this multiple of its approximate value.
const UPPER_LIMIT_FACTOR: f64 = 1.125;
/// For a variable of an entropy, that limit grows by this multiple of the squared gradient norm times the entropy
/// bound.
const ENTROPY_LIMIT_FACTOR: f64 = 256.0;
/// Coordinates below this fraction of the largest are enclosed again, with the others fixed.
const RESOLVED_FRACTION: f64 = 1e-4;
/// The radius of the box in which a local maximum is enclosed.
const LOCAL_RADIUS: f64 = 1e-7;

/// An enclosure of the maximiser x* of an objective on the affine hull of a face.
#[derive(Clone, Debug)]
pub struct MaximiserEnclosure<E> {
    /// An interval around each nonlinear variable of x*. The entries of zero-cost variables are zero.
    pub x: Vec<E>,
    /// The precision of the arithmetic.
    pub bits: u32,
    /// A point x̃ near x*, and an enclosure of F(x*) − F(x̃).
    pub(super) approximation: Vec<E>,
    pub(super) objective_gap: E,
}

/// For each variable of an entropy over k outcomes, returns an upper bound on that entropy: H ≤ ln k < 0.7 ·
/// bit_width(k).
pub(super) fn bound_entropies(objective: &Objective) -> Vec<Option<f64>> {
    let mut bounds = vec![None; objective.counts.len()];
    for urn in &objective.entropies {
        let bound = 0.7 * f64::from(urn.len().bit_width());
        urn.iter().for_each(|&i| bounds[i] = Some(bound));
    }
    bounds
}

fn is_positive<E: Enclosure>(value: &E) -> bool {
    value.sign() == Some(Ordering::Greater)
}

impl<E: Enclosure> MaximiserEnclosure<E> {
    /// Encloses x* from the approximation `point`, or returns `None` if that is too inaccurate.
    ///
    /// Let x̃ be on the face, r its reduced gradient, and 1/sᵢ a lower bound on −∂²F/∂xᵢ² while xᵢ ≤ uᵢ. F increases
    /// along the segment from x̃ to x*, so while the step d stays below u, r·d ≥ Σ dᵢ²/sᵢ. By Cauchy–Schwarz,
    /// |dᵢ| ≤ ρ√sᵢ and r·d ≤ ρ², where ρ² = Σ rⱼ² sⱼ. If that radius stays strictly below u, so does the whole segment.
    ///
    /// The bound is loose for coordinates far smaller than the others. They maximise F given the others, so it is
    /// repeated.
    ///
    /// r may be the gradient minus any combination of the face's equations. Eliminating the pivots amplifies their
    /// rounding errors, so accurate `multipliers`, if the slice is not empty, give a tighter bound.
    pub(super) fn new(
        objective: &Objective,
        face: &Face,
        point: &[E::Point],
        multipliers: &[E::Point],
        bits: u32,
    ) -> Option<Self> {
        if !objective.events.is_empty() {
            return Self::enclose_local(objective, face, point, bits);
        }
        let enclose = |multipliers| Self::enclose_global(objective, face, point, multipliers, bits);
        enclose(multipliers).or_else(|| enclose(&[]).filter(|_| !multipliers.is_empty()))
    }

    fn enclose_global(
        objective: &Objective,
        face: &Face,
        point: &[E::Point],
        multipliers: &[E::Point],
        bits: u32,
    ) -> Option<Self> {
        let constant = |value: f64| E::from_point(&E::Point::from(value));
        let entropy_bounds: Vec<_> = bound_entropies(objective).into_iter().map(|bound| bound.map(constant)).collect();
        let inverse_curvature = |i: usize, upper_limit: &E| {
            let mut curvature = E::from_rational(&objective.counts[i], bits) / upper_limit;
            entropy_bounds[i].iter().for_each(|bound| curvature += &(constant(1.0) / bound));
            upper_limit.clone() / &curvature
        };
        let (mut x, mut unresolved, mut first_pass) =
            (vec![E::zero(); point.len()], face.free_variables().to_vec(), None);
        loop {
            let mut approximation = x.clone();
            unresolved.iter().for_each(|&j| approximation[j] = E::from_point(&point[j]));
            face.back_substitute(&mut approximation, bits);
            if !face.nonlinear_variables().all(|i| is_positive(&approximation[i])) {
                return None;
            }
            let mut gradient = objective.gradient(&approximation, bits);
            let bounded_variables = if first_pass.is_some() || multipliers.is_empty() {
                face.reduce_gradient(&mut gradient, bits);
                unresolved.clone()
            } else {
                for (row, multiplier) in face.equations().zip(multipliers.iter().map(E::from_point)) {
                    row.coefficients().iter().for_each(|(i, a)| gradient[*i] -= &multiplier.mul_rational(a, bits));
                }
                face.nonlinear_variables().collect()
            };
            let mut upper_limits: Vec<_> = approximation.iter().map(|x| constant(UPPER_LIMIT_FACTOR) * x).collect();
            let norm = |upper_limits: &[E]| {
                let sum = E::sum(
                    bounded_variables
                        .iter()
                        .map(|&j| inverse_curvature(j, &upper_limits[j]) * &gradient[j] * &gradient[j]),
                );
                Some(E::from_point(&sum.endpoints()?.1))
            };
            let mut squared_norm = norm(&upper_limits)?;
            if !objective.entropies.is_empty() {
                let limit_increase = |bound: &E| squared_norm.clone() * bound * &constant(ENTROPY_LIMIT_FACTOR);
                bounded_variables.iter().for_each(|&j| {
                    entropy_bounds[j].iter().for_each(|bound| upper_limits[j] += &limit_increase(bound))
                });
                squared_norm = norm(&upper_limits)?;
            }
            let enclose_variable = |i: usize| {
                let radius = (squared_norm.clone() * &inverse_curvature(i, &upper_limits[i])).sqrt();
                is_positive(&(upper_limits[i].clone() - &approximation[i] - &radius))
                    .then(|| radius.hull(&-radius.clone()) + &approximation[i])
            };
            let previous_x = x.clone();
            for &j in &bounded_variables {
                x[j] = enclose_variable(j)?;
            }
            face.back_substitute(&mut x, bits);
            for i in face.nonlinear_variables().filter(|&i| face.echelon.is_pivot(i)) {
                let previous = first_pass.as_ref().map(|_| previous_x[i].clone());
                x[i] = enclose_variable(i)
                    .into_iter()
                    .chain(previous)
                    .fold(x[i].clone(), |x, other| x.intersection(&other));
            }
            let (approximation, objective_gap) =
                first_pass.take().unwrap_or((approximation, squared_norm.hull(&E::zero())));
            let largest = unresolved.iter().map(|&j| &point[j]).reduce(|a, b| if a > b { a } else { b });
            let threshold = largest.map(|largest| E::Point::from(RESOLVED_FRACTION) * largest);
            unresolved.retain(|&j| threshold.as_ref().is_some_and(|threshold| point[j] < *threshold));
            if unresolved.is_empty() {
                return face.nonlinear_variables().all(|i| is_positive(&x[i])).then_some(Self {
                    x,
                    bits,
                    approximation,
                    objective_gap,
                });
            }
            first_pass = Some((approximation, objective_gap));
        }
    }

    /// The same argument for a local maximum, with curvature bounds that hold within [`LOCAL_RADIUS`].
    fn enclose_local(objective: &Objective, face: &Face, point: &[E::Point], bits: u32) -> Option<Self> {
        let mut approximation: Vec<_> = point.iter().map(E::from_point).collect();
        face.back_substitute(&mut approximation, bits);
        let [inner, outer] = build_isolation_boxes(
            objective,
            face,
            &Vec::from_iter(approximation.iter().map(E::to_interval)),
            LOCAL_RADIUS,
        );
        let curvature: Vec<_> = IntervalHessian::new(objective, face, &outer)
            .certify_curvature_lower_bounds()?
            .into_iter()
            .map(|c| E::from_point(&c.into()))
            .collect();
        let mut gradient = objective.gradient(&approximation, bits);
        face.reduce_gradient(&mut gradient, bits);
        let squares = face
            .free_variables()
            .iter()
            .zip(&curvature)
            .map(|(&j, curvature)| gradient[j].clone() * &gradient[j] / curvature);
        let (objective_gap, mut x) = (E::from_point(&E::sum(squares).endpoints()?.1), approximation.clone());
        for (&j, curvature) in face.free_variables().iter().zip(&curvature) {
            let radius = (objective_gap.clone() / curvature).sqrt();
            (radius.to_interval().upper() < 0.25 * (inner[j].upper() - inner[j].lower())).then_some(())?;
            x[j] += &radius.hull(&-radius.clone());
        }
        face.back_substitute(&mut x, bits);
        let enclosure = Self { x, bits, approximation, objective_gap: objective_gap.hull(&E::zero()) };
        enclosure.objective_value(objective).endpoints().map(|_| enclosure)
    }

    /// Returns the enclosure as an `f64` one if it has that precision, and otherwise as a list of one big-float
    /// enclosure.
    pub(super) fn split_by_precision(
        self,
    ) -> (Option<MaximiserEnclosure<Interval>>, Vec<Arc<MaximiserEnclosure<BigInterval>>>) {
        if self.bits > F64_BITS {
            (None, vec![Arc::new(self.map(E::to_big_interval))])
        } else {
            (Some(self.map(E::to_interval)), Vec::new())
        }
    }

    fn map<F>(&self, convert: impl Fn(&E) -> F) -> MaximiserEnclosure<F> {
        let convert_all = |values: &[E]| values.iter().map(&convert).collect();
        MaximiserEnclosure {
            x: convert_all(&self.x),
            bits: self.bits,
            approximation: convert_all(&self.approximation),
            objective_gap: convert(&self.objective_gap),
        }
    }

    /// Encloses F(x*).
    pub(super) fn objective_value(&self, objective: &Objective) -> E {
        objective.evaluate(&self.approximation, self.bits) + &self.objective_gap
    }
}

/// Encloses the multiplier of each active row of `certificate` over the box `x`. A redundant row keeps its own.
pub(super) fn compute_multipliers<E: Enclosure>(
    program: &Program,
    face: &Face,
    certificate: &Certificate<E::Point>,
    x: &[E],
    bits: u32,
) -> Vec<E> {
    let mut echelon_multipliers = face.reduce_gradient(&mut program.objective.gradient(x, bits), bits);
    let mut multipliers: Vec<_> = certificate.active_rows.iter().map(|(_, value)| E::from_point(value)).collect();
    for (active_index, echelon_row, eliminated) in face.elimination_steps.iter().rev() {
        let multiplier = &mut multipliers[*active_index];
        echelon_row.iter().for_each(|&index| *multiplier = echelon_multipliers[index].clone());
        for (index, factor) in eliminated {
            echelon_multipliers[*index] -= &multiplier.mul_rational(factor, bits);
        }
    }
    multipliers
}

/// Proves that, throughout the box `x`, ∇F is a combination of the active constraints in which every inequality has
/// a positive multiplier. No feasible point is then better than x*, or as good and off the face.
///
/// Returns a lower bound on the reduced cost of each variable that is fixed at zero.
pub(super) fn compute_reduced_costs<E: Enclosure>(
    program: &Program,
    face: &Face,
    certificate: &Certificate<E::Point>,
    x: &[E],
    bits: u32,
) -> Result<Vec<f64>, CertificateError> {
    let multipliers = compute_multipliers(program, face, certificate, x, bits);
    let (mut reduced_costs, mut rows) = (vec![E::zero(); x.len()], Vec::new());
    for ((row, _), multiplier) in certificate.active_rows.iter().zip(multipliers) {
        if program.rows[*row].sense != Sense::Equal && !is_positive(&multiplier) {
            rows.push(*row);
        }
        let fixed_entries =
            program.rows[*row].term.coefficients().iter().filter(|(i, _)| certificate.is_fixed_at_zero[*i]);
        fixed_entries.for_each(|(i, a): &(usize, Rational)| reduced_costs[*i] += &multiplier.mul_rational(a, bits));
    }
    let variables: Vec<_> = (0..reduced_costs.len())
        .filter(|&i| certificate.is_fixed_at_zero[i] && !is_positive(&reduced_costs[i]))
        .collect();
    if !rows.is_empty() || !variables.is_empty() {
        return Err(CertificateError::DualInfeasible { rows, variables });
    }
    Ok(reduced_costs.iter().map(|reduced_cost| reduced_cost.to_interval().lower().max(0.0)).collect())
}
