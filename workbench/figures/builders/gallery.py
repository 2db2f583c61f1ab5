"""The gallery of a table's pictures."""

from functools import partial

from workbench.core.options import Role
from workbench.evaluation.results.result import Result
from workbench.evaluation.tables.result import TableResult
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.item_order import is_reviewed, row_order
from workbench.figures.view import View
from workbench.figures.wording import count_of_items
from workbench.readers.photos import photo_path, photos_of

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


def has_found_images(result: Result) -> bool:
    """Returns whether there are pictures to show, and not only their names."""
    if result.images:
        images = result.images.all
        return bool(images.folder or images.embedded_in or images.label_files)
    folder, names = photos_of(result.run)
    return any(photo_path(folder, name) for name in names[:: len(names) // _NAMES_TRIED + 1])
