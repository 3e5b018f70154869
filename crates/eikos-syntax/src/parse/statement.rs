//! Statements.

use super::formula::Expression;
use super::{ParseResult, Parser};
use crate::lex::Kind;
use crate::{
    Atom, Axiom, Conditioning, Definition, Error, Formula, IntervalOrder, Name, Rational, Rule, StatementKind as S,
    TermKind, Worlds,
};

type ParseFunction = fn(&mut Parser) -> ParseResult<S>;

macro_rules! statements {
    ($($word:literal => $reader:expr,)*) => {
        /// The words that start a statement.
        pub const STATEMENTS: &[&str] = &[$($word),*];
        const STATEMENT_PARSERS: &[(&str, ParseFunction)] = &[$(($word, $reader)),*];
    };
}

statements! {
    "outcomes" => |parser| parser.parse_outcomes(),
    "worlds" => |parser| parser.parse_worlds().map(S::Worlds),
    "world" => |parser| Ok(S::World(parser.parse_defined_name()?, parser.parse_tuples()?)),
    "plausibility" => |parser| parser.parse_plausibility().map(S::Plausibility),
    "observe" => |parser| parser.parse_observation(),
    "announce" => |parser| parser.parse_formula().map(S::Announce),
    "check" => |parser| parser.parse_formula().map(S::Check),
    "best" => |_| Ok(S::Best),
    "strength" => |parser| {
        let formula = parser.parse_formula()?;
        Ok(if parser.eat_word("anytime") { S::AnytimeStrength(formula) } else { S::Strength(formula) })
    },
    "fit" => |parser| parser.parse_formula().map(S::Fit),
    "range" => |parser| Ok(S::Range(parser.parse_term()?, parser.parse_within()?)),
    "let" => |parser| Ok(S::Let(parser.parse_defined_name()?, parser.parse_definition()?)),
    "assert" => |parser| parser.parse_formula().map(S::Assert),
    "reset" => |_| Ok(S::Reset),
    "show" => |_| Ok(S::Show),
    "urns" => |parser| parser.expect_word("from").and_then(|()| parser.parse_table()).map(S::UrnsFrom),
    "parameters" => |parser| parser.parse_list(Parser::parse_name).map(S::Parameters),
    "variable" => |parser| parser.parse_variable(),
    "test" => |parser| parser.parse_formula().map(S::Test),
    "estimate" => |parser| {
        let term = parser.parse_term()?;
        Ok(if parser.eat_word("anytime") { S::AnytimeEstimate(term) } else { S::Estimate(term) })
    },
    "clusters" => |parser| parser.parse_clusters(),
    "level" => |parser| parser.parse_number().map(S::Level),
    "bayes_factor" => |parser| parser.parse_formula().map(S::BayesFactor),
    "prior" => |parser| match parser.peek() {
        Kind::Punctuation(b'(') => parser.parse_tuples().map(S::Prior),
        _ => Ok(S::Prior(vec![vec![parser.parse_number()?]])),
    },
    "precision" => |parser| parser.parse_number().map(S::Precision),
    "states" => |parser| parser.parse_list(Parser::parse_name).map(S::States),
    "atoms" => |parser| parser.parse_list(Parser::parse_atom).map(S::Atoms),
    "domain" => |parser| parser.parse_list(Parser::parse_name).map(S::Domain),
    "default" => |parser| Ok(S::Default(parser.parse_formula()?, parser.parse_premise()?)),
    "conditioning" => |parser| parser.parse_choice("a rule of conditioning", Conditioning::BY_NAME).map(S::Conditioning),
    "combine" => |parser| parser.expect_word("mass").and_then(|()| parser.parse_weights()).map(S::Combine),
    "compare" => |parser| parser.parse_choice("an order", IntervalOrder::BY_NAME).map(S::Compare),
    "value" => |parser| Ok(S::Value(parser.parse_formula()?, parser.parse_premise()?)),
    "axiom" => |parser| parser.parse_choice("an axiom", Axiom::BY_NAME).map(S::Axiom),
    "act" => |parser| Ok(S::Act(parser.parse_defined_name()?, parser.parse_weights()?)),
    "decide" => |parser| Ok(S::Decide(parser.parse_choice("a decision rule", Rule::BY_NAME)?, parser.parse_within()?)),
    "revise" => |parser| parser.parse_formula().map(S::Revise),
    "update" => |parser| parser.parse_formula().map(S::Update),
    "spohn" => |parser| Ok(S::Spohn(parser.parse_formula()?, parser.expect_word("by").and_then(|()| parser.parse_value())?)),
    "jeffrey" => |parser| parser.parse_values().map(S::Jeffrey),
    "report" => |parser| parser.parse_values().map(S::Report),
    "step" => |parser| parser.parse_entries(Parser::parse_formula, Parser::parse_values).map(S::Step),
}

