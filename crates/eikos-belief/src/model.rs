//! Probabilistic plausibility models.

use crate::backend::Backend;
use crate::continuum::{Continuum, EvidenceCache, ModelCache};
use crate::finite::{Grid, GridOptimumCache, List, ListValues, Scan};
use crate::nonlinear::{Nonlinear, SolutionCache};
use crate::reduction::Groups;
use crate::{Best, Condition, Error, Evidence, Map, Measure, Number, Product, Proposition, Range, Rational, SizeLimit};
use crate::{Maximiser, Ratio, Region, Space, Term, Verdict, World, Worlds};
use eikos_space::{MAX_GRID, MAX_REGION_DEPTH};
use std::fmt;
use std::sync::Arc;

/// A callback that receives the number of worlds scanned so far, and the total.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// A set M of possible worlds with a plausibility map, after some evidence.
///
/// A model is immutable: an update returns a new one. Cloning is cheap, and clones share their caches.
///
/// # Errors
///
/// A query that takes a region or a term returns [`Error::Space`] if that mentions an unknown outcome, and
/// [`Error::TooLarge`] if it exceeds a documented limit. A figure that cannot be proved is [`Error::Undecided`], and a
/// truth value that cannot be proved is [`Verdict::Undecided`]. The methods list only their other errors.
#[derive(Clone)]
pub struct Model {
    frame: Arc<Frame>,
    sample: Arc<Sample>,
    feasible_region: Region,
    progress: Option<Progress>,
    is_checked: bool,
}

/// The part of a model that no update changes.
struct Frame {
    space: Space,
    worlds: Worlds,
    map: Map,
    model_cache: ModelCache,
}

/// The evidence, and the caches that are valid for it.
#[derive(Default)]
struct Sample {
    evidence: Evidence,
    list: ListValues,
    grid: GridOptimumCache,
    continuum: EvidenceCache,
    nonlinear: SolutionCache,
}

impl Model {
    /// Creates the model on `worlds` with the plausibility `map`, before any draw or announcement.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `worlds` is empty or invalid for `space`, or if `map` is not defined on it.
    pub fn new(space: Space, worlds: Worlds, map: Map) -> Result<Self, Error> {
        map.validate(&space, &worlds)?;
        match &worlds {
            Worlds::List(list) if list.is_empty() => {
                return Err(Error::Invalid("the list of worlds must not be empty".into()));
            }
            Worlds::List(list) => list.iter().try_for_each(|world| World::new(&space, world.to_vec()).map(drop))?,
            Worlds::Grid(steps) if !(1..=MAX_GRID).contains(steps) => {
                return Err(Error::Invalid(format!("the steps of a grid must be in 1..={MAX_GRID}, got {steps}")));
            }
            Worlds::Grid(_) | Worlds::Simplex => {}
        }
        let frame = Arc::new(Frame { space, worlds, map, model_cache: ModelCache::default() });
        Ok(Self {
            frame,
            sample: Arc::default(),
            feasible_region: Region::everything(),
            progress: None,
            is_checked: true,
        })
    }

    /// Returns the model with `progress` as the callback for scans of a grid.
    #[must_use]
    pub fn with_progress(self, progress: Progress) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Returns the model without the independent check of its verdicts and figures on the continuum.
    #[must_use]
    pub fn without_checks(&self) -> Self {
        Self { is_checked: false, ..self.clone() }
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.is_checked
    }

    /// The urns.
    pub fn space(&self) -> &Space {
        &self.frame.space
    }

    /// The initial set of worlds.
    pub fn worlds(&self) -> &Worlds {
        &self.frame.worlds
    }

    /// The initial plausibility map.
    pub fn map(&self) -> &Map {
        &self.frame.map
    }

    /// The accumulated evidence.
    pub fn evidence(&self) -> &Evidence {
        &self.sample.evidence
    }

    /// The intersection of all announcements.
    pub fn announced(&self) -> &Region {
        &self.feasible_region
    }

    /// Returns Mᵉ: the model in which each world's plausibility is multiplied by its probability of `evidence`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `evidence` mentions an unknown outcome, or if a count overflows.
    pub fn observe(&self, evidence: &Evidence) -> Result<Self, Error> {
        self.space().check_outcomes(evidence.outcomes())?;
        let mut merged = self.evidence().clone();
        merged.merge(evidence)?;
        Ok(self.with_evidence(merged))
    }

    /// Returns the model with `evidence` in place of its own.
    fn with_evidence(&self, evidence: Evidence) -> Self {
        Self { sample: Arc::new(Sample { evidence, ..Sample::default() }), ..self.clone() }
    }

