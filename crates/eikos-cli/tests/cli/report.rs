//! The report, as a browser shows it. Screenshots are left in `target/tmp`.

use std::process::Command;

use crate::run_eikos;

const OUTPUT_DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

/// The page's document after Chromium has loaded it, and run any script in it.
fn load_in_browser(name: &str, table: &str, options: &[&str]) -> String {
    let (page, profile) = (format!("{OUTPUT_DIRECTORY}/{name}.html"), tempfile::tempdir().unwrap());
    let output = run_eikos(&[&["learn", "-", "--report", &page], options].concat(), table);
    assert!(output.ends_with("[exit 0]\n"), "{output}");
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--window-size=860,1900"]);
    // Chromium will not start as root with its sandbox.
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        browser.arg("--no-sandbox");
    }
    browser
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("--screenshot={OUTPUT_DIRECTORY}/{name}.png"));
    let shown = browser.args(["--dump-dom", &page]).output().expect("install `chromium`, or name it in CHROMIUM");
    assert!(shown.status.success(), "{}", String::from_utf8_lossy(&shown.stderr));
    assert!(std::fs::read(format!("{OUTPUT_DIRECTORY}/{name}.png")).unwrap().starts_with(b"\x89PNG"));
    let document = String::from_utf8(shown.stdout).unwrap();
    assert!(
        ["<script", "<img", "<link", "src=", "href="].iter().all(|foreign| !document.contains(foreign)),
        "{document}"
    );
    document
}

/// What the page's own script prints.
fn run_embedded_script(document: &str) -> String {
    let script = document.split_once("<pre id=\"script\">").unwrap().1.split_once("</pre>").unwrap().0;
    run_eikos(&["run", "-"], &script.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}

#[test]
fn two_outcomes_give_a_curve() {
    let options = ["--count=n", "--ask=w(H) > 1/2", "--ask=w(H) = 0.6", "--given=w(H) <= 0.8"];
    let document = load_in_browser("curve", "side,n\nH,70\nT,30\n", &options);
    assert!(document.contains("Plausibility of each value of w(H)") && document.contains("ruled out by what is given"));
    let finding = "G² = 16.5, one-sided p = 0.000039 (exact binomial)";
    assert!(document.contains(finding) && run_embedded_script(&document).contains(finding), "{document}");
}

#[test]
fn three_outcomes_give_a_triangle_and_names_stay_text() {
    let options = ["--count=n", "--given=w(b) <= 0.35", r#"--ask=w("<script>") > w(b)"#];
    let document = load_in_browser("simplex", "x,n\n<script>,45\nb,33\n</svg>&,22\n", &options);
    assert_eq!(document.matches("</svg>").count(), 2);
    assert!(document.contains("All distributions on three outcomes") && document.contains("&lt;script&gt;"));
    assert!(run_embedded_script(&document).ends_with("[exit 0]\n"));
}

#[test]
fn several_data_sets_give_a_table_and_intervals() {
    let document =
        load_in_browser("each", "who,x\nann,a\nann,b\nbo,a\n", &["--each=who", "--range=w(a)", "--ask=w(a) > 1/2"]);
    assert!(
        document.contains("95% confidence interval") && document.contains("<svg") && document.contains("<td>bo</td>")
    );
    assert_eq!(run_embedded_script(&document).matches("unsettled").count(), 2);
}

#[test]
fn awkward_models_can_be_plotted() {
    let plot = format!("--plot={OUTPUT_DIRECTORY}/awkward.svg");
    let tables = [
        "x,n\na,0\nb,0\n",
        "x,n\na,0\nb,9\n",
        "x,n\na,1e18\nb,1e18\n",
        "x,n\na,0\nb,0\nc,5\n",
        "x,n\na,1e15\nb,1e15\nc,1\n",
    ];
    for table in tables {
        for option in ["--within=1", "--grid=4", "--given=w(a) = w(b)", "--plausibility=entropy", "--range=w(a) - w(a)"]
        {
            let output = run_eikos(&["learn", "-", "--count=n", &plot, option], table);
            assert!(output.ends_with("[exit 0]\n"), "{table} {option}: {output}");
        }
    }
}

#[test]
fn the_data_are_never_overwritten() {
    let path = format!("{OUTPUT_DIRECTORY}/precious.csv");
    std::fs::write(&path, "x\na\nb\n").unwrap();
    assert!(run_eikos(&["learn", &path, "--report", &path], "").contains("is an input"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "x\na\nb\n");
}
