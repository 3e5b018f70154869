//! Groups rows on their raw key cells. The cells are interpreted later, once for each group.

use eikos_text::Error;
use rustc_hash::FxHashMap;

use crate::batch::{Batch, Entry, Screening};
use crate::clusters::RowMoments;
use crate::error::RowError;
use crate::key::SHORT_KEY_BYTES;
use crate::plan::Plan;
use crate::text::Rows;

/// The maximum number of combinations of data set, cluster, urn and outcome in one file.
pub const MAX_KEYS: usize = 2_000_000;

/// The maximum number of keys that [`Tally::reset`] retains.
const MAX_RETAINED_KEYS: usize = 1 << 14;

/// The cache of [`Tally::intern_through_cache`] has 2^`CACHE_BITS` slots, and is used while collisions are rare.
const CACHE_BITS: u32 = 9;
const MAX_CACHED_KEYS: usize = 32;

type PaddedKey = (u64, u64, u64, u64);

/// Its window at `SHORT_KEY_BYTES - n` masks all but the first n bytes.
const MASKS: [u8; 2 * SHORT_KEY_BYTES] = {
    let mut masks = [0; 2 * SHORT_KEY_BYTES];
    *masks.first_chunk_mut().unwrap() = [0xff; SHORT_KEY_BYTES];
    masks
};

#[derive(Default)]
pub struct Tally {
    /// The number of rows of the file that this covers, blank and filtered ones included.
    pub row_count: u64,
    pub keys: Vec<Key>,
    pub empty_count_cells: u64,
    pub repeated_header_count: u64,
    /// By key, if each row is a cluster. Keys past its end have no rows.
    pub moments: Vec<RowMoments>,
    product_count: usize,
    /// For each key, the sum of each count column. Rows that are single draws have none.
    sums: Vec<u64>,
    sums_per_key: usize,
    /// Short keys are padded to four words, to be hashed and compared without a branch on their length.
    short_keys: FxHashMap<PaddedKey, u32>,
    long_keys: FxHashMap<Box<[u8]>, u32>,
}

pub struct Key {
    pub cells: Box<[u8]>,
    pub first_row: u64,
    pub row_count: u64,
}

impl Tally {
    /// An empty tally that starts after `row_count` rows.
    pub fn new(plan: &Plan, row_count: u64) -> Self {
        Self { row_count, sums_per_key: plan.get_count_columns().len(), ..Self::default() }
    }

    /// The counts of the key at `index`.
    pub fn get_sums(&self, index: usize) -> &[u64] {
        match self.sums_per_key {
            0 => std::slice::from_ref(&self.keys[index].row_count),
            length => &self.sums[index * length..][..length],
        }
    }

    /// The index of the key in the first `length` bytes of `text`. With `is_unique`, that is always a new one.
    #[inline(always)]
    fn intern(&mut self, text: &[u8], length: usize, row: u64, is_unique: bool) -> usize {
        let known = match length < SHORT_KEY_BYTES {
            _ if is_unique => None,
            true => self.short_keys.get(&pad_key(text, length)),
            false => self.long_keys.get(&text[..length]),
        };
        match known {
            Some(&index) => index as usize,
            None => self.insert(&text[..length], row),
        }
    }

