//! The reduction axioms of Proposition 11 as a rewriter: every formula equals one without `[…]`.

use eikos_syntax::{Condition, Error, Formula, FormulaKind as F, Relation, Span};

use crate::Vocabulary;

/// The maximum number of connectives in a rewritten formula. Each nested announcement can double it.
pub const MAX_REDUCED: usize = 100_000;

/// The updates that enclose a subformula, already rewritten.
#[derive(Clone, Default)]
struct Scope {
    announcements: Vec<Formula>,
    draws: Vec<Condition>,
    /// The number of connectives in `announcements`.
    announcement_size: usize,
}

struct Rewriter<'a, V> {
    vocabulary: &'a mut V,
    span: Span,
    node_count: usize,
}

/// Returns a formula of the learning logic that is equivalent to `formula`, and has no dynamic operator.
///
/// Announcements end up as the conditions of `K` and `B`: \[ψ\] K φ ↔ (ψ → K(ψ → \[ψ\] φ)), and
/// \[ψ\] B(φ | ξ) ↔ (ψ → B(\[ψ\] φ | ψ ∧ \[ψ\] ξ)). Draws end up as those of `B`: \[o\] B(φ | o′) ↔ B(\[o\] φ | o, o′).
///
/// # Errors
///
/// Returns an [`Error`] if `formula` does not resolve in `vocabulary`, or the result exceeds [`MAX_REDUCED`].
pub fn reduce<V: Vocabulary>(vocabulary: &mut V, formula: &Formula) -> Result<Formula, Error> {
    vocabulary.resolve(formula)?;
    Rewriter { vocabulary, span: formula.span, node_count: 0 }.rewrite_formula(formula, &Scope::default())
}

impl<V: Vocabulary> Rewriter<'_, V> {
    fn make_formula(&self, kind: F) -> Formula {
        Formula { kind, span: self.span }
    }

    fn make_not(&self, formula: Formula) -> Formula {
        self.make_formula(F::Not(formula.into()))
    }

    fn make_and(&self, mut parts: Vec<Formula>) -> Formula {
        if parts.len() == 1 { parts.swap_remove(0) } else { self.make_formula(F::And(parts)) }
    }

    fn make_implication(&self, premises: Vec<Formula>, conclusion: Formula) -> Formula {
        if premises.is_empty() {
            conclusion
        } else {
            self.make_formula(F::Implies(self.make_and(premises).into(), conclusion.into()))
        }
    }

    fn make_knows(&self, body: Formula, scope: &Scope) -> Formula {
        self.make_formula(F::Knows(self.make_implication(scope.announcements.clone(), body).into()))
    }

    fn make_believes(&self, body: Formula, scope: &Scope) -> Formula {
        let given =
            (!scope.announcements.is_empty()).then(|| Condition::Formula(self.make_and(scope.announcements.clone())));
        self.make_formula(F::Believes(body.into(), given.into_iter().chain(scope.draws.iter().cloned()).collect()))
    }

    /// Plausibilities are totally ordered, so Pl(φ) > Pl(ψ) iff φ is possible and B(not ψ | φ or ψ).
    fn make_exceeds(&self, left: &Formula, right: &Formula, scope: &Scope) -> Formula {
        let mut either = scope.clone();
        either.announcements.push(self.make_formula(F::Or(vec![left.clone(), right.clone()])));
        self.make_and(vec![
            self.make_not(self.make_knows(self.make_not(left.clone()), scope)),
            self.make_believes(self.make_not(right.clone()), &either),
        ])
    }

    fn make_comparison(&self, left: &Formula, relation: Relation, right: &Formula, scope: &Scope) -> Formula {
        let (above, below) = (self.make_exceeds(left, right, scope), self.make_exceeds(right, left, scope));
        match relation {
            Relation::Greater => above,
            Relation::Less => below,
            Relation::LessOrEqual => self.make_not(above),
            Relation::GreaterOrEqual => self.make_not(below),
            Relation::NotEqual => self.make_formula(F::Or(vec![above, below])),
            Relation::Equal => self.make_not(self.make_formula(F::Or(vec![above, below]))),
        }
    }

    /// Adds `conditions` to `scope`. Each is rewritten in `fixed` if that is given, and otherwise after those before
    /// it.
    fn extend_scope(&mut self, conditions: &[Condition], scope: &Scope, fixed: Option<&Scope>) -> Result<Scope, Error> {
        let mut inner = scope.clone();
        for condition in conditions {
            match condition {
                Condition::Formula(announcements) if self.vocabulary.evidence(condition)?.is_none() => {
                    let before = self.node_count;
                    let announcements = self.rewrite_formula(announcements, fixed.unwrap_or(&inner))?;
                    inner.announcements.push(announcements);
                    inner.announcement_size += self.node_count - before;
                }
                draw => inner.draws.push(draw.clone()),
            }
        }
        Ok(inner)
    }

    /// Returns a formula that agrees with `formula` under the updates of `scope`, at the worlds that those retain.
    fn rewrite_formula(&mut self, formula: &Formula, scope: &Scope) -> Result<Formula, Error> {
        let is_modal = matches!(formula.kind, F::Knows(_) | F::Believes(..) | F::Plausibility(..));
        self.node_count += 1 + if is_modal { scope.announcement_size } else { 0 };
        if self.node_count > MAX_REDUCED {
            return Err(Error::new(
                self.span,
                format_args!("without `[…]` this has more than {MAX_REDUCED} parts, which is the limit"),
            ));
        }
        let mut rewrite_all =
            |parts: &[Formula]| parts.iter().map(|part| self.rewrite_formula(part, scope)).collect::<Result<_, _>>();
        let kind = match &formula.kind {
            F::And(parts) => F::And(rewrite_all(parts)?),
            F::Or(parts) => F::Or(rewrite_all(parts)?),
            F::Not(body) => F::Not(self.rewrite_formula(body, scope)?.into()),
            F::Implies(left, right) => {
                F::Implies(self.rewrite_formula(left, scope)?.into(), self.rewrite_formula(right, scope)?.into())
            }
            F::Iff(left, right) => {
                F::Iff(self.rewrite_formula(left, scope)?.into(), self.rewrite_formula(right, scope)?.into())
            }
            F::Knows(body) => return self.rewrite_formula(body, scope).map(|body| self.make_knows(body, scope)),
            F::Believes(body, conditions) => {
                let (body, inner) =
                    (self.rewrite_formula(body, scope)?, self.extend_scope(conditions, scope, Some(scope))?);
                return Ok(self.make_believes(body, &inner));
            }
            F::After(conditions, body) => {
                let inner = self.extend_scope(conditions, scope, None)?;
                let body = self.rewrite_formula(body, &inner)?;
                return Ok(self.make_implication(inner.announcements[scope.announcements.len()..].to_vec(), body));
            }
            F::Plausibility(first, rest) => {
                let before = self.node_count;
                let (mut left, mut links) = (self.rewrite_formula(first, scope)?, Vec::new());
                for (relation, right) in rest {
                    let right = self.rewrite_formula(right, scope)?;
                    links.push(self.make_comparison(&left, *relation, &right, scope));
                    left = right;
                }
                // A comparison repeats each side.
                self.node_count += 7 * (self.node_count - before);
                return Ok(self.make_and(links));
            }
            atom => atom.clone(),
        };
        Ok(self.make_formula(kind))
    }
}
