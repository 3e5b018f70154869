//! The optimum of a convex cell.

use super::Continuum;
use super::subproblem::{Subproblem, SubproblemStatus};
use crate::factors::find_linked_groups;
use crate::{Constraint, Map, Model, Number, Rational, Term, UndecidedReason};
use eikos_num::{Enclosure, Field, Interval, Verdict};
use eikos_space::{Cell, Hull, Sense, SignOracle};
use std::cmp::Ordering;
use std::sync::Arc;

/// The rational world that stands in for an optimum has weights with this denominator, or one of at most these bits.
const NEARBY_DENOMINATOR: i64 = 1 << 40;
const MAX_SIMPLE_BITS: u64 = 20;

/// A maximiser over the closure of a cell, as one subproblem for each connected component of urns.
#[derive(Debug)]
pub(crate) struct CellOptimum {
    pub subproblems: Vec<Arc<Subproblem>>,
    /// For each outcome, the index of its subproblem and its variable there.
    pub locations: Vec<(usize, usize)>,
    bounds: Vec<Interval>,
    /// An enclosure of ln pla.
    log_plausibility: std::sync::OnceLock<Interval>,
}

impl Continuum<'_> {
    /// Maximises over the constraints and hulls that `cell` has imposed.
    pub(super) fn maximise_cell(&self, cell: &Cell) -> Result<SubproblemStatus<Arc<CellOptimum>>, UndecidedReason> {
        let rows = cell.constraints.iter().map(|row| Vec::from_iter(row.term.variables()));
        let (groups, isolated_urns) =
            find_linked_groups(self.model, rows.chain(cell.hulls.iter().map(|hull| hull.outcomes().to_vec())));
        let solve = |(urns, items): (_, Vec<usize>)| {
            let (rows, hulls) = items.split_at(items.partition_point(|&item| item < cell.constraints.len()));
            let mut constraints: Vec<_> = rows.iter().map(|&row| cell.constraints[row].closure()).collect();
            constraints.dedup();
            let hulls = hulls.iter().map(|&hull| cell.hulls[hull - cell.constraints.len()].clone()).collect();
            Subproblem::maximise_cached(
                self.model,
                &self.evidence_cache.subproblems,
                urns,
                Cell { constraints, hulls, regions: Vec::new() },
            )
        };
        let mut subproblems = Vec::with_capacity(groups.len() + isolated_urns.len());
        let mut is_zero = self.model.evidence().sets().any(|(set, _)| set.is_empty());
        for status in groups
            .into_iter()
            .map(solve)
            .chain(isolated_urns.into_iter().map(|urn| self.maximise_unconstrained_urn(urn)))
        {
            match status? {
                SubproblemStatus::Infeasible => return Ok(SubproblemStatus::Infeasible),
                SubproblemStatus::ZeroObjective => is_zero = true,
                SubproblemStatus::Branch(half_space) => return Ok(SubproblemStatus::Branch(half_space)),
                SubproblemStatus::Optimal(subproblem) => subproblems.push(subproblem),
            }
        }
        subproblems.sort_by_key(|subproblem| subproblem.outcomes[0]);
        Ok(if is_zero {
            SubproblemStatus::ZeroObjective
        } else {
            SubproblemStatus::Optimal(Arc::new(CellOptimum::new(self.model.space().outcome_count(), subproblems)))
        })
    }

    /// Maximises over `urn` alone. Small counts recur across data sets, so their results go in the model's cache.
    fn maximise_unconstrained_urn(&self, urn: usize) -> Result<SubproblemStatus, UndecidedReason> {
        let (space, evidence) = (self.model.space(), self.model.evidence());
        let solve = || {
            let counts: Vec<_> = space.ranges()[urn].clone().map(|outcome| evidence.count(outcome)).collect();
            let is_small = counts.len() <= 4 && counts.iter().all(|&count| count <= 100);
            let subproblem = || Subproblem::maximise(self.model, &[urn], Cell::default());
            // Only rational results are shared. The width of an enclosure would depend on earlier queries.
            if is_small && evidence.is_fully_observed() && matches!(self.model.map(), Map::Uniform) {
                self.model_cache.urns.get_or_compute((urn, counts), 4, |_| subproblem())
            } else {
                subproblem()
            }
        };
        let urns = self.evidence_cache.urns.get_or_init(|| space.urns().iter().map(|_| Default::default()).collect());
        urns[urn].get_or_init(solve).clone()
    }
}

impl CellOptimum {
    fn new(size: usize, subproblems: Vec<Arc<Subproblem>>) -> Self {
        let mut locations = vec![(0, 0); size];
        for (index, subproblem) in subproblems.iter().enumerate() {
            subproblem
                .outcomes
                .iter()
                .enumerate()
                .for_each(|(variable, &outcome)| locations[outcome] = (index, variable));
        }
        let bounds = locations
            .iter()
            .map(|&(subproblem, variable)| subproblems[subproblem].optimum.bounds()[variable])
            .collect();
        Self { subproblems, locations, bounds, log_plausibility: Default::default() }
    }

