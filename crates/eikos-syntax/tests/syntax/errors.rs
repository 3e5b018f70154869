use std::fmt::Write;

use eikos_syntax::{ErrorKind, Formula, MAX_NESTING, parse_script};

#[test]
fn errors_have_a_location_and_suggest_the_fix() {
    let mut report = String::new();
    for source in [
        "obsreve H",
        "B(w(H) > 1/2)",
        "observe H:-3",
        "observe H:1.5",
        "observe H:99999999999999999999",
        "outcomes no event, stroke",
        "check w(H)",
        "check w(no event) > 0",
        "check w(a)^0.5 > 0",
        "check w(a)^5000 > 2",
        "check 2 p(1 - p) > 0",
        "check w(a) > 1/0",
        "check w(a) > 5%",
        "check w(a) > 0 && w(b) > 0",
        "check w(a) > 0 AND w(b) > 0",
        "check p(a) > 0",
        "check increasng(w(*.yes))",
        "check B(w(a) > 0",
        "check w('a') > 0",
        "check Pl(a)",
        "check constraints \"open",
        "plausibility center_of_mass",
        "plausibility epsilon (a: e^100000)",
        "worlds grid 0",
        "observe from \"f.csv\" colum x",
        "observe from \"f.csv\" by a by b",
        "axiom Pl9",
    ] {
        let error = parse_script(source).unwrap_err();
        assert!(matches!(error.kind, ErrorKind::Syntax | ErrorKind::Limit));
        let (location, hint) = (&source[error.span.range()], error.hint.as_deref().unwrap_or("-"));
        writeln!(report, "{source}\n  at `{location}`: {error}\n  hint: {hint}").unwrap();
    }
    insta::assert_snapshot!(report);
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes = [("(", ")"), ("not ", ""), ("B(", ")"), ("K ", ""), ("[a] ", ""), ("[", "] a"), ("a -> ", "")];
    for (open, close) in shapes.into_iter().chain([("B(a | ", ")"), ("Pl(", ") > Pl(a)"), ("(a or b and ", ")")]) {
        let nest = |depth: usize| format!("{}a{}", open.repeat(depth), close.repeat(depth)).parse::<Formula>();
        let deepest = nest(MAX_NESTING).unwrap();
        assert_eq!(deepest.to_string().parse(), Ok(deepest));
        assert!(nest(100_000).unwrap_err().kind == ErrorKind::Limit, "{open}");
    }
}

#[test]
fn long_chains_are_flat() {
    for separator in [" and ", " or ", " <= w(b) + ", " * w(b) + "] {
        assert!(vec!["w(a) > 0"; 50_000].join(separator).parse::<Formula>().is_ok());
    }
}

#[test]
fn lines_are_counted_under_every_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let script = parse_script(&["\u{feff}# title", "", "best # why", "show"].join(ending)).unwrap();
        assert_eq!(script.iter().map(|statement| statement.line).collect::<Vec<_>>(), [3, 4]);
    }
}
