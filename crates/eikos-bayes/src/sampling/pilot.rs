//! Moves a population of particles to where the target has its mass within a region, however small that is.
//!
//! It starts from a flat distribution. Each stage keeps the best particles, and spreads them again by random walks.
//! The stages first lower a bound on the violation of the constraints to 0, and then temper the flat density into the
//! target. Tables and hulls take part through cuts. The particles only shape a proposal, so they need not be exact.

use eikos_num::UndecidedReason;
use eikos_num::execution::checkpoint;
use eikos_space::Region;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::Gamma;

use super::chart::{Chart, compute_logarithms, is_interior, normalise_weights};
use super::layout::{Layout, Row};
use super::predicate::{Oracle, Predicate};
use super::proposal::Population;
use super::{Rng, Sampler, Work};

/// The share of the particles, or their effective share, that survives a stage.
const SURVIVING_SHARE: f64 = 0.2;
const MIN_CHAIN_COUNT: usize = 32;
const PARTICLES_PER_CHAIN: usize = 32;
/// The stages at the target itself, which let the walks forget how they got there.
const FINAL_STAGE_COUNT: usize = 3;
/// A pilot does not start unless the budget covers this many stages.
const MIN_STAGE_COUNT: f64 = 8.0;
const MAX_STAGE_COUNT: usize = 2000;
/// The search for the region fails after this many stages in a row that lower the violation by less than 0.01%.
const MAX_STALLED_STAGES: usize = 4;
const TARGET_ACCEPTANCE: f64 = 0.25;
/// The number of particles that the oracles check in a stage.
const CHECKED_PARTICLE_COUNT: usize = 48;

#[derive(Clone, Default)]
struct Particle {
    coordinates: Vec<f64>,
    weights: Vec<f64>,
    violation: f64,
    /// The logarithm of the flat density in the chart, and that of the target over it.
    ln_flat: f64,
    ln_tilt: f64,
}

struct Pilot<'a> {
    layout: &'a Layout,
    chart: Chart,
    /// The shapes of the flat distribution.
    flat_shapes: Vec<f64>,
    constraints: Vec<Predicate>,
    /// The stage's distribution is the flat one times the tilt to this power, where the violation is at most `level`.
    temperature_exponent: f64,
    level: f64,
    /// A step is about this times the difference of two particles.
    step_scale: f64,
}

/// Returns particles in `region`, or `None` if none was found before `budget` ran out.
pub fn find_particles(
    region: &Region,
    layout: &Layout,
    sampler: Sampler,
    budget: &mut Work,
) -> Result<Option<Population>, UndecidedReason> {
    let (mut constraints, mut oracles) = (Vec::new(), Vec::new());
    for part in region.conjuncts() {
        match Predicate::compile(part, layout, &layout.compute_mean(), sampler)? {
            Predicate::Oracle(oracle, true) => oracles.push(*oracle),
            predicate => constraints.push(predicate),
        }
    }
    let chart = layout.list_charts()[0].clone();
    let flat_shapes = layout.shapes.iter().map(|shape| if chart.is_linear() { 1.0 } else { shape.min(1.0) }).collect();
    let mut pilot = Pilot {
        layout,
        chart,
        flat_shapes,
        constraints,
        temperature_exponent: 0.0,
        level: f64::INFINITY,
        step_scale: 0.5,
    };
    let chain_count = MIN_CHAIN_COUNT.max(2 * layout.dimension);
    let stage_work =
        (chain_count * PARTICLES_PER_CHAIN * count_steps_per_particle(layout)) as Work * estimate_step_work(layout);
    if MIN_STAGE_COUNT * stage_work > *budget {
        return Err(UndecidedReason::SamplingLimit);
    }
    let mut particles =
        sampler.map_seeded(0..chain_count * PARTICLES_PER_CHAIN, |_, rng| pilot.draw_flat_particle(rng));
    let (mut final_stage_count, mut stalled_count) = (0, 0);
    for stage in 0..MAX_STAGE_COUNT {
        let (previous_level, is_at_target) = (pilot.level, pilot.level == 0.0 && pilot.temperature_exponent == 1.0);
        let has_new_cuts = pilot.level == 0.0 && pilot.add_cuts(&oracles, &mut particles, budget);
        final_stage_count = if is_at_target && !has_new_cuts { final_stage_count + 1 } else { 0 };
        if final_stage_count >= FINAL_STAGE_COUNT {
            let points = particles.into_iter().map(|particle| particle.weights).collect();
            let constraints = pilot.constraints.iter().flat_map(Predicate::list_rows).collect();
            return Ok(Some(Population { points, constraints, is_convex: region.is_convex() }));
        }
        let Ok(selection) = WeightedIndex::new(pilot.advance_stage(&particles)) else { break };
        stalled_count = if pilot.level > 0.9999 * previous_level && !has_new_cuts { stalled_count + 1 } else { 0 };
        if stalled_count > MAX_STALLED_STAGES || *budget <= 0.0 {
            break;
        }
        let chains = sampler.fork(("stage", stage)).map_seeded(0..chain_count, |_, rng| {
            pilot.run_chain(particles[rng.sample(&selection)].clone(), &particles, rng)
        });
        let acceptance = chains.iter().map(|chain| chain.acceptance).sum::<f64>() / chain_count as f64;
        pilot.step_scale = (pilot.step_scale * (acceptance / TARGET_ACCEPTANCE).clamp(0.3, 2.0)).min(1.0);
        *budget -= chains.iter().map(|chain| chain.work).sum::<Work>();
        particles = chains.into_iter().flat_map(|chain| chain.particles).collect();
    }
    Ok(None)
}

