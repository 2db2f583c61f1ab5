"""The annotations of a COCO file as columns, with an account of every field that any of them has."""

import math
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, starmap
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from workbench.core.errors import InputError
from workbench.readers.detection.box_file import Id
from workbench.readers.detection.extra_fields import ExtraFields, may_be_column
from workbench.readers.detection.fields import Fields, is_blank
from workbench.readers.detection.formats.drawings import optional_number
from workbench.readers.detection.formats.json_list import UNDECODABLE, Piece, pieces
from workbench.utils.arrays import Ints
from workbench.utils.progress import Progress

_FOUR_NUMBERS = struct.Struct("4d")  # packing is the quickest way from tuples into an array
_T = TypeVar("_T")
_MOST_FIELDS = 100
COCO_BOX = 'A COCO box has "image_id", "category_id" and "bbox": [x, y, width, height].'


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, ...] | None = None
    score: float | None = None
    area: float | None = None
    iscrowd: bool | int | None = None
    id: Id | None = None
    file_name: str | None = None  # newer Ultralytics results
    attributes: Any = None  # CVAT's


class Codes(Generic[_T]):
    """A column of values that recur: the `distinct` ones in order of appearance, and each row's `index` among them."""

    def __init__(self) -> None:
        self._places: defaultdict[_T, int] = defaultdict(count().__next__)
        self._index = array("i")

    def __len__(self) -> int:
        return len(self._index)

    @property
    def distinct(self) -> list[_T]:
        return list(self._places)

    @property
    def index(self) -> Ints:
        return np.asarray(self._index)

    def add(self, values: Iterable[_T]) -> None:
        self._index.fromlist(list(map(self._places.__getitem__, values)))

    def add_encoded(self, distinct: Iterable[_T], index: Ints) -> None:
        places = np.fromiter(map(self._places.__getitem__, distinct), np.intc)
        self._index.frombytes(places[index].tobytes())


class Annotations:
    """Columns take a fraction of the memory that records do."""

    def __init__(self) -> None:
        self.image_id, self.category_id = Codes[Id](), Codes[Id]()
        self.file_name = Codes[str]()  # it leaves out the boxes that come before the first name
        self.iscrowd: list[bool] = []
        self.id: list[Id] = []
        self.bbox, self.score, self.area = array("d"), array("d"), array("d")
        self.rotation: dict[int, float] = {}  # by box, in degrees clockwise about its centre
        self.angle: dict[int, float] = {}  # by box, the fifth number of a "bbox"
        self.unboxed: list[int] = []  # those without a "bbox"
        self.extra = ExtraFields("object")


class _Decoder:
    """Decodes annotations, and tells `fields` of all their fields at next to no cost.

    The quick decoder knows the fields that have been met, and refuses any other. Only then is a piece decoded
    into dictionaries, to learn the new ones.
    """

    def __init__(self, fields: Fields, prefix: str) -> None:
        self._fields, self._prefix = fields, prefix
        self._met: dict[str, None] = {}
        self._learn([])

    def decode_quickly(self, text: str) -> list[_Annotation]:
        records: list[_Annotation] = self._quick.decode(text)
        return records

    def complete(self, piece: Piece[_Annotation], records: list[_Annotation]) -> None:
        """Adds the piece's annotations to `records`, which after an error holds those before the faulty one."""
        if piece.records is None:
            items = piece.items
            records.extend(map(msgspec.json.Decoder(_Annotation, strict=False).decode, items))
            self._learn(list(map(msgspec.json.decode, items)))
            return
        records += piece.records
        for attribute, name in self._others.items():
            self._fields.add(self._prefix + name, _distinct_values(records, attribute))

    def extra_values(self, text: str, records: list[_Annotation]) -> Iterator[tuple[str, list[Any]]]:
        """Yields each field that may be a column, with its values. A file without any is not decoded again."""
        if self.has_met("attributes"):
            yield "attributes", [box.attributes for box in records]
        if self._extra:
            extras = self._extra_decoder.decode(text)
            yield from ((name, list(map(attrgetter(attribute), extras))) for attribute, name in self._extra.items())

    def has_met(self, name: str) -> bool:
        return name in self._met

    def _learn(self, records: list[dict[str, Any]]) -> None:
        for record in records:
            self._fields.add_record(record, self._prefix)
            self._met.update(dict.fromkeys(record))
        own = msgspec.structs.fields(_Annotation)
        others = [name for name in self._met if name not in _Annotation.__struct_fields__ and _is_plain(name)]
        self._others = {f"other_{index}": name for index, name in enumerate(others[:_MOST_FIELDS])}
        only_null = [(each.name, None, None) for each in own if not each.required and each.name not in self._met]
        undecoded = [(attribute, msgspec.Raw, msgspec.Raw()) for attribute in self._others]
        record_type = msgspec.defstruct(
            "Annotation",
            [*only_null, *undecoded],
            bases=(_Annotation,),
            rename=self._others,
            forbid_unknown_fields=True,
        )
        self._quick = msgspec.json.Decoder(list[record_type], strict=False)  # type: ignore[valid-type]
        self._extra = {attribute: name for attribute, name in self._others.items() if may_be_column(name, "object")}
        extra_type = msgspec.defstruct("Extra", [(each, Any, None) for each in self._extra], rename=self._extra)
        self._extra_decoder = msgspec.json.Decoder(list[extra_type])  # type: ignore[valid-type]


