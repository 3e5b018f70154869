//! Serialises a network in the layout of the bnlearn repository.

use std::fmt;

use super::lexer::word_length;
use super::portable::{NameKind, make_names_portable};
use crate::algebra::{FloatProbability, Probability, WideFloat};
use crate::factor::decode_index;
use crate::{Algebra, Network, Rational};

/// A domain whose values are probabilities, the only values that BIF can represent.
pub trait Decimal: Algebra {
    /// Formats `value` as a decimal with the precision of an `f64`.
    fn format_decimal(value: &Self::Value) -> String;
}

impl Decimal for FloatProbability {
    fn format_decimal(value: &WideFloat) -> String {
        // Normalising a row perturbs the last two digits, which would turn 0.3 into 0.30000000000000004.
        format!("{value:.15}")
    }
}

impl Decimal for Probability {
    fn format_decimal(value: &Rational) -> String {
        WideFloat::from_probability(value).map_or_else(|| value.to_string(), |p| p.to_string())
    }
}

/// A name that BIF cannot represent, even in quotes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("BIF cannot represent the name {0:?}; remove its quotation marks and line breaks")]
pub struct UnwritableName(pub String);

/// What [`write_portable`] changed for other libraries, or could not change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportNote {
    /// A variable was renamed.
    RenamedVariable {
        /// The name in the network.
        old_name: String,
        /// The name in the text.
        new_name: String,
    },
    /// A state was renamed.
    RenamedState {
        /// The name of its variable in the network.
        variable: String,
        /// The name in the network.
        old_name: String,
        /// The name in the text.
        new_name: String,
    },
    /// The variable with this name has a single state, which pyAgrum rejects.
    SingleState(String),
}

impl fmt::Display for ExportNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RenamedVariable { old_name, new_name } => {
                write!(f, "The variable {old_name:?} is exported as `{new_name}`.")
            }
            Self::RenamedState { variable, old_name, new_name } => {
                write!(f, "The state {old_name:?} of {variable:?} is exported as `{new_name}`.")
            }
            Self::SingleState(variable) => write!(f, "The variable {variable:?} has one state, which pyAgrum rejects."),
        }
    }
}

fn quote_if_needed(name: &str) -> Result<String, UnwritableName> {
    if !name.is_empty() && word_length(name.as_bytes()) == name.len() && !name.starts_with('"') {
        Ok(name.into())
    } else if name.contains(['"', '\n', '\r']) {
        Err(UnwritableName(name.into()))
    } else {
        Ok(format!("\"{name}\""))
    }
}

/// Serialises `network` with its names unchanged, in quotes where [`read`](super::read()) requires them.
///
/// # Errors
///
/// Returns [`UnwritableName`] if a name that needs quotes contains a quotation mark or a line break.
pub fn write<A: Decimal>(network: &Network<A>) -> Result<String, UnwritableName> {
    let (mut names, mut states) = (Vec::new(), Vec::new());
    for node in network.nodes() {
        names.push(quote_if_needed(node.variable.name())?);
        states.push(node.variable.states().iter().map(|state| quote_if_needed(state)).collect::<Result<_, _>>()?);
    }
    Ok(format_network(network, &names, &states))
}

/// Serialises `network` with only names that pyAgrum and pgmpy accept. Returns the text, and a note for each change.
pub fn write_portable<A: Decimal>(network: &Network<A>) -> (String, Vec<ExportNote>) {
    let old_names: Vec<_> = network.nodes().iter().map(|node| node.variable.name()).collect();
    let names = make_names_portable(&old_names, NameKind::Variable);
    let (mut states, mut notes) = (Vec::new(), Vec::new());
    for (node, new_name) in network.nodes().iter().zip(&names) {
        let variable = node.variable.name();
        if variable != new_name {
            notes.push(ExportNote::RenamedVariable { old_name: variable.into(), new_name: new_name.clone() });
        }
        let old_states: Vec<_> = node.variable.states().iter().map(String::as_str).collect();
        let new_states = make_names_portable(&old_states, NameKind::State);
        for (&old_name, new_name) in old_states.iter().zip(&new_states).filter(|(old, new)| **old != **new) {
            let (variable, old_name, new_name) = (variable.into(), old_name.into(), new_name.clone());
            notes.push(ExportNote::RenamedState { variable, old_name, new_name });
        }
        if old_states.len() == 1 {
            notes.push(ExportNote::SingleState(variable.into()));
        }
        states.push(new_states);
    }
    (format_network(network, &names, &states), notes)
}

/// Formats `network` with `names` for its variables and `states` for their states, both by node index.
fn format_network<A: Decimal>(network: &Network<A>, names: &[String], states: &[Vec<String>]) -> String {
    let mut text = String::from("network unknown {\n}\n");
    for (name, states) in names.iter().zip(states) {
        text += &format!("variable {name} {{\n  type discrete [ {} ] {{ {} }};\n}}\n", states.len(), states.join(", "));
    }
    for (child, node) in network.nodes().iter().enumerate() {
        let parents: Vec<_> = node.parents.iter().map(|&parent| names[parent].as_str()).collect();
        let separator = if parents.is_empty() { "" } else { " | " };
        text += &format!("probability ( {}{separator}{} ) {{\n", names[child], parents.join(", "));
        for (index, row) in node.table.chunks(states[child].len()).enumerate() {
            let given = decode_index(index, node.parents.iter().map(|&parent| states[parent].len()));
            let given: Vec<_> = node.parents.iter().zip(given).map(|(&parent, s)| states[parent][s].as_str()).collect();
            let key = if given.is_empty() { "table".into() } else { format!("({})", given.join(", ")) };
            text += &format!("  {key} {};\n", row.iter().map(A::format_decimal).collect::<Vec<_>>().join(", "));
        }
        text += "}\n";
    }
    text
}
