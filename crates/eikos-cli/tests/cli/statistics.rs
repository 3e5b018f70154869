//! Estimates, clusters, adjustment and power, through the commands.

use crate::{assert_snapshot, list_answers, run_eikos};

const DAYS: &str =
    "arm,y,n\na,41,400\na,30,400\na,62,400\na,38,400\na,55,400\nb,48,400\nb,71,400\nb,41,400\nb,80,400\nb,56,400\n";
const RATES: [&str; 5] = ["learn", "-", "--by=arm", "--successes=y", "--trials=n"];

#[test]
fn text_names_the_test_and_the_interval() {
    let questions = ["--ask=w(b.yes) > w(a.yes)", "--estimate=w(b.yes) - w(a.yes)"];
    let with_options = |options: &[&str], input| run_eikos(&[&RATES[..], &questions, options].concat(), input);
    let outputs = [
        with_options(&[], DAYS),
        with_options(&["--independent", "--ask=w(a.yes) = 0.1", "--adjust=holm", "--ask=w(a.yes) > 2"], DAYS),
        with_options(&["--anytime", "--level=0.01"], "arm,y,n\na,41,400\na,38,400\nb,80,400\nb,71,400\n"),
        with_options(&["--csv"], DAYS),
        run_eikos(
            &["run", "-"],
            "outcomes 0, 1, 50\nobserve 0:30, 1:9\nlet estimate = mean\nestimate estimate\nestimate w(1) anytime\ntest estimate < 9",
        ),
        run_eikos(&["power", "--truth=a=0.2,b=0.6", "--ask=w(b.yes) > w(a.yes)", "--runs=400"], ""),
    ];
    assert_snapshot("statistics", &outputs.join("\n"));
}

#[test]
fn clusters_give_one_answer_from_rows_draws_shards_and_the_reports_script() {
    let ask = "--ask=equal(w(*.yes))";
    let expected = list_answers(&[&RATES[..], &[ask]].concat(), DAYS, "test").remove(0);
    assert_eq!((&expected["finding"], &expected["clusters"]), (&"unsettled".into(), &10.into()));
    assert_eq!(
        list_answers(&[&RATES[..], &[ask, "--independent"]].concat(), DAYS, "test")[0]["finding"],
        "contradicted"
    );

    let rows = DAYS.lines().skip(1).map(|line| Vec::from_iter(line.split(','))).enumerate();
    let draws = rows.map(|(day, row)| {
        format!("{day},{0},yes,{1}\n{day},{0},no,{2}\n", row[0], row[1], 400 - row[1].parse::<u32>().unwrap())
    });
    let options = ["learn", "-", "--by=arm", "--column=x", "--count=n", "--cluster=day", ask];
    let from_draws = list_answers(&options, &format!("day,arm,x,n\n{}", draws.collect::<String>()), "test").remove(0);
    assert!(
        (from_draws["design_effect"].as_f64().unwrap() / expected["design_effect"].as_f64().unwrap() - 1.0).abs()
            < 1e-9
    );

    let directory = tempfile::tempdir().unwrap();
    let [shard, page] = ["shard.csv", "report.html"].map(|name| directory.path().join(name).display().to_string());
    let (first, second) = DAYS.split_at(DAYS.find("a,38").unwrap());
    std::fs::write(&shard, format!("arm,y,n\n{second}")).unwrap();
    assert_eq!(list_answers(&[&RATES[..], &[&shard, ask, "--report", &page]].concat(), first, "test")[0], expected);
    let document = std::fs::read_to_string(page).unwrap();
    let script = document.split_once("<pre id=\"script\">").unwrap().1.split_once("</pre>").unwrap().0;
    assert_eq!(list_answers(&["run", "-"], script, "test")[0]["p"], expected["p"]);

    let script = "urns from \"-\" by arm successes y trials n\nobserve from \"-\" by arm successes y trials n\ntest equal(w(*.yes))";
    std::fs::write(&shard, DAYS).unwrap();
    assert_eq!(list_answers(&["run", "-", "--data", &shard], script, "test")[0]["p"], expected["p"]);
}

