use eikos_syntax::{Formula, Name, parse_script};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const EVERY_STATEMENT: &str = r#"outcomes B, K, w, 10, "no event", "-1", "a""b"
outcomes "9.21": yes, no
urns from "f.csv" column outcome, second by a, b outcomes x missing NA count n where site = 3, arm = "x y" ignore_case
observe from "f.xlsx" sheet "May 2020" successes y trials n wide no_header
variable dose = low, for for urns for, low, low
worlds simplex
worlds grid 100
world fair = (1/2, 1/2), (1, 0)
states a, b
atoms bird, loves(x, y)
domain tweety, opus
default flies(x) | bird(x)
default not penguin
plausibility entropy
plausibility centre_of_mass
plausibility uniform
plausibility simplicity
plausibility system_z
plausibility dirichlet (3, 5/2)
plausibility table (fair: 8, B: 1/2)
plausibility probability (a or b: 1/4, true: 1/2)
plausibility ranking (a: 0, b: inf)
plausibility possibility (a: 1)
plausibility mass (a or b: 1)
plausibility lexicographic (a: 1), (b: 1)
plausibility credal (a: 1), (b: 1)
plausibility credal where 1/4 <= w(a) <= 1/2
plausibility preference a > b > c, (p and q) > (not p)
plausibility epsilon (a: 1 - e - 1/2 e^2, b: e, c: 1/2 e^2)
conditioning fagin_halpern
combine mass (a: 1)
compare interval
observe H:3, T, {a, b}:5, event, from:2, left.H
observe event (H@1 or left.H@2) and not B@3
announce increasing(w(*.yes)) or decreasing(w(a.*)) or equal(w(*)) or equal(mean(*)) or equal(w(a), 2 gap)
announce dominates(A, B) -> near "r.csv" by 1/100 normalised <-> mixture "v.csv" and constraints "c.csv"
revise a
update a or b
spohn a by 2
jeffrey (a: 1/3, not a: 2/3)
report (a: 0, true: inf)
step (a: (a: 1/2, b: 1/2), true: (b: 1))
reset
let gap = w(a) - 2/3 mean(A) + mean - 1
let claim = gap > 0
let gini = w(a)^2 + (1 - w(a))^-2 - (w(a) + w(b)) / 2 * w(c) / (1/3) + 2 (w(a) - 1) * -w(b)
estimate odds_ratio(y = yes, x = 1 | site = s and not (a = 1 or b = 2)) / odds(a or b) * kappa(a, b | c = 1)
test all(w(*.yes | g = *) <= 1) or any(odds(a.*) > 1) or independent(a, b | c, d = 1) or symmetric(a, b)
level 1/20
act bet = (drug.cured: 1, true: -1)
check [H:3, w(H) > 0, event H@1] B(fair | not trick, {a, b}, T:1)
assert Pl(a) > Pl(b) >= Pl(false)
best
strength a
strength a anytime
fit a
range w(H)
range w(H) within 8
test a
show
value a | b
axiom Pl4'
axiom Pl4*
decide e_admissible within 8"#;

#[test]
fn every_statement_prints_as_it_was_written() {
    let printed: Vec<_> = parse_script(EVERY_STATEMENT).unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(printed, EVERY_STATEMENT.lines().collect::<Vec<_>>());
}

