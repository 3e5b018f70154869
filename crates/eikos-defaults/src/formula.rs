//! Propositional formulas and conditionals.

use std::ops::{BitAnd, BitOr, Not};

/// A truth value for each atom of a base, by index.
pub type World = Vec<bool>;

/// A propositional formula. By default its atoms are indices into a base's signature. `!`, `&` and `|` build them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula<A = usize> {
    /// `Top` or `Bottom`.
    Constant(bool),
    /// An atom.
    Atom(A),
    /// A negation.
    Not(Box<Self>),
    /// A conjunction.
    And(Vec<Self>),
    /// A disjunction.
    Or(Vec<Self>),
}

impl<A> Formula<A> {
    /// Returns the truth value under the valuation `atom`.
    pub fn evaluate(&self, atom: &impl Fn(&A) -> bool) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Atom(a) => atom(a),
            Self::Not(inner) => !inner.evaluate(atom),
            Self::And(parts) => parts.iter().all(|part| part.evaluate(atom)),
            Self::Or(parts) => parts.iter().any(|part| part.evaluate(atom)),
        }
    }

    /// Returns the formula with each atom mapped through `atom`.
    pub fn map<'a, B>(&'a self, atom: &mut impl FnMut(&'a A) -> B) -> Formula<B> {
        match self {
            Self::Constant(value) => Formula::Constant(*value),
            Self::Atom(a) => Formula::Atom(atom(a)),
            Self::Not(inner) => !inner.map(atom),
            Self::And(parts) => Formula::And(parts.iter().map(|part| part.map(atom)).collect()),
            Self::Or(parts) => Formula::Or(parts.iter().map(|part| part.map(atom)).collect()),
        }
    }
}

impl<A> Not for Formula<A> {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl<A> BitAnd for Formula<A> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        match self {
            Self::And(parts) => Self::And(parts.into_iter().chain([other]).collect()),
            _ => Self::And(vec![self, other]),
        }
    }
}

impl<A> BitOr for Formula<A> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        match self {
            Self::Or(parts) => Self::Or(parts.into_iter().chain([other]).collect()),
            _ => Self::Or(vec![self, other]),
        }
    }
}

/// The default (B|A): if A, then normally B.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conditional<A = usize> {
    /// B.
    pub consequent: Formula<A>,
    /// A.
    pub antecedent: Formula<A>,
}

impl<A> Conditional<A> {
    /// (`consequent` | `antecedent`).
    pub fn new(consequent: Formula<A>, antecedent: Formula<A>) -> Self {
        Self { consequent, antecedent }
    }

    /// Returns the conditional with each atom mapped through `atom`.
    pub fn map<'a, B>(&'a self, mut atom: impl FnMut(&'a A) -> B) -> Conditional<B> {
        Conditional::new(self.consequent.map(&mut atom), self.antecedent.map(&mut atom))
    }

    /// Each occurrence of an atom.
    pub fn atoms(&self) -> Vec<&A> {
        let mut atoms = Vec::new();
        self.map(|atom| atoms.push(atom));
        atoms
    }
}

impl Conditional {
    /// Returns true if `world` satisfies A and B. Atoms beyond its length are false.
    pub fn is_verified_by(&self, world: &[bool]) -> bool {
        self.evaluate_in(world) == Some(true)
    }

    /// Returns true if `world` satisfies A and not B. Atoms beyond its length are false.
    pub fn is_falsified_by(&self, world: &[bool]) -> bool {
        self.evaluate_in(world) == Some(false)
    }

    fn evaluate_in(&self, world: &[bool]) -> Option<bool> {
        let value = |atom: &usize| world.get(*atom) == Some(&true);
        self.antecedent.evaluate(&value).then(|| self.consequent.evaluate(&value))
    }
}
