//! An analysis of a table.

use eikos_syntax::{Association, Error, Name, StatementKind, VariableDeclaration};

use super::{Analysis, DataSet};
use crate::table::{Counts, Group, Request, Variable, create_urns};

impl Analysis {
    /// The declarations of the table's variables, if a question names any.
    pub(super) fn list_variable_declarations(&self) -> Vec<StatementKind> {
        let Some(table) = &self.table else { return Vec::new() };
        let formulas =
            self.questions.assumptions.iter().chain(&self.questions.hypotheses).map(|source| source.value.to_string());
        let text = Vec::from_iter(formulas.chain(self.questions.terms.iter().map(|source| source.value.to_string())))
            .join("\n");
        // The printer puts a variable before ` =`, or after the bracket of a function of two variables.
        let is_named = |variable: &Variable| {
            let name = Name::from(variable.name.as_str());
            let functions = Association::BY_NAME.iter().map(|entry| entry.0).chain(["kappa"]);
            functions
                .map(|function| format!("{function}({name},"))
                .chain([format!("{name} = ")])
                .any(|usage| text.contains(&usage))
        };
        let variables = table
            .urn_variables
            .iter()
            .map(|variable| (variable, true))
            .chain(table.outcome_variables.iter().map(|variable| (variable, false)));
        let declare = |(Variable { name, values, value_indices, .. }, is_grouping): (&Variable, bool)| {
            let values = Vec::from_iter(values.iter().map(|value| Name::from(value.as_str())));
            let assignments = value_indices.iter().map(|&index| values[index].clone()).collect();
            StatementKind::Variable(Box::new(VariableDeclaration {
                name: name.as_str().into(),
                values,
                is_grouping,
                assignments,
            }))
        };
        if variables.clone().any(|(variable, _)| is_named(variable)) {
            variables.map(declare).collect()
        } else {
            Vec::new()
        }
    }

    /// An analysis of the `counts` that `request` has read.
    ///
    /// # Errors
    /// If the table has only one outcome, and no other is declared.
    pub fn from_table(mut counts: Counts, request: &Request) -> Result<Self, Error> {
        let urns = create_urns(&counts, request)?;
        let create_data_set = |Group { name, counts, clusters, .. }| {
            let (cluster_counts, cross_products) =
                clusters.map(|sums| (sums.cluster_counts, sums.cross_products)).unwrap_or_default();
            DataSet { name, counts, cluster_counts, cross_products }
        };
        let data_sets = counts.groups.drain(..).map(create_data_set).collect();
        let inferred = counts.outcomes.iter().filter(|outcome| outcome.row > 0 && request.layout.binomial.is_none());
        let inferred_outcomes = inferred.map(|outcome| outcome.name.clone()).collect();
        Ok(Self { inferred_outcomes, table: Some(counts), ..Self::new(urns, data_sets) })
    }
}
