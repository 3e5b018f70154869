//! Blocks of a grid: integer bounds on each variable, and linear cuts.

use crate::{Constraint, Rational, Region, Term};
use eikos_num::{Field, Interval};
use eikos_space::Sense;
use std::ops::Range;
use std::rc::Rc;

/// The maximum number of passes of bound propagation.
const MAX_PROPAGATION_ROUNDS: usize = 6;

/// A constraint on the numbers of steps: Σ a k + c ≤ 0, or = 0, with coprime integer coefficients.
#[derive(Debug)]
pub(super) struct Cut {
    pub term: Term,
    pub is_equality: bool,
    pub entries: Vec<(usize, Interval)>,
    pub constant: Interval,
}

/// The grid points with `lower[i] ≤ kᵢ ≤ upper[i]` that satisfy the cuts and lie in the regions.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub lower: Vec<i64>,
    pub upper: Vec<i64>,
    /// The equations of the urns come first.
    pub cuts: Vec<Rc<Cut>>,
    pub regions: Vec<Region>,
}

impl Cut {
    /// Converts `constraint` from weights to steps. Chvátal–Gomory rounding of the constant removes strictness and
    /// some slack. Returns `None` if no integer point satisfies it.
    pub fn new(constraint: &Constraint, steps: &[i64], urns: &[Range<usize>]) -> Option<Self> {
        let in_steps = constraint.term.coefficients().iter().map(|(i, a)| (*i, a / Rational::from(steps[*i])));
        let mut term = Term::new(in_steps, constraint.term.constant().clone());
        // The sum of an urn is fixed, so a multiple of it can be subtracted, which may reveal a common divisor.
        for urn in urns.iter().filter(|urn| urn.len() <= constraint.term.coefficients().len()) {
            if let Some(Some(minimum)) = urn.clone().map(|i| term.coefficient(i)).min() {
                term = term.add_multiple(
                    &-minimum,
                    &(Term::sum_of(urn.clone()) - Term::from(Rational::from(steps[urn.start]))),
                );
            }
        }
        let term = term.into_primitive();
        let constant = match constraint.sense {
            Sense::Less => term.constant().floor() + Rational::ONE,
            Sense::LessOrEqual => term.constant().ceil(),
            Sense::Equal => Some(term.constant().clone()).filter(Rational::is_integer)?,
        };
        let term = Term::new(term.coefficients().iter().cloned(), constant);
        let entries = term.coefficients().iter().map(|(i, a)| (*i, a.into())).collect();
        Some(Self { constant: term.constant().into(), term, is_equality: constraint.sense == Sense::Equal, entries })
    }

    /// Encloses Σ a k + c at `point`.
    pub fn evaluate(&self, point: &[i64]) -> Interval {
        Interval::sum(self.entries.iter().map(|(i, a)| a * Interval::from(point[*i] as f64)).chain([self.constant]))
    }
}

impl Block {
    /// Tightens the bounds by the cuts, and by `k[i] ≥ k[j]` for each pair in `ordered`. Returns false if infeasible.
    pub fn propagate_bounds(&mut self, ordered: &[(usize, usize)], urns: &[Range<usize>]) -> bool {
        let Self { lower, upper, cuts, .. } = self;
        for _ in 0..MAX_PROPAGATION_ROUNDS {
            let mut changed = false;
            for &(i, j) in ordered {
                changed |= upper[j] > upper[i];
                upper[j] = upper[j].min(upper[i]);
            }
            for &(i, j) in ordered.iter().rev() {
                changed |= lower[i] < lower[j];
                lower[i] = lower[i].max(lower[j]);
            }
            if lower.iter().zip(&*upper).any(|(lower, upper)| lower > upper) {
                return false;
            }
            for (cut, sign) in
                cuts.iter().flat_map(|cut| [(cut, 1.0), (cut, -1.0)].into_iter().take(1 + usize::from(cut.is_equality)))
            {
                let minimising_bound =
                    |i: usize, a: Interval| if a.midpoint() * sign > 0.0 { lower[i] } else { upper[i] };
                let minimum = cut.entries.iter().map(|&(i, a)| a * Interval::from(minimising_bound(i, a) as f64));
                let slack = Interval::sum(minimum.chain([cut.constant])) * Interval::from(-sign);
                if slack.upper() < 0.0 {
                    return false;
                }
                for &(i, a) in &cut.entries {
                    let max_width = (slack / if a.midpoint() > 0.0 { a } else { -a }).upper();
                    if max_width < (upper[i] - lower[i]) as f64 {
                        changed = true;
                        if a.midpoint() * sign > 0.0 {
                            upper[i] = lower[i] + max_width as i64
                        } else {
                            lower[i] = upper[i] - max_width as i64
                        }
                    }
                }
            }
            if !changed {
                break;
            }
        }
        self.cuts[urns.len()..].iter().all(|cut| !cut.is_equality || self.passes_gcd_test(cut, urns))
    }

    /// Applies the GCD test to the equation `cut`, given the fixed variables and the sums of `urns`.
    fn passes_gcd_test(&self, cut: &Cut, urns: &[Range<usize>]) -> bool {
        let mut term = cut.term.clone();
        for (urn, sum) in urns.iter().zip(&self.cuts) {
            if let Some(a) = urn.clone().find(|&i| self.lower[i] < self.upper[i]).and_then(|i| cut.term.coefficient(i))
            {
                term = term.add_multiple(&-a, &sum.term);
            }
        }
        let (mut constant_part, mut divisor) = (term.constant().clone(), Rational::ZERO);
        for (i, a) in term.coefficients() {
            if self.lower[*i] == self.upper[*i] {
                constant_part += a * Rational::from(self.lower[*i])
            } else {
                divisor = divisor.gcd(a)
            }
        }
        if divisor.is_zero() { constant_part.is_zero() } else { (constant_part / divisor).is_integer() }
    }
}
