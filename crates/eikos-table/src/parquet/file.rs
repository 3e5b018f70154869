//! One Parquet file: its schema, its header and its decoded batches.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use eikos_text::Error;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use serde_json::Value;

use super::dataset::Part;
use super::metadata::{self, CategorySource, Index};
use super::pages;
use crate::arrow::{CellFormatter, VirtualColumn, format_sample};
use crate::error::{create_error, create_read_error};
use crate::files;
use crate::header::{Categories, Header, SAMPLE_ROW_COUNT, SampleRow};
use crate::options::Options;
use crate::spelling::normalize;

/// Sampling a column decodes its dictionary and its first page, so only a wide table has all its columns sampled.
const MAX_SAMPLED_COLUMNS: usize = 64;

/// Columns are indexed with the stored ones first, and then the virtual ones.
pub struct ParquetFile<'a> {
    part: &'a Part,
    pub name: String,
    pub metadata: ArrowReaderMetadata,
    pandas: Value,
    virtual_columns: Vec<(String, VirtualColumn)>,
}

/// Runs a step of the decoder, which panics on some damaged files.
pub fn run_decoder<T>(file: &str, step: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Error> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "the file is damaged".into(),
    };
    let hint = "it may be incomplete, encrypted or not Parquet; copy or export it again, or correct its extension";
    Err(create_read_error(file, cause).hint(hint))
}

/// The reader trusts the footer's total of rows, which some writers leave at 0, over those of the row groups.
fn correct_row_count(metadata: ParquetMetaData) -> ParquetMetaData {
    let footer = metadata.file_metadata();
    let row_count = metadata.row_groups().iter().fold(0_i64, |sum, group| sum.saturating_add(group.num_rows()));
    if row_count == footer.num_rows() {
        return metadata;
    }
    let (writer, entries) = (footer.created_by().map(String::from), footer.key_value_metadata().cloned());
    let footer = FileMetaData::new(footer.version(), row_count, writer, entries, footer.schema_descr_ptr(), None);
    ParquetMetaData::new(footer, metadata.row_groups().to_vec())
}

fn load_metadata(source: &File) -> Result<ArrowReaderMetadata, ParquetError> {
    let metadata = Arc::new(correct_row_count(ParquetMetaDataReader::new().parse_and_finish(source)?));
    let stored =
        ArrowReaderMetadata::try_new(metadata.clone(), ArrowReaderOptions::new().with_skip_arrow_metadata(true))?;
    let choose_type = |(field, stored): (&Arc<Field>, &parquet::schema::types::TypePtr)| {
        Field::clone(field).with_data_type(match field.data_type() {
            DataType::Utf8 | DataType::Binary => DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()),
            // In nanoseconds, INT96 overflows outside the years 1677 to 2262.
            DataType::Timestamp(..) if stored.get_physical_type() == Type::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, None)
            }
            DataType::Timestamp(unit, Some(_)) => DataType::Timestamp(*unit, Some("+00:00".into())),
            other => other.clone(),
        })
    };
    let fields = stored.schema().fields().iter().zip(stored.parquet_schema().root_schema().get_fields());
    let schema = Schema::new(Vec::from_iter(fields.map(choose_type)));
    ArrowReaderMetadata::try_new(metadata, ArrowReaderOptions::new().with_schema(schema.into()))
}

impl<'a> ParquetFile<'a> {
    pub fn open(part: &'a Part) -> Result<Self, Error> {
        let (name, source) = (files::get_display_name(&part.path), files::open_file(&part.path).map_err(create_error)?);
        let metadata = run_decoder(&name, || load_metadata(&source))?;
        let pandas = metadata::read_pandas_metadata(metadata.metadata().file_metadata());
        let ranges = metadata::list_indexes(&pandas).into_iter().filter_map(|index| match index {
            Index::Range { name, start, step } => Some((name, VirtualColumn::Range { start, step })),
            Index::Stored(_) => None,
        });
        let partitions =
            part.partitions.iter().map(|(name, value)| (name.clone(), VirtualColumn::Constant(value.clone())));
        let is_absent = |(name, _): &(String, _)| metadata.schema().field_with_name(name).is_err();
        let virtual_columns = ranges.chain(partitions).filter(is_absent).collect();
        Ok(Self { part, name, metadata, pandas, virtual_columns })
    }

    pub fn count_stored_columns(&self) -> usize {
        self.metadata.schema().fields().len()
    }

    pub fn get_virtual_column(&self, column: usize) -> Option<&VirtualColumn> {
        column.checked_sub(self.count_stored_columns()).map(|index| &self.virtual_columns[index].1)
    }

