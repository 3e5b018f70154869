//! From a `plausibility` statement to a measure.

use std::sync::Arc;

use eikos_belief::{Constraint, Region, Space, Term};
use eikos_logic::{Names, Urns, Vocabulary, format_state};
use eikos_plausibility::Rational;
use eikos_plausibility::algebra::{Epsilon, Infinitesimal, Possibility, Probability, Rank, Ranking};
use eikos_plausibility::finite::{
    AnyMeasure, Credal, Lexicographic, Mass, MassRule, Polytope, Preference, Scale, Weighted,
};
use eikos_syntax::{Conditioning, Entries, Error, Formula, FormulaKind, Plausibility, Span, Statement};
use eikos_syntax::{StatementKind as S, Value};

use super::{Measures, error_at};
use crate::Settings;

/// A domain whose values have a syntax in scripts.
pub(super) trait ScriptDomain: Scale {
    const EXPECTED_FORM: &str;

    fn convert(value: &Value) -> Option<Self::Value>;

    fn read_value(&self, value: &Value, span: Span) -> Result<Self::Value, Error> {
        let value = Self::convert(value)
            .ok_or_else(|| Error::new(span, format_args!("the value must be {}", Self::EXPECTED_FORM)))?;
        self.check_value(&value).map(|()| value).map_err(error_at(span))
    }
}

impl ScriptDomain for Probability {
    const EXPECTED_FORM: &str = "a number from 0 to 1";

    fn convert(value: &Value) -> Option<Rational> {
        if let Value::Number(number) = value { Some(number.clone()) } else { None }
    }
}

impl ScriptDomain for Possibility {
    const EXPECTED_FORM: &str = Probability::EXPECTED_FORM;

    fn convert(value: &Value) -> Option<Rational> {
        Probability::convert(value)
    }
}

impl ScriptDomain for Ranking {
    const EXPECTED_FORM: &str = "a rank: a whole number from 0 to 4294967295, or `inf`";

    fn convert(value: &Value) -> Option<Rank> {
        match value {
            Value::Infinity => Some(Rank::INFINITE),
            value => Probability::convert(value)?.to_u64()?.try_into().ok().map(Rank::new),
        }
    }
}

impl ScriptDomain for Epsilon {
    const EXPECTED_FORM: &str = "a polynomial in `e`";

    fn convert(value: &Value) -> Option<Infinitesimal> {
        match value {
            Value::Polynomial(coefficients) => Some(coefficients.clone()),
            value => Probability::convert(value).map(|constant| vec![constant]),
        }
        .map(Infinitesimal::polynomial)
    }
}

impl Measures {
    pub(super) fn build_measure(
        &self,
        measure: &Plausibility,
        span: Span,
        settings: &Settings,
    ) -> Result<AnyMeasure, Error> {
        let states = self.states(span)?;
        let members = |lists: &[Entries<Rational>]| {
            self.check_memory_limit(lists.iter().map(Vec::len).sum(), span)?;
            lists.iter().map(|list| self.build_from_numbers(Probability, list, span)).collect::<Result<Vec<_>, _>>()
        };
        Ok(match measure {
            Plausibility::Probability(entries) => self.build_from_numbers(Probability, entries, span)?.into(),
            Plausibility::Possibility(entries) => {
                self.build_from_numbers(Possibility::default(), entries, span)?.into()
            }
            Plausibility::Ranking(entries) => self.build_weighted(&Ranking, entries, span)?.into(),
            Plausibility::Epsilon(entries) => self.build_weighted(&Epsilon, entries, span)?.into(),
            Plausibility::Mass(entries) => self.build_mass(entries, span)?.into(),
            Plausibility::Lexicographic(levels) => Lexicographic::new(members(levels)?).map_err(error_at(span))?.into(),
            Plausibility::Credal(listed) => Credal::listed(members(listed)?).map_err(error_at(span))?.into(),
            Plausibility::CredalWhere(formula) => {
                Polytope::check_size(states.state_count(), 0).map_err(error_at(span))?;
                Credal::constrained(states.state_count(), &self.resolve_constraints(formula, settings)?)
                    .map_err(error_at(formula.span))?
                    .into()
            }
            Plausibility::Preference(chains) => {
                let links = chains.iter().flat_map(|chain| chain.windows(2));
                self.check_memory_limit(2 * links.clone().count(), span)?;
                let pairs = links
                    .map(|pair| Ok((self.evaluate_event(&pair[0])?, self.evaluate_event(&pair[1])?)))
                    .collect::<Result<_, Error>>()?;
                Preference::new(states.state_count(), pairs, |state| format_state(states, state))
                    .map_err(error_at(span))?
                    .into()
            }
            Plausibility::SystemZ => self.rank_by_defaults(&self.defaults, span)?,
            _ => {
                return Err(Error::new(span, "this is a map on distributions, and this model has states").hint(
                    "choose from `probability`, `ranking`, `possibility`, `mass`, `lexicographic`, `credal`, \
                     `preference`, `epsilon` and `system_z`",
                ));
            }
        })
    }

    fn build_from_numbers<A: ScriptDomain>(
        &self,
        domain: A,
        entries: &Entries<Rational>,
        span: Span,
    ) -> Result<Weighted<A>, Error> {
        self.build_weighted(
            &domain,
            &entries.iter().map(|(formula, x)| (formula.clone(), Value::Number(x.clone()))).collect(),
            span,
        )
    }