    /// Encloses ln pla at the optimum.
    pub fn log_plausibility(&self) -> Interval {
        *self.log_plausibility.get_or_init(|| {
            Interval::sum(self.subproblems.iter().map(|subproblem| subproblem.optimum.objective_value()))
        })
    }

    /// Returns true if the maximiser is proved unique.
    pub fn is_unique(&self) -> bool {
        self.subproblems.iter().all(|subproblem| subproblem.optimum.is_unique())
    }

    /// Returns true if the plausibility is log-concave.
    pub fn is_concave(&self) -> bool {
        self.subproblems.iter().all(|subproblem| subproblem.optimum.program().objective.events.is_empty())
    }

    /// Returns the weights, exactly where they are proved rational.
    pub fn compute_weights(&self) -> Result<Vec<Number>, UndecidedReason> {
        let coordinates = self
            .subproblems
            .iter()
            .map(|subproblem| subproblem.optimum.compute_coordinates(subproblem.outcomes.len()))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(self.locations.iter().map(|&(subproblem, variable)| coordinates[subproblem][variable].clone()).collect())
    }

    /// Returns the `f64` enclosures of the weights, if each has twelve digits.
    pub fn enclosed_weights(&self) -> Option<Vec<Number>> {
        self.bounds.iter().map(|&x| (x == Interval::ZERO || x.has_relative_width(1e-12)).then(|| x.into())).collect()
    }

    /// Returns the active constraints of the cell, including the equalities.
    pub fn active_constraints(&self) -> Vec<Constraint> {
        let of_part = |subproblem: &Arc<Subproblem>| {
            let (rows, active) =
                (&subproblem.cell.constraints, Vec::from_iter(subproblem.optimum.active_inequalities()));
            let is_active = |&(index, _): &(usize, &Constraint)| {
                subproblem.optimum.program().rows[index].sense == Sense::Equal || active.binary_search(&index).is_ok()
            };
            Vec::from_iter(rows.iter().enumerate().filter(is_active).map(|(_, row)| row.clone()))
        };
        self.subproblems.iter().flat_map(of_part).collect()
    }

    /// Returns true if the closure of its cell contains `point`.
    pub fn cell_contains(&self, point: &impl SignOracle) -> Result<bool, UndecidedReason> {
        let cells = || self.subproblems.iter().map(|subproblem| &subproblem.cell);
        let constraints = cells().flat_map(|cell| &cell.constraints).map(|row| point.satisfies(row));
        let hulls = cells().flat_map(|cell| &cell.hulls).map(|hull| point.is_in_hull(hull));
        Verdict::all(constraints.chain(hulls)).into_result()
    }

    /// Returns the subproblems that `term` mentions.
    fn subproblems_of(&self, term: &Term) -> Vec<&Arc<Subproblem>> {
        let mut subproblems: Vec<_> = term.variables().map(|outcome| self.locations[outcome].0).collect();
        subproblems.sort_unstable();
        subproblems.dedup();
        subproblems.into_iter().map(|subproblem| &self.subproblems[subproblem]).collect()
    }

    /// Returns the optimum as a sign oracle.
    pub fn to_oracle<'a>(&'a self, continuum: &'a Continuum) -> OptimumOracle<'a> {
        OptimumOracle {
            maximise_cell: self,
            model: continuum.model,
            continuum,
            perturbations: Vec::new(),
            bounds: None,
        }
    }
}

/// A sign oracle for a cell optimum, or for another maximiser that differs only in unobserved weights.
pub(crate) struct OptimumOracle<'a> {
    maximise_cell: &'a CellOptimum,
    model: &'a Model,
    continuum: &'a Continuum<'a>,
    /// The weight of each changed outcome: a term evaluated at the optimum, and the coefficient of an infinitesimal.
    perturbations: Vec<Option<(Term, Rational)>>,
    bounds: Option<Vec<Interval>>,
}

