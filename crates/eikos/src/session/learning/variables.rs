//! The `variable` statement, and the cells in which a table departs from independence.

use std::sync::Arc;

use eikos_belief::Evidence;
use eikos_logic::{Crosstab, TableSchema, Variable};
use eikos_syntax::{Association, Error, Formula, FormulaKind, Name, Term, VariableDeclaration};
use rustc_hash::FxHashMap;

use super::{ExecutionContext, Learning};
use crate::session::{Residual, Session};

/// The maximum number of cells that are listed.
const MAX_RESIDUALS: usize = 10;
/// A cell is listed if its adjusted residual is at least this, or is the greatest.
const MIN_RESIDUAL: f64 = 2.0;

impl Session {
    /// Returns one term for each value of the `*` in `term`, or just `term` if it has none.
    pub(crate) fn expand_term(&self, term: &Term) -> Result<Vec<Term>, Error> {
        self.learning
            .with_vocabulary(&mut ExecutionContext::new(&self.settings, term.span), |urns| urns.expand_term(term))
    }
}

/// Returns Haberman's adjusted residual of each cell of `crosstab` that can vary.
fn compute_residuals(crosstab: &Crosstab, evidence: &Evidence) -> Vec<Residual> {
    let size = crosstab.table.column_count;
    let counts = Vec::from_iter(
        crosstab
            .table
            .entries
            .iter()
            .map(|cell| cell.iter().map(|&outcome| evidence.count(outcome) as f64).sum::<f64>()),
    );
    let row_totals: Vec<f64> = counts.chunks(size).map(|row| row.iter().sum()).collect();
    let column_totals: Vec<f64> = (0..size).map(|column| counts[column..].iter().step_by(size).sum()).collect();
    let total: f64 = row_totals.iter().sum();
    let to_residual = |(index, &observed): (usize, &f64)| {
        let (row, column) = (index / size, index % size);
        let expected = row_totals[row] * column_totals[column] / total;
        let adjusted = (observed - expected)
            / (expected * (1.0 - row_totals[row] / total) * (1.0 - column_totals[column] / total)).sqrt();
        let labels =
            [&crosstab.row_labels[row], &crosstab.column_labels[column]].into_iter().chain(&crosstab.stratum_labels);
        // Of two columns, the second only mirrors the first.
        (adjusted.is_finite() && (size > 2 || adjusted > 0.0)).then(|| Residual {
            cell: labels.cloned().collect(),
            observed,
            expected,
            adjusted,
        })
    };
    counts.iter().enumerate().filter_map(to_residual).collect()
}

/// Returns true if `formula` says that some tables are independent, and nothing else.
fn is_independence(formula: &Formula) -> bool {
    match &formula.kind {
        FormulaKind::Association(association, _) => *association == Association::Independent,
        FormulaKind::All(body) => is_independence(body),
        FormulaKind::And(parts) => parts.iter().all(is_independence),
        _ => formula.reinterpret_predicate().is_some_and(|call| is_independence(&call)),
    }
}

impl Learning {
    pub(super) fn declare_variable(
        &mut self,
        declaration: &VariableDeclaration,
        context: &ExecutionContext,
    ) -> Result<(), Error> {
        let (space, VariableDeclaration { name, values, is_grouping, assignments }) =
            (self.space(context.span)?, declaration);
        let (outcome_count, urns) = (space.ranges()[0].len(), 0..space.urns().len());
        let (kind, expected) = if *is_grouping { ("urn", urns.len()) } else { ("outcome of an urn", outcome_count) };
        let indices: FxHashMap<_, _> =
            values.iter().enumerate().map(|(index, value)| (value.as_str(), index)).collect();
        if self.schemas.iter().flat_map(|schema| &schema.variables).any(|known| known.name == name.as_str()) {
            return Err(Error::new(name.span, format_args!("the variable `{name}` is declared twice")));
        } else if indices.len() < values.len() {
            return Err(Error::new(context.span, format_args!("`{name}` lists a value twice")));
        } else if !is_grouping && space.ranges().iter().any(|urn| urn.len() != outcome_count) {
            return Err(Error::new(
                context.span,
                "a variable of the outcomes needs urns that all have as many outcomes",
            ));
        } else if assignments.len() != expected {
            let message = format_args!(
                "`{name}` needs {expected} values after `for`, one for each {kind}, and has {}",
                assignments.len()
            );
            return Err(Error::new(context.span, message));
        }
        let find_index = |value: &Name| {
            let error = || Error::new(value.span, format_args!("`{value}` is not among the values of `{name}`"));
            indices
                .get(value.as_str())
                .copied()
                .ok_or_else(|| error().choices(value.as_str(), values.iter().map(Name::as_str)))
        };
        let variable = Variable {
            name: name.as_str().into(),
            values: values.iter().map(|value| value.as_str().into()).collect(),
            is_grouping: *is_grouping,
            value_indices: assignments.iter().map(find_index).collect::<Result<_, _>>()?,
            order_hint: None,
        };
        let schemas = Arc::make_mut(&mut self.schemas);
        match schemas.iter_mut().find(|schema| schema.urns == urns) {
            Some(schema) => schema.variables.push(variable),
            None => schemas.push(TableSchema {
                urns,
                urn_order_hint: None,
                outcome_order_hint: None,
                variables: vec![variable],
            }),
        }
        Ok(())
    }

    /// Returns the tables that `formula` calls independent, if it says nothing else. Resolving it gave `resolved`.
    pub(super) fn select_crosstabs(&self, formula: &Formula, resolved: Vec<Crosstab>) -> Option<Arc<[Crosstab]>> {
        match &formula.kind {
            FormulaKind::Name(name) => self.crosstabs.get(name.as_str()).cloned(),
            _ => is_independence(formula).then(|| resolved.into()),
        }
    }
}

/// Returns the cells of `crosstabs` that depart most from independence, the furthest first.
pub(super) fn list_departures(crosstabs: &[Crosstab], evidence: &Evidence) -> Vec<Residual> {
    let mut residuals: Vec<_> = crosstabs.iter().flat_map(|crosstab| compute_residuals(crosstab, evidence)).collect();
    residuals.sort_by(|a, b| b.adjusted.abs().total_cmp(&a.adjusted.abs()));
    residuals.truncate(
        residuals.partition_point(|residual| residual.adjusted.abs() >= MIN_RESIDUAL).clamp(1, MAX_RESIDUALS),
    );
    residuals
}
