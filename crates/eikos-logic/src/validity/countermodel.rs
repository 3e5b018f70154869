//! Builds a list of worlds with a table of plausibilities from a model of the SAT encoding.

use std::collections::BTreeMap;

use eikos_belief::{Constraint, Error, Evidence, Map, Model, Rational, Region, Space, World, Worlds};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::encode::Encoding;
use crate::{Evaluator, Sentence};

/// The maximum count for which a likelihood is expanded to a rational.
const MAX_DRAWS: u64 = 5000;

/// A finite model in which a sentence fails at some world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Countermodel {
    /// The worlds, each with its plausibility.
    pub worlds: Vec<(World, Rational)>,
}

impl Countermodel {
    /// Builds the model on `space`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if there is no world, or a world is of another space.
    pub fn to_model(&self, space: &Space) -> Result<Model, Error> {
        let (worlds, values) = self.worlds.iter().cloned().unzip();
        Model::new(space.clone(), Worlds::List(worlds), Map::Table(values))
    }

    fn refutes(&self, space: &Space, sentence: &Sentence<Region, Evidence>) -> Result<bool, Error> {
        Ok(!self.worlds.is_empty() && Evaluator::default().holds(&self.to_model(space)?, sentence)?.is_false())
    }

    /// Greedily removes worlds, and resets plausibilities to 1, while the sentence still fails.
    fn simplify(mut self, space: &Space, sentence: &Sentence<Region, Evidence>) -> Result<Self, Error> {
        for index in (0..self.worlds.len()).rev() {
            let (mut without_world, mut with_unit_value) = (self.clone(), self.clone());
            without_world.worlds.remove(index);
            with_unit_value.worlds[index].1 = Rational::ONE;
            for simpler in [without_world, with_unit_value] {
                if simpler.refutes(space, sentence)? {
                    self = simpler;
                    break;
                }
            }
        }
        Ok(self)
    }
}

/// After `evidence`, world `higher` is at least as plausible as world `lower`, or more so if `strict`.
struct OrderConstraint {
    evidence: Evidence,
    higher: usize,
    lower: usize,
    strict: bool,
}

/// A cell for each world, with a point in it, and the required order on the worlds.
pub(super) struct CandidateModel {
    cells: Vec<(Vec<Constraint>, Vec<Rational>)>,
    order_constraints: Vec<OrderConstraint>,
}

fn exact_likelihood(evidence: &Evidence, world: &World) -> Option<Rational> {
    let outcome_factors = evidence.counts().map(|(outcome, count)| (world[outcome].clone(), count));
    let sets = evidence.sets().map(|(set, count)| (set.iter().map(|&outcome| &world[outcome]).sum(), count));
    let factors =
        outcome_factors.chain(sets).chain(evidence.events().map(|(event, count)| (event.evaluate(world, 0), count)));
    factors.map(|(base, count): (Rational, u64)| (count <= MAX_DRAWS).then(|| base.pow(count as i64))).product()
}

impl CandidateModel {
    pub fn new(encoding: &Encoding, cells: Vec<(Vec<Constraint>, Vec<Rational>)>) -> Self {
        let (holds, mut order_constraints) = (|literal| encoding.solver.value(literal), Vec::new());
        for belief in &encoding.beliefs {
            for lower in (0..encoding.world_count).filter(|&world| holds(belief.given[world])) {
                let strict = holds(belief.claim[belief.world]) && !holds(belief.claim[lower]);
                order_constraints.push(OrderConstraint {
                    evidence: belief.evidence.clone(),
                    higher: belief.world,
                    lower,
                    strict,
                });
            }
        }
        Self { cells, order_constraints }
    }

    /// Returns a world in each cell: a random one with small denominators if sampling finds one, and otherwise the
    /// stored point.
    fn sample_worlds(
        &self,
        space: &Space,
        resolution_index: usize,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<World>, Error> {
        let mut sample = |steps: i64| {
            let urn = |outcomes: usize| {
                let mut cuts: Vec<_> = (1..outcomes).map(|_| rng.random_range(0..=steps)).chain([0, steps]).collect();
                cuts.sort_unstable();
                Vec::from_iter(cuts.array_windows().map(|[from, to]| Rational::new(to - from, steps)))
            };
            Vec::from_iter(space.ranges().iter().map(|range| range.len()).flat_map(urn))
        };
        let mut world = |(cell, existing): &(Vec<Constraint>, Vec<Rational>)| {
            let mut samples =
                [4, 10, 12, 20, 100].into_iter().skip(resolution_index).flat_map(|steps| [steps; 12]).map(&mut sample);
            World::new(
                space,
                samples
                    .find(|point| cell.iter().all(|row| row.is_satisfied_by(point)))
                    .unwrap_or_else(|| existing.clone()),
            )
        };
        Ok(self.cells.iter().map(&mut world).collect::<Result<_, _>>()?)
    }

    /// Returns the least plausibilities ≥ 1 that satisfy the order constraints, by a bounded Bellman–Ford relaxation.
    fn solve_plausibilities(&self, worlds: &[World], margin: &Rational) -> Vec<Rational> {
        let ratio = |constraint: &OrderConstraint| {
            let higher =
                exact_likelihood(&constraint.evidence, &worlds[constraint.higher]).filter(Rational::is_positive)?;
            Some(
                exact_likelihood(&constraint.evidence, &worlds[constraint.lower])? / higher
                    * if constraint.strict { margin } else { &Rational::ONE },
            )
        };
        let ratios: Vec<_> =
            self.order_constraints.iter().filter_map(|constraint| Some((constraint, ratio(constraint)?))).collect();
        let mut table = vec![Rational::ONE; worlds.len()];
        for (constraint, ratio) in ratios.iter().cycle().take(ratios.len() * worlds.len()) {
            table[constraint.higher] = (&table[constraint.lower] * ratio).max(table[constraint.higher].clone());
        }
        table
    }

    /// Searches for a countermodel with these cells and this order. Without sampling, the first attempt succeeds.
    pub fn find_countermodel(
        &self,
        space: &Space,
        sentence: &Sentence<Region, Evidence>,
        seed: u64,
    ) -> Result<Option<Countermodel>, Error> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let margins = [Rational::from(2), Rational::new(101, 100)];
        // The SAT model's orders before and after the draws may be inconsistent, so later attempts use random tables.
        for (attempt, margin) in margins.iter().cycle().map(Some).take(6).chain([None; 6]).enumerate() {
            // A coarse grid may intersect a cell only where the draws are impossible.
            let (worlds, mut merged) =
                (self.sample_worlds(space, attempt % 5, &mut rng)?, BTreeMap::<_, Rational>::new());
            let mut sample = |_| Rational::from(3).pow(rng.random_range(0..6));
            let table = margin.map_or_else(
                || worlds.iter().map(&mut sample).collect(),
                |margin| self.solve_plausibilities(&worlds, margin),
            );
            // Of two copies of one world, only the more plausible matters to any belief.
            for (world, value) in worlds.iter().zip(table) {
                let existing = merged.entry(world.clone()).or_default();
                *existing = value.max(existing.clone());
            }
            let candidate = Countermodel { worlds: merged.into_iter().collect() };
            if candidate.refutes(space, sentence)? {
                return candidate.simplify(space, sentence).map(Some);
            }
        }
        Ok(None)
    }
}
