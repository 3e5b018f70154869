//! The coordinates of a maximiser, as exact rationals or ten-digit enclosures.

use super::{MAX_PRECISION_BITS, Optimum};
use crate::Term;
use crate::concave::rational::{reconstruct_rational, recover_rational_term};
use eikos_num::{Enclosure, F64_BITS, INITIAL_BIG_FLOAT_BITS, Number, UndecidedReason};

/// A coordinate is tested for being rational only if it is near a rational with at most this denominator.
const MAX_SIMPLE_DENOMINATOR: i64 = 10_000;

impl Optimum {
    /// Returns true if x* may be a rational too long to reconstruct from `f64`. Pooling and fixing outcomes keep it
    /// rational.
    fn is_likely_rational(&self) -> bool {
        let has_equal_coefficients = |row: &Term| row.coefficients().iter().all(|(_, a)| *a == row.coefficients()[0].1);
        let mut rows = self.active_rows().map(|row| &self.program.rows[row].term);
        self.program.objective.entropies.is_empty()
            && (self
                .face
                .get()
                .is_some_and(|face| face.free_variables().len() <= 3 && self.zero_cost_definitions.len() <= 12)
                || rows.all(|row| row.coefficients().len() <= 2 || has_equal_coefficients(row)))
    }

    /// Returns the first `count` variables of x*: exactly where they are proved rational, and otherwise to ten digits.
    ///
    /// # Errors
    ///
    /// The same as [`Self::enclose_maximiser`].
    pub fn compute_coordinates(&self, count: usize) -> Result<Vec<Number>, UndecidedReason> {
        if self.is_likely_rational() {
            let inputs = self.program.rows.iter().map(|row| row.term.constant()).chain(&self.program.objective.counts);
            let max_bit_length =
                inputs.map(|x| x.numerator().bit_length() + x.denominator().bit_length()).max().unwrap_or(0);
            self.find_rational_maximiser((4 * max_bit_length as u32 + 64).next_power_of_two().min(MAX_PRECISION_BITS));
        }
        (0..count).map(|i| self.compute_coordinate(i)).collect()
    }

    fn compute_coordinate(&self, variable: usize) -> Result<Number, UndecidedReason> {
        let bounds = self.bounds[variable];
        let is_near_simple_rational = || {
            reconstruct_rational(&bounds, F64_BITS)
                .and_then(|x| x.to_i64_pair())
                .is_some_and(|(_, d)| d <= MAX_SIMPLE_DENOMINATOR)
        };
        if self.rational_maximiser.get().is_none()
            && self.zero_cost_definitions[variable].is_none()
            && bounds.has_ten_digits()
            && !is_near_simple_rational()
        {
            return Ok(bounds.into());
        }
        if self.face.get().is_none() && self.zero_cost_definitions[variable].is_none() && !is_near_simple_rational() {
            let value = &self.enclose_maximiser(INITIAL_BIG_FLOAT_BITS)?.x[variable];
            if value.has_ten_digits() {
                return Ok(value.into());
            }
        }
        let (mut remainder, mut bits) = (self.simplify_term(&Term::variable(variable)), INITIAL_BIG_FLOAT_BITS);
        if !remainder.is_constant() && self.zero_cost_definitions[variable].is_some() && bounds.has_ten_digits() {
            return Ok(bounds.into());
        }
        while !remainder.is_constant() {
            let enclosure = self.search_exact_proofs(bits)?;
            remainder = self.simplify_term(&remainder);
            if let Some(value) =
                recover_rational_term(&self.program.objective, self.face(), &enclosure.x, enclosure.bits, &remainder)
            {
                return Ok(value.into());
            }
            let value = self.zero_cost_definitions[variable]
                .as_ref()
                .map_or(enclosure.x[variable].clone(), |_| remainder.evaluate(&enclosure.x, enclosure.bits));
            if !remainder.is_constant() && (value.has_ten_digits() || enclosure.bits >= MAX_PRECISION_BITS) {
                return Ok((&value).into());
            }
            bits = 2 * enclosure.bits;
        }
        Ok(remainder.constant().clone().into())
    }
}
