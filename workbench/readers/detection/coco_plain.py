"""The commonest large file, a list of COCO results with nothing but their four fields, read on all cores.

Arrow parses without the interpreter lock and makes no Python objects. It only ever declines a file, which then goes to
the general reader, so every message and note comes from there.
"""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import json as arrow_json

from workbench.readers.detection.coco_annotations import Annotations
from workbench.readers.files import reading
from workbench.utils.arrays import Floats

_SCHEMA = pa.schema(
    {"image_id": pa.int64(), "category_id": pa.int64(), "bbox": pa.list_(pa.float64()), "score": pa.float64()}
)
_WORTH_BYTES = 1 << 20
_END_BYTES = 1000
_START, _END = re.compile(rb"[ \t\r\n]*\[[ \t\r\n]*(\{[^\n}]*\})"), re.compile(rb"(\})[ \t\r\n]*\][ \t\r\n]*\Z")
_STRETCH = 1 << 20


def read_plain_results(path: Path) -> tuple[Annotations, list[str]] | None:
    """Returns the boxes and the names of their fields, or None unless the file is large, plain and faultless."""
    with reading(path):
        if path.stat().st_size < _WORTH_BYTES:
            return None
        with path.open("rb") as file:
            start = _START.match(file.read(_END_BYTES))
        names = [name.decode("latin-1") for name in re.findall(rb'"([^"]*)"', start[1])] if start else []
        if start is None or sorted(names) != sorted(_SCHEMA.names):
            return None
        content = np.fromfile(path, np.uint8)
    if (end := _END.search(content[-_END_BYTES:].tobytes())) is None:
        return None
    objects = content[start.start(1) : end.end(1) - _END_BYTES]
    if (count := _put_on_lines(objects)) is None or (table := _parsed(objects)) is None or len(table) != count:
        return None
    boxes = _as_annotations(table)
    return boxes and (boxes, names)


def _put_on_lines(objects: NDArray[np.uint8]) -> int | None:
    """Turns the comma after each object into a line end. Returns the objects' number, or None if a comma lacks."""
    count = 1
    for start in range(0, len(objects) - 1, _STRETCH):
        commas = start + 1 + np.flatnonzero(objects[:-1][start : start + _STRETCH] == ord("}"))
        if (objects[commas] != ord(",")).any():
            return None
        objects[commas] = ord("\n")
        count += len(commas)
    return count


def _parsed(objects: NDArray[np.uint8]) -> pa.Table | None:
    options = arrow_json.ParseOptions(explicit_schema=_SCHEMA, unexpected_field_behavior="error")
    try:
        return arrow_json.read_json(pa.BufferReader(objects), parse_options=options)
    except pa.ArrowException:
        return None


def _as_annotations(table: pa.Table) -> Annotations | None:
    boxes = Annotations()
    for batch in table.to_batches():
        bbox, score = batch["bbox"], batch["score"]
        numbers = bbox.flatten()
        if any(each.null_count for each in (*batch.columns, numbers)):
            return None
        if (np.diff(np.from_dlpack(bbox.offsets)) != 4).any():
            return None
        for column, values in ((boxes.bbox, numbers), (boxes.score, score)):
            floats: Floats = np.from_dlpack(values)
            if not np.isfinite(floats).all():
                return None
            column.frombytes(floats.tobytes())
    for codes, name in ((boxes.image_id, "image_id"), (boxes.category_id, "category_id")):
        encoded = table[name].combine_chunks().dictionary_encode()
        codes.add_encoded(encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices))
    return boxes
