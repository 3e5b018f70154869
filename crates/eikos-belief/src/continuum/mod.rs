//! The continuum of all distributions, on which a supremum need not be attained.

mod branch_and_bound;
mod cell_optimum;
mod compare;
mod descent;
mod proof;
mod range;
mod subproblem;
mod suprema;

use crate::backend::Backend;
use crate::cache::Cache;
use crate::{
    Best, Constraint, Error, MAX_LISTED, Maximiser, Model, Number, Proposition, Rational, Region, Term, TiedSet,
    UndecidedReason, World,
};
use branch_and_bound::{RegionOptimum, Supremum};
use compare::OptimumComparison;
use eikos_num::Verdict;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

/// The results that are valid for one body of evidence.
#[derive(Default)]
pub(crate) struct EvidenceCache {
    subproblems: subproblem::SubproblemCache,
    /// The optimum of each unconstrained urn.
    urns: OnceLock<Vec<OnceLock<Result<subproblem::SubproblemStatus, UndecidedReason>>>>,
    region_optima: Cache<Vec<Region>, RegionOptimum>,
    level_sets: Cache<(Vec<Region>, Rational), Option<Arc<eikos_solve::concave::LevelSet>>>,
    checker_urns: OnceLock<Arc<[eikos_check::Urn]>>,
}

/// The results that are valid for any evidence.
#[derive(Default)]
pub(crate) struct ModelCache {
    /// A witness of each region, keyed by its conjuncts, and of each cell, keyed by its constraints.
    witnesses: Cache<Vec<Region>, Option<World>>,
    cells: Cache<Vec<Constraint>, Option<Vec<Rational>>>,
    /// The optimum of an unconstrained urn, keyed by the urn and its counts.
    urns: Cache<(usize, Vec<u64>), subproblem::SubproblemStatus>,
    checker_tables: Cache<Region, Arc<proof::TranslatedTable>>,
}

pub(crate) struct Continuum<'a> {
    pub model: &'a Model,
    pub evidence_cache: &'a EvidenceCache,
    pub model_cache: &'a ModelCache,
}

fn to_numbers(world: &World) -> Vec<Number> {
    world.iter().cloned().map(Number::from).collect()
}

impl Continuum<'_> {
    fn maximise_cached(&self, region: &Region) -> Result<RegionOptimum, UndecidedReason> {
        let weight = self.model.space().outcome_count() + region.conjuncts().len();
        self.evidence_cache
            .region_optima
            .get_or_compute(region.conjuncts().to_vec(), weight, |_| self.maximise_region(region, false, &[]))
    }

    /// Lists the worlds of `region`, or returns `None` if they are not isolated or exceed [`MAX_LISTED`]. They may
    /// differ only in `free_outcomes`.
    fn list_isolated_worlds(
        &self,
        region: &Region,
        free_outcomes: &[usize],
    ) -> Result<Option<Vec<World>>, UndecidedReason> {
        let (space, mut remaining, mut worlds) = (self.model.space(), region.clone(), Vec::new());
        while let Some(world) = remaining.find_witness(space)? {
            let fix_weight = |&o: &usize| Constraint::equal(Term::variable(o), world[o].clone().into()).into();
            remaining = remaining.and(&Region::all(free_outcomes.iter().map(fix_weight)).not());
            if worlds.len() == MAX_LISTED || remaining.closure_contains(space, &world).into_result()? {
                return Ok(None);
            }
            worlds.push(world);
        }
        Ok(Some(worlds))
    }

    /// Adds to `best` the maximisers of `region` that have the observed weights which the tied `group` shares.
    fn add_best_worlds(&self, region: &Region, group: &[&Supremum], best: &mut Best) -> Result<(), UndecidedReason> {
        if group.iter().all(|supremum| supremum.cell_optimum.is_unique()) {
            let mut listed: Vec<&cell_optimum::CellOptimum> = Vec::new();
            for Supremum { cell_optimum, .. } in group {
                // A unique maximiser equals any point of its cell's closure that ties with it.
                let probe = cell_optimum.to_oracle(self);
                if !Verdict::any(listed.iter().map(|other| other.cell_contains(&probe))).into_result()? {
                    best.worlds.push(cell_optimum.compute_weights()?);
                    listed.push(cell_optimum);
                }
            }
            return Ok(());
        }
        let (Supremum { cell_optimum, attained, .. }, mut fixed) = (group[0], Vec::new());
        for subproblem in &cell_optimum.subproblems {
            let size =
                subproblem.features.last().map_or(0, |feature| feature.variable + 1).max(subproblem.outcomes.len());
            let observed = |i: usize| subproblem.features.binary_search_by_key(&i, |feature| feature.variable).is_ok();
            let is_fixed = |&(i, _): &(usize, Number)| {
                observed(i) || (group.len() == 1 && !subproblem.optimum.is_variable_nonunique(i))
            };
            let values = subproblem.optimum.compute_coordinates(size)?.into_iter().enumerate().filter(is_fixed);
            fixed.extend(
                values.map(|(i, value)| {
                    (Vec::from_iter(subproblem.to_global_term(&Term::variable(i)).variables()), value)
                }),
            );
        }
        let fix_weight = |(set, value): &(Vec<usize>, Number)| {
            Some(Constraint::equal(Term::sum_of(set.iter().copied()), value.as_exact()?.clone().into()).into())
        };
        let domain = if *attained || !region.is_convex() { region.clone() } else { region.relax_strict_constraints() };
        let equations: Option<Vec<_>> = fixed.iter().map(fix_weight).collect();
        let mut is_free = vec![true; self.model.space().outcome_count()];
        fixed.iter().filter(|(set, _)| set.len() == 1).for_each(|(set, _)| is_free[set[0]] = false);
        let free_outcomes: Vec<_> = (0..is_free.len()).filter(|&outcome| is_free[outcome]).collect();
        match equations
            .and_then(|equations| self.list_isolated_worlds(&domain.and_all(equations), &free_outcomes).ok()?)
            .filter(|worlds| !worlds.is_empty())
        {
            Some(worlds) => best.worlds.extend(worlds.iter().map(to_numbers)),
            None => best.tied_sets.push(TiedSet { fixed, example: cell_optimum.compute_weights()? }),
        }
        Ok(())
    }
}

