//! Tables, through the public interface.

mod ambiguity;
mod arrow;
mod clusters;
mod order;
mod parquet;
mod text;
mod workbook;

use std::path::Path;

use eikos_syntax::{StatementKind, parse_script};
use eikos_table::{Counts, Error, Layout, Request};

fn parse_layout(clauses: &str) -> Layout {
    let statement = parse_script(&format!("urns from \"t\" {clauses}")).unwrap().remove(0);
    let StatementKind::UrnsFrom(table) = statement.kind else { unreachable!() };
    table.layout
}

fn read_text(clauses: &str, text: impl AsRef<[u8]>) -> Result<Counts, Error> {
    Request::new(&parse_layout(clauses)).read_from("t", text.as_ref())
}

fn list_counts(counts: &Counts, group: usize) -> Vec<(String, u64)> {
    let prefixes: Vec<_> = counts.urns.iter().map(|urn| format!("{}.", urn.name)).collect();
    let prefixes = if prefixes.is_empty() { vec![String::new()] } else { prefixes };
    let names =
        prefixes.iter().flat_map(|urn| counts.outcomes.iter().map(move |outcome| format!("{urn}{}", outcome.name)));
    names.zip(counts.dense(&counts.groups[group])).collect()
}

fn summarize(counts: &Counts, group: usize) -> String {
    list_counts(counts, group).iter().map(|(name, count)| format!("{name}:{count}")).collect::<Vec<_>>().join(" ")
}

fn read_file(clauses: &str, path: &Path) -> Result<Counts, Error> {
    Request::new(&parse_layout(clauses)).read(&[path])
}

/// The counts and notes, or the message without the file's name.
fn describe(result: Result<Counts, Error>) -> String {
    match result {
        Ok(counts) => format!("{} {:?}", summarize(&counts, 0), counts.notes),
        Err(error) => error.to_string().rsplit("t.").next().unwrap().into(),
    }
}
