//! The affine subspace on which some linear equalities hold.

use std::cell::LazyCell;
use std::cmp::Ordering;

use eikos_num::Rational;
use eikos_solve::{Dictionary, Echelon};
use eikos_space::{Constraint, NonlinearAtom, Region, Sense, Term};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::dirichlet::Dirichlet;
use crate::region::{Leaf, replace_leaves};

/// The worlds at which `equations` are zero. Its measure is the density of those terms at zero.
pub struct Slice {
    /// They are independent of each other, and of the sums of the urns.
    pub equations: Vec<Term>,
    /// The equations, and the sum of each urn of more than two categories.
    echelon: Echelon,
}

impl Slice {
    /// Creates the slice on which all `terms` are zero, or returns `None` if they are inconsistent.
    pub fn new<'a>(dirichlet: &Dirichlet, terms: impl IntoIterator<Item = &'a Term>) -> Option<Self> {
        let (mut equations, mut echelon) = (Vec::new(), Echelon::new(dirichlet.shapes.len()));
        for urn in (0..dirichlet.categories.len()).filter(|&urn| dirichlet.categories[urn].len() > 2) {
            echelon.insert(&dirichlet.create_sum_constraint(urn).term, |variable| variable);
        }
        for term in terms {
            let term = dirichlet.normalise_term(term);
            let (remainder, _) = echelon.reduce(&term);
            match remainder.variables().last() {
                Some(pivot) => echelon.push(pivot, remainder),
                None if remainder.constant().is_zero() => continue,
                None => return None,
            }
            equations.push(scale_equation(dirichlet, term));
        }
        Some(Self { equations, echelon })
    }

    /// Returns the value of `term`, if it is constant on the slice.
    pub fn find_constant(&self, dirichlet: &Dirichlet, term: &Term) -> Option<Rational> {
        let (remainder, _) = self.echelon.reduce(&dirichlet.normalise_term(term));
        remainder.is_constant().then(|| remainder.constant().clone())
    }

    /// Returns a region without equalities that agrees with `region` almost everywhere on the slice.
    pub fn restrict_region(&self, dirichlet: &Dirichlet, region: &Region) -> Region {
        let generic_point = LazyCell::new(|| self.create_generic_point(dirichlet));
        replace_leaves(region, |_, leaf| match leaf {
            Leaf::Equality(term, holds) => Some(Region::constant(
                self.find_constant(dirichlet, &term).is_some_and(|value| value.is_zero()) == holds,
            )),
            Leaf::Inequality(Constraint { term, sense }) => {
                if let Some(value) = self.find_constant(dirichlet, &term) {
                    return Some(Region::constant(sense.accepts_sign(value.sign())));
                }
                let (min, max) = dirichlet.space.bound_term(&dirichlet.normalise_term(&term));
                (!min.is_negative() || !max.is_positive()).then(|| Region::constant(min.is_negative()))
            }
            Leaf::Nonlinear(atom, holds) => match &*atom {
                NonlinearAtom::Comparison { polynomial, sense } if polynomial.evaluate(&generic_point).is_zero() => {
                    Some(Region::constant(sense.accepts_sign(Ordering::Equal) == holds))
                }
                NonlinearAtom::Comparison { sense: Sense::Less | Sense::LessOrEqual, .. } => None,
                NonlinearAtom::Comparison { .. } => Some(Region::constant(!holds)),
                NonlinearAtom::Independence(table) => Some(Region::constant(
                    table.compute_residuals(&generic_point).iter().all(Rational::is_zero) == holds,
                )),
            },
            Leaf::Table(..) | Leaf::Hull(..) => None,
        })
    }

    /// Returns a pseudo-random point of the affine hull. A polynomial of degree d that is not zero throughout is zero
    /// there with a chance of at most d/2⁶⁴, by the Schwartz–Zippel lemma.
    fn create_generic_point(&self, dirichlet: &Dirichlet) -> Vec<Rational> {
        let (mut point, mut rng) = (vec![Rational::ZERO; dirichlet.shapes.len()], Xoshiro256PlusPlus::seed_from_u64(0));
        dirichlet.categories.iter().flatten().for_each(|&category| point[category] = rng.next_u64().into());
        self.echelon.back_substitute(&mut point, 0, |_| true);
        for categories in &dirichlet.categories {
            match categories[..] {
                [only] => point[only] = Rational::ONE,
                [first, last] => point[last] = Rational::ONE - &point[first],
                _ => (),
            }
        }
        point
    }

    /// Returns the categories whose weight is 0 throughout the slice, or `None` if it contains no world.
    pub fn find_zero_categories(&self, dirichlet: &Dirichlet) -> Option<Vec<usize>> {
        let centre = dirichlet.compute_centre();
        if self.equations.iter().all(|equation| equation.evaluate_exact(&centre).is_zero()) {
            return Some(Vec::new());
        }
        let urns = dirichlet.list_urns(self.equations.iter().flat_map(Term::variables));
        let mut system = create_linear_system(dirichlet, &urns, &self.equations);
        system.solve().then_some(())?;
        let (mut zeros, mut is_positive) = (Vec::new(), vec![false; centre.len()]);
        for &category in urns.iter().flat_map(|&urn| &dirichlet.categories[urn]) {
            if !is_positive[category] && system.maximise(&Term::variable(category))?.is_zero() {
                zeros.push(category);
            } else if !is_positive[category] {
                is_positive.iter_mut().zip(system.to_point()).for_each(|(flag, weight)| *flag |= weight.is_positive());
            }
        }
        Some(zeros)
    }
}

/// Returns the unsolved system of the simplices of `urns` and of `equations`.
pub fn create_linear_system(dirichlet: &Dirichlet, urns: &[usize], equations: &[Term]) -> Dictionary {
    let mut system = Dictionary::new(dirichlet.shapes.len());
    urns.iter().for_each(|&urn| system.add(&dirichlet.create_sum_constraint(urn)));
    equations.iter().for_each(|term| system.add(&Constraint { term: term.clone(), sense: Sense::Equal }));
    system
}

/// Scales `term` to the range of a rate if it is about one, and otherwise to that of a difference of two weights.
///
/// The scale cancels in a factor, except between the disjuncts of a hypothesis.
fn scale_equation(dirichlet: &Dirichlet, term: Term) -> Term {
    let urns = dirichlet.list_urns(term.variables());
    let measure_range = |&urn: &usize| {
        let coefficients = dirichlet.categories[urn].iter().map(|&i| term.coefficient(i).cloned().unwrap_or_default());
        coefficients.clone().max().unwrap_or_default() - coefficients.min().unwrap_or_default()
    };
    let range: Rational = urns.iter().map(measure_range).sum();
    let is_rate = matches!(urns[..], [urn] if dirichlet.categories[urn].len() == 2);
    term * &(Rational::from(if is_rate { 1 } else { 2 }) / range)
}
