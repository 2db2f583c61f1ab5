"""The gallery of a table's pictures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.options import Role
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Similar, has_own_order
from workbench.evaluation.tables.result import TableResult
from workbench.figures.choices import Order
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.item_order import is_reviewed, row_order, tag_words
from workbench.figures.spec import Describe, of_result
from workbench.figures.view import View
from workbench.figures.wording import count_of_items
from workbench.readers.photos import photo_path, photos_of
from workbench.utils.arrays import Ints, run_starts
from workbench.utils.text import counted, joined

_NAMES_TRIED = 20


def has_pictures(result: Result) -> bool:
    """Returns whether a table names a picture for each row."""
    return result.run.column_of(Role.IMAGE) is not None


def row_gallery(result: TableResult, view: View) -> Gallery | Empty:
    if not has_pictures(result):
        return Empty("The file names no pictures. Add a column with each row's image file.")
    rows = row_order(result, view)
    return Gallery(
        "Gallery" if view.selection is None else result.items.name_of(view.selection),
        f"{count_of_items(result, rows, 'image')}, worst first",
        rows,
        partial(_row_tile, result, view),
        partial(result.items.in_full, view.selection, rows),
    )


def _row_tile(result: TableResult, view: View, row: int) -> Tile:
    source, (said, verdict) = result.items.picture(row), result.items.outcome_words(row)
    assert source is not None
    details = f"{said} · {verdict}\n{source.name}"
    return Tile(
        Crop(source, None),
        (),
        said.removeprefix("Predicted "),
        verdict,
        lambda: details,
        is_reviewed=is_reviewed(result, row),
    )


def with_causes(describe: Callable[[Any, View], Gallery | Empty]) -> Describe:
    """Adapts a task's gallery, so that it shows the items' tags and any groups of look-alikes."""

    def adapted(result: Result, view: View) -> Gallery | Empty:
        gallery = describe(result, view)
        if isinstance(gallery, Empty) or (result.objects and view.gallery.order is Order.WHOLE_IMAGES):
            return gallery

        def tile(item: int) -> Tile:
            return replace(gallery.tile(item), tags=tag_words(result, item))

        groups = _groups(result, view, gallery.items)
        caption = gallery.caption
        if groups or has_own_order(view.selection):
            caption = caption.removesuffix(", worst first")
        if isinstance(view.selection, Similar) and not groups:
            caption += ", the most alike first"
        return replace(gallery, caption=caption, tile=tile, groups=groups)

    return of_result(adapted)


def _groups(result: Result, view: View, items: Ints) -> tuple[tuple[int, str], ...]:
    frozen = view.frozen
    if frozen is None or frozen.groups is None or frozen.settings != result.settings or not len(items):
        return ()
    numbers = frozen.groups[np.isin(frozen.ids, result.items.ids[items])]
    starts, headings = np.flatnonzero(run_starts(numbers)), []
    for number, own in zip(numbers[starts].tolist(), np.split(items, starts[1:]), strict=True):
        size = count_of_items(result, own, "" if result.objects else "image")
        if result.images and result.objects:
            size += f" in {counted(len(np.unique(result.images.of_items(own))), 'image')}"
        headings.append(joined("Not compared" if number < 0 else f"Group {number + 1}", size))
    return tuple(zip(starts.tolist(), headings, strict=True))


def has_found_images(result: Result) -> bool:
    """Returns whether there are pictures to show, and not only their names."""
    if result.images:
        images = result.images.all
        return bool(images.folder or images.embedded_in or images.label_files)
    folder, names = photos_of(result.run)
    return any(photo_path(folder, name) for name in names[:: len(names) // _NAMES_TRIED + 1])
