"""The cells in which a table states a difference, its interval and its test."""

from collections.abc import Iterable, Sequence

from workbench.evaluation.statistics.comparison import Difference
from workbench.figures.descriptions.estimates import TableCell
from workbench.figures.descriptions.palette import Ink
from workbench.metrics.registry import Metric
from workbench.utils.numbers import format_p_value


def change_cells(metric: Metric, change: Difference, beside: Sequence[float | None]) -> tuple[TableCell, TableCell]:
    """Returns the difference, with an arrow if it is more than chance, and its interval."""
    arrow = ""
    if change.is_clear:
        arrow = "▲ " if change.size > 0 else "▼ "
    size = arrow + metric.format_change(change.size, beside), change.size
    return size, (metric.format_interval(change.interval, beside), change.interval and change.interval[0])


def change_ink(metric: Metric, change: Difference | None) -> Ink:
    """Returns green or red for a difference that is more than chance, and otherwise grey."""
    if change is None or not change.is_clear:
        return Ink.MUTED
    return Ink.GOOD if metric.improves(change.first, change.second, change.promised) else Ink.BAD


def p_heading(changes: Iterable[Difference]) -> str:
    """Returns the heading of the p-values. It names their test, if all have the same, and any adjustment."""
    changes = list(changes)
    remarks = [*_sole_test(changes), *(["Holm"] if any(change.adjusted_p_value for change in changes) else [])]
    return f"p ({', '.join(remarks)})" if remarks else "p"


def p_cell(change: Difference, among: Iterable[Difference]) -> TableCell:
    """Returns the p-value, with the name of its test unless the heading has that."""
    p_value = change.adjusted_p_value or change.p_value
    text = format_p_value(p_value, is_floor=change.p_is_floor and p_value == change.p_value)
    return text if _sole_test(among) or not change.test else f"{change.test} {text}", p_value


def _sole_test(changes: Iterable[Difference]) -> set[str]:
    tests = {change.test for change in changes if change.test}
    return tests if len(tests) == 1 else set()
