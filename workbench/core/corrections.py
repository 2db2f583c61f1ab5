"""Corrections to the truth and tags, and the file that holds them. They apply in order, and never change the inputs."""

import json
import math
import unicodedata
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

import msgspec

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import Box, Rle, ShapeFields
from workbench.utils.numbers import format_amount
from workbench.utils.text import capitalised, quoted

FORMAT, VERSION = "evaluation-workbench-corrections", 1
ASK_TAG = "ask the labelling team"  # the one tag that is a verdict too


class Action(StrEnum):
    CONFIRM = "confirm"
    RELABEL = "relabel"
    EXCLUDE = "exclude"  # a row, or a whole image
    ADD = "add"
    MOVE = "move"
    REMOVE = "remove"
    IGNORE = "ignore"  # the object becomes a crowd region
    TAG = "tag"


_Hash = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{16}$")]


class RowContent(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """What identifies a row that has no id. Its hashes give away nothing of the cells."""

    columns: tuple[str, ...]  # that describe the row, and hold neither truth nor prediction
    inputs: _Hash | None = None  # of its cells in those, if no other row had the same
    cells: _Hash  # of the same with its truth and its predictions
    copy: Annotated[int, msgspec.Meta(ge=0)] = 0  # which one, of the rows with those cells
    is_distinct: bool = False  # its predictions alone are so precise that they identify it
    rows: Annotated[int, msgspec.Meta(ge=1)]  # how many the run had
    table: _Hash  # of the cells of all those rows, in any order
    order: tuple[_Hash, ...]  # of their truth and of their predictions, in their order


class Correction(msgspec.Struct, frozen=True, cache_hash=True, omit_defaults=True, forbid_unknown_fields=True):
    """One verdict or tag. It names a row by its id or its content, and an object by its image and its original box."""

    action: Action
    id: str | int | None = None
    column: str | None = None  # that holds the id, if it is not the run's id column
    row: int | None = None  # from 1, among the run's rows
    content: RowContent | None = None  # beside a row's number, or an id that only numbers the rows
    run: str | None = None  # the one that was reviewed; runs that pair with it follow
    split: str | None = None
    image: str | int | None = None
    box: Box | None = None
    copy: int = 0  # which one, of objects with the same box and label
    detection: Box | None = None  # the prediction that it was given on
    was: str | None = None  # the original label, which shows whether the truth has changed since
    label: str | int | None = None
    labels: tuple[str, ...] | None = None  # of a multilabel row
    value: float | None = None  # of a regression's row
    to: Box | None = None
    # The shape of an added or moved object, if it is more than its box.
    segmentation: Rle | None = None
    poly: tuple[float, ...] | None = None
    keypoints: tuple[float, ...] | None = None
    ignore: bool = False  # an added box is a crowd region
    tag: str | None = None
    comment: str = ""

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(problem)

    def _problem(self) -> str:
        numbers = (*(self.box or ()), *(self.to or ()), *(self.detection or ()), self.value or 0)
        numbers += (*(self.poly or ()), *(self.keypoints or ()))
        if self.poly is not None and len(self.poly) != 8:
            return '"poly" needs four corners, as eight numbers'
        if not all(math.isfinite(each) and abs(each) < limits.MAGNITUDE for each in numbers):
            return "a number is not finite"
        if [self.id, self.row, self.image].count(None) != 2:
            return 'it needs exactly one of "id", "row" and "image"'
        if self.is_tag:
            return tag_problem(self.tag or "")
        if self.tag is not None:
            return f'"{self.action}" takes no "tag"'
        if self.action is Action.RELABEL and (self.label, self.labels, self.value) == (None, None, None):
            return '"relabel" needs "label"'
        if self.image is None:
            is_for_rows = self.action in (Action.CONFIRM, Action.RELABEL, Action.EXCLUDE)
            return "" if is_for_rows else f'"{self.action}" needs "image"'
        if self.action is Action.EXCLUDE:
            return '"exclude" takes a whole image; "remove" takes one box' if self.box else ""
        needed = {Action.ADD: ("box", "label"), Action.MOVE: ("box", "to"), Action.RELABEL: ("box", "label")}
        names = () if self.action is Action.CONFIRM else needed.get(self.action, ("box",))
        if lacking := [name for name in names if getattr(self, name) is None]:
            return f'"{self.action}" needs "{lacking[0]}"'
        new_box = self.box if self.action is Action.ADD else self.to
        return "a new box needs a positive width and height" if new_box and min(new_box[2:]) <= 0 else ""

    @property
    def changes_truth(self) -> bool:
        return self.action not in (Action.CONFIRM, Action.TAG)

    @property
    def is_tag(self) -> bool:
        return self.action is Action.TAG

    def has_tag(self, name: str) -> bool:
        return self.tag is not None and tag_key(self.tag) == tag_key(name)

    @property
    def shape_fields(self) -> ShapeFields:
        given = {"segmentation": self.segmentation, "poly": self.poly, "keypoints": self.keypoints}
        return cast(ShapeFields, {name: value for name, value in given.items() if value is not None})

    @property
    def target(self) -> str:
        """The row or the image, in words."""
        if self.image is not None:
            return str(self.image)
        return f"row {self.row}" if self.id is None else str(self.id)

    @property
    def new_label(self) -> str:
        if self.labels is not None:
            return ", ".join(self.labels) or "no label"
        if self.value is not None:
            return format_amount(self.value, 15)
        return "" if self.label is None else str(self.label)

    @property
    def words(self) -> str:
        """What it does, such as "Relabel tv as laptop"."""
        old = self.was or ("the object" if self.image is not None else "the row")
        return {
            Action.CONFIRM: "The label is right",
            Action.RELABEL: f"Relabel {old} as {self.new_label}",
            Action.EXCLUDE: "Exclude the row" if self.image is None else "Exclude the image",
            Action.ADD: f"Ignore {self.new_label} here" if self.ignore else f"Add the missing {self.new_label}",
            Action.MOVE: f"Replace the {'mask' if self.segmentation else 'pose' if self.keypoints else 'box'} of {old}",
            Action.REMOVE: f"Remove {old}",
            Action.IGNORE: f"Ignore {old}",
            Action.TAG: capitalised(ASK_TAG) if self.has_tag(ASK_TAG) else f"Tag {quoted(self.tag)}",
        }[self.action]


Corrections = tuple[Correction, ...]


def tag_key(name: str) -> str:
    """Returns what two spellings of one tag have in common. Letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def tag_problem(name: str) -> str:
    if not name.strip():
        return 'a tag needs a name, in "tag"'
    return f"a tag has at most {limits.TAG_LETTERS} characters" if len(name) > limits.TAG_LETTERS else ""


def tag_names(corrections: Corrections) -> dict[str, str]:
    """Returns the first spelling of each tag by its `tag_key`, in the order of their first use."""
    names: dict[str, str] = {}
    for spelling in dict.fromkeys(correction.tag for correction in corrections):
        if spelling is not None:
            names.setdefault(tag_key(spelling), " ".join(spelling.split()))
    return names


def without_tags(corrections: Corrections) -> Corrections:
    return tuple(correction for correction in corrections if correction.tag is None)


def with_new_ones(corrections: Corrections, others: Corrections) -> Corrections:
    """Returns the corrections followed by the others, without repeating those that both have."""
    return (*corrections, *without(others, corrections))


def without(corrections: Corrections, others: Corrections) -> Corrections:
    """Returns the corrections in their order, less one for each that is among the others."""
    unmatched = Counter(others)
    kept = []
    for correction in corrections:
        unmatched[correction] -= 1
        if unmatched[correction] < 0:
            kept.append(correction)
    return tuple(kept)


def corrections_json(corrections: Corrections, **more: object) -> bytes:
    """Returns the content of a corrections file, with one correction on each line."""
    head = msgspec.json.encode({"format": FORMAT, "version": VERSION, **more})[:-1]
    return head + b',"corrections":[\n' + b",\n".join(map(msgspec.json.encode, corrections)) + b"\n]}\n"


def read_corrections(given: str | Path) -> Corrections:
    """Returns the corrections in a file. Raises `InputError` if it is damaged, or from a newer release."""
    path = Path(given)
    try:
        if path.stat().st_size > limits.WORKSPACE_BYTES:
            raise InputError(f"{path.name} is past the limit of {limits.WORKSPACE_BYTES // 2**20} MiB for corrections.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".csv":
            raise InputError(f"{path.name} is a list for people. To apply corrections, export them as JSON.") from None
        raise InputError(f"{path.name} is no corrections file, or is damaged: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'{path.name} is JSON, but no corrections file, whose "format" is "{FORMAT}".')
    if content.get("version") != VERSION:
        version = quoted(content.get("version"))
        raise InputError(f"{path.name} has version {version}, and this release reads corrections of version {VERSION}.")
    if not isinstance(entries := content.get("corrections"), list):
        raise InputError(f'{path.name} is a damaged corrections file: it has no list of "corrections".')
    corrections = []
    for number, entry in enumerate(entries, 1):
        try:
            corrections.append(_read_entry(entry))
        except (msgspec.ValidationError, ValueError) as error:
            raise InputError(f"{path.name}, correction {number}: {error}. Correct it, or delete it.") from None
    return tuple(corrections)


def _read_entry(entry: object) -> Correction:
    correction = msgspec.convert(entry, Correction)
    if isinstance(correction.label, str) and not correction.label.strip():
        raise ValueError('"label" is blank')
    # Half of a surrogate pair would otherwise fail only later, when the journal is written.
    msgspec.json.encode(correction)
    return correction
