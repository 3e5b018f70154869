//! Comparisons among candidate suprema whose `f64` enclosures overlap.

use super::Continuum;
use super::branch_and_bound::Supremum;
use super::compare::OptimumComparison;
use crate::{Number, Rational, UndecidedReason};
use eikos_num::{BigInterval, Enclosure, Verdict};
use eikos_solve::concave::OBJECTIVE_PRECISION_BITS;
use std::cmp::Ordering;

impl Continuum<'_> {
    /// Returns the greatest of `suprema`, or one that agrees with it to the maximum precision.
    pub(super) fn select_highest<'h>(&self, suprema: &'h [Supremum]) -> &'h Supremum {
        let higher = |best, next| {
            if self.compare_suprema(next, &Rational::ONE, best) == Ok(Ordering::Greater) { next } else { best }
        };
        suprema[1..].iter().fold(&suprema[0], higher)
    }

    /// Returns the greatest of `suprema` under cheap comparison, followed by those that it leaves undecided.
    pub(super) fn maximal_candidates<'h>(&self, suprema: &'h [Supremum]) -> Vec<&'h Supremum> {
        let mut candidates = vec![&suprema[0]];
        for next in &suprema[1..] {
            let order = OptimumComparison::new(self, &next.cell_optimum, &candidates[0].cell_optimum).compare_cheaply();
            match order.map(|order| order.then(next.attained.cmp(&candidates[0].attained))) {
                Ok(Ordering::Greater) => candidates[0] = next,
                Ok(_) => {}
                Err(_) => candidates.push(next),
            }
        }
        candidates
    }

    /// Returns log₁₀(max `numerators` / max `denominators`).
    pub(super) fn log10_ratio_of_maxima(
        &self,
        numerators: &[Supremum],
        denominators: &[Supremum],
    ) -> Result<Number, UndecidedReason> {
        let log10 =
            |u: &Supremum, v: &Supremum| OptimumComparison::new(self, &u.cell_optimum, &v.cell_optimum).log10_ratio();
        let (us, vs) = (self.maximal_candidates(numerators), self.maximal_candidates(denominators));
        if let ([u], [v]) = (&us[..], &vs[..]) {
            return log10(u, v);
        }
        // The first ten digits seldom depend on which candidate is the greatest.
        let pairs = us.iter().flat_map(|u| {
            vs.iter().map(move |v| {
                OptimumComparison::new(self, &u.cell_optimum, &v.cell_optimum)
                    .enclose_log10_ratio(OBJECTIVE_PRECISION_BITS)
            })
        });
        let all = pairs.reduce(|all, next| Ok(all?.hull(&next?))).and_then(Result::ok);
        match all.filter(BigInterval::has_ten_digits) {
            Some(log10) => Ok((&log10).into()),
            None => log10(self.select_highest(numerators), self.select_highest(denominators)),
        }
    }

    /// Returns true if `suprema` have a world at least 1/`k` as plausible as `maximum`.
    pub(super) fn reaches_threshold(
        &self,
        suprema: &[Supremum],
        k: &Rational,
        maximum: &Supremum,
    ) -> Result<bool, UndecidedReason> {
        Verdict::any(suprema.iter().map(|supremum| {
            // If k = 1 and the maximum is not attained, the worlds that converge to it count as best.
            let tie_counts = supremum.attained || (k.is_one() && !maximum.attained);
            OptimumComparison::new(self, &supremum.cell_optimum, &maximum.cell_optimum)
                .compare(k)
                .map(|order| order.is_gt() || (order.is_eq() && tie_counts))
        }))
        .into_result()
    }
}
