//! What a table states about the urns that it declares: their variables and their order.

use std::ops::Range;

use eikos_belief::Space;
use eikos_syntax::{self as syntax, Error, Name, Span};

use super::Urns;

/// Urns that a table has declared. They all have the same outcomes.
#[derive(Clone, Debug)]
pub struct TableSchema {
    /// Their indices.
    pub urns: Range<usize>,
    /// `None` if the order of the urns is stated; else how to state it.
    pub urn_order_hint: Option<String>,
    /// The same for the order of their outcomes.
    pub outcome_order_hint: Option<String>,
    /// The columns that name the urns and the outcomes.
    pub variables: Vec<Variable>,
}

/// A column of a table whose value is determined by the urn, or by the outcome.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name of the column.
    pub name: String,
    /// Its values, in order.
    pub values: Vec<String>,
    /// Whether it names the urn, as a `by` column does.
    pub is_grouping: bool,
    /// The index of its value for each of the table's urns if it is grouping, and otherwise for each outcome of an urn.
    pub value_indices: Vec<usize>,
    /// `None` if the order of `values` is stated; else how to state it.
    pub order_hint: Option<String>,
}

/// A variable with its table.
#[derive(Clone, Copy)]
pub(super) struct VariableRef<'a> {
    pub table: &'a TableSchema,
    pub variable: &'a Variable,
}

impl VariableRef<'_> {
    /// Returns the index of the value at `outcome`, or `None` if that belongs to another table.
    pub fn get_value_index(self, space: &Space, outcome: usize) -> Option<usize> {
        let urn = Some(space.urn_of(outcome)).filter(|urn| self.table.urns.contains(urn))?;
        let index =
            if self.variable.is_grouping { urn - self.table.urns.start } else { outcome - space.ranges()[urn].start };
        self.variable.value_indices.get(index).copied()
    }

    pub fn find_value(self, value: &Name) -> Result<usize, Error> {
        let Variable { name, values, .. } = self.variable;
        values.iter().position(|known| known == value.as_str()).ok_or_else(|| {
            Error::new(value.span, format_args!("the variable `{name}` has no value `{value}`"))
                .choices(value.as_str(), values)
        })
    }
}

impl<'a> Urns<'a> {
    fn list_variables(&self) -> impl Iterator<Item = VariableRef<'a>> + use<'a> {
        self.schemas
            .iter()
            .flat_map(|table| table.variables.iter().map(move |variable| VariableRef { table, variable }))
    }

    pub(super) fn is_variable(&self, name: &Name) -> bool {
        self.list_variables().any(|known| known.variable.name == name.as_str())
    }

    pub(super) fn find_variable(&self, name: &Name) -> Result<VariableRef<'a>, Error> {
        let mut matches = self.list_variables().filter(|known| known.variable.name == name.as_str());
        match (matches.next(), matches.next()) {
            (Some(variable), None) => Ok(variable),
            (Some(_), Some(_)) => Err(Error::new(name.span, format_args!("several tables have a variable `{name}`"))
                .hint("name the urn and the outcome, as in w(urn.outcome)")),
            (None, _) => {
                let names: Vec<_> = self.list_variables().map(|known| &known.variable.name).collect();
                let error =
                    Error::new(name.span, format_args!("there is no variable `{name}`")).choices(name.as_str(), &names);
                let source = "the variables are the columns that `column` and `by` name (`--column` and `--by`)";
                Err(match &error.hint {
                    Some(hint) => error.clone().hint(format_args!("{hint}\n{source}")),
                    None => error.hint(source),
                })
            }
        }
    }

    /// Records that `shorthand` uses the order of the outcomes of `urn`, or without `urn` that of the urns.
    /// Fails if a table gave that order without stating it.
    pub(super) fn require_order(&mut self, shorthand: &str, urn: Option<usize>, span: Span) -> Result<(), Error> {
        let urns = self.space.urns();
        for table in self.schemas.iter().filter(|table| urn.is_none_or(|urn| table.urns.contains(&urn))) {
            let (kind, hint, names) = match urn {
                Some(urn) => ("outcomes", &table.outcome_order_hint, urns[urn].outcomes.clone()),
                None => ("urns", &table.urn_order_hint, urns.iter().filter_map(|urn| urn.name.clone()).collect()),
            };
            self.use_order(shorthand, (kind, names), hint.as_deref(), span)?;
        }
        Ok(())
    }

    /// Records that `shorthand` uses the order of `names`, which are of this `kind`. A `hint` means that it is unstated.
    pub(super) fn use_order(
        &mut self,
        shorthand: &str,
        (kind, names): (&str, Vec<String>),
        hint: Option<&str>,
        span: Span,
    ) -> Result<(), Error> {
        if let Some(hint) = hint {
            let names = syntax::format_list(names);
            let message = format_args!("`{shorthand}` needs an order of the {kind} {names}, and none is stated");
            return Err(Error::new(span, message).hint(hint));
        } else if !self.used_orders.contains(&names) {
            self.used_orders.push(names);
        }
        Ok(())
    }
}
