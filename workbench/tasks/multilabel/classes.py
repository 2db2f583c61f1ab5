"""The classes of a multilabel model: its matrix, and the metrics of each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.class_data import ClassTable, Confusion
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.metrics.class_scores import OneVsRest, one_vs_rest
from workbench.metrics.confusion import ClassCounts, label_counts
from workbench.metrics.registry import Values
from workbench.metrics.support import EffectiveCounts
from workbench.tasks.multilabel.thresholding import MultilabelThresholding
from workbench.utils.arrays import Counts, Floats
from workbench.utils.caching import stage_property


class MultilabelClasses(Classes):
    run: MultilabelRun
    result: Result
    thresholding = Sibling[MultilabelThresholding]()

    @property
    def names(self) -> Sequence[str]:
        return self.run.dataset.classes

    @property
    def areas(self) -> OneVsRest | None:
        return self.scored._areas

    @stage_property
    def _areas(self) -> OneVsRest | None:
        return (
            None
            if self.run.predictions.scores is None
            else one_vs_rest(self.run.dataset.truth, self.run.predictions.scores, self.run.dataset.weight)
        )

    @kept_property
    def counts(self) -> ClassCounts:
        if self.thresholding.thresholds is None:
            return self._standing_counts
        tp, fp = np.array(
            [
                ranked.counts(cut)
                for ranked, cut in zip(self.thresholding._by_label, self.thresholding.thresholds, strict=True)
            ]
        ).T
        return ClassCounts(tp, tp + fp, np.array([ranked.total_positives for ranked in self.thresholding._by_label]))

    @stage_property
    def _standing_counts(self) -> ClassCounts:
        assert self.run.predictions.predicted is not None
        return label_counts(self.run.dataset.truth, self.run.predictions.predicted, self.run.dataset.weight)

    @property
    def total_weight(self) -> float:
        return self.units if self.run.dataset.weight is None else float(self.run.dataset.weight.sum())

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    def _confusion(self) -> Confusion:
        focus, (tp, fp, fn) = self.focus, (self.operating_point[key] or 0 for key in ("tp", "fp", "fn"))
        name, labels = (
            ("label", len(self.run.dataset.classes)) if focus is None else (self.run.dataset.classes[focus], 1)
        )
        tn = max(self.total_weight * labels - tp - fp - fn, 0)
        return Confusion.of(np.array([[tn, fp], [fn, tp]]), (f"no {name}", name))

    @kept_property
    def table(self) -> ClassTable:
        counts, more = self.counts, dict[str, Any]()
        if areas := self.areas:
            more |= {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision}
        if self.thresholding.class_thresholds is not None:
            more["threshold"] = self.thresholding.class_thresholds
        more |= {"tp": counts.tp, "fp": counts.predicted - counts.tp, "fn": counts.support - counts.tp}
        more["tn"] = self.total_weight - counts.predicted - more["fn"]
        hidden = ("tp", "fp", "fn", "tn", *(["roc_auc"] if "threshold" in more else []))
        return replace(
            ClassTable.of(self.run.dataset.classes, counts, is_weighted=self.run.dataset.weight is not None, **more),
            hidden=hidden,
        )

    @stage_property
    def support(self) -> Floats:
        return self.effective_counts.true

    @property
    def support_noun(self) -> str:
        return self.result.uncertainty.design.effective("true rows")

    @kept_property
    def effective_counts(self) -> EffectiveCounts:
        if (weight := self.result.uncertainty.design.relative_weight) is None:
            return EffectiveCounts(self.counts, self.counts)
        cells = self.run.dataset.truth, self.thresholding.predicted()
        return EffectiveCounts(label_counts(*cells, weight), label_counts(*cells, np.square(weight)))

    def counts_by_unit(self, index: int) -> tuple[Counts, Counts, Counts]:
        predicted, true = self.thresholding.predicted()[index], self.run.dataset.truth[index]
        return predicted & true, predicted, true
