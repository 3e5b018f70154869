//! `eikos run`.

use std::io::Write;
use std::path::{Path, PathBuf};

use eikos::check::{Entry, ProofFile};
use eikos::syntax::parse_script;
use eikos::{Session, files};

use crate::failure::Failure;
use crate::output::{Output, PROOF, check_destinations, write_file};
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The script, or `-` for standard input
    script: PathBuf,
    /// Read this table wherever the script says `urns from` or `observe from`
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Say why: what the hypotheses expand to, and the best worlds on either side
    #[arg(long)]
    explain: bool,
    /// Also write the claims behind each verdict, strength and fit, with their proofs, for `eikos verify`
    #[arg(long, value_name = "FILE.json")]
    proof: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Failure> {
    let (name, source) = (files::get_display_name(&args.script), files::read_text(&args.script)?);
    let locate = |error| Failure::from_source_error(error, &name, &source);
    let script = parse_script(&source).map_err(locate)?;
    let inputs: Vec<_> = args.data.iter().chain([&args.script]).cloned().collect();
    check_destinations(args.proof.iter().map(|path| (path, PROOF)), &inputs)?;
    let (mut session, mut entries) = (Session::new(), Vec::new());
    session.settings.base_directory = args.script.parent().unwrap_or(Path::new("")).to_owned();
    session.settings.data = args.data;
    (session.settings.explain, session.settings.keeps_proofs) = (args.explain, args.proof.is_some());
    let progress = Progress::for_steps(script.len(), "statements");
    (session.settings.scan_progress, session.settings.resampling_progress) =
        (progress.create_scan_callback(), progress.create_resampling_callback());
    for statement in &script {
        let reply = session.execute(statement).map_err(locate)?;
        progress.advance(1);
        if !reply.is_empty() {
            progress.suspend(|| {
                out.print_reply(&session, &reply, statement.line, Some(&source[statement.span.range()]))?;
                if out.is_terminal() { out.flush() } else { Ok(()) }
            })?;
        }
        if args.proof.is_some() && !reply.proofs.is_empty() {
            let label = format!("line {}: {}", statement.line, &source[statement.span.range()]);
            entries.push(Entry { label, ..reply.proofs });
        }
    }
    if let Some(path) = &args.proof {
        out.flush()?;
        write_file(path, &ProofFile::new(entries).to_json())?;
    }
    // Dropping a large model takes longer than some scripts do, and the process is about to exit.
    std::mem::forget((script, session));
    Ok(())
}
