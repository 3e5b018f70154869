//! `--proof` and `eikos verify`.

use crate::{assert_snapshot, run_eikos};

const SCRIPT: &str = "outcomes a, b, c
observe a:6, b:3, c:1
check B(w(a) > 1/2)
check K(w(a) > 1/2 -> w(b) < 1/2)
check B(w(a) >= 3/5)
fit w(c) = 0
strength w(b) > w(a) or w(c) > 1/4
";

/// Runs `arguments` on `input`, and returns the proof file that they write.
fn write_proof(arguments: &[&str], input: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("proof.json");
    let output = run_eikos(&[arguments, &["--proof", path.to_str().unwrap()]].concat(), input);
    assert_eq!(output, run_eikos(arguments, input));
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn verifies_the_proofs_of_a_script_and_rejects_edited_ones() {
    let proof = write_proof(&["run", "-"], SCRIPT);
    let edited =
        [proof.replace(r#""exponent":"6""#, r#""exponent":"4""#), proof[..100].into(), proof.replacen('1', "7", 1)];
    let outputs: Vec<_> = [&proof].into_iter().chain(&edited).map(|text| run_eikos(&["verify", "-"], text)).collect();
    assert!(outputs[0].ends_with("[exit 0]\n") && outputs[1..].iter().all(|output| output.ends_with("[exit 1]\n")));
    assert_snapshot("verify", &(outputs.join("\n") + &run_eikos(&["verify", "-", "--json"], &proof)));
}

#[test]
fn verifies_the_proofs_of_an_analysis() {
    let hypothesis = "w(treatment.stroke) > w(control.stroke)";
    let arguments = ["learn", "data/stents.csv", "--column", "outcome", "--by", "group", "--ask", hypothesis];
    let proof = write_proof(&[&arguments[..], &["--given", "w(control.stroke) < 1/10"]].concat(), "");
    assert_snapshot("verify-learn", &run_eikos(&["verify", "-"], &proof));
}
