//! Exhaustive scan of a grid under a custom map, which gives no bound to prune with.

use super::grid::Grid;
use super::{Finite, WorldOptimum};
use crate::{Error, Model, Product, Progress, Rational, Region, SizeLimit, Term, World};
use eikos_num::execution::{ParallelScope, parallel};
use eikos_num::{Interval, LN_ERROR, LogProb, ln};
use eikos_plausibility::CustomMap;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// The maximum number of outcomes of a scanned grid.
const MAX_SCANNED_OUTCOMES: usize = 1000;

/// The maximum number of worlds scanned under an `f64` map: several minutes of work. For an exact map it is 1/50 of
/// that.
pub const MAX_SCAN: u64 = 100_000_000_000;
/// The maximum number of worlds in one run of the SIMD kernel.
const MAX_RUN_LENGTH: i64 = 1024;

pub(crate) struct Scan<'a> {
    pub grid: Grid<'a>,
    pub map: &'a CustomMap,
    pub progress: Option<&'a Progress>,
}

/// One pass over the grid. Along a run, one outcome of the last urn increases as the next one decreases.
struct Pass<'a, F> {
    scan: &'a Scan<'a>,
    scope: &'a ParallelScope,
    /// The outcomes in the order of the walk: the last two are those that vary in a run, if any urn has two.
    order: Vec<usize>,
    /// Each observed outcome or set, with its count.
    factors: Vec<(Vec<usize>, f64)>,
    /// The bits of a rigorous lower bound on ln pla, below which worlds are skipped.
    threshold: AtomicU64,
    scanned_count: AtomicU64,
    total: u64,
    visit: F,
}

impl<F: Fn(World) -> Result<Option<LogProb>, Error> + Sync> Pass<'_, F> {
    fn model(&self) -> &Model {
        self.scan.grid.model
    }

    fn enumerate_runs(&self, depth: usize, point: &mut [i64]) -> Result<(), Error> {
        let (space, outcome) = (self.model().space(), self.order[depth]);
        let urn = space.ranges()[space.urn_of(outcome)].clone();
        let remaining_steps = self.scan.grid.steps as i64 - point[urn.start..outcome].iter().sum::<i64>();
        let visit_child = |k: i64, point: &[i64], next: &dyn Fn(&mut [i64]) -> Result<(), Error>| {
            let mut point = point.to_vec();
            point[outcome] = k;
            next(&mut point)
        };
        if outcome + 1 == urn.end {
            point[outcome] = remaining_steps;
            return if depth + 1 == self.order.len() {
                self.run(point, outcome, outcome, 1)
            } else {
                self.enumerate_runs(depth + 1, point)
            };
        }
        if depth + 2 == self.order.len() {
            return (0..=remaining_steps / MAX_RUN_LENGTH).into_par_iter().try_for_each(|run| {
                visit_child(run * MAX_RUN_LENGTH, point, &|point| {
                    point[outcome + 1] = remaining_steps - run * MAX_RUN_LENGTH;
                    self.run(
                        point,
                        outcome,
                        outcome + 1,
                        MAX_RUN_LENGTH.min(remaining_steps + 1 - run * MAX_RUN_LENGTH) as usize,
                    )
                })
            });
        }
        (0..=remaining_steps)
            .into_par_iter()
            .try_for_each(|k| visit_child(k, point, &|point| self.enumerate_runs(depth + 1, point)))
    }

    /// Scans one run, under the execution options of the caller.
    fn run(&self, point: &[i64], increasing: usize, decreasing: usize, length: usize) -> Result<(), Error> {
        self.scope.enter(|| self.score_run(point, increasing, decreasing, length))
    }

    fn score_run(&self, point: &[i64], increasing: usize, decreasing: usize, length: usize) -> Result<(), Error> {
        let (model, steps) = (self.model(), self.scan.grid.steps as i64);
        let steps_at =
            |t: usize, o: usize| point[o] + t as i64 * (i64::from(o == increasing) - i64::from(o == decreasing));
        let exact = |t: usize| Vec::from_iter((0..point.len()).map(|o| Rational::new(steps_at(t, o), steps)));
        let mut floats: Vec<_> = point.iter().map(|&k| k as f64 / steps as f64).collect();
        let mut scores = Vec::with_capacity(length);
        for t in 0..length {
            [increasing, decreasing].into_iter().for_each(|o| floats[o] = steps_at(t, o) as f64 / steps as f64);
            let value = match self.scan.map {
                CustomMap::Float(function) => Some(function(&floats)).filter(|value| (0.0..=f64::MAX).contains(value)),
                CustomMap::Exact(function) => {
                    Some(function(&exact(t))).filter(|x| !x.is_negative()).map(|x| Interval::from(&x).upper())
                }
            };
            scores.push(value.ok_or_else(CustomMap::out_of_range_error)?);
        }
        // A score bounds ln pla from above: zeros count as the least normal double. Each of its
        // terms is off by a rounded argument, LN_ERROR and two more roundings, and is then at most n·(|ln x| + 1).
        let relative_error =
            2.0 * LN_ERROR + (self.factors.len() + model.evidence().events().count() + 1) as f64 * f64::EPSILON;
        let upper = |count: f64, x: f64| {
            let ln = ln(x.max(f64::MIN_POSITIVE));
            count * (ln + relative_error * (ln.abs() + 1.0))
        };
        let event_score = |t: usize| {
            let weights: Vec<_> = exact(t).iter().map(Interval::from).collect();
            model
                .evidence()
                .events()
                .map(|(event, count)| upper(count as f64, event.evaluate(&weights, 0).upper()))
                .sum::<f64>()
        };
        let events =
            Vec::from_iter((0..length).filter(|_| model.evidence().events().next().is_some()).map(event_score));
        eikos_space::run_vectorised(
            #[inline(always)]
            || {
                let mut fixed = 0.0;
                scores
                    .iter_mut()
                    .for_each(|score| *score = if score.is_finite() { upper(1.0, *score) } else { *score });
                scores.iter_mut().zip(&events).for_each(|(score, event_score)| *score += event_score);
                for (set, count) in &self.factors {
                    let first = set.iter().map(|&o| point[o]).sum::<i64>() as f64;
                    let slope = set.iter().map(|&o| steps_at(1, o) - point[o]).sum::<i64>() as f64;
                    if slope == 0.0 {
                        fixed += upper(*count, first / steps as f64);
                        continue;
                    }
                    for (t, score) in scores.iter_mut().enumerate() {
                        *score += upper(*count, (first + slope * f64::from(t as i32)) / steps as f64);
                    }
                }
                scores.iter_mut().for_each(|score| *score += fixed);
            },
        );
        for (t, &score) in scores.iter().enumerate() {
            if score >= f64::from_bits(self.threshold.load(Relaxed))
                && let Some(LogProb::Ln(raised)) = (self.visit)(World::new(model.space(), exact(t))?)?
            {
                self.threshold.store(raised.lower().to_bits(), Relaxed);
            }
        }
        let before = self.scanned_count.fetch_add(length as u64, Relaxed);
        let now = before + length as u64;
        self.scan
            .progress
            .iter()
            .filter(|_| before >> 22 != now >> 22 || now == self.total)
            .for_each(|report| report(now, self.total));
        Ok(())
    }
}

