//! Convex cells, lazy constraint generation on them, and the search for a world in a region.

use crate::{
    Constraint, Disjunction, Hull, PerturbedPoint, Point, Rational, Region, SignOracle, Space, Violation, World,
};
use eikos_num::execution::checkpoint;
use eikos_num::{Interval, UndecidedReason};
use std::cmp::Ordering;
use std::sync::Arc;

/// The maximum number of cells that one search visits.
pub const MAX_CELLS: usize = 200_000;
/// The maximum number of vertices that are tried as a witness outside a hull.
const MAX_VERTEX_TRIALS: usize = 64;

/// A node of a search: a convex relaxation of a region, and the regions that have not been imposed as constraints.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// The constraints imposed so far, sorted.
    pub constraints: Vec<Constraint>,
    /// The hulls imposed so far.
    pub hulls: Vec<Arc<Hull>>,
    /// The whole region, and the disjuncts chosen within it.
    pub regions: Vec<Region>,
}

/// How [`Cell::generate_constraints`] ended. `T` is the solution of the last relaxation.
#[doc(hidden)]
#[derive(Debug)]
pub enum CellStatus<T> {
    /// The relaxation was infeasible, or the caller pruned it.
    Pruned,
    /// The solution is in all regions of the cell.
    Feasible(T),
    /// The solution is in no disjunct of this disjunction, on which the caller must branch.
    Branch(T, Disjunction),
    /// The solution is inside a hull that a region excludes, or has another violation that gives no cut or branch.
    InsideExcludedHull,
}

impl Cell {
    /// Returns the intersection of this cell with `region`.
    ///
    /// The constraints of `region` are imposed at once unless they far outnumber the outcomes of `space`. With more
    /// than two urns they are imposed lazily, because urns are cheapest to solve apart until a constraint links them.
    #[must_use]
    pub fn intersect_region(&self, space: &Space, region: &Region) -> Self {
        checkpoint();
        let mut cell = self.clone();
        let conjuncts = region.conjuncts();
        if conjuncts.len() <= if space.urns().len() > 2 { 2 } else { 2 * space.outcome_count() + 4 } {
            cell.add_constraints(region.linear_conjuncts());
        }
        cell.hulls.extend(conjuncts.iter().filter_map(Region::as_hull).cloned());
        cell.regions.push(region.clone());
        cell
    }

    /// Imposes `constraints`.
    pub fn add_constraints(&mut self, constraints: impl IntoIterator<Item = Constraint>) {
        self.constraints.extend(constraints);
        self.constraints.sort_unstable();
        self.constraints.dedup();
    }

    /// Returns true if `hull` has been imposed.
    pub fn has_hull(&self, hull: &Arc<Hull>) -> bool {
        self.hulls.iter().any(|existing| Arc::ptr_eq(existing, hull))
    }

    /// Returns the constraints, with each hull as equations over auxiliary variables, and the number of variables.
    pub fn to_linear_system(&self, space: &Space) -> (Vec<Constraint>, usize) {
        let (mut rows, mut variable_count) = (self.constraints.clone(), space.outcome_count());
        for hull in &self.hulls {
            rows.extend(hull.equations(variable_count));
            variable_count += hull.vertex_count();
        }
        (rows, variable_count)
    }

    /// Returns the weights of a world that satisfies the imposed constraints and hulls, or `None` if there is none.
    pub fn find_witness(&self, space: &Space) -> Option<Vec<Rational>> {
        let mut candidate = World::centre(space).to_vec();
        self.hulls.iter().for_each(|hull| hull.write_first_vertex(&mut candidate));
        if self.hulls.len() <= 1
            && self.constraints.iter().all(|constraint| constraint.is_satisfied_by(&candidate))
            && (self.hulls.is_empty() || World::new(space, candidate.clone()).is_ok())
        {
            return Some(candidate);
        }
        let (rows, variable_count) = self.to_linear_system(space);
        let mut point = eikos_solve::find_bounded_feasible_point(
            variable_count,
            &Vec::from_iter(space.simplex_constraints().chain(rows)),
        )?;
        point.truncate(space.outcome_count());
        Some(point)
    }

    /// Returns true if `point` satisfies the imposed constraints and hulls, with `<` relaxed to `≤`.
    fn closure_contains(&self, point: &Point) -> Result<bool, UndecidedReason> {
        for constraint in &self.constraints {
            if !constraint.closure().sense.accepts_sign(point.sign_of(&constraint.term)?) {
                return Ok(false);
            }
        }
        self.hulls.iter().try_fold(true, |all, hull| Ok(all && point.is_in_hull(hull)?))
    }

    /// Returns what separates `oracle`, a point of this cell, from the regions of the cell, or `None` if it is in them.
    ///
    /// # Errors
    ///
    /// Propagates an undecided sign from `oracle`.
    pub fn separate(&self, oracle: &impl SignOracle) -> Result<Option<Violation>, UndecidedReason> {
        Region::separate(&self.regions, &CellPoint { oracle, cell: self })
    }