impl Backend for Continuum<'_> {
    fn find_witness(&self, region: &Region) -> Result<Option<World>, Error> {
        let weight = self.model.space().outcome_count() + region.conjuncts().len();
        Ok(self
            .model_cache
            .witnesses
            .get_or_compute(region.conjuncts().to_vec(), weight, |_| region.find_witness(self.model.space()))?)
    }

    fn is_empty(&self, region: &Region) -> Result<bool, Error> {
        let world = self.find_witness(region)?;
        self.confirm_emptiness(region, world.as_ref())?;
        Ok(world.is_none())
    }

    fn exceeds(&self, u: &Region, v: &Region) -> Result<bool, Error> {
        let own = match self.maximise_cached(u)? {
            RegionOptimum::Candidates(suprema) => suprema,
            optimum => {
                self.confirm_kind(u, &optimum)?;
                return Ok(!matches!(optimum, RegionOptimum::Empty) && self.is_empty(v)?);
            }
        };
        let others = match self.maximise_region(v, false, &own)? {
            RegionOptimum::Candidates(suprema) => suprema,
            _ => Vec::new(),
        };
        let is_matched = |u: &Supremum| {
            Verdict::any(others.iter().map(|v| self.compare_suprema(u, &Rational::ONE, v).map(Ordering::is_le)))
        };
        let exceeds = (!Verdict::all(own.iter().map(is_matched))).into_result()?;
        let (higher, suprema, lower) = if exceeds { (u, &own, v) } else { (v, &others, u) };
        self.confirm_at_least((higher, self.select_highest(suprema)), &Rational::ONE, lower)?;
        Ok(exceeds)
    }

    fn log10_ratio(&self, u: &Region, v: &Region) -> Result<Number, Error> {
        let optima = (self.maximise_cached(u)?, self.maximise_cached(v)?);
        let ratio = match &optima {
            (RegionOptimum::Candidates(us), RegionOptimum::Candidates(vs)) => {
                let ratio = self.log10_ratio_of_maxima(us, vs)?;
                self.confirm_ratio((u, self.maximal_candidates(us)[0]), (v, self.maximal_candidates(vs)[0]), &ratio)?;
                return Ok(ratio);
            }
            (RegionOptimum::ZeroPlausibility(_), RegionOptimum::ZeroPlausibility(_)) => Rational::ZERO.into(),
            (RegionOptimum::Empty, _) | (RegionOptimum::ZeroPlausibility(_), RegionOptimum::Candidates(_)) => {
                Number::NegativeInfinity
            }
            _ => Number::Infinity,
        };
        self.confirm_kind(u, &optima.0)?;
        self.confirm_kind(v, &optima.1)?;
        Ok(ratio)
    }

    fn has_zero_plausibility(&self, region: &Region) -> Result<bool, Error> {
        Ok(matches!(self.maximise_cached(region)?, RegionOptimum::ZeroPlausibility(_)))
    }

    fn find_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        Ok(match self.maximise_cached(region)? {
            RegionOptimum::Empty => None,
            RegionOptimum::ZeroPlausibility(world) => {
                Some(Maximiser { world: to_numbers(&world), attained: true, active_constraints: Vec::new() })
            }
            RegionOptimum::Candidates(suprema) => {
                let Supremum { cell_optimum, attained, .. } = self.select_highest(&suprema);
                Some(Maximiser {
                    world: cell_optimum.compute_weights()?,
                    attained: *attained,
                    active_constraints: cell_optimum.active_constraints(),
                })
            }
        })
    }

    fn approximate_maximiser(&self, region: &Region) -> Result<Option<Maximiser>, Error> {
        if let RegionOptimum::Candidates(suprema) = self.maximise_cached(region)?
            && let Supremum { cell_optimum, attained, .. } = self.maximal_candidates(&suprema)[0]
            && let Some(world) = cell_optimum.enclosed_weights()
        {
            return Ok(Some(Maximiser {
                world,
                attained: *attained,
                active_constraints: cell_optimum.active_constraints(),
            }));
        }
        self.find_maximiser(region)
    }

    fn find_best_worlds(&self, region: &Region) -> Result<Best, Error> {
        let mut best = Best { attained: true, ..Best::default() };
        let is_concave_problem = region.is_convex() && self.model.evidence().events().next().is_none();
        match if is_concave_problem { self.maximise_cached(region)? } else { self.maximise_region(region, true, &[])? }
        {
            RegionOptimum::Empty => {}
            RegionOptimum::ZeroPlausibility(world) => {
                match self.list_isolated_worlds(region, &Vec::from_iter(0..world.len()))? {
                    Some(worlds) => best.worlds.extend(worlds.iter().map(to_numbers)),
                    None => best.tied_sets.push(TiedSet { fixed: Vec::new(), example: to_numbers(&world) }),
                }
            }
            RegionOptimum::Candidates(suprema) => {
                let (maximum, mut tied_groups) = (self.select_highest(&suprema), Vec::<Vec<&Supremum>>::new());
                for supremum in &suprema {
                    if std::ptr::eq(supremum, maximum)
                        || self.compare_suprema(supremum, &Rational::ONE, maximum)?.is_eq()
                    {
                        let same = tied_groups.iter().map(|group| {
                            OptimumComparison::new(self, &group[0].cell_optimum, &supremum.cell_optimum)
                                .have_same_features()
                        });
                        match same.collect::<Result<Vec<_>, _>>()?.iter().position(|&same| same) {
                            Some(group) => tied_groups[group].push(supremum),
                            None => tied_groups.push(vec![supremum]),
                        }
                    }
                }
                best.attained = maximum.attained;
                tied_groups.iter().try_for_each(|group| self.add_best_worlds(region, group, &mut best))?;
            }
        }
        best.worlds.sort_by(|a, b| {
            a.iter().map(Number::approx).partial_cmp(b.iter().map(Number::approx)).unwrap_or(Ordering::Equal)
        });
        // Distinct worlds can have equal enclosures.
        best.worlds.dedup_by(|a, b| a == b && a.iter().all(|weight| weight.as_exact().is_some()));
        Ok(best)
    }

    fn is_plausible(&self, part: &Region, whole: &Region, k: &Rational) -> Result<bool, Error> {
        let optima = (self.maximise_cached(part)?, self.maximise_cached(whole)?);
        let (RegionOptimum::Candidates(suprema), RegionOptimum::Candidates(maxima)) = &optima else {
            self.confirm_kind(part, &optima.0)?;
            self.confirm_kind(whole, &optima.1)?;
            return Ok(matches!(optima, (RegionOptimum::ZeroPlausibility(_), RegionOptimum::ZeroPlausibility(_))));
        };
        let maximum = self.select_highest(maxima);
        let is_plausible = self.reaches_threshold(suprema, k, maximum)?;
        if is_plausible {
            self.confirm_at_least((part, self.select_highest(suprema)), k, whole)?;
        } else {
            self.confirm_at_least((whole, maximum), &k.recip(), part)?;
        }
        Ok(is_plausible)
    }

    fn maximise_ratio(&self, ratio: &crate::Ratio, region: &Region, k: &Rational) -> Result<Number, Error> {
        self.maximise_term(ratio.as_linear().ok_or(UndecidedReason::NonlinearGap)?, region, k)
    }

    fn maximise_term(&self, term: &Term, region: &Region, k: &Rational) -> Result<Number, Error> {
        let suprema =
            if let RegionOptimum::Candidates(suprema) = self.maximise_cached(region)? { suprema } else { Vec::new() };
        let maximum = (!suprema.is_empty()).then(|| self.select_highest(&suprema));
        if k.is_one() && maximum.is_some_and(|maximum| !maximum.attained) {
            // No world attains the supremum, so the answer is taken over its limit points.
            let no_best_world =
                || Error::Invalid("no world is best, so none is within a factor of 1; use a greater factor".into());
            return self.maximise_term(
                term,
                &Some(region.relax_strict_constraints())
                    .filter(|closed| closed != region && closed.is_convex())
                    .ok_or_else(no_best_world)?,
                k,
            );
        }
        let active_constraints = maximum
            .filter(|maximum| region.is_convex() && maximum.cell_optimum.is_concave())
            .map_or_else(Vec::new, |maximum| maximum.cell_optimum.active_constraints())
            .into();
        Ok(range::ProfileLikelihoodSearch { continuum: self, term, region, maximum, k, active_constraints }
            .find_supremum()?)
    }
}
