//! Cluster sums, against a reference that keeps every cluster.

use std::collections::BTreeMap;
use std::fmt::Write;

use eikos_table::{ClusterSums, Request};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{parse_layout, read_text};

const URN_COUNT: usize = 3;

/// Each cluster has two outcomes for each urn.
fn sum_clusters(clusters: &[[u64; 2 * URN_COUNT]]) -> ClusterSums {
    let (mut cluster_counts, mut products) = (vec![0; URN_COUNT], BTreeMap::new());
    for counts in clusters {
        (0..URN_COUNT).for_each(|urn| cluster_counts[urn] += u64::from(counts[2 * urn] + counts[2 * urn + 1] > 0));
        for (i, j) in (0..counts.len()).flat_map(|i| (i..counts.len()).map(move |j| (i, j))) {
            *products.entry((i, j)).or_insert(0) += u128::from(counts[i] * counts[j]);
        }
    }
    let cross_products = products.into_iter().filter(|entry| entry.1 > 0).map(|((i, j), sum)| (i, j, sum)).collect();
    ClusterSums { cluster_counts, cross_products }
}

#[test]
fn cluster_sums_match_the_reference_across_blocks_and_shards() {
    let (rng, directory) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), tempfile::tempdir().unwrap());
    let (mut rows, mut sites, mut paths) = (Vec::new(), [[0; 2 * URN_COUNT]; 7], Vec::new());
    for row_count in [2, 50_000, 1, 9] {
        let mut text = String::from("site,arm,ill,well,size\n");
        for _ in 0..row_count {
            let [site, urn, ill, well] = [7, URN_COUNT, 4, 3].map(|bound| rng.random_range(0..bound));
            writeln!(text, "s{site},a{urn},{ill},{well},{}", ill + well).unwrap();
            let mut counts = [0; 2 * URN_COUNT];
            (counts[2 * urn], counts[2 * urn + 1]) = (ill as u64, well as u64);
            sites[site].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
            rows.push(counts);
        }
        paths.push(directory.path().join(format!("{row_count}.csv")));
        std::fs::write(paths.last().unwrap(), text).unwrap();
    }
    for shape in ["successes ill trials size", "wide missing size, site"] {
        for (clause, expected) in
            [("", Some(sum_clusters(&rows))), ("cluster site", Some(sum_clusters(&sites))), ("independent", None)]
        {
            let counts = Request::new(&parse_layout(&format!("by arm {shape} {clause}"))).read(&paths).unwrap();
            assert_eq!(counts.groups[0].clusters, expected, "{shape} {clause}");
        }
    }
}

#[test]
fn draws_are_clustered_only_by_a_cluster_column() {
    let text = "litter,pup\nb,well\na,ill\na,ill\nb,ill\n,ill\n";
    let expected = ClusterSums { cluster_counts: vec![2], cross_products: vec![(0, 0, 5), (0, 1, 1), (1, 1, 1)] };
    assert_eq!(read_text("cluster litter", text).unwrap().groups[0].clusters, Some(expected));
    assert_eq!(read_text("column pup", text).unwrap().groups[0].clusters, None);
    assert_eq!(read_text("wide", "arm,ill,well\na,1,2\nb,3,4\nb,0,0\n").unwrap().groups[0].clusters, None);
}

#[test]
fn the_cross_product_limit_applies_only_to_repeated_urns() {
    let header = (0..2100).fold(String::from("urn"), |header, outcome| format!("{header},o{outcome}"));
    let row = ",1".repeat(2100);
    assert!(read_text("wide", format!("{header}\na{row}\nb{row}\n")).is_ok());
    let error = read_text("wide", format!("{header}\na{row}\na{row}\n")).unwrap_err();
    assert!(error.hint.unwrap().contains("`independent`"));
}
