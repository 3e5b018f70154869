//! The vocabulary of a finite space: states, atoms, and predicates over a domain.

use std::convert::Infallible;
use std::fmt::Debug;

use eikos_belief::Error as ModelError;
use eikos_plausibility::finite::{AnyMeasure, Custom, Lifted, Plausibility};
use eikos_plausibility::{Event, States};
use eikos_syntax::{Condition, Error, Formula, FormulaKind as F, Name};

use crate::{Names, Semantics, Sentence, Vocabulary};

macro_rules! without_draws {
    ($([$($generics:tt)*] $measure:ty),*) => {$(
        impl<$($generics)*> Semantics for $measure {
            type Evidence = Infallible;

            fn observe_all(&self, _: &[Infallible]) -> Result<Self, ModelError> {
                Ok(self.clone())
            }
        }
    )*};
}
without_draws!([] AnyMeasure, [V: Clone + Debug + PartialOrd] Custom<V>, [P: Plausibility] Lifted<P>);

/// Formats an atom in the syntax of formulas: `bird`, or `likes(opus, tweety)`.
pub fn format_atom(predicate: &Name, individuals: &[&Name]) -> String {
    let arguments: Vec<_> = individuals.iter().map(ToString::to_string).collect();
    let name = Formula { kind: F::Name(predicate.clone()), span: predicate.span };
    if arguments.is_empty() { name.to_string() } else { format!("{name}({})", arguments.join(", ")) }
}

/// Formats `state` as a formula that holds only in it.
pub fn format_state(states: &States, state: usize) -> String {
    if !states.has_atoms() {
        return states.names()[state].clone();
    }
    let literal =
        |(atom, name): (usize, &String)| if state >> atom & 1 == 1 { name.clone() } else { format!("not {name}") };
    states.names().iter().enumerate().map(literal).collect::<Vec<_>>().join(" and ")
}

/// Formats the states of `event` in braces. Those after the first `limit` are only counted.
pub fn format_event(states: &States, event: &Event, limit: usize) -> String {
    let omitted =
        event.count().checked_sub(limit).filter(|omitted| *omitted > 0).map(|omitted| format!("… and {omitted} more"));
    let shown = event.states().take(limit).map(|state| format_state(states, state)).chain(omitted);
    format!("{{{}}}", shown.collect::<Vec<_>>().join(", "))
}

/// The vocabulary of some states, whose names are in the form of [`format_atom`].
pub struct OnStates<'a> {
    states: &'a States,
    names: &'a Names<Event, Infallible>,
    domain: &'a [Name],
    /// Each variable seen so far, with the domain index of the individual that it is bound to.
    pub variables: Vec<(Name, usize)>,
}

impl<'a> OnStates<'a> {
    /// Creates the vocabulary of `states` and `names`, in which every argument of a predicate is an individual.
    pub fn new(states: &'a States, names: &'a Names<Event, Infallible>) -> Self {
        Self { states, names, domain: &[], variables: Vec::new() }
    }

    /// Treats an argument outside `domain` as a variable. A new variable is bound to the first individual.
    #[must_use]
    pub fn with_variables(self, domain: &'a [Name]) -> Self {
        Self { domain, ..self }
    }

    /// Returns the name of the ground atom for `predicate` and `arguments` under the current bindings.
    pub fn instantiate(&mut self, predicate: &Name, arguments: &[Name]) -> String {
        for argument in arguments.iter().filter(|name| !self.domain.is_empty() && !self.domain.contains(name)) {
            if self.variables.iter().all(|(variable, _)| variable != argument) {
                self.variables.push((argument.clone(), 0));
            }
        }
        let binding_of = |argument| {
            self.variables.iter().find(|(variable, _)| variable == argument).map(|&(_, index)| &self.domain[index])
        };
        format_atom(
            predicate,
            &arguments.iter().map(|argument| binding_of(argument).unwrap_or(argument)).collect::<Vec<_>>(),
        )
    }

    /// Advances to the next assignment of individuals to variables. After the last, clears the variables and returns
    /// false.
    pub fn advance_assignment(&mut self) -> bool {
        for (_, individual) in self.variables.iter_mut().rev() {
            *individual = (*individual + 1) % self.domain.len();
            if *individual > 0 {
                return true;
            }
        }
        self.variables.clear();
        false
    }
}

impl Vocabulary for OnStates<'_> {
    type Set = Event;
    type Evidence = Infallible;

    fn everything(&self) -> Event {
        Event::all(self.states.state_count())
    }

    /// 128 MB of events.
    fn max_pending_operands(&self) -> usize {
        (1 << 30) / self.states.state_count()
    }

    fn atom(&mut self, formula: &Formula) -> Result<Sentence<Event, Infallible>, Error> {
        let name = match &formula.kind {
            F::Name(name) if self.names.get(name.as_str()).is_some() => return self.names.get_formula(name).cloned(),
            F::Name(name) => self.instantiate(name, &[]),
            F::Predicate(predicate, arguments) => self.instantiate(predicate, arguments),
            _ => {
                let error =
                    Error::new(formula.span, "this is about draws or weights, where a formula about states is needed");
                return Err(error.hint("compare plausibilities, as in Pl(a) > Pl(b); weights belong in `credal where`"));
            }
        };
        self.states.find_event(&name).map(Sentence::from).ok_or_else(|| {
            let kind = if self.states.has_atoms() { "atom" } else { "state" };
            let known = self.states.names().iter().map(String::as_str).chain(self.names.sorted_names());
            Error::new(formula.span, format_args!("no {kind} is called `{name}`")).choices(&name, known)
        })
    }

    fn evidence(&mut self, _: &Condition) -> Result<Option<Infallible>, Error> {
        Ok(None)
    }
}
