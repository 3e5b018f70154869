//! Ratios and tables of several variables, through the commands.

use crate::{assert_close, assert_snapshot, list_answers, run_eikos};

const ARMS: &str = "outcomes a: yes, no\noutcomes b: yes, no\n";
const ADMISSIONS: [&str; 5] = ["learn", "data/admissions.csv", "--column=admit", "--by=dept,gender", "--count=n"];

fn run_script(script: &str) -> String {
    run_eikos(&["run", "-"], script)
}

#[test]
fn statistics_match_those_of_log_linear_models() {
    let hair = ["learn", "data/hair-eye.csv", "--column=hair,eye", "--count=n"];
    let vision = ["learn", "data/vision.csv", "--column=right,left", "--count=n"];
    for (table, hypothesis, deviance) in [
        (&ADMISSIONS[..], "independent(admit, gender | dept)", 21.7355),
        (&ADMISSIONS, "equal(odds_ratio(admit = yes, gender = male | dept = *))", 20.2043),
        (&hair, "independent(hair, eye)", 146.4436),
        (&vision, "symmetric(right, left)", 19.2492),
        (&vision, "same_margins(right, left)", 11.9872),
    ] {
        let test = list_answers(&[table, &["--ask", hypothesis]].concat(), "", "test").remove(0);
        assert_eq!(test["finding"], "contradicted", "{hypothesis}");
        assert_close(&test["g_squared"], deviance);
    }
}

#[test]
fn zero_cells_give_ends_of_0_and_infinity() {
    let questions = "estimate w(a.yes) / w(b.yes)\nestimate odds_ratio(b.yes, a.yes)\nrange odds_ratio(a.yes, b.yes)\n";
    assert_snapshot("ratio_zero_cells", &run_script(&format!("{ARMS}observe a.yes:6, a.no:14, b.no:20\n{questions}")));
}

#[test]
fn comparison_clears_its_denominators() {
    let script = "outcomes a, b, c\nworld first = (1/2, 0, 1/2)\nworld neither = (0, 0, 1)\n\
        assert first -> w(a)/w(b) > 2\nassert neither -> not w(a)/w(b) > 2 and w(a)/w(b) >= 2 and w(a)/w(b) = 2\n\
        assert first -> w(a) / (w(b) - w(c)) = -1 and w(a) / (w(b) - w(c)) < 0\nassert first -> w(a | a or c)^2 = 1/4";
    let output = run_script(script);
    assert!(output.ends_with("[exit 0]\n"), "{output}");
}

#[test]
fn new_words_remain_names() {
    let script = "outcomes odds, kappa, all, variable\nlet any = w(odds) > 0\nlet independent = w(kappa)\n\
        let symmetric = any and independent < 1\nlet odds_ratio = 2 independent\nlet same_margins = odds_ratio <= 2\n\
        observe odds:2, kappa, all, variable\nassert B(symmetric and same_margins)\nassert B(w(all) = w(variable))";
    let output = run_script(script);
    assert!(output.ends_with("[exit 0]\n"), "{output}");
}

#[test]
fn invalid_terms_name_their_cause() {
    let ask = |term: &str| run_eikos(&[&ADMISSIONS[..], &["--ask", term]].concat(), "");
    let check = |formula: &str| run_script(&format!("{ARMS}check {formula}"));
    let outputs = [
        check("w(a.yes) / (w(b.yes) + w(b.no) - 1) > 1"),
        check("w(a.yes)^65 > 1/2"),
        check("w(a.yes)^1.5 > 1/2"),
        ask("w(admit = yes | gender = male) > 1/2"),
        ask("odds_ratio(admit = yes, dept = A | gender = male) > 1"),
        ask("independent(admit, sex)"),
        run_eikos(&["learn", "data/hair-eye.csv", "--column=hair,eye", "--count=n", "--ask=symmetric(hair, eye)"], ""),
        run_eikos(&["valid", "--outcomes=a,b", "w(a) * w(b) <= 1/4"], ""),
    ];
    assert!(outputs.iter().all(|output| output.ends_with("[exit 2]\n")), "{outputs:#?}");
    assert_snapshot("ratio_errors", &outputs.join("\n"));
}

#[test]
fn columns_cross_in_order_with_unseen_combinations() {
    let table = "site,year,first,second\nx,1,yes,no\nx,1,no,no\nx,2,no,yes\ny,1,yes,no\ny,1,yes,no\n";
    let arguments = ["learn", "-", "--column=first,second", "--each=site,year", "--estimate=w(first = yes)", "--csv"];
    assert_snapshot("crossed_columns", &[run_eikos(&arguments, table), run_eikos(&arguments[..3], table)].join("\n"));
}

#[test]
fn proof_and_report_script_reproduce_a_curved_fit() {
    let directory = tempfile::tempdir().unwrap();
    let [proof, page] = ["proof.json", "report.html"].map(|name| directory.path().join(name).display().to_string());
    let term = "odds_ratio(admit = yes, gender = male | dept = A)";
    let options = ["--ask", &format!("{term} < 1/2"), "--estimate", term, "--proof", &proof, "--report", &page];
    let expected = list_answers(&[&ADMISSIONS[..], &options].concat(), "", "estimate").remove(0);
    assert_close(&expected["value"], 512.0 * 19.0 / (313.0 * 89.0));

    let output = run_eikos(&["verify", &proof], "");
    assert!(output.ends_with("[exit 0]\n"), "{output}");
    let text = std::fs::read_to_string(&proof).unwrap();
    assert!(text.contains("\"512\""));
    std::fs::write(&proof, text.replace("\"512\"", "\"612\"")).unwrap();
    assert!(run_eikos(&["verify", &proof], "").ends_with("[exit 1]\n"));

    let document = std::fs::read_to_string(page).unwrap();
    let script = document.split_once("<pre id=\"script\">").unwrap().1.split_once("</pre>").unwrap().0;
    let actual = list_answers(&["run", "-"], &script.replace("&lt;", "<"), "estimate").pop().unwrap();
    assert_eq!((&actual["low"], &actual["high"]), (&expected["low"], &expected["high"]));
}
