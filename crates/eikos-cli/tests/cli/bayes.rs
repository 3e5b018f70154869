//! Bayes factors, through `run` and `learn`.

use serde_json::Value;

use crate::{assert_snapshot, run_eikos};

const CHOICES: &str = "who,dose,y,n\nann,1,1,6\nann,2,3,6\nann,3,5,6\n<b>,1,2,6\n<b>,2,2,6\n<b>,3,3,6\n";
const LEARN: [&str; 9] = ["learn", "-", "--successes", "y", "--trials", "n", "--by", "dose", "--bayes-factor"];
const QUESTIONS: [&str; 6] =
    ["--ask", "increasing(w(*.yes))", "--ask", "equal(w(*.yes))", "--ask", "w(3.yes) > 2 w(1.yes)"];

fn run_learn(options: &[&str]) -> String {
    run_eikos(&[&LEARN, &QUESTIONS[..], options].concat(), CHOICES)
}

fn list_bayes_factors(output: &str) -> Vec<Value> {
    let answers = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    answers.filter(|answer| answer["query"] == "bayes_factor").collect()
}

#[test]
fn every_format_has_the_factors_and_their_product() {
    let json = run_learn(&["--each", "who", "--json"]);
    let outputs = [
        run_learn(&["--where", "who=ann", "--prior", "2,3"]),
        run_learn(&["--each", "who", "--precision", "5%"]),
        run_learn(&["--where", "who=ann", "--csv"]),
        run_learn(&["--each", "who", "--csv"]),
        json.lines().filter(|line| line.contains("bayes_factor")).flat_map(|line| [line, "\n"]).collect(),
    ];
    // The last digits of a sampled factor depend on the platform's logarithm.
    let round = |piece: &str| match piece.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().take_while(u8::is_ascii_digit).count() > 8 => {
            format!("{whole}.{}{}", &fraction[..6], fraction.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        _ => piece.to_owned(),
    };
    assert_snapshot("bayes", &outputs.join("\n").split_inclusive([',', '\n']).map(round).collect::<String>());
}

#[test]
fn the_script_of_a_report_reproduces_its_factors() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("report.html");
    let options = [
        "--each",
        "who",
        "--prior",
        "(3/2, 2)",
        "--precision",
        "0.05",
        "--given",
        "w(3.yes) > 1/5",
        "--json",
        "--report",
    ];
    let expected = list_bayes_factors(&run_learn(&[&options[..], &[path.to_str().unwrap()]].concat()));
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page.contains("Product of the Bayes factors of increasing") && !page.contains("<b>"));
    let script = page.split_once("<pre id=\"script\">").unwrap().1.split_once("</pre>").unwrap().0;
    let script = script.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"");
    let actual = list_bayes_factors(&run_eikos(&["run", "-", "--json"], &script));
    assert_eq!(actual.len(), 6);
    assert!(actual.iter().map(|answer| &answer["log10"]).eq(expected.iter().map(|answer| &answer["log10"])));
}

#[test]
fn the_new_keywords_are_still_names_and_reset_keeps_the_prior() {
    let script = "outcomes prior, bayes_factor\nlet precision = w(prior) > 1/2\nprior (1, 2)\nobserve bayes_factor\nreset\n\
                  worlds grid 3\nplausibility entropy\nobserve prior\nbayes_factor precision";
    assert_eq!(list_bayes_factors(&run_eikos(&["run", "-", "--json"], script))[0]["fraction"], "2");
}

#[test]
fn errors_name_their_cause() {
    let statements = [
        "prior 0",
        "prior (1, 2)",
        "prior (1), (2)",
        "precision 0",
        "bayes_factor B(w(a) > 0)",
        "bayes_factor w(a) <= w(b) <= w(a)",
        "bayes_factor w(b) * w(b) = 4 w(a) * w(c)",
        "prior 1/2\nbayes_factor w(a) = 0",
        "observe {a, b}\nbayes_factor w(a) > w(c)",
        "observe a:2000000000000\nbayes_factor w(a) > w(c)",
        "prior 1/100\nbayes_factor w(a) > 2 w(c)",
    ];
    let mut outputs =
        statements.map(|statement| run_eikos(&["run", "-"], &format!("outcomes a, b, c\n{statement}"))).to_vec();
    outputs
        .extend([["--prior", "-1"], ["--prior", "(1, 2, 3)"], ["--precision", "2"]].map(|options| run_learn(&options)));
    assert_snapshot("bayes_errors", &outputs.join("\n"));
}
