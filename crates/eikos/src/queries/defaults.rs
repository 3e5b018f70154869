//! Answers entailment queries against a knowledge base, and checks each derivation before returning it.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::defaults::{System, cl};
//! use eikos::queries::defaults::EntailmentSettings;
//!
//! let base = cl::read_base("signature bird, flies conditionals birds { (flies|bird) }")?;
//! let options = ExecutionOptions::default();
//! let mut compiled = EntailmentSettings::new(System::P).compile(&base, &options)?;
//! let answer = compiled.answer_query(&cl::read_conditional("(flies|bird)", &base)?, &options)?;
//! assert!(answer.verdict.is_true());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::time::Duration;

use eikos_defaults::{Answer, Base, Conditional, Error, Explanation, InvalidStep, Reasoner, System, TIMED_OUT};

use crate::{ExecutionOptions, Interrupted};

/// How queries are answered.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EntailmentSettings {
    /// The entailment relation.
    pub system: System,
    /// Whether each decided answer has an explanation.
    pub explain: bool,
    /// The time limit for compiling the base, and for each query. A query that exceeds it is undecided.
    pub timeout: Option<Duration>,
}

/// A knowledge base that is ready for any number of queries.
pub struct CompiledBase<'a> {
    base: &'a Base,
    settings: EntailmentSettings,
    reasoner: Option<Reasoner<'a>>,
}

/// Why a base was not compiled, or a query not answered.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EntailmentError {
    /// The base is inconsistent, or the query has an atom outside its signature.
    #[error(transparent)]
    Base(#[from] Error),
    /// The checker rejected a derivation, which is a bug in Eikos.
    #[error(transparent)]
    Derivation(#[from] InvalidStep),
    /// The execution options stopped the computation.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl EntailmentSettings {
    /// Creates the settings for `system`, with no explanations and no timeout.
    pub fn new(system: System) -> Self {
        Self { system, explain: false, timeout: None }
    }

    /// Partitions `base` into layers. If that exceeds [`Self::timeout`], every query on the result is undecided.
    ///
    /// # Errors
    ///
    /// Returns an [`EntailmentError`] if `base` is inconsistent, or if `options` interrupt the computation.
    pub fn compile<'a>(self, base: &'a Base, options: &ExecutionOptions) -> Result<CompiledBase<'a>, EntailmentError> {
        let reasoner = match options.run(|| Reasoner::with_timeout(base, self.timeout))? {
            Err(Error::Timeout) => None,
            result => Some(result?),
        };
        Ok(CompiledBase { base, settings: self, reasoner })
    }
}

impl<'a> CompiledBase<'a> {
    /// Returns the reasoner with its layers and hard rules, or `None` if compiling timed out.
    pub fn reasoner(&self) -> Option<&Reasoner<'a>> {
        self.reasoner.as_ref()
    }

    /// Decides whether the base entails `query`.
    ///
    /// # Errors
    ///
    /// Returns an [`EntailmentError`] if `query` has an atom outside the signature, or if `options` interrupt the
    /// search.
    pub fn answer_query(&mut self, query: &Conditional, options: &ExecutionOptions) -> Result<Answer, EntailmentError> {
        let EntailmentSettings { system, explain, .. } = self.settings;
        options.run(|| {
            let answer = match &mut self.reasoner {
                Some(reasoner) if explain => reasoner.explain(system, query)?,
                Some(reasoner) => Answer { verdict: reasoner.entails(system, query)?, explanation: None },
                None => Answer { verdict: TIMED_OUT, explanation: None },
            };
            if let Some(Explanation::Derivation(derivation)) = &answer.explanation {
                derivation.check(self.base, query)?;
            }
            Ok(answer)
        })?
    }
}
