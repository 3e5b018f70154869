//! Counts Parquet files. Only the columns in use are decoded, and their cells then mean what they would in CSV.

mod count;
mod dataset;
mod file;
mod metadata;
mod pages;

use std::path::Path;

use eikos_num::execution::parallel;
use eikos_text::Error;
use rayon::prelude::*;

use self::file::ParquetFile;
use crate::options::Options;
use crate::plan::Plan;
use crate::tally::Tally;

/// The number of files or row groups in flight, so that memory does not grow with their number.
fn get_window_length() -> usize {
    16 * rayon::current_num_threads()
}

/// Counts the files, and those in the directories, in parallel. Passes each to `consume` in order.
pub fn count_files(
    paths: &[&Path],
    options: &Options,
    mut consume: impl FnMut(&Plan, &Tally) -> Result<(), Error>,
) -> Result<(), Error> {
    let parts = dataset::list_parts(paths)?;
    for window in parts.chunks(get_window_length()) {
        let count_part = |part: &dataset::Part| -> Result<_, Error> {
            let file = ParquetFile::open(part)?;
            let plan = Plan::new(options, &file.name, file.read_header(options, std::ptr::eq(part, &parts[0]))?)?;
            let tally = count::count_file(&file, &plan)?;
            Ok((plan, tally))
        };
        let results: Vec<_> =
            parallel(|scope| window.par_iter().map(|part| scope.enter(|| count_part(part))).collect());
        results.into_iter().try_for_each(|result| result.and_then(|(plan, tally)| consume(&plan, &tally)))?;
    }
    Ok(())
}
