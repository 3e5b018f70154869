//! The counts of a processing tree's categories, from the `.mdt` files of multiTree and MPTinR.

use std::collections::BTreeMap;

use eikos_syntax::Error;

use super::ProcessingTree;
use super::tree::create_line_error;
use crate::analysis::DataSet;

impl ProcessingTree {
    /// Parses data sets, each a title, lines of a category and its count, and then `===`. Errors call the `text` by the
    /// name `file`.
    ///
    /// # Errors
    ///
    /// If a line is malformed, or a data set has an unknown category, lacks one or repeats one.
    pub fn parse_data_sets(&self, file: &str, text: &str) -> Result<Vec<DataSet>, Error> {
        let lines: Vec<_> = text.lines().map(str::trim).zip(1..).filter(|line| !line.0.is_empty()).collect();
        let blocks = lines.split(|line| line.0.starts_with("==")).filter(|block| !block.is_empty());
        let data_sets = blocks.map(|block| self.parse_data_set(file, block)).collect::<Result<Vec<_>, _>>()?;
        if data_sets.is_empty() { Err(create_line_error(file, 1, "there is no data set")) } else { Ok(data_sets) }
    }

    fn parse_data_set(&self, file: &str, lines: &[(&str, usize)]) -> Result<DataSet, Error> {
        let (mut counts, (title, title_line)) = (BTreeMap::new(), lines[0]);
        for &(text, line) in &lines[1..] {
            let create_error = |message: String| create_line_error(file, line, message);
            let [category, count] = Vec::from_iter(text.split_whitespace().take(3))[..] else {
                return Err(create_error("expected a category and its count, or `===`".into()));
            };
            let whole =
                count.split_once('.').filter(|parts| parts.1.len() != 3 && parts.1.bytes().all(|digit| digit == b'0'));
            let value = whole.map_or(count, |parts| parts.0).parse::<u64>();
            let value = value.map_err(|_| create_error(format!("the count `{count}` is not a whole number")))?;
            if counts.insert(self.find_category(None, category).map_err(create_error)?, value).is_some() {
                return Err(
                    create_error(format!("the category `{category}` is repeated")).hint("end each data set with `===`")
                );
            }
        }
        let categories = self.trees().iter().flat_map(|tree| &tree.outcomes);
        if let Some((_, absent)) = categories.enumerate().find(|(index, _)| !counts.contains_key(index)) {
            let error =
                create_line_error(file, title_line, format_args!("the data set `{title}` has no count of `{absent}`"));
            return Err(error.hint("the first line of a data set is its title"));
        }
        Ok(DataSet { name: Some(title.into()), counts: counts.into_iter().collect(), ..DataSet::default() })
    }
}
