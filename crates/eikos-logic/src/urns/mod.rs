//! The vocabulary of the learning logic: weights, draws, and shorthands for constraints.

mod association;
mod events;
mod patterns;
mod schema;
mod terms;

use eikos_belief::{Cylinder, Evidence, Proposition, Ratio, Region, Relation, Space, Term};
use eikos_syntax::{self as syntax, Condition, Draw, Error, Formula, FormulaKind as F, Name, Span, TermKind, Trend};

pub use self::association::Crosstab;
pub use self::patterns::MAX_INSTANCES;
use self::patterns::Pattern;
pub use self::schema::{TableSchema, Variable};
use self::terms::locate_error;
use crate::outcomes::find_urn;
use crate::{Names, Sentence, Vocabulary, find_label, find_outcome};

/// Reads the file of a `constraints`, `mixture` or `near` formula.
pub type Tables<'a> = &'a dyn Fn(&Formula, &Space) -> Result<Region, Error>;

/// What formulas mean over some urns.
pub struct Urns<'a> {
    /// The urns that can be named, and the same with the parameters.
    space: &'a Space,
    full_space: &'a Space,
    names: &'a Names<Region, Evidence>,
    tables: Tables<'a>,
    schemas: &'a [TableSchema],
    /// Each order of a table's urns or outcomes that a shorthand has used.
    pub used_orders: Vec<Vec<String>>,
    /// Each shorthand that has been resolved, with the constraints that it stands for.
    pub expansions: Vec<(Formula, Region)>,
    /// The tables of each `independent` that has been resolved.
    pub independent_crosstabs: Vec<Crosstab>,
}

impl Vocabulary for Urns<'_> {
    type Set = Region;
    type Evidence = Evidence;

    fn everything(&self) -> Region {
        Region::everything()
    }

    fn atom(&mut self, formula: &Formula) -> Result<Sentence<Region, Evidence>, Error> {
        let (region, is_shorthand) = match &formula.kind {
            F::Name(name) => {
                return self
                    .names
                    .get_formula(name)
                    .cloned()
                    .map_err(|error| self.refine_unknown_name_error(name, error));
            }
            F::Chain(first, rest) => {
                let mut leaves = rest.iter().map(|link| &link.1).chain([&**first]).flat_map(syntax::Term::leaves);
                let is_shorthand = leaves.any(|leaf| !matches!(leaf, TermKind::Weight(_) | TermKind::Number(_)));
                (self.resolve_chain(first, rest)?, is_shorthand)
            }
            F::Trend(trend, terms) => (self.resolve_trend(*trend, terms, formula.span)?, true),
            F::All(body) => return self.resolve_quantifier(body, F::And, formula.span),
            F::Any(body) => return self.resolve_quantifier(body, F::Or, formula.span),
            F::Association(association, pair) => (self.resolve_association(*association, pair, formula.span)?, true),
            F::Dominates(upper, lower) => (self.resolve_dominance(upper, lower)?, true),
            F::Near { .. } => ((self.tables)(formula, self.space)?, true),
            F::Constraints(_) | F::Mixture(_) => ((self.tables)(formula, self.space)?, false),
            F::Equations(_) => ((self.tables)(formula, self.full_space)?, false),
            F::Outcome(outcome) => {
                return find_outcome(self.space, outcome).and(Err(outcome_as_formula_error(outcome, formula.span)));
            }
            F::Draw(..) => {
                let error = Error::new(formula.span, "this is an event about draws, where a formula is needed");
                return Err(error.hint("put `event` before it, as in `observe event H@1` or `[event H@1] φ`"));
            }
            F::Predicate(..) if let Some(call) = formula.reinterpret_predicate() => return self.atom(&call),
            F::Predicate(..) if formula.reinterpret_as_term().is_some() => {
                let error = Error::new(formula.span, "this is a term, where a formula is needed");
                return Err(error.hint(format_args!("compare it with something, as in {formula} > 1/2")));
            }
            F::Predicate(name, _) if syntax::FUNCTIONS.contains(&name.as_str()) => {
                return Err(Error::new(formula.span, format_args!("`{name}` does not take these arguments"))
                    .hint("as in odds(a), odds_ratio(a.yes, b.yes), kappa(first, second) or independent(a, b | c)"));
            }
            F::Predicate(name, _) => {
                let error = Error::new(name.span, format_args!("`{name}` is not a function"));
                return Err(error.choices(name.as_str(), syntax::FUNCTIONS));
            }
            _ => return self.resolve(formula),
        };
        if is_shorthand {
            self.expansions.push((formula.clone(), region.clone()));
        }
        Ok(region.into())
    }

    fn evidence(&mut self, condition: &Condition) -> Result<Option<Evidence>, Error> {
        let (outcome, span) = match condition {
            Condition::Draw(draw) => return self.resolve_draws(std::slice::from_ref(draw)).map(Some),
            Condition::Event(event) => return self.resolve_event(event).map(Some),
            Condition::Formula(Formula { kind: F::Outcome(outcome), span }) => (outcome.clone(), *span),
            Condition::Formula(Formula { kind: F::Name(name), span }) if self.names.get(name.as_str()).is_none() => {
                (name.clone().into(), *span)
            }
            Condition::Formula(formula) => return self.check_unambiguous(formula).map(|()| None),
        };
        self.resolve_draws(&[Draw { among: vec![outcome], count: 1, span }]).map(Some)
    }
}

