//! Counts Arrow record batches. Only the columns in use are read, and their cells mean what they would in CSV.

mod column;
mod count;
mod distinct;

use arrow_array::cast::AsArray;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, Field};
use eikos_num::execution::checkpoint;
use eikos_text::Error;

#[cfg(feature = "parquet")]
pub use self::column::VirtualColumn;
pub use self::column::{CellFormatter, format_sample, parse_polars_enum};
pub use self::count::{BATCH_ROWS, BatchCounter};
#[cfg(feature = "parquet")]
pub use self::distinct::DistinctRow;
use crate::collector::Collector;
use crate::counts::Counts;
use crate::error::create_read_error;
use crate::header::{Categories, Header, SAMPLE_ROW_COUNT};
use crate::options::Options;
use crate::plan::Plan;
use crate::request::Request;
use crate::spelling::normalize;
use crate::tally::Tally;

impl Request<'_> {
    /// Counts the record batches of `reader`, which messages call `name`. A null is an empty cell, and an ordered
    /// dictionary or a Polars `Enum` gives the order of its values.
    ///
    /// # Errors
    ///
    /// As for [`Request::read`], and if `reader` fails or a column in use cannot be written as text.
    pub fn read_batches(&self, name: &str, reader: impl RecordBatchReader) -> Result<Counts, Error> {
        let (options, schema) = (Options::new(self)?, reader.schema());
        let to_error = |cause: ArrowError| create_read_error(name, cause);
        let mut batches = reader.filter(|batch| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0));
        let first = batches.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(schema))).map_err(to_error)?;
        let (mut header, skipped_rows) = (read_header(&first), options.get_skipped_rows(name));
        header.sample.retain(|row| !skipped_rows.contains(row.row));
        let plan = Plan::new(&options, name, header)?;
        let (counter, mut total) = (BatchCounter::new(&plan), Tally::new(&plan, 0));
        for batch in std::iter::once(Ok(first)).chain(batches) {
            let batch = batch.and_then(|batch| batch.project(&counter.columns)).map_err(to_error)?;
            for start in (0..batch.num_rows()).step_by(BATCH_ROWS) {
                checkpoint();
                let slice = batch.slice(start, BATCH_ROWS.min(batch.num_rows() - start));
                let row_count = slice.num_rows() as u64;
                let rows =
                    counter.select_rows(&slice, total.row_count, counter.can_merge_rows(total.row_count, row_count));
                let formatters = slice.columns().iter().map(|array| CellFormatter::from_array(array));
                let formatters = formatters.collect::<Result<Vec<_>, _>>().map_err(to_error)?;
                let text = counter.write_csv(&formatters, rows.iter().map(|row| row.index)).map_err(to_error)?;
                counter.add_rows(&mut total, &text, &rows, row_count)?;
            }
        }
        let mut collector = Collector::new(&options);
        collector.add_file(&plan, &total, None)?;
        collector.finish(name)
    }
}

fn read_header(batch: &RecordBatch) -> Header {
    let fields = batch.schema_ref().fields();
    let create_formatter = |column: usize| {
        let array = Some(batch.column(column)).filter(|array| !array.data_type().is_nested())?;
        Some((CellFormatter::from_array(array).ok()?, column))
    };
    let (formatters, columns): (Vec<_>, Vec<_>) = (0..fields.len()).filter_map(create_formatter).unzip();
    // An unordered dictionary may be only an encoding, and hold values of other columns.
    let list_ordered_values = |field: &Field, column: usize| {
        let values =
            batch.column(column).as_any_dictionary_opt().filter(|_| field.dict_is_ordered() == Some(true))?.values();
        let rows = format_sample(&[CellFormatter::from_array(values).ok()?], &[0], 1, values.len());
        Some(rows.into_iter().flat_map(|row| row.cells).collect::<Vec<_>>())
    };
    let read_categories = |column: usize| {
        let values = parse_polars_enum(&fields[column]).or_else(|| list_ordered_values(&fields[column], column))?;
        Some((
            column,
            Categories { values: values.iter().map(|value| normalize(value).into_owned()).collect(), is_ordered: true },
        ))
    };
    Header {
        delimiter: b',',
        names: fields.iter().map(|field| normalize(field.name()).into_owned()).collect(),
        sample: format_sample(&formatters, &columns, fields.len(), batch.num_rows().min(SAMPLE_ROW_COUNT)),
        categories: (0..fields.len()).filter_map(read_categories).collect(),
        ..Header::default()
    }
}
