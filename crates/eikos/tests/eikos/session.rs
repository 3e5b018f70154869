use eikos::logic::MAX_DEPTH;
use eikos::num::Verdict;
use eikos::syntax::parse_script;
use eikos::{Answer, Belief, MeasureValue, Note, Session};

const COIN: &str = "outcomes H, T\nworld fair = (1/2, 1/2)\nworld bent = (3/4, 1/4)\n";

fn create_coin_session() -> Session {
    let mut session = Session::new();
    session.run(COIN).unwrap();
    session
}

#[test]
fn a_failed_statement_changes_nothing() {
    let mut session = create_coin_session();
    session.run("observe H:3\nlet likely = w(H) > 1/2\nannounce w(H) < 1").unwrap();
    let state = |session: &Session| (session.clone().run("show\nstrength likely").unwrap(), session.list_names());
    let before = state(&session);
    for line in [
        "observe T:5, X",
        "observe T, H:18446744073709551615",
        "announce w(H) > 0.9",
        "let likely = w(X) > 0",
        "plausibility dirichlet (1, 2, 3)",
        "plausibility table (fair: 1, other: 2)",
        "world late = (1, 0)",
        "outcomes die: 1, 2",
    ] {
        assert!(session.execute(&parse_script(line).unwrap()[0]).is_err(), "{line}");
        assert_eq!(state(&session), before, "{line}");
    }
    assert!(session.run("observe T:9\ncheck nonsense").is_err());
    assert_eq!(state(&session), before);
}

#[test]
fn a_question_gets_the_strongest_attitude_that_is_true() {
    let tied = create_coin_session();
    let mut session = tied.clone();
    session.run("observe H:3").unwrap();
    for (session, formula, expected) in [
        (&session, "w(H) >= 1/2", Belief::Known),
        (&session, "bent", Belief::Believed),
        (&session, "fair", Belief::Disbelieved),
        (&session, "w(T) > 1/2", Belief::KnownFalse),
        (&tied, "fair", Belief::Neither),
    ] {
        let answer = session.ask(&formula.parse().unwrap()).unwrap().answer;
        assert!(matches!(answer, Some(Answer::Ask { belief, .. }) if belief == expected), "{formula}: {answer:?}");
    }
}

#[test]
fn names_nest_up_to_the_limit_and_are_refused_past_it() {
    let nest =
        |depth: usize| create_coin_session().run(&format!("let p = true\n{}check p", "let p = B(p)\n".repeat(depth)));
    assert!(matches!(nest(MAX_DEPTH - 1).unwrap()[..], [Answer::Check { verdict: Verdict::True, .. }]));
    assert!(nest(10 * MAX_DEPTH).unwrap_err().message.contains("limit"));
}