    pub(super) fn build_weighted<A: ScriptDomain>(
        &self,
        domain: &A,
        entries: &Entries<Value>,
        span: Span,
    ) -> Result<Weighted<A>, Error> {
        let whole = entries.first().zip(entries.last()).map_or(span, |(first, last)| first.0.span.to(last.0.span));
        let entries = self.evaluate_entries(entries, |value, span| domain.read_value(value, span))?;
        Weighted::new(domain.clone(), self.states(span)?.state_count(), entries).map_err(|error| {
            Error::new(whole, error)
                .hint("each state takes the value of the first formula that it satisfies, and nothing is rescaled")
        })
    }

    pub(super) fn build_mass(&self, entries: &Entries<Rational>, span: Span) -> Result<Mass, Error> {
        let masses = self.evaluate_entries(entries, |mass, span| {
            Probability.check_value(mass).map(|()| mass.clone()).map_err(error_at(span))
        })?;
        Mass::new(self.states(span)?.state_count(), masses).map_err(error_at(span))
    }

    /// Resolves `formula` over an urn whose outcomes are the names, and then substitutes each name by the sum of its
    /// states.
    fn resolve_constraints(&self, formula: &Formula, settings: &Settings) -> Result<Vec<Constraint>, Error> {
        let span = formula.span;
        let declared = self.states(span)?.names().iter().filter_map(|name| match name.parse::<Formula>().ok()?.kind {
            FormulaKind::Name(name) => Some(name.as_str().to_owned()),
            _ => Some(name.clone()),
        });
        let (states, defined) = (self.states(span)?, self.names.sorted_names());
        let space = Space::single(declared.chain(defined.iter().map(|&name| name.into()))).map_err(error_at(span))?;
        let mut events: Vec<_> = states.names().iter().filter_map(|name| states.find_event(name)).collect();
        for name in defined {
            events.push(self.evaluate_event(&Formula { kind: FormulaKind::Name(name.into()), span })?);
        }
        let weights: Vec<_> = events.iter().map(|event| Term::sum_of(event.states())).collect();
        let tables = |formula: &Formula, space: &Space| settings.read_region(formula, space);
        let region = Urns::new(&space, &Names::default()).with_tables(&tables).resolve(formula)?.as_set();
        let linear = |part: &Region| match part.as_constant() {
            Some(holds) => Some(Constraint::at_most(Rational::from(i64::from(!holds)).into(), Term::default())),
            None => part
                .as_constraint()
                .map(|row| Constraint { term: row.term.substitute_variables(|name| weights.get(name)), ..row }),
        };
        region.and_then(|region| region.conjuncts().iter().map(linear).collect()).ok_or_else(|| {
            Error::new(span, "a credal set must be convex")
                .hint("join linear constraints with `and`; `or` and `!=` are not convex")
        })
    }

    /// Executes `conditioning` or `compare`, which apply to both the declared and the current measure.
    pub(super) fn configure(&mut self, statement: &Statement) -> Result<(), Error> {
        self.measure(statement.span)?;
        let configured =
            |measure: Option<&AnyMeasure>| measure.map(|measure| apply_setting(measure.clone(), statement)).transpose();
        let (prior, changed) = (configured(self.prior.get())?, configured(self.changed.as_ref())?);
        (self.prior, self.changed) = (prior.map(Into::into).unwrap_or_default(), changed);
        self.declarations.push(Arc::new(statement.clone()));
        Ok(())
    }
}

fn apply_setting(mut measure: AnyMeasure, statement: &Statement) -> Result<AnyMeasure, Error> {
    match (&statement.kind, &mut measure) {
        (S::Compare(chosen), AnyMeasure::Mass(mass)) => mass.order = *chosen,
        (S::Compare(chosen), AnyMeasure::Credal(credal)) => credal.order = Some(*chosen),
        (S::Conditioning(Conditioning::Dempster), AnyMeasure::Mass(mass)) => mass.rule = MassRule::Dempster,
        (S::Conditioning(Conditioning::FaginHalpern), AnyMeasure::Mass(mass)) => mass.rule = MassRule::FaginHalpern,
        (S::Conditioning(Conditioning::Minimum), AnyMeasure::Possibility(old)) => {
            *old = old.clone().with_rule(Possibility::Minimum)
        }
        (S::Conditioning(Conditioning::Product), AnyMeasure::Possibility(old)) => {
            *old = old.clone().with_rule(Possibility::Product)
        }
        (S::Compare(_), _) => {
            return Err(create_unsupported_error(statement, &measure, "it orders a `mass` or a `credal` set"));
        }
        _ => {
            let hint = "`possibility` takes `minimum` or `product`, and `mass` takes `dempster` or `fagin_halpern`";
            return Err(create_unsupported_error(statement, &measure, hint));
        }
    }
    Ok(measure)
}

pub(super) fn create_unsupported_error(statement: &Statement, measure: &AnyMeasure, hint: &str) -> Error {
    Error::new(statement.span, format_args!("this does not fit `plausibility {}`", measure.kind())).hint(hint)
}
