"""The names behind class indices: data.yaml, obj.names, classes.txt and their like."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, ClassEntry, whole_number
from workbench.readers.detection.documents import has_yaml_key, head_of, read_yaml
from workbench.readers.files import check_size, folder_contents, plain_path, read_text

YAML_SUFFIXES = (".yaml", ".yml")
_LISTS = ("classes.txt", "_classes.txt", "obj.names", "classes.names", "_darknet.labels")
_BOX_ROW = re.compile(r"\S+([ \t]+[-\d.e]+){4}")
_NUMBERED = re.compile(r"(\d{1,9})\s*[:,;\s]\s*(\S.*)", re.ASCII)


def is_names_list(path: Path) -> bool:
    """Returns whether the file is named as a list of class names is, such as classes.txt. It is not opened."""
    return path.name.lower() in _LISTS or path.suffix.lower() == ".names"


def read_names(path: Path, encoding: str) -> dict[int, str]:
    """From YAML or JSON, or from text with a name a line, which may begin with its index."""
    if path.is_dir():
        raise InputError(
            f"{path.name} is a folder.",
            remedy(OptionValue("names"), " takes a file with a class name a line, or a data.yaml."),
        )
    check_size(path, limits.NAMES_BYTES, "class names")
    if path.suffix.lower() in (*YAML_SUFFIXES, ".json") or has_yaml_key(head_of(path, encoding), "names"):
        return names_in(read_yaml(path, encoding), path)
    lines = [line.strip() for line in read_text(path, encoding).splitlines() if line.strip()]
    if len(lines) > 1 and "," in lines[0] and not _NUMBERED.fullmatch(lines[0]):
        lines = lines[1:] if all(map(_NUMBERED.fullmatch, lines[1:])) else lines  # a header, as Roboflow's list has
    numbered = {int(match[1]): match[2] for line in lines if (match := _NUMBERED.fullmatch(line))}
    # Names such as "10 km" and "20 km" begin with numbers too, but do not count from the start.
    is_numbered = (
        len(numbered) == len(lines) and min(numbered, default=0) <= 1 and len(lines) > max(numbered or [0]) / 2
    )
    return _checked(numbered if is_numbered else dict(enumerate(lines)), path)


def names_in(document: Any, path: Path) -> dict[int, str]:
    """The "names" of a data.yaml, or a bare list or map."""
    if isinstance(document, dict):
        document = next((value for key, value in document.items() if key.lower() == "names"), document)
    if isinstance(document, list):
        document = {str(index): name for index, name in enumerate(document)}
    entries = [(whole_number(key), name) for key, name in document.items()] if isinstance(document, dict) else []
    names = {index: name.strip() for index, name in entries if index is not None and isinstance(name, str)}
    return _checked(names if len(names) == len(entries) else {}, path)


def _checked(names: dict[int, str], path: Path) -> dict[int, str]:
    if not names:
        raise InputError(f'{path.name} holds no class names. Write a name a line, or "names: [cat, dog]" in YAML.')
    if len(names) > limits.CLASSES:
        raise InputError(f"{path.name}: {len(names):,} classes are past the limit of {limits.CLASSES:,}.")
    return names


def files_nearby(path: Path, *, above: bool = True) -> Iterator[list[Path]]:
    """Yields the files of the boxes' folder and of the one above it; from labels/val or valid/labels, two above."""
    path = plain_path(path)
    folders = [path if path.is_dir() else path.parent]
    if above:
        folders.append(folders[0].parent)
        if "labels" in (folder.name.lower() for folder in folders):
            folders.append(folders[1].parent)
    for folder in folders:
        with suppress(InputError):
            yield folder_contents(folder)[0]


def find_names(path: Path, encoding: str, *, above: bool = True) -> Path | None:
    for files in files_nearby(path, above=above):
        yamls = [f for f in files if f.suffix.lower() in YAML_SUFFIXES and describes_data_set(f, encoding)]
        for found in (yamls, [file for file in files if _holds_names(file, encoding)]):
            usual = [file for file in found if file.name.lower() in ("data.yaml", *_LISTS)]
            if usual or len(found) == 1:
                return (usual or found)[0]
    return None


def _holds_names(path: Path, encoding: str) -> bool:
    """The labels of an image called classes.jpg have the name of a list, but are none."""
    return is_names_list(path) and not _BOX_ROW.match(head_of(path, encoding))


def describes_data_set(path: Path, encoding: str) -> bool:
    """Other YAML that lies about must not stop the reading, so only a data.yaml has to be readable."""
    try:
        return has_yaml_key(head_of(path, encoding), "names")
    except InputError:
        return path.stem.lower() == "data"


def with_names(file: BoxFile, names: Mapping[int, str | None], source: Path | None) -> BoxFile:
    """The file with its ids named, and with the named classes that it has no boxes of."""
    ids = sorted({*names, *(entry.id for entry in file.classes if isinstance(entry.id, int))})
    position: dict[object, int] = {key: index for index, key in enumerate(ids)}
    label = np.array([position[entry.id] for entry in file.classes], dtype=np.int32)[file.label]
    return replace(file, classes=[ClassEntry(key, names.get(key)) for key in ids], label=label, names_file=source)


def has_only_indices(file: BoxFile) -> bool:
    return all(entry.name is None and isinstance(entry.id, int) for entry in file.classes)
