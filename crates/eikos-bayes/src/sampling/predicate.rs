//! A region compiled to floats. Boundaries have no mass, so strictness is ignored.

use eikos_num::UndecidedReason;
use eikos_num::execution::checkpoint;
use eikos_space::{Monomial, NonlinearAtom, Rational, Region, Sense, Term};

use super::hull::HullOracle;
use super::layout::{Layout, Row};
use super::table::TableOracle;
use super::{Sampler, Work};
use crate::region::{Leaf, View, classify_region};

/// The maximum number of nodes, with shared subformulas expanded.
const MAX_NODE_COUNT: usize = 1_000_000;
/// The work of a row apart from its coefficients, which is mostly a mispredicted branch.
const ROW_WORK: Work = 4.0;
/// The number of rows of a table that screen a sample before its weight is computed.
const SCREENED_ROW_COUNT: usize = 256;

/// A convex set that is too large to list as rows.
pub enum Oracle {
    Table(TableOracle),
    Hull(HullOracle),
}

pub enum Predicate {
    /// The row is at most 0.
    Row(Row),
    /// The sum of these coefficients, each times the product of its rows, is at most 0.
    Polynomial(Vec<(f64, Vec<Row>)>),
    /// The point is inside the set, or if the flag is false, outside.
    Oracle(Box<Oracle>, bool),
    /// Cheap parts come first.
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Oracle {
    fn may_contain(&self, weights: &[f64], work: &mut Work) -> bool {
        match self {
            Self::Table(table) => table.scan_prefix(weights, SCREENED_ROW_COUNT, work).is_none(),
            Self::Hull(hull) => hull.find_known_cut(weights, work).is_none(),
        }
    }

    fn contains(&self, weights: &[f64], work: &mut Work) -> bool {
        match self {
            Self::Table(table) => table.find_violated_row(weights, work).is_none(),
            Self::Hull(hull) => hull.find_cut(weights, work).is_none(),
        }
    }

    /// Returns a row that is at most 0 on the set and positive at `weights`, unless that is inside.
    pub fn find_cut(&self, layout: &Layout, weights: &[f64], work: &mut Work) -> Option<Row> {
        match self {
            Self::Table(table) => table.find_violated_row(weights, work).map(|row| table.convert_row(layout, row)),
            Self::Hull(hull) => hull.find_cut(weights, work),
        }
    }
}

impl Predicate {
    /// Compiles `region`, which has no equality. It is fastest near `centre`.
    pub fn compile(
        region: &Region,
        layout: &Layout,
        centre: &[f64],
        sampler: Sampler,
    ) -> Result<Self, UndecidedReason> {
        Compiler { layout, centre, sampler, node_count: 0 }.compile(region)
    }

    /// The linear conjuncts.
    pub fn list_rows(&self) -> Vec<Row> {
        match self {
            Self::Row(row) => vec![row.clone()],
            Self::All(parts) => parts.iter().flat_map(Self::list_rows).collect(),
            _ => Vec::new(),
        }
    }

    pub fn has_oracle(&self) -> bool {
        match self {
            Self::Oracle(..) => true,
            Self::All(parts) | Self::Any(parts) => parts.last().is_some_and(Self::has_oracle),
            _ => false,
        }
    }

    /// The same as [`Self::contains`] if there is no oracle, and otherwise a cheap test that rejects most misses.
    pub fn may_contain(&self, weights: &[f64], work: &mut Work) -> bool {
        match self {
            Self::Oracle(oracle, is_inside) => !is_inside || oracle.may_contain(weights, work),
            Self::All(parts) => parts.iter().all(|part| part.may_contain(weights, work)),
            Self::Any(parts) => parts.iter().any(|part| part.may_contain(weights, work)),
            _ => self.contains(weights, work),
        }
    }

    pub fn contains(&self, weights: &[f64], work: &mut Work) -> bool {
        match self {
            Self::Oracle(oracle, is_inside) => oracle.contains(weights, work) == *is_inside,
            Self::All(parts) => parts.iter().all(|part| part.contains(weights, work)),
            Self::Any(parts) => parts.iter().any(|part| part.contains(weights, work)),
            _ => self.measure_violation(weights, work) <= 0.0,
        }
    }

