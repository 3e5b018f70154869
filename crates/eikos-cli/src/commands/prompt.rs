//! `eikos` alone: the language at a prompt.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use eikos::syntax::{STATEMENTS, Statement, parse_script};
use eikos::{CancellationToken, Interrupted, Reply, Session, files};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use crate::failure::Failure;
use crate::limits::{report_interruption, spawn_thread, start_timer};
use crate::output::Output;
use crate::progress::Progress;

const HELP: &str = "\
Declare   outcomes H, T · outcomes drug: cured, ill · urns from \"f.csv\" column c by g
          worlds simplex · worlds grid 100 · world fair = (1/2, 1/2)
          plausibility uniform | entropy | centre_of_mass | dirichlet (2, 3) | simplicity
          let gap = w(H) - w(T)
Learn     observe H:7, T:3 · observe from \"f.csv\" column c · announce w(H) <= 0.9 · reset
Ask       check B(w(H) > 1/2) · best · strength gap > 0 · fit gap = 0 · range w(H) within 8 · show
Findings  test gap > 0 · strength gap > 0 anytime · level 0.01
Bayes     bayes_factor gap > 0 · prior 1/2 · precision 0.01
Formulas  not, and, or, ->, <-> · K φ · B(φ | ψ, H:3) · [H:3] φ · [ψ] φ
Here      undo · load FILE · save FILE · help · quit";

const COMMANDS: [&str; 5] = ["help", "load", "quit", "save", "undo"];

const KEYWORDS: [&str; 12] = [
    "simplex",
    "grid",
    "uniform",
    "entropy",
    "centre_of_mass",
    "dirichlet",
    "simplicity",
    "within",
    "increasing",
    "decreasing",
    "dominates",
    "constraints",
];

/// A line or a file that was accepted.
struct HistoryEntry {
    text: String,
    /// The session before it, or `None` if it contained only questions.
    before: Option<Session>,
}

/// The session after a job, and each statement of the job with its reply.
type JobResult = (Session, Vec<(Statement, Reply)>);

enum Event {
    /// The job with this id has ended.
    Done(u64, Box<Result<Result<JobResult, eikos::Error>, Interrupted>>),
    CtrlC,
}

struct Prompt {
    session: Session,
    entries: Vec<HistoryEntry>,
    sender: Sender<Event>,
    receiver: Receiver<Event>,
    last_job_id: u64,
    /// The time limit of each line.
    timeout: Option<Duration>,
}

pub fn run(timeout: Option<Duration>, out: &mut Output) -> Result<(), Failure> {
    let (sender, receiver) = mpsc::channel();
    let mut prompt = Prompt { session: Session::new(), entries: Vec::new(), sender, receiver, last_job_id: 0, timeout };
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::<NameCompleter, DefaultHistory>::with_config(config)?;
    let is_interactive = std::io::stdin().is_terminal();
    let history = std::env::home_dir().filter(|_| is_interactive).map(|home| home.join(".eikos_history"));
    if let Some(history) = &history {
        // The file does not exist at the first run, and history is optional.
        let _ = editor.load_history(history);
    }
    if is_interactive {
        let sender = prompt.sender.clone();
        ctrlc::set_handler(move || drop(sender.send(Event::CtrlC)))?;
        eprintln!("Eikos {}. Type `help` for the statements, and Ctrl-D to leave.", env!("CARGO_PKG_VERSION"));
    }
    loop {
        editor.set_helper(Some(NameCompleter(prompt.session.clone())));
        let line = match editor.readline("eikos> ") {
            Ok(line) if !matches!(line.trim(), "quit" | "exit") => line,
            Ok(_) | Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Interrupted) => continue,
            Err(error) => return Err(error.into()),
        };
        if let Some(history) = &history {
            let _ = editor.append_history(history);
        }
        match prompt.execute_line(line.trim(), out).and_then(|()| Ok(out.flush()?)) {
            Err(failure) if is_interactive && !failure.is_closed_pipe() => failure.print_to_stderr(),
            result => result?,
        }
    }
}

