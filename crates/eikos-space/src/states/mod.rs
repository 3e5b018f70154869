//! Finite spaces of states, and their events.

mod event;
mod piecewise;

use rustc_hash::FxHashMap;

pub use self::event::Event;
pub use self::piecewise::Piecewise;
use crate::Proposition;

/// The maximum number of atoms. An event over that many takes 8 MB.
pub const MAX_ATOMS: usize = 26;

/// The maximum number of named states.
pub const MAX_STATES: usize = 20_000;

/// Within a word, the states in which each of the first six atoms is true.
const ATOM_MASKS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// Why a list of names is not a valid space.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StatesError {
    /// No state is named.
    #[error("a space needs a state")]
    Empty,
    /// A name occurs twice.
    #[error("`{0}` is declared twice")]
    DuplicateName(String),
    /// More than [`MAX_STATES`].
    #[error("these are {0} states, and the limit is {MAX_STATES}")]
    TooManyStates(usize),
    /// More than [`MAX_ATOMS`].
    #[error("these are {0} atoms, and the limit is {MAX_ATOMS}")]
    TooManyAtoms(usize),
}

/// Named states, or all truth assignments to some atoms. Atom i is true in the states whose bit i is set.
#[derive(Clone, Debug)]
pub struct States {
    names: Vec<String>,
    indices: FxHashMap<String, usize>,
    has_atoms: bool,
}

impl States {
    /// Creates a space with one state for each of `names`.
    ///
    /// # Errors
    ///
    /// Returns a [`StatesError`] if `names` is empty, has a duplicate, or exceeds [`MAX_STATES`].
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, StatesError> {
        let states = Self::new(names, false)?;
        match states.names.len() {
            0 => Err(StatesError::Empty),
            count if count > MAX_STATES => Err(StatesError::TooManyStates(count)),
            _ => Ok(states),
        }
    }

    /// Creates a space with one state for each truth assignment to the atoms `names`.
    ///
    /// # Errors
    ///
    /// Returns a [`StatesError`] if `names` has a duplicate or exceeds [`MAX_ATOMS`].
    pub fn atoms(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, StatesError> {
        let states = Self::new(names, true)?;
        if states.names.len() > MAX_ATOMS { Err(StatesError::TooManyAtoms(states.names.len())) } else { Ok(states) }
    }

    fn new(names: impl IntoIterator<Item = impl Into<String>>, has_atoms: bool) -> Result<Self, StatesError> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut indices = FxHashMap::default();
        for (index, name) in names.iter().enumerate() {
            if indices.insert(name.clone(), index).is_some() {
                return Err(StatesError::DuplicateName(name.clone()));
            }
        }
        Ok(Self { names, indices, has_atoms })
    }

    /// The names of the states, or of the atoms.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the states are truth assignments.
    pub fn has_atoms(&self) -> bool {
        self.has_atoms
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        if self.has_atoms { 1 << self.names.len() } else { self.names.len() }
    }

    /// Returns the state called `name`, or the states in which the atom called `name` is true.
    pub fn find_event(&self, name: &str) -> Option<Event> {
        let index = *self.indices.get(name)?;
        Some(match ATOM_MASKS.get(index) {
            _ if !self.has_atoms => Event::from_states(self.state_count(), [index]),
            Some(&pattern) => Event::from_words(self.state_count(), |_| pattern),
            None => {
                Event::from_words(
                    self.state_count(),
                    |word_index| if word_index >> (index - 6) & 1 == 1 { u64::MAX } else { 0 },
                )
            }
        })
    }

    /// Returns the states within distance 1 of `event`: Hamming distance on atoms, or the discrete metric on named
    /// states.
    pub fn expand_by_one_change(&self, event: &Event) -> Event {
        if !self.has_atoms {
            return if event.is_empty() { event.clone() } else { event.or(&event.not()) };
        }
        let words = event.words();
        Event::from_words(self.state_count(), |word_index| {
            let flipped = |atom: usize| match ATOM_MASKS.get(atom) {
                Some(set) => (words[word_index] & set) >> (1 << atom) | (words[word_index] & !set) << (1 << atom),
                None => words[word_index ^ 1 << (atom - 6)],
            };
            (0..self.names.len()).map(flipped).fold(words[word_index], |all, next| all | next)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn atoms_and_neighbours_follow_the_bits_of_a_state() {
        for count in [0, 3, 6, 8] {
            let states = States::atoms((0..count).map(|atom| format!("p{atom}"))).unwrap();
            let filter_states = |test: &dyn Fn(usize) -> bool| {
                Event::from_states(states.state_count(), (0..states.state_count()).filter(|&s| test(s)))
            };
            for atom in 0..count {
                assert_eq!(
                    states.find_event(&format!("p{atom}")),
                    Some(filter_states(&|state| state >> atom & 1 == 1))
                );
            }
            let sparse = filter_states(&|state| state % 37 == 0);
            let expected = filter_states(&|state| sparse.states().any(|other| (state ^ other).count_ones() <= 1));
            assert_eq!(states.expand_by_one_change(&sparse), expected);
            assert_eq!(sparse.count() + sparse.not().count(), states.state_count());
        }
    }
}
