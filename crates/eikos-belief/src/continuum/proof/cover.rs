//! Builds a cover by a depth-first search against a fixed level. It shares the solved cells of the branch and bound,
//! but none of its pruning.

use super::Failure;
use super::dual_step::{ParentDual, RELATIVE_SLACK};
use super::leaf::{Branch, LeafBuilder};
use super::translate::Translation;
use crate::continuum::Continuum;
use crate::continuum::cell_optimum::CellOptimum;
use crate::continuum::compare::OptimumComparison;
use crate::continuum::subproblem::SubproblemStatus;
use crate::{Constraint, Proposition, Rational, Region, Term};
use eikos_check::{Cover, Cut, Literal, Step};
use eikos_num::execution::checkpoint;
use eikos_num::{BigInterval, Enclosure, F64_BITS, INITIAL_BIG_FLOAT_BITS, Interval};
use eikos_space::{CellStatus, Disjunction, MAX_CELLS, Point, Sense, Violation};
use std::cmp::Ordering;
use std::sync::Arc;

/// The search for a cover cannot prune by ties, so it may visit more cells than the branch and bound.
const MAX_COVER_CELLS: usize = 4 * MAX_CELLS;

/// `factor` · 10^`exponent` times the plausibility at `optimum`.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub optimum: &'a CellOptimum,
    pub factor: &'a Rational,
    pub exponent: &'a Rational,
}

impl Level<'_> {
    fn enclose_offset<E: Enclosure>(&self, bits: u32) -> E {
        let ln = |value: &Rational| E::from_rational(value, bits).ln();
        ln(self.factor) + &ln(&10.into()).mul_rational(self.exponent, bits)
    }
}

/// What a cover must prove about its region.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Empty,
    Zero,
    Below(Level<'a>),
}

/// A split with open disjuncts.
struct OpenSplit {
    branch: Branch,
    disjunction: Disjunction,
    /// Their indices.
    pending: std::vec::IntoIter<usize>,
    parent: Option<ParentDual>,
}

/// The optimum of a relaxation, unless the goal is emptiness.
type Relaxation = Option<Arc<CellOptimum>>;

struct CoverSearch<'a, 'b> {
    continuum: &'a Continuum<'a>,
    leaves: LeafBuilder<'a, 'b>,
    goal: Goal<'a>,
    bits: u32,
    /// A leaf at least this far below the level needs only `f64`. It is infinite once that has failed.
    slack: f64,
    steps: Vec<Step>,
    open: Vec<OpenSplit>,
    cell_count: usize,
}

impl Continuum<'_> {
    /// Returns a cover of `region` that proves `goal`, with multipliers at a precision of up to `bits`.
    pub(super) fn build_cover(
        &self,
        translation: &mut Translation,
        region: &Region,
        goal: Goal,
        bits: u32,
    ) -> Result<Cover, Failure> {
        if region.as_constant() == Some(false) {
            let steps = vec![Step::Split(translation.translate_region(region)?.node)];
            return Ok(Cover { tangents: Vec::new(), steps });
        }
        let slack = match goal {
            Goal::Below(level) if bits <= INITIAL_BIG_FLOAT_BITS => {
                let exponents = translation.get_urns().iter().flat_map(|urn| &urn.factors).map(|f| f.exponent.to_f64());
                RELATIVE_SLACK * (1.0 + exponents.sum::<f64>() + level.optimum.log_plausibility().lower().abs())
            }
            _ => f64::INFINITY,
        };
        let (leaves, steps, open) = (LeafBuilder::new(self.model, translation), Vec::new(), Vec::new());
        let mut search = CoverSearch { continuum: self, leaves, goal, bits, slack, steps, open, cell_count: 0 };
        search.visit(&Branch::default(), region)?;
        while let Some(mut split) = search.open.pop() {
            checkpoint();
            if let Some(index) = split.pending.next() {
                // The splits within this disjunct are closed before the next.
                let position = search.open.len();
                search.visit_disjunct(&split, index)?;
                search.open.insert(position, split);
            }
        }
        Ok(Cover { steps: search.steps, tangents: search.leaves.into_default_tangents(bits)? })
    }
}

