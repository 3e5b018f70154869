//! A network's answers, as text or JSON.

use std::io::{self, Write};

use eikos::network::algebra::{FloatProbability, Possibility, Probability, Rank, Ranking, WideFloat};
use eikos::network::{Algebra, Explanation, Joint, Network, Rational, Variable};
use eikos::queries::network::{NetworkAnswer, NetworkReport};
use serde_json::{Value, json};

use crate::Render;
use crate::json::{NumberRecord, OrderedMap, write_json_line};

/// Longer names are not padded to.
const MAX_COLUMN_WIDTH: usize = 200;

/// A domain whose values can be printed.
pub trait DisplayDomain: Algebra {
    /// The name of a value in the output.
    const NOUN: &str;

    /// Converts `value` for JSON.
    fn to_json_number(value: &Self::Value) -> NumberRecord;

    /// Formats `value` for text.
    fn format_value(value: &Self::Value) -> String;

    /// Returns the logarithm of `value`, for domains whose values may underflow a JSON number.
    fn log10(_value: &Self::Value) -> Option<f64> {
        None
    }
}

impl DisplayDomain for FloatProbability {
    const NOUN: &str = "probability";

    fn to_json_number(value: &WideFloat) -> NumberRecord {
        NumberRecord::from_float(value.to_f64())
    }

    fn format_value(value: &WideFloat) -> String {
        format!("{value:.6}")
    }

    fn log10(value: &WideFloat) -> Option<f64> {
        Some(value.log10())
    }
}

impl DisplayDomain for Probability {
    const NOUN: &str = "probability";

    fn to_json_number(value: &Rational) -> NumberRecord {
        NumberRecord::from_exact(value.to_f64(), value)
    }

    fn format_value(value: &Rational) -> String {
        value.to_string()
    }
}

impl DisplayDomain for Possibility {
    const NOUN: &str = "possibility";

    fn to_json_number(value: &Rational) -> NumberRecord {
        Probability::to_json_number(value)
    }

    fn format_value(value: &Rational) -> String {
        Probability::format_value(value)
    }
}

impl DisplayDomain for Ranking {
    const NOUN: &str = "rank";

    fn to_json_number(value: &Rank) -> NumberRecord {
        NumberRecord::from_exact(value.to_finite().map_or(f64::INFINITY, |rank| rank as f64), value)
    }

    fn format_value(value: &Rank) -> String {
        value.to_string()
    }
}

/// The report of a query, with the network that names its variables.
pub struct NetworkRenderer<'a, A: Algebra> {
    /// The network.
    pub network: &'a Network<A>,
    /// The result of a query on it.
    pub report: &'a NetworkReport<A>,
}

/// A network in another file format.
pub struct ExportRenderer<'a>(pub &'a str);

impl Render for ExportRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.0.as_bytes())
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        write_json_line(out, &json!({"query": "export", "text": self.0}))
    }
}

/// Writes `heading`, and under it two aligned columns.
fn write_columns<'a>(
    out: &mut impl Write,
    heading: &str,
    rows: impl Iterator<Item = (&'a str, String)> + Clone,
) -> io::Result<()> {
    writeln!(out, "{heading}")?;
    let width = rows.clone().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    rows.into_iter().try_for_each(|(name, value)| writeln!(out, "  {name:width$}  {value}"))
}

fn write_json_with_value<A: DisplayDomain>(
    out: &mut impl Write,
    mut object: Value,
    value: &A::Value,
) -> io::Result<()> {
    object["value"] = json!(A::to_json_number(value));
    if let Some(log10) = A::log10(value) {
        object["log10"] = json!(NumberRecord::from_float(log10));
    }
    write_json_line(out, &object)
}

fn list_variable_names<A: Algebra>(joint: &Joint<A>) -> Vec<&str> {
    joint.variables().iter().map(|variable| variable.name()).collect()
}

/// The names of the states of each world, with its value.
fn list_worlds<A: Algebra>(joint: &Joint<A>) -> impl Iterator<Item = (Vec<&str>, &A::Value)> {
    joint.worlds().map(|(states, value)| {
        (
            joint.variables().iter().zip(states).map(|(variable, state)| variable.states()[state].as_str()).collect(),
            value,
        )
    })
}

impl<A: DisplayDomain> NetworkRenderer<'_, A> {
    fn targets(&self) -> impl Iterator<Item = &Variable> + Clone {
        self.report.targets.iter().map(|&target| &self.network.nodes()[target].variable)
    }

    /// The name of each target, with that of its state in `explanation`.
    fn list_explained_states(
        &self,
        explanation: &Explanation<A::Value>,
    ) -> impl Iterator<Item = (&str, String)> + Clone {
        let states = self.report.targets.iter().map(|&target| explanation.states[target]);
        self.targets().zip(states).map(|(variable, state)| (variable.name(), variable.states()[state].clone()))
    }
}

impl<A: DisplayDomain> Render for NetworkRenderer<'_, A> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.report.answer {
            NetworkAnswer::Marginals(marginals) => {
                if !self.report.evidence.is_empty() {
                    writeln!(out, "The evidence has {} {}.", A::NOUN, A::format_value(&marginals.evidence))?;
                }
                self.targets().zip(&marginals.values).try_for_each(|(variable, values)| {
                    let states = variable.states().iter().map(String::as_str);
                    write_columns(out, variable.name(), states.zip(values.iter().map(A::format_value)))
                })
            }
            NetworkAnswer::Joint(joint) => {
                let rows: Vec<_> = list_worlds(joint).map(|(states, value)| (states.join(", "), value)).collect();
                let rows = rows.iter().map(|(states, value)| (states.as_str(), A::format_value(value)));
                write_columns(out, &list_variable_names(joint).join(", "), rows)
            }
            NetworkAnswer::Explanation(explanation) => {
                let value = A::format_value(&explanation.plausibility);
                let heading = format!("A most plausible explanation, with {} {value} given the evidence:", A::NOUN);
                write_columns(out, &heading, self.list_explained_states(explanation))
            }
            NetworkAnswer::Separated(holds) => {
                writeln!(out, "They are {}d-separated by the observed variables.", if *holds { "" } else { "not " })
            }
        }
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.report.answer {
            NetworkAnswer::Marginals(marginals) => {
                if !self.report.evidence.is_empty() {
                    write_json_with_value::<A>(out, json!({"query": "evidence"}), &marginals.evidence)?;
                }
                self.targets().zip(&marginals.values).try_for_each(|(variable, values)| {
                    let values =
                        OrderedMap::from_iter(variable.states().iter().zip(values.iter().map(A::to_json_number)));
                    write_json_line(out, &json!({"query": "marginal", "variable": variable.name(), "values": values}))
                })
            }
            NetworkAnswer::Joint(joint) => {
                let names = list_variable_names(joint);
                list_worlds(joint).try_for_each(|(states, value)| {
                    let states = OrderedMap::from_iter(names.iter().copied().zip(states));
                    write_json_with_value::<A>(out, json!({"query": "joint", "states": states}), value)
                })
            }
            NetworkAnswer::Explanation(explanation) => {
                let states = OrderedMap::from_iter(self.list_explained_states(explanation));
                write_json_with_value::<A>(
                    out,
                    json!({"query": "explanation", "states": states}),
                    &explanation.plausibility,
                )
            }
            NetworkAnswer::Separated(holds) => write_json_line(out, &json!({"query": "separated", "holds": holds})),
        }
    }
}
