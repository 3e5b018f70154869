//! The options that say how to read a table.

use crate::Name;

/// Which columns of a table hold what. The default fits one column of draws.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// `sheet s`: the sheet of a workbook.
    pub sheet: Option<Name>,
    /// `column c`: the outcome. With several columns, each combination of their values is an outcome.
    pub column: Vec<Name>,
    /// `by a, b`: one urn for each combination of values.
    pub by: Vec<Name>,
    /// `count n`: how many draws a row stands for.
    pub count: Option<Name>,
    /// `successes y trials n`: outcomes `yes` and `no`.
    pub binomial: Option<(Name, Name)>,
    /// `wide`: one urn a row, one outcome a column.
    pub wide: bool,
    /// `cluster c`: the rows that share a value of this column are one cluster.
    pub cluster: Option<Name>,
    /// `independent`: all draws are independent, so rows are pooled and there are no clusters.
    pub independent: bool,
    /// `where site = 3, …`: only the rows that hold, in each of these columns, one of its values.
    pub filters: Vec<(Name, Name)>,
    /// `outcomes a, b`: values that are outcomes, seen or not.
    pub outcomes: Vec<Name>,
    /// `order dose = low, high`: columns, each with all its values in order. The clause may be repeated.
    pub orders: Vec<(Name, Vec<Name>)>,
    /// `missing NA, …`: values to skip like empty cells.
    pub missing: Vec<Name>,
    /// `keep NA, …`: values that mean themselves, although they look missing, misspelt or like a total.
    pub keep: Vec<Name>,
    /// `ignore_case`: values that differ only in letter case, spaces or a final full stop are the same.
    pub ignore_case: bool,
    /// `no_header`: the first row is data, and the columns are called 1, 2, ….
    pub no_header: bool,
    /// `skip_rows 2-3, "b.csv:40"`: rows that are not data, numbered from 1, in every file or in the one named.
    pub skip_rows: Vec<Name>,
    /// `delimiter ";"`: the character between cells, or `tab` or `space`.
    pub delimiter: Option<Name>,
    /// `encoding "windows-1252"`: the WHATWG label of the encoding of text without a byte-order mark.
    pub encoding: Option<Name>,
}
