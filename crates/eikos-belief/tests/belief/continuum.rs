use crate::random::*;
use eikos_belief::*;

fn create_model(sizes: &[usize], map: Map, counts: &[u64]) -> Model {
    let counts = counts.iter().copied().chain(std::iter::repeat(0)).take(sizes.iter().sum());
    let evidence = Evidence::from_counts(&create_space(sizes), counts).unwrap();
    Model::new(create_space(sizes), Worlds::Simplex, map).unwrap().observe(&evidence).unwrap()
}

fn announce_region(model: &Model, region: Region) -> Model {
    model.announce(&region).unwrap().unwrap()
}

fn parse_world(weights: &[&str]) -> Vec<Vec<Number>> {
    vec![weights.iter().map(|x| parse_rational(x).into()).collect()]
}

/// An upper bound on ln pla at an enclosed point.
fn log_plausibility(model: &Model, point: &[Number]) -> f64 {
    let x: Vec<_> = point.iter().map(Number::approx).collect();
    let evidence = model.evidence();
    let power = |count: f64, x: f64| if count == 0.0 { 0.0 } else { count * x.ln() };
    let plain = (0..x.len()).map(|o| power(evidence.count(o) as f64 + model.map().exponent(o).to_f64(), x[o]));
    let sets = evidence.sets().map(|(set, count)| power(count as f64, set.iter().map(|&o| x[o]).sum()));
    let events = evidence.events().map(|(event, count)| power(count as f64, event.evaluate(&x, 0)));
    let entropy = |urn: &std::ops::Range<usize>| x[urn.clone()].iter().map(|&x| -power(x, x)).sum::<f64>().ln();
    let entropies = model.space().ranges().iter().filter(|_| matches!(model.map(), Map::Entropy)).map(entropy);
    plain.chain(sets).chain(events).chain(entropies).sum()
}

/// Checks random models against a grid, and their answers against each other. Returns the fraction of the cases in
/// which any question is undecided.
fn measure_undecided_rate(cases: u64, events: bool) -> f64 {
    let (mut asked, mut undecided) = (0, 0);
    for mut generator in create_generators(cases, 5) {
        let (map, evidence, given, region) = (
            generator.generate_map(),
            generator.generate_evidence(events),
            generator.generate_region(1),
            generator.generate_region(2),
        );
        let term = weight_of(generator.generate_outcome());
        let build =
            |worlds| Model::new(generator.space.clone(), worlds, map.clone())?.observe(&evidence)?.announce(&given);
        let (model, grid) = (build(Worlds::Simplex).unwrap(), build(Worlds::Grid(60)).unwrap());
        assert!(model.is_some() || grid.is_none(), "{}", generator.log);
        let Some(model) = model else { continue };
        let check = || {
            let (believed, opposite) =
                (model.believes(&region)?.into_result()?, model.believes(&region.not())?.into_result()?);
            let strength = model.strength(&region)?.approx();
            assert!(
                !(believed && opposite) && (believed || strength <= 1e-300) && (opposite || strength >= -1e-300),
                "{}",
                generator.log
            );
            let (best, maximiser) = (model.best()?, model.find_maximiser(&region)?);
            if let Some(coarse) = grid.as_ref().map(|grid| grid.find_maximiser(&region)).transpose()?.flatten() {
                let (fine, coarse) = (
                    log_plausibility(&model, &maximiser.expect(&generator.log).world),
                    log_plausibility(&model, &coarse.world),
                );
                assert!(
                    fine >= coarse - 1e-9 * (1.0 + coarse.abs()) || coarse == f64::NEG_INFINITY,
                    "{}",
                    generator.log
                );
            }
            let range = model.range(&term, &parse_rational("8"))?;
            for world in best.worlds.iter().chain(best.tied_sets.iter().map(|face| &face.example)) {
                let weight = world[term.coefficients()[0].0].approx();
                assert!(
                    range.lower.approx() - 1e-9 <= weight && weight <= range.upper.approx() + 1e-9,
                    "{}",
                    generator.log
                );
                let exact: Option<Vec<_>> = world.iter().map(|x| x.as_exact().cloned()).collect();
                if let (Some(world), true, true) = (exact, best.attained, best.tied_sets.is_empty()) {
                    assert!(given.contains(&world) && (!believed || region.contains(&world)), "{}", generator.log);
                }
            }
            Ok::<_, Error>(())
        };
        asked += 1;
        match check() {
            Ok(()) => {}
            Err(Error::Undecided(reason)) => {
                println!("{reason}: {}", generator.log);
                undecided += 1;
            }
            Err(error) => panic!("{error}: {}", generator.log),
        }
    }
    println!("{undecided} of {asked} undecided");
    f64::from(undecided) / f64::from(asked)
}

