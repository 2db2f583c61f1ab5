"""The description of an image with boxes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.core.images import PhotoSource
from workbench.figures.descriptions.box_marks import BoxMark, DifferenceMark, KeyEntry, Rectangle
from workbench.figures.descriptions.chart import Columns
from workbench.figures.descriptions.label_overlay import LabelOverlay
from workbench.utils.arrays import Pixels


@dataclass(frozen=True, eq=False)
class Photo:
    source: PhotoSource
    caption: str
    conditions: str
    boxes: tuple[BoxMark, ...]  # in drawing order: the last lies on top, and is the first to get its label
    key: tuple[KeyEntry, ...]
    iou: float | None  # the colour bar's turning point, if boxes are coloured by IoU
    details: Callable[[int], str]  # of a box, for the pointer
    table: Callable[[], Columns]
    verdict: str = ""  # on the chosen box, as a person would say it
    reason: str = ""  # for that verdict
    shared: Rectangle | None = None  # where the chosen box and its partner intersect
    regions: tuple[DifferenceMark, ...] = ()
    similarity_name: str = "IoU"
    overlay: LabelOverlay | None = None
    focus: Rectangle | None = None  # around both
    editable: int | None = None  # the number of the object whose corners can be dragged
    window: Rectangle | None = None  # the part that a file shows unless the user has zoomed
    heading: str = ""  # where other panes stand beside it
    before: "tuple[Photo, ...]" = ()  # a segmentation's plain photo, truth and prediction
    beside: "Photo | None" = None
    is_baseline: bool = False  # its boxes are not those of the run in view
    tone: tuple[float, float] = (0, 0)  # the brightness and the contrast of an export

    @property
    def title(self) -> str:
        return self.source.name

    @property
    def panes(self) -> "list[Photo]":
        return [*self.before, self, *filter(None, [self.beside])]

    @property
    def sources(self) -> list[PhotoSource]:
        return list(dict.fromkeys(pane.source for pane in self.panes))

    def frame(self, photo_size: tuple[int, int] | None) -> tuple[float, float]:
        """The width and height that the boxes are measured in."""
        if min(self.source.size) > 0:
            return self.source.size
        if photo_size:
            return photo_size
        corners = np.array([(x + w, y + h) for x, y, w, h in (box.xywh for box in self.boxes)] or [(4, 3)])
        width, height = np.maximum(corners.max(axis=0) * 1.05, 1e-6)
        return float(width), float(height)


def toned(pixels: Pixels, brightness: float, contrast: float) -> Pixels:
    """Returns the pixels with another brightness and contrast, each from -1 to 1. Brightness lifts shadows most."""
    if not brightness and not contrast:
        return pixels
    levels = np.linspace(0, 1, 256) ** (3.0**-brightness)
    levels = 0.5 + (levels - 0.5) * 2.5**contrast
    table: Pixels = (255 * levels.clip(0, 1)).round().astype(np.uint8)
    return table[pixels]


def best_columns(panes: int, room: tuple[float, float], aspect: float) -> int:
    """Returns the columns of the full grid in which panes of that aspect are largest."""
    choices = [columns for columns in range(panes, 0, -1) if panes % columns == 0]
    return max(choices, key=lambda columns: min(room[0] / columns / aspect, room[1] * columns / panes))