    /// Lazy constraint generation: solves the relaxation, and imposes what its solution violates, until nothing is
    /// violated or the caller must branch.
    ///
    /// `solve_relaxation` returns a solution with the result of [`Self::separate`] for it, or `None` to prune the cell.
    ///
    /// # Errors
    ///
    /// Propagates an error of `solve_relaxation`.
    #[doc(hidden)]
    pub fn generate_constraints<T, E>(
        &mut self,
        mut solve_relaxation: impl FnMut(&Self) -> Result<Option<(T, Option<Violation>)>, E>,
    ) -> Result<CellStatus<T>, E> {
        while let Some((solution, violation)) = solve_relaxation(self)? {
            match violation {
                None => return Ok(CellStatus::Feasible(solution)),
                Some(Violation::Constraints(violated)) => self.add_constraints(violated),
                Some(Violation::Hull(hull)) => self.hulls.push(hull),
                Some(Violation::Disjunction(disjunction)) => return Ok(CellStatus::Branch(solution, disjunction)),
                Some(Violation::InsideExcludedHull | Violation::Nonlinear) => {
                    return Ok(CellStatus::InsideExcludedHull);
                }
            }
        }
        Ok(CellStatus::Pruned)
    }
}

/// A point that is known to satisfy the constraints and hulls of a cell, so those need no sign query.
struct CellPoint<'a, P> {
    oracle: &'a P,
    cell: &'a Cell,
}

impl<P: SignOracle> SignOracle for CellPoint<'_, P> {
    fn bounds(&self) -> &[Interval] {
        self.oracle.bounds()
    }

    fn exact_sign(&self, term: &crate::Term) -> Result<Ordering, UndecidedReason> {
        self.oracle.exact_sign(term)
    }

    fn satisfies(&self, constraint: &Constraint) -> Result<bool, UndecidedReason> {
        if self.cell.constraints.binary_search(constraint).is_ok() {
            Ok(true)
        } else {
            self.oracle.satisfies(constraint)
        }
    }

    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        if self.cell.has_hull(hull) { Ok(true) } else { self.oracle.is_in_hull(hull) }
    }
}

impl Region {
    /// Returns a world of the continuum in the region, or `None` if it is empty.
    ///
    /// # Errors
    ///
    /// Returns an [`UndecidedReason`] if the search exceeds [`MAX_CELLS`], or must leave a hull.
    pub fn find_witness(&self, space: &Space) -> Result<Option<World>, UndecidedReason> {
        self.search_cells(space, None)
    }

    /// Depth-first search for a world of the region. Given `origin`, it instead seeks a world such that an
    /// infinitesimal step from `origin` towards it is in the region.
    pub(crate) fn search_cells(&self, space: &Space, origin: Option<&Point>) -> Result<Option<World>, UndecidedReason> {
        let solve_relaxation = |cell: &Cell| {
            if !origin.map_or(Ok(true), |point| cell.closure_contains(point))? {
                return Ok(None);
            }
            let Some(weights) = cell.find_witness(space) else { return Ok(None) };
            let violation = match origin {
                Some(from) => cell.separate(&PerturbedPoint { from, towards: &weights })?,
                None => cell.separate(&Point::new(&weights))?,
            };
            Ok(Some((weights, violation)))
        };
        let mut stack = vec![(Cell::default(), Disjunction::Regions(vec![self.clone()]), 0)];
        let (mut cell_count, mut undecided_reason) = (0, None);
        while let Some((parent, disjunction, next_index)) = stack.last_mut() {
            if *next_index == disjunction.disjunct_count() {
                stack.pop();
                continue;
            }
            let mut cell = parent.intersect_region(space, &disjunction.disjunct(*next_index));
            *next_index += 1;
            cell_count += 1;
            if cell_count > MAX_CELLS {
                return Err(UndecidedReason::CellLimit);
            }
            match cell.generate_constraints(solve_relaxation) {
                Ok(CellStatus::Pruned) => {}
                Ok(CellStatus::Feasible(weights)) => return Ok(World::new(space, weights).ok()),
                Ok(CellStatus::Branch(_, disjunction)) => stack.push((cell, disjunction, 0)),
                Ok(CellStatus::InsideExcludedHull) => {
                    match self.find_simplex_vertex(space).filter(|_| origin.is_none()) {
                        Some(world) => return Ok(Some(world)),
                        None => undecided_reason = Some(UndecidedReason::HullComplement),
                    }
                }
                Err(reason) => undecided_reason = Some(reason),
            }
        }
        undecided_reason.map_or(Ok(None), Err)
    }

    /// Tries some vertices of `space`. If the complement of a convex set is not empty, it contains a vertex.
    fn find_simplex_vertex(&self, space: &Space) -> Option<World> {
        let build_vertex = |vertex_index: usize| {
            let weights =
                space.ranges().iter().flat_map(|r| (0..r.len()).map(move |index| index == vertex_index % r.len()));
            World::new(space, weights.map(|chosen| u32::from(chosen).into()).collect()).ok()
        };
        (0..space.outcome_count().min(MAX_VERTEX_TRIALS)).filter_map(build_vertex).find(|world| self.contains(world))
    }
}