#[test]
fn spellings_of_one_formula_agree() {
    for (written, plain) in [
        ("¬a ∧ b ∨ c → d ↔ e", "((((not a) and b) or c) -> d) <-> e"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("K w(a) ≥ .5 and b", "(K(w(a) >= 1/2)) and b"),
        ("B (w(a) + w(b))/2 ≠ 1e-2", "B((w(a) + w(b)) / 2 != 1/100)"),
        ("-(2*w(a) - w(b)/3 + 1) == 0.1", "-(2w(a) - w(b) / 3 + 1) = 1/10"),
        ("2^-3 * 4 w(a) w(b) > (1 + 1)^2", "1/2 w(a) * w(b) > 4"),
        ("w(a ∨ ¬b | x != 1, y = 2) > 0", "w(a or not b | (not x = 1) and y = 2) > 0"),
        ("(kappa(a, b))^2 > (odds(a))", "kappa(a, b)^2 > odds(a)"),
        ("[B] B(w(B) = 1 | B, K)", r#"["B"] B(w("B") = 1 | "B", "K")"#),
        ("B(1 or 2 | 3)", r#"B("1" or "2" | "3")"#),
        ("w(6_months.-1) > w(1.yes) + w(a.2)", r#"w("6_months"."-1") > w("1".yes) + w(a."2")"#),
        ("w(échec) <\n w(成功)", r#"w("échec") < w("成功")"#),
    ] {
        assert_eq!(written.parse::<Formula>().unwrap(), plain.parse().unwrap(), "{written}");
    }
}

fn generate_name() -> impl Strategy<Value = String> {
    let special_names = [
        "a", "B", "K", "w", "mean", "Pl", "not", "AND", "true", "event", "near", "equal", "all", "odds", "1", "007",
        "e5",
    ];
    prop_oneof![select(special_names.to_vec()).prop_map(String::from), "[ -~é]{0,4}"]
        .prop_map(|text| format!("\"{}\"", text.replace('"', "\"\"")))
}

fn generate_formula() -> impl Strategy<Value = String> {
    let outcome = || {
        prop_oneof![generate_name(), (generate_name(), generate_name()).prop_map(|(urn, name)| format!("{urn}.{name}"))]
    };
    let factor = prop_oneof![outcome().prop_map(|outcome| format!("w({outcome})")), generate_name(), Just("1".into())];
    let factor = factor.prop_recursive(3, 8, 2, move |inner| {
        (inner.clone(), inner, outcome(), 0..8).prop_map(|(s, t, outcome, shape)| match shape {
            0 => format!("({s} - {t})"),
            1 => format!("({s} * {t})"),
            2 => format!("{s} / ({t} + w(a))"),
            3 => format!("({s})^2"),
            4 => format!("-{s}"),
            5 => format!("odds({outcome})"),
            6 => format!("w({outcome} or not {outcome} | a = * and ({outcome} or b = 1))"),
            _ => format!("-3/2 * {s}"),
        })
    });
    let summand = (-3..4, 1..4, factor)
        .prop_map(|(numerator, denominator, factor)| format!("{numerator}/{denominator} * {factor}"));
    let term = prop::collection::vec(summand, 1..4).prop_map(|parts| parts.join(" + "));
    let atom = prop_oneof![
        outcome(),
        outcome().prop_map(|outcome| format!("{outcome}@2")),
        (generate_name(), generate_name()).prop_map(|(predicate, argument)| format!("{predicate}({argument})")),
        (prop::collection::vec(term, 2..4), select(vec!["<", "<=", "=", "!="])).prop_map(|(terms, r)| terms.join(r)),
    ];
    atom.prop_recursive(5, 40, 2, move |inner| {
        (inner.clone(), inner, outcome(), 0..10).prop_map(|(p, q, outcome, shape)| match shape {
            0 => format!("not ({p})"),
            1 => format!("({p}) and ({q})"),
            2 => format!("({p}) or ({q})"),
            3 => format!("({p}) -> ({q})"),
            4 => format!("({p}) <-> ({q})"),
            5 => format!("K({p})"),
            6 => format!("B({p} | {q}, {outcome}:1)"),
            7 => format!("[{p}] ({q})"),
            8 => format!("[{outcome}:3] ({q})"),
            _ => format!("Pl({p}) > Pl({q})"),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn printed_formulas_parse_to_themselves(source in generate_formula()) {
        let formula: Formula = source.parse().unwrap();
        prop_assert_eq!(formula.to_string().parse(), Ok(formula));
    }

    #[test]
    fn damaged_statements_are_refused_or_round_trip(
        line in select(EVERY_STATEMENT.lines().collect::<Vec<_>>()), offset in 0..80usize, deleted in 0..6usize, inserted in "[ -~≤“]{0,3}",
    ) {
        let offset = offset % line.len();
        let source = format!("{}{inserted}{}", &line[..offset], &line[(offset + deleted).min(line.len())..]);
        match parse_script(&source) {
            Ok(script) => for statement in script {
                prop_assert_eq!(parse_script(&statement.to_string()), Ok(vec![statement]));
            },
            Err(error) => prop_assert!(error.span.range().end <= source.len()),
        }
    }
}

#[test]
fn names_are_quoted_only_where_they_must_be() {
    let printed = ["H", "10", "no event", "or"].map(|text| Name::from(text).to_string());
    assert_eq!(printed, ["H", "10", "\"no event\"", "\"or\""]);
}

#[test]
fn names_with_control_characters_print_on_one_line_and_parse_back() {
    for (text, expected) in [("a\nb", r#"e"a\nb""#), ("\"\\\r\u{fffe}", r#"e"""\\\r\u{fffe}""#), (r"a\nb", r#""a\nb""#)]
    {
        assert_eq!(Name::from(text).to_string(), expected);
        let statement = parse_script(&format!("outcomes {expected}")).unwrap().remove(0);
        assert_eq!(statement.kind, eikos_syntax::StatementKind::Outcomes(None, vec![text.into()]));
    }
    assert!(parse_script(r#"outcomes e"\q""#).is_err());
}

#[test]
fn table_clauses_print_as_they_parse() {
    let line = r#"urns from "t" by order skip_rows 2, "5-9" cluster c delimiter ";" encoding gbk order order = b, a order x = 1"#;
    assert_eq!(parse_script(&line.replace("\"5-9\"", "5-9")).unwrap()[0].to_string(), line);
}

#[test]
fn new_function_names_are_still_predicates_and_names() {
    let source = "atoms all(x), odds(x), kappa(x, y), symmetric(x, y), any\nlet odds = all(x) and kappa(x, y)\ndefault symmetric(x, y) | odds(x)";
    let script = parse_script(source).unwrap();
    let eikos_syntax::StatementKind::Default(conclusion, Some(premise)) = &script[2].kind else { panic!("{script:?}") };
    for formula in [conclusion, premise] {
        assert!(matches!(formula.kind, eikos_syntax::FormulaKind::Predicate(..)), "{formula}");
    }
}
