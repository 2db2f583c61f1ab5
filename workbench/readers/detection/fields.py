"""The account of a file's fields or columns. A reader names those that it uses, and all others are unused."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from workbench.core.inventory import InputItem, InputKind, Unused
from workbench.readers.tables.cells.names import words

ANGLES = (
    "The boxes are scored as upright ones, whatever their angle. "
    "To score rotated boxes, both the truth and the predictions need their four corners."
)
MODELS = "The boxes of all its values are scored together. Give each model a file of its own."

_BLANK_TEXTS = ("", "false", "no", "none", "null", "nan", "na", "[]", "{}")


class _When(Enum):
    """What an unused field must be like to matter."""

    PRESENT = auto()
    FILLED = auto()  # some value is neither empty, nor 0, nor false
    VARIED = auto()  # two values differ


@dataclass(frozen=True)
class _Concern:
    pattern: str  # found in the name's words, joined by spaces
    when: _When
    warning: str | Unused


# The first that fits a name holds.
_CONCERNS = (
    _Concern(
        "neg category ids|not exhaustive category ids",
        _When.PRESENT,
        Unused.LVIS_FIELDS,
    ),
    _Concern("(segmentations?|segm|masks?|rle|polygons?)$", _When.FILLED, Unused.MASKS),
    _Concern("^(keypoints?|kpts|landmarks)$", _When.FILLED, Unused.KEYPOINTS),
    _Concern(
        "angle|rotation|theta|rbox|robndbox|obb|poly",
        _When.FILLED,
        ANGLES,
    ),
    _Concern(
        "(is)?ignored?|dont ?care|excluded?",
        _When.FILLED,
        "What is marked so counts like any other, as in pycocotools. To ignore an object, mark it as a crowd.",
    ),
    _Concern(
        "(is)?crowd|difficult",
        _When.FILLED,
        "Objects that are marked so count like any other. The manual lists the flags that each format can hold.",
    ),
    _Concern("^group id$", _When.FILLED, "Each shape of a group counts as an object of its own."),
    _Concern("^(model|detector)( name| id| version)?$", _When.VARIED, MODELS),
    _Concern(
        "^(split|subset|fold)$",
        _When.VARIED,
        "All the splits are scored together. Keep only one in the file to score it alone.",
    ),
    _Concern("^(sample )?weights?$", _When.VARIED, "Every box counts once, as detection metrics have no weights."),
    _Concern(
        "scores?|conf|confidences?|probs?|probability|objectness",
        _When.VARIED,
        'If it should rank the detections, make it the only one that is called "score".',
    ),
    _Concern(
        "pred|predicted|predictions?(?! id$)|(b?box|[xy] ?(min|max))$",
        _When.VARIED,
        "It may hold other boxes or classes than those that were scored. Keep one set of them in a file.",
    ),
)


class Fields:
    """Gathers the names of the fields that a file's records hold.

    `roles` gives the role of each field that the reader uses. A field inside another is written "outer.inner".
    An unused field is listed as a whole, without the fields inside it.
    """

    def __init__(self, roles: Mapping[str, str], kind: InputKind = "field") -> None:
        self._roles, self._kind = roles, kind
        self._containers = {name[:at] for name in roles for at, letter in enumerate(name) if letter == "."}
        self._matters: dict[str, bool] = {}
        self._first_values: dict[str, object] = {}

    def add_record(self, record: Mapping[str, Any], prefix: str = "") -> None:
        for key, value in record.items():
            name = prefix + key
            if name not in self._containers:
                self.add(name, (value,))
                continue
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, dict):
                    self.add_record(inner, f"{name}.")

    def add_element(self, element: Element, prefix: str = "") -> None:
        """Adds the attributes and the children of an XML element."""
        self.add_record(element.attrib, prefix)
        for child in element:
            name = prefix + child.tag
            if name in self._containers:
                self.add_element(child, f"{name}.")
            else:
                self.add(name, (len(child) or child.text,))

    def add(self, name: str, values: Iterable[object] = ()) -> None:
        """Adds a field. Its values are looked at only until it is known whether it matters."""
        if self._matters.setdefault(name, False) or name in self._roles or (concern := _concern(name)) is None:
            return
        if concern.when is _When.VARIED:
            self._matters[name] = any(value != self._first_values.setdefault(name, value) for value in values)
        else:
            self._matters[name] = concern.when is _When.PRESENT or not all(map(is_blank, values))

    def matters(self, name: str) -> bool:
        """Returns whether the field, which has no role, holds values that could change the result."""
        return self._matters.get(name, False)

    def inventory(self, file: str) -> tuple[InputItem, ...]:
        items = []
        for name, matters in self._matters.items():
            concern = _concern(name) if matters and name not in self._roles else None
            items.append(
                InputItem(self._kind, name, file, self._roles.get(name, ""), concern.warning if concern else "")
            )
        return tuple(items)


def with_role(role: str, names: str, prefix: str = "") -> dict[str, str]:
    """Returns that role for each of the names, which are separated by spaces."""
    return {prefix + name: role for name in names.split()}


def is_blank(value: object) -> bool:
    """Whether a value is empty, 0 or false, as such or as text."""
    if isinstance(value, list):
        return not any(value)
    if isinstance(value, str):
        return value.strip().lower() in _BLANK_TEXTS or not value.strip(" -0.,")
    return not value


@lru_cache(maxsize=4096)
def _concern(name: str) -> _Concern | None:
    text = " ".join(words(name.rpartition(".")[2]))
    return next((each for each in _CONCERNS if re.search(rf"\b(?:{each.pattern})\b", text)), None)
