//! `show`.

use eikos_belief::Model;
use eikos_logic::format_outcome;
use eikos_syntax::{Draw, Error, Plausibility, Span, StatementKind as S, Worlds};

use super::ask::discard_undecided;
use super::{ExecutionContext, Learning};
use crate::session::{Answer, Query, Show};

impl Learning {
    pub(super) fn answer_show(&self, context: &mut ExecutionContext) -> Result<(), Error> {
        self.answer_query(Query::Show, context, |model, _| {
            let is_list = !self.listed.worlds.is_empty();
            let worlds = (!is_list).then(|| S::Worlds(self.worlds.unwrap_or(Worlds::Simplex)));
            let map = S::Plausibility(self.map.as_deref().cloned().unwrap_or(Plausibility::Uniform));
            let (mut events, mut announcements) = (Vec::new(), Vec::new());
            for statement in self.history.iter() {
                match statement {
                    S::Announce(formula) => announcements.push(formula.clone()),
                    S::ObserveEvent(event) => events.push(event.clone()),
                    _ => (),
                }
            }
            let attach_name = |(index, fit): (usize, _)| {
                (self.listed.worlds[index].0.clone(), self.listed.worlds[index].1.clone(), fit)
            };
            Ok(Answer::Show(Show {
                declarations: worlds.into_iter().chain([map]).collect(),
                draws: list_draws(model),
                events,
                announcements,
                ranked: model.rank_worlds()?.into_iter().map(attach_name).collect(),
                best: if is_list { None } else { discard_undecided(model.best())? },
            }))
        })
    }
}

fn list_draws(model: &Model) -> Vec<Draw> {
    let create_draw = |among: &[usize], count| {
        let among = among.iter().map(|&outcome| format_outcome(model.space(), outcome)).collect();
        Draw { among, count, span: Span::default() }
    };
    let plain = model.evidence().counts().map(|(outcome, count)| create_draw(&[outcome], count));
    plain.chain(model.evidence().sets().map(|(among, count)| create_draw(among, count))).collect()
}