#[test]
fn an_adjustment_resolves_small_resampled_p_values() {
    let create_rows = |who: u32| {
        let counts = if who == 0 { [9, 4, 0] } else { [4, 4 + who % 2, 5] };
        (0..6).map(move |urn| format!("{who},u{urn},{},12\n", counts[urn / 2]))
    };
    let table = format!("who,arm,y,n\n{}", (0..200).flat_map(create_rows).collect::<String>());
    let tests = list_answers(
        &[&RATES[..], &["--each=who", "--ask=increasing(w(*.yes))", "--adjust=holm"]].concat(),
        &table,
        "test",
    );
    let contradicted: Vec<_> = tests.iter().filter(|test| test["finding"] == "contradicted").collect();
    assert_eq!((tests.len(), contradicted.len(), &contradicted[0]["each"]), (200, 1, &"0".into()));
    assert_eq!(contradicted[0]["p_adjusted"], 200.0 * contradicted[0]["p"].as_f64().unwrap());
}

#[test]
fn a_mean_needs_its_extremes() {
    let table = "loss,n\n0,45\n2,5\n";
    for options in [&["--ask=mean < 3"][..], &["--estimate=mean", "--outcomes=0"], &["--range=2 mean"]] {
        let output = run_eikos(&[&["learn", "-", "--count=n"], options].concat(), table);
        assert!(output.contains("--outcomes=0,2") && output.ends_with("[exit 2]\n"), "{output}");
    }
    for (outcomes, expected) in [("--outcomes=0,2", "supported"), ("--outcomes=0,200", "unsettled")] {
        assert_eq!(
            list_answers(&["learn", "-", "--count=n", "--ask=mean < 1", outcomes], table, "test")[0]["finding"],
            expected
        );
    }
}

#[test]
fn power_takes_its_truth_in_every_form() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("truth.csv").display().to_string();
    let study = ["power", "--ask=w(b.yes) > w(a.yes)", "--trials=30", "--runs=300", "--truth"];
    let expected = list_answers(&[&study[..], &["a=0.25,b=1/2"]].concat(), "", "power");
    assert_eq!(
        list_answers(&[&study[..], &["a.yes=0.25,a.no=0.75,b.yes=0.5,b.no=0.5"]].concat(), "", "power"),
        expected
    );
    for (table, options) in [
        ("arm,rate\na,0.25\nb,0.5\n", &[][..]),
        ("arm,yes,no\na,5,15\nb,0.5,0.5\n", &[]),
        ("arm,result,weight\na,yes,0.25\na,no,0.75\nb,yes,0.5\nb,no,0.5\n", &[]),
        ("arm,y,n\na,5,20\nb,4,8\n", &["--by=arm", "--successes=y", "--trials-column=n"]),
    ] {
        std::fs::write(&path, table).unwrap();
        assert_eq!(list_answers(&[&study[..], &[&path], options].concat(), "", "power"), expected, "{table}");
    }
}

#[test]
fn bad_studies_and_clusters_name_the_cause() {
    let cases = [
        (&["power", "--truth=a=0.3,b=0.3", "--ask=w(b.yes) > w(a.yes)"][..], "", "edge of the hypothesis"),
        (&["power", "--truth=a=1.3", "--ask=w(a.yes) > 0"], "", "must be in 0..=1"),
        (&["power", "--truth=a.x=0.3,a.y=0.3", "--ask=w(a.x) > 0"], "", "must sum to 1"),
        (&["power", "--truth=a=0.3", "--ask=w(a.yes) > 0.1", "--given=w(a.yes) > 0.5"], "", "does not satisfy"),
        (&["power", "--truth=a=0.3", "--ask=w(a.yes) > 0.1", "--power=1"], "", "below 1"),
        (
            &["run", "-"],
            "outcomes a, b\nobserve a:3, b:2\nclusters (2) products (a, a): 10, (b, b): 4",
            "must be in 3..=9",
        ),
        (&["run", "-"], "outcomes a, b\nobserve a:3\nclusters (2, 2) products (a, a): 5", "a count for each"),
    ];
    for (arguments, input, cause) in cases {
        let output = run_eikos(arguments, input);
        assert!(output.contains(cause) && output.ends_with("[exit 2]\n"), "{arguments:?}: {output}");
    }
}
