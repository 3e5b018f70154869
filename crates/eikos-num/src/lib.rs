//! The numbers of Eikos: exact rationals, intervals that contain their value, and verdicts.
//!
//! ```
//! use eikos_num::{Product, Rational};
//! use std::cmp::Ordering;
//!
//! // (1/4)^(10^18) = (1/2)^(2·10^18), found without expanding either power.
//! let many = Rational::from(10).pow(18);
//! let quarters = Product::power("0.25".parse()?, many.clone());
//! let halves = Product::power("1/2".parse()?, many * Rational::from(2));
//! assert_eq!(quarters.compare(&halves), Ok(Ordering::Equal));
//! # Ok::<(), eikos_num::ParseRationalError>(())
//! ```

mod big_interval;
#[cfg(feature = "num")]
mod convert;
pub mod execution;
mod float;
mod integer;
mod interval;
mod logarithm;
mod logs;
mod number;
mod parse;
mod precision;
mod product;
mod rational;
#[cfg(feature = "serde")]
mod serialise;
mod traits;
mod verdict;

// Only tests and benchmarks use it, but a dev-dependency cannot be optional.
#[cfg(feature = "mpfr")]
use rug as _;

pub use big_interval::BigInterval;
pub use float::Float;
pub use integer::Integer;
pub use interval::{Interval, LN_ERROR, ln};
pub use logs::{LogBasis, LogForm};
pub use number::Number;
pub use parse::{MAX_DIGITS, MAX_EXPONENT, MAX_PRODUCT_DIGITS, ParseRationalError};
#[doc(hidden)]
pub use precision::{F64_BITS, INITIAL_BIG_FLOAT_BITS, precision_schedule};
pub use product::{LogProb, MAX_BITS, Product};
pub use rational::Rational;
pub use traits::{Enclosure, Field, Real};
pub use verdict::{UndecidedReason, Verdict};

/// Implements an operator for owned and borrowed operands, given its form on two references.
macro_rules! operator {
    ($type:ty, $op:ident $method:ident, $assign:ident $assign_method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl std::ops::$op<&$type> for &$type {
            type Output = $type;
            #[inline]
            fn $method(self, $b: &$type) -> $type {
                let $a = self;
                $body
            }
        }
        impl std::ops::$op<$type> for &$type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                std::ops::$op::$method(self, &other)
            }
        }
        impl std::ops::$op<&$type> for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: &$type) -> $type {
                std::ops::$op::$method(&self, other)
            }
        }
        impl std::ops::$op<$type> for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                std::ops::$op::$method(&self, &other)
            }
        }
        impl std::ops::$assign<&$type> for $type {
            #[inline]
            fn $assign_method(&mut self, other: &$type) {
                *self = std::ops::$op::$method(&*self, other);
            }
        }
        impl std::ops::$assign<$type> for $type {
            #[inline]
            fn $assign_method(&mut self, other: $type) {
                *self = std::ops::$op::$method(&*self, &other);
            }
        }
    };
}
use operator;
