//! Hand-written proofs, and the defect that the checker reports for each corruption of them.

use eikos_check::{CheckError, FileError, ProofFile};
use serde_json::{Value, json};

/// After a:6, b:3, c:1, the set w(a) > 1/2 is higher than w(a) ≤ 1/2 or (w(b) ≥ 1 and w(a) > 1/2) or w(c) ≤ 0.
fn create_file() -> Value {
    let factors = [(0, "6"), (1, "3"), (2, "1")].map(|(outcome, n)| json!({"outcomes": [outcome], "exponent": n}));
    let nodes = json!([
        {"at_most_zero": {"coefficients": [[0, "2"]], "constant": "-1"}},
        {"at_most_zero": {"coefficients": [[1, "-1"]], "constant": "1"}},
        {"at_most_zero": {"coefficients": [[2, "1"]], "constant": "0"}},
        {"all": [{"node": 1}, {"node": 0, "negated": true}]},
        {"all": [{"node": 0, "negated": true}, {"node": 3, "negated": true}, {"node": 2, "negated": true}]},
    ]);
    let steps = json!([
        {"split": 4},
        {"bound": {"cuts": [{"constraint": [{"node": 0}, "2"]}], "tangents": [{"urn": 0, "factors": ["1/2", "3/8", "1/8"]}]}},
        {"infeasible": [{"constraint": [{"node": 1}, "2"]}, {"constraint": [{"node": 0, "negated": true}, "1"]}]},
        {"zero": {"cause": {"factor": [0, 2]}, "cuts": [{"constraint": [{"node": 2}, "1"]}]}},
    ]);
    let claim = json!({"higher": {
        "higher": {"node": 0, "negated": true}, "lower": {"node": 4, "negated": true}, "factor": "1",
        "witness": {"world": {"weights": ["3/5", "3/10", "1/10"]}}, "cover": {"steps": steps},
    }});
    let problem =
        json!({"urns": [{"outcomes": ["a", "b", "c"], "factors": factors, "has_entropy": false}], "nodes": nodes});
    let proof = json!({"problem": problem, "claim": claim, "precision_bits": 128});
    json!({"eikos_proof": 1, "entries": [{"label": "", "proofs": [proof]}]})
}

fn read_file(file: &Value) -> Result<ProofFile, FileError> {
    ProofFile::read(file.to_string().as_bytes())
}

/// Verifies the proof with `value` at the JSON `pointer`, which is relative to the proof.
fn verify_with(pointer: &str, value: Value) -> Result<(), CheckError> {
    let mut file = create_file();
    *file.pointer_mut(&format!("/entries/0/proofs/0{pointer}")).expect(pointer) = value;
    read_file(&file).unwrap().entries[0].proofs[0].verify()
}

#[test]
fn accepts_and_describes_valid_proof() {
    let file = read_file(&create_file()).unwrap();
    let proof = &ProofFile::read(file.to_json().as_bytes()).unwrap().entries[0].proofs[0];
    assert_eq!(proof.verify(), Ok(()));
    assert_eq!(proof.problem.describe_plausibility(), "w(a)^6 w(b)^3 w(c)^1");
    assert_eq!(proof.to_string(), "sup{2 w(a) > 1} > sup{2 w(a) <= 1 or (1 <= w(b) and 2 w(a) > 1) or w(c) <= 0}");
}

#[test]
fn compares_beyond_the_precision_of_f64() {
    // The exact ratio of the two suprema is (5/6)⁶ (5/4)⁴ = 9765625/11943936.
    let with_factor = |last_digits: &str| {
        verify_with("/claim/higher/factor", json!(format!("{last_digits}/11943936000000000000000000000")))
    };
    assert_eq!(with_factor("9765625000000000000000000001"), Ok(()));
    assert!(with_factor("9765625000000000000000000000").is_err());
}

