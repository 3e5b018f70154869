//! A report as records, and as their lines of JSON.

use std::io::{self, Write};

use eikos::analysis::{DataSet, DataSetResult, ModelFit, Warning};
use eikos::{Note, Reply};
use rayon::prelude::*;

use super::AnalysisRenderer;
use crate::json::write_json_line;
use crate::record::{AnswerRecord, Record, ReportRecord, WarningRecord};

/// The number of data sets that are formatted in parallel before their text is written.
const BATCH_SIZE: usize = 1024;

impl AnalysisRenderer<'_> {
    /// Returns the whole report as serialisable data. Its records are the lines of [`Render::write_json`](crate::Render::write_json).
    pub fn to_record(&self) -> ReportRecord {
        let notes = self.list_table_notes();
        let convert_warning =
            |warning: &Warning| WarningRecord { kind: warning.name(), message: self.format_warning(warning) };
        ReportRecord {
            records: self
                .data_sets()
                .flat_map(|(data_set, result)| self.list_json_records(data_set, result, &notes))
                .chain(self.list_product_records())
                .collect(),
            warnings: self.report.warnings.iter().map(convert_warning).collect(),
            script: self.report.to_script(),
        }
    }

    pub(super) fn write_records(&self, out: &mut impl Write) -> io::Result<()> {
        let notes = self.list_table_notes();
        let format = |&(data_set, result): &(&DataSet, &DataSetResult)| {
            let (records, mut text) = (self.list_json_records(data_set, result, &notes), Vec::new());
            records.iter().try_for_each(|record| write_json_line(&mut text, record)).map(|()| text)
        };
        for batch in Vec::from_iter(self.data_sets()).chunks(BATCH_SIZE) {
            // One data set starts no threads.
            let texts = if let [only] = batch { vec![format(only)] } else { batch.par_iter().map(format).collect() };
            texts.into_iter().try_for_each(|text| out.write_all(&text?))?;
        }
        self.list_product_records().iter().try_for_each(|record| write_json_line(out, record))
    }

    /// The order that a formula uses is left out, since that formula's record notes it.
    fn list_table_notes(&self) -> Vec<String> {
        let format_table_note = |warning: &Warning| match warning {
            Warning::Note(Note::Table(note)) if !matches!(note, eikos::table::Note::Order(_)) => Some(note.to_string()),
            _ => None,
        };
        self.report.warnings.iter().filter_map(format_table_note).collect()
    }

    fn list_json_records(&self, data_set: &DataSet, result: &DataSetResult, notes: &[String]) -> Vec<Record> {
        let (space, questions) = (&self.report.space, &self.report.analysis.questions);
        let counts = self.list_counts(data_set).into_iter().enumerate();
        let counts = counts.map(|(outcome, count)| (space.label(outcome), count)).collect();
        let mut records =
            vec![Record { notes: notes.to_vec(), ..Record::new("counts", AnswerRecord::Counts { counts }) }];
        records.extend(result.model.iter().map(|&ModelFit { g_squared, degrees_of_freedom, aic, bic, .. }| {
            Record::new("model", AnswerRecord::ModelFit { g_squared, df: degrees_of_freedom, aic, bic })
        }));
        let mut push = |reply: &Reply, formula: Option<&String>| {
            records.extend(
                Record::from_reply(&self.report.full_space, reply)
                    .map(|record| Record { formula: formula.cloned(), ..record }),
            );
        };
        result.model.iter().for_each(|model| push(&model.test, Some(&questions.assumptions[0].text)));
        result.fits.iter().zip(&questions.assumptions).for_each(|(reply, source)| push(reply, Some(&source.text)));
        push(&result.best, None);
        result.weights.iter().chain(&result.terms).flat_map(|term| &term.range).for_each(|reply| push(reply, None));
        for (result, source) in result.hypotheses.iter().zip(&questions.hypotheses) {
            result.replies().for_each(|reply| push(reply, Some(&source.text)));
        }
        result.terms.iter().chain(&result.weights).for_each(|term| push(&term.estimate, None));
        let compared = result.hypotheses.iter().filter(|result| result.get_bayes_factor().is_some());
        let mut probabilities = compared.map(|result| result.posterior_probability);
        for record in &mut records {
            record.each.clone_from(&data_set.name);
            if let AnswerRecord::BayesFactor(factor) = &mut record.answer {
                factor.posterior_probability = probabilities.next().flatten();
            }
        }
        records
    }
}
