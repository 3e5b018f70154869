//! A grid, which is never stored: branch and bound prunes whole blocks of it.

mod block;
mod bound;
mod product;
mod search;

use super::{Finite, WorldOptimum};
use crate::cache::Cache;
use crate::factors::{Factors, factorise_region};
use crate::{Error, Map, Model, Product, Rational, Region, Term, World};
use search::{Goal, GridPoint, Search};

pub use search::MAX_BLOCKS;

/// The optimum of a region on some urns, keyed by the urns and the region's conjuncts.
pub(crate) type GridOptimumCache = Cache<(Vec<usize>, Vec<Region>), Option<GridPoint>>;

pub(crate) struct Grid<'a> {
    pub model: &'a Model,
    pub steps: u64,
    pub optima: &'a GridOptimumCache,
}

fn divisors(n: u64) -> Vec<u64> {
    let small: Vec<_> = (1..=n.isqrt()).filter(|&d| n.is_multiple_of(d)).collect();
    small.iter().copied().chain(small.iter().rev().filter(|&d| d * d != n).map(|d| n / d)).collect()
}

impl Grid<'_> {
    /// Finds points of `region` on `urns` for `goal`. [`Goal::Enumerate`] ignores plausibility unless `threshold` is
    /// positive.
    fn search(
        &self,
        urns: &[usize],
        region: &Region,
        goal: Goal,
        threshold: Option<&Product>,
    ) -> Result<Vec<GridPoint>, Error> {
        let mut factors = Factors::new(self.model, urns);
        let ignores_plausibility = goal != Goal::Maximise && threshold.is_none_or(Product::is_zero);
        if ignores_plausibility {
            factors.objective.counts = vec![Rational::ZERO; factors.outcomes.len()];
            (factors.sets, factors.events, factors.objective.entropies) = Default::default();
        }
        let threshold = if ignores_plausibility { Some(Product::default()) } else { threshold.cloned() };
        let mut search = Search::new(self.model.space(), &factors, region, goal, threshold);
        if matches!(self.model.map(), Map::Simplicity) && !ignores_plausibility {
            let grids: Vec<_> = urns.iter().map(|&urn| self.rank_subgrids(urn)).collect::<Result<_, _>>()?;
            self.search_by_denominator(&mut search, &grids, &mut Vec::new())?;
        } else {
            search.run(&vec![self.steps; urns.len()], Product::default())?;
        }
        Ok(search.points)
    }

    /// Returns the subgrids of `urn`, each with the maximum plausibility of that urn alone on it, in decreasing order.
    fn rank_subgrids(&self, urn: usize) -> Result<Vec<(u64, Product)>, Error> {
        let (factors, everything) =
            (Factors { events: Vec::new(), ..Factors::new(self.model, &[urn]) }, Region::everything());
        let mut grids = Vec::new();
        for steps in divisors(self.steps) {
            let mut search = Search::new(self.model.space(), &factors, &everything, Goal::Maximise, None);
            search.run(&[steps], Product::power(Rational::from(steps).recip(), Rational::ONE))?;
            grids.extend(search.points.pop().map(|point| (steps, point.value)));
        }
        // Products without entropies always compare.
        grids.sort_by(|(_, a), (_, b)| b.compare(a).unwrap_or(std::cmp::Ordering::Equal));
        Ok(grids)
    }

    /// Under `simplicity`, a point with least denominator d lies on the subgrid of d steps, on which 1/d is a lower
    /// bound on the map. So each subgrid is searched, urn by urn.
    fn search_by_denominator(
        &self,
        search: &mut Search,
        grids: &[Vec<(u64, Product)>],
        chosen: &mut Vec<usize>,
    ) -> Result<(), Error> {
        let (mut steps, mut map, mut upper_bound) =
            (vec![self.steps; grids.len()], Product::default(), Product::default());
        for (urn, options) in grids.iter().enumerate() {
            let Some((denominator, best)) = options.get(chosen.get(urn).copied().unwrap_or(0)) else { return Ok(()) };
            upper_bound.mul_product(best);
            if urn < chosen.len() {
                steps[urn] = *denominator;
                map.mul_power(Rational::from(*denominator).recip(), Rational::ONE);
            }
        }
        if self.model.evidence().events().next().is_none() && !search.is_acceptable(&upper_bound)? {
            return Ok(());
        }
        let Some(options) = grids.get(chosen.len()) else { return search.run(&steps, map) };
        if chosen.is_empty() || search.has_acceptable_point(&steps, map)? {
            for option in 0..options.len() {
                chosen.push(option);
                self.search_by_denominator(search, grids, chosen)?;
                chosen.pop();
            }
        }
        Ok(())
    }

    /// Maximises over `region` on `urns`. If every point has plausibility 0, returns any of them.
    fn maximise_component(&self, urns: Vec<usize>, region: &Region) -> Result<Option<GridPoint>, Error> {
        self.optima.get_or_compute(
            (urns, region.conjuncts().to_vec()),
            self.model.space().outcome_count() / 8,
            |(urns, _)| {
                if let Some(point) = self.search(urns, region, Goal::Maximise, None)?.pop() {
                    return Ok(Some(point));
                }
                let zero =
                    |point: GridPoint| GridPoint { value: Product::power(Rational::ZERO, Rational::ONE), ..point };
                Ok(self.search(urns, region, Goal::Enumerate(1), None)?.pop().map(zero))
            },
        )
    }

    fn assemble_world<'a>(&self, parts: impl Iterator<Item = &'a GridPoint>) -> Result<World, Error> {
        let mut weights = vec![Rational::ZERO; self.model.space().outcome_count()];
        parts.flat_map(|part| &part.weights).for_each(|(outcome, weight)| weights[*outcome] = weight.clone());
        Ok(World::new(self.model.space(), weights)?)
    }

    /// Calls `find` on each independent component of `region`, and combines the points.
    fn solve_components(
        &self,
        region: &Region,
        find: impl Fn(Vec<usize>, &Region) -> Result<Option<GridPoint>, Error>,
    ) -> Result<Option<World>, Error> {
        let groups = factorise_region(self.model, region, &Term::default());
        let parts: Option<Vec<_>> =
            groups.into_iter().map(|(urns, part)| find(urns, &part)).collect::<Result<_, _>>()?;
        parts.map(|parts| self.assemble_world(parts.iter())).transpose()
    }
}

