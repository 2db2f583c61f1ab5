"""More than two classes.

A threshold belongs to the class in view: a row gets that class if its score reaches the threshold,
and otherwise the best of the other classes. Without one, the file's labels or the top scores stand.
"""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.result import RECALIBRATION_KEYS, ClassifierResult
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import undefined
from workbench.metrics.class_scores import (
    ONE_VS_ONE_LIMIT,
    mean_of_defined,
    one_vs_one_auc,
)
from workbench.metrics.confusion import multiclass_metrics
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.tasks.multiclass.calibration import MulticlassCalibration
from workbench.tasks.multiclass.classes import MulticlassClasses
from workbench.tasks.multiclass.review import MulticlassReview
from workbench.tasks.multiclass.rows import MulticlassRows
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.tasks.multiclass.uncertainty import MulticlassUncertainty
from workbench.utils.caching import stage_property
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_RANKING_KEYS = ("top_5_accuracy", "roc_auc_ovr", "roc_auc_ovo", "average_precision_macro")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("accuracy", "baseline_accuracy", "balanced_accuracy", "top_5_accuracy"),
    *(f"{rate}_{mean}" for rate in ("precision", "recall", "f1") for mean in ("macro", "micro", "weighted")),
    *("mcc", "kappa", *_RANKING_KEYS[1:], *_PROBABILITY_KEYS, "aurc"),
)


class MulticlassResult(ClassifierResult):
    task = Task.MULTICLASS.value
    score_keys = (*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc")
    run: MulticlassRun
    items = PartOf(MulticlassRows)
    classes = PartOf(MulticlassClasses)
    thresholding = PartOf(MulticlassThresholding)
    calibration = PartOf(MulticlassCalibration)
    review = PartOf(MulticlassReview)

    def prepare(self, progress: Progress) -> None:
        self.scored.classes._areas(progress=progress)

    @stage_property
    def _score_metrics(self) -> Values:
        run, areas = self.run, self.classes.areas
        if run.predictions.scores is None or areas is None:
            return {}
        return weighted_means(self.classes.in_top_five, run.dataset.weight) | {
            "roc_auc_ovr": mean_of_defined(areas.roc_auc),
            "roc_auc_ovo": one_vs_one_auc(run.dataset.truth, run.predictions.scores, run.dataset.weight),
            "average_precision_macro": mean_of_defined(areas.average_precision),
        }

    def _metrics(self) -> Values:
        values = (
            multiclass_metrics(self.classes.counts)
            | self.scored._score_metrics
            | self.scored._abstaining_metrics
            | self.scored.calibration.metrics_at(self.settings.bins)
        )
        return {key: values.get(key) for key in _ORDER}

    @property
    def headline(self) -> tuple[str, ...]:
        if self.run.recalibration:
            return (*RECALIBRATION_KEYS, "accuracy", "f1_macro", "roc_auc_ovr")
        last = ("roc_auc_ovr", "log_loss") if self.classes.areas else ("f1_weighted", "kappa")
        return ("accuracy", "balanced_accuracy", "f1_macro", "mcc", *last)

    @property
    def uncertainty(self) -> MulticlassUncertainty:
        return MulticlassUncertainty(self)

    def _own_notes(self) -> Iterator[Note]:
        run, values = self.run, self.metrics
        if self.thresholding._in_view and self.thresholding.applies:
            yield Note(
                "class-threshold",
                f'"{self.classes.focus_class}" is predicted where its score reaches {self.thresholding.text}; '
                "other rows get their best other class.",
            )
        if run.predictions.scores is None:
            lacking = [key for key in (*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc") if values[key] is None]
            yield undefined(lacking, "the file has no score for each class")
        elif values["roc_auc_ovr"] is None:
            yield undefined(["roc_auc_ovr", "roc_auc_ovo"], "the truth holds only one class")
        elif values["roc_auc_ovo"] is None:
            yield undefined(["roc_auc_ovo"], f"there are more than {ONE_VS_ONE_LIMIT} classes")
        if run.predictions.scores is not None and run.predictions.score_kind is ScoreKind.RAW:
            yield undefined(_PROBABILITY_KEYS, "the scores are not probabilities")
        if absent := [run.dataset.classes[index] for index in np.flatnonzero(self.classes.counts.support == 0)]:
            yield Note(
                "undefined-metric",
                f"No row is truly {listed(absent)}: recall there is n/a, and mean areas leave it out.",
            )
        yield from self._count_notes()
