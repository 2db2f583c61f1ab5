"""Two classes."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note
from workbench.data.options import Options, ScoreKind, Task
from workbench.data.runs import BinaryRun
from workbench.evaluation.classifier import ClassifierResult
from workbench.evaluation.listing import Field, label_field, number_field
from workbench.evaluation.parts import ClassTable, Confusion, Contrast, Settings, score_span
from workbench.evaluation.result import shared_property, undefined
from workbench.evaluation.selection import Cell, Selection
from workbench.metrics.calibration import Forecast
from workbench.metrics.confusion import binary_metrics, confusion_matrix
from workbench.metrics.intervals import auc_influence
from workbench.metrics.probability import binary_losses, sigmoid
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.metrics.support import Support

RARE = 0.05  # of the rows

_RANKING_KEYS = ("roc_auc", "average_precision")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("threshold", "tp", "fp", "fn", "tn", "accuracy", "baseline_accuracy", "balanced_accuracy"),
    *("precision", "recall", "specificity", "f1", "mcc", "kappa", *_RANKING_KEYS, *_PROBABILITY_KEYS),
)
OUTCOMES = ("true negative", "false positive", "false negative", "true positive")
_SCORE_NAMES = {ScoreKind.PROBABILITY: "Probability", ScoreKind.LOGIT: "Logit", ScoreKind.RAW: "Score"}


def evaluate_binary(run: BinaryRun, settings: Settings, options: Options) -> "BinaryResult":
    if run.score is None and options.threshold is not None:
        raise InputError(f"{run.name} has no scores to apply --threshold to. Try --column score=NAME.")
    return BinaryResult(run, settings)


class BinaryResult(ClassifierResult):
    task = Task.BINARY
    _INHERITED = ("_start",)
    run: BinaryRun

    @property
    def positive_choices(self) -> Sequence[str]:
        return self.run.classes[::-1]

    @property
    def contrast(self) -> Contrast | None:
        return self._contrast

    @shared_property
    def _contrast(self) -> Contrast | None:
        run, (negative, positive) = self.run, self.run.classes
        if run.score is None:
            return None
        ranked = SortedScores.of(run.truth == 1, run.score, run.weight)
        return Contrast(
            ranked, positive, negative, f'{_SCORE_NAMES[run.score_kind]} of "{positive}"', score_span(ranked)
        )

    @shared_property
    def _start(self) -> tuple[float, bool]:
        """The first line, and whether it gives the file's own labels."""
        run = self.run
        if run.score is None or self.contrast is None:
            return 0.5, False
        usual = 0.0 if run.score_kind is ScoreKind.LOGIT else 0.5
        if run.score_kind is ScoreKind.RAW:
            usual = self.contrast.scores.best_f1_threshold
        cut = usual if run.predicted is None else cut_that_reproduces(run.predicted == 1, run.score, usual)
        return (usual, False) if cut is None else (cut, True)

    @property
    def line(self) -> float:
        return self._start[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def line_applies(self) -> bool:
        return self.run.score is not None and (self.settings.threshold is not None or self._start[1])

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.score_kind is ScoreKind.PROBABILITY

    @property
    def forecast(self) -> Forecast | None:
        return self._forecast

    @shared_property
    def _forecast(self) -> Forecast | None:
        run = self.run
        if run.score is None or run.score_kind is ScoreKind.RAW:
            return None
        probability = run.score if self.scores_are_probabilities else sigmoid(run.score)
        return Forecast(f'"{run.classes[1]}"', run.truth == 1, probability, run.weight)

    def _losses(self) -> dict[str, Floats]:
        return binary_losses(self.forecast.outcome, self.forecast.probability) if self.forecast else {}

    @shared_property
    def _wrongness(self) -> Floats:
        if self.run.score is None:
            return 1.0 - self.merit
        if losses := self._losses():
            return losses["log_loss"].astype(np.float32)
        margin = self.run.score - self._start[0]
        return np.where(self.run.truth == 1, -margin, margin)

    def _confusion(self) -> Confusion:
        if self.contrast and self.line_applies:
            ranked = self.contrast.scores
            tp, fp = ranked.counts(self.line)
            counts = np.array([[ranked.total_negatives - fp, fp], [ranked.total_positives - tp, tp]])
        else:
            counts = confusion_matrix(self.run.truth, self.predicted(slice(None)), 2, self.run.weight)
        return Confusion(counts, self.run.classes)

    def _metrics(self) -> Values:
        values = binary_metrics(self.confusion.counts) | self._probability_metrics()
        if contrast := self.contrast:
            values |= {"roc_auc": contrast.scores.roc_auc, "average_precision": contrast.scores.average_precision}
        values["threshold"] = self.line if self.line_applies else None
        return {key: values.get(key) for key in _ORDER}

    @property
    def operating_point(self) -> Values:
        return self.metrics

    @property
    def positive_share(self) -> float:
        return float(self.counts.support[1] / self.counts.support.sum())

    @property
    def headline(self) -> tuple[str, ...]:
        if self.positive_share < RARE:
            first, last = ("average_precision", "roc_auc") if self.contrast else ("balanced_accuracy", "specificity")
            return (first, "precision", "recall", "f1", "mcc", last)
        return (
            *(_RANKING_KEYS if self.contrast else ("balanced_accuracy", "mcc")),
            "accuracy",
            "precision",
            "recall",
            "f1",
        )

    @property
    def class_table(self) -> ClassTable:
        return ClassTable.of(self.run.classes, self.counts)

    @property
    def rates(self) -> dict[str, tuple[float, float]]:
        counts = self._effective_counts
        own = {"precision": counts.precision(1), "recall": counts.recall(1), "specificity": counts.recall(0)}
        return super().rates | own

    @cached_property
    def _supports(self) -> dict[str, Support]:
        counts = self._effective_counts
        negatives, positives = counts.true
        counted = {
            "precision": (counts.predicted[1], "flagged rows"),
            "specificity": (negatives, "negatives"),
            "f1": (counts.either[1], "positive or flagged rows"),
        }
        counted |= dict.fromkeys(("recall", "average_precision"), (positives, "positives"))
        rarer = (positives, "positives") if positives <= negatives else (negatives, "negatives")
        counted |= dict.fromkeys(("roc_auc", "balanced_accuracy", "mcc", "kappa"), rarer)
        return {key: Support.of(count, self._effective(noun)) for key, (count, noun) in counted.items()}

    def auc_influences(self) -> dict[str, Floats]:
        run = self.run
        influence = None if run.score is None else auc_influence(run.truth == 1, run.score, run.weight)
        return {} if influence is None else {"roc_auc": influence}

    def name_of(self, selection: Selection) -> str:
        name = super().name_of(selection)
        if isinstance(selection, Cell):
            return f"{OUTCOMES[2 * selection.truth + selection.predicted].capitalize()}s: {name}"
        return name

    def predicted(self, rows: Ints | slice) -> Ints:
        if self.run.score is not None and self.line_applies:
            return (self.run.score[rows] >= self.line).astype(np.int8)
        assert self.run.predicted is not None
        return self.run.predicted[rows]

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        return None if self.forecast is None else abs(1 - predicted - float(self.forecast.probability[row]))

    def _score_fields(self) -> list[Field]:
        return [] if self.run.score is None else [number_field(_SCORE_NAMES[self.run.score_kind], self.run.score)]

    def _outcome_field(self) -> Field:
        return label_field("Outcome", lambda rows: 2 * self.run.truth[rows] + self.predicted(rows), OUTCOMES)

    def _own_notes(self) -> Iterator[Note]:
        values, (negative, positive) = self.metrics, self.run.classes
        if self.contrast is None:
            yield undefined(["threshold", *_RANKING_KEYS, *_PROBABILITY_KEYS], "the file has no scores")
        else:
            if self.run.score_kind is ScoreKind.RAW:
                yield undefined(_PROBABILITY_KEYS, "the scores are not probabilities")
            if not self.line_applies:
                yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        needs_both = ("recall", "specificity", "f1", *(_RANKING_KEYS if self.contrast else ()))
        if lacking := [key for key in needs_both if values[key] is None]:
            absent = positive if values["recall"] is None else negative
            yield undefined(lacking, f'no row is truly "{absent}"')
        yield from self._count_notes()
