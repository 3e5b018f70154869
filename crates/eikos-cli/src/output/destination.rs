//! Files that commands write. An output is a file with its format's extension, which is replaced atomically, or a
//! stream, which is appended to. It is never an input.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::failure::Failure;

/// The limit of Linux on a chain of symbolic links.
const MAX_LINK_DEPTH: usize = 40;

/// An option that names an output, with the extensions of its format.
#[derive(Clone, Copy)]
pub struct Format(&'static str, &'static [&'static str]);

pub const REPORT: Format = Format("--report", &["html", "htm"]);
pub const PROOF: Format = Format("--proof", &["json"]);
pub const PLOT: Format = Format("--plot", &["svg"]);

enum Destination {
    Stdout,
    Stderr,
    /// A pipe, a device, or a file that the caller has opened as a descriptor.
    Stream,
    /// With its symbolic links resolved, so that they go on pointing at it.
    File(PathBuf),
}

/// Identifies a regular file. Others are not opened, since opening a named pipe blocks.
fn identify_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Follows the links of `path`, as far as a name for a file descriptor such as `/dev/fd/3`. Returns whether it is one.
fn resolve_links(path: &Path) -> io::Result<(PathBuf, bool)> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINK_DEPTH {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let directory = parent.unwrap_or(Path::new(".")).canonicalize()?;
        let is_descriptor =
            directory.ends_with("fd") && (directory.starts_with("/dev") || directory.starts_with("/proc"));
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor => path = directory.join(target),
            _ => return Ok((directory.join(path.file_name().unwrap_or_default()), is_descriptor)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

impl Destination {
    fn resolve(path: &Path) -> io::Result<Self> {
        if eikos::files::is_stdin(path) {
            return Ok(Self::Stdout);
        } else if path.is_dir() {
            return Err(io::Error::other("it is a directory"));
        }
        // A second descriptor for the same file would have an offset of its own, and the two would overwrite each other.
        let ((target, is_descriptor), file) = (resolve_links(path)?, identify_file(path));
        Ok(if file.is_some() && file == Handle::stdout().ok() {
            Self::Stdout
        } else if file.is_some() && file == Handle::stderr().ok() {
            Self::Stderr
        } else if is_descriptor || path.exists() && !path.is_file() {
            Self::Stream
        } else {
            Self::File(target)
        })
    }
}

fn create_write_failure(path: &Path, cause: io::Error) -> Failure {
    Failure::new(format_args!("cannot write {}: {cause}", path.display()))
}

/// Fails where replacing the file would, and also if it is read-only, which a rename ignores.
fn check_writable(path: &Path) -> io::Result<()> {
    if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    } else if path.exists() {
        OpenOptions::new().append(true).open(path)?;
    }
    AtomicWriteFile::open(path)?.discard()
}

/// Rejects any of `outputs` that could not be written, or whose writing would destroy one of `inputs`, standard input,
/// another output or a file of another format. Changes nothing.
pub fn check_destinations<'a>(
    outputs: impl IntoIterator<Item = (&'a PathBuf, Format)>,
    inputs: &[PathBuf],
) -> Result<(), Failure> {
    let mut targets = Vec::new();
    for (path, Format(option, extensions)) in outputs {
        let reject = |cause: &str| Failure::new(format_args!("{} {cause}", path.display())).with_context(option);
        if let Some(file) = identify_file(path)
            && inputs.iter().filter_map(|input| identify_file(input)).chain(Handle::stdin()).any(|input| input == file)
        {
            return Err(
                reject("is an input, and would be overwritten").hint(format_args!("give {option} a name of its own"))
            );
        }
        let Destination::File(target) =
            Destination::resolve(path).map_err(|cause| create_write_failure(path, cause))?
        else {
            continue;
        };
        if !eikos::files::has_extension(&target, extensions) {
            let (verb, extension) =
                (if path.is_symlink() { "links to a file that does" } else { "does" }, extensions[0]);
            let hint = format_args!("give the name of the file to write, as in `{option} out.{extension}`");
            return Err(reject(&format!("{verb} not end in .{extension}")).hint(hint));
        } else if targets.contains(&target) {
            return Err(reject("is named for two outputs"));
        }
        check_writable(&target).map_err(|cause| create_write_failure(path, cause))?;
        targets.push(target);
    }
    Ok(())
}

/// Appends `text` to a stream, or replaces a file with it. A file is written whole, or left as it was.
pub fn write_file(path: &Path, text: &str) -> Result<(), Failure> {
    let write_to = |stream: &mut dyn Write| stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    let write = || match Destination::resolve(path)? {
        Destination::Stdout => write_to(&mut io::stdout()),
        Destination::Stderr => write_to(&mut io::stderr()),
        Destination::Stream => write_to(&mut OpenOptions::new().append(true).open(path)?),
        Destination::File(target) => {
            let mut file = AtomicWriteFile::open(target)?;
            write_to(&mut file)?;
            file.commit()
        }
    };
    write().map_err(|cause| create_write_failure(path, cause))
}
