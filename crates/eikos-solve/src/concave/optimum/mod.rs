//! A verified maximiser, and exact sign queries at it.

mod coordinates;
mod export;
mod verify;

pub use export::DualSolution;

use super::rational::{recover_rational_maximiser, recover_rational_term};
use super::separation::compute_separation_bits;
use super::symmetry::derive_symmetry_equations;
use super::{Certificate, Face, MaximiserEnclosure, Program, gram};
use crate::search::{polish, refine};
use crate::{Constraint, Dictionary, Echelon, Sense, Term};
use eikos_num::{
    BigInterval, Enclosure, F64_BITS, Float, INITIAL_BIG_FLOAT_BITS, Interval, Product, Rational, Real,
    UndecidedReason, precision_schedule,
};
use rustc_hash::FxHashSet;
use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The maximum precision of an enclosure.
pub const MAX_PRECISION_BITS: u32 = 4096;

/// The limit on the precision times the number of variables, when a root separation bound decides a sign.
const MAX_SEPARATION_WORK: usize = 1 << 22;

/// F is stationary at its maximiser, so an `f64` maximiser determines about this many bits of the maximum.
pub const OBJECTIVE_PRECISION_BITS: u32 = 80;

/// A verified maximiser x* of a program. Its enclosures are refined on demand, and cached.
#[derive(Debug)]
pub struct Optimum {
    program: Arc<Program>,
    /// The program before presolve, if that changed it.
    pub(super) original_program: Option<Arc<Program>>,
    /// After verification by the dense checker, the face is computed only if an exact query needs it.
    face: OnceLock<Face>,
    certificate: Certificate<f64>,
    /// Those of `certificate` at full precision. The multiplier of a redundant row is a choice, and cannot be recomputed.
    approximate_multipliers: Vec<Float>,
    /// The terms of the active rows and their negations, computed lazily.
    active_terms: OnceLock<FxHashSet<Term>>,
    /// Each zero-cost variable at x*, as a term over the nonlinear ones.
    zero_cost_definitions: Vec<Option<Term>>,
    /// Whether each variable may differ between maximisers.
    is_nonunique: Vec<bool>,
    reduced_costs: Vec<f64>,
    bounds: Vec<Interval>,
    f64_enclosure: Option<MaximiserEnclosure<Interval>>,
    /// Whether the approximation in `f64_enclosure` was computed by back-substitution on the face.
    is_approximation_on_face: bool,
    big_enclosures: Mutex<Vec<Arc<MaximiserEnclosure<BigInterval>>>>,
    objective_value: OnceLock<Interval>,
    /// The last result of [`Self::enclose_objective`], with the precision that was asked for.
    precise_objective_value: Mutex<Option<(u32, BigInterval)>>,
    rational_maximiser: OnceLock<Vec<Rational>>,
    /// The highest precision at which rational reconstruction of x* has been tried.
    rational_search_bits: AtomicU32,
    symmetry_equations: OnceLock<Echelon>,
}

impl Optimum {
    /// Solves `rows` with the nonlinear variables fixed at x*. Returns `None` if that is infeasible.
    ///
    /// # Errors
    ///
    /// The same as [`Self::sign_of`].
    pub fn solve_on_optimal_face(
        &self,
        rows: impl Iterator<Item = Constraint>,
    ) -> Result<Option<Dictionary>, UndecidedReason> {
        let mut system = Dictionary::with_parameters(self.program.objective.nonlinear_variable_mask());
        rows.for_each(|row| system.add(&row));
        Ok(system.solve_with_parameters(&|term| self.sign_of(term))?.then_some(system))
    }

