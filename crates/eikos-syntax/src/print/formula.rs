//! Formulas, with only the brackets that they need.

use std::fmt::{self, Display, Formatter};

use super::{format_identifier, format_optional, format_quoted, join, join_with_commas};
use crate::{Condition, Draw, Formula, FormulaKind as F, Name, Trend};

const PREFIX: u8 = 4;

impl Formula {
    /// The formula, bracketed unless it binds at least as tightly as `min_precedence`.
    fn format_with_precedence(&self, min_precedence: u8) -> impl Display {
        let level = match self.kind {
            F::Iff(..) => 0,
            F::Implies(..) => 1,
            F::Or(_) => 2,
            F::And(_) => 3,
            _ => PREFIX,
        };
        fmt::from_fn(move |f| if level < min_precedence { write!(f, "({self})") } else { self.fmt(f) })
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            F::Constant(value) => value.fmt(f),
            F::Name(name) => format_identifier(name).fmt(f),
            F::Outcome(outcome) => outcome.fmt(f),
            F::Predicate(name, arguments) => write!(f, "{}({})", format_predicate(name), join_with_commas(arguments)),
            F::Draw(outcome, position) => write!(f, "{outcome}@{position}"),
            F::Chain(first, rest) => {
                first.fmt(f)?;
                rest.iter().try_for_each(|(relation, term)| write!(f, " {relation} {term}"))
            }
            F::Plausibility(first, rest) => {
                write!(f, "Pl({first})")?;
                rest.iter().try_for_each(|(relation, formula)| write!(f, " {relation} Pl({formula})"))
            }
            F::Trend(trend, terms) => write!(f, "{trend}({})", join_with_commas(terms)),
            F::All(body) => write!(f, "all({body})"),
            F::Any(body) => write!(f, "any({body})"),
            F::Association(association, pair) => write!(f, "{association}({pair})"),
            F::Dominates(upper, lower) => write!(f, "dominates({upper}, {lower})"),
            F::Constraints(path) => write!(f, "constraints {}", format_quoted(path)),
            F::Equations(path) => write!(f, "equations {}", format_quoted(path)),
            F::Mixture(path) => write!(f, "mixture {}", format_quoted(path)),
            F::Near { path, by, normalised } => {
                write!(f, "near {} by {by}{}", format_quoted(path), if *normalised { " normalised" } else { "" })
            }
            F::Not(body) => write!(f, "not {}", body.format_with_precedence(PREFIX)),
            F::And(parts) if parts.is_empty() => f.write_str("true"),
            F::Or(parts) if parts.is_empty() => f.write_str("false"),
            F::And(parts) => join(parts.iter().map(|part| part.format_with_precedence(PREFIX)), " and ").fmt(f),
            F::Or(parts) => join(parts.iter().map(|part| part.format_with_precedence(3)), " or ").fmt(f),
            F::Implies(premise, conclusion) => {
                write!(f, "{} -> {}", premise.format_with_precedence(2), conclusion.format_with_precedence(1))
            }
            F::Iff(left, right) => write!(f, "{} <-> {right}", left.format_with_precedence(1)),
            F::Knows(body) => write!(f, "K({body})"),
            F::Believes(body, given) => {
                write!(f, "B({body}{})", format_optional(" | ", (!given.is_empty()).then(|| join_with_commas(given))))
            }
            F::After(conditions, body) => {
                write!(f, "[{}] {}", join_with_commas(conditions), body.format_with_precedence(PREFIX))
            }
        }
    }
}

/// A predicate's name, quoted if it is also a function of the language.
fn format_predicate(name: &Name) -> impl Display {
    let text = name.as_str();
    let is_function = matches!(text, "w" | "mean" | "Pl" | "dominates") || Trend::BY_NAME.iter().any(|t| t.0 == text);
    fmt::from_fn(move |f| if is_function { format_quoted(name).fmt(f) } else { format_identifier(name).fmt(f) })
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            // Without its count it would be read as a formula.
            Self::Draw(draw) if draw.count == 1 && draw.among.len() == 1 => write!(f, "{draw}:1"),
            Self::Draw(draw) => draw.fmt(f),
            Self::Event(event) => write!(f, "event {event}"),
            Self::Formula(formula) => formula.fmt(f),
        }
    }
}

impl Display for Draw {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.among[..] {
            [outcome] => outcome.fmt(f)?,
            among => write!(f, "{{{}}}", join_with_commas(among))?,
        }
        format_optional(":", (self.count != 1).then_some(self.count)).fmt(f)
    }
}
