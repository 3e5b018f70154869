//! A claim in words, computed from the problem itself, so that a reader sees what was confirmed.

use crate::{Claim, Literal, Node, Problem, Proof, Rational, Term};
use std::fmt::{self, Write};

/// A longer set or plausibility function is cut off. This also bounds the depth of the recursion.
const MAX_LENGTH: usize = 160;
const MAX_DECIMAL_PLACES: usize = 300;

/// A string that fails once it would exceed [`MAX_LENGTH`].
#[derive(Default)]
pub(crate) struct BoundedText(String);

impl Write for BoundedText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_LENGTH {
            return Err(fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}

pub(crate) fn abbreviate(write: impl FnOnce(&mut BoundedText) -> fmt::Result) -> String {
    let mut text = BoundedText::default();
    if write(&mut text).is_ok() { text.0 } else { text.0 + "…" }
}

impl Problem {
    /// Returns the plausibility function as a product, cut off if it is long.
    pub fn describe_plausibility(&self) -> String {
        let text = abbreviate(|text| {
            for (index, urn) in self.urns.iter().enumerate() {
                for factor in &urn.factors {
                    let labels: Vec<_> = factor.outcomes.iter().map(|&outcome| self.get_label(outcome)).collect();
                    write!(text, " w({})^{}", labels.join(", "), factor.exponent)?;
                }
                if urn.has_entropy {
                    write!(text, " entropy(urn {index})")?;
                }
            }
            Ok(())
        });
        if text.is_empty() { "1".into() } else { text.trim_start().into() }
    }

    fn get_label(&self, outcome: usize) -> &str {
        self.urns.iter().flat_map(|urn| &urn.outcomes).nth(outcome).map_or("?", String::as_str)
    }

    /// Writes `term` ≤ 0 or its negation, with every number positive.
    fn write_half_space(&self, text: &mut BoundedText, term: &Term, is_negated: bool) -> fmt::Result {
        for (sign, suffix) in [(Rational::ONE, if is_negated { " > " } else { " <= " }), (-Rational::ONE, "")] {
            let mut separator = "";
            for (outcome, a) in term.coefficients.iter().filter(|(_, a)| a.sign() == sign.sign()) {
                let coefficient = if *a == sign { String::new() } else { format!("{} ", a.abs()) };
                write!(text, "{separator}{coefficient}w({})", self.get_label(*outcome))?;
                separator = " + ";
            }
            if term.constant.sign() == sign.sign() {
                write!(text, "{separator}{}", term.constant.abs())?;
            } else if separator.is_empty() {
                text.write_str("0")?;
            }
            text.write_str(suffix)?;
        }
        Ok(())
    }

    fn write_set(&self, text: &mut BoundedText, set: Literal, brackets: [&str; 2]) -> fmt::Result {
        let side = if set.negated { "outside" } else { "inside" };
        match self.nodes.get(set.node).ok_or(fmt::Error)? {
            Node::AtMostZero(term) => self.write_half_space(text, term, set.negated),
            Node::Table(table) => write!(text, "{side} a table of {} rows", table.rows().len()),
            Node::Hull(hull) => write!(text, "{side} a hull of {} vertices", hull.vertices.len()),
            Node::All(parts) if parts.is_empty() => write!(text, "{}", !set.negated),
            Node::All(parts) => {
                for (index, &part) in parts.iter().enumerate() {
                    let connective = if set.negated { " or " } else { " and " };
                    text.write_str(if index == 0 { brackets[0] } else { connective })?;
                    self.write_set(text, if set.negated { !part } else { part }, ["(", ")"])?;
                }
                text.write_str(brackets[1])
            }
        }
    }
}

/// Returns `value` exactly: as a decimal if it has one of at most [`MAX_DECIMAL_PLACES`], and otherwise as a fraction.
fn format_bound(value: &Rational) -> String {
    let multiples = std::iter::successors(Some(value.abs()), |x| Some(x * Rational::from(10))).take(MAX_DECIMAL_PLACES);
    let Some((place_count, digits)) = multiples.enumerate().find(|(_, x)| x.is_integer()) else {
        return value.to_string();
    };
    let (sign, digits) = (if value.is_negative() { "-" } else { "" }, digits.to_string());
    match digits.len().checked_sub(place_count) {
        _ if place_count == 0 => format!("{sign}{digits}"),
        Some(length @ 1..) => format!("{sign}{}.{}", &digits[..length], &digits[length..]),
        _ if place_count < digits.len() + 6 => format!("{sign}0.{digits:0>place_count$}"),
        _ => format!("{sign}{digits}e-{place_count}"),
    }
}

impl fmt::Display for Proof {
    /// Writes the claim. `sup{S}` is the supremum of the plausibility on S.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe =
            |set: &Literal| format!("{{{}}}", abbreviate(|text| self.problem.write_set(text, *set, ["", ""])));
        match &self.claim {
            Claim::Nonempty { set, .. } => write!(f, "{} has a world", describe(set)),
            Claim::Empty { set, .. } => write!(f, "{} is empty", describe(set)),
            Claim::Zero { set, .. } => write!(f, "the plausibility is 0 throughout {}", describe(set)),
            Claim::Higher { higher, lower, factor, .. } => {
                let factor = if factor.is_one() { String::new() } else { format!("{factor} ") };
                write!(f, "{factor}sup{} > sup{}", describe(higher), describe(lower))
            }
            Claim::Ratio { numerator, denominator, lower, upper } => {
                let (numerator, denominator) = (describe(&numerator.set), describe(&denominator.set));
                write!(
                    f,
                    "{} < log10(sup{numerator} / sup{denominator}) < {}",
                    format_bound(lower),
                    format_bound(upper)
                )
            }
        }
    }
}
