//! The plausibility function on some urns, in the separable form that the solvers take.

use crate::{Constraint, Map, Model, Rational, Region, Space, Term};
use eikos_solve::concave::{Objective, Program};
use eikos_space::{Cell, Polynomial};

/// The variables are the urns' outcomes in order, and then the total weight of each observed set.
pub(crate) struct Factors<'a> {
    /// The outcome of each of the first variables.
    pub outcomes: Vec<usize>,
    /// The variables of each urn.
    pub urns: Vec<std::ops::Range<usize>>,
    /// The outcomes of each of the later variables.
    pub sets: Vec<&'a [usize]>,
    pub objective: Objective,
    /// The factors that are not separable, with their powers.
    pub events: Vec<(&'a Polynomial, u64)>,
}

impl<'a> Factors<'a> {
    /// Collects the factors of `model` on `urn_indices`, which must be sorted and linked to no other urn by an event.
    pub fn new(model: &'a Model, urn_indices: &[usize]) -> Self {
        let (space, evidence) = (model.space(), model.evidence());
        let (mut outcomes, mut urns) = (Vec::new(), Vec::new());
        for &urn in urn_indices {
            let first = outcomes.len();
            outcomes.extend(space.ranges()[urn].clone());
            urns.push(first..outcomes.len());
        }
        let is_included =
            |set: &[usize]| set.first().is_some_and(|&o| urn_indices.binary_search(&space.urn_of(o)).is_ok());
        let (sets, set_counts): (Vec<_>, Vec<_>) = evidence.sets().filter(|(set, _)| is_included(set)).unzip();
        let outcome_counts = outcomes.iter().map(|&o| model.map().exponent(o) + Rational::from(evidence.count(o)));
        let counts = outcome_counts.chain(set_counts.into_iter().map(Rational::from)).collect();
        let entropies = urns.iter().filter(|_| matches!(model.map(), Map::Entropy)).map(|urn| urn.clone().collect());
        let events = evidence.events().filter(|(event, _)| is_included(&event.sets[0])).collect();
        Self {
            objective: Objective { counts, entropies: entropies.collect(), events: Vec::new() },
            outcomes,
            urns,
            sets,
            events,
        }
    }

    /// Moves the events into the objective, with a variable for each of their sets.
    pub fn with_events(mut self) -> Self {
        for (event, count) in std::mem::take(&mut self.events) {
            let mut variable = |set: &'a Vec<usize>| match (&set[..], self.sets.iter().position(|known| known == set)) {
                (&[outcome], _) => self.variable_of(outcome).unwrap_or_default(),
                (_, Some(index)) => self.outcomes.len() + index,
                (_, None) => {
                    self.sets.push(set);
                    self.objective.counts.push(Rational::ZERO);
                    self.objective.counts.len() - 1
                }
            };
            let sets = event.sets.iter().map(|set| vec![variable(set)]).collect();
            self.objective.events.push((Polynomial { sets, terms: event.terms.clone() }, count.into()));
        }
        self
    }

    /// Returns the variable of `outcome`, if it belongs to these urns.
    pub fn variable_of(&self, outcome: usize) -> Option<usize> {
        self.outcomes.binary_search(&outcome).ok()
    }

    /// Returns the outcomes whose total weight is `variable`.
    pub fn outcomes_of(&self, variable: usize) -> &[usize] {
        self.outcomes.get(variable).map_or_else(|| self.sets[variable - self.outcomes.len()], std::slice::from_ref)
    }

    /// Returns the program on `cell`, which must mention only these urns. The rows of the cell come first, and the
    /// coefficients of its hulls are the last variables.
    pub fn to_program(&self, space: &Space, cell: &Cell) -> Program {
        let (outcome_count, named_count) = (space.outcome_count(), self.objective.counts.len());
        let (rows, variable_count) = cell.to_linear_system(space);
        let variable =
            |i: usize| if i < outcome_count { self.variable_of(i) } else { Some(i - outcome_count + named_count) };
        let rows =
            rows.into_iter().map(|row| Constraint { term: row.term.rename_variables(variable), sense: row.sense });
        let mut program = Program { objective: self.objective.clone(), rows: rows.chain(self.equations()).collect() };
        program.objective.counts.resize(variable_count - outcome_count + named_count, Rational::ZERO);
        program
    }

    /// Returns the equations that each urn sums to 1, and then those that define the variable of each set.
    pub fn equations(&self) -> impl Iterator<Item = Constraint> + '_ {
        let urns = self.urns.iter().map(|urn| Constraint::equal(Term::sum_of(urn.clone()), Rational::ONE.into()));
        let total = |set: &[usize]| Term::sum_of(set.iter().filter_map(|&outcome| self.variable_of(outcome)));
        let sets = self.sets.iter().zip(self.outcomes.len()..);
        urns.chain(sets.map(move |(set, variable)| Constraint::equal(total(set), Term::variable(variable))))
    }
}

