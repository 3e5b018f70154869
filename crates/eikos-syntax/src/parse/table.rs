//! The clauses that say how to read a table.

use super::{ParseResult, Parser};
use crate::lex::Kind;
use crate::{Error, Layout, Name, Table};

type Clause = fn(&mut Parser, &mut Layout) -> ParseResult<()>;

const CLAUSES: &[(&str, Clause)] = &[
    ("sheet", |parser, layout| parser.parse_name().map(|name| layout.sheet = Some(name))),
    ("column", |parser, layout| parser.parse_list(Parser::parse_name).map(|names| layout.column = names)),
    ("by", |parser, layout| parser.parse_list(Parser::parse_name).map(|names| layout.by = names)),
    ("count", |parser, layout| parser.parse_name().map(|name| layout.count = Some(name))),
    ("successes", |parser, layout| {
        let successes = parser.parse_name()?;
        parser.expect_word("trials")?;
        parser.parse_name().map(|trials| layout.binomial = Some((successes, trials)))
    }),
    ("wide", |_, layout| set_flag(&mut layout.wide)),
    ("cluster", |parser, layout| parser.parse_name().map(|name| layout.cluster = Some(name))),
    ("independent", |_, layout| set_flag(&mut layout.independent)),
    ("where", |parser, layout| parser.parse_list(Parser::parse_filter).map(|filters| layout.filters = filters)),
    ("outcomes", |parser, layout| parser.parse_list(Parser::parse_name).map(|names| layout.outcomes = names)),
    ("order", |parser, layout| parser.parse_order().map(|order| layout.orders.push(order))),
    ("skip_rows", |parser, layout| parser.parse_list(Parser::parse_row_range).map(|ranges| layout.skip_rows = ranges)),
    ("delimiter", |parser, layout| parser.parse_name().map(|name| layout.delimiter = Some(name))),
    ("encoding", |parser, layout| parser.parse_name().map(|name| layout.encoding = Some(name))),
    ("missing", |parser, layout| parser.parse_list(Parser::parse_name).map(|names| layout.missing = names)),
    ("keep", |parser, layout| parser.parse_list(Parser::parse_name).map(|names| layout.keep = names)),
    ("ignore_case", |_, layout| set_flag(&mut layout.ignore_case)),
    ("no_header", |_, layout| set_flag(&mut layout.no_header)),
];

fn set_flag(flag: &mut bool) -> ParseResult<()> {
    *flag = true;
    Ok(())
}

impl Parser<'_> {
    /// `"file" column c by g …`, the clauses in any order.
    pub(super) fn parse_table(&mut self) -> ParseResult<Box<Table>> {
        let (path, mut layout) = (self.parse_path()?, Layout::default());
        let mut seen = Vec::new();
        while self.peek() != Kind::End {
            let word = self.peek_word(0).to_lowercase();
            if seen.contains(&word) && word != "order" {
                return Err(Error::new(self.peek_span(), format_args!("`{word}` is given twice")));
            }
            seen.push(word);
            self.parse_choice("a clause of a table", CLAUSES)?(self, &mut layout)?;
        }
        Ok(Box::new(Table { path, layout }))
    }

    fn parse_order(&mut self) -> ParseResult<(Name, Vec<Name>)> {
        let column = self.parse_name()?;
        self.expect_equals()?;
        Ok((column, self.parse_list(Parser::parse_name)?))
    }

    /// `7` or `2-3`, as one name.
    fn parse_row_range(&mut self) -> ParseResult<Name> {
        let first = self.parse_name()?;
        if !self.eat(b'-') {
            return Ok(first);
        }
        let last = self.parse_name()?;
        Ok(Name::new(&format!("{}-{}", first.as_str(), last.as_str()), first.span.to(last.span)))
    }

    fn parse_filter(&mut self) -> ParseResult<(Name, Name)> {
        let column = self.parse_name()?;
        self.expect_equals()?;
        Ok((column, self.parse_name()?))
    }
}
