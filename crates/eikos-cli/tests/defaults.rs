//! `eikos defaults`, as a user runs it.

mod shell;

use shell::record_transcript;

const BIRDS: &str = "signature
  b, p, f, w
conditionals
birds {
  (f | b),
  (w | b),
  (b | p),
  (!f | p)
}
";

#[test]
fn answers() {
    let lines = [
        "defaults birds.cl",
        "defaults birds.cl --query (w|p) --query !f|p,b",
        "defaults birds.cl --system W --query (w|p) --json",
        "defaults birds.cl --system c --queries birds.cl",
        "defaults birds.cl --query (w|p) --timeout 1e-9 --json",
    ];
    insta::assert_snapshot!(record_transcript("birds.cl", BIRDS, &lines));
}

#[test]
fn selects_one_of_several_blocks() {
    let text = format!("{BIRDS}conditionals flightless {{ (!f | b) }}");
    let lines = [
        "defaults birds.cl --query (f|b)",
        "defaults birds.cl --query (f|b) --block flightless",
        "defaults birds.cl --block fish",
    ];
    insta::assert_snapshot!(record_transcript("birds.cl", &text, &lines));
}

#[test]
fn explanations() {
    let lines = [
        "defaults birds.cl --explain --system p --query (!f|p,b) --query (!p|b)",
        "defaults birds.cl --explain --system p --query (w|p)",
        "defaults birds.cl --explain --system lex --query (w|p) --query (b|b)",
        "defaults birds.cl --explain --system c --query (f|p) --json",
    ];
    insta::assert_snapshot!(record_transcript("birds.cl", BIRDS, &lines));
}

#[test]
fn errors() {
    let output = [
        record_transcript("birds.cl", BIRDS, &["defaults birds.cl --query (f|b) --query (swims|p)"]),
        record_transcript("birds.cl", &BIRDS.replace("(w | b)", "(w & f | b)"), &["defaults birds.cl"]),
        record_transcript("birds.cl", &BIRDS.replace("(w | b)", "(f | p), (p | Top)"), &["defaults birds.cl"]),
    ];
    insta::assert_snapshot!(output.join("\n"));
}
