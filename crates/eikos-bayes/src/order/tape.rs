//! Compiles a connected partial order to a straight-line program on functions of one variable.
//!
//! A variable with one neighbour is integrated out into that neighbour's density, which reduces a tree to one
//! variable. What remains goes through its down-sets. If F_I(x) is the mass of the down-set I with all of it below x,
//! then F_I′ = Σ f_v · F_(I − v) over the maximal v of I, and F_I is a product if I is disconnected.

use rustc_hash::FxHashMap;

use super::NotApplicable;

const MAX_OPERATION_COUNT: usize = 20_000;

/// A set of the variables that remain after trees are removed.
type NodeSet = u128;

/// The operands are indices of earlier operations.
#[derive(Clone, Copy)]
pub enum Operation {
    /// The density of a variable.
    Density(usize),
    Product(usize, usize),
    Sum(usize, usize),
    /// The integral up to the argument, or from the argument on.
    Integral(usize, Side),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    Above,
}

/// A program whose last operation gives a function with the mass as its total integral. It starts with the densities.
pub struct Tape(pub Vec<Operation>);

impl Operation {
    fn list_operands(self) -> impl Iterator<Item = usize> {
        match self {
            Self::Density(_) => [None, None],
            Self::Product(first, second) | Self::Sum(first, second) => [Some(first), Some(second)],
            Self::Integral(operand, _) => [Some(operand), None],
        }
        .into_iter()
        .flatten()
    }
}

impl Tape {
    pub fn compile(variable_count: usize, edges: &[(usize, usize)]) -> Result<Self, NotApplicable> {
        let mut tape = Self((0..variable_count).map(Operation::Density).collect());
        // For each variable, its neighbours and on which side of each it lies.
        let mut neighbours = vec![Vec::new(); variable_count];
        for &(lesser, greater) in edges {
            neighbours[lesser].push((greater, Side::Below));
            neighbours[greater].push((lesser, Side::Above));
        }
        let (mut densities, mut pending) = (Vec::from_iter(0..variable_count), Vec::from_iter(0..variable_count));
        while let Some(variable) = pending.pop() {
            if let [(neighbour, side)] = neighbours[variable][..] {
                let integral = tape.push(Operation::Integral(densities[variable], side));
                densities[neighbour] = tape.push(Operation::Product(densities[neighbour], integral));
                neighbours[variable].clear();
                neighbours[neighbour].retain(|&(other, _)| other != variable);
                pending.push(neighbour);
            }
        }
        let core: Vec<_> = (0..variable_count).filter(|&variable| !neighbours[variable].is_empty()).collect();
        if core.is_empty() {
            return Ok(tape);
        } else if core.len() > NodeSet::BITS as usize {
            return Err(NotApplicable);
        }
        let collect_neighbours = |variable: usize, side: Side| {
            let others = neighbours[variable].iter().filter(|neighbour| neighbour.1 == side);
            others.filter_map(|(other, _)| core.binary_search(other).ok()).fold(0, |set, node| set | 1 << node)
        };
        let mut compiler = DownSetCompiler {
            tape,
            densities: core.iter().map(|&variable| densities[variable]).collect(),
            greater: core.iter().map(|&variable| collect_neighbours(variable, Side::Below)).collect(),
            lesser: core.iter().map(|&variable| collect_neighbours(variable, Side::Above)).collect(),
            integrals: FxHashMap::default(),
        };
        compiler.compile_derivative(NodeSet::MAX >> (NodeSet::BITS as usize - core.len()))?;
        Ok(compiler.tape)
    }

    fn push(&mut self, operation: Operation) -> usize {
        self.0.push(operation);
        self.0.len() - 1
    }

    /// Runs the program. `apply` gets each operation and the earlier results, each of which is dropped after its last use.
    pub fn evaluate<T: Default>(&self, mut apply: impl FnMut(Operation, &[T]) -> Option<T>) -> Option<T> {
        let mut last_uses = vec![0; self.0.len()];
        for (index, operation) in self.0.iter().enumerate() {
            operation.list_operands().for_each(|operand| last_uses[operand] = index);
        }
        let mut results = Vec::with_capacity(self.0.len());
        for (index, &operation) in self.0.iter().enumerate() {
            eikos_num::execution::checkpoint();
            results.push(apply(operation, &results)?);
            operation
                .list_operands()
                .filter(|&operand| last_uses[operand] == index)
                .for_each(|operand| results[operand] = T::default());
        }
        results.pop()
    }
}

struct DownSetCompiler {
    tape: Tape,
    densities: Vec<usize>,
    /// The neighbours of each node on either side.
    greater: Vec<NodeSet>,
    lesser: Vec<NodeSet>,
    /// The operation of F_I for each connected down-set I.
    integrals: FxHashMap<NodeSet, usize>,
}

fn list_nodes(set: NodeSet) -> impl Iterator<Item = usize> {
    let remainders = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    remainders.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl DownSetCompiler {
    /// Returns the operation of F_I′ for the non-empty, connected down-set `set`.
    fn compile_derivative(&mut self, set: NodeSet) -> Result<usize, NotApplicable> {
        let mut sum = None;
        for node in list_nodes(set) {
            if self.greater[node] & set != 0 {
                continue;
            }
            let (mut product, mut rest) = (self.densities[node], set & !(1 << node));
            while rest != 0 {
                let component = self.find_first_component(rest);
                let integral = self.compile_integral(component)?;
                product = self.tape.push(Operation::Product(product, integral));
                rest &= !component;
            }
            sum = Some(sum.map_or(product, |sum| self.tape.push(Operation::Sum(sum, product))));
        }
        sum.filter(|_| self.tape.0.len() <= MAX_OPERATION_COUNT).ok_or(NotApplicable)
    }

    fn compile_integral(&mut self, set: NodeSet) -> Result<usize, NotApplicable> {
        if let Some(&integral) = self.integrals.get(&set) {
            return Ok(integral);
        }
        let derivative = self.compile_derivative(set)?;
        let integral = self.tape.push(Operation::Integral(derivative, Side::Below));
        self.integrals.insert(set, integral);
        Ok(integral)
    }

    fn find_first_component(&self, set: NodeSet) -> NodeSet {
        let (mut component, mut frontier) = (0, 1 << set.trailing_zeros());
        while frontier != 0 {
            component |= frontier;
            frontier = list_nodes(frontier).fold(0, |next, node| next | self.greater[node] | self.lesser[node])
                & set
                & !component;
        }
        component
    }
}
