//! Which orders count as stated.

use crate::read_text;

/// The urns in their order, and whether that is stated.
fn sort_urns(clauses: &str, names: &str) -> (String, bool) {
    let rows = String::from_iter(names.split('|').map(|name| format!("{name}\tH\n{name}\tT\n")));
    let counts = read_text(&format!("by u {clauses}"), format!("u\tside\n{rows}")).unwrap();
    (Vec::from_iter(counts.urns.iter().map(|urn| urn.name.as_str())).join("|"), counts.urn_order_hint.is_none())
}

#[test]
fn numbers_and_numbered_labels_state_an_order() {
    for expected in [
        "-2|-1|0|0.5|10",
        "0|0.25mg|0.5mg|10mg",
        "week 2|Week 10",
        "day -7|day 0|day 14",
        "1 day|2 days|14 days",
        "1st|2nd|3rd|11th",
        "<18|18-29|30-64|65+",
        "under 5|5 to 14|15 and over",
        "(-10.5, -1]|(-1, 5]|(5, 20]",
        "2019-12-31|2020-01-02|2020-02-01",
        "2019Q4|2020Q1",
        "09:45|10:15",
        "1. poor|2. fair|10. best",
        "0 none|1 mild|2 severe",
        "1 (never)|2|3 (always)",
        "0,5|1,25|2",
    ] {
        let reversed = Vec::from_iter(expected.rsplit('|')).join("|");
        assert_eq!(sort_urns("", &reversed), (expected.into(), true));
    }
}

#[test]
fn the_alphabet_and_numbers_in_different_units_state_none() {
    for names in [
        "low|medium|high",
        "a|b|c",
        "placebo|5mg|10mg",
        "500mg|1g",
        "2 weeks|1 month",
        "3-day|2-week",
        "31/01/2020|01/02/2020",
        "15.01.2020|01.02.2020",
        "Dec 2019|Jan 2020",
        "11am|1pm",
        "12pm|1pm",
        "2 cats|5 dogs",
        "500|1,250",
    ] {
        assert!(!sort_urns("", names).1, "{names}");
    }
}

#[test]
fn an_explicit_order_wins_and_must_list_every_value() {
    assert_eq!(sort_urns("order U = 10, 7, 2", "2.0|10"), ("10|2".into(), true));
    assert_eq!(sort_urns("order u = low, high ignore_case", "High|Low"), ("Low|High".into(), true));
    for (clauses, expected) in [
        ("order u = a", "t, row 3: the order of the column `u` omits `b`"),
        ("order x = H", "t, row 3: the order of the column `x` omits `T`"),
        ("order u = a, b, a", "the order of `u` is given twice, or lists a value twice"),
        ("order site = n", "the column `site` names no urns or outcomes, so it needs no order"),
    ] {
        let error = read_text(&format!("by u column x {clauses}"), "u,x,site\na,H,n\nb,T,n\n").unwrap_err();
        assert_eq!(error.message, expected);
    }
}

#[test]
fn outcomes_are_ordered_only_by_a_full_list() {
    let is_stated = |clauses, text| read_text(clauses, text).unwrap().outcome_order_hint.is_none();
    assert!(is_stated("outcomes mild, bad", "x\nbad\nmild\n"));
    assert!(!is_stated("outcomes mild", "x\nbad\nmild\n"));
    assert!(!is_stated("wide", "g,mild,bad\na,1,2\n"));
    assert!(!is_stated("successes y trials n", "y,n\n1,2\n"));
    assert!(is_stated("successes y trials n outcomes no, yes", "y,n\n1,2\n"));
}

#[test]
fn each_column_of_the_urns_needs_an_order_and_row_numbers_are_none() {
    let text = "s,t,x\nm,2,a\nf,10,b\nm,10,b\n";
    assert!(read_text("by s, t", text).unwrap().urn_order_hint.unwrap().contains("order s ="));
    let counts = read_text("by s, t order s = m, f", text).unwrap();
    assert_eq!(Vec::from_iter(counts.urns.iter().map(|urn| &urn.name)), ["m_2", "m_10", "f_10"]);
    assert_eq!(counts.urn_order_hint, None);
    assert!(read_text("successes y trials n", "y,n\n1,2\n2,2\n").unwrap().urn_order_hint.is_some());
}
