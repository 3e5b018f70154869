//! Announcement, combination and belief change.

use eikos_plausibility::finite::{AnyMeasure, MassRule, Plausibility, Weighted};
use eikos_syntax::{Entries, Error, Formula, Statement, StatementKind as S};
use eikos_update::change::{self, Graded};

use super::build::{ScriptDomain, create_unsupported_error};
use super::{Measures, error_at};

impl Measures {
    pub(super) fn apply_change(&self, statement: &Statement) -> Result<AnyMeasure, Error> {
        let (span, measure) = (statement.span, self.measure(statement.span)?);
        let is_graded = matches!(statement.kind, S::Revise(_) | S::Update(_) | S::Spohn(..));
        Ok(match (&statement.kind, measure) {
            (S::Announce(formula), _) => self.condition_on(formula)?,
            (S::Combine(entries), AnyMeasure::Mass(mass)) => {
                mass.combine(&self.build_mass(entries, span)?).map_err(error_at(span))?.into()
            }
            (S::Combine(_), _) => {
                return Err(create_unsupported_error(
                    statement,
                    measure,
                    "Dempster's rule combines a `mass` with another",
                ));
            }
            (_, AnyMeasure::Ranking(ranking)) => self.apply_graded_change(ranking, statement)?.into(),
            (_, AnyMeasure::Possibility(possibility)) => self.apply_graded_change(possibility, statement)?.into(),
            _ if is_graded => {
                return Err(create_unsupported_error(
                    statement,
                    measure,
                    "it needs a `ranking` or a `possibility`; `announce` fits any measure",
                ));
            }
            (_, AnyMeasure::Probability(probability)) => self.apply_weighted_change(probability, statement)?.into(),
            (_, AnyMeasure::Epsilon(epsilon)) => self.apply_weighted_change(epsilon, statement)?.into(),
            _ => {
                let hint =
                    "it needs a `probability`, `ranking`, `possibility` or `epsilon`; `announce` fits any measure";
                return Err(create_unsupported_error(statement, measure, hint));
            }
        })
    }

    /// Returns the measure conditioned on `formula`, or an error that says why that is undefined.
    pub(super) fn condition_on(&self, formula: &Formula) -> Result<AnyMeasure, Error> {
        let (event, measure) = (self.evaluate_event(formula)?, self.measure(formula.span)?);
        measure.given(&event).map_err(error_at(formula.span))?.ok_or_else(|| {
            let (cause, hint) = match measure {
                _ if !event.intersects(measure.remaining_states()) => {
                    ("no state is left in which it holds", "it may contradict itself or an earlier announcement")
                }
                AnyMeasure::Mass(mass) if mass.rule == MassRule::FaginHalpern => {
                    ("its belief is 0", "`conditioning dempster` needs only that its plausibility is not")
                }
                _ => (
                    "the measure rules it out",
                    "a `ranking`, `lexicographic` or `epsilon` measure can make it very unlikely instead",
                ),
            };
            Error::new(formula.span, format_args!("one cannot condition on this: {cause}")).hint(hint)
        })
    }

    fn apply_graded_change<A: ScriptDomain + Graded>(
        &self,
        measure: &Weighted<A>,
        statement: &Statement,
    ) -> Result<Weighted<A>, Error> {
        let span = statement.span;
        match &statement.kind {
            S::Revise(formula) => change::revise(measure, &self.evaluate_event(formula)?),
            S::Update(formula) => change::update(measure, self.states(span)?, &self.evaluate_event(formula)?),
            S::Spohn(formula, firmness) => {
                change::spohn(measure, &self.evaluate_event(formula)?, measure.domain().read_value(firmness, span)?)
            }
            _ => return self.apply_weighted_change(measure, statement),
        }
        .map_err(error_at(span))
    }

    fn apply_weighted_change<A: ScriptDomain>(
        &self,
        measure: &Weighted<A>,
        statement: &Statement,
    ) -> Result<Weighted<A>, Error> {
        let domain = measure.domain();
        let values = |entries: &Entries<_>| {
            // Each entry can split each set of equally plausible states.
            let cells = measure.values().cells().len().saturating_mul(entries.len());
            self.check_memory_limit(cells.min(self.states(statement.span)?.state_count()), statement.span)?;
            self.evaluate_entries(entries, |value, span| domain.read_value(value, span))
        };
        match &statement.kind {
            S::Jeffrey(cells) => change::jeffrey(measure, &values(cells)?),
            S::Report(likelihood) => change::report(measure, &values(likelihood)?),
            S::Step(rows) => {
                change::step(measure, &self.evaluate_entries(rows, |row, span| self.build_weighted(domain, row, span))?)
            }
            _ => Ok(measure.clone()),
        }
        .map_err(error_at(statement.span))
    }
}
