"""The rows of a multilabel model."""

from typing import cast

import numpy as np

from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.class_data import OUTCOMES
from workbench.evaluation.results.listing import Field, number_field
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.selection import Bin, Cell, OfClass, Selection
from workbench.evaluation.tables.rows import TableRows
from workbench.metrics.probability import binary_losses
from workbench.tasks.multilabel.calibration import MultilabelCalibration
from workbench.tasks.multilabel.classes import MultilabelClasses
from workbench.tasks.multilabel.thresholding import MultilabelThresholding
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage_property
from workbench.utils.text import counted


class MultilabelRows(TableRows):
    run: MultilabelRun
    thresholding = Sibling[MultilabelThresholding]()
    calibration = Sibling[MultilabelCalibration]()
    classes = Sibling[MultilabelClasses]()

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.dataset.classes), 'label')}"

    @kept_property
    def row_score(self) -> Bools:
        """Whether every label of the row is right. An unanswered row is wrong even if it has no true label."""
        predictions = self.run.predictions
        if self.thresholding.thresholds is None or self.settings.class_thresholds or predictions.unscored is not None:
            right: Bools = (self.thresholding.predicted() == self.run.dataset.truth).all(axis=0)
            return right if predictions.unanswered is None else right & ~predictions.unanswered
        highest_false, lowest_true = self._thresholds_that_are_right
        return (highest_false < self.thresholding.threshold) & (self.thresholding.threshold <= lowest_true)

    @stage_property
    def _thresholds_that_are_right(self) -> tuple[Floats, Floats]:
        truth, scores = self.run.dataset.truth, self.run.predictions.scores
        assert scores is not None
        low, high = scores.max(0, where=~truth, initial=-np.inf), scores.min(0, where=truth, initial=np.inf)
        return low.astype(float), high.astype(float)

    @stage_property
    def row_loss(self) -> Floats:
        run = self.run
        if run.predictions.scores is None:
            wrong = (self.thresholding.predicted() != run.dataset.truth).sum(axis=0, dtype=float)
            return np.asarray(np.maximum(wrong, ~self.row_score))
        if run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if not self.thresholding.scores_are_probabilities:
            return np.subtract(*self._thresholds_that_are_right).clip(-1e30, 1e30)
        losses = (
            binary_losses(truth, score)["log_loss"]
            for truth, score in zip(run.dataset.truth, run.predictions.scores, strict=True)
        )
        return sum(losses, np.zeros(self.units)) / len(run.dataset.classes)

    def _matching(self, selection: Selection | None) -> Bools | None:
        truth, focus = self.run.dataset.truth, self.classes.focus
        match selection:
            case Cell():
                is_true, is_predicted = self.classes.confusion.place(selection)
                cells = (truth == is_true) & (self.thresholding.predicted() == is_predicted)
                mask = np.logical_or.reduce(cells) if focus is None else cells[focus]
            case OfClass(name):
                index = self.classes.names.index(name)
                mask = truth[index] | self.thresholding.predicted()[index]
            case Bin(low, high) if self.calibration.data:
                within = self.calibration.data.within(low, high).reshape(-1, self.scored.units)
                mask = self.run.predictions.on_all_rows(np.logical_or.reduce(within), False)
            case _:
                return super()._matching(selection)
        return cast(Bools, mask)

    def label_names(self, row: int, *, true: bool | None = None, predicted: bool | None = None) -> str:
        wanted = np.ones(len(self.run.dataset.classes), dtype=bool)
        for said, own in (
            (true, self.run.dataset.truth[:, row]),
            (predicted, self.thresholding.predicted(slice(row, row + 1))[:, 0]),
        ):
            wanted &= True if said is None else own == said
        return ", ".join(self.run.dataset.classes[index] for index in np.flatnonzero(wanted))

    def outcome_words(self, row: int) -> tuple[str, str]:
        missed, false = (self.label_names(row, true=side, predicted=not side) for side in (True, False))
        faults = "; ".join(filter(None, (missed and f"missing {missed}", false and f"extra {false}")))
        if self.is_unanswered(row):
            return "No answer", faults
        return f"Predicted {self.label_names(row, predicted=True) or 'no label'}", faults or "correct"

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        scores = self.run.predictions.scores
        return None if scores is None or np.isnan(scores[0, row]) else (scores[:, row], self.run.dataset.truth[:, row])

    def _fields(self) -> list[Field]:
        run, focus = self.run, self.classes.focus

        def field(title: str, true: bool, predicted: bool) -> Field:
            def count(rows: Ints) -> Ints:
                cells = (run.dataset.truth[:, rows] == true) & (self.thresholding.predicted(rows) == predicted)
                return np.asarray(cells.sum(axis=0))

            return Field(title, lambda row: self.label_names(row, true=true, predicted=predicted), count)

        fields = [
            field("True positives", True, True),
            field("False negatives", True, False),
            field("False positives", False, True),
        ]
        if run.predictions.scores is not None and focus is not None:
            fields.append(number_field(f"Score of {run.dataset.classes[focus]}", run.predictions.scores[focus]))
        if self.thresholding.scores_are_probabilities:
            fields.append(number_field("Log loss", self.run.predictions.on_all_rows(self.scored.row_loss), 3))
        return fields

    def name_of(self, selection: Selection) -> str:
        focus = self.classes.focus
        match selection:
            case Cell():
                truth, predicted = self.classes.confusion.place(selection)
                label = "any label" if focus is None else f'"{self.run.dataset.classes[focus]}"'
                return f"{OUTCOMES[2 * truth + predicted].capitalize()}s of {label}"
            case OfClass(name):
                return f'"{name}", true or predicted'
            case _:
                return super().name_of(selection)

    @property
    def error_key(self) -> str:
        return "subset_accuracy"