/// A walk crosses a polytope in a number of steps that grows with the square of the dimension.
fn count_steps_per_particle(layout: &Layout) -> usize {
    4 + layout.dimension.pow(2) / 24
}

fn estimate_step_work(layout: &Layout) -> Work {
    (20 + 8 * layout.shapes.len()) as Work
}

struct Chain {
    particles: Vec<Particle>,
    acceptance: f64,
    work: Work,
}

impl Pilot<'_> {
    fn draw_flat_particle(&self, rng: &mut Rng) -> Particle {
        let draw_gamma = |&shape: &f64| Gamma::new(shape, 1.0).map_or(1.0, |gamma| rng.sample(gamma) + 1e-100);
        let mut weights: Vec<_> = self.flat_shapes.iter().map(draw_gamma).collect();
        self.layout.urns.iter().for_each(|urn| normalise_weights(&mut weights[urn.clone()]));
        let coordinates = self.chart.compute_coordinates(self.layout, &weights, &compute_logarithms(&weights));
        let mut particle = Particle { coordinates, weights, ..Particle::default() };
        self.evaluate_particle(&mut particle, f64::INFINITY, &mut 0.0);
        particle
    }

    /// Sets the other fields from the coordinates. Returns false, with some unset, if the violation exceeds `level`.
    fn evaluate_particle(&self, particle: &mut Particle, level: f64, work: &mut Work) -> bool {
        self.chart.write_weights(self.layout, &particle.coordinates, &mut particle.weights);
        *work += estimate_step_work(self.layout);
        particle.violation = particle.weights.iter().map(|weight| (f64::MIN_POSITIVE - weight).max(0.0)).sum();
        for constraint in &self.constraints {
            if particle.violation > level {
                return false;
            }
            particle.violation += constraint.measure_violation(&particle.weights, work);
        }
        (particle.ln_flat, particle.ln_tilt) = (0.0, 0.0);
        if !is_interior(&particle.weights) {
            // The flat density of the linear chart extends beyond the simplex, and no other does.
            return particle.violation <= level && self.chart.is_linear() && self.temperature_exponent == 0.0;
        }
        for ((&weight, shape), flat_shape) in particle.weights.iter().zip(&self.layout.shapes).zip(&self.flat_shapes) {
            let ln_weight = eikos_num::ln(weight);
            particle.ln_flat += if self.chart.is_linear() { 0.0 } else { flat_shape * ln_weight };
            particle.ln_tilt += (shape - flat_shape) * ln_weight;
        }
        particle.violation <= level
    }

    /// Adds the cuts that `oracles` find, and returns true, unless enough `particles` are inside them.
    fn add_cuts(&mut self, oracles: &[Oracle], particles: &mut [Particle], budget: &mut Work) -> bool {
        let (mut cuts, mut inside_count, mut work) = (Vec::<Row>::new(), 0, 0.0);
        for Particle { weights, .. } in particles.iter().step_by(particles.len() / CHECKED_PARTICLE_COUNT) {
            if cuts.iter().all(|cut| cut.evaluate(weights) <= 0.0) {
                let cut = oracles.iter().find_map(|oracle| oracle.find_cut(self.layout, weights, &mut work));
                inside_count += usize::from(cut.is_none());
                cuts.extend(cut);
            }
        }
        let has_new_cuts = (inside_count as f64) < SURVIVING_SHARE * CHECKED_PARTICLE_COUNT as f64;
        if has_new_cuts {
            self.constraints.extend(cuts.into_iter().map(Predicate::Row));
            for particle in particles {
                self.evaluate_particle(particle, f64::INFINITY, &mut work);
            }
        }
        *budget -= work;
        has_new_cuts
    }

    /// Lowers the level, or once that is 0, raises the exponent. Returns the weight of each particle in the new stage.
    fn advance_stage(&mut self, particles: &[Particle]) -> Vec<f64> {
        let mut violations: Vec<_> = particles.iter().map(|particle| particle.violation).collect();
        violations.sort_by(f64::total_cmp);
        let (quantile, max) =
            (violations[(SURVIVING_SHARE * particles.len() as f64) as usize], violations[particles.len() - 1]);
        // A violation that takes few values may tie at the quantile.
        self.level =
            violations.iter().copied().rfind(|&violation| violation <= quantile && violation < max).unwrap_or(max);
        if max > 0.0 {
            return particles.iter().map(|particle| f64::from(particle.violation <= self.level)).collect();
        }
        let max_tilt = particles.iter().map(|particle| particle.ln_tilt).fold(f64::NEG_INFINITY, f64::max);
        let mut increment = 1.0 - self.temperature_exponent;
        loop {
            let shares: Vec<_> =
                particles.iter().map(|particle| (increment * (particle.ln_tilt - max_tilt)).exp()).collect();
            let effective_count =
                shares.iter().sum::<f64>().powi(2) / shares.iter().map(|share| share * share).sum::<f64>();
            if effective_count < SURVIVING_SHARE * particles.len() as f64 {
                increment *= 0.6;
                continue;
            }
            self.temperature_exponent =
                if increment == 1.0 - self.temperature_exponent { 1.0 } else { self.temperature_exponent + increment };
            return shares;
        }
    }

    /// Walks from `current` by differential evolution, whose steps take the shape of the `population`.
    fn run_chain(&self, mut current: Particle, population: &[Particle], rng: &mut Rng) -> Chain {
        let steps_per_particle = count_steps_per_particle(self.layout);
        let (mut chain, mut candidate) = (Chain { particles: Vec::new(), acceptance: 0.0, work: 0.0 }, current.clone());
        let compute_ln_density = |particle: &Particle| particle.ln_flat + self.temperature_exponent * particle.ln_tilt;
        for _ in 0..PARTICLES_PER_CHAIN {
            checkpoint();
            for _ in 0..steps_per_particle {
                let [from, to] = [0; 2].map(|_| &population[rng.random_range(..population.len())].coordinates);
                let scale = self.step_scale * rng.random_range(0.2..1.8);
                for (i, coordinate) in candidate.coordinates.iter_mut().enumerate() {
                    *coordinate = current.coordinates[i] + scale * (to[i] - from[i]);
                }
                if self.evaluate_particle(&mut candidate, self.level, &mut chain.work)
                    && rng.random::<f64>() < (compute_ln_density(&candidate) - compute_ln_density(&current)).exp()
                {
                    std::mem::swap(&mut current, &mut candidate);
                    chain.acceptance += ((PARTICLES_PER_CHAIN * steps_per_particle) as f64).recip();
                }
            }
            chain.particles.push(current.clone());
        }
        chain
    }
}
