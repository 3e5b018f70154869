//! The parameters that `equations` declares.

use eikos_syntax::{Condition, Definition, Error, Formula, FormulaKind as F, Name, Statement, StatementKind as S};

use super::{ExecutionContext, Learning};
use crate::Settings;
use crate::table::{ProcessingTree, with_default_span};

/// Returns the path of each `equations` in `formula`.
fn list_paths(formula: &Formula) -> Vec<&Name> {
    let (mut pending, mut paths) = (vec![formula], Vec::new());
    while let Some(formula) = pending.pop() {
        match &formula.kind {
            F::Equations(path) => paths.push(path),
            F::Not(part) | F::Knows(part) | F::All(part) | F::Any(part) => pending.push(part),
            F::And(parts) | F::Or(parts) => pending.extend(parts.iter().rev()),
            F::Implies(left, right) | F::Iff(left, right) => pending.extend([&**right, &**left]),
            F::Plausibility(first, rest) => pending.extend(rest.iter().map(|link| &link.1).chain([&**first])),
            F::Believes(part, conditions) | F::After(conditions, part) => {
                pending.push(part);
                pending.extend(conditions.iter().filter_map(|condition| {
                    if let Condition::Formula(formula) = condition { Some(formula) } else { None }
                }));
            }
            _ => {}
        }
    }
    paths
}

impl Learning {
    /// Returns this with the parameters of the equations that `statement` reads, if any is not yet declared.
    pub(super) fn declare_equation_parameters(
        &self,
        statement: &Statement,
        settings: &Settings,
    ) -> Result<Option<Self>, Error> {
        let (S::Let(_, Definition::Formula(formula))
        | S::Announce(formula)
        | S::Check(formula)
        | S::Assert(formula)
        | S::Strength(formula)
        | S::AnytimeStrength(formula)
        | S::Fit(formula)
        | S::Test(formula)
        | S::BayesFactor(formula)) = &statement.kind
        else {
            return Ok(None);
        };
        let mut next: Option<Self> = None;
        for path in list_paths(formula) {
            let tree = ProcessingTree::read(&crate::files::resolve_path(&settings.base_directory, path.as_str()));
            let (tree, declared) =
                (tree.map_err(|error| with_default_span(error, path))?, &next.as_ref().unwrap_or(self).parameters);
            let missing = tree.parameters().iter().filter(|name| !declared.contains(name));
            let names: Vec<_> = missing.map(|name| Name::new(name, path.span)).collect();
            if !names.is_empty() {
                next.get_or_insert_with(|| self.clone())
                    .declare_parameters(&names, &ExecutionContext::new(settings, path.span))?;
            }
        }
        Ok(next)
    }
}
