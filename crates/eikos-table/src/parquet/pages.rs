//! Counts a dictionary-encoded column of text from its pages, without unpacking the indices.
//!
//! Indices and definition levels are in Parquet's hybrid of run-length encoding and bit-packing. Anything unusual or
//! malformed gives `None`, and is left to the Arrow reader, which is also the reference in the tests.

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::errors::ParquetError;

use crate::arrow::DistinctRow;

/// Indices have at most 8 bits. The last slot is for nulls.
const NULL_SLOT: usize = 256;

type Histogram = [u64; NULL_SLOT + 1];

/// `length` values of `bit_width` bits each.
#[derive(Clone, Copy)]
struct Run<'p> {
    bytes: &'p [u8],
    bit_width: usize,
    length: usize,
    /// Whether the values are bit-packed in `bytes`, rather than all equal to its only byte.
    is_packed: bool,
}

impl Run<'_> {
    fn get_value(&self, index: usize) -> usize {
        let bit = if self.is_packed { index * self.bit_width } else { 0 };
        let get_byte = |offset: usize| self.bytes.get(bit / 8 + offset).map_or(0, |&byte| usize::from(byte));
        (get_byte(0) | get_byte(1) << 8) >> (bit % 8) & ((1 << self.bit_width) - 1)
    }
}

/// The runs of the first `value_count` values.
fn parse_runs(mut bytes: &[u8], bit_width: usize, mut value_count: usize) -> Option<Vec<Run<'_>>> {
    let mut runs = Vec::new();
    while value_count > 0 {
        let header_length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
        let header = bytes[..header_length].iter().rfold(0_u64, |header, byte| header << 7 | u64::from(byte & 0x7f));
        let (is_packed, count) = (header & 1 == 1, usize::try_from(header >> 1).ok()?);
        let length = value_count.min(if is_packed { count.checked_mul(8)? } else { count });
        // Only the last run is shorter than its header says, so the rest of its bytes need not be skipped.
        let byte_count = if is_packed { length.checked_mul(bit_width)?.div_ceil(8) } else { bit_width.div_ceil(8) };
        let run_bytes;
        (run_bytes, bytes) = bytes[header_length..].split_at_checked(byte_count)?;
        runs.push(Run { bytes: run_bytes, bit_width, length, is_packed });
        value_count -= length;
    }
    Some(runs)
}

/// Counts the lanes of `BITS` bits in whole groups of eight, each lane in a table of its own so that no increment waits
/// for the last. Returns the number of bits counted.
fn count_lanes<const BITS: usize>(bytes: &[u8], tables: &mut [[u32; 256]; 8]) -> usize {
    let groups = bytes.as_chunks::<BITS>().0;
    for group in groups {
        let mut word = [0; 8];
        word[..BITS].copy_from_slice(group);
        let word = u64::from_le_bytes(word);
        for (lane, table) in tables.iter_mut().enumerate() {
            table[(word >> (lane * BITS)) as usize & ((1 << BITS) - 1)] += 1;
        }
    }
    8 * BITS * groups.len()
}

/// How often each value occurs. A lane holds as many values as fit in a byte, and is split into them only at the end.
fn count_values(runs: &[Run], bit_width: usize) -> Histogram {
    let (mut histogram, mut tables) = ([0; NULL_SLOT + 1], [[0; 256]; 8]);
    let values_per_lane = 8 / bit_width.max(1);
    for run in runs {
        if !run.is_packed || bit_width == 0 {
            histogram[run.get_value(0)] += run.length as u64;
            continue;
        }
        let bytes = &run.bytes[..run.length * bit_width / 8];
        let bit_count = match values_per_lane * bit_width {
            5 => count_lanes::<5>(bytes, &mut tables),
            6 => count_lanes::<6>(bytes, &mut tables),
            7 => count_lanes::<7>(bytes, &mut tables),
            _ => count_lanes::<8>(bytes, &mut tables),
        };
        (bit_count / bit_width..run.length).for_each(|index| histogram[run.get_value(index)] += 1);
    }
    for lane in 0..1 << (values_per_lane * bit_width) {
        let count: u64 = tables.iter().map(|table| u64::from(table[lane])).sum();
        (0..values_per_lane).for_each(|index| histogram[lane >> (index * bit_width) & ((1 << bit_width) - 1)] += count);
    }
    histogram
}

