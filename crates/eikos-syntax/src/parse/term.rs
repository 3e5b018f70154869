//! Terms and numbers.

use eikos_num::execution::checkpoint;

use super::call::TERM_FUNCTIONS;
use super::formula::Expression;
use super::{ParseResult, Parser, RESERVED};
use crate::lex::Kind;
use crate::{Error, ErrorKind, EventKind, Operator, Rational, Span, Term, TermKind};

/// The maximum magnitude of an exponent.
pub const MAX_EXPONENT: u32 = 1000;

impl Parser<'_> {
    pub(super) fn parse_term(&mut self) -> ParseResult<Term> {
        let first = self.parse_operand()?;
        self.continue_sum(first)
    }

    /// A constant, such as `1/3` or `1 - 1e-9`.
    pub(super) fn parse_number(&mut self) -> ParseResult<Rational> {
        if !matches!(self.peek(), Kind::Number | Kind::Punctuation(b'-' | b'+' | b'(')) {
            return Err(self.create_expected_error("a number"));
        }
        let term = self.parse_term()?;
        if let TermKind::Number(number) = term.kind {
            Ok(number)
        } else {
            Err(Error::new(term.span, "expected a number"))
        }
    }

    /// A number of draws or steps.
    pub(super) fn parse_count(&mut self) -> ParseResult<u64> {
        let start = self.peek_span();
        let negative = self.eat(b'-');
        let number = self.parse_literal()?;
        number.to_u64().filter(|_| !negative).ok_or_else(|| {
            let span = self.span_since(start);
            Error::new(span, format_args!("`{}` is not a count", self.source_text(span)))
                .hint(format_args!("a count is a whole number from 0 to {}", u64::MAX))
        })
    }

    pub(super) fn parse_literal(&mut self) -> ParseResult<Rational> {
        if self.peek() != Kind::Number {
            return Err(self.create_expected_error("a number"));
        }
        let span = self.advance();
        let text = self.source_text(span);
        text.parse::<i64>().map(Rational::from).or_else(|_| text.parse().map_err(|error| Error::new(span, error)))
    }

    /// Whether the next token multiplies what came before, as in `2 w(a)`.
    pub(super) fn is_juxtaposed(&self) -> bool {
        let after_number = matches!(self.tokens[self.position - 1].kind, Kind::Number | Kind::Punctuation(b')'));
        let is_reserved = |word: &str| RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word));
        after_number
            && match self.peek() {
                Kind::Word => !is_reserved(self.peek_word(0)),
                kind => kind == Kind::Punctuation(b'(') || kind == Kind::Quoted,
            }
    }

    /// Parses the rest of a sum whose `first` operand has been read.
    pub(super) fn continue_sum(&mut self, first: Term) -> ParseResult<Term> {
        let mut first = self.continue_product(first)?;
        let mut rest = Vec::new();
        while let Kind::Punctuation(b'+' | b'-') = self.peek() {
            checkpoint();
            let operand = self.parse_operand()?;
            let summand = self.continue_product(operand)?;
            match (&mut first.kind, &summand.kind) {
                (TermKind::Number(sum), TermKind::Number(number)) if rest.is_empty() => *sum += number,
                _ => rest.push(summand),
            }
        }
        let span = self.span_since(first.span);
        if rest.is_empty() {
            return Ok(Term { span, ..first });
        }
        rest.insert(0, first);
        Ok(Term { kind: TermKind::Sum(rest), span })
    }

    fn continue_product(&mut self, mut first: Term) -> ParseResult<Term> {
        let mut factors = Vec::new();
        loop {
            let operator = if self.eat(b'/') { Operator::Divide } else { Operator::Multiply };
            if operator == Operator::Multiply && !self.eat(b'*') && !self.is_juxtaposed() {
                break;
            }
            let factor = self.parse_operand()?;
            let multiplier = match (&factor.kind, operator) {
                (TermKind::Number(number), Operator::Divide) => Some(compute_reciprocal(number, factor.span)?),
                (TermKind::Number(number), Operator::Multiply) => Some(number.clone()),
                _ => None,
            };
            match (&mut first.kind, multiplier) {
                (TermKind::Number(product), Some(multiplier)) if factors.is_empty() => {
                    *product = multiply(product, &multiplier, first.span.to(factor.span))?;
                }
                _ => factors.push((operator, factor)),
            }
        }
        let span = self.span_since(first.span);
        Ok(Term { kind: if factors.is_empty() { first.kind } else { TermKind::Product(first.into(), factors) }, span })
    }

    /// Parses `^ exponent` after `base`, if that follows.
    pub(super) fn continue_power(&mut self, base: Term) -> ParseResult<Term> {
        if !self.eat(b'^') {
            return Ok(base);
        }
        let (start, is_bracketed) = (self.peek_span(), self.peek() == Kind::Punctuation(b'('));
        let exponent = match is_bracketed {
            true => self.parse_nested(|parser| parser.parse_bracketed(Self::parse_number))?,
            false if self.eat(b'-') => -self.parse_literal()?,
            false => self.parse_literal()?,
        };
        let (exponent_span, span) = (self.span_since(start), self.span_since(base.span));
        if !exponent.is_integer() {
            return Err(Error::new(exponent_span, format_args!("an exponent must be a whole number, got {exponent}")));
        }
        let Some(exponent) = exponent.to_i64().filter(|exponent| exponent.unsigned_abs() <= u64::from(MAX_EXPONENT))
        else {
            let message =
                format_args!("the magnitude of an exponent may be at most {MAX_EXPONENT}, which is the limit");
            return Err(Error::new(exponent_span, message).with_kind(ErrorKind::Limit));
        };
        let TermKind::Number(number) = &base.kind else {
            return Ok(Term { kind: TermKind::Power(base.into(), exponent as i32), span });
        };
        let factor = if exponent < 0 { compute_reciprocal(number, base.span)? } else { number.clone() };
        let power = (0..exponent.abs()).try_fold(Rational::ONE, |power, _| multiply(&power, &factor, span))?;
        Ok(Term { kind: TermKind::Number(power), span })
    }

    /// Parses a power, with any signs before it.
    pub(super) fn parse_operand(&mut self) -> ParseResult<Term> {
        let (start, mut is_negative) = (self.peek_span(), false);
        while let Kind::Punctuation(sign @ (b'+' | b'-')) = self.peek() {
            is_negative ^= sign == b'-';
            self.advance();
        }
        let base_start = self.peek_span();
        let kind = match self.peek() {
            Kind::Punctuation(b'(') => self.parse_nested(|parser| parser.parse_bracketed(Self::parse_term))?.kind,
            _ => self.parse_primary()?,
        };
        let power = self.continue_power(Term { kind, span: self.span_since(base_start) })?;
        let kind = match power.kind {
            kind if !is_negative => kind,
            TermKind::Number(number) => TermKind::Number(-number),
            _ => TermKind::Negation(power.into()),
        };
        Ok(Term { kind, span: self.span_since(start) })
    }

    // Kept out of line so that its locals do not add to each level of the recursion.
    #[inline(never)]
    fn parse_primary(&mut self) -> ParseResult<TermKind> {
        let is_call = self.peek_token(1).kind == Kind::Punctuation(b'(');
        match (self.peek(), self.peek_word(0)) {
            (Kind::Number, _) => self.parse_literal().map(TermKind::Number),
            (_, function) if is_call && TERM_FUNCTIONS.contains(&function) => {
                self.advance();
                self.parse_bracketed(|parser| parser.parse_arguments(function))
            }
            (Kind::Word | Kind::Quoted, word) if !RESERVED.contains(&word) && !is_call => {
                self.parse_name().map(TermKind::Name)
            }
            (Kind::Word, word) if !RESERVED.contains(&word) => {
                let error = Error::new(self.peek_span(), format_args!("`{word}` is not a function of terms"));
                Err(error.hint(format_args!(
                    "a product is written {word} * (…); the functions are {}",
                    crate::format_list(TERM_FUNCTIONS)
                )))
            }
            _ => Err(self
                .create_expected_error("a term")
                .hint("a term is made of weights and numbers, as in 2 w(a) - 1/3")),
        }
    }

    /// Parses the arguments of one of the [`TERM_FUNCTIONS`].
    fn parse_arguments(&mut self, function: &str) -> ParseResult<TermKind> {
        Ok(match function {
            "mean" => TermKind::Mean(if self.eat(b'*') { None } else { Some(self.parse_name()?) }),
            "kappa" => TermKind::Kappa(self.parse_variable_pair()?),
            "odds" => TermKind::Odds(self.parse_event()?.into(), self.parse_event_condition()?),
            "odds_ratio" => {
                let first = self.parse_event()?;
                self.expect(b',')?;
                TermKind::OddsRatio([first, self.parse_event()?].into(), self.parse_event_condition()?)
            }
            _ if self
                .measure_outcome()
                .is_some_and(|length| self.peek_token(length).kind == Kind::Punctuation(b')')) =>
            {
                TermKind::Weight(self.parse_outcome()?)
            }
            _ => match (self.parse_event()?, self.parse_event_condition()?) {
                (crate::Event { kind: EventKind::Outcome(outcome), .. }, None) => TermKind::Weight(outcome),
                (event, condition) => TermKind::Probability(event.into(), condition),
            },
        })
    }

    /// Converts a bracketed `expression` to a term.
    pub(super) fn to_term(&self, expression: Expression) -> ParseResult<Term> {
        match expression {
            Expression::Term(term) => Ok(*term),
            Expression::Formula(formula) => formula.reinterpret_as_term().ok_or_else(|| {
                Error::new(formula.span, "this is a formula, where a term is needed")
                    .hint("join formulas with `and`, `or` or `<->`")
            }),
        }
    }
}

fn multiply(left: &Rational, right: &Rational, span: Span) -> ParseResult<Rational> {
    left.bounded_product(right).map_err(|error| Error::new(span, error).with_kind(ErrorKind::Limit))
}

pub(super) fn compute_reciprocal(number: &Rational, span: Span) -> ParseResult<Rational> {
    if number.is_zero() { Err(Error::new(span, "division by zero")) } else { Ok(number.recip()) }
}
