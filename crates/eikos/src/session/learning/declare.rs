//! Declaring urns, worlds and a map, and building the model that they describe.

use std::sync::{Arc, OnceLock};

use eikos_belief::{self as belief, Map, Model, Rational, Region, Space, Urn, World};
use eikos_logic::Meaning;
use eikos_syntax::{Error, Name, Plausibility, Span, Worlds};
use rustc_hash::FxHashSet;

use super::parameters::extend_map;
use super::{ExecutionContext, Learning};
use crate::session::{Note, Settings};

/// The value in a cell, which is built if it is missing.
fn get_or_try_init<T>(cell: &OnceLock<T>, build: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => build().map(|value| cell.get_or_init(|| value)),
    }
}

impl Learning {
    pub fn space(&self, span: Span) -> Result<&Space, Error> {
        self.get_full_space(span).map(Space::observable)
    }

    /// The urns with the parameters.
    pub fn get_full_space(&self, span: Span) -> Result<&Space, Error> {
        get_or_try_init(&self.space, || {
            if self.urns.is_empty() {
                return Err(Error::new(span, "no outcomes are declared").hint("start with a line like `outcomes H, T`"));
            }
            let space = Space::new(self.urns.to_vec()).map_err(|error| Error::new(span, error))?;
            Ok(if self.parameters.is_empty() { space } else { space.with_parameters(&self.parameters) })
        })
    }

    pub fn model(&self, span: Span, settings: &Settings) -> Result<&Model, Error> {
        self.posterior
            .as_ref()
            .map_or_else(|| get_or_try_init(&self.prior, || self.build_model(self.map.as_deref(), span, settings)), Ok)
    }

    pub(super) fn build_model(
        &self,
        map: Option<&Plausibility>,
        span: Span,
        settings: &Settings,
    ) -> Result<Model, Error> {
        let space = self.get_full_space(span)?;
        let worlds = match self.worlds {
            Some(Worlds::Grid(steps)) => belief::Worlds::Grid(steps),
            _ if self.listed.worlds.is_empty() => belief::Worlds::Simplex,
            _ => belief::Worlds::List(self.listed.worlds.iter().map(|listed| listed.1.clone()).collect()),
        };
        let map = map.map_or(Ok(Map::Uniform), |map| self.resolve_map(map, span))?;
        let map = if space.has_parameters() { extend_map(map, &worlds, space, span)? } else { map };
        let model = Model::new(space.clone(), worlds, map).map_err(|error| Error::new(span, error))?;
        Ok(settings.scan_progress.iter().cloned().fold(model, Model::with_progress))
    }

    fn resolve_map(&self, map: &Plausibility, span: Span) -> Result<Map, Error> {
        Ok(match map {
            Plausibility::Uniform => Map::Uniform,
            Plausibility::Entropy => Map::Entropy,
            Plausibility::CentreOfMass => Map::CentreOfMass,
            Plausibility::Simplicity => Map::Simplicity,
            Plausibility::Dirichlet(parameters) => Map::Dirichlet(self.flatten_brackets(parameters, span)?),
            Plausibility::Table(entries) => {
                let mut values = vec![None; self.listed.worlds.len()];
                for (name, value) in entries {
                    let index = self.listed.by_name.get(name.as_str()).ok_or_else(|| {
                        let error = Error::new(name.span, format_args!("there is no world `{name}`"));
                        let names = self.listed.worlds.iter().map(|listed| &listed.0);
                        error
                            .hint("declare each world first, as in `world fair = (1/2, 1/2)`")
                            .choices(name.as_str(), names)
                    })?;
                    if values[*index].replace(value.clone()).is_some() {
                        return Err(Error::new(name.span, format_args!("`{name}` is given two values")));
                    }
                }
                Map::Table(values.into_iter().map(Option::unwrap_or_default).collect())
            }
            _ => {
                return Err(Error::new(span, "this is a measure on states, and urns need a map on distributions")
                    .hint("use uniform, entropy, centre_of_mass, dirichlet, simplicity or table"));
            }
        })
    }

    /// A number for each outcome, from one bracket for all or one for each urn.
    fn flatten_brackets(&self, brackets: &[Vec<Rational>], span: Span) -> Result<Vec<Rational>, Error> {
        let sizes = self.space(span)?.ranges().iter().map(ExactSizeIterator::len);
        if brackets.len() > 1 && !brackets.iter().map(Vec::len).eq(sizes.clone()) {
            let sizes = eikos_syntax::format_list(sizes);
            return Err(
                Error::new(span, "the brackets do not match the urns").hint(format_args!("their sizes are {sizes}"))
            );
        }
        Ok(brackets.concat())
    }

    /// Declarations would silently discard what has been learnt.
    fn check_no_updates(&self, context: &ExecutionContext) -> Result<(), Error> {
        if self.posterior.is_some() {
            return Err(Error::new(context.span, "urns and worlds are declared before any draw or announcement")
                .hint("move this line up, or put `reset` before it"));
        }
        Ok(())
    }

    pub(super) fn invalidate_prior(&mut self) {
        (self.prior, self.has_reported_zeros) = (OnceLock::new(), false);
    }

