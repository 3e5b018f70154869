//! Rational primal and dual solutions near a maximiser, from which a caller builds a proof for another checker.

use super::Optimum;
use crate::concave::kkt::compute_multipliers;
use crate::concave::{Certificate, gram};
use crate::search::refine;
use crate::{Constraint, Echelon, Rational, Sense, Term, find_farkas_multipliers};
use eikos_num::{BigInterval, Enclosure, F64_BITS, Float, Interval, Real, UndecidedReason};

/// Multipliers below 2 to this power are rounded to zero.
const MIN_MULTIPLIER_EXPONENT: i128 = -(1 << 16);

/// An approximate solution of the KKT conditions.
#[derive(Clone, Debug)]
pub struct DualSolution {
    /// The nonlinear variables. One without a count is at least 2^(−2·bits), so that its logarithm is short.
    pub point: Vec<Rational>,
    /// The multiplier of each row of the program as it was given. That of an inequality is not negative.
    pub multipliers: Vec<Rational>,
}

/// Returns `value` exactly, or zero if it is below 2^`min_exponent` in magnitude.
fn to_rational(value: &impl Real, min_exponent: i128) -> Rational {
    let value = value.to_float();
    (value.abs() >= Float::from(1.0).mul_pow2(min_exponent)).then(|| value.to_rational()).flatten().unwrap_or_default()
}

impl Optimum {
    /// Returns a point in the enclosure of x* at a precision of `bits`.
    fn approximate_point(&self, bits: u32) -> Result<Vec<Float>, UndecidedReason> {
        if bits <= F64_BITS {
            return Ok(self.bounds.iter().map(|x| x.midpoint().into()).collect());
        }
        let enclosure = self.enclose_maximiser(bits)?;
        let to_point = |x: &BigInterval| Float::from_float(&x.endpoints().unwrap_or_default().0, bits);
        Ok(enclosure.approximation.iter().map(to_point).collect())
    }

    /// Converts `point`, with zero for each negligible variable that has no count.
    fn to_rational_point(&self, point: &[Float], bits: u32) -> Vec<Rational> {
        let min_exponent = |count: &Rational| if count.is_zero() { -2 * i128::from(bits) } else { -(1 << 20) };
        point.iter().zip(&self.program.objective.counts).map(|(x, count)| to_rational(x, min_exponent(count))).collect()
    }

    /// Returns a rational point that agrees with x* to about `bits`, and satisfies the equalities exactly. Rounding may
    /// make it violate an inequality.
    ///
    /// # Errors
    ///
    /// The same as [`Self::enclose_maximiser`].
    pub fn round_maximiser(&self, bits: u32) -> Result<Vec<Rational>, UndecidedReason> {
        let mut point = match self.rational_maximiser.get() {
            Some(point) => point.clone(),
            None => self.to_rational_point(&self.approximate_point(bits)?, bits),
        };
        if let Some(face) = self.face.get() {
            face.back_substitute(&mut point, 0);
        } else {
            let mut equations = Echelon::new(point.len());
            let equalities = self.program.rows.iter().filter(|row| row.sense == Sense::Equal);
            equalities.for_each(|row| equations.insert(&row.term, |i| self.bounds[i].upper().to_bits()));
            equations.back_substitute(&mut point, 0, |_| true);
        }
        let resolve = |(x, definition): (&Rational, &Option<Term>)| {
            definition.as_ref().map_or_else(|| x.clone(), |term| term.evaluate_exact(&point))
        };
        Ok(point.iter().zip(&self.zero_cost_definitions).map(resolve).collect())
    }

