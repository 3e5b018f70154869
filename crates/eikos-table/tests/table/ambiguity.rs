//! Tables that could be misread: each is read as its owner means it, or rejected with the option that settles it.

use std::fmt::Write;

use eikos_table::{Note, Request};

use crate::{parse_layout, read_text, summarize};

/// Twelve draws, 8 `no` and 4 `yes`. `format_row` takes the index and the answer.
fn create_rows(format_row: impl Fn(usize, &str) -> String) -> String {
    (0..12).map(|index| format_row(index, ["yes", "no", "no"][index % 3]) + "\n").collect()
}

#[track_caller]
fn assert_counts(clauses: &str, text: impl AsRef<[u8]>, expected: &str) {
    let result = read_text(clauses, &text).map(|counts| summarize(&counts, 0));
    assert_eq!(result.as_deref(), Ok(expected), "{clauses}\n{}", text.as_ref().escape_ascii());
}

/// Asserts that the table is rejected with a hint that has `clause`, and that `clause` gives the `expected` counts.
#[track_caller]
fn assert_settled_by(clause: &str, clauses: &str, text: impl AsRef<[u8]>, expected: &str) {
    let (result, text) = (read_text(clauses, &text).map(|counts| summarize(&counts, 0)), text.as_ref());
    let hint = result.as_ref().err().and_then(|error| error.hint.clone()).unwrap_or_default();
    assert!(hint.contains(&format!("`{clause}`")), "{}\n{result:?}", text.escape_ascii());
    assert_counts(&format!("{clauses} {clause}"), text, expected);
}

#[test]
fn rows_that_are_not_data_are_rejected_until_skipped() {
    let numbered = create_rows(|index, answer| format!("{},{answer}", 500 + index));
    let coded = create_rows(|index, answer| format!("R_{index}x,{answer}"));
    let labelled = create_rows(|index, answer| format!("{},{answer}", ["east", "west"][index % 2]));
    let single = create_rows(|_, answer| answer.into());
    for (rows, text) in [
        ("2", format!("id,q\n,Response\n{numbered}")),
        ("2", format!("id,q\nparticipant,answer given\n{numbered}")),
        ("\"2-3\"", format!("id,q\nRecord,Happy?\n\"{{\"\"Id\"\":1}}\",\"{{\"\"Id\"\":2}}\"\n{coded}")),
        ("2", format!("site,q\nResponse,Response\n{labelled}")),
        ("2", format!("q\nDid you like it?\n{single}")),
        ("2", format!("q\nTell us if you agree\n{single}")),
        ("2", format!("q\n-----\n{single}")),
        ("14", format!("q\n{single}These figures may be revised.\n")),
        ("14", format!("q\n{single}N = 12\n")),
        ("2", format!("q\n(yes/no)\n{single}")),
        ("14", format!("id,q\n{numbered},Provisional\n")),
        ("14", format!("id,q\n{numbered}Source,Office of Counts\n")),
        ("14", format!("id,q\n{numbered}Source: our survey\n")),
        ("14", format!("id,q\n{numbered}Total,12\n")),
        ("14", format!("site,q\n{labelled}Total,12\n")),
        ("\"15-16\"", format!("site,q\n{labelled}\nExported,Monday\nBy,Ann\n")),
        ("15", format!("q\n{single}\nFigures are rounded\n")),
        ("14", format!("q\n{single}* one was late\n")),
    ] {
        assert_settled_by(&format!("skip_rows {rows}"), "column q", text, "no:8 yes:4");
    }
    let scores = create_rows(|index, _| format!("{index},{}", index % 2));
    assert_settled_by("skip_rows 2", "column q", format!("id,q\n,points\n{scores}"), "0:6 1:6");
    assert_settled_by("skip_rows 14", "column q", format!("id,q\n{scores}Sum,1\n"), "0:6 1:6");
    assert_settled_by("skip_rows 14", "column q", format!("id,q\n{scores}Mean,0.5\n"), "0:6 1:6");
    assert_settled_by("skip_rows 14", "column q", format!("id,q\n{scores}Total cases,6\n"), "0:6 1:6");
    assert_settled_by("skip_rows 2", "", "dose\nmg/kg\n5\n10\n5\n5\n", "5:3 10:1");
    assert_counts("", "dose\nrefused\n5\nall\n10\n5\n5\n5\n10\nall\n", "5:4 10:2 all:2 refused:1");
    assert_settled_by("keep lost", "column q", format!("id,q\n{numbered},lost\n"), "lost:1 no:8 yes:4");
    assert_settled_by("skip_rows 2", "count n", "x,n\nkind,cases\na,1\nb,2\n", "a:1 b:2");
    assert_settled_by("skip_rows 4", "wide", "g,a,b\nx,1,2\ny,3,4\nSource: us,,\n", "x.a:1 x.b:2 y.a:3 y.b:4");
}

