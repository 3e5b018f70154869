//! The affine hull of a mixture's vertices.

use eikos_num::Rational;
use eikos_solve::Echelon;
use eikos_space::{Hull, Term};

/// The vertices of a hull, and the linear equations that they all satisfy.
pub struct AffineHull {
    /// Each has a coordinate for every outcome of the hull.
    pub vertices: Vec<Vec<Rational>>,
    /// Coordinates that determine the others within the affine hull.
    pub independent_columns: Vec<usize>,
    /// Terms over the outcomes that are zero exactly on the affine hull.
    pub equations: Vec<Term>,
}

impl AffineHull {
    pub fn new(hull: &Hull) -> Self {
        let (outcomes, vertices) = (hull.outcomes(), hull.list_vertices());
        let to_term = |vertex: &[Rational]| Term::new(vertex.iter().cloned().enumerate(), Rational::ZERO);
        let (origin, mut directions) = (to_term(&vertices[0]), Echelon::new(outcomes.len()));
        for vertex in &vertices[1..] {
            if directions.rows().len() < outcomes.len() {
                directions.insert(&(to_term(vertex) - &origin), std::cmp::Reverse);
            }
        }
        let (independent_columns, dependent_columns): (Vec<_>, Vec<_>) =
            (0..outcomes.len()).partition(|&column| directions.is_pivot(column));
        let create_equation = |column: usize| {
            let mut normal = vec![Rational::ZERO; outcomes.len()];
            normal[column] = Rational::ONE;
            directions.back_substitute(&mut normal, 0, |_| true);
            let constant = -origin.evaluate_exact(&normal);
            Term::new(outcomes.iter().copied().zip(normal), constant)
        };
        Self { equations: dependent_columns.into_iter().map(create_equation).collect(), vertices, independent_columns }
    }
}
