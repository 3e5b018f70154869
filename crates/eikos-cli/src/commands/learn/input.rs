//! The input tables of `eikos learn`, and the options that say how to read them.

use std::path::{Path, PathBuf};

use eikos::analysis::Analysis;
use eikos::syntax::{Layout, Name};
use eikos::table::{Request, Suggestion};

use crate::failure::Failure;
use crate::output::{PLOT, PROOF, REPORT, check_destinations};
use crate::progress::Progress;

const TABLE: &str = "Reading the table";

#[derive(clap::Args)]
pub struct InputArgs {
    /// Tables of draws or counts (CSV, .xlsx, .parquet or a directory of Parquet parts), which are added up; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The sheet of a workbook [default: the only one that holds anything]
    #[arg(long, help_heading = TABLE)]
    sheet: Option<String>,
    /// The column of outcomes, or several to cross [default: the only unused one]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = TABLE)]
    column: Vec<String>,
    /// The column that says how many draws each row stands for
    #[arg(long, value_name = "COLUMN", help_heading = TABLE)]
    count: Option<String>,
    /// One urn for each value of these columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = TABLE)]
    by: Vec<String>,
    /// One urn a row, and one outcome a column
    #[arg(long, help_heading = TABLE)]
    wide: bool,
    /// The column that counts the outcome `yes`
    #[arg(long, value_name = "COLUMN", requires = "trials", help_heading = TABLE)]
    successes: Option<String>,
    /// The column that counts `yes` and `no` together
    #[arg(long, value_name = "COLUMN", requires = "successes", help_heading = TABLE)]
    trials: Option<String>,
    /// Rows that share a value of this column are one cluster, such as a litter or a site
    #[arg(long, value_name = "COLUMN", help_heading = TABLE)]
    cluster: Option<String>,
    /// Pool the rows of each urn as independent draws, however much they differ
    #[arg(long, conflicts_with = "cluster", help_heading = TABLE)]
    independent: bool,
    /// Only the rows with this value
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = parse_filter, help_heading = TABLE)]
    filters: Vec<(Name, Name)>,
    /// Answer apart for each value of these columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = TABLE)]
    pub each: Vec<String>,
    /// Outcomes that may not have been seen; a full list also sets their order
    #[arg(long, value_parser = parse_list, allow_hyphen_values = true, help_heading = TABLE)]
    outcomes: Vec<NameList>,
    /// The order of a column's values, lowest first, as `increasing` and `dominates` need
    #[arg(long, value_name = "COLUMN=A,B,C", value_parser = parse_order, help_heading = TABLE)]
    order: Vec<(Name, Vec<Name>)>,
    /// Skip this value like an empty cell
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = TABLE)]
    missing: Vec<String>,
    /// Take this value as it is, although it looks missing, misspelt or like a total
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = TABLE)]
    keep: Vec<String>,
    /// Merge values that differ only in letter case, spaces or a final full stop
    #[arg(long, help_heading = TABLE)]
    ignore_case: bool,
    /// The first row is data; call the columns 1, 2, …
    #[arg(long, help_heading = TABLE)]
    no_header: bool,
    /// Rows that are not data, counted from 1, as in 2-3,40; FILE:40 is in one file only
    #[arg(long, value_name = "ROWS", value_parser = parse_list, help_heading = TABLE)]
    skip_rows: Vec<NameList>,
    /// The character between cells, or `tab` or `space` [default: detected]
    #[arg(long, value_name = "CHARACTER", help_heading = TABLE)]
    delimiter: Option<String>,
    /// The encoding of text files, such as windows-1252 [default: UTF-8, or UTF-16 with a byte-order mark]
    #[arg(long, value_name = "LABEL", help_heading = TABLE)]
    encoding: Option<String>,
}

/// The value of one option. The alias keeps clap from taking each name for a value.
type NameList = Vec<Name>;

/// Parses a CSV record, so that a name with a comma can be quoted.
fn parse_list(text: &str) -> Result<NameList, csv::Error> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let records = reader.records().collect::<Result<Vec<_>, _>>()?;
    Ok(records.iter().flatten().map(str::trim).filter(|name| !name.is_empty()).map(Name::from).collect())
}

