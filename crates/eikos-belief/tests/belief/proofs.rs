//! The proofs that the search builds: they survive storage, and no corruption makes them prove a false claim.

use crate::random::*;
use eikos_belief::check::{Claim, ProofFile, Unchecked};
use eikos_belief::*;
use eikos_space::{Sense, TableBuilder};
use rand::RngExt;
use serde_json::Value;

/// Returns a table of 300 rows that hold at the centre, or the hull of six worlds.
fn generate_polytope(generator: &mut ModelGenerator) -> Region {
    let outcomes: Vec<_> = (0..generator.space.outcome_count()).collect();
    if generator.rng.random() {
        let worlds = enumerate_grid(&generator.space, 7);
        return Region::hull(outcomes, (0..6).map(|_| generator.pick(&worlds).to_vec()).collect());
    }
    let mut table = TableBuilder::new(outcomes.clone(), generator.pick(&[Sense::Less, Sense::LessOrEqual]));
    for _ in 0..300 {
        let row: Vec<_> = outcomes.iter().map(|_| Rational::from(generator.rng.random_range(-9..10))).collect();
        let value: Rational = row.iter().zip(World::centre(&generator.space).iter()).map(|(a, x)| a * x).sum();
        table.push(&row, &(value.ceil() + Rational::from(generator.rng.random_range(3..9))));
    }
    table.finish()
}

/// Returns the JSON pointer of each string and number in `value`.
fn list_scalars(value: &Value, pointer: String) -> Vec<String> {
    match value {
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(x, i)| list_scalars(x, format!("{pointer}/{i}"))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, x)| list_scalars(x, format!("{pointer}/{key}"))).collect()
        }
        Value::String(_) | Value::Number(_) => vec![pointer],
        _ => Vec::new(),
    }
}

#[test]
fn stored_proofs_verify_and_corrupted_ones_prove_nothing_false() {
    let (mut false_claim_count, mut text_of_all) = (0, String::new());
    for mut generator in create_generators(150, 5) {
        let (map, evidence) = (generator.generate_map(), generator.generate_evidence(false));
        let has_polytope = generator.rng.random_ratio(1, 3);
        let region = if has_polytope { generate_polytope(&mut generator) } else { generator.generate_region(2) };
        let model = Model::new(generator.space.clone(), Worlds::Simplex, map).unwrap().observe(&evidence).unwrap();
        let (strength, entry) = record_proofs(true, || model.strength(&region));
        if strength == Err(Error::Undecided(UndecidedReason::HullComplement)) {
            continue;
        }
        assert!(strength.is_ok() && !entry.proofs.is_empty(), "{strength:?} {}", generator.log);
        let text = ProofFile::new(vec![entry]).to_json();
        text_of_all += &text;
        for proof in &ProofFile::read(text.as_bytes()).unwrap().entries[0].proofs {
            assert_eq!(proof.verify(), Ok(()), "{}", generator.log);
            // The ratio is within the bounds, so it is not within adjacent ones.
            let mut false_proof = check::Proof::clone(proof);
            let Claim::Ratio { lower, upper, .. } = &mut false_proof.claim else { continue };
            let shift = (&*upper - &*lower) * Rational::from(generator.pick(&[-1, 1]));
            (*lower, *upper) = (&*lower + &shift, &*upper + &shift);
            assert!(false_proof.verify().is_err(), "{}", generator.log);
            false_claim_count += 1;
            let json = serde_json::to_value(&false_proof).unwrap();
            let mut pointers = list_scalars(&json["claim"], "/claim".into());
            pointers.retain(|pointer| pointer.contains("/cover/") || pointer.contains("/witness/"));
            for _ in 0..10 {
                let mut corrupted = json.clone();
                let scalar = corrupted.pointer_mut(&generator.pick(&pointers)).unwrap();
                *scalar = match scalar {
                    Value::String(_) => generator.pick(&["0", "1", "-1", "1/3", "1000000"]).into(),
                    _ => generator.pick(&[0, 1, 2, u64::MAX]).into(),
                };
                assert!(
                    serde_json::from_value::<check::Proof>(corrupted).unwrap().verify().is_err(),
                    "{}",
                    generator.log
                );
            }
        }
    }
    let kinds = [
        "\"split\"",
        "\"screen\"",
        "\"infeasible\"",
        "\"bound\"",
        "\"hull\"",
        "\"inside\"",
        "\"outside\"",
        "\"empty\"",
    ];
    assert!(false_claim_count > 50 && kinds.iter().all(|kind| text_of_all.contains(kind)));
}

#[test]
fn answers_record_what_the_checker_does_not_cover() {
    let (space, half) = (create_space(&[3]), parse_rational("1/2"));
    let list_unchecked = |worlds, map, counts: [u64; 3], relation, outcome, bound: &Rational| {
        let model = Model::new(space.clone(), worlds, map).unwrap();
        let model = model.observe(&Evidence::from_counts(&space, counts).unwrap()).unwrap();
        let region = Region::compare(weight_of(outcome), relation, bound.clone().into());
        let (verdict, entry) = record_proofs(false, || model.believes(&region));
        assert!(verdict.unwrap().is_true() && entry.proofs.is_empty());
        entry.unchecked
    };
    assert_eq!(list_unchecked(Worlds::Simplex, Map::Uniform, [3, 1, 1], Relation::Greater, 0, &half), []);
    assert_eq!(list_unchecked(Worlds::Simplex, Map::Uniform, [2, 1, 1], Relation::Equal, 0, &half), [Unchecked::Tie]);
    assert_eq!(
        list_unchecked(Worlds::Grid(10), Map::Uniform, [3, 1, 1], Relation::Greater, 0, &half),
        [Unchecked::FiniteWorlds]
    );
    assert_eq!(
        list_unchecked(Worlds::Simplex, Map::Entropy, [5000, 5000, 0], Relation::Greater, 2, &Rational::ZERO),
        [Unchecked::TinyDifference]
    );
}

#[test]
fn rows_of_a_table_that_differ_only_in_their_outcomes_are_told_apart() {
    // No four of twelve outcomes have more than half of the weight.
    let (space, mut table) = (create_space(&[12]), TableBuilder::new((0..12).collect(), Sense::LessOrEqual));
    for members in (0..1_u32 << 12).filter(|members| members.count_ones() == 4) {
        table.push(
            &Vec::from_iter((0..12).map(|outcome| Rational::from(members >> outcome & 1))),
            &parse_rational("1/2"),
        );
    }
    let (region, prior) = (table.finish(), Model::new(space.clone(), Worlds::Simplex, Map::Uniform).unwrap());
    for mut generator in create_generators(20, 5) {
        let counts: Vec<_> = (0..12).map(|_| generator.pick(&[0, 1, 3, 10, 11, 40])).collect();
        let model = prior.observe(&Evidence::from_counts(&space, counts.clone()).unwrap()).unwrap();
        let (strength, believes) = (model.strength(&region).unwrap().approx(), model.believes(&region).unwrap());
        assert!(strength == 0.0 || believes == Verdict::from(strength > 0.0), "{counts:?}");
    }
}
