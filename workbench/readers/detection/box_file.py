"""The boxes of one file or folder, in its own terms, before they are joined to another's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from workbench.core.box_fields import BoxFormat, Fields
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.readers.detection.extra_fields import ExtraColumns
from workbench.readers.detection.written_shapes import WrittenShapes
from workbench.utils.arrays import Bools, Floats, Ints

Id = int | str

# A box may overhang its image, so fractions pass 1; no box in pixels stays this small.
LARGEST_FRACTION = 1.5
_WHOLE_NUMBER = re.compile(r"(-?\d{1,40})([.,]0*)?|\d\.\d+e\+\d\d", re.ASCII)


@dataclass(frozen=True)
class ImageEntry:
    id: Id | None = None
    name: str | None = None
    width: float = 0
    height: float = 0
    embedded_in: Path | None = None
    inner_name: str | None = None  # what its file of labels calls it inside, if that is another name

    @property
    def title(self) -> str:
        return self.name or str(self.id)


@dataclass(frozen=True)
class ClassEntry:
    """With neither id nor name, it is the one class of a file that names none."""

    id: Id | None = None
    name: str | None = None
    is_heading: bool = False  # only the parent of the others, as Roboflow's class 0 is

    @property
    def title(self) -> str:
        return self.name or ("object" if self.id is None else f"class {self.id}")


@dataclass(frozen=True, eq=False)
class WrittenFederation:
    """LVIS's fields, with each class by its id. The lists have an entry for each of the file's listed images."""

    negative: Sequence[Sequence[Id]]
    not_exhaustive: Sequence[Sequence[Id]]
    frequency: Mapping[Id, str]


@dataclass(frozen=True, eq=False, kw_only=True)
class BoxFile:
    path: Path  # the file, or the folder of a file an image
    format: str
    images: list[ImageEntry]
    classes: list[ClassEntry]
    image: Ints  # each box's index into images
    label: Ints  # each box's index into classes
    numbers: Floats  # (boxes, 4), as written
    layout: BoxFormat | None  # what the format prescribes or suggests
    layout_is_certain: bool = True
    fields: Fields = ()  # the order in which its lines were read, if it is text without a header
    in_fractions: bool = False
    score: Floats | None = None
    area: Floats | None = None  # NaN where the file gives none
    crowd: Bools | None = None
    difficult: Bools | None = None
    is_predictions: bool | None = None  # None where the content does not tell
    lists_empty_images: bool = True  # if not, an image that it lacks may be one without objects
    photos: Path | None = None  # the folder that the file itself names
    names_file: Path | None = None  # where its class names came from, if not from itself
    model: str = ""  # its name, if the file holds the boxes of several
    counts_from_one: bool = False  # its tool is known to write each class index plus one
    polygons: int = 0  # how many of its rows were read as polygons
    keypoint_numbers: int = 0  # how many numbers of a row were keypoints, or are so in its data set
    shapes: WrittenShapes = field(default_factory=WrittenShapes)
    federated: WrittenFederation | None = None
    files: tuple[Path, ...] = ()  # those that were read, where they are not `path` itself
    extra_columns: Callable[[], ExtraColumns] = ExtraColumns  # made on demand, as only a truth's are wanted
    inventory: tuple[InputItem, ...] = ()
    notes: tuple[Note, ...] = ()


def no_boxes(path: Path) -> BoxFile:
    """Returns what stands for predictions that have not been made yet."""
    none = np.empty(0, dtype=np.int32)
    return BoxFile(
        path=path,
        format="",
        images=[],
        classes=[],
        image=none,
        label=none,
        numbers=np.empty((0, 4)),
        layout=BoxFormat.XYWH,
    )


def plain_id(key: Id) -> Id:
    """Returns the id without its leading zeros: 139, "139" and "000139" all give 139."""
    return int(key) if isinstance(key, str) and key.isascii() and key.isdigit() and len(key) < 100 else key


def exact_id(key: Id) -> Id:
    """Returns one form for 139 and "139", and for the Unicode forms of a text. "000139" stays another id."""
    if isinstance(key, int):
        return key
    return plain if str(plain := plain_id(key)) == key and plain != key else unicodedata.normalize("NFC", key)


def match_ids(ids: Sequence[Id], among: Sequence[Id | None]) -> list[int]:
    """Returns each id's position among the others, or -1.

    Tools drop and add leading zeros, so "007" joins 7, but only if neither side has both.
    """
    exact = {exact_id(key): position for position, key in enumerate(among) if key is not None}
    own = list(map(exact_id, ids))
    if exact.keys() >= set(own):
        return [exact[key] for key in own]
    theirs, ours = Counter(map(plain_id, exact)), Counter(map(plain_id, set(own)))
    loose = {plain: position for key, position in exact.items() if theirs[plain := plain_id(key)] == ours[plain] == 1}
    return [exact.get(key, loose.get(plain_id(key), -1)) for key in own]


def index_ids(keys: Sequence[Id], known: Sequence[Id], form: Callable[[Id], Id]) -> tuple[list[Id], Ints]:
    """Returns the known ids followed by any new ones, each in the given form, and each key's index among them."""
    index = {key: position for position, key in enumerate(known)}
    positions = [
        position if position >= 0 else index.setdefault(form(key), len(index))
        for key, position in zip(keys, match_ids(keys, known), strict=True)
    ]
    return list(index), np.array(positions, dtype=np.int32)


def index_texts(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct texts, and each text's index among them."""
    index = {text: position for position, text in enumerate(dict.fromkeys(texts))}
    return list(index), np.fromiter(map(index.__getitem__, texts), np.int32, len(texts))


def whole_number(text: str) -> int | None:
    """3, also as spreadsheets and NumPy write it: 3.0 and 3.000e+00."""
    if not (match := _WHOLE_NUMBER.fullmatch(text)):
        return None
    if match[1]:
        return int(match[1])
    return int(value) if (value := float(text)).is_integer() else None


def index_classes(texts: Sequence[str], declared: Sequence[str] = ()) -> tuple[list[ClassEntry], Ints]:
    """Classes that are written as text, in order: ids if all are whole numbers, else names."""
    spellings, label = index_texts([*declared, *texts])
    names = [" ".join(spelling.split()) for spelling in spellings]
    ids = [number for name in names if (number := whole_number(name)) is not None]
    keys: list[Id] = [*ids] if len(ids) == len(names) else [*names]
    position = {key: index for index, key in enumerate(sorted(set(keys)))}
    classes = [ClassEntry(id=key) if isinstance(key, int) else ClassEntry(name=key) for key in position]
    return classes, np.array([position[key] for key in keys], dtype=np.int32)[label[len(declared) :]]


def are_fractions(numbers: Floats) -> bool:
    """Judged on a spread of the boxes."""
    sample = numbers[:: len(numbers) // 1000 + 1]
    return bool(len(sample) and np.median(np.abs(sample).max(axis=1)) <= LARGEST_FRACTION and (sample % 1).any())


def as_xywh(numbers: Floats, layout: BoxFormat) -> Floats:
    if layout is BoxFormat.XYWH:
        return numbers
    first, second = numbers[:, :2], numbers[:, 2:]
    return np.hstack([first, second - first] if layout is BoxFormat.XYXY else [first - second / 2, second])
