//! A signature and its conditionals.

use rustc_hash::FxHashMap;

use crate::{Conditional, Formula};

/// The maximum number of atoms in a base.
pub const MAX_ATOMS: usize = 100_000;
/// The maximum number of conditionals in a base, after grounding.
pub const MAX_CONDITIONALS: usize = 100_000;

/// Why a base could not be built, compiled or queried.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A formula has this atom index, which is outside the signature.
    #[error("atom {0} is not in the signature of this base")]
    UnknownAtom(usize),
    /// The base would exceed [`MAX_ATOMS`] or [`MAX_CONDITIONALS`].
    #[error("a base may hold at most {MAX_ATOMS} atoms and {MAX_CONDITIONALS} conditionals")]
    TooLarge,
    /// No world is possible.
    #[error("the base is inconsistent: no world is possible under {}", .texts.join(", "))]
    Inconsistent {
        /// The indices of a minimal inconsistent subset of the conditionals.
        conflict: Vec<usize>,
        /// The same conditionals, formatted.
        texts: Vec<String>,
    },
    /// The time limit passed before the layers were found.
    #[error("the time limit was reached while compiling the base")]
    Timeout,
}

/// A knowledge base.
///
/// ```
/// use eikos_defaults::{Base, Conditional};
///
/// let mut base = Base::new();
/// let (bird, flies) = (base.atom("bird")?, base.atom("flies")?);
/// base.push(Conditional::new(flies, bird))?;
/// assert_eq!(base.format_conditional(&base.conditionals()[0]), "(flies | bird)");
/// # Ok::<(), eikos_defaults::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Base {
    atoms: Vec<String>,
    indices: FxHashMap<String, usize>,
    conditionals: Vec<Conditional>,
}

impl Base {
    /// Creates a base with no atoms and no conditionals.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the atom called `name`, and adds it to the signature if it is new.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`] if the signature would exceed [`MAX_ATOMS`].
    pub fn atom(&mut self, name: &str) -> Result<Formula, Error> {
        self.declare_atom(name).map(Formula::Atom)
    }

    pub(crate) fn declare_atom(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.find_atom(name) {
            return Ok(index);
        } else if self.atoms.len() == MAX_ATOMS {
            return Err(Error::TooLarge);
        }
        self.indices.insert(name.into(), self.atoms.len());
        self.atoms.push(name.into());
        Ok(self.atoms.len() - 1)
    }

    /// Returns the index of the atom called `name`.
    pub fn find_atom(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// Adds `conditional`.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if it has an atom outside the signature, or the base would exceed [`MAX_CONDITIONALS`].
    pub fn push(&mut self, conditional: Conditional) -> Result<(), Error> {
        self.check_conditional(&conditional)?;
        if self.conditionals.len() == MAX_CONDITIONALS {
            return Err(Error::TooLarge);
        }
        self.conditionals.push(conditional);
        Ok(())
    }

    pub(crate) fn check_conditional(&self, conditional: &Conditional) -> Result<(), Error> {
        let unknown = conditional.atoms().into_iter().find(|&&atom| atom >= self.atoms.len());
        unknown.map_or(Ok(()), |&atom| Err(Error::UnknownAtom(atom)))
    }

    /// The signature.
    pub fn atoms(&self) -> &[String] {
        &self.atoms
    }

    /// The conditionals, in the order in which they were added.
    pub fn conditionals(&self) -> &[Conditional] {
        &self.conditionals
    }

    /// Returns the indices of the conditionals that `world` falsifies.
    pub fn falsified_by(&self, world: &[bool]) -> Vec<usize> {
        (0..self.conditionals.len()).filter(|&i| self.conditionals[i].is_falsified_by(world)).collect()
    }

    /// Formats `conditional` in the syntax of `.cl` files.
    pub fn format_conditional(&self, conditional: &Conditional) -> String {
        let notation = Notation { words: ["Bottom", "Top", "!", ",", ";"], atoms: &self.atoms };
        format!("({})", notation.format_conditional(conditional))
    }
}

/// A concrete syntax for formulas.
pub(crate) struct Notation<'a> {
    /// The tokens for false, true, not, and, or.
    pub words: [&'static str; 5],
    pub atoms: &'a [String],
}

impl Notation<'_> {
    pub fn format_conditional(&self, conditional: &Conditional) -> String {
        format!(
            "{} | {}",
            self.format_formula(&conditional.consequent, 0),
            self.format_formula(&conditional.antecedent, 0)
        )
    }

    /// `outer_precedence` is 0 within a disjunction, 1 within a conjunction, and 2 within a negation.
    pub fn format_formula(&self, formula: &Formula, outer_precedence: u8) -> String {
        let (parts, precedence, word) = match formula {
            Formula::Constant(value) => return self.words[usize::from(*value)].into(),
            Formula::Atom(atom) => return self.atoms.get(*atom).cloned().unwrap_or_else(|| format!("?{atom}")),
            Formula::Not(inner) => return format!("{}{}", self.words[2], self.format_formula(inner, 2)),
            Formula::And(parts) => (parts, 1, self.words[3]),
            Formula::Or(parts) => (parts, 0, self.words[4]),
        };
        let text = || parts.iter().map(|part| self.format_formula(part, precedence)).collect::<Vec<_>>().join(word);
        match &parts[..] {
            [] => self.words[usize::from(precedence)].into(),
            [only] => self.format_formula(only, outer_precedence),
            _ if outer_precedence > precedence => format!("({})", text()),
            _ => text(),
        }
    }
}
