//! Formulas with their names resolved.

use std::sync::Arc;

use eikos_belief::Proposition;
use eikos_syntax::Relation;

/// The maximum nesting depth of a sentence, with the names of `let` expanded.
pub const MAX_DEPTH: usize = 1000;

/// A formula about sets `S` and evidence `E`. Cloning is cheap.
///
/// Each subformula without knowledge, belief or updates is already one set, so a model receives the identical set
/// whenever the sentence is used, and can cache its results.
pub struct Sentence<S, E> {
    pub(crate) form: Arc<Form<S, E>>,
    pub(crate) negated: bool,
    depth: usize,
    is_global: bool,
}

pub(crate) enum Form<S, E> {
    Set(S),
    All(Vec<Sentence<S, E>>),
    Knows(Sentence<S, E>),
    Believes { body: Sentence<S, E>, given: Option<Sentence<S, E>>, evidence: Vec<E> },
    Compare(Sentence<S, E>, Relation, Sentence<S, E>),
    Observed(Vec<E>, Sentence<S, E>),
    Announced(Sentence<S, E>, Sentence<S, E>),
}

impl<S, E> Clone for Sentence<S, E> {
    fn clone(&self) -> Self {
        Self { form: self.form.clone(), ..*self }
    }
}

impl<S: Proposition, E> From<S> for Sentence<S, E> {
    fn from(set: S) -> Self {
        Self::new(Form::Set(set))
    }
}

impl<S, E> std::ops::Not for Sentence<S, E> {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

impl<S: Proposition, E> Sentence<S, E> {
    pub(crate) fn new(form: Form<S, E>) -> Self {
        let (child_depth, is_global) = match &form {
            Form::Set(_) => (0, false),
            Form::All(parts) => (max_depth(parts), parts.iter().all(Self::is_global)),
            Form::Knows(body) => (body.depth, true),
            Form::Believes { body, given, .. } => (max_depth(given.iter().chain([body])), true),
            Form::Compare(left, _, right) => (max_depth([left, right]), true),
            Form::Observed(_, body) => (body.depth, body.is_global),
            Form::Announced(announced, body) => (max_depth([announced, body]), announced.is_global && body.is_global),
        };
        Self { form: Arc::new(form), negated: false, depth: child_depth + 1, is_global }
    }

    /// The conjunction of one or more sentences.
    pub(crate) fn all(parts: Vec<Self>) -> Self {
        let mut sets = parts.iter().filter_map(Self::as_set);
        match parts.iter().all(|part| matches!(*part.form, Form::Set(_))).then(|| sets.next()).flatten() {
            Some(first) => Self { depth: max_depth(&parts) + 1, ..first.and_all(sets).into() },
            None => Self::new(Form::All(parts)),
        }
    }

    /// Returns the extension, if it is the same in every model.
    pub fn as_set(&self) -> Option<S> {
        let Form::Set(set) = &*self.form else { return None };
        Some(if self.negated { set.not() } else { set.clone() })
    }

    /// Returns true if the sentence is only about knowledge and belief, and so holds at all worlds or at none.
    pub fn is_global(&self) -> bool {
        self.is_global
    }

    pub(crate) fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH
    }
}

fn max_depth<'a, S: 'a, E: 'a>(parts: impl IntoIterator<Item = &'a Sentence<S, E>>) -> usize {
    parts.into_iter().map(|part| part.depth).max().unwrap_or(0)
}
