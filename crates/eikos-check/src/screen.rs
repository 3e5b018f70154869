//! Closes most rows of a negated table with one dual solution.
//!
//! Let the dual bound exceed the level by β. Then each world at or above the level has Σ nᵢ ψ(xᵢ/yᵢ − 1) + Σ rᵢxᵢ ≤ β,
//! where ψ(t) = t − ln(1 + t), the first sum is over the outcomes that are factors, and rᵢ is the amount by which the
//! slope of another outcome is below the greatest in its urn. Put yᵢ = 0 for those others.
//!
//! The conjugate of ψ is at most s²/2(1 − s), as in Bernstein's inequality. So a term with coefficients b and value −g
//! at y is negative at each such world if g² > 2β(V + K·g), where V = Σ bᵢ²yᵢ²/nᵢ, and K is the greatest of 0, bᵢyᵢ/nᵢ and
//! bᵢ/rᵢ. Each urn sums to 1, so any constant may first be moved from the coefficients of an urn to the constant.

use crate::Table;
use eikos_num::Interval;
use eikos_num::execution::checkpoint;
use std::collections::BTreeMap;
use std::ops::Range;

/// The fraction bits of yᵢ and the curvatures, and those of the coefficients.
const VALUE_BITS: u32 = 24;
const COEFFICIENT_BITS: u32 = 12;
/// Values are at most 2³⁰ and shifted coefficients at most 2²⁸, so with these limits no product or sum overflows.
const MAX_ENTRY: u32 = 1 << 15;
const MAX_SLOTS: usize = 1 << 12;
/// The coefficients of an urn are shifted unless it has more than this many outcomes for each of its columns.
const MAX_OUTCOMES_PER_COLUMN: usize = 16;

/// How fast the bound falls as the weight of one outcome moves.
#[derive(Clone, Copy, Debug)]
pub enum Curvature {
    /// The outcome is a factor with `exponent` nᵢ, linearised at `tangent` yᵢ.
    Factor {
        /// yᵢ.
        tangent: Interval,
        /// nᵢ.
        exponent: Interval,
    },
    /// It is not a factor, and rᵢ is at least the lower end of this.
    ReducedCost(Interval),
}

/// One outcome in fixed point.
#[derive(Clone, Copy, Default)]
struct Slot {
    column: Option<usize>,
    /// Bounds on yᵢ.
    lower: i64,
    upper: i64,
    /// Upper bounds on 2β·yᵢ²/nᵢ, and on 2β·yᵢ/nᵢ or 2β/rᵢ. The second is `None` if it is too large.
    variance: i64,
    scale: Option<i64>,
}

/// Returns bounds on `value` in fixed point, if it is in (−64, 64). Scaling by a power of two is exact.
fn to_fixed_point(value: Interval) -> Option<(i64, i64)> {
    let unit = f64::from(1 << VALUE_BITS);
    (value.lower() > -64.0 && value.upper() < 64.0)
        .then(|| ((value.lower() * unit).floor() as i64, (value.upper() * unit).ceil() as i64))
}

impl Slot {
    fn new(column: Option<usize>, curvature: Curvature, twice_excess: Interval) -> Self {
        let convert = || match curvature {
            Curvature::Factor { tangent, exponent } => {
                let ((lower, upper), scale) = (to_fixed_point(tangent)?, twice_excess * tangent / exponent);
                let variance = to_fixed_point(scale * tangent)?.1;
                Some(Self { column, lower, upper, variance, scale: Some(to_fixed_point(scale)?.1) })
            }
            Curvature::ReducedCost(cost) => {
                let scale = to_fixed_point(twice_excess / Interval::from(cost.lower())).filter(|_| cost.lower() > 0.0);
                Some(Self { column, scale: Some(scale?.1), ..Self::default() })
            }
        };
        // The default is an outcome with rᵢ = 0, which is always valid.
        convert().unwrap_or(Self { column, ..Self::default() })
    }
}

/// Returns true if `row` is proved negative. Each of `urns` is its slots, and whether those are all its outcomes.
fn is_row_negative(row: &[i32], urns: &[(Vec<Slot>, bool)]) -> bool {
    let (mut value, mut variance, mut scale) = (0_i128, 0_i128, 0_i128);
    let mut constant = i64::from(row[row.len() - 1]) << COEFFICIENT_BITS;
    for (slots, is_complete) in urns {
        let get_entry = |slot: &Slot| slot.column.map_or(0, |column| i64::from(row[column]));
        if slots.iter().all(|slot| get_entry(slot) == 0) {
            continue;
        }
        let mean: i64 = slots.iter().map(|slot| get_entry(slot) * slot.lower).sum();
        let shift = if *is_complete { mean >> (VALUE_BITS - COEFFICIENT_BITS) } else { 0 }.clamp(-1 << 27, 1 << 27);
        constant += shift;
        for slot in slots {
            let b = (get_entry(slot) << COEFFICIENT_BITS) - shift;
            variance += i128::from(b * b) * i128::from(slot.variance);
            value += i128::from(b * if b > 0 { slot.upper } else { slot.lower });
            match slot.scale {
                Some(slot_scale) => scale = scale.max((b * slot_scale).into()),
                None if b > 0 => return false,
                None => {}
            }
        }
    }
    let gap = -value - (i128::from(constant) << VALUE_BITS);
    gap > scale && gap.saturating_mul(gap - scale) > variance << VALUE_BITS
}

impl Table {
    /// Returns, in order, the indices of the rows that a world at or above the level may violate, given that a dual
    /// bound with these `curvatures` exceeds the level by `excess`. `urns` has the outcomes of each urn of the table.
    pub fn list_unscreened_rows(
        &self,
        urns: &[Range<usize>],
        curvatures: impl Fn(usize) -> Curvature,
        excess: Interval,
    ) -> Vec<usize> {
        let columns: BTreeMap<_, _> = self.outcomes.iter().copied().zip(0..).collect();
        let twice_excess = Interval::from(excess.upper().max(0.0)) * Interval::from(2.0);
        let to_slots = |urn: &Range<usize>| {
            let is_complete = urn.len() <= MAX_OUTCOMES_PER_COLUMN * columns.range(urn.clone()).count();
            let slots = urn.clone().map(|outcome| (outcome, columns.get(&outcome).copied()));
            let slots = slots.filter(|(_, column)| is_complete || column.is_some());
            (slots.map(|(outcome, column)| Slot::new(column, curvatures(outcome), twice_excess)).collect(), is_complete)
        };
        let urns: Vec<(Vec<_>, _)> = urns.iter().map(to_slots).collect();
        let slots = || urns.iter().flat_map(|(slots, _)| slots);
        let is_applicable = slots().count() <= MAX_SLOTS
            && slots().filter(|slot| slot.column.is_some()).count() == self.outcomes.len()
            && self.entries.iter().fold(0, |maximum, a| a.unsigned_abs().max(maximum)) <= MAX_ENTRY;
        checkpoint();
        let rows = self.rows().enumerate().filter(|(_, row)| !(is_applicable && is_row_negative(row, &urns)));
        rows.map(|(index, _)| index).collect()
    }
}
