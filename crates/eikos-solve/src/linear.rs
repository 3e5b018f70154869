//! Linear terms and constraints, exact and sparse.

use eikos_num::{Field, Rational};
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

/// A linear term c + Σ aᵢ xᵢ.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// Sorted by variable, and never zero.
    coefficients: Vec<(usize, Rational)>,
    constant: Rational,
}

impl Term {
    /// Creates a term from `coefficients`, in any order, and `constant`. The coefficients of a repeated variable are
    /// summed.
    pub fn new(coefficients: impl IntoIterator<Item = (usize, Rational)>, constant: Rational) -> Self {
        let mut coefficients: Vec<_> = coefficients.into_iter().collect();
        coefficients.sort_by_key(|&(variable, _)| variable);
        coefficients.dedup_by(|duplicate, first| {
            let is_duplicate = duplicate.0 == first.0;
            if is_duplicate {
                first.1 += &duplicate.1;
            }
            is_duplicate
        });
        coefficients.retain(|(_, coefficient)| !coefficient.is_zero());
        Self { coefficients, constant }
    }

    /// Returns the variable with this `index`.
    pub fn variable(index: usize) -> Self {
        Self::sum_of([index])
    }

    /// Returns the sum of the variables with these `indices`.
    pub fn sum_of(indices: impl IntoIterator<Item = usize>) -> Self {
        Self::new(indices.into_iter().map(|index| (index, Rational::ONE)), Rational::ZERO)
    }

    /// The non-zero coefficients, sorted by variable.
    pub fn coefficients(&self) -> &[(usize, Rational)] {
        &self.coefficients
    }

    /// The variables that occur, in order.
    pub fn variables(&self) -> impl Iterator<Item = usize> + '_ {
        self.coefficients.iter().map(|&(variable, _)| variable)
    }

    /// Returns the coefficient of `variable`, or `None` if it is zero.
    pub fn coefficient(&self, variable: usize) -> Option<&Rational> {
        self.coefficients.binary_search_by_key(&variable, |&(v, _)| v).ok().map(|index| &self.coefficients[index].1)
    }

    /// The constant part.
    pub fn constant(&self) -> &Rational {
        &self.constant
    }

    /// Returns true if no variable occurs.
    pub fn is_constant(&self) -> bool {
        self.coefficients.is_empty()
    }

    /// Returns the exact value at `point`.
    ///
    /// # Panics
    ///
    /// Panics if a variable is out of bounds for `point`.
    pub fn evaluate_exact(&self, point: &[Rational]) -> Rational {
        self.evaluate(point, 0)
    }

    /// Returns the value at `point` in the arithmetic `T`, with the coefficients converted at a precision of `bits`.
    ///
    /// # Panics
    ///
    /// Panics if a variable is out of bounds for `point`.
    pub fn evaluate<T: Field>(&self, point: &[T], bits: u32) -> T {
        let products = self.coefficients.iter().map(|(variable, a)| point[*variable].mul_rational(a, bits));
        T::sum(products.chain([T::from_rational(&self.constant, bits)]))
    }

    /// `self + factor · other`.
    pub fn add_multiple(&self, factor: &Rational, other: &Self) -> Self {
        let mut coefficients = Vec::with_capacity(self.coefficients.len() + other.coefficients.len());
        let mut own_coefficients = self.coefficients.iter().peekable();
        for (variable, b) in &other.coefficients {
            while let Some(earlier) = own_coefficients.next_if(|(v, _)| v < variable) {
                coefficients.push(earlier.clone());
            }
            let sum =
                own_coefficients.next_if(|(v, _)| v == variable).map_or_else(|| factor * b, |(_, a)| a + factor * b);
            if !sum.is_zero() {
                coefficients.push((*variable, sum));
            }
        }
        coefficients.extend(own_coefficients.cloned());
        Self { coefficients, constant: &self.constant + factor * &other.constant }
    }

    /// Replaces each variable that has a `definition` by that term. The substitution is not recursive.
    pub fn substitute_variables<'a>(&self, definition: impl Fn(usize) -> Option<&'a Self>) -> Self {
        let (mut coefficients, mut constant) = (Vec::with_capacity(self.coefficients.len()), self.constant.clone());
        for (variable, a) in &self.coefficients {
            if let Some(term) = definition(*variable) {
                coefficients.extend(term.coefficients.iter().map(|(v, b)| (*v, a * b)));
                constant += a * &term.constant;
            } else {
                coefficients.push((*variable, a.clone()));
            }
        }
        Self::new(coefficients, constant)
    }

    /// Maps each variable through `rename`, and sets to zero those for which it returns `None`.
    pub fn rename_variables(&self, rename: impl Fn(usize) -> Option<usize>) -> Self {
        let coefficients = self.coefficients.iter().filter_map(|(v, a)| Some((rename(*v)?, a.clone())));
        Self::new(coefficients, self.constant.clone())
    }

    /// The content: the greatest rational that divides every coefficient. It is zero for a constant.
    pub fn content(&self) -> Rational {
        self.coefficients.iter().fold(Rational::ZERO, |content, (_, a)| content.gcd(a))
    }

    /// Returns the primitive part: the positive multiple whose coefficients are coprime integers.
    pub fn into_primitive(self) -> Self {
        match self.content() {
            content if content.is_zero() || content.is_one() => self,
            content => self * &content.recip(),
        }
    }
}

