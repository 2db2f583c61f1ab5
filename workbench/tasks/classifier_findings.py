"""The findings that classifiers share."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.core.notes import Note
from workbench.core.remedies import remedy
from workbench.evaluation.classifiers.result import ClassifierResult
from workbench.evaluation.findings.data_checks import ROWS_TOO_MANY_FOR_LUCK, too_perfect
from workbench.evaluation.findings.finding import NO_SKILL, SET_UP_WRONGLY, Finding
from workbench.evaluation.recalibrating import RECALIBRATE, can_be_recalibrated
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.selection import Bin, Cell, OfClass
from workbench.evaluation.truth_words import positives_words
from workbench.figures.wording import count_text
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.intervals import wilson
from workbench.metrics.support import THIN
from workbench.utils.numbers import format_count, format_share, format_shares
from workbench.utils.text import counted, listed, quoted

_BAD_CALIBRATION = 0.05
_ONE_SIDED = 0.7  # of the calibration error
FEWEST_ROWS = 20
_FEWEST_MOVED = 3  # rows of a class
_PILE = 0.15  # of the rows


def classifier_findings(result: ClassifierResult, watched: int | None = None) -> Iterator[Note]:
    counts, names = result.classes.counts, result.run.dataset.classes
    yield from _accuracy_trap(result, watched)
    yield from never_predicted(result, counts, names, "confusion")
    if not (twice := list(_softmax_twice(result))):
        yield from badly_calibrated(result)
    yield from twice
    yield from _classes_in_another_order(result)
    yield from _too_perfect(result)


def _accuracy_trap(result: ClassifierResult, watched: int | None) -> Iterator[Finding]:
    """The `watched` class is the rarer of two."""
    values, counts, names = result.metrics, result.classes.counts, result.run.dataset.classes
    accuracy, baseline = values["accuracy"] or 0, values["baseline_accuracy"] or 0
    if not accuracy <= baseline < 1 or _is_set_for_recall(result):
        return
    own, trivial = format_shares(accuracy, baseline)
    title = f"Always answering {quoted(names[int(counts.support.argmax())])} would be as accurate"
    message, examples = f"It gets {own} of the rows right, and that answer would get {trivial}.", None
    if watched is not None:
        found, flagged, true = (each[watched] for each in (counts.tp, counts.predicted, counts.support))
        noun, rare, common = positives_words(result.run, names[watched]), names[watched], names[1 - watched]
        rival = f"It gets {own} of the rows right, and always answering {quoted(common)} would get {trivial}."
        if flagged > true:
            title, examples = (
                f"{format_share(1 - found / flagged)} of what it flags is a false alarm",
                Cell(common, rare),
            )
            message = f"Only {format_count(found)} of {count_text(result, flagged)} are {noun}. {rival}"
        else:
            title, examples = f"It misses {format_share(1 - found / true)} of the {noun}", Cell(rare, common)
            title += " at this threshold" if result.thresholding.applies else ""
            message = f"It finds {format_count(found)} of {count_text(result, true)}. {rival}"
    # A model that tells the classes apart, and only flags too many, has less to mend than one that cannot.
    chance = 1 / np.count_nonzero(counts.support)
    cost = min((1 - (values["balanced_accuracy"] or 0)) / (1 - chance), NO_SKILL)
    yield Finding("accuracy-trap", message, title=title, cost=cost, figure="confusion", selection=examples)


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
        yield Finding(
            "class-order",
            title="The classes may be in another order than the truth's",
            message=f"It mostly predicts {pairs}{more}. Reordered, accuracy would be {then:.1%} and not {now:.1%}.",
            cost=SET_UP_WRONGLY,
            figure="confusion",
        )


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


def never_predicted(result: Result, counts: ClassCounts, classes: Sequence[str], figure: str) -> Iterator[Finding]:
    if not len(never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))):
        return
    missed, largest = counts.support[never].sum(), int(never[counts.support[never].argmax()])
    yield Finding(
        "never-predicted",
        title=f"It never predicts {listed((classes[index] for index in never.tolist()), 3)}",
        message=f"Yet that is the truth in {count_text(result, missed)} of the rows.",
        cost=float(missed / (counts.support - counts.tp).sum()),
        figure=figure,
        selection=Cell(classes[largest], classes[1 - largest])
        if positive_choices(result)
        else OfClass(classes[largest]),
    )


def badly_calibrated(result: Result) -> Iterator[Finding]:
    assert result.calibration
    # Rows of one class, as a filter on the truth leaves, say nothing of how often a probability comes true.
    has_one_class = result.classes is not None and np.count_nonzero(result.classes.support) < 2
    if has_one_class or (bins := result.calibration.reliability()) is None:
        return
    stated, observed = float(bins.share @ bins.stated), float(bins.share @ bins.observed)
    # Where the event is rare, being off by its whole rate is bad however small that is.
    if not bins.error or bins.error < max(min(_BAD_CALIBRATION, observed), 2 * bins.error_by_chance):
        return
    gaps = bins.stated - bins.observed
    worst = int(np.argmax(bins.share * np.square(gaps)))
    if abs(stated - observed) > _ONE_SIDED * bins.error:
        title = f"Its probabilities are too {'high' if stated > observed else 'low'}"
        message = "They are {} on average, and {} come true.".format(*format_shares(stated, observed))
    else:
        said, true = format_shares(bins.stated[worst], bins.observed[worst])
        title = "Its probabilities cannot be taken at face value"
        message = f"Where it says {said}, {true} come true ({counted(int(bins.rows[worst]), 'row')})."
    # Of the Brier score, the part that recalibrating would remove.
    mendable, inherent = bins.share @ np.square(gaps), bins.share @ (bins.observed * (1 - bins.observed))
    yield Finding(
        "badly-calibrated",
        message,
        title=title,
        cost=float(mendable / (mendable + inherent)),
        figure="calibration",
        selection=Bin(*bins.edges[worst : worst + 2].tolist()),
        remedies=(remedy("With a validation split, ", RECALIBRATE, " mends that."),)
        if can_be_recalibrated(result)
        else (),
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
        message = f"No probability passes {reach:.3f}, and twice over it gives at most {ceiling:.3f}."
        yield Finding(
            "softmax-twice",
            title="Softmax may have been applied twice",
            message=f"{message} Check whether the model's output was a probability already.",
            cost=SET_UP_WRONGLY,
            figure="calibration",
        )
