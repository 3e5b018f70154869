//! Hypotheses and terms about the table of two variables.

use std::collections::BTreeMap;

use eikos_belief::{FactoredPolynomial, NonlinearAtom, Ratio, Region, Relation, Term, WeightTable};
use eikos_syntax::{Association, Error, EventKind, Name, Outcome, Span, VariablePair, format_list};

use super::Urns;
use super::events::Selector;
use super::schema::VariableRef;
use super::terms::locate_error;

/// The table of two variables in one stratum.
#[derive(Clone, Debug)]
pub struct Crosstab {
    /// The event of each row, such as `hair = black`.
    pub row_labels: Vec<String>,
    /// The event of each column.
    pub column_labels: Vec<String>,
    /// The value of each variable that the strata are formed by.
    pub stratum_labels: Vec<String>,
    /// The outcomes of each cell.
    pub table: WeightTable,
}

impl Crosstab {
    fn rows(&self) -> impl Iterator<Item = &[Vec<usize>]> {
        self.table.entries.chunks(self.table.column_count)
    }

    /// Returns the total weight of the cells that `includes` accepts by row and column.
    fn sum_cells(&self, includes: impl Fn(usize, usize) -> bool) -> Term {
        let (size, cells) = (self.table.column_count, self.table.entries.iter().enumerate());
        Term::sum_of(
            cells.filter(|(index, _)| includes(index / size, index % size)).flat_map(|(_, cell)| cell.iter().copied()),
        )
    }
}

fn format_value(variable: VariableRef, index: usize) -> String {
    let [name, value] =
        [&variable.variable.name, &variable.variable.values[index]].map(|text| Name::from(text.as_str()));
    format!("{name} = {value}")
}

