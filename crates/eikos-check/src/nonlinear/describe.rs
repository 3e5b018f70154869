//! A claim in words, computed from the problem itself.

use super::{Gate, Node, Problem, Proof};
use crate::Literal;
use crate::describe::{BoundedText, abbreviate};
use std::fmt::{self, Write};

// Each level of the recursion writes something first, so the length limit bounds its depth.
impl Problem {
    fn write_variable(&self, text: &mut BoundedText, variable: usize) -> fmt::Result {
        if let Some(label) = self.urns.iter().flatten().nth(variable) {
            return write!(text, "w({label})");
        }
        text.write_str("(")?;
        match self.gates.get(variable - self.urns.iter().map(Vec::len).sum::<usize>()).ok_or(fmt::Error)? {
            Gate::Sum(term) => {
                for (index, (input, a)) in term.coefficients.iter().enumerate() {
                    text.write_str(if a.is_negative() {
                        " - "
                    } else if index > 0 {
                        " + "
                    } else {
                        ""
                    })?;
                    if !a.abs().is_one() {
                        write!(text, "{} ", a.abs())?;
                    }
                    self.write_variable(text, *input)?;
                }
                if !term.constant.is_zero() {
                    write!(text, " {} {}", if term.constant.is_negative() { '-' } else { '+' }, term.constant.abs())?;
                }
            }
            Gate::Product(left, right) => {
                self.write_variable(text, *left)?;
                text.write_str(" ")?;
                self.write_variable(text, *right)?;
            }
            Gate::Entropy(weight) => text.write_str("entropy of ").and_then(|()| self.write_variable(text, *weight))?,
        }
        text.write_str(")")
    }

    fn write_set(&self, text: &mut BoundedText, set: Literal) -> fmt::Result {
        let (variable, relations) = match self.nodes.get(set.node).ok_or(fmt::Error)? {
            Node::AtMostZero(variable) => (variable, ["<=", ">"]),
            Node::AtLeastZero(variable) => (variable, [">=", "<"]),
            Node::All(parts) if parts.is_empty() => return write!(text, "{}", !set.negated),
            Node::All(parts) => {
                for (index, &part) in parts.iter().enumerate() {
                    text.write_str(if index == 0 {
                        "["
                    } else if set.negated {
                        " or "
                    } else {
                        " and "
                    })?;
                    self.write_set(text, if set.negated { !part } else { part })?;
                }
                return text.write_str("]");
            }
        };
        self.write_variable(text, *variable)?;
        write!(text, " {} 0", relations[usize::from(set.negated)])
    }

    /// Returns the plausibility function as a product, cut off if it is long.
    pub fn describe_plausibility(&self) -> String {
        let text = abbreviate(|text| {
            self.factors.iter().try_for_each(|(variable, power)| {
                self.write_variable(text, *variable)?;
                write!(text, "^{power} ")
            })
        });
        if text.is_empty() { "1".into() } else { text.trim_end().into() }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = abbreviate(|text| self.problem.write_set(text, self.set));
        match (&self.lower, &self.upper) {
            (_, Some((None, _))) if self.problem.factors.is_empty() => write!(f, "{{{set}}} is empty"),
            (_, Some((None, _))) => write!(f, "the plausibility is 0 throughout {{{set}}}"),
            (Some(_), None) if self.problem.factors.is_empty() => write!(f, "{{{set}}} has a world"),
            (lower, upper) => {
                lower.iter().try_for_each(|(lower, _)| write!(f, "{lower} <= "))?;
                write!(f, "ln(sup{{{set}}} / saturated)")?;
                upper.iter().filter_map(|upper| upper.0).try_for_each(|upper| write!(f, " <= {upper}"))
            }
        }
    }
}