fn unpack_values<'r>(runs: &'r [Run]) -> impl Iterator<Item = usize> + 'r {
    runs.iter().flat_map(|run| (0..run.length).map(|index| run.get_value(index)))
}

/// The strings of a dictionary page, each of which is a 4-byte length and UTF-8 text.
pub fn decode_dictionary(page: &Page) -> Option<Vec<&str>> {
    let Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN | Encoding::PLAIN_DICTIONARY, .. } = page
    else {
        return None;
    };
    let mut rest = &buf[..];
    (0..*num_values).map(|_| split_length_prefixed(&mut rest).and_then(|bytes| str::from_utf8(bytes).ok())).collect()
}

fn split_length_prefixed<'p>(bytes: &mut &'p [u8]) -> Option<&'p [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let item;
    (item, *bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some(item)
}

/// The definition levels and the indices of a data page.
fn split_data_page(page: &Page, is_nullable: bool) -> Option<(&[u8], &[u8])> {
    match page {
        _ if !matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY) => None,
        Page::DataPage { buf, .. } if !is_nullable => Some((&[], buf)),
        Page::DataPage { buf, def_level_encoding: Encoding::RLE, .. } => {
            let mut indices = &buf[..];
            split_length_prefixed(&mut indices).map(|levels| (levels, indices))
        }
        Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len: 0, .. } => {
            buf.split_at_checked(*def_levels_byte_len as usize)
        }
        _ => None,
    }
}

/// Adds a data page, which starts at the index `first_row`, to the rows of each slot.
fn count_page(page: &Page, is_nullable: bool, first_row: usize, slots: &mut [DistinctRow]) -> Option<()> {
    let ((levels, indices), row_count) = (split_data_page(page, is_nullable)?, page.num_values() as usize);
    let all_present = Run { bytes: &[1], bit_width: 1, length: row_count, is_packed: false };
    let levels = if is_nullable { parse_runs(levels, 1, row_count)? } else { vec![all_present] };
    let null_count = count_values(&levels, 1)[0];
    let (&bit_width, indices) = indices.split_first().filter(|(bit_width, _)| **bit_width <= 8)?;
    let indices = parse_runs(indices, bit_width.into(), row_count - null_count as usize)?;
    let mut histogram = count_values(&indices, bit_width.into());
    histogram[NULL_SLOT] = null_count;
    // Values are unpacked only up to the first occurrence of the last new one.
    let mut is_new: [bool; NULL_SLOT + 1] = std::array::from_fn(|slot| histogram[slot] > 0 && slots[slot].count == 0);
    let (new_count, mut values) = (is_new.iter().filter(|&&is_new| is_new).count(), unpack_values(&indices));
    let row_slots =
        unpack_values(&levels).map(|level| if level == 0 { NULL_SLOT } else { values.next().unwrap_or(NULL_SLOT) });
    for (index, slot) in row_slots.enumerate().filter(|&(_, slot)| std::mem::take(&mut is_new[slot])).take(new_count) {
        slots[slot].index = first_row + index;
    }
    slots.iter_mut().zip(histogram).for_each(|(slot, count)| slot.count += count);
    Some(())
}

/// Each value of a column chunk of `row_count` rows, in order of appearance. A null is the empty string.
pub fn count_dictionary_pages(
    mut pages: impl Iterator<Item = Result<Page, ParquetError>>,
    is_nullable: bool,
    row_count: u64,
) -> Result<Option<Vec<(String, DistinctRow)>>, ParquetError> {
    let first_page = pages.next().transpose()?.filter(|page| page.num_values() as usize <= NULL_SLOT);
    let Some(dictionary) = first_page.as_ref().and_then(decode_dictionary) else { return Ok(None) };
    let (mut slots, mut first_row) = ([DistinctRow { index: 0, count: 0 }; NULL_SLOT + 1], 0);
    for page in pages {
        let page = page?;
        if count_page(&page, is_nullable, first_row, &mut slots).is_none() {
            return Ok(None);
        }
        first_row += page.num_values() as usize;
    }
    let mut used = Vec::from_iter(slots.into_iter().enumerate().filter(|(_, row)| row.count > 0));
    used.sort_unstable_by_key(|(_, row)| row.index);
    let get_text = |slot| if slot == NULL_SLOT { Some("") } else { dictionary.get(slot).copied() };
    let values = used.into_iter().map(|(slot, row)| Some((get_text(slot)?.to_owned(), row)));
    Ok(values.collect::<Option<_>>().filter(|_| first_row as u64 == row_count))
}
