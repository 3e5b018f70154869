//! The greatest p-value among the convex parts of a null, by best-first branch and bound on G².
//!
//! A node keeps some conjuncts of the null as disjunctions. It is split only on one that its best world violates, and
//! is pruned once a bound on the tail at its G² is below the greatest p-value so far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::LN_10;

use eikos_belief::{Constraint, Error, Model, NonlinearAtom, Number, Proposition, Region, UndecidedReason};
use eikos_solve::Sense;
use rustc_hash::FxHashMap;

use crate::calibrate::{Calibrated, calibrate, locate_world};
use crate::design::{Design, Row, RowKind};
use crate::finding::PValue;
use crate::resample::Resolution;
use crate::sample::to_likelihood_model;
use crate::tail::{bound_statistic_below, bound_uniformly};
use crate::{Clusters, Method};

/// The maximum number of nodes that are fitted. A bound stands for the rest.
pub const MAX_PARTS: usize = 20_000;
/// The maximum number of parts that are calibrated. A bound stands for the rest.
const MAX_CALIBRATIONS: usize = 500;

/// A bound below this is not worth a search.
const NEGLIGIBLE_P: f64 = 1e-20;

/// A slack, in standard errors, within which floats cannot tell whether a comparison holds.
const SLACK_TOLERANCE: f64 = 1e-7;

/// G² of `region` against all that `model` allows. It only feeds an approximate p-value, so it needs no proof.
pub(crate) fn compute_statistic(model: &Model, region: &Region) -> Result<f64, Error> {
    let fit = model.without_checks().fit(region)?;
    // An enclosure that reaches 0 is a tie that has no proof.
    let is_tie = matches!(fit, Number::Enclosed { mantissa, .. } if mantissa.upper() >= 0.0);
    Ok(if is_tie { 0.0 } else { (-2.0 * LN_10 * fit.approx()).max(0.0) })
}

/// The convex conjuncts of `region`, and the others.
fn split_conjuncts(region: &Region) -> (Region, Vec<Region>) {
    let (convex, disjunctions): (Vec<_>, Vec<_>) = region.conjuncts().iter().cloned().partition(Region::is_conjunctive);
    (Region::all(convex), disjunctions)
}

/// If `region` is one equality t = 0, returns t ≤ 0 and t ≥ 0.
pub(crate) fn split_equality(region: &Region) -> Option<[Region; 2]> {
    if let Some(Constraint { term, sense: Sense::Equal }) = region.as_constraint() {
        return Some([term.clone(), -term].map(|term| Constraint { term, sense: Sense::LessOrEqual }.into()));
    }
    let NonlinearAtom::Comparison { polynomial, sense: Sense::Equal } = &*region.as_nonlinear()? else { return None };
    Some(
        [polynomial.clone(), -polynomial.clone()]
            .map(|polynomial| NonlinearAtom::Comparison { polynomial, sense: Sense::LessOrEqual }.into()),
    )
}

/// The alternatives of a conjunct that is a disjunction.
enum Alternatives {
    Regions(Vec<Region>),
    /// The negations of a table's inequalities, which are built only when needed.
    Table(std::sync::Arc<eikos_space::Table>),
    /// The outside of a hull or of independence, which is not listed.
    Unlisted,
}

impl Alternatives {
    fn new(disjunction: &Region) -> Self {
        let conjunction = disjunction.not();
        if let Some(sides) = split_equality(&conjunction) {
            Self::Regions(sides.iter().map(Region::not).collect())
        } else if let Some(table) = conjunction.as_table() {
            match table.sense() {
                Sense::Equal => {
                    Self::Regions((0..table.row_count()).map(|i| Region::from(table.row(i)).not()).collect())
                }
                _ => Self::Table(table.clone()),
            }
        } else if conjunction.as_hull().is_some() || conjunction.as_nonlinear().is_some() {
            Self::Unlisted
        } else {
            Self::Regions(conjunction.conjuncts().iter().map(Region::not).collect())
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Regions(regions) => regions.len(),
            Self::Table(table) => table.row_count(),
            Self::Unlisted => 0,
        }
    }

    fn get_region(&self, index: usize) -> Region {
        match self {
            Self::Regions(regions) => regions[index].clone(),
            Self::Table(table) => Region::from(table.row(index)).not(),
            Self::Unlisted => Region::everything(),
        }
    }

    /// The alternative as a row, if it is a single comparison.
    fn get_row(&self, index: usize) -> Option<Row> {
        match self {
            Self::Table(table) => Some(Row::from_table(table, index, false).negate()),
            _ => self.get_region(index).as_constraint().map(|constraint| Row::from_constraint(&constraint, false)),
        }
    }
}

/// How far inside regions one world is, in standard errors. Shared subformulas are evaluated once.
struct SlackEvaluator<'a> {
    design: &'a Design,
    shares: &'a [f64],
    world: &'a [f64],
    cache: FxHashMap<Region, (f64, usize)>,
}

