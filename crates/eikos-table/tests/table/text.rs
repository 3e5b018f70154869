//! Shapes and dialects of delimited text.

use std::collections::BTreeMap;
use std::fmt::Write;

use eikos_num::execution::{CancellationToken, ExecutionOptions, Interrupted};
use eikos_table::{Note, Request};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{list_counts, read_text, summarize};

#[test]
fn every_shape_and_spelling_gives_the_same_counts() {
    for (clauses, text) in [
        ("by arm", "arm,result\na,yes\na,no\nb,no\na,yes\n"),
        ("by arm", "ARM ; Result\r\n a ;\"yes\"\r\n\r\na; \"no\" \r\n;\r\nb;no\r\na;yes"),
        ("by arm", "arm\tresult\ra\tyes\ra\tno\rb\tno\ra\tyes\r"),
        ("by arm", "A trial, 2011\n\narm|result|\na|yes|\na|no|\nb|no|\na|yes|\n"),
        ("by arm", "sep=,\nTitle,\narm,result\na,yes,\na,no,\nb,no,\na,yes,\n"),
        ("by arm", "\"\",\"arm\",\"result\"\n\"1\",a,yes\n\"2\",a,no\n\"3\",b,no\n\"4\",a,yes\n"),
        ("by arm column result", "arm,note,result\na,5\" pipe,yes\na,\"two\nlines, \"\"x\"\"\",no\nb,,no\na,,yes\n"),
        ("by 1 no_header", "a,yes\na,no\nb,no\na,yes\n"),
        ("by arm missing NA ignore_case", "arm,result\na,yes\nA,no\nb,No\na,YES\nb,NA\n,no\n"),
        ("by arm ignore_case", "arm,result\na,yes\na.,no\nb,ｎｏ\na\u{200b},y es\n"),
        ("by arm where site = x ignore_case", "site,arm,result\nx,a,yes\nx.,a,no\nｘ,b,no\ny,b,yes\nX,a,yes\n"),
        ("by arm where site = 3, site = 4", "site,arm,result\n3,a,yes\n4,a,no\n3,b,no\n30,b,yes\n3,a,yes\n"),
        ("by arm count n", "arm;result;n\na;yes;2,0\na;no;1\nb;no;1e0\nb;yes;\n"),
        ("by arm count n", "arm,result,n\na,yes,２\na,no,1\nb,no,1\n"),
        ("wide", ",yes,no\nb,0,1\na,2,1\n"),
        ("wide", "arm,yes,Remarks,no\nb,0,\"checked, twice\",1\na,2,,1\n"),
        ("wide by arm", "site,arm,yes,no\nnorth,a,1,1\nnorth,b,0,1\nsouth,a,1,0\n"),
        ("wide missing Total", "arm,yes,no,Total\na,2,1,3\nb,0,1,1\nTotal,2,2,4\n"),
    ] {
        assert_eq!(summarize(&read_text(clauses, text).unwrap(), 0), "a.no:1 a.yes:2 b.no:1 b.yes:0", "{text}");
    }
}

