"""The arguments of the Python functions, made into a request."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.core import limits
from workbench.core.errors import InputError, OptionError
from workbench.core.notes import Note
from workbench.core.option_fields import check_options
from workbench.core.options import FileOptions, ImportOptions, Task, merged_columns
from workbench.core.reading import Reading
from workbench.core.runs import IN_MEMORY_FOLDER
from workbench.readers.in_memory.coco import Coco
from workbench.readers.in_memory.files import GivenData
from workbench.readers.in_memory.keyword_reading import keyword_reading
from workbench.readers.in_memory.keywords import Inputs, with_keywords
from workbench.readers.in_memory.sources import Source, models_in, source_of
from workbench.readers.in_memory.swapped import SWAPPED, swap_note
from workbench.readers.pipes import is_pipe
from workbench.workspace.arguments import request_for
from workbench.workspace.python_options import python_options
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS


@dataclass(frozen=True)
class Call:
    """What a call of `evaluate` or `show` asks for."""

    request: Request
    notes: tuple[Note, ...]  # on how the keywords were read
    warning: Note | None  # that the arguments look swapped


def read_call(data: Any, truth: Any, keywords: Mapping[str, Any], options: Mapping[str, Any], folder: Path) -> Call:
    """Checks the arguments, and writes any boxes among them to files in `folder`.

    The `keywords` are y_true, y_score, y_pred and sample_weight, of which any may be None. A wrong argument raises
    `InputError`, which names it.
    """
    given = python_options(options)
    keywords = {keyword: value for keyword, value in keywords.items() if value is not None}
    if keywords and "sample" in given:
        raise InputError(f"Give {next(iter(keywords))} or sample, not both.")
    stated = _stated_roles(given)
    positional = _positional_inputs(data, truth, keywords, given, stated)
    inputs = with_keywords(positional, keywords, stated)

    # The readers look for images and class names one folder up too, and must not find those of others there.
    held = GivenData(folder / IN_MEMORY_FOLDER)
    names = inputs.names or {}
    listed_names = [names.get(number, str(number)) for number in range(min(max(names, default=-1) + 1, limits.CLASSES))]
    given = inputs.implied | given
    if inputs.truth:
        given["truth"] = held.path_of(inputs.truth, "y_true")
    paths = {source: held.path_of(source, class_names=listed_names) for source in inputs.predictions}
    given = _with_data_as_paths(given, inputs, paths, held)
    _check_paths(given, held)
    request = _request(given, inputs, paths, held)

    by_position = _swap_note(positional, stated) if inputs.truth else None
    warning = by_position or next((note for note in inputs.notes if note.code == SWAPPED), None)
    return Call(request, tuple(note for note in inputs.notes if note is not warning), warning)


def _with_data_as_paths(
    given: dict[str, Any], inputs: Inputs, paths: Mapping[Source, Path], held: GivenData
) -> dict[str, Any]:
    """Returns the options with a path in place of the splits, the metadata and the names that are in memory."""
    given = dict(given)
    if inputs.splits:
        given["split"] = {name: paths[source] for name, source in inputs.splits.items()}
    if "metadata" in given:
        given["metadata"] = held.path_of(source_of(given["metadata"], "metadata", "metadata"))
    if not isinstance(given.get("names"), Path):
        are_in_memory = bool(paths) and all(path in held.tables for path in paths.values())
        given["names"] = held.names_file(inputs.names) if inputs.names and not are_in_memory else None
    return given


def _check_paths(given: Mapping[str, Any], held: GivenData) -> None:
    for name in ("truth", "names", "metadata", "corrections"):
        path = given.get(name)
        if path and path not in held.tables and not is_pipe(path) and not os.path.exists(path):  # noqa: PTH110
            raise OptionError(name, f"cannot be used: {path} does not exist. Check the path.")


def _request(given: dict[str, Any], inputs: Inputs, paths: Mapping[Source, Path], held: GivenData) -> Request:
    """Returns the checked request, with the tables that are in memory and the Readings that keywords state."""
    request = request_for([paths[source] for source in inputs.models], given)
    request = request.with_imports(_with_roles(request.state.imports, paths))
    request = request.with_options(tables=tuple(held.tables.values()))
    if model_names := _model_names(inputs.models, paths):
        request = request.with_options(model_names=model_names)
    state = request.state
    for part in (state.imports, state.settings, state.view):
        check_options(part)
    readings = [
        keyword_reading(source, held.tables[path], state.imports.for_file(path))
        for source, path in paths.items()
        if source.states_reading
    ]
    return replace(request, state=replace(state, readings=_agreeing(readings)))


def _agreeing(readings: Sequence[Reading]) -> tuple[Reading, ...]:
    """Returns the Readings as multiclass if any is, since a split or a model may lack a class."""
    if {reading.task for reading in readings} != {Task.BINARY, Task.MULTICLASS}:
        return tuple(readings)
    return tuple(replace(reading, task=Task.MULTICLASS, positive=None) for reading in readings)


def _stated_roles(given: Mapping[str, Any]) -> ImportOptions:
    """Returns the options that bear on how the keywords are read. Columns named for one file are left out."""
    columns = given.get("column", [])
    if not isinstance(columns, Mapping):
        columns = [text for text in columns if ":" not in text.partition("=")[0]]
    return ImportOptions(
        columns=OPTIONS["column"].read(columns),
        task=OPTIONS["task"].read(given["task"]) if "task" in given else None,
        positive=given.get("positive"),
        label_map=OPTIONS["map"].read(given.get("map", ())),
    )


def _positional_inputs(
    data: Any, truth: Any, keywords: Mapping[str, Any], given: Mapping[str, Any], stated: ImportOptions
) -> Inputs:
    has_outputs = bool(keywords.keys() & {"y_score", "y_pred"})
    has_truth = not has_outputs and (truth is not None or not isinstance(keywords.get("y_true", ""), str))
    splits, names = given.get("split"), given.get("names")
    if splits and not isinstance(splits, Mapping):
        if keywords.keys() - {"y_true"}:
            raise InputError(f"Beside {next(iter(keywords))}, split= takes a dict from the split's name to its table.")
        splits = None
    return Inputs(
        models_in(data, "predictions", has_truth=has_truth, names_columns=bool(keywords or stated.columns)),
        {name: source_of(each, f"model_{name}", f"split[{name!r}]") for name, each in (splits or {}).items()},
        None if truth is None else source_of(truth, "truth", "truth"),
        names if isinstance(names, Mapping) else None,
    )


def _with_roles(imports: ImportOptions, paths: Mapping[Source, Path]) -> ImportOptions:
    """The roles hold for each file alone, since the models' columns may differ."""
    for source, path in paths.items():
        if source.roles:
            own = next((each for each in imports.file_options if each.path == path), FileOptions(path))
            columns = merged_columns(imports.for_file(path).columns, source.roles)
            imports = imports.with_file_options(replace(own, columns=columns))
    return imports


def _model_names(models: Sequence[Source], paths: Mapping[Source, Path]) -> tuple[tuple[str, str], ...]:
    """Returns the names that the files could not take, such as those with spaces, each after its file's.

    Tables that were given by position keep their file's name, which users' scripts rely on.
    """
    written = [each for each in models if not isinstance(each.content, Path)]
    named = [each for each in written if each.roles or isinstance(each.content, Coco)]
    return tuple((paths[each].stem, each.name) for each in named if paths[each].stem != each.name)


def _swap_note(positional: Inputs, stated: ImportOptions) -> Note | None:
    if len(positional.models) != 1 or positional.truth is None or stated.task == Task.REGRESSION:
        return None
    return swap_note(positional.models[0].content, positional.truth.content)
