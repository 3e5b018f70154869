//! Second moments of clustered counts, from which a design effect is estimated.
//!
//! A cluster is one row of counts, or all the rows that share a value of the cluster column.

use rustc_hash::FxHashMap;

use crate::error::RowError;
use crate::options::Options;

/// The maximum number of cross products that clustered counts may need.
pub const MAX_CROSS_PRODUCTS: usize = 2_000_000;

/// The sums over the clusters of one data set. Those of two shards with different clusters add up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterSums {
    /// The number of non-empty clusters of each urn, by urn index.
    pub cluster_counts: Vec<u64>,
    /// (i, j, Σ over clusters of y_i·y_j), i <= j, sorted, zeros omitted; indices as in [`Group::counts`].
    ///
    /// [`Group::counts`]: crate::Group::counts
    pub cross_products: Vec<(usize, usize, u128)>,
}

/// More than [`MAX_CROSS_PRODUCTS`] cross products are needed.
pub struct TooManyProducts;

impl TooManyProducts {
    pub fn describe(self, options: &Options) -> RowError {
        RowError::new(
            format_args!("the clusters need more than {MAX_CROSS_PRODUCTS} cross products, which is the limit"),
            format_args!("{} pools the rows as independent draws", options.suggest("independent", "")),
        )
    }
}

/// The second moments of the rows that share a key.
#[derive(Clone, Default)]
pub struct RowMoments {
    /// The number of rows with a nonzero count.
    row_count: u64,
    /// The upper triangle of Σ y·yᵀ, row by row. Empty while `row_count` < 2, since the key's sums then determine it.
    products: Box<[u128]>,
}

/// The pairs i <= j below `width`, in the order of [`RowMoments::products`].
fn enumerate_pairs(width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width).flat_map(move |i| (i..width).map(move |j| (i, j)))
}

/// Σ y_i·y_j <= (Σ y_i)(Σ y_j), so a product wraps only if a sum of counts overflows, which is an error.
fn add_outer_product(products: &mut [u128], counts: &[u64]) {
    let mut products = products.iter_mut();
    for (i, &left) in counts.iter().enumerate() {
        for (&right, sum) in counts[i..].iter().zip(&mut products) {
            *sum = sum.wrapping_add(u128::from(left) * u128::from(right));
        }
    }
}

impl RowMoments {
    pub fn from_row(counts: &[u64]) -> Self {
        Self { row_count: counts.iter().any(|&count| count > 0).into(), products: Box::default() }
    }

    /// Adds `other`, whose rows sum to `other_sums`. `sums` are those of `self` before the addition.
    /// `allocated` is the running number of cross products.
    #[inline]
    pub fn add(
        &mut self,
        sums: &[u64],
        (other, other_sums): (&Self, &[u64]),
        allocated: &mut usize,
    ) -> Result<(), TooManyProducts> {
        self.row_count += other.row_count;
        if self.row_count < 2 {
            return Ok(());
        }
        if self.products.is_empty() {
            let length = sums.len() * (sums.len() + 1) / 2;
            *allocated += length;
            if *allocated > MAX_CROSS_PRODUCTS {
                return Err(TooManyProducts);
            }
            self.products = vec![0; length].into();
            add_outer_product(&mut self.products, sums);
        }
        if other.products.is_empty() {
            add_outer_product(&mut self.products, other_sums);
        }
        self.products.iter_mut().zip(&other.products).for_each(|(sum, more)| *sum = sum.wrapping_add(*more));
        Ok(())
    }
}

/// An urn index and an outcome index, in order of appearance.
type Weight = [u32; 2];

/// Accumulates [`ClusterSums`] over files. Data sets, urns and outcomes are indexed in order of appearance.
#[derive(Default)]
pub struct ClusterAccumulator {
    /// The nonzero counts of clusters that are not yet in `products`, by data set, cluster and weight.
    pending: FxHashMap<([u32; 2], Weight), u64>,
    /// By data set and urn.
    cluster_counts: FxHashMap<[u32; 2], u64>,
    /// By data set and pair of weights.
    products: FxHashMap<(u32, [Weight; 2]), u128>,
    has_repeated_urn: bool,
}

