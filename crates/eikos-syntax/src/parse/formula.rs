//! Formulas.

use super::call::TERM_FUNCTIONS;
use super::{ParseResult, Parser, RESERVED};
use crate::lex::Kind;
use crate::{Condition, Draw, Error, Formula, FormulaKind, Name, Relation, Span, Term, TermKind};

/// What an opening bracket or `let` may lead to. Telling them apart afterwards saves backtracking.
pub(super) enum Expression {
    Formula(Box<Formula>),
    Term(Box<Term>),
}

impl Parser<'_> {
    pub(super) fn parse_formula(&mut self) -> ParseResult<Formula> {
        let expression = self.parse_expression()?;
        self.to_formula(expression).map(|formula| *formula)
    }

    /// A term is a formula only if it is a bare name or number: that of a world, a state or an atom.
    pub(super) fn to_formula(&self, expression: Expression) -> ParseResult<Box<Formula>> {
        let term = match expression {
            Expression::Formula(formula) => return Ok(formula),
            Expression::Term(term) => term,
        };
        let text = self.source_text(term.span).trim_matches(['(', ')', ' ']);
        let is_numeral = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let name = match &term.kind {
            TermKind::Name(name) => name.clone(),
            TermKind::Number(_) if is_numeral => Name::new(text, term.span),
            _ if matches!(self.peek(), Kind::Word | Kind::Number | Kind::Punctuation(b'\''))
                && !RESERVED.contains(&self.peek_word(0)) =>
            {
                return Err(self.create_expected_error("a comparison such as `>`"));
            }
            _ => {
                let error = Error::new(term.span, "this is a term, where a formula is needed");
                return Err(error.hint("compare it with something, as in w(a) > 1/2"));
            }
        };
        Ok(Box::new(Formula { kind: FormulaKind::Name(name), span: term.span }))
    }

    fn finish_formula(&self, start: Span, kind: FormulaKind) -> Expression {
        Expression::Formula(Box::new(Formula { kind, span: self.span_since(start) }))
    }

    pub(super) fn parse_expression(&mut self) -> ParseResult<Expression> {
        self.parse_connectives(0)
    }

    /// The connective ahead, and how tightly it binds.
    fn peek_connective(&self) -> Option<u8> {
        match (self.peek(), self.peek_word(0)) {
            (Kind::Iff, _) => Some(0),
            (Kind::Implies, _) => Some(1),
            (Kind::Or, _) | (_, "or") => Some(2),
            (Kind::And, _) | (_, "and") => Some(3),
            _ => None,
        }
    }

    /// An expression whose connectives bind at least as tightly as `least`.
    fn parse_connectives(&mut self, min_precedence: u8) -> ParseResult<Expression> {
        let start = self.peek_span();
        let mut left = self.parse_prefixed()?;
        while let Some(level) = self.peek_connective().filter(|&level| level >= min_precedence) {
            let first = self.to_formula(left)?;
            left = self.parse_infix_operands(start, first, level)?;
        }
        Ok(left)
    }

    fn parse_infix_operands(&mut self, start: Span, first: Box<Formula>, level: u8) -> ParseResult<Expression> {
        if level < 2 {
            self.advance();
            let second = self.parse_nested(|parser| parser.parse_connectives(level))?;
            let join = if level == 0 { FormulaKind::Iff } else { FormulaKind::Implies };
            return Ok(self.finish_formula(start, join(first, self.to_formula(second)?)));
        }
        let mut parts = vec![*first];
        while self.advance_if(self.peek_connective() == Some(level)) {
            let next = self.parse_connectives(level + 1)?;
            parts.push(*self.to_formula(next)?);
        }
        Ok(self.finish_formula(start, if level == 2 { FormulaKind::Or(parts) } else { FormulaKind::And(parts) }))
    }

    /// Whether the token after this one can start a formula. If not, `B` and `K` are names.
    fn has_operand(&self) -> bool {
        match self.peek_token(1).kind {
            Kind::Word => {
                matches!(self.peek_word(1), "not" | "true" | "false") || !RESERVED.contains(&self.peek_word(1))
            }
            kind => matches!(kind, Kind::Number | Kind::Quoted | Kind::Not | Kind::Punctuation(b'(' | b'[' | b'-')),
        }
    }

    fn parse_prefixed(&mut self) -> ParseResult<Expression> {
        let start = self.peek_span();
        let kind = match (self.peek(), self.peek_word(0)) {
            (Kind::Not, _) | (_, "not") => {
                self.advance();
                FormulaKind::Not(self.parse_operand_formula()?)
            }
            (_, operator @ ("K" | "B")) if self.has_operand() => {
                self.advance();
                let (body, given) = self.parse_modal_operand(operator == "B")?;
                if operator == "B" { FormulaKind::Believes(body, given) } else { FormulaKind::Knows(body) }
            }
            (Kind::Punctuation(b'['), _) => {
                self.advance();
                let conditions = self.parse_nested(|parser| parser.parse_list(Self::parse_condition))?;
                self.expect(b']')?;
                FormulaKind::After(conditions, self.parse_operand_formula()?)
            }
            (Kind::Punctuation(b'('), _) => {
                let inner = self.parse_nested(|parser| parser.parse_bracketed(Self::parse_expression))?;
                return self.continue_after_bracket(start, inner);
            }
            _ => return self.parse_atomic(),
        };
        Ok(self.finish_formula(start, kind))
    }

    /// What a prefix applies to.
    fn parse_operand_formula(&mut self) -> ParseResult<Box<Formula>> {
        let expression = self.parse_nested(Self::parse_prefixed)?;
        self.to_formula(expression)
    }

    fn parse_modal_operand(&mut self, conditional: bool) -> ParseResult<(Box<Formula>, Vec<Condition>)> {
        let start = self.peek_span();
        if !self.eat(b'(') {
            return Ok((self.parse_operand_formula()?, Vec::new()));
        }
        let mut body = self.parse_nested(Self::parse_expression)?;
        let mut given = Vec::new();
        if conditional && self.eat(b'|') {
            given = self.parse_nested(|parser| parser.parse_list(Self::parse_condition))?;
        }
        self.expect(b')')?;
        if given.is_empty() {
            body = self.continue_after_bracket(start, body)?;
        }
        Ok((self.to_formula(body)?, given))
    }

    /// A bracket may turn out to have opened a term, as in `(w(a) + w(b))/2 > 0`.
    fn continue_after_bracket(&mut self, start: Span, inner: Expression) -> ParseResult<Expression> {
        if !self.continues_term(0) && !self.is_juxtaposed()
            || matches!((&inner, self.peek()), (Expression::Formula(formula), Kind::Word | Kind::Relation(_))
                if self.peek() == Kind::Word || formula.reinterpret_as_term().is_none())
        {
            return Ok(inner);
        }
        let first = Term { span: self.span_since(start), ..self.to_term(inner)? };
        let first = self.continue_power(first)?;
        self.continue_comparison(first)
    }

    fn parse_condition(&mut self) -> ParseResult<Condition> {
        let after_outcome = self.measure_outcome().map(|length| self.peek_token(length).kind);
        if self.peek() == Kind::Punctuation(b'{') || after_outcome == Some(Kind::Punctuation(b':')) {
            return self.parse_draw().map(Condition::Draw);
        }
        if self.advance_if(
            self.peek_word(0) == "event" && self.has_operand() && self.peek_token(1).kind != Kind::Punctuation(b'-'),
        ) {
            return self.parse_formula().map(Condition::Event);
        }
        self.parse_formula().map(Condition::Formula)
    }

    pub(super) fn parse_draw(&mut self) -> ParseResult<Draw> {
        let start = self.peek_span();
        let among = if self.eat(b'{') {
            let among = self.parse_list(Self::parse_outcome)?;
            self.expect(b'}').map(|()| among)?
        } else {
            vec![self.parse_outcome()?]
        };
        let count = if self.eat(b':') { self.parse_count()? } else { 1 };
        Ok(Draw { among, count, span: self.span_since(start) })
    }

    // Kept out of line so that its locals do not weigh on each level of the recursion.
    #[inline(never)]
    fn parse_atomic(&mut self) -> ParseResult<Expression> {
        let start = self.peek_span();
        if let Some(kind) = self.parse_keyword_formula()? {
            return Ok(self.finish_formula(start, kind));
        }
        let starts_term =
            matches!(self.peek(), Kind::Word | Kind::Number | Kind::Quoted | Kind::Punctuation(b'+' | b'-'));
        if !starts_term || RESERVED.contains(&self.peek_word(0)) {
            return Err(self.create_expected_error("a formula"));
        }
        let first = self.parse_operand()?;
        self.continue_comparison(first)
    }

    #[inline(never)]
    fn continue_comparison(&mut self, first: Term) -> ParseResult<Expression> {
        let first = Box::new(self.continue_sum(first)?);
        let rest = self.parse_comparisons(Self::parse_term)?;
        Ok(if rest.is_empty() {
            Expression::Term(first)
        } else {
            self.finish_formula(first.span, FormulaKind::Chain(first, rest))
        })
    }

    pub(super) fn parse_comparisons<T>(
        &mut self,
        item: fn(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<(Relation, T)>> {
        let mut rest = Vec::new();
        while let Kind::Relation(relation) = self.peek() {
            self.advance();
            rest.push((relation, item(self)?));
        }
        Ok(rest)
    }

    /// An atomic formula that is no comparison of terms, if one starts here.
    fn parse_keyword_formula(&mut self) -> ParseResult<Option<FormulaKind>> {
        let Some(length) = self.measure_outcome() else { return Ok(None) };
        let is_qualified = Some(length) != self.measure_name(0);
        Ok(Some(match (self.peek_word(0), self.peek_token(length).kind) {
            (_, Kind::Punctuation(b'@')) => {
                let outcome = self.parse_outcome()?;
                self.advance();
                FormulaKind::Draw(outcome, self.parse_count()?)
            }
            _ if is_qualified => FormulaKind::Outcome(self.parse_outcome()?),
            (word @ ("true" | "false"), _) => {
                self.advance();
                FormulaKind::Constant(word == "true")
            }
            ("constraints" | "mixture" | "near" | "equations", Kind::Quoted) => self.parse_file_formula()?,
            ("w" | "mean", _) => return Ok(None),
            (word, Kind::Punctuation(b'(')) if TERM_FUNCTIONS.contains(&word) && !self.is_predicate() => {
                return Ok(None);
            }
            (word, Kind::Punctuation(b'('))
                if !RESERVED.contains(&word) && matches!(self.peek(), Kind::Word | Kind::Quoted) =>
            {
                self.parse_call(word)?
            }
            _ => return Ok(None),
        }))
    }

    fn parse_file_formula(&mut self) -> ParseResult<FormulaKind> {
        let word = self.peek_word(0);
        self.advance();
        let path = self.parse_path()?;
        Ok(match word {
            "constraints" => FormulaKind::Constraints(path),
            "equations" => FormulaKind::Equations(path),
            "mixture" => FormulaKind::Mixture(path),
            _ => {
                let normalised = self.eat_word("normalised");
                self.expect_word("by")?;
                FormulaKind::Near {
                    path,
                    by: self.parse_number()?,
                    normalised: self.eat_word("normalised") || normalised,
                }
            }
        })
    }
}
