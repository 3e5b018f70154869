//! Derivations in the rules of Kraus, Lehmann and Magidor, and their checker.

use eikos_solve::sat::Timeout;

use crate::encoding::Encoding;
use crate::{Base, Conditional, Formula};

/// The justification of a step. Except in `Premise`, the fields are indices of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The conditional of the base with this index.
    Premise(usize),
    /// REF: (A|A).
    Reflexivity,
    /// LLE: from (B|A), (B|A′) where A and A′ are equivalent.
    LeftEquivalence(usize),
    /// RW: from (B|A), (B′|A) where B implies B′.
    RightWeakening(usize),
    /// AND: from (B|A) and (C|A), (B ∧ C|A).
    And(usize, usize),
    /// OR: from (C|A) and (C|B), (C|A ∨ B).
    Or(usize, usize),
    /// CM: from (B|A) and (C|A), (C|A ∧ B).
    CautiousMonotony(usize, usize),
}

/// One line of a derivation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The derived conditional.
    pub conditional: Conditional,
    /// The justification.
    pub rule: Rule,
}

/// A proof in System P, whose last step is its conclusion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Derivation {
    /// The steps, in order.
    pub steps: Vec<Step>,
}

/// The step with this index does not follow by its rule, or is the last and is not the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {} of the derivation does not follow", .0 + 1)]
pub struct InvalidStep(pub usize);

impl Derivation {
    /// Checks that the derivation proves `query` from `base`. Each rule is matched syntactically, and a new SAT solver
    /// decides only the classical side conditions of LLE and RW.
    ///
    /// # Errors
    ///
    /// Returns the first step that does not follow.
    pub fn check(&self, base: &Base, query: &Conditional) -> Result<(), InvalidStep> {
        let mut encoding = Encoding::for_signature(base);
        for (i, step) in self.steps.iter().enumerate() {
            if base.check_conditional(&step.conditional).is_err()
                || is_valid_step(step, &self.steps[..i], base, &mut encoding) != Some(true)
            {
                return Err(InvalidStep(i));
            }
        }
        let concludes = self.steps.last().is_some_and(|step| step.conditional == *query);
        if concludes { Ok(()) } else { Err(InvalidStep(self.steps.len().saturating_sub(1))) }
    }

    /// Derives (B|A) from the premises (Bᵢ|Aᵢ) at which System P's tolerance partition stops.
    ///
    /// Let D = ⋁ Aᵢ and M = ⋀ (Aᵢ → Bᵢ). The premises give their quasi-conjunction (M|D). As none is tolerated
    /// outside A ∧ B, M ∧ D implies A and B, so CM gives (B|D ∧ A). Outside D, M holds, under which A implies B. OR
    /// joins the two cases.
    pub(crate) fn new(
        base: &Base,
        premises: &[usize],
        query: &Conditional,
        encoding: &mut Encoding,
    ) -> Result<Self, Timeout> {
        let (a, b, mut proof) = (&query.antecedent, &query.consequent, Self::default());
        if premises.is_empty() {
            proof.derive_classically(b, a.clone());
            return Ok(proof);
        }
        let mut step = proof.derive_quasi_conjunction(base, premises);
        let d = proof.steps[step].conditional.antecedent.clone();
        let needs_cm = !implies(encoding, &d, a)?;
        let goal = if needs_cm { a.clone() & b.clone() } else { b.clone() };
        if !implies(encoding, &proof.steps[step].conditional.consequent, &goal)? {
            let normal = proof.push_step(d.clone(), d.clone(), Rule::Reflexivity);
            step = proof.apply_and(step, normal);
        }
        let mut conclusion = proof.apply_right_weakening(step, b);
        if needs_cm {
            let condition = proof.apply_right_weakening(step, a);
            conclusion =
                proof.push_step(b.clone(), d.clone() & a.clone(), Rule::CautiousMonotony(condition, conclusion));
        }
        if !implies(encoding, a, &d)? {
            let outside = proof.derive_classically(b, a.clone() & !d);
            conclusion = proof.apply_or(conclusion, outside);
        }
        proof.apply_left_equivalence(conclusion, a);
        Ok(proof)
    }

