//! The files of a directory, and the Hive partition values in their paths.

use std::path::{Path, PathBuf};

use eikos_text::Error;
use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use crate::error::{create_error, create_read_error};
use crate::files::{PARQUET_EXTENSIONS, WORKBOOK_EXTENSIONS, has_extension};

/// What Hive writes for a null partition value.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

pub struct Part {
    pub path: PathBuf,
    /// The column and value of each directory `column=value` in the path.
    pub partitions: Vec<(String, String)>,
}

impl Part {
    fn new(path: PathBuf) -> Self {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let directories =
            path.parent().into_iter().flat_map(Path::iter).filter_map(|name| name.to_str()?.split_once('='));
        let partitions = directories
            .map(|(column, value)| (decode(column), decode(if value == NULL_PARTITION { "" } else { value })))
            .collect();
        Self { path, partitions }
    }
}

pub fn list_parts(paths: &[&Path]) -> Result<Vec<Part>, Error> {
    let mut parts = Vec::new();
    for &path in paths {
        let files = if path.is_dir() { list_directory(path)? } else { vec![path.to_owned()] };
        parts.extend(files.into_iter().map(Part::new));
    }
    Ok(parts)
}

/// Names that start with `_` or `.` are metadata or unfinished output. Hive's own parts have no extension.
fn list_directory(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let name = directory.display();
    if ["_delta_log", ".hoodie"].iter().any(|log| directory.join(log).is_dir()) || is_iceberg_table(directory) {
        return Err(create_error(format_args!("{name} is a versioned table, whose files include deleted rows"))
            .hint("export its current version as Parquet or CSV"));
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with(['_', '.']) || name.starts_with('_') && name.contains('=')
    };
    let mut parts = Vec::new();
    for entry in WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|cause| create_read_error(&name.to_string(), cause))?;
        let path = entry.path();
        if !entry.file_type().is_file() {
            continue;
        } else if has_extension(path, PARQUET_EXTENSIONS) || path.extension().is_none() && has_parquet_magic(path) {
            parts.push(entry.into_path());
        } else if has_extension(path, &["csv", "tsv", "gz"]) || has_extension(path, WORKBOOK_EXTENSIONS) {
            return Err(create_error(format_args!("{name} is a directory, and {} is not Parquet", path.display()))
                .hint("only a Parquet data set is read as a directory; name other files one by one, as with *.csv"));
        }
    }
    if parts.is_empty() {
        return Err(
            create_error(format_args!("{name} is a directory without Parquet files")).hint("name the files to read")
        );
    }
    Ok(parts)
}

fn has_parquet_magic(path: &Path) -> bool {
    let mut magic = [0; 4];
    std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic)).is_ok()
        && magic == *b"PAR1"
}

fn is_iceberg_table(directory: &Path) -> bool {
    let mut entries = directory.join("metadata").read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().ends_with(".metadata.json"))
}
