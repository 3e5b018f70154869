//! Finite sets of worlds, on which every supremum is attained and every tie is decided exactly.

mod grid;
mod list;
mod ratio;
mod scan;

pub use grid::MAX_BLOCKS;
pub(crate) use grid::{Grid, GridOptimumCache};
pub(crate) use list::{List, ListValues};
pub use scan::MAX_SCAN;
pub(crate) use scan::Scan;

use crate::backend::Backend;
use crate::{
    Best, Error, MAX_LISTED, Maximiser, Number, Product, Ratio, Rational, Region, Space, Term, TiedSet, World,
};

/// A world with its plausibility.
#[derive(Clone, Debug)]
pub(crate) struct WorldOptimum {
    pub world: World,
    pub value: Product,
}

/// The searches that a list or a grid implements.
pub(crate) trait Finite {
    fn space(&self) -> &Space;

    /// Returns a world of `region`, or `None` if it is empty.
    fn find_world(&self, region: &Region) -> Result<Option<World>, Error>;

    /// Returns one maximiser of `region`, or `None` if it is empty.
    fn maximise(&self, region: &Region) -> Result<Option<WorldOptimum>, Error>;

    /// Returns at most `limit` worlds of `region` that tie with its `optimum`.
    fn list_ties(&self, region: &Region, optimum: &WorldOptimum, limit: usize) -> Result<Vec<World>, Error>;

    /// Returns the maximum of `term` over the worlds of `region` with plausibility at least `threshold`, such as
    /// `optimum`.
    fn maximise_term_above(
        &self,
        term: &Term,
        region: &Region,
        threshold: &Product,
        optimum: &WorldOptimum,
    ) -> Result<Rational, Error>;

    /// Returns the optimum of the non-empty `region`, and 1/`k` of its plausibility.
    fn compute_threshold(&self, region: &Region, k: &Rational) -> Result<(WorldOptimum, Product), Error> {
        let optimum = self.maximise(region)?.ok_or_else(|| Error::Invalid("no world is left".into()))?;
        let mut threshold = optimum.value.clone();
        threshold.mul_power(k.recip(), Rational::ONE);
        Ok((optimum, threshold))
    }
}

fn to_numbers(world: &World) -> Vec<Number> {
    world.iter().cloned().map(Number::from).collect()
}

impl<F: Finite> Backend for F {
    fn find_witness(&self, region: &Region) -> Result<Option<World>, Error> {
        self.find_world(region)
    }

    fn exceeds(&self, u: &Region, v: &Region) -> Result<bool, Error> {
        let Some(u) = self.maximise(u)? else { return Ok(false) };
        self.maximise(v)?.map_or(Ok(true), |v| Ok(u.value.compare(&v.value)?.is_gt()))
    }

    fn log10_ratio(&self, u: &Region, v: &Region) -> Result<Number, Error> {
        match (self.maximise(u)?, self.maximise(v)?) {
            (Some(u), Some(v)) => Ok(u.value.log10_ratio(&v.value)?),
            (Some(_), None) => Ok(Number::Infinity),
            (None, _) => Ok(Number::NegativeInfinity),
        }
    }

    fn has_zero_plausibility(&self, region: &Region) -> Result<bool, Error> {
        Ok(self.maximise(region)?.is_some_and(|optimum| optimum.value.is_zero()))
    }

    fn find_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        Ok(self.maximise(region)?.map(|optimum| Maximiser {
            world: to_numbers(&optimum.world),
            attained: true,
            active_constraints: Vec::new(),
        }))
    }

    fn find_best_worlds(&self, region: &Region) -> Result<Best, Error> {
        let (optimum, threshold) = self.compute_threshold(region, &Rational::ONE)?;
        let mut worlds = self.list_ties(region, &optimum, MAX_LISTED + 1)?;
        if worlds.len() <= MAX_LISTED {
            worlds.sort();
            worlds.dedup();
            return Ok(Best { attained: true, worlds: worlds.iter().map(to_numbers).collect(), tied_sets: Vec::new() });
        }
        let mut fixed = Vec::new();
        for (outcome, weight) in optimum.world.iter().enumerate() {
            let maximise_signed = |sign: i32| {
                self.maximise_term_above(&(Term::variable(outcome) * &sign.into()), region, &threshold, &optimum)
            };
            if worlds.iter().all(|world| world[outcome] == *weight) && maximise_signed(1)? == -maximise_signed(-1)? {
                fixed.push((vec![outcome], weight.clone().into()));
            }
        }
        Ok(Best {
            attained: true,
            worlds: Vec::new(),
            tied_sets: vec![TiedSet { fixed, example: to_numbers(&optimum.world) }],
        })
    }

    fn is_plausible(&self, part: &Region, whole: &Region, k: &Rational) -> Result<bool, Error> {
        let (_, threshold) = self.compute_threshold(whole, k)?;
        self.maximise(part)?.map_or(Ok(false), |optimum| Ok(optimum.value.compare(&threshold)?.is_ge()))
    }

    fn maximise_term(&self, term: &Term, region: &Region, k: &Rational) -> Result<Number, Error> {
        let (optimum, threshold) = self.compute_threshold(region, k)?;
        Ok(self.maximise_term_above(term, region, &threshold, &optimum)?.into())
    }

    fn maximise_ratio(&self, ratio: &Ratio, region: &Region, k: &Rational) -> Result<Number, Error> {
        ratio::maximise_ratio(self, ratio, region, k)
    }
}
