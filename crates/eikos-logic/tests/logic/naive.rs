//! The semantics as the paper states it: world by world, with every plausibility an expanded fraction.

use eikos_logic::Evaluator;
use eikos_logic::belief::{Map, Rational, World, Worlds};
use eikos_logic::syntax::{Condition, Formula, FormulaKind as F, Operator, Outcome, Relation, Term, TermKind};

use crate::random::{Generator, grid_points};
use crate::resolve_sentence;

/// Each world, with its plausibility.
type Naive = Vec<(World, Rational)>;

fn weight_of(world: &World, outcome: &Outcome) -> Rational {
    world["abc".find(outcome.name.as_str()).unwrap()].clone()
}

fn evaluate_term(term: &Term, world: &World) -> Rational {
    let operands = term.operands().map(|operand| evaluate_term(operand, world));
    match &term.kind {
        TermKind::Number(number) => number.clone(),
        TermKind::Weight(outcome) => weight_of(world, outcome),
        TermKind::Negation(operand) => -evaluate_term(operand, world),
        TermKind::Sum(_) => operands.sum(),
        TermKind::Power(base, exponent) => evaluate_term(base, world).pow((*exponent).into()),
        TermKind::Product(first, factors) => {
            factors.iter().fold(evaluate_term(first, world), |product, (operator, factor)| {
                product * evaluate_term(factor, world).pow(if *operator == Operator::Divide { -1 } else { 1 })
            })
        }
        _ => unreachable!(),
    }
}

fn is_related<T: Ord>(left: T, relation: Relation, right: T) -> bool {
    match relation {
        Relation::Less => left < right,
        Relation::LessOrEqual => left <= right,
        Relation::Equal => left == right,
        Relation::NotEqual => left != right,
        Relation::GreaterOrEqual => left >= right,
        Relation::Greater => left > right,
    }
}

/// `after` updated with a condition, which is read in `model`.
fn apply_condition(model: &Naive, mut after: Naive, condition: &Condition) -> Naive {
    match condition {
        Condition::Formula(news) => after.retain(|(world, _)| holds_at(model, world, news)),
        Condition::Draw(draw) => after.iter_mut().for_each(|(world, plausibility)| {
            *plausibility *=
                draw.among.iter().map(|outcome| weight_of(world, outcome)).sum::<Rational>().pow(draw.count as i64);
        }),
        Condition::Event(_) => unreachable!(),
    }
    after
}

fn holds_at(model: &Naive, world: &World, formula: &Formula) -> bool {
    let here = |formula: &Formula| holds_at(model, world, formula);
    let top =
        |formula: &Formula| model.iter().filter(|entry| holds_at(model, &entry.0, formula)).map(|entry| &entry.1).max();
    match &formula.kind {
        F::Chain(left, rest) => is_related(evaluate_term(left, world), rest[0].0, evaluate_term(&rest[0].1, world)),
        F::Not(body) => !here(body),
        F::And(parts) => parts.iter().all(here),
        F::Or(parts) => parts.iter().any(here),
        F::Implies(premise, conclusion) => !here(premise) || here(conclusion),
        F::Iff(left, right) => here(left) == here(right),
        F::Knows(body) => model.iter().all(|(other, _)| holds_at(model, other, body)),
        F::Plausibility(left, rest) => is_related(top(left), rest[0].0, top(&rest[0].1)),
        F::Believes(body, conditions) => {
            let after =
                conditions.iter().fold(model.clone(), |after, condition| apply_condition(model, after, condition));
            let best = after.iter().map(|entry| &entry.1).max();
            after.iter().filter(|entry| Some(&entry.1) == best).all(|(other, _)| holds_at(model, other, body))
        }
        F::After(conditions, body) => {
            let after = apply_condition(model, model.clone(), &conditions[0]);
            after.iter().all(|entry| entry.0 != *world) || holds_at(&after, world, body)
        }
        _ => unreachable!(),
    }
}

#[test]
fn extensions_agree_with_reference_semantics() {
    for seed in 0..600 {
        let mut random = Generator::new(seed);
        let worlds = if seed % 3 == 0 { Worlds::Grid(1 + seed % 4) } else { random.generate_list() };
        let points = match &worlds {
            Worlds::List(list) => list.clone(),
            _ => grid_points(1 + seed % 4),
        };
        let model = random.generate_model(worlds, &[Map::Uniform, Map::CentreOfMass]);
        let prior =
            |world: &World| if matches!(model.map(), Map::Uniform) { Rational::ONE } else { world.iter().product() };
        let naive: Naive = points.iter().map(|world| (world.clone(), prior(world))).collect();
        let text = random.generate_formula(3);
        let extension = Evaluator::default().extension(&model, &resolve_sentence(&model, &text)).unwrap();
        for world in &points {
            let expected = holds_at(&naive, world, &text.parse().unwrap());
            assert_eq!(extension.as_exact().unwrap().contains(world), expected, "seed {seed}: {text} at {world:?}");
        }
    }
}