#[test]
fn scripts_that_would_grow_without_bound_are_refused() {
    let lines = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<Vec<_>>().join("\n");
    let atoms = lines(26, |i| format!("atoms a{i}"));
    for (script, expected) in [
        (format!("outcomes H, T\ncheck w(H) > 1{}", "*1e10000".repeat(20)), "100000 digits"),
        (format!("outcomes H, T\nlet t = w(H)\n{}", "let t = 1e10000 t\n".repeat(20)), "100000 digits"),
        ("outcomes H, T\nrange w(H) within 1e400".into(), "at most 1e100"),
        ("outcomes H, T\nplausibility dirichlet (1e400, 1)".into(), "like a count"),
        (format!("{atoms}\nlet x = a1\n{}", lines(200, |i| format!("let x{i} = x"))), "limit is 128"),
        (format!("{atoms}\nplausibility credal {}", ["(true: 1/67108864)"; 200].join(", ")), "limit is 128"),
        (
            format!("{atoms}\nplausibility ranking (a0: 0, true: 1)\nreport ({})", ["a1: 0"; 70].join(", ")),
            "limit is 128",
        ),
    ] {
        let message = Session::new().run(&script).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn updates_that_double_with_each_name_end_undecided() {
    let script = format!("let p = K(fair or bent)\n{}check p", "let p = [H] p and [T] p\n".repeat(60));
    assert!(matches!(
        create_coin_session().run(&script).unwrap()[..],
        [Answer::Check { verdict: Verdict::Undecided(_), .. }]
    ));
}

#[test]
fn the_papers_claims_about_conditioning_hold() {
    let ranked = |draws: &str| create_coin_session().run(&format!("{draws}\nstrength bent")).unwrap();
    assert_eq!(ranked("observe event H@1 or H@2\nobserve T"), ranked("observe event (H@1 or H@2) and T@3"));
    // Three heads lead from the fair coin to a bias of 0.8, and not to the 0.9 that makes them likeliest.
    let worlds =
        "outcomes H, T\nworld a = (0.75, 0.25)\nworld b = (0.8, 0.2)\nworld c = (0.9, 0.1)\nworld d = (0.5, 0.5)";
    let answers = Session::new().run(&format!("{worlds}\nplausibility entropy\ncheck B(d) and [H:3] B(b)")).unwrap();
    assert!(matches!(answers[..], [Answer::Check { verdict: Verdict::True, .. }]));
}

/// Whether a script's last statement, a `check`, is true.
fn run_check(script: &str) -> Result<bool, eikos::Error> {
    let answer = Session::new().run(script)?.pop();
    Ok(matches!(answer, Some(Answer::Check { verdict: Verdict::True, .. })))
}

#[test]
fn a_mean_reads_numbers_as_people_type_them() {
    let check = |outcomes: &str| run_check(&format!("outcomes {outcomes}\nworld only = (1/2, 1/2)\ncheck mean = 1/8"));
    for outcomes in [r#""−1", "1,25""#, r#""-1,000", "+1,25""#, r#""０．２５", 0"#] {
        assert_eq!(check(outcomes), Ok(true), "{outcomes}");
    }
    assert!(check(r#""1,250", 2"#).unwrap_err().message.contains("decimals or thousands"));
}

#[test]
fn tables_of_numbers_may_hold_remarks() {
    let directory = tempfile::tempdir().unwrap();
    let check = |formula: &str, table: &str| {
        let path = directory.path().join("t.csv");
        std::fs::write(&path, table).unwrap();
        let formula = formula.replace("FILE", &format!("{path:?}"));
        run_check(&format!("outcomes H, T\nannounce {formula}\ncheck K(1/4 <= w(H) <= 1/2) and not K(w(H) != 1/3)"))
    };
    assert_eq!(
        check("constraints FILE", "why,H,<=,Remarks\nupper,2,1,\nlower,-4,-1,see page 3 or ask\nsame,2,1,ok\n"),
        Ok(true)
    );
    assert_eq!(check("mixture FILE", "model,H,T\nfair,1/2,1/2\nbent,1/4,3/4\n"), Ok(true));
    assert_eq!(check("near FILE by 1/8", "side,weight,source\nH,3/8,guess\nT,5/8,\n"), Ok(true));
    for table in ["H,Tails,<=\n1,1,1\n", "H,T,<=\n1,one,1\n", "why,<=\nnone,1\n"] {
        assert!(check("constraints FILE", table).is_err(), "{table}");
    }
}

#[test]
fn a_disjunction_fits_as_its_best_part_does_with_coefficients_of_any_length() {
    for exponent in [30, 150, 154, 155, 156, 200, 307, 400] {
        let script = format!(
            "outcomes u: y, n\noutcomes v: y, n\nobserve u.y:30, u.n:30, v.y:30, v.n:30\n\
             let high = w(u.y) + (1 + 3e-{exponent}) w(v.y) >= 1.6\nfit high\nfit high or w(v.y) <= 0.0001"
        );
        let [Answer::Fit(part), Answer::Fit(disjunction)] = &Session::new().run(&script).unwrap()[..] else {
            panic!("1e-{exponent} is undecided");
        };
        let expected = 60.0 * 0.64_f64.log10();
        assert!((part.approx() - expected).abs() < 1e-8, "1e-{exponent}: {part}");
        assert!((disjunction.approx() - expected).abs() < 1e-8, "1e-{exponent}: {disjunction}");
    }
}

#[test]
fn lists_best_worlds_that_doubles_cannot_distinguish_and_each_only_once() {
    for (alternative, expected_count) in [("w(b) = 1/5 + 1e-25", 2), ("w(c) = 11/20", 1), ("w(b) = 1/4", 2)] {
        let script =
            format!("outcomes a, b, c\nobserve a:7\nannounce w(a) = 1/4 and (w(b) = 1/5 or {alternative})\nbest");
        let [Answer::Best(best, _)] = &Session::new().run(&script).unwrap()[..] else { panic!("{alternative}") };
        assert_eq!(best.worlds.len(), expected_count, "{alternative}");
    }
}

#[test]
fn a_script_returns_its_notes_with_their_lines() {
    let transcript = create_coin_session().run("best\ncheck B(fair | false)").unwrap();
    assert_eq!(transcript.answers.len(), 2);
    assert_eq!(transcript.notes, [(2, Note::Vacuous)]);
}

#[test]
fn a_model_on_states_has_attitudes_and_typed_values() {
    let mut session = Session::new();
    let transcript =
        session.run("states a, b, c\nplausibility probability (a: 1/2, b: 1/4, c: 1/4)\nvalue b or c").unwrap();
    assert_eq!(transcript[..], [Answer::Value(MeasureValue::Number(eikos::num::Rational::new(1, 2)))]);
    for (formula, expected) in [
        ("a or b or c", Belief::Known),
        ("a or b", Belief::Believed),
        ("a", Belief::Neither),
        ("c", Belief::Disbelieved),
        ("a and b", Belief::KnownFalse),
    ] {
        assert_eq!(
            session.ask(&formula.parse().unwrap()).unwrap().answer,
            Some(Answer::Attitude(expected)),
            "{formula}"
        );
    }
}
