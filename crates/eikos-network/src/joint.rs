//! A measure given by its full table, with independence and Halpern's Theorem 6.3.

use crate::factor::{Axis, Factor, decode_index};
use crate::network::{check_distinct, count_combinations};
use crate::{Algebra, Error, Network, Node, Variable};

/// An algebraic plausibility measure on the joint states of some variables. Its methods take indices into them.
#[derive(Clone, Debug)]
pub struct Joint<A: Algebra> {
    domain: A,
    variables: Vec<Variable>,
    values: Vec<A::Value>,
}

impl<A: Algebra> Joint<A> {
    /// Creates the measure with one of `values` for each combination of states, the last variable changing fastest.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if two variables have one name, the number of `values` is wrong, or their ⊕ is not ⊤.
    pub fn new(domain: A, variables: Vec<Variable>, values: Vec<A::Value>) -> Result<Self, Error> {
        check_distinct(variables.iter().map(Variable::name))?;
        let variable = variables.iter().map(Variable::name).collect::<Vec<_>>().join(", ");
        let (actual, expected) = (values.len(), count_combinations(&variables));
        if actual != expected {
            return Err(Error::TableSize { variable, actual, expected });
        }
        if !domain.is_equivalent(&domain.sum(&values), &domain.top()) {
            return Err(Error::NotNormalised { variable, row: 1 });
        }
        Ok(Self { domain, variables, values })
    }

    /// The variables.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Each combination of states, with its plausibility.
    pub fn worlds(&self) -> impl Iterator<Item = (Vec<usize>, &A::Value)> {
        let widths = self.variables.iter().map(|variable| variable.states().len());
        self.values.iter().enumerate().map(move |(index, value)| (decode_index(index, widths.clone()), value))
    }

    /// Pl(U), where U holds the combinations of states that satisfy `event`.
    pub fn plausibility(&self, event: impl Fn(&[usize]) -> bool) -> A::Value {
        self.domain.sum(self.worlds().filter(|(states, _)| event(states)).map(|(_, value)| value))
    }

    /// Pl(U | V), unless Pl(V) = ⊥.
    pub fn conditional(&self, u: impl Fn(&[usize]) -> bool, v: impl Fn(&[usize]) -> bool) -> Option<A::Value> {
        self.domain.condition(&self.plausibility(|states| u(states) && v(states)), &self.plausibility(&v))
    }

    /// I(U, V | W): Pl(U | V ∩ W) = Pl(U | W) and Pl(V | U ∩ W) = Pl(V | W), wherever the left side is defined.
    pub fn independent_events(
        &self,
        u: impl Fn(&[usize]) -> bool,
        v: impl Fn(&[usize]) -> bool,
        w: impl Fn(&[usize]) -> bool,
    ) -> bool {
        let within = |in_u: bool, in_v: bool| self.plausibility(|s| w(s) && (!in_u || u(s)) && (!in_v || v(s)));
        self.is_independent_by_values(
            &within(true, true),
            &within(true, false),
            &within(false, true),
            &within(false, false),
        )
    }

    /// Tests independence from the plausibilities of U ∩ V, U and V within W, and that of W.
    fn is_independent_by_values(&self, both: &A::Value, u: &A::Value, v: &A::Value, w: &A::Value) -> bool {
        let is_unchanged = |event, observed| {
            let values = self.domain.condition(both, observed).zip(self.domain.condition(event, w));
            values.is_none_or(|(after, before)| self.domain.is_equivalent(&after, &before))
        };
        is_unchanged(u, v) && is_unchanged(v, u)
    }

    /// Returns true if X = x and Y = y are independent given Z = z, for all states of the variables `xs`, `ys` and
    /// `zs`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if an index is out of range, or the three sets are not disjoint.
    pub fn independent(&self, xs: &[usize], ys: &[usize], zs: &[usize]) -> Result<bool, Error> {
        let all = [zs, ys, xs].concat();
        let chosen = all.iter().map(|&i| self.variables.get(i).map(Variable::name).ok_or(Error::OutOfRange(i)));
        check_distinct(chosen.collect::<Result<Vec<_>, _>>()?)?;
        let count = |set: &[usize]| count_combinations(set.iter().map(|&i| &self.variables[i]));
        let (x_count, y_count) = (count(xs), count(ys));
        Ok(self.marginalise(&all).chunks(x_count * y_count).all(|block| {
            let of_x: Vec<_> = (0..x_count).map(|x| self.domain.sum(block[x..].iter().step_by(x_count))).collect();
            let of_z = self.domain.sum(&of_x);
            block.chunks(x_count).all(|row| {
                let of_y = self.domain.sum(row);
                row.iter().zip(&of_x).all(|(both, of_x)| self.is_independent_by_values(both, of_x, &of_y, &of_z))
            })
        }))
    }

    fn marginalise(&self, variables: &[usize]) -> Vec<A::Value> {
        let axis = |variable: usize| Axis { variable, width: self.variables[variable].states().len() };
        let all: Vec<_> = (0..self.variables.len()).map(axis).collect();
        let kept: Vec<_> = variables.iter().copied().map(axis).collect();
        Factor::new(&all, &self.values[..]).contract(&Factor::unit(&self.domain), &kept, &self.domain).into_values()
    }

    /// A network that represents this measure (Theorem 6.3).
    ///
    /// The parents of each variable are a minimal set of earlier ones, given which it is independent of the other
    /// earlier ones. A row whose condition is impossible makes the first state certain.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if the domain violates the laws of [`Algebra`], so that a row is not normalised.
    pub fn to_network(&self) -> Result<Network<A>, Error>
    where
        A: Clone,
    {
        let mut nodes = Vec::new();
        for (child, variable) in self.variables.iter().enumerate() {
            let parents = self.find_minimal_parents(child)?;
            let mut table = Vec::new();
            for row in self.marginalise(&[&parents[..], &[child]].concat()).chunks(variable.states().len()) {
                let given = self.domain.sum(row);
                table.extend(row.iter().enumerate().map(|(state, joint)| {
                    let arbitrary = || if state == 0 { self.domain.top() } else { self.domain.bottom() };
                    self.domain.condition(joint, &given).unwrap_or_else(arbitrary)
                }));
            }
            nodes.push(Node { variable: variable.clone(), parents, table });
        }
        Network::new(self.domain.clone(), nodes)
    }

    fn find_minimal_parents(&self, child: usize) -> Result<Vec<usize>, Error> {
        let mut parents: Vec<_> = (0..child).collect();
        // Removing one parent can make another redundant, so repeat until a fixed point.
        loop {
            let before = parents.len();
            for candidate in parents.clone() {
                let (kept, dropped): (Vec<_>, Vec<_>) =
                    (0..child).partition(|v| *v != candidate && parents.contains(v));
                if self.independent(&[child], &dropped, &kept)? {
                    parents = kept;
                }
            }
            if parents.len() == before {
                return Ok(parents);
            }
        }
    }
}