impl Scan<'_> {
    /// Folds `step` over every world of `region` whose plausibility may reach `threshold`. A step may raise the
    /// threshold.
    fn fold<S: Send>(
        &self,
        region: &Region,
        threshold: LogProb,
        state: S,
        step: impl Fn(&mut S, WorldOptimum) -> Result<Option<LogProb>, Error> + Sync,
    ) -> Result<S, Error> {
        let (model, space) = (self.grid.model, self.grid.model.space());
        let limit = if matches!(self.map, CustomMap::Float(_)) { MAX_SCAN } else { MAX_SCAN / 50 };
        let world_count = model.worlds().count(space).unwrap_or_default();
        let total = world_count
            .to_i64()
            .map(i64::unsigned_abs)
            .filter(|&total| total <= limit && space.outcome_count() <= MAX_SCANNED_OUTCOMES)
            .ok_or(Error::TooLarge(SizeLimit::GridScan {
                world_count,
                world_limit: limit,
                outcome_limit: MAX_SCANNED_OUTCOMES,
            }))?;
        let mut urns = space.ranges().to_vec();
        urns.sort_by_key(|urn| urn.len());
        let outcome_factors = model.evidence().counts().map(|(outcome, count)| (vec![outcome], count as f64));
        let factors =
            outcome_factors.chain(model.evidence().sets().map(|(set, count)| (set.to_vec(), count as f64))).collect();
        let state = Mutex::new(state);
        let visit = |world: World| {
            if !region.contains(&world) {
                return Ok(None);
            }
            let optimum = WorldOptimum { value: model.plausibility(&world)?, world };
            step(&mut state.lock().unwrap_or_else(PoisonError::into_inner), optimum)
        };
        let threshold =
            if let LogProb::Ln(threshold) = threshold { threshold.lower() } else { f64::NEG_INFINITY }.to_bits().into();
        let order = urns.into_iter().flatten().collect();
        parallel(|scope| {
            let pass = Pass { scan: self, scope, order, factors, threshold, scanned_count: 0.into(), total, visit };
            pass.enumerate_runs(0, &mut vec![0; space.outcome_count()])
        })?;
        Ok(state.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Finite for Scan<'_> {
    fn space(&self) -> &crate::Space {
        self.grid.model.space()
    }

    fn find_world(&self, region: &Region) -> Result<Option<World>, Error> {
        self.grid.find_world(region)
    }

    fn maximise(&self, region: &Region) -> Result<Option<WorldOptimum>, Error> {
        // The maximum-likelihood world is usually near the optimum, so it spares most worlds an exact comparison.
        let Some(start) = self.grid.maximise(region)? else { return Ok(None) };
        let best = self.fold(region, start.value.log_prob(), start, |best, next| {
            let order = next.value.compare(&best.value)?.then_with(|| best.world.cmp(&next.world));
            Ok(order.is_gt().then(|| {
                *best = next;
                best.value.log_prob()
            }))
        });
        best.map(Some)
    }

    fn list_ties(&self, region: &Region, optimum: &WorldOptimum, limit: usize) -> Result<Vec<World>, Error> {
        self.fold(region, optimum.value.log_prob(), Vec::new(), |ties, next| {
            ties.extend((ties.len() < limit && next.value.compare(&optimum.value)?.is_eq()).then_some(next.world));
            Ok(None)
        })
    }

    fn maximise_term_above(
        &self,
        term: &Term,
        region: &Region,
        threshold: &Product,
        optimum: &WorldOptimum,
    ) -> Result<Rational, Error> {
        self.fold(region, threshold.log_prob(), term.evaluate_exact(&optimum.world), |maximum, next| {
            let value = term.evaluate_exact(&next.world);
            if value > *maximum && next.value.compare(threshold)?.is_ge() {
                *maximum = value;
            }
            Ok(None)
        })
    }
}
