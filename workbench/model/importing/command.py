"""The command that reads the files as a request does."""

import shlex
from collections.abc import Iterator

from workbench.core.options import FileOptions, ImportOptions
from workbench.core.remedies import OptionValue, as_arguments, as_keywords
from workbench.workspace.state import WorkspaceState


def command_for(state: WorkspaceState) -> str:
    """Returns the command, or only Python's keywords if the data came from there."""
    imports = state.imports
    values = list(_general_values(imports))
    for own in imports.file_options:
        values += _file_values(own, "" if imports.in_memory(own.path) else f"{own.path}:")
    if imports.tables:
        return as_keywords(
            [value for value in dict.fromkeys(values) if value.name not in ("truth", "split", "metadata")]
        )
    return shlex.join(["workbench", "evaluate", *map(str, state.paths), *as_arguments(values)])


def _general_values(imports: ImportOptions) -> Iterator[OptionValue]:
    for name in ("truth", "task", "positive", "missing", "names", "metadata", "images"):
        if (value := getattr(imports, name)) is not None:
            yield OptionValue(name, str(value))
    yield from (OptionValue("split", f"{name}={path}") for name, path in imports.splits)
    yield from _file_values(imports, "")
    yield from (OptionValue("map", f"{label}={true_label}") for label, true_label in imports.label_map)
    if imports.exact_labels:
        yield OptionValue("exact_labels")


def _file_values(options: ImportOptions | FileOptions, prefix: str) -> Iterator[OptionValue]:
    yield from (OptionValue("column", f"{prefix}{role}={name}") for role, name in options.columns or ())
    yield from (
        OptionValue("column", f"{prefix}{model}.{role}={name}") for model, role, name in options.model_columns or ()
    )
    for name in ("scores", "sheet", "encoding"):
        if getattr(options, name) not in (None, getattr(ImportOptions(), name)):
            yield OptionValue(name, f"{prefix}{getattr(options, name)}")
