"""Options as people write them, on the command line or in Python, made into a request."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from workbench.data.errors import InputError
from workbench.data.options import (
    BoxFormat,
    ClassIds,
    FileOptions,
    Missing,
    Options,
    Protocol,
    Role,
    ScoreKind,
    Task,
    merged_columns,
)
from workbench.readers.pipes import copy_of_pipe, is_pipe
from workbench.readers.samples import find_sample
from workbench.request import Request

_CHOICES: dict[str, type[StrEnum]] = {
    "task": Task,
    "scores": ScoreKind,
    "box_format": BoxFormat,
    "class_ids": ClassIds,
    "protocol": Protocol,
    "missing": Missing,
}
_KINDS: dict[str, type] = {
    **dict.fromkeys(("truth", "images", "names"), Path),
    **dict.fromkeys(("positive", "sheet", "by", "where", "choose", "encoding"), str),
    **dict.fromkeys(("threshold", "iou"), float),
    **dict.fromkeys(("k", "bins", "max_detections"), int),
    **dict.fromkeys(("exact_labels", "per_class", "intervals"), bool),
}


_PER_FILE = ("column", "scores", "encoding", "sheet", "box_format", "class_ids")


def request_for(files: Sequence[Path], given: Mapping[str, Any]) -> Request:
    """The keys are the command line's options. None is as good as nothing."""
    stated = {name: value for name, value in given.items() if value is not None}
    if sample := stated.pop("sample", None):
        if files:
            raise InputError("Give files or --sample, not both.")
        files = find_sample(sample).paths
    options = dict(_option(name, value) for name, value in stated.items() if name not in _PER_FILE)
    named = [*files, *filter(None, [options.get("truth")]), *(path for _, path in options.get("splits", ()))]
    options |= _import_options({name: stated[name] for name in _PER_FILE if name in stated}, named)
    request = Request(tuple(files), Options(**options), stated=frozenset(options))
    copies = {path: copy_of_pipe(path) for path in request.inputs if is_pipe(path)}
    return request.with_paths(lambda path: copies.get(path, path)) if copies else request


def _import_options(stated: Mapping[str, Any], files: Sequence[Path]) -> dict[str, Any]:
    """Returns the general options, and `file_options` for the values that begin with "FILE:"."""
    by_file: dict[Path | None, dict[str, Any]] = {}
    for name, given in stated.items():
        if isinstance(given, Mapping):
            by_file.setdefault(None, {}).update([_option(name, given)])
            continue
        texts: dict[Path | None, list[str]] = {}
        for value in given if isinstance(given, list | tuple) else [given]:
            path, text = _file_and_value(name, str(value), files)
            texts.setdefault(path, []).append(text)
        for path, own in texts.items():
            by_file.setdefault(path, {}).update([_option(name, own if name == "column" else own[-1])])

    general = by_file.pop(None, {})
    for of_file in by_file.values():
        if "columns" in of_file:
            of_file["columns"] = merged_columns(general.get("columns", ()), of_file["columns"])
    if by_file:
        general["file_options"] = tuple(FileOptions(path, **own) for path, own in by_file.items() if path)
    return general


def _file_and_value(name: str, text: str, files: Sequence[Path]) -> tuple[Path | None, str]:
    """Splits "FILE:VALUE". A column's name may hold colons, but a role and the other values do not."""
    head = text.partition("=")[0] if name == "column" else text
    prefix, colon, _ = head.rpartition(":")
    if not colon:
        return None, text
    named = [path for path in files if prefix in (path.name, path.stem)]
    if len(named) == 1 or Path(prefix).exists():
        return named[0] if len(named) == 1 else Path(prefix), text[len(prefix) + 1 :]
    problem = "several files are" if named else "no file is"
    raise InputError(f'--{name.replace("_", "-")} "{text}": {problem} named "{prefix}". Write its path.')


def _option(name: str, value: Any) -> tuple[str, Any]:
    if name == "column":
        pairs = _pairs(name, value, f"ROLE=NAME, where the role is one of {', '.join(Role)}")
        return "columns", tuple((_choice(name, Role, role), str(column)) for role, column in pairs)
    if name == "split":
        pairs = _pairs(name, value, "NAME=FILE or MODEL:NAME=FILE, such as test=predictions.csv")
        return "splits", tuple((split, Path(path)) for split, path in pairs)
    return name, _choice(name, _CHOICES[name], value) if name in _CHOICES else _KINDS[name](value)


def _choice(name: str, kind: type[StrEnum], value: Any) -> StrEnum:
    if (text := str(value).strip().lower()) not in tuple(kind):
        raise InputError(f'--{name.replace("_", "-")}: "{value}" is not one of {", ".join(kind)}.')
    return kind(text)


def _pairs(name: str, value: Any, form: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, own in value.items():
            yield from ((str(key), each) for each in (own if isinstance(own, list | tuple) else [own]))
        return
    for text in [value] if isinstance(value, str) else value:
        key, equals, rest = text.partition("=")
        if not key.strip() or not equals or not (rest or name == "column"):
            raise InputError(f'--{name} "{text}": write {form}.')
        yield key.strip(), rest
