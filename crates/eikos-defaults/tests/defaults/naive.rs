//! The definitions, by enumeration of worlds and of penalties.

use eikos_defaults::{Conditional, System, World};

pub struct Naive<'a> {
    conditionals: &'a [Conditional],
    atoms: usize,
    pub layers: Vec<Vec<usize>>,
    pub possible: Vec<World>,
}

impl<'a> Naive<'a> {
    pub fn new(atoms: usize, conditionals: &'a [Conditional]) -> Self {
        let worlds = (0..1 << atoms).map(|bits| (0..atoms).map(|i| bits >> i & 1 == 1).collect::<World>());
        let (mut rest, mut layers) = (Vec::from_iter(0..conditionals.len()), Vec::new());
        loop {
            let allowed = |world: &World| rest.iter().all(|&i| !conditionals[i].is_falsified_by(world));
            let possible: Vec<_> = worlds.clone().filter(allowed).collect();
            let tolerated = |i: &mut usize| possible.iter().any(|world| conditionals[*i].is_verified_by(world));
            let layer: Vec<_> = rest.extract_if(.., tolerated).collect();
            if layer.is_empty() {
                return Self { conditionals, atoms, layers, possible };
            }
            layers.push(layer);
        }
    }

    /// What the world falsifies in each layer, from the highest down, as bits.
    fn profile(&self, world: &World) -> Vec<u32> {
        let bits = |layer: &Vec<usize>| {
            layer.iter().map(|&i| u32::from(self.conditionals[i].is_falsified_by(world)) << i).sum()
        };
        self.layers.iter().rev().map(bits).collect()
    }

    pub fn rank(&self, world: &World) -> usize {
        self.profile(world).iter().skip_while(|&&bits| bits == 0).count()
    }

    pub fn is_preferred(&self, system: System, a: &World, b: &World) -> bool {
        let counts = |world| Vec::from_iter(self.profile(world).iter().map(|bits| bits.count_ones()));
        match system {
            System::Z => self.rank(a) < self.rank(b),
            System::Lex => counts(a) < counts(b),
            _ => {
                self.profile(a).into_iter().zip(self.profile(b)).find(|(a, b)| a != b).is_some_and(|(a, b)| a & b == a)
            }
        }
    }

    /// For each possible world that verifies the conditional, and each that falsifies it, the falsified set as bits.
    fn falsified_sets(&self, conditional: &Conditional) -> [Vec<u32>; 2] {
        [Conditional::is_verified_by, Conditional::is_falsified_by].map(|side| {
            let worlds = self.possible.iter().filter(|world| side(conditional, world));
            let mut sets: Vec<_> = worlds.map(|world| self.profile(world).iter().sum()).collect();
            sets.sort_unstable();
            sets.dedup();
            sets
        })
    }

    /// A test of whether penalties satisfy the base and break the query.
    pub fn build_refutation_test(&self, query: &Conditional) -> impl Fn(&[u64]) -> bool + use<> {
        let (base, query) =
            (Vec::from_iter(self.conditionals.iter().map(|c| self.falsified_sets(c))), self.falsified_sets(query));
        move |penalties| {
            let cost = |set: &u32| penalties.iter().enumerate().map(|(i, p)| u64::from(set >> i & 1) * p).sum::<u64>();
            let rank = |sets: &[u32]| sets.iter().map(cost).min().unwrap_or(u64::MAX);
            let accepts =
                |[verifying, falsifying]: &[Vec<u32>; 2]| falsifying.is_empty() || rank(verifying) < rank(falsifying);
            !accepts(&query) && base.iter().all(accepts)
        }
    }

    /// For c-inference, penalties go up to 2ⁿ⁻¹, or less where there would be over 20,000 vectors.
    pub fn entails(&self, system: System, query: &Conditional) -> bool {
        match system {
            System::P => {
                let denial = Conditional::new(!query.consequent.clone(), query.antecedent.clone());
                let more = [self.conditionals, &[denial]].concat();
                Naive::new(self.atoms, &more).possible.iter().all(|world| !query.antecedent.evaluate(&|&i| world[i]))
            }
            System::C => {
                let (n, refutes) = (self.conditionals.len() as u32, self.build_refutation_test(query));
                let radix = (2..=(1u64 << n) / 2 + 1).rfind(|radix| radix.pow(n) <= 20_000).unwrap_or(2);
                !(0..radix.pow(n)).any(|code| refutes(&Vec::from_iter((0..n).map(|i| code / radix.pow(i) % radix))))
            }
            _ => self.possible.iter().filter(|world| query.is_falsified_by(world)).all(|falsifying| {
                self.possible
                    .iter()
                    .any(|world| query.is_verified_by(world) && self.is_preferred(system, world, falsifying))
            }),
        }
    }
}
