//! The role of each column of one file.

use std::sync::Arc;

use eikos_text::{Error, Name, format_list};

use crate::cell;
use crate::error::{RowError, create_error, create_row_error};
use crate::header::{Header, SampleRow};
use crate::options::{Options, SkippedRows};
use crate::spelling::{canonicalize, describe_difference, fold, normalize};

pub struct Plan<'a> {
    pub options: &'a Options<'a>,
    pub file: Arc<str>,
    pub header: Header,
    pub skipped_rows: SkippedRows,
    /// The columns that rows are grouped on: those of `each` and `cluster`, those of the urn, then those of the outcome.
    pub key_columns: Vec<usize>,
    /// How many of `key_columns` name the urn.
    pub urn_key_count: usize,
    /// How many of them name the data set.
    pub group_key_count: usize,
    pub shape: Shape,
    pub filters: Vec<Filter>,
    /// The named columns that have no role.
    pub unused_columns: Vec<usize>,
    /// The numeric columns of a wide table that `outcomes` excludes.
    pub unlisted_columns: Vec<usize>,
}

/// How a row gives its draws.
pub enum Shape {
    /// It is one draw.
    Draws,
    /// This column counts them.
    Counted(usize),
    /// These columns count the successes and the trials.
    Binomial([usize; 2]),
    /// Each of these columns counts one outcome.
    Wide(Vec<usize>),
}

/// A column, with the values that select a row.
pub struct Filter {
    pub column: usize,
    values: Vec<String>,
}

impl Filter {
    /// Whether `text` is one of the values. One that may or may not be is an error.
    pub fn matches(&self, text: &str, options: &Options) -> Result<bool, RowError> {
        let identity = options.identify(text);
        if self.values.iter().any(|value| options.identify(value) == identity) {
            return Ok(true);
        } else if text == cell::UNSAVED_FORMULA && !options.is_missing(text) {
            return Err(cell::create_unsaved_formula_error());
        }
        // Folding allocates, and most values differ from the filter's in some letter or nonzero digit.
        let is_significant = |byte: &u8| byte.is_ascii_alphanumeric() && *byte != b'0';
        let get_letters = |text| str::bytes(text).filter(is_significant).map(|byte| byte.to_ascii_lowercase());
        let may_fold_alike = |value| {
            !(text.is_ascii() && str::is_ascii(value))
                || get_letters(text).eq(get_letters(value))
                || canonicalize(text) != text
        };
        match self.values.iter().find(|value| may_fold_alike(value.as_str()) && fold(text) == fold(value)) {
            Some(_) if options.is_declared(text) => Ok(false),
            Some(value) if !options.layout.ignore_case => Err(RowError::new(
                format_args!("`{text}` differs from the filter's `{value}` {}", describe_difference(text, value)),
                options.suggest_merge_or_keep(text),
            )),
            similar => Ok(similar.is_some()),
        }
    }
}

/// Rejects options that contradict each other.
fn validate_layout(options: &Options) -> Result<(), Error> {
    let layout = options.layout;
    let is_long = !layout.column.is_empty() || layout.count.is_some();
    if [is_long, layout.wide, layout.binomial.is_some()].iter().filter(|&&is_chosen| is_chosen).count() > 1 {
        let [column, count, wide, successes] = ["column", "count", "wide", "successes"].map(|o| options.suggest(o, ""));
        return Err(create_error("these options describe different shapes of table")
            .hint(format_args!("use {column} and {count}, or {wide}, or {successes}")));
    }
    if let Some(column) = layout.cluster.as_ref().filter(|_| layout.independent) {
        let [cluster, independent] = ["cluster", "independent"].map(|option| options.suggest(option, ""));
        return Err(Error::new(column.span, format_args!("{cluster} conflicts with {independent}")));
    }
    Ok(())
}

impl<'a> Plan<'a> {
    pub fn new(options: &'a Options<'a>, file: &str, header: Header) -> Result<Self, Error> {
        validate_layout(options)?;
        let mut plan = Self {
            options,
            file: file.into(),
            header,
            skipped_rows: options.get_skipped_rows(file),
            key_columns: Vec::new(),
            urn_key_count: options.layout.by.len(),
            group_key_count: 0,
            shape: Shape::Draws,
            filters: Vec::new(),
            unused_columns: Vec::new(),
            unlisted_columns: Vec::new(),
        };
        plan.assign_roles()?;
        Ok(plan)
    }

    fn assign_roles(&mut self) -> Result<(), Error> {
        let layout = self.options.layout;
        let (groups, outcomes) =
            (self.join_split_name(self.options.request.each), self.join_split_name(&layout.column));
        self.group_key_count = groups.len();
        let names = self.options.list_named_columns(&groups, &outcomes);
        let named = names.iter().map(|name| self.find_column(name)).collect::<Result<Vec<_>, _>>()?;
        let (roles, filtered) = named.split_at(named.len() - layout.filters.len());
        if let Some(name) = (0..roles.len()).find(|&i| roles[..i].contains(&roles[i])).map(|i| names[i]) {
            return Err(Error::new(name.span, format_args!("the column `{name}` is given two roles")));
        }
        self.key_columns = roles[..self.get_urn_key_offset() + layout.by.len() + outcomes.len()].to_vec();
        self.unused_columns = self.header.list_named_columns().filter(|column| !named.contains(column)).collect();
        for (&column, (_, value)) in filtered.iter().zip(&layout.filters) {
            let value = normalize(value.as_str()).into_owned();
            match self.filters.iter_mut().find(|filter| filter.column == column) {
                Some(filter) => filter.values.push(value),
                None => self.filters.push(Filter { column, values: vec![value] }),
            }
        }
        if let Some(count) = &layout.count {
            self.shape = Shape::Counted(self.find_column(count)?);
        }
        if let Some((successes, trials)) = &layout.binomial {
            self.shape = Shape::Binomial([self.find_column(successes)?, self.find_column(trials)?]);
            if layout.by.is_empty() && !self.unused_columns.is_empty() {
                self.assign_only_unused_column("by", "names the urns")?;
                self.urn_key_count = 1;
            }
        } else if layout.wide {
            self.assign_wide_columns(&named)?;
        } else if outcomes.is_empty() {
            self.assign_only_unused_column("column", "holds the outcomes")?;
        }
        Ok(())
    }

