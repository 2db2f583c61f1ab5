"""Images, decoded in the background and kept in a bounded cache."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.model.jobs import JobRunner
from workbench.readers.photos import load_photo
from workbench.readers.segmentation.label_images import LabelPixels, load_labels
from workbench.utils.arrays import Pixels
from workbench.utils.progress import Progress

_LONGEST_SIDE = 4096
_LONGEST_LABEL_SIDE = 2048
_PHOTOS_KEPT = 12


@dataclass(frozen=True, eq=False)
class DecodedPhoto:
    pixels: Pixels | None = None
    size: tuple[int, int] | None = None  # before it was scaled down
    problem: str = ""
    labels: LabelPixels | None = None


class PhotoStore(QObject):
    arrived = Signal(object)  # the source

    def __init__(self, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._cache: OrderedDict[PhotoSource, DecodedPhoto] = OrderedDict()

    def get(self, source: PhotoSource) -> DecodedPhoto | None:
        """None until a wanted image has `arrived`."""
        return self._cache.get(source)

    def want(self, wanted: Sequence[PhotoSource]) -> None:
        """Replaces the last wish."""
        for lane in self._jobs.lanes:
            if isinstance(lane, PhotoSource) and lane not in wanted:
                self._jobs.cancel(lane)
        for each in wanted:
            if each in self._cache:
                self._cache.move_to_end(each)
            elif each not in self._jobs.lanes:
                self._jobs.start(
                    each, partial(decoded_photo, each), partial(self._keep, each), partial(self._fail, each)
                )

    def clear(self) -> None:
        self._cache.clear()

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
        return DecodedPhoto(*load_photo(source, longest_side), labels=labels)
    except InputError as error:
        return DecodedPhoto(problem=str(error), labels=labels)
