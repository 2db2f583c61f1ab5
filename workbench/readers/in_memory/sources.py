"""Telling what the positional arguments hold: one model or several, and files, tables or boxes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.core.errors import InputError
from workbench.core.options import OUTPUT_ROLES, Role
from workbench.core.reading import Pairs
from workbench.readers.in_memory.coco import Coco, as_coco
from workbench.readers.in_memory.values import Values, as_values, described
from workbench.readers.tables.cells.names import names_output, role_of, strength_of

Content: TypeAlias = "Path | Coco | Values"


@dataclass(frozen=True, eq=False)
class Source:
    """One file's worth of data. Its path is called after its `name`."""

    name: str
    content: Content
    argument: str  # as messages call it
    roles: tuple[tuple[Role, str], ...] = ()  # those that keywords have given its columns
    class_scores: Pairs = ()  # each class with its column of y_score
    has_several_labels: bool = False  # y_true is a matrix, or holds sets

    @property
    def states_reading(self) -> bool:
        """Whether keywords name both its truth and its outputs."""
        return any(role in OUTPUT_ROLES and name for role, name in self.roles)


def source_of(data: Any, name: str, argument: str) -> Source:
    """Returns the source for a path, for COCO data, or for whatever `as_values` takes."""
    if isinstance(data, str | os.PathLike):
        return Source(name, as_path(data, argument), argument)
    return Source(name, as_coco(data, argument) or as_values(data, argument), argument)


def as_path(text: "str | os.PathLike[str]", argument: str) -> Path:
    """Returns the path, or raises `InputError` if no file can have it."""
    path = os.fsdecode(text)
    if not path or "\0" in path:
        raise InputError(f"{argument} cannot be {described(text)}, which is no path.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def models_in(data: Any, argument: str, *, has_truth: bool, names_columns: bool = False) -> list[Source]:
    """Returns a source for each model's predictions, and none for None.

    A mapping names its models, unless it is a COCO data set or holds the columns of one table. A list of paths,
    DataFrames or COCO results numbers them, and any other list is one model's values.
    """
    if data is None:
        return []

    def model(each: Any, name: str, place: str = "") -> Source:
        if has_truth and isinstance(each, list) and not each:  # a detector may well find nothing
            return Source(name, Coco([], argument + place), argument + place)
        return source_of(each, name, argument + place)

    if isinstance(data, Mapping) and not as_coco(data, argument):
        models = [model(each, str(name), f"[{name!r}]") for name, each in data.items()]
        if not _are_columns(models, has_truth=has_truth, names_columns=names_columns):
            return models
    elif isinstance(data, list | tuple) and (data or not has_truth) and all(map(_is_whole, data)):
        return [model(each, f"model-{place + 1}", f"[{place}]") for place, each in enumerate(data)]
    source = model(data, "predictions")
    if isinstance(coco := source.content, Coco) and isinstance(coco.document, Mapping) and not coco.has_scores:
        source = replace(source, name="annotations")  # the readers go by a file's name too
    return [source]


def _is_whole(each: object) -> bool:
    if isinstance(each, str):
        return bool(Path(each).suffix) or os.path.exists(os.path.expanduser(each))  # noqa: PTH110, PTH111
    return isinstance(each, os.PathLike | pd.DataFrame) or as_coco(each, "") is not None


def _are_columns(entries: list[Source], *, has_truth: bool, names_columns: bool) -> bool:
    """Whether the entries of a dict are the columns of one table, and not a model each."""
    if not entries or not all(_may_be_column(each.content) for each in entries):
        return False
    keys = [each.name for each in entries]
    if has_truth:
        # No model is called y_true, id or sample_weight.
        is_side = any(role_of(key) in (Role.TRUTH, Role.ID, Role.WEIGHT) and strength_of(key) > 1 for key in keys)
        return is_side or set(keys) == {"y_score", "y_pred"}
    # In {"truth": ..., "old": ..., "new": ...} the readers find the truth among the models.
    is_truth_among_models = Role.TRUTH in map(role_of, keys) and not any(map(names_output, keys))
    return names_columns or not is_truth_among_models


def _may_be_column(content: Content) -> bool:
    return isinstance(content, pd.Series) or (isinstance(content, np.ndarray) and not content.dtype.names)
