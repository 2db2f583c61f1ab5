"""Findings on classifiers."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.data.notes import Note, counted, listed
from workbench.evaluation.binary import RARE, BinaryResult
from workbench.evaluation.classifier import ClassifierResult
from workbench.evaluation.multiclass import MulticlassResult
from workbench.evaluation.multilabel import MultilabelResult
from workbench.metrics.intervals import wilson
from workbench.metrics.registry import format_count, format_rounded_down

_BAD_CALIBRATION = 0.05
_FEWEST_ROWS = 20
_LAST_DIGIT = 0.001  # of an AUC as it is shown
_PILE = 0.15  # of the rows


def binary_findings(result: BinaryResult) -> Iterator[Note]:
    values, (negative, positive) = result.metrics, result.run.classes
    if (auc := values["roc_auc"]) is not None and auc < 0.5:
        # Hanley and McNeil's spread of an AUC under no signal.
        sides = np.bincount(result.run.truth, minlength=2)
        by_luck = 2 * math.sqrt((sides.sum() + 1) / (12 * sides.prod()))
        if 0.5 - auc < max(by_luck, _LAST_DIGIT) and result.units >= _FEWEST_ROWS:
            message = (
                f"ROC AUC is {auc:.3f}, no better than guessing. "
                "It is too near 0.5 to suggest that the positive class is the wrong one."
            )
        else:
            message = (
                f"ROC AUC is {format_rounded_down(auc)}, under 0.5. "
                f'If the score rises with "{negative}", make that the positive class, and not "{positive}".'
            )
        yield Note("worse-than-chance", message, 90, "roc")
    if 0 < result.positive_share < RARE:
        advice = "Read the PR curve, not ROC" if result.contrast else "Read precision and recall, not accuracy"
        message = f'Positives are rare: {100 * result.positive_share:.2g}% are "{positive}". {advice}.'
        yield Note("rare-positives", message, 40, "pr" if result.contrast else "confusion")
    yield from _of_any_classifier(result, watched=1 if result.positive_share <= 0.5 else 0)


def multiclass_findings(result: MulticlassResult) -> Iterator[Note]:
    yield from _of_any_classifier(result, watched=None)


def multilabel_findings(result: MultilabelResult) -> Iterator[Note]:
    yield from _never_predicted(result, "summary")
    yield from _calibration(result.focused(None))


def _of_any_classifier(result: ClassifierResult, watched: int | None) -> Iterator[Note]:
    values, counts, names = result.metrics, result.counts, result.run.classes
    accuracy, baseline = values["accuracy"] or 0, values["baseline_accuracy"] or 0
    if accuracy <= baseline < 1 and not _is_set_for_recall(result):
        commonest = names[int(counts.support.argmax())]
        message = f'{accuracy:.1%} accurate, but always answering "{commonest}" gives {baseline:.1%}.'
        if watched is not None:
            found, all_ = format_count(counts.hits[watched]), format_count(counts.support[watched])
            noun = "positives" if watched else f'"{names[0]}"'
            message = f"{message[:-1]}; it finds {found} of {all_} {noun}."
        yield Note("accuracy-trap", message, 80, "confusion")
    yield from _never_predicted(result, "confusion")
    if not (twice := list(_softmax_twice(result))):
        yield from _calibration(result)
    yield from twice


def _is_set_for_recall(result: ClassifierResult) -> bool:
    """A threshold that was set to flag a rarer class more often than it occurs gives up accuracy on purpose."""
    counts = result.counts
    commonest = counts.support.argmax()
    return result.settings.threshold is not None and bool(counts.predicted[commonest] < counts.support[commonest])


def _never_predicted(result: ClassifierResult | MultilabelResult, evidence: str) -> Iterator[Note]:
    counts = result.counts
    if len(never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))):
        names, rows = (
            listed((result.run.classes[index] for index in never), 3),
            format_count(counts.support[never].sum()),
        )
        yield Note("never-predicted", f"Never predicted: {names}, though true in {rows} of the rows.", 60, evidence)


def _calibration(result: ClassifierResult | MultilabelResult) -> Iterator[Note]:
    if (bins := result.reliability()) is None or bins.error < max(_BAD_CALIBRATION, 2 * bins.error_by_chance):
        return
    worst = int(np.argmax(bins.share * np.abs(bins.stated - bins.observed)))
    yield Note(
        "badly-calibrated",
        f"The probabilities are off by {bins.error:.3f} on average. Where the model says {bins.stated[worst]:.0%}, "
        f"{bins.observed[worst]:.0%} come true ({counted(int(bins.rows[worst]), 'row')}).",
        30,
        "calibration",
    )


def _softmax_twice(result: ClassifierResult) -> Iterator[Note]:
    """Softmax of probabilities lies between 1 and e, over e + classes - 1, and piles up at those ends."""
    forecast, classes = result.forecast, len(result.run.classes)
    if forecast is None or result.units < _FEWEST_ROWS:
        return
    low, high = result.shared("extremes", None, lambda: (forecast.probability.min(), forecast.probability.max()))
    ceiling, reach = math.e / (math.e + classes - 1), max(high, 1 - low) if classes == 2 else high
    if not 0.97 * ceiling <= reach <= ceiling + 0.001:
        return
    # A modest model can top out there too, but with few rows, which are right no more often than it says.
    is_flipped = (forecast.probability < 0.5) & (classes == 2)
    near = np.where(is_flipped, 1 - forecast.probability, forecast.probability) >= 0.95 * ceiling
    right, _ = wilson(np.count_nonzero((forecast.outcome != is_flipped)[near]), np.count_nonzero(near))
    if near.mean() >= _PILE or right > ceiling:
        message = f"No probability passes {reach:.3f}, and softmax applied twice gives at most {ceiling:.3f}."
        yield Note(
            "softmax-twice", f"{message} Check whether the model's output was a probability already.", 70, "calibration"
        )
