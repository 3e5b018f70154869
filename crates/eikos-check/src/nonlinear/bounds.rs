//! Boxes, and their contraction by the gates.

use super::program::{keep_sign, scale};
use super::{Gate, Program};
use eikos_num::{Enclosure, Interval};

/// The number of sweeps over the gates, unless more variables are found to be non-zero.
const SWEEP_COUNT: usize = 2;

/// What is known of the worlds of one branch that have a positive plausibility and are above its level.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// The range of each variable.
    pub ranges: Vec<Interval>,
    /// Whether each variable is not 0.
    pub is_nonzero: Vec<bool>,
    /// An upper bound on their height.
    pub height: f64,
}

// `None` means that the branch has no such world.
impl Bounds {
    /// Returns the box that the constraints of `program` allow, or `None` if they are found to conflict.
    pub fn new(program: &Program) -> Option<Self> {
        let mut ranges = vec![Interval::new(0.0, 1.0); program.weight_count];
        for (index, (coefficients, constant)) in program.sums.iter().enumerate() {
            let mut range = program.evaluate_gate(index, &ranges);
            // A sum within one urn is at most its greatest coefficient, which plain interval arithmetic misses.
            let urn = coefficients.first().map(|first| program.urns.partition_point(|urn| urn.end <= first.0));
            if let Some(urn) = urn.and_then(|urn| program.urns.get(urn)).filter(|_| *constant == Interval::ZERO)
                && coefficients.is_sorted_by(|a, b| a.0 < b.0)
                && coefficients.iter().all(|entry| urn.contains(&entry.0))
            {
                range =
                    range.intersection(&coefficients.iter().fold(Interval::ZERO, |hull, entry| hull.hull(&entry.1)));
            }
            ranges.push(range);
        }
        let mut bounds = Self { is_nonzero: vec![false; ranges.len()], ranges, height: f64::INFINITY };
        let factors =
            (0..program.counts.len()).filter(|&i| program.counts[i] != Interval::ZERO).map(|i| (i, false, true));
        for (variable, is_at_most, is_strict) in program.constraints.iter().copied().chain(factors) {
            bounds.is_nonzero[variable] |= is_strict;
            let (lower, upper) = if is_at_most { (f64::NEG_INFINITY, 0.0) } else { (0.0, f64::INFINITY) };
            bounds.restrict(variable, lower, upper)?;
        }
        program.urn_sums().for_each(|variable| bounds.ranges[variable] = Interval::ZERO);
        bounds.propagate(program)?;
        Some(bounds)
    }

    /// Returns true if `variable` is positive.
    pub fn is_positive(&self, variable: usize) -> bool {
        self.is_nonzero[variable] && self.ranges[variable].lower() >= 0.0
    }

    /// Intersects the range of `variable` with \[`lower`, `upper`\]. An end that is NaN has no effect.
    pub fn restrict(&mut self, variable: usize, lower: f64, upper: f64) -> Option<()> {
        let (lower, upper) = (self.ranges[variable].lower().max(lower), self.ranges[variable].upper().min(upper));
        self.is_nonzero[variable] |= lower > 0.0 || upper < 0.0;
        self.ranges[variable] = Interval::new(lower, upper);
        (lower < upper || lower == upper && (lower != 0.0 || !self.is_nonzero[variable])).then_some(())
    }

    fn intersect(&mut self, variable: usize, range: Interval) -> Option<()> {
        self.restrict(variable, range.lower(), range.upper())
    }

