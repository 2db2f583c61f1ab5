"""The classes of label images, by their values and their names."""

import re
from collections.abc import Collection
from pathlib import Path

from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.class_names import read_names
from workbench.readers.segmentation.label_images import COLOUR
from workbench.readers.segmentation.label_values import colour_name
from workbench.utils.text import listed

# As CVAT's labelmap.txt has them, such as "road:128,64,128::", or CamVid's list, such as "128 64 128 Road".
_TRIPLE = r"(\d{1,3})[,;\s]+(\d{1,3})[,;\s]+(\d{1,3})"
_NAME_FIRST, _NAME_LAST = re.compile(rf"(\D.*?)[:,;\s]+{_TRIPLE}[:,;\s]*"), re.compile(rf"{_TRIPLE}[,;\s]+(\D.*)")


def named_classes(
    values: Collection[int], ignore_label: int | None, path: Path | None, encoding: str
) -> tuple[dict[int, str], list[Note]]:
    """Returns each class's name by its value, rising. A class that only the list names is among them."""
    written = _names_by_value(values, ignore_label, path, encoding) if path else {}
    names: dict[int, str] = {}
    for value in sorted({*values, *written} - {ignore_label}):
        plain = colour_name(value) if value >= COLOUR else str(value)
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
    lines = [line for line in written.values() if not line.startswith("#")]
    coloured = [each for line in lines if (each := _name_and_colour(line))]
    if coloured and len(coloured) >= len(lines) - 1:
        if max(values, default=0) >= COLOUR:
            return {colour: name for name, colour in coloured}
        written = dict(enumerate(name for name, _ in coloured))
    if max(values, default=0) >= COLOUR:
        return {}
    if set(values) <= {0, 255} and ignore_label != 255 and 255 not in written and len(written) <= 2:
        return dict(zip((255, 0), reversed(written.values()), strict=False))
    # Where 0 means "unlabelled", as in ADE20K, a list without it starts at 1.
    if ignore_label == 0 and 0 in written and max(values, default=0) == len(written):
        return {value + 1: name for value, name in written.items()}
    return written


def _name_and_colour(line: str) -> tuple[str, int] | None:
    if found := _NAME_FIRST.fullmatch(line):
        name, *parts = found.groups()
    elif found := _NAME_LAST.fullmatch(line):
        *parts, name = found.groups()
    else:
        return None
    red, green, blue = map(int, parts)
    return name.strip(), COLOUR | red << 16 | green << 8 | blue
