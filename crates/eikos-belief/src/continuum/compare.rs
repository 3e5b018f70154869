//! Exact comparison of two cell optima, with a proof if they tie.

use super::Continuum;
use super::cell_optimum::CellOptimum;
use super::subproblem::{Feature, Subproblem};
use crate::{Map, Number, Product, Rational, Term, UndecidedReason};
use eikos_num::{BigInterval, Enclosure, F64_BITS, Field, INITIAL_BIG_FLOAT_BITS, Interval, Real, precision_schedule};
use eikos_solve::Dictionary;
use eikos_solve::concave::{MAX_PRECISION_BITS, OBJECTIVE_PRECISION_BITS};
use eikos_space::SignOracle;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::sync::Arc;

/// Two cell optima, without the subproblems that they share, which cancel.
pub(super) struct OptimumComparison<'a> {
    continuum: &'a Continuum<'a>,
    optima: [&'a CellOptimum; 2],
    subproblems: [Vec<&'a Subproblem>; 2],
}

impl<'a> OptimumComparison<'a> {
    pub fn new(continuum: &'a Continuum, first: &'a CellOptimum, second: &'a CellOptimum) -> Self {
        let unshared_subproblems = |this: &'a CellOptimum, other: &CellOptimum| {
            let is_shared = |subproblem: &Arc<Subproblem>| {
                Arc::ptr_eq(subproblem, &other.subproblems[other.locations[subproblem.outcomes[0]].0])
            };
            this.subproblems
                .iter()
                .filter(|subproblem| !is_shared(subproblem))
                .map(|subproblem| &**subproblem)
                .collect()
        };
        Self {
            continuum,
            optima: [first, second],
            subproblems: [unshared_subproblems(first, second), unshared_subproblems(second, first)],
        }
    }

    /// Encloses ln(first / second) in `f64`.
    pub fn log_ratio(&self) -> Interval {
        let [first, second] = self.subproblems.each_ref().map(|subproblems| {
            Interval::sum(subproblems.iter().map(|subproblem| subproblem.optimum.objective_value()))
        });
        first - second
    }

    /// Encloses ln(first / second) at a precision of `bits`.
    pub fn enclose_log_ratio(&self, bits: u32) -> Result<BigInterval, UndecidedReason> {
        let sum = |subproblems: &[&Subproblem]| {
            subproblems
                .iter()
                .try_fold(BigInterval::zero(), |sum, subproblem| Ok(sum + subproblem.optimum.enclose_objective(bits)?))
        };
        Ok(sum(&self.subproblems[0])? - sum(&self.subproblems[1])?)
    }

    /// Encloses log₁₀(first / second) at a precision of `bits`.
    pub fn enclose_log10_ratio(&self, bits: u32) -> Result<BigInterval, UndecidedReason> {
        Ok(self.enclose_log_ratio(bits)? / BigInterval::from_rational(&10.into(), bits).ln())
    }

    /// Returns both plausibilities exactly, if both optima are proved rational at a precision of `bits`.
    fn exact_values(&self, bits: u32) -> Option<(Product, Product)> {
        let product = |subproblems: &[&Subproblem]| {
            let mut all = Product::default();
            subproblems
                .iter()
                .try_for_each(|subproblem| {
                    subproblem.optimum.exact_exp_objective(bits).map(|value| all.mul_product(&value))
                })
                .map(|()| all)
        };
        Some((product(&self.subproblems[0])?, product(&self.subproblems[1])?))
    }

    fn features(&self, side: usize) -> impl Iterator<Item = (&'a Subproblem, &'a Feature)> + '_ {
        self.subproblems[side]
            .iter()
            .flat_map(|&subproblem| subproblem.features.iter().map(move |feature| (subproblem, feature)))
    }

    /// Returns true if the closed cell of `side` has a point with the other optimum's features, permuted by `source`.
    fn contains_image(
        &self,
        side: usize,
        source: &impl Fn(&'a [usize]) -> &'a [usize],
    ) -> Result<bool, UndecidedReason> {
        let oracle = self.optima[1 - side].to_oracle(self.continuum);
        for subproblem in &self.subproblems[side] {
            let mut values = vec![None; subproblem.optimum.bounds().len()];
            subproblem
                .features
                .iter()
                .for_each(|f| values[f.variable] = Some(Term::sum_of(source(&f.outcomes).iter().copied())));
            let mut system = Dictionary::with_parameters(values.iter().map(Option::is_some).collect());
            subproblem.optimum.program().rows.iter().for_each(|row| system.add(row));
            if !system
                .solve_with_parameters(&|term| oracle.sign_of(&term.substitute_variables(|i| values[i].as_ref())))?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns the ordering that follows if the plausibility-preserving permutation `pairs` maps one optimum into the
    /// other's cell. That cell's optimum is then at least as high, and equal only if it is the image.
    fn compare_by_permutation(&self, pairs: &[[&'a [usize]; 2]]) -> Option<Ordering> {
        let admits = |side: usize| {
            let permutation: FxHashMap<_, _> = pairs.iter().map(|pair| (pair[side], pair[1 - side])).collect();
            self.contains_image(side, &|feature| permutation.get(feature).copied().unwrap_or(feature)).ok()
        };
        let (first, second) = (admits(0)?, admits(1)?);
        (first || second).then(|| first.cmp(&second))
    }

    /// Pairs the features of the two sides by count and value. Under `entropy`, whole urns are paired.
    fn match_features(&self) -> Option<Vec<[&'a [usize]; 2]>> {
        let (space, has_entropy) = (self.continuum.model.space(), matches!(self.continuum.model.map(), Map::Entropy));
        let sorted = |side: usize| {
            let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
            for (subproblem, feature) in self.features(side) {
                let value = match subproblem.optimum.bounds()[feature.variable] {
                    estimate if estimate.has_relative_width(1e-12) && estimate.upper() < 0.999 => {
                        Some(estimate.midpoint().ln())
                    }
                    _ => subproblem.optimum.enclose_maximiser(INITIAL_BIG_FLOAT_BITS).ok()?.x[feature.variable]
                        .ln()
                        .endpoints()
                        .map(|(low, _)| low.to_f64()),
                };
                let key = (
                    &subproblem.optimum.program().objective.counts[feature.variable],
                    value.map(|ln| (ln as f32).to_bits()),
                );
                let urn = (has_entropy && feature.outcomes.len() == 1).then(|| space.urn_of(feature.outcomes[0]));
                groups.entry(urn).or_default().push((key, &feature.outcomes[..]));
            }
            let profile = |(urn, mut members): (Option<usize>, Vec<_>)| {
                members.sort();
                let (keys, features): (Vec<_>, Vec<_>) = members.into_iter().unzip();
                ((urn.is_some(), keys), features)
            };
            let mut groups: Vec<_> = groups.into_iter().map(profile).collect();
            groups.sort();
            Some(groups.into_iter().unzip::<_, _, Vec<_>, Vec<_>>())
        };
        let ((first_keys, first), (second_keys, second)) = (sorted(0)?, sorted(1)?);
        let pairs = first.into_iter().flatten().zip(second.into_iter().flatten());
        (first_keys == second_keys).then(|| pairs.map(<[_; 2]>::from).collect())
    }

    /// Tries the identity permutation, and then the one from [`Self::match_features`].
    fn compare_by_symmetry(&self) -> Option<Ordering> {
        let is_concave = || self.optima.iter().all(|cell_optimum| cell_optimum.is_concave());
        self.compare_by_permutation(&[])
            .or_else(|| self.compare_by_permutation(&is_concave().then(|| self.match_features())??))
    }

    /// Returns true if two tied optima have the same observed weights.
    pub fn have_same_features(&self) -> Result<bool, UndecidedReason> {
        self.contains_image(0, &|feature| feature)
    }

    /// Compares `k` times the first plausibility with the second.
    pub fn compare(&self, k: &Rational) -> Result<Ordering, UndecidedReason> {
        self.compare_up_to(k, MAX_PRECISION_BITS)
    }

    /// Compares the two with a reduced precision limit. Without `entropy`, values that agree to 128 bits are almost
    /// certainly tied, and more bits would not prove it.
    pub fn compare_cheaply(&self) -> Result<Ordering, UndecidedReason> {
        self.compare_up_to(
            &Rational::ONE,
            if matches!(self.continuum.model.map(), Map::Entropy) {
                MAX_PRECISION_BITS
            } else {
                INITIAL_BIG_FLOAT_BITS
            },
        )
    }

    fn compare_up_to(&self, k: &Rational, max_bits: u32) -> Result<Ordering, UndecidedReason> {
        if let Some(order) = (self.log_ratio() + Interval::from(k).ln()).sign() {
            return Ok(order);
        }
        for bits in [F64_BITS].into_iter().chain(precision_schedule(max_bits)) {
            if let Some((mut first, second)) = self.exact_values(bits) {
                first.mul_power(k.clone(), Rational::ONE);
                return first.compare(&second);
            }
            let symmetry_order = (bits == F64_BITS && k.is_one()).then(|| self.compare_by_symmetry()).flatten();
            let proved = match symmetry_order {
                None => (self.enclose_log_ratio(bits.max(OBJECTIVE_PRECISION_BITS))?
                    + BigInterval::from_rational(k, bits.max(INITIAL_BIG_FLOAT_BITS)).ln())
                .sign(),
                symmetry_order => symmetry_order,
            };
            if let Some(order) = proved {
                return Ok(order);
            }
        }
        Err(UndecidedReason::UnprovedTie)
    }

    /// Returns log₁₀(first / second), to ten digits.
    pub fn log10_ratio(&self) -> Result<Number, UndecidedReason> {
        if let Some((first, second)) = self.exact_values(F64_BITS) {
            return first.log10_ratio(&second);
        }
        let estimate = self.log_ratio() / Interval::from(10.0).ln();
        if estimate.has_ten_digits() {
            return Ok(estimate.into());
        }
        if let Some(enclosure) =
            self.enclose_log10_ratio(OBJECTIVE_PRECISION_BITS).ok().filter(BigInterval::has_ten_digits)
        {
            return Ok((&enclosure).into());
        }
        if self.compare(&Rational::ONE) == Ok(Ordering::Equal) {
            return Ok(Rational::ZERO.into());
        }
        let mut refined = estimate.to_big_interval();
        for bits in precision_schedule(MAX_PRECISION_BITS) {
            refined = self.enclose_log10_ratio(bits)?;
            if refined.has_ten_digits() {
                break;
            }
        }
        Ok((&refined).into())
    }
}
