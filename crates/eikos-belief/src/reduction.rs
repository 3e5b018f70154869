//! Model reduction: smaller models with the same ranges, so that the cost of a range depends only on its term.

use crate::factors::factorise_region;
use crate::{Condition, Constraint, Error, Evidence, Map, Model, Range, Rational, Region, Space, Term, Urn, Worlds};
use eikos_num::execution::parallel;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// Models with at most this many outcomes are not reduced.
const MAX_UNREDUCED_OUTCOMES: usize = 8;
/// With more constraints than this, one model for all terms is cheaper than a pooled model for each.
const MAX_POOLED_CONSTRAINTS: usize = 8;
/// Up to this many outcomes, starting threads would take longer than computing the ranges.
const MAX_SEQUENTIAL_OUTCOMES: usize = 16;

/// The independent groups of urns, each with its announcements, and the group index of each urn.
#[derive(Default)]
pub(crate) struct Groups(Vec<Group>, FxHashMap<usize, usize>);

struct Group {
    urns: Vec<usize>,
    region: Region,
    /// The reduction that pools no outcome, which serves every term.
    unpooled: OnceLock<Result<Option<Reduction>, Error>>,
}

/// A smaller model, and the outcome in it of each outcome that is not pooled.
#[derive(Clone)]
struct Reduction(Model, Arc<FxHashMap<usize, usize>>);

impl Model {
    /// Returns the groups, with the urns of `term` in one. There are none if the model cannot be reduced.
    pub(crate) fn find_independent_groups(&self, term: &Term) -> Groups {
        let is_fully_observed = self.evidence().is_fully_observed();
        if !is_fully_observed
            || self.space().outcome_count() <= MAX_UNREDUCED_OUTCOMES
            || *self.worlds() != Worlds::Simplex
            || self.has_zero_plausibility() != Ok(false)
        {
            return Groups::default();
        }
        let groups = factorise_region(self, self.announced(), term);
        let group_indices =
            groups.iter().enumerate().flat_map(|(position, (urns, _))| urns.iter().map(move |&urn| (urn, position)));
        let group_indices = group_indices.collect();
        let to_group = |(urns, region)| Group { urns, region, unpooled: OnceLock::new() };
        Groups(groups.into_iter().map(to_group).collect(), group_indices)
    }

    /// Returns a model in which the returned term has the same range as `term` has here.
    pub(crate) fn reduce_model(
        &self,
        term: &Term,
        Groups(groups, group_indices): &Groups,
    ) -> Result<(Self, Term), Error> {
        let index = term.variables().next().and_then(|outcome| group_indices.get(&self.space().urn_of(outcome)));
        let reduce = |group: &Group| {
            if matches!(self.map(), Map::Entropy) || group.region.conjuncts().len() > MAX_POOLED_CONSTRAINTS {
                group.unpooled.get_or_init(|| self.restrict_to_group(None, group)).clone()
            } else {
                self.restrict_to_group(Some(term), group)
            }
        };
        Ok(match index.map(|&index| reduce(&groups[index])).transpose()?.flatten() {
            Some(Reduction(model, index)) => (model, term.rename_variables(|outcome| index.get(&outcome).copied())),
            None => (self.clone(), term.clone()),
        })
    }

