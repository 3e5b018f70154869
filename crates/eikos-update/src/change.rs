//! Belief change on a finite space. Each rule is conditioning, on the states or on their histories.
//!
//! ```
//! use eikos_update::algebra::{Rank, Ranking};
//! use eikos_update::finite::{Plausibility, Weighted};
//! use eikos_update::{Event, change};
//!
//! let (rain, sun) = (Event::from_states(2, [0]), Event::from_states(2, [1]));
//! let prior = Weighted::new(Ranking, 2, [(sun.clone(), Rank::ZERO), (rain.clone(), Rank::new(3))])?;
//! // Unlike conditioning, a revision can be undone.
//! let wet = change::revise(&prior, &rain)?;
//! assert_eq!(wet.value(&sun), Rank::new(1));
//! assert_eq!(change::revise(&wet, &sun)?.value(&sun), Rank::ZERO);
//! # Ok::<(), eikos_update::Error>(())
//! ```

use eikos_num::Rational;
use eikos_num::execution::checkpoint;
use eikos_plausibility::SizeLimit;
use eikos_plausibility::algebra::{Algebra, Possibility, Rank, Ranking};
use eikos_plausibility::finite::{Plausibility, Scale, Weighted};
use eikos_space::{Event, Piecewise, Proposition, States};

use crate::Error;

/// The most histories that [`histories`] lists.
pub const MAX_HISTORIES: usize = 1 << 20;

/// A totally ordered domain whose ⊕ picks the more plausible value.
pub trait Graded: Scale {
    /// Returns a value strictly between ⊥ and `value`.
    fn next_lower(&self, value: &Self::Value) -> Self::Value;
}

impl Graded for Ranking {
    fn next_lower(&self, rank: &Rank) -> Rank {
        self.times(rank, &Rank::new(1))
    }
}

impl Graded for Possibility {
    fn next_lower(&self, value: &Rational) -> Rational {
        (value.recip() + Rational::ONE).recip()
    }
}

fn invalid_input(message: &str) -> Error {
    Error::Invalid(message.into())
}

fn condition_on<A: Scale>(measure: &Weighted<A>, event: &Event) -> Result<Weighted<A>, Error> {
    measure
        .given(event)?
        .ok_or_else(|| invalid_input("this is impossible: its plausibility is ⊥, and nothing can raise that"))
}

fn renormalise<A: Scale>(
    measure: &Weighted<A>,
    values: &Piecewise<A::Value>,
    remaining: Event,
) -> Result<Weighted<A>, Error> {
    let impossible = || invalid_input("this is impossible in every state whose plausibility is above ⊥");
    Weighted::normalise(measure.domain().clone(), values, remaining).ok_or_else(impossible)
}

/// AGM revision by `event`. Its states are conditioned on it, and the others are ranked below them in their previous
/// order, so that a later revision can restore them (Nayak's lexicographic rule).
///
/// # Errors
///
/// Returns [`Error::Invalid`] if `event` has plausibility ⊥.
pub fn revise<A: Graded>(measure: &Weighted<A>, event: &Event) -> Result<Weighted<A>, Error> {
    let (domain, conditioned) = (measure.domain(), condition_on(measure, event)?);
    let mut lowest = conditioned.levels().last().map_or_else(|| domain.top(), |(_, value)| value.clone());
    let others = measure.levels().into_iter().map(|(cell, _)| cell.difference(event)).filter(|cell| !cell.is_empty());
    let demoted = others.map(|cell| {
        lowest = domain.next_lower(&lowest);
        (cell, lowest.clone())
    });
    let values =
        Piecewise::first_match(event.space_size(), conditioned.values().cells().iter().cloned().chain(demoted));
    renormalise(measure, &values, measure.remaining_states().clone())
}

/// Katsuno–Mendelzon update: the world changes so that `event` holds. The plausibility of each state moves to the
/// nearest states of `event`, in the distance of [`States::expand_by_one_change`].
///
/// # Errors
///
/// Returns [`Error::Invalid`] if `event` is empty, or if `measure` is not on `states`.
pub fn update<A: Graded>(measure: &Weighted<A>, states: &States, event: &Event) -> Result<Weighted<A>, Error> {
    if event.is_empty() {
        return Err(invalid_input("this holds in no state, so no change can bring it about"));
    }
    let (mut rings, mut reached) = (vec![event.clone()], event.clone());
    while !measure.remaining_states().is_subset(&reached) {
        let ring = states.expand_by_one_change(&reached).difference(&reached);
        if ring.is_empty() {
            return Err(invalid_input("the measure is on another space than these states"));
        }
        reached = reached.or(&ring);
        rings.push(ring);
    }
    // A path to a nearest state of U steps inwards one ring at a time.
    let image = |from: &Event| {
        let step_inwards = |outer: Event, ring: &Event| {
            checkpoint();
            if outer.is_empty() { from.clone() } else { states.expand_by_one_change(&outer).or(from) }.and(ring)
        };
        rings.iter().rev().fold(Event::none(event.space_size()), step_inwards)
    };
    let moved = measure.levels().into_iter().map(|(cell, value)| (image(cell), value.clone()));
    renormalise(measure, &Piecewise::first_match(event.space_size(), moved), image(measure.remaining_states()))
}

