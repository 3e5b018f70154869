use std::io::Write;

use crate::{FIXTURE_DIRECTORY, assert_snapshot, create_command, run_eikos};

#[test]
fn every_script_gives_its_snapshot() {
    let names =
        std::fs::read_dir(FIXTURE_DIRECTORY).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scripts: Vec<_> = names.filter(|name| name.ends_with(".eik")).collect();
    assert!(!scripts.is_empty());
    for script in scripts {
        let output = run_eikos(&["run", &script], "");
        assert!(output.ends_with("[exit 0]\n"), "{script}: {output}");
        assert_snapshot(script.trim_end_matches(".eik"), &output);
    }
}

#[test]
fn json_has_one_object_for_each_answer() {
    let script = "outcomes H, T\nworld fair = (1/2, 1/2)\nworld bent = (3/4, 1/4)\nbest\ncheck fair\nstrength true\nfit fair\nrange w(H)\nshow";
    assert_snapshot("json", &run_eikos(&["run", "-", "--json"], script));
}

#[test]
fn explanations_show_expansions_and_maximisers() {
    let script =
        "outcomes 1, 2, 3\nworlds grid 10\nobserve 1:2, 2:3, 3:5\ncheck B(increasing(w(*)))\nstrength mean > 2";
    assert_snapshot("explain", &run_eikos(&["run", "-", "--explain"], script));
}

#[test]
fn errors_show_their_source_location() {
    let lines = [
        "check w(Heads) > 0",
        "check H",
        "check B(w(H) > 0 | coin.H)",
        "world bent = (0.7, 0.2)",
        "announce w(H) > 1",
        "range mean",
        "check increasing(w(*.H))",
        "observe from \"data/stents.csv\" column outcome",
        "check constraints \"data/limits.csv\"",
        "plausibility simplicity\nworlds grid 3",
        "assert w(H) > 1/2",
    ];
    let run = |line| run_eikos(&["run", "-"], &format!("outcomes H, T\nworld fair = (1/2, 1/2)\n{line}\n"));
    assert_snapshot("errors", &lines.map(run).join("\n"));
}

#[test]
fn data_swaps_the_table() {
    let output = run_eikos(&["run", "stents.eik", "--data", "-"], "group,outcome\ntreatment,well\ncontrol,stroke\n");
    assert!(output.contains("check B(gap > 0)\n  false"), "{output}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = create_command(&["run", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"outcomes a, b\nworld only = (1, 0)\nbest").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_prompt_undoes_saves_and_loads() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("saved.eik");
    let kept = "outcomes H, T\nworld fair = (1/2, 1/2)\nworld bent = (3/4, 1/4)\nobserve T\n";
    let output =
        run_eikos(&[], &format!("{kept}observe H:9\ncheck B(bent)\nundo\nsave {}\ncheck B(bent)\n", path.display()));
    assert_eq!(output.replace("eikos> ", ""), "true\nfalse\nundid observe H:9\n[exit 0]\n");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), kept);
    assert_eq!(
        run_eikos(&[], &format!("load {}\ncheck B(fair)\n", path.display())).replace("eikos> ", ""),
        "true\n[exit 0]\n"
    );
}
