//! The whole statistic of a resample: G² of the null, less G² of the assumptions.

use eikos_space::run_vectorised;

use super::CountExceedances;
use super::smoothing::MIN_COUNT;
use super::worlds::{Candidate, FIT_BARRIER};
use crate::design::{Design, RowKind};
use crate::solver::{Iterate, LANE_COUNT, Lanes, Program, compute_deviance};

/// The barrier parameter of the point from which every resample starts.
const START_BARRIER: f64 = 0.3;
/// A resample that is still unclassified after this many iterations counts as an exceedance.
const MAX_WARM_ITERATIONS: usize = 40;
/// A G² this far below the observed one may count as an exceedance, so that a tie is recognised without a full solve.
const TIE_TOLERANCE: f64 = 0.01;
/// The G² to which the data's departure from the null is scaled, to see which assumptions it pushes against.
const PROBE_STATISTIC: f64 = 9.0;
/// The least difference of two multipliers, times the row's standard error, that is not the barrier's.
const MULTIPLIER_TOLERANCE: f64 = 0.05;

/// The programs of the null and, if anything is assumed, of the alternative.
pub(crate) struct Programs {
    null: Program,
    alternative: Option<Program>,
}

impl Programs {
    /// Returns `None` if either is too large.
    pub fn new(design: &Design) -> Option<Self> {
        let has_assumptions = design.rows.iter().any(|row| row.is_assumed);
        let alternative = if has_assumptions { Some(Program::new(design, |row| row.is_assumed)?) } else { None };
        Some(Self { null: Program::new(design, |_| true)?, alternative })
    }

    /// The approximate multiply-adds in one iteration on one resample.
    pub fn count_operations(&self) -> usize {
        self.null.count_operations() + self.alternative.as_ref().map_or(0, Program::count_operations)
    }

    /// The statistic of the design's own counts.
    pub fn compute_statistic(&self, design: &Design) -> Option<f64> {
        let counts: Vec<_> = design.counts[..design.observed_count()].iter().map(|&y| Lanes::splat(y)).collect();
        let compute_fit = |program: &Program| {
            let fit = program.solve(&counts, &[], FIT_BARRIER / program.variable_count() as f64)?;
            Some(compute_deviance(&counts, &design.invert_draw_counts(&design.draw_counts), &fit.primal).0[0])
        };
        Some((compute_fit(&self.null)? - self.alternative.as_ref().map_or(Some(0.0), compute_fit)?).max(0.0))
    }
}

/// For each row, whether it is an assumption that makes a finding less likely by binding.
///
/// Given a ≤ b, a binding assumption holds a down, so it weakens the evidence against a ≤ c. The least favourable
/// world has such a row slack. It is the one whose multiplier is greater under the alternative than under the
/// null, at counts that depart from the candidate as the data depart from the null.
pub(super) fn find_opposing_assumptions(candidate: &Candidate, statistic: f64) -> Option<Vec<bool>> {
    let Candidate { design, weights, .. } = candidate;
    let has_inequalities = design.rows.iter().any(|row| row.is_assumed && row.kind == RowKind::Inequality);
    let Programs { null, alternative } = has_inequalities.then(|| Programs::new(design))??;
    let alternative = alternative?;
    let solve_both = |counts: Vec<f64>| {
        let counts: Vec<_> = counts.iter().map(|count| Lanes::splat(count.max(MIN_COUNT))).collect();
        Some((null.solve(&counts, &[], FIT_BARRIER)?, alternative.solve(&counts, &[], FIT_BARRIER)?))
    };
    let (null_fit, free_fit) = solve_both(design.counts[..design.observed_count()].to_vec())?;
    let scale = (PROBE_STATISTIC / statistic.max(0.01)).sqrt();
    let compute_probe = |(variable, expected): (usize, f64)| {
        let departure = free_fit.primal[variable].0[0] - null_fit.primal[variable].0[0];
        expected + scale * departure * design.draw_counts[design.urn_indices[variable]]
    };
    let (null_fit, free_fit) =
        solve_both(compute_expected_counts(design, weights).into_iter().enumerate().map(compute_probe).collect())?;
    let shares = design.compute_smoothed_shares();
    let is_opposing = |index: usize| {
        alternative.slacks[index].zip(null.slacks[index]).is_some_and(|(free_slack, null_slack)| {
            let excess = free_fit.dual[free_slack].0[0] - null_fit.dual[null_slack].0[0];
            excess * design.compute_variance(&design.rows[index], &shares).sqrt() > MULTIPLIER_TOLERANCE
        })
    };
    Some((0..design.rows.len()).map(is_opposing).collect())
}

