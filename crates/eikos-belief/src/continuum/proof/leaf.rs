//! Closes one branch of a cover, with the multipliers of a solved cell.

use super::Failure;
use super::translate::Translation;
use crate::continuum::cell_optimum::CellOptimum;
use crate::continuum::subproblem::Subproblem;
use crate::{Constraint, Map, Model, Rational, Region, Term};
use eikos_check::{Cut, Literal, Step, Tangent, ZeroCause};
use eikos_solve::find_farkas_multipliers;
use eikos_space::{Cell, Sense};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A branch of a cover.
#[derive(Clone, Default)]
pub(super) struct Branch {
    pub cell: Cell,
    /// The negated rows of tables that it assumes: each as a constraint, its literal, and the content of the row.
    pub negated_rows: Vec<(Constraint, Literal, Rational)>,
}

/// The multipliers and the tangents of one subproblem.
pub(super) struct SubproblemDual {
    /// It keeps the address that a cache is keyed on in use.
    _subproblem: Arc<Subproblem>,
    multipliers: Vec<Rational>,
    pub tangents: Vec<Tangent>,
}

/// Builds the leaves of one cover.
pub(super) struct LeafBuilder<'a, 'b> {
    pub model: &'a Model,
    pub translation: &'a mut Translation<'b>,
    /// Keyed by the address of the subproblem, and the precision.
    duals: FxHashMap<(usize, u32), Arc<SubproblemDual>>,
    /// The unconstrained urns that some leaf omits, keyed by their first outcome.
    omitted_urns: BTreeMap<usize, Arc<Subproblem>>,
}

impl<'a, 'b> LeafBuilder<'a, 'b> {
    pub fn new(model: &'a Model, translation: &'a mut Translation<'b>) -> Self {
        Self { model, translation, duals: FxHashMap::default(), omitted_urns: BTreeMap::new() }
    }

    /// Returns the cut `multiplier` · `constraint`, which must be a constraint of the cell of `branch`.
    fn build_cut(&mut self, branch: &Branch, constraint: &Constraint, multiplier: &Rational) -> Result<Cut, Failure> {
        if let Some((_, literal, content)) = branch.negated_rows.iter().find(|(row, ..)| row == constraint) {
            return Ok(Cut::Constraint(*literal, multiplier / content));
        }
        let term = if multiplier.is_negative() { -constraint.term.clone() } else { constraint.term.clone() };
        let regions = branch.cell.regions.iter().filter(|_| self.translation.has_tables());
        for table in regions.flat_map(Region::conjuncts).filter_map(Region::as_table) {
            let (node, rows) = self.translation.find_table(table)?;
            if let Some(row) = rows.find_row(&term).filter(|_| table.sense() == constraint.sense) {
                return Ok(Cut::Constraint(Literal { row: Some(row), ..Literal::new(node) }, multiplier.abs()));
            }
        }
        let half_space = Constraint { term, sense: constraint.sense.max(Sense::LessOrEqual) };
        Ok(Cut::Constraint(self.translation.translate_constraint(&half_space), multiplier.abs()))
    }

    /// Converts `multipliers`, whose first entries are for the linear system of `part`, to cuts. `part` has some of the
    /// constraints and hulls of `branch`, and may have `≤` for `<`.
    fn build_cuts(&mut self, branch: &Branch, part: &Cell, multipliers: &[Rational]) -> Result<Vec<Cut>, Failure> {
        let (mut cuts, (row_multipliers, mut rest)) = (Vec::new(), multipliers.split_at(part.constraints.len()));
        for (row, multiplier) in part.constraints.iter().zip(row_multipliers).filter(|(_, value)| !value.is_zero()) {
            // In sorted order, a strict constraint directly follows its closure.
            let original = branch.cell.constraints.get(branch.cell.constraints.partition_point(|other| other < row));
            cuts.push(self.build_cut(branch, original.ok_or(Failure::Rejected)?, multiplier)?);
        }
        for hull in &part.hulls {
            let direction = rest[..hull.outcomes().len()].iter().map(|multiplier| -multiplier).collect();
            cuts.push(Cut::Hull(self.translation.find_hull(hull)?, direction));
            rest = &rest[hull.outcomes().len() + 1..];
        }
        Ok(cuts)
    }

    /// Returns Farkas multipliers for the linear system of `cell` followed by `extra_row`, or `None` if it is feasible.
    fn refute_cell(&self, cell: &Cell, extra_row: Option<Constraint>) -> Option<Vec<Rational>> {
        let space = self.model.space();
        let mut rows = cell.to_linear_system(space).0;
        rows.extend(extra_row);
        let row_count = rows.len();
        let list_variables = |rows: &[Constraint]| {
            let mut variables: Vec<_> = rows.iter().flat_map(|row| row.term.variables()).collect();
            variables.sort_unstable();
            variables.dedup();
            variables
        };
        let outcomes = list_variables(&rows).into_iter().filter(|&i| i < space.outcome_count());
        let mut urns: Vec<_> = outcomes.map(|outcome| space.ranges()[space.urn_of(outcome)].clone()).collect();
        urns.dedup();
        rows.extend(urns.into_iter().map(|urn| Constraint::equal(Term::sum_of(urn), Rational::ONE.into())));
        let variables = list_variables(&rows);
        rows.iter_mut().for_each(|row| row.term = row.term.rename_variables(|i| variables.binary_search(&i).ok()));
        let mut multipliers = find_farkas_multipliers(variables.len(), &rows)?;
        multipliers.truncate(row_count);
        Some(multipliers)
    }