impl CoverSearch<'_, '_> {
    /// Encloses ln(`optimum` / `level`) in `f64`.
    fn enclose_excess(&self, optimum: &CellOptimum, level: Level) -> Interval {
        OptimumComparison::new(self.continuum, optimum, level.optimum).log_ratio() - level.enclose_offset::<Interval>(0)
    }

    /// Returns the precision at which the dual bound of `optimum` closes a branch, or `None` if it is too high.
    fn choose_leaf_precision(&self, optimum: &CellOptimum) -> Result<Option<u32>, Failure> {
        let Goal::Below(level) = self.goal else { return Ok(None) };
        let excess = self.enclose_excess(optimum, level);
        let sign = match excess.sign() {
            _ if excess.upper() < -self.slack => return Ok(Some(F64_BITS)),
            None if self.bits > F64_BITS => {
                let ratio =
                    OptimumComparison::new(self.continuum, optimum, level.optimum).enclose_log_ratio(self.bits)?;
                (ratio - level.enclose_offset::<BigInterval>(self.bits)).sign()
            }
            sign => sign,
        };
        Ok((sign == Some(Ordering::Less)).then_some(self.bits))
    }

    /// Closes `branch` and returns `None`, or returns its relaxation with what that violates.
    fn solve_relaxation(&mut self, branch: &Branch) -> Result<Option<(Relaxation, Option<Violation>)>, Failure> {
        self.cell_count += 1;
        if self.cell_count > MAX_COVER_CELLS {
            return Err(crate::UndecidedReason::CellLimit.into());
        }
        let cell = &branch.cell;
        let leaf = if matches!(self.goal, Goal::Empty) {
            match self.continuum.find_cell_witness(cell) {
                Some(weights) => return Ok(Some((None, cell.separate(&Point::new(&weights))?))),
                None => self.leaves.close_empty(branch)?,
            }
        } else {
            match self.continuum.maximise_cell(cell)? {
                SubproblemStatus::Infeasible => self.leaves.close_empty(branch)?,
                SubproblemStatus::ZeroObjective => self.leaves.close_zero(branch)?,
                SubproblemStatus::Branch(_) => return Err(Failure::Rejected),
                SubproblemStatus::Optimal(optimum) => match self.choose_leaf_precision(&optimum)? {
                    Some(bits) => {
                        let (cuts, tangents) = self.leaves.build_dual_bound(branch, &optimum, bits)?;
                        Step::Bound { cuts, tangents }
                    }
                    None => match self.continuum.separate_optimum(&optimum, cell) {
                        Ok(None) => self.leaves.close_empty(branch)?,
                        Ok(Some((_, violation))) => return Ok(Some((Some(optimum), violation))),
                        Err(_) => return Err(Failure::Blocked(optimum)),
                    },
                },
            }
        };
        self.steps.push(leaf);
        Ok(None)
    }

    /// Closes or splits the intersection of `parent` with `region`.
    fn visit(&mut self, parent: &Branch, region: &Region) -> Result<(), Failure> {
        let mut cell = parent.cell.intersect_region(self.continuum.model.space(), region);
        let to_branch = |cell| Branch { cell, negated_rows: parent.negated_rows.clone() };
        let (optimum, disjunction) =
            match cell.generate_constraints(|cell| self.solve_relaxation(&to_branch(cell.clone())))? {
                CellStatus::Pruned => return Ok(()),
                CellStatus::Branch(optimum, disjunction) => (optimum, disjunction),
                CellStatus::Feasible(optimum) => return Err(optimum.map_or(Failure::Rejected, Failure::Blocked)),
                CellStatus::InsideExcludedHull => {
                    return Err(match self.continuum.maximise_cell(&cell)? {
                        SubproblemStatus::Optimal(optimum) => Failure::Blocked(optimum),
                        _ => Failure::Rejected,
                    });
                }
            };
        let branch = to_branch(cell);
        let parent = match (optimum, self.goal) {
            (Some(optimum), Goal::Below(level)) if self.slack.is_finite() => {
                let required_decrease = self.enclose_excess(&optimum, level).upper().max(0.0) + self.slack;
                ParentDual::new(&mut self.leaves, &branch, optimum, required_decrease).ok()
            }
            _ => None,
        };
        let (step, pending) = match &disjunction {
            Disjunction::NegatedRows(table) => {
                let (node, table) = self.leaves.translation.find_table(table)?;
                let screen =
                    parent.as_ref().and_then(|parent| parent.screen_table(&mut self.leaves, node, &table.rows));
                screen.unwrap_or_else(|| (Step::Split(node), (0..table.rows.rows().len()).collect()))
            }
            Disjunction::Regions(regions) => {
                let parts = regions.iter().map(|region| self.leaves.translation.translate_region(&region.not()));
                let parts = parts.collect::<Result<_, _>>()?;
                (Step::Split(self.leaves.translation.translate_intersection(parts).node), (0..regions.len()).collect())
            }
        };
        self.steps.push(step);
        self.open.push(OpenSplit { branch, disjunction, pending: pending.into_iter(), parent });
        Ok(())
    }

