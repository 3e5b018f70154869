//! The `.cl` and `.clq` files of InfOCF and the CLKR repository.
//!
//! ```text
//! signature
//!   b, f, p
//! conditionals
//! birds {
//!   (f | b),       // `!`, `,` and `;` are not, and, or, tightest first
//!   (b, !f | p)
//! }
//! ```

use std::fmt::Display;
use std::ops::Range;

use crate::{Base, Conditional, Formula};

/// The maximum number of brackets and negations around an atom.
pub const MAX_NESTING: usize = 500;

/// The maximum number of atoms over all bases of a file, each of which has a copy of the signature.
pub const MAX_TOTAL_ATOMS: usize = 10_000_000;

/// A syntax error in a `.cl` or `.clq` text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// The cause, and how to fix it.
    pub message: String,
    /// The line number, from 1.
    pub line: usize,
    /// The byte range of the error.
    pub span: Range<usize>,
}

/// Parses the knowledge bases of `text`: one for each `conditionals` block, with the block's name. The list is not
/// empty.
///
/// # Errors
///
/// Returns the first syntax error, atom outside the signature, or base that exceeds the size limits.
pub fn read_bases(text: &str) -> Result<Vec<(String, Base)>, Error> {
    let (mut parser, mut signature) = (Parser::new(text)?, Base::new());
    for (name, span) in parser.parse_signature()? {
        signature.atom(name).map_err(|error| parser.error_at(span, error))?;
    }
    let (mut bases, mut atom_count) = (Vec::new(), 0);
    for block in parser.parse_blocks(&signature)? {
        atom_count += signature.atoms().len();
        if atom_count > MAX_TOTAL_ATOMS {
            let message = format!("the blocks of a file may have at most {MAX_TOTAL_ATOMS} atoms in total");
            return Err(parser.error_at(block.header_span, message));
        }
        let mut base = signature.clone();
        for (conditional, span) in block.conditionals {
            base.push(conditional).map_err(|error| parser.error_at(span, error))?;
        }
        bases.push((block.name, base));
    }
    Ok(bases)
}

/// Parses the first knowledge base of `text`.
///
/// # Errors
///
/// The same as [`read_bases`].
pub fn read_base(text: &str) -> Result<Base, Error> {
    Ok(read_bases(text)?.swap_remove(0).1)
}

/// Parses queries over the signature of `base`, each with its byte range in `text`.
///
/// `text` is a list of conditionals, either bare or in blocks like those of a base.
///
/// # Errors
///
/// Returns the first syntax error, or atom outside the signature.
pub fn read_queries(text: &str, base: &Base) -> Result<Vec<(Conditional, Range<usize>)>, Error> {
    let mut parser = Parser::new(text)?;
    if parser.token.eq_ignore_ascii_case("signature") {
        parser.parse_signature()?;
    }
    if !parser.is_at_name() {
        return parser.parse_list(base, "");
    }
    Ok(parser.parse_blocks(base)?.into_iter().flat_map(|block| block.conditionals).collect())
}

/// Parses one conditional over the signature of `base`. Its outer brackets are optional.
///
/// # Errors
///
/// The same as [`read_queries`].
pub fn read_conditional(text: &str, base: &Base) -> Result<Conditional, Error> {
    let attempt = |bracketed| {
        let mut parser = Parser::new(text)?;
        let conditional = if bracketed { parser.parse_conditional(base)?.0 } else { parser.parse_sides(base)? };
        parser.expect("", "the end of the query").map(|()| conditional)
    };
    // If both parses fail, the error of the one that got further is the more relevant.
    attempt(true).or_else(|first| {
        attempt(false).map_err(|second| if second.span.start > first.span.start { second } else { first })
    })
}

/// `conditionals NAME { … }` or `queries NAME { … }`.
struct Block {
    name: String,
    header_span: Range<usize>,
    conditionals: Vec<(Conditional, Range<usize>)>,
}

