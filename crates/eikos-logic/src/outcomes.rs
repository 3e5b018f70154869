//! Conversion between the names and the indices of outcomes.

use eikos_belief::{Constraint, Rational, Space};
use eikos_syntax::{Error, Name, Operator, Outcome, Span, Term, TermKind};

/// Returns the index of `outcome`. Its urn may be omitted if no other urn has an outcome of that name.
///
/// # Errors
///
/// Returns an [`Error`] if the urn or the outcome is unknown, or the name is ambiguous.
pub fn find_outcome(space: &Space, outcome: &Outcome) -> Result<usize, Error> {
    let Some(urn) = &outcome.urn else { return find_label(space, outcome.name.as_str(), outcome.name.span) };
    find_in_urn(space, find_urn(space, urn)?, &outcome.name)
}

/// Returns the index of the outcome with the unquoted `label`, such as `H` or `drug.cured`.
///
/// # Errors
///
/// Returns an [`Error`] at `span` if `label` is unknown or ambiguous.
pub fn find_label(space: &Space, label: &str, span: Span) -> Result<usize, Error> {
    let split_at_dot = |(dot, _)| space.find_outcome(space.find_urn(&label[..dot])?, &label[dot + 1..]);
    let mut matches = (0..space.urns().len()).filter_map(|urn| space.find_outcome(urn, label));
    if space.urns().len() == 1
        && let Some(outcome) = space.find_outcome(0, label)
    {
        return Ok(outcome);
    }
    if let Some(outcome) =
        (0..space.outcome_count()).take_while(|_| label.starts_with('"')).find(|&o| space.label(o) == label)
    {
        return Ok(outcome);
    } else if let [first, _, ..] = Vec::from_iter(label.match_indices('.').filter_map(split_at_dot))[..] {
        return Err(Error::new(span, format_args!("`{label}` names several outcomes"))
            .hint(format_args!("quote the urn and the outcome, as in {}", space.label(first))));
    }
    match (label.match_indices('.').find_map(split_at_dot).or_else(|| matches.next()), &mut matches) {
        (Some(outcome), _) if space.outcome_name(outcome) != label => Ok(outcome),
        (Some(outcome), others) => match others.next() {
            None => Ok(outcome),
            Some(_) => Err(Error::new(span, format_args!("several urns have an outcome `{label}`"))
                .hint(format_args!("say which, as in {}", format_outcome(space, outcome)))),
        },
        (None, _) => {
            let choices = (0..space.outcome_count()).map(|outcome| format_outcome(space, outcome).to_string());
            Err(Error::new(span, format_args!("there is no outcome `{label}`")).choices(label, choices))
        }
    }
}

pub(crate) fn find_urn(space: &Space, name: &Name) -> Result<usize, Error> {
    space.find_urn(name.as_str()).ok_or_else(|| {
        let choices = space.urns().iter().flat_map(|urn| urn.name.as_deref()).map(quote_name);
        let error = Error::new(name.span, format_args!("there is no urn `{name}`"));
        error.hint("the only urn has no name, so its outcomes stand alone").choices(&name.to_string(), choices)
    })
}

fn find_in_urn(space: &Space, urn: usize, name: &Name) -> Result<usize, Error> {
    space.find_outcome(urn, name.as_str()).ok_or_else(|| {
        let urn = &space.urns()[urn];
        let owner = urn.name.as_ref().map_or("the urn".into(), |urn| format!("`{}`", quote_name(urn)));
        let choices = urn.outcomes.iter().map(|outcome| quote_name(outcome));
        Error::new(name.span, format_args!("{owner} has no outcome `{name}`")).choices(&name.to_string(), choices)
    })
}

fn quote_name(name: &str) -> String {
    Name::from(name).to_string()
}

/// Returns `outcome` in the syntax of scripts.
pub fn format_outcome(space: &Space, outcome: usize) -> Outcome {
    let urn = space.urns()[space.urn_of(outcome)].name.as_deref().map(Name::from);
    Outcome { urn, name: space.outcome_name(outcome).into() }
}

/// Returns the term for the weight of `outcome`: `w(outcome)`, or the name of a parameter.
pub fn create_weight_term(space: &Space, outcome: usize) -> Term {
    match outcome < space.observable().outcome_count() {
        true => TermKind::Weight(format_outcome(space, outcome)).into(),
        false => TermKind::Name(space.outcome_name(outcome).into()).into(),
    }
}

/// Formats `constraint` in the syntax of scripts, with no negative coefficient on either side.
pub fn format_constraint(space: &Space, constraint: &Constraint) -> String {
    let format_side = |sign: Rational| {
        let signed = constraint.term.coefficients().iter().map(|(outcome, a)| (a * &sign, *outcome));
        let parts = signed.filter(|part| part.0.is_positive());
        let to_summand = |(a, outcome): (Rational, usize)| match create_weight_term(space, outcome).kind {
            weight if a.is_one() => weight,
            weight => {
                TermKind::Product(Box::new(TermKind::Number(a).into()), vec![(Operator::Multiply, weight.into())])
            }
        };
        let (mut summands, constant) = (Vec::from_iter(parts.map(to_summand)), constraint.term.constant() * &sign);
        if constant.is_positive() || summands.is_empty() {
            summands.push(TermKind::Number(constant.max(Rational::ZERO)));
        }
        Term::from(TermKind::Sum(summands.into_iter().map(Term::from).collect()))
    };
    let accepts = |sign| constraint.sense.accepts_sign(sign);
    let relation = match (accepts(std::cmp::Ordering::Less), accepts(std::cmp::Ordering::Equal)) {
        (true, true) => "<=",
        (true, false) => "<",
        (false, _) => "=",
    };
    format!("{} {relation} {}", format_side(Rational::ONE), format_side(-Rational::ONE))
}
