//! A computation that is cancelled at a random checkpoint, and then repeated, gives the uncancelled answer.

use std::fmt::Debug;

use eikos::defaults::{System, cl};
use eikos::network::{algebra::Probability, bif};
use eikos::queries::defaults::EntailmentSettings;
use eikos::queries::network::{NetworkAnswer, NetworkQuery};
use eikos::queries::simulation::Simulation;
use eikos::queries::validity::ValidityQuery;
use eikos::{CancellationToken, ExecutionOptions, Interrupted, Session};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const TRIAL_COUNT: usize = 12;

fn cancel_after(poll_count: u64) -> ExecutionOptions {
    ExecutionOptions::default().with_cancellation(CancellationToken::with_poll_limit(poll_count))
}

/// Each trial cancels `ask` twice on a fresh state, so that the caches hold partial work, and then lets it finish.
fn assert_resumes<S, T: Debug + PartialEq>(create_state: impl Fn() -> S, ask: impl Fn(&mut S) -> T) {
    let expected = ask(&mut create_state());
    let completes = |&poll_count: &u64| cancel_after(poll_count).run(|| ask(&mut create_state())).is_ok();
    let poll_bound = (0..).map(|power| 1 << power).find(completes).unwrap();
    assert!(poll_bound >= 4, "no loop was polled for {expected:?}");
    let (mut rng, mut cancelled_count) = (Xoshiro256PlusPlus::seed_from_u64(poll_bound), 0);
    for _ in 0..TRIAL_COUNT {
        let mut state = create_state();
        for _ in 0..2 {
            match cancel_after(rng.random_range(1..poll_bound)).run(|| ask(&mut state)) {
                Ok(actual) => assert_eq!(actual, expected),
                Err(cause) => {
                    assert_eq!(cause, Interrupted::Cancelled);
                    cancelled_count += 1;
                }
            }
        }
        assert_eq!(ask(&mut state), expected);
    }
    assert!(cancelled_count > 0, "{expected:?}");
}

fn assert_script_resumes(declarations: &str, questions: &str) {
    let create_session = || {
        let mut session = Session::new();
        session.run(declarations).unwrap();
        // Builds the model, whose caches then outlive the copy of the session that a cancelled script runs on.
        let _ = session.model();
        session
    };
    assert_resumes(create_session, |session| session.run(questions).unwrap());
}

#[test]
fn learning_models_resume_after_cancellation() {
    let questions = "best\nstrength w(a) > w(b) or w(c) < 1/5\ncheck B(w(a) != w(c))\nrange w(a) - w(c)";
    for worlds in ["simplex", "grid 60"] {
        for map in ["uniform", "entropy"] {
            let declarations = format!(
                "outcomes a, b, c, d\nworlds {worlds}\nplausibility {map}\nobserve a:7, b:3, c:9, d:2\n\
                 announce w(c) + w(d) <= 2/5 or w(a) <= w(d)"
            );
            assert_script_resumes(&declarations, questions);
        }
    }
}

#[test]
fn parallel_ranges_resume_after_cancellation() {
    let outcomes: Vec<_> = (0..20).map(|index| format!("o{index}")).collect();
    let draws: Vec<_> = (0..20).map(|index| format!("o{index}:{}", 1 + index % 4)).collect();
    let create_session = || {
        let mut session = Session::new();
        session.run(&format!("outcomes {}\nobserve {}", outcomes.join(", "), draws.join(", "))).unwrap();
        session
    };
    assert_resumes(create_session, |session| session.model().unwrap().ranges(&8.into()));
}

#[test]
fn measures_resume_after_cancellation() {
    let declarations = "states a, b, c, d, e\nplausibility credal where w(a) >= w(b) and w(c) + w(d) <= 1/2\n\
                        act x = (a: 2, true: -1)\nact y = (c: 3, true: 0)\nact z = (true: 1/4)";
    assert_script_resumes(declarations, "value a or c\naxiom Pl4\ndecide e_admissible");
}

#[test]
fn entailment_resumes_after_cancellation() {
    let base = cl::read_base("signature b, p, f, w conditionals birds { (f|b), (w|b), (b|p), (!f|p) }").unwrap();
    let (query, options) = (cl::read_conditional("(w|p)", &base).unwrap(), ExecutionOptions::default());
    for system in [System::P, System::Z, System::Lex, System::W, System::C] {
        let compile = || EntailmentSettings::new(system).compile(&base, &options).unwrap();
        assert_resumes(compile, |compiled| compiled.answer_query(&query, &options).unwrap());
    }
}

#[test]
fn stateless_queries_are_cancellable() {
    let options = ExecutionOptions::default();
    let validity = ValidityQuery::new("B(w(H) > 0) -> K(w(H) > 0)", ["H, T"]);
    assert_resumes(|| (), |()| validity.run(&options).unwrap().refutation.unwrap().script);

    let mut simulation = Simulation::new(vec!["1/3".parse().unwrap(), "2/3".parse().unwrap()]);
    (simulation.draws, simulation.runs) = (200, 8);
    assert_resumes(|| (), |()| simulation.run(&options, || ()).unwrap().results);

    let text = "variable x { type discrete [2] { a, b }; } variable y { type discrete [2] { a, b }; }
                probability (x) { table 0.2, 0.8; } probability (y | x) { (a) 0.9, 0.1; (b) 0.1, 0.9; }";
    let network = bif::read(text, &Probability).unwrap();
    assert_resumes(
        || (),
        |()| match NetworkQuery::default().run(&network, &options).unwrap().answer {
            NetworkAnswer::Marginals(marginals) => marginals,
            _ => unreachable!("the default task is the marginals"),
        },
    );
}
