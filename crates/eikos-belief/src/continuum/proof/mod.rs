//! Builds a proof of each result of the search, and has `eikos-check` verify it before the result is returned.

mod cover;
mod dual_step;
mod leaf;
#[cfg(test)]
pub(super) mod tests;
mod translate;
mod witness;

pub(super) use translate::TranslatedTable;

use super::Continuum;
use super::branch_and_bound::{RegionOptimum, Supremum};
use super::cell_optimum::CellOptimum;
use super::compare::OptimumComparison;
use crate::record::{record_proof, record_unchecked};
use crate::{Number, Rational, Region, UndecidedReason, World};
use cover::{Goal, Level};
use eikos_check::{Claim, Height, Proof, Unchecked};
use eikos_num::{Enclosure, F64_BITS, INITIAL_BIG_FLOAT_BITS, precision_schedule};
use std::cmp::Ordering;
use std::sync::Arc;
use translate::Translation;

/// The maximum precision of a proof. It resolves differences down to about [`MIN_CHECKED_DIFFERENCE`].
const MAX_PROOF_BITS: u32 = 2048;
const MIN_CHECKED_DIFFERENCE: f64 = 1e-250;
/// A tie, and an exact figure, are confirmed to within the reciprocal of this.
const INVERSE_TIE_TOLERANCE: i64 = 10_000_000_000;

/// Why a claim has no verified proof at one precision.
enum Failure {
    /// The checker has no kind of proof for it.
    Unchecked(Unchecked),
    /// This optimum is not proved below the level, and cannot be cut off from the region.
    Blocked(Arc<CellOptimum>),
    /// The proof could not be completed, or the checker rejected it.
    Rejected,
    Undecided(UndecidedReason),
}

impl From<UndecidedReason> for Failure {
    fn from(reason: UndecidedReason) -> Self {
        Self::Undecided(reason)
    }
}

/// Records a failure for which the checker has no kind of proof. Any other failure withholds the answer.
fn conclude(result: Result<(), Failure>) -> Result<(), UndecidedReason> {
    match result {
        Ok(()) => {}
        Err(Failure::Unchecked(step)) => record_unchecked(step),
        Err(Failure::Undecided(reason)) => return Err(reason),
        Err(Failure::Blocked(_) | Failure::Rejected) => return Err(UndecidedReason::CheckFailed),
    }
    Ok(())
}

/// Calls `attempt` at each precision from `min_bits` on, until it succeeds or more precision cannot help.
fn escalate(min_bits: u32, mut attempt: impl FnMut(u32) -> Result<(), Failure>) -> Result<(), Failure> {
    let mut result = Err(Failure::Rejected);
    for bits in [F64_BITS].into_iter().chain(precision_schedule(MAX_PROOF_BITS)).filter(|&bits| bits >= min_bits) {
        result = attempt(bits);
        if matches!(result, Ok(()) | Err(Failure::Unchecked(_) | Failure::Undecided(UndecidedReason::CellLimit))) {
            break;
        }
    }
    result
}

/// A region, and the supremum that the search found on it.
pub(super) type Maximised<'a> = (&'a Region, &'a Supremum);

