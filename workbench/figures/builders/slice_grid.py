"""One metric by the values of two columns, as a heatmap."""

from collections.abc import Collection
from itertools import product

import numpy as np

from workbench.core.errors import InputError
from workbench.evaluation.filtering.syntax import And, Filter, conjuncts
from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.selection import Where
from workbench.evaluation.slicing.slices import AUTOMATIC_BINS, Binning, holds_whole_numbers, slice_filters, slice_label
from workbench.evaluation.study import Study
from workbench.figures.builders.slices import sliced, sliced_metrics
from workbench.figures.descriptions.chart import Axis, Chart, Columns, Empty, Heat, Mark, Readout, Texts
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import metric_name, threshold_words
from workbench.metrics.registry import METRICS, Better, Metric
from workbench.metrics.support import THIN
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted, joined

_MOST_SLICES = 12  # of each column, so that the months of a year fit


def grid_columns(result: Result, view: View) -> tuple[str | None, str | None]:
    first = sliced(result, view)[0]
    others = (name for name in result.items.slicing_columns if name != first)
    return first, view.slicing.by_second or next(others, None)


def slice_grid(study: Study, view: View, progress: Progress) -> Chart | Empty:
    result = study.result
    first, second = grid_columns(result, view)
    keys = [
        key
        for key in (sliced(result, view)[1], *sliced_metrics(result, first))
        if key and key not in result.columns.metrics_lacking(second or "")
    ]
    if first is None or second is None or second == first or not keys:
        return Empty("The heatmap needs two different columns that describe the rows.")
    try:
        (across, left_out), (up, more_left_out) = (
            _largest(result, first, view.slicing.binning),
            _largest(result, second, AUTOMATIC_BINS),
        )
    except InputError as error:
        return Empty(str(error))
    key, shape = keys[0], (len(up), len(across))
    metric, values, sizes, is_thin = METRICS[key], np.full(shape, np.nan), np.zeros(shape, int), np.ones(shape, bool)
    filters = {}
    for (y, above), (x, beside) in product(enumerate(up.values()), enumerate(across.values())):
        progress("Slicing", (y * len(across) + x) / values.size)
        filters[y, x] = condition = And((*conjuncts(beside), *conjuncts(above)))
        sizes[y, x] = result.items.extent_of(condition.mask(result.columns.passes))
        if sizes[y, x] and (part := result.under(condition)) and (value := part.metrics[key]) is not None:
            values[y, x], is_thin[y, x] = value, part.uncertainty.support(key).is_thin
    if not (known := ~np.isnan(values)).any():
        return Empty(f"{metric.name} is defined in no cell. Choose another metric or other columns.")
    supported, overall = known & ~is_thin, result.metrics[key]
    heat = _heat(metric, values, is_thin, overall)
    write, marks = (
        metric.column_format(values[known].tolist()),
        list[Mark]([Heat("heat", heat, (), (0, shape[1], 0, shape[0]))]),
    )
    for name, ink, cells in (("values", Ink.TEXT, supported), ("thin", Ink.MUTED, known & is_thin)):
        ys, xs = np.nonzero(cells)
        marks.append(Texts(name, xs + 0.5, ys + 0.5, tuple(map(write, values[cells].tolist())), ink, is_centred=True))

    def cell_at(x: float, y: float) -> tuple[int, int]:
        return min(max(int(y), 0), shape[0] - 1), min(max(int(x), 0), shape[1] - 1)

    def read(x: float, y: float) -> Readout:
        at = cell_at(x, y)
        value = write(float(values[at]) if known[at] else None)
        return Readout(at[1] + 0.5, at[0] + 0.85, f"{filters[at].text}\nCount {sizes[at]:,} · {metric.name} {value}")

    def table() -> Columns:
        names = {first: np.tile(list(across), shape[0]), second: np.repeat(list(up), shape[1])}
        return names | {"count": sizes.ravel(), key: values.ravel()}

    cut = f" · {counted(left_out + more_left_out, 'smaller slice')} left out" if left_out + more_left_out else ""
    return Chart(
        f"{metric_name(result, key)} by {first} and {second}",
        _axis(first, across),
        _axis(second, up),
        tuple(marks),
        caption=joined(
            f"Red: worse than the overall {metric.format(overall)} · grey: support under {THIN}{cut}",
            threshold_words(result) if needs_threshold(result, key) else "",
        ),
        read=read,
        pick_cell=lambda x, y: Where(filters[cell_at(x, y)].text),
        table=table,
        has_grid=False,
    )


def _heat(metric: Metric, values: Floats, is_thin: Bools, overall: float | None) -> Ints:
    """Returns each cell's percentage of the way from the overall value to the worst, or -1 for no colour."""

    def badness(own: Floats) -> Floats:
        return {Better.HIGHER: -own, Better.NEAR_ZERO: np.abs(own)}.get(metric.better, own)

    excess = np.nan_to_num(badness(values) - badness(np.array(overall, dtype=float))).clip(0)
    # A cell with little support may be bad by chance, so it gets half the colour.
    return np.where(excess > 0, np.where(is_thin, 50, 100) * excess / (excess.max() or 1), -1).astype(int)


def _axis(column: str, names: Collection[str]) -> Axis:
    return Axis(column, (0, len(names)), ticks=tuple((at + 0.5, name) for at, name in enumerate(names)))


def _largest(result: Result, column: str, binning: Binning) -> tuple[dict[str, Filter], int]:
    """Returns the filters of the column's largest slices in their order, and how many others there are."""
    is_whole = holds_whole_numbers(result.columns.feature(column))
    filters = {
        slice_label(name, own, is_whole=is_whole): own for name, own in slice_filters(result, column, binning).items()
    }
    sizes = {
        name: size
        for name, each in filters.items()
        if (size := result.items.extent_of(each.mask(result.columns.passes)))
    }
    kept = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_SLICES]
    return {name: each for name, each in filters.items() if name in kept}, len(sizes) - len(kept)
