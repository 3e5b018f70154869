//! Checks that aggregated tables are not counted twice, nor read as single draws.

use eikos_text::Error;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cell::{self, split_words};
use crate::counts::Label;
use crate::error::create_row_error;
use crate::header::SampleRow;
use crate::options::Options;
use crate::plan::{Plan, Shape};
use crate::tally::Tally;
use crate::wide::{is_consecutive, is_index_header};

/// The unused columns of a table of draws that may hold counts: whole numbers, other than row numbers.
pub fn find_possible_count_columns(plan: &Plan) -> Vec<usize> {
    let may_hold_counts = |&column: &usize| {
        let is_index = |values: &[u64]| values.len() > 3 && is_consecutive(values);
        plan.header.sample_counts(column).is_some_and(|values| !is_index(&values))
            && !plan.options.is_kept(&plan.header.names[column])
    };
    plan.unused_columns.iter().copied().filter(|_| matches!(plan.shape, Shape::Draws)).filter(may_hold_counts).collect()
}

/// Rejects a frequency table that is about to be read as one draw a row: no two of its rows have the same labels, and
/// a column of whole numbers is named like a count or is all that accompanies labels in words.
pub fn check_unused_counts(plan: &Plan, tally: &Tally) -> Result<(), Error> {
    let (header, unused) = (&plan.header, &plan.unused_columns);
    let are_distinct = |columns: &[usize]| {
        let labels = header.sample.iter().map(|row| Vec::from_iter(columns.iter().map(|&column| row.get_cell(column))));
        FxHashSet::from_iter(labels).len() == header.sample.len()
    };
    let has_unique_keys = || tally.keys.iter().all(|key| key.row_count == 1);
    let is_frequency = |&column: &usize| {
        let name = &header.names[column];
        let is_named =
            matches!(&*name.to_lowercase(), "n" | "count" | "counts" | "freq" | "frequency" | "count_star()");
        if !is_named {
            // Numbers that each occur once are measurements, and so may the column be.
            let has_words = plan.key_columns.last().is_some_and(|&outcome| header.holds_words(outcome));
            return unused.len() == 1
                && tally.keys.len() > 2
                && has_words
                && !is_index_header(name)
                && has_unique_keys();
        }
        let others = Vec::from_iter(header.list_named_columns().filter(|&other| other != column));
        // With an identifier, rows are distinct whether or not they are aggregated.
        let has_identifier = || unused.iter().any(|&other| other != column && are_distinct(&[other]));
        let is_indicator = header.sample_counts(column).into_iter().flatten().all(|count| count <= 1);
        header.sample.len() > 1 && !is_indicator && (has_unique_keys() || are_distinct(&others) && !has_identifier())
    };
    let Some(column) = find_possible_count_columns(plan).into_iter().find(is_frequency) else { return Ok(()) };
    let [count, keep] = ["count", "keep"].map(|option| plan.options.suggest(option, &header.names[column]));
    let message = format_args!("the column `{}` may hold the number of draws in each row", header.names[column]);
    Err(plan.create_header_error(message).hint(format_args!("{count} uses it, and {keep} takes each row as one draw")))
}

/// Rejects adding up rows of a wide table that a column of words may distinguish.
pub fn check_pooled_rows(plan: &Plan, tally: &Tally) -> Result<(), Error> {
    let layout = plan.options.layout;
    let is_implicit = layout.wide && layout.by.is_empty() && layout.cluster.is_none();
    let repeated = tally.keys.iter().filter(|_| is_implicit).find(|key| key.row_count > 1);
    let Some((key, column)) = repeated.zip(plan.get_column_names(&plan.unused_columns).next()) else { return Ok(()) };
    let message = format_args!("this row's urn occurs again, and the column `{column}` may distinguish the two");
    let hint = format_args!("name the columns of the urns with {}", plan.options.suggest("by", ""));
    Err(create_row_error(&plan.file, key.first_row, message).hint(hint))
}

