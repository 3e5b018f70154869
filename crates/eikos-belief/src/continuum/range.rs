//! Endpoints of profile-likelihood ranges on the continuum. On a convex region an endpoint is one convex program.
//! Elsewhere, or if `f64` does not give that ten digits, a safeguarded secant method finds it.

use super::Continuum;
use super::branch_and_bound::{RegionOptimum, Supremum};
use super::compare::OptimumComparison;
use crate::factors::Factors;
use crate::{Constraint, Number, Proposition, Rational, Region, Space, Term, UndecidedReason};
use eikos_num::{BigInterval, Enclosure, Field, Interval};
use eikos_solve::concave::{LevelMaximum, LevelSet, OBJECTIVE_PRECISION_BITS};
use eikos_solve::{Dictionary, lp};
use eikos_space::{Cell, SignOracle};
use std::cell::RefCell;
use std::sync::Arc;

const MAX_ITERATIONS: usize = 400;
/// After this many iterations, every other step is a bisection.
const MAX_SECANT_ONLY_ITERATIONS: usize = 12;
/// After this many iterations, a bracket that spans orders of magnitude is bisected geometrically.
const MAX_ARITHMETIC_ONLY_ITERATIONS: usize = 20;
/// The maximum number of rejected candidates, after which no more vertices are tried.
const MAX_REJECTED_CANDIDATES: usize = 8;
/// The accepted probability of testing a simple rational that is not the endpoint.
const FALSE_CANDIDATE_PROBABILITY: f64 = 1e-3;
/// The relative amount by which a secant step overshoots.
const RELATIVE_OVERSHOOT: f64 = 1.5e-11;

/// A region with more constraints than this for each outcome is not solved with all of them at once.
const MAX_ROWS_PER_OUTCOME: usize = 16;

/// A constraint is not rewritten if that could add more than about this many coefficients for one urn.
const MAX_ADDED_COEFFICIENTS: usize = 8;

/// The minimum magnitude of an endpoint that is distinguished from 0.
const MIN_MAGNITUDE: f64 = 1e-280;

/// The search for the greatest t at which `term ≥ t` still holds at a plausible world.
pub(super) struct ProfileLikelihoodSearch<'a> {
    pub continuum: &'a Continuum<'a>,
    pub term: &'a Term,
    pub region: &'a Region,
    /// `None` if every world has plausibility 0, so that all are plausible.
    pub maximum: Option<&'a Supremum>,
    pub k: &'a Rational,
    /// The active constraints of the last trial, which warm-start the next. They are not kept with polynomial factors,
    /// whose branch and bound slows down with each linked urn.
    pub active_constraints: RefCell<Vec<Constraint>>,
}

/// The optimum over the worlds at which the term is at least a trial value.
struct Trial {
    is_plausible: bool,
    /// √(2 ln(maximum / this optimum)), which is nearly linear in the trial value.
    root_deviance: Option<f64>,
    best: Option<Supremum>,
}

/// Returns the geometric midpoint of `bracket`, if it spans more than a factor of 16.
fn geometric_midpoint(bracket: Interval) -> Option<Rational> {
    let (lower, upper) = (bracket.lower(), bracket.upper());
    let (far, near) = if upper > -lower { (upper, lower) } else { (lower, upper) };
    let near = (near * far.signum()).max(MIN_MAGNITUDE);
    Rational::from_f64((far.abs().sqrt() * near.sqrt()).copysign(far)).filter(|_| far.abs() > 16.0 * near)
}

/// Returns the simplest rational in \[`lower`, `upper`\], if one so simple is there by luck with at most `probability`.
fn find_unusually_simple_rational(lower: &Rational, upper: &Rational, probability: f64) -> Option<Rational> {
    let simplest = Rational::simplest_between(lower, upper);
    ((upper - lower).to_f64() * Rational::from(simplest.denominator()).to_f64().powi(2) < probability)
        .then_some(simplest)
}

