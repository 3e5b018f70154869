//! `eikos defaults`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use eikos::defaults::{Base, Conditional, System, cl};
use eikos::queries::defaults::EntailmentSettings;
use eikos::{ExecutionOptions, files};
use eikos_report::defaults::{EntailmentRenderer, LayersRenderer};

use crate::failure::Failure;
use crate::output::{Output, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The knowledge base, a `.cl` file, or `-` for standard input
    base: PathBuf,
    /// The `conditionals` block to use, if the file has several [default: the first]
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// The entailment relation
    #[arg(long, value_enum, ignore_case = true, default_value_t = SystemName::Z)]
    system: SystemName,
    /// A conditional to decide; may be repeated. With no query, the base's layers are shown
    #[arg(long, value_name = "(B|A)")]
    query: Vec<String>,
    /// A `.clq` file of conditionals to decide
    #[arg(long, value_name = "FILE")]
    queries: Vec<PathBuf>,
    /// Give the reason for each answer
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SystemName {
    /// System P: only what the KLM rules derive
    P,
    /// System Z, or rational closure
    Z,
    /// Lexicographic inference
    Lex,
    /// System W
    W,
    /// c-inference
    C,
}

fn locate_error(name: impl std::fmt::Display, text: &str) -> impl FnOnce(cl::Error) -> Failure {
    move |error| Failure::new(error.message).with_location(name, text, error.span)
}

/// Every query is parsed before any is answered, so that a syntax error is reported at once.
fn load_queries(args: &Args, base: &Base) -> Result<Vec<(Conditional, String)>, Failure> {
    let mut queries = Vec::new();
    for text in &args.query {
        queries
            .push((cl::read_conditional(text, base).map_err(locate_error("--query", text))?, text.trim().to_owned()));
    }
    for path in &args.queries {
        let text = files::read_text(path)?;
        let listed = cl::read_queries(&text, base).map_err(locate_error(files::get_display_name(path), &text))?;
        if listed.is_empty() {
            return Err(
                Failure::new(format!("{} holds no query", files::get_display_name(path))).hint("write each as `(B|A)`")
            );
        }
        queries.extend(listed.into_iter().map(|(query, span)| (query, text[span].to_owned())));
    }
    Ok(queries)
}

fn load_base(args: &Args) -> Result<Base, Failure> {
    let (file_name, text) = (files::get_display_name(&args.base), files::read_text(&args.base)?);
    let mut bases = cl::read_bases(&text).map_err(locate_error(&file_name, &text))?;
    let names = eikos::syntax::format_list(bases.iter().map(|(name, _)| name));
    let index = match &args.block {
        Some(block) => bases.iter().position(|(name, _)| name == block).ok_or_else(|| {
            Failure::new(format_args!("{file_name} has no block `{block}`"))
                .hint(format_args!("its blocks are {names}"))
        })?,
        None if bases.len() > 1 => {
            writeln!(
                std::io::stderr(),
                "note: {file_name} has the blocks {names}. The first is used; `--block` selects another."
            )?;
            0
        }
        None => 0,
    };
    Ok(bases.swap_remove(index).1)
}

pub fn run(args: Args, timeout: Option<Duration>, out: &mut Output) -> Result<(), Failure> {
    let base = load_base(&args)?;
    let queries = load_queries(&args, &base)?;
    let system = match args.system {
        SystemName::P => System::P,
        SystemName::Z => System::Z,
        SystemName::Lex => System::Lex,
        SystemName::W => System::W,
        SystemName::C => System::C,
    };
    let (mut settings, options) = (EntailmentSettings::new(system), ExecutionOptions::default());
    (settings.explain, settings.timeout) = (args.explain, timeout);
    let hint = "remove one of these conditionals, or narrow its condition";
    let mut compiled = settings.compile(&base, &options).map_err(|error| Failure::new(error).hint(hint))?;
    let reasoner = compiled.reasoner();
    if queries.is_empty() || reasoner.is_some() && args.explain && system != System::P {
        out.record_status(if reasoner.is_some() { Status::Answered } else { Status::Undecided });
        out.print(&LayersRenderer { base: &base, reasoner })?;
    }
    for (query, source) in &queries {
        let answer = compiled.answer_query(query, &options)?;
        if answer.verdict.into_result().is_err() {
            out.record_status(Status::Undecided);
        }
        out.print(&EntailmentRenderer { base: &base, system, query, source, answer: &answer })?;
        out.flush()?;
    }
    Ok(())
}
