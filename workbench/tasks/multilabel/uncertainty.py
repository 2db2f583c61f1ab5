"""The bootstrap and the supports of a multilabel result."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.confusion import ClassCounts, multilabel_metrics
from workbench.metrics.intervals import mean_auc_influence
from workbench.metrics.probability import weighted_means
from workbench.metrics.support import Support, macro_support, weighted_rate
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.tasks.multilabel.calibration import MultilabelCalibration
from workbench.tasks.multilabel.classes import MultilabelClasses
from workbench.tasks.multilabel.rows import MultilabelRows
from workbench.tasks.multilabel.thresholding import MultilabelThresholding
from workbench.utils.arrays import Floats


class MultilabelUncertainty(TableUncertainty):
    run: MultilabelRun
    items = Sibling[MultilabelRows]()
    classes = Sibling[MultilabelClasses]()
    thresholding = Sibling[MultilabelThresholding]()
    calibration = Sibling[MultilabelCalibration]()

    def rates(self) -> dict[str, tuple[float, float]]:
        if (weight := self.design.relative_weight) is None:
            return {"subset_accuracy": (int(self.items.row_score.sum()), self.result.units)}
        squares = np.square(weight)
        sums = (
            weight[self.items.row_score].sum(),
            weight.sum(),
            squares[self.items.row_score].sum(),
            squares.sum(),
        )
        return {"subset_accuracy": weighted_rate(*sums)}

    @kept_property
    def supports(self) -> dict[str, Support]:
        counts, rows, noun = self.classes.effective_counts, self.row_support, self.design.effective("labels")
        pooled, supports = counts.pooled(), counts.macro_supports(noun)
        rarer_side = np.minimum(counts.true, rows.count - counts.true.round())
        return supports | {
            "precision_micro": Support.of(pooled.predicted[0], self.design.effective("predicted labels")),
            "recall_micro": Support.of(pooled.true[0], self.design.effective("true labels")),
            "f1_micro": Support.of(pooled.either[0], self.design.effective("true or predicted labels")),
            "average_precision_macro": supports["recall_macro"],
            "roc_auc_macro": macro_support(rarer_side, noun),
            "hamming_loss": replace(rows, trials=rows.count * len(self.run.dataset.classes)),
        }

    def class_trials(self) -> Floats | None:
        if self.design.is_independent:
            return None
        truth = self.run.dataset.truth
        labels, rows = np.nonzero(truth)
        return self.design.effective_groups_by_class(labels, len(truth), rows)

    def resampler(self) -> Resampler:
        truth, predicted = self.run.dataset.truth, self.thresholding.predicted()
        cells = [np.nonzero(each) for each in (truth & predicted, predicted, truth)]
        losses = {"log_loss": self.scored.items.row_loss} if self.thresholding.scores_are_probabilities else {}

        def by_counts(times: Floats) -> dict[str, Any]:
            weight = self.weights(times)
            counts = ClassCounts(*(np.bincount(label, weight[row], len(truth)) for label, row in cells))
            values = multilabel_metrics(counts, weight.sum(), float(self.items.row_score @ weight))
            return values | {"classes": counts.f1}

        return self.with_scored_rows(by_counts, partial(weighted_means, losses))

    def _auc_influences(self) -> dict[str, Floats]:
        run = self.run
        influence = (
            None
            if run.predictions.scores is None
            else mean_auc_influence(run.dataset.truth, run.predictions.scores, run.dataset.weight)
        )
        return {} if influence is None else {"roc_auc_macro": influence}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {"subset_accuracy": UnitStatistic(self.items.row_score)}
