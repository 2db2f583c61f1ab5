"""The findings that classifiers share."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.core.notes import Note
from workbench.evaluation.classifiers.result import ClassifierResult
from workbench.evaluation.findings.data_checks import ROWS_TOO_MANY_FOR_LUCK, too_perfect
from workbench.evaluation.results.result import Result
from workbench.figures.wording import count_text
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.intervals import wilson
from workbench.metrics.support import THIN
from workbench.utils.numbers import format_count
from workbench.utils.text import counted, listed, quoted

_BAD_CALIBRATION = 0.05
FEWEST_ROWS = 20
_FEWEST_MOVED = 3  # rows of a class
_PILE = 0.15  # of the rows


def classifier_findings(result: ClassifierResult, watched: int | None = None) -> Iterator[Note]:
    values, counts, names = result.metrics, result.classes.counts, result.run.dataset.classes
    accuracy, baseline = values["accuracy"] or 0, values["baseline_accuracy"] or 0
    if accuracy <= baseline < 1 and not _is_set_for_recall(result):
        commonest = names[int(counts.support.argmax())]
        message = f'{accuracy:.1%} accurate, but always answering "{commonest}" gives {baseline:.1%}.'
        if watched is not None:
            found, all_ = format_count(counts.tp[watched]), format_count(counts.support[watched])
            noun = "positives" if watched else f'"{names[0]}"'
            noun += " (weighted)" if result.items.is_weighted else ""
            message = f"{message[:-1]}; it finds {found} of {all_} {noun}."
        yield Note("accuracy-trap", message, 80, "confusion")
    yield from never_predicted(result, counts, names, "confusion")
    if not (twice := list(_softmax_twice(result))):
        yield from badly_calibrated(result)
    yield from twice
    yield from _classes_in_another_order(result)
    yield from _too_perfect(result)


def _classes_in_another_order(result: ClassifierResult) -> Iterator[Note]:
    """Some classes must each be mostly predicted as another of them, in a cycle. The binary task has its own check."""
    cells, counts, names = result.classes.confusion.cells, result.classes.counts, result.classes.names
    if len(names) < 3 and result.thresholding.binary_scores:
        return
    # The class that over half of each class's rows are taken for, and how many those are.
    is_most = (2 * cells.count > counts.support[cells.truth]) & (cells.predicted < len(names))
    usual, taken = np.arange(len(names)), np.zeros(len(names))
    usual[cells.truth[is_most]], taken[cells.truth[is_most]] = cells.predicted[is_most], cells.count[is_most]
    rows = np.bincount(result.run.dataset.truth, minlength=len(names))
    moved = (usual != np.arange(len(names))) & (rows >= _FEWEST_MOVED)
    while (kept := moved & moved[usual] & np.isin(np.arange(len(names)), usual[moved])).sum() < moved.sum():
        moved = kept
    classes = np.flatnonzero(moved)
    gained, standing = taken[classes].sum(), counts.tp[classes].sum()
    if rows[classes].sum() >= FEWEST_ROWS and gained > 3 * standing:
        pairs = ", ".join(f"{quoted(names[each])} as {quoted(names[usual[each]])}" for each in classes[:3].tolist())
        more = f", and {len(classes) - 3:,} more" if len(classes) > 3 else ""
        now, then = (counts.tp.sum() + np.array([0, gained - standing])) / counts.support.sum()
        message = (
            f"The classes may be in another order than the truth's: it mostly predicts {pairs}{more}. "
            f"Reordered, accuracy would be {then:.1%} and not {now:.1%}."
        )
        yield Note("class-order", message, 92, "confusion")


def _too_perfect(result: ClassifierResult) -> Iterator[Note]:
    rows = np.bincount(result.run.dataset.truth)
    if rows.sum() < ROWS_TOO_MANY_FOR_LUCK or rows.sum() - rows.max() < THIN:
        return
    if result.metrics["accuracy"] == 1:
        yield too_perfect(f"All {rows.sum():,} rows are right", "confusion")
    elif (result.metrics.get("roc_auc") or 0) >= 1 - 1e-12 and result.scored.units >= ROWS_TOO_MANY_FOR_LUCK:
        yield too_perfect(f"Every positive scores above every negative, on {result.scored.units:,} rows", "roc")


def _is_set_for_recall(result: ClassifierResult) -> bool:
    """A threshold that was set to flag a rarer class more often than it occurs gives up accuracy on purpose."""
    counts = result.classes.counts
    commonest = counts.support.argmax()
    return result.settings.threshold is not None and bool(counts.predicted[commonest] < counts.support[commonest])


def never_predicted(result: Result, counts: ClassCounts, classes: Sequence[str], evidence: str) -> Iterator[Note]:
    if len(never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))):
        names, rows = (
            listed((classes[index] for index in never.tolist()), 3),
            count_text(result, counts.support[never].sum()),
        )
        yield Note("never-predicted", f"Never predicted: {names}, though true in {rows} of the rows.", 60, evidence)


def badly_calibrated(result: Result) -> Iterator[Note]:
    assert result.calibration
    if (bins := result.calibration.reliability()) is None or bins.error < max(
        _BAD_CALIBRATION, 2 * bins.error_by_chance
    ):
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
    calibration_data, classes = result.calibration.data, len(result.run.dataset.classes)
    if calibration_data is None or result.units < FEWEST_ROWS:
        return
    low, high = calibration_data.span
    ceiling, reach = math.e / (math.e + classes - 1), max(high, 1 - low) if classes == 2 else high
    if not 0.97 * ceiling <= reach <= ceiling + 0.001:
        return
    # A modest model can top out there too, but with few rows, which are right no more often than it says.
    is_flipped = (calibration_data.probability < 0.5) & (classes == 2)
    near = np.where(is_flipped, 1 - calibration_data.probability, calibration_data.probability) >= 0.95 * ceiling
    right, _ = wilson(np.count_nonzero((calibration_data.outcome != is_flipped)[near]), np.count_nonzero(near))
    if near.mean() >= _PILE or right > ceiling:
        message = f"No probability passes {reach:.3f}, and softmax applied twice gives at most {ceiling:.3f}."
        yield Note(
            "softmax-twice", f"{message} Check whether the model's output was a probability already.", 70, "calibration"
        )
