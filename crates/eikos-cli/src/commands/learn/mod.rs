//! `eikos learn`: runs an analysis of tables, and renders its report.

mod args;
mod input;

use std::io::{self, Write};

use eikos::ExecutionOptions;
use eikos::analysis::{AnalysisError, DataSetResult, Input};
use eikos_report::{AnalysisRenderer, pluralize};

pub use self::args::{Args, parse_level};
pub use self::input::InputArgs;
use crate::failure::Failure;
use crate::output::{Output, write_file};
use crate::progress::Progress;

pub fn run(args: Args, out: &mut Output) -> Result<(), Failure> {
    let explain_error = |error| describe_error(error, &args);
    let questions = args.parse_questions().map_err(explain_error)?;
    args.check_destinations()?;
    let mut analysis = args.input.read_tables(args.model.as_deref())?;
    let progress = Progress::for_steps(analysis.data_sets().len(), "data sets");
    analysis.questions = questions;
    let options = &mut analysis.options;
    (options.level, options.is_anytime, options.adjustment) =
        (args.level.clone(), args.anytime, args.adjust.map(Into::into));
    options.within = (args.within.is_some() || args.csv || out.is_json()).then(|| args.get_within());
    (options.grid, options.always_finds_best, options.explain) = (args.grid, out.is_json(), args.explain);
    (options.data_set_progress, options.scan_progress) =
        (progress.create_step_callback(), progress.create_scan_callback());
    options.keeps_proofs = args.proof.is_some();
    options.bayes_precision = args.bayes_factor.then(|| args.precision.clone().unwrap_or_default());
    options.resampling_progress = progress.create_resampling_callback();
    let report = analysis.run(&ExecutionOptions::default()).map_err(explain_error)?;
    drop(progress);

    let mut renderer = AnalysisRenderer::new(&report);
    let data_set_column = args.input.each.join(",");
    if !data_set_column.is_empty() {
        renderer.data_set_column = &data_set_column;
    }
    renderer.shows_ranges = args.within.is_some();
    write_files(&renderer, &args)?;
    args.proof.iter().try_for_each(|path| write_file(path, &report.to_proof_file().to_json()))?;
    report.data_sets.iter().flat_map(DataSetResult::replies).for_each(|reply| out.record_reply(reply));
    if args.csv && !out.is_json() {
        let notes = [renderer.format_notes(), renderer.format_bayes_products()].concat();
        notes.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;
        out.write_all(renderer.format_csv().as_bytes())?;
    } else {
        out.print(&renderer)?;
    }
    // The process is about to exit, and dropping many answers is slow.
    std::mem::forget(report);
    Ok(())
}

fn write_files(renderer: &AnalysisRenderer, args: &Args) -> Result<(), Failure> {
    let plots = if args.report.is_some() || !args.plot.is_empty() { renderer.draw_plots()? } else { Vec::new() };
    if args.plot.len() > plots.len() {
        let failure = Failure::new(format_args!("these answers have {}", pluralize(plots.len() as u128, "plot")));
        return Err(failure.with_context("--plot").hint("each `--estimate` or `--range` adds one"));
    }
    args.plot.iter().zip(&plots).try_for_each(|(path, plot)| write_file(path, plot))?;
    // A report may be shared, so it omits the directories of its inputs.
    let get_name =
        |path: &std::path::PathBuf| eikos::files::get_display_name(path.file_name().map_or(path, |name| name.as_ref()));
    let file_names: Vec<_> = args.input.files.iter().map(get_name).collect();
    args.report.iter().try_for_each(|path| write_file(path, &renderer.format_html(&file_names, &plots)))
}

/// An error in the text of one of the options, or in none.
pub fn locate_error(error: eikos::Error, input: Option<(Input, &str)>) -> Failure {
    let Some((input, text)) = input else { return Failure::from_error_with_hint(error) };
    let option = match input {
        Input::Map => "--plausibility",
        Input::Prior => "--prior",
        Input::Assumption => "--given",
        Input::Hypothesis => "--ask",
        Input::Estimate => "--estimate",
        Input::Range => "--range",
        _ => "an option",
    };
    if error.span.range().is_empty() {
        Failure::from_error_with_hint(error).with_context(option)
    } else {
        Failure::from_source_error(error, option, text)
    }
}

fn describe_error(error: AnalysisError, args: &Args) -> Failure {
    let (failure, data_set) = match &error {
        AnalysisError::Invalid { error, input, data_set } => {
            (locate_error((**error).clone(), input.as_ref().map(|(input, text)| (*input, text.as_str()))), data_set)
        }
        AnalysisError::UndeclaredExtremes { extremes: [min, max], .. } => {
            let hint = format!(
                "a rare extreme value that no draw showed would make the finding false; if none can lie outside, write `--outcomes={min},{max}`"
            );
            (Failure::new(&error).hint(hint), &None)
        }
        AnalysisError::ZeroPlausibility(data_set) => {
            let causes = [
                args.grid.map(|_| "the grid may be too coarse to give every outcome seen some weight"),
                args.given.first().map(|_| "a `--given` may rule out an outcome that was seen"),
                (args.plausibility != "uniform").then_some("the map may be 0 wherever the data are possible"),
            ];
            (Failure::new(&error).hint(Vec::from_iter(causes.into_iter().flatten()).join("; or ")), data_set)
        }
        _ => (Failure::new(&error), &None),
    };
    data_set.iter().fold(failure, |failure, name| failure.with_context(format_args!("for `{name}`")))
}
