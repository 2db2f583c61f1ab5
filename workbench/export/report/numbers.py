"""A report's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.evaluation.capabilities import HasClasses
from workbench.evaluation.listing import Listing
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.export.report.blocks import Block, Paragraph, Table
from workbench.metrics.registry import METRICS
from workbench.utils.text import counted, shortened

_CLASSES = 30
_ROWS, _COLUMNS = 15, 8


def metrics_block(study: Study, runs: Sequence[Mapping[str, Any]]) -> Table:
    """From the runs as the JSON has them."""

    def cell(run: Mapping[str, Any], key: str) -> str:
        metric, interval = METRICS[key], run.get("intervals", {}).get(key)
        result = next(each for each in study.results if each.run.name == run["name"])
        text = result.metric_text(key) if key in result.metrics else metric.format(None)
        return text + (f" ({metric.format_interval(interval)})" if interval else "")

    result = study.result
    rows = [("Metric", *(run["name"] for run in runs), "Meaning")]
    for key in dict.fromkeys((*result.headline, *result.metrics)):
        rows.append((result.metric_name(key), *(cell(run, key) for run in runs), METRICS[key].meaning))
    columns = len(runs) + 1 + (len(runs) == 1)
    return Table(tuple(row[:columns] for row in rows), (False, *[True] * len(runs), False)[:columns])


def class_blocks(result: Result) -> list[Block]:
    if not isinstance(result, HasClasses):
        return []
    table, listing = result.class_table, result.class_listing()
    remarks = []
    if len(listing) > _CLASSES:
        remarks.append(f"The {_CLASSES} weakest of {len(listing):,} classes, by {METRICS[result.class_key].name}.")
        listing = replace(listing, items=np.argsort(table.columns[result.class_key], kind="stable")[:_CLASSES])
    shown = _table(listing)
    if shown.faint_rows:
        remarks.append(f"{listing.faint_meaning} Such a class is grey.")
    return [Paragraph(" ".join(remarks), is_muted=True), shown] if remarks else [shown]


def worst_rows(result: Result) -> list[Block]:
    listing = result.listing(None)
    shown = replace(listing, items=listing.items[:_ROWS], fields=listing.fields[:_COLUMNS])
    words = f"The worst {len(shown)} of {counted(len(listing), result.item_noun)}."
    return [Paragraph(words, is_muted=True), _table(shown)]


def _table(listing: Listing) -> Table:
    columns = range(len(listing.fields))
    rows = (tuple(shortened(listing.cell(row, column), 160) for column in columns) for row in range(len(listing)))
    return Table(
        (tuple(field.title for field in listing.fields), *rows),
        tuple(field.is_number for field in listing.fields),
        frozenset(row + 1 for row in range(len(listing)) if listing.is_faint(row)),
    )
