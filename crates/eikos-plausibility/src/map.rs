//! Plausibility maps: how plausible each distribution is before any draw.

use crate::{Error, Product, Rational, Space, World, Worlds};
use std::fmt;
use std::sync::Arc;

/// A map `pla` from worlds to numbers ≥ 0. With several urns, a built-in map is the product of the urns' maps.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Map {
    /// 1 everywhere. The best world is the constrained maximum-likelihood estimate.
    #[default]
    Uniform,
    /// −Σ x ln x.
    Entropy,
    /// Π x. The best world follows Laplace's rule.
    CentreOfMass,
    /// Π x^(a − 1), with one a ≥ 1 for each outcome.
    Dirichlet(Vec<Rational>),
    /// One over the least common denominator of the weights. For lists and grids.
    Simplicity,
    /// A value for each world of a list, in the same order.
    Table(Vec<Rational>),
    /// Any function of the whole world. For lists and grids.
    Custom(CustomMap),
}

type Function<T> = Arc<dyn Fn(&[T]) -> T + Send + Sync>;

/// A user-defined map.
#[derive(Clone)]
pub enum CustomMap {
    /// A function of the exact weights.
    Exact(Function<Rational>),
    /// A function of the weights rounded to `f64`. Its result is taken as the exact plausibility.
    Float(Function<f64>),
}

impl CustomMap {
    /// Returns the error for a value that is negative, infinite or NaN.
    pub fn out_of_range_error() -> Error {
        Error::Invalid("a plausibility map must give every world a finite number that is not negative".into())
    }

    fn value(&self, weights: &[Rational]) -> Result<Rational, Error> {
        let value = match self {
            Self::Exact(function) => Some(function(weights)),
            Self::Float(function) => {
                Rational::from_f64(function(&Vec::from_iter(weights.iter().map(Rational::to_f64))))
            }
        };
        value.filter(|value| !value.is_negative()).ok_or_else(Self::out_of_range_error)
    }
}

impl fmt::Debug for CustomMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomMap")
    }
}

impl Map {
    /// Creates the map given by `function` on the exact weights.
    pub fn exact(function: impl Fn(&[Rational]) -> Rational + Send + Sync + 'static) -> Self {
        Self::Custom(CustomMap::Exact(Arc::new(function)))
    }

    /// Creates the map given by `function` on `f64` weights, which is much faster on a large grid.
    pub fn float(function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::Custom(CustomMap::Float(Arc::new(function)))
    }

    /// Checks that the map is defined on `worlds`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] if it is not, or if its parameters do not match `space`.
    pub fn validate(&self, space: &Space, worlds: &Worlds) -> Result<(), Error> {
        let message = match (self, worlds) {
            (Self::Dirichlet(a), _) if a.len() != space.outcome_count() => {
                format!(
                    "`dirichlet` needs {} parameters, one for each outcome, and has {}",
                    space.outcome_count(),
                    a.len()
                )
            }
            (Self::Dirichlet(a), _) if a.iter().any(|a| *a < Rational::ONE) => {
                "each parameter of `dirichlet` must be at least 1, or the plausibility has no bound".into()
            }
            (Self::Dirichlet(a), _) if a.iter().any(|a| a.ceil().to_u64().is_none()) => {
                format!("a parameter of `dirichlet` may be at most {}, like a count", u64::MAX)
            }
            (Self::Table(values), Worlds::List(list)) if values.len() != list.len() => {
                format!("the table needs {} values, one for each world, and has {}", list.len(), values.len())
            }
            (Self::Table(values), Worlds::List(_)) if values.iter().any(Rational::is_negative) => {
                return Err(CustomMap::out_of_range_error());
            }
            (Self::Table(_), Worlds::Grid(_) | Worlds::Simplex) => "`table` needs a list of worlds".into(),
            (Self::Simplicity, Worlds::Simplex) => "`simplicity` needs a list or a grid of worlds".into(),
            (Self::Custom(_), Worlds::Simplex) => "a custom map needs a list or a grid of worlds".into(),
            _ => return Ok(()),
        };
        Err(Error::Invalid(message))
    }

    /// Returns the exponent of the weight of `outcome` in the map.
    pub fn exponent(&self, outcome: usize) -> Rational {
        match self {
            Self::CentreOfMass => Rational::ONE,
            Self::Dirichlet(a) => a.get(outcome).map_or(Rational::ZERO, |a| a - Rational::ONE),
            _ => Rational::ZERO,
        }
    }

    /// Returns the value at `world`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `world` is of another space, a custom value is out of range, or the map is a table.
    pub fn value(&self, space: &Space, world: &World) -> Result<Product, Error> {
        space.check_world(world)?;
        let mut value = Product::default();
        world.iter().enumerate().for_each(|(outcome, x)| value.mul_power(x.clone(), self.exponent(outcome)));
        let urns = space.ranges().iter().map(|range| &world[range.clone()]);
        match self {
            Self::Entropy => urns.for_each(|weights| value.mul_entropy(weights)),
            // Weights sum to 1, so their greatest common divisor is one over their least common denominator.
            Self::Simplicity => {
                urns.for_each(|x| value.mul_power(x.iter().fold(Rational::ONE, |d, x| d.gcd(x)), 1.into()))
            }
            Self::Custom(custom) => value.mul_power(custom.value(world)?, Rational::ONE),
            Self::Table(_) => return Err(Error::Invalid("a table has values only for the worlds of its list".into())),
            Self::Uniform | Self::CentreOfMass | Self::Dirichlet(_) => {}
        }
        Ok(value)
    }
}
