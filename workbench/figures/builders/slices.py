"""One metric by the values of one column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from workbench.core.errors import InputError
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.selection import Where
from workbench.evaluation.slicing.gaps import Gaps, subgroup_gaps
from workbench.evaluation.slicing.slices import Slice, is_fold, mean_and_sd, slices
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.study import Study
from workbench.figures.builders.change_cells import change_cells, p_cell, p_heading
from workbench.figures.builders.overlay import model_ink, with_baseline
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import (
    BLANK,
    OUTLINES,
    Estimate,
    Estimates,
    TableCell,
    interval_columns,
    marks_key,
    support_heading,
    thin_key,
)
from workbench.figures.view import View
from workbench.figures.wording import change_words, metric_name, metric_text, thresholds_words, tile_name
from workbench.metrics.registry import METRICS
from workbench.metrics.support import Support, smaller
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import headings_of, joined, plural, quoted

_MOST_MODELS = 8


def column_choices(result: Result) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (*result.items.slicing_columns, *result.columns.inputs, *result.columns.offered)))
    )


def sliced(result: Result, view: View) -> tuple[str | None, str | None]:
    """Returns the column and the metric. A metric at another cut-off stands for itself at this one.

    A regression starts on MAE, since a narrow slice has a low R² however good the model is. A detector starts on
    recall, since AP runs high on a small slice.
    """
    column = view.slicing.by or next(iter(result.items.slicing_columns), None)
    keys, stem = (
        sliced_metrics(result, column),
        (view.slicing.metric or ("recall" if result.objects else "mae")).partition("@")[0],
    )
    key = next((key for key in keys if key.partition("@")[0] == stem), None)
    return column, key or next(iter(keys), None)


def sliced_metrics(result: Result, column: str | None) -> list[str]:
    return [key for key in quality_keys(result) if key not in result.columns.metrics_lacking(column or "")]


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: Sequence[TableCell]

    @classmethod
    def of(cls, heading: str, values: Sequence[Any], write: Callable[[Any], str]) -> "_Column":
        """An interval sorts by its lower end."""
        return cls(heading, [(write(value), value[0] if isinstance(value, tuple) else value) for value in values])


@dataclass(frozen=True, eq=False)
class _Sliced:
    """One metric of every model, in each slice of the run in view."""

    study: Study
    column: str
    key: str
    slices: Sequence[Slice]
    values: dict[str, list[float | None]]  # by run, with that in view first
    supports: list[Support]  # the smallest among the models
    gaps: Gaps | None = None  # of the run in view

    @property
    def own(self) -> list[float | None]:
        return self.values[self.study.result.run.name]

    @property
    def baseline(self) -> Result | None:
        """It is None too if the baseline lacks the column."""
        baseline = self.study.result.baseline
        return baseline if baseline and baseline.run.name in self.values else None

    @property
    def others(self) -> list[Result]:
        """The other models that are drawn, which always include the baseline."""
        having = [other for other in self.study.others if other.run.name in self.values]
        return with_baseline(self.study.result, having, len(OUTLINES))

    @property
    def changes(self) -> list[float | None]:
        changed = self.study.compared
        assert changed
        assert changed.baseline
        pairs = zip(self.values[changed.baseline.run.name], self.values[changed.run.name], strict=True)
        return [None if before is None or after is None else after - before for before, after in pairs]


def slices_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    result = study.result
    column, key = sliced(result, view)
    if column is None:
        return Empty("No column describes the rows. Choose one to slice by, or add some, such as a region or a date.")
    if key is None:
        return Empty("No metric is defined, so there is none to slice. The notes say why.")
    try:
        found = slices(result, column, progress, key if with_intervals else None, view.slicing.binning)
    except InputError as error:
        return Empty(str(error))
    table = _with_other_models(study, result.columns.feature(column).name, key, found, progress)
    table = replace(table, gaps=subgroup_gaps(result, column, key, found, view.slicing.binning))
    more = [other for other in view.slicing.more_metrics if other != key and other in result.metrics]
    columns = [*_size_columns(table), *_value_columns(table), *(_metric_column(table, other) for other in more)]
    # The slices' costs add up to the whole, which is therefore no yardstick for them.
    overall = None if key == "cost" else result.metrics[key]
    rings = marks_key(result.run.model, [other.run.model for other in table.others])
    name = metric_name(result, key)
    return Estimates(
        f"{name} by {table.column}",
        _caption(table, more),
        (table.column, *(own.heading for own in columns)),
        tuple(_row(table, columns, at) for at in range(len(found))),
        name,
        _data(table),
        overall,
        key=joined(rings, "" if overall is None else "the line marks the overall value"),
        is_in_percent=METRICS[key].is_in_percent,
    )


def _with_other_models(study: Study, column: str, key: str, found: Sequence[Slice], progress: Progress) -> _Sliced:
    result = study.result
    values = {result.run.name: [part.metrics[key] for part in found]}
    supports = [part.supports[key] for part in found]
    others = [other for other in study.others if column in other.columns.offered]
    for other in with_baseline(result, others, _MOST_MODELS):
        theirs = _values_of(other, column, found, key, progress)
        values[other.run.name] = [value for value, _ in theirs]
        supports = [smaller(own, support) for own, (_, support) in zip(supports, theirs, strict=True)]
    return _Sliced(study, column, key, found, values, supports)


def _size_columns(table: _Sliced) -> Iterator[_Column]:
    result, sizes = table.study.result, [part.size for part in table.slices]
    yield _Column.of("Objects" if result.objects else plural(result.unit_noun).capitalize(), sizes, format_count)
    counts = [support.count for support in table.supports]
    if counts != sizes and any(support.is_thin for support in table.supports):
        yield _Column.of(support_heading(table.supports), counts, format_count)


def _value_columns(table: _Sliced) -> Iterator[_Column]:
    metric, models = METRICS[table.key], {result.run.name: result.run.model for result in table.study.results}
    write = metric.column_format([value for values in table.values.values() for value in values])
    headings = headings_of([models[name] for name in table.values]) if len(table.values) > 1 else [metric.tile_name]
    yield _Column.of(headings[0], table.own, write)
    if any(part.interval for part in table.slices):
        yield _Column.of("95% interval", [part.interval for part in table.slices], metric.format_interval)
    if table.gaps:
        yield from _gap_columns(table, table.gaps)
    for heading, (name, values) in list(zip(headings, table.values.items(), strict=True))[1:]:
        yield _Column.of(heading, values, write)
        if table.baseline and name == table.baseline.run.name:
            yield _Column.of(
                "Change",
                table.changes,
                lambda change: "" if change is None else metric.format_change(change, table.own),
            )


def _gap_columns(table: _Sliced, gaps: Gaps) -> Iterator[_Column]:
    tested, sizes, tests = gaps.by_slice.values(), list[TableCell](), list[TableCell]()
    for part in table.slices:
        if gap := gaps.by_slice.get(part.name):
            (size, _), (interval, _) = change_cells(METRICS[table.key], gap, table.own)
            sizes.append((f"{size} ({interval})", gap.size))
        else:
            sizes.append(("reference", 0) if part is gaps.reference else BLANK)
        tests.append(p_cell(gap, tested) if gap else BLANK)
    yield _Column("Gap (95% interval)", sizes)
    yield _Column(p_heading(tested), tests)


def _metric_column(table: _Sliced, key: str) -> _Column:
    values = [part.metrics[key] for part in table.slices]
    return _Column.of(tile_name(table.study.result, key), values, METRICS[key].column_format(values))


def _row(table: _Sliced, columns: Sequence[_Column], at: int) -> Estimate:
    study, part, support = table.study, table.slices[at], table.supports[at]
    return Estimate(
        part.label,
        tuple(column.cells[at] for column in columns),
        table.own[at],
        part.interval,
        model_ink(study, study.result),
        Where(part.where),
        is_faint=support.is_thin,
        meaning=f"{part.where}\n{support.words}",
        others=tuple((table.values[other.run.name][at], model_ink(study, other)) for other in table.others),
    )


def _caption(table: _Sliced, more_keys: Sequence[str]) -> str:
    result, metric, changed = table.study.result, METRICS[table.key], table.study.compared
    overall = f"{metric_name(result, table.key)} {metric_text(result, table.key)}"
    if is_fold(result, table.column) and (spread := mean_and_sd(list(table.slices)).get(table.key)):
        overall += f" pooled · mean ± sd {' ± '.join(map(metric.format, spread))}"
    else:
        overall += " overall"
    has_threshold = any(needs_threshold(result, key) for key in (table.key, *more_keys))
    return joined(
        overall,
        f"Gap is each slice − {quoted(table.gaps.reference.label)}" if table.gaps else "",
        change_words(changed) if changed and table.baseline else "",
        thresholds_words([result, *filter(None, [table.baseline])]) if has_threshold else "",
        thin_key(table.supports),
    )


def _data(table: _Sliced) -> Columns:
    found, key = table.slices, table.key
    data: Columns = {table.column: [part.label for part in found], "count": [part.size for part in found]}
    data |= {other: [part.metrics[other] for part in found] for other in table.study.result.metrics}
    data |= interval_columns(key, [part.interval for part in found])
    data[f"{key}_support"] = [part.supports[key].count for part in found]
    if table.gaps:
        gaps = [table.gaps.by_slice.get(part.name) for part in found]
        data["gap"] = [gap and gap.size for gap in gaps]
        data |= interval_columns("gap", [gap.interval if gap else None for gap in gaps])
        data |= {name: [gap and getattr(gap, name) for gap in gaps] for name in ("p_value", "adjusted_p_value", "test")}
    for name, values in list(table.values.items())[1:]:
        data[f"{key} of {name}"] = values
    if table.baseline and table.study.compared:
        data[f"difference of {table.study.compared.run.name}"] = table.changes
    return data


def _values_of(
    result: Result, column: str, found: Sequence[Slice], key: str, progress: Progress
) -> list[tuple[float | None, Support | None]]:
    """Returns another model's metric, and its support, in each of those slices."""
    at_hand, values = result.columns.metrics_by_label(column), list[tuple[float | None, Support | None]]()
    for done, each in enumerate(found):
        progress(f"Slicing {result.run.name}", done / len(found))
        if each.name in at_hand:
            values.append((at_hand[each.name][1][key], at_hand[each.name][2][key]))
            continue
        part = under_filter(result, each.where)
        values.append(
            (part.metrics[key], part.uncertainty.support(key)) if part and key in part.metrics else (None, None)
        )
    return values


def under_filter(result: Result, where: str) -> Result | None:
    """Returns another model's result in a slice, or None if it lacks the column or has nothing there."""
    try:
        return result.under(parse_filter(where))
    except InputError:
        return None