impl Urns<'_> {
    /// Returns the table of `pair` in each stratum. If one variable names the urn, it gives the rows.
    ///
    /// With `is_square`, the columns are in the order of the rows.
    fn build_crosstabs(&self, pair: &VariablePair, is_square: bool, span: Span) -> Result<Vec<Crosstab>, Error> {
        let (mut rows, mut columns) =
            (self.find_variable(&pair.variables[0])?, self.find_variable(&pair.variables[1])?);
        if columns.variable.is_grouping {
            std::mem::swap(&mut rows, &mut columns);
        }
        validate_pair(rows, columns, is_square, span)?;
        let (mut strata, mut filters) = (Vec::new(), Vec::new());
        for event in &pair.conditions {
            match &event.kind {
                EventKind::Value(name, None) => strata.push(self.find_variable(name)?),
                EventKind::Outcome(Outcome { urn: None, name })
                    if self.is_variable(name) || !self.has_outcome_named(name.as_str()) =>
                {
                    strata.push(self.find_variable(name)?);
                }
                _ => filters.push(self.resolve_selector(event)?),
            }
        }
        let (space, filter, values) =
            (self.space, Selector::And(filters), [rows, columns].map(|axis| &axis.variable.values));
        let find_column = |(index, value): (usize, &String)| {
            values[0].iter().position(|other| other == value).filter(|_| is_square).unwrap_or(index)
        };
        let column_indices: Vec<_> = values[1].iter().enumerate().map(find_column).collect();
        let mut tables = BTreeMap::<Vec<usize>, BTreeMap<usize, Vec<Vec<usize>>>>::new();
        for outcome in (0..space.outcome_count()).filter(|&outcome| filter.contains(space, outcome)) {
            let get_index = |variable: &VariableRef| variable.get_value_index(space, outcome);
            if let (Some(row), Some(column), Some(stratum)) =
                (get_index(&rows), get_index(&columns), strata.iter().map(get_index).collect())
            {
                let cells =
                    tables.entry(stratum).or_default().entry(row).or_insert_with(|| vec![Vec::new(); values[1].len()]);
                cells[column_indices[column]].push(outcome);
            }
        }
        if tables.is_empty() {
            return Err(Error::new(span, "no outcome of any urn satisfies this condition"));
        }
        let column_axis = if is_square { rows } else { columns };
        let to_crosstab = |(stratum, cells): (Vec<usize>, BTreeMap<usize, Vec<Vec<usize>>>)| {
            let crosstab = Crosstab {
                row_labels: cells.keys().map(|&row| format_value(rows, row)).collect(),
                column_labels: (0..values[1].len()).map(|column| format_value(column_axis, column)).collect(),
                stratum_labels: strata
                    .iter()
                    .zip(stratum)
                    .map(|(&variable, index)| format_value(variable, index))
                    .collect(),
                table: WeightTable { column_count: values[1].len(), entries: cells.into_values().flatten().collect() },
            };
            let cell_count = if rows.variable.is_grouping { values[1].len() } else { crosstab.table.entries.len() };
            for outcomes in crosstab.table.entries.chunks(cell_count).map(<[_]>::concat) {
                if outcomes.iter().any(|&outcome| space.urn_of(outcome) != space.urn_of(outcomes[0])) {
                    return Err(self.create_unfixed_urn_error(&outcomes, span));
                }
            }
            if is_square
                && crosstab.table.entries.iter().filter(|cell| !cell.is_empty()).count() < values[1].len().pow(2)
            {
                return Err(Error::new(span, "the condition leaves a table that is not square"));
            }
            Ok(crosstab)
        };
        tables.into_iter().map(to_crosstab).collect()
    }

    pub(super) fn resolve_association(
        &mut self,
        association: Association,
        pair: &VariablePair,
        span: Span,
    ) -> Result<Region, Error> {
        let crosstabs = self.build_crosstabs(pair, association != Association::Independent, span)?;
        let equate = |left: Term, right: Term| Region::compare(left, Relation::Equal, right);
        let mut conjuncts = Vec::new();
        for crosstab in &crosstabs {
            let size = crosstab.table.column_count;
            let get_cell =
                |row: usize, column: usize| Term::sum_of(crosstab.table.entries[row * size + column].iter().copied());
            let is_whole_urn = |row: &[Vec<usize>]| {
                let outcomes = row.concat();
                self.space.ranges()[self.space.urn_of(outcomes[0])].len() == outcomes.len()
            };
            match association {
                // The last equation of each of these follows from the others.
                Association::SameMargins => conjuncts.extend((1..size).map(|index| {
                    equate(
                        crosstab.sum_cells(|row, _| row == index - 1),
                        crosstab.sum_cells(|_, column| column == index - 1),
                    )
                })),
                Association::Independent if crosstab.rows().all(is_whole_urn) => {
                    let cells =
                        (1..crosstab.row_labels.len()).flat_map(|row| (1..size).map(move |column| (row, column - 1)));
                    conjuncts
                        .extend(cells.map(|(row, column)| equate(get_cell(row - 1, column), get_cell(row, column))));
                }
                Association::Independent if size < 2 || crosstab.row_labels.len() < 2 => {}
                Association::Independent => conjuncts.push(NonlinearAtom::Independence(crosstab.table.clone()).into()),
                Association::Symmetric => {
                    let cells = (0..size).flat_map(|row| (row + 1..size).map(move |column| (row, column)));
                    conjuncts.extend(cells.map(|(row, column)| equate(get_cell(row, column), get_cell(column, row))));
                }
            }
        }
        if association == Association::Independent {
            self.independent_crosstabs.extend(crosstabs);
        }
        Ok(Region::all(conjuncts))
    }

    /// Cohen's κ: 1 − (disagreement) / (disagreement expected from the margins).
    pub(super) fn build_kappa(&self, pair: &VariablePair, span: Span) -> Result<Ratio, Error> {
        let [crosstab] = &self.build_crosstabs(pair, true, span)?[..] else {
            return Err(Error::new(span, "`kappa` is one term, and this condition has several strata")
                .hint("give each variable after `|` a value, or `*`"));
        };
        let multiply = |left: Term, right: Term| FactoredPolynomial::from(left).multiply(&right.into());
        // As a sum of products of weights, the denominator is visibly non-negative.
        let products = (0..crosstab.table.column_count).map(|index| {
            multiply(crosstab.sum_cells(|row, _| row == index), crosstab.sum_cells(|_, column| column != index))
        });
        let build = || {
            let expected = FactoredPolynomial::sum(products.collect::<Result<Vec<_>, _>>()?)?;
            let observed = multiply(crosstab.sum_cells(|row, column| row != column), crosstab.sum_cells(|_, _| true))?;
            Ratio::new(self.space, FactoredPolynomial::sum([expected.clone(), -observed])?, expected)
        };
        build().map_err(|error| locate_error(span, error))
    }
}

fn validate_pair(rows: VariableRef, columns: VariableRef, is_square: bool, span: Span) -> Result<(), Error> {
    let (first, second) = (&rows.variable.name, &columns.variable.name);
    let (row_values, column_values) = (&rows.variable.values, &columns.variable.values);
    Err(if first == second {
        Error::new(span, format_args!("a table needs two variables, and both are `{first}`"))
    } else if rows.table.urns != columns.table.urns {
        Error::new(span, format_args!("`{first}` and `{second}` are variables of different tables"))
    } else if columns.variable.is_grouping || is_square && rows.variable.is_grouping {
        Error::new(span, format_args!("`{first}` names the urns, so it has no joint distribution with `{second}`"))
            .hint(format_args!("read both as outcomes, with `column {first}, {second}` (`--column {first},{second}`)"))
    } else if is_square
        && (row_values.len() != column_values.len() || row_values.iter().any(|value| !column_values.contains(value)))
    {
        let (row_values, column_values) = (format_list(row_values), format_list(column_values));
        Error::new(
            span,
            format_args!(
                "the table is not square: `{first}` has the values {row_values}, and `{second}` has {column_values}"
            ),
        )
        .hint("list all the values of a column, seen or not, with `order column = a, b` (`--order column=a,b`)")
    } else {
        return Ok(());
    })
}
