"""The metric of each class as a chart, from the weakest up."""

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import OfClass
from workbench.evaluation.statistics.intervals import class_intervals
from workbench.evaluation.study import Study
from workbench.figures.builders.headline import KnownIntervals, class_records
from workbench.figures.builders.overlay import model_ink, with_baseline
from workbench.figures.descriptions.chart import Columns
from workbench.figures.descriptions.estimates import OUTLINES, Estimate, Estimates, interval_columns, marks_key
from workbench.figures.view import View
from workbench.figures.wording import metric_name, operating_words
from workbench.metrics.registry import METRICS
from workbench.metrics.support import THIN
from workbench.utils.progress import Progress
from workbench.utils.text import counted, joined

_FEW_CLASSES, _LEAST_DRAWN = 20, 5


def classes_chart(study: Study, view: View, progress: Progress) -> Estimates:
    """Thin classes stand last, since chance puts them at either end. Among many classes only the file has them."""
    result = study.result
    assert result.classes
    classes, table, metric = result.classes, result.classes.table, METRICS[result.classes.key]
    known = KnownIntervals(classes=class_intervals(result, progress) if metric.style == "rate" else {})
    listing = class_records(result, known)
    order = np.lexsort((table.columns[metric.key], classes.are_thin)) if metric.style == "rate" else listing.items
    fields = [field for field in listing.fields[1:] if field.is_number]
    keys = [field.sort_key(np.arange(len(classes.names))).tolist() for field in fields]
    others = with_baseline(result, study.others, len(OUTLINES))
    theirs = [_by_name(other, metric.key) for other in others]

    def row(index: int) -> Estimate:
        name = classes.names[index]
        return Estimate(
            name,
            tuple((field.text(index), own[index]) for field, own in zip(fields, keys, strict=True)),
            table.value(index, metric.key),
            known.classes.get(name),
            model_ink(study, result),
            OfClass(name),
            is_faint=bool(classes.are_thin[index]),
            others=tuple((own.get(name), model_ink(study, other)) for own, other in zip(theirs, others, strict=True)),
        )

    names = [classes.names[index] for index in order.tolist()]
    data: Columns = {"class": names} | {METRICS[key].public_key: values[order] for key, values in table.columns.items()}
    data |= interval_columns(metric.public_key, [known.classes.get(name) for name in names])
    for other, own in zip(others, theirs, strict=True):
        data[f"{metric.public_key} of {other.run.name}"] = [own.get(name) for name in names]
    thin_count, drawn = int(classes.are_thin.sum()), order
    thin = f"grey: under {THIN} {classes.support_noun}" if thin_count else ""
    if metric.style == "rate" and len(order) > _FEW_CLASSES and 0 < thin_count <= len(order) - _LEAST_DRAWN:
        drawn = order[:-thin_count]
        thin = f"{counted(thin_count, 'class')} with under {THIN} {classes.support_noun} left out"
    return Estimates(
        f"{metric_name(result, metric.key)} by class",
        joined(operating_words(result), thin),
        ("Class", *(field.title for field in fields)),
        tuple(map(row, drawn.tolist())),
        metric.name,
        data,
        key=marks_key(result.run.model, [other.run.model for other in others]),
        table_rows=[*range(len(drawn)), *[-1] * (len(order) - len(drawn))],
    )


def _by_name(result: Result, key: str) -> dict[str, float | None]:
    table = result.classes.table if result.classes else None
    if table is None or key not in table.columns:
        return {}
    return {name: table.value(index, key) for index, name in enumerate(table.names)}
