//! Branch and bound over the blocks of a grid.

use super::block::{Block, Cut};
use super::bound::Bound;
use super::product::{MAX_BUDGET, ProductSearch, Stop};
use crate::factors::Factors;
use crate::{Constraint, Error, Product, Rational, Region, Space, UndecidedReason};
use eikos_num::execution::checkpoint;
use eikos_num::{BigInterval, Enclosure, Interval, LogProb};
use eikos_space::{Disjunction, Point, Violation};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The maximum number of blocks that one search of a grid visits.
pub const MAX_BLOCKS: usize = 2_000_000;
/// Bounds are rounded to multiples of 1 / this for the priority queue.
const PRIORITY_RESOLUTION: f64 = 1e4;

/// A block is enumerated urn by urn with a budget in nats that starts here, and grows by this factor.
const INITIAL_BUDGET: f64 = 1.0 / 128.0;
const BUDGET_GROWTH: f64 = 1.5;
/// The number of those enumerations that may fail before a search stops trying them.
const MAX_FAILED_ENUMERATIONS: usize = 2;
/// Limits on the urns and their sizes, which bound the depth of the recursion of an enumeration.
const MAX_ENUMERATED_SIZE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    /// One most plausible point, if any has positive plausibility.
    Maximise,
    /// Up to this many points whose plausibility is at least the threshold.
    Enumerate(usize),
}

/// The weights of some outcomes, and their factor of the plausibility.
#[derive(Clone, Debug)]
pub(crate) struct GridPoint {
    pub weights: Vec<(usize, Rational)>,
    pub value: Product,
}

/// A disjunction, and the index of its first unexplored disjunct.
type PendingDisjunction = (Disjunction, usize);

