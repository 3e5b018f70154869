//! `eikos valid`.

use std::time::Duration;

use eikos::ExecutionOptions;
use eikos::queries::validity::{DEFAULT_TIMEOUT, ValidityError, ValidityQuery};

use crate::failure::Failure;
use crate::output::{Output, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The formula
    #[arg(allow_hyphen_values = true)]
    formula: String,
    /// The outcomes, as in `a,b,c`. Repeat it as `urn: a,b` for each of several urns
    #[arg(long, required = true, value_name = "LIST")]
    outcomes: Vec<String>,
    /// Also print the formula that the reduction axioms give, which has no `[…]`
    #[arg(long)]
    reduce: bool,
}

pub fn run(args: Args, timeout: Option<Duration>, out: &mut Output) -> Result<(), Failure> {
    let mut query = ValidityQuery::new(args.formula, args.outcomes);
    (query.reduce, query.timeout) = (args.reduce, timeout.unwrap_or(DEFAULT_TIMEOUT));
    let report = query.run(&ExecutionOptions::default()).map_err(|error| match error {
        ValidityError::Outcomes { statement, error } => Failure::from_source_error(error, "--outcomes", &statement),
        ValidityError::Formula(error) => Failure::from_source_error(error, "the formula", &query.formula),
        error => error.into(),
    })?;
    if report.verdict.into_result().is_err() {
        out.record_status(Status::Undecided);
    }
    Ok(out.print(&report)?)
}
