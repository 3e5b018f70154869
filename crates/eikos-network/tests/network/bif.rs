//! The syntactic variants of BIF, and its errors.

use eikos_network::algebra::{FloatProbability, Possibility, Probability};
use eikos_network::bif::{self, AsRanking, Reading};

pub const LAWN: &str = "network lawn {
}
variable Rain { type discrete [ 2 ] { yes, no }; }
variable Hose { type discrete [ 2 ] { on, off }; }
variable Grass { type discrete [ 2 ] { wet, dry }; }
variable Shoes { type discrete [ 2 ] { muddy, clean }; }
probability ( Rain ) { table 0.2, 0.8; }
probability ( Hose ) { table 0.1, 0.9; }
probability ( Grass | Rain, Hose ) {
  (yes, on) 1.0, 0.0;
  (no, on) 0.9, 0.1;
  (yes, off) 0.8, 0.2;
  (no, off) 0.0, 1.0;
}
probability ( Shoes | Grass ) { (wet) 0.7, 0.3; (dry) 0.01, 0.99; }
";

#[test]
fn equivalent_syntax_gives_same_network() {
    let rows = &LAWN[LAWN.find("(yes, on)").unwrap()..LAWN.find("}\nprobability ( Shoes").unwrap()];
    let (variables, tables) = LAWN.split_at(LAWN.find("probability").unwrap());
    let spellings = [
        LAWN.replace(rows, "table 1 .8 .9 0   0 2e-1 1E-1 1;"),
        LAWN.replace(rows, "(no off) 0 1; default 4/5 1/5; (yes on) 1 0; (no on) 0.9 0.1;"),
        LAWN.replace("Rain", "\"Rain\"").replace("yes", "\"yes\"").replace(['|', ','], " "),
        LAWN.replace("; }", "; property \"a; {b\" at http://x (1, 2); } // c }").replace("table", "/* ; */table"),
        LAWN.replace(" [ 2 ] ", "[2]").replace("variable", "VARIABLE").replace('\n', "\r\n"),
        LAWN.replace(' ', "\u{a0}"),
        LAWN.replace("0.2, 0.8", "0.1998, 0.7992"),
        format!("\u{feff}A title, with a variable in it\n\n{LAWN}"),
        format!("{tables}{variables}"),
    ];
    let clean = bif::read(LAWN, &Probability).unwrap();
    for text in spellings {
        assert_eq!(bif::read(&text, &Probability).unwrap().nodes(), clean.nodes(), "{text}");
        assert_eq!(bif::write(&bif::read(&text, &FloatProbability).unwrap()), bif::write(&clean), "{text}");
    }
}

