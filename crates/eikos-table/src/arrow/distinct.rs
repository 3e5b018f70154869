//! The distinct rows of an Arrow batch whose columns take few values.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, Int64Array, RecordBatch};
use arrow_schema::DataType;

/// Equal rows are found through a table with a slot for each combination of values, if there are at most so many.
const MAX_SLOTS: u64 = 1 << 20;

/// The first of some equal rows.
#[derive(Clone, Copy)]
pub struct DistinctRow {
    /// From 0.
    pub index: usize,
    pub count: u64,
}

/// The distinct rows in order of appearance, or `None` if the columns take too many values.
pub fn find_distinct_rows(batch: &RecordBatch) -> Option<Vec<DistinctRow>> {
    let (mut row_slots, mut slot_count) = (vec![0_u32; batch.num_rows()], 1_u64);
    for array in batch.columns() {
        slot_count *= match array.as_dictionary_opt::<Int32Type>() {
            Some(dictionary) => append_digit(&mut row_slots, slot_count, dictionary.keys().values(), array)?,
            None => append_digit(&mut row_slots, slot_count, convert_to_integers(array)?.values(), array)?,
        };
    }
    let mut counts = compute_histogram(&row_slots, slot_count as usize);
    let distinct_count = counts.iter().filter(|&&count| count > 0).count();
    let take_first = |(index, &slot): (usize, &u32)| {
        Some(DistinctRow { index, count: std::mem::take(&mut counts[slot as usize]).into() })
            .filter(|row| row.count > 0)
    };
    Some(row_slots.iter().enumerate().filter_map(take_first).take(distinct_count).collect())
}

/// The array as 64-bit integers, if that loses nothing. pandas stores integers as floats as soon as one is missing.
///
/// `arrow_cast::cast` would link a kernel for every pair of types, which slows the build.
fn convert_to_integers(array: &ArrayRef) -> Option<Int64Array> {
    fn convert<T: ArrowPrimitiveType>(
        array: &ArrayRef,
        to_integer: impl Fn(T::Native) -> Option<i64>,
    ) -> Option<Int64Array> {
        array.as_primitive::<T>().try_unary(|value| to_integer(value).ok_or(())).ok()
    }
    fn widen<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> Option<Int64Array> {
        Some(array.as_primitive::<T>().unary(Into::into))
    }
    // The cast saturates, so the bound excludes the one value that would survive the round trip wrongly.
    let from_float = |value: f64| Some(value as i64).filter(|&integer| integer as f64 == value && integer < i64::MAX);
    match array.data_type() {
        DataType::Boolean => {
            let values = array.as_boolean().values().iter().map(i64::from).collect();
            Some(Int64Array::new(values, array.nulls().cloned()))
        }
        DataType::Int8 => widen::<Int8Type>(array),
        DataType::Int16 => widen::<Int16Type>(array),
        DataType::Int32 => widen::<Int32Type>(array),
        DataType::Int64 => Some(array.as_primitive().clone()),
        DataType::UInt8 => widen::<UInt8Type>(array),
        DataType::UInt16 => widen::<UInt16Type>(array),
        DataType::UInt32 => widen::<UInt32Type>(array),
        DataType::UInt64 => convert::<UInt64Type>(array, |value| value.try_into().ok()),
        DataType::Date32 => widen::<Date32Type>(array),
        DataType::Float32 => convert::<Float32Type>(array, |value| from_float(value.into())),
        DataType::Float64 => convert::<Float64Type>(array, from_float),
        _ => None,
    }
}

/// How often each number below `size` occurs.
fn compute_histogram(numbers: &[u32], size: usize) -> Vec<u32> {
    // With few distinct numbers each increment would wait for the last, so eight tables are used in rotation.
    let (chunks, remainder) = if size <= 256 { numbers.as_chunks::<8>() } else { (&[][..], numbers) };
    let (mut tables, mut counts) = ([[0_u32; 256]; 8], vec![0; size]);
    for chunk in chunks {
        tables.iter_mut().zip(chunk).for_each(|(table, &number)| table[usize::from(number as u8)] += 1);
    }
    tables.iter().for_each(|table| counts.iter_mut().zip(table).for_each(|(count, more)| *count += more));
    remainder.iter().for_each(|&number| counts[number as usize] += 1);
    counts
}

/// Adds a digit of weight `slot_count` to each row's slot: 0 for a null, and otherwise one for each code. Returns the
/// digit's base.
fn append_digit<C: Copy + Ord + Into<i64>>(
    row_slots: &mut [u32],
    slot_count: u64,
    codes: &[C],
    array: &dyn Array,
) -> Option<u64> {
    let (min, max) = match array.as_any_dictionary_opt().map(|dictionary| dictionary.values().len()) {
        Some(length @ ..=16) => (0, length.max(1) as i64 - 1),
        _ => (codes.iter().copied().min()?.into(), codes.iter().copied().max()?.into()),
    };
    let base = max.abs_diff(min).checked_add(2).filter(|&base| base <= MAX_SLOTS / slot_count)?;
    let to_digit = |code: C| (code.into() as u32).wrapping_sub(min as u32).wrapping_add(1) * slot_count as u32;
    match array.nulls() {
        Some(nulls) => nulls.valid_indices().for_each(|row| row_slots[row] += to_digit(codes[row])),
        None => row_slots.iter_mut().zip(codes).for_each(|(slot, &code)| *slot += to_digit(code)),
    }
    Some(base)
}
