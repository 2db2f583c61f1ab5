"""The confusion matrix in the order that reads best, and its largest confusions as a list."""

import re

import numpy as np

from workbench.evaluation.results.class_data import Confusion
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Cell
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
    focus = result.classes.focus if len(confusion.names) > 2 else None
    order: Ints = np.arange(len(confusion.names))
    if len(order) > 2:
        if view.matrix.matrix_order is MatrixOrder.CLUSTER:
            order = _cluster_order(result)
        elif view.matrix.matrix_order is MatrixOrder.NAME:
            order = _name_order(result)
        elif view.matrix.matrix_order is MatrixOrder.SIZE:
            order = _reading_order(confusion, None)
        elif len(order) > READABLE_CLASSES:
            order = _worst_confusions_first(result) if focus is None else _reading_order(confusion, focus)
    selected = view.selection if isinstance(view.selection, Cell) else None
    hides = view.matrix.hides_diagonal and len(order) > 2
    return Heatmap(
        "Confusion matrix",
        operating_words(result),
        confusion,
        order,
        view.matrix.normalize,
        selected,
        focus,
        hides,
        is_weighted=result.items.is_weighted,
        has_positive_class=len(order) == 2
        and not confusion.has_background
        and (bool(result.classes.positive_choices) or list(confusion.names) != list(result.classes.names)),
    )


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
            f"the top {len(rows)} listed" if len(rows) < len(times) else "",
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
    return np.array([*sorted(range(len(names)), key=keys.__getitem__), *range(len(names), len(confusion.names))])


@stage(entries=1)
def _cluster_order(result: Result) -> Ints:
    """Classes that are mistaken for one another stand together. The first order is kept, so that a drag moves none."""
    assert result.classes
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    confusion = result.classes.confusion
    classes = len(confusion.names) - confusion.has_background
    leading = _worst_confusions_first(result)
    clustered = np.sort(leading[leading < classes][:MOST_CLASSES_DRAWN])
    shares = confusion.cells.dense(clustered)
    shares = ratio(shares, shares.sum(axis=1, keepdims=True))
    order = clustered[leaves_list(linkage(squareform(2 - shares - shares.T, checks=False), "average"))[::-1]]
    return np.append(order, np.setdiff1d(np.arange(len(confusion.names)), clustered))


def _reading_order(confusion: Confusion, focus: int | None) -> Ints:
    """By size, which no threshold changes, so that the matrix holds still during a drag."""
    cells, pull = confusion.cells, np.zeros(len(confusion.names))
    if focus is not None:
        for own, other in ((cells.truth, cells.predicted), (cells.predicted, cells.truth)):
            pull[other[own == focus]] += cells.count[own == focus]
        pull[focus] = cells.count.sum() + 1
    if confusion.has_background:
        pull[-1] = np.inf
    return np.lexsort((-confusion.row_totals, -pull))


@stage(entries=1)
def _worst_confusions_first(result: Result) -> Ints:
    """The classes of the commonest confusions lead. The first order is kept, so that a drag moves none."""
    assert result.classes
    confusion = result.classes.confusion
    classes = len(confusion.names) - confusion.has_background
    leading = np.column_stack([confusion.confusions.truth, confusion.confusions.predicted]).ravel()
    order = [*range(classes, len(confusion.names)), *leading.tolist(), *_reading_order(confusion, None).tolist()]
    return np.array(list(dict.fromkeys(order)))
