use crate::random::*;
use eikos_belief::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[test]
fn grid_agrees_with_list_of_its_worlds() {
    for mut generator in create_generators(300, 5) {
        let steps = generator.pick(&[1, 4, 6, 10, 12]);
        let custom = [Map::float(|x| x[0] * x[0] + 0.25), Map::exact(|x| (&x[0] - &x[1]).abs()), Map::Simplicity];
        let maps = [generator.generate_map(), generator.pick(&custom)];
        let map = maps[generator.pick(&[0, 0, 1])].clone();
        let (evidence, announcement, query) =
            (generator.generate_evidence(true), generator.generate_region(2), generator.generate_region(2));
        let (term, within) = (
            weight_of(generator.generate_outcome()) * &parse_rational("2") - weight_of(generator.generate_outcome()),
            parse_rational(generator.pick(&["1", "2", "8"])),
        );
        let answers = |worlds| {
            let model = Model::new(generator.space.clone(), worlds, map.clone())?.observe(&evidence)?;
            let Some(model) = model.announce(&announcement)? else { return Ok(None) };
            let verdicts = [model.believes(&query)?, model.knows(&query)?, model.plausible(&query, &within)?];
            let strength = format!("{:.8}", model.strength(&query)?);
            let best = Some(model.best()?).filter(|best| best.tied_sets.is_empty());
            Ok::<_, Error>(Some((verdicts, strength, best, model.range(&term, &within)?)))
        };
        let listed = answers(Worlds::List(enumerate_grid(&generator.space, steps))).unwrap();
        assert_eq!(answers(Worlds::Grid(steps as u64)), Ok(listed), "{map:?} on {steps} steps, {}", generator.log);
    }
}

fn create_model(sizes: &[usize], steps: u64, map: Map, counts: &[u64]) -> Model {
    let counts = counts.iter().copied().chain(std::iter::repeat(0)).take(sizes.iter().sum());
    let evidence = Evidence::from_counts(&create_space(sizes), counts).unwrap();
    Model::new(create_space(sizes), Worlds::Grid(steps), map).unwrap().observe(&evidence).unwrap()
}

#[test]
fn searches_grid_too_large_to_enumerate() {
    let model = create_model(&[7], 1000, Map::Uniform, &[146, 152, 148, 148, 150, 130, 126]);
    let weights = [146, 152, 148, 148, 150, 130, 126].map(|k| Number::from(Rational::new(k, 1000)));
    assert_eq!(model.best().unwrap().worlds, [weights]);
    // Even numbers of steps cannot add up to an odd one.
    let odd = Region::compare(
        (weight_of(0) + weight_of(1) - weight_of(2)) * &parse_rational("2"),
        Relation::Equal,
        parse_rational("0.101").into(),
    );
    assert_eq!(model.find_witness(&odd), Ok(None));
}

#[test]
fn symmetric_ties_are_described_where_they_are_too_many_to_list() {
    let model = create_model(&[40], 100, Map::Entropy, &[]);
    assert!(
        model
            .believes(&Region::compare(weight_of(0), Relation::LessOrEqual, parse_rational("0.03").into()))
            .unwrap()
            .is_true()
    );
    assert!(
        model
            .believes(&Region::compare(weight_of(0), Relation::Equal, parse_rational("0.03").into()))
            .unwrap()
            .is_false()
    );
}

#[test]
fn count_of_1_matters_beside_1e18() {
    let many = 1_000_000_000_000_000_000;
    let model = create_model(&[3, 3], 300, Map::Uniform, &[many, many, many, 1, 2, 3]);
    let linked = model.announce(&Region::compare(weight_of(0), Relation::LessOrEqual, weight_of(3))).unwrap().unwrap();
    let weights = ["1/3", "1/3", "1/3", "1/3", "4/15", "2/5"].map(|x| Number::from(parse_rational(x)));
    assert_eq!(linked.best().unwrap().worlds, [weights]);
}

#[test]
fn scan_reports_progress_and_rejects_oversized_grid() {
    let scanned_count = Arc::new(AtomicU64::new(0));
    let reported_count = scanned_count.clone();
    let small = create_model(&[3], 100, Map::float(|x| x[0]), &[1, 1, 1]);
    small.with_progress(Arc::new(move |done, _| reported_count.store(done, Ordering::Relaxed))).best().unwrap();
    assert_eq!(scanned_count.load(Ordering::Relaxed), 5151);
    let message = create_model(&[7], 1000, Map::float(|x| x[0]), &[]).best().unwrap_err().to_string();
    assert!(message.contains("1418299634202451 worlds"), "{message}");
}

#[test]
fn grid_on_linked_urns_agrees_with_list_of_its_worlds() {
    for mut generator in create_generators(40, 5) {
        generator.space = create_space(&[3, 3, 3]);
        let (map, evidence, steps) =
            (generator.generate_map(), generator.generate_evidence(false), generator.pick(&[4, 5]));
        let mean = |urn: usize| weight_of(3 * urn + 1) + weight_of(3 * urn + 2) * &Rational::from(2);
        let relations = [Relation::Less, Relation::LessOrEqual, Relation::Equal, Relation::NotEqual];
        let bound = Region::compare(mean(1), generator.pick(&relations), parse_rational("1").into());
        let order =
            Region::all([0, 1].map(|urn| Region::compare(mean(urn), generator.pick(&relations), mean(urn + 1))));
        let (region, term) = (
            if generator.pick(&[true, false]) { order.and(&bound) } else { order },
            weight_of(generator.generate_outcome()),
        );
        let answer = |worlds| {
            let model = Model::new(generator.space.clone(), worlds, map.clone())?.observe(&evidence)?;
            let answer_given = |model: Model| Ok::<_, Error>((model.best()?.worlds, model.range(&term, &8.into())?));
            model.announce(&region)?.map(answer_given).transpose()
        };
        let list = Worlds::List(enumerate_grid(&generator.space, steps));
        assert_eq!(answer(Worlds::Grid(steps as u64)).unwrap(), answer(list).unwrap(), "{}", generator.log);
    }
}
