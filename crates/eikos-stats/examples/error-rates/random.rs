//! Seeded random designs: sparse, unbalanced, and with constraints that hold at the truth, mostly with equality.

use eikos_stats::belief::{Proposition, Rational, Region, Term};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Gamma};

use crate::scenario::{Question, Scenario, at_most, equal};

/// Every true weight is a multiple of one over this.
const DENOMINATOR: i64 = 200;

/// The pairs of sizes that a design's urns have.
const DRAW_COUNTS: [[u64; 2]; 9] = [[1, 1], [1, 2], [2, 2], [3, 5], [5, 5], [10, 10], [3, 100], [30, 30], [200, 200]];

struct Generator {
    random: Xoshiro256PlusPlus,
    /// The numerators of the true weights, urn after urn.
    numerators: Vec<i64>,
    outcome_count: usize,
    draw_counts: Vec<u64>,
}

/// The assumption and the hypothesis of a design.
type Family = fn(&mut Generator) -> (Region, Region);

impl Generator {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.random).expect("there are options")
    }

    /// Draws the truth and the sizes of `urn_count` urns, and repeats them `copy_count` times.
    fn create_urns(&mut self, urn_count: usize, outcome_count: usize, copy_count: usize) {
        let (gamma, sizes) =
            (Gamma::new(self.choose(&[0.3, 1.0, 5.0]), 1.0).expect("the shape is positive"), self.choose(&DRAW_COUNTS));
        for _ in 0..urn_count {
            let weights: Vec<f64> = (0..outcome_count).map(|_| gamma.sample(&mut self.random)).collect();
            let mut counts = vec![0; outcome_count];
            eikos_stats::multinomial(
                &mut self.random,
                DENOMINATOR as u64 - outcome_count as u64,
                &weights,
                &mut counts,
            );
            self.numerators.extend(counts.iter().map(|&count| count as i64 + 1));
            let size = self.choose(&sizes);
            self.draw_counts.push(size);
        }
        (self.numerators, self.draw_counts) = (self.numerators.repeat(copy_count), self.draw_counts.repeat(copy_count));
        self.outcome_count = outcome_count;
    }

    fn evaluate(&self, term: &Term) -> Rational {
        term.evaluate_exact(&Vec::from_iter(
            self.numerators.iter().map(|&numerator| Rational::new(numerator, DENOMINATOR)),
        ))
    }

    /// A term on up to three of the first `cell_count` outcomes.
    fn create_term(&mut self, cell_count: usize) -> Term {
        let length = self.random.random_range(1..=3);
        let create_entry = |_| (self.random.random_range(0..cell_count), self.choose(&[-2, -1, 1, 1, 3]).into());
        Term::new((0..length).map(create_entry), Rational::ZERO)
    }

    /// `term` ≤ its true value + `slack` / [`DENOMINATOR`].
    fn bound_term(&self, term: Term, slack: i64) -> Region {
        let bound = self.evaluate(&term) + Rational::new(slack, DENOMINATOR);
        at_most(term, bound.into())
    }

    fn create_row(&mut self) -> Region {
        let (term, slack) = (self.create_term(self.numerators.len()), self.choose(&[0, 0, 0, 0, 4, 20]));
        self.bound_term(term, slack)
    }

    fn create_rows(&mut self, count: usize) -> Region {
        Region::all((0..count.max(1)).map(|_| self.create_row()))
    }

    /// Returns the number of urns.
    fn create_mixed_urns(&mut self) -> usize {
        let (urn_count, outcome_count) = (self.choose(&[2, 3, 6, 12, 24]), self.choose(&[2, 2, 3, 5]));
        self.create_urns(urn_count, outcome_count, 1);
        urn_count
    }

    /// Many unrelated inequalities.
    fn create_sparse(&mut self) -> (Region, Region) {
        let row_count = self.create_mixed_urns() * self.choose(&[1, 2, 3, 6]) / 2;
        (Region::everything(), self.create_rows(row_count))
    }

    /// One or a few inequalities, given many.
    fn create_given(&mut self) -> (Region, Region) {
        let urn_count = self.create_mixed_urns();
        let (given_count, tested_count) = (urn_count * self.choose(&[1, 2, 4]) / 2, self.choose(&[1, 1, 3, urn_count]));
        (self.create_rows(given_count), self.create_rows(tested_count))
    }

    /// Copies of one small problem, whose biases add up.
    fn create_copies(&mut self) -> (Region, Region) {
        let (urn_count, outcome_count, copy_count) =
            (self.choose(&[1, 2, 2, 3]), self.choose(&[2, 2, 3]), self.choose(&[8, 40]));
        self.create_urns(urn_count, outcome_count, copy_count);
        let (width, mut sides) = (urn_count * outcome_count, [Vec::new(), Vec::new()]);
        for index in 0..self.choose(&[1, 1, 2, 3]) {
            let term = self.create_term(width) + self.create_term(width);
            let (value, relation) = (self.evaluate(&term), self.choose(&[at_most, at_most, equal]));
            let copies = (0..copy_count)
                .map(|copy| relation(term.rename_variables(|o| Some(o + copy * width)), value.clone().into()));
            sides[usize::from(index == 0 || self.random.random_bool(0.6))].extend(copies);
        }
        sides.map(Region::all).into()
    }

    /// One inequality on all the weights of many urns.
    fn create_dense(&mut self) -> (Region, Region) {
        let (urn_count, copy_count) = self.choose(&[(1, 1), (2, 1), (5, 1), (40, 1), (1, 60), (2, 20)]);
        let outcome_count = self.choose(&[2, 3, 8]);
        self.create_urns(urn_count, outcome_count, copy_count);
        let values: Vec<i64> = (0..urn_count * outcome_count).map(|_| self.choose(&[-3, -1, 0, 0, 1, 2, 10])).collect();
        let term = Term::new(values.repeat(copy_count).into_iter().map(Rational::from).enumerate(), Rational::ZERO);
        (Region::everything(), self.bound_term(term, 0))
    }

    /// A chain or a tree of rates with small steps, which is asked, or is given for a question about one or two.
    fn create_order(&mut self) -> (Region, Region) {
        let (urn_count, is_chain, sizes) =
            (self.choose(&[3, 5, 10, 20]), self.choose(&[true, true, false]), self.choose(&DRAW_COUNTS[3..]));
        let (mut rates, step) = (
            vec![self.choose(&[4, 20, 60])],
            (100.0 / (sizes[1] as f64).sqrt() * self.choose(&[0.3, 0.7, 1.5])) as i64,
        );
        let mut rows = Vec::new();
        for urn in 1..urn_count {
            let parent = if is_chain { urn - 1 } else { self.random.random_range(0..urn) / 2 };
            rates.push((rates[parent] + step * i64::from(self.random.random_bool(0.3))).min(DENOMINATOR - 4));
            rows.push(at_most(Term::variable(2 * parent), Term::variable(2 * urn)));
        }
        self.numerators = rates.iter().flat_map(|&rate| [rate, DENOMINATOR - rate]).collect();
        (self.outcome_count, self.draw_counts) = (2, (0..urn_count).map(|_| self.choose(&sizes)).collect());
        let [first, second] = [(); 2].map(|()| Term::variable(2 * self.random.random_range(0..urn_count)));
        let spread = Term::variable(2 * urn_count - 2) - Term::variable(0);
        match self.random.random_range(0..6) {
            0 => (Region::everything(), Region::all(rows)),
            kind => {
                let term = [first.clone(), -first.clone(), first - second, spread.clone(), -spread][kind - 1].clone();
                (Region::all(rows), self.bound_term(term, 0))
            }
        }
    }

    /// A conjunction of disjunctions, in each of which one alternative holds and another nearly does.
    fn create_boolean(&mut self) -> (Region, Region) {
        let (urn_count, outcome_count) = (self.choose(&[2, 4, 8]), self.choose(&[2, 3]));
        self.create_urns(urn_count, outcome_count, 1);
        let clause_count = self.choose(&[1, 2, 5]);
        let mut create_clause = |_| {
            let (term, excess, row_count) =
                (self.create_term(self.numerators.len()), self.choose(&[1, 20, 60]), self.choose(&[1, 3, 6]));
            self.create_rows(row_count).or(&self.bound_term(term, -excess))
        };
        let hypothesis = Region::all((0..clause_count).map(&mut create_clause));
        let given = create_clause(0);
        (if self.random.random_bool(0.3) { given } else { Region::everything() }, hypothesis)
    }

    /// The hull of the truth and some other worlds, whose vertex the truth often is.
    fn create_hull(&mut self) -> (Region, Region) {
        let (urn_count, outcome_count) = (self.choose(&[1, 2, 4]), self.choose(&[2, 3, 5]));
        let create_vertex = |_| {
            (self.numerators, self.draw_counts) = Default::default();
            self.create_urns(urn_count, outcome_count, 1);
            self.numerators.iter().map(|&numerator| Rational::new(numerator, DENOMINATOR)).collect()
        };
        let vertices = (0..3 + urn_count * outcome_count).map(create_vertex).collect();
        (Region::everything(), Region::hull((0..urn_count * outcome_count).collect(), vertices))
    }
}

