//! The regions that tables of numbers describe.

use std::path::Path;

use eikos_belief::{Rational, Region, Relation, Space, Term};
use eikos_logic::find_label;
use eikos_space::{Sense, TableBuilder};
use eikos_syntax::{Error, Formula, FormulaKind, Span};

use super::{NumberRow, NumberTable, is_same_name, with_default_span};
use crate::files;

/// Reads the region of a `constraints`, `mixture`, `near` or `equations` formula, whose path is relative to `base_directory`.
///
/// # Errors
///
/// If `formula` is of another kind, or its table cannot be read or does not fit `space`.
pub fn read_region(formula: &Formula, space: &Space, base_directory: &Path) -> Result<Region, Error> {
    if let FormulaKind::Equations(path) = &formula.kind {
        let tree = super::ProcessingTree::read(&files::resolve_path(base_directory, path.as_str()));
        return tree.and_then(|tree| tree.to_region(space)).map_err(|error| with_default_span(error, path));
    }
    let (FormulaKind::Constraints(path) | FormulaKind::Mixture(path) | FormulaKind::Near { path, .. }) = &formula.kind
    else {
        return Err(Error::new(formula.span, "this formula names no table"));
    };
    let region =
        NumberTable::read(&files::resolve_path(base_directory, path.as_str())).and_then(|table| match &formula.kind {
            FormulaKind::Near { by, .. } if by.is_negative() => {
                Err(Error::new(formula.span, "a distance cannot be negative"))
            }
            FormulaKind::Near { by, normalised, .. } => read_near(&table, space, by, *normalised),
            FormulaKind::Mixture(_) => read_mixture(&table, space),
            _ => read_constraints(&table, space),
        });
    region.map_err(|error| with_default_span(error, path))
}

/// The outcome that each of these columns is headed by. A column of words that names no outcome is dropped.
fn resolve_outcomes(table: &NumberTable, columns: &mut Vec<(usize, &str)>, space: &Space) -> Result<Vec<usize>, Error> {
    let (mut outcomes, mut seen) = (Vec::new(), vec![false; space.outcome_count()]);
    for (column, name) in std::mem::take(columns) {
        let resolved = find_label(space, name, Span::default()).or_else(|error| {
            let mut matches = (0..space.outcome_count()).filter(|&outcome| is_same_name(&space.label(outcome), name));
            matches
                .next()
                .filter(|_| matches.next().is_none())
                .ok_or_else(|| Error { hint: error.hint.clone(), ..table.create_error(error) })
        });
        if resolved.is_err() && table.holds_words(column) {
            continue;
        }
        let outcome = resolved?;
        if std::mem::replace(&mut seen[outcome], true) {
            return Err(table.create_error(format_args!("`{name}` heads two columns")));
        }
        columns.push((column, name));
        outcomes.push(outcome);
    }
    if outcomes.is_empty() {
        return Err(table.create_error("no column is headed by an outcome"));
    }
    Ok(outcomes)
}

fn read_constraints(table: &NumberTable, space: &Space) -> Result<Region, Error> {
    let mut columns = table.list_columns();
    let parse_relation = |(index, &(column, name)): (usize, &(usize, &str))| match name {
        "<=" | "≤" => Some((index, column, Sense::LessOrEqual, false)),
        ">=" | "≥" => Some((index, column, Sense::LessOrEqual, true)),
        "<" => Some((index, column, Sense::Less, false)),
        ">" => Some((index, column, Sense::Less, true)),
        "=" => Some((index, column, Sense::Equal, false)),
        _ => None,
    };
    let Some((index, bounds, sense, is_reversed)) = columns.iter().enumerate().rev().find_map(parse_relation) else {
        return Err(table.create_error("no column holds the bounds").hint("head the last one `<=`, `<` or `=`"));
    };
    columns.remove(index);
    let mut builder = TableBuilder::new(resolve_outcomes(table, &mut columns, space)?, sense);
    let cells: Vec<_> = columns.iter().map(|column| column.0).chain([bounds]).collect();
    let mut entries = vec![Rational::ZERO; cells.len()];
    table.map_rows(|row| {
        row.parse_numbers(&cells, &mut entries)?;
        if is_reversed {
            entries.iter_mut().for_each(|entry| *entry = -&*entry);
        }
        builder.push(&entries[..columns.len()], &entries[columns.len()]);
        Ok(())
    })?;
    Ok(builder.finish())
}