impl SlackEvaluator<'_> {
    fn compute_row_slack(&self, row: &Row) -> f64 {
        let slack = (row.bound - row.evaluate(self.world)) / self.design.compute_variance(row, self.shares).sqrt();
        if row.kind == RowKind::Equality { -slack.abs() } else { slack }
    }

    fn compute_slack(&mut self, region: &Region) -> f64 {
        let compute_conjunct_slack = |conjunct: &Region| {
            if let Some(constraint) = conjunct.as_constraint() {
                self.compute_row_slack(&Row::from_constraint(&constraint, false))
            } else if conjunct.is_conjunctive() {
                // A table, a hull or a polynomial is settled by a fit.
                0.0
            } else {
                self.find_best_alternative(conjunct).0
            }
        };
        region.conjuncts().iter().map(compute_conjunct_slack).fold(f64::INFINITY, f64::min)
    }

    /// The greatest slack among the alternatives of `disjunction`, and its index. An unlisted one is taken to hold.
    fn find_best_alternative(&mut self, disjunction: &Region) -> (f64, usize) {
        if let Some(&best) = self.cache.get(disjunction) {
            return best;
        }
        let alternatives = Alternatives::new(disjunction);
        let compute_slack = |index: usize| match alternatives.get_row(index) {
            Some(row) => (self.compute_row_slack(&row), index),
            None => (self.compute_slack(&alternatives.get_region(index)), index),
        };
        let best = (0..alternatives.len()).map(compute_slack).max_by(|a, b| a.0.total_cmp(&b.0));
        let unlisted = if matches!(alternatives, Alternatives::Unlisted) { f64::INFINITY } else { f64::NEG_INFINITY };
        *self.cache.entry(disjunction.clone()).or_insert(best.unwrap_or((unlisted, 0)))
    }

    /// The conjunction of the best alternative of each of `disjunctions`, recursively.
    fn complete(&mut self, mut disjunctions: Vec<Region>) -> Region {
        let (mut conjuncts, mut visited) = (Vec::new(), rustc_hash::FxHashSet::default());
        while let Some(disjunction) = disjunctions.pop() {
            let (slack, index) = self.find_best_alternative(&disjunction);
            if slack < crate::design::RELEVANT_SLACK * 2.0 && visited.insert(disjunction.clone()) {
                let (convex, nested) = split_conjuncts(&Alternatives::new(&disjunction).get_region(index));
                conjuncts.push(convex);
                disjunctions.extend(nested);
            }
        }
        Region::all(conjuncts)
    }
}

/// A region whose alternatives wait to be visited.
struct Branching {
    rest: Region,
    alternatives: Alternatives,
}

/// The bits of a lower bound on G², which order as the value does; the branching; the alternative; and the bits of a
/// bound on the p-value.
type Node = Reverse<(u64, usize, usize, u64)>;

struct Search<'a> {
    /// The likelihood under the convex announcements alone. The others are split like the null's.
    model: Model,
    /// G² of all the announcements in that model.
    offset: f64,
    design: Design,
    shares: Vec<f64>,
    dimension: usize,
    clusters: Option<&'a Clusters>,
    resolution: Resolution<'a>,
    branchings: Vec<Branching>,
    queue: BinaryHeap<Node>,
    /// The greatest p-value so far, and the least G² of a calibrated part.
    incumbent: Option<(Calibrated, f64)>,
    calibration_count: usize,
}

