//! Multinomial processing trees, from the `.eqn` files of multiTree, MPTinR and TreeBUGS.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use eikos_belief::{Ratio, Rational, Region, Relation, Space, Term, Urn};
use eikos_logic::{Meaning, Names, Urns};
use eikos_num::execution::checkpoint;
use eikos_solve::Echelon;
use eikos_syntax::{self as syntax, Error, ErrorKind, Name, Span, TermKind, format_list};

use crate::{MAX_PARAMETERS, files};

/// The maximum number of branches, and of monomials in the expansion of one branch.
const MAX_BRANCHES: usize = 20_000;
const MAX_MONOMIALS: usize = 1 << 16;
/// The maximum number of monomials of a remainder that an error shows.
const MAX_SHOWN_MONOMIALS: usize = 8;

/// A polynomial, as the coefficient of each sorted list of variables.
type Polynomial = BTreeMap<Vec<usize>, Rational>;

/// One line: a probability that adds to a category.
#[derive(Clone, Debug)]
struct Branch {
    line: usize,
    tree: usize,
    category: usize,
    probability: syntax::Term,
}

/// Trees, whose categories have probabilities that are polynomials in some parameters.
#[derive(Clone, Debug)]
pub struct ProcessingTree {
    file: String,
    trees: Vec<Urn>,
    parameters: Vec<String>,
    branches: Vec<Branch>,
    rank: usize,
}

pub(super) fn create_line_error(file: &str, line: usize, message: impl Display) -> Error {
    Error::new(Span::default(), format_args!("{file}, line {line}: {message}")).with_kind(ErrorKind::File)
}

pub(crate) fn read_source(path: &Path) -> Result<String, Error> {
    files::read_text(path).map_err(|error| Error::new(Span::default(), error).with_kind(ErrorKind::File))
}

/// Parses a probability. Every word in it is a parameter, and may hold dots as in R.
fn parse_probability(text: &str) -> Result<syntax::Term, Error> {
    let (mut quoted, is_word) = (String::new(), |c: char| c.is_alphanumeric() || c == '_' || c == '.');
    for chunk in Vec::from_iter(text.chars()).chunk_by(|&a, &b| is_word(a) == is_word(b)) {
        let token = String::from_iter(chunk);
        quoted += &match chunk[0] {
            '.' => format!("0{token}"),
            first if is_word(first) && !first.is_ascii_digit() => format!("\"{token}\""),
            _ => token,
        };
    }
    quoted.parse()
}

fn find_or_push(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}

/// Adds the expansion of `ratio` to `sum`. Returns `None` unless it is a polynomial within the limit.
fn add_expansion(sum: &mut Polynomial, ratio: &Ratio) -> Option<()> {
    let scale = ratio.denominator().as_constant()?.recip();
    for monomial in ratio.numerator().to_monomials() {
        let mut product = Polynomial::from([(Vec::new(), monomial.coefficient * &scale)]);
        for factor in &monomial.factors {
            checkpoint();
            let summands = factor.coefficients().iter().map(|(variable, a)| (Some(*variable), a));
            let summands: Vec<_> =
                summands.chain([(None, factor.constant())]).filter(|entry| !entry.1.is_zero()).collect();
            (product.len() * summands.len() <= MAX_MONOMIALS).then_some(())?;
            for (variables, a) in std::mem::take(&mut product) {
                for &(variable, b) in &summands {
                    let mut variables = Vec::from_iter(variables.iter().copied().chain(variable));
                    variables.sort_unstable();
                    *product.entry(variables).or_default() += &a * b;
                }
            }
        }
        product.into_iter().for_each(|(variables, a)| *sum.entry(variables).or_default() += a);
    }
    Some(())
}

fn format_polynomial(space: &Space, polynomial: &Polynomial) -> String {
    let format_monomial = |(variables, a): (&Vec<usize>, &Rational)| {
        let coefficient = (variables.is_empty() || !a.abs().is_one()).then(|| a.abs().to_string());
        let factors = coefficient.into_iter().chain(variables.iter().map(|&variable| space.label(variable)));
        format!(" {} {}", if a.is_negative() { '-' } else { '+' }, Vec::from_iter(factors).join("*"))
    };
    let text: String = polynomial.iter().take(MAX_SHOWN_MONOMIALS).map(format_monomial).collect();
    format!("1{text}{}", if polynomial.len() > MAX_SHOWN_MONOMIALS { " + …" } else { "" })
}