#[test]
fn names_the_defect_of_each_corruption() {
    let step = |path: &str| format!("/claim/higher/cover/steps/{path}");
    let weights = || "/claim/higher/witness/world/weights".to_owned();
    for (pointer, value, expected) in [
        (weights(), json!(["1/2", "3/8", "1/8"]), "the witness is not in its set"),
        (weights(), json!(["3/5", "2/5", "1/10"]), "not a distribution on urn 0"),
        (weights(), json!(["6/5", "-3/10", "1/10"]), "not a distribution on urn 0"),
        (weights(), json!(["3/5", "2/5", "0"]), "not proved positive"),
        (weights(), json!(["1"]), "one weight for each outcome"),
        (weights(), json!(["9/10", "1/20", "1/20"]), "step 1: the dual bound is not below"),
        (step("0/split"), json!(3), "step 0: node 3 does not hold"),
        (step("0/split"), json!(99), "step 0: node 99 does not hold"),
        (step("1/bound/cuts/0/constraint/1"), json!("-2"), "a multiplier is negative"),
        (step("1/bound/cuts/0/constraint/1"), json!("0"), "the dual bound is not below"),
        (step("1/bound/cuts/0/constraint/0"), json!({"node": 2}), "node 2 does not hold"),
        (step("1/bound/cuts/0/constraint/0"), json!({"node": 0, "row": 0}), "does not match the kind"),
        (step("1/bound/tangents"), json!([]), "an urn that has no tangent"),
        (step("1/bound/tangents/0/urn"), json!(1), "an urn index is out of range"),
        (step("1/bound/tangents/0/factors/0"), json!("0"), "a tangent is not positive"),
        (step("2/infeasible/1/constraint/1"), json!("0"), "step 2: the multipliers do not prove"),
        (step("2/infeasible/0/constraint/0"), json!({"node": 0}), "step 2: node 0 does not hold"),
        (step("3/zero/cause"), json!({"factor": [0, 1]}), "step 3: the multipliers do not prove"),
        (step("3/zero/cause"), json!({"vertex": 0}), "an urn with an entropy"),
        ("/claim/higher/cover/steps".into(), json!([{"split": 4}]), "a branch is not closed"),
        ("/claim/higher/cover/steps".into(), json!([]), "a branch is not closed"),
        ("/claim/higher/factor".into(), json!("1/2"), "the dual bound is not below"),
        ("/problem/urns/0/factors/0/exponent".into(), json!("4"), "the dual bound is not below"),
        ("/problem/urns/0/factors/0/exponent".into(), json!("-6"), "an exponent is not positive"),
        ("/problem/nodes/3/all/0/node".into(), json!(4), "an index out of range"),
        ("/precision_bits".into(), json!(1_000_000), "at most 4096"),
    ] {
        let message = verify_with(&pointer, value.clone()).expect_err(&pointer).to_string();
        assert!(message.contains(expected), "{pointer} = {value}: {message}");
    }
}

#[test]
fn a_bound_does_not_prove_emptiness() {
    let steps = create_file()["entries"][0]["proofs"][0]["claim"]["higher"]["cover"].take();
    for kind in ["empty", "zero"] {
        let result = verify_with("/claim", json!({kind: {"set": {"node": 4, "negated": true}, "cover": steps}}));
        assert!(result.unwrap_err().to_string().contains("too weak"));
    }
}

#[test]
fn rejects_unreadable_files() {
    assert!(matches!(read_file(&json!({"eikos_proof": 2, "future": []})), Err(FileError::Version(2))));
    let with_number = |number: &str| create_file().to_string().replace("3/10", number);
    let numbers = ["1/0", "0.3", "1e999999999", "", "3/-10", &"7".repeat(1_000_001)].map(with_number);
    for text in numbers.into_iter().chain(["[".repeat(100_000), "{}".into(), String::new()]) {
        assert!(matches!(ProofFile::read(text.as_bytes()), Err(FileError::Syntax(_))));
    }
}
