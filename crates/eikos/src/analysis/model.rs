//! An analysis under a processing tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use eikos_syntax::{Error, Formula, FormulaKind, Span};

use super::{Analysis, DataSet, Input, ParametricModel, Source};
use crate::files;
use crate::table::{Counts, Group, Layout, Note, ProcessingTree, Request, read_source};

/// Returns the data sets of `counts`, with each urn taken as the tree of its name, or else as a part of the sample.
fn assign_categories(tree: &ProcessingTree, counts: &Counts, is_pooled: bool) -> Result<Vec<DataSet>, Error> {
    let is_tree = |name: &&str| tree.trees().iter().any(|urn| urn.name.as_deref() == Some(name));
    let convert = |group: &Group| {
        let (mut sums, mut first_part) = (BTreeMap::<usize, u64>::new(), None);
        for &(index, count) in group.counts.iter().filter(|entry| entry.1 > 0) {
            let (urn, label) =
                (counts.urns.get(index / counts.outcomes.len()), &counts.outcomes[index % counts.outcomes.len()]);
            let name = urn.map(|urn| urn.name.as_str()).filter(is_tree);
            let has_other_part = name.is_none() && *first_part.get_or_insert(urn) != urn;
            if !is_pooled && (has_other_part || group.clusters.is_some()) {
                let error = urn.unwrap_or(label).create_error("the table has several rows or groups for one tree");
                return Err(error.hint("analyse each with `--each COLUMN`, or pool them with `--independent`"));
            }
            let sum = sums
                .entry(tree.find_category(name, &label.name).map_err(|cause| label.create_error(cause))?)
                .or_default();
            *sum = sum.checked_add(count).ok_or_else(|| label.create_error("the sum of the counts exceeds 2⁶⁴ − 1"))?;
        }
        Ok(DataSet { name: group.name.clone(), counts: sums.into_iter().collect(), ..DataSet::default() })
    };
    counts.groups.iter().map(convert).collect()
}

/// A category without a count beside a column that is no category is most likely a misspelling.
fn check_skipped_columns(counts: &Counts) -> Result<(), Error> {
    let entries = counts.groups.iter().flat_map(|group| &group.counts).filter(|entry| entry.1 > 0);
    let seen = BTreeSet::from_iter(entries.map(|entry| entry.0 % counts.outcomes.len()));
    let unseen =
        (0..counts.outcomes.len()).find(|outcome| !seen.contains(outcome)).map(|outcome| &counts.outcomes[outcome]);
    let skipped = counts
        .notes
        .iter()
        .find_map(|note| if let Note::UnlistedColumns(columns) = note { columns.first() } else { None });
    unseen.zip(skipped).map_or(Ok(()), |(category, column)| {
        let message =
            format!("the category `{}` has no count, and the column `{column}` is no category", category.name);
        Err(category.create_error(message).hint("correct its header, or leave it out with `--missing`"))
    })
}

impl Analysis {
    /// An analysis that tests the processing tree in the file `equations`, assumes it, and estimates its parameters.
    ///
    /// The `paths` are `.mdt` files, whose data sets are analysed apart, or tables that `request` reads. If that names no
    /// shape, a table has a column for each category.
    ///
    /// # Errors
    /// If a file cannot be read or is malformed, or the data have a category that the model lacks.
    pub fn from_equations(equations: &Path, paths: &[impl AsRef<Path>], request: &Request) -> Result<Self, Error> {
        let (tree, paths) = (ProcessingTree::read(equations)?, Vec::from_iter(paths.iter().map(AsRef::as_ref)));
        let (mut data_sets, mut table) = (Vec::new(), None);
        if paths.iter().all(|path| files::has_extension(path, &["mdt"])) {
            if *request.layout != Layout::default() {
                return Err(Error::new(Span::default(), "the options of a table do not apply to an .mdt file"));
            }
            for path in paths {
                data_sets.extend(tree.parse_data_sets(&files::get_display_name(path), &read_source(path)?)?);
            }
            if let [only] = &mut data_sets[..] {
                only.name = None;
            }
        } else {
            let mut layout = request.layout.clone();
            layout.wide |= layout.column.is_empty() && layout.count.is_none() && layout.binomial.is_none();
            if layout.wide && layout.outcomes.is_empty() {
                let categories = BTreeSet::from_iter(tree.trees().iter().flat_map(|urn| &urn.outcomes));
                layout.outcomes = categories.into_iter().map(|category| category.as_str().into()).collect();
            }
            let mut counts = Request { layout: &layout, ..*request }.read(&paths)?;
            check_skipped_columns(&counts)?;
            data_sets = assign_categories(&tree, &counts, layout.independent)?;
            // The urns are the trees, so only the notes on reading the table still apply.
            (counts.groups, counts.urns, counts.urn_variables, counts.outcome_variables) = Default::default();
            table = Some(counts);
        }
        let value =
            Formula { kind: FormulaKind::Equations((*equations.to_string_lossy()).into()), span: Span::default() };
        let formula = Source { input: Input::Assumption, text: value.to_string(), value };
        let model = ParametricModel { formula, parameters: tree.parameters().to_vec(), rank: tree.rank() };
        Ok(Self { model: Some(model), table, ..Self::new(tree.trees().to_vec(), data_sets) })
    }
}
