//! The symbol table of `let` and `world`.

use eikos_belief::{Proposition, Ratio};
use eikos_syntax::{Error, Name};
use rustc_hash::FxHashMap;

use crate::Sentence;

/// The definition of a name.
pub enum Meaning<S, E> {
    /// A formula.
    Formula(Sentence<S, E>),
    /// A term.
    Term(Ratio),
}

/// Names and their meanings.
pub struct Names<S, E>(FxHashMap<String, Meaning<S, E>>);

impl<S, E> Clone for Meaning<S, E> {
    fn clone(&self) -> Self {
        match self {
            Self::Formula(sentence) => Self::Formula(sentence.clone()),
            Self::Term(term) => Self::Term(term.clone()),
        }
    }
}

impl<S, E> Clone for Names<S, E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S, E> Default for Names<S, E> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<S: Proposition, E> Names<S, E> {
    /// Binds `name` to `meaning`. Earlier uses keep their previous binding.
    pub fn define(&mut self, name: &str, meaning: Meaning<S, E>) {
        self.0.insert(name.to_owned(), meaning);
    }

    /// Returns the meaning of `name`, if it is defined.
    pub fn get(&self, name: &str) -> Option<&Meaning<S, E>> {
        self.0.get(name)
    }

    /// The number of names.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// All the names, in alphabetical order.
    pub fn sorted_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.0.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// Returns the formula bound to `name`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `name` is undefined or is a term.
    pub fn get_formula(&self, name: &Name) -> Result<&Sentence<S, E>, Error> {
        match self.find_meaning(name)? {
            Meaning::Formula(sentence) => Ok(sentence),
            Meaning::Term(_) => {
                Err(Error::new(name.span, format_args!("`{name}` is a term, where a formula is needed"))
                    .hint(format_args!("compare it with something, as in {name} > 0")))
            }
        }
    }

    /// Returns the term bound to `name`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if `name` is undefined or is a formula.
    pub fn get_term(&self, name: &Name) -> Result<&Ratio, Error> {
        match self.find_meaning(name)? {
            Meaning::Term(term) => Ok(term),
            Meaning::Formula(_) => {
                Err(Error::new(name.span, format_args!("`{name}` is a formula, where a term is needed")))
            }
        }
    }

    fn find_meaning(&self, name: &Name) -> Result<&Meaning<S, E>, Error> {
        self.get(name.as_str()).ok_or_else(|| {
            let error = Error::new(name.span, format_args!("nothing is called `{name}`"));
            error
                .hint("a weight is written w(outcome), and `let` gives a name")
                .choices(name.as_str(), self.sorted_names())
        })
    }
}