#[derive(Clone)]
struct Parser<'a> {
    text: &'a str,
    /// The next token, which is empty at the end.
    token: &'a str,
    start: usize,
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self, Error> {
        let mut parser = Self { text, token: "", start: 0 };
        parser.advance().map(|_| parser)
    }

    fn span(&self) -> Range<usize> {
        self.start..self.start + self.token.len()
    }

    fn error_at(&self, span: Range<usize>, message: impl Display) -> Error {
        Error { message: message.to_string(), line: 1 + self.text[..span.start].matches('\n').count(), span }
    }

    fn unexpected_token_error(&self, expected: &str) -> Error {
        let actual = if self.token.is_empty() { "the end of the text".into() } else { format!("`{}`", self.token) };
        let operators = matches!(self.token, "&" | "~" | "¬" | "∧" | "∨" | "-" | "and" | "or");
        let hint = if operators { "; not, and, or are written `!`, `,` and `;`" } else { "" };
        self.error_at(self.span(), format!("expected {expected}, found {actual}{hint}"))
    }

    /// Consumes the current token, and returns it with its span.
    fn advance(&mut self) -> Result<(&'a str, Range<usize>), Error> {
        let consumed = (self.token, self.span());
        let mut rest = &self.text[consumed.1.end..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.start = self.text.len() - rest.len();
            if rest.starts_with("//") {
                rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let unclosed =
                    || self.error_at(self.start..self.start + 2, "this comment never ends; close it with `*/`");
                rest = comment.split_once("*/").ok_or_else(unclosed)?.1;
            } else {
                break;
            }
        }
        self.token = match rest.chars().next() {
            Some(first) if first != '-' && is_name_character(first) => {
                &rest[..rest.find(|c| !is_name_character(c)).unwrap_or(rest.len())]
            }
            first => &rest[..first.map_or(0, char::len_utf8)],
        };
        Ok(consumed)
    }

    fn is_at_name(&self) -> bool {
        self.token != "-" && self.token.starts_with(is_name_character)
    }

    fn accept(&mut self, token: &str) -> Result<bool, Error> {
        if self.token.eq_ignore_ascii_case(token) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, token: &str, expected: &str) -> Result<(), Error> {
        if self.accept(token)? { Ok(()) } else { Err(self.unexpected_token_error(expected)) }
    }

    fn parse_signature(&mut self) -> Result<Vec<(&'a str, Range<usize>)>, Error> {
        self.expect("signature", "`signature` and the atoms (a comment starts with `//`)")?;
        let mut atoms = Vec::new();
        while !self.is_at_block_header() {
            if matches!(self.token, "Top" | "Bottom") {
                return Err(
                    self.error_at(self.span(), format!("`{}` is a constant; give the atom another name", self.token))
                );
            } else if !self.is_at_name() {
                return Err(self.unexpected_token_error("an atom or `conditionals`"));
            }
            atoms.push(self.advance()?);
            self.accept(",")?;
        }
        Ok(atoms)
    }

    /// `queries` is also a valid atom, so it starts a block only if a name and `{` follow with no other keyword
    /// between.
    fn is_at_block_header(&self) -> bool {
        let is_keyword = |token: &str| ["conditionals", "queries"].iter().any(|word| token.eq_ignore_ascii_case(word));
        if !self.token.eq_ignore_ascii_case("queries") {
            return is_keyword(self.token);
        }
        let mut lookahead = self.clone();
        let mut token_count = 0;
        while lookahead.advance().is_ok() && (lookahead.is_at_name() || lookahead.token == ".") {
            // A block may itself be named `queries`.
            let is_block_name = token_count == 0 && lookahead.token.eq_ignore_ascii_case("queries");
            if is_keyword(lookahead.token) && !is_block_name {
                return false;
            }
            token_count += 1;
        }
        lookahead.token == "{"
    }

    /// Parses one or more blocks, up to the end of the text.
    fn parse_blocks(&mut self, base: &Base) -> Result<Vec<Block>, Error> {
        let mut blocks = vec![self.parse_block(base)?];
        while self.is_at_block_header() {
            blocks.push(self.parse_block(base)?);
        }
        self.expect("", "`conditionals` or the end of the text")?;
        Ok(blocks)
    }

    fn parse_block(&mut self, base: &Base) -> Result<Block, Error> {
        let (header_span, mut name) = (self.span(), String::new());
        if !self.accept("queries")? {
            self.expect("conditionals", "a conditional `(B|A)`, or `conditionals`")?;
        }
        while self.is_at_name() || self.token == "." {
            name += self.advance()?.0;
        }
        self.expect("{", "`{`")?;
        Ok(Block { name, header_span, conditionals: self.parse_list(base, "}")? })
    }

    fn parse_list(&mut self, base: &Base, terminator: &str) -> Result<Vec<(Conditional, Range<usize>)>, Error> {
        let mut conditionals = Vec::new();
        while !self.accept(terminator)? {
            if self.token.is_empty() {
                return Err(self.unexpected_token_error("`}`"));
            }
            conditionals.push(self.parse_conditional(base)?);
            let _ = self.accept(",")? || self.accept(";")?;
        }
        Ok(conditionals)
    }

    fn parse_conditional(&mut self, base: &Base) -> Result<(Conditional, Range<usize>), Error> {
        let start = self.start;
        self.expect("(", "a conditional `(B|A)`")?;
        let conditional = self.parse_sides(base)?;
        let end = self.span().end;
        self.expect(")", "`)`").map(|()| (conditional, start..end))
    }

    fn parse_sides(&mut self, base: &Base) -> Result<Conditional, Error> {
        let consequent = self.parse_formula(base, 0)?;
        self.expect("|", "`|` and a condition, which may be `Top`")?;
        Ok(Conditional::new(consequent, self.parse_formula(base, 0)?))
    }

    fn parse_formula(&mut self, base: &Base, depth: usize) -> Result<Formula, Error> {
        let join_operands = |parts, join: fn(_) -> _| <[_; 1]>::try_from(parts).map_or_else(join, |[only]| only);
        let (mut alternatives, mut conjuncts) = (Vec::new(), Vec::new());
        loop {
            conjuncts.push(self.parse_operand(base, depth)?);
            if !self.accept(",")? {
                alternatives.push(join_operands(std::mem::take(&mut conjuncts), Formula::And));
                if !self.accept(";")? {
                    return Ok(join_operands(alternatives, Formula::Or));
                }
            }
        }
    }

    fn parse_operand(&mut self, base: &Base, depth: usize) -> Result<Formula, Error> {
        if depth > MAX_NESTING {
            Err(self.error_at(self.span(), format!("formulas may be nested at most {MAX_NESTING} deep")))
        } else if self.accept("!")? {
            Ok(!self.parse_operand(base, depth + 1)?)
        } else if self.accept("(")? {
            let inner = self.parse_formula(base, depth + 1)?;
            self.expect(")", "`)`").map(|()| inner)
        } else if self.is_at_name() {
            self.parse_atom(base)
        } else {
            Err(self.unexpected_token_error("an atom, `!` or `(`"))
        }
    }

    fn parse_atom(&mut self, base: &Base) -> Result<Formula, Error> {
        match self.advance()? {
            ("Top", _) => Ok(Formula::Constant(true)),
            ("Bottom", _) => Ok(Formula::Constant(false)),
            (name, span) => base.find_atom(name).map(Formula::Atom).ok_or_else(|| {
                let mut known = base.atoms().iter().map(String::as_str).chain(["Top", "Bottom"]);
                let hint = match known.find(|other| other.to_lowercase() == name.to_lowercase()) {
                    Some(similar) => format!("did you mean `{similar}`?"),
                    None => "add it under `signature`".into(),
                };
                self.error_at(span, format!("the atom `{name}` is not in the base's signature; {hint}"))
            }),
        }
    }
}
