//! The precisions at which a computation is repeated until its enclosures decide it.

/// The precision of `f64`, at which every computation starts.
pub const F64_BITS: u32 = f64::MANTISSA_DIGITS;

/// The first precision of the schedule after `f64`.
pub const INITIAL_BIG_FLOAT_BITS: u32 = 128;

/// Returns the precisions that double from [`INITIAL_BIG_FLOAT_BITS`] up to `max_bits`.
pub fn precision_schedule(max_bits: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(INITIAL_BIG_FLOAT_BITS), |bits| bits.checked_mul(2))
        .take_while(move |&bits| bits <= max_bits)
}
