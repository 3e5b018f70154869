//! Answers a query about a Bayesian network, with variables and evidence given by name.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::network::{algebra::Probability, bif};
//! use eikos::queries::network::{NetworkAnswer, NetworkQuery};
//!
//! let text = "
//!     variable Rain { type discrete [2] { yes, no }; }
//!     variable Grass { type discrete [2] { wet, dry }; }
//!     probability (Rain) { table 0.2, 0.8; }
//!     probability (Grass | Rain) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }";
//! let mut query = NetworkQuery::default();
//! query.evidence.push("Grass=wet".into());
//! let report = query.run(&bif::read(text, &Probability)?, &ExecutionOptions::default())?;
//! let NetworkAnswer::Marginals(marginals) = report.answer else { unreachable!() };
//! assert_eq!(marginals.values[0][0].to_string(), "9/13");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use eikos_network::{Algebra, DEFAULT_MEMORY_LIMIT, Error, Evidence, Explanation, Joint, Marginals, Network};

use crate::{ExecutionOptions, Interrupted};

/// The maximum number of comma-separated pieces that are joined in search of one `VARIABLE=state` item.
const MAX_PIECES_PER_ITEM: usize = 8;

/// What to compute about the target variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkTask {
    /// The marginal of each.
    #[default]
    Marginals,
    /// Their joint measure.
    Joint,
    /// A most plausible explanation, which assigns a state to every variable of the network.
    Explanation,
    /// Whether the observed variables d-separate them from these, which are listed like [`NetworkQuery::targets`].
    SeparatedFrom(Vec<String>),
}

/// A query. The default asks for all marginals, with no evidence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetworkQuery {
    /// What to compute.
    pub task: NetworkTask,
    /// Each entry is a variable name or a comma-separated list of them. With no entry, all variables are targets.
    pub targets: Vec<String>,
    /// Each entry is a comma-separated list of `VARIABLE=state`.
    pub evidence: Vec<String>,
    /// The maximum size of the tables, in bytes.
    pub memory_limit: u64,
}

impl Default for NetworkQuery {
    fn default() -> Self {
        Self {
            task: NetworkTask::default(),
            targets: Vec::new(),
            evidence: Vec::new(),
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }
}

/// The result of a [`NetworkQuery`].
#[non_exhaustive]
pub struct NetworkReport<A: Algebra> {
    /// The node indices of the targets.
    pub targets: Vec<usize>,
    /// The observed states.
    pub evidence: Evidence,
    /// The result of the task.
    pub answer: NetworkAnswer<A>,
}

/// The result of each [`NetworkTask`].
pub enum NetworkAnswer<A: Algebra> {
    /// The marginals, in the order of the targets.
    Marginals(Marginals<A::Value>),
    /// The joint measure of the targets.
    Joint(Joint<A>),
    /// A most plausible explanation.
    Explanation(Explanation<A::Value>),
    /// Whether the variables are d-separated.
    Separated(bool),
}

/// Why a [`NetworkQuery`] failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetworkError {
    /// This item of the evidence has no `=`.
    #[error("the evidence `{0}` gives no state")]
    MissingState(String),
    /// A name is unknown, the evidence is impossible, or the tables exceed the memory limit.
    #[error(transparent)]
    Network(#[from] Error),
    /// The execution options stopped the query.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl NetworkQuery {
    /// Resolves the names in `network`, compiles the relevant part of it, and computes the answer.
    ///
    /// # Errors
    ///
    /// Returns a [`NetworkError`] if the query is invalid for `network` or too large, or if `options` interrupt it.
    pub fn run<A: Algebra + Clone>(
        &self,
        network: &Network<A>,
        options: &ExecutionOptions,
    ) -> Result<NetworkReport<A>, NetworkError> {
        let evidence = parse_evidence(network, &self.evidence)?;
        let all: Vec<_> = (0..network.nodes().len()).collect();
        let targets = if self.targets.is_empty() { all.clone() } else { parse_variables(network, &self.targets)? };
        let compile =
            |targets| network.compile_for(targets, &evidence).map(|tree| tree.with_memory_limit(self.memory_limit));
        let answer = options.run(|| match &self.task {
            NetworkTask::Marginals => compile(&targets)?.marginals(&targets, &evidence).map(NetworkAnswer::Marginals),
            NetworkTask::Joint => compile(&targets)?.joint(&targets, &evidence).map(NetworkAnswer::Joint),
            NetworkTask::Explanation => compile(&all)?.explanation(&evidence).map(NetworkAnswer::Explanation),
            NetworkTask::SeparatedFrom(others) => {
                let observed: Vec<_> = evidence.keys().copied().collect();
                network
                    .d_separated(&targets, &parse_variables(network, others)?, &observed)
                    .map(NetworkAnswer::Separated)
            }
        })??;
        Ok(NetworkReport { targets, evidence, answer })
    }
}

/// An entry that is itself a variable name is not split, so that names may contain commas.
fn parse_variables<A: Algebra>(network: &Network<A>, lists: &[String]) -> Result<Vec<usize>, Error> {
    let mut variables = Vec::new();
    for list in lists {
        if let Ok(variable) = network.find(list) {
            variables.push(variable);
            continue;
        }
        for name in list.split(',') {
            variables.push(network.find(name.trim())?);
        }
    }
    Ok(variables)
}

/// Splits `item` at the first `=` that follows a variable name of `network`, or else at the first `=`.
fn split_assignment<'a, A: Algebra>(network: &Network<A>, item: &'a str) -> Option<(&'a str, &'a str)> {
    let mut splits = item.match_indices('=').map(|(index, _)| (item[..index].trim(), item[index + 1..].trim()));
    splits.clone().find(|(name, _)| network.find(name).is_ok()).or_else(|| splits.next())
}

/// Names may contain `=` and `,`, as in `CO2=>=7.5` and `Age=(20,30]`, so the names of `network` determine the splits.
fn parse_evidence<A: Algebra>(network: &Network<A>, lists: &[String]) -> Result<Evidence, NetworkError> {
    let is_valid_item = |item| split_assignment(network, item).is_some_and(|pair| network.evidence([pair]).is_ok());
    let mut assignments = Vec::new();
    for list in lists {
        let mut remaining = list.trim();
        while !remaining.is_empty() {
            let item_ends = remaining.match_indices(',').map(|(index, _)| index).chain([remaining.len()]);
            let valid_end = item_ends.take(MAX_PIECES_PER_ITEM).find(|&end| is_valid_item(&remaining[..end]));
            let end = valid_end.or_else(|| remaining.find(',')).unwrap_or(remaining.len());
            let (item, tail) = remaining.split_at(end);
            assignments.push(split_assignment(network, item).ok_or_else(|| NetworkError::MissingState(item.into()))?);
            remaining = tail.trim_start_matches([',', ' ']);
        }
    }
    Ok(network.evidence(assignments)?)
}