/// The gradient of `polynomial` at a point with no special relation between its coordinates.
fn differentiate(polynomial: &Polynomial) -> Term {
    let get_coordinate = |variable: usize| Rational::from((variable as u64 + 2).pow(3) * 7919 % 10_007 + 1);
    let partials = polynomial.iter().flat_map(|(variables, a)| {
        let value = variables.iter().fold(a.clone(), |product, &variable| product * get_coordinate(variable));
        variables.iter().map(move |&variable| (variable, &value / get_coordinate(variable)))
    });
    Term::new(partials, Rational::ZERO)
}

impl ProcessingTree {
    /// Reads the file at `path`.
    ///
    /// # Errors
    ///
    /// If it cannot be read, and as for [`Self::parse`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&files::get_display_name(path), &read_source(path)?)
    }

    /// Parses lines of a tree, a category and a probability. Errors call the `text` by the name `file`. A first line that
    /// is no equation, and comments after `#`, are skipped.
    ///
    /// # Errors
    ///
    /// If a line is malformed, a tree does not sum to 1 identically, or a limit is exceeded.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).zip(1..);
        let lines: Vec<_> = lines.filter(|line| !line.0.is_empty()).collect();
        // A title of three words looks like an equation, but is alone in its tree.
        let get_tree = |index: usize| lines[index].0.split_whitespace().next();
        let has_title = (1..lines.len()).all(|index| get_tree(index) != get_tree(0));
        let mut model =
            Self { file: file.into(), trees: Vec::new(), parameters: Vec::new(), branches: Vec::new(), rank: 0 };
        match lines.split_first() {
            Some((&(text, line), rest)) if !rest.is_empty() => {
                if has_title || model.add_branch(text, line).is_err() {
                    (model.trees, model.parameters) = Default::default();
                }
                rest.iter().try_for_each(|&(text, line)| model.add_branch(text, line))?;
            }
            _ => return Err(create_line_error(file, 1, "expected lines of a tree, a category and a probability")),
        }
        model.rank = model.check_sums()?;
        Ok(model)
    }

    fn add_branch(&mut self, text: &str, line: usize) -> Result<(), Error> {
        let create_error = |message: &dyn Display| create_line_error(&self.file, line, message);
        let [tree, category, _, ..] = Vec::from_iter(text.split_whitespace().take(3))[..] else {
            return Err(create_error(&"expected a tree, a category and a probability, as in `old hit (1-D)*g`"));
        };
        let source = text[tree.len()..].trim_start()[category.len()..].trim_start();
        let probability = parse_probability(source)
            .map_err(|error| create_error(&format_args!("`{source}` is no probability: {error}")))?;
        for leaf in probability.leaves() {
            match leaf {
                TermKind::Name(name) => drop(find_or_push(&mut self.parameters, name.as_str())),
                TermKind::Number(_) => {}
                _ => return Err(create_error(&format_args!("`{source}` may hold only parameters and numbers"))),
            }
            if self.parameters.len() > MAX_PARAMETERS || self.branches.len() >= MAX_BRANCHES {
                let message =
                    format!("a model may have at most {MAX_PARAMETERS} parameters and {MAX_BRANCHES} branches");
                return Err(create_error(&message).with_kind(ErrorKind::Limit));
            }
        }
        let tree = self.trees.iter().position(|urn| urn.name.as_deref() == Some(tree)).unwrap_or_else(|| {
            self.trees.push(Urn { name: Some(tree.into()), outcomes: Vec::new() });
            self.trees.len() - 1
        });
        let category = find_or_push(&mut self.trees[tree].outcomes, category);
        self.branches.push(Branch { line, tree, category, probability });
        Ok(())
    }

    /// Returns the probability of each branch, in the parameters of `space`.
    fn resolve_branches(&self, space: &Space) -> Result<Vec<Ratio>, Error> {
        let mut names = Names::default();
        for parameter in space.list_parameters() {
            names.define(space.outcome_name(parameter), Meaning::Term(Term::variable(parameter).into()));
        }
        let resolve = |branch: &Branch| {
            Urns::new(space, &names)
                .resolve_term(&branch.probability)
                .map_err(|error| create_line_error(&self.file, branch.line, error))
        };
        self.branches.iter().map(resolve).collect()
    }

    /// Checks that each tree sums to 1, and returns the rank of the Jacobian.
    fn check_sums(&self) -> Result<usize, Error> {
        let space = Space::new(self.trees.clone()).map_err(|error| create_line_error(&self.file, 1, error))?;
        let space = space.with_parameters(&self.parameters);
        let mut categories = vec![Polynomial::new(); space.outcome_count()];
        for (branch, ratio) in self.branches.iter().zip(self.resolve_branches(&space)?) {
            add_expansion(&mut categories[space.ranges()[branch.tree].start + branch.category], &ratio).ok_or_else(
                || {
                    create_line_error(
                        &self.file,
                        branch.line,
                        format_args!("a probability must be a polynomial of at most {MAX_MONOMIALS} monomials"),
                    )
                },
            )?;
        }
        for (index, (tree, outcomes)) in self.trees.iter().zip(space.ranges()).enumerate() {
            let mut remainder = Polynomial::from([(Vec::new(), -Rational::ONE)]);
            categories[outcomes.clone()]
                .iter()
                .flatten()
                .for_each(|(variables, a)| *remainder.entry(variables.clone()).or_default() += a);
            remainder.retain(|_, a| !a.is_zero());
            if let Some(first) = self.branches.iter().find(|branch| !remainder.is_empty() && branch.tree == index) {
                let (name, sum) = (tree.name.as_deref().unwrap_or_default(), format_polynomial(&space, &remainder));
                let error = create_line_error(
                    &self.file,
                    first.line,
                    format_args!("the tree `{name}` sums to {sum}, and not to 1"),
                );
                return Err(error.hint("a branch may be missing or repeated; names are case-sensitive"));
            }
        }
        let mut echelon = Echelon::new(space.outcome_count());
        categories.iter().for_each(|polynomial| echelon.insert(&differentiate(polynomial), |variable| variable));
        Ok(echelon.rows().len())
    }

    /// The trees with their categories, in order of appearance.
    pub fn trees(&self) -> &[Urn] {
        &self.trees
    }

    /// The parameters, in order of appearance.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// The rank of the Jacobian at a generic point: the number of parameters that data can identify.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// Returns the worlds of `space` that satisfy the equations. A single tree may stand for an unnamed urn.
    ///
    /// # Errors
    ///
    /// If `space` lacks a tree, a category or a parameter.
    pub fn to_region(&self, space: &Space) -> Result<Region, Error> {
        let (mut categories, urns) = (BTreeMap::<usize, Vec<Ratio>>::new(), space.observable().urns());
        for (branch, ratio) in self.branches.iter().zip(self.resolve_branches(space)?) {
            let (tree, create_error) =
                (&self.trees[branch.tree], |message: String| create_line_error(&self.file, branch.line, message));
            let (name, category) = (tree.name.as_deref().unwrap_or_default(), &tree.outcomes[branch.category]);
            let urn = space.find_urn(name).or((self.trees.len() == 1 && urns[0].name.is_none()).then_some(0));
            let urn = urn.ok_or_else(|| {
                create_error(format!("the tree `{name}` is no declared urn"))
                    .choices(name, urns.iter().flat_map(|urn| &urn.name))
            })?;
            let outcome = space.find_outcome(urn, category).ok_or_else(|| {
                create_error(format!("the category `{category}` is no outcome of `{name}`"))
                    .choices(category, &urns[urn].outcomes)
            })?;
            categories.entry(outcome).or_default().push(ratio);
        }
        let equate = |(outcome, branches)| {
            Ratio::from(Term::variable(outcome)).compare(space, Relation::Equal, &Ratio::sum(branches)?)
        };
        let equations = categories.into_iter().map(equate).collect::<Result<Vec<_>, _>>();
        Ok(Region::all(equations.map_err(|error| create_line_error(&self.file, 1, error))?))
    }

    /// Returns the index, across the trees, of `category`. It must be in one tree only, unless `tree` names one.
    pub(crate) fn find_category(&self, tree: Option<&str>, category: &str) -> Result<usize, String> {
        let outcomes =
            self.trees.iter().flat_map(|urn| urn.outcomes.iter().map(|outcome| (urn.name.as_deref(), outcome)));
        let candidates = outcomes.enumerate().filter(|(_, (name, _))| tree.is_none() || tree == *name);
        let mut matches = candidates.clone().filter(|(_, (_, outcome))| *outcome == category);
        match (matches.next(), matches.next()) {
            (Some((index, _)), None) => Ok(index),
            (Some(_), _) => Err(format!(
                "the category `{category}` is in several trees of {}, so the data must name its tree",
                self.file
            )),
            (None, _) => {
                let known = format_list(candidates.map(|(_, (_, outcome))| Name::from(outcome.as_str())));
                Err(format!("`{category}` is no category of {}, which has {known}", self.file))
            }
        }
    }
}
