//! Connected components, by union-find.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Partitions the indices of `items` into components, where two items are adjacent if they share a key.
///
/// Components and their members are in increasing order of index.
pub fn find_connected_components<K: Hash + Eq>(
    items: impl IntoIterator<Item = impl IntoIterator<Item = K>>,
) -> Vec<Vec<usize>> {
    fn find_root(parent: &mut [usize], mut item: usize) -> usize {
        while parent[item] != item {
            parent[item] = parent[parent[item]];
            item = parent[item];
        }
        item
    }
    let (mut parent, mut first_item_by_key) = (Vec::new(), FxHashMap::default());
    for (item, keys) in items.into_iter().enumerate() {
        parent.push(item);
        for key in keys {
            let (a, b) =
                (find_root(&mut parent, *first_item_by_key.entry(key).or_insert(item)), find_root(&mut parent, item));
            parent[a.max(b)] = a.min(b);
        }
    }
    let mut groups = vec![Vec::new(); parent.len()];
    (0..parent.len()).for_each(|item| groups[find_root(&mut parent, item)].push(item));
    groups.retain(|group| !group.is_empty());
    groups
}