impl Search<'_> {
    fn bound_p_value(&self, statistic: f64) -> f64 {
        // The bounds assume independent draws.
        let is_bounded = self.clusters.is_none() && self.model.evidence().events().next().is_none();
        if is_bounded { bound_uniformly(statistic, self.dimension) } else { 1.0 }
    }

    /// Once p is plainly above the level, only a part with a smaller G² is worth calibrating.
    fn can_prune(&self, statistic: f64, p_bound: f64) -> bool {
        self.incumbent.is_some_and(|((p_value, _), min_statistic)| {
            p_bound <= p_value.p || self.resolution.is_settled() && statistic >= min_statistic * (1.0 - 1e-9)
        })
    }

    fn branch(&mut self, rest: Region, disjunction: &Region, statistic: f64) {
        let alternatives = Alternatives::new(disjunction);
        let is_saturated = self.model.announced().as_constant().is_some() && self.offset == 0.0;
        let has_row_bounds = is_saturated && self.model.evidence().is_fully_observed();
        for index in 0..alternatives.len() {
            let row = has_row_bounds.then(|| alternatives.get_row(index)).flatten();
            let row_statistic = row.map_or(0.0, |row| bound_statistic_below(&self.design, &row));
            let hoeffding = if self.clusters.is_none() { (-row_statistic / 2.0).exp() } else { 1.0 };
            let statistic = statistic.max(row_statistic);
            let p_bound = self.bound_p_value(statistic).min(hoeffding);
            self.queue.push(Reverse((statistic.to_bits(), self.branchings.len(), index, p_bound.to_bits())));
        }
        self.branchings.push(Branching { rest, alternatives });
    }

    fn visit(&mut self, region: &Region) -> Result<(), Error> {
        let (convex, mut disjunctions) = split_conjuncts(region);
        let compute_excess =
            |part: &Region| Ok::<_, Error>((compute_statistic(&self.model, part)? - self.offset).max(0.0));
        let statistic = compute_excess(&convex)?;
        if statistic.is_infinite() || self.can_prune(statistic, self.bound_p_value(statistic)) {
            return Ok(());
        }
        let mut part = convex.clone();
        if !disjunctions.is_empty() {
            let Some(world) = locate_world(&self.model, &convex)? else { return Ok(()) };
            let mut evaluator = SlackEvaluator {
                design: &self.design,
                shares: &self.shares,
                world: &world,
                cache: FxHashMap::default(),
            };
            let slacks = disjunctions.iter().map(|disjunction| evaluator.find_best_alternative(disjunction).0);
            let (worst, slack) = slacks.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            // The alternatives that nearly fail add to the tail, so the part includes them.
            let completed = (slack >= -SLACK_TOLERANCE).then(|| convex.and(&evaluator.complete(disjunctions.clone())));
            match completed {
                Some(completed)
                    if slack > SLACK_TOLERANCE || compute_excess(&completed)? <= statistic * (1.0 + 1e-8) =>
                {
                    part = completed
                }
                _ => {
                    let disjunction = disjunctions.swap_remove(worst);
                    self.branch(convex.and_all(disjunctions), &disjunction, statistic);
                    return Ok(());
                }
            }
        }
        self.calibration_count += 1;
        let calibrated = match statistic {
            0.0 => (PValue::new(1.0, Method::InsideMixture), None),
            _ => calibrate(&self.model, &part, statistic, self.clusters, self.resolution)?,
        };
        self.update_incumbent(calibrated, statistic);
        Ok(())
    }

    fn update_incumbent(&mut self, calibrated: Calibrated, statistic: f64) {
        let (best, min_statistic) = self.incumbent.unwrap_or((calibrated, statistic));
        self.incumbent =
            Some((if calibrated.0.p > best.0.p { calibrated } else { best }, min_statistic.min(statistic)));
        self.resolution.incumbent = self.resolution.incumbent.max(calibrated.0.p);
    }
}

/// The p-value of `null`, whose G² in the likelihood `model` is `statistic`, which is positive and finite.
pub(crate) fn compute_p_value(
    model: &Model,
    null: &Region,
    statistic: f64,
    clusters: Option<&Clusters>,
    resolution: Resolution,
) -> Result<Calibrated, Error> {
    if null.is_conjunctive() && model.announced().is_conjunctive() {
        return calibrate(model, null, statistic, clusters, resolution);
    }
    let design = Design::from_evidence(model.space(), model.evidence());
    let involved = Design::from_null(model, null, None);
    let (convex, mut disjunctions) = split_conjuncts(model.announced());
    // A disjunction about other urns changes neither side of the ratio.
    disjunctions.retain(|region| involved.involves(region));
    let relaxed = if model.announced().is_conjunctive() { model.clone() } else { to_likelihood_model(model, &convex)? };
    let assumed = Region::all(disjunctions);
    let mut search = Search {
        offset: if assumed.as_constant().is_some() { 0.0 } else { compute_statistic(&relaxed, &assumed)? },
        model: relaxed,
        shares: design.compute_smoothed_shares(),
        design,
        dimension: involved.dimension(),
        clusters,
        resolution,
        branchings: Vec::new(),
        queue: BinaryHeap::new(),
        incumbent: None,
        calibration_count: 0,
    };
    search.visit(&null.and(&assumed))?;
    let mut visit_count = 0;
    while let Some(Reverse((lower_bound, branching, index, p_bound))) = search.queue.pop() {
        let lower_bound = f64::from_bits(lower_bound).max(statistic);
        let p_bound = f64::from_bits(p_bound).min(search.bound_p_value(lower_bound));
        if search.can_prune(lower_bound, p_bound) {
            continue;
        }
        visit_count += 1;
        if visit_count <= MAX_PARTS && search.calibration_count < MAX_CALIBRATIONS && p_bound > NEGLIGIBLE_P {
            let Branching { rest, alternatives } = &search.branchings[branching];
            search.visit(&rest.and(&alternatives.get_region(index)))?;
        } else if p_bound < 1.0 {
            search.update_incumbent((PValue::from_bound(p_bound), None), lower_bound);
        } else if search.resolution.incumbent > resolution.levels.1 {
            break;
        } else {
            return Err(UndecidedReason::NullPartLimit.into());
        }
    }
    Ok(search
        .incumbent
        .map_or((PValue::from_bound(search.bound_p_value(statistic)), None), |(calibrated, _)| calibrated))
}
