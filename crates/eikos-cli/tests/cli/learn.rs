use crate::{assert_snapshot, run_eikos};

/// The arguments are divided at ` --`, and then once at a space.
fn run_learn(line: &str, input: &str) -> String {
    let marked = line.replace(" --", "\n--");
    let arguments: Vec<_> =
        ["learn"].into_iter().chain(marked.lines().flat_map(|option| option.splitn(2, ' '))).collect();
    format!("$ eikos learn {line}\n{}", run_eikos(&arguments, input))
}

#[test]
fn real_data_sets_match_their_snapshots() {
    let lines = [
        "data/stents.csv --column outcome --by group --grid 1000 --ask w(treatment.stroke) > w(control.stroke)",
        "data/stents.csv --by group --order group=control,treatment --grid 100 --within 8 --given decreasing(w(*.stroke)) --range w(treatment.stroke) - w(control.stroke) --ask B(false | w(control.stroke) > 1) --explain",
        "data/births-1978.csv --column wday --count births --grid 100 --within 8 --ask w(Sat) + w(Sun) < 105/365",
        "data/births-1978.csv --column wday --where wday=Sat --where wday=Sun --grid 20 --within 8",
        "data/choices.csv --column choice --each who --grid 6 --within 8 --ask w(left) > 1/2 --range w(left)",
    ];
    assert_snapshot("learn", &lines.map(|line| run_learn(line, "")).join("\n"));
}

#[test]
fn json_matches_its_snapshot() {
    let output =
        run_learn("- --successes y --trials n --grid 4 --given w(yes) > 0 --ask w(yes) > 0 --json", "y,n\n3,4\n");
    assert_snapshot("learn_json", &output);
}

#[test]
fn files_add_up_and_may_be_gzipped() {
    let output =
        run_eikos(&["learn", "data/choices.csv", "data/choices.csv.gz", "--column=choice", "--grid=5", "--json"], "");
    assert!(output.contains(r#""counts":{"left":4,"right":6}"#), "{output}");
}

#[test]
fn errors_name_the_option_that_settles_them() {
    let cases = [
        ("- --grid 9", "x\na\nNA\nb\n"),
        ("- --grid 9", "x\na\na\n"),
        ("- --grid 2", "x\na\nb\nc\n"),
        ("- --grid 9 --given w(a) > 1", "x\na\nb\n"),
        ("- --grid 9 --ask w(A) > w(b)", "x\na\nb\n"),
        ("- --ask w(a) >", "x\na\nb\n"),
        ("- --plausibility entropie", "x\na\nb\n"),
        ("data/stents.csv", ""),
    ];
    assert_snapshot("learn_errors", &cases.map(|(line, input)| run_learn(line, input)).join("\n"));
}

#[test]
fn csv_keeps_names_as_text() {
    let table = "who,x\n=1+1,@a\n=1+1,-1\nbo,-1\n";
    let lines = [
        "- --column x --ask w(\"@a\") > 1/2 --given w(\"@a\") < 0.9 --csv",
        "- --each who --range w(\"@a\") --ask w(\"@a\") > 0 --csv",
    ];
    let output = lines.map(|line| run_learn(line, table)).join("\n");
    assert!(
        output.contains("\n'=1+1,2,") && output.contains("\nweight,'@a,1,") && output.contains("\nweight,-1,2,"),
        "{output}"
    );
}

#[test]
fn bad_questions_and_simulations_name_the_cause() {
    let cases = [
        ("learn - --level 5", "x\na\nb\n", "a level is an error rate"),
        ("learn - --range mean", "x\na\nb\n", "number"),
        ("learn - --successes y --trials n", "y,n\n5,4\n", "successes"),
        ("run -", "outcomes a, b\ntest B(w(a) > 0)", "only a hypothesis about the weights"),
        ("run -", "outcomes a, b, c\nobserve {a, b}\nstrength w(a) > 0 anytime", "needs plain draws"),
        ("simulate --truth 0.5,0.4", "", "summing to exactly 1"),
        ("simulate --truth 0.5,0.5 --threshold 0.5", "", "above 1/2"),
        ("simulate --truth 0.5,0.5 --world 1,0", "", "no plausible world"),
        ("simulate --truth 0.5,0.3,0.2 --grid 100000", "", "at most 100000 worlds"),
    ];
    for (line, input, cause) in cases {
        let output = run_eikos(&Vec::from_iter(line.split(' ')), input);
        assert!(output.contains(cause) && output.ends_with("[exit 2]\n"), "{line}: {output}");
    }
}
