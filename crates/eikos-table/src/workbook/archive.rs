//! What calamine does not report of a workbook: its unpacked size, its totals rows, and whether it was calculated.

use std::io::{self, Read, Seek};

use calamine::{Dimensions, XlsxError};
use quick_xml::events::Event;

use super::Workbook;
use crate::files::MAX_TEXT_BYTES;

#[derive(Default)]
pub struct ArchiveInfo {
    /// Whether the writer left the formulas to be calculated when the workbook is opened.
    pub needs_recalculation: bool,
    /// The name and the totals row of each table that has one.
    totals_rows: Vec<(String, Dimensions)>,
}

pub fn create_size_error() -> XlsxError {
    XlsxError::Io(io::Error::other(format!("it unpacks to more than {} MB, which is the limit", MAX_TEXT_BYTES >> 20)))
}

/// The row and column, from 0, of a reference such as `B5` or `$B$5`.
pub fn parse_cell_reference(reference: &str) -> Option<(u32, u32)> {
    let reference = reference.replace('$', "");
    let (letters, digits) = reference.split_at(reference.bytes().take_while(u8::is_ascii_uppercase).take(3).count());
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

/// These attributes of the first `element` in `xml`.
fn find_attributes<const N: usize>(xml: &[u8], element: &str, names: [&str; N]) -> Option<[Option<String>; N]> {
    let mut reader = quick_xml::Reader::from_str(str::from_utf8(xml).ok()?);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == element => {
                return Some(names.map(|name| Some(tag.try_get_attribute(name).ok()??.value.into_owned())));
            }
            Event::Eof => return None,
            _ => (),
        }
    }
}

fn parse_totals_row(xml: &[u8]) -> Option<(String, Dimensions)> {
    let [name, range, count] = find_attributes(xml, "table", ["displayName", "ref", "totalsRowCount"])?;
    let (first, last) = range.as_ref()?.split_once(':')?;
    let (first, end) = (parse_cell_reference(first)?, parse_cell_reference(last)?);
    (count? == "1").then_some((name?, Dimensions { start: (end.0, first.1), end }))
}

impl ArchiveInfo {
    /// The lengths that an archive declares need not be true, so every part is unpacked and measured.
    pub fn read(source: impl Read + Seek) -> Result<Self, XlsxError> {
        let (mut archive, mut info) = (zip::ZipArchive::new(source)?, Self::default());
        let mut remaining_bytes = MAX_TEXT_BYTES;
        for index in 0..archive.len() {
            let part = archive.by_index(index)?;
            let name = String::from_utf8_lossy(part.name_raw()).to_ascii_lowercase();
            let (mut part, mut xml) = (part.take(remaining_bytes + 1), Vec::new());
            let length = match name.ends_with("workbook.xml") || name.contains("tables/") {
                true => io::copy(&mut part, &mut xml)?,
                false => io::copy(&mut part, &mut io::sink())?,
            };
            remaining_bytes = remaining_bytes.checked_sub(length).ok_or_else(create_size_error)?;
            info.totals_rows.extend(parse_totals_row(&xml));
            if let Some([Some(flag)]) = find_attributes(&xml, "calcPr", ["fullCalcOnLoad"]) {
                info.needs_recalculation = matches!(&*flag, "1" | "true");
            }
        }
        Ok(info)
    }

    pub fn find_totals_rows(&self, book: &mut Workbook, sheet: &str) -> Result<Vec<Dimensions>, XlsxError> {
        if self.totals_rows.is_empty() {
            return Ok(Vec::new());
        }
        book.load_tables()?;
        let names = book.table_names_in_sheet(sheet);
        Ok(self.totals_rows.iter().filter(|(name, _)| names.contains(&name)).map(|entry| entry.1).collect())
    }
}
