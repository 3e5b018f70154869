//! Terms and events, with only the brackets that they need.

use std::fmt::{self, Display, Formatter};

use super::{format_identifier, format_optional, join, join_with_commas};
use crate::{Event, EventKind, Operator, Term, TermKind, VariablePair};

/// How tightly a term binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Sum,
    Product,
    /// A fraction, which can start a product but cannot follow an operator.
    Fraction,
    Negation,
    Power,
    Primary,
}

impl Term {
    /// Formats the term, in brackets if it binds less tightly than `min_precedence`.
    fn format_with_precedence(&self, min_precedence: Precedence) -> impl Display {
        let precedence = match &self.kind {
            TermKind::Sum(_) => Precedence::Sum,
            TermKind::Product(..) => Precedence::Product,
            TermKind::Number(number) if !number.is_integer() => Precedence::Fraction,
            TermKind::Number(number) if number.is_negative() => Precedence::Negation,
            TermKind::Negation(_) => Precedence::Negation,
            TermKind::Power(..) => Precedence::Power,
            _ => Precedence::Primary,
        };
        fmt::from_fn(move |f| if precedence < min_precedence { write!(f, "({self})") } else { self.fmt(f) })
    }
}

fn write_sum(f: &mut Formatter, summands: &[Term]) -> fmt::Result {
    for (index, summand) in summands.iter().enumerate() {
        let text = summand.format_with_precedence(Precedence::Product).to_string();
        match text.strip_prefix('-') {
            _ if index == 0 => f.write_str(&text)?,
            Some(magnitude) => write!(f, " - {magnitude}")?,
            None => write!(f, " + {text}")?,
        }
    }
    Ok(())
}

fn write_product(f: &mut Formatter, first: &Term, factors: &[(Operator, Term)]) -> fmt::Result {
    first.format_with_precedence(Precedence::Fraction).fmt(f)?;
    for (index, (operator, factor)) in factors.iter().enumerate() {
        let follows_coefficient = index == 0 && matches!(first.kind, TermKind::Number(_));
        f.write_str(match operator {
            Operator::Divide => " / ",
            Operator::Multiply if follows_coefficient && !matches!(factor.kind, TermKind::Negation(_)) => " ",
            Operator::Multiply => " * ",
        })?;
        factor.format_with_precedence(Precedence::Negation).fmt(f)?;
    }
    Ok(())
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        fn format_condition(condition: &Option<Box<Event>>) -> impl Display {
            format_optional(" | ", condition.as_ref())
        }
        match &self.kind {
            TermKind::Number(number) => number.fmt(f),
            TermKind::Weight(outcome) => write!(f, "w({outcome})"),
            TermKind::Probability(event, condition) => write!(f, "w({event}{})", format_condition(condition)),
            TermKind::Odds(event, condition) => write!(f, "odds({event}{})", format_condition(condition)),
            TermKind::OddsRatio(events, condition) => {
                write!(f, "odds_ratio({}, {}{})", events[0], events[1], format_condition(condition))
            }
            TermKind::Kappa(pair) => write!(f, "kappa({pair})"),
            TermKind::Mean(Some(urn)) => write!(f, "mean({urn})"),
            TermKind::Mean(None) => f.write_str("mean(*)"),
            TermKind::Name(name) => format_identifier(name).fmt(f),
            TermKind::Negation(operand) => write!(f, "-{}", operand.format_with_precedence(Precedence::Power)),
            TermKind::Sum(summands) => write_sum(f, summands),
            TermKind::Product(first, factors) => write_product(f, first, factors),
            TermKind::Power(base, exponent) => {
                write!(f, "{}^{exponent}", base.format_with_precedence(Precedence::Primary))
            }
        }
    }
}

impl Event {
    /// Formats the event as an operand of `not` or `and`.
    fn format_as_operand(&self) -> impl Display {
        let needs_brackets = matches!(self.kind, EventKind::And(_) | EventKind::Or(_));
        fmt::from_fn(move |f| if needs_brackets { write!(f, "({self})") } else { self.fmt(f) })
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            EventKind::Outcome(outcome) => outcome.fmt(f),
            EventKind::EachUrn(outcome) => write!(f, "*.{outcome}"),
            EventKind::EachOutcome(Some(urn)) => write!(f, "{urn}.*"),
            EventKind::EachOutcome(None) => f.write_str("*"),
            EventKind::Value(variable, Some(value)) => write!(f, "{variable} = {value}"),
            EventKind::Value(variable, None) => write!(f, "{variable} = *"),
            EventKind::Not(event) => write!(f, "not {}", event.format_as_operand()),
            EventKind::And(events) => join(events.iter().map(Self::format_as_operand), " and ").fmt(f),
            EventKind::Or(events) => join(events.iter().map(Self::format_as_operand), " or ").fmt(f),
        }
    }
}

impl Display for VariablePair {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let conditions = (!self.conditions.is_empty()).then(|| join_with_commas(&self.conditions));
        write!(f, "{}, {}{}", self.variables[0], self.variables[1], format_optional(" | ", conditions))
    }
}
