//! Sums of numbers that are given by their logarithms, in floats.

/// An addend whose logarithm is this far below the other's changes no bit of the sum.
const NEGLIGIBLE_GAP: f64 = -37.0;

/// Returns ln(eᵃ + eᵇ).
pub fn add_logarithms(a: f64, b: f64) -> f64 {
    let (large, gap) = (a.max(b), -(a - b).abs());
    if gap > NEGLIGIBLE_GAP { large + gap.exp().ln_1p() } else { large }
}

pub fn sum_logarithms(logarithms: impl Iterator<Item = f64>) -> f64 {
    logarithms.fold(f64::NEG_INFINITY, add_logarithms)
}