    /// Contracts the box by each gate, forwards and backwards.
    pub fn propagate(&mut self, program: &Program) -> Option<()> {
        let (mut nonzero_count, mut suffix_sums) = (0, Vec::new());
        for sweep in 1.. {
            for index in 0..program.gates.len() {
                let variable = program.weight_count + index;
                self.intersect(variable, program.evaluate_gate(index, &self.ranges))?;
                self.propagate_signs(program, index)?;
            }
            for (index, gate) in program.gates.iter().enumerate().rev() {
                let result = self.ranges[program.weight_count + index];
                match *gate {
                    Gate::Sum(_) => self.contract_summands(&program.sums[index], result, &mut suffix_sums)?,
                    Gate::Product(left, right) => self.contract_factors([left, right], result)?,
                    Gate::Entropy(_) => {}
                }
                self.propagate_signs(program, index)?;
            }
            let previous_count =
                std::mem::replace(&mut nonzero_count, self.is_nonzero.iter().filter(|&&flag| flag).count());
            if sweep >= SWEEP_COUNT && nonzero_count == previous_count {
                break;
            }
        }
        Some(())
    }

    fn contract_summands(
        &mut self,
        sum: &(Vec<(usize, Interval)>, Interval),
        result: Interval,
        suffix_sums: &mut Vec<Interval>,
    ) -> Option<()> {
        let (coefficients, constant) = sum;
        suffix_sums.clear();
        let mut suffix = Interval::ZERO;
        for &(input, a) in coefficients.iter().rev() {
            suffix_sums.push(suffix);
            suffix += scale(a, self.ranges[input]);
        }
        let mut remainder = result - constant;
        for (&(input, a), suffix) in coefficients.iter().zip(suffix_sums.iter().rev()) {
            let summand = remainder - suffix;
            self.intersect(input, keep_sign(summand / a, summand, a))?;
            remainder -= scale(a, self.ranges[input]);
        }
        Some(())
    }

    fn contract_factors(&mut self, factors: [usize; 2], product: Interval) -> Option<()> {
        if factors[0] == factors[1] {
            let (root, is_non_negative) = (product.sqrt(), self.ranges[factors[0]].lower() >= 0.0);
            return self.restrict(factors[0], if is_non_negative { root.lower() } else { -root.upper() }, root.upper());
        }
        for [factor, other] in [factors, [factors[1], factors[0]]] {
            let divisor = self.ranges[other];
            if product == Interval::ZERO && self.is_nonzero[other] {
                self.intersect(factor, Interval::ZERO)?;
            } else if divisor.lower() == 0.0 && product.lower() > 0.0 {
                self.restrict(factor, (product / Interval::from(divisor.upper())).lower(), f64::INFINITY)?;
            } else {
                self.intersect(factor, keep_sign(product / divisor, product, divisor))?;
            }
        }
        Some(())
    }

    /// Finds the variables of one gate that cannot be 0.
    fn propagate_signs(&mut self, program: &Program, index: usize) -> Option<()> {
        let variable = program.weight_count + index;
        if let Gate::Product(left, right) = program.gates[index] {
            if self.is_nonzero[variable] || self.is_nonzero[left] && self.is_nonzero[right] {
                [variable, left, right].into_iter().for_each(|i| self.is_nonzero[i] = true);
            }
        } else if let Gate::Sum(_) = program.gates[index] {
            // The summands and minus their sum add up to 0. If one is positive, another is negative.
            let (coefficients, constant) = &program.sums[index];
            for sign in [1.0, -1.0] {
                let constant = scale(sign.into(), *constant);
                let (mut has_positive, mut negative_count, mut negative) =
                    (constant.lower() > 0.0, usize::from(constant.lower() < 0.0), None);
                for &(input, a) in coefficients.iter().chain([&(variable, (-1.0).into())]) {
                    if scale(scale(sign.into(), a), self.ranges[input]).lower() < 0.0 {
                        (negative_count, negative) = (negative_count + 1, Some(input));
                    } else {
                        has_positive |= self.is_nonzero[input] && (a.lower() > 0.0 || a.upper() < 0.0);
                    }
                }
                match (has_positive, negative_count, negative) {
                    (true, 0, _) => return None,
                    (true, 1, Some(input)) => self.is_nonzero[input] = true,
                    _ => {}
                }
            }
        }
        Some(())
    }
}
