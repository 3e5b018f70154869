//! Tables of draws and counts, in every shape.

use eikos::syntax::{StatementKind, parse_script};
use eikos::table::{Counts, Request};

use crate::mutate::fuzz;

const TABLES: &[&str] = &[
    include_str!("seeds/survey.csv"),
    "sep=,\nsite,answer,y,n\r\n0.5mg,TRUE,1,2\r\n10mg,false,3,8\r\nsite,answer,y,n\r\n10mg,true,0,1\r\n",
    "\"site\" \"answer\" \"y\" \"n\"\n\"1\" \"<18\" \"a\" 1 2\n\"2\" \"18-30\" \"b\" 0 3\n\"3\" \"31+\" \"a\" 4 9\n",
];

const LAYOUTS: [&str; 7] = [
    "column answer keep n",
    "column answer by site count n ignore_case missing NA",
    "by site successes y trials n skip_rows 5-6",
    "wide by site outcomes y, n",
    "column answer cluster site where y = 0, y = 3",
    "column 2 no_header encoding latin1 delimiter \";\"",
    "column site order site = north, south, east",
];

/// The counts are within the dimensions that the labels give, and the names of each kind are distinct.
fn assert_consistent(counts: &Counts) {
    for labels in [&counts.urns, &counts.outcomes] {
        assert_eq!(
            std::collections::HashSet::<_>::from_iter(labels.iter().map(|label| &label.name)).len(),
            labels.len()
        );
    }
    for group in &counts.groups {
        let dense = counts.dense(group);
        for &(i, j, product) in group.clusters.iter().flat_map(|clusters| &clusters.cross_products) {
            assert!(i <= j && product <= u128::from(dense[i]) * u128::from(dense[j]));
        }
    }
}

#[test]
fn mutated_tables_do_not_panic() {
    let layouts =
        LAYOUTS.map(|clauses| match parse_script(&format!("urns from \"t\" {clauses}")).unwrap().remove(0).kind {
            StatementKind::UrnsFrom(table) => table.layout,
            other => panic!("{other}"),
        });
    fuzz(TABLES, |text| {
        let results = layouts.each_ref().map(|layout| Request::new(layout).read_from("t", text.as_bytes()));
        results.iter().flatten().for_each(assert_consistent);
        results[0].is_ok()
    });
}
