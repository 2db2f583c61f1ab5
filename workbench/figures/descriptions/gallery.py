"""The description of a gallery. A tile is made only when it is shown."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.core.images import PhotoSource
from workbench.figures.descriptions.box_marks import BoxMark, KeyEntry, Rectangle
from workbench.figures.descriptions.chart import Columns
from workbench.figures.descriptions.framing import Frame, grown
from workbench.figures.descriptions.label_overlay import LabelOverlay
from workbench.utils.arrays import Ints

_CONTEXT = 1.6
# A tiny box still shows where it lies: in that share of the image, or in so many pixels of a large one.
_SMALLEST_SHARE, _SMALLEST_PIXELS = 0.04, 48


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
        least = min(_SMALLEST_SHARE, _SMALLEST_PIXELS / max(frame or (1,)))
        return grown(self.around, self.aspect, frame, _CONTEXT, least)


@dataclass(frozen=True)
class Tile:
    crop: Crop
    boxes: tuple[BoxMark, ...]
    title: str
    subtitle: str
    details: Callable[[], str]
    badge: str = ""  # in a corner of the picture
    is_reviewed: bool = False
    tags: str = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    title: str
    caption: str
    items: Ints  # boxes, images or rows
    tile: Callable[[int], Tile]  # of an item
    table: Callable[[], Columns]
    rows_on_a_sheet: int = 12
    fewest_columns: int = 1  # of an export, which otherwise draws few tiles large
    is_chosen: bool = False  # the user has picked its items, so an export tries to hold them all
    key: tuple[KeyEntry, ...] = ()  # of the boxes, for an export
    iou: float | None = None  # the colour bar's turning point, if boxes are coloured by IoU
    similarity_name: str = "IoU"
    groups: tuple[tuple[int, str], ...] = ()  # the place of each group's first tile, and its heading
