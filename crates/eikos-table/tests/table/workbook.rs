//! A workbook gives the counts of the same table in CSV, and uses what it says about itself.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Table, TableColumn, TableFunction, Workbook, Worksheet};
use tempfile::TempDir;

use crate::{describe, read_file};

pub fn write_workbook(directory: &TempDir, sheets: Vec<Worksheet>) -> PathBuf {
    let (mut book, path) = (Workbook::new(), directory.path().join("t.XLSX"));
    sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
    book.save(&path).unwrap();
    path
}

/// A table that starts at B3.
pub fn create_sheet(name: &str, rows: &[&[&str]]) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap();
    for (row, cells) in (2..).zip(rows) {
        for (column, &cell) in (1..).zip(*cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    sheet
}

#[test]
fn a_sheet_is_read_as_it_looks() {
    let directory = TempDir::new().unwrap();
    let rows: &[&[&str]] =
        &[&["dose", "result", "n"], &["", "a;\"b\"", "2"], &["", "", "1"], &["0.30000000000000004", "a;\"b\"", "4"]];
    let mut trial = create_sheet("Trial", rows);
    trial.merge_range(0, 1, 0, 3, "A title", &Format::new()).unwrap();
    trial.merge_range(3, 1, 4, 1, "low", &Format::new()).unwrap();
    let day = ExcelDateTime::from_ymd(2020, 2, 29).unwrap();
    trial.write_with_format(4, 2, &day, &Format::new().set_num_format("d/m/yy")).unwrap();
    let mut hidden = create_sheet("Lists", &[&["x"]]);
    hidden.set_hidden(true);
    let path = write_workbook(&directory, vec![trial, create_sheet("Empty", &[]), hidden]);
    assert_eq!(
        describe(read_file("by dose count n", &path)),
        r#"0.3.2020-02-29:0 0.3.a;"b":4 low.2020-02-29:1 low.a;"b":2 [Titles(1)]"#
    );
    assert_eq!(describe(read_file("by n count dose", &path)), "XLSX, row 5: a count is merged over several cells");
}

#[test]
fn one_of_several_sheets_must_be_named() {
    let directory = TempDir::new().unwrap();
    let path = write_workbook(
        &directory,
        vec![create_sheet("A", &[&["x"], &["1"], &["NA"]]), create_sheet("B", &[&["x"], &["2"], &["3"]])],
    );
    assert_eq!(describe(read_file("", &path)), "XLSX has several sheets: `A`, `B`");
    assert_eq!(describe(read_file("sheet b", &path)), "2:1 3:1 []");
    assert_eq!(describe(read_file("sheet C", &path)), "XLSX has no sheet `C`");
    assert!(describe(read_file("sheet A", &path)).starts_with("XLSX, row 5: `NA`"));
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.xlsx");
    let mut archive = zip::ZipWriter::new(File::create_new(&path).unwrap());
    archive.start_file("0", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b' '; 1 << 22]).unwrap();
    (1..130).for_each(|copy| archive.deep_copy_file("0", &copy.to_string()).unwrap());
    archive.finish().unwrap();
    assert_eq!(describe(read_file("", &path)), "xlsx: it unpacks to more than 512 MB, which is the limit");
}

#[test]
fn merged_blocks_belong_to_each_of_their_cells() {
    let directory = TempDir::new().unwrap();
    let mut sheet = create_sheet("A", &[&["arm", "site", "x"], &["", "", "H"], &["", "", "T"], &["b", "n", "H"]]);
    sheet.merge_range(0, 1, 1, 3, "A title", &Format::new()).unwrap();
    sheet.merge_range(3, 1, 4, 2, "a", &Format::new()).unwrap();
    let path = write_workbook(&directory, vec![sheet]);
    assert_eq!(describe(read_file("by arm column x", &path)), "a.H:1 a.T:1 b.H:1 b.T:0 [Titles(1)]");
    assert_eq!(describe(read_file("column site", &path)), "a:2 n:1 [Titles(1)]");
}

#[test]
fn totals_rows_are_skipped() {
    let (directory, rows): (_, &[&[&str]]) = (TempDir::new().unwrap(), &[&["x", "n"], &["a", "2"], &["b", "9"]]);
    let (mut with_table, mut with_formula) = (create_sheet("A", rows), create_sheet("A", rows));
    let columns = [
        TableColumn::new().set_header("x").set_total_label("Yhteensä"),
        TableColumn::new().set_header("n").set_total_function(TableFunction::Max),
    ];
    with_table.add_table(2, 1, 5, 2, &Table::new().set_total_row(true).set_columns(&columns)).unwrap();
    with_formula.write(5, 1, "Razem").unwrap().write(5, 2, Formula::new("SUM(C4:C5)").set_result("11")).unwrap();
    for sheet in [with_table, with_formula] {
        assert_eq!(describe(read_file("count n", &write_workbook(&directory, vec![sheet]))), "a:2 b:9 [TotalsRows(1)]");
    }
}

#[test]
fn a_formula_without_a_saved_value_is_an_error_where_it_is_used() {
    let directory = TempDir::new().unwrap();
    let create_workbook = |formula: Formula| {
        let mut sheet = create_sheet("A", &[&["x", "n", "k"], &["a", "2", "1"], &["b", "", "4"]]);
        sheet.write(4, 2, formula).unwrap();
        write_workbook(&directory, vec![sheet])
    };
    let path = create_workbook(Formula::new("1+2"));
    for clauses in ["column x count n", "column n by x", "column x count k where n = 2"] {
        assert!(
            describe(read_file(clauses, &path)).starts_with("XLSX, row 5: a formula has no saved value"),
            "{clauses}"
        );
    }
    assert_eq!(describe(read_file("column x count k", &path)), "a:1 b:4 []");
    assert_eq!(
        describe(read_file("column x count n", &create_workbook(Formula::new("1+2").set_result("3")))),
        "a:2 b:3 []"
    );
}

#[test]
fn times_keep_their_milliseconds() {
    let (directory, mut sheet) = (TempDir::new().unwrap(), create_sheet("A", &[&["x"]]));
    for (row, millisecond) in [(3, 0), (4, 250)] {
        let time = ExcelDateTime::from_hms_milli(9, 30, 1, millisecond).unwrap();
        sheet.write_with_format(row, 1, &time, &Format::new().set_num_format("hh:mm:ss.000")).unwrap();
    }
    assert_eq!(describe(read_file("", &write_workbook(&directory, vec![sheet]))), "09:30:01:1 09:30:01.250:1 []");
}

#[test]
fn an_encrypted_workbook_is_named_as_such() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.xlsx");
    cfb::create(&path).unwrap().create_stream("EncryptedPackage").unwrap().write_all(&[1; 5000]).unwrap();
    assert_eq!(describe(read_file("", &path)), "xlsx is password-protected");
}