impl OptimumOracle<'_> {
    /// Returns the sign of `term` at the unperturbed optimum.
    fn sign_at_optimum(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        let constant = Term::from(term.constant().clone());
        let subproblems = self.maximise_cell.subproblems_of(term);
        if let [subproblem] = subproblems[..] {
            return subproblem.optimum.sign_of(&(subproblem.to_local_term(term) + constant));
        }
        let remainder = subproblems.iter().fold(constant, |sum, subproblem| {
            sum + subproblem.to_global_term(&subproblem.optimum.simplify_term(&subproblem.to_local_term(term)))
        });
        let linked = self.maximise_cell.subproblems_of(&remainder);
        match remainder.evaluate(&self.maximise_cell.bounds, 0) {
            _ if remainder.is_constant() => return Ok(remainder.constant().sign()),
            value if value.lower() > 0.0 || value.upper() < 0.0 => return Ok(value.midpoint().total_cmp(&0.0)),
            _ => {}
        }
        // The remainder is over observed weights, which all maximisers share. Solving its subproblems jointly can
        // reveal a symmetry between them.
        let mut urns: Vec<_> =
            linked.iter().flat_map(|subproblem| &subproblem.outcomes).map(|&o| self.model.space().urn_of(o)).collect();
        urns.sort_unstable();
        urns.dedup();
        let mut cell = Cell::default();
        for subproblem in linked {
            cell.add_constraints(subproblem.cell.constraints.iter().cloned());
            cell.hulls.extend(subproblem.cell.hulls.iter().cloned());
        }
        match Subproblem::maximise_cached(self.model, &self.continuum.evidence_cache.subproblems, urns, cell)? {
            SubproblemStatus::Optimal(joint) => {
                joint.optimum.sign_of(&(joint.to_local_term(&remainder) + Term::from(remainder.constant().clone())))
            }
            _ => Err(UndecidedReason::UnprovedTie),
        }
    }

    /// Returns a maximiser that also satisfies the strict constraints of `cell`, or `None` if there is none.
    pub fn move_into_cell(mut self, cell: &Cell) -> Result<Option<Self>, UndecidedReason> {
        let strict = || cell.constraints.iter().filter(|row| row.sense == Sense::Less);
        let mut blocking = Vec::new();
        for row in strict() {
            if self.sign_of(&row.term)?.is_ge() {
                blocking.extend(self.maximise_cell.subproblems_of(&row.term));
                if blocking.last().is_none_or(|subproblem| subproblem.optimum.is_unique()) {
                    return Ok(None);
                }
            }
        }
        blocking.dedup_by(|a, b| Arc::ptr_eq(a, b));
        for subproblem in blocking {
            let local =
                |row: &Constraint| subproblem.to_local_term(&row.term) + Term::from(row.term.constant().clone());
            let own_rows = strict()
                .filter(|row| row.term.variables().all(|outcome| subproblem.outcomes.binary_search(&outcome).is_ok()));
            let rows = own_rows.map(|row| Constraint { term: local(row), sense: Sense::Less });
            let Some(system) = subproblem
                .optimum
                .solve_on_optimal_face(subproblem.optimum.program().rows.iter().cloned().chain(rows))?
            else {
                return Ok(None);
            };
            self.perturbations.resize(self.maximise_cell.locations.len(), None);
            let bounds = self.bounds.get_or_insert_with(|| self.maximise_cell.bounds.clone());
            for (variable, &outcome) in subproblem.outcomes.iter().enumerate() {
                let (term, delta) = system.parametric_solution(variable);
                bounds[outcome] = term.evaluate(subproblem.optimum.bounds(), 0);
                self.perturbations[outcome] = Some((subproblem.to_global_term(&term), delta));
            }
        }
        Ok(Some(self))
    }
}

impl SignOracle for OptimumOracle<'_> {
    fn bounds(&self) -> &[Interval] {
        self.bounds.as_ref().unwrap_or(&self.maximise_cell.bounds)
    }

    fn exact_sign(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        if self.perturbations.is_empty() {
            return self.sign_at_optimum(term);
        }
        let sign = self.sign_at_optimum(
            &term.substitute_variables(|outcome| self.perturbations[outcome].as_ref().map(|(term, _)| term)),
        )?;
        let delta_terms =
            term.coefficients().iter().filter_map(|(outcome, a)| Some(a * &self.perturbations[*outcome].as_ref()?.1));
        Ok(sign.then_with(|| delta_terms.sum::<Rational>().sign()))
    }

    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        let to_simple_rational = |x: &Interval| {
            let [lower, upper] =
                [x.lower(), x.upper()].map(|end| Rational::from_f64(end.clamp(0.0, 1.0)).unwrap_or_default());
            let simplest = Rational::simplest_between(&lower, &upper);
            // A common denominator keeps the numbers short, unless the weight is a simple fraction.
            let rounded = || Rational::new((x.midpoint() * NEARBY_DENOMINATOR as f64) as i64, NEARBY_DENOMINATOR);
            if simplest.denominator().bit_length() <= MAX_SIMPLE_BITS { simplest } else { rounded() }
        };
        let mut nearby: Vec<_> = self.bounds().iter().map(to_simple_rational).collect();
        for urn in self.model.space().ranges() {
            let excess = nearby[urn.clone()].iter().sum::<Rational>() - Rational::ONE;
            nearby[urn.clone()].iter_mut().max().into_iter().for_each(|largest| *largest -= &excess);
        }
        hull.contains_point(self, &nearby)
    }
}
