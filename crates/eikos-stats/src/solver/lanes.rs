//! Doubles in groups, so that one vector instruction serves several problems.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Sub, SubAssign};

/// The number of problems that are solved together.
pub(crate) const LANE_COUNT: usize = 8;

/// One value for each problem. The compiler vectorises its loops inside `eikos_space::vectorised`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Lanes(pub [f64; LANE_COUNT]);

impl Lanes {
    pub const ZERO: Self = Self::splat(0.0);
    pub const ONE: Self = Self::splat(1.0);

    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; LANE_COUNT])
    }

    #[inline(always)]
    pub fn zip_with(mut self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANE_COUNT {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, operation: impl Fn(f64) -> f64) -> Self {
        self.zip_with(
            self,
            #[inline(always)]
            |value, _| operation(value),
        )
    }

    /// Returns `other` where either value is NaN, as the vector instruction does.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip_with(other, |a, b| if a < b { a } else { b })
    }

    /// Returns `other` where either value is NaN, as the vector instruction does.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip_with(other, |a, b| if a > b { a } else { b })
    }

    /// The logarithm of positive normal values, to 10⁻⁹ and to full relative precision near 1. `eikos_num::ln` takes
    /// twice as long for its proved bound.
    #[inline(always)]
    pub fn ln(self) -> Self {
        const FRACTION_BITS: u32 = 52;
        // The doubles from 2⁵² on are consecutive integers.
        const SHIFTER: f64 = (1_u64 << FRACTION_BITS) as f64;
        self.map(
            #[inline(always)]
            |value| {
                // value = m · 2^e with √½ ≤ m < √2, and ln m = 2 artanh s for s = (m − 1) / (m + 1).
                let biased = value.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> FRACTION_BITS;
                let mantissa =
                    f64::from_bits(value.to_bits().wrapping_sub(biased << FRACTION_BITS).wrapping_add(1_f64.to_bits()));
                let exponent = f64::from_bits(SHIFTER.to_bits() | biased) - (SHIFTER + 1023.0);
                let s = (mantissa - 1.0) / (mantissa + 1.0);
                let t = s * s;
                exponent * LN_2 + s * (2.0 + t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0)))))
            },
        )
    }
}

macro_rules! implement_operator {
    ($name:ident $method:ident $(, $assign_name:ident $assign_method:ident)?) => {
        impl $name for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip_with(other, $name::$method)
            }
        }

        impl $name<f64> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }

        $(impl $assign_name for Lanes {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    };
}

implement_operator!(Add add, AddAssign add_assign);
implement_operator!(Sub sub, SubAssign sub_assign);
implement_operator!(Mul mul, MulAssign mul_assign);
implement_operator!(Div div);
