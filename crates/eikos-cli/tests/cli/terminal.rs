//! The prompt, through a pseudo-terminal.

use std::path::Path;
use std::process::Command;

use rexpect::session::{PtySession, spawn_command};

struct Terminal(PtySession);

impl Terminal {
    fn open(home: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eikos"));
        command.env("HOME", home).env("TERM", "xterm").current_dir(home);
        let mut terminal = Self(spawn_command(command, Some(30_000)).unwrap());
        terminal.0.exp_string("eikos> ").unwrap();
        terminal
    }

    fn send_keys(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Presses keys that end a line, and waits for the answer and then for the editor to read keys again.
    fn send_and_expect(&mut self, keys: &str, answer: &str) {
        self.send_keys(keys);
        for text in [answer, "\x1b[?2004h", "eikos> "] {
            self.0.exp_string(text).unwrap();
        }
    }

    fn exit_prompt(mut self) {
        self.send_keys("\x04");
        self.0.exp_eof().unwrap();
    }
}

#[test]
fn names_complete_and_history_outlives_the_session() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(home.path());
    terminal.send_and_expect("outcomes heads, tails\r", "\n");
    terminal.send_and_expect("obs\t hea\t:3, tai\t\r", "\n");
    terminal.send_and_expect("best\r", "w(heads) = 0.75");
    terminal.send_and_expect("help\r", "save FILE");
    terminal.exit_prompt();

    let mut terminal = Terminal::open(home.path());
    terminal.send_and_expect("\x1b[A\r", "save FILE");
    terminal.exit_prompt();
}

#[test]
fn errors_and_ctrl_c_preserve_the_session() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(home.path());
    terminal.send_and_expect("outcomes a, b\r", "\n");
    terminal.send_and_expect("observe a:3, b\r", "\n");
    terminal.send_and_expect("observe a:5, c\r", "error");
    terminal.send_and_expect("observe a:100\x03", "\n");

    // Nothing is ever written to this pipe, so the job lasts until it is interrupted.
    assert!(Command::new("mkfifo").arg(home.path().join("slow.csv")).status().unwrap().success());
    terminal.send_keys("observe from \"slow.csv\"\r");
    let _writer = std::fs::File::options().write(true).open(home.path().join("slow.csv")).unwrap();
    terminal.send_and_expect("\x03", "interrupted; the model is as it was");

    terminal.send_and_expect("best\r", "w(a) = 0.75");
    terminal.send_and_expect("observe b:2\r", "\n");
    terminal.send_and_expect("undo\r", "undid observe b:2");
    terminal.send_and_expect("save kept.eik\r", "\n");
    terminal.exit_prompt();
    assert_eq!(std::fs::read_to_string(home.path().join("kept.eik")).unwrap(), "outcomes a, b\nobserve a:3, b\nbest\n");
}
