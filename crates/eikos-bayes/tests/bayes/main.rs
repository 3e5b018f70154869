//! Bayes factors against closed forms, laws of probability, and each other's methods.

mod exact;
mod sampled;

use eikos_bayes::{BayesError, BayesFactor, Hypothesis, Options, Prior};
use eikos_logic::{Names, Urns, Vocabulary};
use eikos_space::{Region, Space, Urn};

/// Urns `p0`, `p1`, … with the outcomes `y` and `n`.
fn create_rates(urn_count: usize) -> Space {
    Space::new((0..urn_count).map(|index| Urn::named(format!("p{index}"), ["y", "n"])).collect()).unwrap()
}

/// One urn with the outcomes `o0`, `o1`, ….
fn create_urn(outcome_count: usize) -> Space {
    Space::single((0..outcome_count).map(|index| format!("o{index}"))).unwrap()
}

/// In `formula`, `#2` is the first weight of the third urn, or the third weight of the only urn.
fn parse_region(space: &Space, formula: &str) -> Region {
    let expand = |part: &str| {
        let (index, rest) = part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len()));
        if space.urns()[0].name.is_some() { format!("w(p{index}.y){rest}") } else { format!("w(o{index}){rest}") }
    };
    let (start, rest) = formula
        .split_once('#')
        .map_or((formula, String::new()), |(start, rest)| (start, rest.split('#').map(expand).collect()));
    Urns::new(space, &Names::default()).resolve(&format!("{start}{rest}").parse().unwrap()).unwrap().as_set().unwrap()
}

fn create_options(prior: &str) -> Options {
    let mut options = Options::default();
    options.prior = Prior::new(vec![vec![prior.parse().unwrap()]]).unwrap();
    options
}

/// `question` is a formula, or `formula given assumptions`.
fn compute_factor(space: &Space, question: &str, options: &Options, counts: &[u64]) -> Result<BayesFactor, BayesError> {
    let (formula, assumptions) = question.split_once(" given ").unwrap_or((question, "true"));
    Hypothesis::new(space, &parse_region(space, formula), &parse_region(space, assumptions), options.clone())?
        .compute_bayes_factor(counts)
}

fn format_chain(indices: impl IntoIterator<Item = usize>) -> String {
    Vec::from_iter(indices.into_iter().map(|index| format!("#{index}"))).join(" < ")
}
