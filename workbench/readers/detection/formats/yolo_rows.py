"""What the numbers after the class mean in YOLO's rows.

Ultralytics writes a box or a polygon, then any keypoints, then perhaps a confidence, and then perhaps a track id.
Nothing marks which of these a row has, so the rows of a folder are judged together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.readers.detection.box_file import LARGEST_FRACTION
from workbench.readers.detection.written_shapes import WrittenMask, WrittenPoses, WrittenShapes, WrittenSkeleton
from workbench.utils.arrays import Bools, Floats, Ints

_ROWS_JUDGED = 2_000
_LARGEST_PERCENTAGE = 100
_LONGEST_ROTATED_ROW = 10  # four corners, a confidence and a track id


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of different lengths."""

    values: Floats  # of all the rows, end to end
    starts: Ints
    lengths: Ints
    file: Ints  # the index of each row's file

    @property
    def last(self) -> Floats:
        return self.values[self.starts + self.lengths - 1]

    def first(self, count: int) -> Floats:
        """Returns the first numbers of each row, shaped (rows, count). No row may be shorter."""
        places: Ints = self.starts[:, None] + np.arange(count)
        return self.values[places]

    def spread(self) -> "Rows":
        step = len(self.starts) // _ROWS_JUDGED + 1
        return Rows(self.values, self.starts[::step], self.lengths[::step], self.file[::step])


@dataclass(frozen=True, eq=False)
class PlainRows:
    """The rows without keypoints and track ids, and with each polygon as the box around it."""

    values: Floats  # (rows, 5); the last is undefined where the width is 4
    widths: Ints  # how many numbers are left of each row: 4, 5 with a score, or more if it is no box
    polygon_lengths: Ints  # how many numbers of each row are a polygon's; 0 for a box
    is_pose: Bools
    keypoint_numbers: int  # how many numbers of a row were keypoints
    has_track_ids: bool

    @property
    def polygons(self) -> int:
        return int(np.count_nonzero(self.polygon_lengths))


def row_shapes(rows: Rows, plain: PlainRows, skeleton: Callable[[], WrittenSkeleton]) -> WrittenShapes:
    """Returns what the rows hold beyond boxes. Polygons are rotated boxes too if every row has four corners."""

    def masks() -> list[WrittenMask]:
        spans = zip(rows.starts.tolist(), plain.polygon_lengths.tolist(), strict=True)
        return [[rows.values[start : start + length].tolist()] if length else None for start, length in spans]

    def poses() -> WrittenPoses:
        numbers = np.full((len(rows.starts), plain.keypoint_numbers), np.nan)
        numbers[plain.is_pose] = rows.values[rows.starts[plain.is_pose, None] + 4 + np.arange(plain.keypoint_numbers)]
        return WrittenPoses(numbers, skeleton())

    are_rotated = plain.polygons and (plain.polygon_lengths == 8).all()
    return WrittenShapes(
        masks=masks if plain.polygons else None,
        corners=(lambda: rows.first(8).reshape(-1, 4, 2)) if are_rotated else None,
        poses=poses if plain.keypoint_numbers else None,
    )


def with_empty_masks_filled(rows: Rows) -> Rows:
    """Returns the rows with a box of no size in each that has only a confidence, as that of an empty mask has."""
    is_empty = rows.lengths == 1
    if not is_empty.any() or not (rows.lengths[~is_empty] % 2).all():
        return rows
    values, lengths = np.insert(rows.values, np.repeat(rows.starts[is_empty], 4), 0), rows.lengths + 4 * is_empty
    return Rows(values, np.cumsum(lengths) - lengths, lengths, rows.file)


def may_end_in_track_ids(rows: Rows) -> bool:
    """Returns whether the whole numbers that end rows of boxes could be track ids as well as scores in percent."""
    has_id, is_certain = _track_ids(rows, rows.lengths)
    return bool(has_id.any()) and not is_certain


def plain_rows(rows: Rows, keypoint_numbers: int) -> PlainRows:
    """Every row has at least four numbers. In a row of a pose, `keypoint_numbers` follow the box."""
    boxes, lengths = rows.first(4), rows.lengths
    is_pose = (lengths >= 4 + keypoint_numbers) & (lengths <= 6 + keypoint_numbers) & (keypoint_numbers > 0)
    widths = lengths - keypoint_numbers * is_pose
    in_fractions = bool((np.abs(boxes) <= LARGEST_FRACTION).all())
    has_id, is_certain = _track_ids(rows, widths) if in_fractions else (np.zeros(len(widths), dtype=bool), True)
    if is_certain:
        widths, lengths = widths - has_id, lengths - has_id

    values = np.column_stack([boxes, rows.values[rows.starts + lengths - 1]])
    polygon_lengths = np.zeros(len(widths), dtype=int)
    for row in np.flatnonzero((widths > 5) & ~is_pose).tolist():
        numbers = rows.values[rows.starts[row] : rows.starts[row] + lengths[row]].tolist()
        if all(abs(number) <= LARGEST_FRACTION for number in numbers):
            values[row, :4], widths[row] = _box_around(numbers), 4 + len(numbers) % 2
            polygon_lengths[row] = len(numbers) // 2 * 2
    used_numbers = keypoint_numbers if is_pose.any() else 0
    return PlainRows(values, widths, polygon_lengths, is_pose, used_numbers, bool(has_id.any()) and is_certain)


