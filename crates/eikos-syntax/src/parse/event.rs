//! Events about one draw.

use super::{ParseResult, Parser};
use crate::lex::Kind;
use crate::{Event, EventKind, Relation, VariablePair};

impl Parser<'_> {
    pub(super) fn parse_event(&mut self) -> ParseResult<Event> {
        self.parse_event_operands((Kind::Or, "or"), EventKind::Or, |parser| {
            parser.parse_event_operands((Kind::And, "and"), EventKind::And, Self::parse_event_literal)
        })
    }

    /// Parses `| F`, if that follows. Commas in F mean `and`.
    pub(super) fn parse_event_condition(&mut self) -> ParseResult<Option<Box<Event>>> {
        if !self.eat(b'|') {
            return Ok(None);
        }
        let start = self.peek_span();
        let mut events = self.parse_list(Self::parse_event)?;
        let conjunction = |events| Event { kind: EventKind::And(events), span: self.span_since(start) };
        Ok(Some(Box::new(if events.len() == 1 { events.remove(0) } else { conjunction(events) })))
    }

    pub(super) fn parse_variable_pair(&mut self) -> ParseResult<Box<VariablePair>> {
        let first = self.parse_name()?;
        self.expect(b',')?;
        let variables = [first, self.parse_name()?];
        let conditions = if self.eat(b'|') { self.parse_list(Self::parse_event)? } else { Vec::new() };
        Ok(Box::new(VariablePair { variables, conditions }))
    }

    /// Parses one or more operands, separated by the `connective` as a symbol or a word.
    fn parse_event_operands(
        &mut self,
        connective: (Kind, &str),
        combine: fn(Vec<Event>) -> EventKind,
        parse_operand: fn(&mut Self) -> ParseResult<Event>,
    ) -> ParseResult<Event> {
        let start = self.peek_span();
        let mut operands = vec![parse_operand(self)?];
        while self.advance_if(self.peek() == connective.0 || self.peek_word(0) == connective.1) {
            operands.push(parse_operand(self)?);
        }
        if operands.len() == 1 {
            return Ok(operands.remove(0));
        }
        Ok(Event { kind: combine(operands), span: self.span_since(start) })
    }

    fn parse_event_literal(&mut self) -> ParseResult<Event> {
        let start = self.peek_span();
        if self.peek() == Kind::Punctuation(b'(') {
            return self.parse_nested(|parser| parser.parse_bracketed(Self::parse_event));
        }
        // An outcome, an urn or a variable may be named `not`.
        let is_name =
            matches!(self.peek_token(1).kind, Kind::Punctuation(b')' | b'.' | b',' | b'|') | Kind::Relation(_));
        let kind = if self.advance_if(self.peek() == Kind::Not || self.peek_word(0) == "not" && !is_name) {
            EventKind::Not(Box::new(self.parse_nested(Self::parse_event_literal)?))
        } else {
            self.parse_event_atom()?
        };
        Ok(Event { kind, span: self.span_since(start) })
    }

    fn parse_event_atom(&mut self) -> ParseResult<EventKind> {
        if self.eat(b'*') {
            return Ok(if self.eat(b'.') {
                EventKind::EachUrn(self.parse_name()?)
            } else {
                EventKind::EachOutcome(None)
            });
        }
        if let Some(length) = self.measure_name(0)
            && self.peek_token(length + 1).kind == Kind::Punctuation(b'*')
            && self.peek_token(length).kind == Kind::Punctuation(b'.')
        {
            let urn = self.parse_name()?;
            self.position += 2;
            return Ok(EventKind::EachOutcome(Some(urn)));
        }
        let outcome = self.parse_outcome()?;
        let (Kind::Relation(relation @ (Relation::Equal | Relation::NotEqual)), None) = (self.peek(), &outcome.urn)
        else {
            return Ok(EventKind::Outcome(outcome));
        };
        self.advance();
        let value = if self.eat(b'*') { None } else { Some(self.parse_name()?) };
        let event = Event { span: self.span_since(outcome.name.span), kind: EventKind::Value(outcome.name, value) };
        Ok(if relation == Relation::Equal { event.kind } else { EventKind::Not(Box::new(event)) })
    }
}
