"""A report's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.evaluation.results.listing import Listing, TableLayout
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.export.report.blocks import Block, Paragraph
from workbench.export.text_tables import Table, listing_table
from workbench.figures.builders.lists import repeated_keys
from workbench.figures.wording import coverage_words, metric_name, metric_text
from workbench.metrics.registry import METRICS
from workbench.utils.text import shortened

_CLASSES = 20
_COLUMNS, _COLUMNS_BESIDE_TEXT = 8, 6
_CHOSEN_COLUMNS = 12
_LONGEST_CELL = 320


def metrics_block(study: Study, runs: Sequence[Mapping[str, Any]]) -> Table:
    """From the runs as the JSON has them."""

    def cell(run: Mapping[str, Any], key: str) -> str:
        metric, interval = METRICS[key], run.get("intervals", {}).get(key)
        result = next(each for each in study.results if each.run.name == run["name"])
        text = metric_text(result, key) if key in result.metrics else metric.format(None)
        if key in (*result.headline, *result.score_keys) and result.metrics.get(key) is not None:
            text = f"{text} {coverage_words(result, key)}".strip()
        return text + (f" ({metric.format_interval(interval)})" if interval else "")

    result, left_out = study.result, repeated_keys(study.result)
    names = [run["name"] for run in runs]
    if len({own.metrics.get("threshold") for own in study.results if own.run.name in names}) > 1:
        left_out = {*left_out, "net_benefit"}  # the threshold sets what a false positive costs
    rows = [("Metric", *names, "Meaning")]
    for key in dict.fromkeys((*result.headline, *result.metrics)):
        if key in left_out:
            continue
        rows.append((metric_name(result, key), *(cell(run, key) for run in runs), METRICS[key].meaning))
    columns = len(runs) + 1 + (len(runs) == 1)
    return Table(tuple(row[:columns] for row in rows), (False, *[True] * len(runs), False)[:columns])


def class_blocks(result: Result, layout: TableLayout) -> list[Block]:
    """Of many classes it lists the weakest that have enough support to go by, unless the user has sorted them."""
    if not result.classes or result.classes.positive_choices:
        return []
    table, listing = result.classes.table, result.classes.listing()
    remarks = []
    listing = listing.arranged(layout)
    if len(listing) > _CLASSES and listing.layout.words:
        remarks.append(f"The first {_CLASSES} of {len(listing):,} classes. {listing.layout.words}.")
    elif len(listing) > _CLASSES:
        remarks.append(f"{_CLASSES} of {len(listing):,} classes, from the lowest {METRICS[result.classes.key].name}.")
        listing = replace(listing, items=np.lexsort((table.columns[result.classes.key], result.classes.are_thin)))
    shown = short_table(listing, _CLASSES)
    if shown.faint_rows:
        remarks.append(f"{listing.faint_meaning} Such a class is grey.")
    return [Paragraph(" ".join(remarks), is_muted=True), shown] if remarks else [shown]


def short_table(listing: Listing, rows: int) -> Table:
    """Returns the first rows, in the columns that a page has room for.

    Free text takes the room of several. The column that the rows are sorted by is always among them.
    """
    has_text = any(field.is_wide for field in listing.fields)
    room = _CHOSEN_COLUMNS if listing.layout.hidden else _COLUMNS_BESIDE_TEXT if has_text else _COLUMNS
    fields, sorted_by = listing.fields[:room], listing.place_of(listing.layout.sorted_by)
    if sorted_by is not None and sorted_by >= room:
        fields = (*fields[:-1], listing.fields[sorted_by])
    table = listing_table(replace(listing, items=listing.items[:rows], fields=fields))
    return replace(table, rows=tuple(tuple(shortened(cell, _LONGEST_CELL) for cell in row) for row in table.rows))
