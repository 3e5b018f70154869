//! Tokens. A word is anything between separators, so `0`, `>=7.5` and `Asy/Patchy` are names.

use std::fmt::Display;
use std::ops::Range;

use super::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    /// One of `{ } ( ) , ; |`.
    Punctuation(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without the quotes.
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

impl Token<'_> {
    pub fn is_punctuation(&self, punctuation: u8) -> bool {
        self.kind == Kind::Punctuation(punctuation)
    }

    pub fn is_keyword(&self, keyword: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    offset: usize,
}

fn is_punctuation_byte(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b'(' | b')' | b',' | b';' | b'|')
}

/// Returns the length of the word at the start of `bytes`.
pub(super) fn word_length(bytes: &[u8]) -> usize {
    let ends = |i: &usize| match bytes[*i] {
        b'/' => matches!(bytes.get(i + 1), Some(b'/' | b'*')),
        0xc2 => bytes.get(i + 1) == Some(&0xa0),
        byte => byte <= b' ' || is_punctuation_byte(byte),
    };
    (0..bytes.len()).find(ends).unwrap_or(bytes.len())
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// Returns the length, including both quotes, of the quoted name at the start of `text`. It must end on the same line.
fn quoted_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('"')?;
    inside.find(['"', '\n', '\r']).filter(|&end| inside.as_bytes()[end] == b'"').map(|end| end + 2)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: text.len() - text.trim_start_matches('\u{feff}').len() }
    }

    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Error {
        Error::new(self.text, span, message)
    }

    pub fn unexpected_token_error(&self, token: Token, expected: &str) -> Error {
        let actual = if token.kind == Kind::End { "the end of the file".into() } else { format!("`{}`", token.text) };
        self.error_at(token.span(), format!("expected {expected}, found {actual}"))
    }

    #[inline]
    pub fn next_token(&mut self) -> Result<Token<'a>, Error> {
        loop {
            let (start, rest) = (self.offset, &self.text.as_bytes()[self.offset..]);
            let (kind, length) = match *rest {
                [] => (Some(Kind::End), 0),
                [byte, ..] if byte <= b' ' => (None, 1),
                // A no-break space, as in text copied from a web page.
                [0xc2, 0xa0, ..] => (None, 2),
                [byte, ..] if is_punctuation_byte(byte) => (Some(Kind::Punctuation(byte)), 1),
                [b'/', b'/', ..] => (None, line_length(&self.text[start..])),
                [b'/', b'*', ..] => {
                    let unclosed = || self.error_at(start..start + 2, "this comment never ends; close it with `*/`");
                    (None, self.text[start + 2..].find("*/").ok_or_else(unclosed)? + 4)
                }
                [b'"', ..] if quoted_length(&self.text[start..]).is_some() => {
                    (Some(Kind::Quoted), quoted_length(&self.text[start..]).unwrap_or(2))
                }
                _ => (Some(Kind::Word), word_length(rest)),
            };
            self.offset += length;
            if let Some(kind) = kind {
                let quote = usize::from(kind == Kind::Quoted);
                return Ok(Token {
                    kind,
                    text: &self.text[start + quote..self.offset - quote],
                    start,
                    end: self.offset,
                });
            }
        }
    }

    /// Fills `tokens` up to the next `punctuation`, and returns that token. An earlier brace or semicolon is an error.
    pub fn read_until(&mut self, punctuation: u8, tokens: &mut Vec<Token<'a>>) -> Result<Token<'a>, Error> {
        tokens.clear();
        loop {
            let token = self.next_token()?;
            match token.kind {
                _ if token.is_punctuation(punctuation) => return Ok(token),
                Kind::End | Kind::Punctuation(b'{' | b'}' | b';') => {
                    return Err(self.unexpected_token_error(token, &format!("`{}`", char::from(punctuation))));
                }
                _ => tokens.push(token),
            }
        }
    }

    /// Returns the first token of the next entry of a block, or `None` at its closing brace. Properties are skipped.
    pub fn next_entry(&mut self) -> Result<Option<Token<'a>>, Error> {
        loop {
            let token = self.next_token()?;
            match token.kind {
                Kind::Punctuation(b'}') => return Ok(None),
                Kind::Punctuation(b';') => {}
                Kind::End => return Err(self.unexpected_token_error(token, "`}`")),
                _ if token.is_keyword("property") => self.skip_property(token)?,
                _ => return Ok(Some(token)),
            }
        }
    }

    /// A property is free text up to a semicolon, so `//` in it starts no comment.
    fn skip_property(&mut self, keyword: Token) -> Result<(), Error> {
        loop {
            let unended = || self.error_at(keyword.span(), "this property never ends; close it with `;`");
            self.offset += self.text[self.offset..].find([';', '"']).ok_or_else(unended)?;
            if self.text[self.offset..].starts_with(';') {
                return Ok(());
            }
            self.offset += quoted_length(&self.text[self.offset..]).unwrap_or(1);
        }
    }

    /// Fills `names` from `tokens`, a list that should have `count` names. Commas are optional, but if they divide it
    /// into `count` parts, each part is one name, including its spaces and brackets.
    pub fn split_names(&self, tokens: &[Token<'a>], count: usize, names: &mut Vec<Token<'a>>) {
        names.clear();
        names.extend(tokens.split(|token| token.is_punctuation(b',')).filter_map(|part| match *part {
            [] => None,
            [name] => Some(name),
            [first, .., last] => Some(Token { text: &self.text[first.start..last.end], end: last.end, ..first }),
        }));
        if names.len() != count {
            names.clear();
            names.extend(tokens.iter().filter(|token| token.is_name()));
        }
    }
}