#[test]
fn a_rare_outcome_at_either_end_is_data() {
    let numbered = create_rows(|index, answer| format!("{},{answer},{}", 1 + index, 30 + index));
    let single = create_rows(|_, answer| answer.into());
    let labelled = create_rows(|index, answer| format!("{},{answer}", ["east", "west"][index % 2]));
    for rare in ["withdrew", "lost to follow-up at week 2", "all", "7"] {
        for text in [
            format!("id,q,age\n0,{rare},41\n{numbered}"),
            format!("id,q,age\n{numbered}13,{rare},\n"),
            format!("id,q,age\n{numbered}\n13,{rare},unknown\n"),
            format!("q\n{rare}\n{single}"),
            format!("q\n{single}{rare}\n"),
            format!("site,q\neast,{rare}\n{labelled}"),
            format!("site,q\n{labelled}north,{rare}\n"),
        ] {
            let counts = read_text("column q", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(counts.dense(&counts.groups[0]).iter().sum::<u64>(), 13);
        }
    }
    assert_counts("count n", "x,n\n0,9\n1,4\n2,2\n3 or more,1\ndied,\n", "0:9 1:4 2:2 3 or more:1 died:0");
}

#[test]
fn skipped_rows_and_repeated_headers_are_found_in_any_block() {
    let (mut text, mut row_count) = (String::from("id,q\n"), 1);
    for _ in 0..3 {
        (0..40_000).for_each(|id| writeln!(text, "{id},{}", ["yes", "no"][id % 2]).unwrap());
        text += "\u{feff}\"id\",q\n";
        row_count += 40_001;
    }
    text += "1,yes\n,Subject to revision\n";
    let footnote = format!("skip_rows {}", row_count + 2);
    assert_settled_by(&footnote, "column q", &text, "no:60000 yes:60001");
    let counts = read_text(&format!("column q {footnote}, 2-3, 40003-70002"), &text).unwrap();
    assert_eq!((summarize(&counts, 0), counts.notes), ("no:44999 yes:45000".into(), vec![Note::RepeatedHeaders(3)]));
    assert_counts("count n", "x,n\na,1\nb,2\nx,n\na,4\n", "a:5 b:2");
    assert_settled_by("keep q", "column q", "site,q\nn,yes\nq,site\nyes,s\n", "s:1 site:1 yes:1");
}

#[test]
fn a_row_number_may_apply_to_one_of_several_files() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["a.csv", "b.csv"].map(|name| directory.path().join(name));
    paths.iter().for_each(|path| std::fs::write(path, "x\nH\nT\n").unwrap());
    for (rows, expected) in [("\"b.csv:3\"", "H:2 T:1"), ("2", "T:2")] {
        let counts = Request::new(&parse_layout(&format!("skip_rows {rows}"))).read(&paths).unwrap();
        assert_eq!(summarize(&counts, 0), expected);
    }
}

