//! A bounded cache of results.

use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

/// A thread-safe map that is cleared when its total weight exceeds [`CAPACITY`], which bounds its memory.
pub(crate) struct Cache<K, V>(Mutex<(FxHashMap<K, V>, usize)>);

/// The maximum total weight, in units of about one variable or constraint.
const CAPACITY: usize = 100_000;

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// Returns the value for `key`, or inserts that of `compute`. The lock is released meanwhile, so `compute` may
    /// re-enter.
    pub fn get_or_compute<E>(&self, key: K, weight: usize, compute: impl FnOnce(&K) -> Result<V, E>) -> Result<V, E> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().0.get(&key) {
            return Ok(value.clone());
        }
        let value = compute(&key)?;
        let (table, load) = &mut *lock();
        if *load > CAPACITY {
            (*table, *load) = Default::default();
        }
        *load += weight + 8;
        table.insert(key, value.clone());
        Ok(value)
    }
}
