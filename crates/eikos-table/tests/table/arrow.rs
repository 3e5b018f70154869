//! Record batches give the counts of the same table in CSV.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{ArrayRef, DictionaryArray, Int64Array, RecordBatch, RecordBatchIterator, StringArray};
use arrow_schema::{Field, Schema};
use eikos_table::{Counts, Error, ErrorKind, Request};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{parse_layout, read_text, summarize};

/// Reads `batch` in slices of `slice_length` rows, after an empty one.
fn read_slices(clauses: &str, batch: &RecordBatch, slice_length: usize) -> Result<Counts, Error> {
    let get_slice = |start| batch.slice(start, slice_length.min(batch.num_rows() - start));
    let slices = [batch.slice(0, 0)].into_iter().chain((0..batch.num_rows()).step_by(slice_length).map(get_slice));
    Request::new(&parse_layout(clauses)).read_batches("t", RecordBatchIterator::new(slices.map(Ok), batch.schema()))
}

#[test]
fn batches_agree_with_csv() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let generate_row = |_| {
        (
            ["a", "b, c"][rng.random_range(0..2)],
            rng.random_ratio(9, 10).then(|| rng.random_range(0..4_i64)),
            rng.random_range(0..50_i64),
        )
    };
    let rows: Vec<_> = (0..40_000).map(generate_row).collect();
    let format_row = |&(arm, grade, size): &(&str, Option<i64>, i64)| {
        format!("\"{arm}\",{},{size}\n", grade.map_or(String::new(), |grade| grade.to_string()))
    };
    let text = format!("arm,grade,size\n{}", rows.iter().map(format_row).collect::<String>());
    let columns: [(_, ArrayRef); 3] = [
        ("arm", Arc::new(StringArray::from_iter_values(rows.iter().map(|row| row.0)))),
        ("grade", Arc::new(Int64Array::from_iter(rows.iter().map(|row| row.1)))),
        ("size", Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.2)))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    for clauses in ["column grade", "column grade by arm count size", "column arm where grade = 2"] {
        let expected = summarize(&read_text(clauses, &text).unwrap(), 0);
        for slice_length in [999, 40_000] {
            assert_eq!(summarize(&read_slices(clauses, &batch, slice_length).unwrap(), 0), expected, "{clauses}");
        }
    }
    assert_eq!(read_slices("column grade", &batch.slice(0, 0), 1).unwrap_err().kind, ErrorKind::File);
}

#[test]
fn ordered_dictionary_gives_order_and_unseen_values() {
    let values = Arc::new(StringArray::from(vec!["low", "mid", "high"]));
    let array: ArrayRef = Arc::new(DictionaryArray::<Int8Type>::new(vec![2, 0, 2].into(), values));
    let field = Field::new("dose", array.data_type().clone(), false).with_dict_is_ordered(true);
    let batch = RecordBatch::try_new(Schema::new(vec![field]).into(), vec![array]).unwrap();
    assert_eq!(summarize(&read_slices("", &batch, 2).unwrap(), 0), "low:1 mid:0 high:2");
}