    /// The batches of one row group, with those of the sorted `columns` that are stored.
    pub fn read_batches(
        &self,
        group: usize,
        columns: &[usize],
        batch_rows: usize,
    ) -> Result<ParquetRecordBatchReader, ParquetError> {
        let stored = columns.iter().copied().filter(|&column| column < self.count_stored_columns());
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), stored);
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(&self.part.path)?, self.metadata.clone());
        builder.with_row_groups(vec![group]).with_projection(mask).with_batch_size(batch_rows).build()
    }

    /// The pages of a column in one row group, and whether it is nullable; `None` unless it is a flat column of text.
    pub fn read_text_pages(
        &self,
        group: usize,
        column: usize,
    ) -> Result<Option<(SerializedPageReader<File>, bool)>, ParquetError> {
        let (schema, group) = (self.metadata.parquet_schema(), self.metadata.metadata().row_group(group));
        let is_text = |field: &Arc<Field>| matches!(field.data_type(), DataType::Dictionary(..));
        let leaf = (0..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == column);
        let Some(leaf) = leaf.filter(|_| self.metadata.schema().fields().get(column).is_some_and(is_text)) else {
            return Ok(None);
        };
        let source = Arc::new(File::open(&self.part.path)?);
        let pages = SerializedPageReader::new(source, group.column(leaf), group.num_rows().try_into()?, None)?;
        Ok(Some((pages, schema.column(leaf).max_def_level() > 0)))
    }

    /// A formatter for each of the sorted `columns` of a batch, which starts at the index `first_row` of the file.
    pub fn create_formatters<'b>(
        &'b self,
        batch: &'b RecordBatch,
        columns: &[usize],
        first_row: u64,
    ) -> Result<Vec<CellFormatter<'b>>, ArrowError> {
        let stored = batch.columns().iter().map(|array| CellFormatter::from_array(array));
        let virtual_columns = columns.iter().filter_map(|&column| self.get_virtual_column(column));
        stored.chain(virtual_columns.map(|column| Ok(CellFormatter::Virtual(column, first_row)))).collect()
    }

    /// The parts of a data set share a schema, so only the first is sampled, unless the plan itself needs a sample.
    pub fn read_header(&self, options: &Options, is_first_part: bool) -> Result<Header, Error> {
        let (fields, stored_count) = (self.metadata.schema().fields(), self.count_stored_columns());
        let stored_names =
            Vec::from_iter(fields.iter().map(|field| field.name()).chain(self.virtual_columns.iter().map(|c| &c.0)));
        let index_names = metadata::list_indexes(&self.pandas)
            .into_iter()
            .map(|(Index::Stored(name) | Index::Range { name, .. })| name);
        let to_name = |name: &&String| {
            if name.starts_with("__index_level_") { String::new() } else { normalize(name).into_owned() }
        };
        let is_partition =
            |&column: &usize| matches!(self.get_virtual_column(column), Some(VirtualColumn::Constant(_)));
        let is_sampled = is_first_part || options.layout.wide;
        run_decoder(&self.name, || {
            Ok(Header {
                delimiter: b',',
                names: stored_names.iter().map(to_name).collect(),
                sample: if is_sampled { self.read_sample(options)? } else { Vec::new() },
                index_columns: index_names
                    .filter_map(|index| stored_names.iter().position(|&name| *name == index))
                    .collect(),
                partition_columns: (stored_count..stored_names.len()).filter(is_partition).collect(),
                categories: self.read_categories()?,
                ..Header::default()
            })
        })
    }

    fn read_sample(&self, options: &Options) -> Result<Vec<SampleRow>, ParquetError> {
        let (fields, groups) = (self.metadata.schema().fields(), self.metadata.metadata().row_groups());
        let Some(group) = groups.iter().position(|group| group.num_rows() > 0) else { return Ok(Vec::new()) };
        let width = fields.len() + self.virtual_columns.len();
        let stored_types = self.metadata.parquet_schema().root_schema().get_fields();
        // Text without a logical type may be any bytes, and so is decoded only where it is used.
        let is_readable = |column: usize| {
            let is_annotated =
                || stored_types[column].get_basic_info().converted_type() != parquet::basic::ConvertedType::NONE;
            fields.get(column).is_none_or(|field| match field.data_type() {
                DataType::Dictionary(..) => options.layout.wide || is_annotated(),
                other => !other.is_nested(),
            })
        };
        let columns = Vec::from_iter((0..width).filter(|&column| is_readable(column)).take(if options.layout.wide {
            width
        } else {
            MAX_SAMPLED_COLUMNS
        }));
        let Some(batch) = self.read_batches(group, &columns, SAMPLE_ROW_COUNT)?.next().transpose()? else {
            return Ok(Vec::new());
        };
        let formatters = self.create_formatters(&batch, &columns, 0)?;
        let mut sample = format_sample(&formatters, &columns, width, batch.num_rows());
        let skipped_rows = options.get_skipped_rows(&self.name);
        sample.retain(|row| !skipped_rows.contains(row.row));
        Ok(sample)
    }

    fn read_categories(&self) -> Result<Vec<(usize, Categories)>, ParquetError> {
        let (metadata, mut categories) = (self.metadata.metadata(), Vec::new());
        for (column, source) in metadata::find_categorical_columns(metadata.file_metadata(), &self.pandas) {
            let (values, is_ordered) = match source {
                CategorySource::Listed(values) => (Some(values), true),
                CategorySource::Dictionary { .. } if metadata.num_row_groups() == 0 => continue,
                CategorySource::Dictionary { is_ordered } => {
                    let first_page =
                        self.read_text_pages(0, column)?.and_then(|(mut pages, _)| pages.next()).transpose()?;
                    (
                        first_page
                            .as_ref()
                            .and_then(pages::decode_dictionary)
                            .map(|v| v.into_iter().map(String::from).collect()),
                        is_ordered,
                    )
                }
            };
            let values = values.map(|values| values.iter().map(|value| normalize(value).into_owned()).collect());
            categories.extend(values.map(|values| (column, Categories { values, is_ordered })));
        }
        Ok(categories)
    }
}
