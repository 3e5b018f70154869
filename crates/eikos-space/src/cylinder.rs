//! Events about finitely many draws, and their product measure.

use crate::{Polynomial, Proposition, Rational, Space, SpaceError, World};
use eikos_num::execution::checkpoint;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The maximum number of draws that one event may link. Independent conjuncts are counted separately.
pub const MAX_EVENT_DRAWS: usize = 500;
/// The maximum number of steps in the expansion of one event to a polynomial.
pub const MAX_EVENT_WORK: usize = 2_000_000;

/// A member of the algebra ℰ that the cylinders oʲ generate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cylinder {
    /// oʲ: draw number `draw` from the urn of `outcome` gives that outcome.
    Draw {
        /// The outcome.
        outcome: usize,
        /// The index of the draw within its urn.
        draw: u64,
    },
    /// The complement.
    Not(Box<Cylinder>),
    /// The intersection. If the list is empty, the certain event.
    All(Vec<Cylinder>),
}

type Terms = BTreeMap<Vec<u32>, Rational>;

impl Cylinder {
    /// Returns the union of `events`, which is the impossible event if there are none.
    pub fn any(events: impl IntoIterator<Item = Self>) -> Self {
        Self::All(events.into_iter().map(|event| event.not()).collect()).not()
    }

    fn collect_draws(&self, draws: &mut Vec<(usize, u64)>) {
        match self {
            Self::Draw { outcome, draw } => draws.push((*outcome, *draw)),
            Self::Not(inner) => inner.collect_draws(draws),
            Self::All(parts) => parts.iter().for_each(|part| part.collect_draws(draws)),
        }
    }

    /// Returns each mentioned outcome with its draw index.
    fn mentioned_draws(&self) -> Vec<(usize, u64)> {
        let mut draws = Vec::new();
        self.collect_draws(&mut draws);
        draws
    }

    fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Not(inner) => inner.as_constant().map(|truth| !truth),
            _ => None,
        }
    }

    /// Substitutes the truth values in `assignment`, and flattens the result.
    fn restrict(&self, assignment: &impl Fn(usize, u64) -> Option<bool>) -> Self {
        let constant = |truth| if truth { Self::All(Vec::new()) } else { Self::any([]) };
        match self {
            Self::Draw { outcome, draw } => assignment(*outcome, *draw).map_or_else(|| self.clone(), constant),
            Self::Not(inner) => match inner.restrict(assignment) {
                Self::Not(twice) => *twice,
                once => Self::Not(Box::new(once)),
            },
            Self::All(parts) => {
                let mut remaining = Vec::new();
                for part in parts.iter().map(|part| part.restrict(assignment)) {
                    match part {
                        Self::All(inner) => remaining.extend(inner),
                        _ if part.as_constant() == Some(false) => return part,
                        _ => remaining.push(part),
                    }
                }
                if remaining.len() == 1 { remaining.swap_remove(0) } else { Self::All(remaining) }
            }
        }
    }

    /// Returns μ̂(e): the probability of the event in `world`, with independent draws.
    ///
    /// # Errors
    ///
    /// The same as [`Self::likelihood`], and [`SpaceError::Length`] if `world` is of another space.
    pub fn measure(&self, space: &Space, world: &World) -> Result<Rational, SpaceError> {
        space.check_world(world)?;
        Ok(self.likelihood(space)?.iter().map(|factor| factor.evaluate(world, 0)).product())
    }

    /// Returns the function μ ↦ μ̂(e), as one factor for each group of conjuncts that share no draw with the others.
    ///
    /// # Errors
    ///
    /// Returns a [`SpaceError`] if an outcome is not in `space`, or the event exceeds [`MAX_EVENT_DRAWS`] or
    /// [`MAX_EVENT_WORK`].
    pub fn likelihood(&self, space: &Space) -> Result<Vec<Polynomial>, SpaceError> {
        space.check_outcomes(self.mentioned_draws().into_iter().map(|(outcome, _)| outcome))?;
        let parts = match self.restrict(&|_, _| None) {
            Self::All(parts) => parts,
            event => vec![event],
        };
        let draw_keys =
            |part: &Self| Vec::from_iter(part.mentioned_draws().into_iter().map(|(o, draw)| (space.urn_of(o), draw)));
        let groups = eikos_solve::find_connected_components(parts.iter().map(draw_keys));
        let group = |members: Vec<usize>| Self::All(members.into_iter().map(|index| parts[index].clone()).collect());
        groups.into_iter().map(|members| group(members).expand(space)).collect()
    }

    fn expand(&self, space: &Space) -> Result<Polynomial, SpaceError> {
        let mentions = self.mentioned_draws();
        let draws: BTreeSet<_> = mentions.iter().map(|&(outcome, draw)| (space.urn_of(outcome), draw)).collect();
        if draws.len() > MAX_EVENT_DRAWS {
            return Err(SpaceError::TooManyDraws(draws.len()));
        }
        let named: BTreeSet<_> = mentions.iter().map(|&(outcome, _)| outcome).collect();
        let urns: BTreeSet<_> = draws.iter().map(|&(urn, _)| urn).collect();
        let remainder = |&urn: &usize| Vec::from_iter(space.ranges()[urn].clone().filter(|o| !named.contains(o)));
        let sets: Vec<_> =
            named.iter().map(|&o| vec![o]).chain(urns.iter().map(remainder)).filter(|s| !s.is_empty()).collect();
        let mut expansion = Expansion { space, sets: &sets, cache: FxHashMap::default(), work: 0 };
        let terms = Rc::unwrap_or_clone(expansion.expand_terms(self.restrict(&|_, _| None))?).into_iter().collect();
        Ok(Polynomial { sets, terms })
    }
}