    /// Returns pla(μ | e) for `world`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `world` has the wrong number of weights, or if the map is a table.
    pub fn plausibility(&self, world: &World) -> Result<Product, Error> {
        let mut value = self.map().value(self.space(), world)?;
        value.mul_product(&self.evidence().likelihood(world));
        Ok(value)
    }

    fn backend(&self) -> Box<dyn Backend + '_> {
        match self.worlds() {
            Worlds::List(worlds) => Box::new(List { model: self, worlds, values: &self.sample.list }),
            Worlds::Grid(steps) => {
                let grid = Grid { model: self, steps: *steps, optima: &self.sample.grid };
                match self.map() {
                    Map::Custom(map) => Box::new(Scan { grid, map, progress: self.progress.as_ref() }),
                    _ => Box::new(grid),
                }
            }
            Worlds::Simplex => {
                let linear = Continuum {
                    model: self,
                    evidence_cache: &self.sample.continuum,
                    model_cache: &self.frame.model_cache,
                };
                Box::new(Nonlinear { linear, cache: &self.sample.nonlinear })
            }
        }
    }

    /// Returns the backend for a verdict or a figure, and records if no checker covers it.
    fn deciding_backend(&self) -> Box<dyn Backend + '_> {
        if *self.worlds() != Worlds::Simplex {
            crate::record::record_unchecked(eikos_check::Unchecked::FiniteWorlds);
        }
        self.backend()
    }

    /// Validates `region`, and intersects it with the announcements.
    fn intersect_announced(&self, region: &Region) -> Result<Region, Error> {
        if region.depth() > MAX_REGION_DEPTH {
            return Err(Error::TooLarge(SizeLimit::RegionDepth { limit: MAX_REGION_DEPTH }));
        }
        self.space().check_outcomes(region.max_outcome())?;
        Ok(self.feasible_region.and(region))
    }

    /// K(P): whether every remaining world is in `region`.
    pub fn knows(&self, region: &Region) -> Result<Verdict, Error> {
        crate::knows(self, region)
    }

    /// B(P): whether every sufficiently plausible world is in `region`.
    pub fn believes(&self, region: &Region) -> Result<Verdict, Error> {
        crate::believes(self, region, &Region::everything())
    }

    /// Returns a remaining world of `region`, or `None` if there is none.
    pub fn find_witness(&self, region: &Region) -> Result<Option<World>, Error> {
        let part = self.intersect_announced(region)?;
        if part.as_constant() == Some(false) { Ok(None) } else { self.backend().find_witness(&part) }
    }

    /// Returns true if every remaining world has plausibility 0, so that they all tie.
    pub fn has_zero_plausibility(&self) -> Result<bool, Error> {
        self.backend().has_zero_plausibility(&self.feasible_region)
    }

    /// The most plausible worlds.
    pub fn best(&self) -> Result<Best, Error> {
        self.backend().find_best_worlds(&self.feasible_region)
    }

    /// Returns one most plausible world of `region`, or `None` if no world of it remains.
    pub fn find_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        self.backend().find_maximiser(&self.intersect_announced(region)?)
    }

    /// Like [`Self::find_maximiser`], but skips rational reconstruction of weights that are enclosed to ten digits, and
    /// may return any of several worlds whose plausibilities agree to 128 bits.
    pub fn approximate_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        self.backend().approximate_maximiser(&self.intersect_announced(region)?)
    }

    /// Returns log₁₀(sup Pl(φ) / sup Pl(not φ)), where φ is `region`.
    pub fn strength(&self, region: &Region) -> Result<Number, Error> {
        self.deciding_backend()
            .log10_ratio(&self.intersect_announced(region)?, &self.intersect_announced(&region.not())?)
    }

    /// Returns log₁₀(sup Pl(φ) / sup Pl(M)) ≤ 0, where φ is `region`.
    pub fn fit(&self, region: &Region) -> Result<Number, Error> {
        self.deciding_backend().log10_ratio(&self.intersect_announced(region)?, &self.feasible_region)
    }

    /// Decides whether `region` has a world whose plausibility is at least 1/`within` of the supremum.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless `within` is from 1 to 10¹⁰⁰.
    pub fn plausible(&self, region: &Region, within: &Rational) -> Result<Verdict, Error> {
        Error::to_verdict(self.deciding_backend().is_plausible(
            &self.intersect_announced(region)?,
            &self.feasible_region,
            validate_likelihood_ratio(within)?,
        ))
    }

    /// Returns the supremum of `term` over the worlds whose plausibility is at least 1/`within` of the supremum.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless `within` is from 1 to 10¹⁰⁰.
    pub fn maximise_over_likelihood_region(&self, term: &Term, within: &Rational) -> Result<Number, Error> {
        self.space().check_outcomes(term.variables())?;
        let (model, term) = self.reduce_model(term, &self.find_independent_groups(term))?;
        model.backend().maximise_term(&term, &model.feasible_region, validate_likelihood_ratio(within)?)
    }

    /// Returns the infimum and supremum of `term` over the worlds whose plausibility is at least 1/`within` of the
    /// supremum.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless `within` is from 1 to 10¹⁰⁰.
    pub fn range(&self, term: &Term, within: &Rational) -> Result<Range, Error> {
        self.space().check_outcomes(term.variables())?;
        self.range_with_groups(term, within, &self.find_independent_groups(term))
    }

    /// Returns the infimum and supremum of `ratio` over the worlds whose plausibility is at least 1/`within` of the
    /// supremum, and at which it is not 0/0. An end may be infinite.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] unless `within` is from 1 to 10¹⁰⁰, or if `ratio` is 0/0 at all those worlds.
    pub fn find_ratio_range(&self, ratio: &Ratio, within: &Rational) -> Result<Range, Error> {
        if let Some(term) = ratio.as_linear() {
            return self.range(term, within);
        }
        Ok(Range { lower: -self.maximise_ratio(&-ratio.clone(), within)?, upper: self.maximise_ratio(ratio, within)? })
    }

    pub(crate) fn maximise_ratio(&self, ratio: &Ratio, within: &Rational) -> Result<Number, Error> {
        self.space().check_outcomes(ratio.outcomes())?;
        self.without_checks().backend().maximise_ratio(ratio, &self.feasible_region, validate_likelihood_ratio(within)?)
    }

    pub(crate) fn range_with_groups(&self, term: &Term, within: &Rational, groups: &Groups) -> Result<Range, Error> {
        let ((model, term), within) = (self.reduce_model(term, groups)?, validate_likelihood_ratio(within)?);
        let maximise = |term| model.backend().maximise_term(&term, &model.feasible_region, within);
        Ok(Range { lower: -maximise(-term.clone())?, upper: maximise(term)? })
    }

    /// Returns the list indices of the remaining worlds, the most plausible first, each with its fit. Empty without a
    /// list.
    pub fn rank_worlds(&self) -> Result<Vec<(usize, Number)>, Error> {
        let Worlds::List(worlds) = self.worlds() else { return Ok(Vec::new()) };
        List { model: self, worlds, values: &self.sample.list }.rank_worlds(&self.feasible_region)
    }
}

