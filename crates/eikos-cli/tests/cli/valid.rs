use crate::{assert_snapshot, run_eikos};

fn run_valid(formula: &str, options: &[&str]) -> String {
    run_eikos(&[&["valid", formula, "--outcomes=H,T"], options].concat(), "")
}

#[test]
fn proofs_countermodels_and_errors() {
    let cases: [(_, &[_]); 5] = [
        ("K(w(H) > 1/2) -> B(w(T) < 1/2)", &[]),
        ("B(w(H) > 1/2) -> w(H) > 1/2", &[]),
        ("[w(H) > 0] K(w(T) < 1)", &["--reduce"]),
        ("B(w(H) = 1) or B(w(H) != 1)", &["--json"]),
        ("w(X) > 0", &[]),
    ];
    assert_snapshot(
        "valid",
        &cases.map(|(formula, options)| format!("{formula}\n{}", run_valid(formula, options))).join("\n"),
    );
}

#[test]
fn a_countermodel_is_a_script_that_runs() {
    let output = run_valid("B(w(H) > 1/3) -> [T] B(w(H) > 1/3)", &["--json"]);
    let answer: serde_json::Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
    let run = run_eikos(&["run", "-", "--json"], answer["countermodel"].as_str().unwrap());
    assert!(run.contains(r#""verdict":"false""#), "{run}");
}
