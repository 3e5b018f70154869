//! Reading tables: all of [`eikos_table`], and the urns and regions that tables describe.

mod mdt;
mod regions;
mod tree;

use eikos_belief::Urn;
pub use eikos_table::*;

pub use self::regions::read_region;
pub use self::tree::ProcessingTree;
pub(crate) use self::tree::read_source;

/// The urns that `counts` declare, which `request` has read.
///
/// # Errors
///
/// If there is a single outcome and `request` lists none, since its weight would be known to be 1.
pub fn create_urns(counts: &Counts, request: &Request) -> Result<Vec<Urn>, Error> {
    if let [only] = &counts.outcomes[..]
        && request.layout.outcomes.is_empty()
    {
        let option = (request.format_suggestion)(&Suggestion { option: "outcomes", column: None, value: "" });
        let error = only.create_error(format_args!("`{}` is the only outcome seen, so it would be certain", only.name));
        return Err(error.hint(format_args!("name the other outcomes with `{option}`")));
    }
    let list_outcomes = || counts.outcomes.iter().map(|outcome| outcome.name.clone()).collect();
    let names = counts.urns.iter().map(|urn| Some(urn.name.clone())).chain(counts.urns.is_empty().then_some(None));
    Ok(names.map(|name| Urn { name, outcomes: list_outcomes() }).collect())
}

/// Gives an error without a span that of the file's `path` in the script.
pub(crate) fn with_default_span(error: Error, path: &Name) -> Error {
    if error.span.range().is_empty() { Error { span: path.span, ..error } } else { error }
}
