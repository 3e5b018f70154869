use crate::{assert_snapshot, run_eikos};

fn run_script(script: &str) -> String {
    run_eikos(&["run", "-"], script)
}

#[test]
fn bad_measures_and_acts_name_their_cause() {
    let on_states = [
        "plausibility probability (a: 0.5, b: 0.4)",
        "plausibility probability (a: 1.5, b: -0.5)",
        "plausibility ranking (true: 1)",
        "plausibility ranking (a: 0, b: 1/2)",
        "plausibility possibility (true: 1/2)",
        "plausibility epsilon (a: 1, b: e)",
        "plausibility mass (a and b: 1)",
        "plausibility preference a > b > c, c > a",
        "plausibility credal where w(a) > 1/2 and w(b) >= 1/2",
        "plausibility credal where w(a) = 0 or w(b) = 0",
        "plausibility mass (a: 1)\ncombine mass (b or c: 1)",
        "plausibility probability (a: 1)\nannounce b",
        "plausibility mass (true: 1)\nconditioning fagin_halpern\nvalue a | a or b",
        "plausibility probability (a: 1)\nrevise b",
        "conditioning dempster",
        "check B(d)",
        "observe a",
        "default a\ndefault c | c\ndefault b\nplausibility system_z",
        "act bet = (a: 1, b: 0)",
        "decide maximin",
        "act bet = (true: 1)\ndecide expected",
    ];
    let others = [
        "atoms a, b, c, d, e\naxiom Pl4",
        "domain i, j, k\natoms likes(x, y, z)",
        "outcomes H, T\nvalue H",
        "outcomes H, T\nact bet = (H: 1)",
        "outcomes H, T\nact h = (H: 1, T: 0)\nact t = (H: 0, T: 1)\ndecide expected",
    ];
    let scripts = on_states.map(|lines| format!("states a, b, c\n{lines}")).into_iter().chain(others.map(String::from));
    let outputs: Vec<_> = scripts.map(|script| run_script(&script)).collect();
    assert!(outputs.iter().all(|output| output.ends_with("[exit 2]\n")), "{outputs:#?}");
    assert_snapshot("measure_errors", &outputs.join("\n"));
}

#[test]
fn answers_about_measures_are_json() {
    let script = "states a, b, c\nplausibility mass (a or b: 1/2, true: 1/2)\nact x = (c: 0, true: 2)\nact y = (true: 1/2)\n\
                  value a\naxiom Pl5\naxiom Alg1\ncheck a\ndecide maximality\ndecide expected\nshow";
    assert_snapshot("measure_json", &run_eikos(&["run", "-", "--json"], script));
}

#[test]
fn every_axiom_and_rule_of_the_language_runs() {
    let axioms = eikos::syntax::Axiom::BY_NAME.iter().map(|(name, _)| format!("axiom {name}\n"));
    let rules = eikos::syntax::Rule::BY_NAME.iter().map(|(name, _)| format!("decide {name}\n"));
    let questions: String = axioms.chain(rules).collect();
    let output = run_script(&format!("states a, b\nplausibility probability (a: 1)\nact x = (true: 1)\n{questions}"));
    assert!(output.ends_with("[exit 0]\n") && !output.contains("fails"), "{output}");
}

#[test]
fn lists_grids_and_the_continuum_decide_alike() {
    let listed: String =
        (1..10).map(|tenths| format!("world w{tenths} = ({tenths}/10, {}/10)\n", 10 - tenths)).collect();
    for worlds in [&listed, "worlds grid 50\n", ""] {
        for (draws, rules, best) in [
            ("H:7, T:3", &["dominance", "maximality", "e_admissible", "interval_dominance"][..], r#"["bet","pass"]"#),
            ("H:7, T:3", &["gamma_maximin", "maximin"], r#"["pass"]"#),
            ("H:7, T:3", &["gamma_maximax", "expected"], r#"["bet"]"#),
            ("H:70, T:30", &["gamma_maximin", "dominance", "e_admissible", "interval_dominance"], r#"["bet"]"#),
        ] {
            let asked: String = rules.iter().map(|rule| format!("decide {rule}\n")).collect();
            let acts = "act bet = (H: 1, T: -1)\nact pass = (true: 0)\nact fee = (not T: -1, T: -2)";
            let output =
                run_eikos(&["run", "-", "--json"], &format!("outcomes H, T\n{worlds}{acts}\nobserve {draws}\n{asked}"));
            assert_eq!(output.matches(&format!(r#""acts":{best}"#)).count(), rules.len(), "{worlds}{output}");
        }
    }
}

#[test]
fn mirror_image_bets_tie() {
    let bets = "outcomes H, T\nact h = (H: 1, T: -1)\nact t = (H: -1, T: 1)\nobserve H:5, T:5\n";
    assert!(run_script(&format!("{bets}decide gamma_maximin")).contains("\n  h, t (over"));
    assert!(run_script(&format!("{bets}observe T\ndecide gamma_maximin")).contains("\n  t (over"));
    assert!(run_script(&format!("{bets}announce w(H) > 1/2\ndecide maximality within 1")).contains("only approached"));
}

#[test]
fn a_counter_ranking_runs_as_a_script() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("birds.cl");
    // With many atoms the script names states instead.
    for more in ["", ", or, a-b, B, c, d, e, g, h, i, j"] {
        let base = format!("signature b, p, f, w{more}\nconditionals birds {{ (f|b), (w|b), (b|p), (!f|p) }}");
        std::fs::write(&path, base).unwrap();
        let script =
            run_eikos(&["defaults", path.to_str().unwrap(), "--system", "p", "--query", "(w|p)", "--explain"], "");
        let output = run_script(script.strip_suffix("[exit 0]\n").unwrap());
        assert!(output.ends_with("[exit 0]\n") && output.matches("\n  true").count() == 5, "{script}{output}");
    }
}