fn parse_order(text: &str) -> Result<(Name, Vec<Name>), &'static str> {
    let order =
        text.split_once('=').and_then(|(column, values)| Some((column.trim().into(), parse_list(values).ok()?)));
    order.filter(|order| !order.1.is_empty()).ok_or("write a column, `=` and its values, as in dose=low,medium,high")
}

/// A suggestion as a command-line option, quoted for a POSIX shell.
fn format_option(&Suggestion { option, column, value }: &Suggestion) -> String {
    let is_list = matches!(option, "outcomes" | "skip_rows");
    let value = match column {
        Some(column) => format!("{column}=FIRST,SECOND,…"),
        None if is_list && value.contains([',', '"']) => format!("\"{}\"", value.replace('"', "\"\"")),
        None => value.to_owned(),
    };
    let is_plain = !value.starts_with('-') && value.chars().all(|c| c.is_alphanumeric() || "_-.,:/=…".contains(c));
    match option.replace('_', "-") {
        option if value.is_empty() => format!("--{option}"),
        option if is_plain => format!("--{option} {value}"),
        option => format!("--{option}='{}'", value.replace('\'', r"'\''")),
    }
}

fn parse_filter(text: &str) -> Result<(Name, Name), &'static str> {
    let (column, value) = text.split_once('=').ok_or("write a column, `=` and a value, as in site=3")?;
    Ok((column.trim().into(), value.trim().into()))
}

impl InputArgs {
    pub fn to_layout(&self) -> Layout {
        let to_name = |text: &String| Name::from(text.trim());
        let to_names = |texts: &[String]| texts.iter().filter(|text| !text.trim().is_empty()).map(to_name).collect();
        Layout {
            sheet: self.sheet.as_ref().map(to_name),
            column: to_names(&self.column),
            by: to_names(&self.by),
            count: self.count.as_ref().map(to_name),
            binomial: self.successes.as_ref().map(to_name).zip(self.trials.as_ref().map(to_name)),
            wide: self.wide,
            cluster: self.cluster.as_ref().map(to_name),
            independent: self.independent,
            filters: self.filters.clone(),
            outcomes: self.outcomes.concat(),
            orders: self.order.clone(),
            missing: to_names(&self.missing),
            keep: to_names(&self.keep),
            ignore_case: self.ignore_case,
            no_header: self.no_header,
            skip_rows: self.skip_rows.concat(),
            delimiter: self.delimiter.as_deref().map(Name::from),
            encoding: self.encoding.as_ref().map(to_name),
        }
    }

    /// Reads the tables into an analysis with no questions yet, under the processing tree in the file `model`.
    pub fn read_tables(&self, model: Option<&Path>) -> Result<Analysis, Failure> {
        let get_plain_length = |path: &PathBuf| {
            let is_plain = !eikos::files::has_extension(path, &["gz", "xlsx", "xlsm"]);
            path.metadata().ok().filter(|file| file.is_file() && is_plain).map(|file| file.len())
        };
        let progress = Progress::for_bytes(self.files.iter().map(get_plain_length).sum());
        let (layout, each) = (self.to_layout(), Vec::from_iter(self.each.iter().map(|text| Name::from(text.trim()))));
        let request = Request {
            layout: &layout,
            each: &each,
            format_suggestion: format_option,
            progress: &|bytes| progress.advance(bytes),
        };
        if let Some(model) = model {
            return Analysis::from_equations(model, &self.files, &request).map_err(Failure::from_error_with_hint);
        }
        let counts = request.read(&self.files).map_err(Failure::from_error_with_hint)?;
        Analysis::from_table(counts, &request).map_err(Failure::from_error_with_hint)
    }
}

impl super::Args {
    /// Rejects a report or a plot that could not be written, or would destroy data.
    pub fn check_destinations(&self) -> Result<(), Failure> {
        // A formula names its table in quotes. Other quoted names do no harm here.
        let formulas = self.given.iter().chain(&self.ask);
        let tables = formulas.flat_map(|formula| formula.split(['"', '“', '”']).skip(1).step_by(2)).map(PathBuf::from);
        let outputs = self.report.iter().map(|path| (path, REPORT)).chain(self.plot.iter().map(|path| (path, PLOT)));
        let outputs = outputs.chain(self.proof.iter().map(|path| (path, PROOF)));
        check_destinations(outputs, &Vec::from_iter(tables.chain(self.input.files.iter().chain(&self.model).cloned())))
    }
}
