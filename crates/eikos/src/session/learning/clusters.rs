//! `clusters`.

use std::sync::Arc;

use eikos_logic::find_outcome;
use eikos_stats::Clusters;
use eikos_syntax::{Error, Outcome};

use super::{ExecutionContext, Learning};

impl Learning {
    /// The clusters of the plain draws so far. Each independent draw is one.
    #[cfg(feature = "files")]
    pub(super) fn copy_clusters(&self) -> Clusters {
        self.clusters.as_deref().cloned().unwrap_or_else(|| {
            let mut clusters = Clusters::default();
            self.posterior
                .iter()
                .for_each(|model| clusters.add_independent_draws(model.space().observable(), model.evidence()));
            clusters
        })
    }

    pub(super) fn declare_clusters(
        &mut self,
        cluster_counts: &[u64],
        products: &[(Outcome, Outcome, u128)],
        context: &ExecutionContext,
    ) -> Result<(), Error> {
        let model = self.model(context.span, context.settings)?;
        let (space, mut clusters) = (model.space().observable(), Clusters::default());
        if cluster_counts.len() != space.urns().len() {
            let (expected, actual) = (space.urns().len(), cluster_counts.len());
            let message = format_args!("`clusters` needs a count for each of the {expected} urns, got {actual}");
            return Err(Error::new(context.span, message));
        }
        cluster_counts.iter().enumerate().for_each(|(urn, &count)| clusters.add_clusters(urn, count));
        for (first, second, sum) in products {
            clusters.add_cross_product(find_outcome(space, first)?, find_outcome(space, second)?, *sum);
        }
        let add_hint =
            |error| context.locate_error(error).hint("`clusters` describes all the draws observed before it");
        clusters.validate(space, model.evidence()).map_err(add_hint)?;
        self.clusters = Some(Arc::new(clusters));
        Ok(())
    }
}