/// The expected count of each cell and set at `weights`.
///
/// Which draws are reported only as a set is taken not to depend on the outcome within it (coarsening at random), at
/// the rate that reproduces the set's count.
pub(super) fn compute_expected_counts(design: &Design, weights: &[f64]) -> Vec<f64> {
    let mut counts = vec![0.0; design.observed_count()];
    let mut exact_fractions = vec![1.0; design.cell_count()];
    let sets = design.cell_count()..design.observed_count();
    for row in &design.rows {
        if let Some((&(set, _), members)) = row.entries.split_last().filter(|((last, _), _)| sets.contains(last)) {
            counts[set] = design.counts[set];
            let fraction = counts[set] / (weights[set] * design.draw_counts[design.urn_indices[set]]);
            members.iter().for_each(|&(cell, _)| exact_fractions[cell] -= fraction);
        }
    }
    for (cell, fraction) in exact_fractions.iter().enumerate() {
        // An outcome that was seen exactly must stay possible.
        let fraction = if design.has_sets() {
            fraction.max(design.counts[cell] / design.draw_counts[design.urn_indices[cell]])
        } else {
            1.0
        };
        counts[cell] = weights[cell] * fraction * design.draw_counts[design.urn_indices[cell]];
    }
    counts
}

/// A program with its shared starting point and its current iterate.
struct WarmSolver<'a> {
    program: &'a Program,
    start: Iterate,
    iterate: Iterate,
    counts: Vec<Lanes>,
    gap: Lanes,
}

impl<'a> WarmSolver<'a> {
    fn new(program: &'a Program, expected_counts: &[Lanes]) -> Option<Self> {
        let start = program.solve(expected_counts, &[], START_BARRIER)?;
        let counts = vec![Lanes::ZERO; program.variable_count()];
        Some(Self { program, iterate: start.clone(), start, counts, gap: Lanes::ZERO })
    }

    /// Starts `lane` on the resample in `source_lane` of `counts`.
    fn load(&mut self, lane: usize, counts: &[Lanes], source_lane: usize) {
        self.counts.iter_mut().zip(counts).for_each(|(count, source)| count.0[lane] = source.0[source_lane]);
        self.iterate.restart_lane(lane, &self.start);
        self.gap.0[lane] = self.counts.len() as f64;
    }

    /// Takes a step, and returns lower and upper bounds on the program's G².
    fn advance(&mut self, inverse_draw_counts: &[f64]) -> (Lanes, Lanes) {
        self.program.advance(&mut self.iterate, &self.counts, self.gap, Lanes::splat(1e-9));
        run_vectorised(
            #[inline(always)]
            || {
                self.gap = self.iterate.compute_gap(&self.counts);
                let deviance = compute_deviance(&self.counts, inverse_draw_counts, &self.iterate.primal);
                (deviance - self.gap * 2.0, deviance)
            },
        )
    }
}

/// Sums the weights of the resamples whose statistic is at least the observed one.
pub(super) struct ExceedanceCounter<'a> {
    null: WarmSolver<'a>,
    alternative: Option<WarmSolver<'a>>,
    inverse_draw_counts: Vec<f64>,
    /// A null world, whose G² bounds the statistic. There is none with sets, where the saturated G² is not 0.
    world: Option<Vec<Lanes>>,
    /// An upper bound below the first is no exceedance. Otherwise, a lower bound above the second is one.
    thresholds: (f64, f64),
    /// For each lane that is solving a resample, its weight and its iterations so far.
    active_lanes: [Option<(f64, usize)>; LANE_COUNT],
    exceedance_weight: f64,
    /// The number of solver iterations so far.
    iteration_count: u64,
    /// The multiply-adds of one iteration.
    iteration_work: u64,
}

impl<'a> ExceedanceCounter<'a> {
    /// Returns `None` if no starting point is found.
    pub fn new(programs: &'a Programs, design: &Design, weights: &[f64], statistic: f64) -> Option<Self> {
        let expected: Vec<_> = compute_expected_counts(design, weights).into_iter().map(Lanes::splat).collect();
        let alternative = programs.alternative.as_ref().map(|program| WarmSolver::new(program, &expected));
        let tolerance = TIE_TOLERANCE.min(statistic / 4.0);
        Some(Self {
            null: WarmSolver::new(&programs.null, &expected)?,
            alternative: alternative.map_or(Some(None), |solver| solver.map(Some))?,
            inverse_draw_counts: design.invert_draw_counts(&design.compute_resample_sizes()),
            world: (!design.has_sets()).then(|| weights.iter().map(|&weight| Lanes::splat(weight)).collect()),
            thresholds: (statistic - tolerance / 5.0, statistic - tolerance),
            active_lanes: [None; LANE_COUNT],
            exceedance_weight: 0.0,
            iteration_count: 0,
            iteration_work: (programs.count_operations() * LANE_COUNT) as u64,
        })
    }
}

