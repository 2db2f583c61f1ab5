"""The confusion matrix in the order that reads best, and its largest confusions as a list."""

import re

import numpy as np

from workbench.evaluation.results.class_data import Confusion
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Cell
from workbench.evaluation.truth_words import truth_name
from workbench.figures.choices import MatrixOrder
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.matrix import MOST_CLASSES_DRAWN, READABLE_CLASSES, Heatmap
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import operating_words
from workbench.utils.arrays import Ints, ratio
from workbench.utils.caching import stage
from workbench.utils.numbers import format_count
from workbench.utils.text import counted, joined, quoted

_PAIRS_LISTED = 200


def confusion_heatmap(result: Result, view: View) -> Heatmap:
    assert result.classes
    confusion = result.classes.confusion
    classes = len(confusion.names) - confusion.has_background
    focus = result.classes.focus if len(confusion.names) > 2 else None
    by_errors = _most_errors_first(result) if classes > 2 else np.arange(classes)
    if focus is not None:
        by_errors = _nearest_first(confusion, focus, by_errors)
    order = _order(result, view.matrix.matrix_order, by_errors) if classes > 2 else np.arange(classes)
    is_two_sided = bool(result.classes.positive_choices) or list(confusion.names) != list(result.classes.names)
    truth = truth_name(result.run)
    return Heatmap(
        "Confusion matrix",
        operating_words(result),
        confusion,
        np.append(order, np.arange(classes, len(confusion.names))),
        by_errors,
        view.matrix.normalize,
        view.selection if isinstance(view.selection, Cell) else None,
        focus,
        hides_diagonal=view.matrix.hides_diagonal and len(confusion.names) > 2,
        is_weighted=result.items.is_weighted,
        has_positive_class=classes == 2 and not confusion.has_background and is_two_sided,
        is_of_objects=result.objects is not None,
        row_axis=f"Truth: {truth}" if truth else "Truth",
    )


def _order(result: Result, wanted: MatrixOrder, by_errors: Ints) -> Ints:
    """Returns the classes, without the background, in that order."""
    assert result.classes
    match wanted:
        case MatrixOrder.CLUSTER:
            return _cluster_order(result)
        case MatrixOrder.NAME:
            return _name_order(result)
        case MatrixOrder.SIZE:
            return np.argsort(-result.classes.confusion.row_totals[: len(by_errors)], kind="stable")
    return by_errors if len(result.classes.confusion.names) > READABLE_CLASSES else np.arange(len(by_errors))


def confused_pairs(result: Result, view: View) -> Estimates | Empty:
    assert result.classes
    worst, names = result.classes.confusion.confusions, result.classes.confusion.names
    focus = result.classes.focus
    own = slice(None) if focus is None else (worst.truth == focus) | (worst.predicted == focus)
    truth, predicted, times = worst.truth[own], worst.predicted[own], worst.count[own]
    if not len(times):
        return Empty("No class is mistaken for another." if focus is None else "This class is in no confusion.")
    shares = times / result.classes.confusion.row_totals[truth]
    rows = tuple(
        Estimate(
            f"{names[row]} → {names[column]}",
            ((format_count(count), count), (f"{share:.1%}", share)),
            count,
            ink=Ink.BAD,
            selection=result.classes.confusion.cell(row, column),
        )
        for row, column, count, share in zip(
            *(each[:_PAIRS_LISTED].tolist() for each in (truth, predicted, times, shares)), strict=True
        )
    )
    table = {key: np.array(names, dtype=object)[side] for key, side in (("truth", truth), ("predicted", predicted))}
    return Estimates(
        "Top confusions",
        joined(
            result.classes.focus_class and f"Class {quoted(result.classes.focus_class)}",
            counted(len(times), "pair"),
            "the commonest first" if len(rows) < len(times) else "",
            operating_words(result),
        ),
        ("Truth → predicted", "Weighted count" if result.items.is_weighted else "Count", "Share of class"),
        rows,
        "Count",
        table | {"count": times, "share_of_truth": shares},
        as_bars=True,
    )


@stage(entries=1)
def _name_order(result: Result) -> Ints:
    """Numbers within names count as numbers."""
    assert result.classes
    confusion = result.classes.confusion
    names = confusion.names[: len(confusion.names) - confusion.has_background]
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
    return np.array(sorted(range(len(names)), key=keys.__getitem__))


@stage(entries=1)
def _cluster_order(result: Result) -> Ints:
    """Classes that are mistaken for one another stand together. The first order is kept, so that a drag moves none."""
    assert result.classes
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    confusion = result.classes.confusion
    classes = len(confusion.names) - confusion.has_background
    clustered = np.sort(_most_errors_first(result)[:MOST_CLASSES_DRAWN])
    shares = confusion.cells.dense(clustered)
    shares = ratio(shares, shares.sum(axis=1, keepdims=True))
    order = clustered[leaves_list(linkage(squareform(2 - shares - shares.T, checks=False), "average"))[::-1]]
    return np.append(order, np.setdiff1d(np.arange(classes), clustered))


def _nearest_first(confusion: Confusion, focus: int, by_errors: Ints) -> Ints:
    """Returns the class in view, then those that it is most confused with, and then the rest as they were."""
    cells, pull = confusion.cells, np.zeros(len(confusion.names))
    for own, other in ((cells.truth, cells.predicted), (cells.predicted, cells.truth)):
        pull[other[own == focus]] += cells.count[own == focus]
    pull[focus] = np.inf
    return by_errors[np.argsort(-pull[by_errors], kind="stable")]


@stage(entries=1)
def _most_errors_first(result: Result) -> Ints:
    """A class's errors are its misses and its false positives. The first order is kept, so that a drag moves none."""
    assert result.classes
    confusion = result.classes.confusion
    counts, classes = confusion.class_counts, len(confusion.names) - confusion.has_background
    errors = counts.support + counts.predicted - 2 * counts.tp
    return np.lexsort((-counts.support[:classes], -errors[:classes]))
