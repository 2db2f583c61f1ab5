"""One metric by the values of one column."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, cast

from workbench.core.errors import InputError
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Where
from workbench.evaluation.slicing.slices import Slice, is_fold, mean_and_sd, slices
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink, with_baseline
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns, thin_key
from workbench.figures.view import View
from workbench.figures.wording import metric_name
from workbench.metrics.registry import METRICS
from workbench.metrics.support import Support, smaller
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import headings_of

_MOST_MODELS = 8
_MOST_DIFFERENCES = 2  # among more models, only the baseline has a column of differences


def column_choices(result: Result) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (*result.items.slicing_columns, *result.columns.inputs, *result.columns.names)))
    )


def sliced(result: Result, view: View) -> tuple[str | None, str | None]:
    """Returns the column and the metric. A metric at another cut-off stands for itself at this one.

    A regression starts on MAE, since a narrow slice has a low R² however good the model is.
    """
    column = view.by or next(iter(result.items.slicing_columns), None)
    keys, stem = sliced_metrics(result, column), (view.metric or "mae").partition("@")[0]
    key = next((key for key in keys if key.partition("@")[0] == stem), None)
    return column, key or next(iter(keys), None)


def sliced_metrics(result: Result, column: str | None) -> list[str]:
    return [key for key in quality_keys(result) if key not in result.columns.metrics_lacking(column or "")]


def slices_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    result = study.result
    column, key = sliced(result, view)
    if column is None:
        return Empty("No column describes the rows. Choose one to slice by, or add some, such as a region or a date.")
    if key is None:
        return Empty("No metric is defined, so there is none to slice. The notes say why.")
    try:
        found = slices(result, column, progress, key if with_intervals else None, view.binning)
    except InputError as error:
        return Empty(str(error))
    column, metric, name = result.columns.feature(column).name, METRICS[key], metric_name(result, key)
    others = with_baseline(result, [each for each in study.others if column in each.columns.names], _MOST_MODELS)
    theirs = [_values_of(other, column, found, key, progress) for other in others]
    supports = [reduce(smaller, (own[at][1] for own in theirs), each.supports[key]) for at, each in enumerate(found)]
    values = [each.metrics[key] for each in found]
    write = metric.column_format([*values, *(value for own in theirs for value, _ in own)])
    names = headings_of([each.run.model for each in (result, *others)]) if others else [metric.tile_name]

    columns: list[tuple[str, Sequence[Any], Callable[[Any], str]]] = [
        ("Count", [each.size for each in found], format_count)
    ]
    if any(support.count != each.size for each, support in zip(found, supports, strict=True)):
        is_effective = any(support.noun.startswith("effective") for support in supports)
        heading = "Effective support" if is_effective else f"Support for {metric.tile_name}"
        columns.append((heading, [each.count for each in supports], format_count))
    columns += [(names[0], values, write), ("95% interval", [each.interval for each in found], metric.format_interval)]
    table: Columns = {column: [each.name for each in found], "count": [each.size for each in found]}
    table |= {each: [part.metrics[each] for part in found] for each in result.metrics}
    table |= interval_columns(key, [each.interval for each in found]) | {
        f"{key}_support": [each.supports[key].count for each in found]
    }
    for other, heading, own in zip(others, names[1:], theirs, strict=True):
        changes = [
            None if None in (a, b) else cast(float, b) - cast(float, a) for a, (b, _) in zip(values, own, strict=True)
        ]
        columns.append((heading, [value for value, _ in own], write))
        if len(others) <= _MOST_DIFFERENCES or (result.baseline and other.run is result.baseline.run):
            columns.append(("Difference", changes, lambda each: "" if each is None else metric.format_change(each)))
        table |= {f"{key} of {other.run.name}": [value for value, _ in own], f"difference of {other.run.name}": changes}
    for more in (each for each in view.more_metrics if each != key and each in result.metrics):
        own_values = [each.metrics[more] for each in found]
        columns.append((METRICS[more].tile_name, own_values, METRICS[more].column_format(own_values)))

    ringed = next((at for at, each in enumerate(others) if result.baseline and each.run is result.baseline.run), None)
    rows = []
    for at, (each, support) in enumerate(zip(found, supports, strict=True)):
        ring = None if ringed is None else theirs[ringed][at][0]
        cells = tuple(
            (text(own[at]), own[at][0] if isinstance(own[at], tuple) else own[at]) for _, own, text in columns
        )
        rows.append(
            Estimate(
                each.name,
                cells,
                values[at],
                each.interval,
                model_ink(study, result),
                Where(each.where),
                is_faint=support.is_thin,
                meaning=f"{each.where}\n{support.words}",
                other=None if ring is None or ringed is None else (ring, model_ink(study, others[ringed])),
            )
        )
    caption = f"{name} {metric.format(result.metrics[key])} overall"
    if is_fold(result, column) and (spread := mean_and_sd(found).get(key)):
        caption = (
            f"{name} {metric.format(result.metrics[key])} pooled · mean ± sd {' ± '.join(map(metric.format, spread))}"
        )
    # The slices' costs add up to the whole, which is therefore no yardstick for them.
    overall = None if key == "cost" else result.metrics[key]
    rings = "" if ringed is None else f"● {result.run.model}  ○ {others[ringed].run.model}"
    legend = " · ".join(filter(None, (rings, "" if overall is None else "the line marks the overall value")))
    headings = (column, *(heading for heading, _, _ in columns))
    caption = " · ".join(filter(None, (caption, thin_key(supports))))
    return Estimates(f"{name} by {column}", caption, headings, tuple(rows), name, table, overall, key=legend)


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
        try:
            part = result.under(parse_filter(each.where))
        except InputError:
            part = None
        values.append(
            (part.metrics[key], part.uncertainty.support(key)) if part and key in part.metrics else (None, None)
        )
    return values
