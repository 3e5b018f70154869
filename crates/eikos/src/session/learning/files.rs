//! `urns from` and `observe from`.

use std::sync::Arc;

use eikos_belief::{Evidence, Space};
use eikos_logic::{TableSchema, Variable};
use eikos_syntax::{Error, Layout, Name, Table};
use rustc_hash::FxHashMap;

use super::{ExecutionContext, Learning};
use crate::session::{Note, Session};
use crate::table::{Counts, Label, Request, create_urns, with_default_span};

impl Session {
    /// Records that the urns declared last are those of `counts`, so that a shorthand such as `increasing` is an error
    /// unless the table's order is stated, and otherwise notes the order that it uses.
    pub fn record_schema(&mut self, counts: &Counts) {
        self.learning.record_schema(counts);
    }
}

impl Learning {
    fn record_schema(&mut self, counts: &Counts) {
        Arc::make_mut(&mut self.schemas).push(TableSchema {
            urns: self.urns.len().saturating_sub(counts.urns.len().max(1))..self.urns.len(),
            urn_order_hint: counts.urn_order_hint.clone(),
            outcome_order_hint: counts.outcome_order_hint.clone(),
            variables: list_variables(counts),
        });
    }

    pub(super) fn declare_urns_from(&mut self, table: &Table, context: &ExecutionContext) -> Result<(), Error> {
        let counts = read_counts(table, &table.layout, context)?;
        let urns = create_urns(&counts, &Request::new(&table.layout))
            .map_err(|error| with_default_span(error, &table.path))?;
        self.declare_urns(urns, context)?;
        self.record_schema(&counts);
        self.last_table = Some(Arc::new((table.clone(), counts)));
        Ok(())
    }

    pub(super) fn observe_from(&mut self, table: &Table, context: &mut ExecutionContext) -> Result<(), Error> {
        let space = self.space(context.span)?;
        let counts = match self.last_table.as_deref() {
            Some((last, counts)) if last == table => counts.clone(),
            _ => {
                let mut layout = table.layout.clone();
                let declared = space.urns().iter().flat_map(|urn| urn.name.iter().chain(&urn.outcomes));
                let declared: rustc_hash::FxHashSet<&str> = declared.map(String::as_str).collect();
                layout.keep.extend(declared.into_iter().map(Name::from));
                read_counts(table, &layout, context)?
            }
        };
        let (evidence, outcomes) =
            create_evidence(&counts, space).map_err(|error| with_default_span(error, &table.path))?;
        let clusters = counts.groups.first().and_then(|group| group.clusters.as_ref()).map(|sums| {
            let mut clusters = self.copy_clusters();
            let cluster_counts = outcomes
                .iter()
                .map(|(index, &outcome)| (space.urn_of(outcome), sums.cluster_counts[index / counts.outcomes.len()]));
            FxHashMap::from_iter(cluster_counts).into_iter().for_each(|(urn, count)| clusters.add_clusters(urn, count));
            for (first, second, sum) in &sums.cross_products {
                outcomes
                    .get(first)
                    .zip(outcomes.get(second))
                    .into_iter()
                    .for_each(|(&i, &j)| clusters.add_cross_product(i, j, *sum));
            }
            Arc::new(clusters)
        });
        self.observe(&evidence, context)?;
        self.clusters = clusters.or(self.clusters.take());
        self.last_table = None;
        context.reply.notes.extend(counts.notes.into_iter().map(Note::Table));
        Ok(())
    }
}

/// The variables of the urns of `counts`, and then those of its outcomes.
fn list_variables(counts: &Counts) -> Vec<Variable> {
    let convert = |(variable, is_grouping): (&crate::table::Variable, bool)| {
        let crate::table::Variable { name, values, value_indices, order_hint } = variable.clone();
        Variable { name, values, is_grouping, value_indices, order_hint }
    };
    let urn_variables = counts.urn_variables.iter().map(|variable| (variable, true));
    urn_variables.chain(counts.outcome_variables.iter().map(|variable| (variable, false))).map(convert).collect()
}

fn read_counts(table: &Table, layout: &Layout, context: &ExecutionContext) -> Result<Counts, Error> {
    let path = context
        .settings
        .data
        .clone()
        .unwrap_or_else(|| crate::files::resolve_path(&context.settings.base_directory, table.path.as_str()));
    Request::new(layout).read(&[path]).map_err(|error| with_default_span(error, &table.path))
}

/// The draws of `counts`, and the outcome of `space` for each of the table's indices that has any.
fn create_evidence(counts: &Counts, space: &Space) -> Result<(Evidence, FxHashMap<usize, usize>), Error> {
    let find_urn = |label: &Label| {
        space.find_urn(&label.name).ok_or_else(|| {
            let error = label.create_error(format_args!("there is no urn `{}`", label.name));
            error
                .hint("declare it, or use `urns from`")
                .choices(&label.name, space.urns().iter().flat_map(|urn| &urn.name))
        })
    };
    let (mut evidence, mut outcomes) = (Evidence::default(), FxHashMap::default());
    for &(index, count) in counts.groups.iter().flat_map(|group| &group.counts) {
        let label = &counts.outcomes[index % counts.outcomes.len()];
        let urn = counts.urns.get(index / counts.outcomes.len()).map(find_urn).transpose()?;
        let outcome = match urn.or((space.urns().len() == 1).then_some(0)) {
            // Urns that differ in their outcomes leave zeros in a wide table.
            Some(urn) if count == 0 && space.urns().len() > 1 && space.find_outcome(urn, &label.name).is_none() => {
                continue;
            }
            Some(urn) => space.find_outcome(urn, &label.name).ok_or_else(|| {
                let error = label.create_error(format_args!("the outcome `{}` is not declared", label.name));
                error.choices(&label.name, &space.urns()[urn].outcomes)
            })?,
            None => eikos_logic::find_label(space, &label.name, Default::default())
                .map_err(|error| label.create_error(error).hint("say which column names the urn, with `by`"))?,
        };
        evidence.add_draws(outcome, count).map_err(|error| label.create_error(error))?;
        outcomes.extend((count > 0).then_some((index, outcome)));
    }
    Ok((evidence, outcomes))
}
