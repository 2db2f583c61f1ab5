"""The bootstrap and the supports of a binary model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.uncertainty import ClassifierUncertainty
from workbench.evaluation.results.class_data import ClassTable
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.metrics.abstaining import area_under_risk_coverage
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.confusion import ClassCounts, binary_metrics
from workbench.metrics.intervals import auc_influence
from workbench.metrics.probability import weighted_means
from workbench.metrics.scores import reweighting
from workbench.metrics.support import Support
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.tasks.binary.calibration import BinaryCalibration
from workbench.tasks.binary.classes import BinaryClasses
from workbench.tasks.binary.rows import BinaryRows
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.utils.arrays import Floats


class BinaryUncertainty(ClassifierUncertainty):
    run: BinaryRun
    items = Sibling[BinaryRows]()
    classes = Sibling[BinaryClasses]()
    thresholding = Sibling[BinaryThresholding]()
    calibration = Sibling[BinaryCalibration]()

    def rates(self) -> dict[str, tuple[float, float]]:
        counts = self.classes.effective_counts
        own = {"precision": counts.precision(1), "recall": counts.recall(1), "specificity": counts.recall(0)}
        left_alone, negatives = own["specificity"]
        return super().rates() | own | {"fpr": (negatives - left_alone, negatives), "npv": counts.precision(0)}

    @kept_property
    def supports(self) -> dict[str, Support]:
        counts = self.classes.effective_counts
        negatives, positives = counts.true
        counted = {
            "precision": (counts.predicted[1], "flagged rows"),
            "specificity": (negatives, "negatives"),
            "fpr": (negatives, "negatives"),
            "npv": (counts.predicted[0], "unflagged rows"),
            "f1": (counts.either[1], "positive or flagged rows"),
        }
        counted |= dict.fromkeys(("recall", "average_precision", "net_benefit"), (positives, "positives"))
        rarer = (positives, "positives") if positives <= negatives else (negatives, "negatives")
        counted |= dict.fromkeys(("roc_auc", "balanced_accuracy", "mcc", "kappa", "lr_positive", "lr_negative"), rarer)
        return {key: Support.of(count, self.design.effective(noun)) for key, (count, noun) in counted.items()}

    @kept_property
    def groups_behind(self) -> dict[str, float]:
        is_positive, is_flagged = (
            self.run.dataset.truth == 1,
            self.thresholding.predicted(slice(None)) == 1,
        )
        among = self.design.effective_groups_among
        positives, negatives = among(is_positive), among(~is_positive)
        return {
            **dict.fromkeys(("recall", "average_precision", "net_benefit"), positives),
            **dict.fromkeys(("specificity", "fpr"), negatives),
            **dict.fromkeys(
                ("roc_auc", "balanced_accuracy", "mcc", "kappa", "lr_positive", "lr_negative"),
                min(positives, negatives),
            ),
            "precision": among(is_flagged),
            "npv": among(~is_flagged),
            "f1": among(is_positive | is_flagged),
        }

    def _auc_influences(self) -> dict[str, Floats]:
        run = self.run
        influence = (
            None
            if run.predictions.score is None
            else auc_influence(run.dataset.truth == 1, run.predictions.score, run.dataset.weight)
        )
        return {} if influence is None else {"roc_auc": influence}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        is_right, is_positive = self.items.row_score, self.run.dataset.truth == 1
        return super().unit_statistics() | {
            "recall": UnitStatistic(is_right & is_positive, is_positive),
            "specificity": UnitStatistic(is_right & ~is_positive, ~is_positive),
            "fpr": UnitStatistic(~is_right & ~is_positive, ~is_positive),
        }

    def shortcut(self, key: str) -> Callable[[Floats], float | None] | None:
        run = self.run
        if key == "average_precision" and run.predictions.score is not None and run.predictions.unscored is None:
            ranked = reweighting(run.dataset.truth == 1, run.predictions.score)
            return lambda weight: ranked(weight).average_precision
        return super().shortcut(key)

    def resampler(self) -> Resampler:
        costs = self.settings.costs
        cell = 2 * self.run.dataset.truth.astype(np.intp) + self.thresholding.predicted(slice(None))
        row_costs = self.thresholding.row_costs(costs) if costs else None

        def by_counts(times: Floats) -> dict[str, Any]:
            matrix = np.bincount(cell, self.weights(times), 4).reshape(2, 2)
            values = binary_metrics(matrix) | self.thresholding.diagnostic_metrics(matrix)
            if row_costs is not None:
                values["cost"] = float(times @ row_costs)
            table = ClassTable.of(self.classes.names, ClassCounts.of(matrix))
            return values | {"classes": table.columns[self.classes.key]}

        return self.with_scored_rows(by_counts, self.scored._score_resampler())

    def _score_resampler(self) -> Resampler:
        """The rows are sorted, and their losses worked out, once for all the replicates."""
        own = self.at(replace(self.settings, threshold=None))
        score, confidence, losses = (
            self.run.predictions.score,
            own.items.answer_confidence(),
            self.calibration.losses(),
        )
        if score is None or confidence is None:
            return lambda weight: {}
        by_score, by_confidence = (
            reweighting(self.run.dataset.truth == 1, score),
            reweighting(~own.items.row_score, confidence),
        )

        def resample(weight: Floats) -> dict[str, Any]:
            ranked = by_score(weight)
            return weighted_means(losses, weight) | {
                "roc_auc": ranked.roc_auc,
                "average_precision": ranked.average_precision,
                "aurc": area_under_risk_coverage(by_confidence(weight)),
            }

        return resample
