//! Reads each input in its format, and passes its tally to the collector.

use std::io::Read;
use std::path::Path;

use eikos_text::Error;

use crate::collector::Collector;
use crate::counts::Counts;
use crate::error::{create_error, create_read_error};
use crate::files;
use crate::options::Options;
use crate::plan::Plan;
use crate::request::Request;
use crate::text::{Blocks, count_blocks, find_header};

impl Request<'_> {
    /// Adds up the files. Memory grows with the number of distinct values, never with the number of rows, except that a
    /// workbook is read whole. Given the features, the extensions `.xlsx` and `.parquet` choose those formats, and a
    /// directory is a Parquet data set.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is malformed or ambiguous, lacks a named column, holds no draws or exceeds a limit.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Result<Counts, Error> {
        let paths = Vec::from_iter(paths.iter().map(AsRef::as_ref));
        let mut options = Options::new(self)?;
        options.has_several_files = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
        let mut collector = Collector::new(&options);
        for same_format in paths.chunk_by(|a, b| is_parquet(a) && is_parquet(b)) {
            read_files(same_format, &options, &mut collector)?;
        }
        collector
            .finish(&eikos_text::format_list(paths.iter().map(|path| files::get_display_name(path))).replace('`', ""))
    }

    /// Counts a stream of UTF-8 text, which messages call `name`.
    ///
    /// # Errors
    ///
    /// As for [`Request::read`].
    pub fn read_from(&self, name: &str, source: impl Read + Send) -> Result<Counts, Error> {
        let options = Options::new(self)?;
        let mut collector = Collector::new(&options);
        read_text(name, files::decode_text(source, options.encoding), &options, &mut collector)?;
        collector.finish(name)
    }
}

fn is_parquet(path: &Path) -> bool {
    cfg!(feature = "parquet") && (files::has_extension(path, files::PARQUET_EXTENSIONS) || path.is_dir())
}

/// Reads Parquet files in parallel, or one file of another format.
fn read_files(paths: &[&Path], options: &Options, collector: &mut Collector) -> Result<(), Error> {
    let (path, file) = (paths[0], &files::get_display_name(paths[0]));
    #[cfg(feature = "xlsx")]
    if files::has_extension(path, files::WORKBOOK_EXTENSIONS) {
        return read_workbook(path, options, collector);
    }
    if let Some(sheet) = &options.layout.sheet {
        return Err(Error::new(sheet.span, format_args!("{file} is not an .xlsx workbook, so it has no sheets")));
    }
    #[cfg(feature = "parquet")]
    if is_parquet(path) {
        return crate::parquet::count_files(paths, options, |plan, tally| collector.add_file(plan, tally, None));
    }
    read_text(file, files::open_encoded(path, options.encoding).map_err(create_error)?, options, collector)
}

fn read_text(file: &str, source: impl Read + Send, options: &Options, collector: &mut Collector) -> Result<(), Error> {
    let (mut blocks, mut buffer) = (Blocks::new(source), Vec::new());
    let start = blocks.read_next(&mut buffer).map_err(|cause| create_read_error(file, cause))?;
    let (header, data_offset) = find_header(file, start, options.delimiter, options)?;
    blocks.unread(&start[data_offset..]);
    count_text(&Plan::new(options, file, header)?, blocks, collector)
}

fn count_text(plan: &Plan, blocks: Blocks<impl Read + Send>, collector: &mut Collector) -> Result<(), Error> {
    let (tally, tail) = count_blocks(blocks, plan)?;
    collector.add_file(plan, &tally, Some(tail))
}

#[cfg(feature = "xlsx")]
fn read_workbook(path: &Path, options: &Options, collector: &mut Collector) -> Result<(), Error> {
    let hint = format!("choose one with {}", options.suggest("sheet", ""));
    let sheet = crate::workbook::Sheet::read(path, options, &hint)?;
    let (header, data_offset) = (sheet.header, sheet.data_offset);
    let mut plan = Plan::new(options, &files::get_display_name(path), header)?;
    let sum_rows = sheet.structure.list_sum_rows(&plan);
    plan.header.sample.retain(|row| !sum_rows.contains(&row.row));
    plan.skipped_rows.extend(&sum_rows);
    sheet.structure.check_merged_counts(&plan)?;
    collector.notes.totals_rows += sheet.structure.totals_row_count + sum_rows.len();
    count_text(&plan, Blocks::new(&sheet.text[data_offset..]), collector)
}
