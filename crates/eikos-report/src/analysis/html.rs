//! A report as one page that needs no other file.

use eikos::analysis::{DataSet, DataSetResult};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::AnalysisRenderer;
use super::text::Paragraph;

fn render_table(rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll { table {
            thead { @for row in rows.iter().take(1) { tr { @for cell in row { th { (cell) } } } } }
            tbody { @for row in rows.iter().skip(1) { tr { @for cell in row { td { (cell) } } } } }
        } }
    }
}

/// Text in which backticks mark code.
fn render_prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn render_section(Paragraph { title, lines }: &Paragraph, class: Option<String>) -> Markup {
    html! { section class=[class] { h3 { (title) } @for line in lines { p { (line) } } } }
}

impl AnalysisRenderer<'_> {
    fn render_data_set(&self, data_set: &DataSet, result: &DataSetResult) -> Markup {
        let [fits, hypotheses, terms] = self.list_answers(result);
        html! {
            @if fits.len() + hypotheses.len() + terms.len() > 0 { h2 { "Answers" } }
            @for paragraph in &terms { (render_section(paragraph, None)) }
            @for (paragraph, result) in hypotheses.iter().zip(&result.hypotheses) {
                (render_section(paragraph, result.get_test().map(|test| test.finding.to_string())))
            }
            @for paragraph in &fits { (render_section(paragraph, None)) }
            h2 { "Counts and weights" }
            (render_table(&self.list_weight_rows(data_set, result)))
            @for remark in self.list_remarks(result) { p { (remark) } }
        }
    }

    /// Formats a self-contained page. `file_names` name the data in its title, and `plots` are from [`Self::draw_plots`].
    ///
    /// The plots are embedded as markup, and all other text is escaped.
    pub fn format_html(&self, file_names: &[String], plots: &[String]) -> String {
        let title = format!("What {} shows", file_names.join(" with "));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    h1 { (title) }
                    p { (self.format_heading()) }
                    @match self.get_only_data_set() {
                        Some((data_set, result)) => (self.render_data_set(data_set, result)),
                        None => {
                            @let (key, rows) = self.list_data_set_rows();
                            h2 { "Answers" }
                            ul { @for line in key { li { (line) } } }
                            (render_table(&rows))
                            @for line in self.format_bayes_products() { p { (line) } }
                        }
                    }
                    @for plot in plots { figure { (PreEscaped(plot)) } }
                    h2 { "Notes" }
                    ul { @for note in self.list_notes() { li { (render_prose(&note)) } } }
                    h2 { "Reproduce it" }
                    p { "Save this script as " code { "report.eik" } ", and run " code { "eikos run report.eik" } "." }
                    pre #script { (self.report.to_script()) }
                    footer { "Made by Eikos " (env!("CARGO_PKG_VERSION")) "." }
                }
            }
        };
        page.into_string()
    }
}