fn parse_weight(row: &NumberRow, column: usize) -> Result<Rational, Error> {
    Some(row.parse_number(column)?)
        .filter(|weight| !weight.is_negative())
        .ok_or_else(|| row.create_error("a weight is negative"))
}

/// The sum of these weights in each urn, and how many there are.
fn sum_by_urn<'a>(space: &Space, weights: impl Iterator<Item = (usize, &'a Rational)>) -> Vec<(Rational, usize)> {
    let mut totals = vec![(Rational::ZERO, 0); space.urns().len()];
    for (outcome, weight) in weights {
        let total = &mut totals[space.urn_of(outcome)];
        *total = (&total.0 + weight, total.1 + 1);
    }
    totals
}

fn read_mixture(table: &NumberTable, space: &Space) -> Result<Region, Error> {
    let mut columns = table.list_columns();
    let outcomes = resolve_outcomes(table, &mut columns, space)?;
    let vertices = table.map_rows(|row| {
        let vertex = columns.iter().map(|&(column, _)| parse_weight(row, column)).collect::<Result<Vec<_>, _>>()?;
        for ((sum, listed), urn) in
            sum_by_urn(space, outcomes.iter().copied().zip(&vertex)).into_iter().zip(space.ranges())
        {
            if sum > Rational::ONE || listed == urn.len() && !sum.is_one() {
                let error = row.create_error(format_args!("the weights of an urn sum to {sum}, not 1"));
                return Err(error.hint("write a third as 1/3, or leave out one outcome of each urn"));
            }
        }
        Ok(vertex)
    })?;
    Ok(Region::hull(outcomes, vertices))
}

fn read_near(table: &NumberTable, space: &Space, by: &Rational, normalised: bool) -> Result<Region, Error> {
    let mut columns = table.list_columns();
    // Words after the weights are remarks. Words before them could be the outcomes.
    while columns.len() > 2 && columns.pop_if(|(column, _)| table.holds_words(*column)).is_some() {}
    let [(names, _), (values, _)] = columns[..] else {
        return Err(table.create_error("`near` needs two columns: an outcome, and its weight"));
    };
    if table.has_numeric_header(values) {
        return Err(table
            .create_error("this row is data, where the header is needed")
            .hint("put `outcome,weight` above it"));
    }
    let mut seen = vec![false; space.outcome_count()];
    let weights = table.map_rows(|row| {
        let name = row.get_text(names);
        let outcome = find_label(space, &name, Span::default())
            .map_err(|error| Error { hint: error.hint.clone(), ..row.create_error(error) })?;
        if std::mem::replace(&mut seen[outcome], true) {
            return Err(row.create_error(format_args!("`{name}` is listed twice")));
        }
        Ok((outcome, parse_weight(row, values)?))
    })?;
    let totals = sum_by_urn(space, weights.iter().map(|(outcome, weight)| (*outcome, weight)));
    for ((sum, listed), urn) in totals.iter().zip(space.ranges()).filter(|(total, _)| total.1 > 0) {
        if let Some(absent) = urn.clone().find(|&outcome| !seen[outcome]) {
            return Err(table
                .create_error(format_args!("`{}` has no row", space.label(absent)))
                .hint("list it, with 0 if need be"));
        }
        if sum.is_zero() || !normalised && (sum - Rational::ONE).abs() > by * Rational::from(*listed) {
            let error =
                table.create_error(format_args!("the weights of an urn sum to {sum}, so no distribution is near them"));
            return Err(error.hint("`normalised` rescales counts or percentages"));
        }
    }
    Ok(Region::all(weights.into_iter().flat_map(|(outcome, weight)| {
        let centre = if normalised { weight / &totals[space.urn_of(outcome)].0 } else { weight };
        let bound = |relation, value: Rational| Region::compare(Term::variable(outcome), relation, value.into());
        [bound(Relation::GreaterOrEqual, &centre - by), bound(Relation::LessOrEqual, &centre + by)]
    })))
}
