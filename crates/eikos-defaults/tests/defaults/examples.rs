//! Textbook cases, grounding, scripts and time limits.

use std::time::Duration;

use eikos_defaults::System::{C, Lex, P, W, Z};
use eikos_defaults::{
    Base, Conditional, Error, Explanation, Formula, Predication, Reasoner, Rule, TIMED_OUT, Verdict, cl,
};

const BIRDS: &str = "signature b, p, f, w, red conditionals birds { (f|b), (w|b), (b|p), (!f|p) }";

fn explain_query(base: &Base, query: &str) -> (Conditional, Explanation) {
    let query = cl::read_conditional(query, base).unwrap();
    let explanation = Reasoner::new(base).unwrap().explain(P, &query).unwrap().explanation.unwrap();
    (query, explanation)
}

#[test]
fn systems_differ_on_irrelevance_and_drowning() {
    let base = cl::read_base(BIRDS).unwrap();
    let mut reasoner = Reasoner::new(&base).unwrap();
    for (query, systems) in [
        ("(!f|p,b)", &[P, Z, C, W, Lex][..]),
        ("(f|b,red)", &[Z, C, W, Lex]),
        ("(w|p)", &[C, W, Lex]),
        ("(red|b)", &[]),
    ] {
        let query = cl::read_conditional(query, &base).unwrap();
        let entailing =
            [P, Z, C, W, Lex].into_iter().filter(|&system| reasoner.entails(system, &query) == Ok(Verdict::True));
        assert_eq!(Vec::from_iter(entailing), systems);
    }
}

#[test]
fn the_checker_rejects_any_altered_step() {
    let base = cl::read_base(BIRDS).unwrap();
    let (query, Explanation::Derivation(derivation)) = explain_query(&base, "(!p|b)") else { panic!() };
    assert_eq!(derivation.check(&base, &query), Ok(()));
    assert!(derivation.check(&base, &base.conditionals()[0]).is_err());
    for i in 0..derivation.steps.len() {
        let (mut absurd, mut circular) = (derivation.clone(), derivation.clone());
        absurd.steps[i].conditional.consequent = Formula::Constant(false);
        circular.steps[i].rule = Rule::RightWeakening(i);
        assert_eq!([absurd, circular].map(|faulty| faulty.check(&base, &query).unwrap_err().0), [i, i]);
    }
}

#[test]
fn a_counter_ranking_is_a_script() {
    let script = |text: &str| {
        let base = cl::read_base(text).unwrap();
        let (query, Explanation::CounterRanking(ranking)) = explain_query(&base, "(w|p)") else { panic!() };
        ranking.to_script(&base, &query)
    };
    insta::assert_snapshot!(script(BIRDS) + "\n" + &script(&BIRDS.replace("red", "w0, or, a-b, c, d, e, g, h, i")));
}

#[test]
fn a_default_with_variables_holds_of_each_individual() {
    let (domain, mut base) = (["tweety", "opus"], Base::new());
    let atom = |predicate, arguments: &[&str]| Formula::Atom(Predication::new(predicate, arguments, &domain));
    base.ground(&Conditional::new(atom("flies", &["x"]), atom("bird", &["x"])), &domain).unwrap();
    base.ground(&Conditional::new(atom("likes", &["x", "y"]), atom("likes", &["y", "x"])), &domain).unwrap();
    base.ground(&Conditional::new(!atom("flies", &["opus"]), Formula::Constant(true)), &domain).unwrap();
    assert_eq!(base.conditionals().len(), 2 + 4 + 1);
    assert_eq!(base.format_conditional(&base.conditionals()[3]), "(likes(tweety, opus) | likes(opus, tweety))");

    let mut named = |name| base.atom(name).unwrap();
    let query =
        Conditional::new(named("flies(tweety)"), named("bird(tweety)") & named("bird(opus)") & !named("flies(opus)"));
    assert_eq!(Reasoner::new(&base).unwrap().entails(W, &query), Ok(Verdict::True));

    let (crowd, before) = (Vec::from_iter((0..100).map(|i| i.to_string())), base.clone());
    let schema = Conditional::new(atom("between", &["x", "y", "z"]), Formula::Constant(true));
    assert_eq!((base.ground(&schema, &crowd), base), (Err(Error::TooLarge), before));
}

#[test]
fn timeout_is_undecided() {
    let base = cl::read_base(BIRDS).unwrap();
    assert_eq!(Reasoner::with_timeout(&base, Some(Duration::ZERO)).err(), Some(Error::Timeout));
    let mut reasoner = Reasoner::new(&base).unwrap();
    reasoner.set_timeout(Some(Duration::ZERO));
    for system in [P, Z, C, W, Lex] {
        assert_eq!(reasoner.entails(system, &base.conditionals()[0]), Ok(TIMED_OUT));
        assert_eq!(reasoner.explain(system, &base.conditionals()[0]).unwrap().explanation, None);
    }
    reasoner.set_timeout(None);
    assert_eq!(reasoner.entails(P, &base.conditionals()[0]), Ok(Verdict::True));
}

#[test]
fn c_inference_inherits_through_nested_exceptions() {
    let depth = 8;
    let classes: Vec<_> = (0..=depth).map(|i| format!("c{i}")).collect();
    let rules = (1..=depth).map(|i| format!("(c{}|c{i}), ({}f|c{i})", i - 1, ["", "!"][i % 2]));
    let rules = Vec::from_iter(rules).join(", ");
    let base = cl::read_base(&format!(
        "signature f, w, {} conditionals nested {{ (f|c0), (w|c0), {rules} }}",
        classes.join(", ")
    ))
    .unwrap();
    let mut reasoner = Reasoner::new(&base).unwrap();
    for (consequent, expected) in [("w", Verdict::True), ("c0", Verdict::True), ("!w", Verdict::False)] {
        let query = cl::read_conditional(&format!("({consequent}|c{depth})"), &base).unwrap();
        assert_eq!(reasoner.entails(C, &query), Ok(expected), "{consequent}");
    }
}
