"""Two classes."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.result import RECALIBRATION_KEYS, ClassifierResult
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import undefined
from workbench.metrics.confusion import binary_metrics
from workbench.metrics.registry import Values
from workbench.tasks.binary.calibration import BinaryCalibration
from workbench.tasks.binary.classes import BinaryClasses
from workbench.tasks.binary.review import BinaryReview
from workbench.tasks.binary.rows import BinaryRows
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.tasks.binary.uncertainty import BinaryUncertainty
from workbench.utils.text import counted, quoted

RARE = 0.05  # of the rows

_RANKING_KEYS = ("roc_auc", "average_precision")
_RATIO_KEYS = ("lr_positive", "lr_negative")
_PROBABILITY_KEYS = ("log_loss", "brier", "ece")
_ORDER = (
    *("threshold", "tp", "fp", "fn", "tn", "flagged", "accuracy", "baseline_accuracy", "balanced_accuracy"),
    *("precision", "recall", "specificity", "fpr", "npv", "f1", "mcc", "kappa", *_RATIO_KEYS, "net_benefit"),
    *(*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc"),
)


class BinaryResult(ClassifierResult):
    task = Task.BINARY.value
    score_keys = (*_RANKING_KEYS, *_PROBABILITY_KEYS, "aurc")
    run: BinaryRun
    items = PartOf(BinaryRows)
    classes = PartOf(BinaryClasses)
    thresholding = PartOf(BinaryThresholding)
    calibration = PartOf(BinaryCalibration)
    review = PartOf(BinaryReview)

    def _metrics(self) -> Values:
        scored = self.scored
        values = binary_metrics(self.classes.confusion.counts) | scored.calibration.metrics_at(self.settings.bins)
        if binary_scores := scored.thresholding.binary_scores:
            values |= {
                "roc_auc": binary_scores.scores.roc_auc,
                "average_precision": binary_scores.scores.average_precision,
            }
        values["flagged"] = (values["flagged"] or 0) - self.thresholding.silent_false_positives
        values |= self.thresholding.diagnostic_metrics(self.classes.confusion.counts)
        values["threshold"] = self.thresholding.threshold if self.thresholding.applies else None
        ordered = {key: (values | scored._abstaining_metrics).get(key) for key in _ORDER}
        return (
            ordered | {"flagged_per_day": (values["flagged"] or 0) / self.columns.days}
            if self.columns.days
            else ordered
        )

    @property
    def headline(self) -> tuple[str, ...]:
        keys = self._headline_rates
        if self.run.recalibration:
            keys = (*RECALIBRATION_KEYS, keys[0], "precision", "recall")
        return ("cost", *keys[:-1]) if self.settings.costs else keys

    @property
    def _headline_rates(self) -> tuple[str, ...]:
        if self.classes.positive_share < RARE:
            first, last = (
                ("average_precision", "roc_auc")
                if self.thresholding.binary_scores
                else ("balanced_accuracy", "specificity")
            )
            return (first, "precision", "recall", "f1", "mcc", last)
        return (
            *(_RANKING_KEYS if self.thresholding.binary_scores else ("balanced_accuracy", "mcc")),
            "accuracy",
            "precision",
            "recall",
            "f1",
        )

    @property
    def uncertainty(self) -> BinaryUncertainty:
        return BinaryUncertainty(self)

    def _own_notes(self) -> Iterator[Note]:
        values, (negative, positive) = self.metrics, self.run.dataset.classes
        if self.thresholding.binary_scores is None:
            yield undefined(
                ["threshold", *_RANKING_KEYS, "net_benefit", *_PROBABILITY_KEYS, "aurc"], "the file has no scores"
            )
        else:
            if self.run.predictions.score_kind is ScoreKind.RAW:
                yield undefined(["net_benefit", *_PROBABILITY_KEYS], "the scores are not probabilities")
            elif values["net_benefit"] is None:
                yield undefined(["net_benefit"], "it needs a threshold from 0 to under 1")
            yield from self.thresholding.starting_notes()
            if not self.thresholding.applies:
                yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        needs_both = (
            "recall",
            "specificity",
            "fpr",
            "f1",
            *(_RATIO_KEYS if None in (values["recall"], values["fpr"]) else ()),
            *(_RANKING_KEYS if self.thresholding.binary_scores else ()),
        )
        if lacking := [key for key in needs_both if values[key] is None]:
            absent = negative if self.scored.classes.counts.support[1] else positive
            yield undefined(lacking, f'no row{"" if self.scored is self else " with a score"} is truly "{absent}"')
        if values["npv"] is None:
            yield undefined(["npv"], "every row is flagged")
        for key, reason in zip(_RATIO_KEYS, ("no negative is flagged", "every negative is flagged"), strict=True):
            if values[key] is None and key not in lacking:
                yield undefined([key], reason)
        if self.columns.dates and (strays := self.columns.date_span.stray_dates):
            message = f"{quoted(self.columns.dates.name)} is far from all other dates in {counted(strays, 'row')}"
            yield Note(
                "stray-dates",
                f"{message}. The alerts are spread over the {counted(self.columns.days, 'day')} of the rest.",
            )
        yield from self._count_notes()
