"""The kinds of Python value that an option can take, each with its check."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Real
from typing import Any

from workbench.core.errors import InputError
from workbench.utils.text import listed


@dataclass(frozen=True)
class Takes:
    words: str  # what is wanted, as in "k= takes a whole number"
    _convert: Callable[[Any], Any]
    may_be_path: bool = False  # a string names a file

    def converted(self, value: Any) -> Any:
        """Returns the value in a form that the option's parser takes. Raises `WrongTypeError`."""
        return self._convert(_unwrapped(value))


class WrongTypeError(Exception):
    """A value, or a part of one, is not of a type that its option takes."""


def _unwrapped(value: Any) -> Any:
    """Returns the Python value of a NumPy scalar, or of an array or a tensor without dimensions."""
    return value.item() if getattr(value, "ndim", None) == 0 and hasattr(value, "item") else value


def _of_type(value: Any, kind: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, kind):
        raise WrongTypeError
    return value


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not (isinstance(value, str | bytes | Mapping) or hasattr(value, "columns"))


def _items(value: Any) -> list[Any]:
    """Returns the items of a list, an array or the like. A single value is a list of one."""
    return list(map(_unwrapped, value)) if _is_collection(value) else [value]


def _flag(value: Any) -> bool:
    if not isinstance(value, int) or value not in (0, 1):
        raise WrongTypeError
    return bool(value)


def _number(value: Any) -> float:
    try:
        return float(_of_type(value, Real | str))
    except ValueError:
        raise WrongTypeError from None


def _whole_number(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise WrongTypeError
    return value if isinstance(value, int) else int(number)


def _numbers(value: Any) -> str | list[float]:
    return value if isinstance(value, str) else list(map(_number, _items(value)))


def _text(value: Any) -> Any:
    return _of_type(value, str)


def _texts(value: Any) -> list[str]:
    return list(map(_text, _items(value)))


def _text_or_number(value: Any) -> str:
    return str(_of_type(value, str | Real))


def _label(value: Any) -> str:
    return str(value) if isinstance(value, bool) else _text_or_number(value)


def _path(value: Any) -> Any:
    return _of_type(value, str | os.PathLike)


def _columns(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return _texts(value)
    return {
        _text(role): [""] if names is None else list(map(_label, _items(_unwrapped(names))))
        for role, names in value.items()
    }


def _merges(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return _texts(value)
    return {
        _label(_unwrapped(name)): members if isinstance(members, str) else list(map(_label, _items(members)))
        for name, members in value.items()
    }


def _costs(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return _text(value)
    return ",".join(f"{_text(outcome)}={_text_or_number(_unwrapped(cost))}" for outcome, cost in value.items())


def _splits(value: Any) -> Any:
    return {_text(name): data for name, data in value.items()} if isinstance(value, Mapping) else _texts(value)


def _renames(value: Any) -> Any:
    return {_text(old): _text(new) for old, new in value.items()} if isinstance(value, Mapping) else _texts(value)


def _label_map(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return _texts(value)
    return {_label(_unwrapped(label)): "" if own is None else _label(_unwrapped(own)) for label, own in value.items()}


def _size(value: Any) -> Any:
    return _numbers(value) if _is_collection(value) else _text_or_number(value)


def _labels(value: Any) -> Any:
    return value if isinstance(value, str) else list(map(_text_or_number, _items(value)))


def _names(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return value
    if isinstance(value, Set) and not isinstance(value, type({}.keys())):
        raise WrongTypeError  # it has no order
    if not isinstance(value, Mapping):
        if not _is_collection(value):
            raise WrongTypeError
        value = dict(enumerate(value))
    names = {_whole_number(_unwrapped(key)): _label(_unwrapped(name)).strip() for key, name in value.items()}
    if not names or min(names) < 0 or not all(names.values()):
        raise InputError("names= needs at least one name, no empty name, and no id below 0.")
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise InputError(f"names= lists {listed(twice)} twice. Give each class its own name.")
    return dict(sorted(names.items()))


TEXT = Takes("a string", _text)
TEXTS = Takes("a string or a list of strings", _texts)
FLAG = Takes("True or False", _flag)
WHOLE_NUMBER = Takes("a whole number", _whole_number)
NUMBER = Takes("a number", _number)
NUMBERS = Takes("a list of numbers", _numbers)
SHARE = Takes("a number, or a string such as '5%'", _text_or_number)
PATH = Takes("a path", _path, may_be_path=True)
TABLE = Takes("a DataFrame or a path", lambda value: value)
COLUMN = Takes("the name of a column", _text_or_number)
NAME = Takes("a name", _label)
NAMES = Takes("a list of names", _labels)
SHEETS = Takes("the name of a sheet", lambda value: list(map(_text_or_number, _items(value))))
ROLES = Takes("a dict from role to column, or a list of strings such as 'truth=label'", _columns)
SPLITS = Takes("a dict from the split's name to its table or path", _splits)
MERGES = Takes("a dict from the new name to a list of classes", _merges)
LABEL = Takes("a class label", _label)
LABEL_MAP = Takes("a dict from a predicted label to a true one, or to None for no answer", _label_map)
COSTS = Takes("a dict such as {'fp': 1, 'fn': 20}, or a string", _costs)
CLASS_NAMES = Takes("a list of names, a dict from id to name, or a path", _names, may_be_path=True)
SIZE = Takes("a string such as '3x2' or '8x6cm', or a width and a height in inches", _size)
RENAMES = Takes("a dict from a model's name to its new one", _renames)
