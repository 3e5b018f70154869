//! Verification of a certificate, which produces an [`Optimum`].

use super::Optimum;
use crate::concave::rational::{reconstruct_rational, recover_rational_maximiser};
use crate::concave::{Certificate, CertificateError, Face, MaximiserEnclosure, Program, gram};
use crate::{Constraint, Term};
use eikos_num::{BigInterval, Enclosure, F64_BITS, Field, Interval, Rational, Real};
use std::cmp::Ordering;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, OnceLock};

/// Up to this many multipliers that are too small to enclose are proved positive by releasing their rows.
const MAX_RELEASED_ROWS: usize = 3;

impl Program {
    /// Verifies `certificate` in `f64` intervals, with no search. With polynomial factors it proves a local maximum.
    ///
    /// # Errors
    ///
    /// Returns the KKT condition that could not be proved.
    pub fn verify_certificate(self: &Arc<Self>, certificate: &Certificate<f64>) -> Result<Optimum, CertificateError> {
        certificate.validate(self)?;
        if self.is_dense(certificate)
            && let Ok(optimum) = Optimum::verify_dense::<Interval>(self, certificate, F64_BITS)
        {
            return Ok(optimum);
        }
        Optimum::verify::<Interval>(self, Face::new(self, certificate)?, certificate, &[], F64_BITS)
    }
}

impl Optimum {
    pub(in crate::concave) fn verify<E: Enclosure>(
        program: &Arc<Program>,
        face: Face,
        certificate: &Certificate<E::Point>,
        multipliers: &[E::Point],
        bits: u32,
    ) -> Result<Self, CertificateError> {
        let enclosure = MaximiserEnclosure::<E>::new(&program.objective, &face, &certificate.point, multipliers, bits)
            .ok_or(CertificateError::InsufficientAccuracy)?;
        // A multiplier that is too small to enclose is still positive if the maximiser without its row violates that
        // row.
        let is_violated_without = |row: &usize| {
            let mut relaxed_certificate = certificate.clone();
            relaxed_certificate.active_rows.retain(|(other, _)| other != row);
            let face = Face::new(program, &relaxed_certificate).ok()?;
            let enclosure = MaximiserEnclosure::<E>::new(&program.objective, &face, &certificate.point, &[], bits)?;
            let relaxed_optimum = Self::on_face(program, Some(face), &relaxed_certificate, enclosure, Vec::new());
            let term = &program.rows[*row].term;
            Some(
                term.variables().all(|i| !relaxed_optimum.is_nonunique[i])
                    && relaxed_optimum.sign_of(term) == Ok(Ordering::Greater),
            )
        };
        let is_nondegenerate = bits > F64_BITS
            && program.objective.events.is_empty()
            && face.elimination_steps.iter().all(|step| step.1.is_some());
        let reduced_costs =
            match crate::concave::kkt::compute_reduced_costs(program, &face, certificate, &enclosure.x, bits) {
                Err(CertificateError::DualInfeasible { rows, variables })
                    if is_nondegenerate
                        && variables.is_empty()
                        && rows.len() <= MAX_RELEASED_ROWS
                        && rows.iter().all(|row| is_violated_without(row) == Some(true)) =>
                {
                    vec![0.0; certificate.point.len()]
                }
                reduced_costs => reduced_costs?,
            };
        Self::on_face(program, Some(face), certificate, enclosure, reduced_costs).verify_feasibility()
    }

    pub(in crate::concave) fn verify_dense<E: Enclosure>(
        program: &Arc<Program>,
        certificate: &Certificate<E::Point>,
        bits: u32,
    ) -> Result<Self, CertificateError> {
        let (enclosure, reduced_costs) = gram::verify_certificate::<E>(program, certificate, bits)?;
        Self::on_face(program, None, certificate, enclosure, reduced_costs).verify_feasibility()
    }

