//! Enclosures of logarithms at any precision.

use crate::execution::checkpoint;
use crate::{BigInterval, Enclosure, Field, Float, Real};
use malachite_base::rounding_modes::RoundingMode::{Ceiling, Floor};
use std::cell::RefCell;
use std::collections::HashMap;

/// Binary exponents up to this are within malachite's range.
const MAX_DIRECT_EXPONENT: i128 = 1 << 20;

/// Up to this precision, a series around a nearby low-precision anchor is several times as fast as malachite.
const MAX_SERIES_BITS: u32 = 512;
/// The mantissa length of an anchor.
const ANCHOR_BITS: u64 = 8;
/// The maximum number of anchors that a thread caches.
const ANCHOR_CACHE_CAPACITY: usize = 1 << 13;

thread_local! {
    /// The logarithm of each anchor, keyed by mantissa, exponent and precision.
    static ANCHOR_CACHE: RefCell<HashMap<(i64, i128, u32), BigInterval>> = RefCell::default();
}

fn ln_by_malachite(x: &Float) -> BigInterval {
    checkpoint();
    let power = if x.magnitude().abs() < MAX_DIRECT_EXPONENT { 0 } else { x.magnitude() };
    let lower_bound = x.mul_pow2(-power).apply_malachite(|x, bits| x.ln_prec_round(bits, Floor).0);
    // Rounding down errs by less than one unit in the last place, and returns 0 only for ln 1.
    let upper_bound = lower_bound.add_rounded(&lower_bound.abs().mul_pow2(1 - i128::from(x.precision())), Ceiling);
    let enclosure = BigInterval::new(lower_bound, upper_bound);
    if power == 0 {
        enclosure
    } else {
        enclosure + BigInterval::ln_two(x.precision()) * BigInterval::from_rational(&power.into(), 128)
    }
}

/// Encloses the logarithm of the positive `x` as ln a + 2 atanh((x − a)/(x + a)), where a is the nearest anchor.
pub(crate) fn ln(x: &Float) -> BigInterval {
    let bits = x.precision();
    if bits > MAX_SERIES_BITS || x.magnitude().abs() >= MAX_DIRECT_EXPONENT {
        return ln_by_malachite(x);
    }
    let (mantissa, exponent) = x.round_mantissa(ANCHOR_BITS);
    let anchor = Float::from_rational(&mantissa.into(), bits).mul_pow2(exponent);
    let ln_anchor = ANCHOR_CACHE.with_borrow_mut(|cache| {
        if cache.len() == ANCHOR_CACHE_CAPACITY {
            cache.clear();
        }
        cache.entry((mantissa, exponent, bits)).or_insert_with(|| ln_by_malachite(&anchor)).clone()
    });
    let (x, anchor) = (BigInterval::from_point(x), BigInterval::from_point(&anchor));
    let z = (&x - &anchor) / (x + anchor);
    let Some((lower, upper)) = z.endpoints() else { return BigInterval::ENTIRE };
    let min_magnitude = lower.abs().min(upper.abs());
    let (lower, upper) = min_magnitude.mul_rounded(&min_magnitude, Floor).bound_atanh_ratio();
    ln_anchor + z * BigInterval::new(lower.mul_pow2(1), upper.mul_pow2(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rational;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn series_encloses_logarithm_tightly() {
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        for round in 0..3000 {
            let bits = [64, 128, 200, 512][round % 4];
            let fraction = Rational::new(rng.random_range(1..1 << 40), rng.random_range(1..1 << 40));
            let x = match Float::from_rational(&fraction, bits) {
                x if round % 3 == 0 => x.mul_pow2(rng.random_range(-300..300)),
                x => {
                    Float::from(1.0)
                        + x.mul_pow2(-x.magnitude() - rng.random_range(1..60)) * Float::from([-1.0, 1.0][round % 3 - 1])
                }
            };
            let (lower, upper) = ln(&x).endpoints().unwrap();
            let (lower_bound, upper_bound) = ln_by_malachite(&Float::from_float(&x, 1024)).endpoints().unwrap();
            assert!(lower <= lower_bound && upper_bound <= upper, "{x:?}");
            assert!(&upper - &lower <= lower.abs().mul_pow2(6 - i128::from(bits)), "{x:?}");
        }
        assert_eq!(ln(&1.0.into()), BigInterval::zero());
    }
}
