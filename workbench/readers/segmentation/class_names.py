"""The classes of label images, by their values and their names."""

import re
from collections.abc import Collection
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.class_names import files_nearby, find_names, read_names
from workbench.readers.segmentation.label_images import COLOUR
from workbench.readers.segmentation.label_values import value_name
from workbench.utils.text import listed, quoted

# As CVAT's labelmap.txt has them, such as "road:128,64,128::", or CamVid's list, such as "128 64 128 Road".
_TRIPLE = r"(\d{1,3})[,;\s]+(\d{1,3})[,;\s]+(\d{1,3})"
_NAME_FIRST, _NAME_LAST = re.compile(rf"(\D.*?)[:,;\s]+{_TRIPLE}[:,;\s]*"), re.compile(rf"{_TRIPLE}[,;\s]+(\D.*)")
_LISTS = ("_classes.csv", "labelmap.txt", "class_dict.csv", "label_colors.txt", "class_names.txt")
_BACKGROUND = re.compile(r"[\W_]*(background|bg)[\W_]*", re.IGNORECASE)
_UNLABELLED = re.compile(r"background|^bg$|void|unlabel|ignore|unknown|undefined|other|none|no.?data", re.IGNORECASE)


def find_label_names(truth: Path, encoding: str) -> Path | None:
    """Returns the list of classes that lies nearest to the true label images, or None."""
    lists = (file for files in files_nearby(truth) for file in files if file.name.lower() in _LISTS)
    return next(lists, None) or find_names(truth, encoding)


def listed_colours(path: Path | None, encoding: str) -> tuple[int, ...]:
    """Returns each class's colour in the list's order, or none if the list has no colours."""
    return tuple(colour for _, colour in _coloured(read_names(path, encoding), path)) if path else ()


def names_a_background(path: Path | None, encoding: str) -> bool:
    """Returns whether the list's first class is the background, which a model should predict."""
    names = _names_by_value([0, 1, 2], None, path, encoding) if path else {}
    return is_background(names.get(0, ""))


def is_background(name: str) -> bool:
    return bool(_BACKGROUND.fullmatch(name))


def named_classes(
    values: Collection[int], ignore_label: int | None, path: Path | None, encoding: str
) -> tuple[dict[int, str], list[Note]]:
    """Returns each class's name by its value, rising. A class that only the list names is among them."""
    written = _names_by_value(values, ignore_label, path, encoding) if path else {}
    names: dict[int, str] = {}
    for value in sorted({*values, *written} - {ignore_label}):
        plain = value_name(value)
        name = written.get(value, plain)
        names[value] = f"{name} ({plain})" if name in names.values() else name
    if path is None or not (unnamed := [names[value] for value in names if value not in written]):
        return names, []
    advice = remedy("Check that it is their list, or give another with ", OptionValue("names"), ".")
    return names, [
        Note("classes-unnamed", f"{path.name} has no name for the classes {listed(unnamed)}.", remedies=(advice,))
    ]


def _names_by_value(values: Collection[int], ignore_label: int | None, path: Path, encoding: str) -> dict[int, str]:
    written = read_names(path, encoding)
    if coloured := _coloured(written, path):
        if max(values, default=0) >= COLOUR:
            return {colour: name for name, colour in coloured}
        written = dict(enumerate(name for name, _ in coloured))
    if max(values, default=0) >= COLOUR:
        return {}
    if len(written) == 1 and set(values) <= {0, 1, 255} and not is_background(name := next(iter(written.values()))):
        return {0: "background", 255 if 255 in values else 1: name}
    if set(values) <= {0, 255} and ignore_label != 255 and 255 not in written and len(written) <= 2:
        return dict(zip((255, 0), reversed(written.values()), strict=False))
    if ignore_label == 0 and 0 in written and _starts_at_1(written, max(values, default=0)):
        return {value + 1: name for value, name in written.items()}
    return written


def _starts_at_1(written: dict[int, str], highest: int) -> bool:
    """Where 0 means "unlabelled", as in ADE20K, a list may have no entry for it."""
    return highest == len(written) or (highest < len(written) - 1 and not _UNLABELLED.search(written[0]))


def _coloured(written: dict[int, str], path: Path) -> list[tuple[str, int]]:
    """Returns each name with its colour, or none unless most lines have those. Raises `InputError`."""
    lines = [line for line in written.values() if not line.startswith("#")]
    found = list(map(_name_and_colour, lines))
    places = [place for place, each in enumerate(found) if each]
    if not places or 2 * len(places) < len(lines):
        return []
    for place, line in enumerate(lines[: places[-1]]):
        is_heading = place < places[0] and not re.search(r"\d", line)
        # To skip it would give every later class the name of the next.
        if not found[place] and not is_heading:
            raise InputError(
                f"{path.name}: {quoted(line)} is not a name with a colour, as the other lines are. "
                "Give it three numbers from 0 to 255, or delete it."
            )
    return list(filter(None, found))


def _name_and_colour(line: str) -> tuple[str, int] | None:
    if found := _NAME_FIRST.fullmatch(line):
        name, *parts = found.groups()
    elif found := _NAME_LAST.fullmatch(line):
        *parts, name = found.groups()
    else:
        return None
    red, green, blue = map(int, parts)
    return name.strip(), COLOUR | red << 16 | green << 8 | blue