/// Jeffrey's rule: Pl′(w) = vᵢ ⊗ Pl(w | Uᵢ), where (Uᵢ, vᵢ) is the first of `cells` that contains w.
///
/// # Errors
///
/// Returns [`Error::Invalid`] unless the ⊕ of the vᵢ is ⊤, and each cell with vᵢ above ⊥ is itself above ⊥.
pub fn jeffrey<A: Scale>(measure: &Weighted<A>, cells: &[(Event, A::Value)]) -> Result<Weighted<A>, Error> {
    let (domain, mut unassigned, mut pieces) = (measure.domain(), measure.remaining_states().clone(), Vec::new());
    cells.iter().try_for_each(|(_, value)| domain.check_value(value))?;
    domain.check_total(&domain.sum(cells.iter().map(|(_, value)| value)))?;
    for (event, cell_value) in cells {
        if !domain.is_bottom(cell_value) {
            let conditioned = condition_on(measure, &event.and(&unassigned))?;
            pieces.extend(
                conditioned
                    .values()
                    .cells()
                    .iter()
                    .map(|(cell, value)| (cell.clone(), domain.times(cell_value, value))),
            );
        }
        unassigned = unassigned.difference(event);
    }
    renormalise(measure, &Piecewise::first_match(unassigned.space_size(), pieces), measure.remaining_states().clone())
}

/// Spohn's rule: `event` becomes believed, and its complement gets the value `firmness` unless it is already ⊥.
///
/// # Errors
///
/// Returns [`Error::Invalid`] if `event` has plausibility ⊥, or if `firmness` is outside the domain.
pub fn spohn<A: Graded>(measure: &Weighted<A>, event: &Event, firmness: A::Value) -> Result<Weighted<A>, Error> {
    measure.domain().check_value(&firmness)?;
    let complement_value = if measure.rules_out(&event.not()) { measure.bottom() } else { firmness };
    jeffrey(measure, &[(event.clone(), measure.top()), (event.not(), complement_value)])
}

/// Conditions on an unreliable report, whose plausibility in a state is that of the first entry of `likelihood` that
/// contains the state, and ⊥ if there is none.
///
/// # Errors
///
/// Returns [`Error::Invalid`] if a value is outside the domain, or if the report has plausibility ⊥.
pub fn report<A: Scale>(measure: &Weighted<A>, likelihood: &[(Event, A::Value)]) -> Result<Weighted<A>, Error> {
    let domain = measure.domain();
    likelihood.iter().try_for_each(|(_, value)| domain.check_value(value))?;
    let likelihood = Piecewise::first_match(measure.remaining_states().space_size(), likelihood.iter().cloned());
    renormalise(
        measure,
        &measure.values().zip(&likelihood, |a, b| domain.times(a, b)),
        measure.remaining_states().clone(),
    )
}

/// A Markov step: Pl′(w′) = ⊕ Pl(w) ⊗ Pl(w′ | w). A state moves by the first of `transitions` that contains it, and is
/// stationary if there is none. The remaining states are the reachable ones.
///
/// # Errors
///
/// Returns [`Error::Invalid`] if every reachable state has plausibility ⊥.
pub fn step<A: Scale>(measure: &Weighted<A>, transitions: &[(Event, Weighted<A>)]) -> Result<Weighted<A>, Error> {
    let (domain, mut stationary) = (measure.domain(), measure.remaining_states().clone());
    let (mut arrived, mut reached) =
        (Piecewise::first_match(stationary.space_size(), []), Event::none(stationary.space_size()));
    let plus = |a: &A::Value, b: &A::Value| domain.plus(a, b);
    for (from, to) in transitions {
        checkpoint();
        if from.intersects(&stationary) {
            let weight = measure.value(&from.and(&stationary));
            arrived = arrived.merge(&to.values().map(|value| Some(domain.times(&weight, value))), plus);
            (reached, stationary) = (reached.or(&to.values().domain()), stationary.difference(from));
        }
    }
    renormalise(measure, &arrived.merge(&measure.values().restrict(&stationary), plus), reached.or(&stationary))
}

/// Returns the Markovian prior over histories that applies [`step`] to `start` for each of `steps`. On n states, digit
/// t of a history in base n is its state at time t, and [`at_time`] lifts an event to histories.
///
/// # Errors
///
/// Returns [`Error::TooLarge`] if there are more than [`MAX_HISTORIES`] histories.
pub fn histories<A: Scale>(start: &Weighted<A>, steps: &[Vec<(Event, Weighted<A>)>]) -> Result<Weighted<A>, Error> {
    let (domain, size) = (start.domain(), start.remaining_states().space_size());
    if (size as f64).powi(steps.len() as i32 + 1) > MAX_HISTORIES as f64 {
        let length = steps.len() + 1;
        return Err(Error::TooLarge(SizeLimit::Histories { state_count: size, length, limit: MAX_HISTORIES }));
    }
    let value_at =
        |measure: &Weighted<A>, state| measure.values().value_at(state).cloned().unwrap_or_else(|| domain.bottom());
    let mut values: Vec<_> = (0..size).map(|state| value_at(start, state)).collect();
    for transitions in steps {
        let transition_value = |from, to| match transitions.iter().find(|(event, _)| event.contains(from)) {
            Some((_, measure)) => value_at(measure, to),
            None if from == to => domain.top(),
            None => domain.bottom(),
        };
        let (count, digit_weight) = (values.len(), values.len() / size);
        let extended = |next: usize| {
            domain.times(&values[next % count], &transition_value(next % count / digit_weight, next / count))
        };
        values = (0..count * size).map(extended).collect();
    }
    let all = Event::all(values.len());
    renormalise(start, &Piecewise::from_values(values), all)
}

/// Returns the histories of length `steps` whose state at `time` is in `event`.
pub fn at_time(event: &Event, time: u32, steps: u32) -> Event {
    let size = event.space_size();
    let count = size.saturating_pow(steps.saturating_add(1)).min(MAX_HISTORIES);
    Event::from_states(count, (0..count).filter(|history| event.contains(history / size.saturating_pow(time) % size)))
}
