//! Tables and their clauses.

use std::fmt::{self, Display, Formatter};

use super::{format_optional, format_quoted, join_with_commas};
use crate::Table;

impl Display for Table {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let layout = &self.layout;
        write!(f, "{}{}", format_quoted(&self.path), format_optional(" sheet ", layout.sheet.as_ref()))?;
        let lists = [&layout.column, &layout.by, &layout.outcomes, &layout.missing, &layout.keep, &layout.skip_rows];
        for (word, names) in
            [" column ", " by ", " outcomes ", " missing ", " keep ", " skip_rows "].into_iter().zip(lists)
        {
            format_optional(word, (!names.is_empty()).then(|| join_with_commas(names))).fmt(f)?;
        }
        format_optional(" count ", layout.count.as_ref()).fmt(f)?;
        if let Some((successes, trials)) = &layout.binomial {
            write!(f, " successes {successes} trials {trials}")?;
        }
        format_optional(" cluster ", layout.cluster.as_ref()).fmt(f)?;
        format_optional(" delimiter ", layout.delimiter.as_ref()).fmt(f)?;
        format_optional(" encoding ", layout.encoding.as_ref()).fmt(f)?;
        layout
            .orders
            .iter()
            .try_for_each(|(column, values)| write!(f, " order {column} = {}", join_with_commas(values)))?;
        let filters = layout.filters.iter().map(|(column, value)| format!("{column} = {value}"));
        format_optional(" where ", (!layout.filters.is_empty()).then(|| join_with_commas(filters))).fmt(f)?;
        let flags = [
            (" wide", layout.wide),
            (" independent", layout.independent),
            (" ignore_case", layout.ignore_case),
            (" no_header", layout.no_header),
        ];
        flags.iter().filter(|flag| flag.1).try_for_each(|flag| f.write_str(flag.0))
    }
}
