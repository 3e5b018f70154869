//! Constraints and points with integer entries, on which verification needs no gcds.

use eikos_num::Integer;

use crate::{Constraint, Rational, Sense, Term};

/// A constraint `term` ≤ 0, or `term` = 0, with integer coefficients.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub(super) coefficients: Vec<(usize, Integer)>,
    pub(super) constant: Integer,
    pub is_equality: bool,
}

fn common_denominator<'a>(numbers: impl Iterator<Item = &'a Rational>) -> Integer {
    numbers.fold(Integer::ONE, |common, next| common.lcm(&next.denominator()))
}

fn scale_to_integer(number: &Rational, common: &Integer) -> Integer {
    number.numerator() * common.div_exact(&number.denominator())
}

impl Row {
    /// Scales `term` by a positive factor to integer coefficients.
    pub fn new(term: &Term, is_equality: bool) -> Self {
        Self::with_scale(term, is_equality).0
    }

    fn with_scale(term: &Term, is_equality: bool) -> (Self, Integer) {
        let scale = common_denominator(term.coefficients().iter().map(|(_, a)| a).chain([term.constant()]));
        let coefficients =
            term.coefficients().iter().map(|(variable, a)| (*variable, scale_to_integer(a, &scale))).collect();
        (Self { coefficients, constant: scale_to_integer(term.constant(), &scale), is_equality }, scale)
    }

    pub fn to_constraint(&self) -> Constraint {
        let coefficients = self.coefficients.iter().map(|(variable, a)| (*variable, a.clone().into()));
        let sense = if self.is_equality { Sense::Equal } else { Sense::LessOrEqual };
        Constraint { term: Term::new(coefficients, self.constant.clone().into()), sense }
    }

    /// Returns the dense coefficients and the constant, scaled so that the largest coefficient has magnitude 1.
    pub fn to_dense_floats(&self, size: usize) -> (Vec<f64>, f64) {
        let largest = self.coefficients.iter().map(|(_, a)| a.abs()).max().unwrap_or(Integer::ONE);
        let to_float = |a: &Integer| match a.to_i64().zip(largest.to_i64()) {
            Some((a, largest)) => a as f64 / largest as f64,
            None => Rational::from_integers(a.clone(), largest.clone()).to_f64(),
        };
        let mut dense = vec![0.0; size];
        self.coefficients.iter().for_each(|(variable, a)| dense[*variable] = to_float(a));
        (dense, to_float(&self.constant))
    }

    pub fn gather_coefficients(&self, basic_variables: &[usize]) -> Vec<Integer> {
        let find = |variable| self.coefficients.binary_search_by_key(variable, |(v, _)| *v);
        basic_variables
            .iter()
            .map(|v| find(v).map_or(Integer::ZERO, |index| self.coefficients[index].1.clone()))
            .collect()
    }

    /// Returns the value at `vertex`, multiplied by the vertex's denominator.
    pub fn evaluate_scaled(&self, vertex: &Vertex) -> Integer {
        let terms = self.coefficients.iter().filter_map(|(v, a)| Some((a, vertex.numerators.get(*v)?)));
        terms.filter(|(_, x)| !x.is_zero()).fold(&self.constant * &vertex.denominator, |sum, (a, x)| sum + a * x)
    }
}

/// A point, as integer numerators over a common denominator.
#[derive(Clone, Debug)]
pub struct Vertex {
    pub(super) numerators: Vec<Integer>,
    pub(super) denominator: Integer,
}

impl Vertex {
    pub(super) fn from_point(point: &[Rational]) -> Self {
        let denominator = common_denominator(point.iter());
        Self { numerators: point.iter().map(|x| scale_to_integer(x, &denominator)).collect(), denominator }
    }

    /// Returns the value of `term` at this point.
    pub fn evaluate(&self, term: &Term) -> Rational {
        let (row, scale) = Row::with_scale(term, false);
        Rational::from_integers(row.evaluate_scaled(self), scale * &self.denominator)
    }

    /// The non-zero coordinates, each with the index of its variable.
    pub fn coordinates(&self) -> impl Iterator<Item = (usize, Rational)> + '_ {
        let positive = self.numerators.iter().enumerate().filter(|(_, x)| !x.is_zero());
        positive.map(|(variable, x)| (variable, Rational::from_integers(x.clone(), self.denominator.clone())))
    }
}
