//! Equations that a symmetry of the program implies for its maximiser.

use super::{Face, Objective};
use crate::{Echelon, Term};
use eikos_num::{BigInterval, Enclosure, Field, Rational};
use std::collections::BTreeMap;

/// The maximum number of times that the variables which break a candidate symmetry are excluded from it.
const MAX_ROUNDS: usize = 6;

/// Returns the equations of `face`, plus those that averaging within classes implies for the maximiser enclosed by `x`.
pub(super) fn derive_symmetry_equations(objective: &Objective, face: &Face, x: &[BigInterval], bits: u32) -> Echelon {
    let counts = pool_counts(objective, face);
    let implied = [ClassKey::CountRatio, ClassKey::Value].map(|class_key| {
        // The variables of a polynomial form singleton classes, as do those whose class turns out not to be a symmetry.
        let mut singleton_ids = vec![None; x.len()];
        objective
            .events
            .iter()
            .flat_map(|(event, _)| event.partial_derivatives())
            .for_each(|(i, _)| singleton_ids[i] = Some(i));
        for _ in 0..MAX_ROUNDS {
            match derive_averaging_equations(objective, face, &counts, x, bits, class_key, &singleton_ids) {
                Ok(equations) => return equations,
                Err(violating_variables) => violating_variables.into_iter().for_each(|i| singleton_ids[i] = Some(i)),
            }
        }
        Vec::new()
    });
    // Large variables become pivots, so that a reduced term evaluates its small variables without cancellation.
    let mut equations = Echelon::new(x.len());
    let proportions = derive_proportionality_equations(objective, face);
    implied
        .iter()
        .flatten()
        .chain(&proportions)
        .chain(face.equations())
        .for_each(|row| equations.insert(row, |i| x[i].endpoints()));
    equations
}

/// At the maximiser, nᵢ/xᵢ is the multipliers times column i of the equations of `face`. So if two columns are sᵢ and sⱼ
/// times one vector, then sᵢxᵢ/nᵢ = sⱼxⱼ/nⱼ.
fn derive_proportionality_equations(objective: &Objective, face: &Face) -> Vec<Term> {
    if !objective.entropies.is_empty() || !objective.events.is_empty() {
        return Vec::new();
    }
    let mut columns = vec![Vec::new(); objective.counts.len()];
    for (index, row) in face.equations().enumerate() {
        row.coefficients().iter().for_each(|(i, a)| columns[*i].push((index, a.clone())));
    }
    let (mut first_by_direction, mut equations) = (BTreeMap::<Term, Term>::new(), Vec::new());
    for (i, count) in objective.positive_counts() {
        let Some((_, scale)) = columns[i].first() else { continue };
        let direction = Term::new(columns[i].iter().map(|(index, a)| (*index, a / scale)), Rational::ZERO);
        let own = Term::variable(i) * &(scale / count);
        let first = first_by_direction.entry(direction).or_insert_with(|| own.clone());
        equations.push(&own - &*first);
    }
    equations
}

/// Averages the counts over the outcomes that `face` makes equal, which leaves F unchanged on the face.
fn pool_counts(objective: &Objective, face: &Face) -> Vec<Rational> {
    let mut pools = BTreeMap::<_, Vec<usize>>::new();
    objective
        .entropies
        .iter()
        .flatten()
        .for_each(|&i| pools.entry(face.echelon.reduce(&Term::variable(i)).0).or_default().push(i));
    let mut counts = objective.counts.clone();
    for pool in pools.values() {
        let mean = pool.iter().map(|&i| &counts[i]).sum::<Rational>() / Rational::from(pool.len());
        pool.iter().for_each(|&i| counts[i] = mean.clone());
    }
    counts
}

/// The quantity that is equal within a class, for variables outside the entropies.
#[derive(Clone, Copy, PartialEq)]
enum ClassKey {
    /// The ratio of value to count. Averaging splits the total of the class in proportion to the counts.
    CountRatio,
    /// The value. Averaging assigns the mean, weighted by the counts.
    Value,
}

