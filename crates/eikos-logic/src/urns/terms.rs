//! The resolution of terms to ratios of polynomials in the weights.

use eikos_belief::{Ratio, Rational, SpaceError, Term};
use eikos_syntax::{self as syntax, Error, ErrorKind, Event, EventKind, Operator, Span, TermKind};

use super::Urns;
use super::events::Selector;
use crate::find_outcome;
use crate::outcomes::find_urn;

/// Returns `error` with the source location `span`.
pub(super) fn locate_error(span: Span, error: SpaceError) -> Error {
    let kind = if error == SpaceError::ZeroDenominator { ErrorKind::Invalid } else { ErrorKind::Limit };
    Error::new(span, error).with_kind(kind)
}

/// The summands of a term. The linear ones are kept apart, since most terms have no others.
#[derive(Default)]
struct Summands {
    coefficients: Vec<(usize, Rational)>,
    constant: Rational,
    others: Vec<Ratio>,
}

impl Urns<'_> {
    /// Resolves the names in `term`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if a name is unknown, a condition does not fix an urn, a mean is over non-numeric outcomes,
    /// a denominator is always 0, or the result exceeds a size limit.
    pub fn resolve_term(&self, term: &syntax::Term) -> Result<Ratio, Error> {
        let mut summands = Summands::default();
        self.collect_summands(term, &Rational::ONE, &mut summands)?;
        let linear = Term::new(summands.coefficients, summands.constant).into();
        if summands.others.is_empty() {
            return Ok(linear);
        }
        summands.others.push(linear);
        Ratio::sum(summands.others).map_err(|error| locate_error(term.span, error))
    }

    fn collect_summands(&self, term: &syntax::Term, scale: &Rational, summands: &mut Summands) -> Result<(), Error> {
        let locate = |error| locate_error(term.span, error);
        let multiply = |number: &Rational| scale.bounded_product(number).map_err(|error| locate(error.into()));
        match &term.kind {
            TermKind::Number(number) => summands.constant += multiply(number)?,
            TermKind::Weight(outcome) => {
                summands.coefficients.push((find_outcome(self.space, outcome)?, scale.clone()))
            }
            TermKind::Negation(operand) => self.collect_summands(operand, &-scale, summands)?,
            TermKind::Sum(terms) => terms.iter().try_for_each(|term| self.collect_summands(term, scale, summands))?,
            TermKind::Product(first, factors)
                if let (TermKind::Number(number), [(Operator::Multiply, factor)]) = (&first.kind, &factors[..]) =>
            {
                self.collect_summands(factor, &multiply(number)?, summands)?;
            }
            _ => summands.others.push(self.resolve_summand(term)?.multiply(&scale.clone().into()).map_err(locate)?),
        }
        Ok(())
    }

    fn resolve_summand(&self, term: &syntax::Term) -> Result<Ratio, Error> {
        let locate = |error| locate_error(term.span, error);
        match &term.kind {
            TermKind::Product(first, factors) => {
                factors.iter().try_fold(self.resolve_term(first)?, |product, (operator, factor)| {
                    let mut value = self.resolve_term(factor)?;
                    if *operator == Operator::Divide {
                        value = value.invert(self.full_space).map_err(|error| locate_error(factor.span, error))?;
                    }
                    product.multiply(&value).map_err(locate)
                })
            }
            TermKind::Power(base, exponent) => {
                let base = self.resolve_term(base)?;
                let factor = if *exponent < 0 { base.invert(self.full_space).map_err(locate)? } else { base };
                (0..exponent.abs())
                    .try_fold(Ratio::from(Rational::ONE), |power, _| power.multiply(&factor))
                    .map_err(locate)
            }
            _ => self.resolve_leaf(term),
        }
    }

    // Kept out of line so that its locals do not add to each level of the recursion.
    #[inline(never)]
    fn resolve_leaf(&self, term: &syntax::Term) -> Result<Ratio, Error> {
        let span = term.span;
        match &term.kind {
            TermKind::Probability(event, None) if let EventKind::Outcome(outcome) = &event.kind => {
                Ok(Term::variable(find_outcome(self.space, outcome)?).into())
            }
            TermKind::Probability(event, condition) => {
                let (event, condition) = (self.resolve_selector(event)?, self.resolve_condition(condition.as_deref())?);
                let (inside, outside) = self.partition_outcomes(&event, &condition, span)?;
                self.divide_weights([inside.clone(), [inside, outside].concat()], span)
            }
            TermKind::Odds(event, condition) => {
                self.build_odds(&self.resolve_selector(event)?, &self.resolve_condition(condition.as_deref())?, span)
            }
            TermKind::OddsRatio(events, condition) => self.build_odds_ratio(events, condition.as_deref(), span),
            TermKind::Kappa(pair) => self.build_kappa(pair, span),
            TermKind::Mean(Some(urn)) => Ok(self.build_mean_term(find_urn(self.space, urn)?, urn.span)?.into()),
            TermKind::Mean(None) => Err(super::patterns::create_unbound_error(span)),
            TermKind::Name(name) if name.as_str() == "mean" && self.names.get("mean").is_none() => {
                Ok(self.build_mean_term(self.require_single_urn(name.span, "mean(urn)")?, name.span)?.into())
            }
            TermKind::Name(name) => {
                self.names.get_term(name).cloned().map_err(|error| self.refine_unknown_name_error(name, error))
            }
            _ => self.resolve_term(term),
        }
    }

    /// Returns the total weight of the first of `sets` over that of the second.
    fn divide_weights(&self, sets: [Vec<usize>; 2], span: Span) -> Result<Ratio, Error> {
        let [numerator, denominator] = sets.map(|outcomes| Term::sum_of(outcomes).into());
        Ratio::new(self.full_space, numerator, denominator).map_err(|error| locate_error(span, error))
    }

    fn build_odds(&self, event: &Selector, condition: &Selector, span: Span) -> Result<Ratio, Error> {
        self.divide_weights(self.partition_outcomes(event, condition, span)?.into(), span)
    }

    fn build_odds_ratio(&self, events: &[Event; 2], condition: Option<&Event>, span: Span) -> Result<Ratio, Error> {
        let (mut first, mut second) = (self.resolve_selector(&events[0])?, self.resolve_selector(&events[1])?);
        let condition = self.resolve_condition(condition)?;
        // The odds ratio is symmetric, and only a condition can select an urn.
        if first.list_variables().iter().any(|known| known.variable.is_grouping) {
            std::mem::swap(&mut first, &mut second);
        }
        let [numerator, denominator] = if second.list_variables().is_empty() {
            [first, second].map(|event| self.build_odds(&event, &condition, span))
        } else {
            let grouping = second.list_variables().into_iter().find(|known| known.variable.is_grouping);
            [second.clone(), second.negate()].map(|group| {
                let odds = self.build_odds(&first, &Selector::And(vec![condition.clone(), group]), span);
                odds.map_err(|error| match grouping.map(|known| known.variable).filter(|variable| variable.values.len() != 2) {
                    Some(variable) => error.hint(format_args!(
                        "an odds ratio compares two groups, and `{0}` has {1}; write odds(… | {0} = a) / odds(… | {0} = b)",
                        variable.name,
                        variable.values.len()
                    )),
                    None => error,
                })
            })
        };
        let (numerator, denominator) = (numerator?, denominator?);
        denominator
            .invert(self.full_space)
            .and_then(|inverse| numerator.multiply(&inverse))
            .map_err(|error| locate_error(span, error))
    }

    /// Σ outcome × weight.
    fn build_mean_term(&self, urn: usize, span: Span) -> Result<Term, Error> {
        let outcomes = self.space.ranges()[urn].clone();
        let (numerals, is_certain) =
            syntax::numeral::normalize_numbers(outcomes.clone().map(|outcome| self.space.outcome_name(outcome)));
        let parse_value = |(outcome, numeral): (usize, String)| {
            let name = self.space.outcome_name(outcome);
            let Ok(value) = numeral.strip_prefix('+').unwrap_or(&numeral).parse() else {
                return Err(Error::new(
                    span,
                    format_args!("a mean needs outcomes that are numbers, and `{name}` is not"),
                )
                .hint("write the scores out, as in w(mild) + 2 w(severe)"));
            };
            if !is_certain && name.contains([',', '，']) {
                return Err(Error::new(span, format_args!("the comma of `{name}` may mark decimals or thousands"))
                    .hint("write the outcomes without, or write the scores out"));
            }
            Ok((outcome, value))
        };
        Ok(Term::new(outcomes.zip(numerals).map(parse_value).collect::<Result<Vec<_>, _>>()?, Rational::ZERO))
    }
}
