//! A Parquet file gives the counts of the same table in CSV, and uses what it says about itself.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, Float64Array, Int64Array, RecordBatch, StringArray,
};
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use tempfile::TempDir;

use crate::workbook::{create_sheet, write_workbook};
use crate::{describe, read_file, read_text};

fn write_batch(path: &Path, batch: &RecordBatch, properties: WriterPropertiesBuilder) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer =
        ArrowWriter::try_new(File::create(path).unwrap(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.close().unwrap();
}

fn write_parquet(directory: &TempDir, columns: Vec<(&str, ArrayRef)>, group_rows: usize) -> PathBuf {
    let (batch, path) = (RecordBatch::try_from_iter(columns).unwrap(), directory.path().join("t.parquet"));
    write_batch(&path, &batch, WriterProperties::builder().set_max_row_group_row_count(Some(group_rows)));
    path
}

fn create_strings(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn create_integers(values: &[i64]) -> ArrayRef {
    Arc::new(Int64Array::from(values.to_vec()))
}

#[test]
fn parquet_agrees_with_csv() {
    let (directory, rng) = (TempDir::new().unwrap(), &mut Xoshiro256PlusPlus::seed_from_u64(1));
    for group_rows in [7, 100, 1000] {
        let mut sometimes =
            |most: i64| Vec::from_iter((0..600).map(|_| Some(rng.random_range(-1..most)).filter(|n| *n >= 0)));
        let (arm, site, dose, cured, n) = (sometimes(3), sometimes(4), sometimes(3), sometimes(2), sometimes(50));
        let arm = Vec::from_iter(arm.iter().map(|arm| arm.map(|arm| ["a", "b,\nc", "é"][arm as usize])));
        let dose = Vec::from_iter(dose.iter().map(|dose| dose.map(|dose| dose as f64 / 2.0)));
        let cured = Vec::from_iter(cured.iter().map(|cured| cured.map(|cured| cured == 1)));
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(["arm", "site", "dose", "cured", "n", "id"]).unwrap();
        for row in 0..600 {
            let dose = dose[row].map(|dose| dose.to_string());
            csv.serialize((arm[row], site[row], dose, cured[row], n[row], row + 10)).unwrap();
        }
        let columns: Vec<(_, ArrayRef)> = vec![
            ("arm", Arc::new(StringArray::from(arm))),
            ("site", Arc::new(Int64Array::from(site))),
            ("dose", Arc::new(Float64Array::from(dose))),
            ("cured", Arc::new(BooleanArray::from(cured))),
            ("n", Arc::new(Int64Array::from(n))),
            ("id", Arc::new(Int64Array::from_iter_values(10..610))),
        ];
        let (path, csv) = (write_parquet(&directory, columns, group_rows), csv.into_inner().unwrap());
        for clauses in [
            "column arm",
            "column cured by arm, site",
            "column dose by CURED where site = 2",
            "column site where arm = a",
            "column arm by cured count n",
            "by arm successes site trials id where dose = \"0.5\", cured = true",
        ] {
            assert_eq!(describe(read_file(clauses, &path)), describe(read_text(clauses, &csv)), "{clauses}");
        }
    }
}

#[test]
fn an_error_in_parquet_names_the_row() {
    let directory = TempDir::new().unwrap();
    let result = StringArray::from(vec!["a", "a", "b", "a", "a", "a", "b", "NA"]);
    let n = Int64Array::from(vec![1, 1, 1, 1, 1, 1, -1, 1]);
    let path = write_parquet(&directory, vec![("result", Arc::new(result)), ("n", Arc::new(n))], 4);
    assert!(describe(read_file("column result", &path)).starts_with("parquet, row 8: `NA`"));
    assert!(describe(read_file("count n", &path)).starts_with("parquet, row 7: `-1` is not a count"));
}

#[test]
fn damaged_files_are_errors() {
    let (directory, rng) = (TempDir::new().unwrap(), &mut Xoshiro256PlusPlus::seed_from_u64(2));
    let column: ArrayRef = Arc::new(StringArray::from(vec!["a", "b", "a"]));
    for path in [
        write_parquet(&directory, vec![("x", column)], 2),
        write_workbook(&directory, vec![create_sheet("A", &[&["x"], &["1"]])]),
    ] {
        let whole = std::fs::read(&path).unwrap();
        let is_refused = |_: &u32| {
            let mut bytes = whole.clone();
            *bytes.choose_mut(rng).unwrap() = rng.random();
            std::fs::write(&path, bytes).unwrap();
            read_file("", &path).is_err()
        };
        assert!((0..300).filter(is_refused).count() > 50);
    }
}

#[test]
fn a_wide_parquet_table_may_hold_remarks() {
    let (directory, text) = (TempDir::new().unwrap(), |cells: [&str; 2]| Arc::new(StringArray::from(cells.to_vec())));
    let columns: Vec<(_, ArrayRef)> = vec![
        ("arm", text(["a", "b"])),
        ("yes", Arc::new(Int64Array::from(vec![1, 2]))),
        ("no", text(["3", "4"])),
        ("why", text(["", "late"])),
    ];
    let path = write_parquet(&directory, columns, 10);
    assert_eq!(describe(read_file("wide", &path)), r#"a.no:3 a.yes:1 b.no:4 b.yes:2 [Remarks(["why"])]"#);
}

/// A filter on a second column makes the Arrow reader decode the pages, which are otherwise counted still packed.
#[test]
fn counting_pages_agrees_with_the_arrow_reader() {
    let (directory, rng) = (TempDir::new().unwrap(), &mut Xoshiro256PlusPlus::seed_from_u64(3));
    let path = directory.path().join("t.parquet");
    for (case, value_count) in [1, 2, 3, 6, 16, 17, 40, 100, 256, 300].into_iter().cycle().take(40).enumerate() {
        let (null_share, mut values) = ([0.0, 0.3][case / 10 % 2], Vec::new());
        while values.len() < 1500 {
            let value = (!rng.random_bool(null_share)).then(|| format!("v{}", rng.random_range(0..value_count)));
            values.extend(std::iter::repeat_n(value, if rng.random_bool(0.01) { 40 } else { 1 }));
        }
        let constant = create_strings(&vec!["k"; values.len()]);
        let batch =
            RecordBatch::try_from_iter([("x", Arc::new(StringArray::from(values)) as ArrayRef), ("c", constant)]);
        let properties = WriterProperties::builder()
            .set_writer_version([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0][case / 20])
            .set_write_batch_size(rng.random_range(1..700))
            .set_data_page_row_count_limit(300)
            .set_max_row_group_row_count(Some(1000));
        write_batch(&path, &batch.unwrap(), properties);
        let [actual, expected] = ["column x", "column x where c = k"].map(|clauses| read_file(clauses, &path).unwrap());
        assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "case {case}");
    }
}

#[test]
fn a_pandas_index_names_the_urns() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.parquet");
    let counts = [("ill", create_integers(&[7, 1])), ("well", create_integers(&[3, 9]))];
    for (index, stored) in [
        (r#""dose""#, Some("dose")),
        (r#""__index_level_0__""#, Some("__index_level_0__")),
        (r#"{"kind": "range", "name": "dose", "start": 5, "stop": 35, "step": 15}"#, None),
    ] {
        let columns = counts.iter().cloned().chain(stored.map(|name| (name, create_integers(&[5, 20]))));
        let pandas = KeyValue::new("pandas".into(), format!(r#"{{"index_columns": [{index}]}}"#));
        let properties = WriterProperties::builder().set_key_value_metadata(Some(vec![pandas]));
        write_batch(&path, &RecordBatch::try_from_iter(columns).unwrap(), properties);
        assert_eq!(describe(read_file("wide", &path)), "5.ill:7 5.well:3 20.ill:1 20.well:9 []", "{index}");
    }
}

#[test]
fn categories_give_the_order_only_if_the_writer_preserves_it() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.parquet");
    let array = DictionaryArray::<Int8Type>::from_iter(["mild", "bad", "mild"]);
    let field = Field::new("x", arrow_array::Array::data_type(&array).clone(), false).with_dict_is_ordered(true);
    let polars_enum =
        std::collections::HashMap::from([("_PL_ENUM_VALUES2".to_owned(), "4;none4;mild3;bad".to_owned())]);
    for (writer, field, expected, is_stated) in [
        ("parquet-cpp-arrow version 20.0.0", field.clone(), "mild:2 bad:1 []", true),
        ("parquet-cpp-arrow version 20.0.0", field.clone().with_dict_is_ordered(false), "bad:1 mild:2 []", false),
        ("parquet-rs", field.clone(), "bad:1 mild:2 []", false),
        ("Polars", field.with_metadata(polars_enum), "none:0 mild:2 bad:1 []", true),
    ] {
        let batch = RecordBatch::try_new(Schema::new(vec![field]).into(), vec![Arc::new(array.clone())]).unwrap();
        write_batch(&path, &batch, WriterProperties::builder().set_created_by(writer.into()));
        assert_eq!(describe(read_file("", &path)), expected);
        assert_eq!(read_file("", &path).unwrap().outcome_order_hint.is_none(), is_stated);
    }
}

#[test]
fn decimals_and_floats_are_read_by_value() {
    let directory = TempDir::new().unwrap();
    let decimals = Decimal128Array::from(vec![2_000, 40_000, 1_000]).with_precision_and_scale(9, 3).unwrap();
    let columns: Vec<(_, ArrayRef)> =
        vec![("x", Arc::new(Float64Array::from(vec![-0.0, 10.0, 0.0]))), ("n", Arc::new(decimals))];
    let path = write_parquet(&directory, columns, 10);
    assert_eq!(describe(read_file("count n", &path)), "0:3 10:40 []");
    assert_eq!(describe(read_file("count n skip_rows 1", &path)), "0:1 10:40 []");
}

#[test]
fn int96_times_are_read_beyond_the_range_of_nanoseconds() {
    use parquet::data_type::{Int96, Int96Type};
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.parquet");
    let schema = parquet::schema::parser::parse_message_type("message t { required int96 x; }").unwrap();
    let file = File::create(&path).unwrap();
    let mut writer = parquet::file::writer::SerializedFileWriter::new(file, schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let times = [2_440_588, 5_373_484].map(|julian_day| Int96::from(vec![0, 0, julian_day]));
    column.typed::<Int96Type>().write_batch(&times, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.close().unwrap();
    assert_eq!(describe(read_file("", &path)), "1970-01-01T00:00:00:1 9999-12-31T00:00:00:1 []");
}

#[test]
fn the_row_groups_count_even_if_the_footer_says_there_are_no_rows() {
    let directory = TempDir::new().unwrap();
    let path = write_parquet(&directory, vec![("x", create_integers(&[4; 37]))], 100);
    let mut bytes = std::fs::read(&path).unwrap();
    // In compact Thrift: the field `num_rows` with the value 37, then the list `row_groups`.
    let offset = bytes.windows(3).position(|window| window == [0x16, 2 * 37, 0x19]).unwrap();
    bytes[offset + 1] = 0;
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(describe(read_file("", &path)), "4:37 []");
}

#[test]
fn a_directory_is_a_data_set_with_hive_partitions() {
    let directory = TempDir::new().unwrap();
    let root = directory.path();
    assert!(describe(read_file("", root)).ends_with("is a directory without Parquet files"));
    for (name, values) in [
        ("arm=a%2Fb/part-0.parquet", &["H", "T"][..]),
        ("arm=a%2Fb/000001_0", &["H"]),
        ("arm=c/part-0.parquet", &["T"]),
        ("arm=__HIVE_DEFAULT_PARTITION__/part-0.parquet", &["T"]),
        ("_temporary/part-1.parquet", &["T"]),
    ] {
        let batch = RecordBatch::try_from_iter([("x", create_strings(values))]).unwrap();
        write_batch(&root.join(name), &batch, WriterProperties::builder());
    }
    assert_eq!(describe(read_file("by arm", root)), "a/b.H:2 a/b.T:1 c.H:0 c.T:1 [Skipped(1)]");
    assert_eq!(describe(read_file("", root)), "H:2 T:3 []");
    assert_eq!(describe(read_file("column arm where arm = c", root)), "c:1 []");
    std::fs::write(root.join("more.csv"), "x\nH\n").unwrap();
    assert!(describe(read_file("", root)).ends_with("more.csv is not Parquet"));
    std::fs::create_dir(root.join("_delta_log")).unwrap();
    assert!(describe(read_file("", root)).contains("is a versioned table"));
}
