"""A report's causes: what the errors of each tag cost, with examples of the costliest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Tagged
from workbench.evaluation.study import Study
from workbench.export.figures import describe_figure
from workbench.export.report.blocks import Block, Paragraph, Picture, Pictures
from workbench.export.report.examples import is_readable
from workbench.export.report.layout import arranged, wide
from workbench.export.report.numbers import short_table
from workbench.figures.builders.gallery import has_found_images
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.records import Records
from workbench.figures.view import View
from workbench.utils.arrays import Ints, scrambled
from workbench.utils.text import counted

_TAGS_WITH_EXAMPLES, _PICTURES, _ROWS = 5, 6, 3


def cause_blocks(study: Study, view: View) -> Iterator[Block]:
    """Yields nothing if there are no tags."""
    result = study.result
    if not result.tags.names:
        return
    yield from arranged([describe_figure(study, "tags", view)])
    with_errors = [(name, cost) for name, cost in result.causes.costs.items() if cost.errors]
    for name, cost in with_errors[:_TAGS_WITH_EXAMPLES]:
        own, title = replace(view, selection=Tagged(name)), f"{name}: {counted(cost.errors, 'error')}"
        gallery = describe_figure(study, "gallery", own) if has_found_images(result) else None
        if isinstance(gallery, Gallery) and is_readable(gallery):
            examples = _examples(result, gallery)
            row = replace(gallery, title=title, caption="", items=examples, rows_on_a_sheet=1, is_chosen=True)
            row = replace(row, key=(), iou=None, fewest_columns=_PICTURES)
            yield Pictures((Picture(row, wide(row)),))
            continue
        rows = describe_figure(study, "rows", own.with_layout("rows", TableLayout()))
        assert isinstance(rows, Records)
        yield Paragraph(title, is_muted=True)
        errors = rows.listing.items[result.causes.error_sizes[rows.listing.items] > 0]
        yield short_table(replace(rows.listing, items=errors[:_ROWS]).without(["Tags"]), _ROWS)


def _examples(result: Result, gallery: Gallery) -> Ints:
    """Returns some of its errors, on different images where it can. They are random, as the worst are not typical."""
    errors = gallery.items[result.causes.error_sizes[gallery.items] > 0]
    errors = errors[np.argsort(scrambled(result.items.ids[errors]))]
    if result.images:
        is_first = np.zeros(len(errors), dtype=bool)
        is_first[np.unique(result.images.of_items(errors), return_index=True)[1]] = True
        errors = np.r_[errors[is_first], errors[~is_first]]
    return errors[:_PICTURES]
