//! The language of Eikos: syntax trees with spans, a parser, and a printer whose output parses to the same tree.
//!
//! ```
//! use eikos_syntax::{Formula, parse_script};
//!
//! let formula: Formula = "[H:3] B w(H) ≥ 0.5 ∧ ¬K(w(H) = 1)".parse()?;
//! assert_eq!(formula.to_string(), "[H:3] B(w(H) >= 1/2) and not K(w(H) = 1)");
//!
//! let script = parse_script("outcomes H, T  # a coin\n\nobserve H:3, T")?;
//! assert_eq!((script[1].line, script[1].to_string().as_str()), (3, "observe H:3, T"));
//! # Ok::<(), eikos_syntax::Error>(())
//! ```
//!
//! This crate knows no model: whether a name is an outcome, a world or a state is settled where it is used.

mod event;
mod formula;
mod lex;
mod outcome;
mod parse;
mod print;
mod statement;
mod table;
mod term;

pub use eikos_keywords::{Axiom, Conditioning, IntervalOrder, Relation, Rule, Trend};
pub use eikos_num::Rational;
pub use eikos_text::{Error, ErrorKind, Layout, Name, Span, find_closest_match, format_list, needs_escape, numeral};
pub use event::{Event, EventKind, VariablePair};
pub use formula::{Association, Condition, Draw, Formula, FormulaKind};
pub use outcome::Outcome;
pub use parse::{FUNCTIONS, MAX_DEGREE, MAX_EXPONENT, MAX_NESTING, STATEMENTS, parse_script};
pub use statement::{
    Atom, Definition, Entries, Plausibility, Statement, StatementKind, Value, VariableDeclaration, Worlds,
};
pub use table::Table;
pub use term::{Operator, Term, TermKind};