    /// Returns `names`, or the one column whose name is those with commas between.
    fn join_split_name(&self, names: &[Name]) -> Vec<Name> {
        let is_joined =
            |header: &&String| names.len() > 1 && header.split(',').map(str::trim).eq(names.iter().map(Name::as_str));
        self.header
            .names
            .iter()
            .find(is_joined)
            .map_or_else(|| names.to_vec(), |header| vec![Name::new(header, names[0].span)])
    }

    fn assign_only_unused_column(&mut self, option: &str, role: &str) -> Result<(), Error> {
        let (header, mut candidates) = (&self.header, self.unused_columns.clone());
        if candidates.len() > 1 {
            candidates.retain(|&column| !cell::is_remarks_header(&header.names[column]));
        }
        // An index or a partition labels the rows, so it is not what was drawn.
        if candidates.len() > 1 && option == "column" {
            candidates.retain(|c| !header.index_columns.contains(c) && !header.partition_columns.contains(c));
        }
        if let [column] = candidates[..] {
            self.key_columns.push(column);
            self.unused_columns.retain(|&other| other != column);
            return Ok(());
        }
        let choices = format_list(header.list_named_columns().map(|column| &header.names[column]));
        let hint = format_args!("name it with {}; the columns are {choices}", self.options.suggest(option, ""));
        Err(self.add_delimiter_hint(create_error(format_args!("which column of {} {role}?", self.file)).hint(hint)))
    }

    pub fn find_column(&self, name: &Name) -> Result<usize, Error> {
        self.header.find_column(&self.file, name).map_err(|error| match self.header.has_invalid_name {
            true => self.options.create_encoding_error().locate(&self.file, self.header.row_count),
            false => self.add_delimiter_hint(error),
        })
    }

    /// Adds the `delimiter` option to the hint, if the delimiter that was detected may be part of the values.
    fn add_delimiter_hint(&self, error: Error) -> Error {
        let header = &self.header;
        let suggestion = match header.single_column_delimiter {
            Some(delimiter) => {
                let option = self.options.suggest("delimiter", &char::from(delimiter).to_string());
                format!("if {:?} is part of the values of a single column, use {option}", char::from(header.delimiter))
            }
            None if header.is_raw_text && header.names.len() == 1 && self.options.delimiter.is_none() => {
                format!("if the file has several columns, name their {}", self.options.suggest("delimiter", ""))
            }
            None => return error,
        };
        let hint = error.hint.as_ref().map_or(suggestion.clone(), |hint| format!("{hint}\n{suggestion}"));
        error.hint(hint)
    }

    pub fn locate_error(&self, error: RowError, row: u64) -> Error {
        if !error.is_skippable {
            return error.locate(&self.file, row);
        }
        let option = self.options.suggest_skip_rows(&self.file, row, row);
        let hint = format!("{}\nif this row is not data, {option} skips it", error.hint);
        let error = error.locate(&self.file, row).hint(hint);
        if self.header.single_column_delimiter.is_some() && self.header.names.len() == 1 {
            self.add_delimiter_hint(error)
        } else {
            error
        }
    }

    pub fn create_header_error(&self, message: impl std::fmt::Display) -> Error {
        create_row_error(&self.file, self.header.row_count, message)
    }

    /// The position in `key_columns` of the first column that names the urn.
    pub fn get_urn_key_offset(&self) -> usize {
        self.group_key_count + usize::from(self.options.layout.cluster.is_some())
    }

    pub fn get_count_columns(&self) -> &[usize] {
        match &self.shape {
            Shape::Draws => &[],
            Shape::Counted(column) => std::slice::from_ref(column),
            Shape::Binomial(columns) => columns,
            Shape::Wide(columns) => columns,
        }
    }

    pub fn get_column_names(&self, columns: &[usize]) -> impl Iterator<Item = &str> {
        columns.iter().map(|&column| self.header.names[column].as_str())
    }

    /// Whether each row is an urn that is named by its number.
    pub fn has_numbered_urns(&self) -> bool {
        matches!(self.shape, Shape::Binomial(_)) && self.urn_key_count == 0 && self.options.layout.cluster.is_none()
    }

    /// Whether each row is a cluster of its own.
    pub fn has_row_clusters(&self) -> bool {
        let layout = self.options.layout;
        matches!(self.shape, Shape::Binomial(_) | Shape::Wide(_)) && layout.cluster.is_none() && !layout.independent
    }

    /// Whether the filters select a sampled row, and none of its key cells is missing.
    pub fn is_counted(&self, row: &SampleRow) -> bool {
        self.filters.iter().all(|filter| filter.matches(row.get_cell(filter.column), self.options).unwrap_or(false))
            && self.key_columns.iter().all(|&column| !self.options.is_missing(row.get_cell(column)))
    }
}
