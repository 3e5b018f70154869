//! The error type of networks and queries.

/// Why a network could not be built or queried.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No variable has this name.
    #[error("there is no variable `{name}`; {}", format_choices(.name, .known))]
    UnknownVariable {
        /// The requested name.
        name: String,
        /// The declared names.
        known: Vec<String>,
    },
    /// The variable has no state of this name.
    #[error("`{variable}` has no state `{name}`; {}", format_choices(.name, .known))]
    UnknownState {
        /// The variable.
        variable: String,
        /// The requested name.
        name: String,
        /// Its declared states.
        known: Vec<String>,
    },
    /// An index of a variable or a state belongs to some other network.
    #[error("the index {0} names no variable or state of this network")]
    OutOfRange(usize),
    /// A variable, state or parent is listed more than once.
    #[error("`{0}` is listed twice; remove or rename one")]
    DuplicateName(String),
    /// A variable has no states.
    #[error("`{0}` has no states; give it at least one")]
    NoStates(String),
    /// A table does not have one value for each combination of states.
    #[error("the table of `{variable}` has {actual} values, and needs {expected}")]
    TableSize {
        /// The variable of the table.
        variable: String,
        /// Its length.
        actual: usize,
        /// The number of combinations.
        expected: usize,
    },
    /// The ⊕ of a row is not ⊤.
    #[error("row {row} of the table of `{variable}` does not add up to ⊤")]
    NotNormalised {
        /// The variable of the table.
        variable: String,
        /// The row, from 1.
        row: usize,
    },
    /// These variables are each a parent of the next, and the last is the first.
    #[error("the network has a cycle: {}; remove one of these arcs", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// One variable was observed in two states.
    #[error("the evidence is impossible: it gives `{0}` two different states")]
    ConflictingEvidence(String),
    /// The evidence has plausibility ⊥.
    #[error("the evidence is impossible: the network rules out these states together")]
    ImpossibleEvidence,
    /// The query needs more memory than the limit allows.
    #[error("the tables would need at least {} of memory, and the limit is {}", format_bytes(*.needed), format_bytes(*.limit))]
    TooLarge {
        /// Bytes needed.
        needed: f64,
        /// Bytes allowed.
        limit: f64,
    },
    /// The domain is only partially ordered.
    #[error("values of this domain may be incomparable, so no explanation need be the most plausible")]
    PartialOrder,
    /// The ε that turns probabilities into ranks is out of range.
    #[error("epsilon must be above 0 and at most 0.999")]
    InvalidEpsilon,
}

fn format_choices(name: &str, known: &[String]) -> String {
    const MAX_LISTED: usize = 12;
    if let Some(similar) = known.iter().find(|other| other.to_lowercase() == name.to_lowercase()) {
        return format!("did you mean `{similar}`?");
    }
    let suffix =
        if known.len() > MAX_LISTED { format!(" and {} more", known.len() - MAX_LISTED) } else { String::new() };
    match known {
        [] => "none is declared".into(),
        _ => format!("choose from {}{suffix}", known[..known.len().min(MAX_LISTED)].join(", ")),
    }
}

fn format_bytes(bytes: f64) -> String {
    let units = [("PB", 1e15), ("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) if bytes < 1e18 => format!("{:.1} {name}", bytes / unit),
        Some(_) => format!("{bytes:.1e} bytes"),
        None => format!("{bytes:.0} bytes"),
    }
}
