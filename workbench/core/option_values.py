"""Import options as the user would type them."""

from collections.abc import Iterator

from workbench.core.options import FileOptions, ImportOptions
from workbench.core.remedies import OptionValue

_DEFAULTS = ImportOptions()


def option_values(options: ImportOptions) -> list[OptionValue]:
    """Returns the values that state the options: the general ones, and then those of single files."""
    values = list(_general_values(options))
    for own in options.file_options:
        values += _file_values(own, "" if options.in_memory(own.path) else f"{own.path}:")
    return values


def added_values(before: ImportOptions, after: ImportOptions) -> tuple[OptionValue, ...]:
    """Returns what must be added to a command with the options `before` to give those `after`."""
    known = option_values(before)
    return tuple(value for value in option_values(after) if value not in known)


def _general_values(options: ImportOptions) -> Iterator[OptionValue]:
    for name in ("truth", "task", "positive", "missing", "names", "metadata", "images", "shape", "ignore_label"):
        if (value := getattr(options, name)) is not None:
            yield OptionValue(name, str(value))
    if options.sigmas:
        yield OptionValue("sigmas", ",".join(map(str, options.sigmas)))
    yield from (OptionValue("split", f"{name}={path}") for name, path in options.splits)
    yield from _file_values(options, "")
    yield from (OptionValue("map", f"{label}={true_label}") for label, true_label in options.label_map)
    if options.exact_labels:
        yield OptionValue("exact_labels")


def _file_values(options: ImportOptions | FileOptions, prefix: str) -> Iterator[OptionValue]:
    for role, name in options.columns or ():
        yield OptionValue("column", f"{prefix}{role}={name}")
    for model, role, name in options.model_columns or ():
        yield OptionValue("column", f"{prefix}{model}.{role}={name}")
    if options.fields:
        yield OptionValue("fields", prefix + ",".join(options.fields))
    for text in options.pair.texts if options.pair else ():
        yield OptionValue("pair", prefix + text)
    for name in ("scores", "sheet", "encoding", "box_format", "class_ids"):
        if getattr(options, name) not in (None, getattr(_DEFAULTS, name)):
            yield OptionValue(name, f"{prefix}{getattr(options, name)}")
