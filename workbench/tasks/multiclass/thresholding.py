"""The scores of a multiclass model, and what the threshold makes of them."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.options import ScoreKind
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.class_data import BinaryScores, score_span
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling
from workbench.metrics.probability import top_class
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage, stage_property


@dataclass(frozen=True, eq=False)
class _ClassInView:
    index: int
    binary_scores: BinaryScores
    score: Floats
    runner_up: Ints  # each row's best other class
    default_threshold: float  # predicts the class as often as the standing labels do


class MulticlassThresholding(ClassifierThresholding):
    run: MulticlassRun

    belongs_to_class = True
    classes = Sibling[Classes]()

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.score_kind is ScoreKind.PROBABILITY

    @stage_property
    def labels(self) -> Ints:
        predictions = self.run.predictions
        labels = (
            self.run.predictions.on_all_rows(self.scored.top[0], NO_ANSWER)
            if predictions.predicted is None
            else predictions.predicted
        )
        return (
            labels
            if predictions.unanswered is None
            else np.where(predictions.unanswered, len(self.classes.names), labels)
        )

    def _standing_labels(self, rows: Ints | slice) -> Ints:
        return self.labels[rows]

    @stage_property
    def top(self) -> tuple[Ints, Floats]:
        assert self.run.predictions.scores is not None
        return top_class(self.run.predictions.scores)

    @stage_property
    def confidence(self) -> Floats | None:
        """The score of each row's standing label, or NaN if the row has none."""
        if self.run.predictions.scores is None:
            return self.run.predictions.confidence
        return self.scores_of(self.labels)

    def scores_of(self, classes: Ints) -> Floats:
        """Returns each row's score for its own one of the classes. An unanswered row has NaN for every class."""
        assert self.run.predictions.scores is not None
        scores: Floats = self.run.predictions.scores[
            classes.clip(max=len(self.classes.names) - 1), np.arange(self.units)
        ]
        return scores

    @stage_property
    def right_and_wrong(self) -> BinaryScores | None:
        """The confidence of the right answers against that of the wrong ones."""
        if self.confidence is None:
            return None
        if self.run.predictions.unscored is not None:
            return self.scored.right_and_wrong
        ranked = SortedScores.of(self.labels == self.run.dataset.truth, self.confidence, self.run.dataset.weight)
        return BinaryScores(ranked, "correct", "wrong", "Score of the predicted class", score_span(ranked))

    @property
    def _in_view(self) -> _ClassInView | None:
        return None if self.classes.focus is None else self._against_the_rest(self.classes.focus)

    @stage(entries=2)
    def _against_the_rest(self, index: int) -> _ClassInView | None:
        dataset, scores = self.run.dataset, self.run.predictions.scores
        if scores is None:
            return None
        score, name = scores[index].astype(float), dataset.classes[index]
        if self.run.predictions.unscored is not None and (scored := self.scored._against_the_rest(index)):
            ranked = self._with_unscored_rows(scored.binary_scores.scores, index)
            runner_up = self.run.predictions.on_all_rows(scored.runner_up, NO_ANSWER)
            # No threshold is reached by NaN, so a row without scores falls back on this, its standing label.
            runner_up[self.run.predictions.unscored_rows] = self.labels[self.run.predictions.unscored_rows]
            return replace(
                scored, binary_scores=replace(scored.binary_scores, scores=ranked), score=score, runner_up=runner_up
            )
        ranked = SortedScores.of(dataset.truth == index, score, dataset.weight)
        kind = "Probability" if self.scores_are_probabilities else "Score"
        binary_scores = BinaryScores(ranked, name, "the rest", f'{kind} of "{name}"', score_span(ranked))
        times = max(int((self.labels == index).sum()), 1)
        threshold = float(np.partition(score, -times)[-times])
        return _ClassInView(index, binary_scores, score, top_class(scores, index)[0], threshold)

    def why_no_scores(self, figure: str) -> str:
        if self.classes.areas:
            return f"The {figure} is of one class against the rest. Choose a class."
        return f"No scores in this file, so no {figure}. Add a probability column for each class."

    @property
    def binary_scores(self) -> BinaryScores | None:
        return self._in_view.binary_scores if self._in_view else None

    @property
    def threshold(self) -> float:
        assert self._in_view is not None
        return self._in_view.default_threshold if self.settings.threshold is None else self.settings.threshold

    @property
    def applies(self) -> bool:
        return self._in_view is not None and self.settings.threshold is not None

    def predicted(self, rows: Ints | slice) -> Ints:
        if (view := self._in_view) and self.applies:
            return np.where(view.score[rows] >= self.threshold, view.index, view.runner_up[rows])
        return self.labels[rows]

    @property
    def cut_rows(self) -> tuple[int, Floats] | None:
        return (self._in_view.index, self._in_view.score) if self._in_view else None
