//! Models with parameters and their files, through the commands.

use serde_json::Value;

use crate::{assert_close, assert_snapshot, list_answers, run_eikos};

const MODEL: &str = "--model=data/pair-clustering.eqn";
const THRESHOLDS: &str = "outcomes old: hit, miss\noutcomes new: alarm, rejection\nobserve hit:30, miss:10, alarm:10, rejection:30\n\
    parameters a, b, g\nannounce w(hit) = a + (1 - a) * g and w(alarm) = (1 - b) * g\n";

#[test]
fn allele_frequency_has_its_closed_form() {
    for [first, second, third] in [[298, 489, 213], [0, 7, 33], [5, 0, 1]] {
        let script = format!(
            "outcomes MM, MN, NN\nparameters p\nobserve MM:{first}, MN:{second}, NN:{third}\n\
            announce w(MM) = p^2 and w(MN) = 2 p * (1 - p)\nbest"
        );
        let best = list_answers(&["run", "-"], &script, "best").remove(0);
        assert_close(
            &best["parameters"][0]["p"],
            f64::from(2 * first + second) / f64::from(2 * (first + second + third)),
        );
        assert_eq!(best["worlds"][0].as_object().unwrap().len(), 3);
    }
}

#[test]
fn unidentified_parameter_has_a_set_and_no_best_value() {
    let range = list_answers(&["run", "-"], &format!("{THRESHOLDS}range g within 1"), "range").remove(0);
    assert_close(&range["low"], 0.25);
    assert_close(&range["high"], 0.75);
    let best = list_answers(&["run", "-"], &format!("{THRESHOLDS}best"), "best").remove(0);
    assert_eq!((&best["worlds"], best["flat"].as_array().unwrap().len()), (&Value::Array(Vec::new()), 1));
}

#[test]
fn each_data_format_gives_the_same_fit() {
    let wide = "adjacent,apart,one,neither,recalled,missed\n90,14,84,212,102,298\n";
    let long = "t,c,n\npairs,adjacent,90\npairs,apart,14\npairs,one,84\npairs,neither,212\nsingletons,recalled,102\nsingletons,missed,298\n";
    let inputs =
        [(&["data/pair-clustering.mdt"][..], ""), (&["-"], wide), (&["-", "--by=t", "--column=c", "--count=n"], long)];
    for (arguments, table) in inputs {
        // Fixing two parameters keeps the intervals quick, and does not change the test of the model.
        let fit = list_answers(&[&["learn", MODEL, "--given=c = 1/2 and r = 1/2"], arguments].concat(), table, "model")
            .remove(0);
        assert_eq!(fit["df"], 1);
        assert_close(&fit["aic"], 6.0 + 2.0 * std::f64::consts::LN_10 * 0.001_586_6);
    }
}

#[test]
fn invalid_models_name_their_line_and_cause() {
    let directory = tempfile::tempdir().unwrap();
    let learn = |equations: &str, data: &str| {
        let [model, counts] = ["m.eqn", "d.mdt"].map(|name| directory.path().join(name).display().to_string());
        std::fs::write(&model, equations).and(std::fs::write(&counts, data)).unwrap();
        run_eikos(&["learn", &counts, "--model", &model], "").replace(directory.path().to_str().unwrap(), "")
    };
    let run = |lines: &str| run_eikos(&["run", "-"], &format!("outcomes a, b\n{lines}"));
    let (coin, many) =
        ("2\n1 1 p\n1 2 (1-p)\n", Vec::from_iter((0..201).map(|index| format!("1 {index} p{index}\n"))).concat());
    let outputs = [
        learn("title\n1 1 p*q\n1 2 (1-p)\n", ""),
        learn("title\n1 1 p*\n1 2 (1-p)\n", ""),
        learn(&many, ""),
        learn(coin, "first\n1 3\n3 4\n"),
        learn(coin, "first\n1 3\n===\n"),
        learn(coin, "first\n1 3\n2 4.5\n"),
        run("parameters a"),
        run("parameters p, p"),
        run("worlds grid 10\nparameters p"),
        run("parameters p\nbayes_factor w(a) > p"),
        run("check equations \"data/pair-clustering.eqn\""),
    ];
    assert!(outputs.iter().all(|output| output.ends_with("[exit 2]\n")), "{outputs:#?}");
    assert_snapshot("parameter_errors", &outputs.join("\n"));
}