/// Let Π average within each class or, in an entropy, over outcomes with equal counts in urns of the same type. Then
/// F(Πx) ≥ F(x), by Gibbs's and Jensen's inequalities. If Π also maps the face into itself, the unique maximiser is a
/// fixed point of Π. `x` only suggests the classes. If Π violates some equations, the error lists their variables.
fn derive_averaging_equations(
    objective: &Objective,
    face: &Face,
    counts: &[Rational],
    x: &[BigInterval],
    bits: u32,
    class_key: ClassKey,
    singleton_ids: &[Option<usize>],
) -> Result<Vec<Term>, Vec<usize>> {
    let mut in_entropy = vec![false; x.len()];
    objective.entropies.iter().flatten().for_each(|&i| in_entropy[i] = true);
    let count_if = |required_key: ClassKey, i: usize| {
        if class_key != required_key || in_entropy[i] || singleton_ids[i].is_some() {
            Rational::ONE
        } else {
            counts[i].clone()
        }
    };
    // (Πx)ᵢ = wᵢ Σ vⱼ xⱼ / Σ vⱼ wⱼ, where w is `weight` and v is `averaging_weight`.
    let (weight, averaging_weight) = (|i| count_if(ClassKey::CountRatio, i), |i| count_if(ClassKey::Value, i));
    let sort_key = |i: usize| {
        Some((
            (singleton_ids[i], in_entropy[i].then_some(&counts[i])),
            x[i].mul_rational(&weight(i).recip(), bits).endpoints()?,
            i,
        ))
    };
    let mut sorted_variables: Vec<_> = face.nonlinear_variables().filter_map(sort_key).collect();
    if sorted_variables.len() < face.nonlinear_variables().count() {
        return Ok(Vec::new());
    }
    sorted_variables.sort();
    let mut class = vec![0; x.len()];
    for (number, run) in sorted_variables.chunk_by(|a, b| a.0 == b.0 && b.1.0 <= a.1.1).enumerate() {
        run.iter().for_each(|&(.., i)| class[i] = number);
    }
    let (mut urn_types, mut urn_type) = (BTreeMap::new(), vec![0; x.len()]);
    for urn in &objective.entropies {
        let mut profile: Vec<_> = urn.iter().map(|&i| class[i]).collect();
        profile.sort_unstable();
        let next_type = urn_types.len() + 1;
        let number = *urn_types.entry(profile).or_insert(next_type);
        urn.iter().for_each(|&i| urn_type[i] = number);
    }
    let mut classes = BTreeMap::<_, Vec<usize>>::new();
    sorted_variables.iter().for_each(|&(.., i)| classes.entry((class[i], urn_type[i])).or_default().push(i));

    let averaged = |row: &Term| {
        let mut sums = BTreeMap::<_, Rational>::new();
        row.coefficients()
            .iter()
            .for_each(|(i, a)| *sums.entry((class[*i], urn_type[*i])).or_default() += a * weight(*i));
        let coefficients = sums.iter().filter(|(_, sum)| !sum.is_zero()).flat_map(|(key, sum)| {
            let unit_value = sum / classes[key].iter().map(|&i| averaging_weight(i) * weight(i)).sum::<Rational>();
            classes[key].iter().map(move |&i| (i, averaging_weight(i) * &unit_value))
        });
        Term::new(coefficients, row.constant().clone())
    };
    let violated_equations = face.equations().filter(|row| face.echelon.reduce(&averaged(row)).0 != Term::default());
    let violating_variables: Vec<_> = violated_equations.flat_map(Term::variables).collect();
    if !violating_variables.is_empty() {
        return Err(violating_variables);
    }
    let pairs = classes.values().flat_map(|members| members.array_windows());
    Ok(pairs.map(|&[i, j]| Term::new([(i, weight(j)), (j, -weight(i))], Rational::ZERO)).collect())
}
