"""Scoring several classes as one."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.core.errors import OptionError
from workbench.core.option_fields import named_values
from workbench.utils.arrays import Ints
from workbench.utils.text import listed

# Each is a new name, and the classes that take it. A later merge may take in an earlier one.
Merges = tuple[tuple[str, tuple[str, ...]], ...]


def parse_merges(given: Any) -> Merges:
    """Reads texts such as "vehicle=car,truck", or a mapping from names to lists. A name with a comma is quoted."""
    merges: dict[str, list[str]] = {}
    for name, value in named_values(given, "NAME=A,B"):
        is_listed = isinstance(given, Mapping) and isinstance(given.get(name), list | tuple)
        members = [str(value)] if is_listed else next(csv.reader([str(value)], skipinitialspace=True))
        merges.setdefault(name, []).extend(filter(None, map(str.strip, members)))
    return tuple((name, tuple(members)) for name, members in merges.items())


def find_class(name: str, classes: Sequence[str]) -> int | None:
    """Returns the place of the class of that name, or else of the only one that is another spelling of it."""
    if name in classes:
        return classes.index(name)
    places = [place for place, each in enumerate(classes) if _plain(each) == _plain(name)]
    return places[0] if len(places) == 1 else None


def _plain(name: str) -> str:
    """One model's file may write True or 1.0 where another's writes 1."""
    name = name.strip().casefold()
    return {"true": "1", "false": "0"}.get(name, re.sub(r"^(-?\d+)\.0*$", r"\1", name))


def merged_name(name: str, merges: Merges) -> str:
    """Returns what the class of that name is called after the merges."""
    return merged_classes([name], merges)[0][0]


def merged_classes(classes: Sequence[str], merges: Merges) -> tuple[tuple[str, ...], Ints]:
    """Returns the classes after the merges, and each old class's index among them. Unknown members are passed over."""
    names = list(classes)
    for name, members in merges:
        distinct = list(dict.fromkeys(names))
        taken = {distinct[place] for member in members if (place := find_class(member, distinct)) is not None}
        names = [name if each in taken else each for each in names]
    index = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return tuple(index), np.array([index[name] for name in names], dtype=np.int32)


def check_merges(merges: Merges, classes: Sequence[str]) -> None:
    """Raises `InputError` if a merge names a class that is not among those of any run."""
    for done, (_, members) in enumerate(merges):
        known, _ = merged_classes(classes, merges[:done])
        if unknown := [member for member in members if find_class(member, known) is None]:
            raise OptionError(
                "merge", f"cannot be used: there is no class {listed(unknown)}. Choose from {listed(known, 20)}."
            )