/// Rejects a sampled row of counts that an unused column labels as a total, and that is the sum of other rows.
pub fn check_subtotal_rows(plan: &Plan, rows: &[SampleRow]) -> Result<(), Error> {
    let sum_counts = |row: &SampleRow| -> u128 {
        let parse = |&column| cell::parse_count(row.get_cell(column), plan.header.delimiter).map_or(0, u128::from);
        plan.get_count_columns().iter().map(parse).sum()
    };
    for &column in plan.unused_columns.iter().filter(|_| !matches!(plan.shape, Shape::Draws)) {
        let is_total = |row: &SampleRow| cell::is_total_label(row.get_cell(column));
        for total in rows.iter().filter(|row| is_total(row) && plan.is_counted(row)) {
            let sum_matching_rows = |columns: &[usize]| -> u128 {
                let matches =
                    |row: &SampleRow| columns.iter().all(|&c| c == column || row.get_cell(c) == total.get_cell(c));
                rows.iter().filter(|row| !is_total(row) && plan.is_counted(row) && matches(row)).map(sum_counts).sum()
            };
            let (label, sum) = (total.get_cell(column), sum_counts(total));
            let all_labels = [&plan.key_columns[..], &plan.unused_columns].concat();
            let is_sum =
                sum > 5 && [&plan.key_columns, &all_labels].iter().any(|labels| sum_matching_rows(labels) == sum);
            if is_sum && !plan.options.is_declared(label) {
                let (name, options) = (&plan.header.names[column], plan.options);
                let message =
                    format_args!("`{label}` in the column `{name}` is a total, which would count each draw twice");
                let (filter, keep) = (options.suggest("where", ""), options.suggest("keep", label));
                let skip = options.suggest_skip_rows(&plan.file, total.row, total.row);
                let hint =
                    format_args!("select the rows with {filter}, or skip this one with {skip}; {keep} counts it");
                return Err(create_row_error(&plan.file, total.row, message).hint(hint));
            }
        }
    }
    Ok(())
}

/// Rejects a label whose counts are the sums of those of the other `labels`, whatever it is called.
///
/// Each of `cells` is a count with its coordinates, of which the one at `axis` indexes `labels`.
pub fn check_margin(
    cells: &[(Vec<usize>, u64)],
    axis: usize,
    labels: &[Label],
    options: &Options,
) -> Result<(), Error> {
    if labels.len() < 3 {
        return Ok(());
    }
    let mut sums = FxHashMap::<_, u128>::default();
    let nonzero =
        || cells.iter().filter(|cell| cell.1 > 0).map(|(at, count)| ((&at[..axis], &at[axis + 1..]), at[axis], *count));
    nonzero().for_each(|(line, _, count)| *sums.entry(line).or_default() += u128::from(count));
    // For each label: the number of lines in which it is the sum of the others, and of those with a count above 5.
    let mut equalities = vec![(0, 0); labels.len()];
    for (_, index, count) in nonzero().filter(|(line, _, count)| sums[line] == 2 * u128::from(*count)) {
        equalities[index] = (equalities[index].0 + 1, equalities[index].1 + usize::from(count > 5));
    }
    for (index, (label, (line_count, large_count))) in labels.iter().zip(equalities).enumerate() {
        // Two equalities may be chance, as when a control group is as large as all the others together.
        let is_at_edge = index + 1 == labels.len() || index == 0 && options.layout.wide;
        let is_named = split_words(&label.name).any(|word| cell::is_total_label(&word));
        let required_count = if is_named {
            1
        } else if is_at_edge {
            2
        } else {
            3
        };
        let is_exempt = || options.is_declared(&label.name) || label.name.parse::<f64>().is_ok();
        if line_count == sums.len() && large_count >= required_count && !is_exempt() {
            let message =
                format_args!("`{}` is the total of the others, which would count each draw twice", label.name);
            return Err(label.create_error(message).hint(options.suggest_missing_or_keep(&label.name)));
        }
    }
    Ok(())
}
