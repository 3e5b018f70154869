//! Best-first branch and bound over the convex cells of a region, with lazy constraint generation.

use super::Continuum;
use super::cell_optimum::CellOptimum;
use super::compare::OptimumComparison;
use super::descent::bound_objective_decrease;
#[cfg(test)]
use super::proof::tests::{Fault, is_planted};
use super::subproblem::SubproblemStatus;
use crate::{Proposition, Rational, Region, UndecidedReason, World};
use eikos_num::Interval;
use eikos_space::{Cell, CellStatus, Disjunction, MAX_CELLS, PerturbedPoint, Violation};
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::convert::Infallible;
use std::sync::Arc;

/// The optimum of a cell that lies in the closure of the region, and whether the region attains it.
#[derive(Clone, Debug)]
pub(crate) struct Supremum {
    pub cell_optimum: Arc<CellOptimum>,
    pub attained: bool,
    pub cell: Cell,
}

/// The result of maximising the plausibility over a region.
#[derive(Clone, Debug)]
pub(crate) enum RegionOptimum {
    Empty,
    /// Every world of the region has plausibility 0. This is one of them.
    ZeroPlausibility(World),
    /// The supremum is the greatest of these, whose `f64` enclosures overlap.
    Candidates(Vec<Supremum>),
}

/// An open node: a cell, and the disjuncts that are still to be explored within it.
struct Branching {
    parent: Arc<CellOptimum>,
    cell: Cell,
    disjunction: Disjunction,
    /// The index of each, with the inverted bits of a lower bound on its decrease from `parent`, so the least is first.
    pending_disjuncts: BinaryHeap<(u64, std::cmp::Reverse<usize>)>,
}

impl Branching {
    /// Returns an upper bound on ln pla in the next disjunct.
    fn upper_bound(&self) -> Option<f64> {
        let decrease = Interval::from(f64::from_bits(!self.pending_disjuncts.peek()?.0).min(1e300));
        Some((self.parent.log_plausibility() - decrease).upper())
    }
}

/// The optimum of a cell, and whether a point of the cell attains it.
type Relaxation = (Arc<CellOptimum>, bool);
pub(super) struct BranchAndBound<'a> {
    continuum: &'a Continuum<'a>,
    /// Whether all maximisers are needed, and not only the supremum.
    finds_all_maximisers: bool,
    /// Suprema of other regions. The search may prune whatever is below one of them.
    incumbents: &'a [Supremum],
    candidates: Vec<Supremum>,
    has_zero_cell: bool,
    /// Keyed by upper bound, and then by sequence number.
    open: std::collections::BTreeMap<(eikos_num::Float, usize), Branching>,
    cell_count: usize,
}

impl Continuum<'_> {
    /// Compares `k` times `first` with `second`. Attainment breaks ties.
    pub(super) fn compare_suprema(
        &self,
        first: &Supremum,
        k: &Rational,
        second: &Supremum,
    ) -> Result<Ordering, UndecidedReason> {
        Ok(OptimumComparison::new(self, &first.cell_optimum, &second.cell_optimum)
            .compare(k)?
            .then(first.attained.cmp(&second.attained)))
    }

    /// Returns the weights of a world of `cell`, or `None` if it is empty.
    pub(super) fn find_cell_witness(&self, cell: &Cell) -> Option<Vec<Rational>> {
        let space = self.model.space();
        if !cell.hulls.is_empty() {
            return cell.find_witness(space);
        }
        let weight = space.outcome_count() + cell.constraints.len();
        let Ok(candidates) = self
            .model_cache
            .cells
            .get_or_compute(cell.constraints.clone(), weight, |_| Ok::<_, Infallible>(cell.find_witness(space)));
        candidates
    }

    /// Separates a maximiser of `cell` that satisfies its strict constraints or, if there is none, a point
    /// infinitesimally near one. Returns whether there was one, and the violation, or `None` if the cell is empty.
    pub(super) fn separate_optimum(
        &self,
        optimum: &CellOptimum,
        cell: &Cell,
    ) -> Result<Option<(bool, Option<Violation>)>, UndecidedReason> {
        if let Some(oracle) = optimum.to_oracle(self).move_into_cell(cell)? {
            return Ok(Some((true, cell.separate(&oracle)?)));
        }
        let Some(towards) = self.find_cell_witness(cell) else { return Ok(None) };
        Ok(Some((false, cell.separate(&PerturbedPoint { from: &optimum.to_oracle(self), towards: &towards })?)))
    }

    /// Maximises over `region`. If its supremum is below one of `incumbents`, the result may be too low.
    pub(super) fn maximise_region(
        &self,
        region: &Region,
        finds_all_maximisers: bool,
        incumbents: &[Supremum],
    ) -> Result<RegionOptimum, UndecidedReason> {
        self.maximise_region_from(Cell::default(), region, finds_all_maximisers, incumbents)
    }

    /// The same, from a cell `start` that contains `region`.
    pub(super) fn maximise_region_from(
        &self,
        start: Cell,
        region: &Region,
        finds_all_maximisers: bool,
        incumbents: &[Supremum],
    ) -> Result<RegionOptimum, UndecidedReason> {
        let mut search = BranchAndBound {
            continuum: self,
            finds_all_maximisers,
            incumbents,
            candidates: Vec::new(),
            has_zero_cell: false,
            open: Default::default(),
            cell_count: 0,
        };
        if region.as_constant() != Some(false) {
            search.visit(start.intersect_region(self.model.space(), region))?;
        }
        while let Some(((_, sequence_number), mut branching)) = search.open.pop_last() {
            if branching.upper_bound().is_some_and(|bound| bound < search.incumbent_value()) {
                break;
            }
            let Some((_, next)) = branching.pending_disjuncts.pop() else { continue };
            if search.can_prune(&branching.parent, !branching.parent.is_unique()) {
                continue;
            }
            let disjunct = branching.disjunction.disjunct(next.0);
            let cell = branching.cell.intersect_region(self.model.space(), &disjunct);
            search.enqueue(branching, sequence_number);
            if disjunct.as_constant() != Some(false) {
                search.visit(cell)?;
            }
        }
        if search.candidates.len() > 1 {
            let threshold = search.incumbent_value();
            search.candidates.retain(|supremum| supremum.cell_optimum.log_plausibility().upper() >= threshold);
        }
        Ok(match search.candidates {
            candidates if !candidates.is_empty() => RegionOptimum::Candidates(candidates),
            _ if search.has_zero_cell && incumbents.is_empty() => {
                region.find_witness(self.model.space())?.map_or(RegionOptimum::Empty, RegionOptimum::ZeroPlausibility)
            }
            _ => RegionOptimum::Empty,
        })
    }
}