/// Returns a constraint that is equivalent to `row` on distributions, with the least cancellation near `weights`. Each
/// urn sums to 1, so the weighted median of its coefficients can be moved to the constant.
fn recentre_constraint(mut row: Constraint, space: &Space, weights: &[Interval]) -> Constraint {
    for part in row.term.clone().coefficients().chunk_by(|a, b| space.urn_of(a.0) == space.urn_of(b.0)) {
        let urn = space.ranges()[space.urn_of(part[0].0)].clone();
        if urn.len() > 2 * part.len() + MAX_ADDED_COEFFICIENTS {
            continue;
        }
        let mut entries: Vec<_> =
            urn.clone().map(|o| (row.term.coefficient(o).cloned().unwrap_or_default(), o)).collect();
        entries.sort_unstable();
        let mut total = 0.0;
        let median = entries.into_iter().find(|(_, outcome)| {
            total += weights[*outcome].midpoint();
            total >= 0.5
        });
        if let Some((median, _)) = median {
            row.term = row.term.add_multiple(&median, &(Term::from(Rational::ONE) - Term::sum_of(urn)));
        }
    }
    row
}

impl ProfileLikelihoodSearch<'_> {
    /// Returns the closure of the plausible worlds, if the region has only linear constraints and hulls.
    fn build_level_set(&self, maximum: &Supremum) -> Option<LevelSet> {
        let (model, mut cell) = (self.continuum.model, Cell::default());
        let (conjuncts, oracle) = (self.region.conjuncts(), maximum.cell_optimum.to_oracle(self.continuum));
        (conjuncts.len() <= MAX_ROWS_PER_OUTCOME * model.space().outcome_count()).then_some(())?;
        for conjunct in conjuncts {
            match conjunct.as_hull() {
                Some(hull) => cell.hulls.push(hull.clone()),
                None => cell.constraints.push(recentre_constraint(
                    conjunct.as_constraint()?,
                    model.space(),
                    oracle.bounds(),
                )),
            }
        }
        let urns: Vec<_> = (0..model.space().urns().len()).collect();
        let program = Factors::new(model, &urns).with_events().to_program(model.space(), &cell);
        let values = maximum
            .cell_optimum
            .subproblems
            .iter()
            .map(|part| part.optimum.enclose_objective(OBJECTIVE_PRECISION_BITS));
        LevelSet::new(program, &BigInterval::sum(values.collect::<Result<Vec<_>, _>>().ok()?.into_iter()), self.k)
    }

    /// Solves the endpoint as one convex program, if it is one. The term is at most `limit` at every world.
    fn solve_convex_program(&self, limit: &Rational) -> Option<LevelMaximum> {
        let maximum = self.maximum.filter(|_| !self.term.is_constant())?;
        let (key, weight) = ((self.region.conjuncts().to_vec(), self.k.clone()), maximum.cell_optimum.locations.len());
        let build = |_: &_| Ok::<_, std::convert::Infallible>(self.build_level_set(maximum).map(Arc::new));
        let Ok(level_set) = self.continuum.evidence_cache.level_sets.get_or_compute(key, weight, build);
        level_set?.maximise(self.term, limit)
    }

    fn evaluate_trial(&self, region: &Region, half_space: Constraint) -> Result<Trial, UndecidedReason> {
        let (continuum, half_space, mut start) = (self.continuum, Region::from(half_space), Cell::default());
        start.add_constraints(self.active_constraints.borrow().iter().cloned());
        match (continuum.maximise_region_from(start, &region.and(&half_space), false, &[])?, self.maximum) {
            (RegionOptimum::Candidates(suprema), Some(maximum)) => {
                let best = continuum.select_highest(&suprema).clone();
                if region.is_convex() && best.cell_optimum.is_concave() {
                    let own = half_space.as_constraint().map(|row| row.closure());
                    self.active_constraints.replace(
                        best.cell_optimum
                            .active_constraints()
                            .into_iter()
                            .filter(|row| Some(row) != own.as_ref())
                            .collect(),
                    );
                }
                let decrease = OptimumComparison::new(continuum, &maximum.cell_optimum, &best.cell_optimum);
                let decrease = match decrease.log_ratio() {
                    enclosure
                        if enclosure.upper() - enclosure.lower() < 1e-9
                            || (enclosure - Interval::from(self.k).ln()).has_relative_width(1e-3) =>
                    {
                        enclosure
                    }
                    _ => decrease.enclose_log_ratio(OBJECTIVE_PRECISION_BITS)?.to_interval(),
                };
                let is_plausible = continuum.reaches_threshold(&suprema, self.k, maximum)?;
                Ok(Trial {
                    is_plausible,
                    root_deviance: Some((2.0 * decrease.midpoint().max(0.0)).sqrt()),
                    best: Some(best),
                })
            }
            (result, maximum) => Ok(Trial {
                is_plausible: maximum.is_none() && !matches!(result, RegionOptimum::Empty),
                root_deviance: None,
                best: None,
            }),
        }
    }

    fn try_lower_bound(&self, value: &Rational) -> Result<Trial, UndecidedReason> {
        self.evaluate_trial(self.region, Constraint::at_most(value.clone().into(), self.term.clone()))
    }

    /// Returns true if the supremum is exactly `value`. A convex region is dense in its closure.
    fn is_exact_supremum(&self, value: &Rational) -> bool {
        let closed = if self.region.is_convex() { self.region.relax_strict_constraints() } else { self.region.clone() };
        self.evaluate_trial(self.region, Constraint::less_than(value.clone().into(), self.term.clone()))
            .is_ok_and(|trial| !trial.is_plausible)
            && self
                .evaluate_trial(&closed, Constraint::at_most(value.clone().into(), self.term.clone()))
                .is_ok_and(|trial| trial.is_plausible)
    }

    /// Returns the maximum of the term over the closure of the cell of `supremum`.
    fn maximise_over_cell(&self, supremum: &Supremum) -> Option<Rational> {
        let space = self.continuum.model.space();
        let (rows, variable_count) = supremum.cell.to_linear_system(space);
        let variable_count = Some(variable_count).filter(|variable_count| variable_count * rows.len() < 100_000)?;
        let rows: Vec<_> = space.simplex_constraints().chain(rows).map(|row| row.closure()).collect();
        // The float-guided solver is faster on a large system, unless that is too wide for a dense tableau.
        if variable_count * rows.len() > 400 && variable_count <= 300 {
            return Some(lp::Program::new(variable_count, &rows)?.maximise(self.term)?.value);
        }
        let mut system = Dictionary::new(variable_count);
        rows.iter().for_each(|row| system.add(row));
        system.solve().then(|| system.maximise(self.term)).flatten()
    }

    /// Estimates the distance from the maximum to the endpoint, from the curvature of the counts.
    fn estimate_first_step(&self, maximum: &Supremum, target_deviance: f64) -> f64 {
        let variance = |(outcome, a): &(usize, Rational)| {
            let (subproblem, variable) = maximum.cell_optimum.locations[*outcome];
            let optimum = &maximum.cell_optimum.subproblems[subproblem].optimum;
            let total: f64 = optimum.program().objective.counts.iter().map(Rational::to_f64).sum();
            a.to_f64().powi(2) * (optimum.bounds()[variable].upper() + 1.0 / (total + 1.0)) / (total + 1.0)
        };
        0.7 * target_deviance * self.term.coefficients().iter().map(variance).sum::<f64>().sqrt()
    }

    pub fn find_supremum(&self) -> Result<Number, UndecidedReason> {
        let (minimum, mut upper) = self.continuum.model.space().bound_term(self.term);
        let to_rational = |x: f64| Rational::from_f64(x).unwrap_or_default();
        let target_deviance = (2.0 * self.k.to_f64().ln()).sqrt();
        let start =
            self.maximum.map(|maximum| self.term.evaluate(maximum.cell_optimum.to_oracle(self.continuum).bounds(), 0));
        // The supremum is in [lower, upper]. `samples` has the trial values with a finite deviance.
        let mut lower =
            start.and_then(|start| Rational::from_f64(start.lower())).map_or(minimum.clone(), |x| x.max(minimum));
        let mut samples = Vec::from_iter(start.map(|start| (lower.clone().max(to_rational(start.midpoint())), 0.0)));
        let (mut rejected_candidates, mut last_plausible) = (Vec::new(), self.maximum.cloned());
        let mut next =
            self.maximum.map(|maximum| &lower + to_rational(self.estimate_first_step(maximum, target_deviance)));
        match self.solve_convex_program(&upper) {
            Some(LevelMaximum::Exact(value)) => return Ok(value.into()),
            Some(LevelMaximum::Enclosed(enclosure)) => {
                (lower, upper) = (lower.max(to_rational(enclosure.lower())), upper.min(to_rational(enclosure.upper())));
                if enclosure.has_ten_digits() {
                    // Testing a candidate takes two exact solves, which in a large model outweigh many endpoints.
                    let size = self.continuum.model.space().outcome_count() as f64;
                    let probability = FALSE_CANDIDATE_PROBABILITY * (16.0 / size).min(1.0).powi(3);
                    let exact = find_unusually_simple_rational(&lower, &upper, probability)
                        .filter(|x| self.is_exact_supremum(x));
                    return Ok(exact.map_or_else(|| enclosure.into(), Number::from));
                }
                next = Some(to_rational(enclosure.midpoint()));
            }
            None => {}
        }
        for iteration in 0..MAX_ITERATIONS {
            let (width, enclosure) = (&upper - &lower, Interval::from(&lower).hull(&(&upper).into()));
            let guess = next.take().filter(|next| {
                lower < *next && *next < upper && (iteration < MAX_SECANT_ONLY_ITERATIONS || iteration % 2 == 0)
            });
            // The endpoint may be a simple rational that the bracket has converged to or, if the secant leaves the
            // bracket, a vertex of the feasible region.
            let mut candidates = Vec::new();
            if enclosure.has_ten_digits() || guess.is_none() {
                candidates.extend(find_unusually_simple_rational(&lower, &upper, FALSE_CANDIDATE_PROBABILITY));
            }
            if guess.is_none() && rejected_candidates.len() < MAX_REJECTED_CANDIDATES {
                candidates.extend(
                    last_plausible
                        .take()
                        .and_then(|supremum| self.maximise_over_cell(&supremum))
                        .into_iter()
                        .chain((iteration < 2).then(|| upper.clone())),
                );
            }
            for candidate in candidates.into_iter().filter(|candidate| (&lower..=&upper).contains(&candidate)) {
                if width.is_zero() || (!rejected_candidates.contains(&candidate) && self.is_exact_supremum(&candidate))
                {
                    return Ok(candidate.into());
                }
                rejected_candidates.push(candidate);
            }
            // An endpoint at 0 with no exact proof has no significant digits, so it is enclosed absolutely.
            if enclosure.has_ten_digits() || (enclosure.sign().is_none() && width.to_f64() < 100.0 * MIN_MAGNITUDE) {
                return Ok(enclosure.into());
            }
            let value = guess
                .or_else(|| geometric_midpoint(enclosure).filter(|_| iteration > MAX_ARITHMETIC_ONLY_ITERATIONS))
                .unwrap_or_else(|| {
                    Rational::simplest_between(
                        &(&lower + &width * Rational::new(7, 16)),
                        &(&upper - &width * Rational::new(7, 16)),
                    )
                });
            let trial = self.try_lower_bound(&value)?;
            if trial.is_plausible {
                (lower, last_plausible) = (value.clone(), trial.best)
            } else {
                upper = value.clone()
            }
            if let Some(root_deviance) = trial.root_deviance {
                samples.push((value, root_deviance));
                if let [.., (a, deviance_a), (b, deviance_b)] = &samples[..] {
                    // A slight overshoot shrinks the bracket from both sides.
                    let step = (b - a).to_f64() * (target_deviance - deviance_b) / (deviance_b - deviance_a);
                    let overshoot = RELATIVE_OVERSHOOT * b.to_f64().abs() * if trial.is_plausible { 1.0 } else { -1.0 };
                    next = Rational::from_f64(b.to_f64() + step + overshoot);
                }
            }
        }
        Err(UndecidedReason::RangeIterationLimit)
    }
}
