//! Seeded models and formulas over the outcomes a, b and c.

use eikos_logic::belief::{Map, Model, Rational, Space, World, Worlds};
use rand::prelude::*;

pub struct Generator(SmallRng);

pub fn create_space() -> Space {
    Space::single(["a", "b", "c"]).unwrap()
}

pub fn grid_points(steps: u64) -> Vec<World> {
    let points = (0..=steps).flat_map(|a| (0..=steps - a).map(move |b| [a, b, steps - a - b]));
    let world =
        |point: [u64; 3]| World::new(&create_space(), point.map(|n| Rational::from(n) / Rational::from(steps)).into());
    points.map(|point| world(point).unwrap()).collect()
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(SmallRng::seed_from_u64(seed))
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).unwrap().clone()
    }

    pub fn generate_list(&mut self) -> Worlds {
        let size = self.0.random_range(1..8);
        Worlds::List(grid_points(6).sample(&mut self.0, size).cloned().collect())
    }

    pub fn generate_grid(&mut self) -> Worlds {
        Worlds::Grid(self.0.random_range(1..9))
    }

    pub fn generate_model(&mut self, worlds: Worlds, maps: &[Map]) -> Model {
        let fitting: Vec<_> =
            maps.iter().filter(|map| map.validate(&create_space(), &worlds).is_ok()).cloned().collect();
        Model::new(create_space(), worlds, self.pick(&fitting)).unwrap()
    }

    pub fn generate_draws(&mut self) -> String {
        format!("{}:{}", self.pick(&["a", "b", "c", "{a, b}"]), self.0.random_range(1..4))
    }

    pub fn generate_comparison(&mut self) -> String {
        let left = self.pick(&["w(a)", "w(b)", "w(c)", "w(a) - w(b)", "2 w(b) + w(c)"]);
        let relation = self.pick(&["<", "<=", "=", "!=", ">=", ">"]);
        format!("({left} {relation} {})", self.pick(&["0", "1/3", "1/2", "2/3", "w(c)"]))
    }

    /// A formula in brackets.
    pub fn generate_formula(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.generate_comparison();
        }
        let shallower = self.0.random_range(0..depth);
        let (p, q, draws) = (self.generate_formula(depth - 1), self.generate_formula(shallower), self.generate_draws());
        match self.0.random_range(0..14) {
            0 => format!("(not {p})"),
            1 | 2 => format!("({p} and {q})"),
            3 | 4 => format!("({p} or {q})"),
            5 => format!("({p} {} {q})", self.pick(&["->", "<->"])),
            6 => format!("(K {p})"),
            7 => format!("(B {p})"),
            8 => format!("(B({p} | {q}))"),
            9 => format!("(B({p} | {q}, {draws}))"),
            10 => format!("([{draws}] {p})"),
            11 => format!("([{q}] {p})"),
            12 => format!("(Pl({p}) {} Pl({q}))", self.pick(&["<", "<=", "=", "!=", ">=", ">"])),
            _ => p,
        }
    }
}
