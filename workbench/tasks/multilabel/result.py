"""Any number of labels a row. With no label in view, the curves and the matrix pool all labels."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import undefined
from workbench.evaluation.tables.result import TableResult
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.confusion import multilabel_metrics
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.tasks.multilabel.calibration import MultilabelCalibration
from workbench.tasks.multilabel.classes import MultilabelClasses
from workbench.tasks.multilabel.review import MultilabelReview
from workbench.tasks.multilabel.rows import MultilabelRows
from workbench.tasks.multilabel.thresholding import MultilabelThresholding
from workbench.tasks.multilabel.uncertainty import MultilabelUncertainty
from workbench.utils.caching import stage_property
from workbench.utils.text import listed

_SCORE_KEYS = ("roc_auc_macro", "average_precision_macro", "log_loss")


class MultilabelResult(TableResult):
    task = Task.MULTILABEL.value
    score_keys = _SCORE_KEYS
    run: MultilabelRun
    items = PartOf(MultilabelRows)
    classes = PartOf(MultilabelClasses)
    thresholding = PartOf(MultilabelThresholding)
    calibration = PartOf(MultilabelCalibration)
    review = PartOf(MultilabelReview)

    @property
    def headline(self) -> tuple[str, ...]:
        fifth = "hamming_loss" if self.run.predictions.scores is None else "roc_auc_macro"
        return ("f1_micro", "precision_micro", "recall_micro", "f1_macro", fifth, "subset_accuracy")

    @property
    def uncertainty(self) -> MultilabelUncertainty:
        return MultilabelUncertainty(self)

    @stage_property
    def _score_metrics(self) -> Values:
        values: Values = dict.fromkeys(_SCORE_KEYS)
        if areas := self.classes.areas:
            values["roc_auc_macro"] = mean_of_defined(areas.roc_auc)
            values["average_precision_macro"] = mean_of_defined(areas.average_precision)
        if self.thresholding.scores_are_probabilities:
            values |= weighted_means({"log_loss": self.items.row_loss}, self.run.dataset.weight)
        return values

    def _metrics(self) -> Values:
        weight, has_one = (
            self.run.dataset.weight,
            self.thresholding.thresholds is not None and not self.settings.class_thresholds,
        )
        all_right = np.count_nonzero(self.items.row_score) if weight is None else self.items.row_score @ weight
        counted_values = multilabel_metrics(self.classes.counts, self.classes.total_weight, float(all_right))
        return (
            {"threshold": self.thresholding.threshold if has_one else None}
            | counted_values
            | self.scored._score_metrics
        )

    def _own_notes(self) -> Iterator[Note]:
        run, counts = self.run, self.classes.counts
        if run.predictions.scores is None:
            yield undefined(["threshold", *_SCORE_KEYS], "the file has no scores")
        elif not self.thresholding.scores_are_probabilities:
            yield undefined(["log_loss"], "the scores are not probabilities")
        if run.predictions.scores is not None and self.thresholding.thresholds is None:
            yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        yield from self.thresholding.starting_notes()
        for lacking, words in (
            (counts.support == 0, "No row is truly {}: recall there is n/a, counts as 0 in means, and has no areas."),
            (counts.support >= self.classes.total_weight, "Every row is {}, so it has no ROC AUC."),
            ((counts.predicted == 0) & (counts.support > 0), "Nothing is predicted as {}, so precision there is 0."),
        ):
            if lacking.any():
                names = listed(run.dataset.classes[index] for index in np.flatnonzero(lacking))
                yield Note("undefined-metric", words.format(names))
