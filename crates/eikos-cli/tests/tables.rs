//! Tables and output files, through the shell.
#![cfg(unix)]

use std::process::Command;

use tempfile::TempDir;

const DRAWS: &str = "side\nH\nT\nH\n";

/// A directory in which `a.csv` and `b.csv` hold [`DRAWS`].
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        ["a.csv", "b.csv"].into_iter().for_each(|name| workspace.write_file(name, DRAWS));
        workspace
    }

    fn write_file(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The exit status, and standard output followed by standard error.
    fn run_shell(&self, line: &str) -> (i32, String) {
        let script = format!("eikos() {{ \"$0\" \"$@\"; }}; {line}");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_eikos")])
            .current_dir(&self.0)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn assert_output(&self, line: &str, expected_status: i32, expected_text: &str) -> String {
        let (status, output) = self.run_shell(line);
        assert!(status == expected_status && output.contains(expected_text), "{line}\nexit {status}\n{output}");
        output
    }
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let workspace = Workspace::new();
    workspace.write_file("rules.html", "H,T,<=\n1,0,0.9\n");
    workspace.write_file("draws.svg", DRAWS);
    workspace.write_file("kept.html", "kept");
    workspace.assert_output("ln -s a.csv link.html && ln b.csv hard.html && chmod a-w kept.html", 0, "");
    for (line, expected) in [
        ("learn --report a.csv b.csv", "a.csv does not end in .html"),
        ("learn b.csv --plot kept.html", "does not end in .svg"),
        ("learn b.csv --report link.html", "links to a file that does not end in .html"),
        ("learn b.csv --report hard.html", "is an input"),
        ("learn draws.svg --plot ./draws.svg", "is an input"),
        ("learn - --plot draws.svg < draws.svg", "is an input"),
        ("learn b.csv --plot /dev/stdin < a.csv", "is an input"),
        ("learn a.csv --plot /dev/stdout >> a.csv", "is an input"),
        ("learn a.csv --given 'constraints \"rules.html\"' --report rules.html", "is an input"),
        ("learn a.csv --report kept.html", "read-only"),
        ("learn a.csv --range 'w(H)' --plot p.svg --plot ./p.svg", "named for two outputs"),
        ("learn absent.csv --report absent/r.html", "cannot write absent/r.html"),
        ("learn a.csv --report .", "it is a directory"),
        ("simulate --truth 1/2,1/2 --plot a.csv", "does not end in .svg"),
    ] {
        workspace.assert_output(&format!("eikos {line}"), 2, expected);
    }
    assert_eq!(
        ["a.csv", "b.csv", "draws.svg", "kept.html"].map(|name| workspace.read_file(name)),
        [DRAWS, DRAWS, DRAWS, "kept"]
    );
    assert_eq!(workspace.0.path().read_dir().unwrap().count(), 7);
}

#[test]
fn a_stream_is_appended_to() {
    let workspace = Workspace::new();
    for redirection in ["/dev/stdout >> log", "- >> log", "/dev/fd/3 3>> log", "/dev/stdout | cat >> log"] {
        workspace.write_file("log", "earlier\n");
        workspace.assert_output(&format!("eikos learn a.csv --plot {redirection}"), 0, "");
        assert!(workspace.read_file("log").starts_with("earlier\n<svg"), "{redirection}");
    }
    workspace.assert_output("eikos learn a.csv --plot /dev/stdout > log", 0, "");
    let log = workspace.read_file("log");
    assert!(log.starts_with("<svg") && log.split_once("</svg>").unwrap().1.contains("3 observations"), "{log}");
}

#[test]
fn a_trend_needs_an_order_and_shows_it() {
    let workspace = Workspace::new();
    workspace.write_file("t.csv", "load,y,n\nlight,3,50\n\"heavy, wet\",44,50\nnormal,20,50\n");
    let line = "eikos learn t.csv --successes y --trials n --ask 'increasing(w(*.yes))'";
    workspace.assert_output(line, 2, "--order load=");
    let output = workspace.assert_output(&format!("{line} --order 'load=light,normal,\"heavy, wet\"'"), 0, "supported");
    assert!(output.contains("The order used is `light`, `normal`, `heavy, wet`."), "{output}");
}

#[test]
fn the_option_in_a_hint_works_as_it_is_printed() {
    let workspace = Workspace::new();
    workspace.write_file("t.csv", "side\nH\nT\nH\n\nIt's a draft\n");
    workspace.write_file("u.csv", "side\nH\n-\n");
    for (files, option_index, expected) in
        [("t.csv", 0, 3), ("a.csv t.csv", 0, 6), ("t.csv", 1, 4), ("u.csv a.csv", 0, 4)]
    {
        let output = workspace.assert_output(&format!("eikos learn {files}"), 2, "help: ");
        let option = output.split_once("help: ").unwrap().1.split('`').nth(1 + 2 * option_index).unwrap();
        workspace.assert_output(&format!("eikos learn {files} {option}"), 0, &format!("{expected} observations"));
    }
}

#[test]
fn every_name_survives_every_output() {
    let workspace = Workspace::new();
    workspace.write_file("t.csv", "g,x\na.b,c\na,b.c\na,b.c\n\"two\nlines\",\u{fffe}\n");
    let json = workspace.assert_output("eikos learn t.csv --by g --json --report r.html --plot p.svg", 0, "counts");
    let counts = serde_json::from_str::<serde_json::Value>(json.lines().next().unwrap()).unwrap()["counts"].take();
    assert_eq!(counts.as_object().unwrap().len(), 9);
    assert_eq!([&counts[r#""a.b"."c""#], &counts[r#""a"."b.c""#], &counts["a.c"]], [1, 2, 0]);
    assert!(!workspace.read_file("p.svg").contains('\u{fffe}'));
    let report = workspace.read_file("r.html");
    let script = report.split_once("<pre id=\"script\">").unwrap().1.split_once("</pre>").unwrap().0;
    workspace.write_file("r.eik", &script.replace("&quot;", "\""));
    workspace.assert_output("eikos run r.eik --json", 0, r#""two\nlines.c""#);

    workspace.write_file("u.csv", "x\n-inf\n=1\n'=1\n-2\n");
    let csv = workspace.assert_output("eikos learn u.csv --csv", 0, "");
    for name in ["'-inf", "'=1", "''=1", "-2"] {
        assert!(csv.contains(&format!("\nweight,{name},")), "{name}\n{csv}");
    }
}
