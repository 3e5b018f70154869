//! States, atoms, names, defaults and acts.

use std::sync::Arc;

use eikos_decision::Gamble;
use eikos_logic::{Meaning, OnStates, Vocabulary, format_atom, format_event};
use eikos_plausibility::finite::{Normally, Plausibility as _};
use eikos_plausibility::{Event, Rational, States};
use eikos_space::MAX_ATOMS;
use eikos_syntax::{
    Atom, Definition, Entries, Error, Formula, Name, Plausibility, Span, Statement, StatementKind as S,
};

use super::{Measures, error_at};
use crate::Note;

/// The maximum number of defaults, counting each ground instance.
pub const MAX_DEFAULTS: usize = 10_000;

impl Measures {
    /// Returns the names declared so far, or an error if no more of this kind may be declared.
    fn declared_names(&self, has_atoms: bool, span: Span) -> Result<Vec<String>, Error> {
        let is_used =
            self.prior.get().is_some() || self.names.count() > 0 || !self.defaults.is_empty() || !self.acts.is_empty();
        match &self.states {
            None => Ok(Vec::new()),
            Some(states) if states.has_atoms() != has_atoms => {
                Err(Error::new(span, "a model has states or atoms, and not both"))
            }
            Some(_) if is_used => Err(Error::new(span, "the states are already in use").hint("declare them all first")),
            Some(states) => Ok(states.names().to_vec()),
        }
    }

    pub(super) fn declare_states(&mut self, names: &[Name], span: Span) -> Result<(), Error> {
        let names =
            self.declared_names(false, span)?.into_iter().chain(names.iter().map(|name| format_atom(name, &[])));
        self.states = Some(Arc::new(States::named(names).map_err(error_at(span))?));
        Ok(())
    }

    pub(super) fn declare_atoms(&mut self, atoms: &[Atom], span: Span) -> Result<(), Error> {
        let mut names = self.declared_names(true, span)?;
        let declared = States::atoms(&names).map_err(error_at(span))?;
        let mut vocabulary = OnStates::new(&declared, &self.names).with_variables(&self.domain);
        for Atom { name, arguments } in atoms {
            if self.domain.is_empty() && !arguments.is_empty() {
                return Err(
                    Error::new(name.span, "a predicate needs individuals").hint("put `domain tweety, opus` before it")
                );
            }
            names.push(vocabulary.instantiate(name, arguments));
            while names.len() <= MAX_ATOMS && vocabulary.advance_assignment() {
                names.push(vocabulary.instantiate(name, arguments));
            }
            if names.len() > MAX_ATOMS {
                return Err(Error::new(
                    name.span,
                    format_args!("this makes more than {MAX_ATOMS} atoms, which is the limit"),
                )
                .hint("`eikos defaults` reasons with defaults on any number"));
            }
        }
        self.states = Some(Arc::new(States::atoms(names).map_err(error_at(span))?));
        Ok(())
    }

    pub(super) fn declare_domain(&mut self, individuals: &[Name], span: Span) -> Result<(), Error> {
        if !self.domain.is_empty() {
            return Err(Error::new(span, "the domain is already declared").hint("name all the individuals in one line"));
        }
        States::named(individuals.iter().map(Name::as_str)).map_err(error_at(span))?;
        self.domain = Arc::new(individuals.to_vec());
        Ok(())
    }

    pub(super) fn define_name(&mut self, name: &Name, definition: &Definition) -> Result<(), Error> {
        if self.states(name.span)?.find_event(&format_atom(name, &[])).is_some() {
            return Err(Error::new(name.span, format_args!("`{name}` is already a state or an atom"))
                .hint("choose another name"));
        }
        self.check_memory_limit(self.names.count() + 1, name.span)?;
        let sentence = match definition {
            Definition::Formula(formula) => self.vocabulary(name.span)?.resolve(formula)?,
            Definition::Term(term) => {
                return Err(Error::new(term.span, "on states, `let` names a formula and not a term"));
            }
        };
        Arc::make_mut(&mut self.names).define(name.as_str(), Meaning::Formula(sentence));
        Ok(())
    }

    pub(super) fn add_default(
        &mut self,
        conclusion: &Formula,
        given: Option<&Formula>,
        statement: &Statement,
    ) -> Result<Option<Note>, Error> {
        let (span, mut next) = (statement.span, self.clone());
        let mut vocabulary = self.vocabulary(span)?.with_variables(&self.domain);
        let source = Arc::from(statement.to_string());
        loop {
            let all = vocabulary.everything();
            let mut resolve_event = |formula: &Formula| {
                let modal = || Error::new(formula.span, "a default cannot speak of knowledge, belief or plausibility");
                vocabulary.resolve(formula)?.as_set().ok_or_else(modal)
            };
            let default = Normally::new(&resolve_event(conclusion)?, &given.map_or(Ok(all), resolve_event)?);
            Arc::make_mut(&mut next.defaults).push(default);
            Arc::make_mut(&mut next.sources).push(Arc::clone(&source));
            self.check_memory_limit(2 * next.defaults.len(), span)?;
            if next.defaults.len() > MAX_DEFAULTS {
                return Err(Error::new(
                    span,
                    format_args!("this makes more than {MAX_DEFAULTS} defaults, which is the limit"),
                ));
            }
            if !vocabulary.advance_assignment() {
                break;
            }
        }
        let declared = self.declarations.first().map(|first| first.kind == S::Plausibility(Plausibility::SystemZ));
        if declared == Some(true) {
            if self.changed.is_some() {
                return Err(
                    Error::new(span, "the ranking has been changed since the defaults gave it").hint("`reset` first")
                );
            }
            next.prior = next.rank_by_defaults(&next.defaults, span)?.into();
        }
        *self = next;
        Ok((declared == Some(false)).then_some(Note::UnusedDefault))
    }

    pub(super) fn declare_act(&mut self, name: &Name, entries: &Entries<Rational>, span: Span) -> Result<(), Error> {
        let act = Gamble::first_match(
            self.states(span)?.state_count(),
            self.evaluate_entries(entries, |utility, _| Ok(utility.clone()))?,
        );
        self.check_covers(name.as_str(), &act, span)?;
        let earlier = self.acts.require_acts(span).map_or(&[][..], |(_, acts)| acts);
        self.check_memory_limit(earlier.iter().chain([&act]).map(|act| act.cells().len()).sum(), span)?;
        self.acts.declare(name, act);
        Ok(())
    }

    pub(super) fn check_covers(&self, name: &str, act: &Gamble, span: Span) -> Result<(), Error> {
        let remaining = self
            .changed
            .as_ref()
            .map_or_else(|| Event::all(act.space_size()), |measure| measure.remaining_states().clone());
        match remaining.difference(&act.domain()) {
            uncovered if uncovered.is_empty() => Ok(()),
            uncovered => {
                let uncovered = format_event(self.states(span)?, &uncovered, 4);
                Err(Error::new(span, format_args!("act `{name}` has no utility in {uncovered}"))
                    .hint("end its list with `true: 0`, or whatever it pays in the other states"))
            }
        }
    }
}
