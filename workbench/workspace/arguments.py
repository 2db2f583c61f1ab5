"""Options as people write them, on the command line or in Python, made into a request."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError, OptionError
from workbench.core.option_fields import Option
from workbench.core.options import (
    FileOptions,
    merged_columns,
    model_columns_in,
)
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.files import plain_path
from workbench.readers.pipes import copy_of_pipe, is_pipe
from workbench.readers.samples import find_sample
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS, WorkspaceState


def request_for(files: Sequence[Path], given: Mapping[str, Any]) -> Request:
    """Returns the request for the files and the options. The keys are those of `OPTIONS`, and "sample".

    A value of None is as good as none. Raises `InputError` for a value that cannot be read.
    """
    stated = {name: value for name, value in given.items() if value is not None}
    if sample := stated.pop("sample", None):
        if files:
            raise InputError("", remedy("Give files or ", OptionValue("sample"), ", not both."))
        files = find_sample(sample).paths
    options = {OPTIONS[name]: value for name, value in stated.items()}
    values = {each.field: each.read(value) for each, value in options.items() if not each.per_file}
    named = [
        *files,
        *filter(None, [values.get("truth"), values.get("metadata")]),
        *(path for _, path in values.get("splits", ())),
    ]
    values |= _import_options({each: value for each, value in options.items() if each.per_file}, named)
    corrections_files = (plain_path(Path(stated["corrections"])),) if "corrections" in stated else ()
    state = WorkspaceState(tuple(files), corrections_files=corrections_files)
    request = Request(state.with_options(**values), stated=frozenset(values))
    copies = {path: copy_of_pipe(path) for path in request.state.inputs if is_pipe(path)}
    return request.with_paths(lambda path: copies.get(path, path)) if copies else request


def _import_options(stated: Mapping[Option, Any], files: Sequence[Path]) -> dict[str, Any]:
    """Returns the general options, and `file_options` for the values that begin with "FILE:"."""
    by_file: dict[Path | None, dict[str, Any]] = {}
    for each, given in stated.items():
        if isinstance(given, Mapping):
            by_file.setdefault(None, {}).update(_fields(each, given))
            continue
        texts: dict[Path | None, list[str]] = {}
        for value in given if isinstance(given, list | tuple) else [given]:
            path, text = _file_and_value(each, str(value), files)
            texts.setdefault(path, []).append(text)
        for path, own in texts.items():
            by_file.setdefault(path, {}).update(_fields(each, own if each.repeats else own[-1]))

    general = by_file.pop(None, {})
    for of_file in by_file.values():
        if "columns" in of_file:
            of_file["columns"] = merged_columns(general.get("columns", ()), of_file["columns"])
            of_file["model_columns"] = of_file["model_columns"] or general.get("model_columns", ())
    if by_file:
        general["file_options"] = tuple(FileOptions(path, **own) for path, own in by_file.items() if path)
    return general


def _fields(declared: Option, given: Any) -> dict[str, Any]:
    """Returns the value of the option's field. The roles of single models have a field of their own."""
    fields = {declared.field: declared.read(given)}
    if declared.name == "column":
        fields["model_columns"] = model_columns_in(given)
    return fields


def _file_and_value(declared: Option, text: str, files: Sequence[Path]) -> tuple[Path | None, str]:
    """Splits "FILE:VALUE". A column's name may hold colons, but a role and the other values do not."""
    head = text.partition("=")[0] if declared.repeats else text
    prefix, colon, _ = head.rpartition(":")
    if not colon:
        return None, text
    named = [path for path in files if prefix in (path.name, path.stem)]
    if len(named) == 1 or Path(prefix).exists():
        return named[0] if len(named) == 1 else Path(prefix), text[len(prefix) + 1 :]
    problem = "several files are" if named else "no file is"
    raise OptionError(declared.name, f'cannot be used: {problem} named "{prefix}". Write its path.', text)
