//! `--timeout`, on commands that would otherwise run for minutes.

mod shell;

use shell::record_transcript;

#[test]
fn timeout_ends_each_command_as_undecided() {
    let network = "variable x { type discrete [2] { a, b }; } probability (x) { table 0.5, 0.5; }";
    let outputs = [
        record_transcript("x.bif", network, &["network x.bif --timeout 0", "network x.bif --timeout 1000 --json"]),
        record_transcript("x.eik", "outcomes H, T\nbest", &["run x.eik --timeout 0 --json"]),
        record_transcript("x.csv", "coin\nH\nT\n", &["learn x.csv --timeout 0", "learn x.csv --timeout=-1"]),
        record_transcript("x", "", &["simulate --truth 0.5,0.5 --draws 1000000000 --runs 1000000 --timeout 0.05"]),
    ];
    insta::assert_snapshot!(outputs.join("\n"));
}