/// Returns `within` if it is a valid likelihood ratio for a range.
///
/// # Errors
///
/// Returns [`Error::Invalid`] unless it is from 1 to 10¹⁰⁰.
pub fn validate_likelihood_ratio(within: &Rational) -> Result<&Rational, Error> {
    if *within < Rational::ONE {
        return Err(Error::Invalid(format!("`within {within}` leaves no world; the factor must be at least 1")));
    } else if within.to_f64() > 1e100 {
        return Err(Error::Invalid("the factor of `within` may be at most 1e100".into()));
    }
    Ok(within)
}

impl Measure for Model {
    type Set = Region;

    fn everything(&self) -> Region {
        Region::everything()
    }

    fn is_empty(&self, set: &Region) -> Result<Verdict, Error> {
        match set.as_constant() {
            Some(everything) => Ok((!everything).into()),
            None => match self.intersect_announced(set)? {
                part if part.as_constant() == Some(false) => Ok(Verdict::True),
                part => Error::to_verdict(self.deciding_backend().is_empty(&part)),
            },
        }
    }

    fn is_bottom(&self, set: &Region) -> Result<Verdict, Error> {
        self.is_empty(set)
    }

    fn at_least(&self, u: &Region, v: &Region) -> Result<Verdict, Error> {
        self.exceeds(v, u).map(|verdict| !verdict)
    }

    fn exceeds(&self, u: &Region, v: &Region) -> Result<Verdict, Error> {
        if u.as_constant() == Some(false) || v.as_constant() == Some(false) {
            return Ok(!self.is_empty(u)?);
        }
        Error::to_verdict(self.deciding_backend().exceeds(&self.intersect_announced(u)?, &self.intersect_announced(v)?))
    }
}

impl Condition for Model {
    fn announce(&self, set: &Region) -> Result<Option<Self>, Error> {
        let feasible_region = self.intersect_announced(set)?;
        // An announcement that succeeds is no verdict, so only a failure is checked.
        let is_empty = set.as_constant() != Some(true)
            && (!feasible_region.is_linear() || self.find_witness(set)?.is_none())
            && self.is_empty(set)?.into_result()?;
        Ok((!is_empty).then(|| Self { feasible_region, ..self.clone() }))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Model");
        fields.field("worlds", self.worlds()).field("map", self.map()).field("evidence", self.evidence());
        fields.finish_non_exhaustive()
    }
}
