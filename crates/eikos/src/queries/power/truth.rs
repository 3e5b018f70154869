//! The world that a planned study draws from.

use std::str::FromStr;

use eikos_belief::{Rational, Space, Urn, World};
use eikos_syntax::{Error, Span, Term, TermKind};

use crate::analysis::Analysis;

/// How far from 1 an urn's weights may sum, having been rounded. They are then rescaled.
const SUM_TOLERANCE: f64 = 0.011;

/// Urns with their true weights.
pub struct Truth {
    pub(super) analysis: Analysis,
    /// In proportion to the weights, within each urn.
    pub(super) weights: Vec<Rational>,
}

/// An urn's name unless it is the only one, an outcome, and its weight.
type Entry = (Option<String>, String, Rational);

fn create_error(message: impl std::fmt::Display) -> Error {
    Error::new(Span::default(), message)
}

/// The entries that `label` stands for: `urn.outcome` is itself, and an urn's name is its rate of `yes`.
fn expand_label(label: &str, value: Rational) -> Vec<Entry> {
    let outcome = format!("w({label})").parse::<Term>().ok().and_then(|term| match term.kind {
        TermKind::Weight(outcome) => Some(outcome),
        _ => None,
    });
    // A dose such as 0.5 names an urn.
    match outcome.filter(|_| label.parse::<f64>().is_err()).and_then(|outcome| Some((outcome.urn?, outcome.name))) {
        Some((urn, name)) => vec![(Some(urn.as_str().into()), name.as_str().into(), value)],
        None => vec![
            (Some(label.into()), "yes".into(), value.clone()),
            (Some(label.into()), "no".into(), Rational::ONE - value),
        ],
    }
}

impl Truth {
    /// The shares of the first data set of `pilot`.
    pub fn from_pilot(pilot: Analysis) -> Self {
        let mut weights = vec![Rational::ZERO; pilot.urns().iter().map(|urn| urn.outcomes.len()).sum()];
        for &(outcome, count) in pilot.data_sets().iter().take(1).flat_map(|data_set| &data_set.counts) {
            weights.get_mut(outcome).into_iter().for_each(|weight| *weight = count.into());
        }
        Self { analysis: pilot, weights }
    }

    /// The urns and their outcomes are in the order of `entries`. Each urn has weights, or else whole counts.
    fn from_entries(entries: Vec<Entry>) -> Result<Self, Error> {
        let mut urns: Vec<(Urn, Vec<Rational>)> = Vec::new();
        for (name, outcome, weight) in entries {
            if weight.is_negative() {
                let urn = name.map(|name| format!("{name}.")).unwrap_or_default();
                return Err(create_error(format_args!(
                    "the weight of `{urn}{outcome}` must be in 0..=1, got {weight}"
                )));
            }
            let index = urns.iter().rposition(|(urn, _)| urn.name == name).unwrap_or(urns.len());
            urns.extend((index == urns.len()).then(|| (Urn { name, outcomes: Vec::new() }, Vec::new())));
            urns[index].0.outcomes.push(outcome);
            urns[index].1.push(weight);
        }
        for (urn, weights) in &urns {
            let sum = weights.iter().sum::<Rational>().to_f64();
            if (sum - 1.0).abs() > SUM_TOLERANCE && !weights.iter().all(Rational::is_integer) {
                let name = urn.name.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
                return Err(
                    create_error(format_args!("the weights{name} must sum to 1, got {sum}")).hint("list every outcome")
                );
            }
        }
        let (urns, weights): (Vec<_>, Vec<_>) = urns.into_iter().unzip();
        Ok(Self { analysis: Analysis::new(urns, Vec::new()), weights: weights.concat() })
    }

    /// Reads a table whose first column holds labels, in one of four forms: an urn and its rate; a column named
    /// `outcome` and a weight; an urn, an outcome and a weight; or an urn and a column of weights for each outcome.
    ///
    /// # Errors
    /// If the file has none of those forms, or an urn's weights do not sum to 1.
    #[cfg(feature = "files")]
    pub fn read(path: &std::path::Path) -> Result<Self, Error> {
        let table = eikos_table::NumberTable::read(path)?;
        let hint = "for pilot data, say how to count them, as for `eikos learn`";
        let is_outcome = |name: &str| name.eq_ignore_ascii_case("outcome");
        let columns = table.list_columns();
        if columns.len() < 2 || columns.last().is_some_and(|&(column, _)| table.holds_words(column)) {
            return Err(table.create_error("a table of true weights needs labels first and numbers last").hint(hint));
        }
        let rows = table.map_rows(|row| {
            let label = row.get_text(columns[0].0);
            Ok(match columns[..] {
                [(_, name), (value, _)] if is_outcome(name) && !label.contains('.') => {
                    vec![(None, label, row.parse_number(value)?)]
                }
                [_, (value, _)] => expand_label(&label, row.parse_number(value)?),
                [_, (outcome, name), (value, _)] if is_outcome(name) || table.holds_words(outcome) => {
                    vec![(Some(label), row.get_text(outcome), row.parse_number(value)?)]
                }
                _ => {
                    let create_entry = |&(column, name): &(usize, &str)| {
                        Ok((Some(label.clone()), name.into(), row.parse_number(column)?))
                    };
                    columns[1..].iter().map(create_entry).collect::<Result<_, Error>>()?
                }
            })
        })?;
        Self::from_entries(rows.concat()).map_err(|error| if error.hint.is_none() { error.hint(hint) } else { error })
    }
}

/// Parses `a=0.10,b=0.12`, which are rates of `yes`, or `die.1=1/2,die.2=1/2`.
impl FromStr for Truth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse_item = |item: &str| {
            let invalid = || {
                create_error(format_args!("`{}` is not a name, `=` and a number", item.trim()))
                    .hint("write a=0.10,b=0.12")
            };
            let (label, value) =
                item.rsplit_once('=').filter(|(label, _)| !label.trim().is_empty()).ok_or_else(invalid)?;
            Ok(expand_label(label.trim(), value.trim().parse().map_err(|_| invalid())?))
        };
        Self::from_entries(text.split(',').map(parse_item).collect::<Result<Vec<_>, Error>>()?.concat())
    }
}

/// The world whose weights are in proportion to `weights` within each urn.
pub(super) fn normalise(space: &Space, mut weights: Vec<Rational>) -> Result<World, Error> {
    for outcomes in space.ranges() {
        let sum: Rational = weights[outcomes.clone()].iter().sum();
        if sum.is_zero() {
            return Err(create_error(format_args!(
                "the urn of `{}` has no weight or count",
                space.label(outcomes.start)
            )));
        }
        weights[outcomes.clone()].iter_mut().for_each(|weight| *weight = &*weight / &sum);
    }
    World::new(space, weights).map_err(create_error)
}
