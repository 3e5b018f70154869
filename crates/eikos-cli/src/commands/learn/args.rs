//! The options of `eikos learn`.

use std::path::PathBuf;

use eikos::analysis::{AnalysisError, Input, Questions};
use eikos::bayes::Precision;
use eikos::num::Rational;
use eikos::stats::Adjustment;

use super::input::InputArgs;

const MODEL: &str = "Assumptions";
const QUESTIONS: &str = "Questions";
const OUTPUT: &str = "Output";

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  eikos learn stents.csv --column outcome --by group --ask 'w(treatment.stroke) > w(control.stroke)'"
)]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,

    /// uniform, entropy, centre_of_mass, simplicity or 'dirichlet (2, 3)'
    #[arg(long, value_name = "MAP", default_value = "uniform", help_heading = MODEL)]
    pub plausibility: String,
    /// Allow only weights that are multiples of 1/N [default: all distributions]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), help_heading = MODEL)]
    pub grid: Option<u64>,
    /// Test this multinomial processing tree, then assume it and estimate its parameters; the data may be .mdt files
    #[arg(long, value_name = "FILE.eqn", help_heading = MODEL)]
    pub model: Option<PathBuf>,
    /// Numbers from 0 to 1 that formulas and terms may use, as in 'w(MM) = p^2'
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = MODEL)]
    pub parameters: Vec<String>,
    /// Assume this, as in 'w(a) <= w(b)'
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, help_heading = MODEL)]
    pub given: Vec<String>,

    /// Say whether the data support this, by a likelihood-ratio test, and how strongly it is believed
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub ask: Vec<String>,
    /// Give the estimate and the confidence interval of this term, as in 'w(a) - w(b)'
    #[arg(long, value_name = "TERM", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub estimate: Vec<String>,
    /// The same, and its range over the plausible worlds with --within, --json or --csv
    #[arg(long, value_name = "TERM", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub range: Vec<String>,
    /// Show ranges over the worlds at least 1/K as plausible as the best [default in JSON and CSV: 8]
    #[arg(long, value_name = "K", value_parser = parse_factor, help_heading = QUESTIONS)]
    pub within: Option<Rational>,
    /// The accepted chance of a false finding, and of a confidence interval that misses
    #[arg(long, value_name = "RATE", default_value = "0.05", value_parser = parse_level, help_heading = QUESTIONS)]
    pub level: Rational,
    /// Make findings and intervals that stay valid however often you look as the data come in
    #[arg(long, help_heading = QUESTIONS)]
    pub anytime: bool,
    /// Adjust the p-values over all the questions and data sets
    #[arg(long, value_name = "METHOD", ignore_case = true, help_heading = QUESTIONS)]
    pub adjust: Option<AdjustmentName>,
    /// Give the Bayes factor of each --ask, and with several, their posterior probabilities
    #[arg(long, requires = "ask", help_heading = QUESTIONS)]
    pub bayes_factor: bool,
    /// The Dirichlet parameters of every urn for --bayes-factor, as in 1/2 or '(2, 3)' [default: 1]
    #[arg(long, value_name = "PARAMETERS", requires = "bayes_factor", allow_hyphen_values = true, help_heading = QUESTIONS)]
    pub prior: Option<String>,
    /// The relative standard error at which the sampling of a Bayes factor stops, as in 0.01 or 1% [default: 0.02]
    #[arg(long, value_name = "ERROR", requires = "bayes_factor", value_parser = parse_precision, help_heading = QUESTIONS)]
    pub precision: Option<Precision>,
    /// Say why: what the hypotheses expand to, and the best worlds on either side
    #[arg(long, help_heading = QUESTIONS)]
    pub explain: bool,

    /// Print the answers as a CSV table
    #[arg(long, conflicts_with = "json", help_heading = OUTPUT)]
    pub csv: bool,
    /// Also write one page with the answers, plots and a script that reproduces them
    #[arg(long, value_name = "FILE.html", help_heading = OUTPUT)]
    pub report: Option<PathBuf>,
    /// Also write the main plot alone; repeat it for the report's later plots
    #[arg(long, value_name = "FILE.svg", help_heading = OUTPUT)]
    pub plot: Vec<PathBuf>,
    /// Also write the claims behind each verdict, strength and fit, with their proofs, for `eikos verify`
    #[arg(long, value_name = "FILE.json", help_heading = OUTPUT)]
    pub proof: Option<PathBuf>,
}

fn parse_factor(text: &str) -> Result<Rational, String> {
    let factor = text.parse::<Rational>().map_err(|error| error.to_string())?;
    eikos::belief::validate_likelihood_ratio(&factor).cloned().map_err(|error| error.to_string())
}

fn parse_precision(text: &str) -> Result<Precision, String> {
    let (number, divisor) = text.strip_suffix('%').map_or((text, 1), |percent| (percent, 100));
    let number = number.parse::<Rational>().map_err(|error| error.to_string())?;
    Precision::new(number / Rational::from(divisor)).map_err(|error| error.to_string())
}

pub fn parse_level(text: &str) -> Result<Rational, String> {
    let level = text.parse::<Rational>().map_err(|error| error.to_string())?;
    eikos::stats::Level::new(&level).map(|_| level).map_err(|error| error.to_string())
}

impl Args {
    /// Parses the map, the formulas and the terms.
    pub fn parse_questions(&self) -> Result<Questions, AnalysisError> {
        let parameters = self.parameters.iter().map(|name| name.trim().into()).collect();
        let mut questions = Questions { parameters, ..Questions::default() };
        let inputs = [
            (Input::Assumption, &self.given[..]),
            (Input::Hypothesis, &self.ask),
            (Input::Estimate, &self.estimate),
            (Input::Range, &self.range),
            (Input::Prior, self.prior.as_slice()),
            (Input::Map, std::slice::from_ref(&self.plausibility)),
        ];
        for (input, texts) in inputs {
            texts.iter().try_for_each(|text| questions.add(input, text))?;
        }
        Ok(questions)
    }

    /// `--within`, or its default.
    pub fn get_within(&self) -> Rational {
        self.within.clone().unwrap_or_else(|| eikos::DEFAULT_WITHIN.into())
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum AdjustmentName {
    /// Holm's, which bounds the chance of any false finding
    Holm,
    /// Benjamini and Hochberg's, which bounds the false discovery rate
    Bh,
}

impl From<AdjustmentName> for Adjustment {
    fn from(name: AdjustmentName) -> Self {
        match name {
            AdjustmentName::Holm => Self::Holm,
            AdjustmentName::Bh => Self::BenjaminiHochberg,
        }
    }
}