impl Prompt {
    fn execute_line(&mut self, line: &str, out: &mut Output) -> Result<(), Failure> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let path = Path::new(rest.trim().trim_matches('"'));
        match word {
            "help" => Ok(writeln!(out, "{HELP}")?),
            "undo" => self.undo(),
            "load" | "save" if rest.is_empty() => Err(Failure::new(format_args!("`{word}` needs a file name"))),
            "load" => self.execute_text(&files::get_display_name(path), files::read_text(path)?, path.parent(), out),
            "save" => self.save(path),
            _ => self.execute_text("input", line.to_owned(), None, out),
        }
    }

    /// Runs `text` on a copy of the session, so that an error, a timeout or Ctrl-C changes nothing.
    ///
    /// The job has its own thread because a blocking read reaches no checkpoint, and must not block the prompt.
    fn execute_text(
        &mut self,
        name: &str,
        text: String,
        base_directory: Option<&Path>,
        out: &mut Output,
    ) -> Result<(), Failure> {
        let locate = |error| Failure::from_source_error(error, name, &text);
        let script = parse_script(&text).map_err(locate)?;
        let (mut session, sender) = (self.session.clone(), self.sender.clone());
        session.settings.base_directory = base_directory.map_or_else(PathBuf::new, Path::to_owned);
        self.receiver.try_iter().for_each(drop);
        self.last_job_id += 1;
        let (job_id, token) = (self.last_job_id, CancellationToken::new());
        let options = start_timer(self.timeout).with_cancellation(token.clone());
        let progress = Progress::for_steps(script.len(), "statements");
        spawn_thread(move || {
            let result = options.run(|| {
                let replies =
                    script.into_iter().map(|statement| session.execute(&statement).map(|reply| (statement, reply)));
                let replies = replies.collect::<Result<Vec<_>, _>>()?;
                Ok((session, replies))
            });
            drop(sender.send(Event::Done(job_id, Box::new(result))));
        })?;
        let result = loop {
            match self.receiver.recv()? {
                Event::Done(finished_id, result) if finished_id == job_id => break *result,
                Event::Done(..) => (),
                Event::CtrlC => {
                    token.cancel();
                    return Err(Failure::new("interrupted; the model is as it was"));
                }
            }
        };
        drop(progress);
        let (session, replies) = match result {
            Ok(result) => result.map_err(locate)?,
            Err(cause) => return Ok(report_interruption(cause, out)?),
        };
        for (statement, reply) in &replies {
            let echo = base_directory.map(|_| &text[statement.span.range()]);
            out.print_reply(&session, reply, statement.line, echo)?;
        }
        let before = std::mem::replace(&mut self.session, session);
        if !replies.is_empty() {
            let has_changed = replies.iter().any(|(_, reply)| reply.answer.is_none());
            self.entries.push(HistoryEntry { text, before: has_changed.then_some(before) });
        }
        Ok(())
    }

    /// Reverts the last change, and drops the questions asked since.
    fn undo(&mut self) -> Result<(), Failure> {
        let last = self.entries.iter().rposition(|entry| entry.before.is_some());
        let last = last.ok_or_else(|| Failure::new("there is nothing to undo"))?;
        if let Some(HistoryEntry { text, before: Some(before) }) = self.entries.drain(last..).next() {
            self.session = before;
            eprintln!("undid {}", eikos_report::abbreviate_statement(text.lines().next().unwrap_or_default()));
        }
        Ok(())
    }

    fn save(&self, path: &Path) -> Result<(), Failure> {
        let script: String = self.entries.iter().flat_map(|entry| [entry.text.trim_end(), "\n"]).collect();
        if path.exists() {
            return Err(Failure::new(format_args!("{} exists", path.display())).hint("`save` makes a new file only"));
        }
        crate::output::write_file(path, &script)
    }
}

/// Completes the words of the language and the names of a session.
struct NameCompleter(Session);

impl Completer for NameCompleter {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..cursor].trim_end_matches(|c: char| c.is_alphanumeric() || "_.\"".contains(c));
        let words: Vec<String> = if before.trim().is_empty() {
            STATEMENTS.iter().chain(&COMMANDS).map(|&word| word.into()).collect()
        } else {
            self.0.list_names().into_iter().chain(KEYWORDS.map(String::from)).collect()
        };
        let prefix = &line[before.len()..cursor];
        Ok((before.len(), words.into_iter().filter(|word| word.starts_with(prefix)).collect()))
    }
}

impl rustyline::hint::Hinter for NameCompleter {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for NameCompleter {}
impl rustyline::validate::Validator for NameCompleter {}
impl rustyline::Helper for NameCompleter {}
