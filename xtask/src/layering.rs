//! Which crate may depend on which.

use serde_json::Value;

use crate::{TaskResult, read_metadata};

/// Each crate with those that it builds on. It may also use whatever they may.
const LAYERS: &[(&str, &[&str])] = &[
    ("eikos-keywords", &[]),
    ("eikos-num", &[]),
    ("eikos-check", &["eikos-num"]),
    ("eikos-solve", &["eikos-num"]),
    ("eikos-space", &["eikos-solve", "eikos-keywords"]),
    ("eikos-plausibility", &["eikos-space"]),
    ("eikos-update", &["eikos-plausibility"]),
    ("eikos-nonlinear", &["eikos-update", "eikos-check"]),
    ("eikos-belief", &["eikos-nonlinear"]),
    ("eikos-text", &[]),
    ("eikos-syntax", &["eikos-num", "eikos-keywords", "eikos-text"]),
    ("eikos-table", &["eikos-num", "eikos-text"]),
    ("eikos-logic", &["eikos-belief", "eikos-syntax"]),
    ("eikos-defaults", &["eikos-belief", "eikos-syntax"]),
    ("eikos-decision", &["eikos-update"]),
    ("eikos-network", &["eikos-plausibility"]),
    ("eikos-bayes", &["eikos-space"]),
    ("eikos-stats", &["eikos-belief"]),
    (
        "eikos",
        &[
            "eikos-logic",
            "eikos-defaults",
            "eikos-decision",
            "eikos-network",
            "eikos-stats",
            "eikos-bayes",
            "eikos-table",
        ],
    ),
    ("eikos-report", &["eikos"]),
    ("eikos-cli", &["eikos-report"]),
];

fn may_depend_on(dependent: &str, dependency: &str) -> bool {
    let mut below = LAYERS.iter().filter(|layer| layer.0 == dependent).flat_map(|layer| layer.1);
    below.any(|&lower| lower == dependency || may_depend_on(lower, dependency))
}

/// The dependencies within the workspace that go against the layers. Tests may use anything.
fn find_violations(metadata: &Value) -> Vec<String> {
    let to_items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let name = |value: &Value| value["name"].as_str().unwrap_or_default().to_owned();
    let mut violations = Vec::new();
    for package in to_items(&metadata["packages"]).iter().filter(|package| package["name"] != "xtask") {
        let dependencies = to_items(&package["dependencies"]);
        let internal =
            dependencies.iter().filter(|dependency| dependency["path"].is_string() && dependency["kind"] != "dev");
        let forbidden = internal.map(name).filter(|dependency| !may_depend_on(&name(package), dependency));
        violations.extend(forbidden.map(|dependency| format!("{} must not depend on {dependency}", name(package))));
    }
    violations
}

pub fn check_dependencies() -> TaskResult {
    let violations = find_violations(&read_metadata()?);
    if violations.is_empty() { Ok(()) } else { Err(violations.join("\n").into()) }
}

#[test]
fn only_dependencies_against_the_layers_are_reported() {
    let metadata = serde_json::json!({"packages": [{"name": "eikos-space", "dependencies": [
        {"name": "eikos-num", "path": "..", "kind": null},
        {"name": "eikos-belief", "path": "..", "kind": "dev"},
        {"name": "eikos-syntax", "path": "..", "kind": null},
        {"name": "rayon", "kind": null},
    ]}]});
    assert_eq!(find_violations(&metadata), ["eikos-space must not depend on eikos-syntax"]);
}
