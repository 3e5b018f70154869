//! Statements: the lines of a script.

use crate::{Axiom, Conditioning, Draw, Formula, IntervalOrder, Name, Outcome, Rational, Rule, Span, Table, Term};

/// One line of a script.
#[derive(Clone, Debug, Eq)]
pub struct Statement {
    /// The root of its syntax tree.
    pub kind: StatementKind,
    /// Its source location, without its comment.
    pub span: Span,
    /// Its line, from 1; 0 if it was built and not parsed. Like the span, `==` ignores it.
    pub line: usize,
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Self { kind, span: Span::default(), line: 0 }
    }
}

/// `(φ: value, ψ: value, …)`.
pub type Entries<V> = Vec<(Formula, V)>;

/// The forms of a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// `outcomes H, T`, or `outcomes urn: a, b`.
    Outcomes(Option<Name>, Vec<Name>),
    /// `urns from "file" …`.
    UrnsFrom(Box<Table>),
    /// `variable dose = low, high for urns low, low, high`, or `… for outcomes …`.
    Variable(Box<VariableDeclaration>),
    /// `parameters p, q`.
    Parameters(Vec<Name>),
    /// `worlds simplex` or `worlds grid 100`.
    Worlds(Worlds),
    /// `world fair = (1/2, 1/2)`: one list of all the weights, or one for each urn.
    World(Name, Vec<Vec<Rational>>),
    /// `states a, b, c`.
    States(Vec<Name>),
    /// `atoms bird, flies(x)`.
    Atoms(Vec<Atom>),
    /// `domain tweety, opus`: the individuals that predicates range over.
    Domain(Vec<Name>),
    /// `default φ | ψ`: if ψ then normally φ.
    Default(Formula, Option<Formula>),
    /// `plausibility …`.
    Plausibility(Plausibility),
    /// `conditioning dempster`.
    Conditioning(Conditioning),
    /// `combine mass (…)`: Dempster's rule.
    Combine(Entries<Rational>),
    /// `compare lower`.
    Compare(IntervalOrder),
    /// `observe H:3, T`.
    Observe(Vec<Draw>),
    /// `observe event H@1 or H@2`.
    ObserveEvent(Formula),
    /// `observe from "file" …`.
    ObserveFrom(Box<Table>),
    /// `announce φ`.
    Announce(Formula),
    /// `revise φ`: AGM revision.
    Revise(Formula),
    /// `update φ`: Katsuno–Mendelzon update.
    Update(Formula),
    /// `spohn φ by 2`: shifts φ to that firmness.
    Spohn(Formula, Value),
    /// `jeffrey (φ: v, …)`: gives each cell of a partition its value.
    Jeffrey(Entries<Value>),
    /// `report (φ: v, …)`: an unreliable report, with its plausibility in each case.
    Report(Entries<Value>),
    /// `step (φ: (ψ: v, …), …)`: a Markov step, with the plausibility of going from φ to ψ.
    Step(Entries<Entries<Value>>),
    /// `reset`.
    Reset,
    /// `let name = …`.
    Let(Name, Definition),
    /// `level 0.05`.
    Level(Rational),
    /// `prior 1/2` or `prior (2, 3)`: the Dirichlet parameters of Bayes factors, as one list for all urns or one for each.
    Prior(Vec<Vec<Rational>>),
    /// `precision 0.02`: the relative standard error of a sampled Bayes factor.
    Precision(Rational),
    /// `bayes_factor φ`.
    BayesFactor(Formula),
    /// `act name = (φ: utility, …)`.
    Act(Name, Entries<Rational>),
    /// `check φ`.
    Check(Formula),
    /// `assert φ`.
    Assert(Formula),
    /// `best`.
    Best,
    /// `strength φ`.
    Strength(Formula),
    /// `strength φ anytime`.
    AnytimeStrength(Formula),
    /// `fit φ`.
    Fit(Formula),
    /// `range term`, or `range term within k`.
    Range(Term, Option<Rational>),
    /// `test φ`.
    Test(Formula),
    /// `estimate term`.
    Estimate(Term),
    /// `estimate term anytime`.
    AnytimeEstimate(Term),
    /// `clusters (28, 28) products (a.yes, a.no): 512, …`: for the draws so far, the number of clusters of each urn, and
    /// the sum over clusters of the product of two outcomes' counts.
    Clusters(Vec<u64>, Vec<(Outcome, Outcome, u128)>),
    /// `show`.
    Show,
    /// `value φ`, or `value φ | ψ`.
    Value(Formula, Option<Formula>),
    /// `axiom Pl4`.
    Axiom(Axiom),
    /// `decide rule`, or `decide rule within k`.
    Decide(Rule, Option<Rational>),
}

/// The possible worlds, where they are not listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worlds {
    /// Every distribution.
    Simplex,
    /// The distributions whose weights are multiples of 1/N.
    Grid(u64),
}

/// A variable whose value is determined by the urn, or by the outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableDeclaration {
    /// Its name.
    pub name: Name,
    /// Its values, in order.
    pub values: Vec<Name>,
    /// Whether the urn determines it.
    pub is_grouping: bool,
    /// Its value for each urn, or for each outcome of an urn.
    pub assignments: Vec<Name>,
}

/// `bird`, or `loves(x, y)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// The atom or predicate.
    pub name: Name,
    /// Its arguments, if any.
    pub arguments: Vec<Name>,
}

/// What `let` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    /// A formula; or a bare name, which may stand for a term.
    Formula(Formula),
    /// A term.
    Term(Term),
}

/// A plausibility whose domain only the model knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A probability, a possibility or a rank.
    Number(Rational),
    /// `inf`: the rank of the impossible.
    Infinity,
    /// The coefficients of e⁰, e¹, …. There are at least two, and the last is not 0.
    Polynomial(Vec<Rational>),
}

/// A map on distributions, or a measure on states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plausibility {
    /// `entropy`: −Σ x ln x.
    Entropy,
    /// `centre_of_mass`: Π x.
    CentreOfMass,
    /// `uniform`: 1.
    Uniform,
    /// `dirichlet (a, …)`: Π x^(a−1), with one list of all the parameters or one for each urn.
    Dirichlet(Vec<Vec<Rational>>),
    /// `simplicity`: 1 / the least common denominator.
    Simplicity,
    /// `table (world: value, …)`.
    Table(Vec<(Name, Rational)>),
    /// `probability (…)`.
    Probability(Entries<Rational>),
    /// `ranking (…)`.
    Ranking(Entries<Value>),
    /// `possibility (…)`.
    Possibility(Entries<Rational>),
    /// `mass (…)`.
    Mass(Entries<Rational>),
    /// `lexicographic (…), (…)`.
    Lexicographic(Vec<Entries<Rational>>),
    /// `credal (…), (…)`.
    Credal(Vec<Entries<Rational>>),
    /// `credal where φ`.
    CredalWhere(Formula),
    /// `preference a > b > c, a > d`: chains, each from the most preferred down.
    Preference(Vec<Vec<Formula>>),
    /// `epsilon (a: 1 - e, b: e)`.
    Epsilon(Entries<Value>),
    /// `system_z`: the ranking that System Z gives the defaults.
    SystemZ,
}
