//! A recursive-descent parser. It looks ahead only over a list of names, so its time is linear.

mod call;
mod event;
mod formula;
mod measure;
mod statement;
mod table;
mod term;

use std::str::FromStr;

pub use self::call::FUNCTIONS;
pub use self::measure::MAX_DEGREE;
pub use self::statement::STATEMENTS;
pub use self::term::MAX_EXPONENT;
use eikos_num::execution::checkpoint;
use unicode_normalization::UnicodeNormalization;

use eikos_text::{RESERVED, unescape};

use crate::lex::{self, Kind, Token};
use crate::{Error, ErrorKind, Formula, Name, Outcome, Span, Statement, Term};

/// How deeply brackets and operators may nest. A chain of `and`, `or` or `+` counts once, whatever its length.
pub const MAX_NESTING: usize = 250;

type ParseResult<T> = Result<T, Error>;

/// Parses the statements of the script `source`.
///
/// # Errors
///
/// Returns the first [`Error`], whose kind is [`ErrorKind::Syntax`] or [`ErrorKind::Limit`].
pub fn parse_script(source: &str) -> ParseResult<Vec<Statement>> {
    parse_statements(source).map_err(classify_error)
}

fn classify_error(error: Error) -> Error {
    if error.kind == ErrorKind::Limit { error } else { error.with_kind(ErrorKind::Syntax) }
}

fn parse_statements(source: &str) -> ParseResult<Vec<Statement>> {
    let mut parser = Parser::new(source)?;
    let (mut statements, mut line) = (Vec::new(), 0);
    while parser.next_line()? {
        line += 1;
        if parser.peek() != Kind::End {
            let start = parser.peek_span();
            let kind = parser.parse_statement()?;
            parser.expect_end()?;
            statements.push(Statement { kind, span: parser.span_since(start), line });
        }
    }
    Ok(statements)
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(source: &str) -> ParseResult<Self> {
        Parser::parse_whole(source, Parser::parse_formula).map_err(classify_error)
    }
}

impl FromStr for Term {
    type Err = Error;

    fn from_str(source: &str) -> ParseResult<Self> {
        Parser::parse_whole(source, Parser::parse_term).map_err(classify_error)
    }
}

