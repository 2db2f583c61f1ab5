"""The bootstrap and the supports of a multiclass result."""

from functools import partial
from typing import Any

from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.uncertainty import ClassifierUncertainty
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.class_scores import each_class
from workbench.metrics.confusion import ClassCounts, multiclass_metrics
from workbench.metrics.intervals import mean_auc_influence
from workbench.metrics.probability import weighted_means
from workbench.metrics.support import Support
from workbench.tasks.multiclass.calibration import MulticlassCalibration
from workbench.tasks.multiclass.classes import MulticlassClasses
from workbench.tasks.multiclass.rows import MulticlassRows
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.utils.arrays import Floats


class MulticlassUncertainty(ClassifierUncertainty):
    run: MulticlassRun
    items = Sibling[MulticlassRows]()
    classes = Sibling[MulticlassClasses]()
    thresholding = Sibling[MulticlassThresholding]()
    calibration = Sibling[MulticlassCalibration]()

    def resampler(self) -> Resampler:
        """Without the areas, as ranking every class again would take too long."""
        run, predicted, scored = self.run, self.thresholding.predicted(slice(None)), self.scored

        def by_counts(times: Floats) -> dict[str, Any]:
            counts = ClassCounts.of_rows(run.dataset.truth, predicted, len(run.dataset.classes), self.weights(times))
            return multiclass_metrics(counts) | {"classes": counts.f1}

        return self.with_scored_rows(
            by_counts, partial(weighted_means, scored.calibration.losses() | scored.classes.in_top_five)
        )

    @kept_property
    def supports(self) -> dict[str, Support]:
        supports = self.classes.effective_counts.macro_supports(self.design.effective("rows"))
        supports |= dict.fromkeys(
            ("balanced_accuracy", "roc_auc_ovr", "roc_auc_ovo", "average_precision_macro"), supports["recall_macro"]
        )
        rarer = Support.of(self._outside_the_commonest, self.design.effective("rows outside the commonest class"))
        return supports | {"mcc": rarer, "kappa": rarer}

    def _auc_influences(self) -> dict[str, Floats]:
        run = self.run
        if run.predictions.scores is None:
            return {}
        influence = mean_auc_influence(
            each_class(run.dataset.truth, len(run.predictions.scores)), run.predictions.scores, run.dataset.weight
        )
        return {} if influence is None else {"roc_auc_ovr": influence}
