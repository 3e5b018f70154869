//! Each rule against its textbook definition, on seeded random problems.

use eikos_decision::domains::Pointwise;
use eikos_decision::finite::{AnyMeasure, Credal, Distribution, Lexicographic, Mass, Plausibility};
use eikos_decision::*;
use eikos_plausibility::algebra::Probability;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const SIZE: usize = 3;
type Vector = Vec<Rational>;

fn generate_weights(rng: &mut SmallRng, count: usize) -> Vector {
    let mut parts: Vec<i64> = (0..count).map(|_| rng.random_range(0..4)).collect();
    parts[rng.random_range(0..count)] += 1;
    parts.iter().map(|&part| Rational::new(part, parts.iter().sum())).collect()
}

fn to_distribution(weights: &Vector) -> Distribution {
    Distribution::new(
        Probability,
        SIZE,
        (0..SIZE).map(|state| (Event::from_states(SIZE, [state]), weights[state].clone())),
    )
    .unwrap()
}

fn generate_acts(rng: &mut SmallRng) -> Vec<Vector> {
    (0..6).map(|_| (0..SIZE).map(|_| rng.random_range(-2..4_i64).into()).collect()).collect()
}

fn to_gambles(acts: &[Vector]) -> Vec<Gamble> {
    acts.iter().cloned().map(Gamble::from_values).collect()
}

fn compute_expectations(act: &Vector, members: &[Vector]) -> Vector {
    members.iter().map(|member| member.iter().zip(act).map(|(p, x)| p * x).sum()).collect()
}

/// Returns true if `g` dominates `f` under the measures `members`.
fn dominates(rule: Rule, all: &[Vector], members: &[Vector], g: &Vector, f: &Vector) -> bool {
    let regret = |act: &Vector| all.iter().flat_map(|other| other.iter().zip(act).map(|(a, b)| a - b)).max();
    let (a, b) = (compute_expectations(g, members), compute_expectations(f, members));
    match rule {
        Rule::Expected => a > b,
        Rule::Maximin => g.iter().min() > f.iter().min(),
        Rule::Maximax => g.iter().max() > f.iter().max(),
        Rule::Regret => regret(g) < regret(f),
        Rule::GammaMaximin => a.iter().min() > b.iter().min(),
        Rule::GammaMaximax => a.iter().max() > b.iter().max(),
        Rule::IntervalDominance => a.iter().min() > b.iter().max(),
        Rule::Dominance => a != b && a.iter().zip(&b).all(|(a, b)| a >= b),
        Rule::Maximality | Rule::EAdmissible => a.iter().zip(&b).all(|(a, b)| a > b),
    }
}

fn assert_matches_definition(measure: &AnyMeasure, rule: Rule, acts: &[Vector], members: &[Vector]) {
    let decision = decide(measure, &to_gambles(acts), rule).unwrap();
    for (f, appraisal) in acts.iter().zip(&decision.0) {
        let is_beaten_by = |g| dominates(rule, acts, members, g, f);
        match appraisal.status {
            ActStatus::DominatedBy(g) => assert!(is_beaten_by(&acts[g]), "{rule:?} {acts:?} {members:?}"),
            _ => assert!(!acts.iter().any(is_beaten_by), "{rule:?} {acts:?} {members:?}"),
        }
    }
}

#[test]
fn each_rule_matches_its_definition_on_lists() {
    let rng = &mut SmallRng::seed_from_u64(1);
    for _ in 0..300 {
        let (members, acts): (Vec<_>, _) = ((0..3).map(|_| generate_weights(rng, SIZE)).collect(), generate_acts(rng));
        let listed: Vec<_> = members.iter().map(to_distribution).collect();
        let credal = Credal::listed(listed.clone()).unwrap().into();
        for &rule in Rule::ALL {
            assert_matches_definition(&listed[0].clone().into(), rule, &acts, &members[..1]);
        }
        Rule::ALL[1..].iter().for_each(|&rule| assert_matches_definition(&credal, rule, &acts, &members));
        assert_matches_definition(&Lexicographic::new(listed).unwrap().into(), Rule::Expected, &acts, &members);

        let table: Vec<_> = acts.iter().map(|act| compute_expectations(act, &members)).collect();
        let admissible = |f: &usize| (0..3).any(|at| table.iter().all(|g| g[at] <= table[*f][at]));
        let best = decide(&credal, &to_gambles(&acts), Rule::EAdmissible).unwrap().best();
        assert_eq!(best, (0..acts.len()).filter(admissible).collect::<Vec<_>>());
        let (f, g) = (&table[0], &table[1]);
        assert_eq!(
            Pointwise::Everywhere.is_preferred(g, f),
            dominates(Rule::Dominance, &acts, &members, &acts[1], &acts[0])
        );
        assert!(
            !dominates(Rule::IntervalDominance, &acts, &members, &acts[1], &acts[0])
                || Pointwise::Intervals.is_preferred(g, f)
        );
        assert!(!Pointwise::Intervals.at_most(f, g) || Pointwise::Everywhere.at_most(f, g));
    }
}

