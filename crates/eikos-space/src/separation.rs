//! The separation oracle: whether a point is in a region and, if not, what it violates.
//!
//! Every search over regions is lazy: it solves a relaxation, separates the solution, and then adds cuts or branches.

use crate::region::Node;
use crate::{Constraint, Hull, NonlinearAtom, Proposition, Rational, Region, Sense, Table, Term};
use eikos_num::execution::checkpoint;
use eikos_num::{Enclosure, Interval, UndecidedReason, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

/// The maximum number of rows of one table in a violation.
const MAX_CUTS_PER_TABLE: usize = 12;
/// The deepest cuts are selected from the rows with the largest residuals, this many times as many as are needed.
const CUT_POOL_FACTOR: usize = 64;

/// A point that is known through the signs of linear terms. It may be irrational, or infinitesimally perturbed.
pub trait SignOracle {
    /// An interval around each weight.
    fn bounds(&self) -> &[Interval];

    /// Returns the sign of `term` in exact arithmetic.
    ///
    /// # Errors
    ///
    /// Returns an [`UndecidedReason`] if the sign cannot be proved. The other methods propagate it.
    fn exact_sign(&self, term: &Term) -> Result<Ordering, UndecidedReason>;

    /// Returns true if the point is in `hull`.
    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason>;

    /// Returns the sign of `term`, from the bounds if they determine it.
    fn sign_of(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        match term.evaluate(self.bounds(), 0).sign() {
            Some(sign) if sign.is_ne() => Ok(sign),
            _ => self.exact_sign(term),
        }
    }

    /// Returns true if the point satisfies `constraint`.
    fn satisfies(&self, constraint: &Constraint) -> Result<bool, UndecidedReason> {
        Ok(constraint.sense.accepts_sign(self.sign_of(&constraint.term)?))
    }

    /// Returns true if the point satisfies `atom`.
    fn satisfies_nonlinear(&self, atom: &NonlinearAtom) -> Result<bool, UndecidedReason> {
        atom.evaluate_on_box(self.bounds()).ok_or(UndecidedReason::UnprovedTie)
    }
}

/// Any point of a box.
struct BoxPoint<'a>(&'a [Interval]);

impl SignOracle for BoxPoint<'_> {
    fn bounds(&self) -> &[Interval] {
        self.0
    }

    fn exact_sign(&self, _: &Term) -> Result<Ordering, UndecidedReason> {
        Err(UndecidedReason::UnprovedTie)
    }

    fn is_in_hull(&self, _: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        Err(UndecidedReason::UnprovedTie)
    }
}

/// A rational point.
#[derive(Debug)]
pub struct Point<'a> {
    weights: &'a [Rational],
    bounds: Vec<Interval>,
}

impl<'a> Point<'a> {
    /// Creates the point with these `weights`.
    pub fn new(weights: &'a [Rational]) -> Self {
        Self { weights, bounds: weights.iter().map(Interval::from).collect() }
    }
}

impl SignOracle for Point<'_> {
    fn bounds(&self) -> &[Interval] {
        &self.bounds
    }

    fn exact_sign(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        Ok(term.evaluate_exact(self.weights).sign())
    }

    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        Ok(hull.find_coefficients(self.weights).is_some())
    }

    fn satisfies_nonlinear(&self, atom: &NonlinearAtom) -> Result<bool, UndecidedReason> {
        Ok(atom.evaluate_on_box(&self.bounds).unwrap_or_else(|| atom.is_satisfied_by(self.weights)))
    }
}

/// Why a point is not in a region.
#[derive(Clone, Debug)]
pub enum Violation {
    /// The point violates these constraints, which are valid throughout the region.
    Constraints(Vec<Constraint>),
    /// The point is outside this hull, which contains the region.
    Hull(Arc<Hull>),
    /// The point is inside a hull that the region excludes.
    InsideExcludedHull,
    /// The point violates a constraint that is not linear, which gives no cut.
    Nonlinear,
    /// The point is in no disjunct of this disjunction, which covers the region.
    Disjunction(Disjunction),
}

/// The disjuncts of a branching.
#[derive(Clone, Debug)]
pub enum Disjunction {
    /// These regions.
    Regions(Vec<Region>),
    /// The negation of each row of this table.
    NegatedRows(Arc<Table>),
}