    /// Returns the KKT point and multipliers at a precision of about `bits`.
    ///
    /// # Errors
    ///
    /// The same as [`Self::enclose_maximiser`].
    pub fn compute_dual_solution(&self, bits: u32) -> Result<DualSolution, UndecidedReason> {
        let mut point = self.approximate_point(bits)?;
        let active_rows = if bits <= F64_BITS {
            self.estimate_multipliers::<Interval>(&mut point, bits)
        } else {
            self.estimate_multipliers::<BigInterval>(&mut point, bits)
        };
        let mut multipliers = vec![Rational::ZERO; self.program.rows.len()];
        for (row, multiplier) in active_rows {
            if self.program.rows[row].sense == Sense::Equal || multiplier.is_positive() {
                multipliers[row] = multiplier;
            }
        }
        let (mut point, min_weight) = (self.to_rational_point(&point, bits), Rational::from(4).pow(-i64::from(bits)));
        let objective = &self.original_program.as_ref().unwrap_or(&self.program).objective;
        for &i in objective.entropies.iter().flatten().filter(|&&i| objective.counts[i].is_zero()) {
            point[i] = point[i].clone().max(min_weight.clone());
        }
        self.undo_presolve(&point, &mut multipliers, bits).ok_or(UndecidedReason::RefinementFailed)?;
        Ok(DualSolution { point, multipliers })
    }

    /// Returns the active rows with their multipliers at `point`, which it may refine.
    fn estimate_multipliers<E: Enclosure>(&self, point: &mut Vec<Float>, bits: u32) -> Vec<(usize, Rational)> {
        let convert = |value: &Float| E::Point::from_float(value, bits);
        let mut certificate = Certificate {
            active_rows: self.active_rows().zip(self.approximate_multipliers.iter().map(convert)).collect(),
            is_fixed_at_zero: self.certificate.is_fixed_at_zero.clone(),
            point: point.iter().map(convert).collect(),
        };
        let multipliers: Vec<_> = if self.face.get().is_none() && bits <= gram::MAX_BITS {
            refine::<E>(&self.program, &mut certificate, bits);
            *point = certificate.point.iter().map(Real::to_float).collect();
            certificate.active_rows.into_iter().map(|(_, multiplier)| multiplier).collect()
        } else {
            let x: Vec<_> = certificate.point.iter().map(E::from_point).collect();
            let to_point = |multiplier: &E| multiplier.endpoints().map_or(0.0.into(), |(lower, _)| lower);
            compute_multipliers(&self.program, self.face(), &certificate, &x, bits).iter().map(to_point).collect()
        };
        self.active_rows().zip(multipliers.iter().map(|value| to_rational(value, MIN_MULTIPLIER_EXPONENT))).collect()
    }

    /// Rewrites `multipliers` over the rows of the original program.
    ///
    /// The rows that presolve added or reversed sum to a term that is zero on the feasible set. By Farkas' lemma, a
    /// combination of the original rows dominates that term, and can replace it.
    fn undo_presolve(&self, point: &[Rational], multipliers: &mut Vec<Rational>, bits: u32) -> Option<()> {
        let Some(original) = &self.original_program else { return Some(()) };
        let mut excess = Term::default();
        for (index, (row, multiplier)) in self.program.rows.iter().zip(multipliers.iter_mut()).enumerate() {
            if original.rows.get(index).is_none_or(|row| row.sense != Sense::Equal && multiplier.is_negative()) {
                excess = excess.add_multiple(&std::mem::take(multiplier), &row.term);
            }
        }
        multipliers.truncate(original.rows.len());
        // At 2^(−2·bits), the slope of ln H is below 2·bits / H, and H exceeds half of the second greatest weight.
        for (urn, presolved_urn) in original.objective.entropies.iter().zip(&self.program.objective.entropies) {
            let mut weights: Vec<_> = urn.iter().map(|&i| &point[i]).filter(|x| x.is_positive()).collect();
            weights.sort_unstable();
            let slope = (Rational::from(4 * bits) / *weights.iter().nth_back(1)?).ceil();
            let removed = urn.iter().copied().filter(|i| !presolved_urn.contains(i));
            excess = excess.add_multiple(&slope, &Term::sum_of(removed));
        }
        if excess.is_constant() {
            return Some(());
        }
        let rows =
            original.rows.iter().map(Constraint::closure).chain([Constraint::less_than(Term::default(), excess)]);
        let mut farkas = find_farkas_multipliers(point.len(), &Vec::from_iter(rows))?;
        let scale = farkas.pop().filter(Rational::is_positive)?;
        multipliers.iter_mut().zip(farkas).for_each(|(multiplier, addend)| *multiplier += addend / &scale);
        Some(())
    }
}