    /// Derives (M|D), or a single premise unchanged.
    fn derive_quasi_conjunction(&mut self, base: &Base, premises: &[usize]) -> usize {
        let antecedents = premises.iter().map(|&i| base.conditionals()[i].antecedent.clone());
        let mut distinct = Vec::new();
        antecedents.for_each(|antecedent| distinct.extend((!distinct.contains(&antecedent)).then_some(antecedent)));
        let d = distinct.into_iter().reduce(|d, antecedent| d | antecedent).unwrap_or(Formula::Constant(false));
        let mut all = None;
        for &i in premises {
            let Conditional { consequent, antecedent } = base.conditionals()[i].clone();
            let mut step = self.push_step(consequent.clone(), antecedent.clone(), Rule::Premise(i));
            if antecedent != d {
                let material = !antecedent.clone() | consequent;
                let (inside, outside) = (
                    self.apply_right_weakening(step, &material),
                    self.derive_classically(&material, d.clone() & !antecedent),
                );
                let both = self.apply_or(inside, outside);
                step = self.apply_left_equivalence(both, &d);
            }
            all = Some(all.map_or(step, |accumulated| self.apply_and(accumulated, step)));
        }
        all.unwrap_or_default()
    }

    fn push_step(&mut self, consequent: Formula, antecedent: Formula, rule: Rule) -> usize {
        self.steps.push(Step { conditional: Conditional::new(consequent, antecedent), rule });
        self.steps.len() - 1
    }

    fn conditional_parts(&self, step: usize) -> (Formula, Formula) {
        let Conditional { consequent, antecedent } = self.steps[step].conditional.clone();
        (consequent, antecedent)
    }

    fn apply_right_weakening(&mut self, step: usize, to: &Formula) -> usize {
        let (consequent, antecedent) = self.conditional_parts(step);
        if consequent == *to { step } else { self.push_step(to.clone(), antecedent, Rule::RightWeakening(step)) }
    }

    fn apply_left_equivalence(&mut self, step: usize, given: &Formula) -> usize {
        let (consequent, antecedent) = self.conditional_parts(step);
        if antecedent == *given { step } else { self.push_step(consequent, given.clone(), Rule::LeftEquivalence(step)) }
    }

    /// Derives (B|A), where A classically implies B.
    fn derive_classically(&mut self, consequent: &Formula, antecedent: Formula) -> usize {
        let step = self.push_step(antecedent.clone(), antecedent, Rule::Reflexivity);
        self.apply_right_weakening(step, consequent)
    }

    fn apply_and(&mut self, first: usize, second: usize) -> usize {
        let ((b, a), (c, _)) = (self.conditional_parts(first), self.conditional_parts(second));
        self.push_step(b & c, a, Rule::And(first, second))
    }

    fn apply_or(&mut self, first: usize, second: usize) -> usize {
        let ((c, a), (_, b)) = (self.conditional_parts(first), self.conditional_parts(second));
        self.push_step(c, a | b, Rule::Or(first, second))
    }
}

fn implies(encoding: &mut Encoding, premise: &Formula, conclusion: &Formula) -> Result<bool, Timeout> {
    let counterexample = [encoding.encode_formula(premise), !encoding.encode_formula(conclusion)];
    Ok(!encoding.solver.solve(&counterexample)?)
}

/// Returns `None` if `step` cites a step that is not in `earlier`.
fn is_valid_step(step: &Step, earlier: &[Step], base: &Base, encoding: &mut Encoding) -> Option<bool> {
    let cited = |i: usize| {
        earlier.get(i).map(|step| (step.conditional.consequent.clone(), step.conditional.antecedent.clone()))
    };
    let Conditional { consequent, antecedent } = &step.conditional;
    let concludes = |b, a| step.conditional == Conditional::new(b, a);
    Some(match step.rule {
        Rule::Premise(i) => *base.conditionals().get(i)? == step.conditional,
        Rule::Reflexivity => consequent == antecedent,
        Rule::LeftEquivalence(i) => {
            let (b, a) = cited(i)?;
            b == *consequent && implies(encoding, &a, antecedent).ok()? && implies(encoding, antecedent, &a).ok()?
        }
        Rule::RightWeakening(i) => {
            let (b, a) = cited(i)?;
            a == *antecedent && implies(encoding, &b, consequent).ok()?
        }
        Rule::And(i, j) => cited(i).zip(cited(j)).map(|((b, a), (c, other))| a == other && concludes(b & c, a))?,
        Rule::Or(i, j) => cited(i).zip(cited(j)).map(|((c, a), (other, b))| c == other && concludes(c, a | b))?,
        Rule::CautiousMonotony(i, j) => {
            cited(i).zip(cited(j)).map(|((b, a), (c, other))| a == other && concludes(c, a & b))?
        }
    })
}
