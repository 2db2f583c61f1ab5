"""Options as Python values: their names and types are checked, and they are put as `request_for` takes them."""

import os
import textwrap
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from workbench.core import python_values
from workbench.core.errors import ArgumentError
from workbench.core.option_fields import Option, options_of
from workbench.core.python_values import Takes, WrongTypeError
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.figures.view import View
from workbench.readers.in_memory.keyword_table import ROLES
from workbench.readers.in_memory.sources import as_path
from workbench.readers.in_memory.values import described
from workbench.readers.samples import SAMPLES
from workbench.workspace.state import OPTIONS

FIGURE_OPTIONS = {each.name: each for each in (*options_of(Style), *options_of(View)) if each.name != "view"}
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
        f"{name} : {_takes(name, declared).words}\n{textwrap.indent(textwrap.fill(text, 100), '    ')}"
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
    takes = _takes(name, declared)
    try:
        plain = takes.converted(value)
    except (WrongTypeError, OverflowError):
        raise ArgumentError(f"{name}= takes {takes.words}, not {described(value)}.") from None
    if isinstance(plain, os.PathLike) or (takes.may_be_path and isinstance(plain, str)):
        return as_path(plain, f"{name}=")
    return plain


def _takes(name: str, declared: Mapping[str, Option]) -> Takes:
    return python_values.TEXT if name == "sample" else declared[name].takes