#[test]
fn unusual_names_round_trip() {
    for name in ["0", ">=7.5", "Asy/Patchy", "very wet", "(0_5]", "f(x)", "table", "property", "é", "\"a, b; }\""] {
        let network = bif::read(&LAWN.replace("wet", name), &Probability).unwrap();
        assert_eq!(network.nodes()[2].variable.states()[0], name.trim_matches('"'));
        assert_eq!(bif::read(&bif::write(&network).unwrap(), &Probability).unwrap().nodes(), network.nodes());
    }
    let dot = bif::read(&LAWN.replace("Rain", "a\"]\\"), &Probability).unwrap().to_dot();
    assert!(dot.contains(r#"n0 [label="a\"]\\"];"#) && dot.contains("n0 -> n2;"), "{dot}");
}

#[test]
fn portable_export_renames_only_what_other_libraries_reject() {
    let text = LAWN.replace("Rain", "\"rain today\"").replace("Hose", "rain_today").replace("Shoes", "table1");
    let text = text.replace("yes", ">=7.5").replace("wet", "12").replace("dry", "5-12").replace("clean", "type");
    let network = bif::read(&text, &Probability).unwrap();
    let (exported, notes) = bif::write_portable(&network);
    let expected_notes = [
        r#"The variable "rain today" is exported as `rain_today_2`."#,
        r#"The state ">=7.5" of "rain today" is exported as `ge_7.5`."#,
        r#"The state "5-12" of "Grass" is exported as `_5-12`."#,
        r#"The variable "table1" is exported as `table_1`."#,
        r#"The state "type" of "table1" is exported as `_type`."#,
    ];
    assert_eq!(Vec::from_iter(notes.iter().map(ToString::to_string)), expected_notes);
    let imported = bif::read(&exported, &Probability).unwrap();
    for (actual, expected) in imported.nodes().iter().zip(network.nodes()) {
        assert_eq!((&actual.parents, &actual.table), (&expected.parents, &expected.table));
    }
    assert_eq!(bif::write_portable(&imported), (exported, Vec::new()));
}

#[test]
fn unquoted_name_with_space_or_comma_gets_a_hint() {
    let texts = [
        LAWN.replace("Rain", "Heavy rain"),
        LAWN.replace("Rain", "Rain,hail"),
        LAWN.replace("Rain", "Heavy rain").replacen("Heavy rain", "\"Heavy rain\"", 1),
        LAWN.replace("wet", "wet,cold"),
        LAWN.replace("wet", "wet,cold").replacen("wet,cold", "\"wet,cold\"", 1),
    ];
    for text in texts {
        let message = bif::read(&text, &Probability).unwrap_err().message;
        assert!(message.ends_with("needs double quotes"), "{message}");
    }
}

fn read_row<R: Reading>(reading: &R, numbers: &str) -> String
where
    <R::Domain as eikos_network::Algebra>::Value: ToString,
{
    let text = format!("variable x {{ type discrete [4] {{ a b c d }}; }} probability (x) {{ table {numbers}; }}");
    let values: Vec<_> = bif::read(&text, reading).unwrap().nodes()[0].table.iter().map(ToString::to_string).collect();
    values.join(" ")
}

#[test]
fn rows_are_read_into_each_domain() {
    let ranking = |epsilon: &str| AsRanking::new(epsilon.parse().unwrap()).unwrap();
    assert_eq!(read_row(&ranking("0.1"), "0.899 0.1 0.001 0"), "0 1 3 inf");
    assert_eq!(read_row(&ranking("1/2"), "0.5 0.25 0.126 0.124"), "0 1 1 2");
    assert_eq!(read_row(&Possibility::Product, "0.5 0.25 0.25 0"), "1 1/2 1/2 0");
    assert_eq!(read_row(&Probability, "0.333 0.333 0.333 0"), "1/3 1/3 1/3 0");
    assert!(read_row(&FloatProbability, "1 0 0 2e-400").ends_with("e-400"));
}

#[test]
fn errors_report_their_line() {
    let corruptions = [
        ("( Rain ) { table", "( Rain | Shoes ) { default"),
        ("  (no, on) 0.9, 0.1;\n", ""),
        ("(no, on)", "(yes, on)"),
        ("(no, on)", "(No, on)"),
        ("(no, on)", "(no)"),
        ("0.9, 0.1;", "0.9, 0.1"),
        ("0.9, 0.1;", "0.9, 0.1011;"),
        ("0.9, 0.1;", "1.1, -0.1;"),
        ("0.9, 0.1;", "NaN, 0.1;"),
        ("0.9, 0.1;", "0,9 0,1;"),
        ("| Grass", "| Lawn"),
        ("Rain, Hose", "Rain, Rain"),
        ("{ on, off }", "{ on, on }"),
        ("{ on, off }", "{ on, off, idle }"),
        ("variable Hose", "variable Rain"),
        ("variable Hose", "varable Hose"),
        ("probability ( Hose )", "probability ( Rain )"),
        ("probability ( Hose )", "// probability ( Hose )"),
        ("probability ( Hose )", "/* probability ( Hose )"),
        (LAWN, "a,b\n1,2"),
    ];
    let report = |(from, to)| {
        let text = LAWN.replace(from, to);
        let error = bif::read(&text, &FloatProbability).unwrap_err();
        assert_eq!(bif::read(&text, &Probability).unwrap_err(), error);
        error.to_string()
    };
    insta::assert_snapshot!(corruptions.map(report).join("\n"));
}

#[test]
fn truncated_file_is_an_error() {
    assert!((0..LAWN.len() - 1).filter(|&end| bif::read(&LAWN[..end], &FloatProbability).is_ok()).count() == 0);
}