impl CountExceedances for ExceedanceCounter<'_> {
    /// Adds the first `weights.len()` lanes of `counts`.
    fn add(&mut self, counts: &[Lanes], weights: &[f64]) {
        let upper_bound = self.world.as_ref().map_or(Lanes::splat(f64::INFINITY), |world| {
            run_vectorised(
                #[inline(always)]
                || compute_deviance(counts, &self.inverse_draw_counts, world),
            )
        });
        for (lane, &weight) in weights.iter().enumerate() {
            if upper_bound.0[lane] < self.thresholds.0 {
                continue;
            }
            // A lane takes the next resample as soon as its own is classified, since most need few iterations.
            let free_lane = loop {
                match self.active_lanes.iter().position(Option::is_none) {
                    Some(free_lane) => break free_lane,
                    None => self.advance(),
                }
            };
            self.alternative.iter_mut().chain([&mut self.null]).for_each(|solver| solver.load(free_lane, counts, lane));
            self.active_lanes[free_lane] = Some((weight, 0));
        }
    }

    /// The total weight of the exceedances added so far.
    fn flush(&mut self) -> f64 {
        while self.active_lanes.iter().any(Option::is_some) {
            self.advance();
        }
        self.exceedance_weight
    }

    fn count_operations(&self) -> u64 {
        self.iteration_count * self.iteration_work
    }
}

impl ExceedanceCounter<'_> {
    /// Takes one iteration in every lane, and frees those that it classifies.
    fn advance(&mut self) {
        self.iteration_count += 1;
        let (mut lower, mut upper) = self.null.advance(&self.inverse_draw_counts);
        if let Some(solver) = &mut self.alternative {
            let (mut free_lower, free_upper) = solver.advance(&self.inverse_draw_counts);
            if self.world.is_some() {
                free_lower = free_lower.max(Lanes::ZERO);
            }
            (lower, upper) = (lower - free_upper, upper - free_lower);
        }
        for (lane, state) in self.active_lanes.iter_mut().enumerate() {
            let Some((weight, iteration_count)) = state else { continue };
            *iteration_count += 1;
            if upper.0[lane] < self.thresholds.0 {
                *state = None;
            } else if lower.0[lane] >= self.thresholds.1 || *iteration_count == MAX_WARM_ITERATIONS {
                self.exceedance_weight += *weight;
                *state = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use eikos_belief::{Condition, Constraint, Evidence, Map, Model, Rational, Region, Space, Term, Urn, Worlds};
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::multinomial;

    #[test]
    fn classifies_resamples_as_the_certified_solver_does() {
        let (mut random, mut checked_count) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        let space = Space::new((0..4).map(|urn| Urn::named(urn.to_string(), ["a", "b", "c"])).collect()).unwrap();
        let (weights, numerators) = ([0.1, 0.3, 0.6].repeat(4), [1, 3, 6]);
        for case in 0..150 {
            let mut create_row = |_| {
                let entries: Vec<_> =
                    (0..3).map(|_| (random.random_range(0..12), random.random_range(-2..=3_i64))).collect();
                let value: i64 = entries.iter().map(|&(outcome, a)| a * numerators[outcome % 3]).sum();
                let term =
                    Term::new(entries.into_iter().map(|(outcome, a)| (outcome, a.into())), Rational::new(-value, 10));
                Region::from(if random.random_bool(0.2) { Constraint::equal } else { Constraint::at_most }(
                    term,
                    Term::default(),
                ))
            };
            let (null, assumed) =
                (Region::all((0..1 + case % 9).map(&mut create_row)), Region::all((0..case % 4).map(create_row)));
            let mut counts = [0; 12];
            counts.chunks_mut(3).for_each(|urn| {
                let draw_count = [0, 1, 4, 30, 100_000][random.random_range(0..5)];
                multinomial(&mut random, draw_count, &weights[..3], urn);
            });
            let evidence = Evidence::from_counts(&space, counts).unwrap();
            let prior = Model::new(space.clone(), Worlds::Simplex, Map::Uniform).unwrap();
            let model = prior.announce(&assumed).unwrap().unwrap().observe(&evidence).unwrap();
            let Ok(expected @ 0.05..) = crate::parts::compute_statistic(&model, &null) else { continue };
            let mut design = Design::from_evidence(&space, &evidence);
            design.add_region(&null, false, None);
            design.add_region(&assumed, true, None);
            let programs = Programs::new(&design).unwrap();
            assert!((programs.compute_statistic(&design).unwrap() - expected).abs() < 1e-3, "case {case}");
            for (threshold, expected_weight) in
                [(expected - 1.0, 1.0), (expected, 1.0), (expected + 0.02, 0.0), (expected + 1.0, 0.0)]
            {
                let mut counter = ExceedanceCounter::new(&programs, &design, &weights, threshold.max(0.04)).unwrap();
                counter.add(&counts.map(|count| Lanes::splat(count as f64)), &[1.0]);
                assert_eq!(counter.flush(), expected_weight, "case {case}: G² = {expected} against {threshold}");
            }
            checked_count += 1;
        }
        assert!(checked_count > 100, "{checked_count}");
    }
}