fn outcome_as_formula_error(outcome: impl std::fmt::Display, span: Span) -> Error {
    Error::new(span, format_args!("`{outcome}` is an outcome; formulas are about its weight"))
        .hint(format_args!("write w({outcome}), as in w({outcome}) > 1/2"))
}

impl<'a> Urns<'a> {
    /// Creates the vocabulary of `space` and `names`. It rejects formulas that read a file.
    pub fn new(space: &'a Space, names: &'a Names<Region, Evidence>) -> Self {
        let tables = &|formula: &Formula, _: &Space| Err(Error::new(formula.span, "no file can be read here"));
        let (used_orders, expansions, independent_crosstabs) = Default::default();
        Self {
            space: space.observable(),
            full_space: space,
            names,
            tables,
            schemas: &[],
            used_orders,
            expansions,
            independent_crosstabs,
        }
    }

    /// Returns the vocabulary with `tables` as its reader of files.
    #[must_use]
    pub fn with_tables(self, tables: Tables<'a>) -> Self {
        Self { tables, ..self }
    }

    /// Returns the vocabulary with `schemas` as the urns that tables have declared.
    #[must_use]
    pub fn with_schemas(self, schemas: &'a [TableSchema]) -> Self {
        Self { schemas, ..self }
    }

    /// Returns the evidence of `draws`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if an outcome is unknown, a set spans several urns, or a count overflows.
    pub fn resolve_draws(&self, draws: &[Draw]) -> Result<Evidence, Error> {
        let mut evidence = Evidence::default();
        for draw in draws {
            let find = |outcome| find_outcome(self.space, outcome);
            let added = match &draw.among[..] {
                [outcome] => evidence.add_draws(find(outcome)?, draw.count),
                among => evidence.add_set_draws(
                    self.space,
                    &among.iter().map(find).collect::<Result<Vec<_>, _>>()?,
                    draw.count,
                ),
            };
            added.map_err(|error| Error::new(draw.span, error))?;
        }
        Ok(evidence)
    }

    /// Returns the evidence of `event`, which is about fresh draws.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `event` is not a Boolean combination of draws, or exceeds a size limit.
    pub fn resolve_event(&self, event: &Formula) -> Result<Evidence, Error> {
        let mut evidence = Evidence::default();
        evidence
            .add_event(self.space, &self.resolve_cylinder(event, 0)?)
            .map_err(|error| Error::new(event.span, error))?;
        Ok(evidence)
    }

    fn resolve_cylinder(&self, event: &Formula, equivalences: usize) -> Result<Cylinder, Error> {
        /// Each `<->` duplicates both of its operands.
        const MAX_EQUIVALENCES: usize = 12;
        let part = |event: &Formula| self.resolve_cylinder(event, equivalences);
        Ok(match &event.kind {
            F::Draw(_, 0) => return Err(Error::new(event.span, "draws are numbered from 1")),
            F::Draw(outcome, draw) => Cylinder::Draw { outcome: find_outcome(self.space, outcome)?, draw: *draw },
            F::Constant(true) => Cylinder::All(Vec::new()),
            F::Constant(false) => Cylinder::any([]),
            F::Not(body) => Cylinder::Not(Box::new(part(body)?)),
            F::And(parts) => Cylinder::All(parts.iter().map(part).collect::<Result<_, _>>()?),
            F::Or(parts) => Cylinder::any(parts.iter().map(part).collect::<Result<Vec<_>, _>>()?),
            F::Implies(premise, conclusion) => Cylinder::any([part(premise)?.not(), part(conclusion)?]),
            F::Iff(left, right) if equivalences < MAX_EQUIVALENCES => {
                let (left, right) =
                    (self.resolve_cylinder(left, equivalences + 1)?, self.resolve_cylinder(right, equivalences + 1)?);
                Cylinder::any([left.and(&right), left.not().and(&right.not())])
            }
            F::Iff(..) => {
                return Err(Error::new(
                    event.span,
                    format_args!("in an event, `<->` nests at most {MAX_EQUIVALENCES} deep"),
                ));
            }
            _ => {
                return Err(
                    Error::new(event.span, "this is no event").hint("an event is made of draws, as in H@1 or T@2")
                );
            }
        })
    }