#[test]
fn random_questions_are_decided_and_consistent() {
    assert!(measure_undecided_rate(400, false) <= 0.001);
}

#[test]
fn random_questions_after_events_are_consistent() {
    assert!(measure_undecided_rate(150, true) <= 0.02);
}

#[test]
fn rejects_inputs_of_the_wrong_length() {
    let model = create_model(&[3], Map::Uniform, &[1, 2, 3]);
    assert!(matches!(model.plausibility(&World::centre(&create_space(&[2]))), Err(Error::Space(_))));
    for counts in [&[1, 2][..], &[1, 2, 3, 4]] {
        assert!(matches!(Evidence::from_counts(model.space(), counts.iter().copied()), Err(Error::Invalid(_))));
    }
}
#[test]
fn handles_counts_of_1e18_beside_counts_of_1() {
    let best = create_model(&[3], Map::Uniform, &[1_000_000_000_000_000_000, 1, 2]).best().unwrap();
    let total = "/1000000000000000003";
    assert_eq!(
        best.worlds,
        parse_world(&[&format!("1000000000000000000{total}"), &format!("1{total}"), &format!("2{total}")])
    );
    let skewed = create_model(&[3], Map::Entropy, &[1_000_000_000_000_000_000, 1_000_000_000_000_000_000, 0]);
    assert!(skewed.believes(&Region::compare(weight_of(2), Relation::Greater, Term::default())).unwrap().is_true());
    assert!(
        skewed
            .believes(&Region::compare(weight_of(0), Relation::Less, parse_rational("1/2").into()))
            .unwrap()
            .is_true()
    );
    assert!(skewed.best().unwrap().worlds[0][2].to_string().contains("e-6020599913279623"));
}

#[test]
fn distinguishes_bounds_1e_30_apart() {
    let (lower, upper) = (parse_rational("0.3"), parse_rational("0.3") + parse_rational("1e-30"));
    let above = Region::compare(weight_of(0), Relation::GreaterOrEqual, lower.clone().into());
    let narrow_band = above.and(&Region::compare(weight_of(0), Relation::LessOrEqual, upper.clone().into()));
    for (counts, end) in [([9, 1, 1], &upper), ([1, 9, 2], &lower)] {
        for map in [Map::Uniform, Map::Entropy] {
            let best = announce_region(&create_model(&[3], map, &counts), narrow_band.clone()).best().unwrap();
            assert_eq!(best.worlds[0][0].as_exact(), Some(end));
        }
    }
}

#[test]
fn chain_matches_pool_adjacent_violators() {
    let counts: Vec<u64> = (0..400).map(|i| (i * i * 7919 + 13) % 23 + i / 20).collect();
    let mut blocks: Vec<(u64, u64)> = Vec::new();
    for &count in &counts {
        let mut block = (count, 1);
        while let Some(last) = blocks.pop_if(|last| last.0 * block.1 > block.0 * last.1) {
            block = (last.0 + block.0, last.1 + block.1);
        }
        blocks.push(block);
    }
    let total: u64 = counts.iter().sum();
    let share = |&(sum, length): &(u64, u64)| {
        vec![Number::from(Rational::new(sum as i64, (length * total) as i64)); length as usize]
    };
    let rising = Region::all((1..400).map(|i| Region::compare(weight_of(i - 1), Relation::LessOrEqual, weight_of(i))));
    let model = announce_region(&create_model(&[400], Map::Uniform, &counts), rising);
    assert_eq!(model.best().unwrap().worlds, [Vec::from_iter(blocks.iter().flat_map(share))]);
    assert!(model.knows(&Region::compare(weight_of(5), Relation::LessOrEqual, weight_of(300))).unwrap().is_true());
    assert!(model.knows(&Region::compare(weight_of(5), Relation::Less, weight_of(300))).unwrap().is_false());
}

#[test]
fn redundant_constraints_and_degenerate_vertices_change_nothing() {
    let at_most = |term: Term, bound: &str| Region::compare(term, Relation::LessOrEqual, parse_rational(bound).into());
    let rows = [
        at_most(weight_of(0), "1/4"),
        at_most(weight_of(1), "1/4"),
        at_most(weight_of(0) + weight_of(1), "1/2"),
        at_most(weight_of(0) - weight_of(1), "0"),
        at_most(weight_of(1) - weight_of(0), "0"),
    ];
    for map in [Map::Uniform, Map::Entropy, Map::CentreOfMass] {
        let best = announce_region(&create_model(&[3], map, &[9, 7, 0]), Region::all(rows.clone())).best().unwrap();
        assert_eq!(best.worlds, parse_world(&["1/4", "1/4", "1/2"]));
    }
}

