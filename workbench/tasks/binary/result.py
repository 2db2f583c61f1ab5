"""Two classes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import BinaryRun
from workbench.evaluation.results.capabilities import HasPrevalence
from workbench.evaluation.results.class_data import OUTCOMES, BinaryScores, ClassTable, Confusion, score_span
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.result import undefined
from workbench.evaluation.selection import Cell, Selection
from workbench.evaluation.tables.classifier import ClassifierResult
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.confusion import binary_metrics, confusion_matrix
from workbench.metrics.probability import binary_losses, sigmoid
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.tasks.binary.uncertainty import BinaryUncertainty
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property, stage_property
from workbench.utils.numbers import format_amount, format_percent
from workbench.utils.text import counted, quoted

RARE = 0.05  # of the rows

_RANKING_KEYS = ("roc_auc", "average_precision")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("threshold", "tp", "fp", "fn", "tn", "flagged", "accuracy", "baseline_accuracy", "balanced_accuracy"),
    *("precision", "recall", "specificity", "fpr", "npv", "f1", "mcc", "kappa"),
    *(*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc"),
)
_SCORE_NAMES = {ScoreKind.PROBABILITY: "Probability", ScoreKind.LOGIT: "Logit", ScoreKind.RAW: "Score"}


class BinaryResult(ClassifierResult, HasPrevalence):
    task = Task.BINARY.value
    score_keys = (*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc")
    run: BinaryRun

    @property
    def positive_choices(self) -> Sequence[str]:
        return self.run.dataset.classes[::-1]

    @property
    def binary_scores(self) -> BinaryScores | None:
        return self._binary_scores

    @stage_property
    def _binary_scores(self) -> BinaryScores | None:
        run, (negative, positive) = self.run, self.run.dataset.classes
        if run.predictions.score is None:
            return None
        if run.predictions.unscored is not None and (scored := self.scored.binary_scores):
            return replace(scored, scores=self._with_unscored_rows(scored.scores, 1))
        ranked = SortedScores.of(run.dataset.truth == 1, run.predictions.score, run.dataset.weight)
        return BinaryScores(
            ranked,
            positive,
            negative,
            f'{_SCORE_NAMES[run.predictions.score_kind]} of "{positive}"',
            score_span(ranked),
        )

    @stage_property
    def _default_threshold(self) -> tuple[float, bool]:
        """The threshold while none is set, and whether it gives the file's own labels."""
        if self._parent is not None:
            return self._parent._default_threshold
        run = self.run
        if run.predictions.score is None or self.binary_scores is None:
            return 0.5, False
        usual = 0.0 if run.predictions.score_kind is ScoreKind.LOGIT else 0.5
        if run.predictions.score_kind is ScoreKind.RAW:
            usual = self.binary_scores.scores.best_f1_threshold
        own = self.scored.run.predictions
        if own.predicted is None or own.score is None:
            return usual, True
        cut = cut_that_reproduces(own.predicted == 1, own.score, usual)
        return (usual, False) if cut is None else (cut, True)

    @property
    def threshold(self) -> float:
        return self._default_threshold[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def threshold_applies(self) -> bool:
        return self.run.predictions.score is not None and (
            self.settings.threshold is not None or self._default_threshold[1]
        )

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.score_kind is ScoreKind.PROBABILITY

    @property
    def calibration_data(self) -> CalibrationData | None:
        return self.scored._calibration_data

    @stage_property
    def _calibration_data(self) -> CalibrationData | None:
        run = self.run
        if run.predictions.score is None or run.predictions.score_kind is ScoreKind.RAW:
            return None
        probability = run.predictions.score if self.scores_are_probabilities else sigmoid(run.predictions.score)
        dataset = run.dataset
        return CalibrationData(
            f'"{dataset.classes[1]}"', dataset.truth == 1, probability, dataset.weight, dataset.groups
        )

    def losses(self) -> dict[str, Floats]:
        return (
            binary_losses(self.calibration_data.outcome, self.calibration_data.probability)
            if self.calibration_data
            else {}
        )

    @stage_property
    def row_loss(self) -> Floats:
        if self.run.predictions.score is None:
            return 1.0 - self.row_score
        if self.run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if losses := self.losses():
            return losses["log_loss"].astype(np.float32)
        margin = self.run.predictions.score - self._default_threshold[0]
        return np.where(self.run.dataset.truth == 1, -margin, margin)

    def _confusion(self) -> Confusion:
        if self.binary_scores and self.threshold_applies:
            ranked = self.binary_scores.scores
            tp, fp = ranked.counts(self.threshold)
            counts = np.array([[ranked.total_negatives - fp, fp], [ranked.total_positives - tp, tp]])
        else:
            counts = confusion_matrix(self.run.dataset.truth, self.predicted(slice(None)), 2, self.run.dataset.weight)
        return Confusion.of(counts, self.run.dataset.classes)

    @stage_property
    def _silent_false_positives(self) -> float:
        """The unanswered negatives. They count as false positives, but nobody is alerted to them."""
        dataset, unanswered = self.run.dataset, self.run.predictions.unanswered
        if unanswered is None:
            return 0
        is_silent = unanswered & (dataset.truth == 0)
        return int(is_silent.sum()) if dataset.weight is None else float(dataset.weight[is_silent].sum())

    def _with_unscored_rows(self, ranked: SortedScores, positive: int) -> SortedScores:
        ranked = super()._with_unscored_rows(ranked, positive)
        return replace(ranked, fixed=replace(ranked.fixed, silent_fp=self._silent_false_positives))

    def _metrics(self) -> Values:
        scored = self.scored
        values = binary_metrics(self.confusion.counts) | scored._probability_metrics(self.settings.bins)
        if binary_scores := scored.binary_scores:
            values |= {
                "roc_auc": binary_scores.scores.roc_auc,
                "average_precision": binary_scores.scores.average_precision,
            }
        values["flagged"] = (values["flagged"] or 0) - self._silent_false_positives
        values["threshold"] = self.threshold if self.threshold_applies else None
        ordered = {key: (values | scored._abstaining_metrics).get(key) for key in _ORDER}
        return ordered | {"flagged_per_day": (values["flagged"] or 0) / self.days} if self.days else ordered

    @property
    def cut_rows(self) -> tuple[int, Floats] | None:
        return None if self.run.predictions.score is None else (1, self.run.predictions.score)

    def answer_confidence(self) -> Floats | None:
        """It is the distance from the threshold. For probabilities that is the ratio of their odds, as a share."""
        if (score := self.run.predictions.score) is None:
            return None
        if not self.scores_are_probabilities or not 0 < self.threshold < 1:
            return np.asarray(np.abs(score - self.threshold))
        if self.threshold != 0.5:
            score = score * (1 - self.threshold) / (score * (1 - self.threshold) + (1 - score) * self.threshold)
        return np.asarray(np.maximum(score, 1 - score))

    def at_prevalence(self, prevalence: float) -> BinaryRun:
        """The positives keep their weights, since it is mostly the negatives that were sampled."""
        run, (negatives, positives) = self.run, self.counts.support
        if not (negatives and positives):
            raise InputError(f"{run.name} has only one class, so no weights can give it a prevalence.")
        factor = float(positives * (1 - prevalence) / (negatives * prevalence))
        weight = np.where(run.dataset.truth == 1, 1.0, factor) * (
            1 if run.dataset.weight is None else run.dataset.weight
        )
        message = (
            f"The positives are {format_percent(self.positive_share)} of the rows. For a prevalence of "
            f"{format_percent(prevalence)}, each negative counts {format_amount(factor)} times."
        )
        if skipped := len(run.skipped):
            message += f" That leaves out {counted(skipped, 'skipped row')}; if one class has most of them, it is off."
        notes = (*run.notes, Note("reweighted", message))
        return replace(run, dataset=replace(run.dataset, weight=weight), notes=notes)

    @property
    def operating_point(self) -> Values:
        return self.metrics

    @property
    def positive_share(self) -> float:
        return float(self.counts.support[1] / self.counts.support.sum())

    @property
    def headline(self) -> tuple[str, ...]:
        keys = self._headline_rates
        return ("cost", *keys[:-1]) if self.settings.costs else keys

    @property
    def _headline_rates(self) -> tuple[str, ...]:
        if self.positive_share < RARE:
            first, last = (
                ("average_precision", "roc_auc") if self.binary_scores else ("balanced_accuracy", "specificity")
            )
            return (first, "precision", "recall", "f1", "mcc", last)
        return (
            *(_RANKING_KEYS if self.binary_scores else ("balanced_accuracy", "mcc")),
            "accuracy",
            "precision",
            "recall",
            "f1",
        )

    @property
    def class_table(self) -> ClassTable:
        return ClassTable.of(self.run.dataset.classes, self.counts)

    @cached_property
    def uncertainty(self) -> BinaryUncertainty:
        return BinaryUncertainty(self)

    def why_no_scores(self, figure: str) -> str:
        return f"No scores in this file, so no {figure}. Add a column of scores."

    def name_of(self, selection: Selection) -> str:
        name = super().name_of(selection)
        if isinstance(selection, Cell):
            truth, predicted = self.confusion.place(selection)
            return f"{OUTCOMES[2 * truth + predicted].capitalize()}s: {name}"
        return name

    def outcome_title(self, row: int) -> str:
        outcome = OUTCOMES[2 * self.run.dataset.truth[row] + self.predicted(np.array([row]))[0]]
        return f"Unanswered, so a {outcome}" if self.is_unanswered(row) else outcome.capitalize()

    def error_measures(self) -> list[ErrorMeasure]:
        """Each class is searched apart, so that a slice is not called weak merely for having more positives."""
        is_positive = self.run.dataset.truth == 1
        return [
            self._error_measure("recall", "positives", is_positive),
            self._error_measure("specificity", "negatives", ~is_positive),
        ]

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        if (probability := self._probability_of(row)) is None:
            return None
        return np.array([1 - probability, probability]), np.arange(2) == self.run.dataset.truth[row]

    def _probability_of(self, row: int) -> float | None:
        score = self.run.predictions.score
        if score is None or self.calibration_data is None or np.isnan(score[row]):
            return None
        return float(score[row] if self.scores_are_probabilities else sigmoid(score[row]))

    def predicted(self, rows: Ints | slice) -> Ints:
        predictions = self.run.predictions
        if predictions.score is None or not self.threshold_applies:
            return self._standing_labels(rows)
        cut = (predictions.score[rows] >= self.threshold).astype(np.int8)
        return (
            cut
            if predictions.unscored is None
            else np.where(predictions.unscored[rows], self._standing_labels(rows), cut)
        )

    def _standing_labels(self, rows: Ints | slice) -> Ints:
        predictions = self.run.predictions
        if predictions.predicted is not None and predictions.unanswered is None:
            return predictions.predicted[rows]
        wrong: Ints = 1 - self.run.dataset.truth[rows]
        if predictions.predicted is None:
            return wrong
        return np.where(predictions.predicted[rows] == NO_ANSWER, wrong, predictions.predicted[rows])

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        probability = self._probability_of(row)
        return None if probability is None else abs(1 - predicted - probability)

    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        score = self.run.predictions.score
        if self.calibration_data:
            for_positive = self.calibration_data.probability[rows]
        elif score is not None:
            for_positive = sigmoid((score[rows] - self._default_threshold[0]) / (score.std() or 1))
        else:
            for_positive = self.predicted(rows).astype(float)
        return np.where(classes == 1, for_positive, 1 - for_positive)

    def _best_other_class(self) -> Ints:
        return 1 - self.run.dataset.truth

    def _score_fields(self) -> list[Field]:
        return (
            []
            if self.run.predictions.score is None
            else [number_field(_SCORE_NAMES[self.run.predictions.score_kind], self.run.predictions.score)]
        )

    def _outcome_field(self) -> Field:
        return label_field("Outcome", lambda rows: 2 * self.run.dataset.truth[rows] + self.predicted(rows), OUTCOMES)

    @property
    def starts_at_best_f1(self) -> bool:
        predictions = self.run.predictions
        is_raw = predictions.score is not None and predictions.score_kind is ScoreKind.RAW
        return is_raw and predictions.predicted is None and self.settings.threshold is None

    def _own_notes(self) -> Iterator[Note]:
        values, (negative, positive) = self.metrics, self.run.dataset.classes
        if self.binary_scores is None:
            yield undefined(["threshold", *_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc"], "the file has no scores")
        else:
            if self.run.predictions.score_kind is ScoreKind.RAW:
                yield undefined(_PROBABILITY_KEYS, "the scores are not probabilities")
            yield from self.starting_threshold_notes()
            if not self.threshold_applies:
                yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        needs_both = ("recall", "specificity", "fpr", "f1", *(_RANKING_KEYS if self.binary_scores else ()))
        if lacking := [key for key in needs_both if values[key] is None]:
            absent = negative if self.scored.counts.support[1] else positive
            yield undefined(lacking, f'no row{"" if self.scored is self else " with a score"} is truly "{absent}"')
        if values["npv"] is None:
            yield undefined(["npv"], "every row is flagged")
        if self.dates and (strays := self.date_span.stray_dates):
            message = f"{quoted(self.dates.name)} is far from all other dates in {counted(strays, 'row')}"
            yield Note(
                "stray-dates", f"{message}. The alerts are spread over the {counted(self.days, 'day')} of the rest."
            )
        yield from self._count_notes()