impl From<Rational> for Term {
    fn from(constant: Rational) -> Self {
        Self { coefficients: Vec::new(), constant }
    }
}

impl Mul<&Rational> for Term {
    type Output = Self;
    fn mul(mut self, factor: &Rational) -> Self {
        if factor.is_zero() {
            return Self::default();
        }
        self.coefficients.iter_mut().for_each(|(_, a)| *a *= factor);
        self.constant *= factor;
        self
    }
}

impl Neg for Term {
    type Output = Self;
    fn neg(self) -> Self {
        self * &-Rational::ONE
    }
}

macro_rules! combine {
    ($($left:ty, $right:ty);*) => {$(
        impl Add<$right> for $left {
            type Output = Term;
            fn add(self, other: $right) -> Term {
                self.add_multiple(&Rational::ONE, &other)
            }
        }
        impl Sub<$right> for $left {
            type Output = Term;
            fn sub(self, other: $right) -> Term {
                self.add_multiple(&Rational::from(-1), &other)
            }
        }
    )*};
}
combine!(Term, Term; Term, &Term; &Term, Term; &Term, &Term);

/// How a constraint compares its term with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sense {
    /// term = 0.
    Equal,
    /// term ≤ 0.
    LessOrEqual,
    /// term < 0.
    Less,
}

impl Sense {
    /// Returns true if a term with this `sign` satisfies the comparison.
    pub fn accepts_sign(self, sign: Ordering) -> bool {
        match self {
            Self::Equal => sign.is_eq(),
            Self::LessOrEqual => sign.is_le(),
            Self::Less => sign.is_lt(),
        }
    }
}

/// A half-space, open or closed, or a hyperplane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    /// The left-hand side. The right-hand side is zero.
    pub term: Term,
    /// The comparison.
    pub sense: Sense,
}

impl Constraint {
    /// `left ≤ right`.
    pub fn at_most(left: Term, right: Term) -> Self {
        Self { term: left - right, sense: Sense::LessOrEqual }
    }

    /// `left < right`.
    pub fn less_than(left: Term, right: Term) -> Self {
        Self { term: left - right, sense: Sense::Less }
    }

    /// `left = right`.
    pub fn equal(left: Term, right: Term) -> Self {
        Self { term: left - right, sense: Sense::Equal }
    }

    /// Returns true if `point` satisfies the constraint.
    ///
    /// # Panics
    ///
    /// Panics if a variable is out of bounds for `point`.
    pub fn is_satisfied_by(&self, point: &[Rational]) -> bool {
        self.sense.accepts_sign(self.term.evaluate_exact(point).sign())
    }

    /// Returns the variable x, if the constraint is a·x = 0.
    pub(crate) fn as_zero_variable(&self) -> Option<usize> {
        match self.term.coefficients() {
            [(variable, _)] if self.sense == Sense::Equal && self.term.constant.is_zero() => Some(*variable),
            _ => None,
        }
    }

    /// Returns the constraint with `<` relaxed to `≤`.
    pub fn closure(&self) -> Self {
        Self { term: self.term.clone(), sense: self.sense.min(Sense::LessOrEqual) }
    }

    /// Returns the half-spaces whose union is the complement: two for an equality, and otherwise one.
    pub fn complement(&self) -> impl Iterator<Item = Self> {
        let sense = if self.sense == Sense::Less { Sense::LessOrEqual } else { Sense::Less };
        let other_side = (self.sense == Sense::Equal).then(|| Self { term: self.term.clone(), sense });
        [Self { term: -self.term.clone(), sense }].into_iter().chain(other_side)
    }
}
