"""The figures that are plain lists: the metrics, the selected rows or boxes, and a query's ranked items."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.evaluation.results.listing import Field, Listing, label_field
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Changed, Skipped
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.evaluation.tables.result import TableResult
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns
from workbench.figures.descriptions.records import Records
from workbench.figures.item_order import review_fields, row_order
from workbench.figures.view import View
from workbench.figures.wording import count_of_items, coverage_words, metric_name, metric_text, threshold_words
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.utils.arrays import Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted, joined

_TWINS = dict.fromkeys(("precision_micro", "recall_micro", "f1_micro", "recall_weighted"), "accuracy") | {
    "recall_macro": "balanced_accuracy"
}


def selected_records(result: TableResult, view: View) -> Records:
    return records_in_order(result, view, None if isinstance(view.selection, Skipped) else row_order(result, view))


def records_in_order(result: Result, view: View, items: Ints | None) -> Records:
    """Returns the list of the selection with those items, or with its own if they are None."""
    listing = result.items.listing(view.selection)
    if (text := result.columns.text_column) is not None:
        listing = _with_text_first(listing, result.columns.names[text])
    if items is not None:
        first, *others = listing.fields
        listing = replace(
            listing, items=items, fields=(first, *review_fields(result, view), *_with_baseline(result, view, others))
        )
    caption = counted(len(listing), result.items.noun) if items is None else count_of_items(result, items)
    if view.selection is not None:
        caption += f" · {result.items.name_of(view.selection)}"
    return Records("Rows", listing, caption, items is not None, more_columns=result.items.more_columns)


def _with_baseline(result: Result, view: View, fields: Sequence[Field]) -> Sequence[Field]:
    """Among the rows that have changed, the baseline's answer stands after the model's own."""
    baseline = result.baseline
    if not isinstance(view.selection, Changed) or baseline is None or result.images:
        return fields
    title = "Predicted" if any(field.title == "Predicted" for field in fields) else fields[1].title
    theirs = next((field for field in baseline.items.listing(view.selection).fields if field.title == title), None)
    if theirs is None:
        return fields
    pairing, their_row = result.pairing(baseline), np.zeros(result.units, dtype=int)
    their_row[pairing.own] = pairing.other
    field = Field(
        "Baseline" if title == "Predicted" else f"Baseline's {title}",
        lambda row: theirs.text(int(their_row[row])),
        lambda rows: theirs.sort_key(their_row[rows]),
        theirs.is_number,
        meaning=f"Of {baseline.run.name}",
    )
    place = [own.title for own in fields].index(title) + 1
    return [*fields[:place], field, *fields[place:]]


def _with_text_first(listing: Listing, title: str) -> Listing:
    """Returns the listing with the column of free text widened, and just after the row's number."""
    place, *others = listing.fields
    text = [replace(each, is_wide=True) for each in others if each.title == title]
    return replace(listing, fields=(place, *text, *(each for each in others if each.title != title)))


def metrics_table(study: Study, view: View, progress: Progress) -> Estimates:
    result = study.result
    found, values = intervals(result, progress), result.metrics
    keys = [key for key in dict.fromkeys((*result.headline, *values)) if values[key] is not None]
    rates = [key for key in keys if METRICS[key].style == "rate" and key not in ("log_loss", "r2", "net_benefit")]
    plotted = rates if 3 * len(rates) >= len(keys) else []  # a few dots would leave the plot all but empty

    def estimate(key: str) -> Estimate:
        metric, value, interval = METRICS[key], values[key], found.get(key)
        cells = ((metric_text(result, key), value), (metric.format_interval(interval), None))
        return Estimate(
            _name_with_coverage(result, key),
            cells,
            *((value, interval) if key in plotted else (None, None)),
            model_ink(study, result),
        )

    return Estimates(
        f"Metrics of {result.run.name}",
        joined(result.items.extent, threshold_words(result)),
        ("Metric", "Value", "95% interval"),
        tuple(map(estimate, keys)),
        "Value",
        {"metric": list(values), "value": list(values.values())}
        | interval_columns("value", list(map(found.get, values))),
        table_rows=[keys.index(key) if key in keys else -1 for key in values],
    )


def _name_with_coverage(result: Result, key: str) -> str:
    """What holds for every metric is said once, in the caption."""
    is_on_fewer = result.behind(key).units < result.units and result.metrics[key] is not None
    return f"{metric_name(result, key)} ({coverage_words(result, key)})" if is_on_fewer else metric_name(result, key)


def metrics_listing(result: Result, known: Mapping[str, Interval]) -> Listing:
    """Returns every metric with its value, and with its interval where that is known."""
    metrics, values = [METRICS[key] for key in result.metrics], list(result.metrics.values())
    focus = result.classes.focus if result.classes else None
    ranges = [METRICS[key].format_interval(known.get(key)) for key in result.metrics]
    fields = (
        label_field(
            "Metric" if focus is None else "Metric (all classes)",
            lambda indices: indices,
            [_name_with_coverage(result, key) for key in result.metrics],
        ),
        Field(
            "Value",
            lambda index: metric_text(result, metrics[index].key),
            lambda indices: np.array(values, dtype=float)[indices],
            is_number=True,
        ),
        Field("95% interval", ranges.__getitem__, lambda indices: indices, is_number=True),
    )
    return Listing(np.arange(len(metrics)), fields, [metric.explanation for metric in metrics])


def repeated_keys(result: Result) -> set[str]:
    """Returns the metrics that are another under a second name, as micro F1 is accuracy where a row has one class."""
    values = result.metrics
    return {
        key
        for key, twin in _TWINS.items()
        if key not in result.headline and values.get(key) is not None and values.get(twin) is not None
        if math.isclose(values[key] or 0, values[twin] or 0)
    }