/// The sorted indices of some urns, and of the items about them.
type Group = (Vec<usize>, Vec<usize>);

/// Returns the sorted components of urns that `items` or observed events link, and the urns that none of those
/// mentions. Each item is a list of outcomes.
pub(crate) fn find_linked_groups(
    model: &Model,
    items: impl Iterator<Item = impl IntoIterator<Item = usize>>,
) -> (Vec<Group>, Vec<usize>) {
    let (space, urns) = (model.space(), model.space().urns().len());
    if urns == 1 {
        return (vec![(vec![0], (0..items.count()).collect())], Vec::new());
    }
    let mut links: Vec<Vec<usize>> =
        items.map(|outcomes| outcomes.into_iter().map(|outcome| space.urn_of(outcome)).collect()).collect();
    let (item_count, mut is_isolated) = (links.len(), vec![true; urns]);
    // An item without outcomes must still be evaluated in some component.
    links.iter_mut().filter(|link| link.is_empty()).for_each(|link| link.push(0));
    links.extend(
        model.evidence().events().map(|(event, _)| event.sets.iter().map(|set| space.urn_of(set[0])).collect()),
    );
    let split = |mut members: Vec<usize>| {
        let mentioned = members.iter().flat_map(|&member| &links[member]).copied();
        let mut urns: Vec<_> = mentioned.filter(|&urn| std::mem::take(&mut is_isolated[urn])).collect();
        urns.sort_unstable();
        members.retain(|&member| member < item_count);
        (urns, members)
    };
    let mut groups: Vec<_> = eikos_solve::find_connected_components(&links)
        .into_iter()
        .map(split)
        .filter(|group| !group.0.is_empty())
        .collect();
    groups.sort_unstable();
    (groups, (0..urns).filter(|&urn| is_isolated[urn]).collect())
}

/// Partitions all urns of `model` into the components that `items` and observed events link.
pub(crate) fn partition_urns(
    model: &Model,
    items: impl Iterator<Item = impl IntoIterator<Item = usize>>,
) -> Vec<Group> {
    let (mut groups, isolated_urns) = find_linked_groups(model, items);
    groups.extend(isolated_urns.into_iter().map(|urn| (vec![urn], Vec::new())));
    groups.sort();
    groups
}

/// Factorises `region` into regions on independent components of urns. The urns of `term` share one component.
pub(crate) fn factorise_region(model: &Model, region: &Region, term: &Term) -> Vec<(Vec<usize>, Region)> {
    let parts = region.conjuncts();
    if model.space().urns().len() == 1 {
        return vec![(vec![0], region.clone())];
    }
    let groups = partition_urns(model, parts.iter().map(Region::outcomes).chain([term.variables().collect()]));
    let gather = |items: Vec<usize>| Region::all(items.into_iter().filter_map(|item| parts.get(item).cloned()));
    groups.into_iter().map(|(urns, items)| (urns, gather(items))).collect()
}
