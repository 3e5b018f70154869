//! The values that announcements allow each weight, in floats.

use eikos_belief::{Evidence, Model};

use crate::design::Design;
use crate::solver::{LANE_COUNT, Lanes, Program};

/// The most multiply-adds in one iteration, times the number of weights, for which the extents are found.
const MAX_WORK: usize = 20_000_000;
/// The barrier parameter at which a linear program stops, times its number of variables.
const TOLERANCE: f64 = 1e-9;
/// The extents are rounded to this many steps, which removes the solver's error from a bound such as 0.3.
const STEP_COUNT: f64 = 1e8;

/// For each outcome, an interval that holds every weight which the convex announcements of `model` allow it. The result
/// is empty if they are too many to solve quickly.
pub(crate) fn compute_weight_extents(model: &Model) -> Vec<(f64, f64)> {
    let outcomes = model.announced().outcomes();
    let solve = || {
        let mut design = Design::from_evidence(model.space(), &Evidence::default());
        design.add_region(model.announced(), true, None);
        let mut urns: Vec<_> = outcomes.iter().map(|&outcome| model.space().urn_of(outcome)).collect();
        urns.dedup();
        let outcomes: Vec<_> = urns.into_iter().flat_map(|urn| design.urns[urn].clone()).collect();
        let program = Program::new(&design, |_| true)
            .filter(|program| program.count_operations() * outcomes.len() <= MAX_WORK)?;
        let mut extents = vec![(0.0, 1.0); design.cell_count()];
        // Each outcome takes two lanes: one minimises its weight, and one maximises it.
        for batch in outcomes.chunks(LANE_COUNT / 2) {
            let mut penalties = vec![Lanes::ZERO; design.cell_count()];
            for (index, &outcome) in batch.iter().enumerate() {
                penalties[outcome].0[2 * index..][..2].copy_from_slice(&[1.0, -1.0]);
            }
            let Some(fit) = program.solve(&[], &penalties, TOLERANCE / program.variable_count() as f64) else {
                continue;
            };
            for (index, &outcome) in batch.iter().enumerate() {
                let round = |lane: usize| (fit.primal[outcome].0[lane] * STEP_COUNT).round() / STEP_COUNT;
                // Rounding must not cut off a weight that is tiny throughout.
                let (min, max) = (round(2 * index), round(2 * index + 1));
                extents[outcome] = (min.min(1.0 - STEP_COUNT.recip()), max.max(min).max(STEP_COUNT.recip()));
            }
        }
        Some(extents)
    };
    if outcomes.is_empty() { Vec::new() } else { solve().unwrap_or_default() }
}
