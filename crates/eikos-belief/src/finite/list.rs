//! A list of rational worlds.

use super::{Finite, WorldOptimum};
use crate::{Error, Map, Model, Number, Product, Rational, Region, Term, World};
use eikos_num::LogProb;
use eikos_num::execution::checkpoint;
use std::cmp::Ordering;
use std::sync::OnceLock;

/// The `f64` log-plausibility of each listed world, computed lazily.
pub(crate) type ListValues = OnceLock<Result<Vec<LogProb>, Error>>;

pub(crate) struct List<'a> {
    pub model: &'a Model,
    pub worlds: &'a [World],
    pub values: &'a ListValues,
}

impl List<'_> {
    fn plausibility_at(&self, index: usize) -> Result<Product, Error> {
        checkpoint();
        let Map::Table(table) = self.model.map() else { return self.model.plausibility(&self.worlds[index]) };
        let mut value = self.model.evidence().likelihood(&self.worlds[index]);
        value.mul_power(table[index].clone(), Rational::ONE);
        Ok(value)
    }

    fn log_plausibilities(&self) -> Result<&[LogProb], Error> {
        let values = || (0..self.worlds.len()).map(|index| Ok(self.plausibility_at(index)?.log_prob())).collect();
        self.values.get_or_init(values).as_deref().map_err(Error::clone)
    }

    fn compare_worlds(&self, a: usize, b: usize) -> Result<Ordering, Error> {
        let log_values = self.log_plausibilities()?;
        log_values[a]
            .compare(log_values[b])
            .map_or_else(|| Ok(self.plausibility_at(a)?.compare(&self.plausibility_at(b)?)?), Ok)
    }

    /// Returns the indices of the worlds in `region` whose plausibility is at least `threshold`.
    fn filter_above(&self, region: &Region, threshold: &Product) -> Result<Vec<usize>, Error> {
        let (log_threshold, mut indices) = (threshold.log_prob(), Vec::new());
        for (index, log_values) in self.log_plausibilities()?.iter().enumerate() {
            let order = log_values.compare(log_threshold);
            if order != Some(Ordering::Less)
                && region.contains(&self.worlds[index])
                && (order.is_some() || self.plausibility_at(index)?.compare(threshold)?.is_ge())
            {
                indices.push(index);
            }
        }
        Ok(indices)
    }

    /// Returns the indices of the worlds in `region`, the most plausible first, each with its fit.
    pub fn rank_worlds(&self, region: &Region) -> Result<Vec<(usize, Number)>, Error> {
        let mut indices: Vec<usize> = Vec::new();
        for index in (0..self.worlds.len()).filter(|&index| region.contains(&self.worlds[index])) {
            let mut status = Ok(());
            let position = indices.partition_point(|&other| {
                self.compare_worlds(other, index).map_err(|e| status = Err(e)).is_ok_and(Ordering::is_ge)
            });
            status?;
            indices.insert(position, index);
        }
        indices
            .iter()
            .map(|&index| Ok((index, self.plausibility_at(index)?.log10_ratio(&self.plausibility_at(indices[0])?)?)))
            .collect()
    }
}

impl Finite for List<'_> {
    fn space(&self) -> &crate::Space {
        self.model.space()
    }

    fn find_world(&self, region: &Region) -> Result<Option<World>, Error> {
        Ok(self.worlds.iter().find(|world| region.contains(world)).cloned())
    }

    fn maximise(&self, region: &Region) -> Result<Option<WorldOptimum>, Error> {
        let (log_values, mut best) = (self.log_plausibilities()?, None::<usize>);
        for (index, world) in self.worlds.iter().enumerate() {
            let is_dominated =
                best.is_some_and(|best| log_values[index].compare(log_values[best]) == Some(Ordering::Less));
            if !is_dominated
                && region.contains(world)
                && best.map_or(Ok(true), |best| self.compare_worlds(index, best).map(Ordering::is_gt))?
            {
                best = Some(index);
            }
        }
        best.map(|index| Ok(WorldOptimum { world: self.worlds[index].clone(), value: self.plausibility_at(index)? }))
            .transpose()
    }

    fn list_ties(&self, region: &Region, optimum: &WorldOptimum, limit: usize) -> Result<Vec<World>, Error> {
        Ok(self
            .filter_above(region, &optimum.value)?
            .into_iter()
            .take(limit)
            .map(|index| self.worlds[index].clone())
            .collect())
    }

    fn maximise_term_above(
        &self,
        term: &Term,
        region: &Region,
        threshold: &Product,
        optimum: &WorldOptimum,
    ) -> Result<Rational, Error> {
        let values =
            self.filter_above(region, threshold)?.into_iter().map(|index| term.evaluate_exact(&self.worlds[index]));
        Ok(values.fold(term.evaluate_exact(&optimum.world), Rational::max))
    }
}
