"""Images, decoded in the background and kept in a bounded cache."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.framing import as_shares
from workbench.model.analysis import QuietLane, as_input_error
from workbench.model.jobs import JobRunner
from workbench.readers.photos import cut_out, decode_photo
from workbench.readers.segmentation.label_images import LabelPixels, load_labels
from workbench.utils.arrays import Pixels
from workbench.utils.progress import Progress

_LONGEST_SIDE = 4096
_LONGEST_LABEL_SIDE = 2048
_SIDE_WORTH_HALVING = 1200
_PHOTOS_KEPT = 12


@dataclass(frozen=True, eq=False)
class DecodedPhoto:
    copies: tuple[Pixels, ...] = ()  # each half as wide as the one before, so that the window never scales by much
    size: tuple[int, int] | None = None  # before it was scaled down
    problem: str = ""
    labels: LabelPixels | None = None


@dataclass(frozen=True, eq=False)
class Detail:
    """A part of a large image, as fine as the screen can show it."""

    source: PhotoSource
    part: Rectangle  # in shares of the image's width and height
    pixels: Pixels | None
    labels: LabelPixels | None


class _WholeImage:
    """It holds one image at full resolution, so that panning decodes nothing and the memory stays bounded."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: tuple[PhotoSource, Image.Image | None] | None = None

    def detail(self, source: PhotoSource, part: Rectangle, longest_side: int, progress: Progress) -> Detail:
        with self._lock:
            progress("", 0)  # a pan that has moved on has cancelled it
            photo = self._photo_of(replace(source, labels=source.labels[:1]))
            size = photo.size if photo else source.size
            # Whole pixels, so that the part lies exactly on the image.
            left, top = (math.floor(start * side) for start, side in zip(part[:2], size, strict=True))
            right, bottom = (min(math.ceil((part[at] + part[at + 2]) * size[at]), int(size[at])) for at in (0, 1))
            part = as_shares((left, top, right - left, bottom - top), size)
            scale = min(longest_side / max(right - left, bottom - top), 1)
            fine = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
            pixels = np.asarray(cut_out(photo, part, fine)) if photo else None
            return Detail(
                source, part, pixels, load_labels(source.labels, longest_side, part) if source.labels else None
            )

    def _photo_of(self, source: PhotoSource) -> Image.Image | None:
        if self._held is None or self._held[0] != source:
            self._held = source, None  # the last one goes first
            with suppress(InputError):
                self._held = source, decode_photo(source)[0]
        return self._held[1]


class PhotoStore(QObject):
    arrived = Signal(object)  # the source

    def __init__(self, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._cache: OrderedDict[PhotoSource, DecodedPhoto] = OrderedDict()
        self._whole = _WholeImage()

    def get(self, source: PhotoSource) -> DecodedPhoto | None:
        """None until a wanted image has `arrived`."""
        return self._cache.get(source)

    def want(self, shown: Sequence[PhotoSource], ahead: Sequence[PhotoSource] = ()) -> None:
        """Replaces the last wish. The images `ahead` are begun only if those to be shown are at hand."""
        for lane in self._jobs.lanes:
            if isinstance(lane, PhotoSource) and lane not in (*shown, *ahead):
                self._jobs.cancel(lane)
        is_at_hand = all(source in self._cache for source in shown)
        for source in (*shown, *ahead):
            if source in self._cache:
                self._cache.move_to_end(source)
            elif source not in self._jobs.lanes and (is_at_hand or source in shown):
                work = partial(decoded_photo, source)
                self._jobs.start(source, work, partial(self._keep, source), partial(self._fail, source))

    def want_detail(
        self, by: object, wanted: tuple[PhotoSource, Rectangle, int] | None, done: Callable[[Detail], None]
    ) -> None:
        """Replaces that canvas's last wish for a part of an image, with at most so many pixels along a side."""
        lane = QuietLane(f"detail {id(by)}")
        if wanted is None:
            self._jobs.cancel(lane)
        else:
            self._jobs.start(lane, partial(self._whole.detail, *wanted), done, _log_failure)

    def clear(self) -> None:
        self._cache.clear()
        self._whole = _WholeImage()

    def _keep(self, source: PhotoSource, photo: DecodedPhoto) -> None:
        self._cache[source] = photo
        while len(self._cache) > _PHOTOS_KEPT:
            self._cache.popitem(last=False)
        self.arrived.emit(source)

    def _fail(self, source: PhotoSource, error: Exception) -> None:
        self._keep(source, DecodedPhoto(problem=str(error)))


def decoded_photo(source: PhotoSource, progress: Progress, longest_side: int = _LONGEST_SIDE) -> DecodedPhoto:
    labels = load_labels(source.labels, min(longest_side, _LONGEST_LABEL_SIDE)) if source.labels else None
    try:
        photo, size = decode_photo(source, longest_side)
    except InputError as error:
        return DecodedPhoto(problem=str(error), labels=labels)
    photo.thumbnail((longest_side, longest_side))
    copies = [photo.convert("RGB")]
    while max(copies[-1].size) > _SIDE_WORTH_HALVING:
        width, height = copies[-1].size
        copies.append(copies[-1].resize((math.ceil(width / 2), math.ceil(height / 2)), Image.Resampling.BOX))
    return DecodedPhoto(tuple(map(np.asarray, copies)), size, labels=labels)


def _log_failure(error: Exception) -> None:
    """The coarser image stays on screen."""
    as_input_error(error)
