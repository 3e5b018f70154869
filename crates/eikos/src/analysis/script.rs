//! The statements of an analysis. It runs these, and they are the script that reproduces it.

use eikos_belief::Space;
use eikos_logic::format_outcome;
use eikos_syntax::{Draw, Name, Plausibility, Span, StatementKind as S, Term, Worlds};

use super::{Analysis, DataSet, Input, Report};
use eikos_logic::create_weight_term;

impl Analysis {
    /// The declarations of the urns, the worlds, the level and the precision.
    pub(super) fn list_declarations(&self) -> impl Iterator<Item = S> {
        let to_name = |text: &String| Name::from(text.as_str());
        let urns = self
            .urns
            .iter()
            .map(move |urn| S::Outcomes(urn.name.as_ref().map(to_name), urn.outcomes.iter().map(to_name).collect()));
        urns.chain([
            S::Worlds(self.options.grid.map_or(Worlds::Simplex, Worlds::Grid)),
            S::Level(self.options.level.clone()),
        ])
        .chain(self.options.bayes_precision.iter().map(|precision| S::Precision(precision.get().clone())))
    }

    pub(super) fn declare_parameters(&self) -> Option<S> {
        let names = &self.questions.parameters;
        (!names.is_empty()).then(|| S::Parameters(names.iter().map(|name| name.as_str().into()).collect()))
    }

    pub(super) fn create_estimate(&self, term: Term) -> S {
        if self.options.is_anytime { S::AnytimeEstimate(term) } else { S::Estimate(term) }
    }

    /// The statement for the range of `term`, if that kind of `input` has one.
    pub(super) fn create_range(&self, term: Term, input: Input) -> Option<S> {
        self.options.within.clone().filter(|_| input == Input::Range).map(|within| S::Range(term, Some(within)))
    }
}

impl DataSet {
    /// The statements that observe it.
    pub(super) fn list_observations(&self, space: &Space) -> impl Iterator<Item = S> {
        let create_draw =
            |&(outcome, count)| Draw { among: vec![format_outcome(space, outcome)], count, span: Span::default() };
        let create_product = |&(first, second, sum)| (format_outcome(space, first), format_outcome(space, second), sum);
        let draws = (!self.counts.is_empty()).then(|| S::Observe(self.counts.iter().map(create_draw).collect()));
        let clusters = (!self.cross_products.is_empty()).then(|| {
            S::Clusters(self.cluster_counts.clone(), self.cross_products.iter().map(create_product).collect())
        });
        draws.into_iter().chain(clusters)
    }
}

impl Report {
    /// A script that gives the same answers, before any adjustment, without the table. It leaves out the intervals of
    /// the weights under assumptions, which no statement computes.
    pub fn to_script(&self) -> String {
        let (analysis, questions) = (&self.analysis, &self.analysis.questions);
        let map = S::Plausibility(questions.map.as_ref().map_or(Plausibility::Uniform, |map| map.value.clone()));
        let prior = questions.prior.iter().map(|prior| S::Prior(prior.value.clone()));
        let declarations = analysis.list_declarations();
        #[cfg(feature = "files")]
        let declarations = declarations.chain(analysis.list_variable_declarations());
        let mut lines: Vec<_> = declarations
            .chain(analysis.declare_parameters())
            .chain([map])
            .chain(prior)
            .map(|statement| statement.to_string())
            .collect();
        for (data_set, result) in analysis.data_sets.iter().zip(&self.data_sets) {
            lines.extend(data_set.name.iter().map(|name| format!("\n# {}\nreset", Name::from(name.as_str()))));
            let mut statements: Vec<_> = data_set.list_observations(&self.space).collect();
            statements.extend(analysis.model.iter().map(|model| S::Test(model.formula.value.clone())));
            for create in [S::Fit, S::Announce] {
                statements.extend(questions.assumptions.iter().map(|assumption| create(assumption.value.clone())));
            }
            statements.push(S::Best);
            for outcome in (0..result.weights.len()).filter(|_| questions.parameters.is_empty()) {
                let weight = create_weight_term(&self.space, outcome);
                statements.extend(analysis.create_range(weight.clone(), Input::Range));
                statements.extend(questions.assumptions.is_empty().then(|| analysis.create_estimate(weight)));
            }
            for (hypothesis, result) in questions.hypotheses.iter().zip(&result.hypotheses) {
                let (formula, create_test) =
                    (&hypothesis.value, if analysis.options.is_anytime { S::AnytimeStrength } else { S::Test });
                let kind = eikos_syntax::FormulaKind::Believes(formula.clone().into(), Vec::new());
                statements.extend(result.test.iter().map(|_| create_test(formula.clone())));
                statements.extend([
                    S::Check(eikos_syntax::Formula { kind, span: Span::default() }),
                    S::Strength(formula.clone()),
                ]);
                statements.extend(result.bayes_factor.iter().map(|_| S::BayesFactor(formula.clone())));
            }
            for term in &questions.terms {
                statements.extend(analysis.create_range(term.value.clone(), term.input));
                statements.push(analysis.create_estimate(term.value.clone()));
            }
            lines.extend(statements.iter().map(S::to_string));
        }
        lines.join("\n")
    }
}