    /// Returns 0 inside the region, and outside it a number that shrinks towards the boundary where that is known.
    pub fn measure_violation(&self, weights: &[f64], work: &mut Work) -> f64 {
        match self {
            Self::Row(row) => {
                *work += ROW_WORK + row.coefficients.len() as Work;
                row.evaluate(weights).max(0.0)
            }
            Self::Polynomial(monomials) => {
                let (mut sum, mut magnitude) = (0.0, f64::MIN_POSITIVE);
                for (coefficient, factors) in monomials {
                    *work += factors.iter().map(|factor| 2.0 + factor.coefficients.len() as Work).sum::<Work>();
                    let value = factors.iter().fold(*coefficient, |product, factor| product * factor.evaluate(weights));
                    (sum, magnitude) = (sum + value, magnitude + value.abs());
                }
                // An absolute violation would also shrink where all the weights in it do.
                (sum / magnitude).max(0.0)
            }
            Self::Oracle(..) => f64::from(!self.contains(weights, work)),
            Self::All(parts) => parts.iter().map(|part| part.measure_violation(weights, work)).sum(),
            Self::Any(parts) => parts.iter().map(|part| part.measure_violation(weights, work)).fold(f64::MAX, f64::min),
        }
    }
}

struct Compiler<'a> {
    layout: &'a Layout,
    centre: &'a [f64],
    sampler: Sampler,
    node_count: usize,
}

impl Compiler<'_> {
    fn compile_parts(&mut self, parts: &[Region]) -> Result<Vec<Predicate>, UndecidedReason> {
        let mut parts = parts.iter().map(|part| self.compile(part)).collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(Predicate::has_oracle);
        Ok(parts)
    }

    /// Returns `term` over a positive scale, and that scale. A primitive term may be beyond the range of floats.
    fn convert_scaled_term(&self, term: &Term) -> (Row, Rational) {
        let scale = term.coefficients().iter().map(|(_, a)| a.abs()).max().unwrap_or(Rational::ONE);
        (self.layout.convert_term(&(term.clone() * &scale.recip())), scale)
    }

    fn compile_polynomial(&self, monomials: Vec<Monomial>) -> Predicate {
        let convert_monomial = |Monomial { factors, coefficient }| {
            let (rows, scales): (Vec<_>, Vec<_>) =
                factors.iter().map(|factor| self.convert_scaled_term(factor)).unzip();
            (coefficient * scales.iter().product::<Rational>(), rows)
        };
        let monomials: Vec<_> = monomials.into_iter().map(convert_monomial).collect();
        let scale = monomials.iter().map(|(coefficient, _)| coefficient.abs()).max().unwrap_or(Rational::ONE);
        Predicate::Polynomial(
            monomials.into_iter().map(|(coefficient, rows)| ((coefficient / &scale).to_f64(), rows)).collect(),
        )
    }

    fn compile(&mut self, region: &Region) -> Result<Predicate, UndecidedReason> {
        checkpoint();
        self.node_count += 1;
        if self.node_count > MAX_NODE_COUNT {
            return Err(UndecidedReason::IntegrationLimit);
        }
        Ok(match classify_region(region) {
            View::All(parts) => Predicate::All(self.compile_parts(&parts)?),
            View::Any(parts) => Predicate::Any(self.compile_parts(&parts)?),
            View::Constant(true) | View::Leaf(Leaf::Equality(_, false)) => Predicate::All(Vec::new()),
            View::Constant(false) | View::Leaf(Leaf::Equality(_, true)) => Predicate::Any(Vec::new()),
            View::Leaf(Leaf::Inequality(constraint)) => {
                Predicate::Row(self.convert_scaled_term(&constraint.term).0.normalise())
            }
            View::Leaf(Leaf::Nonlinear(atom, holds)) => match &*atom {
                NonlinearAtom::Comparison { polynomial, sense: Sense::Less | Sense::LessOrEqual } => {
                    self.compile_polynomial(if holds { polynomial.clone() } else { -polynomial.clone() }.to_monomials())
                }
                _ => self.compile(&Region::constant(!holds))?,
            },
            View::Leaf(Leaf::Table(table, holds)) => {
                Predicate::Oracle(Oracle::Table(TableOracle::new(&table, self.layout, self.centre)).into(), holds)
            }
            View::Leaf(Leaf::Hull(hull, holds)) => {
                Predicate::Oracle(Oracle::Hull(HullOracle::new(&hull, self.layout, self.sampler)).into(), holds)
            }
        })
    }
}