def _box_around(polygon: list[float]) -> tuple[float, float, float, float]:
    """In YOLO's own layout. An odd number out is the confidence."""
    end = len(polygon) // 2 * 2
    xs, ys = polygon[0:end:2], polygon[1:end:2]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs), max(ys) - min(ys)


def _track_ids(rows: Rows, widths: Ints) -> tuple[Bools, bool]:
    """Returns the rows that end in a track id, and whether that is certain.

    Ids are whole numbers from 1 up that do not recur within an image. Frames without tracks have rows without them.
    """
    none, last = np.zeros(len(widths), dtype=bool), rows.last
    is_whole = (widths > 4) & (last >= 1) & (last == np.floor(last))
    if not is_whole.any():
        return none, True
    if set(widths.tolist()) <= {5, 6} and is_whole[widths == 6].all() and (widths == 6).any():
        return widths == 6, True
    # In a file with ids every row has one, whereas a confidence or a corner is 1 only now and then.
    has_id = is_whole & ~np.isin(rows.file, rows.file[~is_whole])
    ids = last[has_id]
    is_unique = len(np.unique(np.column_stack([rows.file[has_id], ids]), axis=0)) == len(ids)
    if not len(ids) or ids.max() == 1 or not is_unique or (last[~has_id & (widths > 4)] > LARGEST_FRACTION).any():
        return none, True
    # Otherwise they may be confidences in percent.
    return has_id, bool(ids.min() == 1 or ids.max() > _LARGEST_PERCENTAGE or (widths != 5).any())


def clear_keypoint_numbers(rows: Rows) -> int:
    """Returns how many numbers of each row are keypoints, or 0 if the rows are not clearly poses."""
    rows = rows.spread()
    length = int(rows.lengths.min())
    if length < 7 or rows.lengths.max() > length + 1:
        return 0
    table = rows.first(length)
    if (length - 4) % 3 == 0 and np.isin(table[:, 6::3], (0, 1, 2)).all() and table[:, 6::3].any():
        return length - 4
    if length > _LONGEST_ROTATED_ROW:
        for per_point in (3, 2):
            count = (length - 4) // per_point * per_point
            if per_point == 2 and (table[:, 3 + count] > LARGEST_FRACTION).any():
                count -= 2  # a confidence and a track id
            if _fill_their_boxes(table[:, 4 : 4 + count].reshape(len(table), -1, per_point)[:, :, :2], table[:, :4]):
                return count
    return 0


def keypoint_numbers_if_poses(rows: Rows) -> int:
    """Returns how many numbers of a row are keypoints, supposing that the rows are poses; 0 if they cannot be.

    A point has two numbers or three, and a confidence may follow. The layout with most points in their box wins.
    """
    if count := clear_keypoint_numbers(rows):
        return count
    length = int(rows.lengths.min())
    if length != rows.lengths.max():
        return 0
    table = rows.spread().first(length)
    centre, size = table[:, None, :2], table[:, None, 2:4]
    inside: dict[int, float] = {}
    for count, per_point in product((length - 5, length - 4), (3, 2)):
        if count > 0 and count % per_point == 0:
            points = table[:, 4 : 4 + count].reshape(len(table), -1, per_point)[:, :, :2]
            share = float((np.abs(points - centre) <= 0.6 * size).all(axis=2).mean())
            inside[count] = max(inside.get(count, 0), share)
    return max(inside, key=inside.__getitem__, default=0)


def _fill_their_boxes(points: Floats, boxes: Floats) -> bool:
    """Keypoints lie in their box, all around its centre. A polygon's first corner is at the rim of the others."""
    centre, size = boxes[:, None, :2], boxes[:, None, 2:]
    with np.errstate(all="ignore"):
        offsets = np.where((points > 0).any(axis=2, keepdims=True), points - centre, 0)
        are_inside = (np.abs(offsets) <= 0.6 * size).all(axis=2).mean(axis=1) >= 0.9
        low, high = offsets.min(axis=1), offsets.max(axis=1)
        are_around = (np.abs(low + high) < 0.6 * (high - low)).all(axis=1)
    return bool((are_inside & are_around).mean() > 0.5)