/// Shannon's expansion, one draw at a time.
struct Expansion<'a> {
    space: &'a Space,
    sets: &'a [Vec<usize>],
    cache: FxHashMap<Cylinder, Rc<Terms>>,
    work: usize,
}

impl Expansion<'_> {
    fn expand_terms(&mut self, event: Cylinder) -> Result<Rc<Terms>, SpaceError> {
        if let Some(terms) = self.cache.get(&event) {
            return Ok(terms.clone());
        }
        checkpoint();
        let (space, sets, mentions) = (self.space, self.sets, event.mentioned_draws());
        let Some(first_draw) = mentions.iter().map(|&(outcome, draw)| (draw, space.urn_of(outcome))).min() else {
            let one = (event.as_constant() == Some(true)).then(|| (vec![0; sets.len()], Rational::ONE));
            return Ok(Rc::new(Terms::from_iter(one)));
        };
        let mut sum = Terms::new();
        for (index, set) in sets.iter().enumerate().filter(|(_, set)| space.urn_of(set[0]) == first_draw.1) {
            let remainder = self.expand_terms(
                event.restrict(&|o, draw| ((draw, space.urn_of(o)) == first_draw).then(|| o == set[0])),
            )?;
            self.work += mentions.len() + remainder.len();
            if self.work > MAX_EVENT_WORK {
                return Err(SpaceError::ExpansionLimit);
            }
            for (powers, coefficient) in remainder.iter() {
                let mut exponents = powers.clone();
                exponents[index] += 1;
                *sum.entry(exponents).or_default() += coefficient;
            }
        }
        Ok(self.cache.entry(event).or_insert(Rc::new(sum)).clone())
    }
}

impl Proposition for Cylinder {
    fn and(&self, other: &Self) -> Self {
        Self::All(vec![self.clone(), other.clone()])
    }

    fn not(&self) -> Self {
        Self::Not(Box::new(self.clone()))
    }

    fn and_all(&self, others: impl IntoIterator<Item = Self>) -> Self {
        Self::All([self.clone()].into_iter().chain(others).collect())
    }
}
