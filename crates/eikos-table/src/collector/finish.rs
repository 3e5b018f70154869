//! Checks, orders and names what has been collected.

use eikos_text::{Error, format_list};

use super::crossing::{Crossed, create_variable};
use super::{Collector, UrnKey};
use crate::aggregates;
use crate::counts::{Counts, Group, Label, Variable};
use crate::error::create_error;
use crate::labels::{Ranking, invert_permutation};
use crate::spelling::normalize;
use crate::tally::MAX_KEYS;

/// The maximum of urns × outcomes that a table may declare.
pub const MAX_WEIGHTS: usize = 1_000_000;

/// The maximum number of counts that are searched for a margin. Larger tables are not written by hand.
const MAX_MARGIN_CELLS: usize = 100_000;

const LIMIT_HINT: &str = "is one of the columns an identifier or a measurement?";

/// Moves each item to its rank.
fn permute<T>(items: Vec<T>, ranks: &[usize]) -> Vec<T> {
    let mut ranked = Vec::from_iter(ranks.iter().zip(items));
    ranked.sort_unstable_by_key(|entry| entry.0);
    ranked.into_iter().map(|entry| entry.1).collect()
}

/// The rank of each urn, how to state their order if nothing does, and their variables.
type UrnRanking = (Vec<usize>, Option<String>, Vec<Variable>);

