//! Tables in scripts.

use eikos::table::Note as TableNote;
use eikos::{Error, Note, Reply, Session};
use tempfile::TempDir;

const DOSES: &str = "dose,grade,n\nlow,mild,30\nlow,bad,3\nmid,mild,21\nmid,bad,14\nhigh,mild,2\nhigh,bad,33\n";

/// The reply to the last statement of `script`, in which `t.csv` holds `table`.
fn run_with_table(table: &str, script: &str) -> Result<Reply, Error> {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("t.csv");
    std::fs::write(&path, table).unwrap();
    let mut session = Session::new();
    session.settings.data = Some(path);
    eikos::syntax::parse_script(script)?.iter().try_fold(Reply::default(), |_, statement| session.execute(statement))
}

fn ask_doses(clauses: &str, formula: &str) -> Result<Reply, Error> {
    let table = format!("from \"t.csv\" by dose count n {clauses}");
    run_with_table(DOSES, &format!("urns {table}\nobserve {table}\nassert B({formula})"))
}

#[test]
fn shorthands_that_depend_on_order_need_a_stated_one() {
    for (formula, clause, order) in [
        ("increasing(w(*.bad))", "order dose = low, mid, high", &["low", "mid", "high"][..]),
        ("dominates(high, low)", "order grade = mild, bad", &["mild", "bad"]),
        ("decreasing(w(low.*))", "outcomes mild, bad", &["mild", "bad"]),
    ] {
        assert!(ask_doses("", formula).unwrap_err().hint.unwrap().contains("`order "), "{formula}");
        let reply = ask_doses(clause, formula).unwrap();
        assert!(format!("{:?}", reply.answer).contains("True"), "{formula}: {reply:?}");
        assert_eq!(reply.notes, [Note::Table(TableNote::Order(order.iter().map(|&name| name.into()).collect()))]);
    }
}

#[test]
fn other_shorthands_and_declared_urns_need_no_order() {
    for formula in ["not equal(w(*.bad))", "increasing(w(low.bad), w(mid.bad), w(high.bad))"] {
        assert_eq!(ask_doses("", formula).unwrap().notes, []);
    }
    let urns = ["low", "mid", "high"].map(|urn| format!("outcomes {urn}: mild, bad\n")).concat();
    let script = urns + "observe from \"t.csv\" by dose count n\ncheck B(increasing(w(*.bad)))";
    assert!(format!("{:?}", run_with_table(DOSES, &script).unwrap().answer).contains("True"));
}

#[test]
fn a_table_may_spell_declared_outcomes_in_another_way() {
    let script = "outcomes 0, 1, \"the\u{301}\"\nobserve from \"t.csv\"\ncheck B(w(1) = 1/2 and w(thé) = 1/4)";
    let reply = run_with_table("won\n1.0\n-0.0\n1\nthé\n", script).unwrap();
    assert!(format!("{:?}", reply.answer).contains("True"), "{reply:?}");
}

#[test]
fn constraints_may_be_in_a_workbook() {
    let (directory, mut book) = (TempDir::new().unwrap(), rust_xlsxwriter::Workbook::new());
    let path = directory.path().join("t.XLSX");
    book.add_worksheet().write_row(0, 0, ["H", "T", "<="]).unwrap().write_row(1, 0, [1.0, -1.0, 0.1]).unwrap();
    book.save(&path).unwrap();
    let mut session = Session::new();
    session.run(&format!("outcomes H, T \n announce constraints \"{}\"", path.display())).unwrap();
    let verdicts = ["w(H) <= 0.55", "w(H) < 0.55"].map(|text| session.ask(&text.parse().unwrap()).unwrap().answer);
    assert_eq!(verdicts.map(|answer| format!("{answer:?}").contains("Known")), [true, false]);
}
