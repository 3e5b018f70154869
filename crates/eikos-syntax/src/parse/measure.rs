//! Plausibility maps and measures, and their values.

use super::term::compute_reciprocal;
use super::{ParseResult, Parser};
use crate::lex::Kind;
use crate::{Entries, Error, ErrorKind, Formula, FormulaKind, Plausibility, Rational, Relation, Value};

/// The greatest power of the vanishing `e`.
pub const MAX_DEGREE: usize = 200;

type ParseFunction = fn(&mut Parser) -> ParseResult<Plausibility>;

const PLAUSIBILITIES: &[(&str, ParseFunction)] = &[
    ("uniform", |_| Ok(Plausibility::Uniform)),
    ("entropy", |_| Ok(Plausibility::Entropy)),
    ("centre_of_mass", |_| Ok(Plausibility::CentreOfMass)),
    ("dirichlet", |parser| parser.parse_tuples().map(Plausibility::Dirichlet)),
    ("simplicity", |_| Ok(Plausibility::Simplicity)),
    ("table", |parser| parser.parse_entries(Parser::parse_name, Parser::parse_number).map(Plausibility::Table)),
    ("probability", |parser| parser.parse_weights().map(Plausibility::Probability)),
    ("ranking", |parser| parser.parse_values().map(Plausibility::Ranking)),
    ("possibility", |parser| parser.parse_weights().map(Plausibility::Possibility)),
    ("mass", |parser| parser.parse_weights().map(Plausibility::Mass)),
    ("lexicographic", |parser| parser.parse_list(Parser::parse_weights).map(Plausibility::Lexicographic)),
    ("credal", |parser| match parser.eat_word("where") {
        true => parser.parse_formula().map(Plausibility::CredalWhere),
        false => parser.parse_list(Parser::parse_weights).map(Plausibility::Credal),
    }),
    ("preference", |parser| parser.parse_list(Parser::parse_preferences).map(Plausibility::Preference)),
    ("epsilon", |parser| parser.parse_values().map(Plausibility::Epsilon)),
    ("system_z", |_| Ok(Plausibility::SystemZ)),
];

/// Coefficients from e⁰ up, with no zero at the end.
type Polynomial = Vec<Rational>;

impl Parser<'_> {
    pub(super) fn parse_plausibility(&mut self) -> ParseResult<Plausibility> {
        self.parse_choice("a plausibility map or measure", PLAUSIBILITIES)?(self)
    }

    /// `(1, 2), (3, 4)`.
    pub(super) fn parse_tuples(&mut self) -> ParseResult<Vec<Vec<Rational>>> {
        self.parse_list(|parser| parser.parse_bracketed(|parser| parser.parse_list(Self::parse_number)))
    }

    pub(super) fn parse_entries<K, V>(
        &mut self,
        key: fn(&mut Self) -> ParseResult<K>,
        value: fn(&mut Self) -> ParseResult<V>,
    ) -> ParseResult<Vec<(K, V)>> {
        self.parse_bracketed(|parser| {
            parser.parse_list(|parser| {
                let key = key(parser)?;
                parser.expect(b':')?;
                Ok((key, value(parser)?))
            })
        })
    }

    pub(super) fn parse_weights(&mut self) -> ParseResult<Entries<Rational>> {
        self.parse_entries(Self::parse_formula, Self::parse_number)
    }

    pub(super) fn parse_values(&mut self) -> ParseResult<Entries<Value>> {
        self.parse_entries(Self::parse_formula, Self::parse_value)
    }

    /// `a > b > (c and d)`. Only brackets keep a formula's own `>` apart from these.
    fn parse_preferences(&mut self) -> ParseResult<Vec<Formula>> {
        let mut chain = Vec::new();
        loop {
            chain.push(if self.peek() == Kind::Punctuation(b'(') {
                self.parse_bracketed(Self::parse_formula)?
            } else {
                let name = self.parse_name()?;
                Formula { span: name.span, kind: FormulaKind::Name(name) }
            });
            if !self.advance_if(self.peek() == Kind::Relation(Relation::Greater)) {
                return if chain.len() > 1 { Ok(chain) } else { Err(self.create_expected_error("`>`")) };
            }
        }
    }

    pub(super) fn parse_value(&mut self) -> ParseResult<Value> {
        if self.eat_word("inf") {
            return Ok(Value::Infinity);
        }
        let mut polynomial = self.parse_polynomial()?;
        Ok(match polynomial.len() {
            0 | 1 => Value::Number(polynomial.pop().unwrap_or(Rational::ZERO)),
            _ => Value::Polynomial(polynomial),
        })
    }

    fn parse_polynomial(&mut self) -> ParseResult<Polynomial> {
        let mut sum = Polynomial::new();
        loop {
            let negative = !self.eat(b'+') && self.eat(b'-');
            let next = self.parse_monomial()?;
            sum.resize(sum.len().max(next.len()), Rational::ZERO);
            for (total, coefficient) in sum.iter_mut().zip(next) {
                *total += if negative { -coefficient } else { coefficient };
            }
            if !matches!(self.peek(), Kind::Punctuation(b'+' | b'-')) {
                return Ok(trim_polynomial(sum));
            }
        }
    }

    fn parse_monomial(&mut self) -> ParseResult<Polynomial> {
        let mut product = self.parse_polynomial_power()?;
        loop {
            let start = self.peek_span();
            let next = if self.eat(b'/') {
                vec![compute_reciprocal(&self.parse_literal()?, self.span_since(start))?]
            } else if self.eat(b'*') || self.peek() == Kind::Punctuation(b'(') || self.peek_word(0) == "e" {
                self.parse_polynomial_power()?
            } else {
                return Ok(product);
            };
            product = self.multiply_polynomials(&product, &next)?;
        }
    }

    fn parse_polynomial_power(&mut self) -> ParseResult<Polynomial> {
        let base = match self.peek() {
            Kind::Number => trim_polynomial(vec![self.parse_literal()?]),
            Kind::Punctuation(b'(') => self.parse_nested(|parser| parser.parse_bracketed(Self::parse_polynomial))?,
            _ if self.eat_word("e") => vec![Rational::ZERO, Rational::ONE],
            _ => return Err(self.create_expected_error("a number, `inf` or a polynomial in `e`")),
        };
        // A constant has no degree to bound its powers, which could then fill the memory.
        if base.len() < 2 || !self.eat(b'^') {
            return Ok(base);
        }
        (0..self.parse_count()?).try_fold(vec![Rational::ONE], |power, _| self.multiply_polynomials(&power, &base))
    }

    fn multiply_polynomials(&self, left: &[Rational], right: &[Rational]) -> ParseResult<Polynomial> {
        if left.len() + right.len() > MAX_DEGREE + 2 {
            return Err(Error::new(
                self.peek_span(),
                format_args!("powers of `e` go up to {MAX_DEGREE}, which is the limit"),
            )
            .with_kind(ErrorKind::Limit));
        }
        let mut product = vec![Rational::ZERO; left.len() + right.len()];
        for (i, a) in left.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
            for (total, b) in product[i..].iter_mut().zip(right) {
                *total += a * b;
            }
        }
        Ok(trim_polynomial(product))
    }
}

fn trim_polynomial(mut polynomial: Polynomial) -> Polynomial {
    while polynomial.pop_if(|last| last.is_zero()).is_some() {}
    polynomial
}
