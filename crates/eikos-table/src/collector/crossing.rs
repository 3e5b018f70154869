//! The combinations of the values of several columns, which name outcomes or data sets.

use eikos_text::Error;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::counts::{Label, Variable};
use crate::labels::{Labels, Ranking, invert_permutation};
use crate::options::Options;

/// Several columns, and the combinations of their values in order of appearance.
#[derive(Default)]
pub struct Crossing {
    pub columns: Vec<Labels>,
    /// The index of each combination, by the indices of its values.
    indices: FxHashMap<Vec<usize>, usize>,
}

/// The combinations of a [`Crossing`], named and ordered.
pub struct Crossed {
    /// The label of each, in order of appearance.
    pub labels: Vec<Label>,
    pub ranks: Vec<usize>,
    /// One for each column, with its value in each combination by rank.
    pub variables: Vec<Variable>,
}

/// Returns the variable of a column with `labels`, given the index of its label in each urn or outcome.
pub fn create_variable(
    labels: &Labels,
    ranking: &Ranking,
    indices: impl Iterator<Item = usize>,
    options: &Options,
) -> Option<Variable> {
    let name = labels.column_name.clone()?;
    Some(Variable {
        values: invert_permutation(&ranking.ranks).into_iter().map(|index| labels.list[index].name.clone()).collect(),
        value_indices: indices.map(|index| ranking.ranks[index]).collect(),
        order_hint: (!ranking.is_stated)
            .then(|| format!("list the values, lowest first, with {}", options.suggest_order(&name))),
        name,
    })
}

impl Crossing {
    /// Returns the index of the combination of the values with these `indices`.
    pub fn intern(&mut self, indices: &[usize]) -> usize {
        let next = self.indices.len();
        self.indices.get(indices).copied().unwrap_or_else(|| *self.indices.entry(indices.to_vec()).or_insert(next))
    }

    /// The number of combinations that have been interned.
    pub fn count_seen(&self) -> usize {
        self.indices.len()
    }

    /// The number of combinations, seen or not.
    pub fn count_all(&self) -> usize {
        self.columns.iter().fold(1, |count: usize, labels| count.saturating_mul(labels.list.len()))
    }

    /// Interns every combination.
    pub fn complete(&mut self) {
        for mut number in 0..self.count_all() {
            let split = |labels: &Labels| {
                let index = number % labels.list.len();
                number /= labels.list.len();
                index
            };
            self.intern(&Vec::from_iter(self.columns.iter().map(split)));
        }
    }

    /// Returns the indices of the values of each combination, in order of appearance.
    pub fn list_keys(&self) -> Vec<&[usize]> {
        let mut keys = vec![&[][..]; self.indices.len()];
        self.indices.iter().for_each(|(key, &index)| keys[index] = key);
        keys
    }

    /// Names the combinations, which are of this `kind`, and orders them so that the last column changes fastest.
    pub fn finish(&self, kind: &str, options: &Options) -> Result<Crossed, Error> {
        let rankings = self.columns.iter().map(|labels| labels.rank(&[], options)).collect::<Result<Vec<_>, _>>()?;
        let keys = self.list_keys();
        let mut order = Vec::from_iter(0..keys.len());
        order.sort_by_cached_key(|&index| {
            Vec::from_iter(keys[index].iter().zip(&rankings).map(|(&value, ranking)| ranking.ranks[value]))
        });
        let to_label = |key: &&[usize]| {
            let values = key.iter().zip(&self.columns).map(|(&value, labels)| labels.list[value].name.as_str());
            Label { name: Vec::from_iter(values).join("_"), file: self.columns[0].list[key[0]].file.clone(), row: 0 }
        };
        let (labels, mut names) = (Vec::from_iter(keys.iter().map(to_label)), FxHashSet::default());
        if let Some(label) = labels.iter().find(|label| !names.insert(&label.name)) {
            return Err(
                label.create_error(format_args!("two combinations of values both name the {kind} `{}`", label.name))
            );
        }
        let to_variable = |(position, (labels, ranking))| {
            create_variable(labels, ranking, order.iter().map(|&index| keys[index][position]), options)
        };
        let variables = self.columns.iter().zip(&rankings).enumerate().filter_map(to_variable).collect();
        Ok(Crossed { ranks: invert_permutation(&order), labels, variables })
    }
}
