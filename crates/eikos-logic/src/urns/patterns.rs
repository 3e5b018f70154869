//! The expansion of each `*` in a term or formula to the urns, outcomes or values that it stands for.

use eikos_syntax::{
    Error, ErrorKind, Event, EventKind, Formula, FormulaKind as F, Name, Outcome, Span, Term, TermKind,
};

use super::Urns;
use crate::outcomes::find_urn;

/// The maximum number of instances of one pattern.
pub const MAX_INSTANCES: usize = 1_000_000;

/// What a `*` ranges over. All of one kind in a pattern take the same value.
#[derive(Clone, PartialEq)]
pub(super) enum Wildcard {
    Urn,
    /// The outcomes of the first urn that is written with one, if any is named.
    Outcome(Option<Name>),
    /// The values of this variable.
    Value(Name),
}

impl Wildcard {
    fn is_same_kind(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Outcome(_), Self::Outcome(_)))
    }
}

pub(super) fn create_unbound_error(span: Span) -> Error {
    Error::new(span, "`*` stands for several terms, where one is needed")
        .hint("use it within `all`, `any`, `equal`, `increasing` or `decreasing`")
}

/// Returns the name to substitute for a wildcard, or `None` to keep it. The only urn may have no name.
type Substitution<'a> = &'a mut dyn FnMut(&Wildcard) -> Option<Option<Name>>;

/// A syntax tree that may contain wildcards.
pub(super) trait Pattern: Clone {
    /// Applies `substitute` to each wildcard that no inner function expands.
    fn substitute_wildcards(&mut self, substitute: Substitution);

    /// Returns one wildcard of each kind, in the order of their first occurrence.
    fn list_wildcards(&self) -> Vec<Wildcard> {
        let mut wildcards: Vec<Wildcard> = Vec::new();
        self.clone().substitute_wildcards(&mut |wildcard| {
            if !wildcards.iter().any(|known| known.is_same_kind(wildcard)) {
                wildcards.push(wildcard.clone());
            }
            None
        });
        wildcards
    }
}

impl Pattern for Event {
    fn substitute_wildcards(&mut self, substitute: Substitution) {
        let outcome = match &mut self.kind {
            EventKind::EachUrn(name) => substitute(&Wildcard::Urn).map(|urn| Outcome { urn, name: name.clone() }),
            EventKind::EachOutcome(urn) => {
                substitute(&Wildcard::Outcome(urn.clone())).flatten().map(|name| Outcome { urn: urn.clone(), name })
            }
            EventKind::Value(variable, value @ None) => {
                return *value = substitute(&Wildcard::Value(variable.clone())).flatten();
            }
            EventKind::Not(event) => return event.substitute_wildcards(substitute),
            EventKind::And(events) | EventKind::Or(events) => {
                return events.iter_mut().for_each(|event| event.substitute_wildcards(substitute));
            }
            EventKind::Outcome(_) | EventKind::Value(..) => None,
        };
        if let Some(outcome) = outcome {
            self.kind = EventKind::Outcome(outcome);
        }
    }
}

impl Pattern for Term {
    fn substitute_wildcards(&mut self, substitute: Substitution) {
        let (events, condition): (&mut [Event], _) = match &mut self.kind {
            TermKind::Probability(event, condition) | TermKind::Odds(event, condition) => {
                (std::slice::from_mut(event), condition.as_deref_mut())
            }
            TermKind::OddsRatio(events, condition) => (&mut **events, condition.as_deref_mut()),
            TermKind::Kappa(pair) => (&mut pair.conditions, None),
            TermKind::Mean(None) => {
                match substitute(&Wildcard::Urn) {
                    Some(None) => self.kind = TermKind::Name(Name::new("mean", self.span)),
                    urn => self.kind = TermKind::Mean(urn.flatten()),
                }
                return;
            }
            TermKind::Negation(term) | TermKind::Power(term, _) => return term.substitute_wildcards(substitute),
            TermKind::Sum(terms) => return terms.iter_mut().for_each(|term| term.substitute_wildcards(substitute)),
            TermKind::Product(first, factors) => {
                first.substitute_wildcards(substitute);
                return factors.iter_mut().for_each(|(_, factor)| factor.substitute_wildcards(substitute));
            }
            TermKind::Number(_) | TermKind::Weight(_) | TermKind::Mean(_) | TermKind::Name(_) => return,
        };
        events.iter_mut().chain(condition).for_each(|event| event.substitute_wildcards(substitute));
    }
}

