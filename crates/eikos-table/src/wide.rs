//! Which columns of a wide table name the urns, and which hold counts.

use eikos_text::Error;

use crate::cell::{self, split_words};
use crate::plan::{Plan, Shape};
use crate::spelling::{is_digits, normalize};

/// Whether the values are consecutive integers, as row numbers are.
pub fn is_consecutive(values: &[u64]) -> bool {
    values.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1))
}

/// Whether programs give this name to a column of identifiers or row numbers.
pub fn is_index_header(name: &str) -> bool {
    match &Vec::from_iter(split_words(name))[..] {
        [.., last] if matches!(last.as_str(), "id" | "index" | "idx" | "rownames" | "rowname" | "rowid" | "code") => {
            true
        }
        [first, number] => first == "unnamed" && is_digits(number),
        _ => name == "#" || name == "...1",
    }
}

fn is_year(value: &u64) -> bool {
    (1850..=2100).contains(value)
}

/// Whether there are several values, and the distinct ones are equally spaced; two must be adjacent.
fn is_evenly_spaced(values: &[u64]) -> bool {
    let mut distinct = values.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    match distinct[..] {
        [a, b] => b - a == 1,
        _ => values.len() > 1 && distinct.array_windows().all(|[a, b, c]| b - a == c - b),
    }
}

impl Plan<'_> {
    /// Each column without a role is an outcome, unless it names the urns or holds words.
    pub fn assign_wide_columns(&mut self, named: &[usize]) -> Result<(), Error> {
        if self.header.has_invalid_name {
            return Err(self.options.create_encoding_error().locate(&self.file, self.header.row_count));
        }
        if self.urn_key_count == 0 {
            let labels = self.choose_label_columns(named)?;
            self.unused_columns.retain(|column| !labels.contains(column));
            self.urn_key_count = labels.len();
            self.key_columns.extend(labels);
        }
        let (header, options) = (&self.header, self.options);
        self.unused_columns.retain(|&column| {
            let is_label = header.index_columns.contains(&column) || header.partition_columns.contains(&column);
            !options.is_missing(&header.names[column]) && !is_label
        });
        let holds_counts =
            |&mut column: &mut usize| !header.holds_words(column) || options.is_declared(&header.names[column]);
        let mut columns = Vec::from_iter(self.unused_columns.extract_if(.., holds_counts));
        self.exclude_non_count_columns(&mut columns)?;
        if columns.is_empty() {
            return Err(self.create_header_error("no column of this wide table holds counts"));
        }
        self.shape = Shape::Wide(columns);
        Ok(())
    }

    /// The file's index, or else the first column without a role.
    fn choose_label_columns(&self, named: &[usize]) -> Result<Vec<usize>, Error> {
        let (header, options) = (&self.header, self.options);
        let free = Vec::from_iter((0..header.names.len()).filter(|column| !named.contains(column)));
        let is_index =
            |&column: &usize| header.index_columns.contains(&column) || column == 0 && header.names[0].is_empty();
        let (index, others): (Vec<usize>, Vec<usize>) = free.iter().partition(|&c| is_index(c));
        // pandas and R also write mere row numbers, as an index without a name.
        let is_leftover = index.iter().all(|&column| header.names[column].is_empty() && !header.holds_words(column))
            && others.first().is_some_and(|&column| header.holds_words(column));
        if !index.is_empty() && !is_leftover {
            return Ok(index);
        }
        let Some((&first, rest)) = others.split_first() else { return Ok(Vec::new()) };
        let name = &header.names[first];
        let is_outcome =
            options.layout.outcomes.iter().any(|outcome| normalize(outcome.as_str()) == options.identify(name));
        if header.holds_words(first) {
            return Ok(vec![first]);
        } else if is_outcome || options.layout.cluster.is_some() && options.is_declared(name) {
            return Ok(Vec::new());
        }
        // Numbers in the first column may be counts, if the urns need no name or another column could name them.
        let may_name_urns = |&&column: &&usize| {
            let name = &header.names[column];
            let is_excluded = options.is_missing(name) || options.is_declared(name) || cell::is_remarks_header(name);
            !is_excluded && (header.holds_words(column) || header.partition_columns.contains(&column))
        };
        if let Some(&other) = rest.iter().find(may_name_urns) {
            let message = format_args!("either `{name}` or `{}` may name the urns", header.names[other]);
            return Err(self
                .create_header_error(message)
                .hint(format_args!("say which with {}", options.suggest("by", ""))));
        } else if options.layout.cluster.is_some() && header.sample_counts(first).is_some() {
            let [by, outcomes] = ["by", "outcomes"].map(|option| options.suggest(option, name));
            let error = self.create_header_error(format_args!("the column `{name}` may name the urns or hold counts"));
            return Err(error.hint(format_args!("{by} names the urns with it, and {outcomes} counts it")));
        }
        Ok(vec![first])
    }

    /// Removes the columns that `outcomes` excludes, and asks about any other that may not hold counts.
    fn exclude_non_count_columns(&mut self, columns: &mut Vec<usize>) -> Result<(), Error> {
        let (options, names) = (self.options, &self.header.names);
        let listed = rustc_hash::FxHashSet::from_iter(options.layout.outcomes.iter().map(|n| normalize(n.as_str())));
        let is_listed = |column: usize| listed.contains(&*options.identify(&names[column]));
        let samples = Vec::from_iter(columns.iter().map(|&column| self.header.sample_counts(column)));
        let non_year_count = samples.iter().flatten().filter(|values| !values.iter().all(is_year)).count();
        let classify = |(&column, values): (&usize, &Option<Vec<u64>>)| {
            let precedes_labels = self.key_columns.iter().all(|&key| column < key) && !self.key_columns.is_empty();
            classify_column(
                &names[column],
                values.as_deref().unwrap_or_default(),
                precedes_labels && column == 0,
                non_year_count > 1,
            )
        };
        let mut reasons = Vec::from_iter(columns.iter().zip(&samples).map(classify));
        let is_plain = |(_, reason): &(&usize, &Option<&str>)| reason.is_none();
        let plain = Vec::from_iter(columns.iter().zip(&reasons).filter(is_plain).map(|entry| *entry.0));
        if let Some(position) =
            self.find_total_column(&plain).and_then(|total| columns.iter().position(|&c| c == total))
        {
            reasons[position] = Some("is the total of the others, which would count each draw twice");
        }
        // Two listed columns that need no confirmation show that `outcomes` is meant to select.
        let is_selection = plain.iter().filter(|&&column| is_listed(column)).count() >= 2;
        for (&column, reason) in
            columns.iter().zip(reasons).filter(|(column, _)| !options.is_declared(&names[**column]))
        {
            let name = &names[column];
            let hint = || {
                let [missing, keep, outcomes] =
                    [("missing", &**name), ("keep", name), ("outcomes", "")].map(|(o, v)| options.suggest(o, v));
                format!("{missing} leaves it out, and {keep} counts it; or list the columns of counts with {outcomes}")
            };
            match reason {
                _ if is_selection => self.unlisted_columns.push(column),
                Some(reason) => {
                    return Err(self.create_header_error(format_args!("the column `{name}` {reason}")).hint(hint()));
                }
                None => (),
            }
        }
        columns.retain(|column| self.unlisted_columns.binary_search(column).is_err());
        Ok(())
    }

    /// The column that is the sum of the others in every sampled row. Small counts may add up by chance, so that takes
    /// several rows, or a name for a sample size.
    fn find_total_column(&self, columns: &[usize]) -> Option<usize> {
        let header = &self.header;
        let parse = |text: &str| cell::parse_count(text, header.delimiter).map_or(0, u128::from);
        let rows = Vec::from_iter(header.sample.iter().map(|row| {
            let counts = Vec::from_iter(columns.iter().map(|&column| parse(row.get_cell(column))));
            (counts.iter().sum::<u128>(), counts)
        }));
        // `N` beside `Y`, or among the points of the compass or the bases of DNA, is an outcome.
        let are_among =
            |letters: &[&str]| self.get_column_names(columns).all(|name| letters.contains(&&*name.to_uppercase()));
        let is_n_an_outcome = self.get_column_names(columns).any(|name| name.eq_ignore_ascii_case("y"))
            || are_among(&["N", "E", "S", "W"])
            || are_among(&["N", "A", "C", "G", "T"]);
        let is_total = |&index: &usize| {
            let name = &header.names[columns[index]];
            let is_size = |word: String| matches!(&*word, "n" | "total" | "all" | "size" | "count" | "trials");
            let is_named = split_words(name).any(is_size) && !(name.len() == 1 && is_n_an_outcome);
            let count_rows_above = |bound| rows.iter().filter(|(_, counts)| counts[index] > bound).count();
            let is_sum = columns.len() > 2 && rows.iter().all(|(sum, counts)| 2 * counts[index] == *sum);
            let is_at_edge = index == 0 || index + 1 == columns.len();
            let is_beyond_chance =
                || count_rows_above(5) > 1 || count_rows_above(1) > 3 || is_at_edge && count_rows_above(50) > 0;
            // A sample size may also include draws that no column counts.
            let is_bound = name.eq_ignore_ascii_case("n") && rows.iter().all(|(sum, counts)| 2 * counts[index] >= *sum);
            is_named && (is_sum || is_bound) && count_rows_above(1) > 0 || is_sum && is_beyond_chance()
        };
        (0..columns.len()).find(is_total).map(|index| columns[index])
    }
}