#[test]
fn urns_and_outcomes_are_named_and_ordered() {
    for (clauses, text, expected) in [
        ("", "x\n10\n2\n-1\nNone\n0\n2.5\n", "-1:1 0:1 2:1 2.5:1 10:1 None:1"),
        ("", "x\n0.5mg\nd10\nD9\n0.25mg\n", "0.25mg:1 0.5mg:1 D9:1 d10:1"),
        ("", "x\n10\n９．５\n−1\n-2\n", "-2:1 −1:1 ９．５:1 10:1"),
        ("count n", "x;n\n0,5 mg;1\n2 mg;1\n1,250 mg;1\n0,25 mg;1\n", "0,25 mg:1 0,5 mg:1 1,250 mg:1 2 mg:1"),
        ("count n", "x;n\n1,000,000;1\n1,000;1\n500;1\n", "500:1 1,000:1 1,000,000:1"),
        ("outcomes low, mid, high", "x\nhigh\nlow\n", "low:1 mid:0 high:1"),
        ("", "x\ncafe\u{301}\ncafé\ntea\n", "café:2 tea:1"),
        ("outcomes z", "x\nb\na\n", "a:1 b:1 z:0"),
        ("keep NA, a", "x\nNA\na\nA\n", "A:1 a:1 NA:1"),
        ("count n", "x,n\na,\"1,234\"\nb,1 000 000\n", "a:1234 b:1000000"),
        ("by s, t", "s,t,x\nm,1,a\nf,2,b\n", "f_2.a:0 f_2.b:1 m_1.a:1 m_1.b:0"),
        ("successes y trials n", "dose,y,n\n10,3,4\n5,1,4\n", "5.yes:1 5.no:3 10.yes:3 10.no:1"),
        ("successes y trials n", "y,n\n3,4\n3,4\n", "1.yes:3 1.no:1 2.yes:3 2.no:1"),
        ("successes y trials n", "dose,y,n,Remarks\n10,3,4,late\n5,1,4,\n", "5.yes:1 5.no:3 10.yes:3 10.no:1"),
        ("wide", "dose,a,b,Notes\n10,3,4,late\n5,1,4,\n", "5.a:1 5.b:4 10.a:3 10.b:4"),
        ("", "side,comment\nH,\nT,on its edge\n", "H:1 T:1"),
        ("", "note\nC\nD\n", "C:1 D:1"),
        ("successes y trials n", "y,n\n3,4\n", "yes:3 no:1"),
    ] {
        assert_eq!(summarize(&read_text(clauses, text).unwrap(), 0), expected);
    }
}

#[test]
fn each_value_is_a_data_set_over_the_same_outcomes() {
    let (layout, each) = (Default::default(), "who".into());
    let request = Request { each: std::slice::from_ref(&each), ..Request::new(&layout) };
    let counts = request.read_from("t", "who,x\np10,a\np9,b\np9,b\n".as_bytes()).unwrap();
    assert_eq!(counts.groups[0].name.as_deref(), Some("p9"));
    assert_eq!([summarize(&counts, 0), summarize(&counts, 1)], ["a:0 b:2", "a:1 b:0"]);
}

#[test]
fn notes_say_what_was_left_out() {
    let notes = read_text("column x", "Title\nid,x,n\n1,a,5\n2,,7\n3,b,2\n4,a,2\n").unwrap().notes;
    assert_eq!(notes, [Note::Titles(1), Note::Skipped(1), Note::UnusedIntegers(vec!["n".into()])]);
    assert_eq!(read_text("wide", "g,a,b,why\nx,1,2,late\n").unwrap().notes, [Note::Remarks(vec!["why".into()])]);
}

