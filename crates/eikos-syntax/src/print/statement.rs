//! Statements.

use std::fmt::{self, Display, Formatter};

use super::{format_optional, join, join_with_commas};
use crate::{
    Atom, Definition, Formula, FormulaKind, Plausibility as P, Rational, Statement, StatementKind as S, Value, Worlds,
};

fn format_entries(entries: &[(impl Display, impl Display)]) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "({})", join_with_commas(entries.iter().map(|(key, value)| format!("{key}: {value}"))))
    })
}

fn format_tuples(tuples: &[Vec<Rational>]) -> impl Display {
    join_with_commas(tuples.iter().map(|tuple| format!("({})", join_with_commas(tuple))))
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl Display for S {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            S::Outcomes(Some(urn), outcomes) => write!(f, "outcomes {urn}: {}", join_with_commas(outcomes)),
            S::Outcomes(None, outcomes) => write!(f, "outcomes {}", join_with_commas(outcomes)),
            S::Parameters(names) => write!(f, "parameters {}", join_with_commas(names)),
            S::UrnsFrom(table) => write!(f, "urns from {table}"),
            S::Variable(variable) => {
                let [values, assignments] = [&variable.values, &variable.assignments].map(join_with_commas);
                let kind = if variable.is_grouping { "urns" } else { "outcomes" };
                write!(f, "variable {} = {values} for {kind} {assignments}", variable.name)
            }
            S::Worlds(Worlds::Simplex) => f.write_str("worlds simplex"),
            S::Worlds(Worlds::Grid(steps)) => write!(f, "worlds grid {steps}"),
            S::World(name, weights) => write!(f, "world {name} = {}", format_tuples(weights)),
            S::States(states) => write!(f, "states {}", join_with_commas(states)),
            S::Atoms(atoms) => write!(f, "atoms {}", join_with_commas(atoms)),
            S::Domain(individuals) => write!(f, "domain {}", join_with_commas(individuals)),
            S::Default(conclusion, premise) => {
                write!(f, "default {conclusion}{}", format_optional(" | ", premise.as_ref()))
            }
            S::Plausibility(plausibility) => write!(f, "plausibility {plausibility}"),
            S::Conditioning(rule) => write!(f, "conditioning {rule}"),
            S::Combine(mass) => write!(f, "combine mass {}", format_entries(mass)),
            S::Compare(order) => write!(f, "compare {order}"),
            S::Observe(draws) => write!(f, "observe {}", join_with_commas(draws)),
            S::ObserveEvent(event) => write!(f, "observe event {event}"),
            S::ObserveFrom(table) => write!(f, "observe from {table}"),
            S::Announce(formula) => write!(f, "announce {formula}"),
            S::Revise(formula) => write!(f, "revise {formula}"),
            S::Update(formula) => write!(f, "update {formula}"),
            S::Spohn(formula, firmness) => write!(f, "spohn {formula} by {firmness}"),
            S::Jeffrey(cells) => write!(f, "jeffrey {}", format_entries(cells)),
            S::Report(cases) => write!(f, "report {}", format_entries(cases)),
            S::Step(rows) => {
                write!(
                    f,
                    "step ({})",
                    join_with_commas(rows.iter().map(|(from, to)| format!("{from}: {}", format_entries(to))))
                )
            }
            S::Reset => f.write_str("reset"),
            S::Let(name, Definition::Formula(formula)) => write!(f, "let {name} = {formula}"),
            S::Let(name, Definition::Term(term)) => write!(f, "let {name} = {term}"),
            S::Prior(lists) => match &lists[..] {
                [list] if list.len() == 1 => write!(f, "prior {}", list[0]),
                _ => write!(f, "prior {}", format_tuples(lists)),
            },
            S::Precision(precision) => write!(f, "precision {precision}"),
            S::BayesFactor(formula) => write!(f, "bayes_factor {formula}"),
            S::Level(level) => write!(f, "level {level}"),
            S::Act(name, utilities) => write!(f, "act {name} = {}", format_entries(utilities)),
            S::Check(formula) => write!(f, "check {formula}"),
            S::Assert(formula) => write!(f, "assert {formula}"),
            S::Best => f.write_str("best"),
            S::Strength(formula) => write!(f, "strength {formula}"),
            S::AnytimeStrength(formula) => write!(f, "strength {formula} anytime"),
            S::Fit(formula) => write!(f, "fit {formula}"),
            S::Range(term, within) => write!(f, "range {term}{}", format_optional(" within ", within.as_ref())),
            S::Test(formula) => write!(f, "test {formula}"),
            S::Estimate(term) => write!(f, "estimate {term}"),
            S::AnytimeEstimate(term) => write!(f, "estimate {term} anytime"),
            S::Clusters(cluster_counts, products) => {
                let products = products.iter().map(|(first, second, sum)| format!("({first}, {second}): {sum}"));
                write!(f, "clusters ({}) products {}", join_with_commas(cluster_counts), join_with_commas(products))
            }
            S::Show => f.write_str("show"),
            S::Value(formula, given) => write!(f, "value {formula}{}", format_optional(" | ", given.as_ref())),
            S::Axiom(axiom) => write!(f, "axiom {axiom}"),
            S::Decide(rule, within) => write!(f, "decide {rule}{}", format_optional(" within ", within.as_ref())),
        }
    }
}