impl Parser<'_> {
    pub(super) fn parse_statement(&mut self) -> ParseResult<S> {
        let is_formula = matches!(self.peek_word(0), "B" | "K" | "w" | "not") || self.peek() == Kind::Punctuation(b'[');
        if is_formula {
            return Err(self
                .create_expected_error("a statement")
                .hint("to ask whether a formula holds, put `check` before it"));
        }
        self.parse_choice("a statement", STATEMENT_PARSERS)?(self)
    }

    fn parse_outcomes(&mut self) -> ParseResult<S> {
        let is_named =
            self.measure_name(0).is_some_and(|length| self.peek_token(length).kind == Kind::Punctuation(b':'));
        let urn = is_named.then(|| self.parse_name()).transpose()?;
        self.advance_if(is_named);
        Ok(S::Outcomes(urn, self.parse_list(Self::parse_name)?))
    }

    fn parse_variable(&mut self) -> ParseResult<S> {
        let (name, values) = (self.parse_defined_name()?, self.parse_list(Self::parse_name)?);
        self.expect_word("for")?;
        let is_grouping = self.parse_choice("what has the values", &[("urns", true), ("outcomes", false)])?;
        let assignments = self.parse_list(Self::parse_name)?;
        Ok(S::Variable(Box::new(crate::VariableDeclaration { name, values, is_grouping, assignments })))
    }

    fn parse_worlds(&mut self) -> ParseResult<Worlds> {
        if !self.parse_choice("a kind of worlds", &[("simplex", false), ("grid", true)])? {
            return Ok(Worlds::Simplex);
        }
        let span = self.peek_span();
        match self.parse_count()? {
            0 => Err(Error::new(span, "a grid needs at least one step").hint("`worlds grid 100` has steps of 1/100")),
            steps => Ok(Worlds::Grid(steps)),
        }
    }

    /// `from` and `event` may be outcomes too, and then a comma, a colon, a dot or nothing follows.
    fn parse_observation(&mut self) -> ParseResult<S> {
        let is_keyword = !matches!(self.peek_token(1).kind, Kind::End | Kind::Punctuation(b',' | b':' | b'.'));
        if is_keyword && self.eat_word("from") {
            self.parse_table().map(S::ObserveFrom)
        } else if is_keyword && self.eat_word("event") {
            self.parse_formula().map(S::ObserveEvent)
        } else {
            self.parse_list(Self::parse_draw).map(S::Observe)
        }
    }

    fn parse_clusters(&mut self) -> ParseResult<S> {
        let cluster_counts = self.parse_bracketed(|parser| parser.parse_list(Self::parse_count))?;
        self.expect_word("products")?;
        let parse_product = |parser: &mut Self| {
            let parse_pair = |parser: &mut Self| {
                Ok((parser.parse_outcome()?, parser.expect(b',').and_then(|()| parser.parse_outcome())?))
            };
            let (first, second) = parser.parse_bracketed(parse_pair)?;
            parser.expect(b':')?;
            let span = parser.peek_span();
            let sum = parser.parse_literal()?.to_string().parse();
            Ok((
                first,
                second,
                sum.map_err(|_| Error::new(span, "a sum of products must be a whole number below 2¹²⁸"))?,
            ))
        };
        Ok(S::Clusters(cluster_counts, self.parse_list(parse_product)?))
    }

    /// `name =`.
    fn parse_defined_name(&mut self) -> ParseResult<Name> {
        let name = self.parse_name()?;
        self.expect_equals().map(|()| name)
    }

    fn parse_definition(&mut self) -> ParseResult<Definition> {
        match self.parse_expression()? {
            Expression::Term(term) if !matches!(term.kind, TermKind::Name(_)) => Ok(Definition::Term(*term)),
            other => Ok(Definition::Formula(*self.to_formula(other)?)),
        }
    }

    fn parse_atom(&mut self) -> ParseResult<Atom> {
        let name = self.parse_name()?;
        let has_arguments = self.peek() == Kind::Punctuation(b'(');
        let arguments =
            has_arguments.then(|| self.parse_bracketed(|parser| parser.parse_list(Self::parse_name))).transpose()?;
        Ok(Atom { name, arguments: arguments.unwrap_or_default() })
    }

    fn parse_premise(&mut self) -> ParseResult<Option<Formula>> {
        self.eat(b'|').then(|| self.parse_formula()).transpose()
    }

    fn parse_within(&mut self) -> ParseResult<Option<Rational>> {
        self.eat_word("within").then(|| self.parse_number()).transpose()
    }
}
