"""The orders of fields that tools write, and which of them some rows fit. The other file decides among those."""

from dataclasses import dataclass

import numpy as np

from workbench.core.box_fields import YOLO_POLYGON, YOLO_POSE, Field, Fields, box_places, parse_fields
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import LARGEST_FRACTION
from workbench.readers.detection.formats.text import VOC_RESULTS
from workbench.readers.detection.formats.text_rows import TextRows
from workbench.readers.detection.formats.yolo_rows import (
    clear_keypoint_numbers,
    keypoint_numbers_if_poses,
    plain_rows,
    with_empty_masks_filled,
)
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.utils.arrays import Floats
from workbench.utils.text import counted, quoted

_ROWS_JUDGED = 2_000
_ENOUGH_ROWS = 10
_LARGEST_SCORE = 100


def _order(text: str) -> Fields:
    return parse_fields(text.replace("BOX", "box,box,box,box"))


_YOLO_BOX = _order("class,cx,cy,w,h")
_BY_CLASS = _order("image,score,BOX")
_KITTI = "class,_,_,_,xmin,ymin,xmax,ymax,_,_,_,_,_,_,_"
_MOT = "image,_,xmin,ymin,w,h"
_VISDRONE = "xmin,ymin,w,h,{},class,_,_"
# The most usual first.
_PLAIN_ORDERS = [
    _order(text)
    for text in """
    class,BOX  class,score,BOX  class,BOX,score  image,score,BOX  BOX,score,class  BOX,class,score  BOX,class  BOX,score
    score,BOX  score,class,BOX  BOX  image,BOX,class  image,class,BOX  image,BOX,score  image,BOX  image,BOX,score,class
    image,BOX,class,score  image,class,score,BOX  image,class,BOX,score  image,score,class,BOX  image,score,BOX,class
    class,image,score,BOX  image,_,_,class,BOX
    """.split()  # noqa: SIM905
]


@dataclass(frozen=True, eq=False)
class _Profile:
    """What one field holds."""

    values: Floats  # of a spread of the rows, without the words
    is_words: bool
    is_images: bool

    @property
    def is_whole(self) -> bool:
        return not self.is_words and bool((self.values % 1 == 0).all())

    @property
    def is_fraction(self) -> bool:
        return bool(np.median(abs(self.values)) <= LARGEST_FRACTION)

    @property
    def is_probability(self) -> bool:
        return bool((abs(self.values) <= 1).all())

    def is_among(self, *values: float) -> bool:
        return not self.is_words and bool(np.isin(self.values, values).all())


def field_orders(rows: TextRows, keypoint_numbers: int = 0) -> list[Fields]:
    """Returns the orders that the rows fit, the most usual first. A pose has that many numbers after its box."""
    if not rows.width:
        return [_YOLO_BOX]
    profiles = _profiles(rows)
    return _of_known_data_sets(profiles) or _of_ultralytics(rows, profiles, keypoint_numbers) or _plain(rows, profiles)


def unknown_layout(rows: TextRows) -> ImageReadingError:
    row = int(np.argmax(rows.widths == rows.width))
    shown = quoted(" ".join(rows.cells(row)))
    if rows.width < 5:
        return ImageReadingError(f"{rows.place(row)}: {shown} is not a box, which has four numbers.")
    example = OptionValue("fields", "class,score,xmin,ymin,xmax,ymax,_")
    return ImageReadingError(
        f"The layout of {rows.path.name} is not known. {rows.place(row)} has {counted(rows.width, 'field')}: {shown}.",
        remedy("Name them in their order, with _ for each that is skipped, as in ", example, "."),
        path=rows.path,
    )