#[test]
fn describes_tied_sets_and_lists_isolated_worlds() {
    let seen = announce_region(
        &create_model(&[3], Map::Uniform, &[2, 0, 0]),
        Region::compare(weight_of(0), Relation::LessOrEqual, parse_rational("1/2").into()),
    );
    let best = seen.best().unwrap();
    assert_eq!(
        (best.worlds.len(), best.common_weight(0), best.common_weight(1)),
        (0, Some(&parse_rational("1/2").into()), None)
    );
    let either =
        Region::any(["1/2", "1/4"].map(|x| Region::compare(weight_of(0), Relation::Equal, parse_rational(x).into())));
    let best = announce_region(&create_model(&[2], Map::Uniform, &[]), either).best().unwrap();
    assert_eq!(best.worlds, [parse_world(&["1/4", "3/4"]), parse_world(&["1/2", "1/2"])].concat());
}

#[test]
fn rational_range_endpoints_are_exact() {
    let range = |model: &Model| model.range(&weight_of(0), &parse_rational("8")).unwrap();
    assert_eq!(
        range(&create_model(&[2], Map::Uniform, &[3, 0])),
        Range { lower: parse_rational("1/2").into(), upper: parse_rational("1").into() }
    );
    let open = announce_region(
        &create_model(&[2], Map::Uniform, &[1, 1]),
        Region::compare(weight_of(0), Relation::Greater, parse_rational("3/7").into()),
    );
    assert_eq!(range(&open).lower, parse_rational("3/7").into());
    let approached = announce_region(
        &create_model(&[2], Map::Uniform, &[0, 1]),
        Region::compare(weight_of(0), Relation::Greater, weight_of(1)),
    );
    assert_eq!(
        approached.range(&(weight_of(0) - weight_of(1)), &parse_rational("1")),
        Ok(Range { lower: parse_rational("0").into(), upper: parse_rational("0").into() })
    );
    // 4x(1 − x) = 1/8 at x = (1 + √(7/8))/2.
    assert!((range(&open).upper.approx() - 0.5 - 0.875_f64.sqrt() / 2.0).abs() < 1e-11);
}

#[test]
fn identical_urns_tie_by_symmetry() {
    let symmetric_model = create_model(&[2, 2], Map::Entropy, &[3, 1, 1, 3]);
    assert!(symmetric_model.believes(&Region::compare(weight_of(0), Relation::Equal, weight_of(3))).unwrap().is_true());
}

#[test]
fn hull_needs_no_facet_enumeration() {
    let vertices = [["1/2", "1/2", "0"], ["0", "1/2", "1/2"], ["1/2", "0", "1/2"]]
        .map(|vertex| vertex.map(parse_rational).to_vec());
    let (hull, model) =
        (Region::hull(vec![0, 1, 2], vertices.to_vec()), create_model(&[3], Map::Uniform, &[80, 15, 5]));
    assert_eq!(announce_region(&model, hull.clone()).best().unwrap().worlds, parse_world(&["1/2", "3/8", "1/8"]));
    assert_eq!(model.strength(&hull), model.fit(&hull));
}

#[test]
fn ties_within_an_irrational_best_world_are_proved() {
    // Urn 5i + j − (i + 1)(i + 2)/2 is the choice between i and j. The triangle inequalities link all ten.
    let yes = |i: usize, j: usize| weight_of(2 * (i * 5 + j - (i + 1) * (i + 2) / 2));
    let triples = (0..5).flat_map(|i| (i + 1..5).flat_map(move |j| (j + 1..5).map(move |k| (i, j, k))));
    let triangles = Region::all(triples.flat_map(|(i, j, k)| {
        let sum = yes(i, j) + yes(j, k) - yes(i, k);
        [
            Region::compare(sum.clone(), Relation::GreaterOrEqual, parse_rational("0").into()),
            Region::compare(sum, Relation::LessOrEqual, parse_rational("1").into()),
        ]
    }));
    for (draws, chosen) in [
        (20, [1, 10, 17, 13, 19, 15, 15, 5, 15, 0]),
        (20, [18, 13, 11, 10, 18, 17, 20, 19, 8, 16]),
        (20, [20, 20, 17, 7, 4, 20, 8, 11, 9, 1]),
        (20, [19, 14, 20, 4, 8, 15, 6, 3, 0, 6]),
        (20, [1, 6, 2, 16, 0, 5, 1, 20, 4, 4]),
        (20, [18, 20, 2, 19, 0, 11, 0, 15, 4, 7]),
        (20, [18, 14, 8, 18, 17, 15, 0, 6, 3, 15]),
        (8, [1, 6, 2, 2, 5, 2, 6, 6, 6, 0]),
    ] {
        let model = create_model(&[2; 10], Map::Uniform, chosen.map(|k| [k, draws - k]).as_flattened());
        assert!(model.fit(&triangles).unwrap().approx() < 0.0);
    }
}