#[test]
fn mass_agrees_with_its_core_and_its_vertices() {
    let rng = &mut SmallRng::seed_from_u64(2);
    let events: Vec<_> =
        (1..8).map(|mask| Event::from_states(SIZE, (0..SIZE).filter(|state| mask >> state & 1 == 1))).collect();
    for round in 0..150 {
        // The first round has enough acts to be shared among threads.
        let acts: Vec<_> = (0..if round == 0 { 8 } else { 1 }).flat_map(|_| generate_acts(rng)).collect();
        let masses = generate_weights(rng, 7);
        let mass = Mass::new(SIZE, events.iter().cloned().zip(masses.clone())).unwrap();
        let above = |event: &Event| Constraint::at_most(mass.belief(event).into(), Term::sum_of(event.states()));
        let core = Credal::constrained(SIZE, &events.iter().map(above).collect::<Vec<_>>()).unwrap().into();
        let vertex = |order: [usize; SIZE]| {
            let gets = |state, set: &Event| order.into_iter().find(|&first| set.contains(first)) == Some(state);
            (0..SIZE)
                .map(|state| events.iter().zip(&masses).filter(|(set, _)| gets(state, set)).map(|(_, m)| m).sum())
                .collect()
        };
        let vertices = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(vertex);
        let (mass, gambles) = (mass.into(), to_gambles(&acts));
        for &rule in &Rule::ALL[1..] {
            assert_matches_definition(&core, rule, &acts, &vertices);
            assert_eq!(decide(&mass, &gambles, rule), decide(&core, &gambles, rule));
        }
        let best = |rule| decide(&mass, &gambles, rule).unwrap().best();
        assert_eq!(best(Rule::Expected), best(Rule::GammaMaximin));
    }
}

#[test]
fn open_boundary_is_excluded() {
    let acts = to_gambles(&[[1, -1, 0], [0, 0, 0]].map(|pays| pays.map(Rational::from).into()));
    let best = |constraint| {
        decide(&Credal::constrained(SIZE, &[constraint]).unwrap().into(), &acts, Rule::Maximality).unwrap().best()
    };
    assert_eq!(best(Constraint::at_most(Term::variable(1), Term::variable(0))), [0, 1]);
    assert_eq!(best(Constraint::less_than(Term::variable(1), Term::variable(0))), [0]);
}

#[test]
fn ignores_removed_states() {
    let acts = to_gambles(&[[5, 5, -9], [0, 0, 0]].map(|pays| pays.map(Rational::from).into()));
    let measure = AnyMeasure::from(Credal::constrained(SIZE, &[]).unwrap());
    let conditioned = measure.given(&Event::from_states(SIZE, [0, 1])).unwrap().unwrap();
    for rule in [Rule::Maximin, Rule::Regret, Rule::GammaMaximin] {
        assert_eq!([&measure, &conditioned].map(|measure| decide(measure, &acts, rule).unwrap().best()), [[1], [0]]);
    }
}

#[test]
fn any_partial_order_is_that_of_an_expectation() {
    let rng = &mut SmallRng::seed_from_u64(3);
    let acts = to_gambles(
        &(0..6).map(|act| vec![Rational::from(act % 2), Rational::from(act / 2), Rational::ONE]).collect::<Vec<_>>(),
    );
    for _ in 0..50 {
        // Inclusion among random sets is a preorder that has nothing to do with the utilities.
        let sets: Vec<u8> = acts.iter().map(|_| rng.random_range(0..16)).collect();
        let order = |a: usize, b: usize| sets[a] & !sets[b] == 0;
        let domain = represent(&acts, order).unwrap();
        let values: Vec<_> =
            acts.iter().map(|act| expectation(&domain, Represented::plausibility, act).unwrap()).collect();
        (0..36).for_each(|pair| {
            assert_eq!(domain.at_most(&values[pair / 6], &values[pair % 6]), order(pair / 6, pair % 6))
        });
    }
    assert!(represent(&acts, |a, b| a == b || a + 1 == b).is_err());
    assert!(represent(&[acts[0].clone(), acts[0].clone()], |a, b| a <= b).is_err());
}
