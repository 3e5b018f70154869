//! The forms that numbers and ordered objects take in JSON.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

/// `{"approx", "exact"}`, `{"approx", "lower", "upper"}`, or `approx` alone. An infinite `approx` is `null`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NumberRecord {
    /// The nearest float.
    pub approx: f64,
    /// The value as a fraction, `inf` or `-inf`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<String>,
    /// A proved lower bound, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<String>,
    /// A proved upper bound, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<String>,
}

impl NumberRecord {
    /// A float that nothing certifies.
    pub(crate) fn from_float(approx: f64) -> Self {
        Self { approx, exact: None, lower: None, upper: None }
    }

    /// A value known exactly, such as `1/2` or `inf`.
    pub(crate) fn from_exact(approx: f64, exact: impl Display) -> Self {
        Self { exact: Some(exact.to_string()), ..Self::from_float(approx) }
    }
}

impl From<&eikos::num::Rational> for NumberRecord {
    fn from(value: &eikos::num::Rational) -> Self {
        Self::from_exact(value.to_f64(), value)
    }
}

impl From<&eikos::num::Number> for NumberRecord {
    fn from(value: &eikos::num::Number) -> Self {
        match value.decimal_bounds() {
            Some((lower, upper)) => Self { lower: Some(lower), upper: Some(upper), ..Self::from_float(value.approx()) },
            None => Self::from_exact(value.approx(), value),
        }
    }
}

/// A map that is serialised in the order of its entries.
#[derive(Clone, Debug, PartialEq)]
pub struct OrderedMap<V>(pub Vec<(String, V)>);

impl<K: Into<String>, V> FromIterator<(K, V)> for OrderedMap<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl<V: Serialize> Serialize for OrderedMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

pub fn write_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
