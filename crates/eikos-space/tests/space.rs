//! Events against enumeration of their draws, packed tables against their rows, and the topology of regions.

use eikos_space::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn parse_world(space: &Space, weights: &[&str]) -> Result<World, SpaceError> {
    World::new(space, weights.iter().map(|x| x.parse().unwrap()).collect())
}

fn generate_event(rng: &mut Xoshiro256PlusPlus, depth: u32) -> Cylinder {
    match rng.random_range(0..if depth == 0 { 1 } else { 4 }) {
        0 => Cylinder::Draw { outcome: rng.random_range(0..3), draw: rng.random_range(0..3) },
        1 => generate_event(rng, depth - 1).not(),
        2 => generate_event(rng, depth - 1).and(&generate_event(rng, depth - 1)),
        _ => generate_event(rng, depth - 1).or(&generate_event(rng, depth - 1)),
    }
}

fn occurs_in(event: &Cylinder, stream: [usize; 3]) -> bool {
    match event {
        Cylinder::Draw { outcome, draw } => stream[*draw as usize] == *outcome,
        Cylinder::Not(inner) => !occurs_in(inner, stream),
        Cylinder::All(parts) => parts.iter().all(|part| occurs_in(part, stream)),
    }
}

#[test]
fn event_measure_equals_sum_over_streams() {
    let (space, mut rng) = (Space::single(["a", "b", "c"]).unwrap(), Xoshiro256PlusPlus::seed_from_u64(1));
    let world = parse_world(&space, &["1/2", "1/3", "1/6"]).unwrap();
    for event in (0..500).map(|_| generate_event(&mut rng, 4)) {
        let streams = (0..27).map(|n| [n % 3, n / 3 % 3, n / 9]).filter(|&stream| occurs_in(&event, stream));
        let sum = streams.map(|stream| stream.iter().map(|&o| &world[o]).product::<Rational>()).sum();
        assert_eq!(event.measure(&space, &world), Ok(sum), "{event:?}");
    }
}

#[test]
fn packed_table_agrees_with_its_rows() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for sense in [Sense::LessOrEqual, Sense::Less] {
        let (mut table, mut rows) = (TableBuilder::new(vec![2, 0, 1], sense), Vec::new());
        for row in 0..400 {
            let scale = Rational::new(if row % 50 == 0 { 100_003 } else { 1 }, 1 + row % 3);
            let coefficients = [(); 3].map(|()| Rational::from(rng.random_range(-3..4)) * &scale);
            let bound = Rational::from(rng.random_range(2..5)) * &scale;
            table.push(&coefficients, &bound);
            rows.push(Constraint { term: Term::new([2, 0, 1].into_iter().zip(coefficients), -bound), sense });
        }
        let region = table.finish();
        for (a, b) in (0..=12).flat_map(|a| (0..=12 - a).map(move |b| (a, b))) {
            let point = [a, b, 12 - a - b].map(|k| Rational::new(k, 12));
            assert_eq!(region.contains(&point), rows.iter().all(|row| row.is_satisfied_by(&point)));
        }
    }
}

#[test]
fn closure_and_interior_are_independent_of_syntax() {
    let space = Space::single(["H", "T"]).unwrap();
    let heads = |relation, bound| Region::compare(Term::variable(0), relation, Rational::new(bound, 2).into());
    let (fair, all_heads) = (World::centre(&space), parse_world(&space, &["1", "0"]).unwrap());
    let (above, below) = (heads(Relation::Greater, 1), heads(Relation::Less, 1));
    assert!(!above.contains(&fair) && above.closure_contains(&space, &fair).is_true());
    assert!(above.and(&below).closure_contains(&space, &fair).is_false());
    assert!(above.not().interior_contains(&space, &fair).is_false());
    assert!(above.not().or(&below.not()).interior_contains(&space, &fair).is_true());
    assert!(heads(Relation::LessOrEqual, 2).interior_contains(&space, &all_heads).is_true());
    assert_eq!(fair.squared_distance(&all_heads), Rational::new(1, 2));
    let ball = |tenths| Ball { centre: fair.clone(), radius: Rational::new(tenths, 10) };
    assert!(ball(8).contains(&all_heads) && !ball(7).contains(&all_heads));
}

#[test]
fn evaluates_equivalence_chain_in_linear_time() {
    let half_space = |i: i64| Region::compare(Term::variable(0), Relation::Greater, Rational::new(i, 201).into());
    let chain = (1..=200).map(half_space).reduce(|a, b| a.and(&b).or(&a.not().and(&b.not()))).unwrap();
    // It holds where an even number of its links fail.
    assert!(chain.contains(&[Rational::new(1, 2), Rational::new(1, 2)]));
    assert!(!chain.contains(&[Rational::new(101, 200), Rational::new(99, 200)]));
}

#[test]
fn region_excludes_a_world_that_lacks_its_outcomes() {
    let region = Region::compare(Term::variable(2), Relation::Less, Rational::ONE.into());
    assert!(!region.contains(&[Rational::ONE, Rational::ZERO]) && !region.not().contains(&[]));
}
#[test]
fn rejects_invalid_world_with_cause() {
    let space = Space::new(vec![Urn::named("drug", ["cured", "ill"])]).unwrap();
    let error_message = |weights| parse_world(&space, weights).unwrap_err().to_string();
    assert_eq!(error_message(&["1/2", "1/3"]), "the weights of `drug` sum to 5/6, not 1");
    assert_eq!(error_message(&["3/2", "-1/2"]), "the weight of `drug.ill` is negative");
    assert_eq!(Space::single(["a", "a"]), Err(SpaceError::DuplicateName("a".into())));
}