    /// Replaces the offset of each entry's key by its index. With few keys, a direct-mapped cache saves the hash map's
    /// probe for nearly every row.
    #[inline(never)]
    fn intern_through_cache(&mut self, text: &[u8], entries: &mut [Entry]) {
        // No padded key has this length byte.
        let mut cache = [((0, 0, 0, u64::MAX), 0); 1 << CACHE_BITS];
        let get_slot = |(a, b, c, d): PaddedKey| {
            ((a ^ b.rotate_left(21) ^ c.rotate_left(42) ^ d).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS))
                as usize
        };
        self.short_keys.iter().for_each(|(&key, &index)| cache[get_slot(key)] = (key, index));
        for entry in entries {
            let (text, length) = (&text[entry.key as usize..], entry.length as usize);
            if length < SHORT_KEY_BYTES {
                let key = pad_key(text, length);
                let (cached, index) = cache[get_slot(key)];
                if (cached.0 ^ key.0) | (cached.1 ^ key.1) | (cached.2 ^ key.2) | (cached.3 ^ key.3) == 0 {
                    entry.key = index;
                    continue;
                }
            }
            entry.key = self.intern_uncached(text, length, entry.row.into());
        }
    }

    #[inline(never)]
    fn intern_uncached(&mut self, text: &[u8], length: usize, row: u64) -> u32 {
        self.intern(text, length, row, false) as u32
    }

    #[inline(never)]
    fn insert(&mut self, cells: &[u8], first_row: u64) -> usize {
        let index = self.keys.len();
        match cells.len() < SHORT_KEY_BYTES {
            true => self.short_keys.insert(pad_key(cells, cells.len()), index as u32),
            false => self.long_keys.insert(cells.into(), index as u32),
        };
        self.keys.push(Key { cells: cells.into(), first_row, row_count: 0 });
        self.sums.resize(self.sums.len() + self.sums_per_key, 0);
        index
    }

    /// Clears the counts for another block. Keys are retained, since that block will mostly have the same. Their
    /// `first_row` becomes stale, so they must have been merged into the total by now.
    pub fn reset(&mut self, plan: &Plan) {
        if self.keys.len() > MAX_RETAINED_KEYS || plan.has_numbered_urns() {
            *self = Self::new(plan, 0);
        }
        self.keys.iter_mut().for_each(|key| key.row_count = 0);
        self.sums.fill(0);
        self.moments.clear();
        self.product_count = 0;
    }

    /// Counts the rows of a block, stopping before the first that has an error.
    pub fn count_rows(
        &mut self,
        rows: &mut Rows,
        plan: &Plan,
        batch: &mut Batch,
        screening: Screening,
    ) -> Result<(), RowError> {
        let block = rows.get_remainder();
        let result = batch.read(rows, plan, screening);
        (self.row_count, self.empty_count_cells) = (batch.row_count, batch.empty_count_cells);
        self.repeated_header_count = batch.repeated_header_count;
        let text = if plan.key_columns.len() == 1 { block } else { &batch.joined_keys };
        let is_unique = plan.has_numbered_urns();
        // The additions are a separate loop, since a store whose address waits on a look-up would delay the next one.
        if (1..=MAX_CACHED_KEYS).contains(&self.keys.len()) && !is_unique {
            self.intern_through_cache(text, &mut batch.entries);
        } else {
            for entry in &mut batch.entries {
                entry.key =
                    self.intern(&text[entry.key as usize..], entry.length as usize, entry.row.into(), is_unique) as u32;
            }
        }
        batch.entries.iter().for_each(|entry| self.keys[entry.key as usize].row_count += 1);
        for (entry, counts) in batch.entries.iter().zip(batch.counts.chunks(self.sums_per_key.max(1))) {
            self.add_sums(entry.key as usize, (&RowMoments::from_row(counts), counts), plan)
                .inspect_err(|_| self.row_count = u64::from(entry.row) - 1)?;
        }
        result
    }

    /// Adds the moments and the counts of some rows to those of the key at `index`.
    #[inline]
    fn add_sums(&mut self, index: usize, rows: (&RowMoments, &[u64]), plan: &Plan) -> Result<(), RowError> {
        let sums = &mut self.sums[index * self.sums_per_key..][..self.sums_per_key];
        if plan.has_row_clusters() {
            if self.moments.len() <= index {
                self.moments.resize_with(self.keys.len(), RowMoments::default);
            }
            self.moments[index]
                .add(sums, rows, &mut self.product_count)
                .map_err(|error| error.describe(plan.options))?;
        }
        sums.iter_mut().zip(rows.1).try_for_each(|(sum, &count)| add_count(sum, count))
    }

    /// Adds the tally of the rows that follow.
    pub fn merge(&mut self, next: &Tally, plan: &Plan) -> Result<(), Error> {
        let no_moments = RowMoments::default();
        for (next_index, key) in next.keys.iter().enumerate().filter(|(_, key)| key.row_count > 0) {
            let row = self.row_count + key.first_row;
            let index = self.intern(&key.cells, key.cells.len(), row, plan.has_numbered_urns());
            if index == MAX_KEYS || self.sums.len() > 4 * MAX_KEYS {
                let message =
                    format_args!("there are more than {MAX_KEYS} distinct values by here, which is the limit");
                let hint = match plan.options.layout.cluster {
                    Some(_) => format!("each cluster counts; {} needs none", plan.options.suggest("independent", "")),
                    None => "is one of the columns an identifier or a measurement?".into(),
                };
                return Err(RowError::new(message, hint).locate(&plan.file, row));
            }
            self.keys[index].row_count += key.row_count;
            let rows = (next.moments.get(next_index).unwrap_or(&no_moments), next.get_sums(next_index));
            self.add_sums(index, rows, plan).map_err(|error| error.locate(&plan.file, row))?;
        }
        self.row_count += next.row_count;
        self.empty_count_cells += next.empty_count_cells;
        self.repeated_header_count += next.repeated_header_count;
        Ok(())
    }
}

/// The first `length < SHORT_KEY_BYTES` bytes of `text`, then zeros, then the length.
#[inline(always)]
fn pad_key(text: &[u8], length: usize) -> PaddedKey {
    let mut copy = [0; SHORT_KEY_BYTES];
    let bytes = text.first_chunk().unwrap_or_else(|| {
        copy[..length].copy_from_slice(&text[..length]);
        &copy
    });
    let (words, masks) =
        (bytes.as_chunks::<8>().0, MASKS[SHORT_KEY_BYTES - length..][..SHORT_KEY_BYTES].as_chunks::<8>().0);
    let get_word = |i: usize| u64::from_le_bytes(words[i]) & u64::from_le_bytes(masks[i]);
    (get_word(0), get_word(1), get_word(2), get_word(3) | (length as u64) << 56)
}

pub fn add_count(sum: &mut u64, count: u64) -> Result<(), RowError> {
    let overflow = || RowError::new("the counts add up to too many draws", format_args!("the limit is {}", u64::MAX));
    sum.checked_add(count).map(|total| *sum = total).ok_or_else(overflow)
}
