//! Identifiers that both pyAgrum and pgmpy parse. Neither accepts quoted names.

use rustc_hash::FxHashSet;

const KEYWORDS: [&str; 8] = ["default", "discrete", "network", "probability", "property", "table", "type", "variable"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameKind {
    Variable,
    State,
}

fn is_identifier_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-%?".contains(character)
}

/// pgmpy reads `table` or `default` followed by a character of a number as the start of a table, even within a name.
fn find_table_keyword_end(name: &str) -> Option<usize> {
    let ends = ["table", "default"]
        .into_iter()
        .flat_map(|keyword| name.match_indices(keyword).map(move |(start, _)| start + keyword.len()));
    ends.filter(|&end| name[end..].starts_with(|next: char| next.is_ascii_digit() || "eE.-".contains(next))).min()
}

fn is_portable(name: &str, kind: NameKind) -> bool {
    let is_integer = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_integer(name.strip_prefix(['-', '+']).unwrap_or(name)) {
        return kind == NameKind::State;
    }
    // After leading digits, pyAgrum reads an `e` as an exponent.
    let suffix = name.trim_start_matches(|character: char| character.is_ascii_digit());
    let has_exponent = suffix.len() < name.len() && suffix.starts_with(['e', 'E']);
    suffix.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !has_exponent
        && name.chars().all(is_identifier_character)
        && !KEYWORDS.contains(&name)
        && (kind == NameKind::State || find_table_keyword_end(name).is_none())
}

fn sanitise_name(name: &str, kind: NameKind) -> String {
    let mut sanitised = name.to_owned();
    for (symbol, word) in [("<=", "le_"), (">=", "ge_"), ("<", "lt_"), (">", "gt_"), ("+", "_plus")] {
        sanitised = sanitised.replace(symbol, word);
    }
    sanitised = sanitised.replace(|character| !is_identifier_character(character), "_");
    while let Some(end) = find_table_keyword_end(&sanitised) {
        sanitised.insert(end, '_');
    }
    if is_portable(&sanitised, kind) { sanitised } else { format!("_{sanitised}") }
}

/// Returns a portable replacement for each of the distinct `names`. They stay distinct, and a portable name is kept.
pub(super) fn make_names_portable(names: &[&str], kind: NameKind) -> Vec<String> {
    // pgmpy matches variable names without regard to case.
    let to_key = |name: &str| if kind == NameKind::Variable { name.to_lowercase() } else { name.to_owned() };
    let mut used_keys = FxHashSet::default();
    let is_kept: Vec<_> = names.iter().map(|name| is_portable(name, kind) && used_keys.insert(to_key(name))).collect();
    let mut replacements = Vec::with_capacity(names.len());
    for (&name, is_kept) in names.iter().zip(is_kept) {
        let stem = if is_kept { name.to_owned() } else { sanitise_name(name, kind) };
        let (mut replacement, mut suffix) = (stem.clone(), 1);
        while !is_kept && !used_keys.insert(to_key(&replacement)) {
            suffix += 1;
            replacement = format!("{stem}_{suffix}");
        }
        replacements.push(replacement);
    }
    replacements
}
