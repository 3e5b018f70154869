//! Declaring parameters.

use std::sync::{Arc, OnceLock};

use eikos_belief::{Condition, Map, Rational, Space, Term, Worlds};
use eikos_logic::Meaning;
use eikos_syntax::{Error, ErrorKind, Name, Span};

use super::{ExecutionContext, Learning};
use crate::MAX_PARAMETERS;

/// Returns the map whose value at a world with parameters is that of `map` at its distribution.
pub(super) fn extend_map(map: Map, worlds: &Worlds, space: &Space, span: Span) -> Result<Map, Error> {
    let outcome_count = space.observable().outcome_count();
    let exponents = match (map, worlds) {
        (Map::Uniform, Worlds::Simplex) => return Ok(Map::Uniform),
        (Map::CentreOfMass, Worlds::Simplex) => vec![Rational::from(2); outcome_count],
        (Map::Dirichlet(exponents), Worlds::Simplex) if exponents.len() == outcome_count => exponents,
        (Map::Dirichlet(_), Worlds::Simplex) => {
            return Err(Error::new(
                span,
                format_args!("`dirichlet` needs {outcome_count} numbers, one for each outcome"),
            ));
        }
        (_, Worlds::Simplex) => {
            return Err(Error::new(span, "with parameters, the map must be uniform, centre_of_mass or dirichlet"));
        }
        _ => {
            return Err(Error::new(span, "parameters need all distributions to be possible, and not a list or a grid"));
        }
    };
    Ok(Map::Dirichlet(
        exponents.into_iter().chain(std::iter::repeat(Rational::ONE)).take(space.outcome_count()).collect(),
    ))
}

impl Learning {
    /// Fails if `feature` is used, as `is_used` says, in a model with parameters.
    pub(super) fn check_supported(&self, is_used: bool, feature: &str, span: Span) -> Result<(), Error> {
        if is_used && !self.parameters.is_empty() {
            return Err(Error::new(span, format_args!("{feature} is not available in a model with parameters")));
        }
        Ok(())
    }

    /// What has been observed and announced is kept.
    pub(super) fn declare_parameters(&mut self, names: &[Name], context: &ExecutionContext) -> Result<(), Error> {
        let (space, mut next) = (self.space(context.span)?, self.clone());
        if self.parameters.len() + names.len() > MAX_PARAMETERS {
            let message = format!("a model may have at most {MAX_PARAMETERS} parameters");
            return Err(Error::new(context.span, message).with_kind(ErrorKind::Limit));
        }
        for name in names {
            if (0..space.urns().len()).any(|urn| space.find_outcome(urn, name.as_str()).is_some()) {
                return Err(Error::new(name.span, format_args!("the parameter `{name}` is named like an outcome"))
                    .hint("rename one of them"));
            } else if next.names.get(name.as_str()).is_some() {
                return Err(Error::new(name.span, format_args!("`{name}` is declared twice")));
            }
            let weight = Term::variable(space.outcome_count() + 2 * next.parameters.len());
            Arc::make_mut(&mut next.names).define(name.as_str(), Meaning::Term(weight.into()));
            Arc::make_mut(&mut next.parameters).push(name.as_str().into());
        }
        next.space = OnceLock::new();
        next.invalidate_prior();
        let prior = next.build_model(next.map.as_deref(), context.span, context.settings)?;
        if let Some(model) = &self.posterior {
            let posterior = prior.observe(model.evidence()).and_then(|observed| observed.announce(model.announced()));
            next.posterior = posterior.map_err(|error| context.locate_error(error))?;
        }
        *self = next;
        Ok(())
    }
}