#[test]
fn wide_columns_that_may_not_be_counts_are_rejected() {
    let expected = "x.a:13 x.b:21 y.a:30 y.b:9";
    for (name, values) in [
        ("k", [11, 12, 13, 14, 15]),
        ("ward_id", [7, 3, 9, 1, 4]),
        ("Year", [2001, 2001, 2002, 2007, 2007]),
        ("season", [2001, 2002, 2001, 2002, 2003]),
        ("both", [8, 12, 14, 19, 20]),
        ("N", [9, 12, 14, 22, 20]),
    ] {
        let rows = ["x,1,@,7", "x,8,@,4", "x,4,@,10", "y,17,@,2", "y,13,@,7"].iter().zip(values);
        let rows = String::from_iter(rows.map(|(row, value)| row.replace('@', &format!("{value}")) + "\n"));
        let text = format!("g,a,{name},b\n{rows}");
        assert_settled_by(&format!("missing {name}"), "wide", &text, expected);
        assert_counts("wide outcomes a, b", &text, expected);
        assert_eq!(read_text(&format!("wide keep {name}"), &text).unwrap().outcomes.len(), 3);
    }
    assert_counts(
        "wide",
        "g,H,T\nx,2010,1990\ny,2020,1980\nz,2000,2000\n",
        "x.H:2010 x.T:1990 y.H:2020 y.T:1980 z.H:2000 z.T:2000",
    );
    assert_settled_by("missing k", "wide by g", "k,g,a,b\n1,x,13,21\n2,y,30,9\n", expected);
    assert_settled_by("missing Jahr", "wide", "g,Jahr,a,b\nx,2020,13,21\ny,2020,30,9\n", expected);
    assert_settled_by("missing pts", "wide", "g,pts,a,b\nx,90,60,30\n", "x.a:60 x.b:30");
    assert_counts("wide", ",g,a,b\n0,x,13,21\n1,y,30,9\n", expected);
    assert_counts("wide", "g,a,b,c\nx,1980,9,11\ny,1965,20,15\n", "x.a:1980 x.b:9 x.c:11 y.a:1965 y.b:20 y.c:15");
    assert_counts("wide", "g,Y,N\nx,1,20\ny,2,30\nz,3,9\n", "x.N:20 x.Y:1 y.N:30 y.Y:2 z.N:9 z.Y:3");
}

#[test]
fn totals_are_found_in_any_position_and_shape() {
    let expected = "x.a:10 x.b:2 y.a:3 y.b:7";
    assert_settled_by("missing both", "wide", "g,a,b\nboth,13,9\nx,10,2\ny,3,7\n", expected);
    assert_settled_by("missing z", "by g count n", "g,o,n\nx,a,10\nx,b,2\ny,a,3\ny,b,7\nz,a,13\nz,b,9\n", expected);
    assert_settled_by("missing \"All kinds\"", "count n", "o,n\nAll kinds,12\na,10\nb,2\n", "a:10 b:2");
    assert_settled_by("skip_rows 4", "column o count n", "sex,o,n\nf,a,4\nm,a,6\nTotal,a,10\nf,b,2\n", "a:10 b:2");
    assert_counts("count n", "o,n\nred,25\npink,50\nwhite,25\n", "pink:50 red:25 white:25");
}

#[test]
fn a_frequency_table_is_not_read_as_single_draws() {
    assert_settled_by("count cases", "column o", "o,cases\na,10\nb,2\nc,7\n", "a:10 b:2 c:7");
    let text = "sex,o,Freq\nf,a,4\nm,a,6\nf,b,2\nm,b,0\n";
    assert_settled_by("count Freq", "column o", text, "a:10 b:2");
    assert_settled_by("keep Freq", "column o", text, "a:2 b:2");
    assert_counts("column o", "o,count\na,4\na,6\nb,2\n", "a:2 b:1");
}

