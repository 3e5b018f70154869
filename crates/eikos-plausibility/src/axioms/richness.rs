//! Richness (Definition 4.3), which makes the KLM rules complete for a class of qualitative structures.

use crate::{Error, Measure};

/// Returns true if Pl(U₁) > Pl(U₂) > … > Pl(Uₙ) = ⊥ for the `events` Uᵢ.
///
/// # Errors
///
/// Returns an [`Error`] if an event is invalid for `measure`, or a comparison is undecided.
pub fn is_descending<M: Measure>(measure: &M, events: &[M::Set]) -> Result<bool, Error> {
    for pair in events.windows(2) {
        if !measure.exceeds(&pair[0], &pair[1])?.into_result()? {
            return Ok(false);
        }
    }
    events.last().map_or(Ok(true), |last| Ok(measure.is_bottom(last)?.into_result()?))
}

/// Returns the least n from 2 to `max_n` for which a class of structures is not rich, if there is one.
///
/// `class(n)` lists structures, each as a measure and the events of n mutually exclusive formulas. The class is rich
/// for n if the events of one of them are [descending](is_descending).
///
/// # Errors
///
/// The same as [`is_descending`].
pub fn poverty<M: Measure, I: IntoIterator<Item = (M, Vec<M::Set>)>>(
    max_n: usize,
    mut class: impl FnMut(usize) -> I,
) -> Result<Option<usize>, Error> {
    for n in 2..=max_n {
        let structures = class(n).into_iter().filter(|(_, events)| events.len() == n);
        let mut verdicts = structures.map(|(measure, events)| is_descending(&measure, &events));
        if verdicts.find(|verdict| *verdict != Ok(false)).transpose()?.is_none() {
            return Ok(Some(n));
        }
    }
    Ok(None)
}
