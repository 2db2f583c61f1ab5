"""The classes of a multiclass model: its matrix, and the metrics of each."""

import numpy as np

from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.classifiers.thresholding import NO_ANSWER_NAME
from workbench.evaluation.results.class_data import ClassTable, Confusion, MicroAverage
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.metrics.class_scores import OneVsRest, each_class, in_top_k, one_vs_rest, pooled_scores
from workbench.metrics.confusion import SparseConfusion
from workbench.metrics.registry import Values
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import stage, stage_property
from workbench.utils.progress import Progress, no_progress


class MulticlassClasses(ClassifierClasses):
    run: MulticlassRun
    items = Sibling[Items]()
    thresholding = Sibling[MulticlassThresholding]()

    @property
    def areas(self) -> OneVsRest | None:
        return self.scored._areas(progress=no_progress)

    @stage(entries=1)
    def _areas(self, *, progress: Progress) -> OneVsRest | None:
        run, scores = self.run, self.run.predictions.scores
        if scores is None:
            return None
        truths = each_class(run.dataset.truth, len(scores))
        return one_vs_rest(truths, scores, run.dataset.weight, progress)

    @property
    def micro(self) -> MicroAverage | None:
        return self.scored._micro

    @stage_property
    def _micro(self) -> MicroAverage | None:
        run = self.run
        if run.predictions.scores is None:
            return None
        return MicroAverage.of(
            pooled_scores(
                np.arange(len(run.predictions.scores))[:, None] == run.dataset.truth,
                run.predictions.scores,
                run.dataset.weight,
            )
        )

    @stage_property
    def in_top_five(self) -> dict[str, Bools]:
        return (
            {}
            if self.run.predictions.scores is None
            else {"top_5_accuracy": in_top_k(self.run.dataset.truth, self.run.predictions.scores, 5)}
        )

    def _confusion(self) -> Confusion:
        return (
            self._confusion_of(self.thresholding.predicted(slice(None)))
            if self.thresholding.applies
            else self._standing_confusion
        )

    @stage_property
    def _standing_confusion(self) -> Confusion:
        return self._confusion_of(self.thresholding.labels)

    def _confusion_of(self, predicted: Ints) -> Confusion:
        dataset = self.run.dataset
        names = (*self.names, NO_ANSWER_NAME) if self.items.unanswered else self.names
        cells = SparseConfusion.of_rows(dataset.truth, predicted, len(names), dataset.weight)
        return Confusion(cells, names, has_background=self.items.unanswered > 0)

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    @kept_property
    def table(self) -> ClassTable:
        areas = self.areas
        more = {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision} if areas else {}
        return ClassTable.of(
            self.run.dataset.classes, self.counts, is_weighted=self.run.dataset.weight is not None, **more
        )
