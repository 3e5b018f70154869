//! Four classic notions of belief. Three are captured by a measure that assigns ⊤ to what is believed and ⊥ otherwise.

use rustc_hash::FxHashSet;

use super::{Custom, Distribution, Lexicographic, Plausibility};
use crate::{Error, Event, Proposition};

/// Belief in a Kripke structure: U is believed iff it contains every state of `possible`.
///
/// # Errors
///
/// Returns [`Error::Invalid`] if `possible` is empty.
pub fn kripke(possible: Event) -> Result<Custom<bool>, Error> {
    if possible.is_empty() {
        return Err(Error::Invalid("no state is considered possible".into()));
    }
    Ok(Custom::new(possible.space_size(), [false, true], move |event| possible.is_subset(event)))
}

/// Belief in the members of `family`, a filter on `size` states.
///
/// # Errors
///
/// Returns [`Error::Invalid`] unless `family` excludes ∅ and is closed under supersets and intersections.
pub fn filter(size: usize, family: &[Event]) -> Result<Custom<bool>, Error> {
    // In a finite space, a filter is all the supersets of its intersection.
    let core = Event::all(size).and_all(family.iter().cloned());
    let (member_count, free_state_count) = (family.iter().collect::<FxHashSet<_>>().len(), size - core.count());
    if core.is_empty() || member_count as u128 != 1 << free_state_count.min(127) {
        return Err(Error::Invalid(format!("a filter has every superset of its intersection {core:?}, and not ∅")));
    }
    kripke(core)
}

/// Belief in the events that have probability 1 under `distribution`.
///
/// # Errors
///
/// The same as [`kripke`] on its support.
pub fn probability_one(distribution: &Distribution) -> Result<Custom<bool>, Error> {
    kripke(distribution.values().domain())
}

/// Brandenburger and Keisler's belief: U has probability 1 at the first levels, of which there is at least one, and 0
/// at all later ones. It is not closed under supersets, so no measure captures it.
pub fn brandenburger_keisler(system: &Lexicographic, event: &Event) -> bool {
    let values = system.value(event);
    let certain_level_count = values.iter().take_while(|p| p.is_one()).count();
    certain_level_count > 0 && values[certain_level_count..].iter().all(|p| p.is_zero())
}