pub(super) struct Search<'a> {
    factors: &'a Factors<'a>,
    region: &'a Region,
    goal: Goal,
    threshold: Option<Product>,
    pub points: Vec<GridPoint>,
    seen: BTreeSet<Vec<Rational>>,
    counts: Vec<Interval>,
    /// Whether the plausibility depends on each variable.
    is_relevant: Vec<bool>,
    /// Symmetry-breaking constraints on interchangeable outcomes: one point of each orbit suffices.
    ordered: Vec<(usize, usize)>,
    /// The weights of all outcomes, of which only those of the factors are read.
    weights: Vec<Rational>,
    steps: Vec<i64>,
    constant: Product,
    /// The open blocks, keyed by bound and then by sequence number.
    open: BTreeMap<(i64, usize), (Block, Option<PendingDisjunction>)>,
    block_count: usize,
    failed_enumeration_count: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        space: &Space,
        factors: &'a Factors,
        region: &'a Region,
        goal: Goal,
        threshold: Option<Product>,
    ) -> Self {
        let mut is_relevant = factors.objective.nonlinear_variable_mask();
        let in_events = || factors.events.iter().flat_map(|(event, _)| event.sets.iter().flatten());
        in_events().filter_map(|&outcome| factors.variable_of(outcome)).for_each(|i| is_relevant[i] = true);
        let (class, mut last, mut ordered) =
            (region.find_symmetry_classes(space.outcome_count()), BTreeMap::new(), Vec::new());
        if matches!(goal, Goal::Maximise | Goal::Enumerate(1)) && factors.events.is_empty() {
            for (i, &outcome) in factors.outcomes.iter().enumerate().filter(|&(i, _)| is_relevant[i]) {
                let sets: Vec<_> = factors.sets.iter().map(|set| set.binary_search(&outcome).is_ok()).collect();
                let key = (space.urn_of(outcome), class[outcome], &factors.objective.counts[i], sets);
                ordered.extend(last.insert(key, i).map(|earlier| (earlier, i)));
            }
        }
        Self {
            counts: factors.objective.counts.iter().map(Interval::from).collect(),
            weights: vec![Rational::ZERO; space.outcome_count()],
            factors,
            region,
            goal,
            threshold,
            is_relevant,
            ordered,
            points: Vec::new(),
            seen: BTreeSet::new(),
            steps: Vec::new(),
            constant: Product::default(),
            open: BTreeMap::new(),
            block_count: 0,
            failed_enumeration_count: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.goal == Goal::Enumerate(self.points.len())
    }

    /// Returns true if [`Self::run`] would find a point whose plausibility is at least the threshold.
    pub fn has_acceptable_point(&mut self, steps: &[u64], constant: Product) -> Result<bool, Error> {
        if self.is_done() {
            return Ok(false);
        }
        let saved_state = (
            std::mem::replace(&mut self.goal, Goal::Enumerate(1)),
            std::mem::take(&mut self.points),
            std::mem::take(&mut self.seen),
        );
        self.run(steps, constant)?;
        let promising = self.is_done();
        (self.goal, self.points, self.seen) = saved_state;
        Ok(promising)
    }

    /// Searches the grid with `steps` for each urn, with the plausibility multiplied by `constant`.
    pub fn run(&mut self, steps: &[u64], constant: Product) -> Result<(), Error> {
        let factors = self.factors;
        self.steps = factors.urns.iter().zip(steps).flat_map(|(urn, &steps)| vec![steps as i64; urn.len()]).collect();
        let of_sets = factors.sets.iter().filter_map(|set| factors.variable_of(set[0])).map(|i| self.steps[i]);
        self.steps.extend(Vec::from_iter(of_sets));
        self.constant = constant;
        // Only points of positive plausibility are sought: no counted weight is 0, and no entropy's weight is 1.
        let lower = factors.objective.counts.iter().map(|count| i64::from(count.is_positive())).collect();
        let mut root = Block { lower, upper: self.steps.clone(), cuts: Vec::new(), regions: Vec::new() };
        factors.objective.entropies.iter().flatten().for_each(|&i| root.upper[i] -= 1);
        root.cuts.extend(factors.equations().filter_map(|row| Cut::new(&row, &self.steps, &[])).map(Rc::new));
        self.open.clear();
        self.push(f64::INFINITY, root, Some((Disjunction::Regions(vec![self.region.clone()]), 0)));
        while !self.is_done()
            && let Some(((key, _), (mut block, disjunction))) = self.open.pop_last()
        {
            checkpoint();
            if self.block_count > MAX_BLOCKS {
                return Err(UndecidedReason::BlockLimit.into());
            }
            if let Some((disjunction, next)) = disjunction {
                let disjunct = disjunction.disjunct(next);
                if next + 1 < disjunction.disjunct_count() {
                    self.block_count += 1;
                    self.open.insert((key, self.block_count), (block.clone(), Some((disjunction, next + 1))));
                }
                if disjunct.as_constant() == Some(false) {
                    continue;
                }
                let parts = disjunct.conjuncts().iter().take(2 * self.steps.len() + 16);
                // These cuts are a relaxation. The disjunct itself joins the regions, and is separated lazily.
                let rows: Vec<_> = parts.filter_map(Region::as_constraint).collect();
                block.regions.push(disjunct);
                if self.add_cuts(&mut block, &rows).is_none() {
                    continue;
                }
            }
            self.visit(block)?;
        }
        Ok(())
    }

    fn push(&mut self, bound: f64, block: Block, disjunction: Option<PendingDisjunction>) {
        // Nearly equal bounds share a key, so that the search goes depth-first where the plausibility is constant.
        let key = (bound * PRIORITY_RESOLUTION).round() as i64;
        self.block_count += 1;
        if disjunction.as_ref().is_none_or(|(disjunction, _)| disjunction.disjunct_count() > 0) {
            self.open.insert((key, self.block_count), (block, disjunction));
        }
    }

    /// Adds `rows` to `block`. Returns whether any was new, or `None` if one has no integer solution.
    fn add_cuts(&self, block: &mut Block, rows: &[Constraint]) -> Option<bool> {
        let cut_count = block.cuts.len();
        for row in rows {
            let row = Constraint {
                term: row.term.rename_variables(|outcome| self.factors.variable_of(outcome)),
                sense: row.sense,
            };
            let cut = Cut::new(&row, &self.steps, &self.factors.urns)?;
            if !block.cuts[..cut_count].iter().any(|old| old.is_equality == cut.is_equality && old.term == cut.term) {
                block.cuts.push(Rc::new(cut));
            }
        }
        Some(block.cuts.len() > cut_count)
    }

    /// Returns the plausibility with the separable factors at `point`, and the monotone event factors at `corner`.
    fn bound_plausibility(&mut self, point: &[i64], corner: &[i64]) -> Product {
        let fractions =
            |point: &[i64]| Vec::from_iter(point.iter().zip(&self.steps).map(|(&k, &n)| Rational::new(k, n)));
        let mut value = self.factors.objective.evaluate_exp(&fractions(point));
        self.factors.outcomes.iter().zip(fractions(corner)).for_each(|(&outcome, x)| self.weights[outcome] = x);
        for (event, count) in &self.factors.events {
            let total = |set: &Vec<usize>| set.iter().map(|&o| &self.weights[o]).sum::<Rational>().min(Rational::ONE);
            let probability = event.evaluate_on_totals(&Vec::from_iter(event.sets.iter().map(total)), 0);
            value.mul_power(probability, (*count).into());
        }
        value.mul_product(&self.constant);
        value
    }

    /// Returns true if a point with plausibility `value` would be recorded.
    pub fn is_acceptable(&self, value: &Product) -> Result<bool, Error> {
        let Some(threshold) = &self.threshold else { return Ok(!value.is_zero()) };
        Ok(value.compare(threshold).map(|order| order.is_gt() || (order.is_eq() && self.goal != Goal::Maximise))?)
    }

    /// Records `point` if it is acceptable and in the regions of `block`. Returns what it violates, if anything.
    fn try_point(&mut self, block: &Block, point: &[i64]) -> Result<Option<Violation>, Error> {
        let (factors, mut point) = (self.factors, point.to_vec());
        for (set, i) in factors.sets.iter().zip(factors.outcomes.len()..) {
            point[i] = set.iter().filter_map(|&outcome| factors.variable_of(outcome)).map(|j| point[j]).sum();
        }
        let value = self.bound_plausibility(&point, &point);
        let violation = Region::separate(&block.regions, &Point::new(&self.weights))?;
        if violation.is_none() && self.is_acceptable(&value)? {
            let weights: Vec<_> = factors.outcomes.iter().map(|&outcome| self.weights[outcome].clone()).collect();
            if self.goal == Goal::Maximise {
                self.threshold = Some(value.clone());
            }
            if self.goal == Goal::Maximise || self.seen.insert(weights.clone()) {
                self.points.push(GridPoint { weights: factors.outcomes.iter().copied().zip(weights).collect(), value });
            }
        }
        Ok(violation)
    }

    /// Returns true if interval arithmetic puts `block` outside a constraint that is not linear, and so gives no cut.
    fn is_excluded(&self, block: &Block) -> bool {
        if self.region.is_linear() {
            return false;
        }
        let mut bounds = vec![Interval::new(0.0, 1.0); self.weights.len()];
        for (i, &outcome) in self.factors.outcomes.iter().enumerate() {
            let [lower, upper] =
                [block.lower[i], block.upper[i]].map(|end| Interval::from(&Rational::new(end, self.steps[i])));
            bounds[outcome] = lower.hull(&upper);
        }
        block.regions.iter().any(|region| region.excludes_box(&bounds))
    }

    fn visit(&mut self, mut block: Block) -> Result<(), Error> {
        let (steps, counts) = (self.steps.clone(), self.counts.clone());
        if !block.propagate_bounds(&self.ordered, &self.factors.urns) {
            return Ok(());
        }
        if self.is_excluded(&block) {
            return Ok(());
        }
        let is_constant = (0..steps.len()).all(|i| !self.is_relevant[i] || block.lower[i] == block.upper[i]);
        if is_constant
            && let value = self.bound_plausibility(&block.lower, &block.upper)
            && !self.is_acceptable(&value)?
        {
            return Ok(());
        }
        let Some(bound) = Bound::new(self.factors, &steps, &counts, &block) else { return Ok(()) };
        let violation = self.try_point(&block, &bound.point)?;
        let value = self.bound_plausibility(&bound.point, &block.upper);
        let LogProb::Ln(log_value) = value.log_prob() else { return Ok(()) };
        let max_increase = if is_constant { 0.0 } else { bound.max_increase };
        if let Some(threshold) = self.threshold.as_ref().filter(|_| !is_constant) {
            let ratio = value.div_product(threshold);
            let margin = match ratio.ln::<Interval>(0) + Interval::from(max_increase) {
                estimate if estimate.has_relative_width(0.1) || steps.iter().all(|&steps| steps < 100_000) => {
                    estimate.upper()
                }
                // Adjacent points of a fine grid differ by less than `f64` resolves.
                _ => (ratio.ln::<BigInterval>(128).to_interval() + Interval::from(max_increase)).upper(),
            };
            if margin < 0.0 {
                return Ok(());
            }
            bound.tighten_block(&mut block, margin);
        }
        let key = log_value.midpoint() + max_increase;
        match violation {
            Some(Violation::Disjunction(disjunction)) => {
                self.push(key, block, Some((disjunction, 0)));
                return Ok(());
            }
            Some(Violation::Constraints(rows)) => match self.add_cuts(&mut block, &rows) {
                None => return Ok(()),
                Some(true) => {
                    self.push(key, block, None);
                    return Ok(());
                }
                Some(false) => {}
            },
            _ => {}
        }
        if is_constant || !self.enumerate_by_urn(&bound, &block, &value)? {
            self.branch(key, block, &bound.point);
        }
        Ok(())
    }

    /// Tries every acceptable point of `block` urn by urn, if it links more than two. Returns false if that is not done.
    /// `value` is the plausibility at the point of `bound`.
    fn enumerate_by_urn(&mut self, bound: &Bound, block: &Block, value: &Product) -> Result<bool, Error> {
        let factors = self.factors;
        let is_applicable = (3..=MAX_ENUMERATED_SIZE).contains(&factors.urns.len())
            && factors.urns.iter().all(|urn| urn.len() <= MAX_ENUMERATED_SIZE)
            && (factors.sets.is_empty() && factors.events.is_empty())
            && self.failed_enumeration_count < MAX_FAILED_ENUMERATIONS;
        let Some(mut product) = is_applicable.then(|| ProductSearch::new(bound, block, &factors.urns)).flatten() else {
            return Ok(false);
        };
        let compute_margin = |search: &Self| match &search.threshold {
            _ if search.is_done() => -1.0,
            Some(threshold) => {
                (value.div_product(threshold).ln::<Interval>(0) + Interval::from(bound.max_increase)).upper()
            }
            None => f64::INFINITY,
        };
        let mut margin = compute_margin(self);
        let mut budget = margin.min(INITIAL_BUDGET);
        while budget < MAX_BUDGET {
            let mut visit = |point: &[i64]| {
                let point_count = self.points.len();
                self.try_point(block, point)?;
                if self.points.len() > point_count {
                    margin = compute_margin(self);
                }
                Ok(margin)
            };
            match product.enumerate(budget, &mut visit) {
                Ok(()) if margin <= budget => return Ok(true),
                Ok(()) => budget = margin.min(budget * BUDGET_GROWTH),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::TooMuchWork) => break,
            }
        }
        self.failed_enumeration_count += 1;
        Ok(false)
    }

    /// Branches three ways on a variable: below, at and above `point`. The bound is loose only on cuts, so their
    /// variables go first.
    fn branch(&mut self, key: f64, block: Block, point: &[i64]) {
        let free = (0..point.len()).filter(|&i| block.lower[i] < block.upper[i]);
        let in_cut =
            |i: usize| block.cuts[self.factors.urns.len()..].iter().any(|cut| cut.term.coefficient(i).is_some());
        // Bounds on events and polynomials improve only as the ranges shrink, so there the widest range is bisected.
        let is_polynomial = !self.region.is_linear();
        let is_bisecting = is_polynomial || !self.factors.events.is_empty();
        let is_relevant = |i: usize| is_polynomial || self.is_relevant[i];
        let signed_width =
            |i: usize| if is_bisecting { block.lower[i] - block.upper[i] } else { block.upper[i] - block.lower[i] };
        let Some(i) = free.min_by_key(|&i| (!is_relevant(i), !is_bisecting && !in_cut(i), signed_width(i))) else {
            return;
        };
        let (lower, upper) = (block.lower[i], block.upper[i]);
        let split_value = if is_bisecting && is_relevant(i) { lower.midpoint(upper) } else { point[i] };
        let ranges = [(lower, split_value - 1), (split_value + 1, upper), (split_value, split_value)];
        for (lower, upper) in ranges.into_iter().filter(|(lower, upper)| lower <= upper) {
            let mut child = block.clone();
            (child.lower[i], child.upper[i]) = (lower, upper);
            self.push(key, child, None);
        }
    }
}
