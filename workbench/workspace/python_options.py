"""Options as Python values: their names and types are checked, and they are put as `request_for` takes them."""

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.core.errors import ArgumentError, InputError
from workbench.core.option_fields import Option, options_of
from workbench.export.choices import FigureChoices
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.figures.view import View
from workbench.readers.in_memory.keyword_table import ROLES
from workbench.readers.in_memory.sources import as_path
from workbench.readers.in_memory.values import described
from workbench.readers.samples import SAMPLES
from workbench.utils.text import listed
from workbench.workspace.state import OPTIONS

FIGURE_OPTIONS = {
    each.name: each for record in (Style, FigureChoices, View) for each in options_of(record) if each.name != "view"
}
REPORT_OPTIONS = {each.name: each for each in options_of(ReportOptions)}

# What scikit-learn and its kin call the same things.
_OTHER_NAMES = {
    **dict.fromkeys(("y_prob", "y_proba", "proba", "probas_pred"), "y_score"),
    **dict.fromkeys(("labels", "classes", "class_names", "target_names"), "names"),
    **dict.fromkeys(("weight", "weights"), "sample_weight"),
    **dict.fromkeys(("y", "y_test"), "y_true"),
    "pos_label": "positive",
    "figsize": "size",
    "grayscale": "greyscale",
    "normalize": "shares",
}


class _WrongTypeError(Exception):
    """A value, or a part of one, is not of a type that its option takes."""


def python_options(options: Mapping[str, Any], declared: Mapping[str, Option] = OPTIONS) -> dict[str, Any]:
    """Returns the options that are not None, each in a form that `Option.read` takes.

    Class names become a dict by id. Metadata and splits, which may be data in memory, are left as they are. A name
    that is not `declared`, or a wrong type, raises `ArgumentError`.
    """
    known = ["sample", *OPTIONS] if declared is OPTIONS else list(declared)
    for name in options:
        if name not in known:
            raise ArgumentError(_unknown_words(name, known))
    return {name: _checked(name, value, declared) for name, value in options.items() if value is not None}


def python_path(value: Any) -> Path:
    """Returns the path of a file to write. Another type raises `ArgumentError`."""
    if not isinstance(value, str | os.PathLike):
        raise ArgumentError(f"path takes a path, not {described(value)}.")
    return as_path(value, "path")


def options_help(declared: Mapping[str, Option] = OPTIONS) -> str:
    """Returns each option's name, what it takes and what it does, laid out as a section of a docstring."""
    helps = {name: _help_of(each) for name, each in declared.items() if name != "truth"}
    if declared is OPTIONS:
        helps = {"sample": f"In place of data. One of: {', '.join(each.name for each in SAMPLES)}."} | helps
    return "\n".join(
        f"{name} : {_kind(name, declared)[0]}\n{textwrap.indent(textwrap.fill(text, 100), '    ')}"
        for name, text in helps.items()
    )


def _unknown_words(name: str, known: list[str]) -> str:
    if name in OPTIONS:
        return f"There is no option {name!r} here. Give it to evaluate()."
    candidates = [*known, *ROLES] if "sample" in known else known
    guesses = [_OTHER_NAMES.get(name), *get_close_matches(name, candidates, n=1, cutoff=0.7)]
    guess = next((f" Did you mean {each!r}?" for each in guesses if each in candidates), "")
    return f"There is no option {name!r}.{guess} Choose from: {', '.join(known)}."


def _help_of(declared: Option) -> str:
    """Many a help goes on from its label, which is left out where it only repeats the name."""
    is_plain = declared.label.lower() == declared.name.replace("_", " ") or declared.help.startswith(declared.label)
    return declared.help if is_plain else f"{declared.label}. {declared.help}"


