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
    verdict: str = ""  # on the chosen box
    shared: Rectangle | None = None  # where the chosen box and its partner intersect
    regions: tuple[DifferenceMark, ...] = ()
    similarity_name: str = "IoU"
    overlay: LabelOverlay | None = None
    focus: Rectangle | None = None  # around both
    editable: int | None = None  # the number of the object whose corners can be dragged
    run: str = ""  # its name, where another run's boxes stand beside
    beside: "Photo | None" = None
    is_baseline: bool = False  # its boxes are not those of the run in view
    tone: tuple[float, float] = (0, 0)  # the brightness and the contrast of an export

    @property
    def title(self) -> str:
        return self.source.name

    @property
    def sources(self) -> list[PhotoSource]:
        return [self.source, self.beside.source] if self.beside else [self.source]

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