impl BranchAndBound<'_> {
    fn incumbent_value(&self) -> f64 {
        self.candidates
            .iter()
            .chain(self.incumbents)
            .map(|supremum| supremum.cell_optimum.log_plausibility().lower())
            .fold(f64::NEG_INFINITY, f64::max)
    }

    fn enqueue(&mut self, branching: Branching, sequence_number: usize) {
        if let Some(bound) = branching.upper_bound() {
            self.open.insert((bound.min(f64::MAX).into(), sequence_number), branching);
        }
    }

    /// Returns true if a node with upper bound `cell_optimum` can be pruned against the incumbents. `attainable` breaks
    /// ties.
    fn can_prune(&self, cell_optimum: &CellOptimum, attainable: bool) -> bool {
        let order = |supremum: &Supremum| {
            let order = OptimumComparison::new(self.continuum, &supremum.cell_optimum, cell_optimum).compare_cheaply();
            order.map(|order| order.then(supremum.attained.cmp(&attainable)))
        };
        self.incumbents.iter().any(|incumbent| order(incumbent) == Ok(Ordering::Greater))
            || self.candidates.iter().any(|supremum| {
                order(supremum).is_ok_and(|order| order.is_gt() || (order.is_eq() && !self.finds_all_maximisers))
            })
    }

    fn visit(&mut self, mut cell: Cell) -> Result<(), UndecidedReason> {
        let (space, mut split) = (self.continuum.model.space(), None);
        match cell.generate_constraints(|cell| self.solve_relaxation(cell, &mut split))? {
            CellStatus::Pruned => {
                for side in split.into_iter().flat_map(|half_space| [half_space.clone(), half_space.not()]) {
                    self.visit(cell.intersect_region(space, &side))?;
                }
            }
            CellStatus::InsideExcludedHull => return Err(UndecidedReason::HullComplement),
            CellStatus::Feasible((cell_optimum, attained)) => {
                self.candidates.push(Supremum { cell_optimum, attained, cell })
            }
            CellStatus::Branch((parent, attained), disjunction) => {
                if !self.can_prune(&parent, attained && !parent.is_unique()) {
                    let decreases = bound_objective_decrease(space, &parent, &disjunction).into_iter().enumerate();
                    #[cfg(test)]
                    let decreases = super::proof::tests::corrupt_decreases(decreases.collect()).into_iter();
                    let pending_disjuncts =
                        decreases.map(|(index, decrease)| (!decrease.to_bits(), std::cmp::Reverse(index))).collect();
                    self.enqueue(Branching { parent, cell, disjunction, pending_disjuncts }, self.cell_count);
                }
            }
        }
        Ok(())
    }

    /// Maximises over `cell`, and separates the maximiser. If two local maxima need a branch, stores its half-space in
    /// `split`.
    fn solve_relaxation(
        &mut self,
        cell: &Cell,
        split: &mut Option<Region>,
    ) -> Result<Option<(Relaxation, Option<Violation>)>, UndecidedReason> {
        self.cell_count += 1;
        if self.cell_count > MAX_CELLS {
            return Err(UndecidedReason::CellLimit);
        }
        let optimum = match self.continuum.maximise_cell(cell)? {
            SubproblemStatus::Optimal(optimum) if !self.can_prune(&optimum, true) => optimum,
            SubproblemStatus::Optimal(_) | SubproblemStatus::Infeasible => return Ok(None),
            SubproblemStatus::ZeroObjective => {
                self.has_zero_cell = true;
                return Ok(None);
            }
            SubproblemStatus::Branch(half_space) => {
                *split = Some(half_space);
                return Ok(None);
            }
        };
        #[cfg(test)]
        if is_planted(Fault::IgnoredViolation) || is_planted(Fault::FalseInfeasibility) && cell.constraints.len() > 1 {
            return Ok(is_planted(Fault::IgnoredViolation).then_some(((optimum, true), None)));
        }
        let separation = self.continuum.separate_optimum(&optimum, cell)?;
        Ok(separation.map(|(attained, violation)| ((optimum, attained), violation)))
    }
}