    /// Visits the disjunct of `split` at `index`.
    fn visit_disjunct(&mut self, split: &OpenSplit, index: usize) -> Result<(), Failure> {
        match &split.disjunction {
            Disjunction::Regions(regions) => {
                match split.parent.as_ref().and_then(|parent| self.close_by_one_constraint(parent, &regions[index])) {
                    Some(leaf) => self.steps.push(leaf),
                    None => self.visit(&split.branch, &regions[index])?,
                }
                Ok(())
            }
            Disjunction::NegatedRows(table) => {
                let (node, table) = self.leaves.translation.find_table(table)?;
                let row = table.rows.rows().nth(index).ok_or(Failure::Rejected)?;
                self.visit_negated_row(split, &table.rows, row, Literal { node, row: Some(index), negated: true })
            }
        }
    }

    /// Tries to close `region` with each of its linear conjuncts in turn.
    fn close_by_one_constraint(&mut self, parent: &ParentDual, region: &Region) -> Option<Step> {
        let to_half_spaces = |Constraint { term, sense }| {
            let opposite = (sense == Sense::Equal).then(|| Constraint::at_most(Term::default(), term.clone()));
            [Constraint { term, sense: sense.max(Sense::LessOrEqual) }].into_iter().chain(opposite)
        };
        region.linear_conjuncts().flat_map(to_half_spaces).find_map(|row| {
            let literal = self.leaves.translation.translate_constraint(&row);
            let coefficients: Vec<_> = row.term.coefficients().iter().map(|(o, a)| (*o, a.to_f64())).collect();
            parent.close_disjunct(&mut self.leaves, literal, &coefficients, row.term.constant().to_f64())
        })
    }

    /// Visits the disjunct `literal` of `split`, which is the negation of `row` of `table`.
    fn visit_negated_row(
        &mut self,
        split: &OpenSplit,
        table: &eikos_check::Table,
        row: &[i32],
        literal: Literal,
    ) -> Result<(), Failure> {
        let (entries, constant) = (table.outcomes.iter().zip(row).filter(|(_, a)| **a != 0), -row[row.len() - 1]);
        let mut coefficients: Vec<_> = entries.clone().map(|(&outcome, &a)| (outcome, f64::from(-a))).collect();
        coefficients.sort_by_key(|&(outcome, _)| outcome);
        let close =
            |parent: &ParentDual| parent.close_disjunct(&mut self.leaves, literal, &coefficients, constant.into());
        if let Some(leaf) = split.parent.as_ref().and_then(close) {
            self.steps.push(leaf);
            return Ok(());
        }
        let term = Term::new(entries.map(|(&outcome, &a)| (outcome, (-a).into())), constant.into());
        let (content, sense) = (term.content(), if table.is_strict { Sense::LessOrEqual } else { Sense::Less });
        let (region, mut branch) = (Region::from(Constraint { term, sense }), split.branch.clone());
        if region.as_constant() == Some(false) {
            self.steps.push(Step::Infeasible(vec![Cut::Constraint(literal, Rational::ONE)]));
            return Ok(());
        }
        branch.negated_rows.extend(region.as_constraint().map(|constraint| (constraint, literal, content)));
        self.visit(&branch, &region)
    }
}
