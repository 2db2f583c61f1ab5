"""The columns that say which row this is and where it belongs, and hold neither truth nor prediction."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import numpy as np

from workbench.core import limits
from workbench.core.errors import OptionError
from workbench.core.options import ImportOptions, Role, Split
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import names_a_model, role_of, strength_of, words
from workbench.readers.tables.cells.table import Table

SideRoles = dict[Role, Column]
_SIDE = (Role.WEIGHT, Role.GROUP, Role.ID, Role.MODEL, Role.SPLIT, Role.FOLD, Role.IMAGE, Role.QUERY, Role.ITEM)


def side_roles(table: Table, options: ImportOptions, key: Sequence[Column] = ()) -> SideRoles:
    """Returns the column of each role that has one. A `key` of one column, by which a truth was joined, is the id.

    A model's column is only a candidate until `holds_models` has seen it.
    """
    found = {}
    for role in _SIDE:
        names = options.names_of(role)
        if len(names) > 1:
            raise OptionError("column", f"names the {role} twice. Give it once.")
        if names and not (role is Role.ID and key):
            found[role] = table.named(names[0])
    if len(key) == 1 and _role_shown(key[0]) is not Role.IMAGE:
        found[Role.ID] = key[0]
    taken = options.stated_names
    free = [c for c in table.columns if c.name.casefold() not in taken and not c.element and not c.is_list]
    for column in sorted(free, key=lambda column: (-strength_of(column.hint), column.name)):
        shown = _role_shown(column)
        if shown and not options.states(shown):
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


def holds_models(column: Column, id_column: Column | None, truths: Sequence[Column]) -> bool:
    """Returns whether its values are named like models, or repeat the same ids or truths, as no car's model does."""
    names, model = distinct_texts(column)
    if 1 < len(names) <= limits.RUNS and 2 * sum(map(names_a_model, names.to_pylist())) > len(names):
        return True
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
