"""The commonest large file, a list of COCO results with nothing but their four fields, read on all cores.

Arrow parses without the interpreter lock and makes no Python objects. It only ever declines a file, which then goes to
the general reader, so every message and note comes from there.
"""

import os
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import json as arrow_json

from workbench.readers.detection.formats.coco_annotations import Annotations
from workbench.readers.files import reading
from workbench.utils.progress import Progress

_SCHEMA = pa.schema(
    {"image_id": pa.int64(), "category_id": pa.int64(), "bbox": pa.list_(pa.float64()), "score": pa.float64()}
)
_WORTH_BYTES = 1 << 22
_PIECE_BYTES = 1 << 23  # enough for Arrow to share among the cores
_START = re.compile(rb"[ \t\r\n]*\[[ \t\r\n]*(\{[^\n}]*\})")


def read_plain_results(path: Path, progress: Progress) -> tuple[Annotations, list[str]] | None:
    """Returns the boxes and the names of their fields, or None unless the file is large, plain and faultless."""
    with reading(path), path.open("rb") as file:
        if (size := path.stat().st_size) < _WORTH_BYTES or not (start := _START.match(file.read(1000))):
            return None
        names = [name.decode("latin-1") for name in re.findall(rb'"([^"]*)"', start[1])]
        if sorted(names) != sorted(_SCHEMA.names):
            return None
        boxes, piece = Annotations(), bytearray(_PIECE_BYTES)
        file.seek(start.start(1))
        while True:
            progress(f"Reading {path.name}", file.tell() / size)
            length = file.readinto(piece)
            if not (end := piece.rfind(b"}", 0, length) + 1) or not _add(np.frombuffer(piece, np.uint8, end), boxes):
                return None
            file.seek(end - length, os.SEEK_CUR)
            if (mark := file.read(1)) != b",":
                return (
                    (boxes, names) if (mark + file.read(1000)).strip(b" \t\r\n") == b"]" and not file.read(1) else None
                )


def _add(objects: NDArray[np.uint8], boxes: Annotations) -> bool:
    """Adds the objects, which have commas between them. Returns False if any of that is not plain."""
    commas = 1 + np.flatnonzero(objects[:-1] == ord("}"))
    if (objects[commas] != ord(",")).any():
        return False
    objects[commas] = ord("\n")  # Arrow reads JSON Lines
    options = arrow_json.ParseOptions(explicit_schema=_SCHEMA, unexpected_field_behavior="error")
    try:
        table = arrow_json.read_json(pa.BufferReader(objects), parse_options=options)
    except pa.ArrowException:
        return False
    image, category, bbox, score = (column.combine_chunks() for column in table.columns)
    numbers = bbox.flatten()
    if len(table) != len(commas) + 1 or any(each.null_count for each in (image, category, bbox, numbers, score)):
        return False
    # Unlike `to_numpy`, DLPack does not import pandas.
    xywh, scores = np.from_dlpack(numbers), np.from_dlpack(score)
    if (np.diff(np.from_dlpack(bbox.offsets)) != 4).any() or not (
        np.isfinite(xywh).all() and np.isfinite(scores).all()
    ):
        return False
    boxes.bbox.frombytes(xywh.tobytes())
    boxes.score.frombytes(scores.tobytes())
    for codes, encoded in (
        (boxes.image_id, image.dictionary_encode()),
        (boxes.category_id, category.dictionary_encode()),
    ):
        codes.add_encoded(encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).view(np.int32))
    return True
