"""Cityscapes' conventions: which of a frame's files is the truth, and its two numberings of the classes."""

import re

import numpy as np

from workbench.readers.segmentation.label_images import COLOUR
from workbench.utils.arrays import Ints

VOID = 255
# In the order of their training ids, each with its label id and its colour. All other label ids are void.
_CLASSES = (
    *(("road", 7, 0x804080), ("sidewalk", 8, 0xF423E8), ("building", 11, 0x464646), ("wall", 12, 0x66669C)),
    *(("fence", 13, 0xBE9999), ("pole", 17, 0x999999), ("traffic light", 19, 0xFAAA1E), ("traffic sign", 20, 0xDCDC00)),
    *(("vegetation", 21, 0x6B8E23), ("terrain", 22, 0x98FB98), ("sky", 23, 0x4682B4), ("person", 24, 0xDC143C)),
    *(("rider", 25, 0xFF0000), ("car", 26, 0x00008E), ("truck", 27, 0x000046), ("bus", 28, 0x003C64)),
    *(("train", 31, 0x005064), ("motorcycle", 32, 0x0000E6), ("bicycle", 33, 0x770B20)),
)
NAMES = {label_id: name for name, label_id, _ in _CLASSES}
_BY_COLOUR = {COLOUR | colour: label_id for _, label_id, colour in _CLASSES}
_TRUTH = re.compile(r"_gt(Fine|Coarse)_label(Train)?Ids$")


def is_truth(stem: str) -> bool:
    return bool(_TRUTH.search(stem))


def has_training_ids(stem: str) -> bool:
    return stem.endswith("TrainIds")


def label_ids(values: Ints, *, are_training_ids: bool) -> Ints:
    """Returns the label id of each value or colour, or `VOID`."""
    known = dict(enumerate(NAMES)) if are_training_ids else {label_id: label_id for label_id in NAMES}
    return np.array([(known | _BY_COLOUR).get(value, VOID) for value in values.tolist()], dtype=np.int64)
