//! Maximisation over a convex cell, on one connected component of urns.

use crate::cache::Cache;
use crate::factors::Factors;
use crate::{Constraint, Model, Region, Term, UndecidedReason};
use eikos_solve::concave::{Optimum, SolveStatus};
use eikos_space::Cell;
use std::sync::Arc;

/// Keyed by urns, constraints and hull addresses. A subproblem owns its hulls, so those addresses are not reused.
pub(crate) type SubproblemCache = Cache<(Vec<usize>, Vec<Constraint>, Vec<Address>), SubproblemStatus>;

/// Unlike bare integers, lists of these are compared without `memcmp`, which is slow on an empty list.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Address(usize);

/// The result of maximising over a cell.
#[derive(Clone, Debug)]
pub(crate) enum SubproblemStatus<T = Arc<Subproblem>> {
    /// The closure of the cell is empty.
    Infeasible,
    /// Every world of the cell has plausibility 0.
    ZeroObjective,
    /// The supremum is at this point of the closure.
    Optimal(T),
    /// There are two local maxima of nearly equal value, inside and outside this half-space.
    Branch(Region),
}

/// A factor of the plausibility: a power of the total weight of some outcomes, or one outcome's share of an entropy.
#[derive(Clone, Debug)]
pub(crate) struct Feature {
    pub variable: usize,
    pub outcomes: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Subproblem {
    /// The outcome of each of the first variables.
    pub outcomes: Vec<usize>,
    pub features: Vec<Feature>,
    /// Its constraints are the first rows of the program.
    pub cell: Cell,
    pub optimum: Optimum,
}

impl Subproblem {
    /// Maximises over `cell` on `urns`, through `cache`.
    pub fn maximise_cached(
        model: &Model,
        cache: &SubproblemCache,
        urns: Vec<usize>,
        cell: Cell,
    ) -> Result<SubproblemStatus, UndecidedReason> {
        let outcomes: usize = urns.iter().map(|&urn| model.space().ranges()[urn].len()).sum();
        let hulls = cell.hulls.iter().map(|hull| Address(Arc::as_ptr(hull).addr())).collect();
        let weight =
            outcomes + cell.constraints.len() + cell.hulls.iter().map(|hull| hull.vertex_count()).sum::<usize>();
        let key = (urns, cell.constraints.clone(), hulls);
        cache.get_or_compute(key, weight, |(urns, ..)| Self::maximise(model, urns, cell))
    }

    /// Maximises over `cell` on `urns`.
    pub fn maximise(model: &Model, urns: &[usize], cell: Cell) -> Result<SubproblemStatus, UndecidedReason> {
        let factors = Factors::new(model, urns).with_events();
        let nonlinear = factors.objective.nonlinear_variable_mask().into_iter().enumerate().filter(|&(_, is)| is);
        let features = nonlinear
            .map(|(variable, _)| Feature { variable, outcomes: factors.outcomes_of(variable).to_vec() })
            .collect();
        let program = factors.to_program(model.space(), &cell);
        Ok(match program.maximise()? {
            SolveStatus::Infeasible => SubproblemStatus::Infeasible,
            SolveStatus::ZeroObjective => SubproblemStatus::ZeroObjective,
            SolveStatus::Branch(variable, value) => SubproblemStatus::Branch(
                Constraint::at_most(Term::sum_of(factors.outcomes_of(variable).iter().copied()), value.into()).into(),
            ),
            SolveStatus::Optimal(optimum) => SubproblemStatus::Optimal(Arc::new(Self {
                outcomes: factors.outcomes,
                features,
                cell,
                optimum: *optimum,
            })),
        })
    }

    /// Restricts `term` to the outcomes of this subproblem, rewrites it over the variables, and drops its constant.
    pub fn to_local_term(&self, term: &Term) -> Term {
        let coefficients =
            term.coefficients().iter().filter_map(|(o, a)| Some((self.outcomes.binary_search(o).ok()?, a.clone())));
        Term::new(coefficients, Default::default())
    }

    /// Rewrites `term`, which is over the variables of this subproblem, over outcomes.
    pub fn to_global_term(&self, term: &Term) -> Term {
        let outcomes_of = |i: usize| match self.outcomes.get(i) {
            Some(outcome) => std::slice::from_ref(outcome),
            None => self
                .features
                .binary_search_by_key(&i, |feature| feature.variable)
                .map_or(&[][..], |index| &self.features[index].outcomes),
        };
        let coefficients =
            term.coefficients().iter().flat_map(|(i, a)| outcomes_of(*i).iter().map(|&outcome| (outcome, a.clone())));
        Term::new(coefficients, term.constant().clone())
    }
}