/// `count` designs of each family.
pub fn generate_scenarios(seed: u64, count: u64) -> impl Iterator<Item = Scenario> {
    let families: [(&str, Family); 7] = [
        ("sparse", Generator::create_sparse),
        ("given", Generator::create_given),
        ("copies", Generator::create_copies),
        ("dense", Generator::create_dense),
        ("order", Generator::create_order),
        ("boolean", Generator::create_boolean),
        ("hull", Generator::create_hull),
    ];
    let designs = families.into_iter().zip(0..).flat_map(move |family| (0..count).map(move |index| (family, index)));
    designs.map(move |(((family, create), family_index), index): (((&str, Family), u64), u64)| {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | family_index << 24 | index);
        let mut generator = Generator { random, numerators: Vec::new(), outcome_count: 0, draw_counts: Vec::new() };
        let (given, hypothesis) = create(&mut generator);
        let Generator { numerators, outcome_count, draw_counts, .. } = generator;
        let to_weights = |urn: &[i64]| urn.iter().map(|&numerator| numerator as f64 / DENOMINATOR as f64).collect();
        let description = format!(
            "{} urns of {outcome_count} outcomes, {} to {} draws: {} conjuncts, given {}",
            draw_counts.len(),
            draw_counts.iter().min().unwrap_or(&0),
            draw_counts.iter().max().unwrap_or(&0),
            hypothesis.conjuncts().len(),
            given.conjuncts().len(),
        );
        let (name, truth) =
            (format!("random-{family}-{index:03}"), numerators.chunks(outcome_count).map(to_weights).collect());
        Scenario::new(&name, &description, truth, &draw_counts, Question::Size(hypothesis)).with_given(given)
    })
}