impl Collector<'_> {
    /// The counts of all the files, which messages call `files`.
    pub fn finish(mut self, files: &str) -> Result<Counts, Error> {
        let options = self.options;
        self.list_labels().try_for_each(|labels| labels.check_minus_sign(options))?;
        let last_file = self.last_file.clone().unwrap_or_default();
        for labels in self.crossed_outcomes.columns.iter_mut().chain([&mut self.outcomes]) {
            labels.add_unseen_categories(options, &last_file);
        }
        self.check_size(files)?;
        self.check_margins()?;
        let (Crossed { labels: outcomes, ranks: outcome_ranks, variables: outcome_variables }, outcome_order_hint) =
            self.finish_outcomes()?;
        let (urn_ranks, urn_order_hint, urn_variables) = self.rank_urns()?;
        let urns = self.name_urns(&urn_ranks)?;
        let Crossed { labels: group_labels, ranks: group_ranks, .. } = self.groups.finish("data set", options)?;
        let names = permute(group_labels, &group_ranks).into_iter().map(|label| Some(label.name));
        let mut groups = Vec::from_iter(names.map(|name| Group { name, ..Group::default() }));
        groups.resize(groups.len().max(1), Group::default());
        let get_group_rank = |group: usize| group_ranks.get(group).map_or(0, |&rank| rank);
        for ([group, urn, outcome], count) in self.counts {
            groups[get_group_rank(group)]
                .counts
                .push((urn_ranks[urn] * outcome_ranks.len() + outcome_ranks[outcome], count));
        }
        groups.iter_mut().for_each(|group| group.counts.sort_unstable());
        let clusters = self.clusters.finish(options.layout.cluster.is_some(), &urn_ranks, &outcome_ranks);
        for (group, sums) in clusters.map_err(|error| error.describe(options).locate(files, 0))? {
            groups[get_group_rank(group)].clusters = Some(sums);
        }
        let (outcomes, notes) = (permute(outcomes, &outcome_ranks), self.notes.into_notes());
        Ok(Counts {
            urns,
            outcomes,
            urn_order_hint,
            outcome_order_hint,
            groups,
            urn_variables,
            outcome_variables,
            notes,
        })
    }

    fn check_size(&self, files: &str) -> Result<(), Error> {
        let (filters, group_count) = (&self.options.layout.filters, self.groups.count_seen());
        let (urn_count, outcome_count) =
            (self.urns.len(), self.outcomes.list.len().max(self.crossed_outcomes.count_all()));
        let weight_count = urn_count.saturating_mul(outcome_count);
        Err(if self.counts.is_empty() && !filters.is_empty() {
            let filters = format_list(filters.iter().map(|(column, value)| format!("{column} = {value}")));
            create_error(format_args!("no row of {files} has {filters}")).hint("check how the file spells the value")
        } else if self.counts.is_empty() && self.notes.skipped > 0 {
            create_error(format_args!("every row of {files} has an empty or missing cell in a column that is used"))
        } else if self.counts.is_empty() {
            create_error(format_args!("there are no draws in {files}"))
        } else if weight_count > MAX_WEIGHTS {
            let message =
                format!("{urn_count} urns of {outcome_count} outcomes exceed the limit of {MAX_WEIGHTS} weights");
            create_error(message).hint(LIMIT_HINT)
        } else if group_count.saturating_mul(weight_count) > 4 * MAX_KEYS {
            let message = format!(
                "{group_count} data sets of {weight_count} weights exceed the limit of {} in all",
                4 * MAX_KEYS
            );
            create_error(message).hint(LIMIT_HINT)
        } else {
            return Ok(());
        })
    }

    fn check_margins(&self) -> Result<(), Error> {
        let layout = self.options.layout;
        if !layout.wide && layout.count.is_none() && layout.binomial.is_none() || self.counts.len() > MAX_MARGIN_CELLS {
            return Ok(());
        }
        let (crossed, keys) = (&self.crossed_outcomes.columns, self.crossed_outcomes.list_keys());
        let to_cell = |(&[group, urn, outcome], &count): (&[usize; 3], &u64)| {
            ([&[group][..], keys.get(outcome).copied().unwrap_or(&[outcome]), &self.urns[urn].parts].concat(), count)
        };
        let cells = Vec::from_iter(self.counts.iter().map(to_cell));
        let outcome_columns = if crossed.is_empty() { std::slice::from_ref(&self.outcomes) } else { crossed };
        // The columns of a wide table have been checked by its plan.
        let mut axes = (1..).zip(outcome_columns.iter().chain(&self.parts)).skip(usize::from(layout.wide));
        axes.try_for_each(|(axis, labels)| aggregates::check_margin(&cells, axis, &labels.list, self.options))
    }

    /// The outcomes, and how to state their order if nothing does.
    fn finish_outcomes(&mut self) -> Result<(Crossed, Option<String>), Error> {
        let options = self.options;
        if !self.crossed_outcomes.columns.is_empty() {
            self.crossed_outcomes.complete();
            let crossed = self.crossed_outcomes.finish("outcome", options)?;
            let hint = crossed.variables.iter().find_map(|variable| variable.order_hint.clone());
            return Ok((crossed, hint));
        }
        let listed = Vec::from_iter(options.layout.outcomes.iter().map(|name| normalize(name.as_str()).into_owned()));
        let Ranking { mut ranks, is_stated } = self.outcomes.rank(&listed, options)?;
        if options.layout.binomial.is_some() && !is_stated {
            ranks.sort_unstable();
        }
        let order = self.outcomes.column_name.as_ref().map(|column| format!("{} or ", options.suggest_order(column)));
        let hint = format!(
            "list them all, lowest first, with {}{}",
            order.unwrap_or_default(),
            options.suggest("outcomes", "")
        );
        let ranking = Ranking { ranks, is_stated };
        let variable =
            create_variable(&self.outcomes, &ranking, invert_permutation(&ranking.ranks).into_iter(), options);
        let labels = std::mem::take(&mut self.outcomes.list);
        Ok((
            Crossed { labels, ranks: ranking.ranks, variables: Vec::from_iter(variable) },
            (!is_stated).then_some(hint),
        ))
    }

    /// The first column varies slowest.
    fn rank_urns(&self) -> Result<UrnRanking, Error> {
        let options = self.options;
        let rankings = self.parts.iter().map(|part| part.rank(&[], options)).collect::<Result<Vec<_>, _>>()?;
        let get_rank = |(position, &part): (usize, &usize)| rankings.get(position).map_or(part, |r| r.ranks[part]);
        let mut indices = Vec::from_iter(0..self.urns.len());
        indices.sort_by_cached_key(|&urn| Vec::from_iter(self.urns[urn].parts.iter().enumerate().map(get_rank)));
        let to_variable = |(position, (labels, ranking)): (usize, _)| {
            create_variable(labels, ranking, indices.iter().map(|&urn| self.urns[urn].parts[position]), options)
        };
        let variables: Vec<_> = self.parts.iter().zip(&rankings).enumerate().filter_map(to_variable).collect();
        let hint = match variables.iter().find_map(|variable| variable.order_hint.clone()) {
            None if self.parts.is_empty() && self.urns.len() > 1 => {
                Some("number the rows in a column of their own, or list the weights, as in increasing(w(\"1\".yes), w(\"2\".yes))".into())
            }
            hint => hint,
        };
        Ok((invert_permutation(&indices), hint, variables))
    }

    fn name_urns(&self, ranks: &[usize]) -> Result<Vec<Label>, Error> {
        if self.urns.len() == 1 && self.parts.is_empty() {
            return Ok(Vec::new());
        }
        let to_label = |UrnKey { parts, file, row }: &UrnKey| {
            let values = parts.iter().zip(&self.parts).map(|(&index, part)| part.list[index].name.as_str());
            let name = if self.parts.is_empty() { parts[0].to_string() } else { Vec::from_iter(values).join("_") };
            Label { name, file: file.clone(), row: *row }
        };
        let (urns, mut names) = (Vec::from_iter(self.urns.iter().map(to_label)), rustc_hash::FxHashSet::default());
        if let Some(urn) = urns.iter().find(|urn| self.parts.len() > 1 && !names.insert(&urn.name)) {
            return Err(urn.create_error(format_args!("two combinations of values both name the urn `{}`", urn.name)));
        }
        Ok(permute(urns, ranks))
    }
}
