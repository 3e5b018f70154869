//! Urns and their outcomes.

use crate::{Constraint, Rational, SpaceError, Term};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// A source of independent draws over named outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Urn {
    /// The name, which is optional only in a space of one urn.
    pub name: Option<String>,
    /// The names of its outcomes.
    pub outcomes: Vec<String>,
}

impl Urn {
    /// Creates an urn called `name` with these `outcomes`.
    pub fn named(name: impl Into<String>, outcomes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: Some(name.into()), outcomes: outcomes.into_iter().map(Into::into).collect() }
    }
}

/// Independent urns. Outcomes are numbered from 0 across all of them, in order. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space(Arc<Layout>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Layout {
    urns: Vec<Urn>,
    ranges: Vec<Range<usize>>,
    urn_of: Vec<usize>,
    urn_by_name: FxHashMap<String, usize>,
    outcome_by_name: Vec<FxHashMap<String, usize>>,
    /// The space without its parameters, if it has any.
    observable: Option<Space>,
}

fn index_names<'a>(
    names: impl Iterator<Item = &'a String>,
    first_index: usize,
) -> Result<FxHashMap<String, usize>, SpaceError> {
    let mut index = FxHashMap::default();
    for (name, position) in names.zip(first_index..) {
        if index.insert(name.clone(), position).is_some() {
            return Err(SpaceError::DuplicateName(name.clone()));
        }
    }
    Ok(index)
}

impl Space {
    /// Creates the space of `urns`.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] if there is no urn, an urn is empty, or a name is missing or duplicated.
    pub fn new(urns: Vec<Urn>) -> Result<Self, SpaceError> {
        if urns.is_empty() || urns.iter().any(|urn| urn.outcomes.is_empty()) {
            return Err(SpaceError::NoOutcomes);
        }
        if urns.len() > 1 && urns.iter().any(|urn| urn.name.is_none()) {
            return Err(SpaceError::Unnamed);
        }
        let (mut ranges, mut urn_of, mut outcome_by_name) = (Vec::new(), Vec::new(), Vec::new());
        for (position, urn) in urns.iter().enumerate() {
            let first_index = urn_of.len();
            outcome_by_name.push(index_names(urn.outcomes.iter(), first_index)?);
            urn_of.resize(first_index + urn.outcomes.len(), position);
            ranges.push(first_index..urn_of.len());
        }
        let urn_by_name = index_names(urns.iter().flat_map(|urn| &urn.name), 0)?;
        Ok(Self(Arc::new(Layout { urns, ranges, urn_of, urn_by_name, outcome_by_name, observable: None })))
    }

    /// Creates the space of one unnamed urn, as in the paper.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] if `outcomes` is empty or has a duplicate.
    pub fn single(outcomes: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, SpaceError> {
        Self::new(vec![Urn { name: None, outcomes: outcomes.into_iter().map(Into::into).collect() }])
    }

    /// Returns the observable space with parameters in \[0, 1\] called `names`. Each is a last urn from which nothing is
    /// drawn, whose weights are the parameter and its complement.
    #[must_use]
    pub fn with_parameters(&self, names: &[String]) -> Self {
        let mut layout = Layout::clone(&self.observable().0);
        for name in names {
            let first_index = layout.urn_of.len();
            layout.urn_of.extend([layout.urns.len(); 2]);
            layout.ranges.push(first_index..first_index + 2);
            layout.urns.push(Urn { name: None, outcomes: vec![name.clone(), format!("1 - {name}")] });
            layout.observable = Some(self.observable().clone());
        }
        Self(Arc::new(layout))
    }

    /// The space without its parameters. Its urns and outcomes keep their indices.
    pub fn observable(&self) -> &Self {
        self.0.observable.as_ref().unwrap_or(self)
    }

    /// Whether there is any parameter.
    pub fn has_parameters(&self) -> bool {
        self.0.observable.is_some()
    }

    /// Returns the index of the weight that is each parameter.
    pub fn list_parameters(&self) -> impl Iterator<Item = usize> + use<> {
        (self.observable().outcome_count()..self.outcome_count()).step_by(2)
    }

    /// The urns.
    pub fn urns(&self) -> &[Urn] {
        &self.0.urns
    }

    /// The number of outcomes in all urns.
    pub fn outcome_count(&self) -> usize {
        self.0.urn_of.len()
    }

    /// The range of outcome indices of each urn.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0.ranges
    }

