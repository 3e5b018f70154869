//! The interface that lists, grids and the continuum implement.

use crate::{Best, Error, Maximiser, Number, Ratio, Rational, Region, Term, World};

/// Queries under one plausibility function. Each region argument is already intersected with the announcements.
///
/// Regions are ordered by the supremum of the plausibility on them, and then by whether that is attained. An empty
/// region is below all others.
pub(crate) trait Backend {
    /// Returns a world of `region`, or `None` if it is empty.
    fn find_witness(&self, region: &Region) -> Result<Option<World>, Error>;

    /// Returns true if `region` is empty, as a verdict.
    fn is_empty(&self, region: &Region) -> Result<bool, Error> {
        Ok(self.find_witness(region)?.is_none())
    }

    /// Returns true if `u` is strictly above `v`.
    fn exceeds(&self, u: &Region, v: &Region) -> Result<bool, Error>;

    /// Returns log₁₀(sup `u` / sup `v`). At most one of them may be empty.
    fn log10_ratio(&self, u: &Region, v: &Region) -> Result<Number, Error>;

    /// Returns true if `region` is not empty, and has plausibility 0 throughout.
    fn has_zero_plausibility(&self, region: &Region) -> Result<bool, Error>;

    /// Returns one maximiser of `region`, or `None` if it is empty.
    fn find_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error>;

    /// Returns all maximisers of `region`, which must not be empty.
    fn find_best_worlds(&self, region: &Region) -> Result<Best, Error>;

    /// Returns true if `part` has a world at least 1/`k` as plausible as the supremum on its superset `whole`.
    fn is_plausible(&self, part: &Region, whole: &Region, k: &Rational) -> Result<bool, Error>;

    /// Returns the supremum of `term` over the worlds of `region` that are at least 1/`k` as plausible as its supremum.
    fn maximise_term(&self, term: &Term, region: &Region, k: &Rational) -> Result<Number, Error>;

    /// The same for `ratio`, over the worlds at which it is not 0/0.
    fn maximise_ratio(&self, ratio: &Ratio, region: &Region, k: &Rational) -> Result<Number, Error>;

    /// Like [`Self::find_maximiser`], but may skip rational reconstruction.
    fn approximate_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        self.find_maximiser(region)
    }
}
