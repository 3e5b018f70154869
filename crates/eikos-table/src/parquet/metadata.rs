//! What pandas, Arrow and Polars record in a file's footer: the index, and which columns are categorical.

use arrow_schema::{DataType, Field};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::file::metadata::FileMetaData;
use serde_json::Value;

use crate::arrow::parse_polars_enum;

/// An index of row labels.
pub enum Index {
    /// The stored column of this name.
    Stored(String),
    /// A named pandas `RangeIndex`, which is not stored.
    Range { name: String, start: i64, step: i64 },
}

/// Where the categories of a column are.
pub enum CategorySource {
    /// In each dictionary page, complete and in order.
    Dictionary { is_ordered: bool },
    /// In the footer, in order.
    Listed(Vec<String>),
}

pub fn read_pandas_metadata(footer: &FileMetaData) -> Value {
    let entry = footer.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
    entry.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok()).unwrap_or_default()
}

pub fn list_indexes(pandas: &Value) -> Vec<Index> {
    let parse_index = |index: &Value| match index.as_str() {
        Some(name) => Some(Index::Stored(name.into())),
        None => Some(Index::Range {
            name: index["name"].as_str()?.into(),
            start: index["start"].as_i64()?,
            step: index["step"].as_i64()?,
        }),
    };
    pandas["index_columns"].as_array().into_iter().flatten().filter_map(parse_index).collect()
}

/// The categorical columns, by index. Only Arrow C++ and fastparquet write the categories as the dictionary page; other
/// writers build that page in order of appearance.
pub fn find_categorical_columns(footer: &FileMetaData, pandas: &Value) -> Vec<(usize, CategorySource)> {
    let Ok(schema) = parquet_to_arrow_schema(footer.schema_descr(), footer.key_value_metadata()) else {
        return Vec::new();
    };
    let writer = footer.created_by().unwrap_or_default();
    let find_source = |field: &Field| {
        if let Some(values) = parse_polars_enum(field) {
            Some(CategorySource::Listed(values))
        } else if writer.starts_with("parquet-cpp") && matches!(field.data_type(), DataType::Dictionary(..)) {
            Some(CategorySource::Dictionary { is_ordered: field.dict_is_ordered() == Some(true) })
        } else if writer.starts_with("fastparquet") {
            let column = pandas["columns"].as_array()?.iter().find(|column| column["name"] == **field.name())?;
            Some(CategorySource::Dictionary { is_ordered: column["metadata"]["ordered"].as_bool()? })
        } else {
            None
        }
    };
    schema.fields().iter().enumerate().filter_map(|(column, field)| Some((column, find_source(field)?))).collect()
}