impl Continuum<'_> {
    /// Verifies and records the claim that `build_claim` returns, unless the model has checks turned off.
    fn prove(
        &self,
        bits: u32,
        build_claim: impl FnOnce(&mut Translation) -> Result<Claim, Failure>,
    ) -> Result<(), Failure> {
        if !self.model.is_checked() {
            return Ok(());
        }
        let mut translation = Translation::new(self);
        let claim = build_claim(&mut translation)?;
        let proof = Proof { problem: translation.into_problem(), claim, precision_bits: bits };
        proof.verify().map_err(|_| Failure::Rejected)?;
        record_proof(proof);
        Ok(())
    }

    /// Like [`Self::prove`], for a claim that depends on the plausibility.
    fn prove_height(
        &self,
        bits: u32,
        build_claim: impl FnOnce(&mut Translation) -> Result<Claim, Failure>,
    ) -> Result<(), Failure> {
        let has_events = self.model.evidence().events().next().is_some();
        self.prove(
            bits,
            |translation| if has_events { Err(Failure::Unchecked(Unchecked::Event)) } else { build_claim(translation) },
        )
    }

    /// Confirms that `world` is in `region` or, if there is none, that `region` is empty.
    pub(crate) fn confirm_emptiness(&self, region: &Region, world: Option<&World>) -> Result<(), UndecidedReason> {
        conclude(self.prove(F64_BITS, |translation| {
            let set = translation.translate_region(region)?;
            Ok(match world {
                None => Claim::Empty { set, cover: self.build_cover(translation, region, Goal::Empty, F64_BITS)? },
                Some(world) => {
                    let witness = translation.to_witness(region, world, Vec::new()).ok_or(Failure::Rejected)?;
                    Claim::Nonempty { set, witness }
                }
            })
        }))
    }

    /// Confirms which of the three kinds of `optimum` the `region` has.
    pub(super) fn confirm_kind(&self, region: &Region, optimum: &RegionOptimum) -> Result<(), UndecidedReason> {
        match optimum {
            RegionOptimum::Empty => self.confirm_emptiness(region, None),
            RegionOptimum::ZeroPlausibility(world) => {
                self.confirm_emptiness(region, Some(world))?;
                conclude(self.prove_height(F64_BITS, |translation| {
                    let set = translation.translate_region(region)?;
                    Ok(Claim::Zero { set, cover: self.build_cover(translation, region, Goal::Zero, F64_BITS)? })
                }))
            }
            RegionOptimum::Candidates(suprema) => {
                self.confirm_at_least((region, &suprema[0]), &Rational::ONE, &Region::nothing())
            }
        }
    }

    /// Confirms that `factor` times the supremum of `higher` exceeds that of `lower`. If they tie, it records so, and
    /// confirms the same for a slightly greater factor.
    pub(super) fn confirm_at_least(
        &self,
        higher: Maximised,
        factor: &Rational,
        lower: &Region,
    ) -> Result<(), UndecidedReason> {
        match self.prove_higher(higher, factor, lower) {
            Err(Failure::Unchecked(step @ (Unchecked::Tie | Unchecked::TinyDifference))) => {
                record_unchecked(step);
                let factor = factor * Rational::new(INVERSE_TIE_TOLERANCE + 1, INVERSE_TIE_TOLERANCE);
                // A tie at this level would refute the answer.
                let result = self.prove_higher(higher, &factor, lower);
                conclude(
                    result.map_err(
                        |failure| if let Failure::Unchecked(_) = failure { Failure::Rejected } else { failure },
                    ),
                )
            }
            result => conclude(result),
        }
    }

    fn prove_higher(&self, (higher, supremum): Maximised, factor: &Rational, lower: &Region) -> Result<(), Failure> {
        let level = Level { optimum: &supremum.cell_optimum, factor, exponent: &Rational::ZERO };
        escalate(F64_BITS, |bits| {
            let result = self.prove_height(bits, |translation| {
                let sets = [translation.translate_region(higher)?, translation.translate_region(lower)?];
                let cover = self.build_cover(translation, lower, Goal::Below(level), bits)?;
                let witness = self.build_witness(translation, higher, supremum, bits)?;
                Ok(Claim::Higher { higher: sets[0], lower: sets[1], factor: factor.clone(), witness, cover })
            });
            let Err(Failure::Blocked(blocker)) = &result else { return result };
            let comparison = OptimumComparison::new(self, level.optimum, blocker);
            match comparison.compare(factor) {
                Ok(Ordering::Equal) | Err(UndecidedReason::UnprovedTie) => Err(Failure::Unchecked(Unchecked::Tie)),
                Ok(Ordering::Greater) if bits >= MAX_PROOF_BITS / 2 => {
                    Err(Failure::Unchecked(Unchecked::TinyDifference))
                }
                _ => result,
            }
        })
    }

    /// Confirms the printed bounds of `ratio`, which is log₁₀ of the supremum of `numerator` over that of `denominator`.
    pub(super) fn confirm_ratio(
        &self,
        numerator: Maximised,
        denominator: Maximised,
        ratio: &Number,
    ) -> Result<(), UndecidedReason> {
        let (enclosure, tolerance) = (ratio.to_interval(), Rational::new(1, INVERSE_TIE_TOLERANCE));
        let is_resolved = enclosure.sign().is_some() && enclosure.midpoint().abs() > MIN_CHECKED_DIFFERENCE;
        let (lower, upper, min_bits) = match (ratio, ratio.decimal_bounds().filter(|_| is_resolved)) {
            (Number::Exact(value), _) => (value - &tolerance, value + &tolerance, F64_BITS),
            (_, Some((lower, upper))) => {
                let parse = |text: String| text.parse().map_err(|_| UndecidedReason::CheckFailed);
                (parse(lower)?, parse(upper)?, INITIAL_BIG_FLOAT_BITS)
            }
            (_, None) => {
                record_unchecked(Unchecked::TinyDifference);
                (-&tolerance, tolerance, F64_BITS)
            }
        };
        conclude(escalate(min_bits, |bits| {
            self.prove_height(bits, |translation| {
                let sets = [translation.translate_region(numerator.0)?, translation.translate_region(denominator.0)?];
                let mut build_height = |set, (region, supremum): Maximised, (_, other): Maximised, exponent| {
                    let level = Level { optimum: &other.cell_optimum, factor: &Rational::ONE, exponent: &exponent };
                    let cover = self.build_cover(translation, region, Goal::Below(level), bits)?;
                    Ok::<_, Failure>(Height {
                        set,
                        witness: self.build_witness(translation, region, supremum, bits)?,
                        cover,
                    })
                };
                Ok(Claim::Ratio {
                    numerator: build_height(sets[0], numerator, denominator, upper.clone())?,
                    denominator: build_height(sets[1], denominator, numerator, -&lower)?,
                    lower: lower.clone(),
                    upper: upper.clone(),
                })
            })
        }))
    }
}