impl Display for P {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            P::Entropy => f.write_str("entropy"),
            P::CentreOfMass => f.write_str("centre_of_mass"),
            P::Uniform => f.write_str("uniform"),
            P::Dirichlet(parameters) => write!(f, "dirichlet {}", format_tuples(parameters)),
            P::Simplicity => f.write_str("simplicity"),
            P::Table(values) => write!(f, "table {}", format_entries(values)),
            P::Probability(weights) => write!(f, "probability {}", format_entries(weights)),
            P::Ranking(ranks) => write!(f, "ranking {}", format_entries(ranks)),
            P::Possibility(degrees) => write!(f, "possibility {}", format_entries(degrees)),
            P::Mass(masses) => write!(f, "mass {}", format_entries(masses)),
            P::Lexicographic(levels) => {
                write!(f, "lexicographic {}", join_with_commas(levels.iter().map(|l| format_entries(l))))
            }
            P::Credal(members) => {
                write!(f, "credal {}", join_with_commas(members.iter().map(|member| format_entries(member))))
            }
            P::CredalWhere(formula) => write!(f, "credal where {formula}"),
            P::Preference(chains) => {
                let chains = chains.iter().map(|chain| join(chain.iter().map(format_preference_operand), " > "));
                write!(f, "preference {}", join_with_commas(chains))
            }
            P::Epsilon(polynomials) => write!(f, "epsilon {}", format_entries(polynomials)),
            P::SystemZ => f.write_str("system_z"),
        }
    }
}

fn format_preference_operand(formula: &Formula) -> impl Display {
    fmt::from_fn(
        move |f| if let FormulaKind::Name(name) = &formula.kind { name.fmt(f) } else { write!(f, "({formula})") },
    )
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Infinity => f.write_str("inf"),
            Self::Polynomial(coefficients) => write_polynomial(f, coefficients),
        }
    }
}

/// Writes the polynomial in `e` with these `coefficients`, from the constant up.
fn write_polynomial(f: &mut Formatter, coefficients: &[Rational]) -> fmt::Result {
    let monomials = coefficients.iter().enumerate().filter(|(_, coefficient)| !coefficient.is_zero());
    for (index, (degree, coefficient)) in monomials.enumerate() {
        f.write_str(match (index, coefficient.is_negative()) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        })?;
        match (coefficient.abs(), degree) {
            (magnitude, 0) => magnitude.fmt(f)?,
            (magnitude, _) if magnitude.is_one() => f.write_str("e")?,
            (magnitude, _) => write!(f, "{magnitude} e")?,
        }
        format_optional("^", (degree > 1).then_some(degree)).fmt(f)?;
    }
    Ok(())
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.arguments[..] {
            [] => self.name.fmt(f),
            arguments => write!(f, "{}({})", self.name, join_with_commas(arguments)),
        }
    }
}