    /// Returns the index of the urn of `outcome`.
    ///
    /// # Panics
    ///
    /// Panics if `outcome` is out of range, as do [`Self::outcome_name`] and [`Self::label`].
    pub fn urn_of(&self, outcome: usize) -> usize {
        self.0.urn_of[outcome]
    }

    /// Returns the index of the urn called `name`.
    pub fn find_urn(&self, name: &str) -> Option<usize> {
        self.0.urn_by_name.get(name).copied()
    }

    /// Returns the index of the outcome called `name` in `urn`.
    pub fn find_outcome(&self, urn: usize, name: &str) -> Option<usize> {
        self.0.outcome_by_name.get(urn)?.get(name).copied()
    }

    /// The name of `outcome` within its urn.
    pub fn outcome_name(&self, outcome: usize) -> &str {
        let urn = self.urn_of(outcome);
        &self.urns()[urn].outcomes[outcome - self.ranges()[urn].start]
    }

    /// Returns the qualified name of `outcome`: `drug.cured`, or `H` in an unnamed urn.
    ///
    /// No two are equal: where the dot would be ambiguous, both names are quoted, as in `"a.b"."c"`.
    pub fn label(&self, outcome: usize) -> String {
        let name = self.outcome_name(outcome);
        let Some(urn) = &self.urns()[self.urn_of(outcome)].name else { return name.to_owned() };
        let label = format!("{urn}.{name}");
        let names_another = |(dot, _)| {
            dot != urn.len()
                && self.find_urn(&label[..dot]).and_then(|urn| self.find_outcome(urn, &label[dot + 1..])).is_some()
        };
        if urn.starts_with('"') || label.match_indices('.').any(names_another) {
            return format!("\"{}\".\"{}\"", urn.replace('"', "\"\""), name.replace('"', "\"\""));
        }
        label
    }

    /// Returns, for each urn, the equation that its weights sum to 1.
    pub fn simplex_constraints(&self) -> impl Iterator<Item = Constraint> + '_ {
        self.ranges().iter().map(|range| Constraint::equal(Term::sum_of(range.clone()), Rational::ONE.into()))
    }

    /// Checks that `weights` has one entry for each outcome.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::Length`] otherwise.
    pub fn check_world(&self, weights: &[Rational]) -> Result<(), SpaceError> {
        let (expected, actual) = (self.outcome_count(), weights.len());
        if actual == expected { Ok(()) } else { Err(SpaceError::Length { expected, actual }) }
    }

    /// Checks that all `outcomes` are in range.
    ///
    /// # Errors
    ///
    /// Returns [`SpaceError::NoSuchOutcome`] for the first that is not.
    pub fn check_outcomes(&self, outcomes: impl IntoIterator<Item = usize>) -> Result<(), SpaceError> {
        outcomes
            .into_iter()
            .find(|&outcome| outcome >= self.outcome_count())
            .map_or(Ok(()), |o| Err(SpaceError::NoSuchOutcome(o)))
    }

    /// Returns the minimum and maximum of `term` over all worlds.
    ///
    /// # Panics
    ///
    /// Panics if a variable of `term` is not an outcome.
    pub fn bound_term(&self, term: &Term) -> (Rational, Rational) {
        let (mut minimum, mut maximum) = (term.constant().clone(), term.constant().clone());
        for urn_coefficients in term.coefficients().chunk_by(|a, b| self.urn_of(a.0) == self.urn_of(b.0)) {
            let unmentioned = (urn_coefficients.len() < self.ranges()[self.urn_of(urn_coefficients[0].0)].len())
                .then_some(Rational::ZERO);
            let values = || urn_coefficients.iter().map(|(_, a)| a.clone()).chain(unmentioned.clone());
            minimum += values().min().unwrap_or_default();
            maximum += values().max().unwrap_or_default();
        }
        (minimum, maximum)
    }
}
