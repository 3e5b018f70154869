//! The tokens of one line.

use eikos_text::measure_word;
use unicode_ident::is_xid_start;

use crate::{Error, Relation, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Quoted,
    Relation(Relation),
    /// One of `()[]{},:.|@+-*/^'`.
    Punctuation(u8),
    Not,
    And,
    Or,
    Implies,
    Iff,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// Replaces `tokens` with those of the line that starts at byte `offset`, the last being [`Kind::End`], and returns the start
/// of the next line. The source must be shorter than 4 GiB.
pub(crate) fn tokenize_line(source: &str, mut offset: usize, tokens: &mut Vec<Token>) -> Result<usize, Error> {
    tokens.clear();
    loop {
        let rest = &source[offset..];
        let span = |length: usize| Span { start: offset as u32, end: (offset + length) as u32 };
        let follows_name = || {
            let is_name = |kind| matches!(kind, Kind::Word | Kind::Quoted | Kind::Number | Kind::Punctuation(b'*'));
            tokens.last().is_some_and(|last| last.span.end as usize == offset && is_name(last.kind))
        };
        let (kind, length) = match rest.as_bytes() {
            [b' ' | b'\t', ..] => {
                offset += 1;
                continue;
            }
            [] | [b'#' | b'\n' | b'\r', ..] => {
                let end = tokens.last().map_or(offset as u32, |last| last.span.end);
                tokens.push(Token { kind: Kind::End, span: Span { start: end, end } });
                let line_end = rest.find(['\n', '\r']).unwrap_or(rest.len());
                return Ok(offset + line_end + if rest[line_end..].starts_with("\r\n") { 2 } else { 1 });
            }
            [b'0'..=b'9', ..] => (Kind::Number, measure_number(rest.as_bytes())),
            [b'.', b'0'..=b'9', ..] if !follows_name() => (Kind::Number, measure_number(rest.as_bytes())),
            [b'e', b'"', ..] if let Some(length) = measure_quoted(&rest[1..]) => (Kind::Quoted, 1 + length),
            [b'<', b'-', b'>', ..] => (Kind::Iff, 3),
            [b'-', b'>', ..] => (Kind::Implies, 2),
            [b'<', b'=', ..] => (Kind::Relation(Relation::LessOrEqual), 2),
            [b'>', b'=', ..] => (Kind::Relation(Relation::GreaterOrEqual), 2),
            [b'!', b'=', ..] => (Kind::Relation(Relation::NotEqual), 2),
            [b'=', b'=', ..] => (Kind::Relation(Relation::Equal), 2),
            [b'<', ..] => (Kind::Relation(Relation::Less), 1),
            [b'>', ..] => (Kind::Relation(Relation::Greater), 1),
            [b'=', ..] => (Kind::Relation(Relation::Equal), 1),
            [symbol @ (b'\''..=b'/' | b'[' | b']' | b'{' | b'}' | b':' | b'|' | b'@' | b'^'), ..] => {
                (Kind::Punctuation(*symbol), 1)
            }
            _ => match rest.chars().next().unwrap_or(' ') {
                first if first == '_' || is_xid_start(first) => (Kind::Word, measure_word(rest)),
                '"' | '“' => match measure_quoted(rest) {
                    Some(length) => (Kind::Quoted, length),
                    None => {
                        return Err(Error::new(span(1), "this quote is never closed").hint("end the text with `\"`"));
                    }
                },
                space if space.is_whitespace() || space == '\u{feff}' => {
                    offset += space.len_utf8();
                    continue;
                }
                other => (
                    classify_symbol(other).ok_or_else(|| create_character_error(other, span(other.len_utf8())))?,
                    other.len_utf8(),
                ),
            },
        };
        tokens.push(Token { kind, span: span(length) });
        offset += length;
    }
}

fn measure_number(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = digits(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

/// The length of quoted text, in which `""` stands for a quote, so that a backslash in a path is itself.
fn measure_quoted(text: &str) -> Option<usize> {
    let mut chars = text.char_indices().take_while(|&(_, c)| c != '\n' && c != '\r').peekable();
    let closing = if chars.next()?.1 == '"' { '"' } else { '”' };
    loop {
        let (offset, c) = chars.next()?;
        if c == closing && chars.next_if(|&(_, next)| next == '"').is_none() {
            return Some(offset + c.len_utf8());
        }
    }
}

fn classify_symbol(c: char) -> Option<Kind> {
    Some(match c {
        '¬' => Kind::Not,
        '∧' => Kind::And,
        '∨' => Kind::Or,
        '→' => Kind::Implies,
        '↔' => Kind::Iff,
        '≤' => Kind::Relation(Relation::LessOrEqual),
        '≥' => Kind::Relation(Relation::GreaterOrEqual),
        '≠' => Kind::Relation(Relation::NotEqual),
        '−' => Kind::Punctuation(b'-'),
        '×' => Kind::Punctuation(b'*'),
        '′' | '’' => Kind::Punctuation(b'\''),
        _ => return None,
    })
}

fn create_character_error(c: char, span: Span) -> Error {
    Error::new(span, format_args!("`{}` has no meaning here", c.escape_debug())).hint(match c {
        '&' => "write `and`",
        '!' | '~' => "write `not`",
        '%' => "write a percentage as a fraction, such as 5/100",
        ';' => "put each statement on a line of its own, and commas between the items of a list",
        _ => "a name that holds such a character goes in double quotes",
    })
}