    /// The program after presolve, which removes from the entropies the variables that are zero at every feasible
    /// point.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub(super) fn face(&self) -> &Face {
        self.face.get_or_init(|| Face::new(&self.program, &self.certificate).expect("the rows were proved independent"))
    }

    /// The indices of the active rows, including the equalities.
    fn active_rows(&self) -> impl Iterator<Item = usize> + '_ {
        self.certificate.active_rows.iter().map(|&(row, _)| row)
    }

    /// An `f64` enclosure of each variable.
    pub fn bounds(&self) -> &[Interval] {
        &self.bounds
    }

    /// The indices of the inequalities that are active at every maximiser.
    pub fn active_inequalities(&self) -> impl Iterator<Item = usize> + '_ {
        self.active_rows().filter(|&row| self.program.rows[row].sense != Sense::Equal)
    }

    /// Returns a lower bound on the rate at which F decreases as the zero-cost `variable` rises from zero, or 0.
    pub fn reduced_cost_lower_bound(&self, variable: usize) -> f64 {
        self.reduced_costs[variable]
    }

    /// Returns true if `variable` may differ between maximisers.
    pub fn is_variable_nonunique(&self, variable: usize) -> bool {
        self.is_nonunique[variable]
    }

    /// Returns true if x* is proved to be the only maximiser.
    pub fn is_unique(&self) -> bool {
        !self.is_nonunique.contains(&true)
    }

    /// Encloses x* at a precision of at least `bits`.
    ///
    /// # Errors
    ///
    /// Returns [`UndecidedReason::RefinementFailed`] if Newton's method does not reach that precision.
    pub fn enclose_maximiser(&self, bits: u32) -> Result<Arc<MaximiserEnclosure<BigInterval>>, UndecidedReason> {
        let mut enclosures = self.big_enclosures.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(enclosure) = enclosures.iter().find(|enclosure| enclosure.bits >= bits) {
            return Ok(enclosure.clone());
        }
        let start = |i: usize| {
            enclosures
                .last()
                .and_then(|enclosure| enclosure.x[i].endpoints())
                .map_or(self.bounds[i].midpoint().into(), |x| x.0)
        };
        let mut point: Vec<_> =
            (0..self.zero_cost_definitions.len()).map(|i| Float::from_float(&start(i), bits)).collect();
        if self.face.get().is_none() && bits <= gram::MAX_BITS {
            let mut certificate = Certificate {
                point: point.clone(),
                ..self.certificate.map_values(|&x| Float::from_float(&x.into(), bits))
            };
            refine::<BigInterval>(&self.program, &mut certificate, bits);
            if let Ok((enclosure, _)) = gram::verify_certificate::<BigInterval>(&self.program, &certificate, bits) {
                enclosures.push(Arc::new(enclosure));
                return enclosures.last().cloned().ok_or(UndecidedReason::RefinementFailed);
            }
        }
        let objective = &self.program.objective;
        let multipliers = polish::<BigInterval>(objective, self.face(), &mut point, bits).unwrap_or_default();
        let enclosure = Arc::new(
            MaximiserEnclosure::<BigInterval>::new(objective, self.face(), &point, &multipliers, bits)
                .ok_or(UndecidedReason::RefinementFailed)?,
        );
        enclosures.push(enclosure.clone());
        Ok(enclosure)
    }

    /// Returns x* if rational reconstruction at a precision of `bits` proves it. The zero-cost entries are zero.
    fn find_rational_maximiser(&self, bits: u32) -> Option<&[Rational]> {
        if self.rational_maximiser.get().is_none()
            && (bits > F64_BITS || self.f64_enclosure.is_none() && self.face.get().is_some())
            && self.rational_search_bits.load(Relaxed) < bits
        {
            let enclosure = self.enclose_maximiser(bits).ok()?;
            if let Some(point) =
                recover_rational_maximiser(&self.program.objective, self.face(), &enclosure.x, enclosure.bits, &|_| {
                    true
                })
            {
                self.rational_maximiser.get_or_init(|| point);
            }
            self.rational_search_bits.fetch_max(enclosure.bits, Relaxed);
        }
        self.rational_maximiser.get().map(|point| &point[..])
    }

    /// An `f64` enclosure of F(x*).
    pub fn objective_value(&self) -> Interval {
        *self.objective_value.get_or_init(|| match &self.f64_enclosure {
            Some(enclosure) => enclosure.objective_value(&self.program.objective),
            None => self.enclose_objective(64).map_or(Interval::ENTIRE, |value| value.to_interval()),
        })
    }

    /// Encloses F(x*) at a precision of at least `bits`.
    ///
    /// # Errors
    ///
    /// The same as [`Self::enclose_maximiser`].
    pub fn enclose_objective(&self, bits: u32) -> Result<BigInterval, UndecidedReason> {
        let lock = || self.precise_objective_value.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = lock().as_ref().filter(|(cached_bits, _)| *cached_bits == bits) {
            return Ok(value.clone());
        }
        let value = self.evaluate_objective(bits)?;
        Ok(lock().insert((bits, value)).1.clone())
    }

    fn evaluate_objective(&self, bits: u32) -> Result<BigInterval, UndecidedReason> {
        if let Some(enclosure) =
            self.f64_enclosure.as_ref().filter(|_| bits <= OBJECTIVE_PRECISION_BITS && self.is_approximation_on_face)
        {
            let widen = |x: &Interval| BigInterval::from_point(&Float::from_float(&x.midpoint().into(), 128));
            let mut approximation: Vec<_> = enclosure.approximation.iter().map(widen).collect();
            self.face().back_substitute(&mut approximation, 128);
            return Ok(self.program.objective.evaluate(&approximation, 128) + enclosure.objective_gap.to_big_interval());
        }
        Ok(self.enclose_maximiser(bits)?.objective_value(&self.program.objective))
    }

    /// Returns e^F(x*) exactly, if rational reconstruction at a precision of `bits` proves x* rational.
    pub fn exact_exp_objective(&self, bits: u32) -> Option<Product> {
        self.find_rational_maximiser(bits).map(|point| self.program.objective.evaluate_exp(point))
    }

    /// Reduces `term` modulo the equations proved so far for x*, which preserves its value there.
    pub fn simplify_term(&self, term: &Term) -> Term {
        let collect_active_terms = || {
            self.active_rows()
                .map(|row| self.program.rows[row].term.clone())
                .flat_map(|term| [-term.clone(), term])
                .collect()
        };
        if self.face.get().is_none() && self.active_terms.get_or_init(collect_active_terms).contains(term) {
            return Term::default();
        }
        let nonlinear_term = term.substitute_variables(|i| self.zero_cost_definitions[i].as_ref());
        match self.rational_maximiser.get() {
            Some(point) => nonlinear_term.evaluate_exact(point).into(),
            None if nonlinear_term.is_constant() => nonlinear_term,
            None => self.symmetry_equations.get().unwrap_or_else(|| &self.face().echelon).reduce(&nonlinear_term).0,
        }
    }

    /// Tries to prove, from an enclosure at a precision of `bits`, that x* is rational or is fixed by a symmetry.
    fn search_exact_proofs(&self, bits: u32) -> Result<Arc<MaximiserEnclosure<BigInterval>>, UndecidedReason> {
        let enclosure = self.enclose_maximiser(bits)?;
        if self.find_rational_maximiser(bits).is_none() {
            self.symmetry_equations.get_or_init(|| {
                derive_symmetry_equations(&self.program.objective, self.face(), &enclosure.x, enclosure.bits)
            });
        }
        Ok(enclosure)
    }

    /// Returns the sign of `term`, which is over the nonlinear variables, from an enclosure that is narrower than its
    /// root separation bound, if that is affordable.
    fn decide_sign_by_separation(&self, term: &Term) -> Option<Ordering> {
        // x* is also the maximiser on the smaller face that the proved symmetries leave.
        let face = self.symmetry_equations.get().unwrap_or_else(|| &self.face().echelon);
        let separation_bits = compute_separation_bits(&self.program.objective, face, term)?;
        let bits = separation_bits.checked_add(MAX_PRECISION_BITS / 4)?;
        (bits as usize <= MAX_SEPARATION_WORK / self.bounds.len()).then_some(())?;
        // Each doubling takes Newton's method two steps.
        let mut schedule = precision_schedule(bits).chain([bits]);
        let enclosure = schedule.try_fold(None, |_, bits| self.enclose_maximiser(bits).ok().map(Some))??;
        let value = term.evaluate(&enclosure.x, enclosure.bits);
        let (lower, upper) = value.endpoints()?;
        let is_zero = lower.abs().max(upper.abs()) < Float::from(1.0).mul_pow2(-i128::from(separation_bits));
        value.sign().or(is_zero.then_some(Ordering::Equal))
    }

    /// Returns the exact sign of `term` at x*.
    ///
    /// # Errors
    ///
    /// Returns [`UndecidedReason::UnprovedTie`] if it is zero to [`MAX_PRECISION_BITS`] with no exact proof.
    pub fn sign_of(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        if let Some(sign) = term.evaluate(&self.bounds, 0).sign() {
            return Ok(sign);
        }
        let (mut remainder, mut bits) = (self.simplify_term(term), INITIAL_BIG_FLOAT_BITS);
        while !remainder.is_constant() {
            if bits > MAX_PRECISION_BITS {
                return self.decide_sign_by_separation(&remainder).ok_or(UndecidedReason::UnprovedTie);
            }
            let enclosure = self.search_exact_proofs(bits)?;
            remainder = self.simplify_term(&remainder);
            if let Some(sign) = remainder.evaluate(&enclosure.x, enclosure.bits).sign() {
                return Ok(sign);
            }
            if let Some(value) =
                recover_rational_term(&self.program.objective, self.face(), &enclosure.x, enclosure.bits, &remainder)
            {
                return Ok(value.sign());
            }
            bits = 2 * enclosure.bits;
        }
        Ok(remainder.constant().sign())
    }
}
