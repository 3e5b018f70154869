//! Seeded random spaces, regions and evidence. `EIKOS_ROUNDS` multiplies the number of cases.

use eikos_belief::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct ModelGenerator {
    pub rng: Xoshiro256PlusPlus,
    pub space: Space,
    atoms: Vec<(Term, Term)>,
    /// A description of what was generated, for failure messages.
    pub log: String,
}

pub fn create_generators(case_count: u64, limit: usize) -> impl Iterator<Item = ModelGenerator> {
    let variable = |name| std::env::var(name).ok().and_then(|text| text.parse::<u64>().ok());
    let seeds =
        variable("EIKOS_SEED").map_or(0..case_count * variable("EIKOS_ROUNDS").unwrap_or(1), |seed| seed..seed + 1);
    seeds.map(move |seed| ModelGenerator::new(seed, limit))
}

pub fn parse_rational(text: &str) -> Rational {
    text.parse().unwrap()
}

pub fn weight_of(outcome: usize) -> Term {
    Term::variable(outcome)
}

pub fn create_space(sizes: &[usize]) -> Space {
    let urn = |(index, &size): (usize, &usize)| Urn::named(format!("u{index}"), (0..size).map(|o| format!("o{o}")));
    Space::new(sizes.iter().enumerate().map(urn).collect()).unwrap()
}

impl ModelGenerator {
    fn new(seed: u64, limit: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let sizes = if rng.random_ratio(1, 4) {
            vec![2, rng.random_range(2..limit - 1)]
        } else {
            vec![rng.random_range(2..=limit)]
        };
        let mut generator =
            Self { rng, space: create_space(&sizes), atoms: Vec::new(), log: format!("seed {seed}, urns {sizes:?}") };
        generator.atoms = (0..4).map(|_| generator.generate_atom()).collect();
        generator
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.random_range(0..options.len())].clone()
    }

    pub fn generate_outcome(&mut self) -> usize {
        self.rng.random_range(0..self.space.outcome_count())
    }

    fn generate_atom(&mut self) -> (Term, Term) {
        let (a, b, bound) = (
            weight_of(self.generate_outcome()),
            weight_of(self.generate_outcome()),
            parse_rational(self.pick(&["1/10", "1/5", "1/4", "1/3", "1/2", "3/5", "3/4"])),
        );
        match self.rng.random_range(0..4) {
            0 => (a, bound.into()),
            1 => (a, b * &self.pick(&[1, 1, 2, 3]).into()),
            2 => (a - b, bound.into()),
            _ => (&a + &a + b, (bound + parse_rational("1/2")).into()),
        }
    }

    /// Regions reuse a few hyperplanes, so that ties on their boundaries are common.
    pub fn generate_region(&mut self, depth: u32) -> Region {
        use Relation::*;
        if depth == 0 || self.rng.random_ratio(1, 3) {
            let (remaining, right) = self.pick(&self.atoms.clone());
            let relation = self.pick(&[Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater]);
            self.log += &format!("\n  {:?} {relation:?} {:?}", (&remaining - &right).coefficients(), right.constant());
            return Region::compare(remaining, relation, right);
        }
        let (parts, is_conjunction) =
            ([self.generate_region(depth - 1), self.generate_region(depth - 1)], self.rng.random());
        self.log += if is_conjunction { " and" } else { " or" };
        if is_conjunction { Region::all(parts) } else { Region::any(parts) }
    }

    /// A ratio whose numerator has a degree of at most 2.
    pub fn generate_ratio(&mut self) -> Ratio {
        let [a, b, c] = [(); 3].map(|()| Ratio::from(weight_of(self.generate_outcome())));
        let complement = Ratio::from(Term::from(Rational::ONE) - weight_of(self.generate_outcome()));
        let ratio = match self.rng.random_range(0..5) {
            0 => a.multiply(&b),
            1 => Ratio::sum(vec![a.multiply(&b).unwrap(), c.multiply(&complement).unwrap()]),
            2 => a.multiply(&b.invert(&self.space).unwrap()),
            3 => a.multiply(&b).unwrap().multiply(&c.invert(&self.space).unwrap()),
            _ => a.multiply(&b).unwrap().multiply(&c.multiply(&complement).unwrap().invert(&self.space).unwrap()),
        };
        self.log += &format!("\n  {ratio:?}");
        ratio.unwrap()
    }

    /// A comparison of a ratio with a constant, or two joined by a connective.
    pub fn generate_nonlinear_region(&mut self, relations: &[Relation]) -> Region {
        let mut parts = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2]) {
            let (ratio, relation) = (self.generate_ratio(), self.pick(relations));
            let bound = parse_rational(self.pick(&["1/20", "1/7", "1/5", "3/10", "2/3", "3/2"]));
            self.log += &format!(" {relation:?} {bound}");
            parts.push(ratio.compare(&self.space, relation, &bound.into()).unwrap());
        }
        if self.rng.random() { Region::all(parts) } else { Region::any(parts) }
    }

    pub fn generate_map(&mut self) -> Map {
        let dirichlet = Map::Dirichlet(
            (0..self.space.outcome_count()).map(|_| parse_rational(self.pick(&["1", "3/2", "2", "4"]))).collect(),
        );
        let map = self.pick(&[Map::Uniform, Map::Uniform, Map::Entropy, Map::Entropy, Map::CentreOfMass, dirichlet]);
        self.log += &format!("\n{map:?}");
        map
    }

    pub fn generate_evidence(&mut self, has_events: bool) -> Evidence {
        let (mut evidence, limit) = (Evidence::default(), self.pick(&[3, 3, 3, 10, 1000, 1_000_000]));
        for _ in 0..self.rng.random_range(0..=self.space.outcome_count() + 1) {
            let outcome = self.generate_outcome();
            evidence.add_draws(outcome, self.rng.random_range(1..=limit)).unwrap();
        }
        let (a, b) = (self.generate_outcome(), self.generate_outcome());
        if self.rng.random_ratio(1, 4) && self.space.urn_of(a) == self.space.urn_of(b) {
            evidence.add_set_draws(&self.space, &[a, b], self.rng.random_range(1..10)).unwrap();
        }
        if has_events && limit <= 10 && self.rng.random_ratio(1, 3) {
            let draws = [Cylinder::Draw { outcome: a, draw: 1 }, Cylinder::Draw { outcome: b, draw: 2 }];
            evidence.add_event(&self.space, &Cylinder::any(draws)).unwrap();
        }
        self.log += &format!("\n{evidence:?}");
        evidence
    }
}

/// Every world of a grid.
pub fn enumerate_grid(space: &Space, steps: i64) -> Vec<World> {
    let mut points = vec![Vec::new()];
    for urn in space.ranges() {
        for outcome in urn.clone() {
            let extend = |point: Vec<i64>| {
                let remaining = steps - point[urn.start..].iter().sum::<i64>();
                (if outcome + 1 == urn.end { remaining } else { 0 }..=remaining)
                    .map(move |k| [&point[..], &[k]].concat())
            };
            points = points.into_iter().flat_map(extend).collect();
        }
    }
    points
        .iter()
        .map(|point| World::new(space, point.iter().map(|&k| Rational::new(k, steps)).collect()).unwrap())
        .collect()
}
