//! The distinct values of a column: their spellings, their ambiguities and their order.

use std::sync::Arc;

use eikos_text::Error;
use rustc_hash::FxHashMap;

use crate::cell;
use crate::counts::Label;
use crate::header::Categories;
use crate::options::Options;
use crate::order::sort_names;
use crate::spelling::{describe_difference, fold};

/// Labels in order of appearance.
#[derive(Default)]
pub struct Labels {
    pub list: Vec<Label>,
    /// The name of their column, unless they are the headers of several.
    pub column_name: Option<String>,
    /// The values of the column's `order` option.
    pub explicit_order: Option<Vec<String>>,
    /// The distinct category lists that the files declare for the column.
    pub categories: Vec<Categories>,
    by_identity: FxHashMap<String, usize>,
    by_folded: FxHashMap<String, usize>,
}

/// The sorted position of each label.
pub struct Ranking {
    pub ranks: Vec<usize>,
    /// Whether the user, the file or numbers in the labels state this order.
    pub is_stated: bool,
}

/// The position of each index in `sorted_indices`.
pub fn invert_permutation(sorted_indices: &[usize]) -> Vec<usize> {
    let mut ranks = vec![0; sorted_indices.len()];
    sorted_indices.iter().enumerate().for_each(|(rank, &index)| ranks[index] = rank);
    ranks
}

fn create_marker_error(label: &Label, options: &Options) -> Error {
    let name = &label.name;
    if name == cell::UNSAVED_FORMULA {
        let error = cell::create_unsaved_formula_error();
        let hint = format_args!("{}; or {} leaves it out", error.hint, options.suggest("missing", name));
        return label.create_error(&error.message).hint(hint);
    }
    let error = label.create_error(format_args!("`{name}` may mark a missing value, or be a value like any other"));
    error.hint(options.suggest_missing_or_keep(name))
}

impl Labels {
    /// The index of a value. `validate` may reject a new one, unless the user has declared it.
    pub fn intern(
        &mut self,
        options: &Options,
        (text, file, row): (&str, &Arc<str>, u64),
        validate: impl FnOnce() -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let identity = options.identify(text);
        if let Some(&index) = self.by_identity.get(&*identity) {
            // The name must not depend on the order of the files: the shortest spelling wins, then lower case.
            let name = &mut self.list[index].name;
            let is_preferred = (text.len(), name.as_str()) < (name.len(), text);
            if is_preferred && !options.is_declared(name) && options.identify(name) == identity {
                *name = text.to_owned();
            }
            return Ok(index);
        }
        let is_declared = options.is_declared(text);
        let label = Label { name: if is_declared { &identity } else { text }.to_owned(), file: file.clone(), row };
        if !is_declared {
            // Whether `-` is a marker depends on the other values; see `check_minus_sign`.
            if cell::is_missing_marker(text) && !matches!(text, "-" | "--") {
                return Err(create_marker_error(&label, options));
            }
            validate()?;
        }
        let index = self.insert(label, is_declared, options)?;
        self.by_identity.insert(identity.into_owned(), index);
        Ok(index)
    }

    /// Appends a label, or merges it with one that has the same fold.
    fn insert(&mut self, label: Label, is_declared: bool, options: &Options) -> Result<usize, Error> {
        let index = *self.by_folded.entry(fold(&label.name)).or_insert(self.list.len());
        if let Some(Label { name, row, .. }) = self.list.get(index) {
            if options.layout.ignore_case && !(is_declared && options.is_declared(name)) {
                return Ok(index);
            } else if !is_declared && !options.is_kept(name) {
                let (text, location) = (&label.name, if *row == 0 { String::new() } else { format!(" (row {row})") });
                let message =
                    format_args!("`{text}` differs from `{name}`{location} {}", describe_difference(text, name));
                return Err(label.create_error(message).hint(options.suggest_merge_or_keep(text)));
            }
        }
        self.list.push(label);
        Ok(self.list.len() - 1)
    }

    /// Rejects `-` as a possible marker of missing values, unless `+` is a value too.
    pub fn check_minus_sign(&self, options: &Options) -> Result<(), Error> {
        let has_plus = || self.list.iter().any(|label| label.name.bytes().all(|byte| byte == b'+'));
        match self.list.iter().find(|label| matches!(&*label.name, "-" | "--") && !options.is_declared(&label.name)) {
            Some(label) if !has_plus() => Err(create_marker_error(label, options)),
            _ => Ok(()),
        }
    }

    /// Adds the declared categories that no row holds.
    pub fn add_unseen_categories(&mut self, options: &Options, file: &Arc<str>) {
        let values = Vec::from_iter(self.categories.iter().flat_map(|categories| categories.values.clone()));
        for value in values.iter().filter(|value| !options.is_missing(value) && !cell::is_missing_marker(value)) {
            if self.find(value, options).is_none() && !self.by_folded.contains_key(&fold(value)) {
                self.by_identity.insert(options.identify(value).into_owned(), self.list.len());
                self.list.push(Label { name: value.clone(), file: file.clone(), row: 0 });
            }
        }
    }

    fn find(&self, value: &str, options: &Options) -> Option<usize> {
        let find_folded = || self.by_folded.get(&fold(value)).filter(|_| options.layout.ignore_case);
        self.by_identity.get(&*options.identify(value)).or_else(find_folded).copied()
    }

    /// The indices of the labels in the order of `values`, or else a label that `values` omits.
    fn sort_by_list(&self, values: &[String], options: &Options) -> Result<Vec<usize>, &Label> {
        let mut is_listed = vec![false; self.list.len()];
        let indices = values.iter().filter_map(|value| self.find(value, options));
        let indices = indices.filter(|&index| !std::mem::replace(&mut is_listed[index], true)).collect();
        is_listed.iter().position(|is_listed| !is_listed).map_or(Ok(indices), |index| Err(&self.list[index]))
    }

    /// The order of the files' ordered categories, if one list has every label and no other contradicts it.
    fn sort_by_categories(&self, options: &Options) -> Option<Vec<usize>> {
        let lists = || self.categories.iter().filter(|list| list.is_ordered).map(|list| &list.values);
        let indices = lists().find_map(|values| self.sort_by_list(values, options).ok())?;
        let ranks = invert_permutation(&indices);
        let agrees =
            |values: &Vec<String>| values.iter().filter_map(|v| self.find(v, options)).is_sorted_by_key(|i| ranks[i]);
        lists().all(agrees).then_some(indices)
    }

    /// Ranks the labels by the first that applies: `order`, `listed` if it has them all, the files' categories, or
    /// their names.
    pub fn rank(&self, listed: &[String], options: &Options) -> Result<Ranking, Error> {
        let stated = match &self.explicit_order {
            Some(values) => Some(self.sort_by_list(values, options).map_err(|label| {
                let column = self.column_name.as_deref().unwrap_or_default();
                let error =
                    label.create_error(format_args!("the order of the column `{column}` omits `{}`", label.name));
                error.hint(format_args!("list every value in {}", options.suggest_order(column)))
            })?),
            None => self.sort_by_list(listed, options).ok().or_else(|| self.sort_by_categories(options)),
        };
        let sort_by_name = || sort_names(&Vec::from_iter(self.list.iter().map(|label| label.name.as_str())));
        let (indices, is_stated) = stated.map_or_else(sort_by_name, |indices| (indices, true));
        Ok(Ranking { ranks: invert_permutation(&indices), is_stated })
    }
}