impl ClusterAccumulator {
    /// Adds a count to the cluster with this index in the cluster column.
    pub fn add_count(&mut self, [group, urn, outcome]: [usize; 3], cluster: usize, count: u64) {
        if count > 0 {
            // Cannot overflow: the total over all clusters has been checked.
            *self.pending.entry(([group as u32, cluster as u32], [urn as u32, outcome as u32])).or_default() += count;
        }
    }

    /// Adds rows that are one cluster each. `sums` and `moments` are indexed like `outcomes`.
    pub fn add_rows(
        &mut self,
        [group, urn]: [usize; 2],
        outcomes: &[usize],
        (moments, sums): (&RowMoments, &[u64]),
    ) -> Result<(), TooManyProducts> {
        let cluster_count = self.cluster_counts.entry([group as u32, urn as u32]).or_default();
        let is_first = *cluster_count == 0;
        *cluster_count += moments.row_count;
        self.has_repeated_urn |= *cluster_count > 1;
        if moments.row_count == 1 && is_first {
            // Deferred, since a table with one row for each urn needs no products.
            outcomes.iter().zip(sums).for_each(|(&outcome, &count)| self.add_count([group, urn, outcome], urn, count));
            return Ok(());
        }
        for (index, (i, j)) in enumerate_pairs(sums.len()).enumerate() {
            let product = moments.products.get(index).copied().unwrap_or(u128::from(sums[i]) * u128::from(sums[j]));
            let weights = [i, j].map(|column| [urn as u32, outcomes[column] as u32]);
            self.add_product(group as u32, weights, product)?;
            // Two columns merged into one outcome: (a + b)² has the term ab twice.
            if i != j && outcomes[i] == outcomes[j] {
                self.add_product(group as u32, weights, product)?;
            }
        }
        Ok(())
    }

    fn add_product(&mut self, group: u32, mut weights: [Weight; 2], product: u128) -> Result<(), TooManyProducts> {
        if product > 0 {
            weights.sort_unstable();
            *self.products.entry((group, weights)).or_default() += product;
        }
        if self.products.len() > MAX_CROSS_PRODUCTS { Err(TooManyProducts) } else { Ok(()) }
    }

    /// The sums of each data set in which some urn has two clusters. The ranks give the final indices.
    pub fn finish(
        mut self,
        has_cluster_column: bool,
        urn_ranks: &[usize],
        outcome_ranks: &[usize],
    ) -> Result<FxHashMap<usize, ClusterSums>, TooManyProducts> {
        let mut sums = FxHashMap::default();
        if !has_cluster_column && !self.has_repeated_urn {
            return Ok(sums);
        }
        let mut pending = Vec::from_iter(std::mem::take(&mut self.pending));
        pending.sort_unstable();
        if has_cluster_column {
            for cells in pending.chunk_by(|(a, _), (b, _)| a.0 == b.0 && a.1[0] == b.1[0]) {
                let (([group, _], [urn, _]), _) = cells[0];
                *self.cluster_counts.entry([group, urn]).or_default() += 1;
            }
        }
        for (&[group, _], _) in self.cluster_counts.iter().filter(|(_, count)| **count > 1) {
            let create_sums = || ClusterSums { cluster_counts: vec![0; urn_ranks.len()], cross_products: Vec::new() };
            sums.entry(group as usize).or_insert_with(create_sums);
        }
        for cells in pending.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let (([group, _], _), _) = cells[0];
            for (i, j) in enumerate_pairs(if sums.contains_key(&(group as usize)) { cells.len() } else { 0 }) {
                let [((_, left), left_count), ((_, right), right_count)] = [cells[i], cells[j]];
                self.add_product(group, [left, right], u128::from(left_count) * u128::from(right_count))?;
            }
        }
        for ([group, urn], count) in self.cluster_counts {
            sums.entry(group as usize).and_modify(|sums| sums.cluster_counts[urn_ranks[urn as usize]] = count);
        }
        let to_index =
            |[urn, outcome]: Weight| urn_ranks[urn as usize] * outcome_ranks.len() + outcome_ranks[outcome as usize];
        for ((group, weights), product) in self.products {
            let [i, j] = weights.map(to_index);
            sums.entry(group as usize).and_modify(|sums| sums.cross_products.push((i.min(j), i.max(j), product)));
        }
        sums.values_mut().for_each(|sums| sums.cross_products.sort_unstable());
        Ok(sums)
    }
}
