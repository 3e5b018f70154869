//! Formulas that have the form of a function call.

use super::{ParseResult, Parser};
use crate::lex::Kind;
use crate::{Association, Error, Formula, FormulaKind, Trend};

/// The names of the functions whose value is a term or a formula.
pub const FUNCTIONS: [&str; 17] = [
    "w",
    "mean",
    "odds",
    "odds_ratio",
    "kappa",
    "B",
    "K",
    "Pl",
    "increasing",
    "decreasing",
    "equal",
    "dominates",
    "all",
    "any",
    "independent",
    "same_margins",
    "symmetric",
];

/// Those whose value is a term.
pub(super) const TERM_FUNCTIONS: &[&str] = FUNCTIONS.split_at(5).0;

impl Parser<'_> {
    /// Returns true if the token at `offset` is a comparison or an arithmetic operator.
    pub(super) fn continues_term(&self, offset: usize) -> bool {
        matches!(self.peek_token(offset).kind, Kind::Relation(_) | Kind::Punctuation(b'+' | b'-' | b'*' | b'/' | b'^'))
    }

    /// Returns true if the call that starts here has bare names as its arguments, and is not an operand of a term.
    pub(super) fn is_predicate(&self) -> bool {
        let mut offset = 2;
        while let Some(length) = self.measure_name(offset) {
            offset += length + 1;
            match self.peek_token(offset - 1).kind {
                Kind::Punctuation(b',') => {}
                Kind::Punctuation(b')') => return !self.continues_term(offset),
                _ => break,
            }
        }
        false
    }

    /// Parses the call of `function`, which is the next word.
    pub(super) fn parse_call(&mut self, function: &str) -> ParseResult<FormulaKind> {
        if function == "Pl" {
            return self.parse_plausibility_comparison();
        }
        let is_predicate = self.is_predicate();
        let name = self.parse_name()?;
        if let Some(&(_, trend)) = Trend::BY_NAME.iter().find(|trend| trend.0 == function) {
            return Ok(FormulaKind::Trend(trend, self.parse_bracketed(|parser| parser.parse_list(Self::parse_term))?));
        }
        match function {
            "dominates" => self.parse_bracketed(|parser| {
                let upper = parser.parse_name()?;
                parser.expect(b',')?;
                Ok(FormulaKind::Dominates(upper, parser.parse_name()?))
            }),
            _ if is_predicate => {
                Ok(FormulaKind::Predicate(name, self.parse_bracketed(|parser| parser.parse_list(Self::parse_name))?))
            }
            "all" => Ok(FormulaKind::All(Box::new(self.parse_formula_argument()?))),
            "any" => Ok(FormulaKind::Any(Box::new(self.parse_formula_argument()?))),
            _ if let Some(association) = Association::find_by_name(function) => {
                Ok(FormulaKind::Association(association, self.parse_bracketed(Self::parse_variable_pair)?))
            }
            _ => {
                Err(Error::new(name.span, format_args!("`{name}` is not a function")).choices(name.as_str(), FUNCTIONS))
            }
        }
    }

    fn parse_formula_argument(&mut self) -> ParseResult<Formula> {
        self.parse_nested(|parser| parser.parse_bracketed(Self::parse_formula))
    }

    fn parse_plausibility_comparison(&mut self) -> ParseResult<FormulaKind> {
        let parse_operand = |parser: &mut Self| parser.expect_word("Pl").and_then(|()| parser.parse_formula_argument());
        let first = Box::new(parse_operand(self)?);
        let rest = self.parse_comparisons(parse_operand)?;
        if rest.is_empty() {
            let error = self.create_expected_error("a comparison");
            return Err(error.hint("write Pl(φ) > Pl(ψ); `value φ` prints a plausibility"));
        }
        Ok(FormulaKind::Plausibility(first, rest))
    }
}
