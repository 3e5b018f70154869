//! Reading and writing the `.cl` syntax.

use eikos_defaults::cl::{MAX_NESTING, read_base, read_bases, read_conditional, read_queries};
use eikos_defaults::{Reasoner, System, Verdict};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::naive::Naive;
use crate::random;

const BASE: &str = "signature\n  a, b, c\n\nconditionals\nkb-1{\n  (a | b),\n  (!a, b; c | Top)\n}\n";

#[test]
fn equivalent_syntax_gives_same_base() {
    let spellings = [
        format!("\u{feff}// title\n{}", BASE.replace('\n', " // (a|a)\r\n")),
        BASE.replace("signature", "Signature").replace("kb-1", "").replace(' ', "/* | */"),
        BASE.replace("),", ")").replace("Top)", "Top),"),
        BASE.replace("!a, b; c", "((!a), b); (c)"),
    ];
    spellings.iter().for_each(|text| assert_eq!(read_base(text), read_base(BASE), "{text}"));
}

#[test]
fn parses_queries_with_or_without_header() {
    let base = read_base(BASE).unwrap();
    for text in [BASE, "(a|b),\n(!a,b;c|Top)", "queries q { (a|b) (!a,b;c|Top) }"] {
        assert!(read_queries(text, &base).unwrap().iter().map(|(query, _)| query).eq(base.conditionals()));
    }
    for text in ["(a|b)", " a | b ", "(a)|(b)"] {
        assert_eq!(read_conditional(text, &base).as_ref(), Ok(&base.conditionals()[0]));
    }
}

#[test]
fn each_conditionals_block_is_a_base() {
    let text = format!("{BASE}conditionals\nkb.2 {{ (c | a) }}\nconditionals empty {{ }}");
    let bases = read_bases(&text).unwrap();
    let summary: Vec<_> = bases.iter().map(|(name, base)| (name.as_str(), base.conditionals().len())).collect();
    assert_eq!(summary, [("kb-1", 2), ("kb.2", 1), ("empty", 0)]);
    assert_eq!(read_base(&text), read_base(BASE));
    assert!(read_bases(&text.replace("(c | a)", "(d | a)")).unwrap_err().message.contains("signature"));
}

#[test]
fn queries_is_a_valid_atom_name() {
    for signature in ["queries, a", "a, queries", "queries a"] {
        let base = read_base(&format!("signature {signature}\nconditionals kb {{ (queries | a) }}")).unwrap();
        assert_eq!(base.format_conditional(&base.conditionals()[0]), "(queries | a)");
        let queries = read_queries(&format!("signature {signature}\nqueries q {{ (queries | a) }}"), &base).unwrap();
        assert_eq!(queries[0].0, base.conditionals()[0]);
    }
}

#[test]
fn formatting_preserves_semantics() {
    let base = random::generate_base(&mut Xoshiro256PlusPlus::seed_from_u64(3), 4, 200, 6);
    for conditional in base.conditionals() {
        let again = read_conditional(&base.format_conditional(conditional), &base).unwrap();
        for world in &Naive::new(4, &[]).possible {
            assert_eq!(again.is_verified_by(world), conditional.is_verified_by(world));
            assert_eq!(again.is_falsified_by(world), conditional.is_falsified_by(world));
        }
    }
}

#[test]
fn the_deepest_formula_allowed_is_usable() {
    let base = read_base(BASE).unwrap();
    let nested = |depth: usize| format!("{}a{} | b", "(a;b,".repeat(depth), ")".repeat(depth));
    let query = read_conditional(&nested(MAX_NESTING), &base).unwrap();
    assert_eq!(Reasoner::new(&base).unwrap().explain(System::P, &query).unwrap().verdict, Verdict::True);
    assert!(read_conditional(&nested(100_000), &base).unwrap_err().message.contains("nested at most"));
}

#[test]
fn errors_report_their_line() {
    let corruptions = [
        ("(a | b)", "(a | d)"),
        ("(a | b)", "(A | b)"),
        ("Top", "top"),
        ("(a | b)", "(a & c | b)"),
        ("(a | b)", "(a)"),
        ("(a | b)", "(a | b | c)"),
        ("(a | b)", "(a | )"),
        ("(a | b)", "/* (a | b)"),
        ("a, b, c", "a, Top"),
        ("signature", "My base\nsignature"),
        ("conditionals", ""),
        ("}", ""),
        ("}", "} second { }"),
    ];
    insta::assert_snapshot!(
        corruptions.map(|(from, to)| read_base(&BASE.replace(from, to)).unwrap_err().to_string()).join("\n")
    );
}