#[test]
fn a_closed_set_has_a_best_world_and_an_open_one_need_not() {
    for (relation, attained) in [(Relation::GreaterOrEqual, true), (Relation::Greater, false)] {
        let above_half = Region::compare(weight_of(0), relation, parse_rational("1/2").into());
        let best = announce_region(&create_model(&[2], Map::Entropy, &[3, 7]), above_half).best().unwrap();
        assert_eq!((best.attained, best.worlds), (attained, parse_world(&["1/2", "1/2"])));
    }
}

#[test]
fn tiny_range_endpoint_has_ten_digits() {
    // x (1 − x) = 1/4 · 10⁻¹⁰⁰.
    let lower = create_model(&[2], Map::Uniform, &[1, 1]).range(&weight_of(0), &parse_rational("1e100")).unwrap().lower;
    assert_eq!(lower.to_string(), "2.5e-101");
}

#[test]
fn many_observed_sets_give_the_fixed_point_of_expectation_maximisation() {
    let model = create_model(&[9], Map::Uniform, &[3, 0, 1, 4, 0, 5, 9, 2, 6]);
    let mut evidence = Evidence::default();
    for members in (3..512_u64).step_by(3) {
        let set: Vec<_> = (0..9).filter(|outcome| members >> outcome & 1 == 1).collect();
        evidence.add_set_draws(model.space(), &set, 1 + members % 7).unwrap();
    }
    let model = model.observe(&evidence).unwrap();
    let mut x = vec![1.0 / 9.0; 9];
    for _ in 0..3000 {
        let mut expected: Vec<_> = (0..9).map(|outcome| model.evidence().count(outcome) as f64).collect();
        for (set, count) in model.evidence().sets() {
            let each = count as f64 / set.iter().map(|&outcome| x[outcome]).sum::<f64>();
            set.iter().for_each(|&outcome| expected[outcome] += each * x[outcome]);
        }
        x = expected.iter().map(|count| count / expected.iter().sum::<f64>()).collect();
    }
    let best = model.best().unwrap().worlds.remove(0);
    assert!(best.iter().zip(&x).all(|(best, x)| (best.approx() - x).abs() < 1e-8), "{best:?} {x:?}");
}

#[test]
fn shared_model_cache_does_not_change_answers() {
    let (prior, order) =
        (create_model(&[2, 2, 2], Map::Uniform, &[0; 6]), Region::compare(weight_of(0), Relation::Less, weight_of(2)));
    for round in 0..60 {
        let counts = [round % 2, round % 3, round % 4, 2, round % 5, 1];
        let shared = prior.observe(&Evidence::from_counts(prior.space(), counts).unwrap()).unwrap();
        let answers = |model: &Model| (model.best().unwrap(), model.strength(&order).unwrap());
        assert_eq!(answers(&shared), answers(&create_model(&[2, 2, 2], Map::Uniform, &counts)), "{counts:?}");
    }
}

#[test]
fn strength_has_ten_digits_despite_unproved_tie() {
    // The two pairs of urns differ only in outcomes that the question does not mention.
    let model = create_model(&[3, 3, 3, 3], Map::Uniform, &[2, 1, 8, 3, 2, 5, 2, 4, 5, 3, 1, 6]);
    let pair = |first: usize| {
        Region::compare(
            weight_of(first) + weight_of(first + 3) * &parse_rational("2"),
            Relation::Less,
            parse_rational("3/2").into(),
        )
    };
    let (both, one) = (model.strength(&pair(0).and(&pair(6))).unwrap(), model.strength(&pair(0)).unwrap());
    assert!(one.approx() > 0.5 && (both.approx() / one.approx() - 1.0).abs() < 1e-9, "{both:?} {one:?}");
}