#[test]
fn ambiguous_and_broken_tables_are_refused() {
    let mut report = String::new();
    for (clauses, text) in [
        ("", &b""[..]),
        ("", b"x\n"),
        ("", b"x,y\na,b\n"),
        ("", b"x\na\nNA\n"),
        ("", b"x\nyes\nno\nYes\n"),
        ("", b"H\nT\nH\n"),
        ("", b"Tosses\n\nside\nH\nT\n"),
        ("", b"x\na\ncaf\xe9\n"),
        ("column outcom", b"group,outcome\na,b\n"),
        ("column b", b"group,outcome\na,b\n"),
        ("column x", b"x,x\na,b\n"),
        ("column x by x", b"x,y\na,b\n"),
        ("column x", b"x,y\na,1\nb,2\nc\nd,4\n"),
        ("column x", b"x,y\na,1\nb,2,3\nd,4\n"),
        ("column x", b"x,y\na,1\nb,\"2\nc,3\n"),
        ("column x", b"x,y\na,1\nb,\"2\nc,\"3\"\n"),
        ("count n", b"x,n\na,-1\n"),
        ("count n", b"x,n\na,1.5\n"),
        ("count n", b"x,n\na,1.000\n"),
        ("count n", b"x,n\na,NA\n"),
        ("count n", b"x,n\na,18446744073709551615\na,1\n"),
        ("count n", b"x,n\na,1\nb,2\nTotal,3\n"),
        ("wide", b"g,a,b,Sum\nx,1,2,3\n"),
        ("wide", b"g,a,b,n\nx,10,2,12\ny,3,4,7\n"),
        ("wide", b"g,a,b\nx,10,2\ny,3,4\nboth,13,6\n"),
        ("wide", b"site,arm,a,b\nx,drug,1,2\nx,placebo,3,4\n"),
        ("wide", b"g,a,b\nx,1,n=2\ny,3,n=4\n"),
        ("wide", b"g,a\nx,one\n"),
        ("wide", b"a,b,arm\n1,2,drug\n3,4,placebo\n"),
        ("wide", b"g,a,b\n,1,2\n,3,4\n"),
        ("wide count a", b"g,a,b\nx,10,2\n"),
        ("successes y trials n", b"y,n\n5,4\n"),
        ("where s = 9", b"s,x\n1,a\n"),
        ("where s = north", b"s,x\nNorth,a\n"),
        ("by s, t", b"s,t,x\na_b,c,x1\na,b_c,x2\n"),
    ] {
        let error = read_text(clauses, text).unwrap_err();
        writeln!(
            report,
            "{} {clauses}\n  {error}\n  {}",
            text.escape_ascii(),
            error.hint.as_deref().unwrap_or("-").replace('\n', "\n  ")
        )
        .unwrap();
    }
    insta::assert_snapshot!(report);
}

/// Files of several blocks, so that quotes and line breaks fall on every kind of boundary.
#[test]
fn counts_agree_with_the_csv_crate() {
    let long = format!("\"{}\"", "long\n".repeat(30));
    let cells =
        ["a", "bb", "\"bb\"", "\"c,d\"", "\"e\nf\"", "\"g\"\"\r\n,\"\"h\"", "5\" i", "j\"\"", &"k".repeat(31), &long];
    for seed in 0..12 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (ending, kinds) =
            (["\n", "\r\n", "\r"][seed as usize % 3], if seed < 3 { 4 } else { rng.random_range(5..=cells.len()) });
        let mut text = format!("urn,note,outcome{ending}");
        let mut rows = 1;
        while text.len() < 900_000 {
            let mut cell = || cells[rng.random_range(0..kinds)];
            write!(text, "{},{},{}{ending}", cell(), cell(), cell()).unwrap();
            rows += 1;
        }
        let (clauses, has_urns) = [("column outcome", false), ("column outcome by urn", true)][seed as usize % 2];
        let mut expected = BTreeMap::new();
        for row in csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap) {
            let name = if has_urns { format!("{}.{}", row[0].trim(), row[2].trim()) } else { row[2].trim().to_owned() };
            *expected.entry(name).or_insert(0) += 1;
        }
        assert_eq!(BTreeMap::from_iter(list_counts(&read_text(clauses, &text).unwrap(), 0)), expected, "seed {seed}");
        let error = read_text(clauses, text + "ragged").unwrap_err();
        assert!(error.message.starts_with(&format!("t, row {}:", rows + 1)), "seed {seed}: {error}");
    }
}

#[test]
fn cancellation_stops_an_endless_stream() {
    use std::io::Read;
    let options = ExecutionOptions::default().with_cancellation(CancellationToken::with_poll_limit(3));
    let source = b"x\na\n".chain(std::io::repeat(b'\n'));
    let result = options.run(|| Request::new(&Default::default()).read_from("t", source).is_ok());
    assert_eq!(result, Err(Interrupted::Cancelled));
}

#[test]
fn first_column_of_a_wide_table_is_counted_if_it_is_a_listed_outcome() {
    assert_eq!(summarize(&read_text("wide outcomes a, b", "a,b\n90,14\n").unwrap(), 0), "a:90 b:14");
}
