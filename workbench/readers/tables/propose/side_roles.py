"""The columns that say which row this is and where it belongs, and hold neither truth nor prediction."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError, OptionError
from workbench.core.options import ImportOptions, Role, Split
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import role_of, strength_of, words
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints

SideRoles = dict[Role, Column]
_SIDE = (Role.WEIGHT, Role.GROUP, Role.ID, Role.MODEL, Role.SPLIT, Role.FOLD, Role.IMAGE, Role.QUERY, Role.ITEM)


def side_roles(table: Table, options: ImportOptions) -> SideRoles:
    """A model's column is only a candidate until `check_models` has seen it."""
    said = {role: name for role, name in options.columns if role in _SIDE}
    for role in said:
        if [each for each, _ in options.columns].count(role) > 1:
            raise OptionError("column", f"names the {role} twice. Give it once.")
    found = {role: table.named(name) for role, name in said.items() if name}
    taken = {name.casefold() for _, name in options.columns if name}
    free = [c for c in table.columns if c.name.casefold() not in taken and not c.element and not c.is_list]
    for column in sorted(free, key=lambda column: -strength_of(column.hint)):
        if (shown := _role_shown(column)) and shown not in said:
            found.setdefault(shown, column)
    return found


def _role_shown(column: Column) -> Role | None:
    role = role_of(column.hint)
    if role is not None and column.is_text and not column.sample:
        return None
    if role in (None, Role.ID, Role.IMAGE) and column.sample and all(map(_names_a_photo, column.sample[:5])):
        return Role.IMAGE
    if role is Role.SPLIT:
        if column.is_numeric:
            return Role.FOLD if "split" in words(column.name) else None
        is_plain = "split" in words(column.name) and len(set(column.sample)) <= 10
        return role if is_plain or (column.sample and all(map(Split.named, column.sample))) else None
    if (role is Role.IMAGE and not column.is_text) or (role is Role.MODEL and _holds_measurements(column)):
        return None
    return role if role in _SIDE else None


def _holds_measurements(column: Column) -> bool:
    """Versions such as 1.2 name models, but they repeat."""
    return column.is_numeric and 2 * len(set(values := column.sampled.texts.to_pylist())) > len(values)


def _names_a_photo(text: str) -> bool:
    return PureWindowsPath(text).suffix.lower() in PHOTO_SUFFIXES


def groups_of(column: Column) -> tuple[list[str], Ints]:
    """Its values in order of first appearance, and each row's index among them, or -1 if it has none."""
    distinct, codes = distinct_texts(column)
    if len(distinct) > limits.RUNS:
        raise InputError(
            f'{column.origin.path.name}: "{column.name}" has {len(distinct):,} values, and the limit is '
            f"{limits.RUNS} runs.",
            remedy("To slice by it, use ", OptionValue("by"), "."),
        )
    texts = distinct.to_pylist()
    names: dict[str, str] = {}
    for text in texts:
        if text.lower() not in MISSING - {"none"}:
            names.setdefault(label_key(text), text)
    place = {key: index for index, key in enumerate(names)}
    return list(names.values()), np.array([place.get(label_key(text), -1) for text in texts], dtype=np.int16)[codes]


def without_false_model(side: SideRoles, truths: Sequence[Column], options: ImportOptions) -> SideRoles:
    """Stacked models repeat the same ids or truths, which a feature such as a car's model does not."""
    column = side.get(Role.MODEL)
    if column is None or options.states(Role.MODEL) or _holds_models(column, side.get(Role.ID), truths):
        return side
    return {role: each for role, each in side.items() if role is not Role.MODEL}


def _holds_models(column: Column, id_column: Column | None, truths: Sequence[Column]) -> bool:
    names, model = distinct_texts(column)
    if id_column is not None:
        ids = distinct_texts(id_column)[1].astype(np.int64)
        pairs = np.unique(ids * len(names) + model)
        repeats, outside_the_largest = len(pairs) - ids.max() - 1, len(pairs) - np.bincount(pairs % len(names)).max()
        # A model that answers few of the rows repeats few ids, but nearly all of its own.
        if len(pairs) >= 1.5 * (ids.max() + 1) or 2 * repeats > outside_the_largest:
            return True
    if len(set(np.bincount(model).tolist())) > 1 or len(model) == len(names) > 1:
        return False
    order = np.argsort(model, kind="stable")
    by_model = (np.sort(distinct_texts(truth)[1][order].reshape(len(names), -1)) for truth in truths)
    return all((each == each[0]).all() for each in by_model)
