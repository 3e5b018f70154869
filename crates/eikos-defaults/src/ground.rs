//! Defaults with variables, over a finite domain.

use crate::{Base, Conditional, Error, MAX_CONDITIONALS};

/// An argument of a predicate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Term {
    /// A variable, which ranges over the domain.
    Variable(String),
    /// One individual.
    Constant(String),
}

/// An atom with arguments, such as `likes(x, tweety)`. With no arguments it is a propositional atom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Predication {
    /// The predicate's name.
    pub predicate: String,
    /// Its arguments.
    pub arguments: Vec<Term>,
}

impl Predication {
    /// An argument that names an individual of the `domain` is a constant, and any other is a variable.
    pub fn new(predicate: &str, arguments: &[impl AsRef<str>], domain: &[impl AsRef<str>]) -> Self {
        let term = |name: &str| match domain.iter().any(|individual| individual.as_ref() == name) {
            true => Term::Constant(name.into()),
            false => Term::Variable(name.into()),
        };
        Self { predicate: predicate.into(), arguments: arguments.iter().map(|name| term(name.as_ref())).collect() }
    }

    /// The name of a ground atom: `likes(opus, tweety)`, or the predicate alone if there are no arguments.
    pub fn atom_name(predicate: &str, individuals: &[&str]) -> String {
        if individuals.is_empty() { predicate.into() } else { format!("{predicate}({})", individuals.join(", ")) }
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.arguments
            .iter()
            .filter_map(|term| if let Term::Variable(name) = term { Some(name.as_str()) } else { None })
    }
}

impl Base {
    /// Adds a ground instance of `schema` for each assignment of `domain` to its variables, and declares their atoms.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`], and leaves the base unchanged, if it would exceed a size limit.
    ///
    /// ```
    /// use eikos_defaults::{Base, Conditional, Formula, Predication};
    ///
    /// let domain = ["tweety", "opus"];
    /// let of_x = |predicate| Formula::Atom(Predication::new(predicate, &["x"], &domain));
    /// let mut base = Base::new();
    /// base.ground(&Conditional::new(of_x("flies"), of_x("bird")), &domain)?;
    /// assert_eq!(base.format_conditional(&base.conditionals()[1]), "(flies(opus) | bird(opus))");
    /// # Ok::<(), eikos_defaults::Error>(())
    /// ```
    pub fn ground(&mut self, schema: &Conditional<Predication>, domain: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut variables: Vec<_> = schema.atoms().into_iter().flat_map(Predication::variables).collect();
        variables.sort_unstable();
        variables.dedup();
        let count = variables.iter().fold(1, |count: usize, _| count.saturating_mul(domain.len()));
        if count > MAX_CONDITIONALS - self.conditionals().len() {
            return Err(Error::TooLarge);
        }
        let mut extended = self.clone();
        for instance in 0..count {
            // The instance's digits, in base |domain|, are the individuals for the variables.
            let individual = |variable: &str| {
                let later = variables.iter().filter(|&&other| other > variable);
                domain[later.fold(instance, |digits, _| digits / domain.len()) % domain.len()].as_ref()
            };
            let mut status = Ok(());
            let conditional = schema.map(|atom| {
                let arguments = atom.arguments.iter().map(|term| match term {
                    Term::Variable(name) => individual(name),
                    Term::Constant(name) => name,
                });
                let name = Predication::atom_name(&atom.predicate, &arguments.collect::<Vec<_>>());
                extended.declare_atom(&name).map_err(|error| status = Err(error)).unwrap_or_default()
            });
            status.and_then(|()| extended.push(conditional))?;
        }
        *self = extended;
        Ok(())
    }
}
