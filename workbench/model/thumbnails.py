"""The gallery's pictures, cut in the background and kept in a bounded cache."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import QObject, Signal

from workbench.figures.descriptions.gallery import Crop
from workbench.figures.descriptions.thumbnails import Thumbnail, blank_thumbnail, cut_thumbnails
from workbench.model.jobs import JobRunner
from workbench.utils.progress import Progress

_SIDE = 288
_KEPT = 450
# Fewer than the runner has workers, so that the viewer's image never waits behind thumbnails.
_LANES = ("thumbnails 1", "thumbnails 2")


class ThumbnailStore(QObject):
    arrived = Signal()

    def __init__(self, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._cache: OrderedDict[Crop, Thumbnail] = OrderedDict()
        self._wishes: dict[int, Sequence[Crop]] = {}
        self._under_way: dict[str, list[Crop]] = {}

    def __len__(self) -> int:
        return len(self._cache)

    def get(self, crop: Crop) -> Thumbnail | None:
        return self._cache.get(crop)

    @property
    def _wanted(self) -> list[Crop]:
        return list(dict.fromkeys(chain(*self._wishes.values())))[:_KEPT]

    def want(self, crops: Sequence[Crop], by: object) -> None:
        """Replaces the last wish of that canvas, so that what has scrolled away is never decoded."""
        self._wishes[id(by)] = crops
        for crop in crops:
            if crop in self._cache:
                self._cache.move_to_end(crop)
        self._start_more()

    def clear(self) -> None:
        for lane in _LANES:
            self._jobs.cancel(lane)
        self._cache, self._wishes, self._under_way = OrderedDict(), {}, {}

    def _start_more(self) -> None:
        for lane in _LANES:
            busy = {crops[0].source for crops in self._under_way.values()}
            lacking = [crop for crop in self._wanted if crop not in self._cache and crop.source not in busy]
            if lacking and lane not in self._under_way:
                self._under_way[lane] = crops = [
                    crop for crop in lacking if (crop.source, crop.overlay) == (lacking[0].source, lacking[0].overlay)
                ]
                self._jobs.start(lane, partial(_cut, crops), partial(self._keep, lane), partial(self._fail, lane))

    def _keep(self, lane: str, thumbnails: list[Thumbnail]) -> None:
        self._cache.update(zip(self._under_way.pop(lane), thumbnails, strict=True))
        while len(self._cache) > _KEPT:
            self._cache.popitem(last=False)
        self._start_more()
        self.arrived.emit()

    def _fail(self, lane: str, error: Exception) -> None:
        self._keep(lane, [blank_thumbnail(crop, str(error)) for crop in self._under_way[lane]])


def _cut(crops: Sequence[Crop], progress: Progress) -> list[Thumbnail]:
    return cut_thumbnails(crops, _SIDE)