impl Pattern for Formula {
    fn substitute_wildcards(&mut self, substitute: Substitution) {
        match &mut self.kind {
            F::Chain(first, rest) => {
                first.substitute_wildcards(substitute);
                rest.iter_mut().for_each(|(_, term)| term.substitute_wildcards(substitute));
            }
            F::Trend(_, terms) if terms.len() > 1 => {
                terms.iter_mut().for_each(|term| term.substitute_wildcards(substitute))
            }
            F::Association(_, pair) => {
                pair.conditions.iter_mut().for_each(|event| event.substitute_wildcards(substitute))
            }
            F::Not(body) | F::Knows(body) | F::Believes(body, _) | F::After(_, body) => {
                body.substitute_wildcards(substitute)
            }
            F::And(parts) | F::Or(parts) => parts.iter_mut().for_each(|part| part.substitute_wildcards(substitute)),
            F::Implies(left, right) | F::Iff(left, right) => {
                [left, right].into_iter().for_each(|part| part.substitute_wildcards(substitute));
            }
            _ => {}
        }
    }
}

impl Urns<'_> {
    /// Returns one term for each value of the `*` in `term`, or just `term` if it has none.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if a `*` belongs to an unknown urn or variable, or past [`MAX_INSTANCES`].
    pub fn expand_term(&self, term: &Term) -> Result<Vec<Term>, Error> {
        self.expand_pattern(term, term.span)
    }

    /// Returns an instance of `pattern` for each combination of values of its wildcards. The last varies fastest.
    pub(super) fn expand_pattern<P: Pattern>(&self, pattern: &P, span: Span) -> Result<Vec<P>, Error> {
        let mut instances = vec![pattern.clone()];
        for wildcard in pattern.list_wildcards() {
            let values = self.list_wildcard_values(&wildcard, span)?;
            if instances.len() * values.len() > MAX_INSTANCES {
                let message = format_args!("the pattern has more than {MAX_INSTANCES} instances, which is the limit");
                return Err(Error::new(span, message).with_kind(ErrorKind::Limit));
            }
            let instantiate = |(mut instance, value): (P, &Option<&str>)| {
                let name = || value.map(|text| Name::new(text, span));
                instance.substitute_wildcards(&mut |other| other.is_same_kind(&wildcard).then(name));
                instance
            };
            instances = instances
                .iter()
                .flat_map(|instance| std::iter::repeat(instance).cloned().zip(&values).map(instantiate))
                .collect();
        }
        Ok(instances)
    }

    fn find_wildcard_urn(&self, urn: Option<&Name>, span: Span) -> Result<usize, Error> {
        urn.map_or_else(|| self.require_single_urn(span, "w(urn.*)"), |urn| find_urn(self.space, urn))
    }

    fn list_wildcard_values(&self, wildcard: &Wildcard, span: Span) -> Result<Vec<Option<&str>>, Error> {
        let names = match wildcard {
            Wildcard::Urn => return Ok(self.space.urns().iter().map(|urn| urn.name.as_deref()).collect()),
            Wildcard::Outcome(urn) => &self.space.urns()[self.find_wildcard_urn(urn.as_ref(), span)?].outcomes,
            Wildcard::Value(name) => &self.find_variable(name)?.variable.values,
        };
        Ok(names.iter().map(|name| Some(name.as_str())).collect())
    }

    /// Records that `shorthand` uses the order of the values of the `*` in `term`. Fails if none is stated.
    pub(super) fn require_pattern_order(&mut self, shorthand: &str, term: &Term, span: Span) -> Result<(), Error> {
        match &term.list_wildcards()[..] {
            [] => Ok(()),
            [Wildcard::Urn] => self.require_order(shorthand, None, span),
            [Wildcard::Outcome(urn)] => {
                self.require_order(shorthand, Some(self.find_wildcard_urn(urn.as_ref(), span)?), span)
            }
            [Wildcard::Value(name)] => {
                let variable = self.find_variable(name)?.variable;
                self.use_order(shorthand, ("values", variable.values.clone()), variable.order_hint.as_deref(), span)
            }
            _ => Err(Error::new(
                span,
                format_args!("`{shorthand}` follows the order of one `*`, and this term has several"),
            )),
        }
    }
}