impl Disjunction {
    /// The number of disjuncts.
    pub fn disjunct_count(&self) -> usize {
        match self {
            Self::Regions(regions) => regions.len(),
            Self::NegatedRows(table) => table.row_count(),
        }
    }

    /// Returns the disjunct at `index`, which must be below [`Self::disjunct_count`].
    pub fn disjunct(&self, index: usize) -> Region {
        match self {
            Self::Regions(regions) => regions[index].clone(),
            Self::NegatedRows(table) => Region::from(table.row(index)).not(),
        }
    }
}

/// Evaluates membership of one point. Shared nodes are cached, so the cost is linear in the size of the DAG.
struct MembershipEvaluator<'a, P> {
    oracle: &'a P,
    cache: FxHashMap<*const Node, Result<bool, UndecidedReason>>,
}

/// Keeps the constraints that the point is furthest from: as many as they have variables, since no more can be active.
fn select_deepest_cuts(mut violated: Vec<Constraint>, oracle: &impl SignOracle) -> Vec<Constraint> {
    if violated.len() <= MAX_CUTS_PER_TABLE {
        return violated;
    }
    let variables: FxHashSet<_> = violated.iter().flat_map(|row| row.term.variables()).collect();
    if violated.len() > variables.len() {
        violated.sort_by_cached_key(|row| {
            let length: f64 = row.term.coefficients().iter().map(|(_, a)| a.to_f64().powi(2)).sum();
            (length / row.term.evaluate(oracle.bounds(), 0).midpoint().powi(2)).to_bits()
        });
        violated.truncate(variables.len().max(MAX_CUTS_PER_TABLE));
    }
    violated
}

impl<P: SignOracle> MembershipEvaluator<'_, P> {
    fn evaluate(&mut self, region: &Region) -> Result<bool, UndecidedReason> {
        let truth = match &*region.node {
            Node::Atom(constraint) => self.oracle.satisfies(constraint),
            Node::Table(table) => self.find_violated_rows(table, 1).map(|rows| rows.is_empty()),
            Node::Hull(hull) => self.oracle.is_in_hull(hull),
            Node::Nonlinear(atom) => self.oracle.satisfies_nonlinear(atom),
            Node::All { parts, depth, .. } => match self.cache.get(&Arc::as_ptr(&region.node)) {
                Some(&truth) => truth,
                None => {
                    let truth = Verdict::all(parts.iter().map(|part| self.evaluate(part))).into_result();
                    if *depth > 2 {
                        self.cache.insert(Arc::as_ptr(&region.node), truth);
                    }
                    truth
                }
            },
        };
        truth.map(|truth| truth != region.negated)
    }

    /// Returns at most `limit` violated rows, the deepest cut first.
    fn find_violated_rows(&self, table: &Table, limit: usize) -> Result<Vec<Constraint>, UndecidedReason> {
        let (candidates, error) = table.screen_rows(self.oracle.bounds());
        let mut certain: Vec<_> = candidates.iter().filter(|(excess, _)| excess.abs() > error).collect();
        if certain.is_empty() {
            let mut violated = Vec::new();
            let truth = Verdict::all(candidates.iter().map(|&(_, row)| {
                let row = table.row(row);
                let truth = self.oracle.satisfies(&row);
                violated.extend((truth == Ok(false)).then_some(row));
                truth
            }));
            return truth.into_result().map(|_| violated);
        }
        // Cuts are ranked by Euclidean distance, not by residual, because that is how far they move the point.
        let length = |row| table.entries(row).take(table.outcomes().len()).map(|a| f32::from(a).powi(2)).sum::<f32>();
        if certain.len() > CUT_POOL_FACTOR * limit {
            certain.select_nth_unstable_by(CUT_POOL_FACTOR * limit, |a, b| b.0.abs().total_cmp(&a.0.abs()));
            certain.truncate(CUT_POOL_FACTOR * limit);
        }
        certain.sort_by_cached_key(|(excess, row)| (length(*row) / excess.powi(2)).to_bits());
        Ok(certain.iter().take(limit).map(|&&(_, row)| table.row(row)).collect())
    }
}

