//! The stored form of a rational: the string `n` or `n/d`, in decimal.

use crate::{Integer, Rational};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The maximum length of a stored rational. Elimination makes numbers longer than any that a script may contain.
const MAX_STORED_LENGTH: usize = 1_000_000;

impl Serialize for Rational {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Rational {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if text.len() > MAX_STORED_LENGTH {
            let length = text.len();
            return Err(Error::custom(format!("a number has {length} characters; the maximum is {MAX_STORED_LENGTH}")));
        }
        let parse_integer = |text: &str| {
            let digits = text.strip_prefix('-').unwrap_or(text);
            let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            is_decimal.then(|| text.parse().ok().map(Integer)).flatten()
        };
        let (numerator, denominator) = text.split_once('/').unwrap_or((&text, "1"));
        match (parse_integer(numerator), parse_integer(denominator)) {
            (Some(numerator), Some(denominator)) if denominator.sign().is_gt() => {
                Ok(Self::from_integers(numerator, denominator))
            }
            _ => Err(Error::custom("expected an integer, or a fraction with a positive denominator")),
        }
    }
}
