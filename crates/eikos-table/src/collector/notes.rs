//! The notes on how the files were read.

use std::collections::BTreeSet;

use crate::aggregates;
use crate::counts::Note;
use crate::plan::{Plan, Shape};
use crate::tally::Tally;

#[derive(Default)]
pub struct NoteCounts {
    pub skipped: u64,
    pub totals_rows: usize,
    titles: usize,
    repeated_headers: u64,
    unused_integers: BTreeSet<String>,
    remarks: BTreeSet<String>,
    unlisted_columns: BTreeSet<String>,
}

impl NoteCounts {
    pub fn add_file(&mut self, plan: &Plan, tally: &Tally) {
        self.titles += plan.header.title_count;
        self.skipped += tally.empty_count_cells;
        self.repeated_headers += tally.repeated_header_count;
        self.unused_integers
            .extend(plan.get_column_names(&aggregates::find_possible_count_columns(plan)).map(String::from));
        if matches!(plan.shape, Shape::Wide(_)) {
            self.remarks.extend(plan.get_column_names(&plan.unused_columns).map(String::from));
            self.unlisted_columns.extend(plan.get_column_names(&plan.unlisted_columns).map(String::from));
        }
    }

    pub fn into_notes(self) -> Vec<Note> {
        let notes = [
            (self.titles > 0).then_some(Note::Titles(self.titles)),
            (self.repeated_headers > 0).then_some(Note::RepeatedHeaders(self.repeated_headers)),
            (self.totals_rows > 0).then_some(Note::TotalsRows(self.totals_rows)),
            (self.skipped > 0).then_some(Note::Skipped(self.skipped)),
            (!self.unused_integers.is_empty())
                .then(|| Note::UnusedIntegers(self.unused_integers.into_iter().collect())),
            (!self.remarks.is_empty()).then(|| Note::Remarks(self.remarks.into_iter().collect())),
            (!self.unlisted_columns.is_empty())
                .then(|| Note::UnlistedColumns(self.unlisted_columns.into_iter().collect())),
        ];
        notes.into_iter().flatten().collect()
    }
}