impl Region {
    /// Returns true if the region contains the world `weights`, and false if it mentions an outcome that `weights`
    /// lacks.
    pub fn contains(&self, weights: &[Rational]) -> bool {
        self.max_outcome().is_none_or(|outcome| outcome < weights.len())
            && self.contains_point(&Point::new(weights)) == Ok(true)
    }

    /// Returns true if interval arithmetic proves that the region has no point in the box `bounds`.
    #[doc(hidden)]
    pub fn excludes_box(&self, bounds: &[Interval]) -> bool {
        self.contains_point(&BoxPoint(bounds)) == Ok(false)
    }

    /// Returns true if the region contains the point `oracle`.
    ///
    /// # Errors
    ///
    /// Propagates an undecided sign from `oracle`.
    #[doc(hidden)]
    pub fn contains_point(&self, oracle: &impl SignOracle) -> Result<bool, UndecidedReason> {
        checkpoint();
        MembershipEvaluator { oracle, cache: FxHashMap::default() }.evaluate(self)
    }

    /// Returns what separates `oracle` from the intersection of `regions`, or `None` if it is inside.
    ///
    /// Constraints come before disjunctions, and small disjunctions before large ones, to minimise branching. Those of
    /// a later region come first, so that a chosen disjunct is imposed before its own disjunction recurs.
    ///
    /// # Errors
    ///
    /// Propagates an undecided sign from `oracle`.
    #[doc(hidden)]
    pub fn separate<'a>(
        regions: impl IntoIterator<Item = &'a Self>,
        oracle: &impl SignOracle,
    ) -> Result<Option<Violation>, UndecidedReason> {
        checkpoint();
        let mut evaluator = MembershipEvaluator { oracle, cache: FxHashMap::default() };
        let (mut violated, mut deferred, mut fallback) = (Vec::new(), Vec::new(), Ok(None));
        let parts = regions
            .into_iter()
            .enumerate()
            .flat_map(|(region_index, all)| all.conjuncts().iter().map(move |part| (region_index, part)));
        for (region_index, part) in parts {
            let result = match (&*part.node, part.negated) {
                (Node::Table(table), false) => evaluator.find_violated_rows(table, MAX_CUTS_PER_TABLE),
                (Node::Atom(constraint), negated) if !negated || constraint.sense != Sense::Equal => evaluator
                    .evaluate(part)
                    .map(|holds| if holds { Vec::new() } else { Vec::from_iter(part.as_constraint()) }),
                _ => {
                    deferred.push((region_index, part));
                    continue;
                }
            };
            match result {
                Ok(rows) => violated.extend(rows),
                Err(reason) => fallback = Err(reason),
            }
        }
        if !violated.is_empty() {
            return Ok(Some(Violation::Constraints(select_deepest_cuts(violated, oracle))));
        }
        deferred.sort_by_key(|(region_index, part)| (Reverse(*region_index), part.branching_factor()));
        for (_, part) in deferred {
            match evaluator.evaluate(part) {
                Ok(true) => {}
                Ok(false) => return fallback.and(Ok(Some(part.to_violation()))),
                Err(reason) => return Err(reason),
            }
        }
        fallback
    }

    fn branching_factor(&self) -> usize {
        match &*self.node {
            Node::Atom(_) => 2,
            Node::Nonlinear(_) => usize::MAX,
            Node::All { parts, .. } => parts.len(),
            Node::Table(table) => table.row_count(),
            Node::Hull(_) => {
                if self.negated {
                    usize::MAX
                } else {
                    1
                }
            }
        }
    }

    /// Returns the violation of a conjunct that is neither a constraint nor a table, given that it is false.
    fn to_violation(&self) -> Violation {
        Violation::Disjunction(match &*self.node {
            Node::Atom(constraint) => Disjunction::Regions(constraint.complement().map(Self::from).collect()),
            Node::All { parts, .. } => Disjunction::Regions(parts.iter().map(Self::not).collect()),
            Node::Table(table) => Disjunction::NegatedRows(table.clone()),
            Node::Nonlinear(_) => return Violation::Nonlinear,
            Node::Hull(hull) => {
                return if self.negated { Violation::InsideExcludedHull } else { Violation::Hull(hull.clone()) };
            }
        })
    }
}