def _is_plain(name: str) -> bool:
    """Whether msgspec accepts it as a field's name."""
    return name.isprintable() and '"' not in name and "\\" not in name


def _distinct_values(piece: list[_Annotation], attribute: str) -> Iterator[object]:
    for text in dict.fromkeys(map(bytes, map(attrgetter(attribute), piece))):
        yield msgspec.json.decode(text) if text else None


def read_annotations(path: Path, text: str, fields: Fields, progress: Progress, *, is_data_set: bool) -> Annotations:
    """`text` is their JSON list. Raises `InputError` for a faulty annotation, and `MalformedListError`."""
    prefix = "annotations." if is_data_set else ""
    decoder, boxes = _Decoder(fields, prefix), Annotations()
    for piece in pieces(text, decoder.decode_quickly):
        progress(f"Reading {path.name}", piece.share_done)
        start, records = len(boxes.image_id), list[_Annotation]()
        try:
            decoder.complete(piece, records)
            for name, values in decoder.extra_values(piece.text, records) if is_data_set else ():
                boxes.extra.add_values(start, (name,), values, prefix)
        except UNDECODABLE as error:
            number = start + min(len(records) + 1, len(piece.items))
            raise InputError(f"{path.name}, box {number}: {error}. {COCO_BOX}") from None
        boxes.image_id.add([box.image_id for box in records])
        boxes.category_id.add([box.category_id for box in records])
        if decoder.has_met("file_name"):
            boxes.file_name.add([box.file_name or "" for box in records])
        _add_numbers(boxes, [box.bbox or () for box in records], start, path)
        boxes.score.fromlist([math.nan if box.score is None else box.score for box in records])
        if is_data_set:
            boxes.area.fromlist([math.nan if box.area is None else box.area for box in records])
            boxes.iscrowd += [bool(box.iscrowd) for box in records]
            boxes.id += [box.id for box in records if box.id is not None]
        if decoder.has_met("attributes"):
            for index, (box, item) in enumerate(zip(records, piece.items, strict=True), start):
                fields.add_record({"attributes": box.attributes}, prefix)
                if degrees := _rotation(box, item, f"{path.name}, box {index + 1}"):
                    boxes.rotation[index] = degrees
    return boxes


def _add_numbers(boxes: Annotations, written: list[tuple[float, ...]], start: int, path: Path) -> None:
    if set(map(len, written)) != {4}:
        for place, numbers in enumerate(written):
            if len(numbers) not in (0, 4, 5):
                raise InputError(f'{path.name}, box {start + place + 1}: "bbox" has {len(numbers)} numbers. {COCO_BOX}')
            if not numbers:
                boxes.unboxed.append(start + place)
            elif len(numbers) == 5:
                boxes.angle[start + place] = numbers[4]
            written[place] = numbers[:4] or (0, 0, 0, 0)
    boxes.bbox.frombytes(b"".join(starmap(_FOUR_NUMBERS.pack, written)))


class _Outlined(msgspec.Struct):
    segmentation: Any = None


def _rotation(box: _Annotation, item: msgspec.Raw, place: str) -> float:
    """CVAT writes a rectangle as it was before it was turned. The box of a mask is around the mask already."""
    if not isinstance(box.attributes, dict) or is_blank(written := box.attributes.get("rotation")):
        return 0
    if not is_blank(msgspec.json.decode(item, type=_Outlined).segmentation):
        return 0
    return (optional_number(written, place, "rotation") or 0) % 360
