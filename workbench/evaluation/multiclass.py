"""More than two classes.

A threshold belongs to the class in view: a row gets that class if its score reaches the threshold,
and otherwise the best of the other classes. Without one, the file's labels or the top scores stand.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note, listed
from workbench.data.options import Options, ScoreKind, Task
from workbench.data.progress import Progress, unwatched
from workbench.data.runs import MulticlassRun
from workbench.evaluation.classifier import ClassifierResult
from workbench.evaluation.listing import Field, label_field, number_field
from workbench.evaluation.parts import ClassTable, Confusion, Contrast, MicroAverage, Settings, focus_on, score_span
from workbench.evaluation.result import shared_property, undefined
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.calibration import Forecast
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
from workbench.metrics.confusion import ClassCounts, confusion_matrix, multiclass_metrics
from workbench.metrics.intervals import mean_auc_influence
from workbench.metrics.probability import multiclass_losses, top_class, weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import Support

_RANKING_KEYS = ("top_5_accuracy", "roc_auc_ovr", "roc_auc_ovo", "average_precision_macro")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("accuracy", "baseline_accuracy", "balanced_accuracy", "top_5_accuracy"),
    *(f"{rate}_{mean}" for rate in ("precision", "recall", "f1") for mean in ("macro", "micro", "weighted")),
    *("mcc", "kappa", *_RANKING_KEYS[1:], *_PROBABILITY_KEYS),
)


@dataclass(frozen=True, eq=False)
class _ClassInView:
    index: int
    contrast: Contrast
    score: Floats
    runner_up: Ints  # each row's best other class
    first_line: float  # predicts the class as often as the standing labels do


def evaluate_multiclass(run: MulticlassRun, settings: Settings, options: Options) -> "MulticlassResult":
    focus = focus_on(options.positive, run.classes, run.name)
    if options.threshold is not None and (focus is None or run.scores is None):
        raise InputError(
            f"{run.name} has {len(run.classes)} classes, so --threshold needs class scores and --positive CLASS."
        )
    return MulticlassResult(run, replace(settings, focus=focus))


class MulticlassResult(ClassifierResult):
    task = Task.MULTICLASS
    run: MulticlassRun

    def focused(self, focus: int | None) -> Self:
        return self if focus == self.settings.focus else self.at(replace(self.settings, focus=focus, threshold=None))

    @property
    def focus_choices(self) -> Sequence[str]:
        return self.run.classes

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.score_kind is ScoreKind.PROBABILITY

    def prepare(self, progress: Progress) -> None:
        self._areas(progress)

    @property
    def areas(self) -> OneVsRest | None:
        return self._areas(unwatched)

    def _areas(self, progress: Progress) -> OneVsRest | None:
        run, scores = self.run, self.run.scores
        if scores is None:
            return None
        truths = each_class(run.truth, len(scores))
        return self.shared("areas", None, lambda: one_vs_rest(truths, scores, run.weight, progress))

    @shared_property
    def micro(self) -> MicroAverage | None:
        run = self.run
        if run.scores is None:
            return None
        return MicroAverage.of(pooled_scores(np.arange(len(run.scores))[:, None] == run.truth, run.scores, run.weight))

    @shared_property
    def _labels(self) -> Ints:
        if self.run.predicted is not None:
            return self.run.predicted
        assert self.run.scores is not None
        return self._top[0]

    @shared_property
    def _top(self) -> tuple[Ints, Floats]:
        assert self.run.scores is not None
        return top_class(self.run.scores)

    @shared_property
    def confidence(self) -> Floats | None:
        """The score of each row's standing label."""
        return self.run.confidence if self.run.scores is None else self.run.scores[self._labels, np.arange(self.units)]

    @shared_property
    def right_and_wrong(self) -> Contrast | None:
        """The confidence of the right answers against that of the wrong ones."""
        if self.confidence is None:
            return None
        ranked = SortedScores.of(self._labels == self.run.truth, self.confidence, self.run.weight)
        return Contrast(ranked, "right", "wrong", "Score of the predicted class", score_span(ranked))

    @property
    def forecast(self) -> Forecast | None:
        run = self.run
        if run.scores is not None and self.scores_are_probabilities:
            return Forecast("a right answer", self._top[0] == run.truth, self._top[1], run.weight)
        if run.confidence is None:
            return None
        return Forecast("a right answer", self._labels == run.truth, run.confidence, run.weight)

    def _losses(self) -> dict[str, Floats]:
        scores = self.run.scores
        if scores is None or not self.scores_are_probabilities:
            return {}
        return self.shared("losses", None, lambda: multiclass_losses(self.run.truth, scores))

    @shared_property
    def _wrongness(self) -> Floats:
        if losses := self._losses():
            return losses["log_loss"]
        sign = np.where(self._labels == self.run.truth, -1.0, 1.0)
        return sign if self.confidence is None else sign * (self.confidence - self.confidence.min() + 1)

    @shared_property
    def _in_top_five(self) -> dict[str, Bools]:
        return {} if self.run.scores is None else {"top_5_accuracy": in_top_k(self.run.truth, self.run.scores, 5)}

    @shared_property
    def _score_metrics(self) -> Values:
        run, areas = self.run, self.areas
        if run.scores is None or areas is None:
            return {}
        return weighted_means(self._in_top_five, run.weight) | {
            "roc_auc_ovr": mean_of_defined(areas.roc_auc),
            "roc_auc_ovo": one_vs_one_auc(run.truth, run.scores, run.weight),
            "average_precision_macro": mean_of_defined(areas.average_precision),
        }

    @cached_property
    def _in_view(self) -> _ClassInView | None:
        run, scores, index = self.run, self.run.scores, self.settings.focus
        if index is None or scores is None:
            return None

        def work() -> _ClassInView:
            score, name = scores[index].astype(float), run.classes[index]
            ranked = SortedScores.of(run.truth == index, score, run.weight)
            kind = "Probability" if self.scores_are_probabilities else "Score"
            contrast = Contrast(ranked, name, "the rest", f'{kind} of "{name}"', score_span(ranked))
            times = max(int((self._labels == index).sum()), 1)
            line = float(np.partition(score, -times)[-times])
            return _ClassInView(index, contrast, score, top_class(scores, index)[0], line)

        return self.shared("in view", index, work)

    @property
    def contrast(self) -> Contrast | None:
        return self._in_view.contrast if self._in_view else None

    @property
    def line(self) -> float:
        assert self._in_view is not None
        return self._in_view.first_line if self.settings.threshold is None else self.settings.threshold

    @property
    def line_applies(self) -> bool:
        return self._in_view is not None and self.settings.threshold is not None

    def _confusion(self) -> Confusion:
        run = self.run

        def work() -> Confusion:
            counts = confusion_matrix(run.truth, self.predicted(slice(None)), len(run.classes), run.weight)
            return Confusion(counts, run.classes)

        return work() if self.line_applies else self.shared("standing confusion", None, work)

    @property
    def _real_classes(self) -> slice:
        """All but the one that stands for a missing prediction, whose rates of 0 would drag the means down."""
        return slice(-1 if self.run.has_no_prediction_class else None)

    def _metrics(self) -> Values:
        values = multiclass_metrics(self.counts, self._real_classes) | self._score_metrics | self._probability_metrics()
        return {key: values.get(key) for key in _ORDER}

    def resampler(self) -> Resampler:
        """Without the areas, as ranking every class again would take too long."""
        run, predicted, parts = self.run, self.predicted(slice(None)), self._losses() | self._in_top_five

        def resample(times: Floats) -> dict[str, Any]:
            if not (weight := self._weights(times)).any():
                return {}
            counts = ClassCounts.of_rows(run.truth, predicted, len(run.classes), weight)
            values = multiclass_metrics(counts, self._real_classes)
            return values | weighted_means(parts, weight) | {"classes": counts.f1}

        return resample

    @cached_property
    def _supports(self) -> dict[str, Support]:
        supports = self._effective_counts.macro_supports(self._effective("rows"), self._real_classes)
        supports |= dict.fromkeys(("balanced_accuracy", *_RANKING_KEYS[1:]), supports["recall_macro"])
        rarer = Support.of(self._outside_the_commonest, self._effective("rows outside the commonest class"))
        return supports | {"mcc": rarer, "kappa": rarer}

    def auc_influences(self) -> dict[str, Floats]:
        run = self.run
        if run.scores is None:
            return {}
        influence = mean_auc_influence(each_class(run.truth, len(run.scores)), run.scores, run.weight)
        return {} if influence is None else {"roc_auc_ovr": influence}

    @property
    def operating_point(self) -> Values:
        focus = self.settings.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    @property
    def headline(self) -> tuple[str, ...]:
        last = ("roc_auc_ovr", "log_loss") if self.areas else ("f1_weighted", "kappa")
        return ("accuracy", "balanced_accuracy", "f1_macro", "mcc", *last)

    @cached_property
    def class_table(self) -> ClassTable:
        areas = self.areas
        more = {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision} if areas else {}
        return ClassTable.of(self.run.classes, self.counts, **more)

    def predicted(self, rows: Ints | slice) -> Ints:
        if (view := self._in_view) and self.line_applies:
            return np.where(view.score[rows] >= self.line, view.index, view.runner_up[rows])
        return self._labels[rows]

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        if self.run.scores is not None:
            return float(self.run.scores[predicted, row])
        return None if self.run.confidence is None else float(self.run.confidence[row])

    def _score_fields(self) -> list[Field]:
        run, scores = self.run, self.run.scores
        if scores is None:
            return [] if run.confidence is None else [number_field("Confidence", run.confidence)]

        def field(title: str, classes: Ints) -> Field:
            return number_field(title, scores[classes, np.arange(len(classes))])

        return [field("Score of predicted", self.predicted(slice(None))), field("Score of truth", run.truth)]

    def _outcome_field(self) -> Field:
        def is_right(rows: Ints) -> Ints:
            right: Ints = (self.run.truth[rows] == self.predicted(rows)).astype(int)
            return right

        return label_field("Outcome", is_right, ("wrong", "right"))

    def _own_notes(self) -> Iterator[Note]:
        run, values = self.run, self.metrics
        if self._in_view and self.line_applies:
            yield Note(
                "class-threshold",
                f'"{run.classes[self._in_view.index]}" is predicted where its score reaches {self.line:.6g}; '
                "other rows get their best other class.",
            )
        if run.scores is None:
            lacking = [key for key in (*_RANKING_KEYS, *_PROBABILITY_KEYS) if values[key] is None]
            yield undefined(lacking, "the file has no score for each class")
        elif values["roc_auc_ovr"] is None:
            yield undefined(["roc_auc_ovr", "roc_auc_ovo"], "the truth holds only one class")
        elif values["roc_auc_ovo"] is None:
            yield undefined(["roc_auc_ovo"], f"there are more than {ONE_VS_ONE_LIMIT} classes")
        if run.scores is not None and run.score_kind is ScoreKind.RAW:
            yield undefined(_PROBABILITY_KEYS, "the scores are not probabilities")
        if absent := [run.classes[index] for index in np.flatnonzero(self.counts.support[self._real_classes] == 0)]:
            yield Note(
                "undefined-metric",
                f"No row is truly {listed(absent)}: recall there is n/a, and mean areas leave it out.",
            )
        yield from self._count_notes()