    /// Builds the maximiser on the affine hull of `face`. If that is `None`, every zero-cost variable must be fixed at
    /// zero.
    fn on_face<E: Enclosure>(
        program: &Arc<Program>,
        face: Option<Face>,
        certificate: &Certificate<E::Point>,
        enclosure: MaximiserEnclosure<E>,
        reduced_costs: Vec<f64>,
    ) -> Self {
        let mut definitions: Vec<_> =
            certificate.is_fixed_at_zero.iter().map(|&is_zero| is_zero.then(Term::default)).collect();
        face.iter().for_each(|face| face.define_zero_cost_variables(&mut definitions));
        let is_free = |i: usize| face.as_ref().is_some_and(|face| !face.is_nonlinear[i]) && definitions[i].is_none();
        let is_nonunique = definitions
            .iter()
            .enumerate()
            .map(|(i, term)| is_free(i) || term.iter().flat_map(Term::variables).any(is_free));
        let fixed_values =
            |i: usize| is_free(i).then(|| Term::from(round_to_simple_rational(certificate.point[i].to_f64())));
        let fixed_values: Vec<_> = (0..definitions.len()).map(fixed_values).collect();
        let resolve_definition = |(term, fixed_value): (&Option<Term>, &Option<Term>)| {
            term.as_ref()
                .map(|term| term.substitute_variables(|i| fixed_values[i].as_ref()))
                .or_else(|| fixed_value.clone())
        };
        let (f64_enclosure, big_enclosures) = enclosure.split_by_precision();
        let mut optimum = Self {
            program: program.clone(),
            original_program: None,
            approximate_multipliers: certificate.active_rows.iter().map(|(_, value)| value.to_float()).collect(),
            certificate: certificate.map_values(Real::to_f64),
            active_terms: OnceLock::new(),
            zero_cost_definitions: definitions.iter().zip(&fixed_values).map(resolve_definition).collect(),
            is_nonunique: is_nonunique.collect(),
            reduced_costs,
            bounds: f64_enclosure
                .as_ref()
                .map_or_else(|| big_enclosures[0].x.iter().map(BigInterval::to_interval).collect(), |c| c.x.clone()),
            is_approximation_on_face: face.is_some(),
            face: face.map(OnceLock::from).unwrap_or_default(),
            f64_enclosure,
            big_enclosures: Mutex::new(big_enclosures),
            objective_value: OnceLock::new(),
            precise_objective_value: Mutex::new(None),
            rational_maximiser: OnceLock::new(),
            rational_search_bits: AtomicU32::new(0),
            symmetry_equations: OnceLock::new(),
        };
        optimum.bound_zero_cost_variables();
        if let Some(point) = optimum.f64_enclosure.as_ref().and_then(|c| {
            recover_rational_maximiser(&program.objective, optimum.face.get()?, &c.x, F64_BITS, &|_| true)
        }) {
            optimum.rational_maximiser.get_or_init(|| point);
        }
        optimum
    }

    fn bound_zero_cost_variables(&mut self) {
        for (i, term) in self.zero_cost_definitions.iter().enumerate() {
            if let Some(term) = term {
                self.bounds[i] = term.evaluate(&self.bounds, 0);
            }
        }
    }

    /// Proves that the inactive constraints hold, re-solving for the free zero-cost variables if necessary.
    fn verify_feasibility(mut self) -> Result<Self, CertificateError> {
        let mut unproved = vec![true; self.program.rows.len()];
        self.active_rows().for_each(|row| unproved[row] = false);
        let may_be_positive = |term: &Term| !self.sign_of(term).is_ok_and(Ordering::is_le);
        let rows: Vec<_> =
            (0..unproved.len()).filter(|&row| unproved[row] && may_be_positive(&self.program.rows[row].term)).collect();
        let may_be_negative = |&i: &usize| {
            self.zero_cost_definitions[i].is_some()
                && self.bounds[i].lower() < 0.0
                && may_be_positive(&-Term::variable(i))
        };
        let variables: Vec<_> = (0..self.zero_cost_definitions.len()).filter(may_be_negative).collect();
        if rows.is_empty() && variables.is_empty() {
            return Ok(self);
        }
        let closed_rows = self.program.rows.iter().map(Constraint::closure);
        if !self.is_unique()
            && let Ok(Some(system)) = self.solve_on_optimal_face(closed_rows)
        {
            self.zero_cost_definitions = (0..self.zero_cost_definitions.len())
                .map(|i| self.zero_cost_definitions[i].as_ref().map(|_| system.parametric_solution(i).0))
                .collect();
            self.bound_zero_cost_variables();
            return Ok(self);
        }
        Err(CertificateError::PrimalInfeasible { rows, variables })
    }
}

/// Returns a simple rational within a relative distance of about 10⁻⁹ from `x`.
fn round_to_simple_rational(x: f64) -> Rational {
    let tolerance_interval = Interval::from(x) * Interval::new(1.0 - 1e-9, 1.0 + 1e-9);
    reconstruct_rational(&tolerance_interval, F64_BITS)
        .or_else(|| Rational::from_f64(f64::from(x as f32)))
        .unwrap_or_else(Rational::zero)
}
