"""Making rows pass Ultralytics' label check, which rejects a whole image for one bad row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.geometry import corners_of
from workbench.readers.detection.formats.text_lines import is_number
from workbench.utils.arrays import Floats
from workbench.utils.text import counted

Row = list[str]  # the class and the numbers, as they are spelled
# A point of two numbers is unlabelled if it is negative, and the check allows no less than -0.01.
UNLABELLED = -0.001
_LARGEST = 1.01
_ROUNDING = 1e-4  # an overhang up to this is mended without a word


@dataclass
class LabelCheck:
    """It counts what it mends. A row that passes keeps its spelling."""

    points: int = 0  # of a pose
    point_numbers: int = 3  # of each point
    needs_polygons: bool = False  # in every file, and not only beside other polygons
    _clipped: int = 0
    _dropped: int = 0
    _outlined: int = 0

    def passed(self, rows: list[Row]) -> list[Row]:
        """Returns one file's rows, mended where they would fail."""
        sound = [row for row in rows if len(row) >= 5 and all(map(is_number, row))]
        has_polygons = not self.points and (self.needs_polygons or any(len(row) > 6 for row in sound))
        passed = []
        for label, *words in sound:
            mended = self._polygon(words) if has_polygons else self._box(words[:4])
            if mended:
                passed.append([label, *mended, *self._pose(words[4:])])
        self._dropped += len(rows) - len(passed)
        return passed

    def losses(self) -> Iterator[str]:
        if self._clipped:
            rows = counted(self._clipped, "row")
            yield f"Ultralytics refuses coordinates outside the image, so they are cut off in {rows}."
        if self._dropped:
            yield f"The labels leave out {counted(self._dropped, 'row')} without a shape inside the image."
        if self._outlined:
            yield f"The outline is only a rectangle for {counted(self._outlined, 'object')} that had none."

    def _box(self, words: list[str]) -> list[str]:
        """A box may overhang its image, as long as its own four numbers are in range."""
        numbers = list(map(float, words))
        if _in_range(numbers):
            return words
        corners = _corners(numbers).clip(0, 1)
        low, high = corners.min(axis=0), corners.max(axis=0)
        if not (high > low).all():
            return []
        self._clipped += 1
        return words_of([*(low + high) / 2, *(high - low)])

    def _polygon(self, words: list[str]) -> list[str]:
        if len(words) < 6:
            self._outlined += 1
            words = words_of(_corners(list(map(float, words[:4]))).ravel())
        words = words[: len(words) // 2 * 2]  # an odd number out is a confidence
        numbers = list(map(float, words))
        if _in_range(numbers):
            return words
        polygon = np.reshape(numbers, (-1, 2))
        # Four corners may be a rotated box, which has to keep their number.
        inside = polygon.clip(0, 1) if len(polygon) == 4 else _inside_image(polygon)
        if len(inside) < 3 or not (np.ptp(inside, axis=0) > 0).all():
            return []
        self._clipped += min(numbers) < -_ROUNDING or max(numbers) > _LARGEST
        return words_of(inside.ravel())

    def _pose(self, words: list[str]) -> list[str]:
        """A point that is missing, or lies outside the image, becomes unlabelled."""
        step = self.point_numbers
        blank = words_of([0, 0, 0] if step == 3 else [UNLABELLED, UNLABELLED])
        if len(words) < self.points * step:
            return blank * self.points
        pose, is_clipped = [], False
        for start in range(0, self.points * step, step):
            point = words[start : start + step]
            x, y, *flag = map(float, point)
            if _in_range([x, y]) and min(flag, default=0) >= 0:
                pose += point
            else:
                pose += blank
                is_clipped |= flag[0] > 0 if flag else min(x, y) >= 0
        self._clipped += is_clipped
        return pose


def words_of(numbers: Iterable[float]) -> list[str]:
    # Adding zero turns -0 into 0.
    return [np.format_float_positional(round(float(number), 10) + 0.0, trim="-") for number in numbers]


def _in_range(numbers: list[float]) -> bool:
    return all(0 <= number <= _LARGEST for number in numbers)


def _corners(centred: list[float]) -> Floats:
    x, y, width, height = centred
    corners: Floats = corners_of(np.array([[x - width / 2, y - height / 2, width, height]]))[0]
    return corners


def _inside_image(polygon: Floats) -> Floats:
    """Returns the part of the polygon from 0 to 1, by cutting it along each of the four edges in turn."""
    for axis, edge, inwards in ((0, 0, 1), (0, 1, -1), (1, 0, 1), (1, 1, -1)):
        depths = (polygon[:, axis] - edge) * inwards
        kept = []
        for index, depth in enumerate(depths):
            before = depths[index - 1]
            if depth * before < 0:
                kept.append(polygon[index - 1] + (polygon[index] - polygon[index - 1]) * before / (before - depth))
            if depth >= 0:
                kept.append(polygon[index])
        polygon = np.reshape(kept, (-1, 2))
    return polygon.clip(0, 1)