    /// Replaces `error`, which is about the unknown `name`, with a more specific one if that is an outcome.
    fn refine_unknown_name_error(&self, name: &Name, error: Error) -> Error {
        let is_outcome =
            self.names.get(name.as_str()).is_none() && find_label(self.space, name.as_str(), name.span).is_ok();
        if is_outcome { outcome_as_formula_error(name, name.span) } else { error }
    }

    fn check_unambiguous(&self, condition: &Formula) -> Result<(), Error> {
        let name = match &condition.kind {
            F::Name(name) => name.clone(),
            F::Constant(truth) => truth.to_string().as_str().into(),
            _ => return Ok(()),
        };
        if !self.has_outcome_named(name.as_str()) {
            return Ok(());
        }
        Err(Error::new(condition.span, format_args!("`{condition}` is both a formula and an outcome"))
            .hint(format_args!("write `{name}:1` for the draw, or `not not {condition}` for the formula")))
    }

    fn resolve_chain(&self, first: &syntax::Term, rest: &[(Relation, syntax::Term)]) -> Result<Region, Error> {
        let (mut left, mut links) = (self.resolve_term(first)?, Vec::with_capacity(rest.len()));
        for (relation, term) in rest {
            let right = self.resolve_term(term)?;
            links.push(self.compare_terms(&left, *relation, &right, first.span.to(term.span))?);
            left = right;
        }
        Ok(Region::all(links))
    }

    fn require_single_urn(&self, span: Span, example: &str) -> Result<usize, Error> {
        if self.space.urns().len() == 1 {
            return Ok(0);
        }
        Err(Error::new(span, "there are several urns").hint(format_args!("say which, as in {example}")))
    }

    fn compare_terms(&self, left: &Ratio, relation: Relation, right: &Ratio, span: Span) -> Result<Region, Error> {
        left.compare(self.full_space, relation, right).map_err(|error| locate_error(span, error))
    }

    /// Resolves `all(body)` or `any(body)`, whose instances `combine` joins.
    fn resolve_quantifier(
        &mut self,
        body: &Formula,
        combine: fn(Vec<Formula>) -> F,
        span: Span,
    ) -> Result<Sentence<Region, Evidence>, Error> {
        if body.list_wildcards().is_empty() {
            return Err(Error::new(span, "this formula has no `*` to range over").hint("as in all(w(*.yes) <= 0.01)"));
        }
        self.resolve(&Formula { kind: combine(self.expand_pattern(body, span)?), span })
    }

    fn resolve_trend(&mut self, trend: Trend, written: &[syntax::Term], span: Span) -> Result<Region, Error> {
        let expanded = if let [pattern] = written { &self.expand_term(pattern)? } else { written };
        let terms = expanded.iter().map(|term| self.resolve_term(term)).collect::<Result<Vec<_>, _>>()?;
        if terms.len() < 2 {
            return Err(Error::new(span, format_args!("`{trend}` has only one term to compare"))
                .hint("w(*.yes) runs over the urns, and w(*) over the outcomes of one"));
        }
        if let ([pattern], Trend::Increasing | Trend::Decreasing) = (written, trend) {
            self.require_pattern_order(&trend.to_string(), pattern, span)?;
        }
        let relation = match trend {
            Trend::Increasing => Relation::LessOrEqual,
            Trend::Decreasing => Relation::GreaterOrEqual,
            Trend::Equal => Relation::Equal,
        };
        let links = terms.array_windows().map(|[left, right]| self.compare_terms(left, relation, right, span));
        Ok(Region::all(links.collect::<Result<Vec<_>, _>>()?))
    }

    /// First-order stochastic dominance: each upper tail of `upper` has at least the weight of that of `lower`.
    fn resolve_dominance(&mut self, upper: &Name, lower: &Name) -> Result<Region, Error> {
        let [high, low] = [find_urn(self.space, upper)?, find_urn(self.space, lower)?];
        if self.space.urns()[high].outcomes != self.space.urns()[low].outcomes {
            let message = format_args!("`{upper}` and `{lower}` do not have the same outcomes in the same order");
            return Err(Error::new(upper.span.to(lower.span), message));
        }
        for urn in [high, low] {
            self.require_order("dominates", Some(urn), upper.span.to(lower.span))?;
        }
        let tail = |urn: usize, from: usize| Term::sum_of(self.space.ranges()[urn].clone().skip(from));
        let cut_points = 1..self.space.ranges()[high].len();
        Ok(Region::all(
            cut_points.map(|from| Region::compare(tail(high, from), Relation::GreaterOrEqual, tail(low, from))),
        ))
    }
}