/// Why a column with this name and these sampled `values` may not hold counts. `is_leading` says that it is the first
/// column, before those that name the urns, and `has_other_counts` that two columns are not like years.
fn classify_column(name: &str, values: &[u64], is_leading: bool, has_other_counts: bool) -> Option<&'static str> {
    let words = Vec::from_iter(split_words(name));
    let has_word = |candidates: &[&str]| words.iter().any(|word| candidates.contains(&word.as_str()));
    let is_named = |candidates: &[&str]| words.len() == 1 && has_word(candidates);
    let min_index_length = if is_named(&["x", "row", "obs", "nr", "num", "number"]) || is_leading { 2 } else { 5 };
    let are_years = !values.is_empty() && values.iter().all(is_year);
    if cell::is_total_label(name) {
        Some("looks like a total, which would count each draw twice")
    } else if is_index_header(name) || values.len() >= min_index_length && is_consecutive(values) {
        Some("looks like an index, and may not hold counts")
    } else if are_years && (has_word(&["year", "yr"]) || has_other_counts && is_evenly_spaced(values)) {
        Some("looks like a year, and may not hold counts")
    } else if is_named(&["year", "quarter", "month", "week", "date", "age", "dose"]) {
        Some("looks like a covariate, and may not hold counts")
    } else if has_word(&["percent", "percentage", "pct"]) || name.contains('%') && !name.contains(char::is_numeric) {
        Some("looks like a percentage, and may not hold counts")
    } else {
        None
    }
}
