//! One sheet of an Excel workbook, as the CSV text that has the same rows.

mod archive;
mod cells;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use eikos_text::{Error, Name, format_list};

use self::archive::ArchiveInfo;
use self::cells::Cells;
use crate::error::{create_error, create_read_error, create_row_error};
use crate::files;
use crate::header::Header;
use crate::options::Options;
use crate::plan::Plan;
use crate::spelling::is_same_name;
use crate::text::find_header;

type Workbook = Xlsx<BufReader<File>>;

pub struct Sheet {
    pub text: Vec<u8>,
    pub header: Header,
    pub data_offset: usize,
    pub structure: Structure,
}

/// What a sheet says that its text does not. Cells are given as their row from 1 and their column in the text.
pub struct Structure {
    /// The cells that hold a copy of a merged cell's value.
    merged_cells: Vec<(u64, usize)>,
    /// The cells whose formula sums the column above them.
    sum_cells: Vec<(u64, usize)>,
    /// The number of declared totals rows, which the text omits.
    pub totals_row_count: usize,
}

impl Sheet {
    /// Reads the sheet that `options` names, or else the only visible one that is not empty. `hint` is for the error if
    /// there are several.
    pub fn read(path: &Path, options: &Options, hint: &str) -> Result<Self, Error> {
        let file = &files::get_display_name(path);
        let describe = |cause| describe_error(file, cause);
        let source = || files::open_file(path).map(BufReader::new).map_err(create_error);
        let info = match ArchiveInfo::read(source()?) {
            // An encrypted workbook is no ZIP archive, and calamine recognizes it.
            Err(XlsxError::Zip(cause)) => {
                let is_encrypted = matches!(Xlsx::new(source()?), Err(XlsxError::Password));
                Err(if is_encrypted { XlsxError::Password } else { XlsxError::Zip(cause) })
            }
            result => result,
        };
        let info = info.map_err(describe)?;
        let mut book = Xlsx::new(source()?).map_err(describe)?;
        let name = choose_sheet(&mut book, file, options.layout.sheet.as_ref(), hint)?;
        let mut cells = Cells::read(&mut book, &name, info.needs_recalculation).map_err(describe)?;
        let totals = info.find_totals_rows(&mut book, &name).map_err(describe)?;
        cells.remove(&totals);
        // Finding merges takes another pass, and a sheet without gaps has none.
        let merges =
            if cells.has_gaps() { book.merge_cells_by_sheet_name(&name).map_err(describe)? } else { Vec::new() };
        let mut merged_cells = cells.fill_down(&merges).map_err(describe)?;
        let mut text = cells.write_csv().map_err(describe)?;
        let (mut header, mut data_offset) = find_header(file, &text, Some(b','), options)?;
        // A title or a header that is merged across columns stays one cell, so only the data are filled across.
        let is_data = |merge: &Dimensions| u64::from(merge.start.0) >= header.row_count;
        let copies = cells.fill_across(&Vec::from_iter(merges.into_iter().filter(is_data))).map_err(describe)?;
        if !copies.is_empty() {
            merged_cells.extend(copies);
            text = cells.write_csv().map_err(describe)?;
            (header, data_offset) = find_header(file, &text, Some(b','), options)?;
        }
        header.is_raw_text = false;
        let (merged_cells, sum_cells) =
            (cells.locate_in_text(&merged_cells), cells.locate_in_text(&cells.sum_positions));
        Ok(Self {
            text,
            header,
            data_offset,
            structure: Structure { merged_cells, sum_cells, totals_row_count: totals.len() },
        })
    }
}

impl Structure {
    /// Rejects a count that is merged, since its share in each cell is unknown.
    pub fn check_merged_counts(&self, plan: &Plan) -> Result<(), Error> {
        let is_count = |&&(row, column): &&(u64, usize)| {
            plan.get_count_columns().contains(&column)
                && row > plan.header.row_count
                && !plan.skipped_rows.contains(row)
        };
        if let Some(&(row, _)) = self.merged_cells.iter().find(is_count) {
            return Err(
                create_row_error(&plan.file, row, "a count is merged over several cells").hint("give each its own")
            );
        }
        Ok(())
    }

    /// The rows in which a count is a formula that sums the counts above it.
    pub fn list_sum_rows(&self, plan: &Plan) -> Vec<u64> {
        let counts = self.sum_cells.iter().filter(|(_, column)| plan.get_count_columns().contains(column));
        let mut rows = Vec::from_iter(counts.map(|cell| cell.0).filter(|&row| !plan.skipped_rows.contains(row)));
        rows.dedup();
        rows
    }
}

fn describe_error(file: &str, cause: XlsxError) -> Error {
    match cause {
        XlsxError::Password => create_error(format_args!("{file} is password-protected"))
            .hint("open it in a spreadsheet program, and save a copy without the password"),
        XlsxError::Io(cause) => create_read_error(file, cause),
        cause => create_read_error(file, format_args!("it is not a valid .xlsx workbook ({cause})"))
            .hint("save it again as .xlsx or CSV; if it is text, give it the extension .csv"),
    }
}

fn choose_sheet(book: &mut Workbook, file: &str, requested: Option<&Name>, hint: &str) -> Result<String, Error> {
    let sheets =
        Vec::from_iter(book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned());
    if let Some(requested) = requested {
        let names = || sheets.iter().map(|sheet| &sheet.name);
        return names().find(|name| is_same_name(name, requested.as_str())).cloned().ok_or_else(|| {
            Error::new(requested.span, format_args!("{file} has no sheet `{}`", requested.as_str()))
                .choices(requested.as_str(), names())
        });
    }
    let mut names = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        if has_values(book, &sheet.name).map_err(|cause| describe_error(file, cause))? {
            names.push(sheet.name);
        }
    }
    if names.len() > 1 {
        return Err(create_error(format_args!("{file} has several sheets: {}", format_list(&names))).hint(hint));
    }
    names.pop().ok_or_else(|| create_error(format_args!("{file} holds no table")))
}

fn has_values(book: &mut Workbook, name: &str) -> Result<bool, XlsxError> {
    let mut reader = book.worksheet_cells_reader(name)?;
    while let Some(cell) = reader.next_cell()? {
        if *cell.get_value() != DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}