    /// Closes `branch`, whose cell must be empty.
    pub fn close_empty(&mut self, branch: &Branch) -> Result<Step, Failure> {
        let multipliers = self.refute_cell(&branch.cell, None).ok_or(Failure::Rejected)?;
        Ok(Step::Infeasible(self.build_cuts(branch, &branch.cell, &multipliers)?))
    }

    /// Closes `branch`, on whose cell the plausibility must be 0. The cell is convex, so one cause holds throughout it.
    pub fn close_zero(&mut self, branch: &Branch) -> Result<Step, Failure> {
        let (space, mut causes) = (self.model.space(), Vec::new());
        for (index, urn) in self.translation.get_urns().iter().enumerate() {
            let totals = urn.factors.iter().map(|factor| Term::sum_of(factor.outcomes.iter().copied()));
            causes.extend(totals.enumerate().map(|(factor, total)| (ZeroCause::Factor(index, factor), total)));
            let vertices = space.ranges()[index].clone().filter(|_| urn.has_entropy);
            causes.extend(vertices.map(|o| (ZeroCause::Vertex(o), Term::from(Rational::ONE) - Term::variable(o))));
        }
        let Some(mut world) = branch.cell.find_witness(space) else { return self.close_empty(branch) };
        loop {
            causes.retain(|(_, term)| term.evaluate_exact(&world).is_zero());
            let (cause, term) = causes.pop().ok_or(Failure::Rejected)?;
            let (mut cell, is_positive) = (branch.cell.clone(), Constraint::less_than(Term::default(), term));
            if let Some(mut multipliers) = self.refute_cell(&cell, Some(is_positive.clone())) {
                let scale = multipliers.pop().filter(Rational::is_positive).ok_or(Failure::Rejected)?;
                multipliers.iter_mut().for_each(|multiplier| *multiplier /= &scale);
                return Ok(Step::Zero { cause, cuts: self.build_cuts(branch, &cell, &multipliers)? });
            }
            cell.add_constraints([is_positive]);
            world = cell.find_witness(space).ok_or(Failure::Rejected)?;
        }
    }

    /// Returns the dual solution of `subproblem` at a precision of `bits`.
    pub fn compute_dual(&mut self, subproblem: &Arc<Subproblem>, bits: u32) -> Result<Arc<SubproblemDual>, Failure> {
        let key = (Arc::as_ptr(subproblem).addr(), bits);
        if let Some(dual) = self.duals.get(&key) {
            return Ok(dual.clone());
        }
        let (solution, mut tangents) = (subproblem.optimum.compute_dual_solution(bits)?, BTreeMap::new());
        let has_entropy = matches!(self.model.map(), Map::Entropy);
        for urn in subproblem.outcomes.iter().map(|&outcome| self.model.space().urn_of(outcome)) {
            tangents.entry(urn).or_insert(Tangent { urn, factors: Vec::new(), entropy: Vec::new() });
        }
        // The features are in the order of the checker's factors. Under an entropy, every outcome is one.
        for feature in &subproblem.features {
            let urn = self.model.space().urn_of(feature.outcomes[0]);
            let (tangent, y) = (tangents.get_mut(&urn).ok_or(Failure::Rejected)?, &solution.point[feature.variable]);
            if subproblem.optimum.program().objective.counts[feature.variable].is_positive() {
                tangent.factors.push(y.clone());
            }
            if has_entropy && feature.variable < subproblem.outcomes.len() {
                tangent.entropy.push(y.clone());
            }
        }
        let (multipliers, tangents) = (solution.multipliers, tangents.into_values().collect());
        let dual = Arc::new(SubproblemDual { _subproblem: subproblem.clone(), multipliers, tangents });
        Ok(self.duals.entry(key).or_insert(dual).clone())
    }

    /// Returns the cuts and the tangents of the dual bound of `optimum`, the optimum of the cell of `branch`.
    pub fn build_dual_bound(
        &mut self,
        branch: &Branch,
        optimum: &CellOptimum,
        bits: u32,
    ) -> Result<(Vec<Cut>, Vec<Tangent>), Failure> {
        let (mut cuts, mut tangents) = (Vec::new(), Vec::new());
        for subproblem in &optimum.subproblems {
            if subproblem.cell.constraints.is_empty() && subproblem.cell.hulls.is_empty() {
                self.omitted_urns.entry(subproblem.outcomes[0]).or_insert_with(|| subproblem.clone());
            } else {
                let dual = self.compute_dual(subproblem, bits)?;
                cuts.extend(self.build_cuts(branch, &subproblem.cell, &dual.multipliers)?);
                tangents.extend(dual.tangents.iter().cloned());
            }
        }
        tangents.sort_by_key(|tangent| tangent.urn);
        Ok((cuts, tangents))
    }

    /// Returns the tangents, at a precision of `bits`, of the urns that some leaf omits.
    pub fn into_default_tangents(mut self, bits: u32) -> Result<Vec<Tangent>, Failure> {
        let mut tangents = Vec::new();
        for subproblem in std::mem::take(&mut self.omitted_urns).into_values() {
            tangents.extend(self.compute_dual(&subproblem, bits)?.tangents.iter().cloned());
        }
        Ok(tangents)
    }
}