struct Parser<'s> {
    source: &'s str,
    next_line: usize,
    /// The current line. `position` never passes its last token, which is [`Kind::End`].
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str) -> ParseResult<Self> {
        if u32::try_from(source.len()).is_err() {
            let error = Error::new(Span::default(), "the text is longer than 4 GiB, which is the limit");
            return Err(error.with_kind(ErrorKind::Limit));
        }
        Ok(Self { source, next_line: 0, tokens: Vec::new(), position: 0, depth: 0 })
    }

    /// One item that fills the source, in which a line break is a space.
    fn parse_whole<T>(source: &'s str, item: fn(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let mut parser = Self::new(source)?;
        let mut tokens = Vec::new();
        while parser.next_line()? {
            tokens.pop();
            tokens.append(&mut parser.tokens);
        }
        parser.tokens = tokens;
        let item = item(&mut parser)?;
        parser.expect_end().map(|()| item)
    }

    fn next_line(&mut self) -> ParseResult<bool> {
        checkpoint();
        let has_line = self.next_line <= self.source.len();
        if has_line {
            self.next_line = lex::tokenize_line(self.source, self.next_line, &mut self.tokens)?;
            self.position = 0;
        }
        Ok(has_line)
    }

    fn peek_token(&self, offset: usize) -> Token {
        self.tokens[(self.position + offset).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Kind {
        self.tokens[self.position].kind
    }

    fn peek_span(&self) -> Span {
        self.tokens[self.position].span
    }

    /// From `start` to the end of the last token taken.
    fn span_since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn source_text(&self, span: Span) -> &'s str {
        &self.source[span.range()]
    }

    /// The word `offset` tokens ahead, or nothing if that token is no word.
    fn peek_word(&self, offset: usize) -> &'s str {
        let token = self.peek_token(offset);
        if token.kind == Kind::Word { self.source_text(token.span) } else { "" }
    }

    fn advance(&mut self) -> Span {
        let span = self.peek_span();
        self.position += usize::from(self.peek() != Kind::End);
        span
    }

    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    fn eat(&mut self, symbol: u8) -> bool {
        self.advance_if(self.peek() == Kind::Punctuation(symbol))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.peek_word(0) == word)
    }

    fn expect(&mut self, symbol: u8) -> ParseResult<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.create_expected_error(&format!("`{}`", char::from(symbol)))) }
    }

    fn expect_word(&mut self, word: &str) -> ParseResult<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.create_expected_error(&format!("`{word}`"))) }
    }

    fn expect_equals(&mut self) -> ParseResult<()> {
        let found = self.advance_if(self.peek() == Kind::Relation(crate::Relation::Equal));
        if found { Ok(()) } else { Err(self.create_expected_error("`=`")) }
    }

    fn expect_end(&self) -> ParseResult<()> {
        if self.peek() == Kind::End { Ok(()) } else { Err(self.create_expected_error("the end of the line")) }
    }

    #[cold]
    fn create_expected_error(&self, description: &str) -> Error {
        let found = self.source_text(self.peek_span());
        let error = match self.peek() {
            Kind::End => Error::new(self.peek_span(), format_args!("expected {description}, but the line ends")),
            _ => Error::new(self.peek_span(), format_args!("expected {description}, found `{found}`")),
        };
        let after_name = self.position > 0 && self.tokens[self.position - 1].kind == Kind::Word;
        match self.peek() {
            Kind::Word if RESERVED.contains(&found.to_lowercase().as_str()) && !RESERVED.contains(&found) => {
                error.hint(format_args!("write `{}` in lower case", found.to_lowercase()))
            }
            Kind::Word | Kind::Number | Kind::Punctuation(b'-') if after_name => {
                error.hint("a name with spaces or signs goes in double quotes, and a list needs commas")
            }
            Kind::Punctuation(b'\'') => error.hint("text goes in double quotes"),
            Kind::Punctuation(b'|') => {
                error.hint("`|` starts a condition, as in B(φ | ψ); a disjunction is written `or`")
            }
            _ => error,
        }
    }

    /// Parses one level further down.
    fn parse_nested<T>(&mut self, item: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth == MAX_NESTING {
            return Err(create_nesting_error(self.peek_span()));
        }
        self.depth += 1;
        let item = item(self);
        self.depth -= 1;
        item
    }

    /// One or more items, with commas between.
    fn parse_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> ParseResult<T>) -> ParseResult<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            checkpoint();
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn parse_bracketed<T>(&mut self, item: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        self.expect(b'(')?;
        let item = item(self)?;
        self.expect(b')').map(|()| item)
    }

    /// One of the fixed words in `choices`, in any letter case.
    fn parse_choice<T: Copy>(&mut self, description: &str, choices: &[(&str, T)]) -> ParseResult<T> {
        let spellings = choices.iter().map(|choice| choice.0);
        if self.peek() != Kind::Word {
            return Err(self.create_expected_error(description).choices("", spellings));
        }
        let start = self.advance();
        let suffix = [(b'\'', "'"), (b'*', "*")].into_iter().find(|&(symbol, _)| self.eat(symbol));
        let word = [self.source_text(start), suffix.map_or("", |suffix| suffix.1)].concat();
        let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&word)).map(|choice| choice.1);
        chosen.ok_or_else(|| {
            Error::new(self.span_since(start), format_args!("`{word}` is not {description}")).choices(&word, spellings)
        })
    }

    /// How many tokens the name that starts `from` tokens ahead has: `-1` and `6_months` have two.
    fn measure_name(&self, from: usize) -> Option<usize> {
        let (first, second) = (self.peek_token(from), self.peek_token(from + 1));
        match (first.kind, second.kind) {
            (Kind::Punctuation(b'-'), Kind::Number) | (Kind::Number, Kind::Word)
                if first.span.end == second.span.start =>
            {
                Some(2)
            }
            (Kind::Word | Kind::Number | Kind::Quoted, _) => Some(1),
            _ => None,
        }
    }

    /// In Unicode normalization form C, as the values of tables are.
    fn parse_name(&mut self) -> ParseResult<Name> {
        let name = self.parse_verbatim_name()?;
        Ok(if name.as_str().is_ascii() { name } else { Name::new(&String::from_iter(name.as_str().nfc()), name.span) })
    }

    fn parse_verbatim_name(&mut self) -> ParseResult<Name> {
        let length = self.measure_name(0).ok_or_else(|| self.create_expected_error("a name"))?;
        let first = self.peek_token(0);
        self.position += length;
        let span = self.span_since(first.span);
        let mut chars = self.source_text(span).chars();
        if first.kind != Kind::Quoted {
            return Ok(Name::new(chars.as_str(), span));
        }
        let is_escaped = chars.next() == Some('e') && chars.next().is_some();
        chars.next_back();
        let text = chars.as_str().replace("\"\"", "\"");
        let text = if is_escaped { unescape(&text) } else { Some(text) };
        let error = || Error::new(span, "this text has an invalid escape").hint(r"use \n, \r, \t, \\ or \u{1b}");
        Ok(Name::new(&text.ok_or_else(error)?, span))
    }

    /// How many tokens the outcome that starts here has.
    fn measure_outcome(&self) -> Option<usize> {
        let first = self.measure_name(0)?;
        if self.peek_token(first).kind == Kind::Punctuation(b'.') {
            Some(first + 1 + self.measure_name(first + 1)?)
        } else {
            Some(first)
        }
    }

    fn parse_outcome(&mut self) -> ParseResult<Outcome> {
        let first = self.parse_name()?;
        Ok(if self.eat(b'.') { Outcome { urn: Some(first), name: self.parse_name()? } } else { first.into() })
    }

    fn parse_path(&mut self) -> ParseResult<Name> {
        if self.peek() == Kind::Quoted {
            self.parse_verbatim_name()
        } else {
            Err(self.create_expected_error("a file name in double quotes"))
        }
    }
}

#[cold]
fn create_nesting_error(span: Span) -> Error {
    Error::new(span, format_args!("this nests more than {MAX_NESTING} deep, which is the limit"))
        .with_kind(ErrorKind::Limit)
        .hint("a chain of `and` or `or` needs no brackets, and may be of any length")
}
