"""What a table's truth is called, where its classes are only codes such as 0 and 1."""

import re

from workbench.core.options import Role
from workbench.core.runs import Run
from workbench.utils.text import quoted, shortened

_STOCK_NAME = re.compile(
    r"([\W_]|\d|y|true|truth|gt|ground|gold|actual|obs(erved)?|test|labels?|targets?|class|outcome|value|column)*",
    re.IGNORECASE,
)
_YES = ("1", "1.0", "true", "yes", "y", "t")
_CODES = (*_YES, "0", "0.0", "-1", "false", "no", "n", "f")


def truth_name(run: Run) -> str:
    """Returns the name of the truth's column, such as "is_fraud", or "" if it says no more than "y_true" does."""
    names = [name for role, name in run.roles if role is Role.TRUTH]
    return shortened(names[0], 40) if len(names) == 1 and not _STOCK_NAME.fullmatch(names[0]) else ""


def class_words(run: Run, name: str) -> str:
    """Returns a class's name, after the truth's if it is only a code: "is_fraud = 1"."""
    return f"{truth_name(run)} = {name}" if name.lower() in _CODES and truth_name(run) else name


def positives_words(run: Run, positive: str) -> str:
    """Returns what the rows of the positive class are called, such as "is_fraud cases" or "positives"."""
    if positive.lower() not in _YES:
        return f"{quoted(positive)} cases"
    return f"{truth_name(run)} cases" if truth_name(run) else "positives"
