//! `eikos verify`.

use std::io::Read;
use std::path::PathBuf;

use eikos::check::{FileError, ProofFile};
use eikos::files;
use eikos::queries::verification::Verification;

use crate::failure::Failure;
use crate::output::{Output, Status};

#[derive(clap::Args)]
pub struct Args {
    /// A file that `--proof` wrote, or `-` for standard input
    #[arg(value_name = "FILE.json")]
    file: PathBuf,
}

pub fn run(Args { file }: Args, out: &mut Output) -> Result<(), Failure> {
    let name = files::get_display_name(&file);
    let create_read_failure = |cause| Failure::new(format_args!("cannot read {name}: {cause}"));
    let reader: Box<dyn Read> = if files::is_stdin(&file) {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(&file).map_err(create_read_failure)?)
    };
    let verification = match ProofFile::read(reader) {
        Ok(proofs) => Verification::new(proofs),
        Err(FileError::Io(cause)) => return Err(create_read_failure(cause)),
        // A damaged file is a proof that fails, like one with a wrong number in it.
        Err(error) => {
            Failure::from(error).with_context(name).print_to_stderr();
            out.record_status(Status::AssertionFailed);
            return Ok(());
        }
    };
    if verification.count_rejected() > 0 {
        out.record_status(Status::AssertionFailed);
    }
    Ok(out.print(&verification)?)
}
