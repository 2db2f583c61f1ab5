"""The bootstrap and the supports of a multiclass result."""

from functools import partial
from typing import TYPE_CHECKING, Any

from workbench.evaluation.tables.classifier import ClassifierUncertainty
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.class_scores import each_class
from workbench.metrics.confusion import ClassCounts, multiclass_metrics
from workbench.metrics.intervals import mean_auc_influence
from workbench.metrics.probability import weighted_means
from workbench.metrics.support import Support
from workbench.utils.arrays import Floats
from workbench.utils.caching import cached_property

if TYPE_CHECKING:
    from workbench.tasks.multiclass.result import MulticlassResult  # noqa: F401


class MulticlassUncertainty(ClassifierUncertainty["MulticlassResult"]):
    def resampler(self) -> Resampler:
        """Without the areas, as ranking every class again would take too long."""
        run, predicted, scored = self.result.run, self.result.predicted(slice(None)), self.result.scored

        def by_counts(times: Floats) -> dict[str, Any]:
            counts = ClassCounts.of_rows(run.dataset.truth, predicted, len(run.dataset.classes), self.weights(times))
            return multiclass_metrics(counts) | {"classes": counts.f1}

        return self.with_scored_rows(by_counts, partial(weighted_means, scored.losses() | scored.in_top_five))

    @cached_property
    def supports(self) -> dict[str, Support]:
        supports = self.effective_counts.macro_supports(self.effective("rows"))
        supports |= dict.fromkeys(
            ("balanced_accuracy", "roc_auc_ovr", "roc_auc_ovo", "average_precision_macro"), supports["recall_macro"]
        )
        rarer = Support.of(self._outside_the_commonest, self.effective("rows outside the commonest class"))
        return supports | {"mcc": rarer, "kappa": rarer}

    def _auc_influences(self) -> dict[str, Floats]:
        run = self.result.run
        if run.predictions.scores is None:
            return {}
        influence = mean_auc_influence(
            each_class(run.dataset.truth, len(run.predictions.scores)), run.predictions.scores, run.dataset.weight
        )
        return {} if influence is None else {"roc_auc_ovr": influence}
