"""The rows of a classifier."""

from abc import abstractmethod
from typing import cast

import numpy as np

from workbench.core.runs import ClassificationRun
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.classifiers.thresholding import NO_ANSWER_NAME, ClassifierThresholding
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.selection import Cell, LeastConfident, OfClass, Selection
from workbench.evaluation.tables.rows import TableRows
from workbench.metrics.abstaining import confidence_for_coverage
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.text import counted


class ClassifierRows(TableRows):
    run: ClassificationRun
    thresholding = Sibling[ClassifierThresholding]()
    classes = Sibling[ClassifierClasses]()

    @abstractmethod
    def _score_fields(self) -> list[Field]: ...

    @abstractmethod
    def _outcome_field(self) -> Field: ...

    @abstractmethod
    def answer_confidence(self) -> Floats | None:
        """Returns how sure each row's answer at the operating point is, on any rising scale, or None without scores.

        Only a `scored` result is asked.
        """

    def unsure_scores(self, confidence: float) -> tuple[float, float] | None:
        """Returns the scores between which a binary model is less sure than that. It is None for other models."""
        return None

    @property
    def answers(self) -> SortedScores | None:
        """The confidence of the wrong answers, as the positives, and of the right ones."""
        return self.scored._answers(self.settings.threshold, self.classes.focus if self.thresholding.applies else None)

    @stage(entries=1)
    def _answers(self, threshold: float | None, focus: int | None) -> SortedScores | None:
        confidence = self.answer_confidence()
        return None if confidence is None else SortedScores.of(~self.row_score, confidence, self.run.dataset.weight)

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.dataset.classes), 'class')}"

    @kept_property
    def row_score(self) -> Bools:
        right: Bools = self.thresholding.predicted(slice(None)) == self.run.dataset.truth
        return right

    def _matching(self, selection: Selection | None) -> Bools | None:
        match selection:
            case Cell():
                truth, predicted = self.classes.confusion.place(selection)
                mask = (self.run.dataset.truth == truth) & (self.thresholding.predicted(slice(None)) == predicted)
            case OfClass(name):
                index = self.classes.names.index(name)
                mask = (self.run.dataset.truth == index) | (self.stated_labels(slice(None)) == index)
            case LeastConfident(share) if self.answers and (confidence := self.scored.answer_confidence()) is not None:
                mask = self.run.predictions.on_all_rows(
                    confidence.astype(float) < confidence_for_coverage(self.answers, 1 - share), False
                )
            case _:
                return super()._matching(selection)
        return cast(Bools, mask)

    def stated_labels(self, rows: Ints | slice) -> Ints:
        """Returns the class that the model gives each of those rows, or the number of classes if it gives none."""
        predicted, unanswered = self.thresholding.predicted(rows), self.run.predictions.unanswered
        return predicted if unanswered is None else np.where(unanswered[rows], len(self.classes.names), predicted)

    def _fields(self) -> list[Field]:
        run, has_loss = self.run, self.result.metrics["log_loss"] is not None
        return [
            label_field("Truth", run.dataset.truth.__getitem__, run.dataset.classes),
            label_field("Predicted", self.stated_labels, (*run.dataset.classes, NO_ANSWER_NAME)),
            *self._score_fields(),
            self._outcome_field(),
            *self._cost_fields(),
            *(
                [number_field("Log loss", self.run.predictions.on_all_rows(self.scored.row_loss), 3)]
                if has_loss
                else []
            ),
        ]

    def outcome_words(self, row: int) -> tuple[str, str]:
        truth, names = self.run.dataset.truth[row], self.classes.names
        if self.is_unanswered(row):
            return NO_ANSWER_NAME.capitalize(), f"truly {names[truth]}"
        predicted, unscored = self.thresholding.predicted(np.array([row]))[0], self.run.predictions.unscored
        confidence = None if unscored is not None and unscored[row] else self._confidence_of(row, int(predicted))
        said = names[predicted] if confidence is None else f"{names[predicted]} ({confidence:.2f})"
        return f"Predicted {said}", "correct" if truth == predicted else f"truly {names[truth]}"

    @abstractmethod
    def _confidence_of(self, row: int, predicted: int) -> float | None: ...

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Cell(truth, None):
                return f'"{truth}" with {NO_ANSWER_NAME}'
            case Cell(truth, predicted):
                return f'"{truth}" predicted as "{predicted}"'
            case OfClass(name):
                return f'"{name}", true or predicted'
            case LeastConfident(share):
                return f"The least confident {100 * share:.3g}%"
            case _:
                return super().name_of(selection)

    def accepts(self, selection: Selection) -> bool:
        return (
            self.result.metrics["aurc"] is not None
            if isinstance(selection, LeastConfident)
            else super().accepts(selection)
        )

    def _cost_fields(self) -> list[Field]:
        if self.settings.costs is None or not self.classes.positive_choices:
            return []
        title = "Cost (weighted)" if self.is_weighted else "Cost"
        return [number_field(title, self.thresholding.row_costs(self.settings.costs))]