def _profiles(rows: TextRows) -> list[_Profile]:
    usual = np.flatnonzero(rows.widths == rows.width)
    sample = usual[:: len(usual) // _ROWS_JUDGED + 1]
    profiles = []
    for field in range(min(rows.width, _LARGEST_SCORE)):
        values = rows.values(field, sample)
        numbers = values[np.isfinite(values)]
        is_words = 2 * len(numbers) < len(values)
        is_images = is_words and rows.texts(field, sample[:1])[0].lower().endswith(PHOTO_SUFFIXES)
        profiles.append(_Profile(numbers, is_words, is_images))
    return profiles


def _of_known_data_sets(profiles: list[_Profile]) -> list[Fields]:
    """Returns the order of KITTI, of MOT or of VisDrone, all of which are in pixels."""
    width, words = len(profiles), [place for place, profile in enumerate(profiles) if profile.is_words]

    def is_in_pixels(first: int) -> bool:
        return not all(profile.is_fraction for profile in profiles[first : first + 4])

    if words == [0] and width in (15, 16) and is_in_pixels(4):
        return [_order(_KITTI + ",score" * (width - 15))]
    if words == [2] and width in (17, 18) and is_in_pixels(6):
        return [_order(f"image,_,{_KITTI}" + ",score" * (width - 17))]
    if words or width not in range(7, 11):
        return []
    if width == 8 and profiles[5].is_whole and profiles[6].is_among(-1, 0, 1) and profiles[4].is_probability:
        return [_order(_VISDRONE.format("keep" if profiles[4].is_whole else "score"))] if is_in_pixels(0) else []
    is_tracked = width > 7 or profiles[1].is_among(-1)
    if not (is_tracked and profiles[0].is_whole and profiles[1].is_whole and is_in_pixels(2)):
        return []
    seventh = "keep" if profiles[6].is_among(0, 1) else "_" if profiles[6].is_among(-1) else "score"
    return [_order(f"{_MOT},{seventh}" + ",_" * (width - 7))]


def _of_ultralytics(rows: TextRows, profiles: list[_Profile], keypoint_numbers: int) -> list[Fields]:
    """Returns the orders of rows that go on after their box with keypoints or a track id, or that are polygons."""
    numbers = with_empty_masks_filled(rows.numbers)
    if rows.words or profiles[0].is_images or numbers.lengths.min() < 4 or numbers.lengths.max() < 5:
        return []
    is_long = numbers.lengths.max() > 5
    plain = plain_rows(numbers, (keypoint_numbers or clear_keypoint_numbers(numbers)) if is_long else 0)
    if plain.keypoint_numbers:
        return [YOLO_POSE]
    if plain.polygons:
        return [YOLO_POLYGON, YOLO_POSE] if keypoint_numbers_if_poses(numbers) else [YOLO_POLYGON]
    if plain.has_track_ids:
        return [(*_YOLO_BOX, *[Field.SCORE] * int(plain.widths.max() > 4), Field.TRACK)]
    return []


def _plain(rows: TextRows, profiles: list[_Profile]) -> list[Fields]:
    fitting = [order for order in _PLAIN_ORDERS if len(order) == rows.width and _fits(order, profiles)]
    if _BY_CLASS in fitting and all(VOC_RESULTS.fullmatch(file.stem) for file in rows.files):
        return [_BY_CLASS]
    if len(rows.files) > 1 and not profiles[0].is_images:
        # Each of several files is an image, or else a class.
        fitting = [order for order in fitting if Field.IMAGE not in order or order == _BY_CLASS] or fitting
    oddness = {order: _oddness(order, profiles) for order in fitting}
    least_odd = [order for order in fitting if oddness[order] == min(oddness.values())]
    as_yolo = [order for order in least_odd if order[0] is Field.CLASS and Field.IMAGE not in order]
    if as_yolo and profiles[0].is_whole and all(profile.is_fraction for profile in profiles[2:5]):
        return sorted(as_yolo, key=lambda order: order[-1] is not Field.SCORE)
    return least_odd


def _fits(order: Fields, profiles: list[_Profile]) -> bool:
    for field, profile in zip(order, profiles, strict=True):
        if field in (Field.CLASS, Field.IMAGE):
            fits = (profile.is_words or profile.is_whole) and (field is Field.IMAGE or not profile.is_images)
        else:
            fits = not profile.is_words
        if not fits:
            return False
    # Four fractions alone are YOLO's row with one of its numbers lost.
    return len(order) > 4 or not all(profile.is_fraction for profile in profiles[1:])


def _oddness(order: Fields, profiles: list[_Profile]) -> int:
    """Returns how many fields hold what they seldom would in that order."""
    box = [profiles[place] for place in box_places(order)]
    in_fractions = sum(profile.is_fraction for profile in box) > 2
    odd = sum(not profile.is_fraction if in_fractions else profile.is_probability for profile in box)
    if Field.SCORE in order:
        odd += int(abs(profiles[order.index(Field.SCORE)].values).max() > _LARGEST_SCORE)
    if Field.CLASS in order and not in_fractions and not (ids := profiles[order.index(Field.CLASS)]).is_words:
        is_telling = len(ids.values) >= _ENOUGH_ROWS or ids.values.max() > _LARGEST_SCORE
        odd += int(is_telling and ids.values.max() > min(profile.values.max() for profile in box))
    return odd