#[test]
fn the_spellings_of_one_value_are_merged() {
    for (clauses, values, expected) in [
        ("", "1.0|1|+1|-0.0|0|1.00|1,0", "0:2 1:5"),
        ("", "TRUE|True|true|FALSE", "FALSE:1 true:3"),
        ("", "2024-03-01 00:00:00|2024-03-01|2024-03-01T00:00:00.000Z", "2024-03-01:3"),
        (
            "",
            "2024-03-01T09:30:00|2024-03-01 09:30|2024-03-01 09:30:00.5",
            "2024-03-01 09:30:2 2024-03-01 09:30:00.5:1",
        ),
        ("missing 99, \"the\u{301}\"", "99.0|thé|a", "a:1"),
        ("outcomes \"2.0\"", "2|3", "2.0:1 3:1"),
        ("keep 2, \"2.0\"", "2|2.0", "2:1 2.0:1"),
    ] {
        assert_counts(&format!("{clauses} delimiter tab"), format!("x\n{}\n", values.replace('|', "\n")), expected);
    }
    assert_counts("where site = 3", "site,x\n3.0,a\n3,b\n30,b\n", "a:1 b:1");
    assert_settled_by("keep \"2.10\"", "", "x\n2.1\n2.10\n", "2.1:1 2.10:1");
    assert_settled_by("ignore_case", "", "x\n7\n007\n8\n", "7:2 8:1");
    assert_settled_by("ignore_case", "where dose = \"0.5\"", "dose,x\n0.50,a\n5,b\n", "a:1");
}

#[test]
fn markers_of_missing_values_are_rejected_until_settled() {
    for marker in [".", "-", "?", "..", "—", "#SPILL!", "#CALC!", "#WERT!", "n.a."] {
        assert_settled_by(&format!("missing \"{marker}\""), "", format!("x\na\n{marker}\nb\n"), "a:1 b:1");
    }
    assert_counts("", "x\n+\n-\n-\n#1\n", "#1:1 +:1 -:2");
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    for (first, second) in [("\"3 ft", "a 9\" pipe"), ("\"3 ft", "9\""), ("\"", "\"")] {
        let error =
            read_text("column x", format!("id,x,note\n1,a,{first}\n2,b,ok\n3,a,{second}\n4,b,ok\n")).unwrap_err();
        assert!(error.message.starts_with("t, row 2: a quote opens"), "{error}");
    }
    assert!(read_text("column x", "id,x,note\n1,\"a\",\"3 ft\n2,b,9\"\n3,b,ok\n").is_err());
    assert_counts("column x", "x,note\na,\"12 Main St\nLeeds, UK\"\nb,\"Big\" Jim\n", "a:1 b:1");
}

#[test]
fn other_dialects_are_read_or_name_their_option() {
    for text in [
        "\"g\" \"x\"\n\"1\" \"n\" \"a b\"\n\"2\" \"s\" \"c\"\n",
        "g\tx\nann\tn\ta b\nbob\ts\tc\n",
        "\"g\",\"x\"\n\"7\",1,\"a b\"\n\"9\",2,\"c\"\n",
        "\"x\"\n\"1\" \"a b\"\n\"2\" \"c\"\n",
        "sep=:\r\ng:x\r\n1,5:a b\r\n2,5:c\r\n",
    ] {
        assert_counts("column x", text, "a b:1 c:1");
    }
    assert!(read_text("column x", "id,x\n1,2,5\n2,3,5\n").unwrap_err().message.contains("has 3 cells"));
    assert_settled_by("delimiter \",\"", "", "gt\n1|0\n2|1\n", "1|0:1 2|1:1");
    assert_settled_by("delimiter \";\"", "column dose", "dose\n0,5\n1,5\n", "0,5:1 1,5:1");
    let clause = "encoding \"windows-1252\"";
    assert_settled_by(clause, "", b"x\nth\xe9\n\x80\n", "thé:1 €:1");
    assert_settled_by(clause, "column Größe", b"Gr\xf6\xdfe\nS\n", "S:1");
    assert_settled_by(clause, "wide", b"g,th\xe9,b\nx,1,2\n", "x.b:2 x.thé:1");
    assert_counts(clause, "\u{feff}x\nthé\n", "thé:1");
    assert!(read_text("encoding shift_jis", b"x\n\x81\n").unwrap_err().message.contains("not Shift_JIS text"));
}