    pub(super) fn declare_urn(
        &mut self,
        urn: Option<&Name>,
        outcomes: &[Name],
        context: &ExecutionContext,
    ) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        if let Some(duplicate) = outcomes.iter().find(|outcome| !seen.insert(outcome.as_str())) {
            return Err(Error::new(duplicate.span, format_args!("`{duplicate}` is declared twice")));
        }
        let to_text = |name: &Name| name.as_str().to_owned();
        self.declare_urns(
            vec![Urn { name: urn.map(to_text), outcomes: outcomes.iter().map(to_text).collect() }],
            context,
        )
    }

    /// The new urns differ in name from each other.
    pub(super) fn declare_urns(&mut self, urns: Vec<Urn>, context: &ExecutionContext) -> Result<(), Error> {
        self.check_no_updates(context)?;
        if !self.listed.worlds.is_empty() {
            return Err(Error::new(context.span, "urns are declared before the worlds that give them weights"));
        }
        if !self.parameters.is_empty() {
            return Err(Error::new(context.span, "urns are declared before the parameters").hint("move this line up"));
        }
        if self.urns.first().is_some_and(|first| first.name.is_none() || urns.iter().any(|urn| urn.name.is_none())) {
            return Err(Error::new(context.span, "with several urns, each needs a name")
                .hint("write `outcomes drug: cured, ill`"));
        }
        let names = || urns.iter().flat_map(|urn| &urn.name);
        if let Some(duplicate) = names().find(|&name| self.urn_names.contains(name)) {
            return Err(Error::new(context.span, format_args!("the urn `{duplicate}` is declared twice")));
        }
        Arc::make_mut(&mut self.urn_names).extend(names().cloned());
        Arc::make_mut(&mut self.urns).extend(urns);
        self.space = OnceLock::new();
        self.invalidate_prior();
        Ok(())
    }

    pub(super) fn declare_worlds(&mut self, worlds: Worlds, context: &ExecutionContext) -> Result<(), Error> {
        self.check_no_updates(context)?;
        if !self.listed.worlds.is_empty() {
            return Err(create_mixed_worlds_error(context.span));
        }
        self.worlds = Some(worlds);
        self.invalidate_prior();
        Ok(())
    }

    pub(super) fn declare_world(
        &mut self,
        name: &Name,
        weights: &[Vec<Rational>],
        context: &ExecutionContext,
    ) -> Result<(), Error> {
        self.check_no_updates(context)?;
        if self.worlds.is_some() {
            return Err(create_mixed_worlds_error(context.span));
        }
        if self.names.get(name.as_str()).is_some() {
            return Err(Error::new(name.span, format_args!("`{name}` is declared twice")));
        }
        let world =
            World::new(self.space(context.span)?, self.flatten_brackets(weights, context.span)?).map_err(|error| {
                Error::new(context.span, error).hint("an urn's weights sum to exactly 1; write a third as 1/3")
            })?;
        if let Some(&duplicate) = self.listed.by_weights.get(&world) {
            let duplicate = Name::from(self.listed.worlds[duplicate].0.as_str());
            return Err(Error::new(context.span, format_args!("this is the same distribution as `{duplicate}`"))
                .hint(format_args!("for a second name, write `let {name} = {duplicate}`")));
        }
        Arc::make_mut(&mut self.names).define(name.as_str(), Meaning::Formula(Region::point(&world).into()));
        let listed = Arc::make_mut(&mut self.listed);
        listed.by_name.insert(name.as_str().to_owned(), listed.worlds.len());
        listed.by_weights.insert(world.clone(), listed.worlds.len());
        listed.worlds.push((name.as_str().to_owned(), world));
        self.invalidate_prior();
        Ok(())
    }

    /// A map may come before the urns or the worlds. It is then checked against them at its first use.
    pub(super) fn declare_map(&mut self, map: &Plausibility, context: &ExecutionContext) -> Result<(), Error> {
        let has_worlds = self.worlds.is_some() || !self.listed.worlds.is_empty() || self.posterior.is_some();
        let is_deferred = match map {
            Plausibility::Simplicity => !has_worlds || self.urns.is_empty(),
            Plausibility::Uniform | Plausibility::Entropy | Plausibility::CentreOfMass => true,
            Plausibility::Dirichlet(_) => self.urns.is_empty(),
            _ => self.resolve_map(map, context.span).map(|_| false)?,
        };
        if !is_deferred {
            self.build_model(Some(map), context.span, context.settings)?;
        }
        self.map = Some(Arc::new(map.clone()));
        self.reset();
        self.invalidate_prior();
        Ok(())
    }

    pub(super) fn find_zero_plausibility_worlds(&self) -> Option<Note> {
        let prior = self.prior.get()?;
        let is_zero = |index: usize, world: &World| match prior.map() {
            Map::Table(values) => values[index].is_zero(),
            map => map.value(prior.space(), world).is_ok_and(|value| value.is_zero()),
        };
        let at_zero = self.listed.worlds.iter().enumerate().filter(|(index, listed)| is_zero(*index, &listed.1));
        let names: Vec<_> = at_zero.map(|(_, listed)| listed.0.clone()).collect();
        (!names.is_empty()).then_some(Note::StartAtZero(names))
    }
}

fn create_mixed_worlds_error(span: Span) -> Error {
    Error::new(span, "the possible worlds are either listed with `world` or declared with `worlds`")
        .hint("keep one kind of line; `let` can name a point of a grid or the simplex")
}
