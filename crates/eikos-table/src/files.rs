//! Opening input: a path or `-`, plain or gzipped, in UTF-8 or in UTF-16 with its byte-order mark.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// The most bytes, after decompression, of a file that is read whole. Tables of draws are streamed and have no limit.
pub const MAX_TEXT_BYTES: u64 = 1 << 29;

/// The extensions of Parquet files.
pub const PARQUET_EXTENSIONS: &[&str] = &["parquet", "parq", "pq"];

/// The extensions of Excel workbooks.
pub const WORKBOOK_EXTENSIONS: &[&str] = &["xlsx", "xlsm"];

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Opening, reading or decompressing failed.
    #[error("cannot read {name}: {cause}")]
    Io {
        /// The file, as [`get_display_name`] gives it.
        name: String,
        /// The underlying error.
        cause: io::Error,
    },
    /// The path is a directory.
    #[error("{name} is a directory; name a file in it")]
    Directory {
        /// The directory, as [`get_display_name`] gives it.
        name: String,
    },
    /// The bytes are not text.
    #[error("{name}, line {line}: this is not UTF-8 text; save the file as UTF-8")]
    NotText {
        /// The file, as [`get_display_name`] gives it.
        name: String,
        /// The first line that is not text, from 1.
        line: usize,
    },
    /// The text is longer than [`MAX_TEXT_BYTES`].
    #[error("{name} holds more than {} MB of text, which is the limit", MAX_TEXT_BYTES >> 20)]
    TooLong {
        /// The file, as [`get_display_name`] gives it.
        name: String,
    },
}

impl Error {
    fn from_io(path: &Path, cause: io::Error) -> Self {
        Self::Io { name: get_display_name(path), cause }
    }
}

/// Whether the path is `-`, which stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether the path ends in one of these extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|expected| extension.eq_ignore_ascii_case(expected)))
}

/// `path` relative to `base_directory`, unless it is `-`.
pub fn resolve_path(base_directory: &Path, path: &str) -> PathBuf {
    if is_stdin(path.as_ref()) { path.into() } else { base_directory.join(path) }
}

/// What messages call the file.
pub fn get_display_name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

pub(crate) fn open_file(path: &Path) -> Result<File, Error> {
    if path.is_dir() {
        return Err(Error::Directory { name: get_display_name(path) });
    }
    File::open(path).map_err(|cause| Error::from_io(path, cause))
}

/// Transcodes `bytes` to UTF-8 from the encoding of their byte-order mark, or else from `encoding`.
pub(crate) fn decode_text(bytes: impl Read + Send, encoding: Option<&'static Encoding>) -> impl Read + Send {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(bytes)
}

/// Streams the file's text, decompressed and transcoded. The bytes are not checked to be UTF-8.
pub(crate) fn open_encoded(path: &Path, encoding: Option<&'static Encoding>) -> Result<impl Read + Send, Error> {
    let raw: Box<dyn Read + Send> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(open_file(path)?) };
    let mut raw = BufReader::with_capacity(1 << 16, raw);
    let is_gzip = raw.fill_buf().map_err(|cause| Error::from_io(path, cause))?.starts_with(&GZIP_MAGIC);
    let bytes: Box<dyn Read + Send> = if is_gzip { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
    Ok(decode_text(bytes, encoding))
}

/// The whole text of the file, decompressed and without a byte-order mark.
///
/// # Errors
///
/// If the file cannot be read, is not text, or is longer than [`MAX_TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    open_encoded(path, None)?
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::from_io(path, cause))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(Error::TooLong { name: get_display_name(path) });
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::NotText { name: get_display_name(path), line: 1 + valid.iter().filter(|&&byte| byte == b'\n').count() }
    })
}
