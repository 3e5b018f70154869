//! Sets of states.

use std::fmt;
use std::sync::Arc;

use crate::Proposition;

/// A set of states of a finite space, as a bit set. Cloning is cheap.
///
/// Operations on two events expect them to be of the same space.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Event(Bits);

/// No bit past the size is set, so equality and hashing can be derived.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Bits {
    Inline(u32, u64),
    Heap(u32, Arc<[u64]>),
}

impl Event {
    /// The event whose states 64 i to 64 i + 63 are the bits of `word(i)`.
    #[inline]
    pub(super) fn from_words(size: usize, word: impl Fn(usize) -> u64) -> Self {
        let last = size.saturating_sub(1) / 64;
        let last_word_mask = if size == 0 { 0 } else { u64::MAX >> (63 - (size - 1) % 64) };
        Self(match last {
            0 => Bits::Inline(size as u32, word(0) & last_word_mask),
            _ => Bits::Heap(size as u32, (0..last).map(&word).chain([word(last) & last_word_mask]).collect()),
        })
    }

    /// The empty event in a space of `size` states.
    pub fn none(size: usize) -> Self {
        Self::from_words(size, |_| 0)
    }

    /// The whole space of `size` states.
    pub fn all(size: usize) -> Self {
        Self::from_words(size, |_| u64::MAX)
    }

    /// Returns the event of `states` in a space of `size` states. Indices from `size` on are ignored.
    pub fn from_states(size: usize, states: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; size / 64 + 1];
        states.into_iter().filter(|&state| state < size).for_each(|state| words[state / 64] |= 1 << (state % 64));
        Self::from_words(size, |index| words[index])
    }

    #[inline]
    pub(super) fn words(&self) -> &[u64] {
        match &self.0 {
            Bits::Inline(_, word) => std::slice::from_ref(word),
            Bits::Heap(_, words) => words,
        }
    }

    /// The number of states in the whole space.
    #[inline]
    pub fn space_size(&self) -> usize {
        let (Bits::Inline(size, _) | Bits::Heap(size, _)) = self.0;
        size as usize
    }

    /// The number of states in the event.
    pub fn count(&self) -> usize {
        self.intersection_count(self)
    }

    /// |U ∩ V|.
    pub fn intersection_count(&self, other: &Self) -> usize {
        self.zip_words(other).map(|(a, b)| a & b).filter(|both| *both != 0).map(|both| both.count_ones() as usize).sum()
    }

    /// Returns true if the event has no state.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words().iter().all(|word| *word == 0)
    }

    /// Returns true if the event contains `state`.
    pub fn contains(&self, state: usize) -> bool {
        self.words().get(state / 64).is_some_and(|word| word >> (state % 64) & 1 == 1)
    }

    /// Whether U ∩ V ≠ ∅.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.zip_words(other).any(|(a, b)| a & b != 0)
    }

    /// Whether U ⊆ V.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.zip_words(other).all(|(a, b)| a & !b == 0)
    }

    /// U \ V.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    /// The states of the event, in increasing order.
    pub fn states(&self) -> impl Iterator<Item = usize> + '_ {
        self.words().iter().enumerate().flat_map(|(index, &word)| {
            let remainders = std::iter::successors(Some(word), |remainder| Some(remainder & remainder.wrapping_sub(1)));
            remainders
                .take_while(|remainder| *remainder != 0)
                .map(move |remainder| 64 * index + remainder.trailing_zeros() as usize)
        })
    }

    #[inline]
    fn zip_words<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u64, u64)> + 'a {
        self.words().iter().copied().zip(other.words().iter().copied())
    }

    /// `operation` must map two zero bits to zero.
    #[inline]
    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(match (&self.0, &other.0) {
            (Bits::Inline(size, a), _) => Bits::Inline(*size, operation(*a, other.words()[0])),
            (Bits::Heap(size, _), _) => {
                Bits::Heap(*size, self.zip_words(other).map(|(a, b)| operation(a, b)).collect())
            }
        })
    }
}

impl Proposition for Event {
    #[inline]
    fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    fn not(&self) -> Self {
        let words = self.words();
        Self::from_words(self.space_size(), |index| !words[index])
    }

    fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.states()).finish()
    }
}