impl Finite for Grid<'_> {
    fn space(&self) -> &crate::Space {
        self.model.space()
    }

    fn find_world(&self, region: &Region) -> Result<Option<World>, Error> {
        self.solve_components(region, |urns, part| Ok(self.search(&urns, part, Goal::Enumerate(1), None)?.pop()))
    }

    fn maximise(&self, region: &Region) -> Result<Option<WorldOptimum>, Error> {
        let world = self.solve_components(region, |urns, part| self.maximise_component(urns, part))?;
        world.map(|world| Ok(WorldOptimum { value: self.model.plausibility(&world)?, world })).transpose()
    }

    fn list_ties(&self, region: &Region, optimum: &WorldOptimum, limit: usize) -> Result<Vec<World>, Error> {
        let (mut lists, mut count) = (Vec::new(), 1);
        for (urns, part) in factorise_region(self.model, region, &Term::default()) {
            let threshold = self
                .maximise_component(urns.clone(), &part)?
                .map(|point| point.value)
                .filter(|_| !optimum.value.is_zero());
            let list = self.search(&urns, &part, Goal::Enumerate(limit.div_ceil(count)), threshold.as_ref())?;
            count = limit.min(count * list.len().max(1));
            lists.push(list);
        }
        let combination = |mut number: usize| {
            self.assemble_world(lists.iter().filter_map(|list| {
                let index = number.checked_rem(list.len())?;
                number /= list.len();
                list.get(index)
            }))
        };
        (0..count).map(combination).collect()
    }

    fn maximise_term_above(
        &self,
        term: &Term,
        region: &Region,
        threshold: &Product,
        optimum: &WorldOptimum,
    ) -> Result<Rational, Error> {
        let (space, mut reached) = (self.model.space(), term.evaluate_exact(&optimum.world));
        let Some(urn) = term.variables().next().map(|outcome| space.urn_of(outcome)) else { return Ok(reached) };
        let mut groups = factorise_region(self.model, region, term).into_iter();
        let Some((urns, part)) = groups.find(|(urns, _)| urns.contains(&urn)) else { return Ok(reached) };
        // The other components stay at their optima, so this one may decrease by the whole factor.
        let mut component_threshold =
            self.maximise_component(urns.clone(), &part)?.map(|point| point.value).filter(|_| !threshold.is_zero());
        component_threshold
            .iter_mut()
            .for_each(|component_threshold| component_threshold.mul_product(&threshold.div_product(&optimum.value)));
        let (unit, mut upper_bound) = (term.content() / Rational::from(self.steps), space.bound_term(term).1);
        let mut stride = Rational::ONE;
        while reached < upper_bound {
            // Galloping search: ranges are mostly short, so the stride grows from one step before it bisects.
            let target =
                &reached + ((&upper_bound - &reached) / &unit / Rational::from(2)).ceil().min(stride.clone()) * &unit;
            stride *= Rational::from(8);
            let restricted =
                Region::all([part.clone(), crate::Constraint::at_most(target.clone().into(), term.clone()).into()]);
            match self.search(&urns, &restricted, Goal::Enumerate(1), component_threshold.as_ref())?.pop() {
                Some(point) => {
                    let products =
                        point.weights.iter().filter_map(|(outcome, x)| Some(term.coefficient(*outcome)? * x));
                    reached = products.sum::<Rational>() + term.constant();
                }
                None => upper_bound = target - &unit,
            }
        }
        Ok(reached)
    }
}
