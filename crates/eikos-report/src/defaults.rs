//! Verdicts and their explanations, as text or JSON. Conditionals and steps are numbered from 1.

use std::io::{self, Write};

use eikos::defaults::{Answer, Base, Conditional, Explanation, Reasoner, Rule, System, Verdict, Witness};
use serde_json::{Value, json};

use crate::Render;
use crate::json::write_json_line;

/// The layers of a knowledge base.
pub struct LayersRenderer<'a> {
    /// The base.
    pub base: &'a Base,
    /// Its reasoner, or `None` if compiling it timed out.
    pub reasoner: Option<&'a Reasoner<'a>>,
}

/// The answer to one query.
pub struct EntailmentRenderer<'a> {
    /// The knowledge base.
    pub base: &'a Base,
    /// The entailment relation.
    pub system: System,
    /// The query.
    pub query: &'a Conditional,
    /// The source text of the query.
    pub source: &'a str,
    /// Its answer.
    pub answer: &'a Answer,
}

fn describe_rule(rule: Rule) -> (&'static str, Vec<usize>) {
    let (name, cited) = match rule {
        Rule::Premise(i) => ("premise", vec![i]),
        Rule::Reflexivity => ("REF", vec![]),
        Rule::LeftEquivalence(i) => ("LLE", vec![i]),
        Rule::RightWeakening(i) => ("RW", vec![i]),
        Rule::And(i, j) => ("AND", vec![i, j]),
        Rule::Or(i, j) => ("OR", vec![i, j]),
        Rule::CautiousMonotony(i, j) => ("CM", vec![i, j]),
    };
    (name, to_one_based(&cited))
}

fn to_one_based(indices: &[usize]) -> Vec<usize> {
    indices.iter().map(|i| i + 1).collect()
}

fn format_conditionals(base: &Base, indices: &[usize]) -> Vec<String> {
    indices.iter().map(|&i| format!("#{} {}", i + 1, base.format_conditional(&base.conditionals()[i]))).collect()
}

impl Render for LayersRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let Some(reasoner) = self.reasoner else {
            return writeln!(out, "The layers were not found within the time limit.");
        };
        writeln!(out, "The base is consistent.")?;
        let layers = reasoner.layers().iter().enumerate().map(|(k, layer)| (format!("Layer {k}"), &layer[..]));
        for (heading, members) in layers.chain([("Hard rules".into(), reasoner.hard_rules())]) {
            if !members.is_empty() {
                writeln!(out, "{heading}\n  {}", format_conditionals(self.base, members).join("\n  "))?;
            }
        }
        Ok(())
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let Some(reasoner) = self.reasoner else {
            return write_json_line(out, &json!({"query": "layers", "verdict": "undecided"}));
        };
        let layers: Vec<_> = reasoner.layers().iter().map(|layer| to_one_based(layer)).collect();
        write_json_line(out, &json!({"query": "layers", "layers": layers, "hard": to_one_based(reasoner.hard_rules())}))
    }
}

impl Render for EntailmentRenderer<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { query, source, answer, .. } = *self;
        let system = match self.system {
            System::P => "System P",
            System::Z => "System Z",
            System::Lex => "lexicographic inference",
            System::W => "System W",
            System::C => "c-inference",
        };
        let outcome = match answer.verdict {
            Verdict::True => format!("follows by {system}"),
            Verdict::False => format!("does not follow by {system}"),
            Verdict::Undecided(reason) => format!("is undecided: {reason}"),
        };
        let verdict = format!("{} {outcome}.", source.split_whitespace().collect::<Vec<_>>().join(" "));
        let lines = match &answer.explanation {
            // The verdict is a comment here, so that the whole output can be run.
            Some(Explanation::CounterRanking(ranking)) => {
                let remark = "This ranking satisfies the base and breaks the query.";
                format!("# {verdict} {remark}\n{}", ranking.to_script(self.base, query).trim_end())
            }
            Some(explanation) => format!("{verdict}\n  {}", self.format_explanation(explanation).join("\n  ")),
            None => verdict,
        };
        writeln!(out, "{lines}")
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let verdict = self.answer.verdict.to_string();
        let mut object = json!({"query": "entails", "conditional": self.source, "verdict": verdict});
        if let Some(explanation) = &self.answer.explanation {
            object["explanation"] = self.explanation_to_json(self.query, explanation);
        }
        write_json_line(out, &object)
    }
}

impl EntailmentRenderer<'_> {
    fn list_true_atoms(&self, witness: &Witness) -> Vec<&str> {
        let atoms = self.base.atoms().iter().zip(&witness.world);
        atoms.filter(|(_, holds)| **holds).map(|(atom, _)| atom.as_str()).collect()
    }

    fn explanation_to_json(&self, query: &Conditional, explanation: &Explanation) -> Value {
        let world = |witness: &Witness| json!({"true": self.list_true_atoms(witness), "falsifies": to_one_based(&witness.falsified)});
        match explanation {
            Explanation::Derivation(derivation) => {
                let steps = derivation
                    .steps
                    .iter()
                    .map(|step| (self.base.format_conditional(&step.conditional), describe_rule(step.rule)));
                let steps =
                    steps.map(|(text, (rule, cited))| json!({"conditional": text, "rule": rule, "from": cited}));
                json!({"derivation": Vec::from_iter(steps)})
            }
            Explanation::CounterRanking(ranking) => json!({"countermodel": ranking.to_script(self.base, query)}),
            Explanation::Worlds { verifying, falsifying } => {
                json!({"verifying": verifying.as_ref().map(world), "falsifying": falsifying.as_ref().map(world)})
            }
            Explanation::Penalties { penalties, falsifying } => {
                json!({"penalties": Vec::from_iter(penalties.iter().map(ToString::to_string)), "falsifying": world(falsifying)})
            }
        }
    }

    fn format_explanation(&self, explanation: &Explanation) -> Vec<String> {
        match explanation {
            Explanation::Derivation(derivation) => {
                let lines = derivation.steps.iter().zip(1..).map(|(step, number)| {
                    let (name, cited) = describe_rule(step.rule);
                    let mark = if matches!(step.rule, Rule::Premise(_)) { "#" } else { "" };
                    let cited: String = cited.iter().map(|number| format!(" {mark}{number}")).collect();
                    format!(
                        "{number:>3}. {:<12} {}",
                        format!("{name}{cited}"),
                        self.base.format_conditional(&step.conditional)
                    )
                });
                lines.chain(["The checker has replayed every step.".into()]).collect()
            }
            Explanation::Worlds { verifying, falsifying } => {
                vec![
                    self.format_world("verifying", verifying.as_ref()),
                    self.format_world("falsifying", falsifying.as_ref()),
                ]
            }
            Explanation::Penalties { penalties, falsifying } => {
                let penalties: Vec<_> =
                    penalties.iter().zip(1..).map(|(penalty, i)| format!("#{i}: {penalty}")).collect();
                vec![
                    format!("These penalties satisfy the base: {}", penalties.join(", ")),
                    "Under them no verifying world costs less than this one.".into(),
                    self.format_world("falsifying", Some(falsifying)),
                ]
            }
            Explanation::CounterRanking(_) => Vec::new(),
        }
    }

    fn format_world(&self, side: &str, witness: Option<&Witness>) -> String {
        let Some(witness) = witness else { return format!("No {side} world is possible.") };
        let falsified = if witness.falsified.is_empty() {
            "nothing".into()
        } else {
            format_conditionals(self.base, &witness.falsified).join(", ")
        };
        format!("The {side} world {{{}}} falsifies {falsified}.", self.list_true_atoms(witness).join(", "))
    }
}