def _checked(name: str, value: Any, declared: Mapping[str, Option]) -> Any:
    wanted, convert = _kind(name, declared)
    try:
        plain = convert(_unwrapped(value))
    except (_WrongTypeError, OverflowError):
        raise ArgumentError(f"{name}= takes {wanted}, not {described(value)}.") from None
    if isinstance(plain, os.PathLike) or (convert in (_path, _names) and isinstance(plain, str)):
        return as_path(plain, f"{name}=")
    return plain


def _kind(name: str, declared: Mapping[str, Option]) -> tuple[str, Callable[[Any], Any]]:
    """Returns what the option takes, in words, and the function that checks and converts it."""
    if name in _KINDS:
        return _KINDS[name]
    if declared[name].per_file or declared[name].repeats:
        return "a string or a list of strings", _texts
    return _KINDS_BY_PARSER.get(declared[name].parse, _TEXT)


def _unwrapped(value: Any) -> Any:
    """Returns the Python value of a NumPy scalar, or of an array or a tensor without dimensions."""
    return value.item() if getattr(value, "ndim", None) == 0 and hasattr(value, "item") else value


def _of_type(value: Any, kind: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, kind):
        raise _WrongTypeError
    return value


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | pd.DataFrame)


def _items(value: Any) -> list[Any]:
    """Returns the items of a list, an array or the like. A single value is a list of one."""
    return list(map(_unwrapped, value)) if _is_collection(value) else [value]


def _flag(value: Any) -> bool:
    if not isinstance(value, int) or value not in (0, 1):
        raise _WrongTypeError
    return bool(value)


def _number(value: Any) -> float:
    try:
        return float(_of_type(value, Real | str))
    except ValueError:
        raise _WrongTypeError from None


def _whole_number(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise _WrongTypeError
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
        raise _WrongTypeError  # it has no order
    if not isinstance(value, Mapping):
        if not _is_collection(value):
            raise _WrongTypeError
        value = dict(enumerate(value))
    names = {_whole_number(_unwrapped(key)): _label(_unwrapped(name)).strip() for key, name in value.items()}
    if not names or min(names) < 0 or not all(names.values()):
        raise InputError("names= needs at least one name, no empty name, and no id below 0.")
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise InputError(f"names= lists {listed(twice)} twice. Give each class its own name.")
    return dict(sorted(names.items()))


_TEXT = ("a string", _text)
_PATH = ("a path", _path)
_NUMBERS = ("a list of numbers", _numbers)
_COLUMN = ("the name of a column", _text_or_number)
_SHARE = ("a number, or a string such as '5%'", _text_or_number)
_KINDS_BY_PARSER: dict[Any, tuple[str, Callable[[Any], Any]]] = {
    bool: ("True or False", _flag),
    int: ("a whole number", _whole_number),
    float: ("a number", _number),
    Path: _PATH,
}
_KINDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "sample": _TEXT,
    "column": ("a dict from role to column, or a list of strings such as 'truth=label'", _columns),
    "split": ("a dict from the split's name to its table or path", _splits),
    "merge": ("a dict from the new name to a list of classes", _merges),
    "map": ("a dict from a predicted label to a true one, or to None for no answer", _label_map),
    "costs": ("a dict such as {'fp': 1, 'fn': 20}, or a string", _costs),
    "names": ("a list of names, a dict from id to name, or a path", _names),
    "metadata": ("a DataFrame or a path", lambda value: value),
    "positive": ("a class label", _label),
    "series": ("the name of a series", _label),
    "sheet": ("the name of a sheet", lambda value: list(map(_text_or_number, _items(value)))),
    "corrections": _PATH,
    "size": ("a string such as '3x2' or '8x6cm', or a width and a height in inches", _size),
    "rename": ("a dict from a model's name to its new one", _renames),
    "image": ("the name of an image", _text_or_number),
    **dict.fromkeys(("examples", "sections", "fields"), ("a list of names", _labels)),
    **dict.fromkeys(("sigmas", "edges"), _NUMBERS),
    **dict.fromkeys(("by", "by_second", "x", "y"), _COLUMN),
    **dict.fromkeys(("prevalence", "abstain", "tolerance"), _SHARE),
}
