//! The results of queries, other than verdicts.

use crate::{Constraint, Number};

/// The maximum number of best worlds that are listed.
pub const MAX_LISTED: usize = 1000;

/// The most plausible worlds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Best {
    /// Whether the supremum is attained. If not, the worlds below are limit points of the model.
    pub attained: bool,
    /// The isolated maximisers, each as the weights of all outcomes.
    pub worlds: Vec<Vec<Number>>,
    /// The sets of tied maximisers that are infinite, or larger than [`MAX_LISTED`].
    pub tied_sets: Vec<TiedSet>,
}

/// A set of tied worlds that is too large to list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TiedSet {
    /// The sets of outcomes, mostly singletons, whose total weight is constant on it.
    pub fixed: Vec<(Vec<usize>, Number)>,
    /// One of its worlds.
    pub example: Vec<Number>,
}

impl Best {
    /// Returns the weight of `outcome`, if it is known to be the same in all best worlds.
    pub fn common_weight(&self, outcome: usize) -> Option<&Number> {
        let fixed =
            self.tied_sets.iter().map(|face| face.fixed.iter().find(|(set, _)| *set == [outcome]).map(|(_, x)| x));
        let mut weights = self.worlds.iter().map(|world| world.get(outcome)).chain(fixed);
        let first = weights.next()??;
        weights.all(|other| other == Some(first)).then_some(first)
    }
}

/// One most plausible world of a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Maximiser {
    /// The weights.
    pub world: Vec<Number>,
    /// Whether the world is in the region, and not only in its closure.
    pub attained: bool,
    /// The constraints that are active at the world. It is empty for lists and grids.
    pub active_constraints: Vec<Constraint>,
}

/// The infimum and supremum of a term over the plausible worlds.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    /// The infimum.
    pub lower: Number,
    /// The supremum.
    pub upper: Number,
}