    /// Returns a model on the continuum with only the urns of one group, if that is smaller.
    ///
    /// Given a `term`, the outcomes of an urn that nothing mentions are pooled. For any total weight, their optimal split
    /// is in proportion to their counts, which contributes a constant factor.
    fn restrict_to_group(
        &self,
        term: Option<&Term>,
        Group { urns, region, .. }: &Group,
    ) -> Result<Option<Reduction>, Error> {
        let (space, evidence) = (self.space(), self.evidence());
        let rows: Option<Vec<_>> = region.conjuncts().iter().map(Region::as_constraint).collect();
        let Some(rows) = rows else { return Ok(None) };
        let (mut mentioned, has_entropy) = (region.outcomes(), matches!(self.map(), Map::Entropy));
        mentioned.extend(term.into_iter().flat_map(Term::variables));
        mentioned.sort_unstable();
        let (mut index, mut powers, mut smaller) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &urn in urns {
            let is_kept = |outcome: &usize| term.is_none() || mentioned.binary_search(outcome).is_ok();
            let (kept, pooled): (Vec<_>, Vec<_>) = space.ranges()[urn].clone().partition(is_kept);
            let first = powers.len();
            index.extend(kept.iter().copied().zip(first..));
            let power = |&outcome: &usize| self.map().exponent(outcome) + Rational::from(evidence.count(outcome));
            powers.extend(kept.iter().map(power).chain((!pooled.is_empty()).then(|| pooled.iter().map(power).sum())));
            smaller.push(Urn::named(urn.to_string(), (first..powers.len()).map(|position| position.to_string())));
        }
        if powers.len() == space.outcome_count() {
            return Ok(None);
        }
        let smaller = Space::new(smaller)?;
        let model = if has_entropy {
            let counts = Evidence::from_counts(&smaller, powers.iter().filter_map(Rational::to_u64))?;
            Self::new(smaller, Worlds::Simplex, Map::Entropy)?.observe(&counts)?
        } else {
            Self::new(
                smaller,
                Worlds::Simplex,
                Map::Dirichlet(powers.into_iter().map(|n| n + Rational::ONE).collect()),
            )?
        };
        let rename = |term: &Term| term.rename_variables(|outcome| index.get(&outcome).copied());
        let announcement =
            Region::all(rows.iter().map(|row| Constraint { term: rename(&row.term), sense: row.sense }.into()));
        Ok(model.announce(&announcement)?.map(|model| Reduction(model, Arc::new(index))))
    }

    /// Returns the result of [`Self::range`] with `within` for the weight of each outcome, computed in parallel.
    pub fn ranges(&self, within: &Rational) -> Vec<Result<Range, Error>> {
        let (space, evidence) = (self.space(), self.evidence());
        let is_separable = !matches!(self.worlds(), Worlds::List(_))
            && !matches!(self.map(), Map::Custom(_))
            && evidence.is_fully_observed();
        // Interchangeable outcomes share a range, and the second outcome of a binary urn has the complement of the
        // first.
        let (class, mut representatives) =
            (self.announced().find_symmetry_classes(space.outcome_count()), FxHashMap::default());
        let source = |outcome: usize| {
            let urn = &space.ranges()[space.urn_of(outcome)];
            let key = (urn.start, class[outcome], evidence.count(outcome), self.map().exponent(outcome));
            match urn.len() {
                2 => urn.start,
                _ if is_separable => *representatives.entry(key).or_insert(outcome),
                _ => outcome,
            }
        };
        let sources: Vec<_> = (0..space.outcome_count()).map(source).collect();
        let groups = self.find_independent_groups(&Term::default());
        let solve = |outcome: usize| self.range_with_groups(&Term::variable(outcome), within, &groups);
        let range = |outcome: usize| (sources[outcome] == outcome).then(|| solve(outcome));
        let solved: Vec<_> = match space.outcome_count() {
            size @ ..=MAX_SEQUENTIAL_OUTCOMES => (0..size).map(range).collect(),
            size => parallel(|scope| (0..size).into_par_iter().map(|outcome| scope.enter(|| range(outcome))).collect()),
        };
        let shared = |(outcome, &source): (usize, &usize)| {
            let range = solved[source].clone()?;
            if source == outcome || space.ranges()[space.urn_of(outcome)].len() != 2 {
                return Some(range);
            }
            let Range { lower, upper } = range.ok()?;
            Some(Ok(Range { lower: upper.complement()?, upper: lower.complement()? }))
        };
        let indexed_sources = sources.iter().enumerate();
        indexed_sources.map(|pair| shared(pair).unwrap_or_else(|| solve(pair.0))).collect()
    }
}
