"""The description of a gallery, and the gallery of a table's pictures. A tile is made only when it is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from workbench.core.images import PhotoSource
from workbench.core.options import Role
from workbench.evaluation.result import Result
from workbench.evaluation.table_result import TableResult
from workbench.figures.box_marks import BoxMark, KeyEntry, Rectangle
from workbench.figures.chart import Columns, Empty
from workbench.figures.framing import Frame, grown
from workbench.figures.item_order import is_reviewed, row_order
from workbench.figures.label_overlay import LabelOverlay
from workbench.figures.view import View
from workbench.utils.arrays import Ints
from workbench.utils.text import counted

_CONTEXT = 1.6
_SMALLEST_SHARE = 0.04  # of the image, so that a tiny box still shows where it lies


@dataclass(frozen=True)
class Crop:
    source: PhotoSource
    around: Rectangle | None  # None: the whole image
    overlay: LabelOverlay | None = None
    aspect: float = 1

    def window(self, frame: Frame | None) -> Rectangle:
        """The part of the image to show: the box with some of its surroundings."""
        if self.around is None:
            across, down = frame or (4.0, 3.0)
            return 0, 0, across, down
        return grown(self.around, self.aspect, frame, _CONTEXT, _SMALLEST_SHARE)


@dataclass(frozen=True)
class Tile:
    crop: Crop
    boxes: tuple[BoxMark, ...]
    title: str
    subtitle: str
    details: Callable[[], str]
    badge: str = ""  # in a corner of the picture
    is_reviewed: bool = False


@dataclass(frozen=True, eq=False)
class Gallery:
    title: str
    caption: str
    items: Ints  # boxes, images or rows
    tile: Callable[[int], Tile]  # of an item
    table: Callable[[], Columns]
    rows_on_a_sheet: int = 12
    is_chosen: bool = False  # the user has picked its items, so an export tries to hold them all
    key: tuple[KeyEntry, ...] = ()  # of the boxes, for an export
    iou: float | None = None  # the colour bar's turning point, if boxes are coloured by IoU
    similarity_name: str = "IoU"


def has_pictures(result: Result) -> bool:
    """Returns whether a table names a picture for each row."""
    return isinstance(result, TableResult) and result.run.column_of(Role.IMAGE) is not None


def row_gallery(result: TableResult, view: View) -> Gallery | Empty:
    if not has_pictures(result):
        return Empty("The file names no pictures. Add a column with each row's image file.")
    rows = row_order(result, view)
    return Gallery(
        "Gallery" if view.selection is None else result.name_of(view.selection),
        f"{counted(len(rows), 'image')}, worst first",
        rows,
        partial(_row_tile, result, view),
        partial(result.selected_columns, view.selection),
    )


def row_picture(result: TableResult, view: View, row: int) -> PhotoSource:
    dataset, column = result.run.dataset, result.run.column_of(Role.IMAGE)
    assert column is not None
    name = dataset.source.cell(int(dataset.source_rows[row]), column)
    return PhotoSource(view.image_folder or dataset.image_folder, name, (0, 0))


def _row_tile(result: TableResult, view: View, row: int) -> Tile:
    source, (said, verdict) = row_picture(result, view, row), result.outcome_words(row)
    details = f"{said} · {verdict}\n{source.name}"
    return Tile(
        Crop(source, None),
        (),
        said.removeprefix("Predicted "),
        verdict,
        lambda: details,
        is_reviewed=is_reviewed(result, row),
    )
