"""More than two classes.

A threshold belongs to the class in view: a row gets that class if its score reaches the threshold,
and otherwise the best of the other classes. Without one, the file's labels or the top scores stand.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.merges import Merges
from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import MulticlassRun, Run
from workbench.evaluation.results.capabilities import HasClassCurves
from workbench.evaluation.results.class_data import BinaryScores, ClassTable, Confusion, MicroAverage, score_span
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.result import undefined
from workbench.evaluation.tables.classifier import NO_ANSWER_NAME, ClassifierResult
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.class_scores import (
    ONE_VS_ONE_LIMIT,
    OneVsRest,
    each_class,
    in_top_k,
    mean_of_defined,
    one_vs_one_auc,
    one_vs_rest,
    pooled_scores,
)
from workbench.metrics.confusion import SparseConfusion, multiclass_metrics
from workbench.metrics.probability import multiclass_losses, top_class, weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.tasks.multiclass.merging import merge_classes
from workbench.tasks.multiclass.uncertainty import MulticlassUncertainty
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.progress import Progress, no_progress
from workbench.utils.text import listed

_RANKING_KEYS = ("top_5_accuracy", "roc_auc_ovr", "roc_auc_ovo", "average_precision_macro")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("accuracy", "baseline_accuracy", "balanced_accuracy", "top_5_accuracy"),
    *(f"{rate}_{mean}" for rate in ("precision", "recall", "f1") for mean in ("macro", "micro", "weighted")),
    *("mcc", "kappa", *_RANKING_KEYS[1:], *_PROBABILITY_KEYS, "aurc"),
)


@dataclass(frozen=True, eq=False)
class _ClassInView:
    index: int
    binary_scores: BinaryScores
    score: Floats
    runner_up: Ints  # each row's best other class
    default_threshold: float  # predicts the class as often as the standing labels do


class MulticlassResult(ClassifierResult, HasClassCurves):
    task = Task.MULTICLASS.value
    threshold_belongs_to_class = True
    score_keys = (*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc")
    run: MulticlassRun

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.score_kind is ScoreKind.PROBABILITY

    def prepare(self, progress: Progress) -> None:
        self.scored._areas(progress=progress)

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
    def _labels(self) -> Ints:
        predictions = self.run.predictions
        labels = (
            self.on_all_rows(self.scored._top[0], NO_ANSWER) if predictions.predicted is None else predictions.predicted
        )
        return labels if predictions.unanswered is None else np.where(predictions.unanswered, len(self.classes), labels)

    def _standing_labels(self, rows: Ints | slice) -> Ints:
        return self._labels[rows]

    @stage_property
    def _top(self) -> tuple[Ints, Floats]:
        assert self.run.predictions.scores is not None
        return top_class(self.run.predictions.scores)

    @stage_property
    def confidence(self) -> Floats | None:
        """The score of each row's standing label, or NaN if the row has none."""
        if self.run.predictions.scores is None:
            return self.run.predictions.confidence
        return self._scores_of(self._labels)

    def _scores_of(self, classes: Ints) -> Floats:
        """Returns each row's score for its own one of the classes. An unanswered row has NaN for every class."""
        assert self.run.predictions.scores is not None
        scores: Floats = self.run.predictions.scores[classes.clip(max=len(self.classes) - 1), np.arange(self.units)]
        return scores

    @stage_property
    def right_and_wrong(self) -> BinaryScores | None:
        """The confidence of the right answers against that of the wrong ones."""
        if self.confidence is None:
            return None
        if self.run.predictions.unscored is not None:
            return self.scored.right_and_wrong
        ranked = SortedScores.of(self._labels == self.run.dataset.truth, self.confidence, self.run.dataset.weight)
        return BinaryScores(ranked, "correct", "wrong", "Score of the predicted class", score_span(ranked))

    @property
    def calibration_data(self) -> CalibrationData | None:
        return self.scored._calibration_data

    @stage_property
    def _calibration_data(self) -> CalibrationData | None:
        run = self.run
        if run.predictions.scores is not None and self.scores_are_probabilities:
            return CalibrationData(
                "a right answer",
                self._top[0] == run.dataset.truth,
                self._top[1],
                run.dataset.weight,
                run.dataset.groups,
            )
        if run.predictions.confidence is None:
            return None
        return CalibrationData(
            "a right answer",
            self._labels == run.dataset.truth,
            run.predictions.confidence,
            run.dataset.weight,
            run.dataset.groups,
        )

    @stage(entries=1)
    def losses(self) -> dict[str, Floats]:
        scores = self.run.predictions.scores
        if scores is None or not self.scores_are_probabilities:
            return {}
        return multiclass_losses(self.run.dataset.truth, scores)

    @stage_property
    def row_loss(self) -> Floats:
        if self.run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if losses := self.losses():
            return losses["log_loss"]
        sign = np.where(self._labels == self.run.dataset.truth, -1.0, 1.0)
        return sign if self.confidence is None else sign * (self.confidence - self.confidence.min() + 1)

    @stage_property
    def in_top_five(self) -> dict[str, Bools]:
        return (
            {}
            if self.run.predictions.scores is None
            else {"top_5_accuracy": in_top_k(self.run.dataset.truth, self.run.predictions.scores, 5)}
        )

    @stage_property
    def _score_metrics(self) -> Values:
        run, areas = self.run, self.areas
        if run.predictions.scores is None or areas is None:
            return {}
        return weighted_means(self.in_top_five, run.dataset.weight) | {
            "roc_auc_ovr": mean_of_defined(areas.roc_auc),
            "roc_auc_ovo": one_vs_one_auc(run.dataset.truth, run.predictions.scores, run.dataset.weight),
            "average_precision_macro": mean_of_defined(areas.average_precision),
        }

    @property
    def _in_view(self) -> _ClassInView | None:
        return None if self.focus is None else self._against_the_rest(self.focus)

    @stage(entries=2)
    def _against_the_rest(self, index: int) -> _ClassInView | None:
        dataset, scores = self.run.dataset, self.run.predictions.scores
        if scores is None:
            return None
        score, name = scores[index].astype(float), dataset.classes[index]
        if self.run.predictions.unscored is not None and (scored := self.scored._against_the_rest(index)):
            ranked = self._with_unscored_rows(scored.binary_scores.scores, index)
            runner_up = self.on_all_rows(scored.runner_up, NO_ANSWER)
            # No threshold is reached by NaN, so a row without scores falls back on this, its standing label.
            runner_up[self.unscored_rows] = self._labels[self.unscored_rows]
            return replace(
                scored, binary_scores=replace(scored.binary_scores, scores=ranked), score=score, runner_up=runner_up
            )
        ranked = SortedScores.of(dataset.truth == index, score, dataset.weight)
        kind = "Probability" if self.scores_are_probabilities else "Score"
        binary_scores = BinaryScores(ranked, name, "the rest", f'{kind} of "{name}"', score_span(ranked))
        times = max(int((self._labels == index).sum()), 1)
        threshold = float(np.partition(score, -times)[-times])
        return _ClassInView(index, binary_scores, score, top_class(scores, index)[0], threshold)

    def why_no_scores(self, figure: str) -> str:
        if self.areas:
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
    def threshold_applies(self) -> bool:
        return self._in_view is not None and self.settings.threshold is not None

    def _confusion(self) -> Confusion:
        return self._confusion_of(self.predicted(slice(None))) if self.threshold_applies else self._standing_confusion

    @stage_property
    def _standing_confusion(self) -> Confusion:
        return self._confusion_of(self._labels)

    def _confusion_of(self, predicted: Ints) -> Confusion:
        dataset = self.run.dataset
        names = (*self.classes, NO_ANSWER_NAME) if self.unanswered else self.classes
        cells = SparseConfusion.of_rows(dataset.truth, predicted, len(names), dataset.weight)
        return Confusion(cells, names, has_background=self.unanswered > 0)

    def _metrics(self) -> Values:
        values = (
            multiclass_metrics(self.counts)
            | self.scored._score_metrics
            | self.scored._abstaining_metrics
            | self.scored._probability_metrics(self.settings.bins)
        )
        return {key: values.get(key) for key in _ORDER}

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    @property
    def headline(self) -> tuple[str, ...]:
        last = ("roc_auc_ovr", "log_loss") if self.areas else ("f1_weighted", "kappa")
        return ("accuracy", "balanced_accuracy", "f1_macro", "mcc", *last)

    @cached_property
    def class_table(self) -> ClassTable:
        areas = self.areas
        more = {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision} if areas else {}
        return ClassTable.of(self.run.dataset.classes, self.counts, **more)

    @cached_property
    def uncertainty(self) -> MulticlassUncertainty:
        return MulticlassUncertainty(self)

    def predicted(self, rows: Ints | slice) -> Ints:
        if (view := self._in_view) and self.threshold_applies:
            return np.where(view.score[rows] >= self.threshold, view.index, view.runner_up[rows])
        return self._labels[rows]

    @property
    def cut_rows(self) -> tuple[int, Floats] | None:
        return (self._in_view.index, self._in_view.score) if self._in_view else None

    def answer_confidence(self) -> Floats | None:
        scores = self.run.predictions.scores
        if scores is None or not self.threshold_applies:
            return self.confidence
        return self._scores_of(self.predicted(slice(None)))

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        scores = self.run.predictions.scores
        if scores is None or np.isnan(scores[0, row]):
            return None
        return (scores[:, row], np.arange(len(scores)) == self.run.dataset.truth[row])

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        if self.run.predictions.scores is not None:
            return float(self.run.predictions.scores[predicted, row])
        return None if self.run.predictions.confidence is None else float(self.run.predictions.confidence[row])

    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        scores, confidence = self.run.predictions.scores, self.run.predictions.confidence
        if scores is None:
            return np.where(
                self._labels[rows] == classes, 1.0 if confidence is None else confidence[rows].clip(1e-9, 1), 0
            )
        low, high = (0, 1) if self.scores_are_probabilities else (scores.min(), scores.max())
        share: Floats = (scores[classes, rows] - low) / (high - low or 1)
        return share

    def _best_other_class(self) -> Ints:
        labels = np.where(self._labels < len(self.classes), self._labels, self.run.dataset.truth)
        if self.run.predictions.scores is None:
            return labels
        top = self.on_all_rows(self.scored._top[0], NO_ANSWER)
        return np.where(top == NO_ANSWER, labels, top)

    def merged(self, run: MulticlassRun, merges: Merges) -> Run:
        return merge_classes(run, merges)

    def error_measures(self) -> list[ErrorMeasure]:
        measure, truth = self._error_measure("accuracy", "rows"), self.run.dataset.truth
        outputs = (
            truth,
            self.predicted(slice(None)),
            *([] if self.confidence is None else [np.nan_to_num(self.confidence)]),
        )
        return [replace(measure, outputs=(*measure.outputs, *(each[measure.items].astype(float) for each in outputs)))]

    def _score_fields(self) -> list[Field]:
        run, scores = self.run, self.run.predictions.scores
        if scores is None:
            return (
                [] if run.predictions.confidence is None else [number_field("Confidence", run.predictions.confidence)]
            )

        def field(title: str, classes: Ints) -> Field:
            return number_field(title, self._scores_of(classes))

        return [field("Score of predicted", self.predicted(slice(None))), field("Score of truth", run.dataset.truth)]

    def _outcome_field(self) -> Field:
        def is_right(rows: Ints) -> Ints:
            right: Ints = (self.run.dataset.truth[rows] == self.predicted(rows)).astype(int)
            return right

        return label_field("Outcome", is_right, ("wrong", "correct"))

    def _own_notes(self) -> Iterator[Note]:
        run, values = self.run, self.metrics
        if self._in_view and self.threshold_applies:
            yield Note(
                "class-threshold",
                f'"{self.focus_class}" is predicted where its score reaches {self.threshold_text}; '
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
        if absent := [run.dataset.classes[index] for index in np.flatnonzero(self.counts.support == 0)]:
            yield Note(
                "undefined-metric",
                f"No row is truly {listed(absent)}: recall there is n/a, and mean areas leave it out.",
            )
        yield from self._count_notes()
