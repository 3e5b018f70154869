//! The resolution of events about one draw to sets of outcomes of one urn.

use eikos_belief::Space;
use eikos_syntax::{Error, Event, EventKind, Span};

use super::Urns;
use super::schema::VariableRef;
use crate::find_outcome;

/// An event with its names resolved.
#[derive(Clone)]
pub(super) enum Selector<'a> {
    /// One outcome of one urn.
    Outcome(usize),
    /// The outcome of this name in any urn.
    OutcomeName(&'a str),
    /// A variable has the value with this index.
    Value(VariableRef<'a>, usize),
    Not(Box<Self>),
    And(Vec<Self>),
}

impl<'a> Selector<'a> {
    pub fn negate(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn contains(&self, space: &Space, outcome: usize) -> bool {
        match self {
            Self::Outcome(selected) => *selected == outcome,
            Self::OutcomeName(name) => space.outcome_name(outcome) == *name,
            Self::Value(variable, index) => variable.get_value_index(space, outcome) == Some(*index),
            Self::Not(selector) => !selector.contains(space, outcome),
            Self::And(selectors) => selectors.iter().all(|selector| selector.contains(space, outcome)),
        }
    }

    fn list_atoms(&self) -> Vec<&Self> {
        match self {
            Self::Not(selector) => selector.list_atoms(),
            Self::And(selectors) => selectors.iter().flat_map(Self::list_atoms).collect(),
            atom => vec![atom],
        }
    }

    pub fn list_variables(&self) -> Vec<VariableRef<'a>> {
        let get_variable = |atom: &Self| if let Self::Value(variable, _) = atom { Some(*variable) } else { None };
        self.list_atoms().into_iter().filter_map(get_variable).collect()
    }
}

impl<'a> Urns<'a> {
    pub(super) fn resolve_selector<'e>(&self, event: &'e Event) -> Result<Selector<'e>, Error>
    where
        'a: 'e,
    {
        let resolve_all = |events: &'e [Event]| {
            events.iter().map(|event| self.resolve_selector(event)).collect::<Result<Vec<_>, _>>()
        };
        Ok(match &event.kind {
            EventKind::Outcome(outcome) => match find_outcome(self.space, outcome) {
                Ok(index) => Selector::Outcome(index),
                Err(_) if outcome.urn.is_none() && self.has_outcome_named(outcome.name.as_str()) => {
                    Selector::OutcomeName(outcome.name.as_str())
                }
                Err(error) if outcome.urn.is_none() && self.is_variable(&outcome.name) => {
                    return Err(
                        error.hint(format_args!("`{outcome}` is a variable; give it a value, as in {outcome} = yes"))
                    );
                }
                Err(error) => return Err(error),
            },
            EventKind::Value(name, Some(value)) => {
                let variable = self.find_variable(name)?;
                Selector::Value(variable, variable.find_value(value)?)
            }
            EventKind::EachUrn(_) | EventKind::EachOutcome(_) | EventKind::Value(_, None) => {
                return Err(super::patterns::create_unbound_error(event.span));
            }
            EventKind::Not(inner) => self.resolve_selector(inner)?.negate(),
            EventKind::And(events) => Selector::And(resolve_all(events)?),
            EventKind::Or(events) => {
                let selectors: Vec<_> = resolve_all(events)?;
                Selector::And(selectors.into_iter().map(Selector::negate).collect()).negate()
            }
        })
    }

    /// Resolves `condition`, which holds everywhere if it is `None`.
    pub(super) fn resolve_condition<'e>(&self, condition: Option<&'e Event>) -> Result<Selector<'e>, Error>
    where
        'a: 'e,
    {
        condition.map_or(Ok(Selector::And(Vec::new())), |event| self.resolve_selector(event))
    }

    pub(super) fn has_outcome_named(&self, name: &str) -> bool {
        (0..self.space.urns().len()).any(|urn| self.space.find_outcome(urn, name).is_some())
    }

    /// Returns the outcomes within `condition` at which `event` holds, and those at which it fails.
    ///
    /// Fails unless they are all in one urn.
    pub(super) fn partition_outcomes(
        &self,
        event: &Selector,
        condition: &Selector,
        span: Span,
    ) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let (space, mut urns) = (self.space, 0..self.space.urns().len());
        for atom in event.list_atoms().into_iter().chain(condition.list_atoms()) {
            let allowed = match atom {
                Selector::Outcome(outcome) => space.urn_of(*outcome)..space.urn_of(*outcome) + 1,
                Selector::Value(variable, _) => variable.table.urns.clone(),
                _ => continue,
            };
            urns = urns.start.max(allowed.start)..urns.end.min(allowed.end);
        }
        if urns.is_empty() {
            return Err(Error::new(span, "this event is about several urns, and a weight belongs to one")
                .hint("write one w(…) for each urn"));
        }
        let candidates = space.ranges()[urns.start].start..space.ranges()[urns.end - 1].end;
        let outcomes: Vec<_> = candidates.filter(|&outcome| condition.contains(space, outcome)).collect();
        let (Some(&first), Some(&last)) = (outcomes.first(), outcomes.last()) else {
            return Err(Error::new(span, "no outcome of any urn satisfies this condition, so its weight is always 0"));
        };
        if space.urn_of(first) != space.urn_of(last) {
            return Err(self.create_unfixed_urn_error(&outcomes, span));
        }
        Ok(outcomes.into_iter().partition(|&outcome| event.contains(space, outcome)))
    }

    /// Returns the error for a condition that leaves `outcomes`, which are in several urns.
    pub(super) fn create_unfixed_urn_error(&self, outcomes: &[usize], span: Span) -> Error {
        let variables = self
            .schemas
            .iter()
            .flat_map(|table| table.variables.iter().map(move |variable| VariableRef { table, variable }));
        let find_values = |candidate: VariableRef<'a>| {
            let mut indices = outcomes.iter().filter_map(|&outcome| candidate.get_value_index(self.space, outcome));
            let first = indices.next().filter(|_| candidate.variable.is_grouping)?;
            indices.any(|index| index != first).then_some((candidate.variable, first))
        };
        match variables.filter_map(find_values).next() {
            Some((variable, index)) => {
                let [name, value] =
                    [&variable.name, &variable.values[index]].map(|text| eikos_syntax::Name::from(text.as_str()));
                Error::new(span, format_args!("the condition does not fix `{name}`, whose values are separate urns")).hint(format_args!(
                    "fix it after `|`, as in {name} = {value}; or read `{name}` as a `column` (`--column`), and not with `by`"
                ))
            }
            None => Error::new(span, "several urns have these outcomes")
                .hint(format_args!("say which, as in {}", crate::format_outcome(self.space, outcomes[0]))),
        }
    }
}
